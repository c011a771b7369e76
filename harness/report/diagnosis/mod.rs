//! Analyzes a failed run: its probable cause, the closest ledger entry, and the command that reproduces it.

pub mod collision;
pub mod command;
pub mod divergence;
