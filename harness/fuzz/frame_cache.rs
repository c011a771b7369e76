//! Stores the port's frames while runs are generated, so that the port need not play them again for the comparison.

use std::range::Range;

use bytemuck::Zeroable;
use popdiff_port::{DirtyChunks, Game, Level};

use crate::engine::{CaptureHistory, Engine, EngineError};
use crate::frame::{self, FieldSet, Frame, Values};
use crate::scenario::Scenario;

#[derive(Clone, Copy)]
struct CachedFrame {
    values: Values,
    written: DirtyChunks,
}

/// The frames of consecutive runs.
#[derive(Default)]
pub struct FrameCache {
    /// The elements from `frame_count` on are unused, and are kept to avoid their initialization.
    frames: Vec<CachedFrame>,
    frame_count: usize,
    /// The chunks of the level that each frame wrote to.
    chunks: Vec<u8>,
}

/// The location of one run in a [`FrameCache`].
#[derive(Clone, Copy, Debug)]
pub struct CachedRun {
    frames: Range<usize>,
    chunk_offset: usize,
}

impl FrameCache {
    /// Removes all runs.
    pub fn clear(&mut self) {
        self.frame_count = 0;
        self.chunks.clear();
    }

    /// Starts a run with `game` at tick 0.
    pub fn start_run(&mut self, game: &Game) -> CachedRun {
        let mut run =
            CachedRun { frames: (self.frame_count..self.frame_count).into(), chunk_offset: self.chunks.len() };
        self.add_frame(&mut run, game);
        run
    }

    /// Appends the current frame of `game` to `run`, which must be the latest run.
    #[inline]
    pub fn add_frame(&mut self, run: &mut CachedRun, game: &Game) {
        if self.frame_count == self.frames.len() {
            self.frames.push(CachedFrame { values: Values::zeroed(), written: DirtyChunks::NONE });
        }
        let (current, level) = (&mut self.frames[self.frame_count], &game.world.level);
        frame::capture_world(game, &mut current.values);
        game.history.capture(&mut current.values);
        current.written = level.get_dirty_chunks();
        current.written.iter_ranges().for_each(|chunk| self.chunks.extend_from_slice(&level.as_bytes()[chunk]));
        self.frame_count += 1;
        run.frames.end = self.frame_count;
    }

    /// Creates an engine that returns the frames of `run` once, and ignores the argument of `start`.
    pub fn create_engine(&self, run: &CachedRun) -> impl Engine + use<'_> {
        let (frames, chunks) = (&self.frames[run.frames], &self.chunks[run.chunk_offset..]);
        CachedEngine { current: &frames[0], frames, chunks, level: [0; _] }
    }
}

struct CachedEngine<'a> {
    current: &'a CachedFrame,
    /// The remaining frames.
    frames: &'a [CachedFrame],
    chunks: &'a [u8],
    level: [u8; Level::SIZE],
}

impl Engine for CachedEngine<'_> {
    fn start(&mut self, _: &Scenario) -> Result<FieldSet, EngineError> {
        Ok(FieldSet::SDLPOP)
    }

    fn advance(&mut self) -> Result<bool, EngineError> {
        let Some(current) = self.frames.split_off_first() else { return Ok(false) };
        for chunk in current.written.iter_ranges() {
            self.level[chunk].copy_from_slice(
                self.chunks.split_off(..DirtyChunks::CHUNK_SIZE).expect("each written chunk was stored"),
            );
        }
        self.current = current;
        Ok(true)
    }

    fn get_frame(&self) -> Frame<'_> {
        Frame { dirty_chunks: self.current.written, ..Frame::new(&self.current.values, Some(&self.level)) }
    }
}
