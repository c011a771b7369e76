//! The T-states of the subjects, as text and as JSON.

use std::fmt;

use serde_json::{Value, json};

use crate::check::{CycleTotals, Report, WorstFrame};
use crate::engine::{Profile, SubjectId};
use crate::util::escape_control_characters;

/// Lists the subjects that count T-states, in the order of the command line.
fn list_cycles(report: &Report) -> Vec<(&SubjectId, CycleTotals, WorstFrame)> {
    let mut totals = report.get_totals();
    let subjects = report.subjects.iter().filter_map(|spec| {
        let mut cycles = totals.subjects.remove(&spec.id)?.cycles;
        let worst = cycles.worst.take()?;
        Some((&spec.id, cycles, worst))
    });
    subjects.collect()
}

/// Writes the mean and the worst frame of each subject, and its profile.
pub fn write_cycles(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    let subjects = list_cycles(report);
    for (subject, cycles, WorstFrame { cost, scenario_name, .. }) in &subjects {
        let (mean, max, tick) = (cycles.get_mean(), cost.cycles, cost.tick);
        let line =
            format!("{subject}: T-states a frame: mean {mean:.0}, worst {max} at tick {tick} of {scenario_name}");
        writeln!(f, "{}", escape_control_characters(&line))?;
        cycles.profile.iter().try_for_each(|profile| write_profile(f, profile, cycles.frame_count))?;
    }
    if !subjects.is_empty() {
        writeln!(f, "note: Wait states and interrupts are not counted")?;
    }
    Ok(())
}

fn write_profile(f: &mut fmt::Formatter<'_>, profile: &Profile, frame_count: u64) -> fmt::Result {
    let total: u64 = profile.functions.values().sum();
    writeln!(f, "  {:<32}{:>14}{:>10}{:>10}", "function", "own T-states", "a frame", "share")?;
    for (name, cycles) in profile.list_functions() {
        let (mean, share) = (cycles as f64 / frame_count.max(1) as f64, 100.0 * cycles as f64 / total as f64);
        writeln!(f, "  {:<32}{cycles:>14}{mean:>10.1}{share:>8.1} %", escape_control_characters(name))?;
    }
    writeln!(f, "  {:<32}{:>14}{:>10}{:>10}", "call by popdiff", "count", "mean", "worst")?;
    for (name, cycles) in &profile.entry_points {
        writeln!(f, "  {name:<32}{:>14}{:>10.1}{:>10}", cycles.call_count, cycles.get_mean(), cycles.max)?;
    }
    Ok(())
}

/// Encodes the value of the key `cycles`.
pub fn encode_cycles(report: &Report) -> Value {
    let encode_subject = |(subject, cycles, worst): (&SubjectId, CycleTotals, WorstFrame)| {
        let mut object = json!({
            "subject": subject.to_string(),
            "mean": cycles.get_mean(),
            "max": worst.cost.cycles,
            "scenario": worst.scenario_name,
            "tick": worst.cost.tick,
        });
        if let Some(profile) = &cycles.profile {
            let functions = profile.list_functions().into_iter();
            object["functions"] = functions.map(|(name, total)| json!({ "function": name, "total": total })).collect();
            let calls = profile.entry_points.iter().map(|(name, cycles)| {
                json!({ "routine": name, "count": cycles.call_count, "mean": cycles.get_mean(), "max": cycles.max })
            });
            object["calls"] = calls.collect();
        }
        object
    };
    list_cycles(report).into_iter().map(encode_subject).collect()
}
