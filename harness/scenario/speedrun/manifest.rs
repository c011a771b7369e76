//! The `.test` format: JSON that names a `.sol`, a `.state`, a seed and the game's version.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use popdiff_port::Rules;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::music::insert_music_ends;
use super::solution::parse_solution;
use super::state::SpeedrunState;
use crate::level::LevelFiles;
use crate::machine::Machine;
use crate::scenario::json_number::parse_integer_in_range;
use crate::scenario::model::{Levels, Scenario};
use crate::settings::{Section, Setting};
use crate::util::Source;

/// The options in which version 1.4 of the DOS game differs from 1.0, with their values by skill.
const VERSION_1_4_SKILLS: [(&str, [u8; 12]); 4] = [
    ("strikeprob", [75, 100, 75, 75, 75, 50, 100, 220, 0, 60, 40, 60]),
    ("restrikeprob", [0, 0, 0, 5, 5, 175, 20, 10, 0, 255, 255, 150]),
    ("impblockprob", [0, 75, 75, 100, 100, 145, 100, 250, 0, 145, 255, 175]),
    ("refractimer", [20, 20, 20, 20, 10, 10, 10, 10, 0, 10, 0, 0]),
];
/// The keys that configure only the program that wrote the file.
const IGNORED_KEYS: [&str; 2] = ["Differential Compression", "SDLPoP Root Path"];

#[derive(Deserialize)]
#[serde(expecting = "an object with `SDLPoP Configuration`, `Initial State File` and `Sequence File`")]
struct Manifest {
    #[serde(rename = "SDLPoP Configuration")]
    configuration: Configuration,
    #[serde(rename = "Initial State File")]
    state_path: String,
    #[serde(rename = "Sequence File")]
    solution_path: String,
    #[serde(rename = "Override RNG Enabled", default)]
    has_seed: Value,
    #[serde(rename = "Override RNG Value", default)]
    seed: Value,
    #[serde(rename = "Override Loose Tile Sound Enabled", default)]
    has_loose_sound: Value,
    #[serde(rename = "Override Loose Tile Sound Value", default)]
    loose_sound: Value,
    #[serde(rename = "Initialize Copy Protection", default)]
    initializes_copy_protection: Value,
    #[serde(flatten)]
    other_entries: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `Game Version`")]
struct Configuration {
    #[serde(rename = "Game Version")]
    version: Value,
    #[serde(rename = "Levels File Path")]
    levels_path: Option<String>,
    #[serde(flatten)]
    other_entries: Map<String, Value>,
}

/// Parses `text`, the content of `source`. Paths in it are relative to `source`.
pub fn parse_manifest(text: &str, source: &Source, machine: &Machine) -> Result<Scenario> {
    let manifest: Manifest = serde_json::from_str(text)?;
    let Configuration { version, levels_path, other_entries } = &manifest.configuration;
    for key in manifest.other_entries.keys().chain(other_entries.keys()).filter(|key| !IGNORED_KEYS.contains(&&***key))
    {
        log::warn!("{source}: the key `{key:.60}` is unknown, and is ignored");
    }
    ensure!(
        !parse_flag("Initialize Copy Protection", &manifest.initializes_copy_protection)?,
        "`Initialize Copy Protection` is true, expected false: the correct potion of level 15 is fixed"
    );
    let state_source = source.resolve_relative(&manifest.state_path);
    let mut state = state_source.parse(SpeedrunState::from_bytes)?;
    if parse_flag("Override RNG Enabled", &manifest.has_seed)? {
        state.set_seed(parse_integer_in_range("Override RNG Value", &manifest.seed, 0..=u32::MAX)?);
    }
    if parse_flag("Override Loose Tile Sound Enabled", &manifest.has_loose_sound)? {
        let key = "Override Loose Tile Sound Value";
        state.set_last_loose_sound(parse_integer_in_range(key, &manifest.loose_sound, 0..=u8::MAX.into())?);
    }
    let saved = state.to_saved_state().map_err(|error| error.context(state_source.to_string()))?;
    let keys = source.resolve_relative(&manifest.solution_path).parse_text(parse_solution)?;

    let set = match levels_path.as_deref().filter(|path| !path.trim().is_empty()) {
        Some(path) => {
            let set = LevelFiles::from_path(source.resolve_relative(path).get_path())?;
            Some(Arc::new(set.with_fallback(machine.levels.as_deref())))
        }
        None => machine.levels.clone(),
    };
    let mut rules = set.as_ref().map_or(Rules::ORIGINAL, |set| set.get_rules());
    apply_version(&mut rules, version)?;
    let scenario = Scenario {
        levels: Levels::Set(set, None),
        level: saved.get_level_number(),
        saved: Some(Arc::new(saved)),
        seed: 0,
        rules: Arc::new(rules),
        keys: keys.into(),
    };
    Ok(insert_music_ends(&scenario.with_saved_seed(), Some(state.intro_frame_count)))
}

/// Accepts `true`, `1` and `"true"`. An absent flag is false.
fn parse_flag(key: &str, value: &Value) -> Result<bool> {
    match value.to_string().trim_matches('"').trim().to_ascii_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" | "null" => Ok(false),
        _ => bail!("`{key}` is {value}, expected true or false"),
    }
}

fn apply_version(rules: &mut Rules, version: &Value) -> Result<()> {
    let changed_skills: &[_] = match version.to_string().trim_matches('"').trim() {
        "1" | "1.0" => &[],
        "1.4" => &VERSION_1_4_SKILLS,
        _ => bail!("`Game Version` is {version}, expected \"1.0\" or \"1.4\""),
    };
    for (name, values) in changed_skills {
        for (skill, &value) in values.iter().enumerate() {
            Setting::from_name(Section::Skill(skill), name)?.set_value(rules, value.into())?;
        }
    }
    Ok(())
}
