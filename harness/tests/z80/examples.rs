//! The histories of `examples/z80`, built for the host and for the Z80.

use std::sync::LazyLock;

use serde_json::Value;

use super::run_tool;
use crate::support::{Sandbox, create_trials, get_repository_root};

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    let trials = create_trials![
        literal_history_differs_as_its_ledger_says: Program("sdcc") + Program("cc") + Program("make"),
        window_history_differs_as_its_ledger_says: Program("sdcc") + Program("cc") + Program("make"),
        exact_history_needs_no_ledger_and_is_cheapest: Program("sdcc") + Program("cc") + Program("make"),
    ];
    // The host builds are `lib:` subjects.
    trials.into_iter().map(|trial| trial.with_ignored_flag(!cfg!(target_os = "linux"))).collect()
}

const FUZZ_COMMAND: &str = "fuzz --seed 1 --frames 50000 --jobs 1";

/// Creates a sandbox with the example directories, and builds them there.
fn build_examples() -> Sandbox {
    // One `make` takes several seconds, so the tests share its output.
    static FILES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
        let (sandbox, source_directory) = (Sandbox::new(), get_repository_root().join("examples/z80"));
        let output_directory = format!("BUILD={}", sandbox.get_path("build").display());
        run_tool(&sandbox, "make", &["-C", source_directory.to_str().unwrap(), &output_directory]);
        let read_file =
            |it: std::fs::DirEntry| (it.file_name().into_string().unwrap(), std::fs::read(it.path()).unwrap());
        sandbox.get_path("build").read_dir().unwrap().flatten().map(read_file).collect()
    });
    let sandbox = Sandbox::new();
    FILES.iter().for_each(|(name, bytes)| _ = sandbox.write(name, bytes));
    for directory in ["examples/z80", "examples/history"].map(|it| get_repository_root().join(it)) {
        for path in crate::support::list_files(&directory).iter().filter(|it| !it.starts_with(directory.join("build")))
        {
            sandbox.copy_from_repository(&[path.strip_prefix(get_repository_root()).unwrap().to_str().unwrap()]);
        }
    }
    sandbox
}

/// Lists the items of `report[key]` that are about `subject`, without the members that name it.
fn select_items(report: &Value, key: &str, subject: &str) -> Vec<Value> {
    let items = report[key].as_array().unwrap().iter().filter(|item| item["subject"] == subject);
    let select_members =
        |item: &Value| ["scenario", "tick", "entry", "wrong", "end", "frames"].map(|it| item[it].clone());
    items.map(|item| select_members(item).into_iter().collect()).collect()
}

/// Asserts that both builds of `name` pass with `ledger`, and have the same results. Returns the suite's report.
fn compare_builds(sandbox: &Sandbox, name: &str, ledger: &str) -> Value {
    let subjects = [format!("lib:{name}.so"), format!("z80:{name}.ihx")];
    let options = format!("--subject {} --subject {} --ledger {ledger} --json", subjects[0], subjects[1]);
    let report = sandbox.run(&format!("check {options}")).assert_output(0, "").parse_json();
    for key in ["runs", "divergences"] {
        assert_eq!(select_items(&report, key, &subjects[0]), select_items(&report, key, &subjects[1]));
    }
    sandbox.run(&format!("{FUZZ_COMMAND} {options}")).assert_output(0, "");
    report
}

fn literal_history_differs_as_its_ledger_says() {
    let sandbox = build_examples();
    compare_builds(&sandbox, "literal", "examples/z80/impl_diff.md");
    sandbox.run("check --subject z80:literal.ihx").assert_output(1, "misses a bump after an exit down");

    // The ledger must not excuse BUG-GATE-PASS-1.
    let source = sandbox.read("examples/z80/literal.c").replace("POPDIFF_CALL_SHIFT}", "POPDIFF_CALL_NOTHING}");
    sandbox.write("literal.c", source);
    sandbox.write("popdiff.h", sandbox.run("header").stdout);
    run_tool(&sandbox, "cc", &["-shared", "-fPIC", "literal.c", "-o", "literal.so"]);
    let output = sandbox.run(
        "check gate-at-seam/bump-after-the-room-changes --subject lib:literal.so --ledger examples/z80/impl_diff.md",
    );
    output.assert_output(1, "misses a bump after a side exit");
}

fn window_history_differs_as_its_ledger_says() {
    let report = compare_builds(&build_examples(), "history", "examples/history/impl_diff.md");
    assert!(!select_items(&report, "divergences", "z80:history.ihx").is_empty(), "{report}");
}

fn exact_history_needs_no_ledger_and_is_cheapest() {
    let sandbox = build_examples();
    let subjects = "--subject z80:exact.ihx --subject z80:exact_c.ihx --subject z80:tagged.ihx";
    for command in ["check", FUZZ_COMMAND] {
        let output =
            sandbox.run(&format!("{command} {subjects} --subject lib:exact.so --subject lib:tagged.so --json"));
        assert_eq!(output.assert_output(0, "").parse_json()["divergences"], Value::Array(Vec::new()));
    }
    let report = sandbox.run(&format!("check {subjects} --subject z80:literal.ihx --json")).parse_json();
    for key in ["mean", "max"] {
        let get_cycles = |name: &str| {
            let mut cycles = report["cycles"].as_array().unwrap().iter();
            cycles.find(|it| it["subject"] == format!("z80:{name}.ihx")).unwrap()[key].as_f64().unwrap()
        };
        assert!(get_cycles("exact") < get_cycles("literal").min(get_cycles("tagged")), "{}", report["cycles"]);
    }
}
