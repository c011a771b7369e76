//! Runs scenarios on the subjects and their references.

use std::cell::OnceCell;

use anyhow::{Result, ensure};
use popdiff_port::Ending;
use popdiff_port::collision::Tagged;

use super::builds::{classify_fork_failure, describe_unmet_requirement, exclude_subjects, list_build_limits};
use super::outcome::FrameOutcome;
use super::reference::{Reference, check_headerless_recording};
use super::result::{Problem, Run};
use crate::backend::{Recording, SdlpopEngine, Staleness};
use crate::compare::{Comparison, Outcome, SubjectInput, compare_engines};
use crate::engine::{
    CaseSelection, Engine, EngineError, FeatureUse, Port, SubjectId, SubjectKind, find_first_use,
    remove_from_first_level, restrict_scenario,
};
use crate::ledger::Ledger;
use crate::machine::Machine;
use crate::scenario::{Case, Levels, NoLevels, Scenario, Simulation};
use crate::subject::{Capabilities, Subject};
use crate::util::format_count;

/// The argument of [`Runner::run_scenario`].
pub struct RunInput<'a> {
    /// The file of the scenario. `None` for a generated one.
    pub case: Option<&'a Case>,
    pub scenario: &'a Scenario,
    /// Selects the subjects that run.
    pub is_selected: &'a dyn Fn(&SubjectId) -> bool,
    pub recording: Option<&'a mut Recording>,
    /// An engine that replaces `port`, as the subject or as the reference, because it has the port's frames cached.
    pub cached_port: Option<&'a mut dyn Engine>,
}

impl<'a> RunInput<'a> {
    /// A generated scenario, for all subjects.
    pub fn new(scenario: &'a Scenario) -> Self {
        Self { case: None, scenario, is_selected: &|_| true, recording: None, cached_port: None }
    }
}

/// Owns the engines of the subjects and of the references.
pub struct Runner {
    pub machine: Machine,
    pub subjects: Vec<Subject>,
    pub(super) live: Option<SdlpopEngine>,
    /// The reference if there is neither SDLPoP nor a recording.
    port: Box<Port<Tagged>>,
    /// `machine` with SDLPoP's installed levels, for built-in scenarios when the user has specified other levels.
    installed_machine: OnceCell<Option<Machine>>,
}

impl Runner {
    pub fn new(machine: Machine, mut subjects: Vec<Subject>) -> Result<Self> {
        for subject in subjects.iter_mut().filter(|subject| subject.spec.id.kind != SubjectKind::Port) {
            subject.capabilities.is_history = subject.engine.resynchronize_until(u32::MAX);
        }
        let machine = exclude_subjects(machine, &subjects)?;
        let live = machine.sdlpop.is_ok().then(|| SdlpopEngine::open(&machine)).transpose()?;
        let port = Box::new(Port::new(Tagged::default()));
        Ok(Self { machine, subjects, live, port, installed_machine: OnceCell::new() })
    }

    /// Returns the reference of `subject`, or `None` if it has none.
    pub(super) fn select_reference(&self, subject: &SubjectId, has_recording: bool) -> Option<Reference> {
        Reference::select(subject.kind, self.live.is_some(), has_recording)
    }

    /// Removes from `scenario` what any subject lacks. `None` means that no frame is left.
    pub fn restrict_scenario(&self, scenario: Scenario) -> Option<Scenario> {
        let mut limits = list_build_limits(self.live.as_ref(), &self.subjects);
        let scenario = limits.try_fold(scenario, |scenario, limits| limits.restrict_scenario(scenario))?;
        let mut features = self.subjects.iter().map(|subject| subject.capabilities.missing_features);
        features.try_fold(scenario, |scenario, features| restrict_scenario(features, scenario))
    }

    /// Removes from the first level of `scenario` the tiles and guards that a subject lacks, as a check of it does.
    pub fn remove_missing_tiles(&self, scenario: &Scenario) -> Scenario {
        let features = self.subjects.iter().flat_map(|subject| subject.capabilities.missing_features).collect();
        let first_use = find_first_use(features, scenario);
        first_use.and_then(|it| remove_from_first_level(features, scenario, it)).unwrap_or_else(|| scenario.clone())
    }

