//! Another build of SDLPoP as the subject `sdlpop:PATH`.

use libtest_mimic::Trial;

use crate::support::{
    INVALID_INSTRUCTION, LOOP_INSTRUCTION, PatchedSdlpop, RETURN_INSTRUCTION, Sandbox, create_trials, get_sdlpop_path,
    get_shared_path, list_files,
};

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        an_unchanged_copy_passes_against_each_reference: Sdlpop,
        the_reference_is_not_compared_with_itself: Sdlpop,
        a_changed_function_is_found_shrunk_traced_and_listed: Sdlpop,
        a_crash_is_a_finding: Sdlpop,
        a_hang_is_a_failure_of_the_subject: Sdlpop,
        a_missing_variable_is_not_compared: Sdlpop,
        only_scenarios_with_a_missing_fix_are_skipped: Sdlpop,
        a_build_without_quicksave_skips_saved_states: Sdlpop,
        a_build_without_replays_plays_the_same_frames: Sdlpop,
        a_build_without_replays_plays_whole_levels: Sdlpop + Shared,
    ]
}

const SUBJECT: &str = "--subject sdlpop:game/prince";
const CAMPAIGN: &str = "fuzz --subject sdlpop:game/prince --seed 1 --frames 1e5 --jobs 1";

fn an_unchanged_copy_passes_against_each_reference() {
    let sandbox = PatchedSdlpop::new().install();
    let (check, campaign) = (format!("check {SUBJECT} --json"), format!("{CAMPAIGN} --json"));
    let outputs = [sandbox.run_live(&check), sandbox.run(&check), sandbox.run_live(&campaign), sandbox.run(&campaign)];
    let references = outputs.map(|output| output.assert_output(0, "").parse_json()["reference"].clone());
    assert_eq!(references, ["live", "recorded", "live", "port"]);
    sandbox
        .run_live("check gate-at-seam/run-from-left --subject sdlpop:game")
        .assert_output(0, "sdlpop:game: 1 agreed");
}

fn the_reference_is_not_compared_with_itself() {
    let sandbox = PatchedSdlpop::new().patch_function("check_gate_push", RETURN_INSTRUCTION).install();
    std::fs::hard_link(sandbox.get_path("game/prince"), sandbox.get_path("game/linked")).unwrap();
    for reference in ["game", "game/linked"] {
        let options = format!("{SUBJECT} --sdlpop {reference} --allow-modified-reference");
        let output = sandbox.run(&format!("check gates/push-to-the-left {options}"));
        output.assert_output(1, "is the subject, and cannot be its own reference");
        sandbox.run(&format!("check {options} --require-live")).assert_output(2, "cannot be its own reference");
    }
    let campaign = format!("fuzz --subject sdlpop:{} --frames 1e4 --json", get_sdlpop_path().display());
    assert_eq!(sandbox.run_live(&campaign).assert_output(0, "").parse_json()["reference"], "port");
}

fn list_findings(sandbox: &Sandbox) -> Vec<String> {
    let files = list_files(&sandbox.get_path("findings")).into_iter();
    files.filter(|path| path.extension().is_some_and(|it| it == "json")).map(|it| it.display().to_string()).collect()
}

fn a_changed_function_is_found_shrunk_traced_and_listed() {
    let sandbox = PatchedSdlpop::new().patch_function("check_bumped_look_left", RETURN_INSTRUCTION).install();
    sandbox.run_live(CAMPAIGN).assert_output(1, "sdlpop:game/prince differs");
    let finding = &list_findings(&sandbox)[0];
    sandbox.run_live(&format!("check {finding} --subject port")).assert_output(0, "");
    let report = sandbox.run_live(&format!("check {finding} {SUBJECT} --json")).assert_output(1, "").parse_json();
    assert!(report["runs"][0]["frames"].as_u64().unwrap() < 20, "{report}");
    sandbox.run_live(&format!("shrink {finding} {SUBJECT}")).assert_output(1, "sdlpop:game/prince");

    let trace = |subject| sandbox.run_live(&format!("trace {finding} {subject}")).assert_output(0, "Kid.x").stdout;
    assert_ne!(trace(SUBJECT), trace("--subject sdlpop"));

    sandbox.run_live(&format!("entry {finding} {SUBJECT}")).assert_output(0, "subject = \"sdlpop");
}

