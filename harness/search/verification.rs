//! Compares a collision history with the reference in every state that is reachable at a seam.
//!
//! The search only suspects a divergence. Each suspected path is played again by a [`Check`], which decides as `check`
//! does.

use std::hash::Hash;
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use bytemuck::Zeroable;
use popdiff_port::geometry::{TILE_MID_X, get_column_at};
use popdiff_port::{Clock, Game, Level, LevelNumber};

use super::breadth_first::{Conclusion, Limit, Limits, Progress, Statistics, Verdict, explore_states};
use super::game_model::{GameModel, Observer};
use super::paired_history::PairedHistory;
use super::seam::{Assumptions, Seam};
use crate::check::{Check, Failure, FrameOutcome, Problem, Report, Run, RunInput, Status, Totals};
use crate::compare::HistoryMatcher;
use crate::engine::CaptureHistory;
use crate::frame::{self, Values};
use crate::scenario::Scenario;
use crate::shrink::Findings;

/// The number of a seam's paths that are compared with the live SDLPoP.
const SAMPLE_COUNT: usize = 1000;
/// The search of a seam ends after this number of failing paths.
const MAX_FAILURE_COUNT: u32 = 5000;

/// The parameters of `popdiff verify`.
#[derive(Clone, Debug)]
pub struct Verification {
    pub seams: Vec<(LevelNumber, Level, Seam)>,
    pub assumptions: Assumptions,
    /// They apply to each seam.
    pub limits: Limits,
    pub output_directory: PathBuf,
}

#[derive(Clone, Debug)]
pub struct SeamResult {
    pub level: LevelNumber,
    pub seam: Seam,
    pub statistics: Statistics,
    /// The ids of the ledger entries that some path reaches.
    pub entries: Vec<String>,
    pub has_failure: bool,
}

pub struct VerificationSummary {
    /// Its runs are the shortest example of each group of failures, and of each ledger entry.
    pub report: Report,
    pub seams: Vec<SeamResult>,
    pub conclusion: Conclusion,
    pub assumptions: Assumptions,
    /// The number of paths that were compared with the live SDLPoP.
    pub live_path_count: u64,
}

impl VerificationSummary {
    /// Whether every search closed.
    pub fn is_complete(&self) -> bool {
        self.seams.iter().all(|result| result.statistics.limit.is_none())
    }
}

struct SeamObserver<H> {
    seam: Seam,
    radius: u8,
    clock: Clock,
    history_type: std::marker::PhantomData<fn() -> H>,
}

impl<H: CaptureHistory + Hash + Send> Observer for SeamObserver<H> {
    type History = PairedHistory<H>;

    fn capture_values(game: &Game<Self::History>, values: &mut Values) {
        frame::capture_world(game, values);
        frame::capture_tagged(&game.history.reference, values);
    }

    fn observe_frame(&self, before: &Values, game: &mut Game<Self::History>) -> Verdict {
        let mut expected = Values::zeroed();
        Self::capture_values(game, &mut expected);
        let Game { world, history, bumped, .. } = game;
        let mut actual = expected;
        history.subject.capture(&mut actual);
        let are_fields_equal = history.matcher.are_histories_equal(before, &expected, &actual);
        let is_altered = history.subject.alter_world(world, *bumped);
        let is_suspected = history.has_mismatch.take() || !are_fields_equal || is_altered;
        let (kid, is_defined) = (world.prince, world.undefined.is_none());
        // In the frame of an exit, `kid.col` is still relative to the previous room.
        let column = get_column_at(i32::from(kid.x) - TILE_MID_X);
        let is_inside = self.seam.contains_position(self.radius, kid.room, kid.row.into(), column);
        world.clock = self.clock;
        Verdict { is_reported: is_suspected && is_defined, is_final: !is_inside || !kid.is_alive() || !is_defined }
    }
}

/// The results of all replayed paths.
struct Replays<'a> {
    check: &'a mut Check,
    findings: Findings,
    /// The first run of each ledger entry.
    listed_runs: Vec<Run>,
    totals: Totals,
}

impl Replays<'_> {
    /// Compares `scenario`, and adds its entries and its failure to `result`. Returns whether it passes.
    fn replay_path(&mut self, scenario: &Scenario, result: &mut SeamResult) -> Result<bool> {
        let (mut runs, mut is_passed) = (self.check.run_scenario(RunInput::new(scenario)), true);
        for run in &runs {
            for failure in Failure::list_all(run) {
                let entry = failure.get_key().entry;
                if self.check.get_outcome_status(failure.get_outcome()) != Status::Passed {
                    (is_passed, result.has_failure) = (false, true);
                    self.findings.add_failure(self.check, failure.to_run())?;
                } else if !self.listed_runs.iter().any(|listed| listed.get_entry() == entry.as_deref()) {
                    self.listed_runs.push(failure.to_run());
                }
                result.entries.extend(entry.filter(|entry| !result.entries.contains(entry)));
            }
        }
        // The suspected paths are no sample, so the rule that entries match at most half of the runs does not apply.
        runs.iter_mut().for_each(|run| run.comparison.divergences.retain(|it| it.entry.is_none() || self.check.strict));
        self.totals.add_runs(&runs);
        Ok(is_passed)
    }
}

