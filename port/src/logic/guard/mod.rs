//! Guards: visibility, autocontrol, sword hits and spawns.

mod autocontrol;
mod spawn;
mod sword_hits;
mod visibility;

use crate::char_type::{Action, CharId};
use crate::character::DeathTimer;
use crate::geometry::Facing;
use crate::rules::Skill;
use crate::state::World;

impl World {
    /// Updates the guard. Autocontrol presses keys, which go through the same controls as the kid's.
    /// SDLPoP: `play_guard_frame` (seg000), `play_guard` (seg006).
    #[doc(alias = "play_guard")]
    pub(crate) fn play_guard_frame(&mut self) {
        self.load_guard_and_opponent();
        self.load_frame_and_column();
        self.check_killed_shadow();
        if self.active_char.char_id == CharId::Mouse {
            self.autocontrol_opponent();
        } else {
            if self.active_char.is_alive() && self.guard_hp.current == 0 {
                self.active_char.death_timer = DeathTimer::DYING;
                self.handle_guard_killed();
            }
            if !self.active_char.is_alive() && self.active_char.char_id == CharId::Shadow {
                self.clear_char();
            }
            self.autocontrol_opponent();
            self.apply_controls();
        }

        if self.active_char.room == self.drawn_room {
            self.play_sequence();
            // Outside this range, gravity and floor checks do not apply.
            if (44..211).contains(&self.active_char.x) {
                self.apply_gravity();
                self.check_guard_bumped();
                self.check_floor_effects();
                self.check_chomped_guard();
            }
        }
        self.guard = self.active_char;
    }

    /// Removes the active char from the game. SDLPoP: `clear_char` (seg006).
    pub(crate) fn clear_char(&mut self) {
        (self.active_char.direction, self.active_char.death_timer, self.active_char.action) =
            (Facing::NONE, DeathTimer::DYING, Action::Standing);
        self.guard_hp.current = 0;
    }

    fn get_guard_skill(&mut self) -> Skill {
        self.unwrap_table_entry(self.rules.skills.get(usize::from(self.guard_state.skill)).copied())
    }

    /// Sets a new guard's hit points. It also sets their `delta`, which the kid shares on level 12.
    /// SDLPoP: `get_guard_hp` (seg002).
    #[doc(alias = "get_guard_hp")]
    pub(crate) fn init_guard_hp(&mut self, points: u16) {
        self.guard_hp.set_full(points);
        self.guard_hp.delta = points as i16;
    }
}
