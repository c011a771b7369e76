//! The state of a char: the kid, a guard, the shadow, the skeleton or the mouse.

use crate::char_type::{Action, CharId};
use crate::geometry::{Facing, ROOM_HEIGHT, ROOM_WIDTH, Side, get_row_at};
use crate::level::RoomId;
use crate::sequence::{FrameId, Sequence, SequenceAddress};

/// The `fall_y` after a fall of two rows, which costs one hit point.
pub(crate) const HARD_FALL_SPEED: i8 = 22;

/// The `fall_y` after a fall of three rows, which is fatal.
pub(crate) const FATAL_FALL_SPEED: i8 = 33;

/// Negative while a char is alive. After that, the number of frames in a dead frame, up to 8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeathTimer(pub i8);

impl DeathTimer {
    /// Alive.
    pub const ALIVE: Self = Self(-1);
    /// Dead, but not necessarily in a dead frame yet.
    pub const DYING: Self = Self(0);
    /// The value at which the game shows "Press Button to Continue".
    pub const PROMPT_FRAME: Self = Self(7);
}

/// Hit points. Damage and healing are stored in `delta` until the frame's fighting is over. The last change in a
/// frame replaces any earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct HitPoints {
    /// The current hit points. SDLPoP: `hitp_curr`, `guardhp_curr`.
    #[doc(alias("hitp_curr", "guardhp_curr"))]
    pub current: u16,
    /// The maximum hit points. SDLPoP: `hitp_max`, `guardhp_max`.
    #[doc(alias("hitp_max", "guardhp_max"))]
    pub max: u16,
    /// The change that [`HitPoints::apply_delta`] applies. SDLPoP: `hitp_delta`, `guardhp_delta`.
    #[doc(alias("hitp_delta", "guardhp_delta"))]
    pub(crate) delta: i16,
}

impl HitPoints {
    /// Damage that exceeds the hit points of any char.
    pub(crate) const FATAL_DAMAGE: u16 = 100;

    pub(crate) fn set_full(&mut self, points: u16) {
        (self.current, self.max) = (points, points);
    }

    /// Sets `delta` to subtract `points`, and returns whether that is fatal.
    pub(crate) fn apply_damage(&mut self, points: u16) -> bool {
        self.delta = -(points.min(self.current) as i16);
        points >= self.current
    }

    /// Adds `delta` to `current`, clamped to 0 and `max`. SDLPoP: part of `do_delta_hp` (seg000).
    #[doc(alias = "do_delta_hp")]
    pub(crate) fn apply_delta(&mut self) {
        if self.delta != 0 || self.current > self.max {
            core::hint::cold_path();
            self.current = (i32::from(self.current) + i32::from(self.delta)).clamp(0, self.max.into()) as u16;
        }
    }
}

