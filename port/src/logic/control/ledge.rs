//! Grabbing a ledge, hanging from it and climbing it.

use crate::char_type::Action;
use crate::controls::Key;
use crate::geometry::{COLUMN_COUNT, Facing, Side, TILE_MID_X, TILE_WIDTH};
use crate::level::{RoomId, Tile};
use crate::logic::collision::edge::EdgeType;
use crate::logic::tile_access::TileRef;
use crate::rules::Fix;
use crate::sequence::{FrameId, Sequence};
use crate::state::World;

/// The number of frames between grabbing a ledge and being able to climb it.
const GRAB_DELAY: u16 = 12;

impl World {
    /// Whether the active char can grab `ledge` through the tile `gap`. SDLPoP: `can_grab` (seg006).
    fn can_grab(&mut self, ledge: TileRef, gap: Tile) -> bool {
        let faces_left = self.active_char.direction.is_left();
        let is_gap_open = !gap.is_ceiling() && (gap != Tile::TapestryTop || faces_left);
        is_gap_open
            && match ledge.tile {
                Tile::Loose => self.read_modifier(ledge.storage) == 0 || self.rules.loose_floor_delay > 11,
                Tile::Tapestry => !faces_left,
                tile => tile.has_floor(),
            }
    }

    /// Returns the tile `column_offset` columns ahead in the row above, if the active char can grab it.
    /// SDLPoP: `can_grab_front_above`, `get_tile_front_above_char`, `get_tile_behind_above_char` (seg006).
    #[doc(alias("can_grab_front_above", "get_tile_front_above_char", "get_tile_behind_above_char"))]
    fn find_ledge_above(&mut self, column_offset: i32) -> Option<TileRef> {
        let (gap, ledge) = (self.get_column_in_front(column_offset - 1), self.get_column_in_front(column_offset));
        let gap = self.get_tile_in_row_above(gap).tile;
        let ledge = self.get_tile_in_row_above(ledge);
        self.can_grab(ledge, gap).then_some(ledge)
    }

    /// Whether `tile_ref` is a gate that is too low to climb under from the right.
    fn is_climb_blocked_by_gate(&mut self, tile_ref: TileRef) -> bool {
        tile_ref.tile == Tile::Gate
            && self.active_char.direction.is_left()
            && self.read_modifier(tile_ref.storage) / 4 < 6
    }

    /// Whether the active char can climb down the edge behind it. SDLPoP: part of `down_pressed` (seg005).
    #[doc(alias = "down_pressed")]
    pub(super) fn can_climb_down(&mut self) -> bool {
        let (gap, ledge) = (self.get_tile_behind().tile, self.get_tile_at_char());
        let should_crouch = self.is_fix_enabled(Fix::CrouchAfterClimbing) && self.controls.is_pending(Key::Forward);
        self.can_grab(ledge, gap) && !should_crouch && !self.is_climb_blocked_by_gate(ledge)
    }

    /// Aligns the active char under a ledge and starts the jump. Returns false if there is no ledge.
    /// SDLPoP: `jump_up_or_grab`, `grab_up_no_floor_behind`, `grab_up_with_floor_behind` (seg005); part of
    /// `check_jump_up` (seg005).
    #[doc(alias("jump_up_or_grab", "grab_up_no_floor_behind", "grab_up_with_floor_behind"))]
    pub(super) fn try_jump_to_ledge(&mut self) -> bool {
        if self.find_ledge_above(1).is_none() {
            let edge_distance = self.get_distance_to_edge();
            if self.find_ledge_above(0).is_none() || edge_distance < 6 {
                return false;
            }
            if !self.get_tile_behind().tile.has_floor() {
                self.active_char.move_forward(edge_distance - 10);
                self.active_char.start_sequence(Sequence::ReachBack);
                return true;
            }
            self.move_forward_and_reload(edge_distance - TILE_WIDTH);
        }

        let edge_distance = self.get_distance_to_edge();
        let edge = self.get_edge_distance();
        let is_at_edge = edge.distance < 4 || self.is_fix_enabled(Fix::EdgeDistanceCheckWhenClimbing);
        if edge_distance < 4 && is_at_edge && edge.edge_type != EdgeType::Wall {
            self.active_char.move_forward(edge_distance);
            self.active_char.start_sequence(Sequence::ReachStraight);
        } else {
            self.active_char.move_forward(edge_distance - 4);
            self.active_char.start_sequence(Sequence::ReachForward);
        }
        true
    }

    /// Whether Shift is pressed, or up after the apex of a super high jump.
    fn is_grab_key_pressed(&self) -> bool {
        self.controls.is_pressed(Key::Shift) || self.controls.is_pressed(Key::Up) && self.is_falling_from_super_jump()
    }

    /// Grabs a ledge that the active char is falling past. SDLPoP: `check_grab` (seg006).
    pub(crate) fn check_grab(&mut self) {
        let speed_limit = if self.is_fix_enabled(Fix::GrabFallingSpeed) { 30 } else { 32 };
        if !self.is_grab_key_pressed() || self.active_char.fall_y >= speed_limit || !self.active_char.is_alive() {
            return;
        }
        if self.get_floor_y() as u16 > u16::from(self.active_char.y) + 25 {
            return;
        }
        let extra_reach = match self.is_falling_from_super_jump() {
            true if self.active_char.direction == Facing::LEFT => 3,
            true => 4,
            false => 0,
        };
        // A miss restores x but not the column, which stays 8 units further back for the rest of the frame.
        let x = self.active_char.x;
        self.move_forward_and_reload(extra_reach - 8);
        if self.find_ledge_above(1).is_none() {
            return self.active_char.x = x;
        }
        self.active_char.move_forward(self.get_distance_to_edge() - extra_reach);
        self.active_char.fall_y = 0;
        self.grab_ledge(Sequence::CatchLedge);
        if self.is_fix_enabled(Fix::ChompersNotStarting) {
            self.start_chompers();
        }
    }

