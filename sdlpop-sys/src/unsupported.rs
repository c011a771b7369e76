//! The client's interface on platforms that cannot load SDLPoP.

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use crate::build_info::BuildInfo;
use crate::config::{LEVEL_SIZE, Mode, Setup};
use crate::error::{Failure, OpenError};
use crate::state::{State, Tables};

/// The user's SDLPoP. On this platform the type has no values.
pub struct Sdlpop(!);

impl Sdlpop {
    pub fn validate_executable(_: &Path) -> Result<(), OpenError> {
        Err(OpenError::Unsupported)
    }

    pub fn open(_: &Path, _: Mode) -> Result<Self, OpenError> {
        Err(OpenError::Unsupported)
    }

    pub fn open_with_timeout(_: &Path, _: Mode, _: Duration) -> Result<Self, OpenError> {
        Err(OpenError::Unsupported)
    }

    pub fn get_build(&self) -> &BuildInfo {
        self.0
    }

    pub fn get_version(&self) -> &str {
        self.0
    }

    pub fn get_worker_pid(&self) -> Option<u32> {
        self.0
    }

    pub fn read_tables(&self) -> Result<Box<Tables>, Failure> {
        self.0
    }

    pub fn time_run(&mut self, _: &Setup) -> Result<(u64, Duration), Failure> {
        self.0
    }

    pub fn queue(&mut self, _: &Setup) {
        self.0
    }

    pub fn next_run(&mut self) -> bool {
        self.0
    }

    pub fn next_frame(&mut self) -> Result<bool, Failure> {
        self.0
    }

    pub fn state(&self) -> &State {
        self.0
    }

    pub fn get_changed_ranges(&self) -> &[Range<usize>] {
        self.0
    }

    pub fn get_level(&self) -> &[u8; LEVEL_SIZE] {
        self.0
    }
}
