//! Parses and validates a scenario file, and loads the files that it refers to.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use popdiff_port::{Facing, Keys, Level, LevelNumber, LevelSet, Place, RoomId, Rules, SavedState, Start};
use serde_json::Value;

use super::schema::{DEPRECATION_KEY, Entries, OptionValue, ScenarioFile, StartObject};
use crate::level::{ChangedSprites, LevelFiles, NumberedLevel, SpriteId};
use crate::machine::Machine;
use crate::scenario::json_number::{parse_integer, parse_integer_in_range};
use crate::scenario::model::{Levels, NoLevels, Scenario};
use crate::scenario::speedrun::{self, SpeedrunState};
use crate::scenario::{key_script, replay};
use crate::settings::{Assignment, Heading, Ini, Options};
use crate::util::Source;

/// The bytes that precede the saved state in a `QUICKSAVE.SAV`.
const QUICKSAVE_HEADER: &[u8] = b"V1.16b4 \0";
const EXPECTED_LEVEL: &str = "expected a number from 0 to 15, or the path of a level file";

/// Parses `text`, the content of `source`. Paths in it are relative to `source`.
pub fn parse_scenario(text: &str, source: &Source, machine: &Machine) -> Result<Scenario> {
    ensure!(
        text.trim_start().starts_with('{'),
        "unknown file type: expected a scenario, which starts with `{{`, or a replay with the extension .p1r, or a speedrun with the extension .test"
    );
    let file: ScenarioFile = serde_json::from_str(text)?;
    let keys: Arc<[_]> = read_keys(&file, source)?.into();
    let seed = parse_seed(&file)?;
    let start = file.start.as_ref().map(parse_start).transpose().context("in `start`")?;
    let state = file.state.as_ref().map(|path| read_saved_state(&source.resolve_relative(path))).transpose()?;
    let (saved, intro_frame_count) = state.map_or_default(|(saved, frame_count)| (Some(Arc::new(saved)), frame_count));
    let ini = file.ini.as_ref().map(|path| Ini::from_source(&source.resolve_relative(path))).transpose()?;
    let apply_start = |mut level: Level, level_path: &Path| {
        level.set_start(start.unwrap_or(level.get_start()));
        let position = level.get_start().place;
        ensure!(
            position.room.is_valid() && position.index < 30 || saved.is_some(),
            "{}: the level's start position is outside its rooms; set `start` in the scenario",
            level_path.display()
        );
        Ok(Arc::new(level))
    };

    let (levels, level) = if let Some(path) = get_level_path(&file) {
        ensure!(file.levels.is_none(), "`level` is a path, expected a number from 0 to 15 because `levels` is set");
        let level_source = source.resolve_relative(path);
        let NumberedLevel { level, number } = NumberedLevel::from_source(&level_source)?;
        (Levels::Single(apply_start(level, level_source.get_path())?), number)
    } else {
        let number = match (&file.level, &saved) {
            (Some(level), _) => parse_level_number(level)?,
            (None, Some(saved)) => saved.get_level_number(),
            (None, None) => bail!("`level` is missing, {EXPECTED_LEVEL}"),
        };
        let set = read_level_set(&file, source, ini.as_ref(), machine)?;
        let first_level = match set.as_ref().map(|set| (&set.path, set.level(number))) {
            Some((path, Some(level))) => Some(apply_start(*level, path)?),
            _ if saved.is_some() => None,
            Some((path, None)) if !source.is_built_in() => {
                bail!("there is no level {} in {}", number.0, path.display())
            }
            _ => bail!(NoLevels { level: number, frame_count: keys.len() }),
        };
        (Levels::Set(set, first_level), number)
    };
    let level_set = match &levels {
        // Built-in scenarios test the original game, so the options of a mod do not apply to them.
        Levels::Set(Some(set), _) if !source.is_built_in() => Some(set),
        _ => None,
    };
    let level_set_inis = level_set.iter().flat_map(|set| &set.ini_files);
    let sprite_sizes = match &file.sprite_sizes {
        Some(entries) => parse_sprite_sizes(entries).context("in `sprite_sizes`")?.intern_table(),
        None => level_set.and_then(|set| set.sprites.intern_table()),
    };
    let rules = parse_options(&file.options, Options::default().with_ini_files(level_set_inis.chain(&ini)));
    let rules = Arc::new(Rules { sprite_sizes, ..rules.context("in `options`")? });
    let mut scenario = Scenario { levels, level, saved, seed: seed.unwrap_or(0), rules, keys };
    if seed.is_none() {
        scenario = scenario.with_saved_seed();
    }
    if file.input_file.is_some() || intro_frame_count.is_some() {
        scenario = speedrun::insert_music_ends(&scenario, intro_frame_count);
    }
    Ok(scenario)
}

