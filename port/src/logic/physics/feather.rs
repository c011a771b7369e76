//! Feather fall, and SDLPoP's super high jump, which depends on it.

use crate::char_type::CharId;
use crate::geometry::{Side, get_floor_y};
use crate::level::{RoomId, Tile};
use crate::logic::tile_access::TileRef;
use crate::rules::Fix;
use crate::sequence::{FrameId, Sequence};
use crate::state::World;

/// The duration of feather fall with [`Fix::QuicksaveDuringFeather`]. SDLPoP: `FEATHER_FALL_LENGTH`.
#[doc(alias = "FEATHER_FALL_LENGTH")]
const FEATHER_SECONDS: f64 = 18.75;

/// Converts as SDLPoP's x86-64 build does: the low 16 bits, or 0 for the infinity that a speed of 0 gives.
fn truncate_to_word(tick_count: f64) -> u16 {
    if tick_count.is_finite() { tick_count as u32 as u16 } else { 0 }
}

impl World {
    /// Starts `feather_fall_timer`. SDLPoP: `feather_fall` (seg000).
    #[doc(alias = "feather_fall")]
    pub(crate) fn start_feather_fall(&mut self) {
        let uses_timer = self.is_fix_enabled(Fix::QuicksaveDuringFeather);
        self.feather_fall_timer =
            if uses_timer { truncate_to_word(FEATHER_SECONDS * self.clock.get_frame_rate()) } else { 1 };
    }

    /// Updates the frame duration and `feather_fall_timer`. SDLPoP: part of `timers`, `play_level_2` (seg003).
    #[doc(alias("timers", "play_level_2"))]
    #[inline]
    pub(crate) fn update_feather_fall(&mut self) {
        let old_clock = self.clock;
        self.clock.frame_duration =
            if self.prince.is_sword_drawn { self.rules.fight_speed } else { self.rules.base_speed };
        if self.feather_fall_timer == 0 {
            return;
        }
        if !self.is_fix_enabled(Fix::QuicksaveDuringFeather) {
            return self.feather_fall_timer = self.feather_fall_timer.wrapping_add(1);
        }
        // The timer counts frames, and is rescaled to keep its duration in seconds when the frame rate changes.
        let (remaining_ticks, old_rate, new_rate) =
            (f64::from(self.feather_fall_timer), old_clock.get_frame_rate(), self.clock.get_frame_rate());
        let is_normal_speed = (self.rules.base_speed..=self.rules.fight_speed).contains(&old_clock.frame_duration);
        if is_normal_speed
            && old_clock.frame_duration != self.clock.frame_duration
            && remaining_ticks > old_rate.max(new_rate)
        {
            self.feather_fall_timer = truncate_to_word(remaining_ticks / old_rate * new_rate);
        }
        self.feather_fall_timer = self.feather_fall_timer.saturating_sub(1);
    }

    pub(super) fn is_feather_falling(&self) -> bool {
        self.feather_fall_timer != 0
            && (self.active_char.char_id == CharId::Kid || !self.is_fix_enabled(Fix::FeatherFallAffectsGuards))
    }

    pub(crate) fn is_falling_from_super_jump(&self) -> bool {
        self.super_jump.is_falling && self.is_fix_enabled(Fix::SuperHighJump)
    }

    pub(crate) fn end_super_jump(&mut self) {
        self.super_jump.is_falling &= !self.is_fix_enabled(Fix::SuperHighJump);
    }

    /// Returns the jump sequence for a kid under feather fall with no ceiling in `overhead`.
    /// SDLPoP: part of `jump_up` (seg005).
    #[doc(alias = "jump_up")]
    pub(crate) fn prepare_super_jump(&mut self, col: i32, overhead: TileRef) -> Sequence {
        if overhead.position.room == RoomId::NONE && self.active_char.row == 0 {
            return Sequence::JumpToCeiling;
        }
        let target = self.get_tile(self.active_char.room, col, i32::from(self.active_char.row) - 2);
        let is_solid = target.tile.is_ceiling() && !self.is_breakable(target);
        (self.super_jump.timer, self.super_jump.target) = (if is_solid { 22 } else { 24 }, target.position);
        Sequence::JumpTwoRows
    }

    fn is_breakable(&self, tile_ref: TileRef) -> bool {
        tile_ref.tile == Tile::Loose && !self.level.is_permanent_loose_floor(tile_ref.storage)
    }

    /// Counts down to the apex, where the kid breaks a loose floor, hits a ceiling or can grab a ledge.
    /// SDLPoP: part of `timers` (seg003).
    #[doc(alias = "timers")]
    #[inline(always)]
    pub(crate) fn update_super_jump(&mut self) {
        if self.super_jump.timer == 0 || !self.is_fix_enabled(Fix::SuperHighJump) {
            return;
        }
        self.super_jump.timer -= 1;
        if self.super_jump.timer != 0 || self.prince.frame != FrameId::JUMP_UP_APEX {
            return;
        }
        let top = self.get_tile_at(self.super_jump.target);
        let row_below = top.get_row() + 1;
        let y = self.unwrap_table_entry(get_floor_y(row_below));
        if self.is_breakable(top) {
            self.make_loose_fall(top, 1);
        } else if !top.tile.is_ceiling() {
            if top.get_row() == 2 {
                self.prince.room = self.read_room_link(self.prince.room, Side::Up);
            }
            if self.prince.room != RoomId::NONE {
                let kid = &mut self.prince;
                (kid.row, kid.y, kid.fall_x, kid.fall_y) = (row_below as i8, (y - 10) as u8, 0, 0);
                kid.start_sequence(Sequence::StrideOff);
                (self.active_char, self.super_jump.is_falling) = (self.prince, true);
            }
            return;
        } else if top.get_row() < 2 {
            (self.prince.row, self.prince.y) = (row_below as i8, (y + 10) as u8);
        }
        self.shake_row(top.position.room, top.get_row());
    }
}
