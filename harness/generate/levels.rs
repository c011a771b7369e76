//! Random levels with many obstacles at their seams, and random start positions.

use popdiff_port::{DoorLink, Facing, GuardSpawn, Level, LevelNumber, Place, RoomId, Side, Start, Tile};
use proptest::array::{uniform4, uniform8, uniform30};
use proptest::collection::vec;
use proptest::prelude::*;

use super::rng::select_item;
use crate::level::NumberedLevel;

/// The candidate tiles for the two columns on each side of a seam.
const SEAM_TILES: &[Tile] = {
    use Tile::*;
    &[Wall, Wall, Gate, Gate, Gate, Tapestry, TapestryTop, Mirror, Chomper, Empty]
};
/// The candidate tiles for the other columns. They also occur at seams, less often.
const INTERIOR_TILES: &[Tile] = {
    use Tile::*;
    &[
        Empty,
        Empty,
        Empty,
        Empty,
        Floor,
        Floor,
        Loose,
        Loose,
        Loose,
        Spikes,
        Opener,
        Opener,
        Closer,
        Wall,
        Gate,
        Chomper,
        Potion,
        Potion,
        Sword,
        Torch,
        Door,
        Balcony,
        Skeleton,
        Pillar,
        BigPillarTop,
        LatticeSupport,
        Debris,
        StuckButton,
    ]
};

/// The rooms of the special events, by level number.
const EVENT_ROOMS: [&[u8]; LevelNumber::COUNT] = [
    &[24],
    &[5],
    &[],
    &[1, 3, 7, 2],
    &[4, 11],
    &[24],
    &[1],
    &[17],
    &[16],
    &[],
    &[],
    &[],
    &[15, 18, 2, 13, 23],
    &[23, 16, 3, 24],
    &[5],
    &[3, 8],
];

/// The tiles that one level uses. The floor weights are the probability of a plain floor tile, out of 256.
#[derive(Clone, Copy, Debug)]
struct TileDistribution {
    seam_tiles: [Tile; 4],
    interior_tiles: [Tile; 8],
    seam_floor_weight: u8,
    interior_floor_weight: u8,
}

/// The random input of one room: four bytes per tile, which `fill_room` decodes, and an optional guard.
type RoomSample = ([u32; 30], Option<GuardSpawn>);

/// Returns a strategy for a level of 1 to 9 rooms and the ids of those rooms. The start position is not set.
pub fn create_level_strategy() -> impl Strategy<Value = (NumberedLevel, Vec<RoomId>)> {
    let number = prop_oneof![Just(NumberedLevel::DEFAULT_NUMBER), (0..16_u16).prop_map(LevelNumber)];
    let distribution =
        (uniform4(select_item(SEAM_TILES)), uniform8(select_item(INTERIOR_TILES)), 60..230_u8, 90..250_u8).prop_map(
            |(seam_tiles, interior_tiles, seam_floor_weight, interior_floor_weight)| TileDistribution {
                seam_tiles,
                interior_tiles,
                seam_floor_weight,
                interior_floor_weight,
            },
        );
    let guard = (0..30_u8, select_item(&[Facing::LEFT, Facing::RIGHT]), 0..13_u8, 0..8_u8).prop_map(
        |(index, facing, skill, colour)| GuardSpawn {
            index,
            direction: facing,
            x: 0,
            skill,
            color: colour,
            sequence_address: 0,
        },
    );
    let rooms = vec((uniform30(any::<u32>()), proptest::option::weighted(0.25, guard)), 1..=9);
    // An overridden link leads to any generated room, to room 0 or, rarely, to a room id above 24.
    let link_overrides = prop_oneof![Just(Vec::new()), vec((any::<u8>(), select_item(&Side::ALL), any::<u8>()), 1..6)];
    (number, distribution, rooms, 1..=3_usize, link_overrides, any::<u8>()).prop_map(
        |(number, distribution, room_samples, width, link_overrides, variant_bits)| {
            let event_rooms = EVENT_ROOMS[usize::from(number.0)];
            let other_rooms = (1..).filter(|room| !event_rooms.contains(room));
            let mut rooms: Vec<_> =
                event_rooms.iter().copied().chain(other_rooms).take(room_samples.len()).map(RoomId).collect();
            rooms.rotate_left(usize::from(variant_bits >> 2) % room_samples.len());

            let mut level = Level::empty();
            // With a room count of 0 the game does not initialise the modifiers, so a gate can start at any height.
            let has_raw_modifiers = variant_bits % 4 == 0;
            level.set_room_count(if has_raw_modifiers {
                0
            } else {
                rooms.iter().map(|room| room.0).max().unwrap_or(1)
            });
            link_rooms_as_grid(&mut level, &rooms, width);
            for (room_selector, side, target_selector) in link_overrides {
                let target = if target_selector >= 250 {
                    RoomId(target_selector - 225)
                } else {
                    rooms.get(usize::from(target_selector) % (rooms.len() + 1)).copied().unwrap_or_default()
                };
                level.set_neighbor(rooms[usize::from(room_selector) % rooms.len()], side, target);
            }
            for (&room, sample) in rooms.iter().zip(&room_samples) {
                fill_room(&mut level, room, sample, distribution, has_raw_modifiers);
            }
            assign_door_links(&mut level, &rooms);
            (NumberedLevel { level, number }, rooms)
        },
    )
}

