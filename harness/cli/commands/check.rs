//! `popdiff check`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use popdiff::check::Status;
use popdiff::{Machine, MachineOptions, report};

use crate::options::{ComparisonOptions, list_cases};
use crate::output::ReportOptions;

#[derive(Args)]
pub struct Arguments {
    /// Scenarios, replays, directories of them, or names in the built-in suite [default: the built-in suite]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    comparison: ComparisonOptions,
    #[command(flatten)]
    reports: ReportOptions,
}

pub fn run_command(Arguments { paths, comparison, reports }: Arguments, options: MachineOptions) -> Result<Status> {
    reports.check_paths(None)?;
    let report = comparison.create_check(Machine::from_options(options)?)?.run(&list_cases(&paths))?;
    reports.print_report(&report, &report, || report::json::encode_report(&report))
}
