//! Converts the port's [`Rules`](popdiff_port::Rules) to and from the names of `SDLPoP.ini`, the option blocks of
//! a replay, and SDLPoP's memory layout.

mod assignment;
mod dos_executable;
mod dos_offsets;
mod ini;
mod ini_notes;
pub(crate) mod replay_blocks;
mod setting;
mod table;

pub use assignment::assign_option;
pub(crate) use assignment::{Assignment, Heading, Options};
pub(crate) use dos_executable::read_dos_executable;
pub(crate) use ini::Ini;
pub(crate) use setting::get_deprecation_number;
pub use setting::{Section, Setting, to_sdlpop_settings};
