//! `popdiff trace`

use std::io::{BufWriter, IsTerminal, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use popdiff::check::Status;
use popdiff::engine::{CaseSelection, Engine, Fault, SubjectKind};
use popdiff::report::TextTrace;
use popdiff::scenario::Scenario;
use popdiff::subject::{Subject, SubjectSpec};
use popdiff::trace::TraceWriter;
use popdiff::{Case, Machine, MachineOptions, report};

use crate::output::{ignore_broken_pipe, print_line, print_styled_text};

#[derive(Args)]
pub struct Arguments {
    /// A scenario, a replay, or a name in the built-in suite
    path: PathBuf,
    /// The subject that plays it [default: port, or window with --fault]
    #[arg(long, value_name = "S")]
    subject: Option<SubjectSpec>,
    /// [default: text on a terminal or with --at, otherwise csv]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Render this tick, or each of FIRST-LAST, and print no others
    #[arg(long, value_name = "TICKS", value_parser = parse_ticks)]
    at: Option<RangeInclusive<u32>>,
    /// Inject known bugs into `window`, separated by commas
    #[arg(long = "fault", value_name = "NAME", value_delimiter = ',', hide_possible_values = true)]
    faults: Vec<Fault>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// A line for each frame, with a diagram of the room at bumps and exits
    Text,
    /// Every field after every frame
    Csv,
    /// Bumps, room changes, falls and deaths, a line each
    Events,
}

fn parse_ticks(text: &str) -> Result<RangeInclusive<u32>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let ticks = first.trim().parse().ok().zip(last.trim().parse().ok()).filter(|(first, last)| first <= last);
    ticks.map(|(first, last)| first..=last).context("give a tick such as 39, or the first and the last such as 37-40")
}

pub fn run_command(
    Arguments { path, subject, format, at, faults }: Arguments,
    options: MachineOptions,
) -> Result<Status> {
    let is_interactive = at.is_some() || std::io::stdout().is_terminal();
    let format = format.unwrap_or(if is_interactive { Format::Text } else { Format::Csv });
    ensure!(at.is_none() || format == Format::Text, "--at needs --format text");
    let (machine, case) = (Machine::from_options(options)?, Case::from_path(&path));
    let scenario = Scenario::read(&case.source, &machine)?;
    let default_kind = if faults.is_empty() { SubjectKind::Port } else { SubjectKind::Window };
    let spec = subject.unwrap_or(SubjectSpec::new(default_kind));
    let engine = &mut *Subject::open_all(&[spec], &machine, faults.into_iter().collect())?.remove(0).engine;
    let mut print_trace = || {
        engine.select_case(CaseSelection { case: &case, is_only_case: true, is_recording_reserved: false })?;
        match format {
            Format::Text => print_text_trace(&scenario, engine, at.clone()),
            Format::Csv => ignore_broken_pipe(print_csv_trace(&scenario, engine)),
            Format::Events => report::list_events(&scenario, engine)?.iter().try_for_each(print_line),
        }?;
        engine.shut_down()
    };
    print_trace().context(case.name.clone())?;
    Ok(Status::Passed)
}

fn print_text_trace(scenario: &Scenario, engine: &mut dyn Engine, ticks: Option<RangeInclusive<u32>>) -> Result<()> {
    let first_tick = ticks.as_ref().map_or(0, |ticks| *ticks.start());
    let trace = TextTrace::from_engine(scenario, engine, ticks);
    print_styled_text(&trace)?;
    trace.error.map_or(Ok(()), Err)?;
    let last_tick = trace.last_tick.unwrap_or(0);
    ensure!(first_tick <= last_tick, "there is no tick {first_tick}, as the run ends at tick {last_tick}");
    Ok(())
}

fn print_csv_trace(scenario: &Scenario, engine: &mut dyn Engine) -> Result<()> {
    let mut output = BufWriter::new(std::io::stdout().lock());
    let mut writer = TraceWriter::new(&mut output, engine.start(scenario)?)?;
    for tick in 0.. {
        if !engine.advance().with_context(|| format!("at tick {tick}"))? {
            break;
        }
        writer.write_frame(engine.get_frame())?;
    }
    Ok(output.flush()?)
}
