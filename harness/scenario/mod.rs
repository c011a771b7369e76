//! The input of a run, and the files that store it.

mod case;
mod json;
mod json_number;
pub mod key_script;
mod model;
pub(crate) mod replay;
mod simulation;
mod speedrun;

pub use case::Case;
pub use model::{Levels, MissingLevel, NoLevels, Scenario};
pub use simulation::{LoadedLevels, Simulation};
pub use speedrun::format_solution;
