//! Steps the user's own SDLPoP frame by frame.
//!
//! This crate compiles none of SDLPoP. A worker process loads the built `prince` executable, runs its
//! main loop, and reports its variables after every frame. A crash or a hang fails the current run
//! only: the next run starts a new worker. Releases from v1.20 on and their forks load too, and [`BuildInfo`]
//! says what one lacks.
//!
//! ```no_run
//! use sdlpop_sys::{Mode, Sdlpop, Setup};
//!
//! let mut sdlpop = Sdlpop::open("SDLPoP/prince".as_ref(), Mode::Fast)?;
//! let level: [u8; sdlpop_sys::LEVEL_SIZE] = std::fs::read("res2001.bin")?.try_into().unwrap();
//! sdlpop.queue(&Setup { levels: [Some(&level); 16], level: 1, keys: &[0; 30], ..Setup::default() });
//! sdlpop.next_run();
//! while sdlpop.next_frame()? {
//!     println!("{}", sdlpop.state().Kid.y);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The worker is a second process of the program that links this crate. Its entry point runs before
//! `main`, so tests and other crates' programs need no helper binary.

mod build_info;
mod config;
pub mod delta;
mod error;
#[rustfmt::skip]
#[allow(non_camel_case_types)]
pub mod layouts;
mod state;

pub use build_info::{BuildInfo, LayoutSource};
pub use config::{
    IS_PLATFORM_SUPPORTED, LEVEL_SIZE, MAX_FRAMES, Mode, SUPPORTED_VERSION, Settings, Setup,
    get_installation_directory, get_sprite_index,
};
pub use error::{Failure, OpenError};
pub use state::{State, Tables};

cfg_select! {
    all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")) => {
        mod client;
        mod executable;
        mod image;
        mod ipc;
        mod symbols;
        mod worker;
        pub use client::Sdlpop;
    }
    _ => {
        mod unsupported;
        pub use unsupported::Sdlpop;
    }
}
