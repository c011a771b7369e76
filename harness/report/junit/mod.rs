//! A report as JUnit XML: one test suite per subject, with one test case per scenario.

mod document;

pub use document::{SIGNATURE, render_report};
