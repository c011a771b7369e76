//! A campaign: its limits, its threads and its result.
//!
//! A campaign is a sequence of units. Each depends only on the seed and its index, and the results are merged in the
//! order of the indices, so they do not depend on the number of threads.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Error, Result, bail, ensure};

use super::corpus::{Corpus, RuleMode};
use super::cost_search::save_worst_frames;
use super::work_unit::{Statistics, UnitResult, run_unit};
use crate::check::{Check, FrameOutcome, Problem, Report};
use crate::scenario::Case;
use crate::shrink::Findings;
use crate::util::check_writable;

/// The number of units by which each thread may run ahead while a finding is shrunk.
const QUEUED_UNIT_COUNT: usize = 16;

/// One of `count` parts of a campaign, which have no run in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Returns this shard's part of `items`.
    pub fn select_items<T>(self, items: Vec<T>) -> impl Iterator<Item = T> {
        items.into_iter().skip(self.index as usize).step_by(self.count as usize)
    }
}

impl FromStr for Shard {
    type Err = Error;

    /// Parses `I/N`. Shard 0 is shard N, so that a CI matrix may count from 0 or from 1.
    fn from_str(text: &str) -> Result<Self> {
        let numbers: Option<(u64, u64)> =
            text.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        match numbers {
            Some((index, count @ 1..=1_000_000)) if index <= count => {
                Ok(Self { index: (index + count - 1) % count, count })
            }
            _ => bail!("a shard is I/N, such as 2/8, with I from 1 to N"),
        }
    }
}

/// The parameters of a search. It ends at the first limit that it reaches.
#[derive(Clone, Debug)]
pub struct Campaign {
    pub seed: u64,
    /// The minimum number of frames to compare, over all shards.
    pub frames: Option<u64>,
    pub time: Option<Duration>,
    /// Whether the first finding ends the campaign.
    pub fail_fast: bool,
    /// The number of threads.
    pub jobs: usize,
    pub shard: Shard,
    pub rule_mode: RuleMode,
    /// The scenarios and replays whose prefixes runs start from. If empty, the built-in suite.
    pub seed_cases: Vec<Case>,
    /// The directory for findings, which is created with the first one.
    pub output_directory: PathBuf,
}

/// The result of a campaign.
pub struct Summary {
    /// Its runs are the findings, each with its saved scenario.
    pub report: Report,
    pub statistics: Statistics,
    pub seed: u64,
    pub elapsed: Duration,
}

impl Campaign {
    /// Returns this shard's part of `frames`.
    fn get_frame_limit(&self) -> Option<u64> {
        self.frames.map(|frames| frames.div_ceil(self.shard.count))
    }

    /// Returns the progress towards the nearer limit, from 0 to 1.
    pub fn get_progress(&self, statistics: &Statistics, elapsed: Duration) -> f64 {
        let by_time = self.time.map_or_default(|time| elapsed.div_duration_f64(time));
        let by_frames = self.get_frame_limit().map_or_default(|it| statistics.totals.frame_count as f64 / it as f64);
        by_time.max(by_frames).min(1.0)
    }