    /// Queues `scenario` on all engines, for a later `run_scenario` with all subjects.
    pub fn prefetch(&mut self, scenario: &Scenario) {
        self.live.iter_mut().for_each(|live| live.prefetch(scenario));
        self.subjects.iter_mut().for_each(|subject| subject.prefetch(scenario));
    }

    /// Compares each selected subject that has a reference with it, and looks up each divergence in `ledger`.
    pub fn run_scenario(&mut self, input: RunInput, ledger: &Ledger) -> Vec<Run> {
        let RunInput { case, scenario, is_selected, mut recording, mut cached_port } = input;
        let (has_live, has_recording, mut runs) = (self.live.is_some(), recording.is_some(), Vec::new());
        for reference in [Reference::Live, Reference::Recorded, Reference::Port] {
            let reference_engine: Option<&mut dyn Engine> = match reference {
                Reference::Live => self.live.as_mut().map(|live| live as _),
                Reference::Recorded => recording.take().map(|recording| recording as _),
                Reference::Port => Some(cached_port.take().map_or(&mut *self.port as _, |engine| engine as _)),
            };
            let subjects = self.subjects.iter_mut().filter(|Subject { spec, .. }| {
                Reference::select(spec.id.kind, has_live, has_recording) == Some(reference) && is_selected(&spec.id)
            });
            let (ids, mut inputs): (Vec<_>, Vec<_>) = subjects
                .map(|subject| {
                    let (first_use, id) = (subject.find_first_use(scenario), &subject.spec.id);
                    let engine: &mut dyn Engine = match cached_port.take_if(|_| id.kind == SubjectKind::Port) {
                        Some(engine) => engine,
                        None => subject.engine.as_mut(),
                    };
                    let input = SubjectInput {
                        engine,
                        first_use,
                        use_mapping: ledger.find_mapping_entry(id).is_some(),
                        is_resynchronized: subject.capabilities.is_history,
                        cycle_budget: subject.spec.cycle_budget,
                        find_entry: Box::new(|divergence| {
                            ledger.find_matching_entry(id, divergence).map(|entry| entry.id.clone())
                        }),
                    };
                    (id, input)
                })
                .unzip();
            let Some(reference_engine) = reference_engine.filter(|_| !ids.is_empty()) else { continue };

            let comparisons = compare_engines(scenario, reference_engine, &mut inputs);
            for ((mut comparison, id), input) in comparisons.into_iter().zip(ids).zip(inputs) {
                comparison.cycles.profile = input.engine.take_profile().map(Box::new);
                let is_listed = comparison.divergences.iter().all(|divergence| divergence.entry.is_some());
                if matches!(comparison.outcome, Outcome::Diverged) && is_listed && id.kind.is_external() {
                    finish_run(scenario, input.engine, &mut comparison);
                }
                classify_fork_failure(id, scenario, &mut comparison);
                if case.is_some_and(Case::is_replay) {
                    check_replay_length(scenario, &mut comparison);
                }
                runs.push(Run {
                    case: case.cloned().unwrap_or_else(|| Case::from_file(Default::default())),
                    scenario: scenario.clone(),
                    is_level_edited: false,
                    subject: id.clone(),
                    reference,
                    mapping: ledger.find_mapping_entry(id).filter(|_| comparison.is_mapped).map(|it| it.id.clone()),
                    comparison,
                });
            }
        }
        runs
    }

