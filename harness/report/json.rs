//! A report as JSON. `docs/reports.md` specifies it.

use serde_json::{Map, Value, json};

use super::cycles::encode_cycles;
use super::diagnosis::command::format_command;
use super::diagnosis::divergence::{diagnose_run, find_closest_entry, get_keys_until, get_stored_fields};
use super::text::campaign::{EXIT_COLUMNS, list_unreached_bumps};
use super::text::summary::describe_group;
use super::view::labels::list_level_differences;
use crate::check::{Failure, FailureGroup, FrameOutcome, Problem, Report, Run};
use crate::compare::{Divergence, Outcome, OwnedFrame};
use crate::frame::Field;
use crate::fuzz::{ObstacleKind, Statistics, Summary};
use crate::ledger::{DERIVED_VALUES, DerivedValue, format_wrong_output};
use crate::scenario::key_script;
use crate::search::{Conclusion, SeamResult, VerificationSummary};

/// Encodes the result of a check or a shrink.
pub fn encode_report(report: &Report) -> Value {
    let failures = report.runs.iter().flat_map(Failure::list_all);
    let divergences =
        failures.filter_map(|failure| Some(encode_divergence(report, &failure.to_run(), failure.divergence?)));
    json!({
        "status": report.status(),
        "interrupted": report.is_interrupted(),
        "reference": report.get_weakest_reference(),
        "frames": report.count_compared_frames(),
        "frames_requested": report.count_frames().get_total(),
        "frame_outcomes": report.count_frames(),
        "cycles": encode_cycles(report),
        "groups": report.group_failures().iter().map(encode_group).collect::<Value>(),
        "divergences": divergences.collect::<Value>(),
        "runs": report.runs.iter().map(encode_run).collect::<Value>(),
        "problems": report.problems.iter().map(encode_problem).collect::<Value>(),
        "notes": report.notes,
    })
}

/// Encodes the report of a campaign, with the additional key `campaign`.
pub fn encode_campaign(summary: &Summary) -> Value {
    let Statistics { totals, run_count, failed_run_count, coverage, undefined_run_counts, .. } = &summary.statistics;
    let count_bumps = |obstacle| {
        let counts = EXIT_COLUMNS.map(|(name, exit)| (name.to_owned(), coverage.count_bumps(obstacle, exit).into()));
        (ObstacleKind::get_name(obstacle).to_owned(), Map::from_iter(counts).into())
    };
    let mut object = encode_report(&summary.report);
    object["campaign"] = json!({
        "seed": summary.seed,
        "interrupted": summary.report.is_interrupted(),
        "runs": run_count,
        "runs_by_level": summary.statistics.run_counts_by_level,
        "failed_runs": failed_run_count,
        "listed": totals.count_listed_runs(),
        "undefined": undefined_run_counts,
        "room_changes": coverage.count_room_changes(),
        "combinations": coverage.count_points(),
        "bumps": Map::from_iter(ObstacleKind::ALL.map(count_bumps)),
        "not_reached": list_unreached_bumps(coverage),
    });
    object
}

/// Encodes the result of a verification.
pub fn encode_verification(summary: &VerificationSummary) -> Value {
    let encode_seam = |SeamResult { level, seam, statistics, entries, has_failure }: &SeamResult| {
        let mut object = json!(statistics);
        (object["level"], object["rooms"], object["vertical"]) =
            (json!(level.0), json!(seam.rooms), json!(seam.is_vertical));
        (object["entries"], object["failed"]) = (json!(entries), json!(has_failure));
        object
    };
    let (mut object, statistics) = (encode_report(&summary.report), summary.seams.iter().map(|it| it.statistics));
    if summary.conclusion == Conclusion::Inconclusive {
        object["status"] = json!("inconclusive");
    }
    object["complete"] = json!(summary.is_complete());
    object["state_count"] = json!(statistics.clone().map(|it| it.state_count).sum::<u64>());
    object["transition_count"] = json!(statistics.clone().map(|it| it.transition_count).sum::<u64>());
    object["depth"] = json!(statistics.map(|it| it.depth).max());
    object["live_path_count"] = json!(summary.live_path_count);
    object["assumptions"] = json!(summary.assumptions.list_sentences());
    object["seams"] = summary.seams.iter().map(encode_seam).collect();
    object
}

