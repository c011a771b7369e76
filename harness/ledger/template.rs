//! The entry for a new divergence, as `popdiff entry` prints it.

use std::fmt::Write;

use anyhow::{Result, ensure};

use super::document::Ledger;
use super::entry::format_wrong_output;
use super::markdown::{BLOCK_LABEL, PART_HEADINGS, PLACEHOLDER, is_entry_id};
use crate::compare::{Cause, Divergence, Mismatch, PreviousSlot, ScanError, Signature, Trigger};
use crate::engine::SubjectId;
use crate::frame::collision::MAPPED_FIELDS;
use crate::frame::{FieldGroup, FieldSet};

/// The prompt under each of [`PART_HEADINGS`].
const PROMPTS: [&str; PART_HEADINGS.len()] = [
    "what SDLPoP does",
    "what the port does",
    "why that is kept",
    "what a player can notice, and what is fragile",
    "the scenarios that would show a change",
];

/// A divergence for which an entry is written.
pub struct EntryTemplate<'a> {
    pub subject: &'a SubjectId,
    /// The name of the scenario, which becomes the witness.
    pub scenario_name: &'a str,
    /// The fields that the run compared.
    pub compared_fields: FieldSet,
    pub divergence: &'a Divergence,
}

impl EntryTemplate<'_> {
    /// Formats an entry for `ledger` that matches the group of the divergence. If `id` is that of an entry with no block,
    /// formats only the block. The ledger is rejected until the author replaces each placeholder.
    pub fn format_entry(&self, ledger: &Ledger, id: Option<&str>) -> Result<String> {
        let block = self.format_block()?;
        let id = match id {
            Some(id) if ledger.prose_entries.iter().any(|prose_id| prose_id == id) => return Ok(block),
            Some(id) => id.to_owned(),
            None => format!("D-{}", self.get_next_number(ledger)),
        };
        ensure!(is_entry_id(&id), "--id must be a name such as D-1, got `{id}`");
        let is_used = ledger.entries.iter().any(|entry| entry.id == id) && !self.needs_new_ledger(ledger);
        ensure!(!is_used, "entry {id} of {} has a block already", ledger.source);
        let mut text = format!("\n## {id}: {PLACEHOLDER}: a title\n\n{block}");
        for (heading, prompt) in PART_HEADINGS.into_iter().zip(PROMPTS) {
            write!(text, "\n### {heading}\n\n{PLACEHOLDER}: {prompt}.\n")?;
        }
        Ok(text)
    }

    /// The entry for a user's port goes into a ledger of its own, not into the built-in one.
    fn needs_new_ledger(&self, ledger: &Ledger) -> bool {
        ledger.source.is_built_in() && self.subject.kind.is_external()
    }

    fn get_next_number(&self, ledger: &Ledger) -> u32 {
        let ids = ledger.entries.iter().map(|entry| &entry.id).chain(&ledger.prose_entries);
        let numbers = ids.filter_map(|id| id.strip_prefix("D-")?.parse::<u32>().ok());
        if self.needs_new_ledger(ledger) { 1 } else { numbers.max().unwrap_or(0).saturating_add(1) }
    }

    fn format_block(&self) -> Result<String> {
        let Divergence { tick, fields, signature, .. } = *self.divergence;
        ensure!(!fields.is_empty(), "one side has no frame at tick {tick}, which no entry can match");
        let (subject, scenario) = (quote_string(self.subject.kind.get_name()), quote_string(self.scenario_name));
        let mut text = format!("```{BLOCK_LABEL}\ndate = {}\n", jiff::Timestamp::now().strftime("%F"));
        writeln!(text, "files = [\"{PLACEHOLDER}: the source files concerned\"]\nsubject = {subject}")?;
        let unmapped_fields = FieldSet::from_group(FieldGroup::Tagged).difference(self.compared_fields);
        if fields.intersection(unmapped_fields).is_empty() {
            // `cause` names what went wrong first, and any other field can be its effect.
            writeln!(text, "kind = \"behaviour\"\nfields = [\"*\"]\n# The subject {signature}.")?;
            writeln!(text, "when = {}", format_array(&list_conditions(signature)))?;
            let wrong = quote_string(&format_wrong_output(self.divergence));
            writeln!(text, "witnesses = [{{ scenario = {scenario}, wrong = {wrong} }}]")?;
        } else {
            let fields = format_array(&MAPPED_FIELDS.list_names());
            writeln!(
                text,
                "kind = \"representation\"\nmapping = \"D-1\"\nfields = {fields}\nwitnesses = [{scenario}]"
            )?;
        }
        Ok(text + "```\n")
    }
}

/// Lists the conditions that are true for exactly the signatures that `signature` subsumes.
pub(super) fn list_conditions(signature: Signature) -> Vec<String> {
    let Signature { trigger: Trigger { is_restart, exit, has_row_change }, cause, mismatch, .. } = signature;
    let mut conditions =
        vec![format!("cause == {}", cause.get_name()), format!("mismatch == {}", Mismatch::NAMES[mismatch as usize])];
    if signature.includes_other_mismatch() {
        conditions[1] += " or mismatch == other";
    }
    if let Cause::Bump(slot) = cause {
        conditions.push(format!("previous_slot == {}", PreviousSlot::NAMES[slot as usize]));
    }
    let is_exact = signature.needs_exact_trigger() && !is_restart;
    let exits = ["last_exit == left or last_exit == right", "last_exit == up", "last_exit == down"];
    let trigger_conditions = [
        exit.map(|exit| exits[exit as usize]).or(is_exact.then_some("last_exit == none")),
        has_row_change.then_some("row_change != none").or(is_exact.then_some("row_change == none")),
        is_restart
            .then_some("is_restart == true")
            .or((is_exact || exit.is_some() || has_row_change).then_some("is_restart == false")),
    ];
    conditions.extend(trigger_conditions.into_iter().flatten().map(str::to_owned));
    if let Some(error) = signature.get_observed_scan_error() {
        let alternative = format!(" or scan_error == {}", ScanError::NAMES[error as usize]);
        conditions.iter_mut().for_each(|condition| *condition += &alternative);
    }
    conditions
}

/// A JSON string is a valid TOML string, and is always one line.
fn quote_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn format_array(items: &[impl AsRef<str>]) -> String {
    let items: Vec<_> = items.iter().map(|item| quote_string(item.as_ref())).collect();
    if items.len() <= 3 { format!("[{}]", items.join(", ")) } else { format!("[\n  {},\n]", items.join(",\n  ")) }
}
