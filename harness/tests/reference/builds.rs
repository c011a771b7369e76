//! Another build of SDLPoP as the reference, and the diagnosis of builds that cannot be loaded.

use std::process::Command;

use libtest_mimic::Trial;

use crate::support::{
    PatchedSdlpop, RETURN_INSTRUCTION, TestResult, create_trial, create_trials, get_machine, pass_test, run_command,
    skip_test,
};

pub fn list_trials() -> Vec<Trial> {
    let mut trials = create_trials![
        a_release_that_lacks_fixes_is_an_unmodified_reference: Sdlpop,
        an_older_release_is_the_reference_only_if_allowed: Sdlpop,
        a_modified_reference_decides_where_the_game_ends: Sdlpop,
        doctor_lists_the_differences_from_the_recordings: Sdlpop,
        each_unusable_build_gets_its_cause_and_remedy: Sdlpop,
    ];
    trials
        .push(create_trial("reference::builds::doctor_reports_forbidden_writable_code", test_forbidden_writable_code));
    trials
}

/// Returns a copy that has the version string and the number of fixes of a release.
fn make_release(version: &str, fix_count: u64) -> PatchedSdlpop {
    let copy = PatchedSdlpop::new().replace_text("SDLPoP v1.24 RC", &format!("SDLPoP {version}\0"));
    copy.set_symbol_size("fixes_disabled_state", fix_count).set_symbol_size("custom_defaults", 620)
}

fn a_release_that_lacks_fixes_is_an_unmodified_reference() {
    let sandbox = make_release("v1.23", 44).install();
    let output = sandbox.run("check --sdlpop game").assert_output(0, "reference: live, SDLPoP v1.23");
    output.assert_output(0, "fixes/turn-running-near-wall").assert_output(0, "lacks `fix_turn_running_near_wall`");
    sandbox.run("fuzz --sdlpop game --subject port --seed 1 --frames 1e5 --jobs 1").assert_output(0, "SDLPoP v1.23");
    let output = sandbox.run("doctor --sdlpop game").assert_output(0, "equals the recordings");
    output.assert_output(0, "layouts:  from the table").assert_output(0, "fix_feather_fall_affects_guards");
}

fn an_older_release_is_the_reference_only_if_allowed() {
    let sandbox = make_release("v1.22", 44).install();
    let line = "check gate-at-seam/run-from-left --sdlpop game";
    sandbox.run(line).assert_output(2, "older than v1.23");
    sandbox.run(&format!("{line} --allow-modified-reference")).assert_output(0, "reference: live, SDLPoP v1.22");
}

fn a_modified_reference_decides_where_the_game_ends() {
    // The worker ends the game at a call of `expired`, so it ends on the spikes, where the port's continues.
    let sandbox = PatchedSdlpop::new().move_symbol("expired", "spiked").install();
    std::fs::copy(sandbox.get_path("game/prince"), sandbox.get_path("game/copy")).unwrap();
    let line = "check spikes/run-into --sdlpop game --subject sdlpop:game/copy";
    sandbox.run(&format!("{line} --allow-modified-reference")).assert_output(0, "1 agreed");
}

fn doctor_lists_the_differences_from_the_recordings() {
    let sandbox = PatchedSdlpop::new().patch_function("check_gate_push", RETURN_INSTRUCTION).install();
    let output = sandbox.run("doctor --sdlpop game").assert_output(2, "the reference is modified");
    assert!(output.stdout.contains("differs:  Kid.x in ") && output.stdout.contains(" at tick "), "{output:#?}");
}

fn each_unusable_build_gets_its_cause_and_remedy() {
    let copy = PatchedSdlpop::new;
    for (copy, cause, remedy) in [
        (copy().hide_symbols("pop_main"), "link-time optimization", "without `-flto`"),
        (copy().replace_text("load_room_links\0", "x.lto_priv.0\0"), "link-time optimization", "without `-flto`"),
        (copy().replace_text("load_room_links\0", "__asan_init\0"), "AddressSanitizer", "without `-fsanitize`"),
        (copy().hide_symbols("init_game Kid"), "lacks the required symbols `Kid`, `init_game`", "v1.20 or later"),
        (copy().set_symbol_size("Kid", 18), "`Kid` has 18 bytes, expected 16", "with `-g`"),
        (copy().set_symbol_size("rem_min", 4), "`rem_min` has 4 bytes, expected 2", "with `-g`"),
        (make_release("v1.23", 46), "`fixes_disabled_state` has 46 bytes, expected 44 or 45", "with `-g`"),
        (make_release("v1.25", 48), "has 48 bytes in an unknown version", "with `-g`"),
    ] {
        let sandbox = copy.install();
        for line in ["doctor --sdlpop game", "check --subject sdlpop:game"] {
            sandbox.run(line).assert_output(2, cause).assert_output(2, remedy);
        }
    }
}

fn test_forbidden_writable_code() -> TestResult {
    const UNSUPPORTED_EXIT_CODE: i32 = 77;
    // `prctl(PR_SET_MDWE, PR_MDWE_REFUSE_EXEC_GAIN)` also applies to the program that replaces the interpreter.
    let script = format!(
        "import ctypes, os, sys\n\
         if ctypes.CDLL(None).prctl(*map(ctypes.c_ulong, (65, 1, 0, 0, 0))): sys.exit({UNSUPPORTED_EXIT_CODE})\n\
         os.execv(sys.argv[1], sys.argv[1:])"
    );
    let (Ok(sdlpop), Ok(python)) = (get_machine().sdlpop, which::which("python3")) else {
        return skip_test("needs SDLPoP and `python3`");
    };
    let arguments = ["-c", &script, env!("CARGO_BIN_EXE_popdiff"), "doctor", "--sdlpop"];
    let output = run_command(Command::new(python).args(arguments).arg(sdlpop));
    if output.exit_code == UNSUPPORTED_EXIT_CODE {
        return skip_test("needs PR_SET_MDWE, which Linux has from 6.3 on");
    }
    output.assert_output(2, "both writable and executable").assert_output(2, "MemoryDenyWriteExecute");
    pass_test()
}
