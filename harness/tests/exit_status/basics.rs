//! Injected faults, stale recordings, and checks that compare no frame.

use libtest_mimic::Trial;
use popdiff::Case;
use serde_json::Value;

use crate::support::{Sandbox, create_trials, get_repository_root, get_shared_path, run_command};

const SCENARIO_PATH: &str = "scenarios/gate-at-seam/run-from-left.json";
const LEVEL_PATH: &str = "scenarios/levels/seam-gate.txt";

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        built_in_suite_passes_in_empty_directory,
        history_reset_faults_match_no_entry_in_built_in_suite,
        history_reset_faults_match_no_entry_in_external_cases: Shared,
        side_exit_fault_fails_run_from_8_at_tick_39: Shared,
        window_fails_without_d_1,
        edited_scenario_makes_recording_stale,
        record_replaces_stale_recording: Sdlpop,
        check_with_no_compared_frame_is_error,
        require_live_fails_without_sdlpop,
    ]
}

/// Creates a sandbox with one scenario and its recording, in the layout of the repository.
fn create_repository_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let recording = Case::from_path(&get_repository_root().join(SCENARIO_PATH)).get_recording_source();
    sandbox.copy_from_repository(&[
        SCENARIO_PATH,
        LEVEL_PATH,
        recording.get_path().strip_prefix(get_repository_root()).unwrap().to_str().unwrap(),
    ]);
    sandbox.run("check scenarios").assert_output(0, "ok");
    sandbox
}

fn replace_in_file(sandbox: &Sandbox, name: &str, old: &str, new: &str) {
    assert!(sandbox.read(name).contains(old));
    sandbox.write(name, sandbox.read(name).replace(old, new));
}

fn built_in_suite_passes_in_empty_directory() {
    let report = Sandbox::new().run("check --json").assert_output(0, "").parse_json();
    assert_eq!(report["reference"], "recorded");
    assert!(report["frames"].as_u64().unwrap() > 5000);
    let divergences = report["divergences"].as_array().unwrap();
    assert!(divergences.iter().all(|it| it["subject"] == "window" && it["entry"].is_string()), "{divergences:#?}");
}

/// Checks `window` with `arguments`, and returns the divergences outside `ledger/`. Asserts that none matches an entry.
fn collect_unlisted_divergences(arguments: &str) -> Vec<Value> {
    let report =
        Sandbox::new().run(&format!("check --json --subject window {arguments}")).assert_output(1, "").parse_json();
    let mut divergences = report["divergences"].as_array().unwrap().clone();
    divergences.retain(|it| !it["scenario"].as_str().unwrap().starts_with("ledger/"));
    assert!(!divergences.is_empty() && divergences.iter().all(|it| it["entry"].is_null()), "{divergences:#?}");
    divergences
}

fn history_reset_faults_match_no_entry_in_built_in_suite() {
    for fault in ["forget-at-side-exit", "forget-at-vertical-exit"] {
        collect_unlisted_divergences(&format!("--fault {fault}"));
    }
}

fn check_external_cases(fault: &str, path: &str) -> Vec<Value> {
    collect_unlisted_divergences(&format!(
        "--fault {fault} --levels {} {}",
        get_shared_path("levels/original").display(),
        get_shared_path(path).display()
    ))
}

fn history_reset_faults_match_no_entry_in_external_cases() {
    check_external_cases("forget-at-side-exit", "reference");
    check_external_cases("forget-at-vertical-exit", "reference");
}

fn side_exit_fault_fails_run_from_8_at_tick_39() {
    assert_eq!(check_external_cases("forget-at-side-exit", "reference/seam/run-from-8.json")[0]["tick"], 39);
}

fn window_fails_without_d_1() {
    let sandbox = Sandbox::new();
    sandbox.write("ledger.md", "# Differences from SDLPoP\n");
    sandbox.run("check gate-at-seam --ledger ledger.md --subject port").assert_output(0, "ok");
    sandbox.run("check gate-at-seam --ledger ledger.md --subject window").assert_output(1, "FAILED");
}

/// Neither edit changes a frame, so only the scenario hash in the recording detects it.
fn edited_scenario_makes_recording_stale() {
    for (name, old, new) in [(SCENARIO_PATH, "R*30 .*10", "R*30 .*9 ~"), (LEVEL_PATH, "+___#", "+__##")] {
        let sandbox = create_repository_sandbox();
        replace_in_file(&sandbox, name, old, new);
        sandbox.run("check scenarios").assert_output(1, "popdiff record");
    }
}

fn record_replaces_stale_recording() {
    let sandbox = create_repository_sandbox();
    replace_in_file(&sandbox, SCENARIO_PATH, "R*30", "R*31");
    sandbox.run_live("check scenarios").assert_output(1, "popdiff record");
    sandbox.run("record").assert_output(2, "SDLPoP");
    sandbox.run_live("record").assert_output(0, "recorded");
    sandbox.run("check scenarios").assert_output(0, "ok");
}

fn check_with_no_compared_frame_is_error() {
    let sandbox = Sandbox::new();
    sandbox.copy_from_repository(&[SCENARIO_PATH, LEVEL_PATH]);
    sandbox.write("empty/notes.md", "");
    for path in ["empty", SCENARIO_PATH] {
        sandbox.run(&format!("check {path}")).assert_output(2, "nothing was compared");
    }
}

fn require_live_fails_without_sdlpop() {
    let sandbox = Sandbox::new();
    sandbox.run("check --require-live").assert_output(2, "SDLPoP");
    run_command(sandbox.create_command(["check"]).env("POPDIFF_REQUIRE_LIVE", "1")).assert_output(2, "SDLPoP");
}
