//! The coverage of the built-in scenarios. `scenarios.rs` tests that each agrees with SDLPoP.

mod exits;
mod fixes;
mod recordings;
mod special_events;

use std::path::Path;

use libtest_mimic::Trial;
use popdiff::Case;
use popdiff::engine::{Engine, Fault, SubjectKind};
use popdiff::frame::Values;
use popdiff::scenario::Scenario;

use crate::support::{get_machine, open_engine};

pub fn list_trials() -> Vec<Trial> {
    [exits::list_trials(), fixes::list_trials(), recordings::list_trials(), special_events::list_trials()]
        .into_iter()
        .flatten()
        .collect()
}

fn find_case(name: &str) -> Case {
    Case::find_built_in(Path::new(name)).unwrap_or_else(|| panic!("there is no scenario {name}"))
}

fn read_scenario(name: &str) -> Scenario {
    Scenario::read(&find_case(name).source, &get_machine()).unwrap()
}

/// Lists the names of the built-in scenarios that start with `prefix`.
fn list_scenario_names(prefix: &str) -> Vec<String> {
    let names: Vec<_> =
        Case::built_in().into_iter().map(|case| case.name).filter(|name| name.starts_with(prefix)).collect();
    assert!(!names.is_empty(), "no scenario starts with {prefix}");
    names
}

/// Runs `scenario` on `engine`, and returns the values of each frame.
fn capture_frames(scenario: &Scenario, engine: &mut dyn Engine) -> Vec<Values> {
    engine.start(scenario).unwrap();
    std::iter::from_fn(|| engine.advance().unwrap().then(|| *engine.get_frame().values)).collect()
}

fn run_subject(scenario: &Scenario, subject: SubjectKind, fault: Option<Fault>) -> Vec<Values> {
    capture_frames(scenario, open_engine(subject, fault).as_mut())
}
