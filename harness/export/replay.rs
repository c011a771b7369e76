//! Converts a scenario to a replay that an unmodified SDLPoP plays, with a mod for what a replay cannot store.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use popdiff_port::collision::Tagged;
use popdiff_port::{Fix, Game, LevelNumber, LevelSet, Random, SavedState};

use crate::engine::{Engine, Port};
use crate::frame::FieldSet;
use crate::level::{LevelFiles, is_original_level};
use crate::machine::Machine;
use crate::scenario::{LoadedLevels, Scenario, replay};
use crate::settings::{Ini, Section, Setting};
use crate::util::NewFiles;

/// The maximum length of a mod's name in bytes. The name is one component of paths that SDLPoP limits to 255.
const MAX_MOD_NAME_LENGTH: usize = 100;

/// The files of a replay that was verified to produce the same frames as its scenario.
#[derive(Clone, Debug)]
pub struct ReplayExport {
    pub files: NewFiles,
    /// The directory of the mod, if the replay needs one. Its last component is the mod's name.
    pub mod_directory: Option<PathBuf>,
    /// The replay's frame count. It excludes the frame that ends the game and all later ones, because
    /// `prince validate` does not exit after the time limit expires.
    pub frame_count: usize,
    /// Whether the scenario has more keys than the replay.
    pub is_truncated: bool,
}

/// Returns the files of a replay at `path`. Fails if a replay and a mod cannot represent `source`.
pub fn convert_to_replay(source: &Scenario, path: &Path, machine: &Machine) -> Result<ReplayExport> {
    let skills = Setting::list_changed(&source.rules).filter(|setting| matches!(setting.section, Section::Skill(_)));
    let skills: Vec<_> = skills.map(|setting| setting.to_string()).collect();
    ensure!(skills.is_empty(), "neither a replay nor a mod.ini can store {}", skills.join(", "));
    ensure!(source.rules.sprite_sizes.is_none(), "neither a replay nor a mod.ini can store sprite sizes");
    let LoadedLevels { frame_count, numbers: loaded_numbers, .. } = source.list_loaded_levels()?;
    ensure!(frame_count > 0, "the game ends before frame 1, and SDLPoP cannot open an empty replay");
    ensure!(
        !loaded_numbers.contains(&LevelNumber::POTIONS),
        "a replay cannot reproduce level 15, where SDLPoP selects the correct potion from the system clock"
    );

    let is_truncated = frame_count < source.keys.len();
    let scenario = source.truncate(frame_count);
    let (saved, seed) = compute_replay_start(&scenario)?;
    let encode_replay = |mod_name| replay::encode_replay(&Scenario { seed, ..scenario.clone() }, &saved, mod_name);
    let loaded_levels = loaded_numbers.iter().filter_map(|&number| Some((number, source.level(number)?)));
    let known_levels = machine.levels.iter().flat_map(|set| set.iter_levels()).chain(loaded_levels);
    let original_levels = known_levels.filter(|&(number, level)| is_original_level(number, level));
    let original_set = Arc::new(LevelFiles::from_levels(path, original_levels.map(|(number, level)| (number, *level))));

    // SDLPoP applies these two options once, at startup, so only a mod can enable them.
    let needs_mod = source.rules.fixes.contains(Fix::WallBumpTriggersTileBelow) || source.rules.start_in_blind_mode;
    let replay = encode_replay("");
    if !needs_mod && verify_replay(&scenario, &replay, original_set.clone()).is_ok() {
        return Ok(ReplayExport {
            files: NewFiles(vec![(path.to_owned(), replay)]),
            mod_directory: None,
            frame_count,
            is_truncated,
        });
    }

    let mod_name = path.file_stem().and_then(|stem| stem.to_str()).filter(|stem| stem.len() <= MAX_MOD_NAME_LENGTH);
    let mod_name = mod_name.with_context(|| {
        format!("the replay's file name names its mod, and must be at most {MAX_MOD_NAME_LENGTH} bytes of UTF-8")
    })?;
    let get_level = |&number| (number, source.level(number).copied().unwrap_or_else(|| saved.get_level()));
    let archive =
        LevelFiles::from_levels(path, loaded_numbers.iter().chain([&source.level]).map(get_level)).encode_archive();
    let ini_text = Ini::format_mod_ini(&source.rules);
    let mut mod_set = LevelFiles::from_archive(path, &archive)?.with_fallback(Some(&original_set));
    mod_set.ini_files.push(Ini::from_text(&ini_text, true)?);
    let replay = encode_replay(mod_name);
    verify_replay(&scenario, &replay, Arc::new(mod_set))?;

    let mod_directory = path.with_file_name("mods").join(mod_name);
    let files = vec![
        (mod_directory.join("LEVELS.DAT"), archive),
        (mod_directory.join(Ini::MOD_FILE_NAME), ini_text.into_bytes()),
        (path.to_owned(), replay),
    ];
    Ok(ReplayExport { files: NewFiles(files), mod_directory: Some(mod_directory), frame_count, is_truncated })
}

