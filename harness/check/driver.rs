//! [`Check`], which runs cases and builds their report.

use anyhow::{Result, bail, ensure};
use sdlpop_sys::SUPPORTED_VERSION;

use super::ledger_audit::{audit_entries, find_broad_entries};
use super::outcome::{FrameOutcome, Status};
use super::reference::{Reference, ReferenceAudit};
use super::report::Report;
use super::result::{Problem, Run};
use super::resume::resume_run;
use super::runner::{RunInput, Runner};
use super::uncompared::list_notes;
use crate::backend::Recording;
use crate::compare::Outcome;
use crate::engine::{Engine, FaultSet, Playable, SubjectKind};
use crate::ledger::Ledger;
use crate::machine::Machine;
use crate::scenario::Case;
use crate::subject::{Subject, SubjectSpec};

/// Some subjects and their ledger, ready to be compared on any scenarios.
pub struct Check {
    pub runner: Runner,
    pub ledger: Ledger,
    /// Whether divergences that a `behaviour` entry matches fail too.
    pub strict: bool,
    /// Whether the user named no subject.
    has_default_subjects: bool,
    reference_audit: Option<ReferenceAudit>,
}

impl Check {
    /// Checks `port` and `window`, with the built-in ledger.
    pub fn new(machine: Machine) -> Result<Self> {
        Self::from_specs(machine, &[], FaultSet::empty())
    }

    /// Checks the subjects `specs`, or the default ones if it is empty. `faults` are injected into `window`.
    pub fn from_specs(machine: Machine, specs: &[SubjectSpec], faults: FaultSet) -> Result<Self> {
        let subjects = Subject::open_all(specs, &machine, faults)?;
        Ok(Self { has_default_subjects: specs.is_empty(), ..Self::from_subjects(machine, subjects)? })
    }

    /// Checks a port in Rust. Its ledger calls it `rust`.
    pub fn of_game<G: Playable>(machine: Machine) -> Result<Self> {
        Self::from_subjects(machine, vec![Subject::from_game::<G>()?])
    }

    /// Checks any engine, such as a [`Port`](crate::engine::Port) with a history of your own.
    pub fn of_engine(machine: Machine, name: &str, engine: Box<dyn Engine>) -> Result<Self> {
        Self::from_subjects(machine, vec![Subject::from_engine(name, engine)])
    }

    fn from_subjects(machine: Machine, subjects: Vec<Subject>) -> Result<Self> {
        let (runner, ledger) = (Runner::new(machine, subjects)?, Ledger::built_in()?);
        Ok(Self { runner, ledger, strict: false, has_default_subjects: false, reference_audit: None })
    }

    /// Runs `cases`, and the witnesses of the ledger entries for these subjects.
    pub fn run(&mut self, cases: &[Case]) -> Result<Report> {
        let mut report = self.run_cases(cases);
        report.problems.extend(self.audit_ledger());
        self.finish_report(&mut report);
        Ok(report)
    }

    /// Runs `cases` only.
    pub fn run_without_witnesses(&mut self, cases: &[Case]) -> Report {
        let mut report = self.run_cases(cases);
        self.finish_report(&mut report);
        report
    }

    fn run_cases(&mut self, cases: &[Case]) -> Report {
        let mut report = self.create_report();
        for case in cases {
            let mut runs = self.runner.run_case(case, cases.len() == 1, &|_| true, &self.ledger, &mut report.problems);
            self.resume_runs(&mut runs);
            if runs.iter().any(|run| run.reference == Reference::Recorded)
                && !case.is_built_in()
                && Recording::read_header(&case.get_recording_source())
                    .is_some_and(|header| header.is_from_modified_reference())
            {
                report.notes.push(format!("{} was recorded from a modified SDLPoP", case.name));
            }
            report.runs.extend(runs);
        }
        report.notes.extend(self.list_uncompared(&report.runs));
        report
    }

    /// Runs the witnesses, unless a fault is injected, which is expected to change their output.
    pub fn audit_ledger(&mut self) -> Vec<Problem> {
        let has_fault = self.runner.subjects.iter().any(|subject| !subject.spec.faults.is_empty());
        if has_fault { Vec::new() } else { audit_entries(&mut self.runner, &self.ledger) }
    }

    /// Prepares for scenarios that have no file, and returns a report with no runs. A default subject that has no
    /// reference is removed, and any other subject that cannot run such scenarios is an error.
    pub fn start_generated_runs(&mut self) -> Result<Report> {
        let mut notes = Vec::new();
        for subject in std::mem::take(&mut self.runner.subjects) {
            let id = &subject.spec.id;
            ensure!(!subject.capabilities.is_prerecorded, "`{id}` has only the logged runs, and cannot play new ones");
            match self.runner.select_reference(id, false) {
                Some(_) => self.runner.subjects.push(subject),
                None if self.has_default_subjects => {
                    notes.push(format!("there is no SDLPoP, so `{id}` is the reference and is not checked"));
                }
                None => bail!("nothing was compared: `{id}` is the reference here, and cannot be its own subject"),
            }
        }
        let best_reference = if self.runner.live.is_some() { Reference::Live } else { Reference::Port };
        Ok(Report { best_reference, notes: [self.list_uncompared(&[]), notes].concat(), ..self.create_report() })
    }

    /// Calls [`Runner::run_scenario`] with this ledger, and then [`Check::resume_runs`].
    pub fn run_scenario(&mut self, input: RunInput) -> Vec<Run> {
        let mut runs = self.runner.run_scenario(input, &self.ledger);
        self.resume_runs(&mut runs);
        runs
    }