fn encode_group(group: &FailureGroup) -> Value {
    json!({
        "subject": group.key.subject.to_string(),
        "count": group.count,
        "scenario": group.example.run.case.name,
        "tick": group.example.get_tick(),
        "visible": group.example.is_visible(),
        "description": describe_group(group),
    })
}

/// Encodes the value of each ledger term that is not a field.
fn encode_terms(divergence: &Divergence) -> Map<String, Value> {
    let encode_term = |term: &DerivedValue| match term.get_value_name(divergence) {
        Some(name) => name.into(),
        None => term.get_value(divergence).into(),
    };
    DERIVED_VALUES.iter().map(|term| (term.name.to_owned(), encode_term(term))).collect()
}

fn encode_problem(problem: &Problem) -> Value {
    let kind = match problem.outcome {
        FrameOutcome::MissingFeature | FrameOutcome::NoOriginalLevels => json!("skipped"),
        FrameOutcome::InvalidInput => json!("bad_input"),
        outcome => json!(outcome),
    };
    json!({
        "kind": kind,
        "about": problem.about,
        "message": problem.message,
        "subject": problem.subject.as_ref().map(ToString::to_string),
        "frames_not_compared": problem.frame_count,
    })
}

fn encode_run(run: &Run) -> Value {
    json!({
        "scenario": run.case.name,
        "subject": run.subject.to_string(),
        "reference": run.reference,
        "frames": run.comparison.frame_count,
        "frames_not_compared": run.count_uncompared_frames(),
        "frame_outcomes": run.count_frames(),
        "fields_not_compared": run.get_uncompared_fields().list_names(),
        "stopped_by": run.get_missing_feature().map(|feature| feature.to_string()),
        "level_edited": run.is_level_edited,
        "mapping": run.mapping,
        "end": match run.comparison.outcome {
            Outcome::ReferenceFailed(_) => "reference_failed",
            Outcome::SubjectFailed(_) => "subject_failed",
            Outcome::InvalidInput(_) => "unplayable",
            _ if run.get_divergence().is_some() => "diverged",
            _ if run.comparison.cycles.overrun.is_some() => "over_budget",
            Outcome::Undefined(_) => "undefined",
            _ => "agreed",
        },
        "message": run.format_headline(),
    })
}

fn encode_divergence(report: &Report, run: &Run, divergence: &Divergence) -> Value {
    let encode_value = |field: Field, frame: &Option<OwnedFrame>| {
        let values = &frame.as_ref()?.values;
        Some(field.get_integer(values).map_or_else(|| field.format_value(values).into(), Value::from))
    };
    let closest_entry = find_closest_entry(report, run).filter(|_| divergence.entry.is_none());
    let values = divergence.fields.iter().map(|field| {
        let expected = encode_value(field, &divergence.reference);
        let actual = encode_value(field, &divergence.subject).filter(|_| get_stored_fields(run).contains(field));
        (field.get_name().to_owned(), json!({ "reference": expected, "subject": actual }))
    });
    json!({
        "scenario": run.case.name,
        "subject": run.subject.to_string(),
        "tick": divergence.tick,
        "fields": divergence.fields.list_names(),
        "entry": divergence.entry,
        "terms": encode_terms(divergence),
        "values": values.collect::<Map<_, _>>(),
        "level": list_level_differences(divergence),
        "keys": key_script::format_keys(get_keys_until(run, divergence.tick)),
        "cause": diagnose_run(run).sentences.join(" "),
        "closest": closest_entry.map(|(entry, conditions)| json!({ "entry": entry.id, "objections": conditions })),
        "wrong": format_wrong_output(divergence),
        "command": format_command(report, run),
    })
}
