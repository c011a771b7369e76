//! Encodes and decodes the lines that popdiff and a subject's process exchange. `docs/porting.md` specifies them.

use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use popdiff_port::{Facing, Keys, Level, LevelNumber, LevelSet, Rules, Start};

use crate::engine::{Feature, FeatureSet};
use crate::frame::collision::validate_fields;
use crate::level::ChangedSprites;
use crate::scenario::Scenario;
use crate::settings::{Section, Setting};
use crate::trace::RowParser;
use crate::util::parse_value_enum;

/// The first line of each side.
pub const VERSION_LINE: &str = "popdiff 1";
/// The handshake line by which a library worker declares a collision history. It then accepts `resync END_TICK` lines.
pub const HISTORY_LINE: &str = "popdiff-history";
/// The name of the option for a replay's deprecation number.
const DEPRECATION_OPTION: &str = "deprecation_number";

/// Levels by their number.
pub type LevelTable = [Option<Level>; LevelNumber::COUNT];

/// Splits `line` at spaces, tabs and commas.
pub fn split_words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', ',']).filter(|word| !word.is_empty())
}

/// Quotes the start of `line` for an error message.
pub fn quote_line(line: &str) -> String {
    let start = &line[..line.floor_char_boundary(80)];
    format!("`{start}{}`", if start.len() < line.len() { "…" } else { "" })
}

/// What a subject declares in its first lines.
pub struct Handshake {
    pub row_parser: RowParser,
    pub missing_features: FeatureSet,
    pub is_history: bool,
}

impl Handshake {
    /// Parses the lines that `read_line` returns, up to `ready`.
    pub fn parse(mut read_line: impl FnMut() -> Result<String>) -> Result<Self> {
        let first_line = read_line()?;
        let first_line = first_line.trim_start_matches('\u{FEFF}');
        ensure!(
            split_words(first_line).eq(split_words(VERSION_LINE)),
            "protocol error: expected the first line `{VERSION_LINE}`, got {}",
            quote_line(first_line)
        );
        let (mut row_parser, mut missing_features, mut is_history) = (None, None, false);
        loop {
            let line = read_line()?;
            let mut words = split_words(&line);
            match words.next() {
                Some("fields") if row_parser.is_none() => row_parser = Some(RowParser::new(words)?),
                Some("lacks") if missing_features.is_none() => {
                    let features = words.map(|name| parse_value_enum::<Feature>("feature", name));
                    missing_features = Some(features.collect::<Result<_>>()?);
                }
                Some("error") => bail!("{}", line.trim_prefix("error").trim()),
                Some(HISTORY_LINE) => is_history = true,
                Some("ready") => break,
                _ => bail!(
                    "protocol error: expected one `fields` line, one `lacks` line or `ready`, got {}",
                    quote_line(&line)
                ),
            }
        }
        let row_parser = row_parser.context("protocol error: `ready` before `fields`")?;
        validate_fields(row_parser.get_fields())?;
        Ok(Self { row_parser, missing_features: missing_features.unwrap_or_default(), is_history })
    }
}

/// Formats the name of `setting` as one word, such as `fix_two_coll_bug` or `level.3.guard_hp`.
fn format_option_name(setting: Setting) -> String {
    match setting.section {
        Section::General => setting.get_name().to_owned(),
        section => format!("{}.{}", section.to_string().to_lowercase().replace(' ', "."), setting.get_name()),
    }
}

/// Lists the name and the value of each setting of `rules` that differs from its default.
pub fn list_options(rules: &Rules) -> Vec<(String, i32)> {
    if *rules == Rules::ORIGINAL {
        return Vec::new();
    }
    let options = Setting::list_changed(rules).map(|setting| (format_option_name(setting), setting.get_value(rules)));
    let sprites = ChangedSprites::from_rules(rules);
    let options = options.chain(sprites.list_options());
    options.chain(rules.has_legacy_loose_sound.then(|| (DEPRECATION_OPTION.to_owned(), 1))).collect()
}

/// Formats the `option` lines and the `start` line of `scenario`.
pub fn format_start_lines(scenario: &Scenario) -> String {
    let mut lines = String::new();
    for (name, value) in list_options(&scenario.rules) {
        _ = writeln!(lines, "option {name} {value}");
    }
    let default_start = Start { place: Default::default(), facing: Facing::RIGHT };
    let Start { place: position, facing } = scenario.level(scenario.level).map_or(default_start, Level::get_start);
    let (room, row, column) = (position.room.0, position.get_row(), position.get_column());
    let facing = if facing == Facing::RIGHT { "right" } else { "left" };
    _ = writeln!(lines, "start {} {} {room} {row} {column} {facing}", scenario.level.0, scenario.seed);
    lines
}

