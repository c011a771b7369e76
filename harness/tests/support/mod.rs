//! Helpers for both test programs.

// Each test program uses only some of the helpers.
#![allow(dead_code, unused_imports, unused_macros)]

mod assertions;
mod command;
mod environment;
mod patched_sdlpop;
mod sandbox;
mod trials;

pub use assertions::{check_property, matches_snapshot, wait_until};
pub use command::{CommandOutput, run_command};
pub use environment::{get_machine, get_repository_root, get_sdlpop_path, get_shared_path, list_files, open_engine};
pub use patched_sdlpop::{INVALID_INSTRUCTION, LOOP_INSTRUCTION, PatchedSdlpop, RETURN_INSTRUCTION};
pub use sandbox::Sandbox;
pub(crate) use trials::create_trials;
pub use trials::{
    Requirement, TestResult, create_trial, create_trial_with_requirements, pass_test, run_trials, skip_test,
};
