//! The list of commands.

use clap::{Parser, Subcommand};

use crate::commands::{bench, check, completions, convert, entry, export, fuzz, record, search, shrink, trace, verify};
use crate::options::ReferenceOptions;

/// Plays the same keys on SDLPoP and on a port of Prince of Persia, and compares their state after
/// every frame.
#[derive(Parser)]
#[command(name = "popdiff", version)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub reference: ReferenceOptions,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compare on scenarios, replays or directories, or on the built-in suite
    Check(check::Arguments),
    /// Print one side's state after every frame
    Trace(trace::Arguments),
    /// Write recordings from the live SDLPoP
    Record(record::Arguments),
    /// Search for divergences, and shrink each to a short scenario
    Fuzz(fuzz::Arguments),
    /// Reduce a diverging scenario or replay to a short scenario
    Shrink(shrink::Arguments),
    /// Compare a collision history in every state that any keys reach at a seam
    Verify(verify::Arguments),
    /// Find the shortest keys that make conditions true
    Search(search::Arguments),
    /// Measure the speed of each side and of the comparison, on one core
    Bench(bench::Arguments),
    /// Report which SDLPoP and levels were found, what will be skipped and how to fix it
    Doctor,
    /// Write each scenario's level, start and keys as raw files, as the input of an emulator
    Export(export::Arguments),
    /// Print a ledger entry for a new divergence, to fill in
    Entry(entry::Arguments),
    /// List the fields that a subject may have, and the terms of a ledger's conditions
    Fields,
    /// Print popdiff.h, the C header of a `lib:` or `z80:` subject
    Header,
    /// Convert a scenario to a replay that SDLPoP plays, a replay to a scenario, or a level to text and back
    Convert(convert::Arguments),
    /// Print a script that completes popdiff's commands in a shell
    Completions(completions::Arguments),
}
