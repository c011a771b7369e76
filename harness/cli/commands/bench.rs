//! `popdiff bench`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use popdiff::check::Status;
use popdiff::scenario::Scenario;
use popdiff::{Case, Machine, MachineOptions, bench};

use crate::options::parse_seconds;
use crate::output::{print_line, print_text};

#[derive(Args)]
pub struct Arguments {
    /// Scenarios, replays or directories of them [default: 300 runs of random keys]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The duration of the measurement
    #[arg(long, value_name = "N", default_value = "3", value_parser = parse_seconds)]
    seconds: Duration,
    /// The seed of the random keys
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Print one JSON object instead of the text
    #[arg(long)]
    json: bool,
}

pub fn run_command(Arguments { paths, seconds, seed, json }: Arguments, options: MachineOptions) -> Result<Status> {
    let machine = Machine::from_options(options)?;
    let scenarios = match paths.as_slice() {
        [] => bench::generate_runs(&machine, seed, 300)?,
        paths => {
            Case::find_all(paths).iter().map(|case| Scenario::read(&case.source, &machine)).collect::<Result<_>>()?
        }
    };
    let speeds = bench::measure_speeds(&machine, &scenarios, seconds)?;
    if json {
        print_text(format!("{:#}\n", serde_json::to_value(speeds)?))?;
        return Ok(Status::Passed);
    }
    for (name, speed) in [
        ("port_fps", Some(speeds.port_fps)),
        ("clone_and_step_fps", Some(speeds.clone_and_step_fps)),
        ("sdlpop_fps", speeds.sdlpop_fps),
        ("compared_fps", Some(speeds.compared_fps)),
    ] {
        let text = match (speed, speeds.sdlpop_fps) {
            (Some(speed), Some(baseline)) => format!("{speed:>10}  {:>5.2} × SDLPoP", speed as f64 / baseline as f64),
            (Some(speed), None) => format!("{speed:>10}"),
            (None, _) => format!("{:>10}  as {}", "skipped", machine.sdlpop.clone().err().unwrap_or_default()),
        };
        print_line(format_args!("{name:<18} {text}"))?;
    }
    let sides = if speeds.sdlpop_fps.is_some() { "port with SDLPoP" } else { "window with port" };
    let (frame_count, run_count) = (speeds.frame_count, scenarios.len());
    print_line(format_args!("the best pass over {frame_count} frames in {run_count} runs, comparing {sides}"))?;
    if cfg!(debug_assertions) {
        print_line("note: this is not a release build, and is several times slower than one")?;
    }
    Ok(Status::Passed)
}
