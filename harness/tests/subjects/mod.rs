//! External ports as subjects.

mod capabilities;
mod traces;

use libtest_mimic::Trial;

use crate::support::{CommandOutput, Sandbox, run_command};

cfg_select! {
    target_os = "linux" => {
        mod plugins;
        mod processes;

        pub fn list_trials() -> Vec<Trial> {
            [traces::list_trials(), capabilities::list_trials(), plugins::list_trials(), processes::list_trials()].into_iter().flatten().collect()
        }
    }
    _ => {
        pub fn list_trials() -> Vec<Trial> {
            [traces::list_trials(), capabilities::list_trials()].into_iter().flatten().collect()
        }
    }
}

/// A built-in scenario of 50 frames, which does not require the original levels.
const GATE_SCENARIO: &str = "gate-at-seam/run-from-left";

/// Formats a level of two rooms. `tiles` is the middle row of the second room.
fn format_level(tiles: &str) -> String {
    format!("rooms 1 2\n########## ##########\n#_________ {tiles}\n########## ##########\n\nstart 1/1/5 right\n")
}

impl Sandbox {
    /// Writes `NAME.json` with the JSON `members`, on a level with only floors and walls.
    fn write_scenario(&self, name: &str, members: &str) {
        let parent_prefix = "../".repeat(name.matches('/').count());
        self.write("floor.txt", format_level("_________#"));
        self.write(&format!("{name}.json"), format!(r#"{{ "level": "{parent_prefix}floor.txt", {members} }}"#));
    }

    /// Runs `popdiff` with the arguments in `line` and with `subject`, which may contain spaces.
    fn run_with_subject(&self, line: &str, subject: &str) -> CommandOutput {
        run_command(self.create_command(line.split_whitespace()).args(["--subject", subject]))
    }
}

/// Returns the header and the rows of `trace`, restricted to the columns `names` in that order.
fn select_columns(trace: &str, names: &[&str]) -> Vec<Vec<String>> {
    let rows: Vec<Vec<_>> = trace.lines().map(|line| line.split(',').collect()).collect();
    let indexes: Vec<_> = names.iter().map(|name| rows[0].iter().position(|header| header == name).unwrap()).collect();
    rows.iter().map(|row| indexes.iter().map(|&index| row[index].to_owned()).collect()).collect()
}

fn join_rows(rows: &[Vec<String>], delimiter: &str) -> String {
    rows.iter().map(|row| row.join(delimiter) + "\n").collect()
}

/// Replaces the placeholders in the output of `popdiff entry`.
fn fill_template(template: &str, file: &str) -> String {
    template.replace("FILL IN: the source files concerned", file).replace("FILL IN: ", "")
}
