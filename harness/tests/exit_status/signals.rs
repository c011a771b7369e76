//! Commands that a signal interrupts.

use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::time::Duration;

use libtest_mimic::Trial;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{CommandOutput, Sandbox, create_trials, get_sdlpop_path, list_files, wait_until};

pub fn list_trials() -> Vec<Trial> {
    create_trials![interrupted_campaign_reports_signal, interrupted_record_leaves_no_temporary_file: Sdlpop]
}

/// Whether `process` has a handler for `signal`.
fn has_handler(process: &Child, signal: Signal) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
    u64::from_str_radix(mask.trim(), 16).unwrap() >> (signal.as_raw() - 1) & 1 == 1
}

/// Sends `signal`, and returns the exit status as a shell reports it.
fn interrupt_process(mut process: Child, signal: Signal) -> i32 {
    kill_process(Pid::from_child(&process), signal).unwrap();
    let status = process.wait().unwrap();
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap())
}

fn interrupted_campaign_reports_signal() {
    for (signal, expected_status) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let sandbox = Sandbox::new();
        let mut command = sandbox.create_command("fuzz --frames 1e12 --json --junit junit.xml".split(' '));
        command.stdout(File::create(sandbox.get_path("report.json")).unwrap()).stderr(Stdio::null());
        let process = command.spawn().unwrap();
        wait_until("the campaign starts", || has_handler(&process, Signal::TERM) && has_handler(&process, Signal::INT));
        std::thread::sleep(Duration::from_millis(100));
        let code = interrupt_process(process, signal);
        assert_eq!(code, expected_status);
        let report = sandbox.assert_reports_agree(&CommandOutput {
            exit_code: code,
            stdout: sandbox.read("report.json"),
            stderr: String::new(),
        });
        assert_eq!([&report["interrupted"], &report["campaign"]["interrupted"]], [true; 2]);
        let remaining_count = 1_000_000_000_000 - report["frames"].as_u64().unwrap();
        assert_eq!(report["frame_outcomes"]["interrupted"], remaining_count);
        assert!(sandbox.read("junit.xml").contains("interrupted"));
    }
}

fn interrupted_record_leaves_no_temporary_file() {
    let sandbox = Sandbox::new();
    sandbox.write_recorded_scenario("first");
    std::fs::remove_file(sandbox.get_path("own/first.csv.gz")).unwrap();
    sandbox.write("own/second.json", r#"{ "level": "../levels/seam-gate.txt", "input": ".*40000" }"#);
    let process = sandbox
        .create_command(["record", "own"])
        .env("SDLPOP", get_sdlpop_path())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the first recording exists", || sandbox.get_path("own/first.csv.gz").exists());
    std::thread::sleep(Duration::from_millis(200));
    assert_eq!(interrupt_process(process, Signal::TERM), 143);
    let names: Vec<_> =
        list_files(&sandbox.get_path("own")).iter().map(|path| path.file_name().unwrap().to_owned()).collect();
    assert_eq!(names, ["first.csv.gz", "first.json", "second.json"]);
}
