//! The outcome of a requested frame, and the exit status that it allows.

use enumset::{EnumSet, EnumSetType};
use serde::Serialize;

use crate::compare::Divergence;

/// The exit status. The status of several results is their maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Every frame agreed, or was excluded for an allowed reason.
    Passed = 0,
    /// An unlisted divergence, a stale entry or recording, a subject that failed, or a frame over the budget.
    Failed = 1,
    /// Invalid input, a reference that failed, an interruption, or nothing was compared.
    Error = 2,
}

/// What became of one requested frame of one subject.
#[derive(Debug, PartialOrd, Ord, EnumSetType, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FrameOutcome {
    Compared,
    /// It follows a divergence that a ledger entry matches, and from which the subject cannot continue.
    Listed,
    /// It needs a feature that the subject lacks, or follows a frame that does.
    MissingFeature,
    /// It follows undefined behavior of SDLPoP that the port predicts.
    Undefined,
    /// It is a key of a scenario that ends the game or follows the end.
    AfterGameEnd,
    /// It belongs to a built-in scenario that needs the original levels, which were not found.
    NoOriginalLevels,
    /// It follows a divergence that no ledger entry matches, and from which the subject cannot continue.
    Diverged,
    SubjectFailed,
    /// It was compared, and took more T-states than the cycle budget.
    OverBudget,
    /// Its recording or its ledger entry is out of date.
    Stale,
    ReferenceFailed,
    /// A file that it needs is invalid, ambiguous or missing.
    InvalidInput,
    Interrupted,
}

impl FrameOutcome {
    pub fn from_divergence(divergence: &Divergence) -> Self {
        if divergence.entry.is_some() { Self::Listed } else { Self::Diverged }
    }

    /// Returns the best status of a check that has this outcome. No other code decides whether a result passes.
    pub fn get_status(self, strict: bool, require_live: bool) -> Status {
        match self {
            Self::Listed if strict => Status::Failed,
            Self::NoOriginalLevels if require_live => Status::Error,
            Self::Compared
            | Self::Listed
            | Self::MissingFeature
            | Self::Undefined
            | Self::AfterGameEnd
            | Self::NoOriginalLevels => Status::Passed,
            Self::Diverged | Self::SubjectFailed | Self::OverBudget | Self::Stale => Status::Failed,
            Self::ReferenceFailed | Self::InvalidInput | Self::Interrupted => Status::Error,
        }
    }
}

/// The number of frames with each outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameCounts([u64; EnumSet::<FrameOutcome>::variant_count() as usize]);

impl FrameCounts {
    pub fn get_count(&self, outcome: FrameOutcome) -> u64 {
        self.0[outcome as usize]
    }

    /// Returns the number of requested frames.
    pub fn get_total(&self) -> u64 {
        self.0.iter().sum()
    }

    pub fn add_frames(&mut self, outcome: FrameOutcome, frame_count: u64) {
        self.0[outcome as usize] += frame_count;
    }

    pub fn merge(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(count, other_count)| *count += other_count);
    }

    /// Lists the outcomes that have frames, with their counts.
    pub fn iter(&self) -> impl Iterator<Item = (FrameOutcome, u64)> {
        EnumSet::all().iter().map(|outcome| (outcome, self.get_count(outcome))).filter(|&(_, count)| count > 0)
    }
}

impl Serialize for FrameCounts {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}
