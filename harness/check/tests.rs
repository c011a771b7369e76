//! The status of a check, with and without ledger entries.

use super::*;
use crate::compare::Outcome;
use crate::ledger::Ledger;
use crate::ledger::tests::{LEDGER_TEXT, RETREAT_SCENARIO, SEAM_SCENARIO, capture_divergence, parse_edited_ledger};
use crate::{Case, Machine};

const WRAPAROUND_SCENARIO: &str = "ledger/scan-wraps-round";

fn find_case(name: &str) -> Case {
    Case::find_built_in(name.as_ref()).unwrap()
}

fn check_scenarios(ledger: Ledger, names: &[&str]) -> Report {
    let mut check = Check::new(Machine::bare()).unwrap();
    check.ledger = ledger;
    check.run(&names.iter().map(|name| find_case(name)).collect::<Vec<_>>()).unwrap()
}

/// Stops at the first failure, so that mutation testing of the port is fast.
#[test]
fn built_in_suite_equals_recordings() {
    let mut check = Check::new(Machine::bare()).unwrap();
    let mut cases = Case::built_in();
    cases.sort_by_key(|case| {
        !["walls", "exits", "gate", "ledger"].iter().any(|directory| case.name.starts_with(directory))
    });
    for case in cases {
        let report = check.run_without_witnesses(std::slice::from_ref(&case));
        let is_listed = |run: &Run| run.get_entry().is_some() && case.name.starts_with("ledger/");
        let all_agree = report.runs.iter().all(|run| {
            matches!(run.comparison.outcome, Outcome::Completed) && run.comparison.divergences.is_empty()
                || is_listed(run)
        });
        assert!(
            all_agree
                && report.problems.first().is_none_or(|problem| problem.outcome == FrameOutcome::NoOriginalLevels),
            "{report}"
        );
    }
    assert!(check.audit_ledger().is_empty());
}

#[test]
fn listed_divergence_passes_unless_strict() {
    let mut report = check_scenarios(Ledger::built_in().unwrap(), &[RETREAT_SCENARIO, WRAPAROUND_SCENARIO]);
    let entries: Vec<_> = report.runs.iter().map(Run::get_entry).collect();
    assert_eq!((entries, report.status()), (vec![None, Some("D-2"), None, Some("D-3")], Status::Passed));
    assert_eq!(report.runs.iter().map(Run::count_uncompared_frames).collect::<Vec<_>>(), [0; 4]);
    assert_eq!(report.count_compared_frames(), 48 + 32);
    report.strict = true;
    assert_eq!(report.status(), Status::Failed);
}

#[test]
fn most_severe_outcome_determines_status() {
    let get_status = |change: &dyn Fn(&mut Report)| {
        let mut report = Check::new(Machine::bare()).unwrap().run_without_witnesses(&[find_case(SEAM_SCENARIO)]);
        change(&mut report);
        report.status()
    };
    let get_run_status = |outcome: fn(String) -> Outcome| {
        get_status(&|report| report.runs[1].comparison.outcome = outcome(String::new()))
    };
    let get_problem_status = |outcome, require_live| {
        get_status(&|report| {
            report.machine.require_live = require_live;
            report.problems.push(Problem::new(outcome, String::new(), String::new()));
        })
    };
    assert_eq!(get_status(&|_| {}), Status::Passed);
    assert_eq!(get_status(&|report| report.runs.clear()), Status::Error);
    assert_eq!(
        get_status(&|report| report.runs.iter_mut().for_each(|run| run.comparison.frame_count = 0)),
        Status::Error
    );
    assert_eq!(
        get_status(&|report| report.runs[0].comparison.divergences.push(capture_divergence(RETREAT_SCENARIO))),
        Status::Failed
    );
    assert_eq!(
        [Outcome::SubjectFailed, Outcome::ReferenceFailed, Outcome::InvalidInput].map(get_run_status),
        [Status::Failed, Status::Error, Status::Error]
    );
    let problems = [
        (FrameOutcome::NoOriginalLevels, false),
        (FrameOutcome::NoOriginalLevels, true),
        (FrameOutcome::Stale, false),
        (FrameOutcome::InvalidInput, false),
    ];
    assert_eq!(
        problems.map(|(outcome, require_live)| get_problem_status(outcome, require_live)),
        [Status::Passed, Status::Error, Status::Failed, Status::Error]
    );
}

#[test]
fn window_fails_without_d_1() {
    let (start, end) = (LEDGER_TEXT.find("## D-1").unwrap(), LEDGER_TEXT.find("## D-2").unwrap());
    let report = check_scenarios(parse_edited_ledger(&LEDGER_TEXT[start..end], "").unwrap(), &[SEAM_SCENARIO]);
    assert_eq!(
        report.runs.iter().map(|run| report.get_run_status(run)).collect::<Vec<_>>(),
        [Status::Passed, Status::Failed]
    );
}

#[test]
fn stale_entry_fails_check() {
    let edits = [
        ("subject = \"window\"", "subject = \"port\"", "stores its history as SDLPoP does"),
        ("port/src/collision/window.rs", "port/src/collision/missing.rs", "missing.rs does not exist"),
        ("\"gate-at-seam/run-from-left\"", "\"gate-at-seam/missing\"", "gate-at-seam/missing does not exist"),
        ("\"gate-at-seam/run-from-left\"", "\"ledger/scan-wraps-round\"", "differs at tick 28"),
        (RETREAT_SCENARIO, SEAM_SCENARIO, "the two sides agree"),
        ("Kid.x=54", "Kid.x=53", "`wrong` is now \"tick 39: Kid.frame=157 Kid.x=54"),
        ("bump_column < -2", "bump_column < -20", "is false"),
    ];
    for (old, new, expected_message) in edits {
        let report = check_scenarios(parse_edited_ledger(old, new).unwrap(), &[SEAM_SCENARIO]);
        let has_problem = report
            .problems
            .iter()
            .any(|problem| problem.outcome == FrameOutcome::Stale && problem.message.contains(expected_message));
        assert!(report.status() == Status::Failed && has_problem, "{expected_message}\n{report}");
    }
}
