//! Screen coordinates, and their conversion to columns and rows.
//!
//! A room is 10 columns of 14 units by 3 rows of 63. The screen starts at x = 58, so that a char's x, which is one
//! byte, can reach a few columns into the rooms on both sides.

/// The number of columns in a room. SDLPoP: `SCREEN_TILECOUNTX`.
#[doc(alias = "SCREEN_TILECOUNTX")]
pub const COLUMN_COUNT: i32 = 10;
/// The number of rows in a room. SDLPoP: `SCREEN_TILECOUNTY`.
#[doc(alias = "SCREEN_TILECOUNTY")]
pub const ROW_COUNT: i32 = 3;
/// The width of a column. SDLPoP: `TILE_SIZEX`.
#[doc(alias = "TILE_SIZEX")]
pub const TILE_WIDTH: i32 = 14;
/// The height of a row. SDLPoP: `TILE_SIZEY`.
#[doc(alias = "TILE_SIZEY")]
pub const TILE_HEIGHT: i32 = 63;
/// The change of x at a side exit.
pub const ROOM_WIDTH: i32 = COLUMN_COUNT * TILE_WIDTH;
/// The change of y at an exit up or down.
pub const ROOM_HEIGHT: i32 = ROW_COUNT * TILE_HEIGHT;
/// The x of the screen's left edge. SDLPoP: `SCREENSPACE_X`.
#[doc(alias = "SCREENSPACE_X")]
pub const SCREEN_LEFT: i32 = 58;
/// The offset from a column's x to its tile's x at foot level. Tiles are drawn in perspective. SDLPoP: `TILE_MIDX`.
#[doc(alias = "TILE_MIDX")]
pub const TILE_MID_X: i32 = 7;
/// The minimum y at which a char has fallen out of the room.
pub const SCREEN_BOTTOM: u8 = 211;

/// A char's direction. The guard's direction also encodes whether a guard is present.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Facing(pub i8);

impl Facing {
    /// Towards lower x. SDLPoP: `dir_FF_left`.
    #[doc(alias = "dir_FF_left")]
    pub const LEFT: Self = Self(-1);
    /// Towards higher x. SDLPoP: `dir_0_right`.
    #[doc(alias = "dir_0_right")]
    pub const RIGHT: Self = Self(0);
    /// The char is absent. In the frame in which it is cleared, it still moves as if facing right.
    /// SDLPoP: `dir_56_none`.
    #[doc(alias = "dir_56_none")]
    pub const NONE: Self = Self(0x56);

    /// Whether forward means lower x.
    pub const fn is_left(self) -> bool {
        self.0 < 0
    }

    /// Returns the opposite direction.
    #[must_use]
    pub const fn to_opposite(self) -> Self {
        Self(!self.0)
    }

    /// Converts the forward `distance` to a change of x.
    /// SDLPoP: `back_delta_x` (seg006), with the opposite sign; part of `char_dx_forward` (seg006).
    #[doc(alias = "back_delta_x")]
    pub const fn to_delta_x(self, distance: i32) -> i32 {
        if self.is_left() { -distance } else { distance }
    }
}

/// A side of a room, in the order in which a level lists its links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Side {
    Left,
    Right,
    Up,
    Down,
}

impl Side {
    /// Every side.
    pub const ALL: [Self; 4] = [Self::Left, Self::Right, Self::Up, Self::Down];

    /// Returns the side through which the next room is entered.
    #[must_use]
    pub const fn to_opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
            Self::Up => Self::Down,
            Self::Down => Self::Up,
        }
    }
}

/// An x coordinate as a column and a remainder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColumnOffset {
    /// The column on screen.
    pub col: i32,
    /// The distance from that column's left edge. SDLPoP: `obj_xl`.
    #[doc(alias = "obj_xl")]
    pub offset: i32,
}

/// The bytes before the first of the DOS game's two 256-byte division tables. The game reads them for a char that is
/// far off screen.
const BEFORE_TABLES: [u8; 34] = [
    2, 0, 65, 0, 128, 0, 191, 0, 254, 0, 255, 1, 1, 255, 196, 255, 3, 0, 66, 0, 129, 0, 192, 0, 248, 255, 55, 0, 118,
    0, 181, 0, 244, 0,
];
/// The bytes after the second table.
const AFTER_TABLES: [u8; 34] = [
    244, 2, 16, 30, 44, 58, 72, 86, 100, 114, 128, 142, 156, 170, 184, 198, 212, 226, 240, 254, 0, 10, 0, 255, 0, 0, 0,
    0, 10, 13, 0, 0, 0, 0,
];

