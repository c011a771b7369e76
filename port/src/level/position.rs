//! Room numbers and tile positions.

use crate::geometry::{COLUMN_COUNT, ROW_COUNT};

/// The offset of the modifiers in a level's bytes.
const MODIFIERS_OFFSET: usize = 720;

/// A room number, from 1 to 24. The game also follows links to higher numbers, and reads the bytes at the resulting
/// offsets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoomId(pub u8);

impl RoomId {
    /// The target of a link to no room. Its tiles read as `Rules::level_edge_hit_tile`.
    pub const NONE: Self = Self(0);
    /// The highest room that a level has.
    pub const LAST: Self = Self(24);

    /// Iterates over rooms 1 to 24.
    pub fn iter_all() -> impl Iterator<Item = Self> {
        (1..=Self::LAST.0).map(Self)
    }

    /// Whether the number is from 1 to 24.
    pub const fn is_valid(self) -> bool {
        matches!(self.0, 1..=24)
    }
}

/// The position of a tile: a room and an index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    /// The room.
    pub room: RoomId,
    /// Ten times the row, plus the column. SDLPoP: `tilepos`.
    #[doc(alias = "tilepos")]
    pub index: u8,
}

impl Place {
    /// Returns the position in `room` at `row` (0 to 2) and `col` (0 to 9). SDLPoP: `tbl_line`.
    #[doc(alias = "tbl_line")]
    pub const fn at(room: RoomId, row: u8, col: u8) -> Self {
        Self { room, index: row * COLUMN_COUNT as u8 + col }
    }

    /// Iterates over the 30 positions of `room`, row by row.
    pub fn iter_room(room: RoomId) -> impl Iterator<Item = Self> {
        (0..(ROW_COUNT * COLUMN_COUNT) as u8).map(move |index| Self { room, index })
    }

    /// Returns the row.
    pub const fn get_row(self) -> u8 {
        self.index / COLUMN_COUNT as u8
    }

    /// Returns the column.
    pub const fn get_column(self) -> u8 {
        self.index % COLUMN_COUNT as u8
    }

    /// Returns the offset of the tile in the level's bytes.
    #[inline]
    pub(crate) fn get_tile_offset(self) -> usize {
        (usize::from(self.room.0) * 30 + usize::from(self.index)).wrapping_sub(30)
    }

    /// Returns the offset of the tile's modifier, such as a gate's height or a button's first door link.
    #[inline]
    pub(crate) fn get_modifier_offset(self) -> usize {
        self.get_tile_offset().wrapping_add(MODIFIERS_OFFSET)
    }
}
