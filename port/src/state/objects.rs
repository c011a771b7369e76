//! Animated tiles (trobs), falling tiles (mobs), and the modifier values that several modules read.

use crate::level::{Place, RoomId};

/// The modifier of a fully open gate, in quarters of a pixel.
pub(crate) const GATE_OPEN: u8 = 188;

/// The only frame of a chomper's cycle in which it is closed.
pub(crate) const CHOMPER_CLOSED: u8 = 2;

/// A potion's effect: the upper five bits of its modifier. The lower three are the bubble frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Potion {
    Healing = 1,
    Life = 2,
    Feather = 3,
    Inverting = 4,
    Poison = 5,
    /// Presses the first tile of room 8.
    Opening = 6,
}

impl Potion {
    pub fn from_number(number: i16) -> Option<Self> {
        use Potion::*;
        [Healing, Life, Feather, Inverting, Poison, Opening].into_iter().find(|&potion| potion as i16 == number)
    }
}

/// An animated tile (a "transitional object"). The tile's modifier stores the animation's progress.
/// SDLPoP: `trob_type`.
#[doc(alias = "trob_type")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Trob {
    /// The position of the tile. SDLPoP: `trob_type.tilepos`, `trob_type.room`.
    #[doc(alias("tilepos", "room"))]
    pub position: Place,
    /// The movement of a gate or a level door. Other tiles ignore it. SDLPoP: `trob_type.type`.
    #[doc(alias = "type")]
    pub phase: u8,
}

/// The working copy of a trob and its modifier during one update. SDLPoP: `trob`, `curr_modifier`.
#[doc(alias("trob", "curr_modifier"))]
pub(crate) struct TrobUpdate {
    pub position: Place,
    pub modifier: u8,
    /// `None` if the animation has stopped.
    pub phase: Option<u8>,
}

impl TrobUpdate {
    pub fn stop_animation(&mut self) {
        self.phase = None;
    }

    pub fn stop_with_modifier(&mut self, modifier: u8) {
        (self.modifier, self.phase) = (modifier, None);
    }
}

/// A falling loose floor (a "mobile object"). SDLPoP: `mob_type`.
#[doc(alias = "mob_type")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mob {
    /// The room that it is falling through. SDLPoP: `mob_type.room`.
    #[doc(alias = "mob_type.room")]
    pub room: RoomId,
    /// The column. SDLPoP: `mob_type.xh`, which is four times this value.
    #[doc(alias = "xh")]
    pub col: u8,
    /// The row whose floor it reaches next. SDLPoP: `mob_type.row`.
    #[doc(alias = "mob_type.row")]
    pub row: u8,
    /// The vertical position. SDLPoP: `mob_type.y`.
    #[doc(alias = "mob_type.y")]
    pub y: u8,
    /// The downward speed. After landing it counts up from −2, and at −1 the mob is removed.
    /// SDLPoP: `mob_type.speed`.
    #[doc(alias = "mob_type.speed")]
    pub speed: i8,
}
