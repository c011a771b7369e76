//! Comparison after a divergence, groups of failures, and ledger entries that name a cause.

mod continuation;
mod entries;
mod groups;

use libtest_mimic::Trial;

use crate::support::{Sandbox, get_repository_root};

pub fn list_trials() -> Vec<Trial> {
    [continuation::list_trials(), groups::list_trials(), entries::list_trials()].into_iter().flatten().collect()
}

/// Returns the descriptions of the groups in the JSON report of the command `line`.
fn list_groups(sandbox: &Sandbox, line: &str) -> Vec<String> {
    let report = sandbox.run(&format!("{line} --json")).parse_json();
    report["groups"].as_array().unwrap().iter().map(|group| group["description"].as_str().unwrap().to_owned()).collect()
}

/// Writes `ledger.md`: the built-in entries, and `template` with its placeholders replaced.
fn write_ledger(sandbox: &Sandbox, template: &str) {
    let built_in = std::fs::read_to_string(get_repository_root().join("docs/impl_diff.md")).unwrap();
    let files = built_in.lines().filter(|line| line.starts_with("files = "));
    let text = files.fold(built_in.clone(), |text, line| text.replace(line, r#"files = ["ledger.md"]"#));
    let entry = template.replace("FILL IN: the source files concerned", "ledger.md").replace("FILL IN: ", "");
    sandbox.write("ledger.md", text + &entry);
}
