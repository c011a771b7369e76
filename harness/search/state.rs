//! The stored state of a game, and its key.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use popdiff_port::{Clock, DirtyChunks, Game, Level, Snapshot};
use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

/// A hash of everything that a later frame can read. With 128 bits, the probability that two of 10^9 states have the same
/// key is below 10^-20.
pub(super) type StateKey = u128;

/// The number of levels that one [`GameBuffer`] remembers, so that equal levels share their memory.
const LEVEL_CACHE_SIZE: usize = 256;

/// A game without its rules and its key latches.
#[derive(Clone)]
pub(super) struct GameState<H> {
    pub snapshot: Snapshot,
    pub history: H,
    level: Arc<Level>,
    level_hash: u128,
}

impl<H> GameState<H> {
    /// Returns this state's part of the memory of its level.
    pub fn get_heap_size(&self) -> usize {
        Level::SIZE / Arc::strong_count(&self.level)
    }

    /// Returns a number that is equal for nearby positions of the kid.
    pub fn get_position(&self) -> u32 {
        let kid = self.snapshot.get_kid();
        u32::from_le_bytes([kid.room.0, kid.row as u8, kid.x / 4, kid.action as u8])
    }
}

/// Collects the bytes of a value, which are then hashed in one call.
#[derive(Default)]
struct ByteCollector(Vec<u8>);

impl Hasher for ByteCollector {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxh3_128(&self.0) as u64
    }
}

/// Combines the hashes of `chunks` by exclusive or, so that a frame rehashes only the chunks that it wrote.
fn hash_chunks(level: &Level, chunks: DirtyChunks) -> u128 {
    chunks
        .iter_ranges()
        .fold(0, |hash, range| hash ^ xxh3_128_with_seed(&level.as_bytes()[range.clone()], range.start as u64))
}

/// A game into which stored states are loaded.
pub(super) struct GameBuffer<H> {
    pub game: Game<H>,
    /// The hash of the level of `game`, if no frame has written to it since it was loaded.
    loaded_hash: Option<u128>,
    levels: HashMap<u128, Arc<Level>>,
    bytes: ByteCollector,
}

impl<H: Clone + Hash> GameBuffer<H> {
    /// `game` provides the rules.
    pub fn new(game: Game<H>) -> Self {
        Self { game, loaded_hash: None, levels: HashMap::new(), bytes: ByteCollector::default() }
    }

    /// Loads `state`. The level's dirty chunks then record the changes to the level of `state`.
    #[inline]
    pub fn load_state(&mut self, state: &GameState<H>) {
        let level = &mut self.game.world.level;
        if self.loaded_hash.replace(state.level_hash) != Some(state.level_hash)
            || level.get_dirty_chunks() != DirtyChunks::NONE
        {
            *level.get_level_mut() = *state.level;
        }
        level.clear_dirty_chunks();
        self.game.restore_snapshot(&state.snapshot);
        self.game.history.clone_from(&state.history);
    }

    /// Returns the hash of the level, where `parent` is the state that was loaded last.
    fn hash_level(&self, parent: Option<&GameState<H>>) -> u128 {
        let level = &self.game.world.level;
        match (parent, level.get_dirty_chunks()) {
            (None, _) => hash_chunks(level, DirtyChunks::ALL),
            // The last chunk overlaps the one before it.
            (Some(parent), chunks) => {
                let last_chunks = DirtyChunks::from_byte_range(Level::SIZE - DirtyChunks::CHUNK_SIZE..Level::SIZE);
                let chunks = if chunks == DirtyChunks::NONE { chunks } else { chunks.union(last_chunks) };
                parent.level_hash ^ hash_chunks(&parent.level, chunks) ^ hash_chunks(level, chunks)
            }
        }
    }

    /// Returns the key of the game. If `clock` is given, it replaces the game's own in the key.
    #[inline]
    pub fn compute_key(&mut self, parent: Option<&GameState<H>>, clock: Option<Clock>) -> StateKey {
        let snapshot = self.game.take_snapshot().with_clock(clock.unwrap_or(self.game.world.clock));
        self.bytes.0.clear();
        (snapshot, &self.game.history, self.hash_level(parent)).hash(&mut self.bytes);
        xxh3_128(&self.bytes.0)
    }

    pub fn store_state(&mut self, parent: Option<&GameState<H>>) -> GameState<H> {
        let level_hash = self.hash_level(parent);
        if self.levels.len() > LEVEL_CACHE_SIZE {
            self.levels.clear();
        }
        let level = match parent {
            Some(parent) if parent.level_hash == level_hash => &parent.level,
            _ => self.levels.entry(level_hash).or_insert_with(|| Arc::new(*self.game.world.level)),
        };
        let (snapshot, history) = (self.game.take_snapshot(), self.game.history.clone());
        GameState { snapshot, history, level: level.clone(), level_hash }
    }
}
