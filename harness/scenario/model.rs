//! A scenario in memory.

use std::sync::Arc;

use popdiff_port::{Keys, Level, LevelNumber, LevelSet, Rules, SavedState};

use crate::level::LevelFiles;

/// The levels that a scenario can load.
#[derive(Clone, Debug)]
pub enum Levels {
    /// One level, which is loaded for every level number.
    Single(Arc<Level>),
    /// The level set, if one was found, and a replacement for the first level with the scenario's start position.
    Set(Option<Arc<LevelFiles>>, Option<Arc<Level>>),
}

/// The input of one run: the initial state, the rules and the keys. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub levels: Levels,
    /// The number of the first level.
    pub level: LevelNumber,
    /// A state that is restored after the first level is loaded.
    pub saved: Option<Arc<SavedState>>,
    pub seed: u32,
    pub rules: Arc<Rules>,
    /// The keys of each frame.
    pub keys: Arc<[Keys]>,
}

/// The error for a scenario that starts on a level of a level set, when no set was found.
#[derive(Debug, thiserror::Error)]
#[error(
    "the scenario needs level {} of a level set, and none was found. Give one with --levels, or SDLPoP with --sdlpop",
    .level.0
)]
pub struct NoLevels {
    pub level: LevelNumber,
    /// The number of the scenario's keys.
    pub frame_count: usize,
}

/// The error for a run that continues to a level that its level set lacks.
#[derive(Debug, thiserror::Error)]
#[error("the game loads level {}, which was not found. Give a level set that has it with --levels", .0.0)]
pub struct MissingLevel(pub LevelNumber);

impl Scenario {
    /// Plays `keys` on `level`, under the original rules and with seed 1.
    pub fn from_level(level: Level, number: LevelNumber, keys: impl Into<Arc<[Keys]>>) -> Self {
        let levels = Levels::Single(Arc::new(level));
        Self { levels, level: number, saved: None, seed: 1, rules: Arc::default(), keys: keys.into() }
    }

    /// Returns a copy with other `keys`.
    #[must_use]
    pub fn with_keys(&self, keys: impl Into<Arc<[Keys]>>) -> Self {
        Self { keys: keys.into(), ..self.clone() }
    }

    /// Returns a copy with at most `frame_count` frames.
    #[must_use]
    pub fn truncate(&self, frame_count: usize) -> Self {
        if frame_count < self.keys.len() { self.with_keys(&self.keys[..frame_count]) } else { self.clone() }
    }

    /// Returns a copy whose first level is changed by `edit`.
    #[must_use]
    pub fn with_edited_level(&self, edit: impl FnOnce(&mut Level)) -> Self {
        let mut level = self.level(self.level).copied().unwrap_or_else(Level::empty);
        edit(&mut level);
        let levels = match &self.levels {
            Levels::Single(_) => Levels::Single(Arc::new(level)),
            Levels::Set(set, _) => Levels::Set(set.clone(), Some(Arc::new(level))),
        };
        Self { levels, ..self.clone() }
    }

    /// Whether `other` has equal values, and the same levels by address.
    pub(crate) fn is_copy_of(&self, other: &Self) -> bool {
        let get_address = |scenario: &Self, number| scenario.level(LevelNumber(number)).map(std::ptr::from_ref);
        (self.level, self.seed, &self.keys, &self.rules, &self.saved)
            == (other.level, other.seed, &other.keys, &other.rules, &other.saved)
            && (0..LevelNumber::COUNT as u16).all(|number| get_address(self, number) == get_address(other, number))
    }
}

impl LevelSet for Scenario {
    fn level(&self, number: LevelNumber) -> Option<&Level> {
        match &self.levels {
            Levels::Single(level) => Some(level),
            Levels::Set(_, Some(first)) if number == self.level => Some(first),
            Levels::Set(set, _) => set.as_ref()?.level(number),
        }
    }
}
