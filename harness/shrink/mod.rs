//! Reduces a failing scenario to a small one, and saves one such finding for each cause.

mod findings;
mod passes;

pub use findings::{Findings, describe_finding};
pub use passes::shrink_run;
