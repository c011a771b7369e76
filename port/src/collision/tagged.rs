//! The storage of the original collision history.

use core::hash::{Hash, Hasher};

use core::array::from_fn;

use super::columns::{ColumnRange, SLOT_COUNT, ScanRow};
use super::contact::{Contact, Slot};
use super::flags::CollisionFlags;
use super::simd::Lanes;

/// The room tags of a row in which no slot was scanned.
pub(super) const UNSCANNED: Lanes = Lanes::splat(-1);

/// One row of [`Tagged`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaggedRow {
    pub(super) room_lanes: Lanes,
    pub(super) flag_lanes: Lanes,
}

impl Hash for TaggedRow {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(&self.get_rooms().map(i8::cast_unsigned));
        hasher.write(&self.get_flags().map(|flags| flags.0));
    }
}

impl TaggedRow {
    pub(crate) fn new(rooms: [i8; SLOT_COUNT], flags: [CollisionFlags; SLOT_COUNT]) -> Self {
        let mut row = Self { room_lanes: UNSCANNED, flag_lanes: Lanes::ZERO };
        row.room_lanes.as_mut_array()[..SLOT_COUNT].copy_from_slice(&rooms);
        row.flag_lanes.as_mut_array()[..SLOT_COUNT].copy_from_slice(&flags.map(|flags| flags.0 as i8));
        row
    }

    /// Returns the room in which each slot was scanned, or −1.
    /// SDLPoP: `curr_row_coll_room`, `above_row_coll_room`, `below_row_coll_room`.
    #[doc(alias("curr_row_coll_room", "above_row_coll_room", "below_row_coll_room"))]
    #[inline]
    pub fn get_rooms(&self) -> [i8; SLOT_COUNT] {
        from_fn(|slot| self.room_lanes.as_array()[slot])
    }

    /// Returns the flags of each slot. A slot that was not scanned keeps its stale flags, which the gate push and the
    /// chomper check read. SDLPoP: `curr_row_coll_flags`, `above_row_coll_flags`, `below_row_coll_flags`.
    #[doc(alias("curr_row_coll_flags", "above_row_coll_flags", "below_row_coll_flags"))]
    #[inline]
    pub fn get_flags(&self) -> [CollisionFlags; SLOT_COUNT] {
        from_fn(|slot| CollisionFlags(self.flag_lanes.as_array()[slot] as u8))
    }
}

/// SDLPoP's history: ten slots per row, one for each column of a room, each tagged with the room in which it was
/// scanned. An exit changes neither a tile's column nor its room, so it needs no update.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tagged {
    /// The last scan, indexed by [`ScanRow`].
    pub rows: [TaggedRow; 3],
    /// The row that the last scan was compared with. SDLPoP: `prev_coll_room`, `prev_coll_flags`.
    #[doc(alias("prev_coll_room", "prev_coll_flags"))]
    pub previous: TaggedRow,
    /// The kid's row in the last scan. SDLPoP: `prev_collision_row`.
    #[doc(alias = "prev_collision_row")]
    pub row: i8,
    /// The columns of the last scan.
    pub columns: ColumnRange,
}

impl Default for Tagged {
    fn default() -> Self {
        let row = TaggedRow { room_lanes: UNSCANNED, flag_lanes: CollisionFlags::NONE.to_lanes() };
        Self { rows: [row; 3], previous: row, row: -1, columns: ColumnRange::default() }
    }
}

impl Tagged {
    pub(super) fn get_current_row(&self) -> &TaggedRow {
        &self.rows[ScanRow::Current as usize]
    }

    #[cold]
    pub(super) fn build_contact(&self, new_edges: Lanes) -> Contact {
        let mut contact = Contact::NONE;
        for ((col, room), edges) in (0..).zip(self.get_current_row().get_rooms()).zip(new_edges.to_array()) {
            contact.add_edges(Slot { room, col }, CollisionFlags(edges as u8));
        }
        contact
    }
}
