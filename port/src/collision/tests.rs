//! Properties that no recording can test: the SIMD scan against single tile lookups, and the window between scans.

extern crate std;

use std::vec::Vec;

use super::columns::{ColumnRange, ScanRow};
use super::flags::{CollisionBox, CollisionFlags, get_wall_edges};
use super::history::History;
use super::scan::Scan;
use super::window::Window;
use crate::geometry::{Side, TILE_WIDTH};
use crate::level::{Level, RoomId, Tile};
use crate::random::Random;

pub(crate) fn generate_in_range(random: &mut Random, low: i32, high: i32) -> i32 {
    low + i32::from(u16::from_le_bytes([random.generate_up_to(255), random.generate_up_to(250)])) % (high - low + 1)
}

/// Returns a level of random bytes, with links to the first rooms or to rooms near the end of the level's bytes.
pub(crate) fn generate_level(random: &mut Random) -> Level {
    let mut level = Level(core::array::from_fn(|_| random.generate_up_to(255)));
    for (room, side) in RoomId::iter_all().flat_map(|room| Side::ALL.map(|side| (room, side))) {
        level.set_neighbor(room, side, RoomId([0, 1, 2, 3, 4, 76, 77, 78][usize::from(random.generate_up_to(7))]));
    }
    level
}

fn get_expected_flags(collision_box: &CollisionBox, tile: Tile, tile_x: i32) -> CollisionFlags {
    let (left, right) = get_wall_edges(tile, tile_x);
    match (left < collision_box.collision_right, right > collision_box.collision_left) {
        (true, true) => CollisionFlags::BOTH,
        (true, false) => CollisionFlags::LEFT_EDGE,
        (false, true) => CollisionFlags::RIGHT_EDGE,
        (false, false) => CollisionFlags::NONE,
    }
}

#[test]
fn for_each_column_matches_single_tile_lookups() {
    let random = &mut Random(1);
    for level in core::iter::repeat_with(|| generate_level(random)).take(20).collect::<Vec<_>>() {
        for _ in 0..500 {
            let (left, first_x, collision_left) = (
                generate_in_range(random, -13, 11),
                generate_in_range(random, 7, 251),
                generate_in_range(random, -20, 270),
            );
            let columns = ColumnRange { left: left as i8, right: generate_in_range(random, left - 3, 11) as i8 };
            // Only a scan from column −5 has tiles past x = 255, and the kid is then at a low x.
            let exceeds_x_range = first_x + columns.iter().len() as i32 * TILE_WIDTH > 255;
            let collision_right =
                (collision_left + generate_in_range(random, 0, 20)).min(if exceeds_x_range { 255 } else { i32::MAX });
            let collision_box = CollisionBox { collision_left, collision_right, ..CollisionBox::default() };
            let (room, row) = (RoomId(generate_in_range(random, 1, 4) as u8), generate_in_range(random, -1, 4));
            let scan = Scan {
                level: &level,
                level_edge_tile: Tile::Wall,
                room,
                row: row as i8,
                collision_box: &collision_box,
                columns,
                first_x,
            };

            let mut actual = Vec::new();
            scan.for_each_column(columns, |result| actual.push((result.col, result.slot, result.rooms, result.flags)));
            let expected = columns.iter().map(|col| {
                let positions = ScanRow::ALL.map(|other| level.resolve_position(room, col, row + other.get_offset()));
                let tiles = positions
                    .map(|position| if position.room == RoomId::NONE { Tile::Wall } else { level.get_tile(position) });
                let flags =
                    tiles.map(|tile| get_expected_flags(&collision_box, tile, first_x + (col - left) * TILE_WIDTH));
                (col, positions[0].get_column().into(), positions.map(|position| position.room), flags)
            });
            assert_eq!(actual, expected.collect::<Vec<_>>(), "{columns:?} of row {row}, {collision_box:?}");
            assert_eq!(actual.is_empty(), columns.is_empty());
        }
    }
}

#[test]
fn adjacent_edge_sets_no_flag() {
    let (left_edge, right_edge) = get_wall_edges(Tile::Wall, 100);
    let get_flags = |collision_left, collision_right| {
        CollisionBox { collision_left, collision_right, ..CollisionBox::default() }.get_flags(Tile::Wall, 100)
    };
    assert_eq!(
        [get_flags(0, left_edge), get_flags(0, left_edge + 1)],
        [CollisionFlags::RIGHT_EDGE, CollisionFlags::BOTH]
    );
    assert_eq!(
        [get_flags(right_edge, 200), get_flags(right_edge - 1, 200)],
        [CollisionFlags::LEFT_EDGE, CollisionFlags::BOTH]
    );
    assert!(
        get_flags(0, left_edge).intersects(CollisionFlags::RIGHT_EDGE)
            && !get_flags(0, left_edge).intersects(CollisionFlags::LEFT_EDGE)
    );
}

/// Returns a window with a different value in every slot, and bounds from `left` to `right`.
fn create_window(left: i8, right: i8) -> Window {
    let row = core::array::from_fn(|index| CollisionFlags(index as u8 + 1));
    Window { rows: [row; 3], bounds: ColumnRange { left, right }, ..Window::default() }
}

#[test]
fn exit_shifts_window_only_if_scan_reached_seam() {
    let exits =
        [(Side::Left, -2, 10), (Side::Left, -1, 10), (Side::Left, 0, 0), (Side::Right, 6, -10), (Side::Right, 5, 0)];
    for (side, left, shift) in exits.into_iter().chain([(Side::Up, -2, 0), (Side::Down, 6, 0)]) {
        let mut after = create_window(left, left + 4);
        after.exit(side);
        assert_eq!(
            (after.bounds, after.column_shift),
            (ColumnRange { left: left + shift, right: left + shift + 4 }, shift)
        );
        assert_eq!(after.rows == create_window(left, left + 4).rows, shift == 0, "{side:?} from column {left}");
    }
}

#[test]
fn overlapped_slots_merge_columns_ten_apart() {
    let mut window = create_window(-2, 11);
    for col in [-2, 8, -1, 0, 10, 11, 5] {
        window.rows[ScanRow::Current as usize][Window::get_index(col)] = CollisionFlags::BOTH;
    }
    assert_eq!(window.get_overlapped_slots(), [0, 1, 5, 8, 9].map(|slot| 1 << slot).iter().sum());
}

#[test]
fn record_writes_scanned_columns_and_their_in_room_slots() {
    let (level, collision_box) =
        (Level::empty(), CollisionBox { collision_left: 100, collision_right: 110, ..CollisionBox::default() });
    for (left, right, written) in
        [(6, 8, &[6, 7, 8][..]), (0, 1, &[0, 1]), (-2, 0, &[-2, -1, 0, 8, 9]), (9, 11, &[0, 1, 9, 10, 11])]
    {
        let (before, columns) = (create_window(0, -1), ColumnRange { left, right });
        let mut after = before;
        after.record(&Scan {
            level: &level,
            level_edge_tile: Tile::Empty,
            room: RoomId(1),
            row: 1,
            collision_box: &collision_box,
            columns,
            first_x: 0,
        });
        let is_written = |&col: &i32| after.rows[0][Window::get_index(col)] != before.rows[0][Window::get_index(col)];
        assert_eq!(Window::COLUMNS.iter().filter(is_written).collect::<Vec<_>>(), written);
    }
}
