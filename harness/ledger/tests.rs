//! Parsing and matching of ledger entries.

use std::path::Path;

use anyhow::Result;
use popdiff_port::Undefined;

use super::*;
use crate::Source;
use crate::compare::tests::Fixture;
use crate::compare::{Comparison, Divergence, Outcome};
use crate::engine::SubjectKind;
use crate::frame::{Field, FieldSet, Values};

pub(crate) const LEDGER_TEXT: &str = include_str!("../../docs/impl_diff.md");
pub(crate) const RETREAT_SCENARIO: &str = "ledger/retreat-left-of-the-window";
pub(crate) const SEAM_SCENARIO: &str = "gate-at-seam/bump-after-the-room-changes";

/// Reads a copy of the built-in ledger in which the first occurrence of `old` is replaced by `new`.
pub(crate) fn parse_edited_ledger(old: &str, new: &str) -> Result<Ledger> {
    assert!(LEDGER_TEXT.contains(old), "{old}");
    let directory = tempfile::tempdir()?;
    std::fs::write(directory.path().join("ledger.md"), LEDGER_TEXT.replacen(old, new, 1))?;
    Ledger::read(Source::Disk(directory.path().join("ledger.md")))
}

pub(crate) fn capture_divergence(name: &str) -> Divergence {
    let fixture = Fixture::from_name(name);
    fixture.compare(fixture.port.clone(), fixture.window.clone()).divergences.remove(0)
}

#[test]
fn entry_matches_only_its_subject_fields_and_conditions() {
    let (ledger, retreat) = (Ledger::built_in().unwrap(), capture_divergence(RETREAT_SCENARIO));
    let find_entry_id = |subject: SubjectKind, change: &dyn Fn(&mut Divergence)| {
        let mut divergence = retreat.clone();
        change(&mut divergence);
        ledger.find_matching_entry(&subject.into(), &divergence).map(|entry| entry.id.clone())
    };
    assert_eq!(find_entry_id(SubjectKind::Window, &|_| {}).as_deref(), Some("D-2"));
    assert_eq!(find_entry_id(SubjectKind::Port, &|_| {}), None);
    assert_eq!(
        find_entry_id(SubjectKind::Window, &|divergence| divergence.fields.insert(Field::from_static_name("rem_tick"))),
        None
    );
    assert_eq!(find_entry_id(SubjectKind::Window, &|divergence| divergence.fields = FieldSet::EMPTY), None);
    assert_eq!(
        find_entry_id(SubjectKind::Window, &|divergence| divergence.subject.clone_from(&divergence.reference)),
        None
    );
    assert_eq!(find_entry_id(SubjectKind::Window, &|divergence| divergence.before = None), None);
    assert!(
        ledger.find_mapping_entry(&SubjectKind::Port.into()).is_none()
            && ledger.find_mapping_entry(&SubjectKind::Window.into()).unwrap().id == "D-1"
    );
}

#[test]
fn conditions_read_both_sides_and_previous_frame() {
    let mut divergence = capture_divergence(RETREAT_SCENARIO);
    let set_x = |values: &mut Values, x| values.game.Kid.x = x;
    set_x(&mut divergence.reference.as_mut().unwrap().values, 1);
    set_x(&mut divergence.subject.as_mut().unwrap().values, 2);
    set_x(divergence.before.as_mut().unwrap(), 3);
    let is_true = |text: &str| text.parse::<Condition>().unwrap().check(&divergence).is_ok();
    let compare_with_2 = |operator| {
        ["reference", "subject", "before"].map(|side| u8::from(is_true(&format!("{side}.Kid.x {operator} 2"))))
    };
    assert_eq!(
        ["==", "!=", "<", "<=", ">", ">="].map(compare_with_2),
        [[0, 1, 0], [1, 0, 1], [1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 1, 1]]
    );
    assert!(
        is_true("reference.Kid.x == 9 or subject.Kid.x == 2") && !is_true("reference.Kid.x == 9 or subject.Kid.x == 9")
    );
    for text in ["1 < 2", "Kid.x < 2", "reference.Kid.z < 2", "reference.trobs < 2", "widest < 2", "reference.Kid.x"] {
        assert!(text.parse::<Condition>().is_err(), "{text}");
    }
}

