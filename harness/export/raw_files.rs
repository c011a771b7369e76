//! The files of `popdiff export`, for a subject that runs elsewhere and logs a trace.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use popdiff_port::{LevelNumber, LevelSet};

use crate::backend::process::protocol::format_start_lines;
use crate::scenario::{Scenario, Simulation};
use crate::util::NewFiles;

/// The changes to a directory that export some scenarios.
#[derive(Default)]
pub struct RawFiles {
    /// The files that do not exist with the same contents.
    changed: NewFiles,
    /// Existing files that would be read as part of a scenario that no longer has them.
    obsolete_paths: Vec<PathBuf>,
}

impl RawFiles {
    /// Adds the files of `scenario`, whose paths are `stem` with an extension.
    pub fn add_scenario(&mut self, scenario: &Scenario, stem: &Path) {
        let played_levels = list_played_levels(scenario);
        let get_level = |number| Some(scenario.level(number)?.as_bytes().to_vec());
        let other_levels = (0..LevelNumber::COUNT as u16).map(LevelNumber).map(|number| {
            let is_needed = number != scenario.level && played_levels.contains(&number);
            (format!("level{}", number.0), is_needed.then(|| get_level(number)).flatten())
        });
        let files = [
            ("start", Some(format_start_lines(scenario).into_bytes())),
            ("keys", Some(scenario.keys.iter().map(|keys| keys.to_byte()).collect())),
            ("state", scenario.saved.as_ref().map(|saved| saved.as_bytes().to_vec())),
            ("level", get_level(scenario.level)),
        ];
        for (extension, bytes) in files.map(|(name, bytes)| (name.to_owned(), bytes)).into_iter().chain(other_levels) {
            let path = stem.with_added_extension(extension);
            let size = path.metadata().ok().map(|metadata| metadata.len());
            match bytes {
                Some(bytes) if size == Some(bytes.len() as u64) && fs::read(&path).is_ok_and(|old| old == bytes) => {}
                Some(bytes) => self.changed.0.push((path, bytes)),
                None => self.obsolete_paths.extend(size.map(|_| path)),
            }
        }
    }

    /// Applies the changes. Without `force`, changes nothing and fails if a file would be replaced or removed.
    pub fn write(&self, force: bool) -> Result<()> {
        if let (Some(path), false) = (self.obsolete_paths.first(), force) {
            bail!("{} exists, and is not part of the exported scenario. Remove it with --force", path.display());
        }
        self.changed.write(force)?;
        let remove =
            |path: &PathBuf| fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()));
        self.obsolete_paths.iter().try_for_each(remove)
    }
}

fn list_played_levels(scenario: &Scenario) -> BTreeSet<LevelNumber> {
    let mut simulation = Simulation::new(scenario);
    std::iter::from_fn(|| simulation.next_frame().map(|(_, game)| game.world.progress.level)).collect()
}