/// Returns a strategy for a start position in one of `rooms`, biased towards the columns next to a seam.
pub fn create_start_strategy(rooms: &[RoomId]) -> impl Strategy<Value = Start> {
    const COLUMNS: &[u8] = &[0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 5, 6, 7, 7, 8, 8, 8, 9, 9, 9];
    (select_item(rooms), 0..3_u8, select_item(COLUMNS), select_item(&[Facing::LEFT, Facing::RIGHT]))
        .prop_map(|(room, row, col, facing)| Start { place: Place::at(room, row, col), facing })
}

/// Links `rooms` in both directions as a grid with `width` columns, in row-major order.
fn link_rooms_as_grid(level: &mut Level, rooms: &[RoomId], width: usize) {
    for (index, &room) in rooms.iter().enumerate() {
        let right = rooms.get(index + 1).filter(|_| (index + 1) % width != 0);
        for (side, other) in [(Side::Right, right), (Side::Down, rooms.get(index + width))] {
            if let Some(&other) = other {
                level.set_neighbor(room, side, other);
                level.set_neighbor(other, side.to_opposite(), room);
            }
        }
    }
}

/// Sets the tiles and the guard of `room`. If `has_raw_modifiers`, modifiers are stored in their initialised form.
fn fill_room(
    level: &mut Level,
    room: RoomId,
    (tiles, guard): &RoomSample,
    distribution: TileDistribution,
    has_raw_modifiers: bool,
) {
    for (position, sample) in Place::iter_room(room).zip(tiles) {
        let [floor_sample, tile_selector, modifier, _] = sample.to_le_bytes();
        let (tile_selector, is_at_seam) = (usize::from(tile_selector), matches!(position.get_column(), 0 | 1 | 8 | 9));
        let tile = match (is_at_seam, floor_sample) {
            // Empty tiles in the bottom row allow vertical room exits.
            _ if position.get_row() == 2 && floor_sample > 200 && tile_selector % 2 == 0 => Tile::Empty,
            (true, _) if floor_sample < distribution.seam_floor_weight => Tile::Floor,
            (false, _) if floor_sample < distribution.interior_floor_weight => Tile::Floor,
            (true, _) if tile_selector < 160 => distribution.seam_tiles[tile_selector % 4],
            _ => distribution.interior_tiles[tile_selector % 8],
        };
        let modifier = match tile {
            Tile::Gate if has_raw_modifiers => modifier,
            Tile::Gate => modifier % 2,
            Tile::Potion if has_raw_modifiers => (modifier % 7) << 3,
            Tile::Potion => modifier % 7,
            Tile::Opener | Tile::Closer => 1 + modifier % 8,
            Tile::Balcony => modifier % 2,
            _ => 0,
        };
        level.put(position, tile, modifier);
        if tile == Tile::Loose && sample >> 24 < 16 {
            level.set_permanent_loose_floor(position);
        }
    }
    if let Some(spawn) = *guard {
        level.set_guard_spawn(room, spawn);
    }
}

/// Distributes the gates and doors of `rooms` over door links 1 to 8, in chains of two links.
fn assign_door_links(level: &mut Level, rooms: &[RoomId]) {
    let positions = rooms.iter().flat_map(|&room| Place::iter_room(room));
    let targets: Vec<_> =
        positions.filter(|&position| matches!(level.get_tile(position), Tile::Gate | Tile::Door)).collect();
    let selected_targets = targets.iter().cycle().step_by(targets.len() / 8 + 1);
    for (index, &target) in (1..=8).zip(selected_targets) {
        level.set_door_link(index, DoorLink { target, is_last: index % 2 == 0 });
    }
}
