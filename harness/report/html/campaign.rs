//! The statistics of a campaign, as the variables of `assets/campaign.html`.

use serde_json::{Value, json};

use crate::check::FrameOutcome;
use crate::fuzz::{ObstacleKind, Summary};
use crate::report::text::campaign::EXIT_COLUMNS;
use crate::report::text::summary::describe_group;
use crate::util::escape_control_characters;

pub fn encode_campaign(summary: &Summary) -> Value {
    let statistics = &summary.statistics;
    let subjects = statistics.totals.subjects.iter().map(|(subject, totals)| {
        json!({
            "name": escape_control_characters(&subject.to_string()),
            "run_count": totals.run_count,
            "listed_run_count": totals.listed_run_count,
            "frame_count": totals.frame_counts.get_count(FrameOutcome::Compared),
        })
    });
    let groups = summary.report.group_failures();
    let causes = groups.iter().map(|group| (group.count, escape_control_characters(&describe_group(group))));
    json!({
        "seed": summary.seed,
        "seconds": format!("{:.1}", summary.elapsed.as_secs_f64()),
        "is_interrupted": summary.report.is_interrupted(),
        "frame_count": statistics.totals.frame_count,
        "run_count": statistics.run_count,
        "failed_run_count": statistics.failed_run_count,
        "finding_count": summary.report.runs.len(),
        "undefined_run_count": statistics.undefined_run_counts.values().sum::<u64>(),
        "undefined_causes": Vec::from_iter(&statistics.undefined_run_counts),
        "listed_entries": Vec::from_iter(statistics.totals.count_listed_runs()),
        "causes": Vec::from_iter(causes),
        "subjects": Vec::from_iter(subjects),
        "point_count": statistics.coverage.count_points(),
        "exits": EXIT_COLUMNS.map(|(name, _)| name),
        "coverage": encode_coverage(summary),
    })
}

/// Encodes the rows of the coverage table. The `intensity` of a cell is from 0 to 100, on a logarithmic scale.
fn encode_coverage(summary: &Summary) -> Value {
    let coverage = &summary.statistics.coverage;
    let exit_counts = EXIT_COLUMNS.map(|(_, exit)| exit.map(|side| coverage.count_exits(side)));
    let mut rows = vec![("room changes".to_owned(), exit_counts)];
    rows.extend(ObstacleKind::ALL.map(|obstacle| {
        let counts = EXIT_COLUMNS.map(|(_, exit)| Some(coverage.count_bumps(obstacle, exit)));
        (format!("then a bump: {}", obstacle.get_name()), counts)
    }));
    let max_count = rows.iter().flat_map(|(_, counts)| counts).flatten().fold(1, |max, &count| count.max(max));
    let encode_cell = |count: u64| {
        let intensity = 100.0 * (count as f64).ln_1p() / (max_count as f64).ln_1p();
        json!({ "count": count, "intensity": intensity.round() as u8 })
    };
    rows.iter()
        .map(|(label, counts)| json!({ "label": label, "cells": counts.map(|it| it.map(encode_cell)) }))
        .collect()
}
