//! `popdiff header`

use anyhow::Result;
use popdiff::check::Status;

use crate::output::print_text;

pub fn run_command() -> Result<Status> {
    print_text(include_str!("../../../include/popdiff.h"))?;
    Ok(Status::Passed)
}
