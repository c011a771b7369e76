//! The built-in suite without SDLPoP and without the original levels.

use std::collections::BTreeSet;

use clap::ValueEnum;
use libtest_mimic::Trial;
use popdiff::backend::Recording;
use popdiff::check::{Check, Report};
use popdiff::engine::{Engine, Fault, SubjectKind};
use popdiff::frame::FieldSet;
use popdiff::level::NumberedLevel;
use popdiff::port::Level;
use popdiff::scenario::Scenario;
use popdiff::subject::SubjectSpec;
use popdiff::{Case, Machine};
use sdlpop_sys::SUPPORTED_VERSION;

use crate::support::{Sandbox, create_trials, get_repository_root};

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        forty_scenarios_and_5000_frames_require_no_external_file,
        each_fault_fails_suite,
        each_recording_has_header_and_all_fields,
        each_scenario_has_unique_description,
    ]
}

fn forty_scenarios_and_5000_frames_require_no_external_file() {
    let report: Report = Check::from_specs(Machine::bare(), &[SubjectSpec::new(SubjectKind::Port)], Default::default())
        .unwrap()
        .run(&Case::built_in())
        .unwrap();
    assert!(report.runs.len() >= 40 && report.count_compared_frames() >= 5000, "{report}");

    let json_report = Sandbox::new().run("check --json").assert_output(0, "recorded").parse_json();
    assert!(json_report["frames"].as_u64().unwrap() >= report.count_compared_frames());
}

fn each_fault_fails_suite() {
    let cases = Case::built_in();
    let is_detected = |fault: Fault| {
        let mut check =
            Check::from_specs(Machine::bare(), &[SubjectSpec::new(SubjectKind::Window)], fault.into()).unwrap();
        let mut runs = cases.chunks(1).flat_map(|case| check.run_without_witnesses(case).runs);
        runs.any(|run| run.get_divergence().is_some() && run.get_entry().is_none())
    };
    let undetected: Vec<_> = Fault::value_variants().iter().filter(|&&fault| !is_detected(fault)).collect();
    assert!(undetected.is_empty(), "no scenario detects {undetected:?}");
}

fn each_recording_has_header_and_all_fields() {
    // The header does not depend on the scenario, which may require the original levels.
    let empty_scenario = Scenario::from_level(Level::empty(), NumberedLevel::DEFAULT_NUMBER, []);
    for case in Case::built_in() {
        let mut recording = Recording::open(case.get_recording_source()).unwrap().expect(&case.name);
        let version = recording.header.as_ref().map(|header| header.version.as_str());
        assert_eq!(version, Some(SUPPORTED_VERSION), "{}", case.name);
        assert_eq!(
            recording.start(&empty_scenario).unwrap().list_names(),
            FieldSet::SDLPOP.list_names(),
            "{}",
            case.name
        );
    }
}

fn each_scenario_has_unique_description() {
    let mut descriptions = BTreeSet::new();
    for case in Case::built_in().into_iter().filter(|case| case.source.get_path().extension() == Some("json".as_ref()))
    {
        let file: serde_json::Value =
            serde_json::from_slice(&std::fs::read(get_repository_root().join(case.source.get_path())).unwrap())
                .unwrap();
        let about = file["about"].as_str().unwrap_or_else(|| panic!("{} has no `about`", case.name));
        assert!(descriptions.insert(about.to_owned()), "{} has the `about` of another scenario", case.name);
    }
}
