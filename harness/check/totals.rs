//! The sums over runs from which the status is decided. A campaign keeps these instead of its runs.

use std::collections::{BTreeMap, BTreeSet};

use enumset::EnumSet;

use super::cycle_totals::CycleTotals;
use super::failure::{Failure, FailureKey};
use super::outcome::{FrameCounts, FrameOutcome};
use super::result::Run;
use crate::engine::SubjectId;

#[derive(Clone, Debug, Default)]
pub struct SubjectTotals {
    pub run_count: u64,
    pub frame_counts: FrameCounts,
    /// The outcomes of the runs and of their divergences.
    pub outcomes: EnumSet<FrameOutcome>,
    /// The number of runs with a listed divergence.
    pub listed_run_count: u64,
    pub cycles: CycleTotals,
}

#[derive(Clone, Debug, Default)]
pub struct Totals {
    /// The reference's frames that were compared. Each counts once, for any number of subjects.
    pub frame_count: u64,
    pub subjects: BTreeMap<SubjectId, SubjectTotals>,
    /// The number of runs with each failure, including listed divergences.
    pub failure_counts: BTreeMap<FailureKey, u64>,
}

impl Totals {
    /// Adds the `runs` of one scenario. Returns the number of frames that this adds to `frame_count`.
    pub fn add_runs(&mut self, runs: &[Run]) -> u32 {
        for run in runs {
            let totals = self.subjects.entry(run.subject.clone()).or_default();
            totals.run_count += 1;
            totals.cycles.add_run(run);
            totals.frame_counts.merge(&run.count_frames());
            totals.outcomes |= run.get_outcomes();
            totals.listed_run_count += u64::from(run.get_outcomes().contains(FrameOutcome::Listed));
            for key in Failure::list_all(run).map(Failure::get_key).collect::<BTreeSet<_>>() {
                *self.failure_counts.entry(key).or_default() += 1;
            }
        }
        let frame_count = runs.iter().map(|run| run.comparison.frame_count).max().unwrap_or(0);
        self.frame_count += u64::from(frame_count);
        frame_count
    }

    pub fn merge(&mut self, other: Self) {
        self.frame_count += other.frame_count;
        for (subject, other) in other.subjects {
            let totals = self.subjects.entry(subject).or_default();
            totals.run_count += other.run_count;
            totals.cycles.merge(other.cycles);
            totals.frame_counts.merge(&other.frame_counts);
            totals.outcomes |= other.outcomes;
            totals.listed_run_count += other.listed_run_count;
        }
        for (key, run_count) in other.failure_counts {
            *self.failure_counts.entry(key).or_default() += run_count;
        }
    }

    /// Returns, by entry id, the number of runs of any subject in which the entry matched.
    pub fn count_listed_runs(&self) -> BTreeMap<&str, u64> {
        let mut run_counts = BTreeMap::new();
        for (entry, run_count) in
            self.failure_counts.iter().filter_map(|(key, count)| key.entry.as_deref().zip(Some(count)))
        {
            *run_counts.entry(entry).or_default() += run_count;
        }
        run_counts
    }
}
