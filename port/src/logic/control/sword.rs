//! The controls of a sword fight, which the kid and the guards share.

use crate::char_type::{Action, CharId};
use crate::controls::{ControlState, Key};
use crate::level::Tile;
use crate::rules::Fix;
use crate::sequence::{FrameId, Sequence};
use crate::state::{FIGHTING_DISTANCE, SwordState, Visibility, World};

impl World {
    /// Returns how far `opponent` is in front of the active char. SDLPoP: `char_opp_dist` (seg006).
    #[doc(alias = "char_opp_dist")]
    pub(crate) fn get_opponent_distance(&self) -> i32 {
        self.active_char.get_distance_to(&self.opponent)
    }

    pub(super) fn can_fight_guard(&self) -> bool {
        self.progress.sword != SwordState::NotOwned && self.guard_state.visibility == Visibility::Clear
    }

    /// Draws the sword or turns towards a nearby guard, unless the kid has sheathed the sword on purpose. Returns
    /// whether it started a sequence. SDLPoP: part of `control_standing` (seg005).
    #[doc(alias = "control_standing")]
    pub(super) fn try_auto_draw_sword(&mut self) -> bool {
        if self.progress.sword == SwordState::NotOwned
            || self.guard_state.is_kid_off_guard && !self.controls.is_pressed(Key::Shift)
        {
            return false;
        }
        let opponent = self.opponent;
        let is_shadow_landing = opponent.char_id == CharId::Shadow
            && (opponent.action == Action::Dropping || opponent.frame.is_in_range(FrameId::LANDING));
        match (self.guard_state.visibility, self.get_opponent_distance()) {
            (Visibility::Clear, -6..0) => self.start_turn(),
            (Visibility::Clear, -10..FIGHTING_DISTANCE) if !is_shadow_landing => self.draw_sword(),
            (Visibility::Clear, ..-10 | FIGHTING_DISTANCE..) => return false,
            _ => {
                self.guard_state.is_kid_off_guard = false;
                return false;
            }
        }
        true
    }

    /// Starts drawing the active char's sword. SDLPoP: `draw_sword` (seg005).
    pub(super) fn draw_sword(&mut self) {
        self.controls.release_arrows().consume_key(Key::Forward).consume_key(Key::Shift);
        if self.is_fix_enabled(Fix::UnintendedSwordStrike) {
            self.saved_controls.set_state(Key::Shift, ControlState::Ignore);
        }
        self.guard_state.is_kid_off_guard &= self.active_char.char_id != CharId::Kid;
        self.active_char.is_sword_drawn = true;
        self.active_char.start_sequence(if self.active_char.char_id.has_kid_controls() {
            Sequence::DrawSword
        } else {
            Sequence::GuardDraws
        });
    }

    /// Controls an inactive guard: down turns around, and down with forward draws the sword.
    /// SDLPoP: `control_guard_inactive` (seg006).
    pub(super) fn control_guard_inactive(&mut self) {
        if self.active_char.frame != FrameId::STAND_INACTIVE || !self.controls.is_pending(Key::Down) {
            return;
        }
        if self.controls.is_pending(Key::Forward) {
            self.draw_sword();
        } else {
            self.active_char.start_sequence(Sequence::TurnOnWatch);
        }
    }

    /// Controls a char with the sword drawn: it fights, turns to the opponent or sheathes the sword.
    /// SDLPoP: `control_with_sword` (seg005).
    pub(super) fn control_with_sword(&mut self) {
        if !self.active_char.action.is_standing_or_moving() {
            return;
        }
        let is_engaged =
            self.get_tile_at_char().tile == Tile::Loose || self.guard_state.visibility == Visibility::Clear;
        match self.get_opponent_distance() {
            ..-4 if is_engaged => self.active_char.start_sequence(Sequence::TurnEnGarde),
            ..FIGHTING_DISTANCE if is_engaged => self.control_swordfight(),
            _ if !self.active_char.char_id.has_kid_controls() => self.control_swordfight(),
            _ if self.active_char.frame == FrameId::STAND_WITH_SWORD[2] => {
                self.active_char.is_sword_drawn = false;
                self.active_char.start_sequence(Sequence::Sheathe);
            }
            _ => {}
        }
    }

