//! Searches for divergences with generated scenarios.

mod campaign;
mod corpus;
mod cost_search;
mod coverage;
mod frame_cache;
mod generator;
mod work_unit;

pub use campaign::{Campaign, Shard, Summary};
pub use corpus::{Corpus, RuleMode};
pub use coverage::{Coverage, ObstacleKind};
pub use generator::{BATCH_SIZE, RunGenerator};
pub use work_unit::Statistics;
