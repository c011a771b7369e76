//! Exhaustive search over the keys: the proof of a seam, and the shortest keys to a state.

mod breadth_first;
mod game_model;
mod goal;
mod inputs;
mod paired_history;
mod rule_model;
mod seam;
mod state;
mod verification;

pub use breadth_first::{Conclusion, Limit, Limits, Progress, Statistics};
pub use goal::{Goal, SearchResult};
pub use inputs::ALL_KEYS;
pub use seam::{Assumptions, Seam, make_level_static};
pub use verification::{SeamResult, Verification, VerificationSummary};
