//! Collision cases that no recording reaches.

use crate::character::DeathTimer;
use crate::collision::tests::{generate_in_range, generate_level};
use crate::collision::{Contact, ScanRow, Slot, Tagged};
use crate::geometry::{Facing, TILE_MID_X, get_column_x};
use crate::level::{Level, Place, RoomId, Tile};
use crate::random::Random;
use crate::rules::Rules;
use crate::sequence::FrameId;
use crate::state::World;
use crate::undefined::Undefined;

#[test]
fn scan_is_undefined_if_it_reads_outside_level() {
    let (random, mut undefined_count) = (&mut Random(2), 0);
    for _ in 0..3000 {
        let mut world = World::new(Rules::ORIGINAL, 0);
        (*world.level.get_level_mut(), world.has_out_of_range_links) = (generate_level(random), true);
        let (room, row) = (RoomId([1, 2, 77][usize::from(random.generate_up_to(2))]), generate_in_range(random, 0, 2));
        let x = get_column_x(generate_in_range(random, -3, 10)).unwrap() + TILE_MID_X;
        (
            world.active_char.room,
            world.active_char.row,
            world.collision_box.collision_left,
            world.collision_box.collision_right,
        ) = (room, row as i8, x, x + 9);

        let (mut history, mut expected_world) = (Tagged::default(), world);
        world.check_collisions(&mut history);
        for (col, other) in history.columns.iter().flat_map(|col| ScanRow::ALL.map(|other| (col, other))) {
            expected_world.get_tile(room, col, row + other.get_offset());
        }
        assert_eq!(world.undefined, expected_world.undefined, "{:?} of row {row} in {room:?}", history.columns);
        undefined_count += usize::from(world.undefined == Some(Undefined::ReadOutsideLevel));
    }
    assert!((500..2500).contains(&undefined_count), "{undefined_count}");
}

/// Whether a new left edge in column 5 bumps a kid in `row`, with `tile` in `tile_row` of that column.
fn is_bumped(row: i8, tile_row: u8, tile: Tile) -> bool {
    let mut world = World::new(Rules::ORIGINAL, 0);
    *world.level.get_level_mut() = Level::empty();
    // The other rows have open gates, which do not block.
    for other in 0..3 {
        world.level.get_level_mut().put(Place::at(RoomId(1), other, 5), Tile::Gate, 188);
    }
    world.level.get_level_mut().put(Place::at(RoomId(1), tile_row, 5), tile, 0);
    (world.drawn_room, world.active_char.room, world.active_char.row, world.active_char.x) =
        (RoomId(1), RoomId(1), row, 140);
    (world.active_char.death_timer, world.active_char.direction, world.active_char.frame) =
        (DeathTimer::ALIVE, Facing::RIGHT, FrameId::STANDING);
    world.set_char_collision();
    world.check_bumped(Contact { left_edge: Some(Slot { room: 1, col: 5 }), right_edge: None })
}

#[test]
fn offscreen_bump_wraps_row() {
    for (row, tile_row) in [(-1, 2), (1, 1), (3, 0)] {
        assert_eq!([0, 1, 2].map(|other| is_bumped(row, other, Tile::Gate)), [0, 1, 2].map(|other| other == tile_row));
    }
    assert!(!is_bumped(1, 1, Tile::Potion));
}
