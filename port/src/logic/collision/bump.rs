//! The response to a collision with a wall, a gate or the opponent.

use crate::char_type::Action;
use crate::character::{FATAL_FALL_SPEED, HARD_FALL_SPEED};
use crate::collision::{Contact, History, Slot};
use crate::geometry::{COLUMN_COUNT, Facing, ROOM_WIDTH, ROW_COUNT, Side, TILE_MID_X};
use crate::level::{Place, RoomId, Tile};
use crate::logic::tile_access::TileRef;
use crate::rules::Fix;
use crate::sequence::{FrameId, Sequence};
use crate::state::{CHOMPER_CLOSED, Visibility, World};

impl World {
    /// Bumps the kid back from the edges in `contact`, and returns whether the kid changed.
    /// SDLPoP: `check_bumped` (seg004).
    #[inline]
    pub(crate) fn check_bumped(&mut self, contact: Contact) -> bool {
        contact != Contact::NONE && self.check_bumped_edges(contact)
    }

    /// The slow path of [`World::check_bumped`]. SDLPoP: part of `check_bumped` (seg004).
    #[doc(alias = "check_bumped")]
    #[cold]
    fn check_bumped_edges(&mut self, contact: Contact) -> bool {
        let before = self.active_char;
        if before.action.is_hanging() || before.frame.is_in_range(FrameId::CLIMBING_WITHOUT_COLLISION) {
            return false;
        }
        if let Some(slot) = contact.left_edge {
            self.apply_bump(slot, Facing::RIGHT);
        }
        // A new left edge suppresses a new right edge, even if it caused no bump.
        if let Some(slot) = contact.right_edge
            && (contact.left_edge.is_none() || self.is_fix_enabled(Fix::TwoCollBug))
        {
            self.apply_bump(slot, Facing::LEFT);
        }
        self.active_char != before
    }

    /// Bumps the kid into the wall in `slot`, which it reaches when moving towards `heading`. Only a kid with the
    /// sword drawn can bump backwards.
    /// SDLPoP: `bumped`, `check_bumped_look_left`, `check_bumped_look_right`, `is_obstacle_at_col` (seg004).
    #[doc(alias("bumped", "check_bumped_look_left", "check_bumped_look_right", "is_obstacle_at_col"))]
    fn apply_bump(&mut self, slot: Slot, heading: Facing) {
        if self.active_char.direction != heading && !self.active_char.is_sword_drawn {
            return;
        }
        let row = match i32::from(self.active_char.row) {
            row @ ..0 => row + ROW_COUNT,
            row @ ROW_COUNT.. => row - ROW_COUNT,
            row => row,
        };
        let wall = self.get_tile(RoomId(slot.room as u8), slot.col.into(), row);
        if !self.is_obstacle(wall)
            || self.check_grab_run_jump()
            || !self.active_char.is_alive()
            || self.active_char.frame == FrameId::SPIKED
        {
            return;
        }

        let tile_x = self.get_x_in_drawn_room(wall);
        let distance = self.get_distance_to_wall(wall.tile, tile_x, heading.is_left());
        self.active_char.x = self.active_char.x.wrapping_add(heading.to_delta_x(distance) as u8);
        if self.get_tile_before_wall(wall, heading).has_floor() {
            self.apply_bump_on_floor(heading);
        } else {
            self.apply_bump_in_air();
        }
    }

    /// Whether `tile_ref` currently blocks the active char. SDLPoP: `is_obstacle` (seg004).
    fn is_obstacle(&mut self, tile_ref: TileRef) -> bool {
        match tile_ref.tile {
            Tile::Potion => false,
            Tile::Gate => self.can_bump_into_gate(tile_ref),
            // The blood flag is not masked, so a chomper that has killed never blocks.
            Tile::Chomper => self.read_modifier(tile_ref.storage) == CHOMPER_CLOSED,
            Tile::Mirror => !self.try_jump_through_mirror(tile_ref),
            _ => true,
        }
    }

