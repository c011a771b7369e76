//! `popdiff verify`

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use indicatif::ProgressBar;
use popdiff::engine::{FaultyWindow, Feature, SubjectKind};
use popdiff::fuzz::Shard;
use popdiff::level::NumberedLevel;
use popdiff::search::{Assumptions, Conclusion, Seam, SeamResult, Verification};
use popdiff::{Machine, MachineOptions, Source, report};
use popdiff_port::collision::Window;
use popdiff_port::{Level, LevelNumber};

use crate::limits::{LimitOptions, show_progress};
use crate::options::ComparisonOptions;
use crate::output::ReportOptions;

#[derive(Args)]
pub struct Arguments {
    /// A level file [default: the level set]
    #[arg(conflicts_with = "level")]
    file: Option<PathBuf>,
    /// The number of a level of the level set [default: all]
    #[arg(long, value_name = "N")]
    level: Option<u16>,
    /// Two linked rooms [default: every seam]
    #[arg(long, value_name = "A,B", value_parser = parse_rooms)]
    seam: Option<[u8; 2]>,
    /// The number of columns on each side of the seam
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=10))]
    radius: u8,
    /// The heights of all gates, from 0 for closed to 188 for open, separated by commas [default: as in the level]
    #[arg(long, value_name = "HEIGHTS", value_delimiter = ',', value_parser = clap::value_parser!(u8).range(0..=188))]
    gates: Vec<u8>,
    /// What stays in the level, separated by commas: guards, torches, buttons, loose, spikes, chompers or items
    #[arg(long, value_name = "FEATURES", value_delimiter = ',', hide_possible_values = true)]
    keep: Vec<Feature>,
    /// Verify part I of N of the seams
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The directory for counterexamples
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    #[command(flatten)]
    comparison: ComparisonOptions,
    #[command(flatten)]
    limits: LimitOptions,
    #[command(flatten)]
    reports: ReportOptions,
}

fn parse_rooms(text: &str) -> Result<[u8; 2]> {
    let rooms = text
        .split_once(',')
        .and_then(|(first, second)| Some([first.trim().parse().ok()?, second.trim().parse().ok()?]));
    rooms.context("a seam is two room numbers, such as 8,6")
}

fn list_levels(arguments: &Arguments, machine: &Machine) -> Result<Vec<(LevelNumber, Level)>> {
    if let Some(path) = &arguments.file {
        let NumberedLevel { number, level } = NumberedLevel::from_source(&Source::Disk(path.clone()))?;
        return Ok(vec![(number, level)]);
    }
    let set = machine.levels.as_ref().context("no level set was found. Give one with --levels, or a level file")?;
    let levels = set.iter_levels().filter(|(number, _)| arguments.level.is_none_or(|selected| selected == number.0));
    let levels: Vec<_> = levels.map(|(number, level)| (number, *level)).collect();
    ensure!(!levels.is_empty(), "the level set has no level {}", arguments.level.unwrap_or_default());
    Ok(levels)
}

pub fn run_command(arguments: Arguments, options: MachineOptions) -> Result<Conclusion> {
    arguments.reports.check_paths(Some(&arguments.out))?;
    let machine = Machine::from_options(options)?;
    let levels = list_levels(&arguments, &machine)?;
    let Arguments { seam, radius, gates, keep, shard, out, comparison, limits, reports, .. } = arguments;
    ensure!(seam.is_none() || levels.len() == 1, "--seam needs --level, or a level file");
    let mut seams: Vec<_> = levels
        .iter()
        .flat_map(|&(number, level)| Seam::list_all(&level).into_iter().map(move |it| (number, level, it)))
        .collect();
    let names: Vec<_> = seams.iter().map(|(.., seam)| seam.to_string()).collect();
    seams.retain(|(.., it)| {
        seam.is_none_or(|[first, second]| it.rooms == [first, second] || it.rooms == [second, first])
    });
    ensure!(!seams.is_empty(), "the level has no such seam. Its seams are: {}", names.join("; "));
    let seams: Vec<_> = shard.unwrap_or(Shard::WHOLE).select_items(seams).collect();
    ensure!(!seams.is_empty(), "--shard selects no seam, as there are more shards than seams");

    let assumptions = Assumptions { radius, kept_features: keep.into_iter().collect(), gate_heights: gates };
    let verification = Verification { seams, assumptions, limits: limits.to_limits(), output_directory: out };
    let mut check = comparison.with_default_subject(SubjectKind::Window).create_check(machine)?;
    let bar = ProgressBar::new_spinner();
    let report_progress = |result: &SeamResult, memory| {
        if result.statistics.transition_count == 0 {
            bar.reset_elapsed();
        }
        show_progress(&bar, &format!("level {}, seam {}: ", result.level.0, result.seam), &result.statistics, memory);
    };
    let summary = match &check.runner.subjects[..] {
        [subject] if subject.spec.id.kind == SubjectKind::Window => match subject.spec.faults {
            faults if faults.is_empty() => {
                verification.verify_history(&Window::default(), &mut check, &report_progress)
            }
            faults => verification.verify_history(&FaultyWindow::new(faults), &mut check, &report_progress),
        },
        _ => bail!("the subject of `verify` must be `window`. A Rust history can use `Verification::verify_history`"),
    };
    bar.finish_and_clear();
    let summary = summary?;
    reports.print_report(&summary.report, &summary, || report::json::encode_verification(&summary))?;
    Ok(summary.conclusion)
}
