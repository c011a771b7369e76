//! The trait of all engines, its errors, and the identity of a subject.

use std::fmt;
use std::time::Duration;

use super::build_limits::BuildLimits;
use super::profile::Profile;
use crate::frame::{FieldSet, Frame};
use crate::scenario::{Case, MissingLevel, Scenario};

/// The time that a user's port may take for one frame.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);

/// Produces the frames of scenarios.
pub trait Engine {
    /// Selects the case for the next `start`. An error means that the engine cannot run that case.
    fn select_case(&mut self, _selection: CaseSelection) -> anyhow::Result<()> {
        Ok(())
    }

    /// If the engine is the port with a subject's collision history, makes it undo each wrong frame before `end_tick` in
    /// the runs that are prefetched or started from now on, and returns `true`. By default, no frame is undone.
    fn resynchronize_until(&mut self, _end_tick: u32) -> bool {
        false
    }

    /// Returns what the engine cannot play, if it is a build of SDLPoP.
    fn get_build_limits(&self) -> Option<&BuildLimits> {
        None
    }

    /// Queues `scenario` for a later `start`, so that the engine can run it ahead of the comparison.
    fn prefetch(&mut self, _scenario: &Scenario) {}

    /// Starts a run and returns the fields of its frames. No state of an earlier run may remain.
    fn start(&mut self, scenario: &Scenario) -> Result<FieldSet, EngineError>;

    /// Advances to the next frame, from tick 0. Returns `false` at the end of the keys or of the game.
    fn advance(&mut self) -> Result<bool, EngineError>;

    /// Returns the current frame. The latest `advance` must have returned `true`.
    fn get_frame(&self) -> Frame<'_>;

    /// If the engine is profiling, returns the profile of the current run's frames after tick 0, once.
    fn take_profile(&mut self) -> Option<Profile> {
        None
    }

    /// Stops the engine's process, and fails if that did not exit normally. A later `start` launches a new one.
    fn shut_down(&mut self) -> anyhow::Result<()> {
        Ok(())
    }
}

/// The argument of [`Engine::select_case`].
#[derive(Clone, Copy)]
pub struct CaseSelection<'a> {
    pub case: &'a Case,
    /// Whether the user requested no other case.
    pub is_only_case: bool,
    /// Whether the file at the case's recording path holds the reference's frames.
    pub is_recording_reserved: bool,
}

/// The reason why an engine has no next frame, although neither the keys nor the game have ended.
#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    /// The game's code crashed, timed out or violated the protocol.
    #[error("{0:#}")]
    Failed(anyhow::Error),
    /// A file or a process that the engine needs is unusable.
    #[error("{0:#}")]
    InvalidInput(anyhow::Error),
    #[error(transparent)]
    MissingLevel(#[from] MissingLevel),
}

/// The kind of a subject, which is the part of its name before any `:`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SubjectKind {
    /// The port with the original collision history.
    Port,
    /// The port with the window history of D-1.
    Window,
    /// The live SDLPoP.
    Sdlpop,
    /// Another executable of SDLPoP: a release, a fork or a patched build.
    Fork,
    /// A shared library.
    Library,
    /// A Z80 image, or its manifest.
    Z80,
    /// A program that implements the line protocol.
    Command,
    /// A trace file, or a directory of them.
    Trace,
    /// A Rust type in the calling program.
    Rust,
}

impl SubjectKind {
    pub const fn get_name(self) -> &'static str {
        match self {
            Self::Port => "port",
            Self::Window => "window",
            Self::Sdlpop | Self::Fork => "sdlpop",
            Self::Library => "lib",
            Self::Z80 => "z80",
            Self::Command => "exec",
            Self::Trace => "trace",
            Self::Rust => "rust",
        }
    }

    /// Whether a subject of this kind is a user's port.
    pub const fn is_external(self) -> bool {
        !matches!(self, Self::Port | Self::Window | Self::Sdlpop)
    }
}

/// Identifies a subject. It is displayed as `KIND`, or as `KIND:ARGUMENT` for a user's port.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SubjectId {
    pub kind: SubjectKind,
    /// The path, command line or type name of a user's port. Otherwise empty.
    pub argument: String,
}

impl From<SubjectKind> for SubjectId {
    fn from(kind: SubjectKind) -> Self {
        Self { kind, argument: String::new() }
    }
}

impl fmt::Display for SubjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.kind.get_name();
        if self.kind.is_external() { write!(f, "{name}:{}", self.argument) } else { f.write_str(name) }
    }
}