/// Returns the state of `scenario` at tick 0, and the seed that a replay must set during frame 1.
fn compute_replay_start(scenario: &Scenario) -> Result<(SavedState, u32)> {
    if let Some(saved) = &scenario.saved {
        return Ok((SavedState::clone(saved), scenario.seed));
    }
    let game = scenario.create_game(Tagged::default())?;
    let saved = game.save()?;
    let get_random_at_tick_1 = |mut game: Game| game.step(scenario.keys[0], scenario).ok().map(|()| game.world.random);
    let (expected, mut random) = (get_random_at_tick_1(game), game.world.random);
    // Animated tiles advance the generator before the keys are read. The seed is its state after those calls.
    for _ in 0..=u8::MAX {
        let Random(seed) = random;
        let candidate = Scenario { saved: Some(Arc::new(saved.clone())), seed, ..scenario.clone() };
        if get_random_at_tick_1(candidate.create_game(Tagged::default())?) == expected {
            return Ok((saved, seed));
        }
        random.generate_up_to(0);
    }
    bail!("no replay seed gives the same random numbers in frame 1 as `seed` {}", scenario.seed)
}

/// Parses `replay` with the level set `levels`, and compares it with `scenario` in every field of every frame.
fn verify_replay(scenario: &Scenario, replay: &[u8], levels: Arc<LevelFiles>) -> Result<()> {
    let replay = replay::parse_replay(replay, |_| Ok(Some(levels)))?;
    let is_lost = |setting: &Setting| setting.encode_value(&scenario.rules) != setting.encode_value(&replay.rules);
    if let Some(setting) = Setting::list_all().filter(|setting| setting.is_sdlpop_option()).find(is_lost) {
        bail!("the replay cannot store {setting}");
    }
    let [mut scenario_port, mut replay_port] = [(); 2].map(|()| Port::new(Tagged::default()));
    scenario_port.start(scenario)?;
    replay_port.start(&replay)?;
    for tick in 0..=scenario.keys.len() {
        let make_error =
            |part: &str| anyhow!("a replay starts from a saved state, which changes {part} at tick {tick}");
        ensure!(scenario_port.advance()? && replay_port.advance()?, make_error("the end of the game"));
        let (expected, actual) = (scenario_port.get_frame(), replay_port.get_frame());
        ensure!(expected.level == actual.level, make_error("the level"));
        if bytemuck::bytes_of(expected.values) != bytemuck::bytes_of(actual.values) {
            let fields = FieldSet::SDLPOP
                .iter()
                .filter(|field| field.get_bytes(expected.values) != field.get_bytes(actual.values));
            bail!(make_error(&fields.collect::<FieldSet>().list_names().join(", ")));
        }
    }
    Ok(())
}
