//! Every file under `scenarios/` is a test: the comparison, and a snapshot of each subject's events.

mod support;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use libtest_mimic::Trial;
use popdiff::check::{Check, FrameOutcome, Report, Status};
use popdiff::compare::{Divergence, Outcome};
use popdiff::engine::{Fault, FaultSet, SubjectKind};
use popdiff::report::{Event, EventKind, list_errors, list_events};
use popdiff::subject::SubjectSpec;
use popdiff::{Case, Machine};
use support::{
    TestResult, create_trial, get_machine, get_repository_root, list_files, matches_snapshot, open_engine, pass_test,
    run_trials, skip_test,
};

fn main() {
    let cases = Case::find_all(&[get_repository_root().join("scenarios")]);
    let mut trials: Vec<Trial> =
        cases.into_iter().map(|case| create_trial(get_case_name(&case), move || check_scenario(&case))).collect();
    trials.push(create_trial("no_snapshot_or_recording_is_unreferenced", no_snapshot_or_recording_is_unreferenced));
    trials.push(create_trial("accepted_snapshot_changes_no_verdict", accepted_snapshot_changes_no_verdict));
    run_trials(trials);
}

fn get_case_name(case: &Case) -> String {
    let path = case.source.get_path().strip_prefix(get_repository_root().join("scenarios")).unwrap();
    path.with_extension("").to_str().unwrap().replace('\\', "/")
}

fn get_snapshot_path(case: &Case, subject: SubjectKind) -> PathBuf {
    get_repository_root().join(format!("snapshots/events/{}.{}.snap", get_case_name(case), subject.get_name()))
}

thread_local! {
    /// Starting SDLPoP is slower than running a scenario, so each thread reuses its checks.
    static CHECKS: RefCell<Vec<Check>> = {
        let offline_machine = Machine { sdlpop: Machine::bare().sdlpop, ..get_machine() };
        let machines = [Some(offline_machine), get_machine().sdlpop.is_ok().then(get_machine)];
        machines.into_iter().flatten().map(|machine| Check::new(machine).unwrap()).collect::<Vec<_>>().into()
    };
}

/// Compares with the recording, and with the live SDLPoP if there is one.
fn check_scenario(case: &Case) -> TestResult {
    // Only a built-in case is skipped if the original levels are missing.
    let built_in = Case::find_built_in(Path::new(&get_case_name(case))).expect("build.rs embeds every scenario");
    assert!(case.get_recording_source().exists(), "{0} has no recording; run `popdiff record {0}`", case.source);
    let reports: Vec<Report> = CHECKS.with_borrow_mut(|checks| {
        checks.iter_mut().map(|check| check.run_without_witnesses(std::slice::from_ref(&built_in))).collect()
    });
    if let Some(problem) = reports[0].problems.iter().find(|problem| problem.outcome == FrameOutcome::NoOriginalLevels)
    {
        assert!(!get_machine().require_live, "{}, but POPDIFF_REQUIRE_LIVE is set", problem.message);
        return skip_test(&problem.message);
    }

    // Both snapshots are compared before the verdict, so that insta writes the pending ones in any case.
    let [port, window] = SubjectSpec::DEFAULT_KINDS.map(|subject| list_subject_events(&reports[0], subject));
    let texts =
        [(SubjectKind::Port, format_events(&port)), (SubjectKind::Window, format_event_differences(&port, &window))];
    let mismatches = texts.iter().filter(|(subject, text)| !matches_snapshot(&get_snapshot_path(case, *subject), text));
    decide_outcome(&reports, mismatches.count())
}

/// Fails for a report that does not pass, and otherwise for `changed_count` snapshots that differ.
fn decide_outcome(reports: &[Report], changed_count: usize) -> TestResult {
    for report in reports {
        if report.status() != Status::Passed {
            return Err(format!("{}\n{report}", list_errors(report).join("\n")).into());
        }
        assert!(report.runs.iter().all(|run| matches!(run.comparison.outcome, Outcome::Completed)), "{report}");
    }
    if changed_count > 0 {
        return Err("the event snapshots differ; review them with `cargo insta review`".into());
    }
    pass_test()
}

fn accepted_snapshot_changes_no_verdict() -> TestResult {
    let case = Case::find_built_in(Path::new("gate-at-seam/run-from-left")).unwrap();
    let run_case = |faults| {
        [Check::from_specs(Machine::bare(), &[], faults).unwrap().run_without_witnesses(std::slice::from_ref(&case))]
    };
    assert!(
        decide_outcome(&run_case(FaultSet::empty()), 0).is_ok()
            && decide_outcome(&run_case(FaultSet::empty()), 1).is_err()
    );
    let failure = decide_outcome(&run_case(Fault::ForgetAtSideExit.into()), 0).err().unwrap();
    assert!(failure.message().unwrap().contains("window differs at tick"));
    pass_test()
}

/// Lists the events of `subject`, plus a `Listed` event at a divergence that matches a ledger entry.
fn list_subject_events(report: &Report, subject: SubjectKind) -> Vec<Event> {
    let run = report.runs.iter().find(|run| run.subject.kind == subject);
    let run = run.unwrap_or_else(|| panic!("{}\n{report}", list_errors(report).join("\n")));
    let mut events = list_events(&run.scenario, open_engine(subject, None).as_mut()).unwrap();
    if let Some(Divergence { tick, entry: Some(entry), .. }) = run.get_divergence() {
        let listed = Event { tick: *tick, kind: EventKind::Listed, detail: entry.clone() };
        events.insert(events.partition_point(|event| event.tick < listed.tick), listed);
    }
    events
}

fn format_events(events: &[Event]) -> String {
    events.iter().fold("tick  event\n".to_owned(), |text, event| format!("{text}{event}\n"))
}

/// Formats the events of `window` as a diff against those of `port`, so that a change to the shared logic changes
/// only the snapshot of `port`.
fn format_event_differences(port: &[Event], window: &[Event]) -> String {
    let removed = port.iter().filter(|event| !window.contains(event)).map(|event| ("lacks", event));
    let added = window.iter().filter(|event| !port.contains(event)).map(|event| ("adds ", event));
    let mut lines: Vec<_> = removed.chain(added).collect();
    lines.sort_by_key(|(_, event)| event.tick);
    lines.iter().fold("the events of port\n".to_owned(), |text, (prefix, event)| format!("{text}{prefix} {event}\n"))
}

fn no_snapshot_or_recording_is_unreferenced() -> TestResult {
    let cases = Case::find_all(&[get_repository_root().join("scenarios")]);
    let list_case_files = |case: &Case| {
        [
            case.get_recording_source().get_path().to_owned(),
            get_snapshot_path(case, SubjectKind::Port),
            get_snapshot_path(case, SubjectKind::Window),
        ]
    };
    let expected: BTreeSet<_> = cases.iter().flat_map(list_case_files).collect();
    let files = ["snapshots/events", "snapshots/recordings"]
        .into_iter()
        .flat_map(|directory| list_files(&get_repository_root().join(directory)));
    let unreferenced: Vec<_> = files
        .filter(|file| !expected.contains(file) && file.extension().is_none_or(|extension| extension != "new"))
        .collect();
    assert!(unreferenced.is_empty(), "files that belong to no scenario: {unreferenced:#?}");
    pass_test()
}
