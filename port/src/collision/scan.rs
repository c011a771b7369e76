//! The scan of three rows for the wall edges that the kid overlaps.

use core::hint::cold_path;

use wide::u8x16;

use super::columns::{ColumnRange, SLOT_COUNT, ScanRow, get_slot_index};
use super::flags::{CollisionBox, CollisionFlags};
use super::simd::{Lanes, splat_byte};
use crate::geometry::{COLUMN_COUNT, Side, TILE_WIDTH};
use crate::level::{Level, Place, RoomId, Tile};

/// The first column of the room on the left.
const FIRST_NEAR_COLUMN: i32 = -COLUMN_COUNT;

/// The input of one frame's collision scan.
#[derive(Clone, Copy, Debug)]
pub struct Scan<'a> {
    /// The level.
    pub level: &'a Level,
    /// The tile that every position in room 0 reads as.
    pub level_edge_tile: Tile,
    /// The kid's room.
    pub room: RoomId,
    /// The kid's row. SDLPoP: `collision_row`.
    #[doc(alias = "collision_row")]
    pub row: i8,
    /// The kid's collision box.
    pub collision_box: &'a CollisionBox,
    /// The columns from one left of the collision box to two right of it.
    pub columns: ColumnRange,
    /// The x of the left edge of the first column's tile.
    pub first_x: i32,
}

/// The result of a scan for one column.
#[derive(Clone, Copy, Debug)]
pub struct ColumnResult {
    /// The column on screen.
    pub col: i32,
    /// The same column in its own room, from 0 to 9.
    pub slot: usize,
    /// The room of the tile in each [`ScanRow`].
    pub rooms: [RoomId; 3],
    /// The edges that the kid overlaps in each [`ScanRow`].
    pub flags: [CollisionFlags; 3],
}

/// The result of a scan for up to ten columns, each in the lane of its slot.
pub(super) struct ColumnBatch {
    pub columns: ColumnRange,
    /// The mask of the lanes of `columns`. The other lanes of `rooms` and `flags` are unspecified.
    pub scanned_mask: Lanes,
    /// Indexed by [`ScanRow`], as is `flags`.
    pub rooms: [Lanes; 3],
    pub flags: [Lanes; 3],
}

/// For the slot of a batch's first column, the x distance from that column to each slot's tile.
const SLOT_DISTANCES: [Lanes; SLOT_COUNT] = {
    let (mut tables, mut first) = ([Lanes::ZERO; _], 0);
    while first < SLOT_COUNT {
        let (mut lanes, mut col) = ([i8::MAX; _], 0);
        while col < SLOT_COUNT {
            lanes[(first + col) % SLOT_COUNT] = col as i8 * TILE_WIDTH as i8;
            col += 1;
        }
        tables[first] = Lanes::from_array(lanes);
        first += 1;
    }
    tables
};

