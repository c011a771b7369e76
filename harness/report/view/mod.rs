//! Decodes frames for display, independently of the output format.

pub mod collision;
pub mod events;
pub mod frame;
pub mod labels;
pub mod playback;
