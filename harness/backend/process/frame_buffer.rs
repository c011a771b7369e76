//! A frame with its level, which a library worker sends as the chunks that changed.

use std::io::BufRead;

use anyhow::{Context, Result};
use bytemuck::{Pod, Zeroable};
use popdiff_port::Level;
use sdlpop_sys::delta;

use crate::frame::{Frame, Values};

/// The byte before the delta of a frame. No line of text starts with it.
const FRAME_TAG: u8 = 0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub struct FrameBuffer {
    pub values: Values,
    /// 1 if `level` is valid.
    pub has_level: u8,
    pub level: [u8; Level::SIZE],
}

impl Default for FrameBuffer {
    fn default() -> Self {
        Self::zeroed()
    }
}

impl FrameBuffer {
    /// Copies `current` to `self`, and replaces `record` by the encoded changes.
    pub fn encode_delta(&mut self, current: &Self, record: &mut Vec<u8>) {
        record.clear();
        record.push(FRAME_TAG);
        let (previous, current) = (bytemuck::bytes_of_mut(self), bytemuck::bytes_of(current));
        delta::encode_delta(previous, current, |bytes| record.extend_from_slice(bytes));
    }

    /// Applies the next record of `input`. Returns `false`, and consumes nothing, if a line of text is next.
    #[inline]
    pub fn apply_delta(&mut self, input: &mut impl BufRead) -> Result<bool> {
        if input.fill_buf()?.first() != Some(&FRAME_TAG) {
            return Ok(false);
        }
        input.consume(1);
        delta::apply_delta(bytemuck::bytes_of_mut(self), input, drop)
            .context("corrupt frame from the library worker")?;
        Ok(true)
    }

    pub fn get_frame(&self) -> Frame<'_> {
        Frame::new(&self.values, (self.has_level != 0).then_some(&self.level))
    }
}
