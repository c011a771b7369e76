//! Leaving a room and entering the next.

use crate::char_type::Action;
use crate::geometry::{Facing, SCREEN_BOTTOM, Side};
use crate::level::RoomId;
use crate::rules::Fix;
use crate::sequence::FrameId;
use crate::state::{Ending, World};

impl World {
    /// Moves the kid into the next room if it has crossed an edge, and returns the side of that edge.
    /// SDLPoP: `exit_room` (seg002).
    #[inline(always)]
    pub(crate) fn exit_room(&mut self) -> Option<Side> {
        if self.exit_room_timer != 0 {
            self.exit_room_timer -= 1;
            let is_falling_out = self.active_char.y >= SCREEN_BOTTOM && self.active_char.row >= 2;
            if !(is_falling_out && self.is_fix_enabled(Fix::HangOnTeleport)) {
                return None;
            }
        }
        self.active_char = self.prince;
        self.set_char_collision();
        let is_far_from_edges = self.collision_box.left > 57
            && self.collision_box.right < 198
            && (10..SCREEN_BOTTOM).contains(&self.active_char.y);
        if is_far_from_edges { None } else { self.leave_room() }
    }

    /// The slow path of [`World::exit_room`], for a kid near an edge of the room.
    /// SDLPoP: `leave_room` (seg002); part of `exit_room` (seg002).
    #[inline(never)]
    fn leave_room(&mut self) -> Option<Side> {
        let side = self.find_exit_side()?;
        if self.check_falling_exit(side) {
            return None;
        }
        self.run_room_exit_events(side);
        self.goto_other_room(side);
        self.prince = self.active_char;
        self.next_room = self.prince.room;

        let is_super_jump_return =
            self.is_fix_enabled(Fix::SuperHighJump) && self.super_jump.is_falling && self.next_room == self.drawn_room;
        if self.guard.is_present() && !is_super_jump_return {
            self.follow_or_leave_guard(side);
        }
        Some(side)
    }

    /// Returns the side whose edge the kid has crossed, if any. SDLPoP: part of `leave_room` (seg002).
    #[doc(alias = "leave_room")]
    #[inline]
    fn find_exit_side(&mut self) -> Option<Side> {
        let (kid, collision_box) = (self.active_char, self.collision_box);
        let is_uncontrolled = matches!(kid.action, Action::Bumped | Action::Dropping | Action::Falling);
        if !is_uncontrolled && (-15..10).contains(&(kid.y as i8)) {
            Some(Side::Up)
        } else if kid.y >= SCREEN_BOTTOM {
            Some(Side::Down)
        } else if self.is_exit_blocked_by_frame() {
            None
        } else if kid.direction != Facing::RIGHT {
            match collision_box.left {
                ..=54 => Some(Side::Left),
                198.. => Some(Side::Right),
                _ => None,
            }
        } else {
            match collision_box.right {
                ..=57 => Some(Side::Left),
                // A tapestry in the last column extends beyond the edge of the screen.
                201.. if !self.get_tile_in_row(9).tile.is_doortop() => Some(Side::Right),
                _ => None,
            }
        }
    }

    /// Whether the kid's frame or action prevents a side exit at any x. SDLPoP: part of `leave_room` (seg002).
    #[doc(alias = "leave_room")]
    #[inline]
    fn is_exit_blocked_by_frame(&self) -> bool {
        let frame = self.active_char.frame;
        if frame == FrameId::SWORD_STEP_BACK && self.is_fix_enabled(Fix::RetreatWithoutLeavingRoom) {
            return self.active_char.action == Action::Turning;
        }
        self.active_char.action == Action::Turning
            || frame.is_in_range(FrameId::STANDING_UP)
            || frame.is_in_range(FrameId::CLIMBING)
            || frame.is_in_range(FrameId::STRIKE_OR_PARRY)
            || frame.is_in_range(FrameId::INACTIVE_OR_PRE_STRIKE)
    }

    /// Converts the active char's position to the coordinates of the room on `side`.
    /// SDLPoP: `goto_other_room` (seg002).
    pub(crate) fn goto_other_room(&mut self, side: Side) {
        let room = self.get_neighbor(self.active_char.room, side);
        self.active_char.move_to_room(side, room);
    }

    /// Enters `next_room` if it differs from `drawn_room`. Room 0 is never drawn. SDLPoP: `check_the_end` (seg000).
    #[doc(alias = "check_the_end")]
    #[inline]
    pub(crate) fn check_room_change(&mut self) {
        if self.next_room != self.drawn_room && self.next_room != RoomId::NONE {
            self.enter_next_room();
        }
    }

    /// Draws `next_room`, and starts its animations, special events and guard.
    /// SDLPoP: part of `check_the_end` (seg000).
    #[doc(alias = "check_the_end")]
    #[inline(never)]
    fn enter_next_room(&mut self) {
        (self.drawn_room, self.has_room_changed) = (self.next_room, true);
        if self.is_on_level(self.rules.win_level) && self.drawn_room == self.rules.win_room {
            self.end_game(Ending::Won);
        }
        self.active_char = self.prince;
        self.start_room_animations();
        self.start_chompers();
        self.check_falling_floors();
        self.guard_state.is_kid_off_guard = false;
        if !self.check_shadow() {
            self.enter_guard();
        }
    }
}
