//! The JSON and JUnit reports, and the validation of report paths.

use libtest_mimic::Trial;
use serde_json::json;

use super::{GATE_FAULT_COMMAND, INJECTION_NAME, create_sandbox, run_gate_fault_as};
use crate::support::{create_trials, get_repository_root};

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        json_describes_divergence,
        manual_documents_every_json_key,
        junit_has_test_case_for_each_outcome,
        junit_reports_error_if_nothing_was_compared,
        campaign_writes_junit_and_html,
        junit_escapes_names,
        report_overwrites_only_report_files,
    ]
}

fn json_describes_divergence() {
    let report = create_sandbox().run(&format!("{GATE_FAULT_COMMAND} --json")).parse_json();
    assert_eq!(
        [&report["status"], &report["reference"], &report["frames"]],
        [&json!("failed"), &json!("port"), &json!(32)]
    );
    let divergence = &report["divergences"][0];
    assert_eq!(
        [&divergence["tick"], &divergence["entry"], &divergence["keys"]],
        [&json!(18), &json!(null), &json!(".*10 R*8")]
    );
    assert_eq!(divergence["values"]["Kid.x"], json!({ "reference": 53, "subject": 58 }));
    assert_eq!(divergence["values"]["prev_coll_flags"]["subject"], json!(null));
    assert_eq!(divergence["command"], format!("popdiff {GATE_FAULT_COMMAND}"));
    assert!(divergence["cause"].as_str().unwrap().contains("column -1 (gate)"));
}

fn manual_documents_every_json_key() {
    let manual = std::fs::read_to_string(get_repository_root().join("docs/reports.md")).unwrap();
    let report = create_sandbox()
        .run("check wait-by-chomper.json gone.json --subject window --fault chomper-outside-window --json")
        .parse_json();
    let object_paths = ["", "/runs/0", "/problems/0", "/divergences/0", "/divergences/0/level/0", "/groups/0"];
    let campaign_report =
        create_sandbox().run("fuzz run-at-gate.json --subject window --seed 1 --frames 500 --json").parse_json();
    let objects = object_paths.iter().map(|path| report.pointer(path).unwrap()).chain([&campaign_report["campaign"]]);
    for key in objects.flat_map(|object| object.as_object().unwrap().keys()) {
        assert!(manual.contains(&format!("`{key}`")), "docs/reports.md does not have `{key}`");
    }
}

/// Returns the suite, name and outcome of each test case in `xml`. Asserts that the count attributes are correct.
fn parse_test_cases(xml: &str) -> Vec<[String; 3]> {
    let document = roxmltree::Document::parse(xml).unwrap();
    for suite in document.descendants().filter(|node| node.has_tag_name("testsuite")) {
        for (attribute, tag) in
            [("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")]
        {
            let actual_count = suite.descendants().filter(|node| node.has_tag_name(tag)).count();
            assert_eq!(suite.attribute(attribute), Some(actual_count.to_string().as_str()), "{xml}");
        }
    }
    let parse_test_case = |test: roxmltree::Node| {
        let outcome = test.first_element_child().map_or("passed", |child| child.tag_name().name());
        [test.attribute("classname").unwrap(), test.attribute("name").unwrap(), outcome].map(str::to_owned)
    };
    document.descendants().filter(|node| node.has_tag_name("testcase")).map(parse_test_case).collect()
}

fn junit_has_test_case_for_each_outcome() {
    let sandbox = create_sandbox();
    sandbox
        .run(&format!("{GATE_FAULT_COMMAND} step-to-wall.json gone.json seam/run-from-8 --junit out/r.xml"))
        .assert_output(2, "gone.json");
    let xml = sandbox.read("out/r.xml");
    let expected = [
        ["window", "run-at-gate.json", "failure"],
        ["window", "step-to-wall.json", "passed"],
        ["setup", "gone.json", "error"],
        ["setup", "seam/run-from-8", "skipped"],
    ];
    assert_eq!(parse_test_cases(&xml), expected);
    assert!(xml.contains(r#"message="window differs at tick 18""#) && xml.contains("column -1 (gate)"), "{xml}");
}

fn junit_reports_error_if_nothing_was_compared() {
    let sandbox = create_sandbox();
    sandbox
        .run("check seam/run-from-8 --subject port --junit r.xml --html r.html")
        .assert_output(2, "nothing was compared");
    assert_eq!(
        parse_test_cases(&sandbox.read("r.xml")),
        [["setup", "seam/run-from-8", "skipped"], ["setup", "port", "error"]]
    );
    assert!(sandbox.read("r.html").contains("error: nothing was compared"));
}

fn campaign_writes_junit_and_html() {
    let (sandbox, fuzz_command) =
        (create_sandbox(), "fuzz run-at-gate.json --subject window --seed 1 --jobs 1 --junit r.xml --html r.html");
    sandbox.run(&format!("{fuzz_command} --frames 500")).assert_output(0, "ok");
    assert_eq!(parse_test_cases(&sandbox.read("r.xml")), [["fuzz", "campaign", "system-out"]]);
    assert!(sandbox.read("r.html").contains("frames compared in a campaign"));
    sandbox
        .run(&format!("{fuzz_command} --frames 500 --fail-fast --fault scan-too-short"))
        .assert_output(1, "again   popdiff check findings");
    assert_eq!(parse_test_cases(&sandbox.read("r.xml"))[0][2], "failure");
    assert!(sandbox.read("r.html").contains("port scanned columns"));
}

fn junit_escapes_names() {
    let sandbox = create_sandbox();
    run_gate_fault_as(&sandbox, INJECTION_NAME, "--junit r.xml");
    let name = INJECTION_NAME.replace('\u{1b}', r"\u{1b}").replace('\n', r"\n");
    assert_eq!(parse_test_cases(&sandbox.read("r.xml")), [["window", name.as_str(), "failure"]]);
}

fn report_overwrites_only_report_files() {
    let sandbox = create_sandbox();
    let scenario = sandbox.read("step-to-wall.json");
    for option in ["--html", "--junit"] {
        sandbox.run(&format!("{GATE_FAULT_COMMAND} {option} step-to-wall.json")).assert_output(2, "is not replaced");
        assert_eq!(sandbox.read("step-to-wall.json"), scenario);
        sandbox.run(&format!("{GATE_FAULT_COMMAND} {option} .")).assert_output(2, "got a directory");
        sandbox.run(&format!("{GATE_FAULT_COMMAND} {option} gate.txt/r")).assert_output(2, "cannot write gate.txt/r");
        for _ in 0..2 {
            sandbox
                .run(&format!("{GATE_FAULT_COMMAND} {option} report{option}"))
                .assert_output(1, "differs at tick 18");
        }
    }
    sandbox.run(&format!("{GATE_FAULT_COMMAND} --html both --junit both")).assert_output(2, "name the same file");
}
