//! The keys of one frame, and the states of the kid's key latches.

use std::sync::LazyLock;

use popdiff_port::{ControlState, ControlStates, Key, Keys};

/// The 18 combinations of keys. Those with fewer keys come first, so that a search prefers them.
pub static ALL_KEYS: LazyLock<Vec<Keys>> = LazyLock::new(|| {
    let mut all_keys: Vec<_> = (0..Keys::RESTART.to_byte()).filter_map(Keys::from_byte).collect();
    let single_keys = [Keys::LEFT, Keys::RIGHT, Keys::UP, Keys::DOWN, Keys::SHIFT];
    all_keys.sort_by_key(|keys| single_keys.iter().filter(|&&key| keys.contains(key)).count());
    all_keys
});

/// A set of [`ControlStates`]. Most states of a search differ only in these, so it stores one set for each other state.
#[derive(Clone, Copy, Default)]
pub(super) struct LatchSet([u64; 4]);

/// Returns a number below 243, with one ternary digit for each key.
#[inline]
pub(super) fn get_latch_index(latches: ControlStates) -> usize {
    let get_digit = |key| (latches.get_state(key) as i8 - ControlState::Held as i8) as usize;
    Key::ALL.into_iter().fold(0, |index, key| 3 * index + get_digit(key))
}

impl LatchSet {
    /// Adds `latches`, and returns whether they are new.
    #[inline]
    pub fn insert(&mut self, latches: ControlStates) -> bool {
        let index = get_latch_index(latches);
        let (word, bit) = (&mut self.0[index / 64], 1 << (index % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }
}