    /// Returns the x of the left edge of `tile_ref`. Its room is compared with the rooms beside and diagonally below
    /// the drawn room, left first, so a room that is on both sides counts as left.
    /// SDLPoP: `xpos_in_drawn_room` (seg004).
    #[doc(alias = "xpos_in_drawn_room")]
    fn get_x_in_drawn_room(&mut self, tile_ref: TileRef) -> i32 {
        let x = self.get_column_x(tile_ref.get_column()) + TILE_MID_X;
        let below = self.get_neighbor(self.drawn_room, Side::Down);
        for (side, offset) in [(Side::Left, -ROOM_WIDTH), (Side::Right, ROOM_WIDTH)] {
            let beside = self.get_neighbor(self.drawn_room, side);
            let corner = if below == RoomId::NONE {
                self.get_neighbor(beside, Side::Down)
            } else {
                self.read_room_link(below, side)
            };
            if tile_ref.position.room != self.drawn_room && [beside, corner].contains(&tile_ref.position.room) {
                return x + offset;
            }
        }
        x
    }

    /// Returns the tile that the kid is on after a bump into `wall`. SDLPoP: part of `bumped` (seg004).
    #[doc(alias = "bumped")]
    fn get_tile_before_wall(&mut self, wall: TileRef, heading: Facing) -> Tile {
        match (heading, wall.tile) {
            (Facing::RIGHT, Tile::Wall) => self.get_tile_beside(wall, -1).tile,
            (Facing::LEFT, Tile::Wall | Tile::Tapestry | Tile::TapestryTop) => {
                if wall.position.room == RoomId::NONE && wall.get_column() == COLUMN_COUNT - 1 {
                    self.get_tile_at(Place::at(self.active_char.room, wall.position.get_row(), 0)).tile
                } else {
                    self.get_tile_beside(wall, 1).tile
                }
            }
            _ => wall.tile,
        }
    }

    /// Moves the kid back and starts a fall. Like every bump that plays a sound, it alerts the guard.
    /// SDLPoP: `bumped_fall`, `bumped_sound` (seg004).
    #[doc(alias("bumped_fall", "bumped_sound"))]
    fn apply_bump_in_air(&mut self) {
        self.active_char.move_forward(-4);
        if self.active_char.action == Action::Falling {
            self.active_char.fall_x = 0;
        } else {
            self.start_and_play_sequence(Sequence::BumpAndFall);
        }
        self.guard_state.is_alerted = true;
    }

    /// Puts the kid on the floor and plays a bump sequence. SDLPoP: `bumped_floor` (seg004).
    #[doc(alias = "bumped_floor")]
    fn apply_bump_on_floor(&mut self, heading: Facing) {
        let height = self.get_floor_y() - i32::from(self.active_char.y);
        if !self.active_char.is_sword_drawn && !(0..15).contains(&height) {
            return self.apply_bump_in_air();
        }
        self.align_to_floor();
        if self.active_char.fall_y >= HARD_FALL_SPEED {
            return self.active_char.move_forward(-5);
        }
        self.active_char.fall_y = 0;

        let frame = self.active_char.frame;
        if self.active_char.is_sword_drawn && self.active_char.direction != heading {
            self.start_and_play_sequence(Sequence::BackIntoWall);
            return self.active_char.move_forward(1);
        } else if self.active_char.is_sword_drawn {
            self.start_and_play_sequence(Sequence::AdvanceIntoWall);
        } else if frame.is_in_range(FrameId::JUMP_DESCENDING)
            || frame.is_in_range(FrameId::RUN_JUMP_APEX)
            || frame.is_in_range(FrameId::FALLING)
        {
            self.start_and_play_sequence(Sequence::BumpHard);
        } else {
            self.start_and_play_sequence(Sequence::Bump);
        }
        self.guard_state.is_alerted = true;
    }

