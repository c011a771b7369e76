//! `popdiff entry`

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use popdiff::check::{Failure, Status};
use popdiff::ledger::EntryTemplate;
use popdiff::report::list_errors;
use popdiff::{Machine, MachineOptions};

use crate::options::{ComparisonOptions, list_cases};
use crate::output::print_text;

#[derive(Args)]
pub struct Arguments {
    /// Scenarios or replays that reproduce the divergence. Of several groups, the first that `check` lists is used
    /// [default: the built-in suite]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The id of the entry. If the ledger has it as prose, only the block to add to it is printed [default: the next]
    #[arg(long, value_name = "ID")]
    id: Option<String>,
    #[command(flatten)]
    comparison: ComparisonOptions,
}

pub fn run_command(Arguments { paths, id, comparison }: Arguments, options: MachineOptions) -> Result<Status> {
    let report = comparison.create_check(Machine::from_options(options)?)?.run_without_witnesses(&list_cases(&paths));
    let mut examples =
        report.group_failures().into_iter().filter(|group| group.key.entry.is_none()).map(|it| it.example);
    let Some((run, divergence)) = examples.find_map(|Failure { run, divergence, .. }| Some((run, divergence?))) else {
        if let Some(error) = list_errors(&report).first() {
            bail!("{error}");
        }
        let headlines: Vec<_> = report.runs.iter().take(3).map(|run| run.format_headline()).collect();
        bail!("there is no new divergence to list: {}", headlines.join("; "));
    };
    let template = EntryTemplate {
        subject: &run.subject,
        scenario_name: &run.case.name,
        compared_fields: run.comparison.fields,
        // The example may be a later effect, which is not reported once its cause is listed.
        divergence: run
            .comparison
            .divergences
            .iter()
            .find(|it| it.signature == divergence.signature && it.entry.is_none())
            .unwrap_or(divergence),
    };
    print_text(template.format_entry(&report.ledger, id.as_deref())?)?;
    Ok(Status::Passed)
}