    /// Reads and runs `case`. Each selected subject gets a run, or its frames are counted in one of `problems`.
    pub(super) fn run_case(
        &mut self,
        case: &Case,
        is_only_case: bool,
        is_selected: &dyn Fn(&SubjectId) -> bool,
        ledger: &Ledger,
        problems: &mut Vec<Problem>,
    ) -> Vec<Run> {
        let subject_count = self.subjects.iter().filter(|subject| is_selected(&subject.spec.id)).count() as u64;
        let (scenario, mut recording, staleness) = match self.load_case(case) {
            Ok(loaded) => loaded,
            Err(problem) => {
                problems.push(Problem { frame_count: problem.frame_count * subject_count, ..problem });
                return Vec::new();
            }
        };
        let frame_count = scenario.keys.len() as u64;
        if let Some(staleness) = staleness {
            let changed = if staleness == Staleness::Level { "level" } else { "scenario" };
            let message =
                format!("the {changed} has changed since it was recorded. Run `popdiff record {}`", case.source);
            let frame_count = if self.live.is_none() { frame_count * subject_count } else { 0 };
            problems.push(Problem { frame_count, ..Problem::new(FrameOutcome::Stale, &case.name, message) });
            recording = None;
            if self.live.is_none() {
                return Vec::new();
            }
        }

        let (mut ready_subjects, mut edited_scenarios) = (Vec::new(), Vec::new());
        for subject in self.subjects.iter_mut().filter(|subject| is_selected(&subject.spec.id)) {
            let (id, capabilities) = (subject.spec.id.clone(), subject.capabilities);
            let reference = Reference::select(id.kind, self.live.is_some(), recording.is_some());
            if let Some(message) = describe_unmet_requirement(self.live.as_ref(), subject, reference, &scenario) {
                let problem = Problem::new(FrameOutcome::MissingFeature, &case.name, message);
                problems.push(Problem { subject: Some(id), frame_count, ..problem });
                continue;
            }
            let has_header = staleness.is_some() || recording.as_ref().is_some_and(|it| it.header.is_some());
            let is_recording_reserved = has_header || reference == Some(Reference::Recorded);
            let mut select_case = || {
                ensure!(
                    reference.is_some(),
                    "nothing was compared, as the scenario has no recording. Run `popdiff record {}` with SDLPoP, or \
                     check other subjects, such as --subject window",
                    case.source
                );
                subject.engine.select_case(CaseSelection { case, is_only_case, is_recording_reserved })?;
                match &mut recording {
                    Some(recording) if is_recording_reserved && !has_header && id.kind.is_external() => {
                        check_headerless_recording(&scenario, recording)
                    }
                    _ => Ok(()),
                }
            };
            let Capabilities { missing_features, is_prerecorded, .. } = capabilities;
            let first_use = find_first_use(missing_features, &scenario);
            // A recording is of the original level. It stays the reference unless that leaves no frame to compare.
            let is_editable = |it: &FeatureUse| {
                !is_prerecorded && (reference != Some(Reference::Recorded) || it.count_playable_frames() == 0)
            };
            if let Some(edited) =
                first_use.filter(is_editable).and_then(|it| remove_from_first_level(missing_features, &scenario, it))
            {
                edited_scenarios.push((id, edited));
                continue;
            }
            let (outcome, message) = match first_use.filter(|first_use| first_use.count_playable_frames() == 0) {
                Some(first_use) => (FrameOutcome::MissingFeature, format!("{id} lacks {}", first_use.feature)),
                None if let Err(error) = select_case() => (FrameOutcome::InvalidInput, format!("{id}: {error:#}")),
                None => {
                    ready_subjects.push(id);
                    continue;
                }
            };
            problems.push(Problem { subject: Some(id), frame_count, ..Problem::new(outcome, &case.name, message) });
        }
        let input = RunInput {
            case: Some(case),
            is_selected: &|id| ready_subjects.contains(id),
            recording: recording.as_mut(),
            ..RunInput::new(&scenario)
        };
        let mut runs = self.run_scenario(input, ledger);
        for (subject, scenario) in &edited_scenarios {
            let input = RunInput { case: Some(case), is_selected: &|id| id == subject, ..RunInput::new(scenario) };
            runs.extend(self.run_scenario(input, ledger).into_iter().map(|run| Run { is_level_edited: true, ..run }));
        }
        runs
    }