    /// Pushes a standing, crouching or turning kid out of a low gate, by 5 units per frame.
    /// SDLPoP: `check_gate_push` (seg004).
    #[inline(always)]
    pub(crate) fn check_gate_push(&mut self, history: &impl History) {
        let kid = self.active_char;
        if kid.action != Action::Turning
            && kid.frame != FrameId::STANDING
            && !kid.frame.is_in_range(FrameId::CROUCH_RANGE)
        {
            return;
        }
        let char_tile = self.get_tile_at_char();
        let (gate, offset) =
            if char_tile.tile == Tile::Gate { (char_tile, 0) } else { (self.get_tile_beside(char_tile, -1), -1) };
        if gate.tile != Tile::Gate
            || !history.is_inside_gate(i32::from(kid.col) + offset)
            || !self.can_bump_into_gate(gate)
        {
            return;
        }
        self.guard_state.is_alerted = true;
        // The columns are compared without their rooms, so a gate across the seam pushes the kid through it.
        let is_across_seam = self.is_fix_enabled(Fix::CapedPrinceSlidingThroughGate)
            && gate.position.room == self.read_room_link(char_tile.position.room, Side::Left);
        let gate_col = gate.get_column() - if is_across_seam { COLUMN_COUNT } else { 0 };
        self.active_char.x = kid.x.wrapping_add_signed(if char_tile.get_column() <= gate_col { -5 } else { 5 });
    }

    /// Bumps an unarmed kid into a guard that faces it with the sword drawn. SDLPoP: `bump_into_opponent` (seg003).
    #[inline]
    pub(crate) fn bump_into_opponent(&mut self) {
        let (kid, guard) = (self.active_char, self.opponent);
        let is_blocked = self.guard_state.visibility == Visibility::Clear
            && !kid.is_sword_drawn
            && guard.is_sword_drawn
            && guard.action.is_standing_or_moving()
            && kid.direction != guard.direction;
        if !is_blocked || self.get_opponent_distance().abs() > 15 {
            return;
        }
        if self.is_fix_enabled(Fix::PainlessFallOnGuard) {
            match kid.fall_y {
                FATAL_FALL_SPEED.. => return,
                HARD_FALL_SPEED.. => _ = self.take_hp(1),
                _ => {}
            }
        }
        if self.is_fix_enabled(Fix::JumpingOverGuard)
            && kid.direction.to_delta_x(i32::from(kid.x) - i32::from(guard.x)) > 0
        {
            self.active_char.x = guard.x;
        }
        self.align_to_floor();
        self.active_char.fall_y = 0;
        self.start_and_play_sequence(Sequence::Bump);
    }

    /// Moves a guard with the sword drawn out of a wall that it has backed into. Guards have no history.
    /// SDLPoP: `check_guard_bumped` (seg004).
    pub(crate) fn check_guard_bumped(&mut self) {
        let guard = self.active_char;
        if guard.action != Action::Moving || !guard.is_alive() || !guard.is_sword_drawn {
            return;
        }
        let Some(wall) = self.find_wall_behind_guard() else { return };
        let tile_x = self.get_x_in_drawn_room(wall);
        let distance = self.get_distance_to_wall(wall.tile, tile_x, !guard.direction.is_left());
        if (-12..0).contains(&distance) {
            self.active_char.move_forward(-distance);
            self.start_and_play_sequence(Sequence::BackIntoWall);
            self.load_frame_and_column();
        }
    }

    /// Returns the wall, tapestry or low gate that the guard may have backed into.
    /// SDLPoP: part of `check_guard_bumped` (seg004).
    #[doc(alias = "check_guard_bumped")]
    fn find_wall_behind_guard(&mut self) -> Option<TileRef> {
        if self.is_fix_enabled(Fix::PushGuardIntoWall)
            && let wall @ TileRef { tile: Tile::Wall, .. } = self.get_tile_behind()
        {
            return Some(wall);
        }
        let char_tile = self.get_tile_at_char();
        if char_tile.tile == Tile::Wall || self.is_blocked_at_right(char_tile) {
            return Some(char_tile);
        }
        let left = (!self.active_char.direction.is_left()).then(|| self.get_tile_beside(char_tile, -1))?;
        self.is_blocked_at_right(left).then_some(left)
    }
}
