//! Reads `SDLPoP.ini` and `mod.ini`, and writes `mod.ini`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use popdiff_port::{FixSet, Rules};

use super::assignment::{Assignment, Heading, MasterSwitch, Options};
use super::ini_notes::list_notes;
use super::setting::{Section, Setting};
use super::table::DISABLE_DEATH_TIMEOUT;
use crate::util::Source;

const MAX_NOTE_COUNT: usize = 20;

/// A parsed `.ini` file.
#[derive(Clone, Debug, Default)]
pub struct Ini {
    /// A `mod.ini` is applied last, enables the custom options, and cannot set the guards' skills.
    pub is_mod_ini: bool,
    pub path: PathBuf,
    assignments: Vec<Assignment>,
    /// The value of `mods_folder`, unless it is the default.
    mods_directory: Option<String>,
    /// The value of `levelset`, unless it selects the original game.
    mod_name: Option<String>,
}

impl Ini {
    pub const GAME_FILE_NAME: &str = "SDLPoP.ini";
    pub const MOD_FILE_NAME: &str = "mod.ini";

    /// A file whose name is not `mod.ini` is read as an `SDLPoP.ini`.
    pub fn from_source(source: &Source) -> Result<Self> {
        let is_mod_ini =
            source.get_path().file_name().is_some_and(|name| name.eq_ignore_ascii_case(Self::MOD_FILE_NAME));
        let ini = source.parse_text(|text| Self::from_text(text, is_mod_ini))?;
        let mut notes = source.parse(|bytes| Ok(list_notes(bytes)))?;
        if notes.len() > MAX_NOTE_COUNT {
            notes[MAX_NOTE_COUNT].1 = format!("{} more notes are omitted", notes.len() - MAX_NOTE_COUNT);
        }
        for (line_number, note) in notes.iter().take(MAX_NOTE_COUNT + 1) {
            log::warn!("{source}: line {line_number}: {note}");
        }
        Ok(Self { path: source.get_path().to_owned(), ..ini })
    }

    pub fn from_text(text: &str, is_mod_ini: bool) -> Result<Self> {
        let assignments = Vec::from_iter(is_mod_ini.then_some(Assignment::Switch(MasterSwitch::CustomOptions, true)));
        let (mut ini, mut heading) = (Self { is_mod_ini, assignments, ..Self::default() }, None);
        for (line_number, line) in crate::util::iter_statements(text).filter(|(_, line)| !line.starts_with('#')) {
            ini.parse_line(line, &mut heading).with_context(|| format!("line {line_number}"))?;
        }
        Ok(ini)
    }

    /// Returns `assignments` from the file `path`, which apply as those of a `mod.ini` do.
    pub(super) fn from_mod_assignments(path: &Path, mut assignments: Vec<Assignment>) -> Self {
        assignments.push(Assignment::Switch(MasterSwitch::CustomOptions, true));
        Self { is_mod_ini: true, path: path.to_owned(), assignments, ..Self::default() }
    }

    /// Adds an assignment under the current `heading`, or replaces `heading`.
    fn parse_line(&mut self, line: &str, heading: &mut Option<Heading>) -> Result<()> {
        if let Some(name) = line.strip_circumfix('[', ']') {
            *heading = Some(Heading::from_name(name)?);
            return Ok(());
        }
        let Some((name, value)) = line.split_once('=').map(|(name, value)| (name.trim(), value.trim())) else {
            bail!("`{line:.40}` is neither `[Section]` nor `name = value`");
        };
        let get_custom_value = |defaults: &[&str]| {
            (!defaults.iter().any(|default| default.eq_ignore_ascii_case(value))).then(|| value.to_owned())
        };
        match (*heading, name.to_ascii_lowercase().as_str()) {
            (None, _) => bail!("`{name:.40}` precedes the first heading, such as [Enhancements]"),
            (Some(Heading::General), "levelset") => self.mod_name = get_custom_value(&["", "default", "original"]),
            (Some(Heading::General), "mods_folder") => self.mods_directory = get_custom_value(&["", "default"]),
            (Some(Heading::Numbered(Section::Skill(_))), _) if self.is_mod_ini => {
                Assignment::from_text(*heading, name, trim_after_number(value))?;
            }
            (_, DISABLE_DEATH_TIMEOUT) => {
                bail!("`{name}` is not an option of SDLPoP; set it in the scenario's `options`")
            }
            _ => self.assignments.extend(Assignment::from_text(*heading, name, trim_after_number(value))?),
        }
        Ok(())
    }

    /// Returns the directory of the mod that `levelset` selects, relative to the directory of this file.
    pub fn get_mod_directory(&self) -> Option<PathBuf> {
        let mods_directory = self.mods_directory.as_deref().unwrap_or("mods").replace('\\', "/");
        self.mod_name.as_ref().filter(|_| !self.is_mod_ini).map(|name| PathBuf::from(mods_directory).join(name))
    }

    /// Returns the text of a `mod.ini` for `rules`. If any fix is enabled it lists all of them, because
    /// SDLPoP enables a fix that is omitted.
    pub fn format_mod_ini(rules: &Rules) -> String {
        let use_fixes = rules.fixes != FixSet::default();
        let mut heading = Heading::Enhancements;
        let mut text = format!("[{heading}]\n{} = {use_fixes}\n", MasterSwitch::Fixes.get_name());
        let is_listed =
            |setting: &Setting| use_fixes && setting.is_fix() || setting.differs_between(rules, &Rules::ORIGINAL);
        for setting in Setting::list_all().filter(|setting| setting.is_sdlpop_option()).filter(is_listed) {
            if std::mem::replace(&mut heading, Heading::from_setting(setting)) != heading {
                _ = writeln!(text, "\n[{heading}]");
            }
            _ = writeln!(
                text,
                "{} = {}",
                setting.get_name(),
                setting.to_json_value(rules).to_string().trim_matches('"')
            );
        }
        text
    }
}

/// Removes the text that follows a leading integer, which SDLPoP ignores: `5 min` becomes `5`.
fn trim_after_number(value: &str) -> &str {
    let unsigned = value.strip_prefix(['-', '+']).unwrap_or(value);
    let hex_digits = unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X"));
    let (digits, radix) = hex_digits.map_or((unsigned, 10), |digits| (digits, 16));
    let rest = digits.trim_start_matches(|character: char| character.is_digit(radix));
    if rest.len() == digits.len() { value } else { &value[..value.len() - rest.len()] }
}

impl Options {
    /// Applies the assignments of `files`: first those of each `SDLPoP.ini`, then those of each `mod.ini`.
    #[must_use]
    pub fn with_ini_files<'a>(self, files: impl IntoIterator<Item = &'a Ini>) -> Self {
        let (mod_files, game_files): (Vec<&Ini>, _) = files.into_iter().partition(|ini| ini.is_mod_ini);
        self.with_assignments(game_files.into_iter().chain(mod_files).flat_map(|ini| &ini.assignments))
    }
}