#[test]
fn derived_values_use_last_two_scans() {
    // The first and last column of the previous and the current scan, and the slots of the current scan's new edges.
    let evaluate_term = |name: &str, [before, current]: [(i8, i8); 2], slots: [i8; 2]| {
        let mut divergence = capture_divergence(RETREAT_SCENARIO);
        let frames = [divergence.before.as_mut().unwrap(), &mut divergence.reference.as_mut().unwrap().values];
        for (values, columns) in frames.into_iter().zip([before, current]) {
            (values.game.left_checked_col, values.game.right_checked_col) = columns;
            [values.game.bump_col_left_of_wall, values.game.bump_col_right_of_wall] = slots;
        }
        (-20..20).find(|value| format!("{name} == {value}").parse::<Condition>().unwrap().check(&divergence).is_ok())
    };
    assert_eq!(evaluate_term("bump_column", [(-2, 2), (-2, 2)], [9, -1]), Some(-1));
    assert_eq!(evaluate_term("bump_column", [(-2, 2), (-2, 2)], [0, -1]), Some(0));
    assert_eq!(evaluate_term("bump_column", [(-2, 2), (-4, 0)], [-1, 7]), Some(-3));
    assert_eq!(evaluate_term("bump_column", [(-4, 0), (6, 11)], [-1, 7]), Some(-3));
    assert_eq!(evaluate_term("bump_column", [(-4, 0), (6, 11)], [-1, 8]), Some(8));
    assert_eq!(evaluate_term("bump_column", [(-4, 0), (-4, 0)], [-1, -1]), None);
    assert_eq!(
        [[(0, 4), (0, 9)], [(0, 9), (0, 4)], [(0, 4), (3, 5)]].map(|scans| evaluate_term(
            "widest_scan",
            scans,
            [-1; 2]
        )),
        [10, 10, 5].map(Some)
    );
}

#[test]
fn incomplete_witness_run_reproduces_no_entry() {
    let ledger = Ledger::built_in().unwrap();
    let fixture = Fixture::from_name(SEAM_SCENARIO);
    for outcome in [Outcome::ReferenceFailed(String::new()), Outcome::Undefined(Undefined::ReadOutsideLevel)] {
        let comparison = Comparison { outcome, ..fixture.compare(fixture.port.clone(), fixture.window.clone()) };
        assert!(ledger.entries.iter().all(|entry| entry.check_witness(&entry.witnesses[0], &comparison).is_err()));
    }
}

#[test]
fn invalid_entries_are_rejected() {
    let mut edits = vec![
        ("date = 2027-01-04\n", "", "date"),
        ("\"Kid.*\"", "\"Kid.xx\"", "Did you mean `Kid.x`"),
        ("mapping = \"D-1\"\n", "", "needs `mapping"),
        ("\"prev_coll_room\", ", "", "covers exactly"),
        ("\"prev_coll_room\", ", "\"prev_coll_room\", \"Kid.x\", ", "covers exactly"),
        ("mapping = \"D-1\"\n", "mapping = \"D-1\"\nwhen = [\"widest_scan > 0\"]\n", "takes no `when`"),
        ("witnesses = [\"gate-at-seam/run-from-left\"]", "witnesses = []", "`witnesses` is empty"),
        ("when = [\"widest_scan >= 10\"]\n", "", "needs a condition"),
        ("kind = \"behaviour\"", "kind = \"behaviour\"\nmapping = \"D-1\"", "only a representation"),
        ("## D-1: Fourteen", "## Fourteen", "outside any entry"),
        ("## D-1: Fourteen", "## d-1: Fourteen", "outside any entry"),
        ("## D-1: Fourteen", "## D-x: Fourteen", "outside any entry"),
        ("## D-3:", "## D-2:", "two entries D-2"),
        ("Columns −3 and beyond have no slot.", "", "five `###` headings"),
    ];
    edits.extend(
        ["### Original", "### Ours", "### Reason", "### Cost", "### Regression checks"]
            .map(|heading| (heading, "", "five `###` headings")),
    );
    for (old, new, expected_message) in edits {
        let error = format!("{:#}", parse_edited_ledger(old, new).map(drop).expect_err(old));
        assert!(error.contains(expected_message), "{expected_message}: {error}");
    }
}

#[test]
fn parser_accepts_any_line_ending_and_no_break_spaces() {
    let format_entries = |text: &str| format!("{:?}", parse_edited_ledger(LEDGER_TEXT, text).unwrap().entries);
    for (old, new) in [("\n", "\r\n"), ("\n", "\r"), (" ", "\u{a0}")] {
        assert_eq!(format_entries(&LEDGER_TEXT.replace(old, new)), format_entries(LEDGER_TEXT), "{new:?}");
    }
}

#[test]
fn files_of_repository_ledger_exist() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut ledger = Ledger::read(Source::Disk(root.join("docs/impl_diff.md"))).unwrap();
    // A package of popdiff alone does not contain the port.
    if root.join("port").is_dir() {
        assert!(ledger.entries.iter().all(|entry| ledger.list_missing_files(entry).is_empty()));
    }
    // Inside a repository, the files of the built-in entries must exist too.
    let directory = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(directory.path().join("harness/ledger")).unwrap();
    ledger.source = Source::Disk(directory.path().join("impl_diff.md"));
    assert_eq!(ledger.list_missing_files(&ledger.entries[1]), ["port/src/collision/window.rs"]);
}