    fn grab_ledge(&mut self, sequence: Sequence) {
        self.align_to_floor();
        self.start_and_play_sequence(sequence);
        self.grab_timer = GRAB_DELAY;
    }

    /// Grabs a ledge while rising in a jump, if only Shift and up are pressed. Returns whether it did.
    /// SDLPoP: `check_grab_run_jump` (seg006).
    #[inline(always)]
    pub(crate) fn check_grab_run_jump(&mut self) -> bool {
        if !self.is_fix_enabled(Fix::JumpGrab) {
            return false;
        }
        let (keys, frame) = (self.controls, self.active_char.frame);
        let is_requested = keys.is_pressed(Key::Shift)
            && keys.is_pressed(Key::Up)
            && !keys.is_pressed(Key::Forward)
            && !keys.is_pressed(Key::Back);
        let is_rising = frame.is_in_range(FrameId::JUMP_RISING) || frame.is_in_range(FrameId::RUN_JUMP_RISING);
        if !(is_requested && is_rising && self.active_char.action == Action::Moving) {
            return false;
        }
        let Some(ledge) = self.find_ledge_above(1) else { return false };
        let col = ledge.get_column() + self.get_room_column_offset(ledge.position.room);
        self.set_x_in_column(col, TILE_MID_X);
        self.active_char.move_forward(if self.active_char.direction == Facing::LEFT { -12 } else { 2 });
        self.grab_ledge(Sequence::Hang);
        self.press_tile(ledge);
        true
    }

    /// Returns the column offset of `room`, which is beside or diagonally above the active char's room.
    fn get_room_column_offset(&mut self, room: RoomId) -> i32 {
        let char_room = self.active_char.room;
        let [left, right, up] = [Side::Left, Side::Right, Side::Up].map(|side| self.read_room_link(char_room, side));
        let mut is_linked_via = |first: RoomId, side| first != RoomId::NONE && self.read_room_link(first, side) == room;
        let routes = [
            (room == char_room, 0),
            (room == right, COLUMN_COUNT),
            (room == left, -COLUMN_COUNT),
            (is_linked_via(right, Side::Up), COLUMN_COUNT),
            (is_linked_via(left, Side::Up), -COLUMN_COUNT),
            (is_linked_via(up, Side::Right), COLUMN_COUNT),
            (is_linked_via(up, Side::Left), -COLUMN_COUNT),
        ];
        routes.into_iter().find_map(|(is_match, column_offset)| is_match.then_some(column_offset)).unwrap_or(0)
    }

    /// Controls a char that hangs from a ledge. SDLPoP: `control_hanging` (seg005).
    pub(super) fn control_hanging(&mut self) {
        if self.controls.is_pressed(Key::Up) && self.grab_timer == 0 {
            self.start_climb_up();
        } else if !self.is_grab_key_pressed() {
            self.release_ledge();
        } else if self.active_char.action != Action::HangingStill && self.is_hanging_against_wall() {
            self.active_char.start_sequence(Sequence::HangStill);
        } else if !self.get_tile_above().tile.has_floor() {
            self.release_ledge();
        }
    }

    fn is_hanging_against_wall(&mut self) -> bool {
        let tile = self.get_tile_at_char().tile;
        self.is_wall_to_char(tile)
    }

    /// Whether `tile` is a wall to the active char. A tapestry is one only from the right.
    pub(crate) fn is_wall_to_char(&self, tile: Tile) -> bool {
        tile == Tile::Wall || tile.is_doortop() && self.active_char.direction == Facing::LEFT
    }

    /// Starts a climb, which fails if a gate, a mirror or a chomper blocks the ledge.
    /// SDLPoP: `can_climb_up` (seg005).
    #[doc(alias = "can_climb_up")]
    fn start_climb_up(&mut self) {
        self.controls.release_arrows().consume_key(Key::Up).consume_key(Key::Shift);
        self.end_super_jump();
        let ledge = self.get_tile_above();
        let is_blocked = self.is_climb_blocked_by_gate(ledge)
            || matches!(ledge.tile, Tile::Mirror | Tile::Chomper) && self.active_char.direction == Facing::RIGHT;
        self.active_char.start_sequence(if is_blocked { Sequence::FailToClimb } else { Sequence::ClimbUp });
    }

    /// Releases the ledge, and drops to the floor or falls. SDLPoP: `hang_fall` (seg005).
    #[doc(alias = "hang_fall")]
    fn release_ledge(&mut self) {
        self.controls.release_arrows().consume_key(Key::Down);
        self.end_super_jump();
        if !self.get_tile_behind().tile.has_floor() && !self.get_tile_at_char().tile.has_floor() {
            return self.active_char.start_sequence(Sequence::LetGo);
        }
        if self.is_hanging_against_wall() {
            self.active_char.move_forward(-7);
        }
        self.active_char.start_sequence(Sequence::DropToFloor);
    }
}
