//! proptest strategies for levels, start positions, keys and rules, biased towards the seams between rooms.
//!
//! A seed must reproduce a campaign, so the order and ranges of the sampled values are part of the behaviour.

mod keys;
mod levels;
mod rng;
mod rules;

pub use keys::create_keys_strategy;
pub use levels::{create_level_strategy, create_start_strategy};
pub use rng::Rng;
pub use rules::create_rules_strategy;
