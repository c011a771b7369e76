//! Subjects that run in a process of their own: `exec:`, and the worker of `lib:`.

mod child;
mod connection;
mod frame_buffer;
pub mod output_buffer;
pub mod protocol;

pub use connection::{ProcessEngine, ProcessLauncher, make_command_launcher};
pub use frame_buffer::FrameBuffer;
