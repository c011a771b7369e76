//! `popdiff search`

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use indicatif::{HumanCount, ProgressBar};
use popdiff::check::{Check, RunInput, Status};
use popdiff::engine::{FaultSet, FeatureSet, SubjectKind};
use popdiff::ledger::Condition;
use popdiff::scenario::{Scenario, key_script};
use popdiff::search::{Conclusion, Goal, Limit, Limits, SearchResult, make_level_static};
use popdiff::settings::assign_option;
use popdiff::subject::SubjectSpec;
use popdiff::util::format_count;
use popdiff::{Case, Machine, MachineOptions};
use popdiff_port::Rules;

use crate::limits::{LimitOptions, show_progress};
use crate::output::{check_scenario_path, print_line};
use crate::signals::defer_signals;

#[derive(Args)]
pub struct Arguments {
    /// The scenario or replay whose keys are continued. It may have none
    path: PathBuf,
    /// A condition for the last frame, such as "Kid.room == 6". Repeat it for several
    #[arg(long, value_name = "CONDITION", required_unless_present = "differs_with", value_parser = Condition::parse_for_frame)]
    until: Vec<Condition>,
    /// A condition for every added frame
    #[arg(long = "while", value_name = "CONDITION", value_parser = Condition::parse_for_frame)]
    invariants: Vec<Condition>,
    /// A fix or an option of SDLPoP that must change what a player sees in the last frame
    #[arg(long, value_name = "OPTION=VALUE")]
    differs_with: Option<String>,
    /// Remove guards, torches, buttons, loose floors, spikes, chompers and items
    #[arg(long = "static")]
    is_static: bool,
    /// Keep at most this many positions at each depth. The keys may then not be the shortest
    #[arg(long, value_name = "N")]
    beam: Option<NonZero<usize>>,
    /// The scenario to write
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// Replace existing files
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    limits: LimitOptions,
}

/// Returns `rules` with the assignment `text`.
fn change_rules(rules: Rules, text: &str) -> Result<Rules> {
    let (name, value) = text.split_once('=').context("expected OPTION=VALUE")?;
    let changed = assign_option(rules, name.trim(), value.trim())?;
    ensure!(changed != rules, "the scenario has that value already, or the option does not affect the game's logic");
    Ok(changed)
}

/// Compares `port` with the live SDLPoP on each of `scenarios`.
fn confirm_scenarios(machine: Machine, scenarios: impl Iterator<Item = Scenario>) -> Result<()> {
    let mut check = Check::from_specs(machine, &[SubjectSpec::new(SubjectKind::Port)], FaultSet::empty())?;
    for scenario in scenarios {
        for run in check.run_scenario(RunInput::new(&scenario)) {
            ensure!(
                check.get_run_status(&run) == Status::Passed,
                "SDLPoP does not confirm the keys: {}",
                run.format_headline()
            );
        }
    }
    Ok(())
}

pub fn run_command(arguments: Arguments, options: MachineOptions) -> Result<Conclusion> {
    let Arguments { path, until, invariants, differs_with, is_static, beam, out, force, limits } = arguments;
    check_scenario_path(&out, force)?;
    let machine = Machine::from_options(options)?;
    let mut start = Scenario::read_prefix(&Case::from_path(&path).source, &machine)?;
    if is_static {
        ensure!(start.saved.is_none(), "--static cannot change the level of a saved state");
        start = start.with_edited_level(|level| make_level_static(level, FeatureSet::empty()));
    }
    let other_rules =
        differs_with.map(|text| change_rules(*start.rules, &text).context("--differs-with")).transpose()?;
    let (goal, bar) = (Goal { final_conditions: until, invariants, other_rules }, ProgressBar::new_spinner());
    let limits = Limits { beam_width: beam.map(NonZero::get), ..limits.to_limits() };
    let result = goal.search_keys(&start, &limits, &|statistics, memory| show_progress(&bar, "", statistics, memory));
    bar.finish_and_clear();

    let SearchResult { scenario, statistics } = result?;
    let (state_count, depth) = (HumanCount(statistics.state_count), statistics.depth);
    let Some(scenario) = scenario else {
        return match statistics.limit {
            None => print_line(format!("no keys reach the goal: all {state_count} states were visited"))
                .map(|()| Conclusion::Decided(Status::Failed)),
            Some(limit) => print_line(format!(
                "INCONCLUSIVE: {limit} ended the search at depth {depth}, after {state_count} states"
            ))
            .map(|()| Conclusion::Inconclusive),
        };
    };
    let confirmation = if machine.sdlpop.is_ok() {
        let other = other_rules.map(|rules| Scenario { rules: rules.into(), ..scenario.clone() });
        confirm_scenarios(machine, std::iter::once(scenario.clone()).chain(other))?;
        "confirmed on SDLPoP"
    } else {
        "not confirmed, as there is no SDLPoP"
    };
    let files = scenario.prepare_json_files(&out, None)?;
    defer_signals(|_| files.write(force))?;
    let keys = &scenario.keys[start.keys.len()..];
    let claim = if statistics.limit == Some(Limit::Beam) { "which may not be the shortest" } else { "the shortest" };
    print_line(format!(
        "found {}, {claim}: {}",
        format_count(keys.len() as u64, "frame"),
        key_script::format_keys(keys)
    ))?;
    print_line(format!("wrote {} after {state_count} states, {confirmation}", out.display()))?;
    Ok(Conclusion::Decided(Status::Passed))
}
