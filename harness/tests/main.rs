//! Integration tests of the command and the library. `scenarios.rs` has one test for each scenario.

mod causes;
mod exit_status;
mod formats;
mod fuzzing;
mod layers;
mod reference;
mod reports;
mod search;
mod subjects;
mod suite;
mod support;
mod z80;

fn main() {
    let modules = [
        causes::list_trials,
        formats::list_trials,
        fuzzing::list_trials,
        layers::list_trials,
        search::list_trials,
        subjects::list_trials,
        reference::list_trials,
        reports::list_trials,
        suite::list_trials,
        exit_status::list_trials,
        z80::list_trials,
    ];
    support::run_trials(modules.into_iter().flat_map(|list_trials| list_trials()).collect());
}
