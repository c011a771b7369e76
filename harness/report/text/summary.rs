//! The text of a whole report: its errors, failures, skipped cases and totals.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use super::divergence::DivergenceText;
use crate::check::{FailureGroup, FrameOutcome, Reference, Report, Run, Status};
use crate::compare::{Divergence, Outcome};
use crate::engine::SubjectId;
use crate::frame::FieldSet;
use crate::report::cycles::write_cycles;
use crate::report::style::{ERROR, SUCCESS, Styler, WARNING};
use crate::util::{escape_control_characters, escape_multiline_text, format_count, format_truncated_list};

/// The maximum number of runs that are listed for one ledger entry, or for one cause of undefined behavior.
const MAX_GROUP_RUN_COUNT: usize = 3;
/// The maximum number of scenarios that one error message names.
const MAX_ERROR_NAME_COUNT: usize = 10;

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_details(f, self)?;
        write_totals(f, self)
    }
}

/// Returns the error messages of `report`, for standard error. The text of the report does not contain them.
pub fn list_errors(report: &Report) -> Vec<String> {
    // The problems of one subject with one message, such as a missing trace, become one line.
    let (mut errors, mut names_by_message) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for problem in report.problems.iter().filter(|problem| report.get_outcome_status(problem.outcome) == Status::Error)
    {
        let (name, message) = (problem.about.as_str(), problem.message.clone());
        match problem.outcome {
            FrameOutcome::NoOriginalLevels => {
                names_by_message.entry(message + ", and nothing may be skipped").or_default().push(name);
            }
            _ if problem.subject.is_some() => names_by_message.entry(message).or_default().push(name),
            _ => errors.push(message),
        }
    }
    for (message, names) in names_by_message {
        errors.push(format!("{}: {message}", format_truncated_list(&names, MAX_ERROR_NAME_COUNT)));
    }
    errors.extend(
        iter_runs_with_status(report, Status::Error).map(|run| format!("{}: {}", run.case.name, run.format_headline())),
    );
    errors.dedup();
    if errors.is_empty() && report.status() == Status::Error {
        errors.push("nothing was compared".to_owned());
    }
    errors
}

/// Describes the weakest reference of `report`, and why no stronger one was used.
pub fn describe_reference(report: &Report) -> String {
    match (report.get_weakest_reference(), report.best_reference) {
        (Reference::Live, _) => format!("live, {}", report.reference_note),
        (Reference::Recorded, Reference::Live) => "recordings of SDLPoP, which is not its own reference".to_owned(),
        (Reference::Recorded, _) => format!("recordings of SDLPoP, as {}", report.reference_note),
        (Reference::Port, _) => format!("our port where there is no recording, as {}", report.reference_note),
    }
}

/// Formats the number of compared frames and scenarios.
pub fn format_compared_total(report: &Report) -> String {
    let scope = match report.campaign_totals {
        Some(_) => "a campaign".to_owned(),
        None => format_count(report.group_runs_by_case().count() as u64, "scenario"),
    };
    format!("{} compared in {scope}", format_count(report.count_compared_frames(), "frame"))
}

/// Describes the fields that `run` did not compare. Returns `None` if it compared all fields or none.
pub fn describe_uncompared_fields(run: &Run) -> Option<String> {
    // The fields of an unmapped history are already reported as a divergence.
    let differing_fields = run.get_divergence().map_or_default(|divergence| divergence.fields);
    let names = run.get_uncompared_fields().difference(differing_fields).list_names();
    let field_count = FieldSet::SDLPOP.iter().count();
    (1..field_count)
        .contains(&names.len())
        .then(|| format!("{} of {field_count} fields ({})", names.len(), format_truncated_list(&names, 3)))
}

/// Groups the runs of `report` by subject, in the order of each subject's first run.
pub fn group_runs_by_subject(report: &Report) -> Vec<(&SubjectId, Vec<&Run>)> {
    let mut groups: Vec<(&SubjectId, Vec<&Run>)> = Vec::new();
    for run in &report.runs {
        match groups.iter_mut().find(|(subject, _)| **subject == run.subject) {
            Some((_, runs)) => runs.push(run),
            None => groups.push((&run.subject, vec![run])),
        }
    }
    groups
}

fn iter_runs_with_status(report: &Report, status: Status) -> impl Iterator<Item = &Run> + Clone {
    report.runs.iter().filter(move |run| report.get_run_status(run) == status)
}

fn format_run_line(run: &Run) -> String {
    format!("{}: {}", escape_control_characters(&run.case.name), escape_multiline_text(&run.format_headline()))
}

/// Writes the listed, undefined and failed runs, and the problems that are not errors.
pub fn write_details(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    write_accepted_differences(f, report)?;
    write_problems(f, report)?;
    write_failures(f, report)
}

/// Writes one line for each group of failures, and then the details of the first group, so that they stay on screen.
fn write_failures(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    let (groups, label) = (report.group_failures(), Styler::new(f).apply_style(ERROR, "FAILED"));
    let Some(run) = groups.first().map(|group| group.example.to_run()) else { return Ok(()) };
    for group in &groups {
        let (count, name) = (format_count(group.count, "run"), escape_control_characters(&group.example.run.case.name));
        let (sentence, tick) = (escape_control_characters(&describe_group(group)), group.example.get_tick());
        writeln!(f, "{label}  {count}: {sentence}. Shortest: {name}, tick {tick}")?;
    }
    writeln!(f, "\n{label}  {}", format_run_line(&run))?;
    DivergenceText { report, run: &run }.fmt(f)?;
    writeln!(f)
}

