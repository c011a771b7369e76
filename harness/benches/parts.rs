//! The parts of a comparison, each measured alone. `popdiff bench` measures the whole.

use divan::Bencher;
use divan::counter::ItemsCount;
use popdiff::check::{Check, RunInput};
use popdiff::engine::SubjectKind;
use popdiff::port::collision::{History, Tagged, Window};
use popdiff::scenario::Scenario;
use popdiff::subject::SubjectSpec;
use popdiff::{Case, Machine};

const RUN_COUNT: usize = 50;

fn main() {
    divan::main();
}

fn generate_runs() -> Vec<Scenario> {
    popdiff::bench::generate_runs(&Machine::bare(), 1, RUN_COUNT).unwrap()
}

fn count_frames(runs: &[Scenario]) -> ItemsCount {
    ItemsCount::new(runs.iter().map(|run| run.keys.len()).sum::<usize>())
}

#[divan::bench(types = [Tagged, Window])]
fn step_game<H: History + Default>(bencher: Bencher) {
    let runs = generate_runs();
    let play = |run: &Scenario| {
        let mut game = run.create_game(H::default()).unwrap();
        run.keys.iter().take_while(|&&keys| game.step(keys, run).is_ok()).count()
    };
    bencher.counter(count_frames(&runs)).bench(|| runs.iter().map(play).sum::<usize>());
}

#[divan::bench]
fn create_game(bencher: Bencher) {
    let run = &generate_runs()[0];
    bencher.bench(|| run.create_game(Tagged::default()));
}

#[divan::bench(sample_count = 20)]
fn generate_batches(bencher: Bencher) {
    bencher.counter(count_frames(&generate_runs())).bench(generate_runs);
}

#[divan::bench(sample_count = 20)]
fn compare_window_with_port(bencher: Bencher) {
    let (runs, mut check) = (
        generate_runs(),
        Check::from_specs(Machine::bare(), &[SubjectSpec::new(SubjectKind::Window)], Default::default()).unwrap(),
    );
    bencher
        .counter(count_frames(&runs))
        .bench_local(|| runs.iter().flat_map(|run| check.run_scenario(RunInput::new(run))).count());
}

#[divan::bench(sample_count = 5)]
fn check_suite_against_recordings() {
    divan::black_box(Check::new(Machine::bare()).unwrap().run(&Case::built_in()).unwrap());
}
