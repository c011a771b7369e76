//! Sets of the slots of a collision history.

use popdiff_port::geometry::COLUMN_COUNT;

use crate::frame::collision::get_slot_index;

/// One bit for each of SDLPoP's ten slots. A tile keeps its slot when the kid changes rooms.
pub(super) type SlotMask = u16;

pub(super) const ALL_SLOTS: SlotMask = (1 << COLUMN_COUNT) - 1;

pub(super) fn mask_columns(columns: impl IntoIterator<Item = i32>) -> SlotMask {
    columns.into_iter().fold(0, |slots, column| slots | 1 << get_slot_index(column))
}
