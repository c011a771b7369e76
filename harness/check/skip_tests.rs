//! The conditions under which a scenario may be skipped.

use std::io::Read;
use std::sync::Arc;

use popdiff_port::Level;
use tempfile::TempDir;

use super::*;
use crate::engine::{Fault, FaultyWindow, Feature, Port, SubjectKind};
use crate::level::LevelFiles;
use crate::subject::SubjectSpec;
use crate::{Case, Machine, Source};

const SEAM_SCENARIO: &str = "gate-at-seam/bump-after-the-room-changes";
const LEVEL_1_SCENARIO: &str = "seam/run-from-8";

fn find_case(name: &str) -> Case {
    Case::find_built_in(name.as_ref()).unwrap()
}

fn write_case(directory: &TempDir, name: &str, bytes: impl AsRef<[u8]>) -> Case {
    std::fs::write(directory.path().join(name), bytes).unwrap();
    Case::from_path(&directory.path().join(name))
}

fn copy_case(directory: &TempDir, name: &str, source: &Source) -> Case {
    let mut bytes = Vec::new();
    source.open().unwrap().read_to_end(&mut bytes).unwrap();
    write_case(directory, name, bytes)
}

/// Returns the reference of each run and the outcome of each problem.
fn run_cases(check: &mut Check, cases: &[Case]) -> (Vec<Reference>, Vec<FrameOutcome>) {
    let report = check.run_without_witnesses(cases);
    (report.runs.iter().map(|run| run.reference).collect(), report.problems.iter().map(|it| it.outcome).collect())
}

#[test]
fn only_built_in_scenarios_are_skipped_for_missing_levels() {
    let (directory, built_in_case) = (TempDir::new().unwrap(), find_case(LEVEL_1_SCENARIO));
    copy_case(&directory, "custom.csv.gz", &built_in_case.get_recording_source());
    let cases = [
        copy_case(&directory, "custom.json", &built_in_case.source),
        built_in_case,
        write_case(&directory, "truncated.json", "{"),
    ];
    let list_outcomes = |machine| run_cases(&mut Check::new(machine).unwrap(), &cases).1;
    assert_eq!(
        list_outcomes(Machine::bare()),
        [FrameOutcome::InvalidInput, FrameOutcome::NoOriginalLevels, FrameOutcome::InvalidInput]
    );

    write_case(&directory, "res2001.bin", Level::empty().as_bytes());
    let levels = Some(Arc::new(LevelFiles::from_path(directory.path()).unwrap()));
    assert_eq!(
        list_outcomes(Machine { levels, ..Machine::bare() }),
        [FrameOutcome::Stale, FrameOutcome::NoOriginalLevels, FrameOutcome::InvalidInput]
    );
}

#[test]
fn port_is_never_its_own_reference() {
    let directory = TempDir::new().unwrap();
    write_case(&directory, "room.txt", "rooms 1\n__________\n##########\n##########\n");
    let cases = [write_case(&directory, "unrecorded.json", r#"{"level": "room.txt", "input": "R*9"}"#)];
    let check_subject = |subject| {
        run_cases(
            &mut Check::from_specs(Machine::bare(), &[SubjectSpec::new(subject)], Default::default()).unwrap(),
            &cases,
        )
    };
    assert_eq!(check_subject(SubjectKind::Port), (vec![], vec![FrameOutcome::InvalidInput]));
    assert_eq!(check_subject(SubjectKind::Window), (vec![Reference::Port], vec![]));
}

#[test]
fn custom_engine_is_checked() {
    let engine = Box::new(Port::new(FaultyWindow::new(Fault::ForgetAtSideExit)));
    let report = Check::of_engine(Machine::bare(), "custom", engine).unwrap().run(&[find_case(SEAM_SCENARIO)]).unwrap();
    assert_eq!((report.status(), &*report.runs[0].subject.to_string()), (Status::Failed, "rust:custom"));
}

#[test]
fn subject_with_no_compared_frame_is_error_beside_passing_subjects() {
    let mut check = Check::new(Machine::bare()).unwrap();
    check.runner.subjects[1].capabilities.missing_features = Feature::Options.into();
    // A feature that a subject lacks is allowed even with `require_live`.
    check.runner.machine.require_live = true;
    let options_scenario = &Case::find_all(&["fixes".into()]).remove(0).name;
    let mut check_names = |names: &[&str]| {
        let report = check.run_without_witnesses(&names.iter().map(|name| find_case(name)).collect::<Vec<_>>());
        (report.status(), report.problems[0].outcome)
    };
    assert_eq!(check_names(&[options_scenario]), (Status::Error, FrameOutcome::MissingFeature));
    assert_eq!(check_names(&[options_scenario, SEAM_SCENARIO]), (Status::Passed, FrameOutcome::MissingFeature));
}
