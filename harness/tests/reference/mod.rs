//! The live SDLPoP as a reference: agreement with independent recordings, and its failure modes.

mod builds;
mod forks;
mod option_ranges;
mod tables;
#[cfg(unix)]
mod worker;

use libtest_mimic::Trial;
use popdiff::check::{Check, Status};
use popdiff::engine::SubjectKind;
use popdiff::subject::SubjectSpec;
use popdiff::{Case, Machine};
use sdlpop_sys::Mode;

use crate::support::{Sandbox, create_trials, get_machine, get_sdlpop_path, get_shared_path, list_files};

pub fn list_trials() -> Vec<Trial> {
    let mut trials = create_trials![
        both_ports_match_the_external_recordings: Shared,
        fast_mode_matches_the_external_recordings: Sdlpop + Shared,
        full_mode_matches_the_external_recordings: Sdlpop + Shared,
        the_seam_cases_pass_live: Sdlpop + Shared,
        an_unusable_sdlpop_is_an_error_with_a_remedy: Sdlpop,
        a_stripped_sdlpop_is_reported_as_stripped: Sdlpop + Program("strip"),
        no_file_is_written_in_the_sdlpop_directory: Sdlpop,
        doctor_reports_missing_sdlpop_and_levels,
        doctor_finds_sdlpop_and_its_levels: Sdlpop,
    ];
    trials.extend(builds::list_trials());
    trials.extend(forks::list_trials());
    trials.extend(option_ranges::list_trials());
    trials.extend(tables::list_trials());
    #[cfg(unix)]
    trials.extend(worker::list_trials());
    trials
}

fn list_external_cases() -> Vec<Case> {
    Case::find_all(&[get_shared_path("reference"), get_shared_path("replays")])
}

fn assert_every_frame_agrees(machine: Machine, subjects: &[SubjectSpec]) {
    let cases = list_external_cases();
    let report = Check::from_specs(machine, subjects, Default::default()).unwrap().run_without_witnesses(&cases);
    assert_eq!((report.status(), report.runs.len()), (Status::Passed, cases.len() * subjects.len()), "{report}");
    assert!(
        report.runs.iter().all(|run| run.get_divergence().is_none()
            && std::matches!(run.comparison.outcome, popdiff::compare::Outcome::Completed)),
        "{report}"
    );
}

fn both_ports_match_the_external_recordings() {
    assert_every_frame_agrees(
        Machine { sdlpop: Machine::bare().sdlpop, ..get_machine() },
        &SubjectSpec::DEFAULT_KINDS.map(SubjectSpec::new),
    );
}

/// One worker plays all cases, so this also detects state that leaks from one run into the next.
fn fast_mode_matches_the_external_recordings() {
    assert_every_frame_agrees(Machine { mode: Mode::Fast, ..get_machine() }, &[SubjectSpec::new(SubjectKind::Sdlpop)]);
}

fn full_mode_matches_the_external_recordings() {
    assert_every_frame_agrees(Machine { mode: Mode::Full, ..get_machine() }, &[SubjectSpec::new(SubjectKind::Sdlpop)]);
}

fn the_seam_cases_pass_live() {
    let line = format!("check --json --require-live {}", get_shared_path("reference/seam").display());
    let report = Sandbox::new().run_live(&line).assert_output(0, "").parse_json();
    assert_eq!((report["reference"].as_str(), report["runs"].as_array().unwrap().len()), (Some("live"), 12));
}

fn an_unusable_sdlpop_is_an_error_with_a_remedy() {
    let sandbox = Sandbox::new();
    sandbox.write("launcher", "#!/bin/sh\n");
    std::fs::copy(get_sdlpop_path(), sandbox.get_path("copied")).unwrap();
    let messages = [
        ("missing", "Give the path of the `prince`"),
        ("launcher", "If it is a launcher script"),
        ("copied", "link to it, rather than copying it"),
        (env!("CARGO_BIN_EXE_popdiff"), "is not SDLPoP"),
    ];
    for (path, message) in messages {
        sandbox.run(&format!("check --sdlpop {path}")).assert_output(2, message);
    }
}

fn a_stripped_sdlpop_is_reported_as_stripped() {
    let sandbox = Sandbox::new();
    let strip =
        std::process::Command::new("strip").arg(get_sdlpop_path()).arg("-o").arg(sandbox.get_path("prince")).status();
    assert!(strip.unwrap().success());
    sandbox.run("check --sdlpop prince").assert_output(2, "is stripped");
}

fn no_file_is_written_in_the_sdlpop_directory() {
    let list_times = || {
        let files = list_files(get_sdlpop_path().parent().unwrap()).into_iter();
        files.map(|file| (file.metadata().unwrap().modified().unwrap(), file)).collect::<Vec<_>>()
    };
    let (before, sandbox) = (list_times(), Sandbox::new());
    sandbox.run_live("check").assert_output(0, "reference: live");
    assert!(before == list_times());
    assert!(list_files(&sandbox.get_path("")).is_empty());
}

fn doctor_reports_missing_sdlpop_and_levels() {
    Sandbox::new()
        .run("doctor")
        .assert_output(0, "SDLPoP:   not found")
        .assert_output(0, "levels:   none")
        .assert_output(0, "to fix:");
}

fn doctor_finds_sdlpop_and_its_levels() {
    let output = Sandbox::new().run_live("doctor").assert_output(0, "SDLPoP v1.24").assert_output(0, "levels:   16 in");
    assert!(!output.stdout.contains("skipped"), "{}", output.stdout);
}
