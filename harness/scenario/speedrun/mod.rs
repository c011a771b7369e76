//! The speedrun files of quickerSDLPoP and JaffarPlus: `.sol` keys, `.state` saved states and `.test` manifests.

mod manifest;
mod music;
mod solution;
mod state;

pub(super) use manifest::parse_manifest;
pub(super) use music::insert_music_ends;
pub use solution::format_solution;
pub(super) use solution::parse_solution;
pub(super) use state::SpeedrunState;
