//! Level files: the game's binary formats, the text format, level sets and mods.

mod dat;
mod file;
mod numbered;
mod plv;
mod set;
mod sprite_sizes;
pub(crate) mod sprites;
mod text;
mod xml;

pub use numbered::NumberedLevel;
pub use set::{LevelFiles, is_original_level};
pub(crate) use sprite_sizes::{ChangedSprites, SpriteId};
pub use text::{get_tile_glyph, parse_level_text};
