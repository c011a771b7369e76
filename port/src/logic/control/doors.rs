//! Entering the level door or a teleport.

use crate::geometry::Facing;
use crate::level::{Place, RoomId, Tile};
use crate::logic::tile_access::TileRef;
use crate::rules::Fix;
use crate::sequence::Sequence;
use crate::state::{TeleportState, World};
use crate::undefined::Undefined;

impl World {
    /// Returns the first `tile` at, behind or in front of the active char.
    fn find_adjacent_tile(&mut self, tile: Tile) -> Option<TileRef> {
        [Self::get_tile_at_char, Self::get_tile_behind, Self::get_tile_in_front]
            .into_iter()
            .map(|get_tile| get_tile(self))
            .find(|tile_ref| tile_ref.tile == tile)
    }

    /// Aligns the active char with `doorway` and starts `sequence`. SDLPoP: `go_up_leveldoor` (seg005).
    #[doc(alias = "go_up_leveldoor")]
    fn start_entry_sequence(&mut self, doorway: TileRef, sequence: Sequence) {
        self.set_x_in_column(doorway.get_column(), 10);
        self.active_char.direction = Facing::LEFT;
        self.active_char.start_sequence(sequence);
    }

    /// Enters an adjacent level door, and returns whether it did. Without the fix, any door outside the start room
    /// can be entered once one has opened. SDLPoP: part of `up_pressed` (seg005).
    #[doc(alias = "up_pressed")]
    pub(super) fn try_enter_level_door(&mut self) -> bool {
        let Some(door) = self.find_adjacent_tile(Tile::Door) else { return false };
        let is_open = if self.is_fix_enabled(Fix::ExitDoor) {
            self.read_modifier(door.storage) >= 42
        } else {
            self.progress.level_door.is_open()
        };
        let can_enter = is_open && self.drawn_room != self.level.get_start().place.room;
        if can_enter {
            self.start_entry_sequence(door, Sequence::ClimbStairs);
        }
        can_enter
    }

    /// Enters an adjacent teleport, and returns whether it did. SDLPoP: part of `up_pressed` (seg005).
    #[doc(alias = "up_pressed")]
    pub(super) fn try_enter_teleport(&mut self) -> bool {
        let Some(balcony) = self.find_adjacent_tile(Tile::Balcony) else { return false };
        let channel = self.read_modifier(balcony.storage);
        self.pickup_type = channel.into();
        if channel != 0 {
            self.teleport = TeleportState { entrance: balcony.position, channel, has_arrived: false };
            self.start_entry_sequence(balcony, Sequence::EnterTeleport);
        }
        channel != 0
    }

    /// Moves the kid to the other teleport with the same modifier. SDLPoP: `teleport` (seg005).
    #[doc(alias = "teleport")]
    pub(crate) fn apply_teleport(&mut self) {
        let TeleportState { entrance, channel, .. } = self.teleport;
        let paired_position = RoomId::iter_all().flat_map(Place::iter_room).find(|&position| {
            position != entrance
                && self.level.get_tile(position) == Tile::Balcony
                && self.level.get_modifier(position) == channel
        });
        let Some(exit) = paired_position else {
            self.record_undefined(Undefined::UnpairedTeleport);
            return self.active_char.start_sequence(Sequence::LandSoftly);
        };
        (self.active_char.room, self.active_char.col, self.active_char.row) =
            (exit.room, exit.get_column() as i8, exit.get_row() as i8);
        self.set_x_in_column(exit.get_column().into(), 21);
        self.align_to_floor();
        self.next_room = self.select_room(exit.room);
        self.teleport.has_arrived = true;
        self.leave_guard();
        self.active_char.start_sequence(Sequence::Turn);
    }
}
