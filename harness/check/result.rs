//! The result of one run, and of a case that could not run.

use enumset::EnumSet;

use super::outcome::{FrameCounts, FrameOutcome, Status};
use super::reference::Reference;
use crate::compare::{Comparison, Divergence, Outcome, Overrun};
use crate::engine::{Feature, SubjectId};
use crate::frame::FieldSet;
use crate::scenario::{Case, Scenario};
use crate::util::format_count;

/// One subject on one scenario.
#[derive(Clone, Debug)]
pub struct Run {
    pub case: Case,
    pub scenario: Scenario,
    /// Whether `scenario` is that of `case` without the tiles and guards that the subject lacks.
    pub is_level_edited: bool,
    pub subject: SubjectId,
    pub reference: Reference,
    pub comparison: Comparison,
    /// The id of the entry through which the collision history was compared.
    pub mapping: Option<String>,
}

impl Run {
    /// Returns the first unlisted divergence, or else the first listed one.
    pub fn get_divergence(&self) -> Option<&Divergence> {
        self.comparison.divergences.iter().min_by_key(|divergence| divergence.entry.is_some())
    }

    /// Returns the id of the entry that matches the first divergence, if all divergences are listed.
    pub fn get_entry(&self) -> Option<&str> {
        self.get_divergence()?.entry.as_deref()
    }

    /// Returns the run as if it had ended at `divergence`, or had no divergence if that is `None`.
    #[must_use]
    pub fn isolate(&self, divergence: Option<&Divergence>) -> Self {
        let Comparison { frame_count, tick, fields, is_mapped, ref outcome, .. } = self.comparison;
        let (frame_count, tick, outcome) = match divergence {
            Some(divergence) => (frame_count.min(divergence.tick), divergence.tick, Outcome::Diverged),
            None => (frame_count, tick, outcome.clone()),
        };
        Self {
            case: self.case.clone(),
            scenario: self.scenario.clone(),
            subject: self.subject.clone(),
            comparison: Comparison {
                frame_count,
                tick,
                fields,
                is_mapped,
                divergences: Vec::from_iter(divergence.cloned()),
                outcome,
                cycles: self.comparison.cycles.copy_without_overrun(),
            },
            mapping: self.mapping.clone(),
            ..*self
        }
    }

    /// Returns the run as if it had ended at its first frame over the cycle budget, and had no other failure.
    #[must_use]
    pub fn isolate_overrun(&self) -> Self {
        let mut run = self.isolate(None);
        if let Some(overrun) = self.comparison.cycles.overrun {
            let (comparison, tick) = (&mut run.comparison, overrun.first.tick);
            (comparison.frame_count, comparison.tick, comparison.outcome) = (tick, tick, Outcome::OverBudget);
            comparison.cycles.overrun = Some(Overrun { frame_count: 1, ..overrun });
        }
        run
    }

    /// Returns the feature before whose first use the run stopped.
    pub fn get_missing_feature(&self) -> Option<Feature> {
        if let Outcome::MissingFeature(feature) = self.comparison.outcome { Some(feature) } else { None }
    }

    pub fn count_uncompared_frames(&self) -> u64 {
        (self.scenario.keys.len() as u64).saturating_sub(self.comparison.frame_count.into())
    }

    /// Returns the outcome of the frames that were not compared. It affects the status even if there are none.
    pub fn get_final_outcome(&self) -> FrameOutcome {
        match self.comparison.outcome {
            Outcome::Completed if self.count_uncompared_frames() == 0 => FrameOutcome::Compared,
            Outcome::Completed => FrameOutcome::AfterGameEnd,
            Outcome::MissingFeature(_) => FrameOutcome::MissingFeature,
            Outcome::Diverged if self.get_entry().is_some() => FrameOutcome::Listed,
            Outcome::Diverged => FrameOutcome::Diverged,
            Outcome::Undefined(_) => FrameOutcome::Undefined,
            Outcome::OverBudget => FrameOutcome::OverBudget,
            Outcome::ReferenceFailed(_) => FrameOutcome::ReferenceFailed,
            Outcome::SubjectFailed(_) => FrameOutcome::SubjectFailed,
            Outcome::InvalidInput(_) => FrameOutcome::InvalidInput,
        }
    }

