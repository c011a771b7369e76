//! The mouse of level 8.

use crate::char_type::Action;
use crate::character::DeathTimer;
use crate::geometry::Facing;
use crate::sequence::Sequence;
use crate::state::World;

impl World {
    /// Counts the frames in `mouse_room` with the level door open, and spawns the mouse after `mouse_delay`.
    /// SDLPoP: `do_mouse` (seg003); part of `timers` (seg003).
    #[doc(alias = "do_mouse")]
    #[inline]
    pub(crate) fn check_mouse(&mut self) {
        let door = &mut self.progress.level_door;
        if self.progress.level != self.rules.mouse_level
            || self.active_char.room != self.rules.mouse_room
            || !door.is_open()
        {
            return;
        }
        door.0 = door.0.wrapping_add(1);
        if door.0 != self.rules.mouse_delay {
            return;
        }
        self.active_char = self.prince;
        let mouse = &mut self.active_char;
        (mouse.char_id, mouse.death_timer, mouse.direction) =
            (self.rules.mouse_object, DeathTimer::ALIVE, Facing::LEFT);
        (mouse.x, mouse.row) = (self.rules.mouse_start_x, 0);
        self.align_to_floor();
        self.start_and_play_sequence(Sequence::MouseRuns);
        (self.guard, self.guard_hp.current) = (self.active_char, 1);
    }

    /// Turns the mouse around at the button, and removes it when it has run back.
    /// SDLPoP: `autocontrol_mouse` (seg002).
    pub(crate) fn autocontrol_mouse(&mut self) {
        match (self.active_char.action, self.active_char.x) {
            (Action::Standing, 200..) => self.clear_char(),
            (Action::Standing, _) | (_, 166..) => {}
            _ => self.start_and_play_sequence(Sequence::MouseTurnsBack),
        }
    }
}