impl Verification {
    /// Verifies `history`. `check` has it as its only subject, and provides the ledger and the reference.
    pub fn verify_history<H: CaptureHistory + Hash + Send + Sync>(
        &self,
        history: &H,
        check: &mut Check,
        report_progress: &dyn Fn(&SeamResult, u64),
    ) -> Result<VerificationSummary> {
        let mut report = check.start_generated_runs()?;
        let [subject] = &report.subjects[..] else { anyhow::bail!("a verification has one subject") };
        let matcher = HistoryMatcher::new(H::FIELDS, check.ledger.find_mapping_entry(&subject.id).is_some());
        let is_live = check.runner.machine.sdlpop.is_ok();
        let findings = Findings::new(self.output_directory.clone());
        let mut replays = Replays { check, findings, listed_runs: Vec::new(), totals: Totals::default() };
        let (mut seams, mut live_path_count) = (Vec::new(), 0);
        for &(level, ref level_data, seam) in &self.seams {
            let starts = seam.list_starts(level_data, &self.assumptions);
            let mut result =
                SeamResult { level, seam, statistics: Statistics::default(), entries: Vec::new(), has_failure: false };
            if !starts.is_empty() {
                let current = result.clone();
                let report_progress = |&statistics: &Statistics, memory| {
                    report_progress(&SeamResult { statistics, ..current.clone() }, memory)
                };
                let create_history = || PairedHistory::new(history.clone(), matcher);
                let sample_count =
                    self.verify_seam(&starts, &create_history, &mut replays, &mut result, &report_progress)?;
                live_path_count += if is_live { sample_count as u64 } else { 0 };
            }
            seams.push(result);
        }
        let Replays { check, findings, listed_runs, totals } = replays;
        ensure!(totals.frame_count > 0, "the kid cannot stand on any tile at the selected seams");
        report.runs = findings.into_runs().into_iter().chain(listed_runs).collect();
        report.campaign_totals = Some(totals);
        check.finish_report(&mut report);
        let mut conclusion = Conclusion::Decided(report.status());
        if report.status() == Status::Passed {
            // The problems keep the JUnit report and the page from showing a pass.
            for (result, limit) in seams.iter().filter_map(|result| Some((result, result.statistics.limit?))) {
                let about = format!("level {}, seam {}", result.level.0, result.seam);
                let message = format!("{about} is not proved, as {limit} was reached");
                report.problems.push(Problem::new(FrameOutcome::Interrupted, about, message));
                conclusion = Conclusion::Inconclusive;
            }
        }
        Ok(VerificationSummary { report, seams, conclusion, assumptions: self.assumptions.clone(), live_path_count })
    }

    /// Searches from `starts`, and replays the suspected paths and a sample of all. Returns the size of the sample.
    fn verify_seam<H: CaptureHistory + Hash + Send>(
        &self,
        starts: &[Scenario],
        create_history: &(dyn Fn() -> PairedHistory<H> + Sync),
        replays: &mut Replays,
        result: &mut SeamResult,
        report_progress: Progress,
    ) -> Result<usize> {
        let create_game = |start: &Scenario| start.create_game(create_history()).expect("a static level starts");
        let clock = create_game(&starts[0]).world.clock;
        let observer = SeamObserver {
            seam: result.seam,
            radius: self.assumptions.radius,
            clock,
            history_type: Default::default(),
        };
        let model = GameModel {
            scenario: &starts[0],
            observer: &observer,
            create_game: &|| create_game(&starts[0]),
            key_clock: None,
        };
        let roots = starts.iter().map(|start| model.create_root(create_game(start))).collect();
        // The search compares the frames after tick 0.
        for start in starts {
            replays.replay_path(&start.with_keys([Default::default()]), result)?;
        }
        let mut failure_count = 0;
        let (statistics, tree) = explore_states(&model, roots, &self.limits, report_progress, |(root, keys)| {
            let is_passed = replays.replay_path(&starts[root].with_keys(keys), result)?;
            failure_count += u32::from(!is_passed);
            Ok(if failure_count < MAX_FAILURE_COUNT {
                ControlFlow::Continue(is_passed)
            } else {
                ControlFlow::Break(())
            })
        })?;
        // A failing path is not extended, so a search with one has not visited every state.
        result.statistics =
            Statistics { limit: statistics.limit.or(result.has_failure.then_some(Limit::Stopped)), ..statistics };
        let nodes = starts.len()..tree.get_node_count();
        let samples = nodes.clone().step_by((nodes.len() / SAMPLE_COUNT).max(1));
        for (root, keys) in samples.clone().map(|node| tree.build_path(node)) {
            replays.replay_path(&starts[root].with_keys(keys), result)?;
        }
        Ok(samples.len())
    }
}
