//! `popdiff fuzz`

use std::hash::{BuildHasher, RandomState};
use std::num::NonZero;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Args;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use popdiff::check::Status;
use popdiff::fuzz::{Campaign, RuleMode, Shard, Statistics};
use popdiff::{Case, Machine, MachineOptions};

use crate::options::{ComparisonOptions, parse_count, parse_seconds};
use crate::output::ReportOptions;
use crate::signals::defer_signals;

const DEFAULT_TIME: Duration = Duration::from_secs(10);
const PROGRESS_STEP_COUNT: u64 = 1000;

#[derive(Args)]
pub struct Arguments {
    /// Replays, scenarios or directories of them whose prefixes runs start from [default: the built-in suite]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Compare at least this many frames, such as 1000000 or 1e9
    #[arg(long, value_name = "N", value_parser = parse_count)]
    frames: Option<u64>,
    /// The time limit [default: 10, without --frames]
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
    /// The same seed and --frames give the same result [default: a random one, or 1 with --shard]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The number of threads [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Run part I of N of the campaign, with its part of --frames
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The directory for findings
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    /// The fixes and custom options of the runs
    #[arg(long, value_enum, default_value_t)]
    rules: RuleMode,
    /// Stop at the first finding
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    comparison: ComparisonOptions,
    #[command(flatten)]
    reports: ReportOptions,
}

pub fn run_command(arguments: Arguments, options: MachineOptions) -> Result<Status> {
    let Arguments { paths, frames, seconds, seed, jobs, shard, out, rules, fail_fast, comparison, reports } = arguments;
    reports.check_paths(Some(&out))?;
    let (machine, seed_cases) = (Machine::from_options(options)?, Case::find_all(&paths));
    ensure!(paths.is_empty() || !seed_cases.is_empty(), "there is no scenario or replay to start from");
    let campaign = Campaign {
        seed: seed.unwrap_or_else(|| if shard.is_some() { 1 } else { RandomState::new().hash_one(0) % 1_000_000 }),
        frames,
        time: seconds.or(frames.is_none().then_some(DEFAULT_TIME)),
        fail_fast,
        jobs: jobs.map_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get), usize::from),
        shard: shard.unwrap_or(Shard::WHOLE),
        rule_mode: rules,
        seed_cases,
        output_directory: out,
    };

    let style = ProgressStyle::with_template("{bar:30} {elapsed:>4}  {wide_msg}")?;
    let (bar, start_time) = (ProgressBar::new(PROGRESS_STEP_COUNT).with_style(style), Instant::now());
    let report_progress = |statistics: &Statistics, finding_count| {
        let progress = campaign.get_progress(statistics, start_time.elapsed());
        bar.set_position((PROGRESS_STEP_COUNT as f64 * progress) as u64);
        let (frame_count, change_count) = (statistics.totals.frame_count, statistics.coverage.count_room_changes());
        let [frame_count, change_count] = [frame_count, change_count].map(HumanCount);
        bar.set_message(format!("{frame_count} frames, {change_count} room changes, {finding_count} found"));
    };
    // Each finding is saved when it is made, so a second signal loses only the reports.
    defer_signals(|is_interrupted| {
        let summary = campaign.run(|| comparison.create_check(machine.clone()), is_interrupted, report_progress);
        bar.finish_and_clear();
        reports.print_campaign(&summary?)
    })
}
