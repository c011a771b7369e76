//! The result of a campaign, as text.

use std::fmt;

use popdiff_port::Side;

use super::summary::{describe_reference, write_details};
use crate::check::{Reference, Status};
use crate::fuzz::{Coverage, ObstacleKind, Statistics, Summary};
use crate::report::cycles::write_cycles;

/// The columns of the coverage table: a bump just after each exit, and a bump with no recent exit.
pub const EXIT_COLUMNS: [(&str, Option<Side>); 5] = [
    ("left", Some(Side::Left)),
    ("right", Some(Side::Right)),
    ("up", Some(Side::Up)),
    ("down", Some(Side::Down)),
    ("no exit", None),
];

/// Lists the cells of the coverage table that no compared frame reached.
pub fn list_unreached_bumps(coverage: &Coverage) -> Vec<String> {
    let cells = ObstacleKind::ALL.into_iter().flat_map(|obstacle| EXIT_COLUMNS.map(|column| (obstacle, column)));
    let unreached = cells.filter(|&(obstacle, (_, exit))| coverage.count_bumps(obstacle, exit) == 0);
    unreached.map(|(obstacle, (name, _))| format!("{} after {name}", obstacle.get_name())).collect()
}

fn write_coverage(f: &mut fmt::Formatter<'_>, coverage: &Coverage) -> fmt::Result {
    let mut write_row = |label: &str, cells: [String; EXIT_COLUMNS.len()]| {
        let cells = cells.map(|cell| format!("{cell:>10}")).concat();
        writeln!(f, "{}", format!("{label:<24}{cells}").trim_end())
    };
    let format_cell = |count: u64| if count == 0 { "-".to_owned() } else { count.to_string() };
    write_row("exit", EXIT_COLUMNS.map(|(name, _)| name.to_owned()))?;
    let exit_cells = EXIT_COLUMNS.map(|(_, exit)| exit.map_or_default(|side| format_cell(coverage.count_exits(side))));
    write_row("room changes", exit_cells)?;
    for obstacle in ObstacleKind::ALL {
        let label = format!("then a bump: {}", obstacle.get_name().replace("tapestry top", "tap. top"));
        write_row(&label, EXIT_COLUMNS.map(|(_, exit)| format_cell(coverage.count_bumps(obstacle, exit))))?;
    }
    writeln!(f, "reached: {} combinations of exit, frame id, obstacle and bump", coverage.count_points())?;
    match list_unreached_bumps(coverage).as_slice() {
        [] => Ok(()),
        unreached => writeln!(f, "not reached: {}", unreached.join(", ")),
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Statistics { totals, run_count, coverage, undefined_run_counts, failed_run_count, .. } = &self.statistics;
        let report = &self.report;
        write_coverage(f, coverage)?;
        for (entry, listed_run_count) in totals.count_listed_runs() {
            writeln!(f, "listed under {entry}: {listed_run_count} runs")?;
        }
        for (cause, undefined_run_count) in undefined_run_counts {
            writeln!(f, "undefined: {undefined_run_count} runs, where {cause}")?;
        }
        write_details(f, report)?;
        match report.best_reference {
            Reference::Port => writeln!(f, "reference: our port, as {}", report.reference_note)?,
            _ => writeln!(f, "reference: {}", describe_reference(report))?,
        }
        write_cycles(f, report)?;
        let verdict = match (report.status(), report.runs.len()) {
            (Status::Passed, _) => "ok".to_owned(),
            (Status::Failed, 0) => "FAILED".to_owned(),
            (Status::Failed, 1) => format!("FAILED with 1 finding from {failed_run_count} runs"),
            (Status::Failed, count) => format!("FAILED with {count} findings from {failed_run_count} runs"),
            (Status::Error, _) => "ERROR".to_owned(),
        };
        let (frame_count, seconds, seed) = (totals.frame_count, self.elapsed.as_secs_f64(), self.seed);
        let suffix = if report.is_interrupted() { ", interrupted" } else { "" };
        writeln!(f, "{verdict}: {frame_count} frames compared in {run_count} runs, {seconds:.1} s, seed {seed}{suffix}")
    }
}
