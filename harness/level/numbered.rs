//! A single level with its level number.

use anyhow::{Result, anyhow};
use popdiff_port::{Level, LevelNumber};

/// A level outside a level set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NumberedLevel {
    pub level: Level,
    /// The number under which `level` is played. It selects the special events and per-level options.
    pub number: LevelNumber,
}

impl NumberedLevel {
    /// The number of a level whose file specifies none. In level 2 the kid has a sword, guards appear, and there
    /// is no special event.
    pub const DEFAULT_NUMBER: LevelNumber = LevelNumber(2);
}

/// Parses the game's binary representation of a level.
pub(super) fn parse_level_bytes(bytes: &[u8]) -> Result<Level> {
    Level::from_bytes(bytes)
        .ok_or_else(|| anyhow!("invalid level size: expected {} bytes, got {}", Level::SIZE, bytes.len()))
}
