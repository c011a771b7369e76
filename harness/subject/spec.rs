//! A parsed `--subject`.

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Error, Result, ensure};

use crate::engine::{DEFAULT_TIMEOUT, FaultSet, FeatureSet, SubjectId, SubjectKind};
use crate::util::make_unknown_name_error;

const BUILT_IN_KINDS: [SubjectKind; 3] = [SubjectKind::Port, SubjectKind::Window, SubjectKind::Sdlpop];
const EXTERNAL_KINDS: [SubjectKind; 5] =
    [SubjectKind::Library, SubjectKind::Z80, SubjectKind::Command, SubjectKind::Trace, SubjectKind::Fork];

/// All that is needed to open a subject.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SubjectSpec {
    pub id: SubjectId,
    /// The features that a user's port lacks, in addition to those that it declares.
    pub missing_features: FeatureSet,
    /// The time that a subject's process may take for one frame.
    pub timeout: Duration,
    /// The T-states that a frame of a Z80 subject may take.
    pub cycle_budget: Option<u64>,
    /// Whether a Z80 subject counts its T-states by function.
    pub is_profiling: bool,
    /// The faults to inject into `window`.
    pub faults: FaultSet,
}

impl SubjectSpec {
    /// The subjects of a check that names none.
    pub const DEFAULT_KINDS: [SubjectKind; 2] = [SubjectKind::Port, SubjectKind::Window];

    pub fn new(id: impl Into<SubjectId>) -> Self {
        Self {
            id: id.into(),
            missing_features: FeatureSet::empty(),
            timeout: DEFAULT_TIMEOUT,
            cycle_budget: None,
            is_profiling: false,
            faults: FaultSet::empty(),
        }
    }
}

impl FromStr for SubjectSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((name, argument)) = text.split_once(':') else {
            let kind = BUILT_IN_KINDS.into_iter().find(|kind| kind.get_name() == text);
            let valid_names =
                ["port", "window", "sdlpop", "lib:PATH", "z80:PATH", "exec:COMMAND", "trace:PATH", "sdlpop:PATH"];
            return kind.map(Self::new).ok_or_else(|| make_unknown_name_error("subject", text, valid_names));
        };
        let kind = EXTERNAL_KINDS.into_iter().find(|kind| kind.get_name() == name);
        let kind = kind.ok_or_else(|| {
            make_unknown_name_error("kind of subject", name, EXTERNAL_KINDS.map(SubjectKind::get_name))
        })?;
        ensure!(!argument.trim().is_empty(), "`{name}:` needs a path or a command after it, with no space between");
        // A shell expands `~` only at the start of a word.
        let argument = match std::env::home_dir().zip(argument.strip_prefix("~/")) {
            Some((home, path)) if kind != SubjectKind::Command => home.join(path).display().to_string(),
            _ => argument.to_owned(),
        };
        Ok(Self::new(SubjectId { kind, argument }))
    }
}
