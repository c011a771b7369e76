//! The data of one frame.

use bytemuck::{Pod, Zeroable};
use popdiff_port::collision::Window;
use popdiff_port::{DirtyChunks, Level};
use sdlpop_sys::State;

pub(super) type LevelBytes = [u8; Level::SIZE];

/// The fields of the fourteen-slot window history, which replace those of SDLPoP's tagged history.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, packed)]
pub struct WindowFields {
    pub window_left: i8,
    pub window_right: i8,
    pub window_prev_left: i8,
    pub window_prev_right: i8,
    pub window_prev_flags: [u8; Window::SLOT_COUNT],
    pub window_curr_flags: [u8; Window::SLOT_COUNT],
    pub window_above_flags: [u8; Window::SLOT_COUNT],
    pub window_below_flags: [u8; Window::SLOT_COUNT],
}

/// FNV-1a hashes of the two parts of a level. An engine that sets [`Frame::level`] does not compute them.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, packed)]
pub struct LevelHashes {
    /// The hash of the tiles and their modifiers.
    pub tiles_hash: u32,
    /// The hash of the remaining bytes: button timers, room links and guard spawns.
    pub posts_hash: u32,
}

/// The value of every field. Fields that an engine does not provide are zero.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Values {
    pub game: State,
    pub window: WindowFields,
    pub level: LevelHashes,
}

/// The new value of one byte of the level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LevelChange {
    pub offset: u16,
    pub value: u8,
}

/// What a frame has cost the subject. It is not compared.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameMetrics {
    /// The T-states of the subject's own code. `None` unless it runs on the Z80 emulator.
    pub cycles: Option<u64>,
}

/// The state after one tick, borrowed from an engine.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pub values: &'a Values,
    /// The bytes of the level, or `None` if the engine provides at most their hashes.
    pub level: Option<&'a LevelBytes>,
    /// The level bytes that changed since the previous frame, as listed by a trace.
    pub level_changes: &'a [LevelChange],
    /// The chunks of `level` that may differ from the previous frame. All other chunks are unchanged.
    pub dirty_chunks: DirtyChunks,
    pub metrics: FrameMetrics,
}

impl<'a> Frame<'a> {
    /// Creates a frame with no information about the previous frame: every level chunk is dirty.
    #[inline]
    pub fn new(values: &'a Values, level: Option<&'a LevelBytes>) -> Self {
        Self { values, level, level_changes: &[], dirty_chunks: DirtyChunks::ALL, metrics: FrameMetrics::default() }
    }
}
