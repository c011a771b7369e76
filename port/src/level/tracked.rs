//! The level of a running game, with write tracking.

use core::array::from_fn;
use core::ops::{Deref, Range};

use wide::u8x64;

use super::data::Level;

/// A set of fixed-size chunks of a level's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DirtyChunks(u64);

impl DirtyChunks {
    /// The number of bytes in a chunk.
    pub const CHUNK_SIZE: usize = 64;
    /// No chunk.
    pub const NONE: Self = Self(0);
    /// Every chunk.
    pub const ALL: Self = Self((1 << Level::SIZE.div_ceil(Self::CHUNK_SIZE)) - 1);

    /// Returns the chunks that overlap the range `bytes`.
    #[inline]
    pub fn from_byte_range(bytes: Range<usize>) -> Self {
        Self((1 << bytes.end.div_ceil(Self::CHUNK_SIZE)) - (1 << (bytes.start / Self::CHUNK_SIZE)))
    }

    /// Returns the chunks that are in either set.
    #[must_use]
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether `first` and `second` are equal in these chunks.
    #[inline]
    pub fn are_levels_equal(self, first: &[u8; Level::SIZE], second: &[u8; Level::SIZE]) -> bool {
        let read_chunk = |level: &[u8], start: usize| u8x64::from_array(from_fn(|index| level[start + index]));
        if self == Self::ALL {
            first == second
        } else {
            self.iter_ranges().all(|range| read_chunk(first, range.start) == read_chunk(second, range.start))
        }
    }

    /// Iterates over the byte range of each chunk. The last chunk of a level overlaps the one before it.
    #[inline(always)]
    pub fn iter_ranges(mut self) -> impl Iterator<Item = Range<usize>> {
        core::iter::from_fn(move || {
            let start = (self.0.lowest_one()? as usize * Self::CHUNK_SIZE).min(Level::SIZE - Self::CHUNK_SIZE);
            self.0 &= self.0 - 1;
            Some(start..start + Self::CHUNK_SIZE)
        })
    }
}

/// A [`Level`] that records every write. A frame writes a few bytes at most, so a comparison only needs to read
/// [`TrackedLevel::get_dirty_chunks`].
#[derive(Clone, Copy, Debug)]
pub struct TrackedLevel {
    level: Level,
    dirty_chunks: DirtyChunks,
}

impl TrackedLevel {
    pub(crate) fn new(level: Level) -> Self {
        Self { level, dirty_chunks: DirtyChunks::ALL }
    }

    /// Returns the chunks that may have changed since the last frame began, or all before the first frame.
    #[inline]
    pub fn get_dirty_chunks(&self) -> DirtyChunks {
        self.dirty_chunks
    }

    /// Marks no chunk dirty.
    #[inline]
    pub fn clear_dirty_chunks(&mut self) {
        self.dirty_chunks = DirtyChunks::NONE;
    }

    /// Marks the byte at `offset` dirty and returns it, or returns `None` outside the level.
    #[inline]
    pub(crate) fn get_byte_mut(&mut self, offset: usize) -> Option<&mut u8> {
        let byte = self.level.0.get_mut(offset)?;
        self.dirty_chunks.0 |= 1 << (offset / DirtyChunks::CHUNK_SIZE);
        Some(byte)
    }

    /// Marks every chunk dirty and returns the level.
    pub fn get_level_mut(&mut self) -> &mut Level {
        self.dirty_chunks = DirtyChunks::ALL;
        &mut self.level
    }
}

impl Deref for TrackedLevel {
    type Target = Level;

    #[inline]
    fn deref(&self) -> &Level {
        &self.level
    }
}
