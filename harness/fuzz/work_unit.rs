//! One unit of a campaign: runs that are generated on the port and then compared.

use std::collections::BTreeMap;

use super::corpus::Corpus;
use super::cost_search::CostSearch;
use super::coverage::Coverage;
use super::generator::RunGenerator;
use crate::check::{Check, Failure, FailureKey, Run, RunInput, Status, Totals};
use crate::compare::Outcome;

/// What a run that no subject can play counts towards the size of a unit, in frames.
const REJECTED_RUN_COST: u64 = 100;

/// The sums over some generated runs.
#[derive(Clone, Debug, Default)]
pub struct Statistics {
    pub totals: Totals,
    /// The number of generated scenarios that were compared.
    pub run_count: u64,
    /// `run_count`, by the number of the level on which the scenarios start.
    pub run_counts_by_level: BTreeMap<u16, u64>,
    /// The number of runs, over all subjects, that failed.
    pub failed_run_count: u64,
    pub coverage: Coverage,
    /// By cause, the number of scenarios that ended at undefined behavior of SDLPoP.
    pub undefined_run_counts: BTreeMap<String, u64>,
}

impl Statistics {
    pub(super) fn merge(&mut self, other: Self) {
        self.totals.merge(other.totals);
        self.run_count += other.run_count;
        self.failed_run_count += other.failed_run_count;
        self.coverage.merge(&other.coverage);
        for (level, run_count) in other.run_counts_by_level {
            *self.run_counts_by_level.entry(level).or_default() += run_count;
        }
        for (cause, run_count) in other.undefined_run_counts {
            *self.undefined_run_counts.entry(cause).or_default() += run_count;
        }
    }
}

#[derive(Default)]
pub(super) struct UnitResult {
    pub statistics: Statistics,
    /// For each key, the best example of a failure that does not pass, as a run of its own.
    pub failures: BTreeMap<FailureKey, Run>,
    /// Whether a run had the status `Error`, which ends the unit and the campaign.
    pub has_error: bool,
}

/// Returns the size of a unit. The first ones are small, so that a short campaign is quick. Later ones have more runs to
/// extend.
fn get_frame_count(unit_index: u64) -> u64 {
    10_000 * (1 + unit_index / 4).min(30)
}

/// Runs the unit `unit_index` of the campaign `seed`, until it is complete or `should_stop` returns `true`.
pub(super) fn run_unit(
    check: &mut Check,
    corpus: &Corpus,
    seed: u64,
    unit_index: u64,
    should_stop: &dyn Fn() -> bool,
) -> UnitResult {
    let (mut generator, mut result) = (RunGenerator::new(corpus, seed, unit_index), UnitResult::default());
    let mut cost_search = CostSearch::new(seed, unit_index);
    // Generated frames count, not compared ones, so that the unit ends even if every run fails at tick 0.
    let mut frame_count = 0;
    while frame_count < get_frame_count(unit_index) {
        let restrict = &|scenario| check.runner.restrict_scenario(scenario);
        let batch = cost_search.generate_batch(restrict).unwrap_or_else(|| generator.generate_batch(restrict));
        let costs =
            batch.iter().map(|run| run.as_ref().map_or(REJECTED_RUN_COST, |it| it.scenario.keys.len() as u64 + 1));
        frame_count += costs.sum::<u64>();
        batch.iter().flatten().for_each(|generated| check.runner.prefetch(&generated.scenario));
        let mut compared = Vec::new();
        // A subject that times out takes seconds for each run.
        for generated in batch.into_iter().flatten().take_while(|_| !should_stop()) {
            let mut cached_port = generated.cached_run.map(|run| generator.frame_cache.create_engine(&run));
            let input = RunInput {
                cached_port: cached_port.as_mut().map(|engine| engine as _),
                ..RunInput::new(&generated.scenario)
            };
            let runs = check.runner.run_scenario(input, &check.ledger);
            result.has_error = runs.iter().any(|run| check.get_run_status(run) == Status::Error);
            compared.push((generated, runs));
            if result.has_error {
                break;
            }
        }
        // Resuming discards prefetched runs, so it waits for the end of the batch.
        for (generated, mut runs) in compared {
            check.resume_runs(&mut runs);
            cost_search.add_runs(&mut runs);
            let statistics = &mut result.statistics;
            let last_tick = statistics.totals.add_runs(&runs);
            statistics.run_count += 1;
            let level = generated.scenario.saved.as_ref().map_or(generated.scenario.level, |it| it.get_level_number());
            *statistics.run_counts_by_level.entry(level.0).or_default() += 1;
            let points = generated.points.iter().filter(|(tick, _)| *tick <= last_tick);
            statistics.coverage.add_points(points.map(|&(_, point)| point));
            let undefined = runs.iter().find_map(|run| match run.comparison.outcome {
                Outcome::Undefined(cause) => Some(cause),
                _ => None,
            });
            if let Some(cause) = undefined.or(generated.undefined_behavior) {
                *statistics.undefined_run_counts.entry(format!("SDLPoP {}", cause.get_description())).or_default() += 1;
            }
            runs.iter().for_each(|run| result.add_run(check, run));
        }
        if result.has_error || should_stop() {
            break;
        }
    }
    result
}

impl UnitResult {
    fn add_run(&mut self, check: &Check, run: &Run) {
        match check.get_run_status(run) {
            Status::Passed => return,
            Status::Failed => self.statistics.failed_run_count += 1,
            Status::Error => self.has_error = true,
        }
        for failure in Failure::list_all(run).filter(|it| check.get_outcome_status(it.get_outcome()) != Status::Passed)
        {
            let key = failure.get_key();
            if self
                .failures
                .get(&key)
                .is_none_or(|best| failure.get_rank() < Failure::from_isolated_run(best).get_rank())
            {
                self.failures.insert(key, failure.to_run());
            }
        }
    }
}
