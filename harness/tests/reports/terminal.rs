//! The text that `check` and `trace` print.

use std::path::PathBuf;
use std::process::Command;

use clap::ValueEnum;
use libtest_mimic::Trial;
use popdiff::engine::Fault;

use super::{
    GATE_FAULT_COMMAND, INJECTION_NAME, assert_contains_words, create_ledger, create_sandbox, run_gate_fault_as,
};
use crate::support::{
    create_trial, create_trials, get_repository_root, list_files, matches_snapshot, pass_test, run_command,
};

pub fn list_trials() -> Vec<Trial> {
    let faults = Fault::value_variants().iter().map(|&fault| {
        create_trial(format!("reports::terminal::fault::{fault}"), move || {
            assert_report_diagnoses_fault(fault);
            pass_test()
        })
    });
    let mut trials = create_trials![
                every_snapshot_belongs_to_fault,
                passing_check_prints_short_summary,
                failures_with_one_cause_share_summary_line,
                color_follows_environment_variables,
                closest_entry_lists_unmet_conditions,
                diagnosis_finds_differing_flag_before_exit,
        text_report_escapes_names,
                printed_command_reproduces_run: Program("bash"),
                diagram_reconstructs_level_of_recording,
                text_trace_shows_frames_and_events,
                text_trace_renders_selected_ticks,
                completions_include_options,
    help_examples_are_valid_commands,
            ];
    trials.extend(faults);
    trials
}

/// Returns a scenario that exposes `fault`, and words that its report must contain even if the snapshot is updated.
fn get_fault_expectation(fault: Fault) -> (&'static str, &'static str) {
    match fault {
        Fault::ForgetAtSideExit => {
            ("run-at-gate", "column -1 (gate), left edge: port has f0, and window has f0 outside its bounds (empty)")
        }
        Fault::ForgetAtVerticalExit => ("fall-down-shaft", "previous flags differ in column 3 (wall), right edge"),
        Fault::SeamPingPong => {
            ("bump-at-seam", "left edge in column 9 (gate). Then port shows room 2, and window room 1")
        }
        Fault::BoundsNotShifted => {
            ("run-at-gate", "column -1 (gate), left edge: port has f0, and window has f0 outside its bounds")
        }
        Fault::PreviousShiftedToo => ("bump-at-seam", "side exit, which should not change the previous flags"),
        Fault::OnlyOwnRowShifted => ("fall-at-seam", "should be the last scan's flags of the row below"),
        Fault::ChomperOutsideWindow => {
            ("wait-by-chomper", "a hit in column 7 (chomper): port has 00 (invalid slot), and window has 00 outside")
        }
        Fault::EdgeOffByOne => {
            ("step-to-wall", "That edge is at x 163 and the kid's right side at x 163, which is no overlap")
        }
        Fault::UnsignedColumn => ("run-at-gate", "port scanned columns -2 to 1, and window no column"),
        Fault::ScanTooShort => ("step-to-wall", "port scanned columns 4 to 8, and window columns 4 to 7"),
        Fault::ZeroAtRestart => ("restart-by-wall", "So only window finds a new overlap there"),
        Fault::RowsSwapped => ("fall-down-shaft", "column 2 (wall), left edge: port has 0f, and window has 00"),
        Fault::PushWithoutPrevious => {
            ("stand-in-gate", "In column 9 (gate) the current flags are ff. The previous flags: port has 00")
        }
        Fault::LinksTrusted => ("cross-one-way", "port has 00 from room 1 (invalid slot), and window has 00"),
    }
}

fn get_snapshot_path(fault: Fault) -> PathBuf {
    get_repository_root().join(format!("snapshots/reports/{fault}.snap"))
}

fn assert_report_diagnoses_fault(fault: Fault) {
    let ((scenario, words), sandbox) = (get_fault_expectation(fault), create_sandbox());
    let check = format!("check {scenario}.json --subject window");
    sandbox.run(&check).assert_output(0, "1 agreed through D-1");
    let text = sandbox.run(&format!("{check} --fault {fault}")).assert_output(1, "differs at tick").stdout;
    assert_contains_words(&text, words);
    // The snapshot omits the `ledger` section, so that it does not depend on the ledger's entries.
    let screen = text.split("\n\nreference").next().unwrap();

    let (before_ledger, from_ledger) = screen.split_once("  ledger ").unwrap();
    let snapshot_text = format!("{before_ledger}{}\n", from_ledger.lines().last().unwrap());
    let (_group_lines, details) = snapshot_text.split_once("\n\n").unwrap();
    assert!(details.lines().count() <= 29 && details.lines().all(|line| line.chars().count() <= 100), "{details}");
    assert!(
        matches_snapshot(&get_snapshot_path(fault), &snapshot_text),
        "the report changed; review it with `cargo insta review`"
    );
}

