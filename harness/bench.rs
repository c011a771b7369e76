//! Measures the speed of each side and of the comparison, on one core.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use popdiff_port::Game;
use popdiff_port::collision::Tagged;
use serde::Serialize;

use crate::backend::SdlpopEngine;
use crate::check::{Check, RunInput, Status};
use crate::engine::{FaultSet, SubjectKind};
use crate::fuzz::{BATCH_SIZE, Corpus, RuleMode, RunGenerator};
use crate::machine::Machine;
use crate::scenario::{Scenario, Simulation};
use crate::subject::SubjectSpec;

/// Speeds in frames per second.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Speeds {
    /// The number of frames in one pass over the scenarios.
    #[serde(rename = "frames")]
    pub frame_count: u64,
    /// `Game::step` alone.
    pub port_fps: u64,
    /// `Game::step`, with a clone of the game before each step.
    pub clone_and_step_fps: u64,
    /// SDLPoP in its worker, with only the rendering that its logic needs. `None` without SDLPoP.
    pub sdlpop_fps: Option<u64>,
    /// Both sides and the comparison of every field, including the start of each run, by the wall clock.
    pub compared_fps: u64,
}

/// Generates `run_count` runs as the fuzzer does, under the original rules. The kid is alive in nearly every frame.
pub fn generate_runs(machine: &Machine, seed: u64, run_count: usize) -> Result<Vec<Scenario>> {
    let corpus = Corpus::new(machine, &[], RuleMode::Original)?;
    let mut generator = RunGenerator::new(&corpus, seed, 0);
    let runs = std::iter::repeat_with(|| generator.generate_batch(&Some)).flatten().flatten().map(|run| run.scenario);
    // Undefined behavior may crash SDLPoP, and the start of a new worker would be measured.
    Ok(runs.filter(|run| !run.keys.is_empty() && !has_undefined_behavior(run)).take(run_count).collect())
}

fn has_undefined_behavior(scenario: &Scenario) -> bool {
    let mut simulation = Simulation::new(scenario);
    std::iter::from_fn(|| simulation.next_frame().map(|(tick, game)| tick > 0 && game.world.undefined.is_some()))
        .any(|is_undefined| is_undefined)
}

/// Plays `scenario` from `initial_game`, and calls `before_step` before each frame. Returns the frame count.
#[inline]
fn play_scenario(initial_game: &Game, scenario: &Scenario, mut before_step: impl FnMut(&Game)) -> u64 {
    let mut game = *initial_game;
    let frames = scenario.keys.iter().take_while(|&&keys| {
        before_step(&game);
        game.step(keys, scenario).is_ok()
    });
    black_box(frames.count() as u64)
}

fn measure_time(run_pass: impl FnOnce() -> Result<u64>) -> Result<(u64, Duration)> {
    let start_time = Instant::now();
    Ok((run_pass()?, start_time.elapsed()))
}

/// Alternates the measurements for about `duration`, and keeps the best pass of each, so that other load on the machine
/// affects all equally. Without SDLPoP, `window` is compared with `port`.
pub fn measure_speeds(machine: &Machine, scenarios: &[Scenario], duration: Duration) -> Result<Speeds> {
    let mut sdlpop = machine.sdlpop.is_ok().then(|| SdlpopEngine::open(machine)).transpose()?;
    let subject = SubjectSpec::new(if sdlpop.is_some() { SubjectKind::Port } else { SubjectKind::Window });
    let mut check = Check::from_specs(machine.clone(), &[subject], FaultSet::empty())?;
    let games: Vec<_> = scenarios.iter().map(|it| it.create_game(Tagged::default())).collect::<Result<_, _>>()?;
    let measure_port = |before_step: fn(&Game)| {
        measure_time(|| Ok(games.iter().zip(scenarios).map(|(game, run)| play_scenario(game, run, before_step)).sum()))
    };

    let (start_time, mut best_speeds, mut frame_count) = (Instant::now(), [0; 4], 0);
    while frame_count == 0 || start_time.elapsed() < duration {
        let passes = [
            measure_port(|_| {})?,
            measure_port(|game| _ = black_box(&{ *game }))?,
            sdlpop.as_mut().map_or(Ok((0, Duration::MAX)), |sdlpop| sdlpop.measure_time(scenarios))?,
            measure_time(|| compare_scenarios(&mut check, scenarios))?,
        ];
        frame_count = passes[0].0;
        ensure!(frame_count > 0, "there is no frame to measure");
        for (best_speed, (frame_count, time)) in best_speeds.iter_mut().zip(passes) {
            *best_speed = (*best_speed).max((frame_count as f64 / time.as_secs_f64()) as u64);
        }
    }
    let [port_fps, clone_and_step_fps, sdlpop_fps, compared_fps] = best_speeds;
    Ok(Speeds { frame_count, port_fps, clone_and_step_fps, sdlpop_fps: sdlpop.map(|_| sdlpop_fps), compared_fps })
}

fn compare_scenarios(check: &mut Check, scenarios: &[Scenario]) -> Result<u64> {
    let mut frame_count = 0;
    for batch in scenarios.chunks(BATCH_SIZE) {
        batch.iter().for_each(|scenario| check.runner.prefetch(scenario));
        for scenario in batch {
            for run in check.run_scenario(RunInput::new(scenario)) {
                let is_passed = check.get_run_status(&run) == Status::Passed;
                ensure!(is_passed, "a scenario does not pass: {}", run.format_headline());
                frame_count += u64::from(run.comparison.frame_count);
            }
        }
    }
    Ok(frame_count)
}
