//! The limits and the progress line of `verify` and `search`.

use std::time::Duration;

use bytesize::ByteSize;
use clap::Args;
use indicatif::{HumanBytes, HumanCount, ProgressBar};
use popdiff::search::{Limits, Statistics};

use crate::options::{parse_count, parse_seconds};

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitOptions {
    /// Stop after this many states, such as 1e8
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_states: Option<u64>,
    /// Stop after this many frames
    #[arg(long, value_name = "N")]
    max_depth: Option<u32>,
    /// Stop after this time
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    seconds: Option<Duration>,
    /// Stop before the states need more memory than this
    #[arg(long, value_name = "SIZE", default_value = "2GB")]
    memory: ByteSize,
    /// The number of threads, which does not change the result [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

impl LimitOptions {
    pub fn to_limits(&self) -> Limits {
        let defaults = Limits::default();
        Limits {
            max_state_count: self.max_states.unwrap_or(defaults.max_state_count),
            time: self.seconds,
            memory: self.memory.as_u64(),
            max_depth: self.max_depth,
            thread_count: self.jobs.map_or(defaults.thread_count, usize::from),
            ..defaults
        }
    }
}

/// Shows `statistics` and `memory` after `label`. The rate is measured since the last `bar.reset_elapsed()`.
pub fn show_progress(bar: &ProgressBar, label: &str, statistics: &Statistics, memory: u64) {
    let rate = HumanCount((statistics.transition_count as f64 / bar.elapsed().as_secs_f64()) as u64);
    let (depth, state_count, memory) = (statistics.depth, HumanCount(statistics.state_count), HumanBytes(memory));
    bar.set_message(format!("{label}depth {depth}, {state_count} states, {rate} transitions/s, {memory}"));
}
