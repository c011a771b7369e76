//! How a check treats builds of SDLPoP other than the supported one, as subjects and as the reference.

use std::path::Path;

use anyhow::Result;

use super::reference::Reference;
use crate::backend::SdlpopEngine;
use crate::compare::{Comparison, Outcome};
use crate::engine::{BuildLimits, Engine, SubjectId, SubjectKind};
use crate::machine::Machine;
use crate::scenario::Scenario;
use crate::subject::Subject;

/// Returns `machine` without its SDLPoP if that is the executable of one of `subjects`.
pub(super) fn exclude_subjects(machine: Machine, subjects: &[Subject]) -> Result<Machine> {
    let mut forks = subjects.iter().map(|subject| &subject.spec.id).filter(|id| id.kind == SubjectKind::Fork);
    forks.try_fold(machine, |machine, id| machine.exclude_subject(Path::new(&id.argument)))
}

/// Lists the limits of `live` and of each of `subjects` that is a build of SDLPoP.
pub(super) fn list_build_limits<'a>(
    live: Option<&'a SdlpopEngine>,
    subjects: impl IntoIterator<Item = &'a Subject>,
) -> impl Iterator<Item = &'a BuildLimits> {
    let subject_limits = subjects.into_iter().filter_map(|subject| subject.engine.get_build_limits());
    live.and_then(Engine::get_build_limits).into_iter().chain(subject_limits)
}

/// Returns the reason why `subject` or its `reference` cannot play `scenario`, or `None` if both can.
pub(super) fn describe_unmet_requirement(
    live: Option<&SdlpopEngine>,
    subject: &Subject,
    reference: Option<Reference>,
    scenario: &Scenario,
) -> Option<String> {
    let find_requirement = |engine: &dyn Engine| engine.get_build_limits()?.find_unmet_requirement(scenario);
    match find_requirement(subject.engine.as_ref()) {
        Some(requirement) => Some(format!("{} lacks {requirement}", subject.spec.id)),
        None if reference == Some(Reference::Live) => Some(format!("the reference lacks {}", find_requirement(live?)?)),
        None => None,
    }
}

/// A build of SDLPoP may crash at undefined behavior that the reference survives, since the order of their variables
/// differs. If the port predicts such behavior for the tick of the failure, it becomes the outcome of `comparison`.
pub(super) fn classify_fork_failure(subject: &SubjectId, scenario: &Scenario, comparison: &mut Comparison) {
    if subject.kind == SubjectKind::Fork
        && matches!(comparison.outcome, Outcome::SubjectFailed(_))
        && let Some(cause) = scenario.find_undefined_behavior(comparison.tick)
    {
        comparison.outcome = Outcome::Undefined(cause);
    }
}
