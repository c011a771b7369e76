//! One setting: its name, its value in [`Rules`], and the text and bytes that represent a value.

use std::fmt;
use std::ops::Range;

use anyhow::{Error, Result, anyhow};
use bytemuck::Zeroable;
use popdiff_port::{Fix, Rules};
use sdlpop_sys::Settings;
use serde_json::Value;

use super::table::{DISABLE_DEATH_TIMEOUT, Descriptor, GENERAL, PER_LEVEL, PER_SKILL};

const TILE_NAMES: &str = "empty floor spike pillar gate stuck closer doortop_with_floor bigpillar_bottom \
    bigpillar_top potion loose doortop mirror debris opener level_door_left level_door_right chomper torch wall \
    skeleton sword balcony_left balcony_right lattice_pillar lattice_down lattice_small lattice_left lattice_right \
    torch_with_debris";

/// The scope of a setting. Its `Display` text is part of the hash in every recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    /// The whole game.
    General,
    /// `[Level N]`
    Level(usize),
    /// `[Skill N]`
    Skill(usize),
}

impl Section {
    /// Parses a numbered heading such as `Level 3`, in any letter case.
    pub fn from_heading(heading: &str) -> Option<Self> {
        let (kind, number) = heading.trim().split_once(' ')?;
        let normalized = format!("{kind} {}", number.trim().parse::<u8>().ok()?);
        Self::list_all().find(|section| section.to_string().eq_ignore_ascii_case(&normalized))
    }

    pub fn list_all() -> impl Iterator<Item = Self> {
        let levels = (0..Rules::ORIGINAL.levels.len()).map(Self::Level);
        [Self::General].into_iter().chain(levels).chain((0..Rules::ORIGINAL.skills.len()).map(Self::Skill))
    }

    pub fn list_settings(self) -> impl Iterator<Item = Setting> {
        let descriptors = match self {
            Self::General => GENERAL,
            Self::Level(_) => PER_LEVEL,
            Self::Skill(_) => PER_SKILL,
        };
        descriptors.iter().map(move |descriptor| Setting { section: self, descriptor })
    }

    /// Returns the index into the per-level or per-skill arrays, or 0 for `General`.
    fn get_index(self) -> usize {
        match self {
            Self::General => 0,
            Self::Level(index) | Self::Skill(index) => index,
        }
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::General => f.write_str("General"),
            Self::Level(number) => write!(f, "Level {number}"),
            Self::Skill(number) => write!(f, "Skill {number}"),
        }
    }
}

/// A setting that affects the game's logic.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub section: Section,
    descriptor: &'static Descriptor,
}

impl Setting {
    /// Returns every setting. The hash in every recording depends on their order.
    pub fn list_all() -> impl Iterator<Item = Self> {
        Section::list_all().flat_map(Section::list_settings)
    }

    /// Returns the settings in which `rules` differ from [`Rules::ORIGINAL`].
    pub fn list_changed(rules: &Rules) -> impl Iterator<Item = Self> {
        Self::list_all().filter(|setting| setting.differs_between(rules, &Rules::ORIGINAL))
    }

    /// Finds `name` in `section`, in any letter case.
    pub fn from_name(section: Section, name: &str) -> Result<Self> {
        let setting = section.list_settings().find(|setting| setting.get_name().eq_ignore_ascii_case(name));
        setting.ok_or_else(|| {
            crate::util::make_unknown_name_error("option", name, section.list_settings().map(Self::get_name))
        })
    }

    /// Returns the name in `SDLPoP.ini`.
    pub fn get_name(self) -> &'static str {
        self.descriptor.name
    }

    /// Whether the values are `true` and `false`, rather than numbers.
    pub fn is_boolean(self) -> bool {
        self.list_value_names().next().is_none() && !self.accepts_value(-1) && !self.accepts_value(2)
    }

    /// Whether this is one of SDLPoP's fixes and enhancements.
    pub fn is_fix(self) -> bool {
        Fix::ALL.iter().any(|fix| fix.get_name() == self.get_name())
    }

    /// Whether SDLPoP has this option. If not, no `.ini` file or replay block stores it.
    pub fn is_sdlpop_option(self) -> bool {
        self.get_name() != DISABLE_DEATH_TIMEOUT
    }

    pub fn get_value(self, rules: &Rules) -> i32 {
        (self.descriptor.get_value)(rules, self.section.get_index())
    }

    /// Fails, and leaves `rules` unchanged, if the setting does not accept `value`.
    pub fn set_value(self, rules: &mut Rules, value: i32) -> Result<()> {
        self.try_set_value(rules, value).ok_or_else(|| self.make_value_error(&value.to_string(), ""))
    }

    pub(crate) fn differs_between(self, rules: &Rules, other_rules: &Rules) -> bool {
        self.get_value(rules) != self.get_value(other_rules)
    }

    fn try_set_value(self, rules: &mut Rules, value: i32) -> Option<()> {
        let fits_storage = self.get_size() == 2 || (-0x80..=0xFF).contains(&value);
        // SDLPoP has sprites for two level types. For a third, it reads beyond its table of file names.
        let has_sprites = self.get_name() != "level_type" || value < 2;
        (fits_storage && has_sprites).then(|| (self.descriptor.set_value)(rules, self.section.get_index(), value))?
    }

    fn accepts_value(self, value: i32) -> bool {
        self.try_set_value(&mut { Rules::ORIGINAL }, value).is_some()
    }
}

/// The representation in SDLPoP's memory and in a replay.
impl Setting {
    /// Returns the size of the value in bytes.
    pub fn get_size(self) -> usize {
        self.descriptor.size
    }

