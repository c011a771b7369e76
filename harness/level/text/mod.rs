//! The text format of a level, which `docs/scenarios.md` specifies.

mod format;
mod parse;

pub use parse::{get_tile_glyph, parse_level_text};
