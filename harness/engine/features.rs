//! The features that an unfinished port may lack, and the first tick at which a scenario needs one.

use std::fmt;
use std::sync::Arc;

use clap::ValueEnum;
use enumset::{EnumSet, EnumSetType};
use popdiff_port::{Action, Keys, Level, LevelNumber, Place, RoomId, Rules, Tile, World};

use crate::level::NumberedLevel;
use crate::scenario::{Levels, Scenario, Simulation};

/// A part of the game that a subject may not implement.
#[derive(Debug, PartialOrd, Ord, EnumSetType, ValueEnum)]
pub enum Feature {
    /// Any character other than the kid
    Guards,
    /// Chompers
    Chompers,
    /// Spikes
    Spikes,
    /// Loose floors
    Loose,
    /// Gates
    Gates,
    /// Buttons
    Buttons,
    /// Level doors
    Doors,
    /// Potions, and the sword on the floor
    Items,
    /// Mirrors
    Mirrors,
    /// Torches, which consume random numbers
    Torches,
    /// A fall of the kid
    Falls,
    /// The death of the kid
    Deaths,
    /// An exit from the first room
    Rooms,
    /// The key that restarts the level
    Restarts,
    /// The transition to the next level
    Levels,
    /// The special events of levels 0, 3 to 8 and 12 to 15
    Story,
    /// SDLPoP's fixes and custom options
    Options,
    /// A start from a saved state, as in every replay
    Saves,
}

pub type FeatureSet = EnumSet<Feature>;

impl Feature {
    fn from_tile(tile: Tile) -> Option<Self> {
        Some(match tile {
            Tile::Chomper => Self::Chompers,
            Tile::Spikes => Self::Spikes,
            Tile::Loose => Self::Loose,
            Tile::Gate => Self::Gates,
            Tile::Opener | Tile::Closer | Tile::StuckButton => Self::Buttons,
            Tile::Door | Tile::DoorRight => Self::Doors,
            Tile::Potion | Tile::Sword => Self::Items,
            Tile::Mirror => Self::Mirrors,
            Tile::Torch | Tile::TorchWithDebris => Self::Torches,
            _ => return None,
        })
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.to_possible_value().expect("no variant is skipped").get_name())
    }
}

/// The first tick of a run that needs a missing feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FeatureUse {
    pub tick: u32,
    pub feature: Feature,
}

impl FeatureUse {
    /// Returns the number of frames that can be played before `tick`.
    pub fn count_playable_frames(self) -> usize {
        self.tick.saturating_sub(1) as usize
    }
}

/// Returns the frames of `scenario` before `first_use`, or all of them if it is `None`.
pub fn truncate_before_use(scenario: &Scenario, first_use: Option<FeatureUse>) -> Scenario {
    scenario.truncate(first_use.map_or(usize::MAX, FeatureUse::count_playable_frames))
}

/// Returns the features of the tiles that can affect a frame: those in the drawn room, near the kid, or animated.
fn get_active_tile_features(world: &World) -> FeatureSet {
    let (level, kid) = (&world.level, world.prince);
    let (column, row) = (i32::from(kid.col), i32::from(kid.row));
    let near_kid = (row - 1..=row + 1)
        .flat_map(|row| (column - 3..=column + 3).map(move |column| level.resolve_position(kid.room, column, row)));
    let positions =
        Place::iter_room(world.drawn_room).chain(near_kid).chain(world.trobs.iter().map(|trob| trob.position));
    let positions = positions.filter(|position| position.room != RoomId::NONE);
    positions.filter_map(|position| Feature::from_tile(level.get_tile(position))).collect()
}

fn has_special_events(level: LevelNumber) -> bool {
    !matches!(level.0, 1 | 2 | 9..=11)
}

