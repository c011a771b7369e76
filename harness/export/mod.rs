//! Converts a scenario to the input of another program.

mod raw_files;
mod replay;

pub use raw_files::RawFiles;
pub use replay::{ReplayExport, convert_to_replay};
