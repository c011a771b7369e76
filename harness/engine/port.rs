//! The Rust port as an engine, with any collision history.

use bytemuck::Zeroable;
use popdiff_port::collision::{History, Tagged, Window};
use popdiff_port::{Game, World};

use super::interface::{Engine, EngineError};
use super::resync::{CheckedHistory, Resynchronizer};
use crate::frame::{self, FieldSet, Frame, Values};
use crate::scenario::{Scenario, Simulation};

/// A collision history whose fields can be captured.
pub trait CaptureHistory: History + Clone {
    /// The fields of a game with this history.
    const FIELDS: FieldSet;

    /// Writes the history's own fields to `values`.
    fn capture(&self, values: &mut Values);

    /// Runs after every frame, and returns whether it changed `world`. An injected fault uses it to change state outside
    /// the history.
    fn alter_world(&self, _world: &mut World, _has_bumped: bool) -> bool {
        false
    }
}

impl CaptureHistory for Tagged {
    const FIELDS: FieldSet = FieldSet::SDLPOP;

    fn capture(&self, values: &mut Values) {
        frame::capture_tagged(self, values);
    }
}

impl CaptureHistory for Window {
    const FIELDS: FieldSet = FieldSet::WINDOW;

    fn capture(&self, values: &mut Values) {
        frame::capture_window(self, values);
    }
}

/// The port, with a collision history of type `H`.
pub struct Port<H> {
    initial_history: H,
    resync_end_tick: u32,
    run: Option<PortRun<H>>,
    values: Values,
}

struct PortRun<H> {
    scenario: Scenario,
    simulation: Simulation<CheckedHistory<H>>,
    /// `None` until tick 0 has been returned.
    resynchronizer: Option<Resynchronizer>,
}

impl<H: CaptureHistory> Port<H> {
    /// Each run starts with a clone of `history`.
    pub fn new(history: H) -> Self {
        Self { initial_history: history, resync_end_tick: 0, run: None, values: Values::zeroed() }
    }

    /// Returns the world of the current frame.
    pub fn get_world(&self) -> Option<&World> {
        self.run.as_ref()?.simulation.get_game().map(|game: &Game<_>| &game.world)
    }
}

impl<H: CaptureHistory> Engine for Port<H> {
    fn resynchronize_until(&mut self, end_tick: u32) -> bool {
        self.resync_end_tick = end_tick;
        true
    }

    fn start(&mut self, scenario: &Scenario) -> Result<FieldSet, EngineError> {
        let simulation = Simulation::with_history(scenario, CheckedHistory::new(self.initial_history.clone()));
        self.run = Some(PortRun { scenario: scenario.clone(), simulation, resynchronizer: None });
        Ok(H::FIELDS)
    }

    fn advance(&mut self) -> Result<bool, EngineError> {
        let Some(PortRun { scenario, simulation, resynchronizer }) = &mut self.run else { return Ok(false) };
        if let Some((resynchronizer, game)) = resynchronizer.as_mut().zip(simulation.get_game_mut()) {
            resynchronizer.prepare_frame(game);
        }
        let Some((tick, game)) = simulation.next_frame() else {
            simulation.check_levels()?;
            return Ok(false);
        };
        let is_altered = game.history.subject.alter_world(&mut game.world, game.bumped);
        match resynchronizer {
            Some(resynchronizer) => {
                resynchronizer.finish_frame(game, scenario.keys[tick as usize - 1], scenario, is_altered)
            }
            none => *none = Some(Resynchronizer::new(self.resync_end_tick)),
        }
        frame::capture_world(game, &mut self.values);
        game.history.subject.capture(&mut self.values);
        Ok(true)
    }

    fn get_frame(&self) -> Frame<'_> {
        match self.get_world() {
            Some(World { level, .. }) => {
                Frame { dirty_chunks: level.get_dirty_chunks(), ..Frame::new(&self.values, Some(level.as_bytes())) }
            }
            None => Frame::new(&self.values, None),
        }
    }
}
