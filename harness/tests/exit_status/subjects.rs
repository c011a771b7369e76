//! Subjects that fail after their comparison has ended, and ledger entries that match too many runs.

use std::time::Duration;

use libtest_mimic::Trial;
use popdiff::check::{Check, Status};
use popdiff::engine::{Getter, Playable};
use popdiff::port::Keys;
use popdiff::scenario::Scenario;
use popdiff::{Case, Machine};

use super::format_ledger;
use crate::support::{CommandOutput, Sandbox, create_trials, run_command};

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        crash_after_listed_divergence_fails: Program("cc"),
        abort_after_last_run_fails: Program("cc"),
        output_after_last_run_fails,
        entry_may_match_at_most_half_of_runs: Program("cc"),
        hang_in_playable_fails_after_timeout,
        named_subject_without_reference_is_error,
    ]
}

pub const INJECTOR_SUBJECTS: [&str; 2] = ["exec:./injector", "lib:injector.so"];
/// The tick of the defect that `ledger.md` lists.
pub const DEFECT_TICK: u64 = 5;

/// Creates a sandbox with the scenario `own/run`, both builds of `injector.c`, and a ledger for its defect.
pub fn create_injector_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["injector", "injector.so"] {
        sandbox.compile("harness/tests/exit_status/injector.c", name, &[]);
    }
    sandbox.write_recorded_scenario("run");
    sandbox.write("witness.json", r#"{ "level": "levels/seam-gate.txt", "seed": 8, "input": ".*20" }"#);
    let condition = "subject.rem_tick < reference.rem_tick";
    sandbox.write("ledger.md", format_ledger(condition, "witness.json", "tick 5: rem_tick=614"));
    sandbox
}

impl Sandbox {
    /// Runs `line` with JSON and JUnit reports. `variables` are the `NAME=VALUE` environment variables for `injector.c`.
    pub(super) fn run_with_variables(&self, line: &str, variables: &str) -> CommandOutput {
        let mut command = self.create_command(line.split_whitespace().chain(["--json", "--junit", "junit.xml"]));
        let output =
            run_command(command.envs(variables.split_whitespace().filter_map(|assignment| assignment.split_once('='))));
        self.assert_reports_agree(&output);
        output
    }
}

fn crash_after_listed_divergence_fails() {
    let sandbox = create_injector_sandbox();
    for subject in INJECTOR_SUBJECTS {
        for command in ["check own", "fuzz --seed 1 --frames 1e4 --jobs 1 --rules original"] {
            let line = format!("{command} --subject {subject} --ledger ledger.md --lacks restarts");
            sandbox.run_with_variables(&line, "DEFECT_TICK=5").assert_output(0, "D-7");
            let output = sandbox.run_with_variables(&line, "DEFECT_TICK=5 FAILURE=crash FAILURE_TICK=6");
            output.assert_output(1, "failed at tick 6: subject crashed");
        }
    }
}

fn abort_after_last_run_fails() {
    let sandbox = create_injector_sandbox();
    for subject in INJECTOR_SUBJECTS {
        for command in ["check own", "fuzz --seed 1 --frames 1e4 --jobs 1 --rules original"] {
            let line = format!("{command} --subject {subject}");
            sandbox.run_with_variables(&line, "").assert_output(0, "passed");
            sandbox
                .run_with_variables(&line, "FAILURE=abort-at-exit")
                .assert_output(1, "after its last run: subject crashed");
        }
    }
}

fn output_after_last_run_fails() {
    let sandbox = Sandbox::new();
    sandbox.write_recorded_scenario("run");
    sandbox.write("own/run.json", r#"{ "level": "../levels/seam-gate.txt", "input": "." }"#);
    std::fs::remove_file(sandbox.get_path("own/run.csv.gz")).unwrap();
    for (last_command, status, expected) in [(":", 0, "ok"), ("echo 60", 1, "expected no more output, got `60`")] {
        let script = format!(
            "printf 'popdiff 1\\nfields rem_min\\nready\\n60\\n60\\nend\\n'; while read line; do :; done; {last_command}"
        );
        sandbox.write("subject.sh", script);
        run_command(&mut sandbox.create_command(["check", "own", "--subject", "exec:/bin/sh subject.sh"]))
            .assert_output(status, expected);
    }
}

fn entry_may_match_at_most_half_of_runs() {
    let sandbox = create_injector_sandbox();
    let check_runs = |listed_count, run_count| {
        for index in 0..run_count {
            let scenario = format!(
                r#"{{ "level": "../levels/seam-gate.txt", "seed": {}, "input": ".*9" }}"#,
                if index < listed_count { 0 } else { 2 }
            );
            sandbox.write(&format!("{listed_count}-of-{run_count}/{index}.json"), scenario);
        }
        let line = format!("check {listed_count}-of-{run_count} --subject lib:injector.so --ledger ledger.md");
        sandbox.run_with_variables(&line, "DEFECT_TICK=5")
    };
    check_runs(19, 19).assert_output(0, "D-7");
    check_runs(10, 20).assert_output(0, "D-7");
    check_runs(11, 20).assert_output(1, "ledger entry D-7").assert_output(1, "11 of the 20 runs");

    let condition = "reference.rem_tick != subject.rem_tick";
    sandbox.write("ledger.md", format_ledger(condition, "witness.json", "tick 1: rem_tick=719"));
    for command in ["check", "fuzz --seed 1 --frames 100 --jobs 1 --rules original"] {
        let line = format!("{command} --subject exec:./injector --ledger ledger.md");
        sandbox
            .run_with_variables(&line, "FAILURE=frozen")
            .assert_output(1, "ledger entry D-7")
            .assert_output(1, "too broad");
    }
}

/// A game that never returns from frame `HANG_TICK`.
struct HangingGame<const HANG_TICK: u32>(u32);

impl<const HANG_TICK: u32> Playable for HangingGame<HANG_TICK> {
    const NUMBERS: &[Getter<Self, i64>] = &[("rem_min", |_| 60)];
    const TIMEOUT: Duration = Duration::from_secs(if HANG_TICK == 0 { 60 } else { 1 });

    fn start(_: &Scenario) -> Self {
        Self(0)
    }

    fn step(&mut self, _: Keys) -> bool {
        self.0 += 1;
        if self.0 == HANG_TICK {
            std::thread::sleep(Duration::MAX);
        }
        true
    }
}

fn hang_in_playable_fails_after_timeout() {
    let cases = Case::find_all(&["gate-at-seam".into()]);
    let report = Check::of_game::<HangingGame<9>>(Machine::bare()).unwrap().run(&cases).unwrap();
    assert_eq!(report.status(), Status::Failed);
    assert!(report.to_string().contains("failed at tick 9: subject timed out"), "{report}");
    let report = Check::of_game::<HangingGame<0>>(Machine::bare()).unwrap().run(&cases).unwrap();
    assert_eq!(report.status(), Status::Passed, "{report}");
}

fn named_subject_without_reference_is_error() {
    let sandbox = Sandbox::new();
    sandbox.run("fuzz --frames 1 --subject port --subject window").assert_output(2, "cannot be its own subject");
    sandbox.run("fuzz --frames 1").assert_output(0, "`port` is the reference and is not checked");
}
