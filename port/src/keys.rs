//! The keys of one frame.

/// The keys pressed in one frame: one move of a `.p1r` replay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Keys(u8);

impl Keys {
    /// No key.
    pub const NONE: Self = Self(0);
    /// The left arrow.
    pub const LEFT: Self = Self(0x03);
    /// The right arrow.
    pub const RIGHT: Self = Self(0x01);
    /// The up arrow.
    pub const UP: Self = Self(0x0C);
    /// The down arrow.
    pub const DOWN: Self = Self(0x04);
    /// Shift.
    pub const SHIFT: Self = Self(0x10);
    /// Restart the level.
    pub const RESTART: Self = Self(0x20);
    /// The music that the game waits for has ended: the intro of level 1, or that of feather fall.
    /// SDLPoP: `MOVE_EFFECT_END`.
    #[doc(alias = "MOVE_EFFECT_END")]
    pub const MUSIC_ENDED: Self = Self(0x40);

    /// The bit fields of a move. Each encodes at most one key.
    const GROUP_MASKS: [u8; 4] = [0x03, 0x0C, 0x10, 0xE0];

    /// Parses a replay's move. Returns `None` if no keyboard input encodes as `byte`.
    pub const fn from_byte(byte: u8) -> Option<Self> {
        if byte & 0x03 == 0x02 || byte & 0x0C == 0x08 || byte >= 0x60 { None } else { Some(Self(byte)) }
    }

    /// Returns the move as a replay stores it.
    pub const fn to_byte(self) -> u8 {
        self.0
    }

    /// Returns the mask of the bit fields that encode a key.
    #[inline]
    const fn get_group_mask(self) -> u8 {
        let (mut bits, mut index) = (0, 0);
        while index < Self::GROUP_MASKS.len() {
            if self.0 & Self::GROUP_MASKS[index] != 0 {
                bits |= Self::GROUP_MASKS[index];
            }
            index += 1;
        }
        bits
    }

    /// Whether all of `keys` are pressed.
    #[inline]
    pub const fn contains(self, keys: Self) -> bool {
        self.0 & keys.get_group_mask() == keys.0
    }

    /// Returns the union with `keys`, or `None` if both sets have the same key or opposite keys.
    pub fn checked_union(self, keys: Self) -> Option<Self> {
        (self.0 & keys.get_group_mask() == 0).then_some(Self(self.0 | keys.0))
    }

    /// Returns this set with `keys` and their opposites removed.
    #[must_use]
    pub fn difference(self, keys: Self) -> Self {
        Self(self.0 & !keys.get_group_mask())
    }
}
