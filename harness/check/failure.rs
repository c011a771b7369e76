//! Groups failures by their cause.

use std::collections::BTreeMap;

use super::outcome::FrameOutcome;
use super::result::Run;
use crate::compare::{Divergence, Overrun, Signature};
use crate::engine::SubjectId;

/// What the failures of one bug have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FailureKey {
    pub subject: SubjectId,
    pub outcome: FrameOutcome,
    /// The entry that matches a listed divergence.
    pub entry: Option<String>,
    /// The signature of an unlisted divergence.
    pub signature: Option<Signature>,
}

impl FailureKey {
    /// Whether a shrunk failure with the key `other` is still this one. It need not have the same `scan_error`, which is
    /// only a possible explanation, but it must not gain one.
    pub fn is_kept_by(&self, other: &Self) -> bool {
        let signature = self.signature.map(|signature| Signature { scan_error: None, ..signature });
        self == other || *other == Self { signature, ..self.clone() }
    }

    /// Whether the failures of `other` belong to the group of this key. If so, `other` does not sort before it.
    pub fn subsumes(&self, other: &Self) -> bool {
        (&self.subject, self.outcome, &self.entry) == (&other.subject, other.outcome, &other.entry)
            && self.signature.zip(other.signature).is_none_or(|(general, specific)| general.subsumes(specific))
    }
}

/// A divergence of a run, its first frame over the cycle budget, or the failure that ended it.
#[derive(Clone, Copy)]
pub struct Failure<'a> {
    pub run: &'a Run,
    pub divergence: Option<&'a Divergence>,
    pub overrun: Option<Overrun>,
}

impl<'a> Failure<'a> {
    /// Lists the failures of `run`, including its listed divergences.
    pub fn list_all(run: &'a Run) -> impl Iterator<Item = Self> {
        let failed_outcomes = FrameOutcome::SubjectFailed | FrameOutcome::ReferenceFailed | FrameOutcome::InvalidInput;
        let final_failure = failed_outcomes.contains(run.get_final_outcome()).then_some(None);
        let divergences = run.comparison.divergences.iter().map(Some).chain(final_failure);
        let overrun =
            run.comparison.cycles.overrun.map(|overrun| Self { run, divergence: None, overrun: Some(overrun) });
        divergences.map(move |divergence| Self { run, divergence, overrun: None }).chain(overrun)
    }

    /// The one failure of a `run` that [`Failure::to_run`] returned.
    pub fn from_isolated_run(run: &'a Run) -> Self {
        Self { run, divergence: run.comparison.divergences.first(), overrun: run.comparison.cycles.overrun }
    }

    pub fn get_outcome(self) -> FrameOutcome {
        let outcome = self.overrun.map_or(self.run.get_final_outcome(), |_| FrameOutcome::OverBudget);
        self.divergence.map_or(outcome, FrameOutcome::from_divergence)
    }

    pub fn get_key(self) -> FailureKey {
        FailureKey {
            subject: self.run.subject.clone(),
            outcome: self.get_outcome(),
            entry: self.divergence.and_then(|divergence| divergence.entry.clone()),
            signature: self.divergence.filter(|it| it.entry.is_none()).map(|divergence| divergence.signature),
        }
    }

    pub fn get_tick(self) -> u32 {
        let tick = self.overrun.map_or(self.run.comparison.tick, |overrun| overrun.first.tick);
        self.divergence.map_or(tick, |divergence| divergence.tick)
    }

    /// Whether a player would notice it in its frame.
    pub fn is_visible(self) -> bool {
        self.divergence.is_none_or(|divergence| divergence.is_visible)
    }

    /// Returns a key that is smallest for the best example of a group: a visible one, and then the shortest. A
    /// subject that fails before its first frame has often failed in an earlier run, which is the better example.
    pub fn get_rank(self) -> (bool, bool, u32) {
        (!self.is_visible(), self.divergence.is_none() && self.get_tick() == 0, self.get_tick())
    }

    /// Returns a run that has only this failure.
    pub fn to_run(self) -> Run {
        if self.overrun.is_some() { self.run.isolate_overrun() } else { self.run.isolate(self.divergence) }
    }
}

/// The failures with one cause.
pub struct FailureGroup<'a> {
    pub key: FailureKey,
    /// The number of runs that have such a failure, summed over the signatures that `key` subsumes.
    pub count: u64,
    pub example: Failure<'a>,
}

/// Groups `failures`, and sorts the groups by how visible they are to a player. `counts` has the number of runs for each
/// key.
pub(super) fn group_failures<'a>(
    failures: impl Iterator<Item = Failure<'a>>,
    counts: &BTreeMap<FailureKey, u64>,
) -> Vec<FailureGroup<'a>> {
    let mut failures: Vec<_> = failures.map(|failure| (failure.get_key(), failure)).collect();
    failures.sort_by(|(first, _), (second, _)| first.cmp(second));
    let mut groups: Vec<FailureGroup> = Vec::new();
    for (key, failure) in failures {
        match groups.iter_mut().find(|group| group.key.subsumes(&key)) {
            Some(group) if group.key == key && failure.get_rank() < group.example.get_rank() => group.example = failure,
            Some(_) => {}
            None => groups.push(FailureGroup { key, count: 0, example: failure }),
        }
    }
    for (key, count) in counts {
        groups.iter_mut().find(|group| group.key.subsumes(key)).into_iter().for_each(|group| group.count += count);
    }
    groups.sort_by_key(|FailureGroup { key, example, count }| {
        (key.entry.is_some(), !example.is_visible(), key.signature.map(|it| it.cause), std::cmp::Reverse(*count))
    });
    groups
}