/// Encodes all lines of a run. Levels that are in `sent_levels` are omitted, and the others are added to it.
pub fn encode_request(scenario: &Scenario, sent_levels: &mut LevelTable) -> Vec<u8> {
    let mut lines = Vec::new();
    let mut write_line = |prefix: &str, bytes: &[u8]| {
        lines.extend(prefix.bytes());
        let start = lines.len();
        lines.resize(start + 2 * bytes.len(), 0);
        hex::encode_to_slice(bytes, &mut lines[start..]).expect("the slice has two digits for each byte");
        lines.push(b'\n');
    };
    let levels: Vec<_> =
        (0..sent_levels.len()).map(|number| (number, scenario.level(LevelNumber(number as u16)))).collect();
    for group in levels.chunk_by(|(_, a), (_, b)| a.map(std::ptr::from_ref) == b.map(std::ptr::from_ref)) {
        let ((first, level), (last, _)) = (group[0], group[group.len() - 1]);
        if sent_levels[first..=last].iter().any(|sent| sent.as_ref() != level) {
            sent_levels[first..=last].fill(level.copied());
            write_line(&format!("level {first} {last} "), level.map_or(&[], |level| level.as_bytes()));
        }
    }
    if let Some(saved) = &scenario.saved {
        write_line("state ", saved.as_bytes());
    }
    let keys: Vec<_> = scenario.keys.iter().map(|keys| keys.to_byte()).collect();
    write_line(&(format_start_lines(scenario) + "keys "), &keys);
    lines
}

/// A run, decoded from the lines of [`encode_request`].
#[derive(Default)]
pub struct Request {
    pub levels: LevelTable,
    pub options: Vec<(String, i32)>,
    /// The saved state, or empty.
    pub state: Vec<u8>,
    pub level: LevelNumber,
    pub seed: u32,
    pub keys: Vec<Keys>,
    /// See [`Engine::resynchronize_until`](crate::engine::Engine::resynchronize_until).
    pub resync_end_tick: u32,
}

impl Request {
    /// Applies one line. Returns `true` if it is the last line of the request.
    pub fn apply_line(&mut self, line: &str) -> Result<bool> {
        let mut words = line.trim_end().splitn(4, ' ');
        let mut next_word = || words.next().unwrap_or_default();
        match next_word() {
            "level" => {
                let numbers = next_word().parse::<usize>()?..=next_word().parse()?;
                self.levels[numbers].fill(Level::from_bytes(&decode_hex(next_word())));
            }
            "option" => self.options.push((next_word().to_owned(), next_word().parse()?)),
            "resync" => self.resync_end_tick = next_word().parse()?,
            "state" => self.state = decode_hex(next_word()),
            "start" => (self.level, self.seed) = (LevelNumber(next_word().parse()?), next_word().parse()?),
            "keys" => {
                self.keys = decode_hex(next_word()).into_iter().filter_map(Keys::from_byte).collect();
                return Ok(true);
            }
            _ => {}
        }
        Ok(false)
    }

    pub fn parse_rules(&self) -> Result<Rules> {
        let sprite_sizes = ChangedSprites::from_options(&self.options)?.intern_table();
        let mut rules = Rules { sprite_sizes, ..Rules::ORIGINAL };
        for (name, value) in &self.options {
            match Setting::list_all()
                .find(|&setting| name.ends_with(setting.get_name()) && format_option_name(setting) == *name)
            {
                Some(setting) => setting.set_value(&mut rules, *value)?,
                None => rules.has_legacy_loose_sound |= name == DEPRECATION_OPTION,
            }
        }
        Ok(rules)
    }
}

/// Decodes the output of [`encode_request`] without validation, which would take longer than the run.
fn decode_hex(digits: &str) -> Vec<u8> {
    let decode_digit = |digit: u8| (digit & 0x0F) + 9 * (digit >> 6);
    digits.as_bytes().as_chunks().0.iter().map(|&[high, low]| decode_digit(high) << 4 | decode_digit(low)).collect()
}
