//! The subjects of a comparison: parsing `--subject`, and opening the backend for it.

mod open;
mod spec;

pub use open::{Capabilities, Subject};
pub use spec::SubjectSpec;
