//! Notes on the fields and features of a user's port that were not compared.

use std::collections::BTreeMap;

use super::result::Run;
use crate::frame::collision::MAPPED_FIELDS;
use crate::frame::{FieldGroup, FieldSet};
use crate::subject::{Capabilities, Subject};
use crate::util::{format_names, format_truncated_list};

/// The length in bytes from which a list of fields is replaced by its complement, if that is shorter.
const MAX_LIST_LENGTH: usize = 200;
/// The maximum number of scenarios that a note names.
const MAX_NAME_COUNT: usize = 20;

/// Returns the notes on `subject`. If it has none of `runs`, they follow from its capabilities.
pub(super) fn list_notes(subject: &Subject, runs: &[Run]) -> Vec<String> {
    let (id, Capabilities { fields, missing_features, .. }) = (&subject.spec.id, subject.capabilities);
    let runs: Vec<_> = runs.iter().filter(|run| run.subject == *id && !run.comparison.fields.is_empty()).collect();
    let mut notes = Vec::new();

    let undeclared = fields.map(|fields| {
        let has_window = !fields.intersection(FieldSet::from_group(FieldGroup::Window)).is_empty();
        FieldSet::SDLPOP.difference(fields).difference(if has_window {
            FieldSet::from_group(FieldGroup::Tagged)
        } else {
            FieldSet::EMPTY
        })
    });
    let uncompared = runs.iter().map(|run| run.get_uncompared_fields());
    let in_all_runs = uncompared.clone().reduce(FieldSet::intersection).or(undeclared).unwrap_or_default();
    let in_some_runs = uncompared.fold(FieldSet::EMPTY, FieldSet::union).difference(in_all_runs);
    for (fields, scope) in [(in_all_runs, ""), (in_some_runs, " in some scenarios")] {
        if !fields.is_empty() {
            let (count, total) = (fields.iter().count(), FieldSet::SDLPOP.iter().count());
            notes
                .push(format!("{id}: {count} of {total} fields were not compared{scope}: {}", describe_fields(fields)));
        }
    }

    if !missing_features.is_empty() {
        notes.push(format!("{id}: nothing was compared that needs {}", format_names(missing_features, ", ")));
    }
    let edited_names: Vec<_> =
        runs.iter().filter(|run| run.is_level_edited).map(|run| run.case.name.as_str()).collect();
    if !edited_names.is_empty() {
        let names = format_truncated_list(&edited_names, MAX_NAME_COUNT);
        notes.push(format!("{id}: the tiles and guards that it lacks were removed on both sides in {names}"));
    }
    let mut truncations = BTreeMap::<_, (usize, u64)>::new();
    for (run, feature) in runs.iter().filter_map(|run| Some((run, run.get_missing_feature()?))) {
        let (run_count, frame_count) = truncations.entry(feature).or_default();
        (*run_count, *frame_count) = (*run_count + 1, *frame_count + run.count_uncompared_frames());
    }
    if !truncations.is_empty() {
        let format_truncation =
            |(feature, (run_count, frame_count))| format!("{run_count} at {feature} ({frame_count} frames left)");
        let truncations: Vec<_> = truncations.into_iter().map(format_truncation).collect();
        notes.push(format!("{id}: scenarios that stopped early: {}", truncations.join(", ")));
    }
    notes
}

fn describe_fields(fields: FieldSet) -> String {
    let (list, complement) = (abbreviate_fields(fields), abbreviate_fields(FieldSet::SDLPOP.difference(fields)));
    if list.len() > MAX_LIST_LENGTH.max(complement.len()) { format!("all but {complement}") } else { list }
}

/// Joins the names of `fields`, with one name for each complete group.
fn abbreviate_fields(mut fields: FieldSet) -> String {
    let match_pattern = |pattern| (pattern, FieldSet::from_pattern(pattern).expect("both characters have fields"));
    let groups = [
        match_pattern("Kid.*"),
        match_pattern("Guard.*"),
        ("the collision history", MAPPED_FIELDS),
        ("the collision history", FieldSet::from_group(FieldGroup::Tagged)),
        ("the timers and other hidden state", FieldSet::from_group(FieldGroup::Hidden)),
    ];
    let mut names = Vec::new();
    for (name, group) in groups {
        if group.difference(fields).is_empty() {
            names.push(name);
            fields = fields.difference(group);
        }
    }
    [fields.list_names(), names].concat().join(", ")
}
