//! Snapshot, polling and property assertions.

use std::path::Path;
use std::time::{Duration, Instant};

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Compares `text` with the insta snapshot `path`. If they differ, insta writes a pending snapshot.
pub fn matches_snapshot(path: &Path, text: &str) -> bool {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(path.parent().unwrap());
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let name = path.file_stem().unwrap().to_str().unwrap();
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| settings.bind(|| insta::assert_snapshot!(name, text))))
        .is_ok()
}

/// Polls `is_true` for up to 60 s. `description` names the condition in the panic.
pub fn wait_until(description: &str, is_true: impl Fn() -> bool) {
    let start_time = Instant::now();
    while !is_true() {
        assert!(start_time.elapsed().as_secs() < 60, "timed out waiting until {description}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Runs `test` on `case_count` values of `strategy`, from a fixed seed.
pub fn check_property<S: Strategy>(case_count: u32, strategy: S, test: impl Fn(S::Value)) {
    let config =
        Config { cases: case_count, rng_seed: RngSeed::Fixed(1989), failure_persistence: None, ..Config::default() };
    let result = TestRunner::new(config).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    result.unwrap_or_else(|error| panic!("{error}"));
}
