//! The state of special events, teleports and the super high jump.

use crate::level::Place;

/// Whether the level door is open. Special events store their own state in the same value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LevelDoorState(pub u16);

impl LevelDoorState {
    /// No door has opened.
    pub const CLOSED: Self = Self(0);
    /// A door has opened. On the mouse's level, the value then counts the frames until the mouse spawns.
    pub const OPEN: Self = Self(1);
    /// Jaffar is dead, and the door opens at the kid's next exit to the left.
    pub const JAFFAR_DEAD: Self = Self(2);
    /// The level's one-time music has played. On level 6, this lets the kid enter any door.
    pub const MUSIC_PLAYED: Self = Self(0x4D);

    /// Whether the kid can enter a level door.
    pub fn is_open(self) -> bool {
        self != Self::CLOSED
    }
}

/// The state of the game's intro music. The kid stays in the first crouch until it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntroMusic {
    /// The music has ended, or the game started on another level.
    Finished = 0,
    /// The music starts when the kid crouches.
    Pending = 1,
    /// The music ends with `Keys::MUSIC_ENDED`.
    Playing = 2,
}

impl IntroMusic {
    pub(crate) fn finish_playing(&mut self) {
        if *self == Self::Playing {
            *self = Self::Finished;
        }
    }
}

/// The state of the shadow's special events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ShadowState {
    /// Whether the kid has jumped through the mirror. The shadow spawns when the frame is drawn.
    /// SDLPoP: `jumped_through_mirror`.
    #[doc(alias = "jumped_through_mirror")]
    pub has_jumped_through_mirror: bool,
    /// The index of the next scripted move on level 5. SDLPoP: `demo_index`.
    #[doc(alias = "demo_index")]
    pub move_index: u16,
    /// The number of frames since the scripted moves started. SDLPoP: `demo_time`.
    #[doc(alias = "demo_time")]
    pub move_time: i16,
    /// On level 12, whether the kid has come far enough for the shadow to fall in. SDLPoP: `shadow_initialized`.
    #[doc(alias = "shadow_initialized")]
    pub is_initialized: bool,
    /// The number of frames for which the kid flashes after uniting with the shadow, and −1 afterwards.
    /// SDLPoP: `united_with_shadow`.
    #[doc(alias = "united_with_shadow")]
    pub united_timer: i16,
}

impl ShadowState {
    /// Counts `united_timer` down to 1, and then sets it to −1. SDLPoP: part of `timers` (seg003).
    #[doc(alias = "timers")]
    pub(crate) fn update_united_timer(&mut self) {
        if self.united_timer > 0 {
            self.united_timer = if self.united_timer == 1 { -1 } else { self.united_timer - 1 };
        }
    }
}

/// The state of a super high jump, which reaches two rows up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SuperJumpState {
    /// The number of frames until the apex. SDLPoP: `super_jump_timer`.
    #[doc(alias = "super_jump_timer")]
    pub timer: u8,
    /// Whether the kid has passed the apex, and can grab a ledge with up alone. SDLPoP: `super_jump_fall`.
    #[doc(alias = "super_jump_fall")]
    pub is_falling: bool,
    /// The tile two rows above the kid. SDLPoP: `super_jump_room`, `super_jump_col`, `super_jump_row`.
    #[doc(alias("super_jump_room", "super_jump_col", "super_jump_row"))]
    pub(crate) target: Place,
}

/// The teleport that the kid last entered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TeleportState {
    /// The position of the teleport.
    pub entrance: Place,
    /// The modifier that it shares with the paired teleport.
    pub channel: u8,
    /// Whether the kid arrived in this frame, which invalidates the collision history.
    pub has_arrived: bool,
}