    /// Reads `case` and its recording. The `frame_count` of the error is that of one subject.
    fn load_case(&self, case: &Case) -> Result<(Scenario, Option<Recording>, Option<Staleness>), Problem> {
        let load = |machine| {
            let skip = |frame_count: usize| {
                let message = "the scenario needs the original levels".to_owned();
                Problem {
                    frame_count: frame_count as u64,
                    ..Problem::new(FrameOutcome::NoOriginalLevels, &case.name, message)
                }
            };
            let reject = |error| Problem::new(FrameOutcome::InvalidInput, &case.name, format!("{error:#}"));
            let scenario = Scenario::read(&case.source, machine).map_err(|error| match error.downcast_ref() {
                Some(&NoLevels { frame_count, .. }) if case.is_built_in() => skip(frame_count),
                _ => reject(error),
            })?;
            let frame_count = scenario.keys.len();
            let recording = Recording::open(case.get_recording_source())
                .map_err(|error| Problem { frame_count: frame_count as u64, ..reject(error) })?;
            match recording.as_ref().and_then(|recording| recording.header.as_ref()?.find_staleness(&scenario)) {
                Some(Staleness::Level) if case.is_built_in() && matches!(scenario.levels, Levels::Set(..)) => {
                    Err(skip(frame_count))
                }
                staleness => Ok((scenario, recording, staleness)),
            }
        };
        match load(&self.machine) {
            Err(problem) if problem.outcome == FrameOutcome::NoOriginalLevels && self.machine.has_custom_levels => {
                let installed = self.installed_machine.get_or_init(|| self.machine.with_installed_levels().ok());
                installed.as_ref().map_or(Err(problem), load)
            }
            result => result,
        }
    }

    /// Stops the process of each subject, and returns a problem for each that did not exit normally.
    pub fn shut_down_subjects(&mut self) -> Vec<Problem> {
        let shut_down = |Subject { spec, engine, .. }: &mut Subject| {
            let message = format!("failed after its last run: {:#}", engine.shut_down().err()?);
            Some(Problem {
                subject: Some(spec.id.clone()),
                ..Problem::new(FrameOutcome::SubjectFailed, &spec.id, message)
            })
        };
        self.subjects.iter_mut().filter_map(shut_down).collect()
    }
}

/// Advances `engine` from a listed divergence to the end of `scenario`, as no entry matches a failure. If the subject
/// fails, replaces the outcome in `comparison`.
fn finish_run(scenario: &Scenario, engine: &mut dyn Engine, comparison: &mut Comparison) {
    let end_tick = scenario.keys.len() as u32 + 1;
    for tick in comparison.tick + 1..=end_tick {
        let outcome = match engine.advance() {
            Ok(true) if tick < end_tick => continue,
            Ok(true) => Outcome::SubjectFailed("the subject has a frame after the last key".to_owned()),
            // After the divergence, the subject's game may end early or load another level.
            Ok(false) | Err(EngineError::MissingLevel(_)) => break,
            Err(error) => Outcome::from_subject_error(&error),
        };
        (comparison.tick, comparison.outcome) = (tick, outcome);
        return;
    }
}

/// Sounds can delay the end of a game in real play, so a replay with keys left may not have been played as it was
/// recorded. Only a win, or the expiry of the clock while the kid is alive, is independent of sounds.
fn check_replay_length(scenario: &Scenario, comparison: &mut Comparison) {
    let remaining_key_count = (scenario.keys.len() as u64).saturating_sub(u64::from(comparison.tick) + 1);
    if !matches!(comparison.outcome, Outcome::Completed) || remaining_key_count == 0 {
        return;
    }
    let mut simulation = Simulation::new(scenario);
    simulation.advance_to(comparison.tick + 1);
    let is_kid_alive = simulation.get_game().is_some_and(|game| game.world.prince.is_alive());
    if !(is_kid_alive && matches!(simulation.get_ending(), Some(Ending::Won | Ending::TimeUp))) {
        let keys = format_count(remaining_key_count, "key");
        comparison.tick += 1;
        comparison.outcome = Outcome::InvalidInput(format!("the game ends with {keys} of the replay left"));
    }
}
