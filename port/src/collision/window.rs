//! A collision history for small machines, entry D-1 of the ledger.

use core::array::from_fn;

use super::columns::{ColumnRange, SCREEN_COLUMNS, ScanRow};
use super::contact::{Contact, Slot};
use super::flags::CollisionFlags;
use super::history::History;
use super::scan::{ColumnBatch, Scan};
use super::simd::{Lanes, get_column_mask, to_screen_lanes};
use super::tagged::Tagged;
use crate::geometry::{COLUMN_COUNT, Side};
use crate::level::{Level, RoomId};

/// The slots of one row, indexed by [`Window::get_index`], and two padding slots that are never written.
pub type WindowRow = [CollisionFlags; size_of::<Lanes>()];

/// Fourteen slots per row, one for each screen column from −2 to 11, with no room tags.
///
/// A slot is valid if it is inside the bounds of both scans. Any other slot reads as "already overlapping" regardless
/// of its value, so no slot is ever cleared. A side exit shifts the slots and their bounds by ten.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    /// The last scan, indexed by [`ScanRow`].
    pub rows: [WindowRow; 3],
    /// The columns that the last scan wrote. An exit can shift some of them beyond the slots.
    pub bounds: ColumnRange,
    /// The row that the last scan was compared with. An exit does not change it.
    pub previous: WindowRow,
    /// The valid columns of `previous`.
    pub previous_bounds: ColumnRange,
    /// The kid's row in the last scan.
    pub row: i8,
    /// The kid's room in the last scan.
    pub room: RoomId,
    /// The number of columns by which the slots have shifted since the last scan.
    pub column_shift: i8,
    /// Whether the last scan started at column −3, which has no slot.
    pub starts_outside: bool,
}

impl Default for Window {
    fn default() -> Self {
        let (row, bounds) = ([CollisionFlags::NONE; _], ColumnRange::EMPTY);
        let (room, starts_outside) = (RoomId::NONE, false);
        Self {
            rows: [row; 3],
            bounds,
            previous: row,
            previous_bounds: bounds,
            row: -1,
            room,
            column_shift: 0,
            starts_outside,
        }
    }
}

impl Window {
    /// The number of slots in a row.
    pub const SLOT_COUNT: usize = 14;
    /// The columns that have a slot.
    pub const COLUMNS: ColumnRange = SCREEN_COLUMNS;

    /// Returns the slot of `col`, which must be in [`Window::COLUMNS`].
    #[inline]
    pub const fn get_index(col: i32) -> usize {
        (col - Self::COLUMNS.left as i32) as usize
    }

    /// Shifts columns −2 to 1 to 8 to 11, for an exit to the left. Only 0 and 1 are copied: every scan also writes 8
    /// and 9, and a stale −2 would overwrite the slot that the gate push reads.
    fn shift_right(&mut self) {
        self.rows
            .iter_mut()
            .for_each(|row| row.copy_within(Self::get_index(0)..Self::get_index(2), Self::get_index(10)));
        self.move_bounds(COLUMN_COUNT as i8);
        if self.starts_outside {
            self.bounds.left = 7;
        }
    }

    /// Shifts columns 8 to 11 to −2 to 1. Only 8 and 9 are copied: every scan also writes 0 and 1.
    fn shift_left(&mut self) {
        self.rows
            .iter_mut()
            .for_each(|row| row.copy_within(Self::get_index(8)..Self::get_index(10), Self::get_index(-2)));
        self.move_bounds(-COLUMN_COUNT as i8);
    }

    /// Shifts the bounds without clamping them, because a second exit can shift them back before the next scan.
    fn move_bounds(&mut self, column_offset: i8) {
        self.bounds = ColumnRange { left: self.bounds.left + column_offset, right: self.bounds.right + column_offset };
        self.column_shift += column_offset;
    }

    /// Returns the columns of `bounds` that have a slot.
    #[inline]
    pub fn get_filled_columns(&self) -> ColumnRange {
        self.bounds.intersection(Self::COLUMNS)
    }

    /// Returns the room in which the slot of `col` in `row` was scanned.
    fn get_scanned_room(&self, level: &Level, col: i32, row: ScanRow) -> RoomId {
        level
            .resolve_position(self.room, col - i32::from(self.column_shift), i32::from(self.row) + row.get_offset())
            .room
    }

    /// Returns the columns whose slots still refer to the tile that was scanned. One-way links, and links that are
    /// inconsistent at a corner, can put another tile in a column.
    fn find_columns_in_same_rooms(&self, scan: &Scan, previous_row: ScanRow) -> ColumnRange {
        let get_current_room = |col| scan.level.resolve_position(scan.room, col, scan.row.into()).room;
        let is_same = |&col: &i32| self.get_scanned_room(scan.level, col, previous_row) == get_current_room(col);
        ColumnRange::from_columns(self.get_filled_columns().intersection(scan.columns).iter().filter(is_same))
    }

    fn get_current_row(&self) -> &WindowRow {
        &self.rows[ScanRow::Current as usize]
    }

    #[cold]
    fn build_contact(&self, level: &Level, new_edges: Lanes) -> Contact {
        let mut contact = Contact::NONE;
        for col in self.bounds.iter() {
            let slot = level.resolve_position(self.room, col, self.row.into()).into();
            contact.add_edges(slot, CollisionFlags(new_edges.as_array()[Self::get_index(col)] as u8));
        }
        contact
    }
}

