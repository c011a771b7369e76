//! Runs a scenario on the port, with no frame capture.

use std::sync::Arc;

use popdiff_port::collision::{History, Tagged};
use popdiff_port::{Ending, Game, Keys, LevelNumber, LevelSet, Undefined};

use super::model::{MissingLevel, Scenario};

/// A scenario in progress on the port.
#[derive(Clone)]
pub struct Simulation<H = Tagged> {
    scenario: Scenario,
    /// The game after the latest frame. It is an error if the game ended while its first level was loaded.
    game: Result<Game<H>, Ending>,
    /// The tick that the next call of `next_frame` returns.
    next_tick: u32,
    ending: Option<Ending>,
}

impl Simulation {
    /// Uses the original collision history.
    pub fn new(scenario: &Scenario) -> Self {
        Self::with_history(scenario, Tagged::default())
    }
}

impl<H: History> Simulation<H> {
    pub fn with_history(scenario: &Scenario, history: H) -> Self {
        let game = scenario.create_game(history);
        Self { scenario: scenario.clone(), ending: game.as_ref().err().copied(), game, next_tick: 0 }
    }

    /// Returns the next tick and its state, from tick 0. `None` means the end of the keys or of the game.
    #[inline]
    pub fn next_frame(&mut self) -> Option<(u32, &mut Game<H>)> {
        let (game, tick) = (self.game.as_mut().ok()?, self.next_tick);
        if let Some(index) = tick.checked_sub(1)
            && let Err(ending) = game.step(*self.scenario.keys.get(index as usize)?, &self.scenario)
        {
            self.ending = Some(ending);
            return None;
        }
        self.next_tick += 1;
        Some((tick, game))
    }

    /// Advances to `tick`, which must not be in the past. `None` means that the run has no such tick.
    pub fn advance_to(&mut self, tick: u32) -> Option<&Game<H>> {
        while self.next_tick <= tick {
            self.next_frame()?;
        }
        self.get_game()
    }

    /// Returns the game after the latest frame, including a frame that ended it.
    #[inline]
    pub fn get_game(&self) -> Option<&Game<H>> {
        self.game.as_ref().ok()
    }

    #[inline]
    pub fn get_game_mut(&mut self) -> Option<&mut Game<H>> {
        self.game.as_mut().ok()
    }

    /// Returns the reason why the game has ended, if it has.
    pub fn get_ending(&self) -> Option<Ending> {
        self.ending
    }

    /// Fails if the game has ended because the scenario lacks a level with a valid number.
    pub fn check_levels(&self) -> Result<(), MissingLevel> {
        match self.ending {
            Some(Ending::MissingLevel(number)) if usize::from(number.0) < LevelNumber::COUNT => {
                Err(MissingLevel(number))
            }
            _ => Ok(()),
        }
    }
}

/// The levels that a run loads from its level set. The level of a saved state counts only after a restart.
#[derive(Debug, Default)]
pub struct LoadedLevels {
    /// In the order of their first load.
    pub numbers: Vec<LevelNumber>,
    /// The latest tick that was added.
    pub frame_count: usize,
    current: Option<LevelNumber>,
}

impl LoadedLevels {
    /// Adds the next tick of `scenario`, which is on `level`.
    pub fn add_frame(&mut self, scenario: &Scenario, level: LevelNumber) {
        let is_loaded = match self.current.replace(level) {
            None => scenario.saved.is_none(),
            Some(previous) => {
                self.frame_count += 1;
                previous != level || scenario.keys[self.frame_count - 1].contains(Keys::RESTART)
            }
        };
        if is_loaded && !self.numbers.contains(&level) {
            self.numbers.push(level);
        }
    }
}

impl Scenario {
    /// Creates the port's game at tick 0. A saved state contains its level, and needs no level set.
    pub fn create_game<H: History>(&self, history: H) -> Result<Game<H>, Ending> {
        let saved = self.saved.as_deref();
        match saved {
            Some(state) if self.level(self.level).is_none() => {
                Game::from_history(history, &state.get_level(), self.level, *self.rules, self.seed, saved)
            }
            _ => Game::from_history(history, self, self.level, *self.rules, self.seed, saved),
        }
    }

    /// Returns a copy whose `seed` continues the random numbers of its saved state, as a quickload does.
    #[must_use]
    pub fn with_saved_seed(&self) -> Self {
        let seed = self.create_game(Tagged::default()).map_or(self.seed, |game| game.predict_seed_at_keys());
        Self { seed, ..self.clone() }
    }

    /// Returns the undefined behavior of SDLPoP that the port predicts for `tick`.
    pub fn find_undefined_behavior(&self, tick: u32) -> Option<Undefined> {
        let mut simulation = Simulation::new(self);
        simulation.advance_to(tick);
        simulation.get_game()?.world.undefined
    }

    /// Runs the scenario on the port to its end.
    pub fn list_loaded_levels(&self) -> Result<LoadedLevels, MissingLevel> {
        let (mut simulation, mut levels) = (Simulation::new(self), LoadedLevels::default());
        while let Some((_, game)) = simulation.next_frame() {
            levels.add_frame(self, game.world.progress.level);
        }
        simulation.check_levels().map(|()| levels)
    }

    /// Returns the scenario that starts from the saved state of `game` and plays `keys`, if that state can be saved.
    pub fn resume_from(&self, game: &Game, keys: impl Into<Arc<[Keys]>>) -> Option<Self> {
        let saved = Some(Arc::new(game.save().ok()?));
        Some(Self { saved, seed: game.world.random.0, ..self.with_keys(keys) })
    }
}