    /// Selects a fighting move from the pending keys. SDLPoP: `swordfight` (seg005).
    #[doc(alias = "swordfight")]
    fn control_swordfight(&mut self) {
        let keys = self.controls;
        if keys.is_pending(Key::Shift) {
            if self.try_sword_strike() {
                return;
            }
        } else if self.active_char.frame == FrameId::PARRY_CONTACT {
            return self.active_char.start_sequence(Sequence::Retreat);
        }

        if keys.is_pending(Key::Down) {
            self.sheathe_sword();
        } else if keys.is_pending(Key::Up) {
            self.try_parry();
        } else if keys.is_pending(Key::Forward) {
            self.advance_with_sword();
        } else if keys.is_pending(Key::Back) {
            self.retreat_with_sword();
        }
    }

    /// Starts a strike if the frame allows one, and returns whether it did. SDLPoP: `sword_strike` (seg005).
    #[doc(alias = "sword_strike")]
    fn try_sword_strike(&mut self) -> bool {
        let (frame, is_kid) = (self.active_char.frame, self.active_char.char_id == CharId::Kid);
        if is_kid {
            self.guard_state.kid_strike_timer = 15;
        }
        let can_strike =
            frame.is_standing_with_sword() || matches!(frame, FrameId::SWORD_STEP_BACK | FrameId::SWORD_STEP_FORWARD);
        let sequence = match can_strike {
            true if is_kid => Sequence::PrinceStrikes,
            true => Sequence::GuardStrikes,
            false if frame.is_parry() => Sequence::Riposte,
            false => return false,
        };
        self.controls.consume_key(Key::Shift);
        self.active_char.start_sequence(sequence);
        true
    }

    /// Sheathes the sword, or makes a guard inactive. SDLPoP: part of `swordfight` (seg005).
    #[doc(alias = "swordfight")]
    fn sheathe_sword(&mut self) {
        if !self.active_char.frame.is_standing_with_sword() {
            return;
        }
        self.controls.consume_key(Key::Down);
        self.active_char.is_sword_drawn = false;
        let sequence = match self.active_char.char_id {
            CharId::Kid => {
                (self.guard_state.is_kid_off_guard, self.guard_state.refractory_timer) = (true, 9);
                Sequence::SheatheQuickly
            }
            CharId::Shadow => Sequence::Sheathe,
            _ => Sequence::StandDown,
        };
        self.active_char.start_sequence(sequence);
    }

    /// Starts a parry if the frames of both chars allow one. SDLPoP: `parry` (seg005).
    #[doc(alias = "parry")]
    fn try_parry(&mut self) {
        let (frame, opponent_frame) = (self.active_char.frame, self.opponent.frame);
        if frame == FrameId::STRIKE_PARRIED {
            self.active_char.start_sequence(Sequence::CounterParry);
        } else if !frame.is_standing_with_sword() && !matches!(frame, FrameId::PRE_STRIKE | FrameId::SWORD_STEP_FORWARD)
        {
            return;
        } else if self.active_char.char_id == CharId::Kid {
            match opponent_frame {
                // Too early: the key stays pending until the strike.
                FrameId::PRE_STRIKE => return,
                // Late: play the first frame now, so that the parry is in time.
                FrameId::STRIKE_LUNGE => self.start_and_play_sequence(Sequence::Parry),
                _ => self.active_char.start_sequence(Sequence::Parry),
            }
        } else if self.get_opponent_distance() >= 32 {
            return self.retreat_with_sword();
        } else if opponent_frame == FrameId::STRIKE_SWUNG {
            self.active_char.start_sequence(Sequence::Parry);
        } else {
            return;
        }
        self.controls.consume_key(Key::Up);
    }

    /// Starts a step forward. SDLPoP: `forward_with_sword` (seg005).
    #[doc(alias = "forward_with_sword")]
    fn advance_with_sword(&mut self) {
        if self.active_char.frame.is_standing_with_sword() {
            self.controls.consume_key(Key::Forward);
            let is_kid = self.active_char.char_id == CharId::Kid;
            self.active_char.start_sequence(if is_kid { Sequence::PrinceAdvances } else { Sequence::GuardAdvances });
        }
    }

    /// Starts a step back. SDLPoP: `back_with_sword` (seg005).
    #[doc(alias = "back_with_sword")]
    fn retreat_with_sword(&mut self) {
        if self.active_char.frame.is_standing_with_sword() {
            self.controls.consume_key(Key::Back);
            self.active_char.start_sequence(Sequence::Retreat);
        }
    }
}
