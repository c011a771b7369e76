//! The seams of a level, the region around one, and the static level on which it is verified.

use std::collections::BTreeSet;
use std::fmt;

use popdiff_port::geometry::{COLUMN_COUNT, ROW_COUNT};
use popdiff_port::{Facing, Level, LevelNumber, Place, RoomId, Side, Start, Tile};

use crate::engine::{Feature, FeatureSet, remove_from_level};
use crate::scenario::Scenario;

/// The number under which a static level is played. It has no special event.
const STATIC_LEVEL_NUMBER: LevelNumber = LevelNumber(2);

/// The boundary between two linked rooms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seam {
    /// The left and the right room, or the upper and the lower one.
    pub rooms: [u8; 2],
    pub is_vertical: bool,
}

impl fmt::Display for Seam {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}{}", self.rooms[0], self.rooms[1], if self.is_vertical { " (vertical)" } else { "" })
    }
}

/// What a verification changes in a level, and how far from a seam it looks.
#[derive(Clone, Debug)]
pub struct Assumptions {
    /// The number of columns on each side of a seam between a left and a right room.
    pub radius: u8,
    /// The features of [`Assumptions::DYNAMIC_FEATURES`] that stay.
    pub kept_features: FeatureSet,
    /// The heights at which all gates are tried, from 0 for closed to 188 for open. If empty, they are as in the level.
    pub gate_heights: Vec<u8>,
}

impl Default for Assumptions {
    fn default() -> Self {
        Self { radius: 4, kept_features: FeatureSet::empty(), gate_heights: Vec::new() }
    }
}

impl Assumptions {
    /// The features that a static level does not have.
    pub const DYNAMIC_FEATURES: FeatureSet = enumset::enum_set!(
        Feature::Guards
            | Feature::Torches
            | Feature::Buttons
            | Feature::Loose
            | Feature::Spikes
            | Feature::Chompers
            | Feature::Items
    );

    /// Returns one sentence for each assumption.
    pub fn list_sentences(&self) -> Vec<String> {
        let removed: Vec<_> = (Self::DYNAMIC_FEATURES - self.kept_features).iter().map(|it| it.to_string()).collect();
        let heights: Vec<_> = self.gate_heights.iter().map(u8::to_string).collect();
        let gates = if heights.is_empty() {
            "as in the level".to_owned()
        } else {
            format!("at height {}", heights.join(" or "))
        };
        let removal =
            (!removed.is_empty()).then(|| format!("The level has no {}. Their tiles are floor.", removed.join(", ")));
        let sentences = [
            format!(
                "The kid stays within {} columns of a seam, or in the two rows beside a vertical one.",
                self.radius
            ),
            format!("Gates start {gates}."),
            "No special event occurs, the time does not run out, and the level is not restarted.".to_owned(),
            "A path ends when the kid dies, and in a frame for which SDLPoP's behavior is undefined.".to_owned(),
        ];
        sentences.into_iter().chain(removal).collect()
    }
}

/// Removes from `level` what moves or changes, except `kept_features`.
pub fn make_level_static(level: &mut Level, kept_features: FeatureSet) {
    remove_from_level(Assumptions::DYNAMIC_FEATURES - kept_features, level);
}

impl Seam {
    /// Lists the seams between the rooms that links connect to the start of `level`.
    pub fn list_all(level: &Level) -> Vec<Self> {
        let (mut seams, mut rooms, mut index) = (BTreeSet::new(), vec![level.get_start().place.room], 0);
        while let Some(&room) = rooms.get(index).filter(|room| room.is_valid()) {
            index += 1;
            for (side, other) in Side::ALL.map(|side| (side, level.get_neighbor(room, side))) {
                if other.is_valid() {
                    let pair =
                        if matches!(side, Side::Right | Side::Down) { [room.0, other.0] } else { [other.0, room.0] };
                    seams.insert(Self { rooms: pair, is_vertical: matches!(side, Side::Up | Side::Down) });
                    if !rooms.contains(&other) {
                        rooms.push(other);
                    }
                }
            }
        }
        seams.into_iter().collect()
    }

    /// Whether a position is in the region. `row` and `column` are relative to `room`, and may be outside it.
    pub(super) fn contains_position(self, radius: u8, room: RoomId, row: i32, column: i32) -> bool {
        let (offset, room_size, radius) =
            if self.is_vertical { (row, ROW_COUNT, 1) } else { (column, COLUMN_COUNT, radius.into()) };
        let mut offsets = self.rooms.into_iter().zip([offset - room_size, offset]);
        offsets.any(|(seam_room, offset)| seam_room == room.0 && (-radius..radius).contains(&offset))
    }

    /// Returns a scenario with no keys for each tile of the region that has a floor, each direction and each gate height.
    pub(super) fn list_starts(self, level: &Level, assumptions: &Assumptions) -> Vec<Scenario> {
        let mut level = *level;
        make_level_static(&mut level, assumptions.kept_features);
        let positions =
            BTreeSet::from(self.rooms).into_iter().flat_map(|room| Place::iter_room(RoomId(room))).filter(|&it| {
                let is_inside =
                    self.contains_position(assumptions.radius, it.room, it.get_row().into(), it.get_column().into());
                is_inside && level.get_tile(it).has_floor() && level.get_tile(it) != Tile::Wall
            });
        let scenarios = positions
            .flat_map(|place| [Facing::LEFT, Facing::RIGHT].map(|facing| Start { place, facing }))
            .map(|start| {
                Scenario::from_level(level, STATIC_LEVEL_NUMBER, []).with_edited_level(|level| level.set_start(start))
            });
        match &assumptions.gate_heights[..] {
            [] => scenarios.collect(),
            heights => scenarios
                .flat_map(|it| heights.iter().filter_map(move |&height| set_gate_heights(&it, height)))
                .collect(),
        }
    }
}

/// A level file has only open and closed gates, so the result starts from a saved state.
fn set_gate_heights(scenario: &Scenario, height: u8) -> Option<Scenario> {
    let mut game: popdiff_port::Game = scenario.create_game(Default::default()).ok()?;
    let level = game.world.level.get_level_mut();
    for position in RoomId::iter_all().flat_map(Place::iter_room) {
        if level.get_tile(position) == Tile::Gate {
            level.set_modifier(position, height);
        }
    }
    scenario.resume_from(&game, [])
}
