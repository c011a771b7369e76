//! The JSON structure of a scenario file.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

/// The key of `options` for a replay's deprecation number, which `SDLPoP.ini` does not have.
pub(super) const DEPRECATION_KEY: &str = "deprecation_number";

/// A field that accepts several spellings, such as `8`, `8.0` and `"8"`, is a `Value` and is validated later.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a scenario, which is an object with `level` and `input`")]
pub(super) struct ScenarioFile {
    /// A description, which has no effect on the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub levels: Option<String>,
    pub level: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<StartObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ini: Option<String>,
    #[serde(default, skip_serializing_if = "Entries::is_empty")]
    pub options: Entries<OptionValue>,
    /// The width and height of sprites by name. They replace all those of the level set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sprite_sizes: Option<Entries<[u32; 2]>>,
    #[serde(default)]
    pub seed: Value,
    pub input: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_file: Option<String>,
}

/// The value of `start`.
#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object with `room`, `row`, `col` and `facing`")]
pub(super) struct StartObject {
    pub room: Value,
    pub row: Value,
    pub col: Value,
    pub facing: String,
}

/// The entries of a JSON object in file order. Unlike a map, it keeps a repeated key.
#[derive(Debug)]
pub(super) struct Entries<V>(pub Vec<(String, V)>);

/// The value of a key of `options`.
#[derive(Debug, Deserialize, Serialize)]
#[serde(untagged)]
pub(super) enum OptionValue {
    Section(Entries<Value>),
    Scalar(Value),
}

impl<V> Entries<V> {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<V> Default for Entries<V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<V: Serialize> Serialize for Entries<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Entries<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de, V: Deserialize<'de>> Visitor<'de> for Entries<V> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
