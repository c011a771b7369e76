//! Finds and reads the files of scenarios and replays.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::WalkDir;

use super::model::Scenario;
use super::{json, replay, speedrun};
use crate::machine::Machine;
use crate::util::Source;

/// A scenario or replay file that has not been read yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// The name in reports: the path as the user gave it, or the name in the built-in suite.
    pub name: String,
    pub source: Source,
}

fn is_case_file(source: &Source) -> bool {
    Case::EXTENSIONS.iter().any(|extension| source.has_extension(extension))
}

impl Case {
    /// The file extensions of a scenario, a replay and a speedrun.
    pub const EXTENSIONS: [&str; 3] = ["json", "p1r", "test"];

    /// Lists the built-in suite.
    pub fn built_in() -> Vec<Self> {
        let get_name = |path: &Path| {
            let relative_path = path.strip_prefix("scenarios").unwrap_or(path);
            relative_path.with_extension("").to_string_lossy().replace('\\', "/")
        };
        let sources = Source::list_built_in("scenarios").filter(is_case_file);
        sources.map(|source| Self { name: get_name(source.get_path()), source }).collect()
    }

    /// The file `path`, or else `path` with `.json` appended, or else the built-in scenario of that name.
    pub fn from_path(path: &Path) -> Self {
        let file = [path.to_owned(), path.with_added_extension("json")].into_iter().find(|path| path.is_file());
        file.map(Self::from_file)
            .or_else(|| Self::find_built_in(path))
            .unwrap_or_else(|| Self::from_file(path.to_owned()))
    }

    /// Finds a built-in scenario by its name or by its path in the repository.
    pub fn find_built_in(name: &Path) -> Option<Self> {
        Self::built_in().into_iter().find(|case| name == Path::new(&case.name) || name == case.source.get_path())
    }

    /// The file `path`, whether it exists or not.
    pub fn from_file(path: PathBuf) -> Self {
        Self { name: path.display().to_string(), source: Source::Disk(path) }
    }

    /// Lists the cases that `paths` name: files, directories, and names in the built-in suite. Hidden files and
    /// directories are ignored.
    pub fn find_all(paths: &[PathBuf]) -> Vec<Self> {
        let mut cases = Vec::new();
        for path in paths {
            if !path.is_dir() {
                let group = Self::built_in().into_iter().filter(|case| Path::new(&case.name).parent() == Some(path));
                let group: Vec<_> = group.collect();
                cases.extend(if group.is_empty() || path.exists() { vec![Self::from_path(path)] } else { group });
                continue;
            }
            let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
            for entry in entries
                .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."))
            {
                // An unreadable directory or a broken link becomes a case, which fails when it is read.
                let (path, is_directory) = match entry {
                    Ok(entry) if entry.file_type().is_file() => (entry.into_path(), false),
                    Err(error) if error.loop_ancestor().is_none() => {
                        let path = error.path().unwrap_or(path);
                        (path.to_owned(), path.is_dir())
                    }
                    _ => continue,
                };
                cases.extend(Some(Self::from_file(path)).filter(|case| is_directory || is_case_file(&case.source)));
            }
        }
        cases
    }

    pub fn is_built_in(&self) -> bool {
        self.source.is_built_in()
    }

    pub fn is_replay(&self) -> bool {
        self.source.has_extension("p1r")
    }

    /// Returns the location of the recording: under `snapshots/recordings` for a case under a directory `scenarios`
    /// with a sibling `snapshots`, and otherwise beside the case. If a scenario has the same stem as a replay, the
    /// replay's recording is `NAME.p1r.csv.gz`. Likewise a speedrun's is `NAME.test.csv.gz`.
    pub fn get_recording_source(&self) -> Source {
        let path = match &self.source {
            Source::Disk(path) => std::path::absolute(path).unwrap_or_else(|_| path.clone()),
            Source::BuiltIn(path) => path.clone(),
        };
        let path_in_suite = path.ancestors().skip(1).find_map(|directory| {
            let snapshots = directory.with_file_name("snapshots");
            let is_suite = directory.ends_with("scenarios") && (self.is_built_in() || snapshots.is_dir());
            is_suite.then(|| Some(snapshots.join("recordings").join(path.strip_prefix(directory).ok()?)))?
        });
        let has_sibling = |extension| self.source.with_path(path.with_extension(extension)).exists();
        let extension = if self.is_replay() && has_sibling("json") {
            "p1r.csv.gz"
        } else if self.source.has_extension("test") && (has_sibling("json") || has_sibling("p1r")) {
            "test.csv.gz"
        } else {
            "csv.gz"
        };
        self.source
            .with_path(path_in_suite.unwrap_or_else(|| self.source.get_path().to_owned()).with_extension(extension))
    }
}

impl Scenario {
    /// Reads a scenario, a replay or a speedrun.
    pub fn read(source: &Source, machine: &Machine) -> Result<Self> {
        if source.has_extension("p1r") {
            source.parse(|bytes| replay::parse_replay(bytes, |name| machine.find_mod_levels(name, source)))
        } else if source.has_extension("test") {
            source.parse_text(|text| speedrun::parse_manifest(text, source, machine))
        } else if source.has_extension("sol") {
            bail!("{source}: a .sol has only keys. Give its .test, or a scenario that names it in `input_file`")
        } else {
            source.parse_text(|text| json::parse_scenario(text, source, machine))
        }
    }
}
