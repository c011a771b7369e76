//! Sequences: small programs that move a char and end each tick on a frame.
//!
//! A char has no speed, except in a fall. Keys and collisions select a [`Sequence`], and its instructions give the
//! distance that the char moves with each [`FrameId`].

mod frame_id;
mod frame_table;
mod precomputed;
mod table;

pub use frame_id::{FrameId, FrameRange};
pub use frame_table::FrameInfo;
pub(crate) use precomputed::PrecomputedStep;
pub use table::{Instruction, Sequence, SequenceAddress, Sound};
