//! The result of comparing two scans.

use super::flags::CollisionFlags;
use crate::level::Place;

/// A tile's room and its column in that room. A negative room means "not scanned".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    /// The room.
    pub room: i8,
    /// The column, from 0 to 9.
    pub col: u8,
}

impl From<Place> for Slot {
    fn from(position: Place) -> Self {
        Self { room: position.room.0 as i8, col: position.get_column() }
    }
}

/// The wall edges that the kid newly overlaps. For each kind of edge, the lowest slot takes precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Contact {
    /// A left edge, which the kid reaches when moving right. SDLPoP: `bump_col_left_of_wall`.
    #[doc(alias = "bump_col_left_of_wall")]
    pub left_edge: Option<Slot>,
    /// A right edge, which the kid reaches when moving left. SDLPoP: `bump_col_right_of_wall`.
    #[doc(alias = "bump_col_right_of_wall")]
    pub right_edge: Option<Slot>,
}

impl Contact {
    /// No new overlap.
    pub const NONE: Self = Self { left_edge: None, right_edge: None };

    /// The value of SDLPoP's zero-initialized globals. It appears in a trace's first row and has no effect.
    pub(crate) const INITIAL: Self = {
        let slot = Some(Slot { room: 0, col: 0 });
        Self { left_edge: slot, right_edge: slot }
    };

    /// Adds the newly overlapped `new_edges` of `slot`.
    #[inline]
    pub fn add_edges(&mut self, slot: Slot, new_edges: CollisionFlags) {
        for (edge, found) in
            [(CollisionFlags::LEFT_EDGE, &mut self.left_edge), (CollisionFlags::RIGHT_EDGE, &mut self.right_edge)]
        {
            if new_edges.0 & edge.0 == edge.0 && found.is_none_or(|lowest| slot.col < lowest.col) {
                *found = Some(slot);
            }
        }
    }
}
