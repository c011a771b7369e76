//! Each condition under which popdiff must not exit with status 0, with a valid counterpart.

mod basics;
mod files;
mod outputs;

use libtest_mimic::Trial;
use serde_json::Value;

use crate::support::{CommandOutput, Sandbox, get_repository_root};

cfg_select! {
    target_os = "linux" => {
        mod fault_injection;
        mod reference;
        mod signals;
        mod subjects;

        fn list_linux_trials() -> [Vec<Trial>; 4] {
            [fault_injection::list_trials(), reference::list_trials(), signals::list_trials(), subjects::list_trials()]
        }
    }
    _ => {
        fn list_linux_trials() -> [Vec<Trial>; 0] {
            []
        }
    }
}

pub fn list_trials() -> Vec<Trial> {
    [basics::list_trials(), files::list_trials(), outputs::list_trials()]
        .into_iter()
        .chain(list_linux_trials())
        .flatten()
        .collect()
}

/// The number of keys of the scenario that [`Sandbox::write_recorded_scenario`] writes.
const KEY_COUNT: u64 = 50;

impl Sandbox {
    /// Writes a copy of a built-in scenario as `own/NAME.json`, with its recording beside it.
    fn write_recorded_scenario(&self, name: &str) {
        let read_file = |path: &str| std::fs::read(get_repository_root().join(path)).unwrap();
        self.write("levels/seam-gate.txt", read_file("scenarios/levels/seam-gate.txt"));
        self.write(&format!("own/{name}.json"), read_file("scenarios/gate-at-seam/run-from-left.json"));
        self.write(&format!("own/{name}.csv.gz"), read_file("snapshots/recordings/gate-at-seam/run-from-left.csv.gz"));
    }

    /// Returns the port's trace of `scenario`.
    fn capture_trace(&self, scenario: &str) -> String {
        self.run(&format!("trace {scenario} --format csv")).assert_output(0, "tick").stdout
    }

    /// Checks that the JSON report in `output` and the JUnit report in `junit.xml` agree with its exit status, and that
    /// the frame outcomes add up. Returns the JSON report.
    #[track_caller]
    fn assert_reports_agree(&self, output: &CommandOutput) -> Value {
        let report = output.parse_json();
        assert_eq!(report["status"], ["passed", "failed", "error"][output.exit_code.min(2) as usize], "{output:#?}");
        let outcome_sum: u64 = report["frame_outcomes"].as_object().unwrap().values().filter_map(Value::as_u64).sum();
        assert_eq!(report["frames_requested"], outcome_sum);

        let xml = self.read("junit.xml");
        let document = roxmltree::Document::parse(&xml).unwrap();
        let has_element = |name| document.descendants().any(|node| node.has_tag_name(name));
        let junit_status = if has_element("error") { 2 } else { has_element("failure").into() };
        assert_eq!(junit_status, output.exit_code.min(2), "{xml}");
        report
    }
}

/// Replaces the cell of `column` in the row of `tick` by `value`.
fn replace_cell(trace: &str, tick: usize, column: &str, value: &str) -> String {
    let mut rows: Vec<Vec<_>> = trace.lines().map(|line| line.split(',').collect()).collect();
    let header_index = rows.iter().position(|row| row[0] == "tick").unwrap();
    let column_index = rows[header_index].iter().position(|&name| name == column).unwrap();
    rows[header_index + 1 + tick][column_index] = value;
    rows.iter().map(|row| row.join(",") + "\n").collect()
}

fn compress(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    std::io::copy(&mut flate2::read::GzEncoder::new(text.as_bytes(), Default::default()), &mut bytes).unwrap();
    bytes
}

/// Formats a ledger with one `behaviour` entry for `rem_tick`, for any external subject.
fn format_ledger(condition: &str, witness: &str, wrong_output: &str) -> String {
    let sections =
        ["Original", "Ours", "Reason", "Cost", "Regression checks"].map(|title| format!("### {title}\n\nText.\n"));
    format!(
        "## D-7: The clock\n\n```toml ledger\ndate = 2027-01-04\nfiles = [\"ledger.md\"]\nsubject = \"*\"\n\
         kind = \"behaviour\"\nfields = [\"rem_tick\"]\nwhen = [\"{condition}\"]\n\
         witnesses = [{{ scenario = \"{witness}\", wrong = \"{wrong_output}\" }}]\n```\n\n{}",
        sections.join("\n")
    )
}
