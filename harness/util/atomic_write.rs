//! Atomic writes of one file or of a set of files.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// Replaces the file at `path` with `bytes`, or leaves it unchanged on an error.
pub fn write_atomically(path: &Path, bytes: Vec<u8>) -> Result<()> {
    NewFiles(vec![(path.to_owned(), bytes)]).write(true)
}

/// Checks that a file can be written at `path`. The file system is left as it was.
pub fn check_writable(path: &Path) -> Result<()> {
    let is_missing = |path: &&Path| !path.is_empty() && path.symlink_metadata().is_err();
    let missing_paths: Vec<_> = path.ancestors().take_while(is_missing).collect();
    let try_writing = || match missing_paths.as_slice() {
        // Opening a pipe or a device has side effects.
        [] if !path.is_file() && !path.is_dir() => Ok(()),
        [] => File::options().append(true).open(path).map(drop),
        [_, directories @ ..] => {
            let result = fs::create_dir_all(get_directory(path))
                .and_then(|()| File::create_new(path))
                .and_then(|_| fs::remove_file(path));
            directories.iter().for_each(|directory| _ = fs::remove_dir(directory));
            result
        }
    };
    try_writing().with_context(|| format_write_error(path))
}

fn get_directory(path: &Path) -> &Path {
    path.parent().filter(|directory| !directory.is_empty()).unwrap_or(".".as_ref())
}

/// Writes `bytes` to a temporary file in the directory of `path`.
fn write_temporary_file(path: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let write = || {
        fs::create_dir_all(get_directory(path))?;
        let mut file = tempfile::Builder::new().make_in(get_directory(path), |path| File::create_new(path))?;
        file.write_all(bytes).map(|()| file)
    };
    write().with_context(|| format_write_error(path))
}

fn format_write_error(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The paths and contents of files that belong together. A file that refers to others comes after them.
#[derive(Clone, Debug, Default)]
pub struct NewFiles(pub Vec<(PathBuf, Vec<u8>)>);

impl NewFiles {
    /// Writes all files under temporary names, and then renames them. An existing file is an error unless `force` is set.
    pub fn write(&self, force: bool) -> Result<()> {
        for (path, _) in &self.0 {
            ensure!(!path.is_dir(), "{} is a directory", path.display());
            ensure!(force || path.symlink_metadata().is_err(), "{} exists. Replace it with --force", path.display());
        }
        let files = self.0.iter().map(|(path, bytes)| Ok((path, write_temporary_file(path, bytes)?.into_temp_path())));
        for (path, file) in files.collect::<Result<Vec<_>>>()? {
            let result = if force { file.persist(path) } else { file.persist_noclobber(path) };
            result.map_err(|failure| failure.error).with_context(|| format_write_error(path))?;
        }
        Ok(())
    }
}
