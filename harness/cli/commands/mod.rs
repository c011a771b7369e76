//! One module for each command.

pub mod bench;
pub mod check;
pub mod completions;
pub mod convert;
pub mod doctor;
pub mod entry;
pub mod export;
pub mod fields;
pub mod fuzz;
pub mod header;
pub mod record;
pub mod search;
pub mod shrink;
pub mod trace;
pub mod verify;
