//! The rows, columns and slots that a scan covers.

use crate::geometry::COLUMN_COUNT;

/// The number of slots in a row of the original history: one for each column of a room.
pub(super) const SLOT_COUNT: usize = COLUMN_COUNT as usize;

/// The screen columns that have a slot in a `Window`.
pub(super) const SCREEN_COLUMNS: ColumnRange = ColumnRange { left: -2, right: 11 };

/// An inclusive range of screen columns. It is empty if `right` is less than `left`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ColumnRange {
    /// The first column. SDLPoP: `left_checked_col`.
    #[doc(alias = "left_checked_col")]
    pub left: i8,
    /// The last column. SDLPoP: `right_checked_col`.
    #[doc(alias = "right_checked_col")]
    pub right: i8,
}

impl ColumnRange {
    /// No column.
    pub const EMPTY: Self = Self { left: 0, right: -1 };
    /// The columns of the room itself.
    pub const ROOM: Self = Self { left: 0, right: COLUMN_COUNT as i8 - 1 };

    /// Returns the range from the first to the last item of `columns`.
    pub(crate) fn from_columns(mut columns: impl DoubleEndedIterator<Item = i32>) -> Self {
        let Some(left) = columns.next() else { return Self::EMPTY };
        Self { left: left as i8, right: columns.next_back().unwrap_or(left) as i8 }
    }

    /// Whether the range has no column.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.right < self.left
    }

    /// Whether `col` is in the range.
    #[inline]
    pub fn contains(self, col: i32) -> bool {
        i32::from(self.left) <= col && col <= self.right.into()
    }

    /// Returns the columns that are also in `other`.
    #[must_use]
    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self { left: self.left.max(other.left), right: self.right.min(other.right) }
    }

    /// Iterates over the columns from left to right.
    #[inline]
    pub fn iter(self) -> core::ops::Range<i32> {
        self.left.into()..i32::from(self.right) + 1
    }
}

/// One of the three rows that are scanned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanRow {
    /// The kid's row.
    Current,
    /// The row above the kid's.
    Above,
    /// The row below the kid's.
    Below,
}

impl ScanRow {
    /// Every scanned row.
    pub const ALL: [Self; 3] = [Self::Current, Self::Above, Self::Below];

    /// Returns the offset from the kid's row. Positive is down.
    #[inline]
    pub const fn get_offset(self) -> i32 {
        match self {
            Self::Current => 0,
            Self::Above => -1,
            Self::Below => 1,
        }
    }

    /// Returns the row of the last scan that has become the kid's. Rows that are three apart are equal, because an
    /// exit up or down may occur between the scans. SDLPoP: part of `move_coll_to_prev` (seg004).
    #[doc(alias = "move_coll_to_prev")]
    #[inline]
    pub fn from_row_change(previous_row: i8, current_row: i8) -> Self {
        match i32::from(current_row) - i32::from(previous_row) {
            0 | 3 | -3 => Self::Current,
            -1 | 2 => Self::Above,
            _ => Self::Below,
        }
    }
}

/// Returns the index of screen column `col` in its own room.
#[inline(always)]
pub(crate) fn get_slot_index(col: i8) -> usize {
    const SLOT_INDICES: [u8; 256] = {
        let (mut slots, mut col) = ([0; _], 0);
        while col < slots.len() {
            slots[col] = (col as i8).rem_euclid(SLOT_COUNT as i8) as u8;
            col += 1;
        }
        slots
    };
    SLOT_INDICES[col as u8 as usize].into()
}
