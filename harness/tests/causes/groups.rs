//! Each bug gets its own group and finding, and only a few.

use clap::ValueEnum;
use libtest_mimic::Trial;
use popdiff::engine::Fault;

use super::list_groups;
use crate::support::{Sandbox, create_trials};

pub fn list_trials() -> Vec<Trial> {
    create_trials![five_faults_each_get_finding, one_fault_gives_at_most_four_groups, visible_groups_come_first]
}

fn five_faults_each_get_finding() {
    let sandbox = Sandbox::new();
    let faults =
        ["forget-at-side-exit", "edge-off-by-one", "rows-swapped", "zero-at-restart", "chomper-outside-window"];
    let groups =
        list_groups(&sandbox, &format!("fuzz --seed 1 --frames 5e4 --subject window --fault {}", faults.join(",")));
    let causes = [
        "misses a bump after a side exit, as it has lost its previous flags",
        "invents an overlap in its scan",
        "invents a bump after a row change",
        "has a wrong prev_collision_row",
        "invents a chomper's hit",
    ];
    assert!(groups.len() <= 15, "{groups:#?}");
    for (fault, cause) in faults.into_iter().zip(causes) {
        assert!(groups.iter().any(|group| group.contains(cause)), "{fault}: {groups:#?}");
        // The shrunk findings keep their signatures.
        sandbox.run(&format!("check findings --subject window --fault {fault}")).assert_output(1, cause);
    }
}

fn one_fault_gives_at_most_four_groups() {
    for fault in Fault::value_variants() {
        let groups = list_groups(&Sandbox::new(), &format!("check --subject window --fault {fault}"));
        assert!((1..=4).contains(&groups.len()), "{fault}: {groups:#?}");
    }
}

fn visible_groups_come_first() {
    let groups = list_groups(&Sandbox::new(), "check --subject window --fault previous-shifted-too,seam-ping-pong");
    assert!(groups[0].starts_with("window has a wrong drawn_room"), "{groups:#?}");
    assert!(groups.last().unwrap().ends_with("with no visible effect in that frame"), "{groups:#?}");
}
