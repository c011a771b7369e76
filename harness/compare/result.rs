//! The result of comparing one subject with the reference.

use popdiff_port::{Level, Tile, Undefined};

use super::context::ScanContext;
use super::cycles::RunCycles;
use super::mapping::MappedHistory;
use super::signature::Signature;
use crate::engine::{EngineError, Feature};
use crate::frame::{FieldSet, Values};

/// A copy of one frame, for reports.
#[derive(Clone, Debug)]
pub struct OwnedFrame {
    pub values: Values,
    /// `None` if the engine gave only hashes, and the level could not be reconstructed.
    pub level: Option<Box<[u8; Level::SIZE]>>,
}

/// One cause of a difference between a subject and the reference, in the first frame that shows it.
#[derive(Clone, Debug)]
pub struct Divergence {
    pub tick: u32,
    /// All fields that differ at `tick`. Empty if one side has no frame.
    pub fields: FieldSet,
    pub signature: Signature,
    /// Whether this cause changes what a player sees at `tick`.
    pub is_visible: bool,
    pub context: ScanContext,
    /// The tile whose edge the reference newly overlaps, or else the subject.
    pub bump_tile: Option<Tile>,
    /// Whether the port's state at `tick` is the reference's, so that a run can resume from it.
    pub is_port_exact: bool,
    /// `None` if the reference's game has ended.
    pub reference: Option<OwnedFrame>,
    /// `None` if the subject's game has ended.
    pub subject: Option<OwnedFrame>,
    /// The reference's values one tick earlier. `None` at tick 0.
    pub before: Option<Values>,
    /// The histories of the reference and the subject, if they were compared through the D-1 mapping.
    pub mapped: Option<[MappedHistory; 2]>,
    /// The id of the ledger entry that matches it.
    pub entry: Option<String>,
}

/// The reason why a comparison ended.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// All frames were compared, up to the end of the keys or of the game.
    Completed,
    /// The next frame needs a feature that the subject lacks.
    MissingFeature(Feature),
    /// The subject cannot continue after the last divergence.
    Diverged,
    /// The sides differ, or SDLPoP failed, in a frame for which the port predicts undefined behavior.
    Undefined(Undefined),
    /// The run was cut at the first frame over the cycle budget, to show it alone. A comparison continues after it.
    OverBudget,
    ReferenceFailed(String),
    SubjectFailed(String),
    /// A file or a level that the run needs is missing or invalid.
    InvalidInput(String),
}

impl Outcome {
    pub(crate) fn from_subject_error(error: &EngineError) -> Self {
        match error {
            EngineError::Failed(_) => Self::SubjectFailed(error.to_string()),
            EngineError::InvalidInput(_) | EngineError::MissingLevel(_) => Self::InvalidInput(error.to_string()),
        }
    }
}

/// The result of one subject in one run.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The number of frames after tick 0 that were compared, including those that differed.
    pub frame_count: u32,
    /// The last tick that was compared, or the tick of the failure.
    pub tick: u32,
    /// The fields that were compared, directly or through the D-1 mapping.
    pub fields: FieldSet,
    /// Whether the subject's history was compared through the D-1 mapping.
    pub is_mapped: bool,
    /// In the order of their ticks. A signature is repeated only with another entry, or when it becomes visible.
    pub divergences: Vec<Divergence>,
    pub outcome: Outcome,
    pub cycles: RunCycles,
}

impl Comparison {
    /// Whether a divergence with these properties would add nothing to `divergences`.
    pub fn has_divergence(&self, signature: Signature, is_visible: bool, entry: Option<&str>) -> bool {
        let is_same =
            |it: &Divergence| it.signature == signature && it.is_visible >= is_visible && it.entry.as_deref() == entry;
        self.divergences.iter().any(is_same)
    }
}