impl Scan<'_> {
    /// Calls `callback` for each of `columns`, which must be within the scan's, from left to right.
    #[inline(always)]
    pub fn for_each_column(&self, columns: ColumnRange, mut callback: impl FnMut(ColumnResult)) {
        self.for_each_batch(columns, |ColumnBatch { columns, rooms, flags, .. }| {
            for col in columns.iter() {
                let slot = get_slot_index(col as i8);
                let get_byte = |lanes: &Lanes| lanes.as_array()[slot] as u8;
                let (rooms, flags) =
                    (rooms.each_ref().map(get_byte).map(RoomId), flags.each_ref().map(get_byte).map(CollisionFlags));
                callback(ColumnResult { col, slot, rooms, flags });
            }
        });
    }

    /// Calls `callback` for each batch of up to ten `columns`. Only a scan whose x wraps has more than one.
    #[inline(always)]
    pub(super) fn for_each_batch(&self, mut columns: ColumnRange, mut callback: impl FnMut(ColumnBatch)) {
        while i32::from(columns.right) - i32::from(columns.left) >= COLUMN_COUNT {
            cold_path();
            callback(self.scan_full_batch(ColumnRange { right: columns.left + COLUMN_COUNT as i8 - 1, ..columns }));
            columns.left += COLUMN_COUNT as i8;
        }
        if !columns.is_empty() {
            callback(self.scan_batch(columns));
        }
    }

    #[inline(never)]
    fn scan_full_batch(self, columns: ColumnRange) -> ColumnBatch {
        self.scan_batch(columns)
    }

    /// Computes the rooms and flags of up to ten `columns` in all three rows.
    /// SDLPoP: `get_row_collision_data` (seg004).
    #[doc(alias = "get_row_collision_data")]
    #[inline(always)]
    fn scan_batch(&self, columns: ColumnRange) -> ColumnBatch {
        let (left, right) = (i32::from(columns.left), i32::from(columns.right));
        let first = get_slot_index(columns.left);
        let (mut rooms, mut tiles) = self.read_rows(left);
        let distances = SLOT_DISTANCES[first];
        let get_leading_mask = |count: i32| distances.simd_lt(splat_byte(((count - 1) * TILE_WIDTH + 1) as u8));
        let count_before_seam = COLUMN_COUNT - first as i32;
        if left + count_before_seam <= right {
            let (next_rooms, next_tiles) = self.read_rows(right);
            let is_first = get_leading_mask(count_before_seam);
            for row in 0..3 {
                rooms[row] = is_first.select(rooms[row], next_rooms[row]);
                tiles[row] = is_first.select(tiles[row], next_tiles[row]);
            }
        }
        let first_x = self.first_x + (left - i32::from(self.columns.left)) * TILE_WIDTH;
        let flag_table = self.collision_box.compute_flag_table(first_x, distances);
        let flags = [
            flag_table.get_row_flags(tiles[0]),
            flag_table.get_row_flags(tiles[1]),
            flag_table.get_row_flags(tiles[2]),
        ];
        ColumnBatch { columns, scanned_mask: get_leading_mask(right - left + 1), rooms, flags }
    }

    /// Returns the room that contains `col` and the tiles of that room, for each [`ScanRow`].
    #[inline(always)]
    fn read_rows(&self, col: i32) -> ([Lanes; 3], [Lanes; 3]) {
        let Self { level, room, row, .. } = *self;
        let get_room_beside = |room| match col {
            0..COLUMN_COUNT => room,
            _ => level.get_neighbor(room, if col < 0 { Side::Left } else { Side::Right }),
        };
        // Links are followed up first and down last, so two or three rows share one sideways lookup.
        let own_room = get_room_beside(room);
        let positions = match (row, col) {
            (0, FIRST_NEAR_COLUMN..) => {
                [(own_room, 0), (get_room_beside(level.get_neighbor(room, Side::Up)), 2), (own_room, 1)]
            }
            (1, FIRST_NEAR_COLUMN..) => [(own_room, 1), (own_room, 0), (own_room, 2)],
            (2, FIRST_NEAR_COLUMN..) => [(own_room, 2), (own_room, 1), (level.get_neighbor(own_room, Side::Down), 0)],
            _ => resolve_distant_rows(level, room, col, row),
        };
        let read_tiles = |(room, row): (RoomId, u8)| match room {
            RoomId::NONE => splat_byte(self.level_edge_tile as u8),
            _ => u8x16::from_array(level.read_bytes(Place::at(room, row, 0).get_tile_offset())).cast_signed(),
        };
        (
            positions.map(|(room, _)| splat_byte(room.0)),
            [read_tiles(positions[0]), read_tiles(positions[1]), read_tiles(positions[2])],
        )
    }
}

/// Returns the room and the row in it of each [`ScanRow`], for a kid above, below or far beside the screen.
#[cold]
fn resolve_distant_rows(level: &Level, room: RoomId, col: i32, kid_row: i8) -> [(RoomId, u8); 3] {
    ScanRow::ALL
        .map(|row| level.resolve_position(room, col, i32::from(kid_row) + row.get_offset()))
        .map(|position| (position.room, position.get_row()))
}