    /// Returns the value in `rules` as little-endian bytes.
    pub(crate) fn encode_value(self, rules: &Rules) -> Vec<u8> {
        self.get_value(rules).to_le_bytes()[..self.get_size()].to_vec()
    }

    /// Sets the value in `rules` from little-endian `bytes`.
    pub fn set_from_bytes(self, rules: &mut Rules, bytes: &[u8]) -> Result<()> {
        self.set_value(rules, self.decode_value(bytes))
    }

    pub(super) fn decode_value(self, bytes: &[u8]) -> i32 {
        match (bytes, self.descriptor.is_signed) {
            (&[byte], true) => byte.cast_signed().into(),
            (&[low, high], true) => i16::from_le_bytes([low, high]).into(),
            _ => bytes.iter().rev().fold(0, |value, &byte| value << 8 | i32::from(byte)),
        }
    }

    /// Converts `value` to the type of SDLPoP's variable, in which 255 and -1 may be equal. Returns `None` if
    /// `value` fits neither the signed nor the unsigned type of that size.
    fn cast_to_storage(self, value: i32) -> Option<i32> {
        let value_count = 1 << (8 * self.get_size());
        let bytes = &value.to_le_bytes()[..self.get_size()];
        (-value_count / 2..value_count).contains(&value).then(|| self.decode_value(bytes))
    }

    /// Returns the position of the value in [`Settings`].
    fn get_byte_range(self) -> Range<usize> {
        let start = self.descriptor.offset + self.section.get_index() * self.get_size();
        start..start + self.get_size()
    }
}

/// The representation in `.ini` files and scenarios.
impl Setting {
    pub(super) fn parse_value(self, text: &str) -> Result<i32> {
        let value = if self.is_boolean() {
            parse_bool(text).map(i32::from)
        } else {
            let named_value = self.list_value_names().find(|(name, _)| name.eq_ignore_ascii_case(text));
            named_value.map(|(_, value)| value).or_else(|| self.cast_to_storage(parse_c_integer(text)?))
        };
        value.filter(|&value| self.accepts_value(value)).ok_or_else(|| {
            let is_octal = text.len() > 1 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit());
            self.make_value_error(
                text,
                if is_octal { "; SDLPoP reads a number that starts with 0 as octal" } else { "" },
            )
        })
    }

    /// Returns the value in `rules`: its name if it has one, otherwise a boolean or a number.
    pub(crate) fn to_json_value(self, rules: &Rules) -> Value {
        let value = self.get_value(rules);
        match self.list_value_names().find(|&(_, named_value)| named_value == value) {
            Some((name, _)) => name.into(),
            None if self.is_boolean() => (value != 0).into(),
            None => value.into(),
        }
    }

    /// Returns each value that has a name, with that name.
    fn list_value_names(self) -> impl Iterator<Item = (&'static str, i32)> {
        let (names, first_value) = match self.get_name() {
            "level_edge_hit_tile" | "mirror_tile" => (TILE_NAMES, 0),
            "level_type" => ("dungeon palace", 0),
            "guard_type" => ("none guard fat skel vizier shadow", -1),
            "entry_pose" => ("turning falling running", 0),
            name if name.ends_with("_row") => ("top middle bottom", 0),
            name if name.ends_with("_dir") => ("left right", -1),
            name if name.ends_with("_level") => ("never", 16),
            _ => ("", 0),
        };
        names.split_whitespace().zip(first_value..)
    }

    fn make_value_error(self, text: &str, hint: &str) -> Error {
        anyhow!("`{}` is `{text:.40}`, expected {}{hint}", self.get_name(), self.describe_accepted_values())
    }

    fn describe_accepted_values(self) -> String {
        if self.is_boolean() {
            return "true or false".to_owned();
        }
        let values: Vec<_> = (-1..1 << (8 * self.get_size())).filter(|&value| self.accepts_value(value)).collect();
        let ranges = values.chunk_by(|value, next| value + 1 == *next).map(|range| match range {
            [first, .., last] => format!("{first} to {last}"),
            _ => range[0].to_string(),
        });
        self.list_value_names().map(|(name, _)| name.to_owned()).chain(ranges).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.section {
            Section::General => write!(f, "`{}`", self.get_name()),
            section => write!(f, "`{}` of [{section}]", self.get_name()),
        }
    }
}

/// Parses `true` or `false`, in any letter case.
pub(super) fn parse_bool(text: &str) -> Option<bool> {
    text.to_ascii_lowercase().parse().ok()
}

/// Parses an integer with C's prefixes: `0x10` is 16, and `010` is 8. The magnitude must fit in 16 bits.
fn parse_c_integer(text: &str) -> Option<i32> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', ..] => (8, digits),
        _ => (10, digits),
    };
    Some(sign * i32::from(u16::from_str_radix(digits, radix).ok()?))
}

/// Converts `rules` to SDLPoP's memory layout.
pub fn to_sdlpop_settings(rules: &Rules) -> Settings {
    let mut settings = Settings { deprecation: get_deprecation_number(rules), ..Settings::zeroed() };
    for setting in Setting::list_all() {
        let bytes = &setting.get_value(rules).to_le_bytes()[..setting.get_size()];
        bytemuck::bytes_of_mut(&mut settings)[setting.get_byte_range()].copy_from_slice(bytes);
    }
    settings
}

/// Returns the deprecation number of a replay that is played under `rules`.
pub(crate) fn get_deprecation_number(rules: &Rules) -> u8 {
    if rules.has_legacy_loose_sound { 1 } else { 2 }
}
