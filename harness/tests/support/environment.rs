//! Locates the repository, the shared data and SDLPoP.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use popdiff::Machine;
use popdiff::engine::{Engine, Fault, SubjectKind};
use popdiff::level::LevelFiles;
use popdiff::subject::{Subject, SubjectSpec};

pub fn get_repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn get_shared_path(path: &str) -> PathBuf {
    get_repository_root().join("../shared").join(path)
}

/// Returns the machine of the environment, with the levels of `../shared` if no level set is installed.
pub fn get_machine() -> Machine {
    static MACHINE: LazyLock<Machine> = LazyLock::new(|| {
        let mut machine = Machine::from_environment().unwrap_or_else(|error| panic!("{error:#}"));
        let read_shared_levels = || LevelFiles::from_path(&get_shared_path("levels/original")).ok().map(Into::into);
        machine.levels = machine.levels.or_else(read_shared_levels);
        machine
    });
    MACHINE.clone()
}

/// Opens the engine of a built-in subject.
pub fn open_engine(kind: SubjectKind, fault: Option<Fault>) -> Box<dyn Engine> {
    Subject::open(&SubjectSpec { faults: fault.into_iter().collect(), ..SubjectSpec::new(kind) }, &get_machine())
        .unwrap()
        .engine
}

pub fn list_files(directory: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(directory).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

pub fn get_sdlpop_path() -> PathBuf {
    get_machine().sdlpop.unwrap().canonicalize().unwrap()
}