fn read_keys(file: &ScenarioFile, source: &Source) -> Result<Vec<Keys>> {
    let keys = match (&file.input, &file.input_file) {
        (Some(script), None) => key_script::parse_keys(script)?,
        (None, Some(path)) => source.resolve_relative(path).parse_text(speedrun::parse_solution)?,
        (None, None) => bail!("missing field `input`, or `input_file` with the path of a .sol file"),
        (Some(_), Some(_)) => bail!("both `input` and `input_file` are set, expected one of them"),
    };
    ensure!(!keys.is_empty(), "`input` has 0 frames, expected at least 1; `.` is one frame with no key");
    Ok(keys)
}

fn parse_sprite_sizes(entries: &Entries<[u32; 2]>) -> Result<ChangedSprites> {
    let (mut sprites, mut names) = (ChangedSprites::default(), HashSet::new());
    for (name, size) in &entries.0 {
        let sprite = SpriteId::from_name(name)?;
        ensure!(names.insert(sprite.format_name()), "the key `{name}` is repeated");
        sprites.set_size(sprite, *size)?;
    }
    Ok(sprites)
}

/// Returns `None` for the value `saved`.
fn parse_seed(file: &ScenarioFile) -> Result<Option<u32>> {
    match &file.seed {
        Value::Null => Ok(Some(0)),
        Value::String(text) if text.trim().eq_ignore_ascii_case("saved") => {
            ensure!(file.state.is_some(), "`seed` is \"saved\", but the scenario has no `state`");
            Ok(None)
        }
        seed => parse_integer_in_range("seed", seed, 0..=u32::MAX).map(Some),
    }
}

/// Returns `level` if it is a path rather than a number.
fn get_level_path(file: &ScenarioFile) -> Option<&str> {
    let text = file.level.as_ref()?.as_str()?.trim();
    (!text.is_empty() && text.parse::<i64>().is_err()).then_some(text)
}

/// Reads the level set that `levels` or `ini` specifies. The levels of `machine` are the fallback.
fn read_level_set(
    file: &ScenarioFile,
    source: &Source,
    ini: Option<&Ini>,
    machine: &Machine,
) -> Result<Option<Arc<LevelFiles>>> {
    let set = match (&file.levels, ini) {
        (Some(path), _) => Some(LevelFiles::from_path(source.resolve_relative(path).get_path())?),
        (None, Some(ini)) if !machine.has_custom_mod() => LevelFiles::read_named_mod(ini)?,
        (None, _) => None,
    };
    Ok(set.map(|set| Arc::new(set.with_fallback(machine.levels.as_deref()))).or(machine.levels.clone()))
}

/// Reads the state from a replay, from a `QUICKSAVE.SAV`, from a speedrun's `.state`, or from a file that contains
/// only the state. For a speedrun, also returns [`SpeedrunState::intro_frame_count`].
fn read_saved_state(source: &Source) -> Result<(SavedState, Option<u16>)> {
    source.parse(|bytes| {
        if source.has_extension("p1r") {
            Ok((replay::extract_saved_state(bytes)?, None))
        } else if SpeedrunState::is_match(bytes) {
            let state = SpeedrunState::from_bytes(bytes)?;
            Ok((state.to_saved_state()?, Some(state.intro_frame_count)))
        } else {
            Ok((SavedState::from_bytes(bytes.trim_prefix(QUICKSAVE_HEADER))?, None))
        }
    })
}

