//! Writes a scenario file, and the level and state files that it refers to.

use std::path::Path;

use anyhow::{Context, Result};
use popdiff_port::{Facing, Level, LevelSet, Rules, Start};

use super::schema::{DEPRECATION_KEY, Entries, OptionValue, ScenarioFile, StartObject};
use crate::level::{ChangedSprites, LevelFiles, NumberedLevel, is_original_level};
use crate::scenario::key_script;
use crate::scenario::model::{Levels, Scenario};
use crate::settings::{Section, Setting, get_deprecation_number};
use crate::util::NewFiles;

impl Scenario {
    /// Returns the extension and content of each file of the scenario `{stem}.json`. The JSON file is last.
    pub fn encode_json_files(&self, stem: &str, about: Option<&str>) -> Result<Vec<(&'static str, Vec<u8>)>> {
        let mut files = Vec::new();
        let mut json = ScenarioFile {
            about: about.map(str::to_owned),
            level: Some(self.level.0.into()),
            options: list_changed_options(self),
            sprite_sizes: list_sprite_sizes(self),
            seed: self.seed.into(),
            input: Some(key_script::format_keys(&self.keys)),
            ..ScenarioFile::default()
        };
        match &self.levels {
            Levels::Single(level) => {
                files.push(("txt", NumberedLevel { level: **level, number: self.level }.format_text().into_bytes()));
                json.level = Some(format!("{stem}.txt").into());
            }
            Levels::Set(set, first_level) => {
                let base_level = set.as_ref().and_then(|set| set.level(self.level));
                let edited_level = first_level.as_deref().filter(|&level| Some(level) != base_level);
                json.start = edited_level.zip(base_level).and_then(|(edited, base)| find_start_override(edited, base));
                let edited_level = edited_level.filter(|_| json.start.is_none()).map(|level| (self.level, level));
                let levels = edited_level.into_iter().chain(set.iter().flat_map(|set| set.iter_levels()));
                // The original levels are not written. They are read from SDLPoP's directory.
                let custom_levels = levels.filter(|&(number, level)| !is_original_level(number, level));
                let custom_set =
                    LevelFiles::from_levels(Path::new(stem), custom_levels.map(|(number, level)| (number, *level)));
                if custom_set.is_mod() {
                    files.push(("dat", custom_set.encode_archive()));
                    json.levels = Some(format!("{stem}.dat"));
                }
            }
        }
        if let Some(saved) = &self.saved {
            files.push(("state", saved.as_bytes().to_vec()));
            json.state = Some(format!("{stem}.state"));
        }
        files.push(("json", format!("{}\n", serde_json::to_string_pretty(&json)?).into_bytes()));
        Ok(files)
    }

    /// Returns the scenario file at `path`, and its level and state files in the same directory.
    pub fn prepare_json_files(&self, path: &Path, about: Option<&str>) -> Result<NewFiles> {
        let stem = path.file_stem().and_then(|stem| stem.to_str());
        let stem = stem.with_context(|| format!("{} has no file name in UTF-8", path.display()))?;
        let get_path = |extension| if extension == "json" { path.to_owned() } else { path.with_extension(extension) };
        let files = self.encode_json_files(stem, about)?;
        Ok(NewFiles(files.into_iter().map(|(extension, bytes)| (get_path(extension), bytes)).collect()))
    }

    /// Writes the scenario file at `path` with its level and state files, and replaces existing files.
    pub fn save_json(&self, path: &Path, about: Option<&str>) -> Result<()> {
        self.prepare_json_files(path, about)?.write(true)
    }
}

/// Returns the options in which `scenario` differs from the original game or from its mod.
fn list_changed_options(scenario: &Scenario) -> Entries<OptionValue> {
    let (rules, mut options) = (&*scenario.rules, Vec::new());
    if rules.has_legacy_loose_sound {
        options.push((DEPRECATION_KEY.to_owned(), OptionValue::Scalar(get_deprecation_number(rules).into())));
    }
    let mod_rules = if let Levels::Set(Some(set), _) = &scenario.levels { set.get_rules() } else { Rules::ORIGINAL };
    let is_changed =
        |setting: &Setting| [&mod_rules, &Rules::ORIGINAL].into_iter().any(|base| setting.differs_between(rules, base));
    for section in Section::list_all() {
        let settings = section.list_settings().filter(is_changed);
        let entries =
            Vec::from_iter(settings.map(|setting| (setting.get_name().to_owned(), setting.to_json_value(rules))));
        if section == Section::General {
            options.extend(entries.into_iter().map(|(name, value)| (name, OptionValue::Scalar(value))));
        } else if !entries.is_empty() {
            options.push((section.to_string(), OptionValue::Section(Entries(entries))));
        }
    }
    Entries(options)
}

/// Returns `None` if both `scenario` and its mod have the original sprite sizes.
fn list_sprite_sizes(scenario: &Scenario) -> Option<Entries<[u32; 2]>> {
    let ChangedSprites(sizes) = ChangedSprites::from_rules(&scenario.rules);
    let has_mod_sprites = matches!(&scenario.levels, Levels::Set(Some(set), _) if !set.sprites.0.is_empty());
    let entries = sizes.iter().map(|(sprite, size)| (sprite.format_name(), size.map(u32::from)));
    (has_mod_sprites || !sizes.is_empty()).then(|| Entries(entries.collect()))
}

/// Returns the `start` that converts the level `base` to `edited`, if there is one.
fn find_start_override(edited: &Level, base: &Level) -> Option<StartObject> {
    let (start @ Start { place: position, facing }, mut level) = (edited.get_start(), *base);
    level.set_start(start);
    let facing = match facing {
        Facing::LEFT => "left",
        Facing::RIGHT => "right",
        _ => return None,
    };
    (level == *edited && position.room.is_valid() && position.get_row() < 3).then(|| StartObject {
        room: position.room.0.into(),
        row: position.get_row().into(),
        col: position.get_column().into(),
        facing: facing.to_owned(),
    })
}
