//! Autocontrol: the keys that a guard presses.

use crate::char_type::{Action, CharId};
use crate::controls::{Controls, Key};
use crate::level::{LevelNumber, Tile};
use crate::sequence::FrameId;
use crate::state::{MIN_ARMED_HIT_DISTANCE, SWORD_RANGE, Visibility, World};

impl World {
    /// Presses the keys of the active char, depending on its char id.
    /// SDLPoP: `autocontrol_opponent`, `autocontrol_guard`, `autocontrol_skeleton`, `autocontrol_Jaffar`,
    /// `autocontrol_kid` (seg002).
    #[doc(alias("autocontrol_guard", "autocontrol_skeleton", "autocontrol_Jaffar", "autocontrol_kid"))]
    pub(super) fn autocontrol_opponent(&mut self) {
        self.controls = Controls::default();
        if self.active_char.char_id != CharId::Kid {
            for timer in [
                &mut self.guard_state.blocked_timer,
                &mut self.guard_state.kid_strike_timer,
                &mut self.guard_state.refractory_timer,
            ] {
                *timer = timer.saturating_sub(1);
            }
        }
        self.active_char.is_sword_drawn |= self.active_char.char_id == CharId::Skeleton;
        match self.active_char.char_id {
            CharId::Mouse => self.autocontrol_mouse(),
            CharId::Shadow => self.autocontrol_shadow(),
            _ if self.active_char.is_sword_drawn => self.autocontrol_guard_active(),
            _ => self.autocontrol_guard_inactive(),
        }
    }

    /// Turns towards a sound behind the guard, and draws the sword when the kid is visible.
    /// SDLPoP: `autocontrol_guard_inactive` (seg002).
    fn autocontrol_guard_inactive(&mut self) {
        if !self.prince.is_alive() {
            return;
        }
        let distance = self.get_opponent_distance();
        let is_directly_behind = self.opponent.row == self.active_char.row && (-8..0).contains(&distance);
        if !is_directly_behind {
            if core::mem::take(&mut self.guard_state.is_alerted) && distance < -4 {
                self.controls.press_key(Key::Down);
            }
            if distance < 0 {
                return;
            }
        }
        if self.guard_state.visibility != Visibility::Hidden
            && !(self.is_on_level(LevelNumber::JAFFAR) && self.guard_state.notice_timer != 0)
        {
            self.controls.press_key(Key::Down);
            self.controls.press_key(Key::Forward);
        }
    }

    /// Presses the keys of a guard with the sword drawn, depending on the kid's visibility.
    /// SDLPoP: `autocontrol_guard_active` (seg002).
    pub(crate) fn autocontrol_guard_active(&mut self) {
        if self.active_char.frame == FrameId::STAND_INACTIVE || self.active_char.frame < FrameId::PARRY {
            return;
        }
        match self.guard_state.visibility {
            Visibility::Clear => self.autocontrol_guard_kid_in_sight(),
            Visibility::Hidden if self.guard_state.has_kid_dropped => self.follow_kid_down(),
            Visibility::Hidden if self.active_char.char_id != CharId::Skeleton => {
                self.controls.press_key(Key::Down);
                self.controls.press_key(Key::Back);
            }
            Visibility::Hidden | Visibility::Obstructed => {}
        }
    }

    /// Selects a move by the distance to the kid. The first matching arm applies.
    /// SDLPoP: `autocontrol_guard_kid_in_sight`, `autocontrol_guard_kid_armed` (seg002); part of
    /// `autocontrol_guard_active` (seg002).
    #[doc(alias = "autocontrol_guard_kid_armed")]
    #[allow(clippy::match_overlapping_arm)]
    fn autocontrol_guard_kid_in_sight(&mut self) {
        let (kid, can_attack) = (self.opponent, self.guard_state.refractory_timer == 0);
        let is_face_to_face = kid.direction != self.active_char.direction;
        match self.get_opponent_distance() {
            ..MIN_ARMED_HIT_DISTANCE if is_face_to_face => self.controls.press_key(Key::Forward),
            ..MIN_ARMED_HIT_DISTANCE => self.controls.press_key(Key::Back),
            // The guard waits while the kid recovers from a bump or a landing.
            _ if kid.action == Action::Bumped && kid.frame.is_in_range(FrameId::FALLING_OR_LANDING) => {}
            ..SWORD_RANGE if kid.is_sword_drawn => {
                self.try_guard_block();
                if can_attack {
                    self.try_guard_strike();
                }
            }
            ..35 if kid.is_sword_drawn => self.try_guard_advance(),
            _ if !can_attack => {}
            ..SWORD_RANGE => self.controls.press_key(Key::Shift),
            ..35 => self.controls.press_key(Key::Forward),
            // Against a running or jumping kid, the guard does not advance, and strikes early.
            distance
                if is_face_to_face
                    && (kid.frame.is_in_range(FrameId::RUN_CYCLE) || kid.frame.is_in_range(FrameId::RUN_JUMP)) =>
            {
                if distance < if kid.frame.is_in_range(FrameId::RUN_JUMP) { 50 } else { 40 } {
                    self.controls.press_key(Key::Shift);
                }
            }
            _ => self.autocontrol_guard_kid_far(),
        }
    }

