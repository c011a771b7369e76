//! Sword hits and their damage.

use crate::char_type::{Action, CharId};
use crate::character::HitPoints;
use crate::geometry::TILE_MID_X;
use crate::level::Tile;
use crate::sequence::{FrameId, Sequence};
use crate::state::{MIN_ARMED_HIT_DISTANCE, SWORD_RANGE, World};

/// The minimum distance at which a strike hits an unarmed char.
const MIN_UNARMED_HIT_DISTANCE: i32 = 8;

impl World {
    /// Resolves the strikes of both chars, the guard's first. If both hit, only the guard is hurt.
    /// SDLPoP: `check_sword_hurting`, `check_sword_hurt` (seg002).
    #[doc(alias = "check_sword_hurting")]
    #[inline(always)]
    pub(crate) fn check_sword_hurt(&mut self) {
        if !self.prince.frame.is_hidden_from_guard() {
            if self.guard.is_striking() {
                self.load_guard_and_opponent();
                self.check_hurting();
                (self.guard, self.prince) = (self.active_char, self.opponent);
            }
            self.load_kid_and_opponent();
            if self.prince.is_striking() {
                self.check_hurting();
                (self.prince, self.guard) = (self.active_char, self.opponent);
            }
        }

        if self.guard.action == Action::Hurt {
            if self.prince.action == Action::Hurt {
                self.prince.action = Action::Moving;
            }
            self.active_char = self.guard;
            self.hurt_by_sword();
            self.guard = self.active_char;
            self.guard_state.refractory_timer = self.get_guard_skill().refractimer;
        } else if self.prince.action == Action::Hurt {
            self.active_char = self.prince;
            self.hurt_by_sword();
            self.prince = self.active_char;
        }
    }

    /// Resolves the active char's strike, which is parried, hits or misses. SDLPoP: `check_hurting` (seg002).
    fn check_hurting(&mut self) {
        let frame = self.active_char.frame;
        if self.active_char.row != self.opponent.row {
            return;
        }
        let distance = self.get_opponent_distance();
        let min_distance = if self.opponent.is_sword_drawn { MIN_ARMED_HIT_DISTANCE } else { MIN_UNARMED_HIT_DISTANCE };
        if self.opponent.frame.is_parry() && (0..SWORD_RANGE).contains(&distance) {
            self.opponent.frame = FrameId::PARRY_CONTACT;
            if self.active_char.char_id != CharId::Kid {
                self.guard_state.blocked_timer = 4;
            }
            self.start_and_play_sequence(Sequence::Parried);
        } else if frame == FrameId::STRIKE_HIT && (min_distance..SWORD_RANGE).contains(&distance) {
            self.opponent.action = Action::Hurt;
        }
    }

    /// Damages the active char. A hit kills an unarmed char, and does not damage an armed skeleton.
    /// SDLPoP: `hurt_by_sword` (seg002).
    fn hurt_by_sword(&mut self) {
        if !self.active_char.is_alive() {
            return;
        }
        let is_killed = if self.active_char.is_sword_drawn {
            self.active_char.char_id != CharId::Skeleton && self.take_hp(1)
        } else {
            self.take_hp(HitPoints::FATAL_DAMAGE);
            true
        };
        if is_killed { self.apply_sword_death() } else { self.play_hit_sequence(Sequence::TakeHit) }
    }

    /// Plays the death sequence, or a fall if there is a gap behind the active char.
    /// SDLPoP: part of `hurt_by_sword` (seg002).
    #[doc(alias = "hurt_by_sword")]
    fn apply_sword_death(&mut self) {
        let (behind, edge_distance) = (self.get_tile_behind(), self.get_distance_to_edge());
        if behind.tile == Tile::Empty && edge_distance >= 4 {
            self.move_forward_and_reload(edge_distance - 20);
            self.active_char.row = self.active_char.row.wrapping_add(1);
            return self.start_and_play_sequence(Sequence::FallBackwards);
        }
        // A guard is moved clear of a gate behind it.
        if self.active_char.char_id != CharId::Kid && self.active_char.direction.is_left() {
            let gate = if behind.tile == Tile::Gate { behind } else { self.get_tile_at_char() };
            if gate.tile == Tile::Gate {
                let col = self.get_death_column(gate);
                self.set_x_in_column(col, TILE_MID_X);
                self.active_char.move_forward(10);
            }
        }
        self.play_hit_sequence(Sequence::DieStabbed);
    }

    fn play_hit_sequence(&mut self, sequence: Sequence) {
        self.align_to_floor();
        self.active_char.fall_y = 0;
        self.start_and_play_sequence(sequence);
    }
}
