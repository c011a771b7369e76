//! `popdiff_game`: a subject that implements the whole game.

use popdiff_port::{Level, LevelNumber};

/// The contents of `struct popdiff_run`.
pub struct RunArguments<'a> {
    pub levels: [Option<&'a Level>; LevelNumber::COUNT],
    pub options: &'a [(String, i32)],
    /// The saved state, or empty.
    pub state: &'a [u8],
    pub seed: u32,
    pub level: LevelNumber,
}

impl RunArguments<'_> {
    pub fn get_first_level(&self) -> Option<&Level> {
        *self.levels.get(usize::from(self.level.0))?
    }

    /// Returns the members `level`, `room`, `row`, `col` and `facing`.
    pub fn encode_start(&self) -> [u8; 5] {
        let start = self.get_first_level().map(Level::get_start);
        let (position, facing) = start.map_or_default(|start| (start.place, start.facing.0));
        [self.level.0 as u8, position.room.0, position.get_row(), position.get_column(), facing as u8]
    }
}