fn every_snapshot_belongs_to_fault() {
    let mut unreferenced = list_files(&get_repository_root().join("snapshots/reports"));
    unreferenced.retain(|file| {
        !Fault::value_variants().iter().any(|&fault| get_snapshot_path(fault) == *file)
            && file.extension().unwrap() != "new"
    });
    assert!(unreferenced.is_empty(), "snapshots that belong to no fault: {unreferenced:#?}");
}

fn passing_check_prints_short_summary() {
    let sandbox = create_sandbox();
    let text =
        sandbox.run("check . --subject window").assert_output(0, "window: 9 agreed through D-1\nok: 250 frames").stdout;
    assert!(text.lines().count() <= 4, "{text}");

    sandbox.write("ledger.md", create_ledger("last_exit == left or last_exit == right"));
    (0..8).for_each(|copy| _ = sandbox.write(&format!("many/{copy}.json"), sandbox.read("run-at-gate.json")));
    sandbox.write("many/gate.txt", sandbox.read("gate.txt"));
    let listed = sandbox.run("check many --subject window --fault forget-at-side-exit --ledger ledger.md");
    let text =
        listed.assert_output(0, "listed  and 5 more for the same reason").assert_output(0, "8 listed under X-9").stdout;
    assert_eq!(text.lines().count(), 7, "{text}");
}

fn failures_with_one_cause_share_summary_line() {
    let line =
        "check fall-at-seam.json run-at-gate.json bump-at-seam.json --subject window --fault forget-at-side-exit";
    let text = create_sandbox().run(line).assert_output(1, "3 failed").stdout;
    let failed: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("FAILED  ")).collect();
    let group = "3 failures: window misses a bump after a side exit, as it has lost its previous flags. Shortest: \
                 run-at-gate.json, tick 18";
    assert_eq!(failed, [group, "run-at-gate.json: window differs at tick 18"], "{text}");
    assert_eq!(text.matches("  cause ").count(), 1, "{text}");
}

fn color_follows_environment_variables() {
    let sandbox = create_sandbox();
    let run_with_variables = |variables: &[&str]| {
        let mut command = sandbox.create_command(GATE_FAULT_COMMAND.split(' '));
        run_command(
            command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").envs(variables.iter().map(|name| (name, "1"))),
        )
        .stdout
    };
    let (plain, colored) = (run_with_variables(&[]), run_with_variables(&["CLICOLOR_FORCE"]));
    assert!(!plain.contains('\u{1b}') && colored.contains("\u{1b}[31m"), "{plain}{colored}");
    assert_eq!(anstream::adapter::strip_str(&colored).to_string(), plain);
    assert_eq!(run_with_variables(&["CLICOLOR_FORCE", "NO_COLOR"]), plain);
}

fn closest_entry_lists_unmet_conditions() {
    let sandbox = create_sandbox();
    sandbox.write("unmet.md", create_ledger("bump_column <= -3"));
    let text = sandbox.run(&format!("{GATE_FAULT_COMMAND} --ledger unmet.md")).stdout;
    assert_contains_words(
        &text,
        "X-9 (No bump after a side exit) is the closest entry, but does not match: `bump_column <= -3` is false (the value is -1).",
    );
    sandbox.write("matching.md", create_ledger("previous_slot == lost"));
    sandbox
        .run(&format!("{GATE_FAULT_COMMAND} --ledger matching.md --strict"))
        .assert_output(1, "matches, but --strict rejects it");
    sandbox.write("empty.md", "");
    let text = sandbox
        .run(&format!("{GATE_FAULT_COMMAND} --ledger empty.md"))
        .assert_output(1, "window stores its history in a format that no ledger entry maps")
        .stdout;
    assert_contains_words(&text, "window stores its collision history in another format, and no ledger entry maps it");
}

