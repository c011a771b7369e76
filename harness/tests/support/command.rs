//! Runs a process and checks its output.

use std::process::Command;

/// The exit code and the output of a process.
#[derive(Debug)]
pub struct CommandOutput {
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    pub fn parse_json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// Asserts the exit code, and that the output contains `text`: standard error for code 2, otherwise standard output.
    #[track_caller]
    pub fn assert_output(self, expected_code: i32, text: &str) -> Self {
        let stream = if expected_code == 2 { &self.stderr } else { &self.stdout };
        assert!(
            self.exit_code == expected_code && stream.contains(text),
            "expected exit code {expected_code} and {text:?}, got {}\n{}{}",
            self.exit_code,
            self.stdout,
            self.stderr
        );
        self
    }
}

pub fn run_command(command: &mut Command) -> CommandOutput {
    let output = command.output().unwrap();
    let decode = |bytes| String::from_utf8(bytes).unwrap();
    CommandOutput {
        exit_code: output.status.code().unwrap_or(-1),
        stdout: decode(output.stdout),
        stderr: decode(output.stderr),
    }
}
