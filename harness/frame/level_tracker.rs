//! Level hashes, and the byte changes of a level between frames.

use std::range::Range;

use popdiff_port::Level;

use super::values::{Frame, LevelBytes, LevelChange, LevelHashes, Values};

/// The bytes that `tiles_hash` covers.
const TILES_RANGE: Range<usize> = Range { start: 0, end: Level::TILE_BYTE_COUNT };
/// The bytes that `posts_hash` covers.
const POSTS_RANGE: Range<usize> = Range { start: Level::TILE_BYTE_COUNT, end: Level::SIZE };

impl LevelChange {
    /// Iterates over the changes that turn `old` into `new`, by increasing offset.
    pub fn iter_differences<'a>(old: &'a LevelBytes, new: &'a LevelBytes) -> impl Iterator<Item = Self> + 'a {
        let differing = (0..).zip(old.iter().zip(new)).filter(|(_, (old, new))| old != new);
        differing.map(|(offset, (_, &value))| Self { offset, value })
    }
}

fn hash_fnv1a(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811C_9DC5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

impl LevelHashes {
    pub fn from_level(level: &LevelBytes) -> Self {
        Self { tiles_hash: hash_fnv1a(&level[TILES_RANGE]), posts_hash: hash_fnv1a(&level[POSTS_RANGE]) }
    }
}

/// Caches the most recent level of a run with its hashes, so that only a changed part is hashed again.
#[derive(Clone, Debug)]
pub struct LevelTracker {
    pub level: Box<LevelBytes>,
    /// The hashes of `level`.
    pub hashes: LevelHashes,
}

impl Default for LevelTracker {
    /// Starts from a level whose bytes are all zero.
    fn default() -> Self {
        Self::new(&[0; Level::SIZE])
    }
}

impl LevelTracker {
    pub fn new(level: &LevelBytes) -> Self {
        Self { level: Box::new(*level), hashes: LevelHashes::from_level(level) }
    }

    /// Caches the level of `frame`, and returns the values of `frame` with the hashes of that level.
    /// If `frame.level` is `None`, returns the values unchanged.
    pub fn update(&mut self, frame: Frame) -> Values {
        let Some(level) = frame.level else { return *frame.values };
        if *self.level != *level {
            self.store_level(level, self.compute_hashes(level));
        }
        Values { level: self.hashes, ..*frame.values }
    }

    /// Computes the hashes of `level` without changing the cache. An unchanged part reuses its cached hash.
    pub fn compute_hashes(&self, level: &LevelBytes) -> LevelHashes {
        let hash_part = |range: Range<usize>, cached_hash| {
            if level[range] == self.level[range] { cached_hash } else { hash_fnv1a(&level[range]) }
        };
        LevelHashes {
            tiles_hash: hash_part(TILES_RANGE, self.hashes.tiles_hash),
            posts_hash: hash_part(POSTS_RANGE, self.hashes.posts_hash),
        }
    }

    /// Caches `level`. `hashes` must be the hashes of `level`.
    pub fn store_level(&mut self, level: &LevelBytes, hashes: LevelHashes) {
        (*self.level, self.hashes) = (*level, hashes);
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;

    fn get_hashes(values: Values) -> [u32; 2] {
        [values.level.tiles_hash, values.level.posts_hash]
    }

    #[test]
    fn update_returns_hashes_of_current_level() {
        let (mut tracker, values, mut level) = (LevelTracker::default(), Values::zeroed(), [0; Level::SIZE]);
        for (offset, value) in
            [(0, 0), (Level::TILE_BYTE_COUNT - 1, 1), (Level::TILE_BYTE_COUNT, 2), (Level::TILE_BYTE_COUNT, 0)]
        {
            level[offset] = value;
            let (tiles, posts) = level.split_at(Level::TILE_BYTE_COUNT);
            let actual = get_hashes(tracker.update(Frame::new(&values, Some(&level))));
            assert_eq!(actual, [tiles, posts].map(hash_fnv1a), "offset {offset}, value {value}");
        }
    }

    #[test]
    fn update_keeps_hashes_of_frame_without_level() {
        let values = Values { level: LevelHashes { tiles_hash: 1, posts_hash: 2 }, ..Values::zeroed() };
        assert_eq!(get_hashes(LevelTracker::default().update(Frame::new(&values, None))), [1, 2]);
    }
}
