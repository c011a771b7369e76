//! The interface of `include/popdiff.h`: a whole game or a collision history, for `lib:` and for `z80:`.

pub mod abi;
mod game;
mod history;
mod variables;

pub use game::RunArguments;
pub use history::{HISTORY_FIELDS, HistoryCalls, HistoryDeclaration, PluginHistory};
pub use variables::{LEVEL_NAME, ReadMemory, Variables};
