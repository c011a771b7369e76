//! `popdiff fields`

use anyhow::Result;
use popdiff::check::Status;
use popdiff::frame::FieldSet;
use popdiff::ledger::DERIVED_VALUES;

use crate::output::{print_line, print_text};

pub fn run_command() -> Result<Status> {
    FieldSet::ALL
        .iter()
        .try_for_each(|field| print_line(format_args!("{:<24}{}", field.get_name(), field.describe_type())))?;
    print_text("\nA ledger's conditions may also use these terms:\n")?;
    DERIVED_VALUES.iter().try_for_each(|term| print_line(format_args!("{:<24}{}", term.name, term.description)))?;
    Ok(Status::Passed)
}
