//! Advances the reference and all subjects together.

use bytemuck::Zeroable;

use super::comparator::{SubjectComparator, SubjectInput};
use super::result::{Comparison, Outcome};
use crate::engine::{Engine, EngineError};
use crate::frame::Values;
use crate::scenario::{Scenario, Simulation};

/// Runs `scenario` once on `reference` and on each of `subjects`. Returns one result for each subject.
pub fn compare_engines(
    scenario: &Scenario,
    reference: &mut dyn Engine,
    subjects: &mut [SubjectInput],
) -> Vec<Comparison> {
    let started = reference.start(scenario);
    let fields = started.as_ref().copied().unwrap_or_default();
    let mut comparators: Vec<_> =
        subjects.iter_mut().map(|subject| SubjectComparator::start(scenario, fields, subject)).collect();
    let mut start_error = started.err();
    let mut before = Values::zeroed();

    for tick in 0.. {
        let frame = match start_error.take().map_or_else(|| reference.advance(), Err) {
            Ok(has_frame) => has_frame.then(|| reference.get_frame()),
            Err(error) => {
                for comparator in &mut comparators {
                    comparator.stop(tick, classify_reference_error(scenario, tick, &error));
                }
                break;
            }
        };
        let mut is_any_running = false;
        for (comparator, subject) in comparators.iter_mut().zip(&mut *subjects).filter(|(it, _)| it.is_running) {
            comparator.compare_frame(tick, frame, (tick > 0).then_some(&before), subject);
            is_any_running |= comparator.is_running;
        }
        match frame {
            Some(frame) if is_any_running => before = *frame.values,
            _ => break,
        }
    }

    let is_end_trusted = reference.get_build_limits().is_some_and(|limits| limits.may_differ_from_port);
    let results = comparators.into_iter().map(|comparator| comparator.result);
    results.map(|result| if is_end_trusted { result } else { confirm_with_port(scenario, result) }).collect()
}

/// A crash, a timeout or a dialog of the reference is undefined behavior only if the port predicts it for `tick`.
#[cold]
fn classify_reference_error(scenario: &Scenario, tick: u32, error: &EngineError) -> Outcome {
    let failure = || Outcome::ReferenceFailed(error.to_string());
    match error {
        EngineError::Failed(_) => scenario.find_undefined_behavior(tick).map_or_else(failure, Outcome::Undefined),
        EngineError::InvalidInput(_) => failure(),
        EngineError::MissingLevel(_) => Outcome::InvalidInput(error.to_string()),
    }
}

/// If both sides end after a number of frames other than the number of keys, the port's game must end there too, as two
/// truncated files also agree.
fn confirm_with_port(scenario: &Scenario, mut comparison: Comparison) -> Comparison {
    let (tick, key_count) = (comparison.tick, scenario.keys.len());
    let is_last_tick = || {
        let mut simulation = Simulation::new(scenario);
        (tick == 0 || simulation.advance_to(tick).is_some()) && simulation.advance_to(tick + 1).is_none()
    };
    if matches!(comparison.outcome, Outcome::Completed) && tick as usize != key_count && !is_last_tick() {
        let message =
            format!("the reference's last frame is tick {tick} of {key_count}, but the game does not end there");
        let cause = scenario.find_undefined_behavior(tick + 1).filter(|_| (tick as usize) < key_count);
        comparison.outcome = cause.map_or(Outcome::ReferenceFailed(message), Outcome::Undefined);
        comparison.tick += 1;
    }
    comparison
}
