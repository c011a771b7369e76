//! Builds the test suites, and renders them with `template.xml`.

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;

use crate::check::{FrameOutcome, Problem, Report, Run, Status};
use crate::report::text::divergence::DivergenceText;
use crate::report::text::summary::{describe_reference, format_compared_total, group_runs_by_subject, list_errors};
use crate::util::{escape_control_characters, escape_multiline_text};

/// The prefix of every JUnit report, which identifies a file that a new report may replace.
pub const SIGNATURE: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"popdiff\">";

/// Each variant except `Passed` is serialized as the name of its XML element.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum TestOutcome {
    Passed,
    Skipped,
    Failure,
    Error,
}

impl From<Status> for TestOutcome {
    fn from(status: Status) -> Self {
        match status {
            Status::Passed => Self::Passed,
            Status::Failed => Self::Failure,
            Status::Error => Self::Error,
        }
    }
}

#[derive(Serialize)]
struct TestCase {
    name: String,
    outcome: TestOutcome,
    /// The `message` attribute of the outcome's element.
    message: String,
    /// The content of the outcome's element, or of `system-out` for a passed test.
    text: String,
}

#[derive(Serialize)]
struct TestSuite {
    name: String,
    tests: Vec<TestCase>,
}

impl TestCase {
    fn from_run(report: &Report, run: &Run) -> Self {
        let (outcome, headline) = (TestOutcome::from(report.get_run_status(run)), run.format_headline());
        let text = match (outcome, run.get_outcomes()) {
            (TestOutcome::Failure, _) => {
                format!("{}\n{}", escape_multiline_text(&headline), DivergenceText { report, run })
            }
            (_, outcomes) if outcomes == FrameOutcome::Compared => String::new(),
            _ => escape_multiline_text(&headline),
        };
        Self {
            name: escape_control_characters(&run.case.name),
            outcome,
            message: escape_control_characters(&headline),
            text,
        }
    }

    fn from_problem(report: &Report, problem: &Problem) -> Self {
        let outcome = match report.get_outcome_status(problem.outcome) {
            Status::Passed => TestOutcome::Skipped,
            status => status.into(),
        };
        Self {
            name: escape_control_characters(&problem.about),
            outcome,
            message: escape_control_characters(&problem.message),
            text: escape_multiline_text(&problem.message),
        }
    }
}

/// Renders `report` as an XML document.
pub fn render_report(report: &Report) -> Result<String> {
    let notes: Vec<_> = report.notes.iter().map(|note| escape_control_characters(note)).collect();
    let context = context! {
        suites => Serde(build_suites(report)),
        notes => Serde(notes),
        reference => escape_control_characters(&describe_reference(report)),
    };
    Ok(Environment::new().render_named_str("template.xml", include_str!("template.xml"), context)?)
}

fn build_suites(report: &Report) -> Vec<TestSuite> {
    let mut suites = Vec::new();
    for (subject, runs) in group_runs_by_subject(report) {
        let tests = runs.into_iter().map(|run| TestCase::from_run(report, run)).collect();
        suites.push(TestSuite { name: escape_control_characters(&subject.to_string()), tests });
    }
    let mut setup_tests: Vec<_> =
        report.problems.iter().map(|problem| TestCase::from_problem(report, problem)).collect();
    // A check that compared nothing has no test with an error, and must not look like a pass.
    let mut tests = suites.iter().flat_map(|suite| &suite.tests).chain(&setup_tests);
    if report.status() == Status::Error && !tests.any(|test| test.outcome == TestOutcome::Error) {
        let (name, message) = ("check".to_owned(), list_errors(report).join("; "));
        setup_tests.push(TestCase { name, outcome: TestOutcome::Error, message, text: String::new() });
    }
    // A campaign keeps only its findings, so one without findings becomes a single passed test.
    if report.campaign_totals.is_some() && report.runs.is_empty() && report.status() == Status::Passed {
        let (name, text) = ("campaign".to_owned(), format_compared_total(report));
        let test = TestCase { name, outcome: TestOutcome::Passed, message: String::new(), text };
        suites.push(TestSuite { name: "fuzz".to_owned(), tests: vec![test] });
    }
    if !setup_tests.is_empty() {
        suites.push(TestSuite { name: "setup".to_owned(), tests: setup_tests });
    }
    suites
}