    /// Advances if either of the next two tiles has a floor, and otherwise retreats.
    /// SDLPoP: `autocontrol_guard_kid_far` (seg002), `get_tile_infrontof2_char` (seg006).
    #[doc(alias = "get_tile_infrontof2_char")]
    fn autocontrol_guard_kid_far(&mut self) {
        let has_floor_ahead = (1..=2).any(|column_offset| {
            let col = self.get_column_in_front(column_offset);
            self.get_tile_in_row(col).tile.has_floor()
        });
        if has_floor_ahead { self.controls.press_key(Key::Forward) } else { self.controls.press_key(Key::Back) }
    }

    /// Presses forward with the probability `advprob`. SDLPoP: `guard_advance` (seg002).
    #[doc(alias = "guard_advance")]
    fn try_guard_advance(&mut self) {
        let probability = self.get_guard_skill().advprob;
        if (self.guard_state.skill == 0 || self.guard_state.kid_strike_timer == 0)
            && self.random.generate_bool(probability)
        {
            self.controls.press_key(Key::Forward);
        }
    }

    /// Against a strike, presses up with the probability `blockprob` or `impblockprob`.
    /// SDLPoP: `guard_block` (seg002).
    #[doc(alias = "guard_block")]
    fn try_guard_block(&mut self) {
        let skill = self.get_guard_skill();
        let probability = if self.guard_state.blocked_timer != 0 { skill.impblockprob } else { skill.blockprob };
        if matches!(self.opponent.frame, FrameId::STRIKE_SWUNG | FrameId::STRIKE_LUNGE | FrameId::RIPOSTE)
            && self.random.generate_bool(probability)
        {
            self.controls.press_key(Key::Up);
        }
    }

    /// Presses Shift with the probability `strikeprob` or `restrikeprob`. SDLPoP: `guard_strike` (seg002).
    #[doc(alias = "guard_strike")]
    fn try_guard_strike(&mut self) {
        let skill = self.get_guard_skill();
        let probability = if self.active_char.frame.is_parry() { skill.restrikeprob } else { skill.strikeprob };
        if !matches!(self.opponent.frame, FrameId::PARRY_START | FrameId::STRIKE_RAISED)
            && self.random.generate_bool(probability)
        {
            self.controls.press_key(Key::Shift);
        }
    }

    /// Advances to the floor edge, and over it if the kid is one row down and the landing tile is safe.
    /// SDLPoP: `guard_follows_kid_down` (seg002).
    #[doc(alias = "guard_follows_kid_down")]
    fn follow_kid_down(&mut self) {
        if self.opponent.action.is_hanging() {
            return;
        }
        let front = self.get_tile_in_front();
        let is_safe = front.tile.get_wall_type().is_none()
            && (front.tile.has_floor() || {
                let below = self.get_tile(front.position.room, front.get_column(), front.get_row() + 1).tile;
                let is_safe_floor = below.has_floor()
                    && below.get_wall_type().is_none()
                    && !matches!(below, Tile::Spikes | Tile::Loose);
                is_safe_floor && i32::from(self.active_char.row) + 1 == self.opponent.row.into()
            });
        if is_safe {
            self.controls.press_key(Key::Forward);
        } else {
            self.guard_state.has_kid_dropped = false;
            self.controls.press_key(Key::Back);
        }
    }
}