    /// Continues each run that a whole game ended at a divergence, from a saved state. It discards prefetched runs.
    pub fn resume_runs(&mut self, runs: &mut [Run]) {
        for run in runs.iter_mut().filter(|run| matches!(run.comparison.outcome, Outcome::Diverged)) {
            resume_run(&mut self.runner, &self.ledger, run);
        }
    }

    pub fn get_outcome_status(&self, outcome: FrameOutcome) -> Status {
        outcome.get_status(self.strict, self.runner.machine.require_live)
    }

    /// Returns the status of a check that has only `run`.
    pub fn get_run_status(&self, run: &Run) -> Status {
        run.get_status(self.strict, self.runner.machine.require_live)
    }

    fn create_report(&self) -> Report {
        let Runner { machine, subjects, live, .. } = &self.runner;
        let (best_reference, reference_note) = match (live, &machine.sdlpop) {
            (Some(live), Ok(path)) => {
                (Reference::Live, format!("{} at {}", live.get_client().get_version(), path.display()))
            }
            (_, sdlpop) => (Reference::Recorded, sdlpop.clone().err().unwrap_or_default()),
        };
        Report {
            runs: Vec::new(),
            problems: Vec::new(),
            best_reference,
            reference_note,
            notes: Vec::new(),
            ledger: self.ledger.clone(),
            strict: self.strict,
            machine: machine.clone(),
            subjects: subjects.iter().map(|subject| subject.spec.clone()).collect(),
            campaign_totals: None,
        }
    }

    fn list_uncompared(&self, runs: &[Run]) -> Vec<String> {
        let external_subjects = self.runner.subjects.iter().filter(|subject| subject.spec.id.kind.is_external());
        let prose_ids: Vec<_> = self.ledger.prose_entries.iter().map(String::as_str).collect();
        let prose_note = (!prose_ids.is_empty()).then(|| {
            format!(
                "not machine-checked, as there is no `toml ledger` block: {}. `popdiff entry --id {}` prints one",
                prose_ids.join(", "),
                prose_ids[0]
            )
        });
        external_subjects.flat_map(|subject| list_notes(subject, runs)).chain(prose_note).collect()
    }

    /// Compares the live SDLPoP with the recordings, once, if it is the reference of any subject. Returns a description
    /// of the result, and fails if SDLPoP is modified and the machine does not allow that.
    pub fn audit_reference(&mut self) -> Result<Option<String>> {
        let Runner { machine, subjects, live, .. } = &mut self.runner;
        let is_reference = subjects.iter().any(|subject| subject.spec.id.kind != SubjectKind::Sdlpop);
        let audit = match (&mut self.reference_audit, live) {
            (Some(audit), _) => audit,
            (audit, Some(live)) if is_reference => audit.insert(ReferenceAudit::new(live, machine)?),
            _ => return Ok(None),
        };
        audit.get_verdict(machine).map(Some)
    }

    /// Returns the result of [`Check::audit_reference`], if that has compared an SDLPoP.
    pub fn get_reference_audit(&self) -> Option<&ReferenceAudit> {
        self.reference_audit.as_ref()
    }

    /// Adds the problems that show only after all runs. Every command calls this before it takes the status.
    pub fn finish_report(&mut self, report: &mut Report) {
        report.problems.extend(self.runner.shut_down_subjects());
        report.problems.dedup();
        let totals = report.get_totals();
        report.problems.extend(find_broad_entries(&totals));

        let is_other_version =
            self.runner.live.as_ref().is_some_and(|it| it.get_client().get_version() != SUPPORTED_VERSION);
        let has_failure = report.status() != Status::Passed && !totals.subjects.is_empty() && !report.is_interrupted();
        if is_other_version || has_failure || self.reference_audit.is_some() {
            match self.audit_reference() {
                Ok(note) => {
                    let is_modified = self.reference_audit.as_ref().is_some_and(ReferenceAudit::is_modified);
                    report.notes.extend(note.filter(|_| is_other_version || is_modified));
                }
                Err(error) => return discard_live_results(report, &error),
            }
        }

        // The frames of one subject must not make up for another that has none.
        let is_any_failure_reported = |report: &Report| {
            let outcomes = totals.subjects.values().flat_map(|totals| totals.outcomes);
            let mut outcomes = outcomes.chain(report.problems.iter().map(|problem| problem.outcome));
            outcomes.any(|outcome| report.get_outcome_status(outcome) != Status::Passed)
        };
        for SubjectSpec { id, .. } in report.subjects.clone() {
            let frame_count =
                totals.subjects.get(&id).map_or(0, |it| it.frame_counts.get_count(FrameOutcome::Compared));
            if frame_count == 0 && !is_any_failure_reported(report) {
                let skip = report.problems.iter().find(|problem| problem.subject.as_ref().is_none_or(|it| *it == id));
                let reason = skip.map_or_default(|Problem { about, message, .. }| format!(": {about}: {message}"));
                let message = format!("nothing was compared for {id}{reason}");
                report.problems.push(Problem::new(FrameOutcome::InvalidInput, id, message));
            }
        }
    }
}

/// Replaces all that was compared with an untrusted SDLPoP by one problem, so that no subject is blamed.
fn discard_live_results(report: &mut Report, error: &anyhow::Error) {
    let requested_count = report.count_frames().get_total();
    report.runs.retain(|run| run.reference != Reference::Live);
    report.problems.retain(|problem| problem.outcome != FrameOutcome::Stale);
    report.campaign_totals = report.campaign_totals.take().map(|_| Default::default());
    let frame_count = requested_count - report.count_frames().get_total();
    let problem = Problem::new(FrameOutcome::ReferenceFailed, "reference", format!("{error:#}"));
    report.problems.push(Problem { frame_count, ..problem });
}
