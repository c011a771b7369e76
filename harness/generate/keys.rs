//! Random key sequences.

use popdiff_port::Keys;
use proptest::collection::vec;
use proptest::prelude::*;

/// Keys that are held together, each with its maximum duration in frames.
const KEY_COMBINATIONS: [(&[Keys], u16); 21] = {
    const L: Keys = Keys::LEFT;
    const R: Keys = Keys::RIGHT;
    const U: Keys = Keys::UP;
    const D: Keys = Keys::DOWN;
    const S: Keys = Keys::SHIFT;
    [
        (&[L], 24),
        (&[R], 24),
        (&[L], 3),
        (&[R], 3),
        (&[], 8),
        (&[], 2),
        (&[U], 24),
        (&[D], 10),
        (&[S], 10),
        (&[S], 2),
        (&[L, U], 10),
        (&[R, U], 10),
        (&[L, S], 6),
        (&[R, S], 6),
        (&[U, S], 16),
        (&[D, S], 10),
        (&[L, D], 4),
        (&[R, D], 4),
        (&[L, U, S], 8),
        (&[R, U, S], 8),
        (&[Keys::MUSIC_ENDED], 1),
    ]
};

/// Returns a strategy for the keys of `frame_count` frames. Each sequence samples its own subset of 8 key
/// combinations, so that one consists of running jumps, for example, and another of careful steps and turns.
pub fn create_keys_strategy(frame_count: usize) -> impl Strategy<Value = Vec<Keys>> {
    let subset = proptest::array::uniform8(0..KEY_COMBINATIONS.len());
    (subset, vec(any::<u16>(), frame_count / 4 + 1)).prop_map(move |(subset, samples)| {
        let mut keys = Vec::with_capacity(frame_count + 24);
        for sample in samples.into_iter().cycle() {
            if keys.len() >= frame_count {
                break;
            }
            // The low byte of `sample` selects the combination, and the high byte its duration.
            let (combination, max_duration) = match usize::from(sample & 0xFF) {
                255 => (&[Keys::RESTART][..], 1),
                // Running left and running right occur with every subset.
                selector if selector % 10 < 2 => KEY_COMBINATIONS[selector % 10],
                selector => KEY_COMBINATIONS[subset[selector % 10 - 2]],
            };
            let held_keys = combination.iter().fold(Keys::NONE, |all, &key| all.checked_union(key).unwrap_or(all));
            keys.resize(keys.len() + usize::from((sample >> 8) % max_duration + 1), held_keys);
        }
        keys.truncate(frame_count);
        keys
    })
}
