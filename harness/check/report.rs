//! The result of a check, and its status.

use super::failure::{Failure, FailureGroup, group_failures};
use super::outcome::{FrameCounts, FrameOutcome, Status};
use super::reference::Reference;
use super::result::{Problem, Run};
use super::totals::Totals;
use crate::ledger::Ledger;
use crate::machine::Machine;
use crate::subject::SubjectSpec;

/// The result of a check, a campaign or a shrink.
#[derive(Debug)]
pub struct Report {
    /// The runs of one case are adjacent. A campaign keeps only its findings.
    pub runs: Vec<Run>,
    pub problems: Vec<Problem>,
    /// The strongest reference that was available.
    pub best_reference: Reference,
    /// The version and path of SDLPoP, or the reason why there is none.
    pub reference_note: String,
    /// Information that does not affect the status.
    pub notes: Vec<String>,
    pub ledger: Ledger,
    pub strict: bool,
    /// The machine and the subjects of the check, from which a run can be repeated.
    pub machine: Machine,
    pub subjects: Vec<SubjectSpec>,
    /// For a campaign, the sums over all of its runs.
    pub campaign_totals: Option<Totals>,
}

impl Report {
    /// Returns the exit status of `check`, `fuzz` and `shrink`: the worst of all outcomes, and an error if no frame was
    /// compared.
    pub fn status(&self) -> Status {
        let totals = self.get_totals();
        let outcomes = (totals.subjects.values().flat_map(|totals| totals.outcomes))
            .chain(self.problems.iter().map(|problem| problem.outcome));
        match outcomes.map(|outcome| self.get_outcome_status(outcome)).max() {
            Some(Status::Passed) | None if totals.frame_count == 0 => Status::Error,
            status => status.unwrap_or(Status::Error),
        }
    }

    pub fn get_outcome_status(&self, outcome: FrameOutcome) -> Status {
        outcome.get_status(self.strict, self.machine.require_live)
    }

    pub fn get_run_status(&self, run: &Run) -> Status {
        run.get_status(self.strict, self.machine.require_live)
    }

    /// Groups the failures with the status `Failed` by cause, the most visible to a player first.
    pub fn group_failures(&self) -> Vec<FailureGroup<'_>> {
        let failures = self.runs.iter().flat_map(Failure::list_all);
        let failures = failures.filter(|failure| self.get_outcome_status(failure.get_outcome()) == Status::Failed);
        group_failures(failures, &self.get_totals().failure_counts)
    }

    pub fn group_runs_by_case(&self) -> impl Iterator<Item = &[Run]> {
        self.runs.chunk_by(|first, second| first.case == second.case)
    }

    pub fn get_totals(&self) -> Totals {
        self.campaign_totals.clone().unwrap_or_else(|| {
            let mut totals = Totals::default();
            self.group_runs_by_case().for_each(|runs| _ = totals.add_runs(runs));
            totals
        })
    }

    /// Returns the number of the reference's frames that were compared.
    pub fn count_compared_frames(&self) -> u64 {
        self.get_totals().frame_count
    }

    /// Returns the outcomes of all requested frames of all subjects.
    pub fn count_frames(&self) -> FrameCounts {
        let mut counts = FrameCounts::default();
        self.get_totals().subjects.values().for_each(|totals| counts.merge(&totals.frame_counts));
        self.problems.iter().for_each(|problem| counts.add_frames(problem.outcome, problem.frame_count));
        counts
    }

    /// Returns the weakest reference of any run.
    pub fn get_weakest_reference(&self) -> Reference {
        self.runs.iter().map(|run| run.reference).max().unwrap_or(self.best_reference)
    }

    pub fn is_interrupted(&self) -> bool {
        self.problems.iter().any(|problem| problem.outcome == FrameOutcome::Interrupted)
    }
}
