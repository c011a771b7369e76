//! Runs a scenario on a reference and its subjects, and finds and classifies the frames that differ.

mod classifier;
mod comparator;
mod context;
mod cycles;
mod frame_diff;
mod history_matcher;
mod lockstep;
pub mod mapping;
mod result;
mod signature;
mod slot_diff;
#[cfg(test)]
pub(crate) mod tests;

pub use comparator::SubjectInput;
pub use context::ScanContext;
pub use cycles::{FrameCost, Overrun, RunCycles};
pub use history_matcher::HistoryMatcher;
pub use lockstep::compare_engines;
pub use result::{Comparison, Divergence, Outcome, OwnedFrame};
pub use signature::{Cause, ExitKind, Mismatch, PreviousSlot, ScanError, Signature, Trigger};
