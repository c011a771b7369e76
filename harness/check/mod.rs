//! Checks subjects on scenarios: selects the reference, compares, consults the ledger, and decides the status.

mod builds;
mod cycle_totals;
mod driver;
mod failure;
mod ledger_audit;
mod outcome;
mod reference;
mod report;
mod result;
mod resume;
mod runner;
#[cfg(test)]
mod skip_tests;
#[cfg(test)]
mod tests;
mod totals;
mod uncompared;

pub use cycle_totals::{CycleTotals, WorstFrame};
pub use driver::Check;
pub use failure::{Failure, FailureGroup, FailureKey};
pub use outcome::{FrameCounts, FrameOutcome, Status};
pub use reference::{Reference, ReferenceAudit};
pub use report::Report;
pub use result::{Problem, Run};
pub use runner::{RunInput, Runner};
pub use totals::{SubjectTotals, Totals};
