//! `popdiff record`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use popdiff::backend::{Recording, SdlpopEngine, make_recording};
use popdiff::check::{ReferenceAudit, Status};
use popdiff::scenario::Scenario;
use popdiff::util::write_atomically;
use popdiff::{Case, Machine, MachineOptions};
use sdlpop_sys::Mode;

use crate::output::{print_error, print_line};
use crate::signals::{defer_signals, get_exit_code};

#[derive(Args)]
pub struct Arguments {
    /// Scenarios, replays or directories of them
    #[arg(value_name = "PATH", default_value = "scenarios")]
    paths: Vec<PathBuf>,
}

pub fn run_command(Arguments { paths }: Arguments, options: MachineOptions) -> Result<Status> {
    let (machine, cases) = (Machine::from_options(options)?, Case::find_all(&paths));
    let audit = ReferenceAudit::new(&mut SdlpopEngine::open(&machine)?, &machine)?;
    let verdict = audit.get_verdict(&machine)?;
    ensure!(!cases.is_empty(), "there is no scenario or replay to record");
    if audit.is_modified() {
        print_line(format_args!("note: {verdict}"))?;
    }

    // A frame is defined with all rendering running.
    let mut sdlpop = SdlpopEngine::open(&Machine { mode: Mode::Full, ..machine.clone() })?;
    let mut status = Status::Passed;
    for case in cases.iter().take_while(|_| get_exit_code().is_none()) {
        match record_case(case, &mut sdlpop, &machine, audit.is_modified()) {
            Ok(count) => {
                print_line(format_args!("recorded {count} frames of {} in {}", case.name, case.get_recording_source()))?
            }
            Err(error) => {
                print_error(&error);
                status = Status::Error;
            }
        }
    }
    Ok(status)
}

/// Writes the recording of `case` and returns its frame count. Replaces an earlier recording, but no other file.
fn record_case(case: &Case, sdlpop: &mut SdlpopEngine, machine: &Machine, is_modified: bool) -> Result<usize> {
    ensure!(!case.is_built_in(), "{} is built in. Give its file under scenarios/ in a checkout", case.name);
    let (scenario, destination) = (Scenario::read(&case.source, machine)?, case.get_recording_source());
    ensure!(
        !destination.exists() || Recording::read_header(&destination).is_some(),
        "{destination} is not a recording by popdiff, and is not replaced. Move it first"
    );
    let (frame_count, bytes) = make_recording(sdlpop, &scenario, is_modified).context(case.name.clone())?;
    defer_signals(|_| write_atomically(destination.get_path(), bytes))?;
    Ok(frame_count)
}
