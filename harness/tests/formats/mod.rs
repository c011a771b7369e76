//! The file formats that popdiff reads and writes.

mod convert;
mod corruption;
mod dos_executables;
mod input_variants;
mod mods;
mod options;
mod replays;
mod round_trips;
mod speedruns;
mod trace_columns;
mod xml_levels;

use std::path::Path;

use popdiff::engine::{Engine, Port};
use popdiff::level::{NumberedLevel, parse_level_text};
use popdiff::port::collision::Tagged;
use popdiff::port::{Keys, Level, LevelNumber, LevelSet};
use popdiff::scenario::Scenario;
use popdiff::{Machine, MachineOptions, Source};
use proptest::prelude::*;

use crate::support::{Sandbox, check_property};

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    let modules = [
        convert::list_trials,
        corruption::list_trials,
        mods::list_trials,
        options::list_trials,
        replays::list_trials,
        round_trips::list_trials,
        speedruns::list_trials,
        xml_levels::list_trials,
        trace_columns::list_trials,
        dos_executables::list_trials,
        input_variants::list_trials,
    ];
    modules.into_iter().flat_map(|list_trials| list_trials()).collect()
}

/// A level whose torches use random numbers before the keys are read, and whose guard uses them afterward.
const HALL_LEVEL: &str = "\
level 2
rooms 1 2
.......... ..........
_*_*_+_!~_ __|___*__#
########## ##########
start 1/1/1 right
button 1/1/5 -> 2/1/2
guard 2/1/7 left skill 3
";

fn parse_hall_level() -> NumberedLevel {
    parse_level_text(HALL_LEVEL).unwrap()
}

/// Creates a sandbox that contains `hall.txt`.
fn create_hall_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("hall.txt", HALL_LEVEL);
    sandbox
}

/// Returns a scenario on `hall.txt`. `fields` is empty, or JSON entries with a trailing comma.
fn format_hall_scenario(fields: &str, input: &str) -> String {
    format!(r#"{{"level": "hall.txt", {fields} "seed": 7, "input": "{input}"}}"#)
}

/// Returns a machine with no SDLPoP and the level set `path`.
fn create_machine_with_levels(path: &Path) -> Machine {
    let levels = popdiff::level::LevelFiles::from_path(path).unwrap();
    Machine { levels: Some(levels.into()), has_custom_levels: true, ..Machine::bare() }
}

/// Returns a machine with the live SDLPoP and the level set `path`.
fn create_live_machine_with_levels(path: &Path) -> Machine {
    Machine::from_options(MachineOptions {
        sdlpop: Some(crate::support::get_sdlpop_path()),
        levels: Some(path.into()),
        ..MachineOptions::default()
    })
    .unwrap()
}

fn read_scenario(path: &Path, machine: &Machine) -> Result<Scenario, String> {
    Scenario::read(&Source::Disk(path.to_owned()), machine).map_err(|error| format!("{error:#}"))
}

fn get_level(set: &impl LevelSet, number: u16) -> Option<Level> {
    set.level(LevelNumber(number)).copied()
}

/// Runs `scenario` on the port, and returns the fields and the level of each frame as bytes.
fn capture_frames(scenario: &Scenario) -> anyhow::Result<Vec<Vec<u8>>> {
    let (mut port, mut frames) = (Port::new(Tagged::default()), Vec::new());
    port.start(scenario)?;
    while port.advance()? {
        frames.push([bytemuck::bytes_of(port.get_frame().values), port.get_frame().level.unwrap()].concat());
    }
    Ok(frames)
}

/// Generates keys that are held for up to 14 frames, with occasional restarts.
fn generate_keys() -> impl Strategy<Value = Vec<Keys>> {
    let keys = prop_oneof![20 => 0..0x20u8, 1 => 0x20..0x60u8].prop_filter_map("keys", Keys::from_byte);
    let runs = prop::collection::vec((keys, 1..15usize), 1..15);
    runs.prop_map(|runs| runs.into_iter().flat_map(|(keys, frame_count)| vec![keys; frame_count]).collect())
}
