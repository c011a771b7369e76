//! Ledger entries that name a cause, and ledgers in their authors' own words.

use clap::ValueEnum;
use libtest_mimic::Trial;
use popdiff::engine::Fault;

use super::{list_groups, write_ledger};
use crate::support::{Sandbox, create_trials, get_shared_path};

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        vertical_exit_entry_lists_only_its_fault,
        generated_entry_matches_exactly_its_group,
        prose_entry_matches_nothing,
        russian_ledger_decides_by_history: Shared + Program("cc"),
        all_errors_have_line_numbers,
    ]
}

fn vertical_exit_entry_lists_only_its_fault() {
    let sandbox = Sandbox::new();
    let template = sandbox.run("entry --subject window --fault forget-at-vertical-exit").stdout;
    write_ledger(&sandbox, &template.replace("last_exit == down", "last_exit == up or last_exit == down"));
    let options = "--subject window --ledger ledger.md --fault forget-at-vertical-exit";
    sandbox.run(&format!("check {options}")).assert_output(0, "listed under D-4");
    sandbox.run(&format!("fuzz --seed 1 --frames 1e5 {options}")).assert_output(0, "listed under D-4");
    for fault in Fault::value_variants().iter().filter(|&&fault| fault != Fault::ForgetAtVerticalExit) {
        assert!(!list_groups(&sandbox, &format!("check {options},{fault}")).is_empty(), "{fault}");
    }
}

fn generated_entry_matches_exactly_its_group() {
    let sandbox = Sandbox::new();
    for faults in ["forget-at-side-exit,rows-swapped,zero-at-restart", "edge-off-by-one,forget-at-vertical-exit"] {
        let options = format!("--subject window --fault {faults}");
        let groups = list_groups(&sandbox, &format!("check {options}"));
        let template = sandbox.run(&format!("entry {options}")).stdout;
        write_ledger(&sandbox, &template);
        assert_eq!(list_groups(&sandbox, &format!("check {options} --ledger ledger.md")), groups[1..], "{template}");
    }
}

const PROSE_ENTRY: &str =
    "\n## D-7. Ausgang\n### Vorlage\nA\n### Unser\nB\n### Grund\nC\n### Kosten\nD\n### Tests\nE\n";

fn prose_entry_matches_nothing() {
    let sandbox = Sandbox::new();
    let options = "gate-at-seam --subject window --fault forget-at-side-exit --ledger ledger.md";
    write_ledger(&sandbox, PROSE_ENTRY);
    sandbox.run(&format!("check {options}")).assert_output(1, "not machine-checked");
    let block = sandbox.run(&format!("entry {options} --id D-7")).stdout;
    assert!(block.starts_with("```toml ledger\n") && block.ends_with("```\n"), "{block}");
    write_ledger(&sandbox, &format!("{PROSE_ENTRY}{block}"));
    sandbox.run(&format!("check {options}")).assert_output(0, "listed under D-7");
}

fn russian_ledger_decides_by_history() {
    let sandbox = Sandbox::new();
    let ledger = get_shared_path("sprinter/impl_diff.md");
    let check = |subject| sandbox.run(&format!("check --subject {subject} --ledger {}", ledger.display()));
    sandbox.compile("harness/tests/subjects/tagged.c", "correct.so", &[]);
    sandbox.compile("harness/tests/subjects/tagged.c", "wrong.so", &["-DSIDE_EXIT_CALLBACK=POPDIFF_CALL_INVALIDATE"]);
    check("lib:correct.so").assert_output(0, "not machine-checked");
    check("lib:wrong.so").assert_output(1, "after a side exit");
}

fn all_errors_have_line_numbers() {
    let sandbox = Sandbox::new();
    let block = "```toml ledger\ndate = 2027-01-04\nfiles = [\"ledger.md\"]\nsubject = \"window\"\nkind = \"behaviour\"\n\
                 fields = [\"Kid.xx\"]\nwhen = [\"last_exit == sideways\"]\n\
                 witnesses = [{ scenario = \"a.json\", wrong = \"\" }]\n```\n";
    sandbox.write("ledger.md", format!("{PROSE_ENTRY}{block}{PROSE_ENTRY}"));
    let output = sandbox.run("check --ledger ledger.md").assert_output(2, "line 18: entry D-7");
    output.assert_output(2, "line 19: entry D-7").assert_output(2, "line 23: entry D-7: there are two entries");
}
