//! Reads and writes SDLPoP's `.p1r` replays.

use std::io::Cursor;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use binrw::{BinWrite, binrw};
use popdiff_port::{Ending, Keys, LevelNumber, SavedState};
use sdlpop_sys::MAX_FRAMES;

use super::model::{Levels, Scenario};
use super::simulation::Simulation;
use crate::level::LevelFiles;
use crate::settings::{Options, get_deprecation_number, replay_blocks};
use crate::util::parse_binary;

const MAX_BLOCK_LENGTH: u32 = 4096;

#[binrw]
#[brw(little, magic = b"P1R")]
struct ReplayFile {
    #[br(assert(class == 0, "unsupported replay: the format class is {class}, which is a fork's; expected 0"))]
    class: u16,
    #[br(assert(version >= 101, "unsupported replay: the format version is {version}, expected at least 101"))]
    version: u8,
    #[br(assert(
        deprecation <= 2,
        "unsupported replay: the deprecation number is {deprecation}, expected at most 2 (SDLPoP 1.24)"
    ))]
    deprecation: u8,
    creation_time: i64,
    /// Empty for the original game.
    mod_name: ShortString,
    implementation_name: ShortString,
    state: Block,
    /// Features, enhancements, fixes, general options and the options of each level.
    option_blocks: [Block; 5],
    start_level: i16,
    seed: u32,
    #[bw(calc = moves.len() as u32)]
    #[br(assert(
        frame_count as usize <= MAX_FRAMES,
        "invalid replay: frame count {frame_count} exceeds the maximum of {MAX_FRAMES}"
    ))]
    frame_count: u32,
    #[br(count = frame_count)]
    moves: Vec<u8>,
}

#[binrw]
struct ShortString {
    #[bw(calc = bytes.len() as u8)]
    length: u8,
    #[br(count = length)]
    bytes: Vec<u8>,
}

#[binrw]
struct Block {
    #[bw(calc = bytes.len() as u32)]
    #[br(assert(
        length <= MAX_BLOCK_LENGTH,
        "invalid replay: block length {length} exceeds the maximum of {MAX_BLOCK_LENGTH} bytes"
    ))]
    length: u32,
    #[br(count = length)]
    bytes: Vec<u8>,
}

impl ReplayFile {
    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        parse_binary(bytes, "replay", "P1R")
    }
}

pub(super) fn extract_saved_state(bytes: &[u8]) -> Result<SavedState> {
    Ok(SavedState::from_bytes(&ReplayFile::from_bytes(bytes)?.state.bytes)?)
}

/// Parses a replay. `find_levels` receives the name of the replay's mod, which is empty for the original game,
/// and returns that level set if it exists.
pub(crate) fn parse_replay(
    bytes: &[u8],
    find_levels: impl FnOnce(&str) -> Result<Option<Arc<LevelFiles>>>,
) -> Result<Scenario> {
    let file = ReplayFile::from_bytes(bytes)?;
    let saved = SavedState::from_bytes(&file.state.bytes)?;
    let level = match file.start_level {
        // SDLPoP resets its start level when the game ends, before it saves the replay.
        -1 => saved.get_level_number(),
        number @ 0..=15 => LevelNumber(number as u16),
        number => bail!("invalid replay: the start level is {number}, expected -1 to 15"),
    };
    ensure!(!file.moves.is_empty(), "invalid replay: the frame count is 0, expected at least 1");
    let keys = (1..).zip(&file.moves).map(|(tick, &byte)| match Keys::from_byte(byte) {
        Some(keys) => Ok(keys),
        None => bail!("invalid replay: the move of frame {tick} is {byte:#04x}, which encodes no combination of keys"),
    });
    let mod_name = String::from_utf8_lossy(&file.mod_name.bytes);
    let set = find_levels(&mod_name)?;

    // The `mod.ini` of the replay's own mod overrides the replay, which overrides every other file.
    let inis = set.iter().flat_map(|set| &set.ini_files);
    let (overriding_inis, base_inis): (Vec<_>, Vec<_>) = inis.partition(|ini| ini.is_mod_ini && !mod_name.is_empty());
    let blocks = file.option_blocks.each_ref().map(|block| block.bytes.as_slice());
    let options = replay_blocks::decode_blocks(blocks, Options::default().with_ini_files(base_inis));
    let mut rules = options.context("in the replay's options")?.with_ini_files(overriding_inis).get_rules();
    rules.has_legacy_loose_sound = file.deprecation < 2;
    rules.sprite_sizes = set.as_ref().and_then(|set| set.sprites.intern_table());
    let is_mod_missing = set.is_none() && !mod_name.is_empty();
    let mut scenario = Scenario {
        levels: Levels::Set(set, None),
        level,
        saved: Some(Arc::new(saved)),
        seed: file.seed,
        rules: Arc::new(rules),
        keys: keys.collect::<Result<_>>()?,
    };
    // In real play the death sounds delay the prompt, and so the timeout, by a time that the replay
    // does not store. Its keys prove that the game still ran. Other replays keep the original rules.
    let mut ending = find_ending(&scenario);
    if ending == Some(Ending::DeathTimeout) {
        Arc::make_mut(&mut scenario.rules).disable_death_timeout = true;
        ending = find_ending(&scenario);
    }
    // The saved state contains its level, so the mod is not needed until the game loads one.
    if is_mod_missing && let Some(Ending::MissingLevel(LevelNumber(number @ 0..=15))) = ending {
        bail!(
            "the replay loads level {number} of the mod {mod_name:?}, which was not found. Put the mod in a `mods` \
             directory next to the replay or in SDLPoP's directory, or give it with --levels"
        );
    }
    Ok(scenario)
}

/// Plays `scenario` on the port. Returns `None` if the game is still running after the last key.
fn find_ending(scenario: &Scenario) -> Option<Ending> {
    let mut simulation = Simulation::new(scenario);
    while simulation.next_frame().is_some() {}
    simulation.get_ending()
}

/// Encodes `scenario` as a replay that starts from `saved`. An empty `mod_name` means the original game.
pub(crate) fn encode_replay(scenario: &Scenario, saved: &SavedState, mod_name: &str) -> Vec<u8> {
    let file = ReplayFile {
        class: 0,
        version: 102,
        deprecation: get_deprecation_number(&scenario.rules),
        // A constant time makes the output reproducible.
        creation_time: 0,
        mod_name: ShortString { bytes: mod_name.into() },
        implementation_name: ShortString { bytes: concat!("popdiff ", env!("CARGO_PKG_VERSION")).into() },
        state: Block { bytes: saved.as_bytes().to_vec() },
        option_blocks: replay_blocks::encode_blocks(&scenario.rules).map(|bytes| Block { bytes }),
        start_level: scenario.level.0 as i16,
        seed: scenario.seed,
        moves: scenario.keys.iter().map(|keys| keys.to_byte()).collect(),
    };
    let mut bytes = Cursor::new(Vec::new());
    file.write(&mut bytes).expect("writing to a `Vec` cannot fail");
    bytes.into_inner()
}
