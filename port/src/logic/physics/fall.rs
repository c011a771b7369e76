//! Floor checks and falling.

use crate::char_type::{Action, CharId};
use crate::geometry::{Facing, get_column_at};
use crate::level::Tile;
use crate::logic::tile_access::TileRef;
use crate::rules::Fix;
use crate::sequence::{FrameId, Sequence};
use crate::state::World;

impl World {
    /// Accelerates and moves a falling char, and then updates the active char's collision box and column.
    /// SDLPoP: `fall_accel`, `fall_speed` (seg006).
    #[doc(alias("fall_accel", "fall_speed"))]
    #[inline(always)]
    pub(crate) fn apply_gravity(&mut self) {
        if self.active_char.action == Action::Falling {
            let (acceleration, max_speed) = if self.is_feather_falling() { (1, 4) } else { (3, 33) };
            self.active_char.fall_y = self.active_char.fall_y.wrapping_add(acceleration).min(max_speed);
            if !self.is_falling_from_super_jump() {
                self.active_char.move_forward(self.active_char.fall_x.into());
            }
        }
        self.active_char.y = self.active_char.y.wrapping_add_signed(self.active_char.fall_y);
        self.set_char_collision();
        self.determine_column();
    }

    /// Runs the floor, button and spike checks for the active char.
    /// SDLPoP: part of `play_kid_frame`, `play_guard_frame` (seg000).
    #[doc(alias("play_kid_frame", "play_guard_frame"))]
    #[inline(always)]
    pub(crate) fn check_floor_effects(&mut self) {
        if !self.check_grab_run_jump() {
            self.check_action();
        }
        self.check_press();
        self.check_spike_below();
        self.check_spiked();
    }

    /// Runs the floor check, the fall or the ledge check, depending on the action. SDLPoP: `check_action` (seg006).
    #[inline(always)]
    fn check_action(&mut self) {
        let (frame, action) = (self.active_char.frame, self.active_char.action);
        if action.is_standing_or_moving() || self.needs_floor_check() {
            self.check_on_floor();
        } else if action == Action::Falling {
            self.do_fall();
        } else if action == Action::Dropping && frame.is_in_range(FrameId::START_FALL) {
            self.check_grab();
        }
    }

    /// Whether an action other than standing or moving needs the floor check.
    /// SDLPoP: part of `check_action` (seg006).
    #[doc(alias = "check_action")]
    #[inline]
    fn needs_floor_check(&self) -> bool {
        let frame = self.active_char.frame;
        match self.active_char.action {
            Action::Bumped | Action::HangingStill => {
                frame == FrameId::CROUCHING
                    || frame.is_in_range(FrameId::STANDING_UP) && self.is_fix_enabled(Fix::StandOnThinAir)
                    || frame.is_in_range(FrameId::DYING) && self.is_fix_enabled(Fix::DeadFloatingInAir)
            }
            action => matches!(action, Action::Turning | Action::Hurt),
        }
    }

    /// Starts a fall if the frame needs a floor and the active char's tile has none.
    /// SDLPoP: `check_on_floor` (seg006).
    #[inline(always)]
    fn check_on_floor(&mut self) {
        if !self.frame_info.needs_floor()
            || self.active_char.frame == FrameId::STRIKE_LUNGE
                && self.is_fix_enabled(Fix::FallingThroughFloorDuringSwordStrike)
        {
            return;
        }
        let tile_ref = self.get_tile_outside_wall();
        if !tile_ref.tile.has_floor() {
            self.handle_missing_floor(tile_ref);
        }
    }

    /// Starts a fall into `gap`, unless a hidden floor or a fix prevents it.
    /// SDLPoP: part of `check_on_floor` (seg006).
    #[doc(alias = "check_on_floor")]
    #[inline(never)]
    fn handle_missing_floor(&mut self, gap: TileRef) {
        if self.reveal_hidden_floor(gap) {
            return;
        }
        if self.active_char.frame.is_in_range(FrameId::STANDING_UP) && self.is_fix_enabled(Fix::StandOnThinAir) {
            let heel_x = self.get_weight_x() + self.active_char.direction.to_delta_x(-2);
            if self.get_tile_in_row(get_column_at(heel_x)).tile.has_floor() {
                return;
            }
        }
        self.start_fall();
    }

    /// Returns the active char's tile, after pushing the char out if it is in a wall.
    #[inline(always)]
    fn get_tile_outside_wall(&mut self) -> TileRef {
        let tile_ref = self.get_tile_at_char();
        if tile_ref.tile == Tile::Wall { self.push_out_and_get_tile() } else { tile_ref }
    }

