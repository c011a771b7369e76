//! `popdiff completions`

use anyhow::Result;
use clap::{Args, Command};
use clap_complete::Shell;
use popdiff::check::Status;

use crate::output::print_text;

#[derive(Args)]
pub struct Arguments {
    shell: Shell,
}

pub fn run_command(Arguments { shell }: Arguments, mut command_line: Command) -> Result<Status> {
    // The generator panics on a write error, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command_line, "popdiff", &mut script);
    print_text(script)?;
    Ok(Status::Passed)
}
