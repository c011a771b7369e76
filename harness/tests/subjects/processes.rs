//! Subjects that crash, hang or violate the protocol.

use std::path::Path;
use std::process::Stdio;

use libtest_mimic::Trial;
use popdiff::check::{Check, RunInput};
use popdiff::compare::Outcome;
use popdiff::scenario::Scenario;
use popdiff::{Case, Machine};

use super::GATE_SCENARIO;
use super::plugins::CLOCK_SOURCE;
use crate::support::{Sandbox, create_trials, wait_until};

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        process_failure_affects_only_one_run: Program("cc"),
        prefetched_runs_are_resent_after_crash: Program("cc"),
        invalid_handshake_is_error,
        rows_after_last_key_are_protocol_error,
        subject_processes_terminate_with_popdiff,
    ]
}

const SEGFAULT_FLAG: &str = "-DFAILURE_MODE=*(volatile int *)0 = 0";
const HANDSHAKE: &str = "echo popdiff 1; echo fields hitp_curr; echo ready";

fn write_three_scenarios(sandbox: &Sandbox) {
    for (name, seed) in [("a", 1), ("b", 13), ("c", 1)] {
        sandbox.write_scenario(&format!("own/{name}"), &format!(r#""seed": {seed}, "input": ".*20""#));
    }
}

fn process_failure_affects_only_one_run() {
    let sandbox = Sandbox::new();
    write_three_scenarios(&sandbox);
    for (subject, failure_flag, message) in [
        ("lib:./clock.so", SEGFAULT_FLAG, "subject crashed (signal: 11"),
        ("lib:./clock.so", "-DFAILURE_MODE=for (;;) {}", "subject timed out"),
        ("lib:./clock.so", "-DFAILURE_MODE=exit(0)", "subject exited"),
        ("lib:./clock.so", "-DFAILURE_MODE=ticks = 70001", "`rem_tick` is 70000: value 70000 does not fit"),
        ("exec:./clock", SEGFAULT_FLAG, "subject crashed (signal: 11"),
        ("exec:./clock", "-DFAILURE_MODE=for (;;) {}", "subject timed out"),
        ("exec:./clock", "-DFAILURE_MODE=puts(\"hello\")", "protocol error: invalid row `hello`"),
        ("exec:./clock", "-DFAILURE_MODE=for (;;) putchar('x')", "protocol error: 64 kB"),
    ] {
        sandbox.compile(CLOCK_SOURCE, subject.split_once("./").unwrap().1, &[failure_flag]);
        let timeout = if message == "subject timed out" { 0.5 } else { 30.0 };
        let output =
            sandbox.run_with_subject(&format!("check own --timeout {timeout}"), subject).assert_output(1, "2 agreed");
        let output = output.assert_output(1, &format!("own/b.json: {subject} failed at tick 7: {message}"));
        assert!(!output.assert_output(1, "injecting failure").stdout.contains('\x1b'));
    }
}

fn prefetched_runs_are_resent_after_crash() {
    let (sandbox, machine) = (Sandbox::new(), Machine::bare());
    sandbox.compile(CLOCK_SOURCE, "clock.so", &[SEGFAULT_FLAG]);
    let subject = format!("lib:{}", sandbox.get_path("clock.so").display()).parse().unwrap();
    let mut check = Check::from_specs(machine.clone(), &[subject], Default::default()).unwrap();
    let case = Case::from_path(GATE_SCENARIO.as_ref());
    let template = Scenario::read(&case.source, &machine).unwrap();
    let scenarios = [(1, 10), (13, 20), (1, 30), (13, 40), (1, 50), (2, 15)];
    let scenarios = scenarios.map(|(seed, key_count)| Scenario {
        seed,
        keys: template.keys[..key_count].into(),
        ..template.clone()
    });
    scenarios[..5].iter().for_each(|scenario| check.runner.prefetch(scenario));

    // The fourth scenario is prefetched and never started. The last is started without a prefetch.
    let outcomes = [0, 1, 2, 4, 5].map(|index| {
        let run = check.run_scenario(RunInput::new(&scenarios[index])).remove(0);
        (matches!(run.comparison.outcome, Outcome::Completed), run.comparison.tick)
    });
    assert_eq!(outcomes, [(true, 10), (false, 7), (true, 30), (true, 50), (true, 15)]);
}

fn invalid_handshake_is_error() {
    let sandbox = Sandbox::new();
    for (script, expected_error) in [
        ("echo popdiff 2", "expected the first line `popdiff 1`"),
        ("echo no such module >&2; exit 3", "exit status: 3)\n      stderr: no such module"),
        ("echo popdiff 1; echo ready", "`ready` before `fields`"),
        ("echo popdiff 1; echo fields tick; echo ready", "no field to compare"),
        ("echo popdiff 1; echo lacks gaurds", "Did you mean `guards`?"),
    ] {
        sandbox.run_with_subject("check", &format!("exec:/bin/sh -c '{script}'")).assert_output(2, expected_error);
    }
    sandbox.run("check --subject exec:./missing").assert_output(2, "cannot start `./missing`");
}

fn rows_after_last_key_are_protocol_error() {
    let subject = format!("exec:/bin/sh -c '{HANDSHAKE}; while echo 3; do :; done'");
    let sandbox = Sandbox::new();
    write_three_scenarios(&sandbox);
    sandbox
        .run_with_subject("check own", &subject)
        .assert_output(1, "at tick 21: protocol error: expected `end` after the row of the last key");
}

fn subject_processes_terminate_with_popdiff() {
    for is_killed in [false, true] {
        let sandbox = Sandbox::new();
        let subject = format!("exec:/bin/sh -c '/bin/sleep 100 & echo $$ $! > pids; {HANDSHAKE}; wait'");
        let timeout = if is_killed { "60" } else { "0.3" };
        let mut command = sandbox.create_command(["check", GATE_SCENARIO, "--timeout", timeout, "--subject", &subject]);
        let mut popdiff = command.stdout(Stdio::null()).spawn().unwrap();
        wait_until("the subject starts", || sandbox.get_path("pids").exists() && sandbox.read("pids").ends_with('\n'));
        if is_killed {
            popdiff.kill().unwrap();
        }
        popdiff.wait().unwrap();
        for pid in sandbox.read("pids").split_whitespace() {
            let read_stat = || std::fs::read_to_string(Path::new("/proc").join(pid).join("stat"));
            wait_until("the subject and its child end", || !read_stat().is_ok_and(|stat| !stat.contains(") Z ")));
        }
    }
}
