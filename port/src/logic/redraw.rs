//! The side effects that SDLPoP's drawing has on the logic.

use crate::level::RoomId;
use crate::state::World;

impl World {
    /// Applies the side effects that drawing has on the logic.
    /// SDLPoP: `redraw_screen` (seg003), `draw_people` (seg008).
    #[doc(alias("redraw_screen", "draw_people"))]
    #[inline(always)]
    pub(crate) fn apply_redraw_effects(&mut self, is_full_redraw: bool) {
        if is_full_redraw {
            self.has_room_changed = false;
            self.exit_room_timer = 2;
            if self.rules.start_in_blind_mode {
                return;
            }
        }
        self.check_mirror();
        if self.guard.is_present() && self.guard.room == self.drawn_room {
            self.active_char = self.guard;
        } else if self.prince.room == self.drawn_room && self.drawn_room != RoomId::NONE {
            self.active_char = self.prince;
        }
        self.select_room(self.drawn_room);
        self.show_copy_protection_text();
    }
}
