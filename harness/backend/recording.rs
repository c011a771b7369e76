//! Recordings of SDLPoP, which are the reference where it is not installed.
//!
//! A recording is a gzipped trace. Its first line is a header that identifies the scenario.

use std::fmt;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use popdiff_port::{LevelNumber, LevelSet};
use sha2::{Digest, Sha256};

use super::sdlpop::SdlpopEngine;
use crate::engine::{Engine, EngineError};
use crate::frame::{FieldGroup, FieldSet, Frame};
use crate::scenario::{LoadedLevels, Scenario};
use crate::settings::Setting;
use crate::trace::{TraceReader, TraceWriter};
use crate::util::Source;

const FORMAT: &str = "# popdiff recording 1";
/// Follows the version of an SDLPoP that differs from the built-in recordings.
const MODIFIED_SUFFIX: &str = " (modified)";

/// Identifies the SDLPoP and the scenario of a recording.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordingHeader {
    pub version: String,
    scenario_hash: String,
    /// The levels that the run loads.
    level_numbers: Vec<LevelNumber>,
    levels_hash: String,
}

/// What has changed since a scenario was recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Staleness {
    Scenario,
    Level,
}

impl RecordingHeader {
    /// Hashes the parsed scenario, so that formatting and comments have no effect.
    fn new(scenario: &Scenario, version: String, level_numbers: Vec<LevelNumber>) -> Self {
        let Scenario { level, seed, rules, keys, saved, .. } = scenario;
        let mut hash =
            Sha256::new_with_prefix(format!("level {} seed {seed} old {}\n", level.0, rules.has_legacy_loose_sound));
        for setting in Setting::list_changed(rules) {
            hash.update(format!("[{}] {} = {}\n", setting.section, setting.get_name(), setting.get_value(rules)));
        }
        for (name, value) in crate::level::ChangedSprites::from_rules(rules).list_options() {
            hash.update(format!("{name} = {value}\n"));
        }
        hash.update(format!("{} keys\n", keys.len()));
        hash.update(keys.iter().map(|keys| keys.to_byte()).collect::<Vec<_>>());
        hash.update(saved.as_ref().map_or(&[][..], |saved| saved.as_bytes()));
        let levels = level_numbers.iter().filter_map(|&number| scenario.level(number));
        let levels_hash = levels.fold(Sha256::new(), |hash, level| hash.chain_update(level.as_bytes()));
        let format_hash = |hash: Sha256| hex::encode(&hash.finalize()[..12]);
        Self { version, scenario_hash: format_hash(hash), level_numbers, levels_hash: format_hash(levels_hash) }
    }

    fn parse(line: &str) -> Option<Self> {
        let [FORMAT, version, scenario, levels] = *line.trim_end().split("; ").collect::<Vec<_>>() else { return None };
        let (numbers, levels_hash) = levels.strip_prefix("levels ")?.rsplit_once(' ')?;
        let numbers = numbers.split_terminator('+').map(|number| number.parse().ok().map(LevelNumber));
        Some(Self {
            version: version.to_owned(),
            scenario_hash: scenario.strip_prefix("scenario ")?.to_owned(),
            level_numbers: numbers.collect::<Option<_>>()?,
            levels_hash: levels_hash.to_owned(),
        })
    }

    /// Returns `None` if this is the header of `scenario`.
    pub fn find_staleness(&self, scenario: &Scenario) -> Option<Staleness> {
        match Self::new(scenario, String::new(), self.level_numbers.clone()) {
            current if current.scenario_hash != self.scenario_hash => Some(Staleness::Scenario),
            current if current.levels_hash != self.levels_hash => Some(Staleness::Level),
            _ => None,
        }
    }

    /// Whether the recording was made with `--allow-modified-reference`, from an SDLPoP that needed it.
    pub fn is_from_modified_reference(&self) -> bool {
        self.version.ends_with(MODIFIED_SUFFIX)
    }
}

