//! Parses the machine-checked block of an entry, and finds all of its errors.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::{Spanned, Value};

use super::condition::Condition;
use super::entry::{Entry, EntryKind, Witness};
use crate::frame::FieldSet;
use crate::frame::collision::MAPPED_FIELDS;
use crate::util::make_unknown_name_error;

const KEYS: [&str; 9] = ["date", "files", "bugs", "subject", "kind", "fields", "mapping", "when", "witnesses"];
const OPTIONAL_KEYS: [&str; 3] = ["bugs", "mapping", "when"];

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum BlockKind {
    Representation,
    #[serde(alias = "behavior")]
    Behaviour,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a scenario's name, or { scenario = \"…\", wrong = \"…\" }")]
enum BlockWitness {
    Plain(String),
    WithOutput { scenario: String, wrong: String },
}

/// A message, and the byte offset in the block that it is about.
pub(super) type BlockError = (usize, String);

struct BlockParser<'a> {
    text: &'a str,
    table: BTreeMap<Spanned<String>, Value>,
    errors: Vec<BlockError>,
}

impl BlockParser<'_> {
    fn get_offset(&self, key: &str) -> usize {
        self.table.get_key_value(key).map_or(0, |(key, _)| key.span().start)
    }

    /// Adds the error `message` at `key` unless `is_valid`.
    fn require(&mut self, is_valid: bool, key: &str, message: &str) {
        self.errors.extend((!is_valid).then(|| (self.get_offset(key), message.to_owned())));
    }

    /// Returns `None` if `key` is absent or invalid.
    fn read_value<T: DeserializeOwned>(&mut self, key: &str) -> Option<T> {
        let result = self.table.get(key)?.clone().try_into();
        result.map_err(|error| self.require(false, key, &format!("`{key}`: {}", error.message()))).ok()
    }

    /// Reads an array that must have an element.
    fn read_array<T: DeserializeOwned>(&mut self, key: &str) -> Vec<T> {
        let items: Option<Vec<T>> = self.read_value(key);
        self.require(items.as_ref().is_none_or(|items| !items.is_empty()), key, &format!("`{key}` is empty"));
        items.unwrap_or_default()
    }

    /// Parses each of `items`, which are the strings of `key`.
    fn parse_items<T>(&mut self, key: &str, items: &[String], parse: fn(&str) -> anyhow::Result<T>) -> Vec<T> {
        let key_offset = self.get_offset(key);
        let parse_item = |item: &String| {
            let offset = key_offset + self.text[key_offset..].find(item.as_str()).unwrap_or(0);
            parse(item).map_err(|error| self.errors.push((offset, format!("in `{item}`: {error:#}")))).ok()
        };
        items.iter().filter_map(parse_item).collect()
    }
}

/// Parses `text`, the block of the entry `id`.
pub(super) fn parse_block(id: &str, title: &str, text: &str) -> Result<Entry, Vec<BlockError>> {
    let to_errors =
        |error: toml::de::Error| vec![(error.span().map_or(0, |span| span.start), error.message().to_owned())];
    let mut parser = BlockParser { text, table: toml::from_str(text).map_err(to_errors)?, errors: Vec::new() };
    for key in parser.table.keys().filter(|key| !KEYS.contains(&key.get_ref().as_str())) {
        parser.errors.push((key.span().start, make_unknown_name_error("key", key.get_ref(), KEYS).to_string()));
    }
    for key in KEYS.into_iter().filter(|key| !OPTIONAL_KEYS.contains(key)) {
        parser.require(parser.table.contains_key(key), key, &format!("the key `{key}` is missing"));
    }
    let is_date_valid = parser.table.get("date").is_none_or(Value::is_datetime);
    parser.require(is_date_valid, "date", "`date` must be a date with no quotes, such as 2027-01-04");
    parser.read_value::<Vec<String>>("bugs");

    let (files, subject, patterns) =
        (parser.read_array("files"), parser.read_value("subject"), parser.read_array("fields"));
    let field_sets = parser.parse_items("fields", &patterns, FieldSet::from_pattern);
    let are_fields_valid = !patterns.is_empty() && field_sets.len() == patterns.len();
    let fields = field_sets.into_iter().fold(FieldSet::EMPTY, FieldSet::union);
    let condition_texts: Vec<String> = parser.read_value("when").unwrap_or_default();
    let conditions = parser.parse_items("when", &condition_texts, str::parse::<Condition>);
    let witnesses = parser.read_array("witnesses").into_iter().map(|witness| match witness {
        BlockWitness::Plain(scenario) => Witness { scenario, wrong: None },
        BlockWitness::WithOutput { scenario, wrong } => Witness { scenario, wrong: Some(wrong) },
    });
    let (witnesses, mapping): (Vec<_>, Option<String>) = (witnesses.collect(), parser.read_value("mapping"));

    let kind = parser.read_value("kind").map(|kind| match kind {
        BlockKind::Representation => {
            let message = "a representation needs `mapping = \"D-1\"`, the one that is built in";
            parser.require(mapping.as_deref() == Some("D-1"), "mapping", message);
            parser.require(
                condition_texts.is_empty(),
                "when",
                "a representation applies to every frame, and takes no `when`",
            );
            let message = format!("D-1's mapping covers exactly {}", MAPPED_FIELDS.list_names().join(", "));
            parser.require(fields == MAPPED_FIELDS || !are_fields_valid, "fields", &message);
            EntryKind::Representation
        }
        BlockKind::Behaviour => {
            parser.require(mapping.is_none(), "mapping", "only a representation has a `mapping`");
            parser.require(!condition_texts.is_empty(), "when", "a behaviour needs a condition in `when`");
            let has_outputs = witnesses.iter().all(|witness| witness.wrong.is_some());
            parser.require(has_outputs, "witnesses", "each witness must record its `wrong` output");
            EntryKind::Behaviour(conditions)
        }
    });
    match kind.zip(subject).filter(|_| parser.errors.is_empty()) {
        Some((kind, subject)) => {
            Ok(Entry { id: id.to_owned(), title: title.to_owned(), subject, files, fields, kind, witnesses })
        }
        None => Err(parser.errors),
    }
}
