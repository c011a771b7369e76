//! Standing, turning, running, stepping and crouching.

use crate::char_type::CharId;
use crate::controls::{ControlState, Key};
use crate::level::Tile;
use crate::logic::collision::edge::{Edge, EdgeType};
use crate::rules::Fix;
use crate::sequence::{FrameId, Sequence};
use crate::state::World;

impl World {
    /// Controls a standing char. SDLPoP: `control_standing` (seg005).
    pub(super) fn control_standing(&mut self) {
        let keys = self.controls;
        if keys.is_pressed(Key::Shift) && keys.is_pending(Key::Shift) && self.check_get_item() {
            return;
        }
        if self.active_char.char_id != CharId::Kid && keys.is_pending(Key::Down) && keys.is_pending(Key::Forward) {
            return self.draw_sword();
        }
        if self.try_auto_draw_sword() {
            return;
        }

        if !keys.is_pressed(Key::Shift) && keys.is_pending(Key::Forward) {
            if keys.is_pending(Key::Up) { self.start_standing_jump() } else { self.handle_forward_key() }
        } else if keys.is_pending(Key::Back) {
            self.start_turn();
        } else if keys.is_pending(Key::Up) {
            self.handle_up_key();
        } else if keys.is_pending(Key::Down) {
            self.handle_down_key();
        } else if keys.is_pressed(Key::Forward) && !keys.is_pressed(Key::Shift) {
            self.handle_forward_key();
        } else if keys.is_pressed(Key::Forward) && keys.is_pending(Key::Forward) {
            self.start_safe_step();
        }
    }

    /// Starts a turn, and draws the sword if a guard is behind the char. SDLPoP: `back_pressed` (seg005).
    #[doc(alias = "back_pressed")]
    pub(super) fn start_turn(&mut self) {
        self.controls.release_arrows().consume_key(Key::Back);
        if self.can_fight_guard() && self.get_opponent_distance() <= 0 && self.get_distance_to_edge() >= 2 {
            (self.active_char.is_sword_drawn, self.guard_state.is_kid_off_guard) = (true, false);
            self.active_char.start_sequence(Sequence::TurnAndDraw);
        } else {
            self.active_char.start_sequence(Sequence::Turn);
        }
    }

    /// Starts a run from the middle of a turn if forward is pressed. SDLPoP: `control_turning` (seg005).
    pub(super) fn control_turning(&mut self) {
        let keys = self.controls;
        if !keys.is_pressed(Key::Forward) || keys.is_pressed(Key::Shift) || keys.is_pressed(Key::Up) {
            return;
        }
        if self.is_fix_enabled(Fix::TurnRunningNearWall) && self.get_edge_distance().is_too_close_to_run() {
            self.controls.states.set_state(Key::Forward, ControlState::Held);
        } else {
            self.active_char.start_sequence(Sequence::RunFromTurn);
        }
    }

    /// Starts a run, or a safe step if a wall is near. SDLPoP: `forward_pressed` (seg005).
    #[doc(alias = "forward_pressed")]
    fn handle_forward_key(&mut self) {
        let edge = self.get_edge_distance();
        if self.is_fix_enabled(Fix::CrouchAfterClimbing) && self.controls.is_pending(Key::Down) {
            self.handle_down_key();
            self.controls.states.set_state(Key::Forward, ControlState::Released);
        } else if !edge.is_too_close_to_run() {
            self.active_char.start_sequence(Sequence::StartRun);
        } else if self.controls.is_pending(Key::Forward) {
            self.start_safe_step();
        }
    }

    /// Controls a running char. SDLPoP: `control_running` (seg005).
    pub(super) fn control_running(&mut self) {
        let keys = self.controls;
        if !keys.is_pressed(Key::Forward)
            && !keys.is_pressed(Key::Back)
            && FrameId::RUN_STOP_FRAMES.contains(&self.active_char.frame)
        {
            self.controls.release_arrows().consume_key(Key::Forward);
            self.active_char.start_sequence(Sequence::Skid);
        } else if keys.is_pressed(Key::Back) {
            self.controls.release_arrows().consume_key(Key::Back);
            self.active_char.start_sequence(Sequence::SkidAndTurn);
        } else if keys.is_pressed(Key::Up) && keys.is_pending(Key::Up) {
            self.start_run_jump();
        } else if keys.is_pending(Key::Down) {
            self.controls.consume_key(Key::Down);
            self.active_char.start_sequence(Sequence::Slide);
        }
    }

    /// Starts a step that ends at the next edge. At a floor edge, the first step tests the floor and the second
    /// crosses the edge. SDLPoP: `safe_step` (seg005).
    #[doc(alias = "safe_step")]
    fn start_safe_step(&mut self) {
        self.controls.consume_key(Key::Shift).consume_key(Key::Forward);
        let Edge { edge_type, distance, .. } = self.get_edge_distance();
        let sequence = if distance != 0 {
            self.active_char.repeat = true;
            let entry = Sequence::SAFE_STEPS.get(distance as usize - 1).map(|&sequence| Some(sequence));
            self.unwrap_table_entry(entry).unwrap_or(Sequence::Stand)
        } else if edge_type != EdgeType::Wall && self.active_char.repeat {
            self.active_char.repeat = false;
            Sequence::TestBrink
        } else {
            Sequence::Step11
        };
        self.active_char.start_sequence(sequence);
    }

    /// Steps off a floor edge in front, climbs down one behind, or crouches. SDLPoP: `down_pressed` (seg005).
    #[doc(alias = "down_pressed")]
    fn handle_down_key(&mut self) {
        self.controls.consume_key(Key::Down);
        let edge_distance = self.get_distance_to_edge();
        if !self.get_tile_in_front().tile.has_floor() && edge_distance < 3 {
            self.move_forward_and_reload(5);
        } else if edge_distance >= 8 && self.can_climb_down() {
            self.active_char.move_forward(edge_distance - 9);
            self.active_char.start_sequence(Sequence::ClimbDown);
        } else {
            self.start_crouch();
        }
    }

    /// Starts a crouch. SDLPoP: `crouch` (seg005).
    #[doc(alias = "crouch")]
    pub(super) fn start_crouch(&mut self) {
        self.controls.release_arrows().consume_key(Key::Down);
        self.active_char.start_sequence(Sequence::Crouch);
    }

    /// Controls a crouched char. SDLPoP: `control_crouched` (seg005).
    pub(super) fn control_crouched(&mut self) {
        if self.check_intro_music() || self.controls.is_pending(Key::Shift) && self.check_get_item() {
            return;
        }
        if !self.controls.is_pressed(Key::Down) {
            self.active_char.start_sequence(Sequence::StandUp);
        } else if self.controls.is_pending(Key::Forward) {
            self.controls.consume_key(Key::Forward);
            self.active_char.start_sequence(Sequence::Hop);
        }
    }
}

impl Edge {
    /// Whether a wall other than a chomper is so near that forward starts a safe step instead of a run.
    fn is_too_close_to_run(self) -> bool {
        self.edge_type == EdgeType::Wall && self.tile != Tile::Chomper && self.distance < 8
    }
}
