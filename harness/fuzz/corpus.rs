//! The starts of runs: generated levels, the user's level set, and prefixes of scenarios and replays.

use std::sync::Arc;

use anyhow::{Result, ensure};
use popdiff_port::{Facing, Keys, Level, LevelNumber, LevelSet, Place, RoomId, Rules, Start};
use proptest::prelude::any;

use crate::generate::{self, Rng};
use crate::level::{LevelFiles, is_original_level};
use crate::machine::Machine;
use crate::scenario::{Case, Levels, Scenario, Simulation};

/// The maximum number of a scenario's keys that a run repeats. A later part of it starts from a saved state.
const MAX_PREFIX_LENGTH: usize = 300;
/// The maximum number of saved states of one scenario.
const MAX_SEGMENT_COUNT: usize = 256;

/// How often runs have random fixes and options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum RuleMode {
    /// No fix and no custom option
    Original,
    /// Random fixes and options in a quarter of the runs
    #[default]
    Mixed,
    /// Random fixes and options in every run
    Random,
}

/// All that runs can start from.
pub struct Corpus {
    set: Option<Arc<LevelFiles>>,
    /// The levels of `set` that differ from the original game.
    changed_levels: Vec<LevelNumber>,
    /// The segments of each scenario and replay.
    segments_by_case: Vec<Vec<Scenario>>,
    rule_mode: RuleMode,
}

/// A level with its rules, or a segment, from which several runs start.
pub(super) struct CorpusEntry {
    scenario: Scenario,
    /// The rooms to start in. Empty for a segment, whose runs start with a prefix of its keys.
    rooms: Vec<RoomId>,
    climb_starts: Vec<Start>,
}

impl Corpus {
    /// If `seed_cases` is empty, the built-in scenarios that `machine` can read are used.
    pub fn new(machine: &Machine, seed_cases: &[Case], rule_mode: RuleMode) -> Result<Self> {
        let read = |case: &Case| Scenario::read(&case.source, machine);
        let scenarios: Vec<_> = match seed_cases {
            [] => Case::built_in().iter().flat_map(read).collect(),
            cases => cases.iter().map(read).collect::<Result<_>>()?,
        };
        let scenarios = scenarios
            .into_iter()
            .filter(|it| rule_mode != RuleMode::Original || !seed_cases.is_empty() || *it.rules == Rules::ORIGINAL);
        let segments_by_case: Vec<_> = scenarios.map(split_into_segments).collect();
        ensure!(!segments_by_case.is_empty(), "there is no scenario or replay to start from");
        let levels = machine.levels.iter().flat_map(|set| set.iter_levels());
        let changed_levels =
            levels.filter(|&(number, level)| !is_original_level(number, level)).map(|it| it.0).collect();
        Ok(Self { set: machine.levels.clone(), changed_levels, segments_by_case, rule_mode })
    }

    pub(super) fn has_changed_levels(&self) -> bool {
        !self.changed_levels.is_empty()
    }

    /// Whether `scenario` starts on a level of the set that differs from the original game.
    pub(super) fn is_on_changed_level(&self, scenario: &Scenario) -> bool {
        matches!((&scenario.levels, &self.set), (Levels::Set(Some(set), _), Some(own_set)) if Arc::ptr_eq(set, own_set))
            && scenario.saved.is_none()
            && self.changed_levels.contains(&scenario.level)
    }

    /// Panics unless [`Self::has_changed_levels`].
    pub(super) fn sample_changed_entry(&self, rng: &mut Rng) -> CorpusEntry {
        let set = self.set.as_ref().expect("changed levels belong to a set");
        let entry = CorpusEntry::from_set(set, self.changed_levels[rng.sample(0..self.changed_levels.len())]);
        self.apply_rule_mode(entry, rng)
    }

    pub(super) fn sample_entry(&self, rng: &mut Rng) -> CorpusEntry {
        let entry = match (rng.sample(0..10), &self.set) {
            (0..2, _) => {
                let segments = &self.segments_by_case[rng.sample(0..self.segments_by_case.len())];
                CorpusEntry::new(segments[rng.sample(0..segments.len())].clone(), Vec::new())
            }
            (2..5, Some(set)) if set.iter_levels().next().is_some() => {
                let numbers: Vec<_> = set.iter_numbers().collect();
                CorpusEntry::from_set(set, numbers[rng.sample(0..numbers.len())])
            }
            _ => {
                let (numbered, rooms) = rng.sample(generate::create_level_strategy());
                CorpusEntry::new(Scenario::from_level(numbered.level, numbered.number, []), rooms)
            }
        };
        self.apply_rule_mode(entry, rng)
    }

