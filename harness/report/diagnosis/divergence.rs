//! Decodes the two sides of a divergence, and finds its probable cause and the closest ledger entry.

use popdiff_port::{Keys, Level};

use super::collision::{Diagnosis, diagnose_collision};
use crate::check::{Reference, Report, Run};
use crate::compare::Divergence;
use crate::frame::collision::{MAPPED_FIELDS, WINDOW_INPUT_FIELDS};
use crate::frame::{FieldGroup, FieldSet};
use crate::ledger::Entry;
use crate::report::view::frame::FrameView;
use crate::report::view::playback::reconstruct_level;

/// A subject with a longer name is labeled "subject".
const MAX_SIDE_NAME_LENGTH: usize = 10;

/// Returns short names for the reference and the subject of `run`, which fit in a column heading.
pub fn get_side_names(run: &Run) -> [String; 2] {
    let reference = match run.reference {
        Reference::Live => "SDLPoP",
        Reference::Recorded => "recording",
        Reference::Port => "port",
    };
    let subject = run.subject.to_string();
    let is_usable = subject.len() <= MAX_SIDE_NAME_LENGTH && subject.bytes().all(|byte| byte.is_ascii_graphic());
    [reference, if is_usable { &subject } else { "subject" }].map(str::to_owned)
}

/// Returns the keys of `run` up to and including the frame at `tick`.
pub fn get_keys_until(run: &Run, tick: u32) -> &[Keys] {
    &run.scenario.keys[..run.scenario.keys.len().min(tick as usize)]
}

/// Returns the compared fields as the subject stores them: a mapped history has window fields, not tagged fields.
pub fn get_stored_fields(run: &Run) -> FieldSet {
    match run.comparison.fields {
        fields if run.comparison.is_mapped => {
            fields.difference(FieldSet::from_group(FieldGroup::Tagged)).union(WINDOW_INPUT_FIELDS.into_iter().collect())
        }
        fields => fields,
    }
}

/// The divergence of a run, with a level for each side.
pub struct DivergenceView<'a> {
    run: &'a Run,
    pub divergence: &'a Divergence,
    /// The levels of the reference and the subject. A side without a level uses the other side's.
    levels: [Option<Level>; 2],
}

impl<'a> DivergenceView<'a> {
    /// Returns `None` if `run` has no divergence.
    pub fn from_run(run: &'a Run) -> Option<Self> {
        let divergence = run.get_divergence()?;
        let [expected, actual] = [&divergence.reference, &divergence.subject]
            .map(|frame| Level::from_bytes(frame.as_ref()?.level.as_deref()?));
        let expected = expected
            .or_else(|| reconstruct_level(&run.scenario, divergence.tick, &divergence.reference.as_ref()?.values))
            .or(actual);
        Some(Self { run, divergence, levels: [expected, actual.or(expected)] })
    }

    /// Returns the frames of the reference and the subject. A side that has no frame at this tick is `None`.
    pub fn get_frame_views(&self) -> [Option<FrameView<'_>>; 2] {
        let Divergence { reference, subject, before: previous, tick, .. } = self.divergence;
        let (frames, fields) = ([reference, subject], [FieldSet::SDLPOP, get_stored_fields(self.run)]);
        std::array::from_fn(|side| {
            let (values, level) = (&frames[side].as_ref()?.values, self.levels[side].as_ref());
            let view = FrameView { scenario: &self.run.scenario, values, fields: fields[side], level, exit: None };
            Some(view.with_exit_since(previous.as_ref(), *tick))
        })
    }

    pub fn find_cause(&self) -> Diagnosis {
        let [reference, subject] = &get_side_names(self.run);
        let unmapped_fields = self.divergence.fields.intersection(MAPPED_FIELDS).difference(self.run.comparison.fields);
        let sentence = match self.get_frame_views() {
            [None, _] => format!("The game has ended for {reference}, but not for {subject}."),
            [_, None] => format!("{subject} has no frame at this tick, but {reference} has one."),
            _ if !unmapped_fields.is_empty() => {
                format!("{subject} stores its collision history in another format, and no ledger entry maps it.")
            }
            [Some(expected), Some(actual)] => {
                let diagnosis = diagnose_collision(self.divergence, [reference, subject], [expected, actual]);
                if !diagnosis.sentences.is_empty() {
                    return diagnosis;
                }
                format!("{subject} {}.", self.divergence.signature)
            }
        };
        Diagnosis { slots: Vec::new(), sentences: vec![sentence] }
    }
}

/// Returns the probable cause of the divergence of `run`. The result is empty if there is no divergence.
pub fn diagnose_run(run: &Run) -> Diagnosis {
    DivergenceView::from_run(run).map_or_default(|view| view.find_cause())
}

/// Returns the ledger entry that matches the divergence of `run`, or else one that is close, with its unmet conditions.
pub fn find_closest_entry<'a>(report: &'a Report, run: &'a Run) -> Option<(&'a Entry, Vec<String>)> {
    let divergence = run.get_divergence()?;
    let entries = report.ledger.list_entries(&run.subject).filter(|entry| entry.is_close_to(divergence));
    entries.map(|entry| (entry, entry.list_unmet_conditions(divergence))).min_by_key(|(_, unmet)| unmet.len())
}
