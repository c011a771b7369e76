//! The interface for whatever runs a scenario, and the engines that run in this process.

mod build_limits;
mod faults;
mod features;
mod interface;
mod playable;
mod port;
mod profile;
mod resync;

pub use build_limits::BuildLimits;
pub use faults::{Fault, FaultSet, FaultyWindow};
pub use features::{
    Feature, FeatureSet, FeatureUse, find_first_use, remove_from_first_level, remove_from_level, restrict_scenario,
    truncate_before_use,
};
pub use interface::{CaseSelection, DEFAULT_TIMEOUT, Engine, EngineError, SubjectId, SubjectKind};
pub use playable::{Getter, Playable, PlayableEngine};
pub use port::{CaptureHistory, Port};
pub use profile::{CallCycles, Profile};
pub(crate) use resync::{CheckedHistory, Resynchronizer};