    fn apply_rule_mode(&self, mut entry: CorpusEntry, rng: &mut Rng) -> CorpusEntry {
        if self.rule_mode == RuleMode::Random || self.rule_mode == RuleMode::Mixed && rng.sample(0..4) == 0 {
            let CorpusEntry { scenario, rooms, .. } = &mut entry;
            scenario.rules =
                Arc::new(rng.sample(generate::create_rules_strategy(*scenario.rules, scenario.level, rooms.clone())));
        }
        entry
    }
}

/// Splits a long `scenario` into overlapping segments. Each but the first starts from a saved state.
fn split_into_segments(scenario: Scenario) -> Vec<Scenario> {
    let interval = (MAX_PREFIX_LENGTH / 4).max(scenario.keys.len() / MAX_SEGMENT_COUNT);
    let mut segments = vec![scenario.truncate(MAX_PREFIX_LENGTH)];
    let mut simulation = Simulation::new(&scenario);
    while let Some((tick, game)) = simulation.next_frame().filter(|_| scenario.keys.len() > MAX_PREFIX_LENGTH) {
        let tick = tick as usize;
        if tick > 0 && tick.is_multiple_of(interval) && game.world.prince.is_alive() {
            let keys: Vec<_> = scenario.keys[tick..].iter().take(MAX_PREFIX_LENGTH).copied().collect();
            segments.extend(scenario.resume_from(game, keys));
        }
    }
    segments
}

impl CorpusEntry {
    /// Generates the start of one run, with the keys that precede the random ones.
    pub fn generate_prefix(&self, rng: &mut Rng) -> Scenario {
        let scenario = &self.scenario;
        let Some(level) = scenario.level(scenario.level).filter(|_| !self.rooms.is_empty()) else {
            return scenario.truncate(rng.sample(0..=scenario.keys.len()));
        };
        let (start, keys) = match self.climb_starts.as_slice() {
            climb_starts @ [_, ..] if rng.sample(0..4) == 0 => {
                (climb_starts[rng.sample(0..climb_starts.len())], vec![Keys::UP; rng.sample(24..48_usize)])
            }
            _ => {
                // A start in a wall or in mid-air is used only if all four candidates are such.
                let starts: [_; 4] = std::array::from_fn(|_| rng.sample(generate::create_start_strategy(&self.rooms)));
                (
                    starts.into_iter().find(|start| level.get_tile(start.place).has_floor()).unwrap_or(starts[0]),
                    Vec::new(),
                )
            }
        };
        Scenario {
            seed: rng.sample(any::<u32>()),
            keys: keys.into(),
            ..scenario.with_edited_level(|level| level.set_start(start))
        }
    }

    fn from_set(set: &Arc<LevelFiles>, number: LevelNumber) -> Self {
        let level = set.level(number).expect("the set has the level `number`");
        let levels = Levels::Set(Some(set.clone()), None);
        let rooms = RoomId::iter_all().take(level.get_room_count().max(1).into()).collect();
        let rules = Arc::new(set.get_rules());
        Self::new(Scenario { levels, rules, ..Scenario::from_level(*level, number, []) }, rooms)
    }

    fn new(scenario: Scenario, rooms: Vec<RoomId>) -> Self {
        let climb_starts =
            scenario.level(scenario.level).map_or_else(Vec::new, |level| list_climb_starts(level, &rooms));
        Self { scenario, rooms, climb_starts }
    }
}

/// Lists the starts from which the up key alone leads to the room above. Random keys rarely reach them.
fn list_climb_starts(level: &Level, rooms: &[RoomId]) -> Vec<Start> {
    let has_floor = |room, column, row| {
        Some(level.resolve_position(room, column, row))
            .is_some_and(|position| position.room.is_valid() && level.get_tile(position).has_floor())
    };
    let top_rows = rooms.iter().flat_map(|&room| Place::iter_room(room).take(10));
    let starts =
        top_rows.flat_map(|position| [Facing::LEFT, Facing::RIGHT].map(|facing| Start { place: position, facing }));
    let is_under_ledge = |&Start { place: position, facing }: &Start| {
        let (room, column) = (position.room, i32::from(position.get_column()));
        has_floor(room, column, 0) && !has_floor(room, column, -1) && has_floor(room, column + facing.to_delta_x(1), -1)
    };
    starts.filter(is_under_ledge).collect()
}