fn parse_level_number(value: &Value) -> Result<LevelNumber> {
    match parse_integer(value) {
        Some(number @ 0..=15) => Ok(LevelNumber(number as u16)),
        _ => bail!("`level` is {value}, {EXPECTED_LEVEL}"),
    }
}

fn parse_start(start: &StartObject) -> Result<Start> {
    let facing = match start.facing.trim().to_lowercase().as_str() {
        "left" => Facing::LEFT,
        "right" => Facing::RIGHT,
        _ => bail!("`facing` is `{}`, expected `left` or `right`", start.facing),
    };
    let room = RoomId(parse_integer_in_range("room", &start.room, 1..=RoomId::LAST.0)?);
    let row = parse_integer_in_range("row", &start.row, 0..=2)?;
    let col = parse_integer_in_range("col", &start.col, 0..=9)?;
    Ok(Start { place: Place::at(room, row, col), facing })
}

/// Applies the scenario's `options` to `ini_options`. Each takes effect unless `options` sets its master
/// switch to false.
fn parse_options(options: &Entries<OptionValue>, ini_options: Options) -> Result<Rules> {
    ensure_unique_keys(options)?;
    let (mut assignments, mut short_rattle) = (Vec::new(), false);
    for (key, value) in &options.0 {
        match value {
            OptionValue::Scalar(value) if key.trim().eq_ignore_ascii_case(DEPRECATION_KEY) => {
                short_rattle = parse_integer_in_range(DEPRECATION_KEY, value, 0..=2)? < 2;
            }
            OptionValue::Scalar(value) => assignments.extend(parse_assignment(None, key, value)?),
            OptionValue::Section(entries) => {
                let heading = Heading::from_name(key)?;
                for (key, value) in &entries.0 {
                    let assignment = parse_assignment(Some(heading), key, value);
                    assignments.extend(assignment.with_context(|| format!("in `{heading}`"))?);
                }
            }
        }
    }
    let switches = assignments.iter().filter(|assignment| matches!(assignment, Assignment::Switch(..)));
    let base = ini_options.with_assignments(switches).apply_master_switches();
    Ok(Rules { has_legacy_loose_sound: short_rattle, ..base.with_assignments(&assignments).get_rules() })
}

/// Fails if two keys name the same section or the same option, in any spelling. An option at the
/// top level is the same as one of that name in a section without a number.
fn ensure_unique_keys(options: &Entries<OptionValue>) -> Result<()> {
    let mut keys = HashSet::new();
    let mut insert_key = |scope: &str, key: &str| {
        let key = key.trim();
        ensure!(keys.insert(format!("{scope}/{key}").to_ascii_lowercase()), "the key `{key:.40}` is repeated");
        Ok(())
    };
    for (key, value) in &options.0 {
        let OptionValue::Section(entries) = value else {
            insert_key("", key)?;
            continue;
        };
        let heading = Heading::from_name(key)?;
        insert_key("", &heading.to_string())?;
        let scope = if let Heading::Numbered(section) = heading { section.to_string() } else { String::new() };
        for (key, _) in &entries.0 {
            insert_key(&scope, key).with_context(|| format!("in `{heading}`"))?;
        }
    }
    Ok(())
}

/// Converts `value` to its spelling in an `.ini` file, and parses that.
fn parse_assignment(heading: Option<Heading>, key: &str, value: &Value) -> Result<Option<Assignment>> {
    let name = key.trim();
    let text = match (value, parse_integer(value)) {
        (Value::String(text), _) => text.trim().to_owned(),
        (_, Some(number @ 0..=1)) if Assignment::accepts_boolean(name) => (number == 1).to_string(),
        (_, Some(number)) => number.to_string(),
        _ => value.to_string(),
    };
    Assignment::from_text(heading, name, &text)
}
