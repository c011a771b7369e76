//! An SDLPoP that fails or is modified. The tests patch a copy of the executable, and compile nothing.

use std::assert_matches;

use libtest_mimic::Trial;
use popdiff::backend::Recording;
use popdiff::check::{Check, RunInput};
use popdiff::compare::Outcome;
use popdiff::scenario::Scenario;
use popdiff::{Case, Source};

use crate::support::{
    INVALID_INSTRUCTION, PatchedSdlpop, RETURN_INSTRUCTION, Sandbox, create_trials, get_machine, get_shared_path,
    list_files,
};

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        crash_of_reference_fails_campaign: Sdlpop,
        missing_sprites_fail_campaign: Sdlpop,
        predicted_dialog_is_undefined: Sdlpop + Shared,
        modified_reference_blames_no_subject: Sdlpop,
        modified_reference_records_only_if_allowed: Sdlpop,
        prefetched_run_is_not_played_for_another: Sdlpop,
    ]
}

/// Installs SDLPoP as `game/prince`, with `code` at the start of `function`.
fn install_patched_sdlpop(function: &str, code: &[u8]) -> Sandbox {
    PatchedSdlpop::new().patch_function(function, code).install()
}

const FUZZ_COMMAND: &str = "fuzz --sdlpop game/prince --subject port --seed 1 --frames 2e5 --jobs 1";

fn crash_of_reference_fails_campaign() {
    install_patched_sdlpop("spiked", &[]).run(FUZZ_COMMAND).assert_output(0, "reference: live");
    let sandbox = install_patched_sdlpop("spiked", INVALID_INSTRUCTION);
    sandbox.run(FUZZ_COMMAND).assert_output(2, "SDLPoP crashed");
    let output = sandbox.run(&format!("{FUZZ_COMMAND} --allow-modified-reference --json --junit junit.xml"));
    assert_eq!(
        sandbox.assert_reports_agree(&output.assert_output(2, "SDLPoP crashed"))["runs"][0]["end"],
        "reference_failed"
    );
}

fn missing_sprites_fail_campaign() {
    let sandbox = Sandbox::new();
    sandbox.install_sdlpop();
    for link in sandbox.get_path("game/data").read_dir().unwrap().flatten().map(|entry| entry.path()) {
        if link.file_stem().unwrap() == "VPALACE" {
            std::fs::remove_file(link).unwrap();
        }
    }
    sandbox.run(FUZZ_COMMAND).assert_output(2, "SDLPoP");
}

fn predicted_dialog_is_undefined() {
    let sandbox = Sandbox::new();
    for name in ["teleport-without-partner.json", "teleport-without-partner.txt"] {
        sandbox.write(name, std::fs::read(get_shared_path("inputs").join(name)).unwrap());
    }
    let report = sandbox.run_live("check teleport-without-partner --json").assert_output(0, "").parse_json();
    assert_eq!([&report["runs"][0]["end"], &report["runs"][1]["end"]], ["undefined"; 2]);
    sandbox.run_live("record teleport-without-partner.json").assert_output(0, "recorded");
    let recorded_report = sandbox.run("check teleport-without-partner --json").assert_output(0, "").parse_json();
    assert_eq!(recorded_report["frame_outcomes"], report["frame_outcomes"]);
}

fn modified_reference_blames_no_subject() {
    let sandbox = install_patched_sdlpop("check_gate_push", RETURN_INSTRUCTION);
    for command in ["doctor", "check", "fuzz --seed 1 --frames 1e7"] {
        let output =
            sandbox.run(&format!("{command} --sdlpop game/prince")).assert_output(2, "the reference is modified");
        assert!(output.stderr.contains(" at tick ") && !output.stdout.contains("FAILED"), "{output:#?}");
    }
    assert!(!sandbox.get_path("findings").exists());
    let output = sandbox.run("check --sdlpop game/prince --allow-modified-reference").assert_output(1, "port differs");
    output.assert_output(1, "note: the reference is modified");
    sandbox.run("check --sdlpop game/prince --subject sdlpop").assert_output(1, "sdlpop differs");
    sandbox.run_live("doctor").assert_output(0, "equals the recordings");
}

fn modified_reference_records_only_if_allowed() {
    let sandbox = install_patched_sdlpop("check_gate_push", RETURN_INSTRUCTION);
    sandbox.write_recorded_scenario("run");
    let get_version = || Recording::read_header(&Source::Disk(sandbox.get_path("own/run.csv.gz"))).unwrap().version;
    sandbox.run("record own --sdlpop game/prince").assert_output(2, "--allow-modified-reference");
    assert_eq!((get_version().as_str(), list_files(&sandbox.get_path("own")).len()), ("SDLPoP v1.24 RC", 2));
    sandbox.run("record own --sdlpop game/prince --allow-modified-reference").assert_output(0, "recorded 50 frames");
    assert_eq!(get_version(), "SDLPoP v1.24 RC (modified)");
    sandbox.run("check own").assert_output(0, "recorded from a modified SDLPoP");
}

fn prefetched_run_is_not_played_for_another() {
    let mut check = Check::new(get_machine()).unwrap();
    let [first, second] = ["gate-at-seam/run-from-left", "exits/left-into-wall"]
        .map(|name| Scenario::read(&Case::from_path(name.as_ref()).source, &check.runner.machine).unwrap());
    check.runner.prefetch(&first);
    for run in check.run_scenario(RunInput::new(&second)) {
        assert_matches!(run.comparison.outcome, Outcome::Completed);
    }
}