    /// Returns all outcomes that decide the status of the run: the final one, that of each divergence, and an overrun.
    pub fn get_outcomes(&self) -> EnumSet<FrameOutcome> {
        self.comparison
            .divergences
            .iter()
            .map(FrameOutcome::from_divergence)
            .chain([self.get_final_outcome()])
            .chain(self.comparison.cycles.overrun.map(|_| FrameOutcome::OverBudget))
            .collect()
    }

    /// Returns the worst status of all outcomes. See [`FrameOutcome::get_status`] for the parameters.
    pub fn get_status(&self, is_strict: bool, require_live: bool) -> Status {
        let statuses = self.get_outcomes().iter().map(|outcome| outcome.get_status(is_strict, require_live));
        statuses.max().unwrap_or(Status::Error)
    }

    /// Assigns one outcome to each frame of the scenario.
    pub fn count_frames(&self) -> FrameCounts {
        let (mut counts, uncompared_count) = (FrameCounts::default(), self.count_uncompared_frames());
        let overrun_count = self.comparison.cycles.overrun.map_or(0, |overrun| overrun.frame_count);
        counts.add_frames(FrameOutcome::Compared, self.scenario.keys.len() as u64 - uncompared_count - overrun_count);
        counts.add_frames(FrameOutcome::OverBudget, overrun_count);
        counts.add_frames(self.get_final_outcome(), uncompared_count);
        counts
    }

    /// Returns the fields of SDLPoP that the reference or the subject does not have.
    pub fn get_uncompared_fields(&self) -> FieldSet {
        FieldSet::SDLPOP.difference(self.comparison.fields)
    }

    /// Formats the most important result as one sentence.
    pub fn format_headline(&self) -> String {
        let (tick, subject) = (self.comparison.tick, &self.subject);
        let format_agreement = || format!("{subject} agrees in {}", format_count(self.comparison.frame_count, "frame"));
        match (&self.comparison.outcome, self.get_divergence()) {
            (Outcome::SubjectFailed(reason), _) => format!("{subject} failed at tick {tick}: {reason}"),
            (Outcome::ReferenceFailed(reason) | Outcome::InvalidInput(reason), _) => {
                format!("at tick {tick}, {reason}")
            }
            (_, None | Some(Divergence { entry: Some(_), .. }))
                if let Some(overrun) = self.comparison.cycles.overrun =>
            {
                format!("{subject} {overrun}")
            }
            (_, Some(Divergence { tick, entry: Some(entry), .. })) => {
                format!("{subject} differs at tick {tick}, as {entry} says")
            }
            (_, Some(Divergence { tick, .. })) => format!("{subject} differs at tick {tick}"),
            (Outcome::Undefined(cause), _) => {
                format!("{subject} is not compared from tick {tick}, where SDLPoP {}", cause.get_description())
            }
            (Outcome::MissingFeature(feature), _) => format!("{}, and stops as it lacks {feature}", format_agreement()),
            _ if self.count_uncompared_frames() > 0 => format!("{}, and then the game ends", format_agreement()),
            _ => format_agreement(),
        }
    }
}

/// A result that is not a run: a case that a subject could not run, a stale entry, or a failure of the whole check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub outcome: FrameOutcome,
    /// The scenario, ledger entry or subject concerned.
    pub about: String,
    pub message: String,
    /// `None` if the problem concerns all subjects.
    pub subject: Option<SubjectId>,
    /// The requested frames that have `outcome` because of this problem, summed over the subjects. It is 0 for a file
    /// that cannot be parsed.
    pub frame_count: u64,
}

impl Problem {
    pub fn new(outcome: FrameOutcome, about: impl ToString, message: String) -> Self {
        Self { outcome, about: about.to_string(), message, subject: None, frame_count: 0 }
    }
}