    /// Pushes the active char out of its tile, and returns the new tile. SDLPoP: `in_wall` (seg006).
    #[doc(alias = "in_wall")]
    #[inline(always)]
    fn push_out_and_get_tile(&mut self) -> TileRef {
        self.push_out_of_wall();
        self.get_tile_at_char()
    }

    /// Pushes the active char forward if that edge is nearer and has no wall behind it, and otherwise back.
    /// SDLPoP: part of `in_wall` (seg006).
    #[doc(alias = "in_wall")]
    #[cold]
    fn push_out_of_wall(&mut self) {
        let edge_distance = self.get_distance_to_edge();
        let is_backwards = edge_distance >= 8 || self.get_tile_in_front().tile == Tile::Wall;
        self.move_forward_and_reload(if is_backwards { 6 - edge_distance } else { edge_distance + 4 });
    }

    /// Moves the active char down one row, and plays the fall sequence for its frame. SDLPoP: `start_fall` (seg006).
    fn start_fall(&mut self) {
        let frame = self.active_char.frame;
        self.active_char.is_sword_drawn = false;
        self.change_row(1);
        let sequence = match frame {
            FrameId::RUN_LONG_STRIDE => Sequence::StrideOff,
            FrameId::JUMP_LANDING => Sequence::FallFromJump,
            FrameId::RUN_JUMP_LANDING => Sequence::FallFromLeap,
            _ if frame.is_in_range(FrameId::HANG_DROP) => {
                self.active_char.move_forward(5);
                Sequence::StrideOff
            }
            _ if !frame.is_in_range(FrameId::ARMED) => Sequence::StepOff,
            _ if self.active_char.char_id != CharId::Guard => {
                self.guard_state.has_kid_dropped = true;
                self.prepare_backward_fall(Sequence::FallBackwards)
            }
            _ if (self.active_char.row, self.active_char.col) == (3, 10) => return self.clear_char(),
            _ if self.active_char.fall_x < 0 => self.prepare_backward_fall(Sequence::GuardFallsBackwards),
            _ => {
                self.guard_state.has_kid_dropped = false;
                Sequence::GuardFallsForwards
            }
        };
        self.start_and_play_sequence(sequence);
        self.load_frame_and_column();

        if self.get_tile_at_char().tile == Tile::Wall {
            self.push_out_and_get_tile();
            return;
        }
        let front = self.get_tile_in_front().tile;
        if front == Tile::Wall || self.is_fix_enabled(Fix::RunningJumpThroughTapestry) && self.is_wall_to_char(front) {
            if frame == FrameId::RUN_JUMP_LANDING && self.get_distance_to_edge() < 6 {
                self.start_and_play_sequence(Sequence::FallShortOfWall);
            } else {
                self.active_char.move_forward(-1);
            }
            self.load_frame_and_column();
        }
    }

    fn prepare_backward_fall(&mut self, sequence: Sequence) -> Sequence {
        if self.active_char.direction.is_left() && self.get_distance_to_edge() <= 7 {
            self.active_char.move_forward(-5);
        }
        sequence
    }

    /// Updates a free fall: the char is above the floor of its row, lands on it, or enters the next row.
    /// SDLPoP: `do_fall` (seg005).
    fn do_fall(&mut self) {
        // The comparison is unsigned, so the char never reaches the floor of row −1.
        if self.get_floor_y() as u16 > self.active_char.y.into() {
            self.check_grab();
            if self.is_fix_enabled(Fix::GlideThroughWall) {
                self.prevent_wall_glide();
            }
            return;
        }
        if self.is_fix_enabled(Fix::JumpThroughWallAboveGate) && self.get_tile_at_char().tile != Tile::Gate {
            self.determine_column();
        }
        let mut tile_ref = self.get_tile_at_char();
        let is_in_doortop = tile_ref.tile == Tile::TapestryTop
            && self.active_char.direction == Facing::LEFT
            && self.get_distance_to_edge() >= 8;
        if tile_ref.tile == Tile::Wall || is_in_doortop && self.is_fix_enabled(Fix::DropThroughTapestry) {
            tile_ref = self.push_out_and_get_tile();
        }
        if tile_ref.tile.has_floor() {
            self.land_on_floor();
        } else {
            self.active_char.row = self.active_char.row.wrapping_add(1);
        }
    }

    /// Moves a falling char back out of a wall, for [`Fix::GlideThroughWall`]. SDLPoP: part of `do_fall` (seg005).
    #[doc(alias = "do_fall")]
    fn prevent_wall_glide(&mut self) {
        self.determine_column();
        let (tile, edge_distance) = (self.get_tile_at_char().tile, self.get_distance_to_edge());
        if self.is_wall_to_char(tile) && edge_distance >= 8 {
            self.active_char.move_forward(edge_distance - 15);
            self.active_char.fall_x = 0;
        }
    }
}
