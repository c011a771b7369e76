//! The interface of a collision history, and its implementation for SDLPoP's storage.

use super::columns::ScanRow;
use super::contact::{Contact, Slot};
use super::flags::CollisionFlags;
use super::scan::Scan;
use super::simd::Lanes;
use super::tagged::{Tagged, UNSCANNED};
use crate::geometry::{COLUMN_COUNT, Side};
use crate::level::{Level, RoomId};

/// A representation of the wall edges that the kid overlapped, in its own row and in the rows above and below.
pub trait History {
    /// Called when the kid is repositioned. The next scan must report no edge as newly overlapped.
    /// SDLPoP: `clear_coll_rooms` (seg004).
    #[doc(alias = "clear_coll_rooms")]
    fn invalidate(&mut self);

    /// Called when the kid has left the room through `side`.
    fn exit(&mut self, side: Side);

    /// Keeps one stored row as the previous row, stores the three rows of `scan`, and returns the edges that are
    /// overlapped now but not in the previous row.
    /// SDLPoP: `move_coll_to_prev` (seg004); part of `check_collisions` (seg004).
    #[doc(alias = "move_coll_to_prev")]
    fn record(&mut self, scan: &Scan) -> Contact;

    /// Whether the kid overlapped both edges of screen column `col` in both of the last two scans, in which case a
    /// gate there pushes the kid out. SDLPoP: part of `check_gate_push` (seg004).
    #[doc(alias = "check_gate_push")]
    fn is_inside_gate(&self, col: i32) -> bool;

    /// Returns one bit for each slot in which the kid overlaps both edges, where a chomper would hit.
    /// SDLPoP: part of `check_chomped_kid` (seg004).
    #[doc(alias = "check_chomped_kid")]
    fn get_overlapped_slots(&self) -> u16;

    /// Returns slot `col` of the current row, with the room in which it was scanned.
    fn get_slot(&self, col: u8, level: &Level) -> Slot;

    /// Replaces the history with that of a saved game whose kid is in `room`.
    fn load_saved_history(&mut self, saved: &Tagged, level: &Level, room: RoomId);
}

impl History for Tagged {
    fn invalidate(&mut self) {
        for row in self.rows.iter_mut().chain([&mut self.previous]) {
            row.room_lanes = UNSCANNED;
        }
        self.row = -1;
    }

    fn exit(&mut self, _: Side) {}

    #[inline]
    fn record(&mut self, scan: &Scan) -> Contact {
        self.previous = self.rows[ScanRow::from_row_change(self.row, scan.row) as usize];
        (self.row, self.columns) = (scan.row, scan.columns);
        self.rows.iter_mut().for_each(|row| row.room_lanes = UNSCANNED);
        scan.for_each_batch(
            scan.columns,
            #[inline(always)]
            |batch| {
                for (index, row) in self.rows.iter_mut().enumerate() {
                    row.room_lanes = batch.scanned_mask.select(batch.rooms[index], row.room_lanes);
                    row.flag_lanes = batch.scanned_mask.select(batch.flags[index], row.flag_lanes);
                }
            },
        );
        let (current, previous) = (self.get_current_row(), &self.previous);
        let valid_mask = current.room_lanes.simd_eq(previous.room_lanes) & !current.room_lanes.is_negative();
        let new_edges = valid_mask & current.flag_lanes & !previous.flag_lanes;
        if new_edges == Lanes::ZERO { Contact::NONE } else { self.build_contact(new_edges) }
    }

    fn is_inside_gate(&self, col: i32) -> bool {
        let slot = col.rem_euclid(COLUMN_COUNT) as usize;
        [self.get_current_row().get_flags()[slot], self.previous.get_flags()[slot]] == [CollisionFlags::BOTH; 2]
    }

    #[inline]
    fn get_overlapped_slots(&self) -> u16 {
        self.get_current_row().flag_lanes.simd_eq(CollisionFlags::BOTH.to_lanes()).to_bitmask() as u16
    }

    fn get_slot(&self, col: u8, _: &Level) -> Slot {
        Slot { room: self.get_current_row().get_rooms()[usize::from(col)], col }
    }

    fn load_saved_history(&mut self, saved: &Tagged, _: &Level, _: RoomId) {
        *self = *saved;
    }
}
