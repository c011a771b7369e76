//! Columns of an imported trace that are not fields.

use popdiff::Machine;
use popdiff::scenario::Simulation;

use super::read_scenario;
use crate::support::{Sandbox, create_trials, get_repository_root};

const SCENARIO: &str = "walls/gate-from-left";

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    create_trials![an_unrelated_column_is_ignored_and_named, a_misspelled_column_is_rejected]
}

/// Formats one line for each value of `Kid.x` in [`SCENARIO`].
fn format_rows(format_row: fn(u8) -> String) -> String {
    let path = get_repository_root().join(format!("scenarios/{SCENARIO}.json"));
    let mut simulation = Simulation::new(&read_scenario(&path, &Machine::bare()).unwrap());
    std::iter::from_fn(|| simulation.next_frame().map(|(_, game)| format_row(game.world.prince.x) + "\n")).collect()
}

fn an_unrelated_column_is_ignored_and_named() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "pc,Kid.x,cycles\n".to_owned() + &format_rows(|x| format!("$80F3,{x},")));
    sandbox.write("a.jsonl", format_rows(|x| format!(r#"{{"pc": "$80F3", "Kid.x": {x}, "cycles": [1]}}"#)));
    for name in ["a.csv", "a.jsonl"] {
        let output = sandbox.run(&format!("check {SCENARIO} --subject trace:{name}")).assert_output(0, "");
        let format_note = |name| format!("note: the trace column `{name}` is not a field, and is ignored\n");
        assert_eq!(output.stderr, ["pc", "cycles"].map(format_note).concat());
    }
    sandbox.write("a.csv", "pc,Kid.x\n".to_owned() + &format_rows(|x| format!("{x},1")));
    sandbox.run(&format!("check {SCENARIO} --subject trace:a.csv")).assert_output(1, "Kid.x");
}

fn a_misspelled_column_is_rejected() {
    let sandbox = Sandbox::new();
    for (header, message) in [
        ("Kid.x,Kid.fram", "Did you mean `Kid.frame`?"),
        ("Kid.x,frame", "Did you mean `Kid.frame`?"),
        ("tick,pc", "there is no column `pc`"),
    ] {
        sandbox.write("a.csv", format!("{header}\n0,0\n"));
        sandbox.run(&format!("check {SCENARIO} --subject trace:a.csv")).assert_output(2, message);
    }
}