const fn divide_x(x: i32) -> ColumnOffset {
    ColumnOffset { col: (x - SCREEN_LEFT).div_euclid(TILE_WIDTH), offset: (x - SCREEN_LEFT).rem_euclid(TILE_WIDTH) }
}

/// The x of the first entry of [`COLUMN_OFFSETS`].
const FIRST_TABLE_X: i32 = -(BEFORE_TABLES.len() as i32);

/// The two division tables, extended by the bytes on both sides of them. SDLPoP: `tile_div_tbl`, `tile_mod_tbl`.
#[doc(alias("tile_div_tbl", "tile_mod_tbl"))]
static COLUMN_OFFSETS: [ColumnOffset; BEFORE_TABLES.len() + 256 + AFTER_TABLES.len()] = {
    let (mut table, mut index) = ([divide_x(0); _], 0);
    while index < table.len() {
        table[index] = match FIRST_TABLE_X + index as i32 {
            x @ ..0 => ColumnOffset { col: BEFORE_TABLES[index] as i32, offset: divide_x(x + 256).col },
            x @ 256.. => ColumnOffset { col: divide_x(x - 256).offset, offset: AFTER_TABLES[x as usize - 256] as i32 },
            x => divide_x(x),
        };
        index += 1;
    }
    table
};

/// Returns the column in which `x` is drawn, and the offset within it. SDLPoP: `get_tile_div_mod` (seg006).
#[inline]
pub fn get_tile_div_mod(x: i32) -> ColumnOffset {
    COLUMN_OFFSETS.get((x - FIRST_TABLE_X) as usize).copied().unwrap_or_else(|| {
        core::hint::cold_path();
        divide_x(x)
    })
}

/// Returns the column of the tile under a foot at `x`. SDLPoP: `get_tile_div_mod_m7` (seg006).
#[doc(alias = "get_tile_div_mod_m7")]
#[inline]
pub fn get_column_at(x: i32) -> i32 {
    get_tile_div_mod(x - TILE_MID_X).col
}

/// Returns the x at which `col` is drawn, or `None` outside −5 to 14. The result is truncated to a byte, so column −5
/// is at 244. SDLPoP: `x_bump`.
#[doc(alias = "x_bump")]
#[inline]
pub fn get_column_x(col: i32) -> Option<i32> {
    (-5..15).contains(&col).then_some((SCREEN_LEFT + col * TILE_WIDTH) & 0xFF)
}

/// Returns the y of a char that stands in `row`, or `None` outside −1 to 3. SDLPoP: `y_land`.
#[doc(alias = "y_land")]
#[inline]
pub fn get_floor_y(row: i32) -> Option<i32> {
    (-1..=ROW_COUNT).contains(&row).then_some(55 + row * TILE_HEIGHT)
}

/// Returns the row that contains `y`. The smallest values of `y` map to row −1. SDLPoP: `y_to_row_mod4` (seg006).
#[doc(alias = "y_to_row_mod4")]
pub fn get_row_at(y: u8) -> i8 {
    ((i32::from(y) + 60) / TILE_HEIGHT % 4 - 1) as i8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn get_tile_div_mod_matches_dos_tables() {
        let get_pair = |x| (get_tile_div_mod(x).col, get_tile_div_mod(x).offset);
        assert_eq!([get_pair(0), get_pair(57), get_pair(58), get_pair(255)], [(-5, 12), (-1, 13), (0, 0), (14, 1)]);
        assert_eq!([get_pair(-1), get_pair(-2), get_pair(-34), get_pair(-35)], [(0, 14), (244, 14), (2, 11), (-7, 5)]);
        assert_eq!([get_pair(256), get_pair(258), get_pair(289), get_pair(290)], [(12, 244), (0, 16), (3, 0), (16, 8)]);
    }

    #[test]
    fn column_and_row_lookups_end_at_table_bounds() {
        assert_eq!([-6, -5, -4, 14, 15].map(get_column_x), [None, Some(244), Some(2), Some(254), None]);
        assert_eq!([-2, -1, 3, 4].map(get_floor_y), [None, Some(-8), Some(244), None]);
        assert_eq!([2, 3, 191, 192].map(get_row_at), [-1, 0, 2, -1]);
    }
}
