//! The engines that run outside this process, read files or emulate a CPU.

// The worker process of a library exists on Linux only.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

pub(crate) mod library;
mod plugin;
pub(crate) mod process;
mod recording;
mod sdlpop;
mod trace;
mod z80;

pub use recording::{Recording, RecordingHeader, Staleness, make_recording};
pub use sdlpop::SdlpopEngine;
pub(crate) use trace::TraceEngine;
pub(crate) use z80::Z80Subject;