fn diagnosis_finds_differing_flag_before_exit() {
    let output = create_sandbox().run("check gate-at-seam/bump-after-the-room-changes --fault edge-off-by-one");
    assert_contains_words(&output.stdout, "column 9 (gate), left edge: recording has f0, and window has ff.");
}

fn text_report_escapes_names() {
    let sandbox = create_sandbox();
    let output = run_gate_fault_as(&sandbox, INJECTION_NAME, "")
        .assert_output(1, r"\u{1b}[31m\n<!--<script>.json: window differs at tick 18");
    assert!(!output.stdout.contains('\u{1b}'));
    sandbox.write(INJECTION_NAME, "not a scenario");
    let output = run_command(&mut sandbox.create_command(["check", INJECTION_NAME])).assert_output(2, r"\u{1b}[31m");
    assert!(!output.stderr.contains('\u{1b}') && !output.stderr.contains("\n<!--"), "{}", output.stderr);
}

fn printed_command_reproduces_run() {
    let sandbox = create_sandbox();
    sandbox.write("it's.md", create_ledger("previous_slot == lost"));
    for name in [INJECTION_NAME, "two words; $(touch x) *.json"] {
        let first =
            run_gate_fault_as(&sandbox, name, "--ledger it's.md --strict").assert_output(1, "--strict\n").stdout;
        let line = first.lines().find_map(|line| line.strip_prefix("  again   ")).unwrap();
        let mut bash = Command::new(which::which("bash").unwrap());
        bash.args(["--norc", "-c", line]).current_dir(sandbox.get_path("")).env_clear();
        let second = run_command(bash.env("PATH", PathBuf::from(env!("CARGO_BIN_EXE_popdiff")).parent().unwrap()));
        assert_eq!((second.stdout, second.stderr), (first, String::new()));
        assert!(!sandbox.get_path("x").exists());
    }
}

fn diagram_reconstructs_level_of_recording() {
    let output = create_sandbox()
        .run("check gate-at-seam/run-from-left --fault forget-at-side-exit")
        .assert_output(1, "recording previous");
    assert_contains_words(&output.stdout, "row 1 _______|:");
}

fn text_trace_shows_frames_and_events() {
    let sandbox = create_sandbox();
    let text = sandbox.run("trace run-at-gate.json --format text").assert_output(0, "room: 1 to 2").stdout;
    assert_contains_words(&text, "8-10 . 1 1 9 191 118 left standing");
    assert_contains_words(&text, "18 R 2 1 -1 53 118 right settling bump: left edge of the gate");
    assert_contains_words(&text, "previous 00 f0 : 00 00 : current 00 ff : 00 00");
    // The default format for a pipe is CSV.
    assert_eq!(sandbox.run("trace run-at-gate.json").stdout, sandbox.run("trace run-at-gate.json --format csv").stdout);
}

fn text_trace_renders_selected_ticks() {
    let sandbox = create_sandbox();
    let text = sandbox.run("trace run-at-gate.json --at 8-10").assert_output(0, "standing").stdout;
    assert_eq!(text.matches(" column ").count(), 3, "{text}");
    sandbox.run("trace run-at-gate.json --at 33").assert_output(2, "there is no tick 33, as the run ends at tick 32");
    sandbox.run("trace run-at-gate.json --at 9-8").assert_output(2, "the first and the last");
    sandbox.run("trace run-at-gate.json --at 9 --format csv").assert_output(2, "--at needs --format text");
}

fn help_examples_are_valid_commands() {
    let sandbox = create_sandbox();
    for command in [
        "",
        "check",
        "trace",
        "record",
        "fuzz",
        "shrink",
        "bench",
        "export",
        "entry",
        "convert",
        "completions",
        "verify",
        "search",
    ] {
        let help = sandbox
            .run(&format!("{command} --help"))
            .assert_output(0, &format!("Examples:\n  popdiff {command}"))
            .stdout;
        for example in help.lines().filter_map(|line| line.strip_prefix("  popdiff ")) {
            let words = shlex::split(example.split("  ").next().unwrap().split('>').next().unwrap()).unwrap();
            // clap prints the help only if all earlier arguments parse.
            run_command(sandbox.create_command(words).arg("--help")).assert_output(0, "Usage:");
        }
    }
}

fn completions_include_options() {
    for shell in ["bash", "zsh", "fish"] {
        create_sandbox()
            .run(&format!("completions {shell}"))
            .assert_output(0, "junit")
            .assert_output(0, "forget-at-side-exit");
    }
}
