//! Deterministic sampling of proptest strategies.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use sha2::{Digest, Sha256};

/// A seeded random number generator that samples strategies.
pub struct Rng(TestRunner);

impl Rng {
    /// Creates a generator whose output depends only on `seed` and `stream_index`.
    pub fn new(seed: u64, stream_index: u64) -> Self {
        let digest = Sha256::digest([seed, stream_index].map(u64::to_le_bytes).as_flattened());
        let config = Config { failure_persistence: None, ..Config::default() };
        Self(TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::XorShift, &digest[..16])))
    }

    /// Samples one value from `strategy`, which must not reject values.
    pub fn sample<S: Strategy>(&mut self, strategy: S) -> S::Value {
        strategy.new_tree(&mut self.0).expect("`strategy` must not reject values").current()
    }
}

/// Returns a strategy that selects one of `items` uniformly. Repeat an item to increase its weight.
pub(super) fn select_item<T: Copy + std::fmt::Debug>(items: &[T]) -> impl Strategy<Value = T> + use<'_, T> {
    (0..items.len()).prop_map(|index| items[index])
}