fn a_crash_is_a_finding() {
    let sandbox = PatchedSdlpop::new().patch_function("spiked", INVALID_INSTRUCTION).install();
    sandbox.run_live(CAMPAIGN).assert_output(1, "SDLPoP crashed");
    let finding = &list_findings(&sandbox)[0];
    let report = sandbox.run_live(&format!("check {finding} {SUBJECT} --json")).assert_output(1, "").parse_json();
    assert_eq!(report["runs"][0]["end"], "subject_failed");
}

fn a_hang_is_a_failure_of_the_subject() {
    let sandbox = PatchedSdlpop::new().patch_function("spiked", LOOP_INSTRUCTION).install();
    let output = sandbox.run_live(&format!("check spikes/run-into {SUBJECT} --timeout 1"));
    output.assert_output(1, "SDLPoP hung");
}

fn a_missing_variable_is_not_compared() {
    let sandbox = PatchedSdlpop::new().hide_symbols("super_jump_timer mobs_count").install();
    let output = sandbox.run_live(&format!("check {SUBJECT}"));
    output
        .assert_output(0, "fields were not compared: super_jump_timer, mobs_count, mobs")
        .assert_output(0, "lacks saved states");
}

fn only_scenarios_with_a_missing_fix_are_skipped() {
    let sandbox = PatchedSdlpop::new().set_symbol_size("fixes_disabled_state", 47).install();
    let output = sandbox.run_live(&format!("check fixes/dead-floating-in-air fixes/jump-grab {SUBJECT}"));
    output.assert_output(0, "lacks `fix_dead_floating_in_air`").assert_output(0, ": 1 agreed");
    let output = sandbox.run_live(&format!("trace fixes/dead-floating-in-air {SUBJECT}"));
    output.assert_output(2, "lacks `fix_dead_floating_in_air`");
    sandbox.run_live(CAMPAIGN).assert_output(0, "reference: live");
}

fn a_build_without_quicksave_skips_saved_states() {
    let sandbox = PatchedSdlpop::new().hide_symbols("quick_process").install();
    let output = sandbox.run_live(&format!("check saved/in-a-fight fixes/jump-grab {SUBJECT}"));
    output.assert_output(0, "lacks saved states").assert_output(0, ": 1 agreed");
    sandbox.run_live(CAMPAIGN).assert_output(0, "reference: live");
}

/// The worker cannot find or set the variables of a replay, so the game runs its code for the keyboard.
fn install_without_replays() -> Sandbox {
    let symbols = "do_replay_move replay_restore_level end_replay implementation_name is_validate_mode replaying \
        skipping_replay replay_seek_target moves curr_tick num_replay_ticks saved_random_seed";
    PatchedSdlpop::new().hide_symbols(symbols).install()
}

fn a_build_without_replays_plays_the_same_frames() {
    let sandbox = install_without_replays();
    sandbox.run("doctor --sdlpop game").assert_output(0, "SDLPoP v1.24 RC").assert_output(0, "USE_REPLAY");
    let [actual, expected] = [SUBJECT, "--subject port"]
        .map(|subject| sandbox.run_live(&format!("check {subject} --json")).assert_output(0, "").parse_json());
    assert_eq!(actual["frame_outcomes"], expected["frame_outcomes"]);
    sandbox.run_live(CAMPAIGN).assert_output(0, "reference: live");
}

fn a_build_without_replays_plays_whole_levels() {
    let line = format!("check {SUBJECT} {}", get_shared_path("replays").display());
    install_without_replays().run_live(&line).assert_output(0, "reference: live");
}