    /// Searches until a limit is reached or `is_interrupted` is set. Each thread calls `create_check` once.
    /// `report_progress` gets the statistics and the number of findings after each unit.
    pub fn run(
        &self,
        create_check: impl Fn() -> Result<Check> + Sync,
        is_interrupted: &AtomicBool,
        mut report_progress: impl FnMut(&Statistics, usize),
    ) -> Result<Summary> {
        let start_time = Instant::now();
        check_writable(&self.output_directory.join("finding.json"))?;
        let mut check = create_check()?;
        let mut report = check.start_generated_runs()?;
        report.problems = check.audit_ledger();
        let corpus = Corpus::new(&check.runner.machine, &self.seed_cases, self.rule_mode)?;
        let (mut findings, mut statistics) = (Findings::new(self.output_directory.clone()), Statistics::default());

        let is_done = AtomicBool::new(false);
        let is_cancelled = || is_interrupted.load(Relaxed) || self.time.is_some_and(|it| start_time.elapsed() >= it);
        let merge_unit = |unit: UnitResult| {
            let is_empty = unit.statistics.totals.frame_count == 0 && unit.failures.is_empty();
            ensure!(!is_empty || is_cancelled(), "nothing was compared: the subjects can play no generated scenario");
            statistics.merge(unit.statistics);
            // `finish_report` reports a modified reference.
            let is_reference_trusted = unit.failures.is_empty() || check.audit_reference().is_ok();
            for failure in unit.failures.into_values().filter(|_| is_reference_trusted) {
                findings.add_failure(&mut check, failure)?;
            }
            report_progress(&statistics, findings.get_count());
            let has_enough_frames = self.get_frame_limit().is_some_and(|limit| statistics.totals.frame_count >= limit);
            Ok(has_enough_frames
                || unit.has_error
                || !is_reference_trusted
                || self.fail_fast && findings.get_count() > 0)
        };
        let should_stop = || is_done.load(Relaxed) || is_cancelled();
        let problems = self.run_units(&create_check, &corpus, (&is_done, &should_stop), merge_unit);

        report.problems.extend(problems);
        report.problems.extend(save_worst_frames(&mut statistics.totals, &self.output_directory));
        if is_interrupted.load(Relaxed) {
            let remaining_count = self.get_frame_limit().unwrap_or(0).saturating_sub(statistics.totals.frame_count);
            let problem =
                Problem::new(FrameOutcome::Interrupted, "campaign", "the campaign was interrupted".to_owned());
            let frame_count = remaining_count.saturating_mul(report.subjects.len() as u64).min(i64::MAX as u64);
            report.problems.push(Problem { frame_count, ..problem });
        }
        (report.runs, report.campaign_totals) = (findings.into_runs(), Some(statistics.totals.clone()));
        check.finish_report(&mut report);
        Ok(Summary { report, statistics, seed: self.seed, elapsed: start_time.elapsed() })
    }

    /// Runs units on `jobs` threads, and passes them in order to `merge_unit` until it returns `true` or fails. Then sets
    /// `is_done`, which `should_stop` must include. Returns all errors and shutdown failures.
    fn run_units(
        &self,
        create_check: &(impl Fn() -> Result<Check> + Sync),
        corpus: &Corpus,
        (is_done, should_stop): (&AtomicBool, &(impl Fn() -> bool + Sync)),
        mut merge_unit: impl FnMut(UnitResult) -> Result<bool>,
    ) -> Vec<Problem> {
        let next_index = AtomicU64::new(0);
        let run_worker = |sender: mpsc::SyncSender<_>| {
            let mut check = create_check()?;
            check.start_generated_runs()?;
            while !should_stop() {
                let index = next_index.fetch_add(1, Relaxed);
                let unit_index = index * self.shard.count + self.shard.index;
                if sender.send((index, run_unit(&mut check, corpus, self.seed, unit_index, should_stop))).is_err() {
                    break;
                }
            }
            Ok(check.runner.shut_down_subjects())
        };
        std::thread::scope(|scope| {
            let (sender, units) = mpsc::sync_channel(QUEUED_UNIT_COUNT * self.jobs);
            let workers: Vec<_> = std::iter::repeat_n(sender, self.jobs)
                .map(|sender| scope.spawn(|| run_worker(sender).inspect_err(|_| is_done.store(true, Relaxed))))
                .collect();
            let (mut pending_units, mut index) = (BTreeMap::new(), 0);
            let result = units.into_iter().try_for_each(|(unit_index, unit)| {
                pending_units.insert(unit_index, unit);
                while let Some(unit) = pending_units.remove(&index).filter(|_| !is_done.load(Relaxed)) {
                    index += 1;
                    is_done.fetch_or(merge_unit(unit)?, Relaxed);
                }
                Ok(())
            });
            is_done.store(true, Relaxed);
            let results = workers
                .into_iter()
                .map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            let make_problem =
                |error: Error| vec![Problem::new(FrameOutcome::InvalidInput, "campaign", format!("{error:#}"))];
            results
                .chain([result.map(|()| Vec::new())])
                .flat_map(|result| result.unwrap_or_else(make_problem))
                .collect()
        })
    }
}
