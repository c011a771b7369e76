//! Z80 binaries as subjects.

mod examples;
mod machine_code;
mod toolchains;

use std::process::Command;

pub use self::machine_code::create_clock;
use crate::support::{CommandOutput, Sandbox, run_command};

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    [machine_code::list_trials(), toolchains::list_trials(), examples::list_trials()].into_iter().flatten().collect()
}

/// Creates a sandbox with the scenarios `minute`, in which a minute ends at tick 720, and `seed-13`.
fn create_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("floor.txt", "rooms 1\n##########\n#________#\n##########\n\nstart 1/1/5 right\n");
    sandbox.write("minute.json", r#"{ "level": "floor.txt", "input": ".*10 ! L*800" }"#);
    sandbox.write("seed-13.json", r#"{ "level": "floor.txt", "seed": 13, "input": ".*30" }"#);
    sandbox
}

/// Runs `program` in `sandbox`, and asserts that it succeeds.
fn run_tool(sandbox: &Sandbox, program: &str, arguments: &[&str]) -> CommandOutput {
    run_command(Command::new(program).args(arguments).current_dir(sandbox.get_path(""))).assert_output(0, "")
}
