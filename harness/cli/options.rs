//! The options that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use popdiff::check::Check;
use popdiff::engine::{DEFAULT_TIMEOUT, Fault, Feature, SubjectKind};
use popdiff::ledger::Ledger;
use popdiff::subject::SubjectSpec;
use popdiff::{Case, Machine, MachineOptions, Source};
use sdlpop_sys::Mode;

#[derive(Args)]
#[command(next_help_heading = "Reference")]
pub struct ReferenceOptions {
    /// SDLPoP's executable [default: $SDLPOP, else `prince` on PATH, else recordings]
    #[arg(long, global = true, value_name = "PATH")]
    sdlpop: Option<PathBuf>,
    /// The level set [default: $POPDIFF_LEVELS, else the one that SDLPoP has]
    #[arg(long, global = true, value_name = "PATH")]
    levels: Option<PathBuf>,
    /// Fail if SDLPoP or the original levels are missing [also: POPDIFF_REQUIRE_LIVE=1]
    #[arg(long, global = true)]
    require_live: bool,
    /// Accept an SDLPoP that differs from the built-in recordings
    #[arg(long, global = true)]
    allow_modified_reference: bool,
    /// How much of SDLPoP's rendering runs. The frames are the same
    #[arg(long, global = true, value_enum, default_value_t = RenderMode::Fast)]
    mode: RenderMode,
}

#[derive(Clone, Copy, ValueEnum)]
enum RenderMode {
    Fast,
    Full,
}

impl ReferenceOptions {
    pub fn into_machine_options(self) -> MachineOptions {
        let Self { sdlpop, levels, require_live, allow_modified_reference, mode } = self;
        let mode = match mode {
            RenderMode::Fast => Mode::Fast,
            RenderMode::Full => Mode::Full,
        };
        MachineOptions { sdlpop, levels, require_live, allow_modified_reference, mode }.with_environment_defaults()
    }
}

/// Lists the cases that `paths` name, or the built-in suite if it is empty.
pub fn list_cases(paths: &[PathBuf]) -> Vec<Case> {
    if paths.is_empty() { Case::built_in() } else { Case::find_all(paths) }
}

pub fn parse_count(text: &str) -> Result<u64> {
    let count: f64 = text.replace('_', "").parse()?;
    ensure!(count >= 1.0 && count.fract() == 0.0, "the count must be a positive integer, got {count}");
    Ok(count as u64)
}

pub fn parse_seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

fn parse_timeout(text: &str) -> Result<Duration> {
    let seconds = text.parse()?;
    ensure!((0.01..=86_400.0).contains(&seconds), "timeout must be between 0.01 and 86400 seconds, got {seconds}");
    Ok(Duration::from_secs_f64(seconds))
}

/// The subjects and their ledger.
#[derive(Args)]
pub struct ComparisonOptions {
    /// What to test: port, window, sdlpop, another build of SDLPoP as sdlpop:PATH, or your own port as lib:PATH,
    /// z80:PATH, exec:COMMAND or trace:PATH. Repeat it for several [default: port and window]
    #[arg(long = "subject", value_name = "S")]
    subjects: Vec<SubjectSpec>,
    /// The ledger [default: the built-in docs/impl_diff.md]
    #[arg(long, value_name = "PATH")]
    ledger: Option<PathBuf>,
    /// Fail on listed `behaviour` divergences too
    #[arg(long)]
    strict: bool,
    /// Inject known bugs into `window`, separated by commas
    #[arg(long = "fault", value_name = "NAME", value_delimiter = ',')]
    faults: Vec<Fault>,
    /// The features that your port lacks, separated by commas
    #[arg(long, value_name = "FEATURES", value_delimiter = ',')]
    lacks: Vec<Feature>,
    /// The time that your port may take for one frame [default: 5]
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout)]
    timeout: Option<Duration>,
    /// Fail each frame in which a `z80:` subject takes more T-states than this
    #[arg(long, value_name = "N")]
    cycle_budget: Option<u64>,
    /// Print the T-states of a `z80:` subject by function
    #[arg(long)]
    profile: bool,
}

impl ComparisonOptions {
    /// Selects `kind` if the user named no subject.
    pub fn with_default_subject(mut self, kind: SubjectKind) -> Self {
        if self.subjects.is_empty() {
            self.subjects.push(SubjectSpec::new(kind));
        }
        self
    }

    pub fn create_check(&self, machine: Machine) -> Result<Check> {
        let mut specs = self.subjects.clone();
        let has_external_subject = specs.iter().any(|spec| spec.id.kind.is_external());
        ensure!(
            has_external_subject || self.lacks.is_empty(),
            "--lacks applies to your own port, which is not a subject"
        );
        for spec in specs.iter_mut().filter(|spec| spec.id.kind.is_external()) {
            spec.missing_features = self.lacks.iter().copied().collect();
            spec.timeout = self.timeout.unwrap_or(DEFAULT_TIMEOUT);
        }
        let mut z80_specs = specs.iter_mut().filter(|spec| spec.id.kind == SubjectKind::Z80).peekable();
        ensure!(
            z80_specs.peek().is_some() || self.cycle_budget.is_none() && !self.profile,
            "--cycle-budget and --profile apply to a `z80:` subject, and there is none"
        );
        z80_specs.for_each(|spec| (spec.cycle_budget, spec.is_profiling) = (self.cycle_budget, self.profile));
        let mut check = Check::from_specs(machine, &specs, self.faults.iter().copied().collect())?;
        check.strict = self.strict;
        if let Some(path) = &self.ledger {
            check.ledger = Ledger::read(Source::Disk(path.clone()))?;
        }
        Ok(check)
    }
}
