//! Keys relative to a char's direction, and the state that keeps a key press until it is consumed.

use crate::keys::Keys;

/// A key, relative to the direction of the char that it controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Key {
    Forward,
    Back,
    Up,
    Down,
    Shift,
}

impl Key {
    /// Every key.
    pub const ALL: [Self; 5] = [Self::Forward, Self::Back, Self::Up, Self::Down, Self::Shift];

    /// Returns the key's bit in a key set.
    const fn to_bit(self) -> u8 {
        1 << self as u8
    }
}

/// The state of one key. A press is pending until a move consumes it, and is then ignored until the key is released.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ControlState {
    /// Pressed and not yet consumed. Releasing the key does not clear this state. SDLPoP: `CONTROL_HELD`.
    #[doc(alias = "CONTROL_HELD")]
    Held = -1,
    /// Not pressed. SDLPoP: `CONTROL_RELEASED`.
    #[doc(alias = "CONTROL_RELEASED")]
    #[default]
    Released = 0,
    /// Consumed by a move, and still pressed. SDLPoP: `CONTROL_IGNORE`.
    #[doc(alias = "CONTROL_IGNORE")]
    Ignore = 1,
}

/// The [`ControlState`] of every key. Between frames, the kid's is stored as if facing left.
/// SDLPoP: `control_forward`, `control_backward`, `control_up`, `control_down`, `control_shift2`.
#[doc(alias("control_forward", "control_backward", "control_up", "control_down", "control_shift2"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ControlStates {
    pending: u8,
    consumed: u8,
}

impl ControlStates {
    /// Returns the state of `key`.
    #[inline]
    pub fn get_state(self, key: Key) -> ControlState {
        const KEY_SET_COUNT: usize = 1 << Key::ALL.len();
        /// Indexed by the set of pending keys, the set of consumed keys, and the key.
        static STATE_TABLE: [[[ControlState; Key::ALL.len()]; KEY_SET_COUNT]; KEY_SET_COUNT] = {
            let (mut states, mut index) = ([[[ControlState::Released; _]; _]; _], 0);
            while index < KEY_SET_COUNT * KEY_SET_COUNT * Key::ALL.len() {
                let (pending, consumed, key) = (
                    index % KEY_SET_COUNT,
                    index / KEY_SET_COUNT % KEY_SET_COUNT,
                    index / KEY_SET_COUNT / KEY_SET_COUNT,
                );
                states[pending][consumed][key] = match (pending >> key & 1, consumed >> key & 1) {
                    (1, 0) => ControlState::Held,
                    (0, 1) => ControlState::Ignore,
                    _ => ControlState::Released,
                };
                index += 1;
            }
            states
        };
        STATE_TABLE[usize::from(self.pending) % KEY_SET_COUNT][usize::from(self.consumed) % KEY_SET_COUNT][key as usize]
    }

    /// Returns the states with which a frame starts if `keys` are pressed. Its result depends on `self` only through them.
    /// SDLPoP: `read_user_control` (seg006).
    #[inline]
    #[must_use]
    pub fn apply_keys(self, keys: Keys) -> Self {
        let pressed = PRESSED_BY_MOVE[usize::from(keys.to_byte())];
        Self { pending: self.pending | pressed & !self.consumed, consumed: self.consumed & pressed }
    }

    /// Sets the state of `key`.
    #[inline]
    pub fn set_state(&mut self, key: Key, state: ControlState) {
        for (keys, member_state) in
            [(&mut self.pending, ControlState::Held), (&mut self.consumed, ControlState::Ignore)]
        {
            *keys = if state == member_state { *keys | key.to_bit() } else { *keys & !key.to_bit() };
        }
    }
}

/// The input of the active char: the player's keys, or those that autocontrol presses. The default has no key
/// pressed. SDLPoP: `move_0_nothing`, `move_7` (seg002).
#[doc(alias("move_0_nothing", "move_7"))]
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Controls {
    /// The set of keys that are down. SDLPoP: `control_x`, `control_y`, `control_shift`.
    #[doc(alias("control_x", "control_y", "control_shift"))]
    pressed: u8,
    pub states: ControlStates,
}

/// The set of pressed keys for each replay move, for a kid that faces left.
const PRESSED_BY_MOVE: [u8; 256] = {
    let (mut pressed, mut index) = ([0; 256], 0);
    while index < pressed.len() * Key::ALL.len() {
        let (byte, key) = (index / Key::ALL.len(), index % Key::ALL.len());
        if let Some(keys) = Keys::from_byte(byte as u8)
            && keys.contains([Keys::LEFT, Keys::RIGHT, Keys::UP, Keys::DOWN, Keys::SHIFT][key])
        {
            pressed[byte] |= Key::ALL[key].to_bit();
        }
        index += 1;
    }
    pressed
};

/// Each key set with forward and back swapped.
const FLIPPED_KEY_SETS: [u8; 256] = {
    let (mut sets, mut set) = ([0; 256], 0);
    while set < sets.len() {
        let (forward, back) = (set as u8 & Key::Forward.to_bit(), set as u8 & Key::Back.to_bit());
        sets[set] = set as u8 - forward - back + (forward << 1 | back >> 1);
        set += 1;
    }
    sets
};

impl Controls {
    /// Combines the player's `keys` with the key states of the last frame, for a kid that faces left.
    /// SDLPoP: `rest_ctrl_1` (seg006).
    #[doc(alias("read_user_control", "rest_ctrl_1"))]
    #[inline]
    pub fn from_keys(keys: Keys, states: ControlStates) -> Self {
        Self { pressed: PRESSED_BY_MOVE[usize::from(keys.to_byte())], states: states.apply_keys(keys) }
    }

    /// Swaps forward and back. SDLPoP: `flip_control_x` (seg006).
    #[inline]
    pub fn flip_control_x(&mut self) {
        for keys in [&mut self.pressed, &mut self.states.pending, &mut self.states.consumed] {
            *keys = FLIPPED_KEY_SETS[usize::from(*keys)];
        }
    }

    pub fn is_pressed(self, key: Key) -> bool {
        self.pressed & key.to_bit() != 0
    }

    /// Whether a press of `key` has not been consumed yet.
    pub fn is_pending(self, key: Key) -> bool {
        self.states.pending & key.to_bit() != 0
    }

    /// Sets `key` to [`ControlState::Ignore`].
    pub fn consume_key(&mut self, key: Key) -> &mut Self {
        self.states.set_state(key, ControlState::Ignore);
        self
    }

    /// Sets the four arrows to [`ControlState::Released`]. A move does this and then consumes its own key.
    /// SDLPoP: `release_arrows` (seg006).
    pub fn release_arrows(&mut self) -> &mut Self {
        self.states.pending &= Key::Shift.to_bit();
        self.states.consumed &= Key::Shift.to_bit();
        self
    }

    /// Presses `key` and makes it pending. Forward and back release each other.
    /// SDLPoP: `move_1_forward`, `move_2_backward`, `move_3_up`, `move_4_down`, `move_up_back`, `move_down_back`,
    /// `move_down_forw`, `move_6_shift` (seg002).
    #[doc(alias("move_1_forward", "move_2_backward", "move_3_up", "move_4_down", "move_up_back"))]
    #[doc(alias("move_down_back", "move_down_forw", "move_6_shift"))]
    pub fn press_key(&mut self, key: Key) {
        if matches!(key, Key::Forward | Key::Back) {
            self.pressed &= !(Key::Forward.to_bit() | Key::Back.to_bit());
        }
        self.pressed |= key.to_bit();
        self.states.set_state(key, ControlState::Held);
    }
}
