//! The scenario file.

mod read;
mod schema;
mod write;

pub(super) use read::parse_scenario;
