//! Selects the reference of a run, and checks that it can be trusted.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result, bail};
use popdiff_port::collision::Tagged;
use sdlpop_sys::{BuildInfo, SUPPORTED_VERSION};
use serde::Serialize;

use crate::backend::{Recording, SdlpopEngine};
use crate::compare::{Outcome, SubjectInput, compare_engines};
use crate::engine::{Engine, Port, SubjectKind};
use crate::machine::Machine;
use crate::scenario::{Case, Scenario};
use crate::util::format_count;

/// The audit of an SDLPoP stops after this many crashes or timeouts, since each may take seconds.
const MAX_FAILURE_COUNT: usize = 3;
/// How many scenarios a description of the audit names in one list.
const MAX_NAME_COUNT: usize = 3;
/// The first minor version whose logic equals that of the supported version, in the scenarios that it can play.
const MIN_REFERENCE_MINOR_VERSION: u8 = 23;

/// What a subject is compared with, from the strongest to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reference {
    Live,
    Recorded,
    Port,
}

impl Reference {
    /// Selects the strongest reference that is not the subject itself. The port cannot be the reference of SDLPoP.
    pub(super) fn select(subject: SubjectKind, has_live: bool, has_recording: bool) -> Option<Self> {
        match subject {
            _ if has_live && subject != SubjectKind::Sdlpop => Some(Self::Live),
            _ if has_recording => Some(Self::Recorded),
            SubjectKind::Port | SubjectKind::Sdlpop => None,
            _ => Some(Self::Port),
        }
    }
}

/// The first difference between an engine and a recording.
#[derive(Clone, Debug)]
struct Difference {
    tick: u32,
    /// The first field that differs, or the reason of a failure.
    detail: String,
    is_failure: bool,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at tick {} ({})", self.tick, self.detail)
    }
}

/// Compares `engine` with `recording`. Returns the frame count, or the first difference.
fn compare_with_recording(
    scenario: &Scenario,
    recording: &mut Recording,
    engine: &mut dyn Engine,
) -> Result<u32, Difference> {
    let subject = SubjectInput::new(engine);
    let comparison = compare_engines(scenario, recording, &mut [subject]).remove(0);
    let is_failure = !matches!(comparison.outcome, Outcome::Diverged);
    let detail = match comparison.outcome {
        Outcome::Completed | Outcome::MissingFeature(_) | Outcome::Undefined(_) | Outcome::OverBudget => {
            return Ok(comparison.frame_count);
        }
        Outcome::Diverged => {
            comparison.divergences[0].fields.list_names().first().unwrap_or(&"end of the run").to_string()
        }
        Outcome::ReferenceFailed(reason) | Outcome::SubjectFailed(reason) | Outcome::InvalidInput(reason) => reason,
    };
    Err(Difference { tick: comparison.tick, detail, is_failure })
}

/// A recording with no header may come from any program, including the subject. It must equal the port.
pub(super) fn check_headerless_recording(scenario: &Scenario, recording: &mut Recording) -> Result<()> {
    if let Err(difference) = compare_with_recording(scenario, recording, &mut Port::new(Tagged::default())) {
        bail!(
            "{} cannot be the reference: `popdiff record` did not write it, and it differs from `port` {difference}. If \
             it is your port's trace, move it to another directory",
            recording.source
        );
    }
    Ok(())
}

/// The result of comparing a live SDLPoP with the built-in recordings.
#[derive(Clone, Debug)]
pub struct ReferenceAudit {
    pub build: BuildInfo,
    frame_count: u64,
    /// The name of each scenario that differs, and its first difference.
    differences: Vec<(String, Difference)>,
    /// The names of the scenarios that need something that the build lacks.
    pub unplayable_scenarios: Vec<String>,
}

impl ReferenceAudit {
    /// Runs each built-in scenario for which the installed levels of `machine` suffice on `sdlpop`.
    pub fn new(sdlpop: &mut SdlpopEngine, machine: &Machine) -> Result<Self> {
        let (machine, build) = (machine.with_installed_levels()?, sdlpop.get_client().get_build().clone());
        let mut audit = Self { build, frame_count: 0, differences: Vec::new(), unplayable_scenarios: Vec::new() };
        for case in Case::built_in() {
            let (Ok(scenario), Some(mut recording)) =
                (Scenario::read(&case.source, &machine), Recording::open(case.get_recording_source())?)
            else {
                continue;
            };
            if sdlpop.get_build_limits().is_some_and(|limits| limits.find_unmet_requirement(&scenario).is_some()) {
                audit.unplayable_scenarios.push(case.name);
            } else if recording.header.as_ref().is_none_or(|header| header.find_staleness(&scenario).is_none()) {
                match compare_with_recording(&scenario, &mut recording, sdlpop) {
                    Ok(frame_count) => audit.frame_count += u64::from(frame_count),
                    Err(difference) => audit.differences.push((case.name, difference)),
                }
            }
            if audit.differences.iter().filter(|(_, difference)| difference.is_failure).count() == MAX_FAILURE_COUNT {
                break;
            }
        }
        (audit.frame_count > 0 || audit.is_modified()).then_some(audit).context("no built-in recording is up to date")
    }

    fn is_too_old(&self) -> bool {
        self.build.minor_version.is_some_and(|version| version < MIN_REFERENCE_MINOR_VERSION)
    }

    /// Whether the build's logic is not that of the supported version.
    pub fn is_modified(&self) -> bool {
        !self.differences.is_empty() || self.is_too_old()
    }

    /// Describes the differences, with one line for each first field or failure.
    pub fn describe_differences(&self) -> Vec<String> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (name, Difference { tick, detail, .. }) in &self.differences {
            groups.entry(detail).or_default().push(format!("{name} at tick {tick}"));
        }
        let describe_group = |(detail, examples): (_, Vec<_>)| {
            let count = format_count(examples.len() as u64, "scenario");
            format!("{detail} in {count}: {}", join_first_names(examples, ", "))
        };
        groups.into_iter().map(describe_group).collect()
    }

    /// Returns a description of the result. It is an error if SDLPoP is modified and `machine` does not allow that.
    pub fn get_verdict(&self, machine: &Machine) -> Result<String> {
        let Self { build: BuildInfo { version, .. }, frame_count, differences, .. } = self;
        let (description, remedy) = if self.is_too_old() {
            let description = format!(
                "the reference is modified: this {version} is older than v1.{MIN_REFERENCE_MINOR_VERSION}, and differs \
                 from the recordings of {SUPPORTED_VERSION} in {}",
                format_count(differences.len() as u64, "scenario")
            );
            (description, "Test it with --subject sdlpop:PATH")
        } else if self.is_modified() {
            let examples = differences.iter().map(|(name, difference)| format!("{name} {difference}")).collect();
            let description = format!(
                "the reference is modified: this {version} differs from the recordings of {SUPPORTED_VERSION}, first \
                 in {}",
                join_first_names(examples, "; ")
            );
            (description, "Use an unmodified SDLPoP")
        } else {
            return Ok(format!("this {version} equals the recordings of {SUPPORTED_VERSION} in {frame_count} frames"));
        };
        if !machine.allow_modified_reference {
            bail!("{description}. {remedy}, or pass --allow-modified-reference");
        }
        Ok(description)
    }
}

fn join_first_names(mut names: Vec<String>, separator: &str) -> String {
    let omitted_count = names.len().saturating_sub(MAX_NAME_COUNT);
    names.truncate(MAX_NAME_COUNT);
    names.extend((omitted_count > 0).then(|| format!("and {omitted_count} more")));
    names.join(separator)
}