/// The state of one char. SDLPoP: `char_type`.
#[doc(alias = "char_type")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
// The field order is that of a trace's columns, so that a capture is a few wide copies.
#[repr(C)]
pub struct Character {
    /// The current frame. SDLPoP: `Char.frame`.
    #[doc(alias = "Char.frame")]
    pub frame: FrameId,
    /// The horizontal position. It wraps. SDLPoP: `Char.x`.
    #[doc(alias = "Char.x")]
    pub x: u8,
    /// The vertical position of the feet. It wraps. SDLPoP: `Char.y`.
    #[doc(alias = "Char.y")]
    pub y: u8,
    /// The direction. SDLPoP: `Char.direction`.
    #[doc(alias = "Char.direction")]
    pub direction: Facing,
    /// The column under the char's weight when it was last determined. It can lag behind `x`.
    /// SDLPoP: `Char.curr_col`.
    #[doc(alias = "curr_col")]
    pub col: i8,
    /// The row. Sequences and falls change it; it is not derived from `y`. SDLPoP: `Char.curr_row`.
    #[doc(alias = "curr_row")]
    pub row: i8,
    /// The movement state. SDLPoP: `Char.action`.
    #[doc(alias = "Char.action")]
    pub action: Action,
    /// The forward speed in a fall. In a fight, the sign of the last advance or retreat. SDLPoP: `Char.fall_x`.
    #[doc(alias = "Char.fall_x")]
    pub fall_x: i8,
    /// The downward speed. SDLPoP: `Char.fall_y`.
    #[doc(alias = "Char.fall_y")]
    pub fall_y: i8,
    /// The room that `x` and `y` are relative to. SDLPoP: `Char.room`.
    #[doc(alias = "Char.room")]
    pub room: RoomId,
    /// If true, a safe step at distance 0 from a floor edge plays the foot-test sequence and clears this flag.
    /// SDLPoP: `Char.repeat`.
    #[doc(alias = "Char.repeat")]
    pub repeat: bool,
    /// The identity. SDLPoP: `Char.charid`.
    #[doc(alias = "charid")]
    pub char_id: CharId,
    /// Whether the sword is drawn. SDLPoP: `Char.sword`.
    #[doc(alias = "sword")]
    pub is_sword_drawn: bool,
    /// Whether the char is alive, or for how long it has been dead. SDLPoP: `Char.alive`.
    #[doc(alias = "alive")]
    pub death_timer: DeathTimer,
    /// The address of the next instruction. SDLPoP: `Char.curr_seq`.
    #[doc(alias = "curr_seq")]
    pub sequence_address: SequenceAddress,
}

impl Character {
    /// Whether `death_timer` is negative.
    pub const fn is_alive(&self) -> bool {
        self.death_timer.0 < 0
    }

    /// Whether `direction` differs from [`Facing::NONE`].
    pub fn is_present(&self) -> bool {
        self.direction != Facing::NONE
    }

    /// Whether the char is in a frame in which its strike can hit or be parried.
    pub(crate) fn is_striking(&self) -> bool {
        matches!(self.frame, FrameId::STRIKE_LUNGE | FrameId::STRIKE_HIT) && self.is_sword_drawn
    }

    /// Returns the x that is `distance` in front of the char. SDLPoP: `char_dx_forward` (seg006).
    #[doc(alias = "char_dx_forward")]
    pub(crate) fn get_x_forward(&self, distance: i32) -> i32 {
        i32::from(self.x) + self.direction.to_delta_x(distance)
    }

    pub(crate) fn move_forward(&mut self, distance: i32) {
        self.x = self.get_x_forward(distance) as u8;
    }

    /// Jumps to the start of `sequence`. The frame changes in the next `play_sequence`.
    /// SDLPoP: `seqtbl_offset_char` (seg005).
    #[doc(alias = "seqtbl_offset_char")]
    pub(crate) fn start_sequence(&mut self, sequence: Sequence) {
        self.sequence_address = sequence.get_address();
    }

    /// Returns how far `other` is in front of the char: negative if behind, and 999 in another room.
    /// SDLPoP: part of `char_opp_dist` (seg006).
    #[doc(alias = "char_opp_dist")]
    pub(crate) fn get_distance_to(&self, other: &Self) -> i32 {
        const CHAR_WIDTH: i32 = 13;
        if self.room != other.room {
            return 999;
        }
        let distance = self.direction.to_delta_x(i32::from(other.x) - i32::from(self.x));
        if distance >= 0 && self.direction != other.direction { distance + CHAR_WIDTH } else { distance }
    }

    /// Converts the position to the coordinates of `room`, which is on `side` of the char's room.
    /// SDLPoP: part of `goto_other_room` (seg002).
    #[doc(alias = "goto_other_room")]
    pub(crate) fn move_to_room(&mut self, side: Side, room: RoomId) {
        self.room = room;
        match side {
            Side::Left => self.x = self.x.wrapping_add(ROOM_WIDTH as u8),
            Side::Right => self.x = self.x.wrapping_sub(ROOM_WIDTH as u8),
            Side::Up => self.y = self.y.wrapping_add(ROOM_HEIGHT as u8),
            Side::Down => self.y = self.y.wrapping_sub(ROOM_HEIGHT as u8),
        }
        if matches!(side, Side::Up | Side::Down) {
            self.row = get_row_at(self.y);
        }
    }
}
