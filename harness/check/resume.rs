//! Continues the comparison of a whole game after a divergence, from the reference's saved state.

use super::builds::list_build_limits;
use super::result::Run;
use super::runner::{RunInput, Runner};
use crate::compare::Outcome;
use crate::engine::Feature;
use crate::ledger::Ledger;
use crate::scenario::Simulation;

/// The maximum numbers of restarts in a run whose divergences are all listed, and in one that has failed already. Each
/// restart sends the subject all remaining keys.
const MAX_RESUME_COUNT: usize = 100;
const MAX_FAILED_RESUME_COUNT: usize = 10;

/// Extends `run` if it ended at a divergence and its subject can start from a saved state. A saved state omits some
/// timers, so both sides restart from it. The reference is SDLPoP or `port`, as a recording has only the original run.
pub(super) fn resume_run(runner: &mut Runner, ledger: &Ledger, run: &mut Run) {
    let mut capabilities = runner.subjects.iter().filter(|it| it.spec.id == run.subject).map(|it| it.capabilities);
    if capabilities.any(|it| it.is_prerecorded || it.is_history || it.missing_features.contains(Feature::Saves)) {
        return;
    }
    let subject = runner.subjects.iter().find(|subject| subject.spec.id == run.subject);
    if !list_build_limits(runner.live.as_ref(), subject).all(|limits| limits.can_resume) {
        return;
    }
    let (mut scenario, mut first_tick) = (run.scenario.clone(), 0);
    let mut last_divergence = run.comparison.divergences.last().cloned();
    for resume_count in 0.. {
        let max_count = if run.get_entry().is_some() { MAX_RESUME_COUNT } else { MAX_FAILED_RESUME_COUNT };
        let (tick, is_diverged) = (run.comparison.tick, matches!(run.comparison.outcome, Outcome::Diverged));
        // A subject that differs at its first tick would differ again after a restart.
        let can_resume = is_diverged && resume_count < max_count && tick > first_tick;
        let Some(previous) = last_divergence.filter(|divergence| can_resume && divergence.is_port_exact) else {
            return;
        };
        let keys = &run.scenario.keys[tick as usize..];
        let mut simulation = Simulation::new(&scenario);
        let game = simulation.advance_to(tick - first_tick).filter(|_| !keys.is_empty());
        let Some(resumed) = game.and_then(|game| scenario.resume_from(game, keys)) else { return };
        let input = RunInput { is_selected: &|id| *id == run.subject, ..RunInput::new(&resumed) };
        let Some(Run { comparison: mut rest, .. }) = runner.run_scenario(input, ledger).pop() else { return };

        // Restoring a state does not remove a difference in how the subject stores it.
        rest.divergences
            .retain(|it| it.tick > 0 || it.fields.is_empty() || !it.fields.difference(previous.fields).is_empty());
        rest.divergences.iter_mut().for_each(|divergence| divergence.tick += tick);
        last_divergence = rest.divergences.last().cloned();
        for divergence in rest.divergences {
            if !run.comparison.has_divergence(divergence.signature, divergence.is_visible, divergence.entry.as_deref())
            {
                run.comparison.divergences.push(divergence);
            }
        }
        let comparison = &mut run.comparison;
        comparison.cycles.append(rest.cycles, tick);
        (comparison.frame_count, comparison.tick, comparison.outcome) =
            (tick + rest.frame_count, tick + rest.tick, rest.outcome);
        (scenario, first_tick) = (resumed, tick);
    }
}