impl fmt::Display for RecordingHeader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { version, scenario_hash, level_numbers, levels_hash } = self;
        let numbers: Vec<_> = level_numbers.iter().map(|number| number.0.to_string()).collect();
        write!(f, "{FORMAT}; {version}; scenario {scenario_hash}; levels {} {levels_hash}", numbers.join("+"))
    }
}

/// A recording, as an engine for its one scenario.
pub struct Recording {
    pub source: Source,
    /// `None` for a trace from another recorder.
    pub header: Option<RecordingHeader>,
    reader: Option<TraceReader<Box<dyn Read + Send>>>,
}

impl Recording {
    /// Returns `None` if `source` does not exist.
    pub fn open(source: Source) -> Result<Option<Self>> {
        if !source.exists() {
            return Ok(None);
        }
        let read_header = || {
            let mut line = String::new();
            BufReader::new(GzDecoder::new(source.open()?).take(1024)).read_line(&mut line)?;
            let parse = || RecordingHeader::parse(&line).context("the header is corrupt, or from a later popdiff");
            line.starts_with('#').then(parse).transpose()
        };
        let header = read_header().with_context(|| format!("the recording {source}"))?;
        Ok(Some(Self { source, header, reader: None }))
    }

    /// Returns `None` unless `source` is a file that `popdiff record` wrote.
    pub fn read_header(source: &Source) -> Option<RecordingHeader> {
        Self::open(source.clone()).ok()??.header
    }

    fn make_error(&self, error: anyhow::Error) -> EngineError {
        EngineError::InvalidInput(error.context(format!("the recording {}", self.source)))
    }
}

impl Engine for Recording {
    fn start(&mut self, _: &Scenario) -> Result<FieldSet, EngineError> {
        let open_reader = || {
            let reader = TraceReader::new(Box::new(GzDecoder::new(self.source.open()?)) as Box<dyn Read + Send>)?;
            let missing = FieldSet::from_group(FieldGroup::Visible)
                .union(FieldSet::from_group(FieldGroup::Tagged))
                .difference(reader.get_fields());
            ensure!(missing.is_empty(), "missing columns {}", missing.list_names().join(", "));
            Ok(reader)
        };
        let reader = open_reader().map_err(|error| self.make_error(error))?;
        Ok(self.reader.insert(reader).get_fields())
    }

    fn advance(&mut self) -> Result<bool, EngineError> {
        self.reader.as_mut().expect("the run has started").advance().map_err(|error| self.make_error(error))
    }

    fn get_frame(&self) -> Frame<'_> {
        self.reader.as_ref().expect("the run has started").get_frame()
    }
}

/// Runs `scenario` on `sdlpop`, and returns its frame count and the bytes of its recording. The recording ends before a
/// failure of SDLPoP that the port predicts. `is_modified` marks the header.
pub fn make_recording(sdlpop: &mut SdlpopEngine, scenario: &Scenario, is_modified: bool) -> Result<(usize, Vec<u8>)> {
    // The header comes first and names the loaded levels, so the rows are buffered in an unnamed file.
    let (mut rows, mut levels) = (BufWriter::new(tempfile::tempfile()?), LoadedLevels::default());
    let mut writer = TraceWriter::new(&mut rows, sdlpop.start(scenario)?)?;
    for tick in 0.. {
        match sdlpop.advance() {
            Ok(true) => {}
            Ok(false) => break,
            Err(EngineError::Failed(_)) if scenario.find_undefined_behavior(tick).is_some() => break,
            Err(error) => return Err(error).with_context(|| format!("at tick {tick}")),
        }
        let frame = sdlpop.get_frame();
        levels.add_frame(scenario, LevelNumber(frame.values.game.current_level));
        writer.write_frame(frame)?;
    }

    let version = format!("{}{}", sdlpop.get_client().get_version(), if is_modified { MODIFIED_SUFFIX } else { "" });
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    writeln!(encoder, "{}", RecordingHeader::new(scenario, version, levels.numbers))?;
    let mut rows = rows.into_inner()?;
    rows.rewind()?;
    io::copy(&mut rows, &mut encoder)?;
    Ok((levels.frame_count, encoder.finish()?))
}