/// Describes the cause of `group` in one sentence.
pub fn describe_group(FailureGroup { key, example, .. }: &FailureGroup) -> String {
    let subject = &key.subject;
    match (example.divergence, &key.entry, &example.run.comparison.outcome) {
        (Some(_), Some(entry), _) => format!("{subject} differs as {entry} says, which --strict rejects"),
        (Some(divergence), None, _) if divergence.is_visible => format!("{subject} {}", divergence.signature),
        (Some(divergence), None, _) => {
            format!("{subject} {}, with no visible effect in that frame", divergence.signature)
        }
        _ if let Some(overrun) = example.overrun => {
            format!("{subject} exceeds the budget of {} T-states", overrun.budget)
        }
        (None, _, Outcome::SubjectFailed(reason)) => {
            format!("{subject} fails: {}", reason.lines().next().unwrap_or_default())
        }
        (None, ..) => format!("{subject} fails"),
    }
}

/// Writes the passed runs that have a listed divergence or ended at undefined behavior.
fn write_accepted_differences(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    let mut runs_by_reason = BTreeMap::<_, Vec<_>>::new();
    for run in iter_runs_with_status(report, Status::Passed) {
        let reason = match (&run.comparison.outcome, run.get_entry()) {
            (_, Some(entry)) => ("listed", entry),
            (Outcome::Undefined(cause), _) => ("undefined", cause.get_description()),
            _ => continue,
        };
        runs_by_reason.entry(reason).or_default().push(run);
    }
    for ((label, _), runs) in runs_by_reason {
        let label = Styler::new(f).apply_style(WARNING, label);
        runs.iter().take(MAX_GROUP_RUN_COUNT).try_for_each(|run| writeln!(f, "{label}  {}", format_run_line(run)))?;
        if runs.len() > MAX_GROUP_RUN_COUNT {
            writeln!(f, "{label}  and {} more for the same reason", runs.len() - MAX_GROUP_RUN_COUNT)?;
        }
    }
    Ok(())
}

/// Writes the problems that are not errors, and the notes.
pub fn write_problems(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    let (styler, mut skipped_names_by_message) = (Styler::new(f), BTreeMap::<_, Vec<_>>::new());
    for problem in &report.problems {
        let (name, message) = (escape_control_characters(&problem.about), escape_multiline_text(&problem.message));
        match (report.get_outcome_status(problem.outcome), problem.outcome) {
            (_, FrameOutcome::Stale) => writeln!(f, "{}  {name}: {message}", styler.apply_style(ERROR, "STALE"))?,
            (Status::Failed, _) => writeln!(f, "{}  {name}: {message}", styler.apply_style(ERROR, "FAILED"))?,
            (Status::Passed, _) => skipped_names_by_message.entry(message).or_default().push(name),
            (Status::Error, _) => {}
        }
    }
    for (message, mut names) in skipped_names_by_message {
        names.dedup();
        let suffix = if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
        writeln!(f, "{}  {}{suffix}: {message}", styler.apply_style(WARNING, "skipped"), names[0])?;
    }
    report.notes.iter().try_for_each(|note| writeln!(f, "note: {}", escape_multiline_text(note)))
}

/// Writes the reference, the totals of each subject, and the status.
pub fn write_totals(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    writeln!(f, "reference: {}", escape_multiline_text(&describe_reference(report)))?;
    for (subject, runs) in group_runs_by_subject(report) {
        write_subject_totals(f, subject, &runs)?;
    }
    write_cycles(f, report)?;
    let (style, label) = match report.status() {
        Status::Passed => (SUCCESS, "ok"),
        Status::Failed => (ERROR, "FAILED"),
        Status::Error => (ERROR, "ERROR"),
    };
    writeln!(f, "{}: {}", Styler::new(f).apply_style(style, label), format_compared_total(report))
}

/// Returns the sort index and the label under which `run` is counted in the totals.
fn get_run_category(run: &Run) -> (u8, String) {
    match (&run.comparison.outcome, run.get_divergence(), &run.mapping) {
        (Outcome::ReferenceFailed(_) | Outcome::InvalidInput(_), ..) => (4, "could not finish".to_owned()),
        (Outcome::SubjectFailed(_), ..) | (_, Some(Divergence { entry: None, .. }), _) => (3, "failed".to_owned()),
        _ if run.comparison.cycles.overrun.is_some() => (3, "over the budget".to_owned()),
        (_, Some(Divergence { entry: Some(entry), .. }), _) => (1, format!("listed under {entry}")),
        (Outcome::Undefined(_), ..) => (2, "undefined".to_owned()),
        (_, None, None) => (0, "agreed".to_owned()),
        (_, None, Some(mapping)) => (0, format!("agreed through {mapping}")),
    }
}

fn count_occurrences<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, u32> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

fn write_subject_totals(f: &mut fmt::Formatter<'_>, subject: &SubjectId, runs: &[&Run]) -> fmt::Result {
    let run_counts = count_occurrences(runs.iter().copied().map(get_run_category));
    let mut parts: Vec<_> =
        run_counts.into_iter().map(|((_, label), run_count)| format!("{run_count} {label}")).collect();
    let uncompared_frame_count: u64 = runs.iter().copied().map(Run::count_uncompared_frames).sum();
    if uncompared_frame_count > 0 {
        parts.push(format!("{} not compared", format_count(uncompared_frame_count, "frame")));
    }
    writeln!(f, "{}", escape_control_characters(&format!("{subject}: {}", parts.join(", "))))?;

    // The notes already list the fields that a user's port omits.
    if !subject.kind.is_external() {
        for (fields, run_count) in count_occurrences(runs.iter().copied().filter_map(describe_uncompared_fields)) {
            writeln!(f, "  not compared in {}: {fields}", format_count(run_count, "run"))?;
        }
    }
    Ok(())
}
