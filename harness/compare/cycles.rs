//! The T-states of one run's compared frames. Tick 0 is not a frame.

use std::fmt;

use crate::engine::Profile;
use crate::frame::FrameMetrics;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameCost {
    pub tick: u32,
    pub cycles: u64,
}

/// The frames of a run that took more T-states than `budget`.
#[derive(Clone, Copy, Debug)]
pub struct Overrun {
    pub budget: u64,
    pub first: FrameCost,
    pub frame_count: u64,
}

/// A predicate for a sentence whose subject is the port.
impl fmt::Display for Overrun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { budget, first: FrameCost { tick, cycles }, .. } = self;
        write!(f, "takes {cycles} T-states at tick {tick}, over the budget of {budget}")
    }
}

/// It is empty for a subject that counts no T-states.
#[derive(Clone, Debug, Default)]
pub struct RunCycles {
    pub total: u64,
    /// The number of frames in `total`.
    pub frame_count: u64,
    /// The earliest of the most expensive frames.
    pub worst: Option<FrameCost>,
    pub overrun: Option<Overrun>,
    pub profile: Option<Box<Profile>>,
}

impl RunCycles {
    #[inline]
    pub(super) fn add_frame(&mut self, tick: u32, metrics: FrameMetrics, budget: Option<u64>) {
        let Some(cycles) = metrics.cycles.filter(|_| tick > 0) else { return };
        let cost = FrameCost { tick, cycles };
        (self.total, self.frame_count) = (self.total + cycles, self.frame_count + 1);
        self.update_worst(cost);
        if let Some(budget) = budget.filter(|&budget| cycles > budget) {
            self.overrun.get_or_insert(Overrun { budget, first: cost, frame_count: 0 }).frame_count += 1;
        }
    }

    fn update_worst(&mut self, cost: FrameCost) {
        self.worst = self.worst.filter(|worst| worst.cycles >= cost.cycles).or(Some(cost));
    }

    /// Adds the frames of `rest`, whose tick 0 is `first_tick` of this run.
    pub fn append(&mut self, rest: Self, first_tick: u32) {
        let shift_cost = |cost: FrameCost| FrameCost { tick: first_tick + cost.tick, ..cost };
        (self.total, self.frame_count) = (self.total + rest.total, self.frame_count + rest.frame_count);
        rest.worst.into_iter().for_each(|worst| self.update_worst(shift_cost(worst)));
        if let Some(Overrun { budget, first, frame_count }) = rest.overrun {
            let initial = Overrun { budget, first: shift_cost(first), frame_count: 0 };
            self.overrun.get_or_insert(initial).frame_count += frame_count;
        }
        rest.profile.into_iter().for_each(|profile| self.profile.get_or_insert_default().merge(&profile));
    }

    #[must_use]
    pub fn copy_without_overrun(&self) -> Self {
        Self { overrun: None, ..self.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn append_equals_one_run() {
        let create_run = |frames: &[u64]| {
            let mut run = RunCycles::default();
            (0..).zip(frames).for_each(|(tick, &it)| run.add_frame(tick, FrameMetrics { cycles: Some(it) }, Some(5)));
            run
        };
        let mut resumed = create_run(&[100, 1, 2]);
        resumed.append(create_run(&[100, 6, 9, 9]), 2);
        assert_eq!(format!("{resumed:?}"), format!("{:?}", create_run(&[100, 1, 2, 6, 9, 9])));
        assert_eq!((resumed.total, resumed.worst), (27, Some(FrameCost { tick: 4, cycles: 9 })));
        assert_eq!(resumed.overrun.map(|it| (it.first.tick, it.frame_count)), Some((3, 3)));
    }
}