/// Runs `scenario` on the port to find the first tick that needs one of `features`.
pub fn find_first_use(features: FeatureSet, scenario: &Scenario) -> Option<FeatureUse> {
    let is_needed_to_start = |feature: &Feature| match feature {
        Feature::Options => *scenario.rules != Rules::ORIGINAL,
        Feature::Saves => scenario.saved.is_some(),
        _ => false,
    };
    if let Some(feature) = features.iter().find(is_needed_to_start) {
        return Some(FeatureUse { tick: 0, feature });
    }
    let features = features - Feature::Options - Feature::Saves;
    if features.is_empty() {
        return None;
    }

    let has_tile_feature = Tile::ALL.into_iter().filter_map(Feature::from_tile).any(|it| features.contains(it));
    let mut simulation = Simulation::new(scenario);
    let (first_room, first_level) =
        simulation.get_game().map(|game| (game.world.drawn_room, game.world.progress.level))?;
    while let Some((tick, game)) = simulation.next_frame() {
        let world = &game.world;
        let tile_features = if has_tile_feature { get_active_tile_features(world) } else { FeatureSet::empty() };
        let is_used = |&feature: &Feature| match feature {
            Feature::Guards => world.guard.is_present(),
            Feature::Falls => matches!(world.prince.action, Action::Dropping | Action::Falling),
            Feature::Deaths => !world.prince.is_alive(),
            Feature::Rooms => world.drawn_room != first_room || world.prince.room != first_room,
            Feature::Restarts => tick > 0 && scenario.keys[tick as usize - 1].contains(Keys::RESTART),
            Feature::Levels => world.progress.level != first_level,
            Feature::Story => has_special_events(world.progress.level),
            _ => tile_features.contains(feature),
        };
        if let Some(feature) = features.iter().find(is_used) {
            return Some(FeatureUse { tick, feature });
        }
    }
    None
}

/// Removes `features` from `scenario` where that is possible, and truncates it before the first remaining use.
/// `None` means that no frame is left.
pub fn restrict_scenario(features: FeatureSet, mut scenario: Scenario) -> Option<Scenario> {
    if features.is_empty() {
        return Some(scenario);
    }
    if features.contains(Feature::Options) && scenario.saved.is_none() {
        scenario.rules = Arc::default();
    }
    if features.contains(Feature::Restarts) {
        let remove_restart =
            |&keys: &Keys| if keys.contains(Keys::RESTART) { keys.difference(Keys::RESTART) } else { keys };
        scenario.keys = scenario.keys.iter().map(remove_restart).collect();
    }
    // A finding refers to a level of a set by its number, so only a single level can be edited.
    if let (Levels::Single(level), None) = (&mut scenario.levels, &scenario.saved) {
        remove_from_level(features, Arc::make_mut(level));
        if features.contains(Feature::Story) && has_special_events(scenario.level) {
            scenario.level = NumberedLevel::DEFAULT_NUMBER;
        }
    }
    match find_first_use(features, &scenario).map(FeatureUse::count_playable_frames) {
        None => Some(scenario),
        Some(0) => None,
        Some(frame_count) => Some(scenario.truncate(frame_count)),
    }
}

/// Returns `scenario` without the tiles and guards of `features` in its first level, if that postpones `first_use`.
pub fn remove_from_first_level(features: FeatureSet, scenario: &Scenario, first_use: FeatureUse) -> Option<Scenario> {
    // A saved state contains its level, with the animations and the guard that depend on it.
    let edited =
        scenario.saved.is_none().then(|| scenario.with_edited_level(|level| remove_from_level(features, level)))?;
    let frame_count = find_first_use(features, &edited).map_or(usize::MAX, FeatureUse::count_playable_frames);
    (frame_count > first_use.count_playable_frames()).then_some(edited)
}

/// Replaces the tiles of `features` by floor, and removes the guards if `features` has them.
pub fn remove_from_level(features: FeatureSet, level: &mut Level) {
    for room in RoomId::iter_all() {
        for position in Place::iter_room(room) {
            if Feature::from_tile(level.get_tile(position)).is_some_and(|feature| features.contains(feature)) {
                level.put(position, Tile::Floor, 0);
            }
        }
        if features.contains(Feature::Guards) && level.get_guard_spawn(room).is_occupied() {
            level.set_guard_spawn(room, Level::empty().get_guard_spawn(room));
        }
    }
}
