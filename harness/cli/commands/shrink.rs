//! `popdiff shrink`

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use popdiff::check::{Failure, RunInput, Status};
use popdiff::scenario::Scenario;
use popdiff::shrink::{describe_finding, shrink_run};
use popdiff::{Case, Machine, MachineOptions, report};

use crate::options::ComparisonOptions;
use crate::output::{ReportOptions, check_scenario_path};
use crate::signals::defer_signals;

#[derive(Args)]
pub struct Arguments {
    /// A scenario or a replay on which a subject diverges
    path: PathBuf,
    /// The scenario to write [default: NAME-shrunk.json, in the current directory]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace existing files
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    comparison: ComparisonOptions,
    #[command(flatten)]
    reports: ReportOptions,
}

pub fn run_command(arguments: Arguments, options: MachineOptions) -> Result<Status> {
    let Arguments { path, out, force, comparison, reports } = arguments;
    let (machine, case) = (Machine::from_options(options)?, Case::from_path(&path));
    let scenario = Scenario::read(&case.source, &machine)?;
    let out = out.unwrap_or_else(|| format!("{}-shrunk.json", path.file_stem().unwrap_or_default().display()).into());
    check_scenario_path(&out, force)?;
    reports.check_paths(Some(&out))?;

    let mut check = comparison.create_check(machine)?;
    let mut report = check.start_generated_runs()?;
    let playable = check.runner.remove_missing_tiles(&scenario);
    let runs = check.run_scenario(RunInput { case: Some(&case), ..RunInput::new(&playable) });
    if let Some(run) = runs.iter().find(|run| check.get_run_status(run) == Status::Error) {
        bail!("{}: {}", case.name, run.format_headline());
    }
    let headlines: Vec<_> = runs.iter().map(|run| run.format_headline()).collect();
    let get_rank = |failure: &Failure| (failure.get_key().entry.is_some(), failure.get_rank());
    let Some(failure) = runs.iter().flat_map(Failure::list_all).min_by_key(get_rank) else {
        bail!("{} has no divergence to shrink: {}", case.name, headlines.join("; "));
    };
    check.audit_reference()?;

    let mut run = shrink_run(&mut check, failure.to_run());
    let files = run.scenario.prepare_json_files(&out, Some(&describe_finding(&run)))?;
    defer_signals(|_| files.write(force))?;
    let (old_count, new_count) = (scenario.keys.len(), run.scenario.keys.len());
    report.notes.push(format!("{old_count} frames of {} are reduced to {new_count} in {}", case.name, out.display()));
    run.case = Case::from_file(out);
    report.subjects.retain(|spec| spec.id == run.subject);
    report.runs.push(run);
    check.finish_report(&mut report);
    reports.print_report(&report, &report, || report::json::encode_report(&report))
}
