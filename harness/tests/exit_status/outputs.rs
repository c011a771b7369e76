//! Output files that must not be lost, and output streams that are closed early.

use std::process::Stdio;

use libtest_mimic::Trial;

use crate::support::{Sandbox, create_trials, get_repository_root, get_sdlpop_path, list_files, run_command};

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        junit_replaces_only_junit_reports,
        export_replaces_files_only_with_force,
        outputs_are_checked_before_campaign,
        closed_pipe_changes_no_status,
        record_continues_after_closed_pipe: Sdlpop,
    ]
}

fn junit_replaces_only_junit_reports() {
    let (sandbox, project) = (Sandbox::new(), "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<project/>\n");
    sandbox.write("pom.xml", project);
    sandbox.run("check gate-at-seam --junit pom.xml").assert_output(2, "not a report by popdiff");
    assert_eq!(sandbox.read("pom.xml"), project);
    for _ in 0..2 {
        sandbox.run("check gate-at-seam --junit reports/junit.xml").assert_output(0, "ok");
    }
}

fn export_replaces_files_only_with_force() {
    for extension in ["keys", "level", "start", "state", "level3"] {
        let (sandbox, path) = (Sandbox::new(), format!("out/run.{extension}"));
        sandbox.write_recorded_scenario("run");
        sandbox.write(&path, "user data");
        sandbox.run("export own --out out").assert_output(2, "--force");
        assert_eq!((sandbox.read(&path).as_str(), list_files(&sandbox.get_path("out")).len()), ("user data", 1));

        sandbox.run("export own --out out --force").assert_output(0, "exported 1 scenario");
        let names: Vec<_> =
            list_files(&sandbox.get_path("out")).iter().map(|it| it.file_name().unwrap().to_owned()).collect();
        assert_eq!(names, ["run.keys", "run.level", "run.start"]);
        sandbox.run("export own --out out").assert_output(0, "exported 1 scenario");
    }
}

fn outputs_are_checked_before_campaign() {
    let (sandbox, long_name) = (Sandbox::new(), "x".repeat(300));
    sandbox.write("file", "");
    for (options, expected) in [
        ("--html report --junit ./sub/../report", "name the same file"),
        ("--html findings", "name the same file"),
        ("--out file/findings", "cannot write"),
        (&format!("--out new/{long_name}"), "cannot write"),
        ("--junit file/junit.xml", "cannot write"),
    ] {
        // If the outputs were checked after the campaign, this command would run for days.
        let output =
            sandbox.run(&format!("fuzz --frames 1e12 --fault edge-off-by-one {options}")).assert_output(2, expected);
        assert_eq!((output.stdout.as_str(), sandbox.get_path("").read_dir().unwrap().count()), ("", 1));
    }
    sandbox
        .run("fuzz --frames 1 --out out/findings --html out/report.html --junit out/junit.xml")
        .assert_output(0, "ok");
}

fn open_closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

fn closed_pipe_changes_no_status() {
    let sandbox = Sandbox::new();
    for (command, expected) in [
        ("doctor", 0),
        ("bench --seconds 0 gate-at-seam/run-from-left", 0),
        ("fields", 0),
        ("trace gate-at-seam/run-from-left", 0),
        ("export gate-at-seam --out out", 0),
        ("check gate-at-seam --fault forget-at-side-exit", 1),
        ("check missing.json", 2),
    ] {
        let mut process = sandbox.create_command(command.split(' '));
        assert_eq!(
            run_command(process.stdout(open_closed_pipe()).stderr(open_closed_pipe())).exit_code,
            expected,
            "{command}"
        );
    }
}

fn record_continues_after_closed_pipe() {
    let sandbox = Sandbox::new();
    for name in ["first", "second", "third"] {
        sandbox.write_recorded_scenario(name);
        std::fs::remove_file(sandbox.get_path(&format!("own/{name}.csv.gz"))).unwrap();
    }
    let mut process = sandbox.create_command(["record", "own"]);
    run_command(process.env("SDLPOP", get_sdlpop_path()).stdout(open_closed_pipe())).assert_output(0, "");
    sandbox.run("check own").assert_output(0, "150 frames compared");
    let expected = std::fs::read(get_repository_root().join("snapshots/recordings/gate-at-seam/run-from-left.csv.gz"));
    assert!(std::fs::read(sandbox.get_path("own/third.csv.gz")).unwrap() == expected.unwrap());
}
