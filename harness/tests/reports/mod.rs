//! Tests of the reports. Their scenarios need neither SDLPoP nor the original levels.

mod files;
mod page;
mod subjects;
mod terminal;

use crate::support::{CommandOutput, Sandbox, get_repository_root, list_files, run_command};

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    [terminal::list_trials(), subjects::list_trials(), files::list_trials(), page::list_trials()]
        .into_iter()
        .flatten()
        .collect()
}

/// A check that diverges at tick 18: the reference `port` bumps into a closed gate, and the subject passes through it.
const GATE_FAULT_COMMAND: &str = "check run-at-gate.json --subject window --fault forget-at-side-exit";
/// A file name with HTML markup, a shell substitution and an ANSI escape sequence, all of which must be escaped.
const INJECTION_NAME: &str = "<img src=x onerror=alert(1)>&'\"$(touch x)\u{1b}[31m\n<!--<script>.json";

/// Creates a sandbox with a copy of `scenarios/`.
fn create_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in list_files(&get_repository_root().join("harness/tests/reports/scenarios")) {
        sandbox.write(file.file_name().unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
    }
    sandbox
}

/// Runs `GATE_FAULT_COMMAND` with the additional `options`, on a copy of its scenario called `name`.
fn run_gate_fault_as(sandbox: &Sandbox, name: &str, options: &str) -> CommandOutput {
    sandbox.write(name, sandbox.read("run-at-gate.json"));
    let line = format!("{GATE_FAULT_COMMAND} {options}");
    run_command(
        &mut sandbox
            .create_command(line.split_whitespace().map(|word| if word == "run-at-gate.json" { name } else { word })),
    )
}

/// Returns the project's ledger plus an entry X-9 for the divergence of `GATE_FAULT_COMMAND`, with `condition`.
fn create_ledger(condition: &str) -> String {
    let project_ledger = std::fs::read_to_string(get_repository_root().join("docs/impl_diff.md")).unwrap();
    let sections: String = ["Original", "Ours", "Reason", "Cost", "Regression checks"]
        .map(|title| format!("### {title}\nText.\n"))
        .concat();
    format!(
        r#"{project_ledger}
## X-9: No bump after a side exit
```toml ledger
date = 2027-01-04
files = ["gate.txt"]
subject = "window"
kind = "behaviour"
fields = ["Kid.frame", "Kid.x", "Kid.action", "Kid.curr_seq", "bumped", "bump_col_left_of_wall", "prev_coll_flags", "is_guard_notice"]
when = ["cause == bump", "mismatch == missed", "{condition}"]
witnesses = [{{ scenario = "run-at-gate.json", wrong = "" }}]
```
{sections}"#
    )
}

/// Asserts that `text` contains `words`, after each run of whitespace in `text` is replaced by one space.
#[track_caller]
fn assert_contains_words(text: &str, words: &str) {
    assert!(text.split_whitespace().collect::<Vec<_>>().join(" ").contains(words), "expected {words:?} in\n{text}");
}
