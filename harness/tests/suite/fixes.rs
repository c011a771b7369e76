//! Each of SDLPoP's fixes has a scenario whose trace depends on that fix.

use libtest_mimic::Trial;
use popdiff::engine::{Engine, Port};
use popdiff::port::Fix;
use popdiff::port::collision::Tagged;
use popdiff::scenario::Scenario;
use popdiff::trace::TraceWriter;

use super::read_scenario;
use crate::support::create_trials;

pub fn list_trials() -> Vec<Trial> {
    create_trials![each_fix_changes_trace_of_its_scenario]
}

fn each_fix_changes_trace_of_its_scenario() {
    for &fix in Fix::ALL {
        let name = format!("fixes/{}", fix.get_name().split_once('_').unwrap().1.replace('_', "-"));
        let with_fix = read_scenario(&name);
        assert!(with_fix.rules.fixes.contains(fix), "{name} does not enable {}", fix.get_name());
        let mut rules = *with_fix.rules;
        rules.fixes.set_enabled(fix, false);
        let without_fix = Scenario { rules: rules.into(), ..with_fix.clone() };

        assert!(
            format_trace(&with_fix) != format_trace(&without_fix),
            "{name} has the same trace without {}",
            fix.get_name()
        );
    }
}

fn format_trace(scenario: &Scenario) -> Vec<u8> {
    let (mut port, mut text) = (Port::new(Tagged::default()), Vec::new());
    let mut writer = TraceWriter::new(&mut text, port.start(scenario).unwrap()).unwrap();
    while port.advance().unwrap() {
        writer.write_frame(port.get_frame()).unwrap();
    }
    drop(writer);
    text
}
