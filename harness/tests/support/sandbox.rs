//! Runs `popdiff` in a temporary directory.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use super::command::{CommandOutput, run_command};
use super::environment::{get_repository_root, get_sdlpop_path};

/// A temporary working directory for `popdiff`. Commands find no SDLPoP unless the test passes one.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.get_path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.get_path(name)).unwrap()
    }

    /// Copies files of the repository to the same relative paths.
    pub fn copy_from_repository(&self, names: &[&str]) {
        names.iter().for_each(|name| _ = self.write(name, std::fs::read(get_repository_root().join(name)).unwrap()));
    }

    pub fn create_command(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_popdiff"));
        command.args(arguments).current_dir(self.0.path()).env("PATH", self.get_path("bin"));
        command.env_remove("SDLPOP").env_remove("POPDIFF_LEVELS").env_remove("POPDIFF_REQUIRE_LIVE");
        command
    }

    /// Runs `popdiff` with the whitespace-separated arguments in `line`.
    pub fn run(&self, line: &str) -> CommandOutput {
        run_command(&mut self.create_command(line.split_whitespace()))
    }

    /// Like [`Self::run`], with the live SDLPoP.
    pub fn run_live(&self, line: &str) -> CommandOutput {
        run_command(self.create_command(line.split_whitespace()).env("SDLPOP", get_sdlpop_path()))
    }

    /// Compiles a C file of the repository: to a library if `name` ends in `.so`, otherwise to an executable.
    pub fn compile(&self, source: &str, name: &str, flags: &[&str]) {
        let output_flags: &[_] = if name.ends_with(".so") { &["-shared", "-fPIC"] } else { &["-DEXEC"] };
        let mut cc = Command::new("cc");
        cc.args(output_flags)
            .args(flags)
            .arg("-I")
            .arg(get_repository_root().join("include"))
            .arg(get_repository_root().join(source));
        run_command(cc.arg("-o").arg(self.get_path(name))).assert_output(0, "");
    }

    /// Installs a copy of SDLPoP in `game/`, where a test can patch it or add settings and mods. Each entry of its
    /// `data/` is a symbolic link to the original. Returns the path of the executable.
    pub fn install_sdlpop(&self) -> PathBuf {
        let (original, copy) = (get_sdlpop_path(), self.get_path("game/prince"));
        std::fs::create_dir_all(self.get_path("game/data")).unwrap();
        // If this process wrote the file, a child that another thread forks could inherit the descriptor: ETXTBSY.
        run_command(Command::new("cp").args([&original, &copy])).assert_output(0, "");
        #[cfg(unix)]
        for entry in original.with_file_name("data").read_dir().unwrap().flatten() {
            std::os::unix::fs::symlink(entry.path(), self.get_path("game/data").join(entry.file_name())).unwrap();
        }
        copy
    }
}
