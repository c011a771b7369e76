//! The T-states of one subject over many runs.

use std::cmp::Reverse;

use super::result::Run;
use crate::compare::FrameCost;
use crate::engine::Profile;
use crate::scenario::Scenario;

#[derive(Clone, Debug)]
pub struct WorstFrame {
    pub cost: FrameCost,
    /// Empty for a generated scenario that has not been saved.
    pub scenario_name: String,
    pub scenario: Scenario,
}

#[derive(Clone, Debug, Default)]
pub struct CycleTotals {
    pub total: u64,
    /// The number of frames in `total`.
    pub frame_count: u64,
    /// `None` if the subject has counted the T-states of no frame.
    pub worst: Option<WorstFrame>,
    pub profile: Option<Profile>,
}

impl CycleTotals {
    pub fn get_mean(&self) -> f64 {
        self.total as f64 / self.frame_count.max(1) as f64
    }

    /// Whether a frame with `cost` is more expensive than the worst one, or as expensive and earlier in its run.
    fn is_new_worst(&self, cost: FrameCost) -> bool {
        let get_rank = |cost: FrameCost| (cost.cycles, Reverse(cost.tick));
        self.worst.as_ref().is_none_or(|worst| get_rank(cost) > get_rank(worst.cost))
    }

    fn add_sums(&mut self, total: u64, frame_count: u64, profile: Option<&Profile>) {
        (self.total, self.frame_count) = (self.total + total, self.frame_count + frame_count);
        profile.into_iter().for_each(|profile| self.profile.get_or_insert_default().merge(profile));
    }

    pub(super) fn add_run(&mut self, run: &Run) {
        let cycles = &run.comparison.cycles;
        self.add_sums(cycles.total, cycles.frame_count, cycles.profile.as_deref());
        if let Some(cost) = cycles.worst.filter(|&cost| self.is_new_worst(cost)) {
            self.worst =
                Some(WorstFrame { cost, scenario_name: run.case.name.clone(), scenario: run.scenario.clone() });
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.add_sums(other.total, other.frame_count, other.profile.as_ref());
        if let Some(worst) = other.worst.filter(|worst| self.is_new_worst(worst.cost)) {
            self.worst = Some(worst);
        }
    }
}
