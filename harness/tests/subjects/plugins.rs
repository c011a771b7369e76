//! `lib:` and `exec:` subjects that do not fail, invalid libraries, and the examples.

use std::process::Command;

use libtest_mimic::Trial;

use super::GATE_SCENARIO;
use crate::support::{Sandbox, create_trials, get_repository_root, run_command};

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        complete_game_passes_as_library_and_command: Program("cc"),
        tagged_history_library_equals_sdlpop: Program("cc"),
        invalid_libraries_are_errors: Program("cc"),
        history_example_passes_with_its_ledger: Program("cc"),
        bugs_in_history_example_are_found_and_shrunk: Program("cc"),
        fuzzer_avoids_missing_features: Program("cc"),
        require_live_allows_missing_features: Program("cc") + Sdlpop,
        python_example_passes: Program("python3"),
    ]
}

pub const CLOCK_SOURCE: &str = "harness/tests/subjects/clock.c";

fn complete_game_passes_as_library_and_command() {
    let sandbox = Sandbox::new();
    sandbox.compile(CLOCK_SOURCE, "clock.so", &["-fvisibility=hidden", "-DFAILURE_MODE=puts(\"end\"), fflush(stdout)"]);
    sandbox.compile(CLOCK_SOURCE, "clock", &[]);
    sandbox.write_scenario("own/a-long", r#""input": ".*2000 ! L*2000""#);
    sandbox.write_scenario(
        "own/b-time-up",
        r#""options": { "start_minutes_left": 1, "start_ticks_left": 11 }, "input": ".*30""#,
    );
    sandbox.write_scenario("own/c-prints", r#""seed": 13, "input": ".*30""#);
    let output =
        sandbox.run("check own --subject lib:clock.so").assert_output(0, "4041 frames compared in 3 scenarios");
    output
        .assert_output(0, "not compared: all but current_level, rem_min, rem_tick")
        .assert_output(0, "needs deaths, levels, story, saves");
    sandbox
        .run("check own --subject exec:./clock")
        .assert_output(0, "4031 frames")
        .assert_output(0, "exec:./clock lacks options");

    sandbox.write_scenario(
        "start",
        r#""seed": 99, "start": { "room": 2, "row": 1, "col": 4, "facing": "left" }, "input": ".""#,
    );
    sandbox.run("check start --subject lib:clock.so").assert_output(1, "start 2 1 4 -1, room 2 in the level");
}

fn tagged_history_library_equals_sdlpop() {
    let sandbox = Sandbox::new();
    sandbox.compile("harness/tests/subjects/tagged.c", "tagged.so", &[]);
    let [actual, expected] = ["lib:tagged.so", "port"]
        .map(|subject| sandbox.run_with_subject(&format!("trace {GATE_SCENARIO}"), subject).stdout);
    assert_eq!((actual.lines().count(), &actual), (52, &expected));
    let output = sandbox.run("check --subject lib:tagged.so").assert_output(0, "needs saves");
    assert!(!output.stdout.contains("fields were not compared"), "{}", output.stdout);
}

fn invalid_libraries_are_errors() {
    let sandbox = Sandbox::new();
    for (flag, expected_error) in [
        ("-DABI=2", "`popdiff_game.abi` is 2"),
        ("-DEXTRA_FIELD=\"Kid.fram\"", "Did you mean `Kid.frame`?"),
        ("-DEXTRA_FIELD=\"prev_coll_room\"", "cannot have 4 bytes"),
        ("-DEXTRA_FIELD=\"window_left\"", "incomplete window history"),
        ("-Dpopdiff_game=other", "must define either"),
    ] {
        sandbox.compile(CLOCK_SOURCE, "bad.so", &[flag]);
        sandbox.run("check --subject lib:bad.so").assert_output(2, expected_error);
    }
    sandbox.write("text.so", "not a library");
    sandbox.run("check --subject lib:text.so").assert_output(2, "text.so");
    sandbox.run("check --subject lib:missing.so").assert_output(2, "lib:missing.so: No such file");
}

fn create_history_sandbox(flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_from_repository(&["examples/history/impl_diff.md", "examples/history/history.c"]);
    sandbox.compile("examples/history/history.c", "history.so", flags);
    sandbox
}

const HISTORY_OPTIONS: &str = "--subject lib:history.so --ledger examples/history/impl_diff.md";

fn history_example_passes_with_its_ledger() {
    let sandbox = create_history_sandbox(&[]);
    let output = sandbox.run(&format!("check {HISTORY_OPTIONS}")).assert_output(0, "agreed through D-1");
    assert!(!output.stdout.contains("lacks"), "{}", output.stdout);
    sandbox.run(&format!("fuzz {HISTORY_OPTIONS} --seed 1 --frames 300000 --jobs 1")).assert_output(0, "ok: ");
    sandbox.run(&format!("check {GATE_SCENARIO} --subject lib:history.so")).assert_output(1, "differs at tick 0");
}

fn bugs_in_history_example_are_found_and_shrunk() {
    for bug_flag in ["-DBUG_GATE_PASS_1", "-DWRONG_ORDER"] {
        let sandbox = create_history_sandbox(&[bug_flag]);
        sandbox.run(&format!("check {GATE_SCENARIO} {HISTORY_OPTIONS}")).assert_output(1, "differs at tick");
        let output =
            sandbox.run(&format!("fuzz {HISTORY_OPTIONS} --seed 1 --frames 1000000 --jobs 1 --fail-fast --json"));
        let divergence = &output.assert_output(1, "").parse_json()["divergences"][0];
        assert!(divergence["tick"].as_u64().unwrap() <= 40, "{divergence}");
        let check_command = format!("check {} {HISTORY_OPTIONS}", divergence["scenario"].as_str().unwrap());
        sandbox.run(&check_command).assert_output(1, &format!("differs at tick {}", divergence["tick"]));
        sandbox.compile("examples/history/history.c", "history.so", &[]);
        sandbox.run(&check_command).assert_output(0, "agreed through D-1");
    }
}

fn fuzzer_avoids_missing_features() {
    let sandbox = Sandbox::new();
    sandbox.compile(CLOCK_SOURCE, "clock", &[]);
    let output = sandbox
        .run("fuzz --subject exec:./clock --seed 1 --frames 50000 --jobs 1")
        .assert_output(0, "all but current_level");
    assert_eq!(output.stdout.matches("needs deaths").count(), 1, "{}", output.stdout);
}

fn require_live_allows_missing_features() {
    let sandbox = Sandbox::new();
    sandbox.compile(CLOCK_SOURCE, "clock", &[]);
    sandbox.run_live("check --subject exec:./clock --require-live").assert_output(0, "lacks options");
}

fn python_example_passes() {
    let sandbox = Sandbox::new();
    // The sandbox has no PATH, which a launcher script would need.
    let python = run_command(Command::new("python3").args(["-c", "import sys; print(sys.executable)"])).stdout;
    let subject = format!("exec:'{}' clock.py", python.trim());
    let example = std::fs::read_to_string(get_repository_root().join("examples/clock/clock.py")).unwrap();
    sandbox.write("clock.py", &example);
    sandbox.run_with_subject("check", &subject).assert_output(0, "ok: ");

    sandbox.write_scenario("minute", r#""input": ".*800""#);
    sandbox.write("clock.py", example.replace("self.minutes - 1", "self.minutes - one"));
    sandbox
        .run_with_subject("check minute", &subject)
        .assert_output(1, "failed at tick 719")
        .assert_output(1, "NameError");
}
