//! Path lookup in the directory of the game or of a mod. Mods come from DOS, so letter case is ignored.

use std::path::{Path, PathBuf};

/// Returns the sorted paths in `directory`, or none if it cannot be read.
pub fn list_entries(directory: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Finds `relative_path` in `directory`. For each component, an exact match has priority.
pub fn find_ignoring_case(directory: &Path, relative_path: impl AsRef<Path>) -> Option<PathBuf> {
    relative_path.as_ref().iter().try_fold(directory.to_owned(), |directory, name| {
        let has_name = |path: &PathBuf| path.file_name().is_some_and(|actual| actual.eq_ignore_ascii_case(name));
        let exact_match = Some(directory.join(name)).filter(|path| path.exists());
        exact_match.or_else(|| list_entries(&directory).into_iter().find(has_name))
    })
}

/// Finds the archive `NAME.DAT` in `directory` or in its subdirectory `data`.
pub fn find_archive(directory: &Path, name: &str) -> Option<PathBuf> {
    let paths = [format!("{name}.DAT"), format!("data/{name}.DAT")];
    paths.into_iter().filter_map(|path| find_ignoring_case(directory, path)).find(|path| !path.is_dir())
}

/// Finds the unpacked resources of the archive `NAME.DAT`: in `data/NAME`, or in a directory with the archive's own
/// name, as SDLPoP has them up to v1.16.
pub fn find_resource_directory(directory: &Path, name: &str) -> Option<PathBuf> {
    let paths = [format!("data/{name}"), format!("data/{name}.DAT"), format!("{name}.DAT")];
    paths.into_iter().filter_map(|path| find_ignoring_case(directory, path)).find(|path| path.is_dir())
}

/// Parses the N of `resN.EXTENSION`, the file name of a resource outside its archive.
pub fn parse_resource_number(path: &Path, extension: &str) -> Option<u16> {
    let name = path.file_name()?.to_str()?.to_ascii_lowercase();
    name.strip_circumfix("res", extension)?.strip_suffix('.')?.parse().ok()
}
