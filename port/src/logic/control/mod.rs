//! The selection of a char's next sequence from its keys.

mod doors;
mod ground;
mod items;
mod jump;
mod ledge;
mod sword;

use crate::char_type::Action;
use crate::character::{DeathTimer, HitPoints};
use crate::controls::{ControlState, Key};
use crate::level::RoomId;
use crate::rules::Fix;
use crate::sequence::{FrameId, Sequence};
use crate::state::{TextTimer, World};

impl World {
    /// Kills the kid if it is in room 0 or has no hit points.
    /// SDLPoP: `fell_out` (seg006); part of `control_kid` (seg006).
    #[doc(alias = "fell_out")]
    #[inline]
    pub(crate) fn check_kid_death(&mut self) {
        if !self.active_char.is_alive() {
            return;
        }
        if self.active_char.room == RoomId::NONE {
            self.take_hp(HitPoints::FATAL_DAMAGE);
            (self.active_char.death_timer, self.active_char.frame) = (DeathTimer::DYING, FrameId::DEAD);
            self.clock.text_timer = TextTimer::default();
        } else if self.kid_hp.current == 0 {
            self.active_char.death_timer = DeathTimer::DYING;
            if self.is_fix_enabled(Fix::QuicksaveDuringFeather) {
                self.feather_fall_timer = 0;
            }
        }
    }

    /// Selects the active char's next sequence. Its frame determines which keys apply.
    /// SDLPoP: `control`, `control_startrun`, `control_jumpup` (seg005).
    #[doc(alias("control", "control_startrun", "control_jumpup"))]
    pub(crate) fn apply_controls(&mut self) {
        let (frame, active_char) = (self.active_char.frame, self.active_char);
        if !active_char.is_alive() {
            if [FrameId::STANDING, FrameId::STAND_INACTIVE, FrameId::STAND_WITH_SWORD[0], FrameId::STAND_WITH_SWORD[2]]
                .contains(&frame)
            {
                self.active_char.start_sequence(Sequence::Collapse);
            }
            return;
        }

        if matches!(active_char.action, Action::Bumped | Action::Falling) {
            self.controls.release_arrows();
        } else if active_char.is_sword_drawn {
            self.control_with_sword();
        } else if !active_char.char_id.has_kid_controls() {
            self.control_guard_inactive();
        } else if frame == FrameId::STANDING || frame.is_in_range(FrameId::TURN_END) {
            self.control_standing();
        } else if frame == FrameId::HALF_TURNED {
            self.control_turning();
        } else if frame.is_in_range(FrameId::START_RUN) {
            if self.controls.is_pressed(Key::Up) && self.controls.is_pressed(Key::Forward) {
                self.start_standing_jump();
            }
        } else if frame.is_in_range(FrameId::START_JUMP_UP) {
            if self.controls.is_pressed(Key::Forward) || self.controls.is_pending(Key::Forward) {
                self.start_standing_jump();
            }
        } else if frame.is_in_range(FrameId::RUNNING) {
            self.control_running();
        } else if frame.is_in_range(FrameId::HANGING) {
            self.control_hanging();
        } else if frame == FrameId::CROUCHING {
            self.control_crouched();
        } else if self.is_fix_enabled(Fix::CrouchAfterClimbing)
            && self.is_sequence_in_range(Sequence::Crouch, Sequence::StandUp)
            && self.controls.is_pending(Key::Forward)
        {
            self.controls.states.set_state(Key::Forward, ControlState::Released);
        }

        if self.is_fix_enabled(Fix::MoveAfterDrink) && frame.is_in_range(FrameId::DRINKING)
            || self.is_fix_enabled(Fix::MoveAfterSheathe)
                && self.is_sequence_in_range(Sequence::Sheathe, Sequence::SheatheQuickly)
        {
            self.controls.release_arrows();
        }
    }

    /// Whether the active char's address is from the start of `first` to before the start of `end`.
    fn is_sequence_in_range(&self, first: Sequence, end: Sequence) -> bool {
        (first.get_address()..end.get_address()).contains(&self.active_char.sequence_address)
    }
}