#[inline(always)]
fn to_lanes(row: &WindowRow) -> Lanes {
    Lanes::from_array(row.map(|flags| flags.0 as i8))
}

impl History for Window {
    fn invalidate(&mut self) {
        (self.bounds, self.row, self.starts_outside) = (ColumnRange::EMPTY, -1, false);
    }

    /// A bump into room 0 can cause an exit from the middle of the room. The slots then stay unshifted until the next
    /// scan gives the kid's position.
    fn exit(&mut self, side: Side) {
        match side {
            Side::Left if self.bounds.contains(-1) || self.bounds.contains(-2) => self.shift_right(),
            Side::Right if self.bounds.contains(COLUMN_COUNT) => self.shift_left(),
            _ => {}
        }
    }

    #[inline(always)]
    fn record(&mut self, scan: &Scan) -> Contact {
        // A bump into room 0 can also shift the kid by a room width with no exit. If no column would remain after the
        // shift, the scan only starts far left of the window.
        match i32::from(scan.columns.left) - i32::from(self.bounds.left) {
            _ if self.bounds.is_empty() => {}
            6.. => self.shift_right(),
            ..=-6 if i32::from(self.bounds.right) - COLUMN_COUNT >= Self::COLUMNS.left.into() => self.shift_left(),
            _ => {}
        }
        let previous_row = ScanRow::from_row_change(self.row, scan.row);
        let is_same_position = (self.room, self.row, self.column_shift) == (scan.room, scan.row, 0);
        self.previous = self.rows[previous_row as usize];
        self.previous_bounds =
            if is_same_position { self.bounds } else { self.find_columns_in_same_rooms(scan, previous_row) };
        (self.room, self.row, self.column_shift) = (scan.room, scan.row, 0);
        self.bounds = scan.columns.intersection(Self::COLUMNS);
        self.starts_outside = scan.columns.left == Self::COLUMNS.left - 1;

        // Column −3 is column 7 of the room on the left. If the scan starts there, the kid is right of that tile.
        if self.starts_outside {
            self.rows.iter_mut().for_each(|row| row[Self::get_index(7)] = CollisionFlags::LEFT_EDGE);
        }
        let mut new_edges = Lanes::ZERO;
        scan.for_each_batch(
            self.bounds,
            #[inline(always)]
            |ColumnBatch { columns, scanned_mask, flags, .. }| {
                // The gate push reads stale slots by their column in their own room, so that slot is written too.
                let write_mask =
                    get_column_mask(columns) | to_screen_lanes(scanned_mask) & get_column_mask(ColumnRange::ROOM);
                for (row, flags) in self.rows.iter_mut().zip(flags) {
                    let merged = write_mask.select(to_screen_lanes(flags), to_lanes(row));
                    *row = from_fn(|index| CollisionFlags(merged.as_array()[index] as u8));
                }
                new_edges |= get_column_mask(columns)
                    & to_screen_lanes(flags[ScanRow::Current as usize])
                    & !to_lanes(&self.previous);
            },
        );
        new_edges &= get_column_mask(self.previous_bounds);
        if new_edges == Lanes::ZERO { Contact::NONE } else { self.build_contact(scan.level, new_edges) }
    }

    /// As in SDLPoP, this reads the slots whether they were scanned or not.
    fn is_inside_gate(&self, col: i32) -> bool {
        let slot = Self::get_index(col.rem_euclid(COLUMN_COUNT));
        [self.get_current_row()[slot], self.previous[slot]] == [CollisionFlags::BOTH; 2]
    }

    #[inline]
    fn get_overlapped_slots(&self) -> u16 {
        let columns = (to_lanes(self.get_current_row()).simd_eq(CollisionFlags::BOTH.to_lanes())
            & get_column_mask(self.get_filled_columns()))
        .to_bitmask();
        // Merge columns −2 and −1, 0 to 9, and 10 and 11.
        let slots = columns << 8 | columns >> Self::get_index(0) | columns >> Self::get_index(COLUMN_COUNT);
        slots as u16 & ((1 << COLUMN_COUNT) - 1)
    }

    fn get_slot(&self, col: u8, level: &Level) -> Slot {
        let screen_col =
            self.get_filled_columns().iter().find(|screen_col| screen_col.rem_euclid(COLUMN_COUNT) == col.into());
        Slot { room: self.get_scanned_room(level, screen_col.unwrap_or(col.into()), ScanRow::Current).0 as i8, col }
    }

    fn load_saved_history(&mut self, saved: &Tagged, level: &Level, room: RoomId) {
        let get_slot = |col: i32| col.rem_euclid(COLUMN_COUNT) as usize;
        *self = Self { room, row: saved.row, ..Self::default() };
        for col in Self::COLUMNS.iter() {
            (0..3).for_each(|row| self.rows[row][Self::get_index(col)] = saved.rows[row].get_flags()[get_slot(col)]);
        }
        let tags = saved.rows[ScanRow::Current as usize].get_rooms();
        let was_scanned =
            |&col: &i32| tags[get_slot(col)] == self.get_scanned_room(level, col, ScanRow::Current).0 as i8;
        self.bounds = ColumnRange::from_columns(Self::COLUMNS.iter().filter(was_scanned));
    }
}
