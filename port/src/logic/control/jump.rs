//! The standing jump, the running jump and the jump straight up.

use crate::controls::Key;
use crate::geometry::{TILE_WIDTH, get_column_at, get_tile_div_mod};
use crate::level::Tile;
use crate::logic::collision::edge::EdgeType;
use crate::rules::Fix;
use crate::sequence::{FrameId, Sequence};
use crate::state::World;

impl World {
    /// Enters an adjacent level door or teleport, or else jumps. SDLPoP: `up_pressed`, `check_jump_up` (seg005).
    #[doc(alias("up_pressed", "check_jump_up"))]
    pub(super) fn handle_up_key(&mut self) {
        if self.try_enter_level_door() || self.try_enter_teleport() {
            return;
        }
        if self.controls.is_pressed(Key::Forward) {
            return self.start_standing_jump();
        }
        self.controls.release_arrows().consume_key(Key::Up);
        if !self.try_jump_to_ledge() {
            self.start_jump_up();
        }
    }

    /// Starts a standing jump. SDLPoP: `standing_jump` (seg005).
    #[doc(alias = "standing_jump")]
    pub(super) fn start_standing_jump(&mut self) {
        self.controls.consume_key(Key::Up).consume_key(Key::Forward);
        self.active_char.start_sequence(Sequence::Jump);
    }

    /// Starts a running jump. With a gap or spikes within two tiles, the jump is delayed until the edge is near, and
    /// x is then adjusted so that the char takes off from the edge. SDLPoP: `run_jump` (seg005).
    #[doc(alias = "run_jump")]
    pub(super) fn start_run_jump(&mut self) {
        if !self.active_char.frame.is_in_range(FrameId::RUN_CYCLE) {
            return;
        }
        let take_off_x = self.active_char.get_x_forward(4);
        for safe_tile_count in 0..2 {
            let tile = self
                .get_tile_in_row(get_column_at(take_off_x) + self.active_char.direction.to_delta_x(safe_tile_count + 1))
                .tile;
            if tile == Tile::Spikes || !tile.has_floor() {
                let correction = match self.get_distance_to_edge_from(take_off_x) + (safe_tile_count - 1) * TILE_WIDTH {
                    distance @ -8..0 => distance,
                    128.. => -3,
                    _ => return,
                };
                self.active_char.move_forward(correction + 4);
                break;
            }
        }
        self.controls.release_arrows().consume_key(Key::Up);
        self.active_char.start_sequence(Sequence::Leap);
    }

    /// Starts a jump straight up, with no ledge to grab. SDLPoP: `jump_up` (seg005).
    #[doc(alias = "jump_up")]
    fn start_jump_up(&mut self) {
        let edge = self.get_edge_distance();
        if edge.edge_type == EdgeType::Wall && edge.distance < 4 {
            self.active_char.move_forward(edge.distance - 3);
        } else if edge.edge_type == EdgeType::FloorEdge
            && edge.distance == 3
            && self.is_fix_enabled(Fix::JumpDistanceAtEdge)
        {
            self.active_char.move_forward(-1);
        }

        // This offset of the super high jump applies under feather fall even if that fix is disabled.
        let is_feather_fall = self.feather_fall_timer != 0;
        let x_offset = match is_feather_fall && !self.get_tile_above().tile.is_ceiling() {
            true if self.active_char.direction.is_left() => 1,
            true => -3,
            false => 0,
        };
        let col = get_tile_div_mod(self.get_weight_x() + x_offset - 6).col;
        let overhead = self.get_tile_in_row_above(col);
        let sequence = if overhead.tile.is_ceiling() {
            Sequence::JumpToCeiling
        } else if is_feather_fall && self.is_fix_enabled(Fix::SuperHighJump) {
            self.prepare_super_jump(col, overhead)
        } else {
            Sequence::JumpUp
        };
        self.active_char.start_sequence(sequence);
    }
}
