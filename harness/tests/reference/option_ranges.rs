//! Options that SDLPoP uses as an index or a loop bound, over their accepted ranges.
//!
//! For each value the port must equal SDLPoP, or predict `Undefined` in the first frame that differs.
//! A test covers the boundary values and a seeded sample. With `POPDIFF_SWEEP_ROUNDS=N` it covers
//! every value from -1 to 255, on N generated levels each.

use std::collections::HashSet;

use libtest_mimic::Trial;
use popdiff::engine::{Engine, Port};
use popdiff::port::collision::{Tagged, Window};
use popdiff::port::{
    DoorLink, Facing, Fix, GuardSpawn, GuardType, Keys, Level, LevelNumber, Place, Random, RoomId, Rules, Side, Start,
    Tile, Undefined,
};
use popdiff::scenario::{Scenario, key_script};
use popdiff::settings::{Section, Setting};

use crate::support::{create_trial, create_trials, get_machine, pass_test};

const LEVEL: LevelNumber = LevelNumber(2);
/// Leaving room 7 to the left sets the checkpoint.
const START_ROOM: RoomId = RoomId(7);
const BOUNDARY_VALUES: [i32; 20] = [-1, 0, 1, 2, 3, 4, 9, 10, 12, 15, 16, 24, 25, 30, 40, 127, 128, 254, 255, 0xFFFF];

/// Changes a generated run so that the game reads particular options.
type Trigger = fn(&mut GeneratedRun);

/// Each trigger, with the names of the options that it makes the game read.
const TRIGGERS: [(Trigger, &str); 13] = [
    (trigger_loose_tiles, "loose_tiles_first_tile loose_tiles_last_tile loose_tiles_room_1 loose_floor_delay"),
    (
        trigger_checkpoint,
        "checkpoint_respawn_room checkpoint_respawn_tilepos checkpoint_clear_tile_room checkpoint_clear_tile_col \
         checkpoint_clear_tile_row",
    ),
    (trigger_skeleton, "skeleton_column skeleton_row skeleton_skill skeleton_trigger_column_1"),
    (trigger_level_edge, "level_edge_hit_tile"),
    (trigger_skeleton_fall, "skeleton_reappear_room skeleton_reappear_row skeleton_reappear_x"),
    (trigger_mirror, "mirror_room mirror_column mirror_row mirror_tile"),
    (trigger_mouse, "mouse_object mouse_start_x mouse_room"),
    (trigger_shadow_steal, "shadow_steal_room"),
    (trigger_shadow_step, "shadow_step_room"),
    (trigger_falling_entry, "falling_entry_room"),
    (trigger_potions_level_exit, "copyprot_level"),
    (trigger_feather_fall, "base_speed fight_speed"),
    (trigger_guard, "guard_type guard_hp level_type entry_pose seamless_exit chomper_speed start_hitp"),
];

pub fn list_trials() -> Vec<Trial> {
    let options = TRIGGERS.into_iter().flat_map(|(trigger, names)| names.split(' ').map(move |name| (trigger, name)));
    let create_trial = |(trigger, name): (Trigger, &'static str)| {
        create_trial(format!("reference::option_ranges::port_matches_sdlpop_for {name}"), move || {
            sweep_option(name, trigger);
            pass_test()
        })
    };
    options
        .map(create_trial)
        .chain(create_trials![port_matches_sdlpop_for_random_options, last_tile_255_hangs_as_predicted: Sdlpop])
        .collect()
}

fn get_full_round_count() -> Option<u32> {
    std::env::var("POPDIFF_SWEEP_ROUNDS").ok().map(|count| count.parse().unwrap())
}

/// Without SDLPoP, this checks that the port does not panic and that the option has an effect.
fn sweep_option(name: &str, trigger: Trigger) {
    let sections = [Section::General, Section::Level(LEVEL.0.into())];
    let setting = sections.into_iter().find_map(|section| Setting::from_name(section, name).ok()).unwrap();
    let full_round_count = get_full_round_count();
    let mut sdlpop =
        get_machine().sdlpop.is_ok().then(|| popdiff::backend::SdlpopEngine::open(&get_machine()).unwrap());
    let (mut failures, mut has_effect) = (Vec::new(), false);
    for round in 0..full_round_count.unwrap_or(4) {
        let mut random = Random(round);
        let values: Vec<i32> = match full_round_count {
            Some(_) => (-1..=255).chain([256, 0x7FFF, 0x8000, 0xFFFF]).collect(),
            None => BOUNDARY_VALUES
                .into_iter()
                .chain((0..6).map(|_| random.generate_up_to(255).into()))
                .chain([7])
                .collect(),
        };
        let mut distinct_runs = HashSet::new();
        for value in values {
            let mut run = GeneratedRun::new(round);
            if setting.set_value(&mut run.rules, value).is_err() {
                continue;
            }
            trigger(&mut run);
            let scenario = run.into_scenario();
            let (expected_frames, defined_prefix) = run_port(&scenario);
            if let (Some(sdlpop), Some(defined_prefix)) = (&mut sdlpop, defined_prefix)
                && let Err(difference) = compare_with_sdlpop(sdlpop, &defined_prefix)
            {
                failures.push(format!("{name} = {value}, round {round}: {difference}"));
            }
            distinct_runs.insert(expected_frames);
        }
        has_effect |= distinct_runs.len() > 1;
    }
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), failures[..failures.len().min(8)].join("\n"));
    assert!(has_effect, "no value of `{name}` changes a run");
}

/// Combines one trigger with random values of any 40 settings.
fn port_matches_sdlpop_for_random_options() {
    let sections = [Section::General, Section::Level(LEVEL.0.into()), Section::Skill(0)];
    let settings: Vec<_> = sections.into_iter().flat_map(Section::list_settings).collect();
    let mut sdlpop =
        get_machine().sdlpop.is_ok().then(|| popdiff::backend::SdlpopEngine::open(&get_machine()).unwrap());
    let (run_count, mut defined_run_count) = (get_full_round_count().unwrap_or(1) * 400, 0);
    for seed in 0..run_count {
        let mut run = GeneratedRun::new(seed);
        for _ in 0..40 {
            let setting = settings[usize::from(run.random.generate_up_to(settings.len() as u8 - 1))];
            let maximum = [1, 3, 31, 255][usize::from(run.random.generate_up_to(3))];
            // A value that the setting rejects leaves it unchanged.
            _ = setting.set_value(&mut run.rules, run.random.generate_up_to(maximum).into());
        }
        TRIGGERS[seed as usize % TRIGGERS.len()].0(&mut run);
        let Some(scenario) = run_port(&run.into_scenario()).1 else { continue };
        defined_run_count += 1;
        if let Some(sdlpop) = &mut sdlpop {
            assert_eq!(compare_with_sdlpop(sdlpop, &scenario), Ok(()), "seed {seed}");
        }
    }
    assert!(defined_run_count > run_count * 3 / 4, "only {defined_run_count} of {run_count} runs have a defined frame");
}

fn last_tile_255_hangs_as_predicted() {
    let mut sdlpop = popdiff::backend::SdlpopEngine::open(&get_machine()).unwrap();
    for (last_tile, expected) in [(254, None), (255, Some(Undefined::InfiniteTileRange))] {
        let mut run = GeneratedRun::new(0);
        // A positive modifier keeps a tile out of the list of animated tiles, which would overflow first.
        RoomId::iter_all().flat_map(Place::iter_room).for_each(|position| run.level.put(position, Tile::Floor, 1));
        run.rules.loose_tiles_last_tile = last_tile;
        trigger_loose_tiles(&mut run);
        let (scenario, mut port) = (run.into_scenario(), Port::new(Tagged::default()));
        port.start(&scenario).unwrap();
        sdlpop.start(&scenario).unwrap();
        assert!(port.advance().unwrap());
        assert_eq!((get_undefined(&port), sdlpop.advance().is_err()), (expected, expected.is_some()));
    }
}

/// Returns the port's frames, and `scenario` truncated before a frame in which SDLPoP would hang.
fn run_port(scenario: &Scenario) -> (Vec<u8>, Option<Scenario>) {
    let mut window = Port::new(Window::default());
    window.start(scenario).unwrap();
    while window.advance().unwrap() {}

    let (mut port, mut frames, mut tick) = (Port::new(Tagged::default()), Vec::new(), 0_usize);
    port.start(scenario).unwrap();
    while port.advance().unwrap() {
        frames.extend_from_slice(bytemuck::bytes_of(port.get_frame().values));
        frames.extend_from_slice(port.get_frame().level.unwrap());
        if get_undefined(&port).is_some_and(Undefined::is_permanent) {
            let truncate = |key_count| Scenario { keys: scenario.keys[..key_count].into(), ..scenario.clone() };
            return (frames, tick.checked_sub(1).map(truncate));
        }
        tick += 1;
    }
    (frames, Some(scenario.clone()))
}

fn get_undefined(port: &Port<Tagged>) -> Option<Undefined> {
    port.get_world().and_then(|world| world.undefined)
}

/// Fails with a description of the first frame that differs, unless the port predicts `Undefined` there.
fn compare_with_sdlpop(sdlpop: &mut impl Engine, scenario: &Scenario) -> Result<(), String> {
    let mut port = Port::new(Tagged::default());
    port.start(scenario).unwrap();
    let fields = sdlpop.start(scenario).unwrap();
    for tick in 0.. {
        let difference = match (sdlpop.advance(), port.advance().unwrap()) {
            (Ok(false), false) => break,
            (Ok(true), true) => {
                let (expected, actual) = (sdlpop.get_frame(), port.get_frame());
                let differing =
                    fields.iter().filter(|field| field.get_bytes(expected.values) != field.get_bytes(actual.values));
                let mut names: Vec<_> = differing.map(|field| field.get_name().to_owned()).collect();
                names.extend((expected.level != actual.level).then(|| "level".to_owned()));
                if names.is_empty() {
                    continue;
                }
                names.join(", ")
            }
            (expected, actual) => format!("SDLPoP returned {expected:?}, the port {actual}"),
        };
        return get_undefined(&port).map(drop).ok_or_else(|| format!("tick {tick}: {difference}"));
    }
    Ok(())
}

/// A scenario under construction. Its level, keys and other options depend only on the seed.
struct GeneratedRun {
    level: Level,
    level_number: LevelNumber,
    rules: Rules,
    /// The keys that precede the random ones.
    key_prefix: &'static str,
    random: Random,
}

impl GeneratedRun {
    /// Fills all rooms with random tiles and links them as a torus, with some links missing if `seed` is odd.
    fn new(seed: u32) -> Self {
        use Tile::*;
        const TILES: [Tile; 16] = [
            Floor, Floor, Floor, Floor, Floor, Loose, Loose, Loose, Empty, Empty, Wall, Gate, Spikes, Chomper, Opener,
            Torch,
        ];
        let (mut level, mut random) = (Level::empty(), Random(seed));
        for room in RoomId::iter_all() {
            for position in Place::iter_room(room) {
                level.put(position, TILES[usize::from(random.generate_up_to(15))], 0);
            }
            for (side, step) in Side::ALL.into_iter().zip([23, 1, 19, 5]) {
                if seed.is_multiple_of(2) || random.generate_up_to(3) != 0 {
                    level.set_neighbor(room, side, RoomId((room.0 - 1 + step) % 24 + 1));
                }
            }
        }
        for col in 0..5 {
            level.put(Place::at(START_ROOM, 1, col), Floor, 0);
        }
        level.set_start(Start { place: Place::at(START_ROOM, 1, 2), facing: Facing::LEFT });
        let rules = Rules { start_in_blind_mode: seed % 4 == 3, ..Rules::ORIGINAL };
        Self { level, level_number: LEVEL, rules, key_prefix: ".", random }
    }

    /// Links the left side of the start room to `room`, and makes the kid run there.
    fn enter_room(&mut self, room: RoomId) {
        self.level.set_neighbor(START_ROOM, Side::Left, room);
        if room.is_valid() {
            self.level.put(Place::at(room, 1, 9), Tile::Floor, 0);
        }
        self.key_prefix = "L*30";
    }

    /// Puts a button that opens a level door under the kid, and waits until the door is open.
    fn open_level_door(&mut self) {
        let door = Place::at(RoomId(12), 1, 4);
        self.level.put(door, Tile::Door, 0);
        self.level.put(Place::at(START_ROOM, 1, 2), Tile::Opener, 1);
        self.level.set_door_link(1, DoorLink { target: door, is_last: true });
        self.key_prefix = ".*55";
    }

    fn add_guard(&mut self, row: u8, col: u8) {
        let index = Place::at(START_ROOM, row, col).index;
        let guard = GuardSpawn { index, direction: Facing::LEFT, ..self.level.get_guard_spawn(START_ROOM) };
        self.level.set_guard_spawn(START_ROOM, guard);
    }

    fn into_scenario(mut self) -> Scenario {
        const MOVES: [&str; 10] = [".", "L", "R", "L", "R", "U", "D", "S", "LU", "RU"];
        let mut keys: Vec<Keys> = key_script::parse_keys(self.key_prefix).unwrap();
        for _ in 0..16 {
            let held_keys = key_script::parse_keys(MOVES[usize::from(self.random.generate_up_to(9))]).unwrap();
            keys.extend(held_keys.repeat(1 + usize::from(self.random.generate_up_to(15))));
        }
        Scenario { rules: self.rules.into(), ..Scenario::from_level(self.level, self.level_number, keys) }
    }
}

fn trigger_loose_tiles(run: &mut GeneratedRun) {
    let (rules, original) = (&mut run.rules, Rules::ORIGINAL);
    (rules.loose_tiles_level, rules.loose_tiles_room_2) = (LEVEL, START_ROOM);
    // A range of more than 30 tiles overflows the list of animated tiles, so the other bound follows.
    if rules.loose_tiles_first_tile != original.loose_tiles_first_tile {
        rules.loose_tiles_last_tile = rules.loose_tiles_first_tile.saturating_add(5);
    } else {
        rules.loose_tiles_first_tile = rules.loose_tiles_last_tile.saturating_sub(5);
    }
    run.enter_room(run.rules.loose_tiles_room_1);
}

fn trigger_checkpoint(run: &mut GeneratedRun) {
    run.rules.checkpoint_level = LEVEL;
    run.enter_room(RoomId(6));
    run.key_prefix = "L*30 !";
}

fn trigger_skeleton(run: &mut GeneratedRun) {
    let rules = &mut run.rules;
    (rules.skeleton_level, rules.skeleton_room, rules.skeleton_require_open_level_door) = (LEVEL, START_ROOM, false);
    rules.levels[usize::from(LEVEL.0)].guard_type = Some(GuardType::Skeleton);
    let position = run.level.resolve_position(START_ROOM, rules.skeleton_column.into(), rules.skeleton_row.into());
    if position.room.is_valid() {
        run.level.put(position, Tile::Skeleton, 0);
    }
    run.key_prefix = "L*6 R*8";
}

fn trigger_level_edge(run: &mut GeneratedRun) {
    run.enter_room(RoomId::NONE);
    run.level.set_neighbor(START_ROOM, Side::Down, RoomId::NONE);
    run.level.set_neighbor(START_ROOM, Side::Up, RoomId::NONE);
    run.key_prefix = "L*8";
}

fn trigger_skeleton_fall(run: &mut GeneratedRun) {
    run.rules.levels[usize::from(LEVEL.0)].guard_type = Some(GuardType::Skeleton);
    run.level.set_neighbor(START_ROOM, Side::Down, run.rules.skeleton_reappear_room);
    for col in 5..10 {
        run.level.put(Place::at(START_ROOM, 2, col), Tile::Empty, 0);
    }
    run.add_guard(2, 7);
    run.enter_room(run.rules.skeleton_reappear_room);
    run.key_prefix = ".*20 L*30";
}

fn trigger_mirror(run: &mut GeneratedRun) {
    run.rules.mirror_level = LEVEL;
    if run.rules.mirror_tile != Tile::Mirror {
        (run.rules.mirror_room, run.rules.mirror_row, run.rules.mirror_column) = (START_ROOM, 1, 1);
    }
    run.open_level_door();
}

fn trigger_mouse(run: &mut GeneratedRun) {
    (run.rules.mouse_level, run.rules.mouse_delay) = (LEVEL, 5);
    if run.rules.mouse_room == Rules::ORIGINAL.mouse_room {
        run.rules.mouse_room = START_ROOM;
    }
    run.open_level_door();
}

fn trigger_shadow_steal(run: &mut GeneratedRun) {
    let room = run.rules.shadow_steal_room;
    run.rules.shadow_steal_level = LEVEL;
    if room.is_valid() {
        run.level.put(Place::at(room, 0, 3), Tile::Potion, 1);
        run.level.put(Place::at(room, 0, 1), Tile::Gate, 1);
    }
    run.enter_room(room);
}

fn trigger_shadow_step(run: &mut GeneratedRun) {
    run.rules.shadow_step_level = LEVEL;
    run.enter_room(run.rules.shadow_step_room);
}

fn trigger_falling_entry(run: &mut GeneratedRun) {
    run.rules.falling_entry_level = LEVEL;
    run.level.set_start(Start { place: Place::at(run.rules.falling_entry_room, 0, 2), facing: Facing::LEFT });
}

fn trigger_potions_level_exit(run: &mut GeneratedRun) {
    (run.level_number, run.rules.enable_copyprot) = (LevelNumber::POTIONS, true);
    run.rules.levels[usize::from(LevelNumber::POTIONS.0)].seamless_exit = Some(RoomId(6));
    run.enter_room(RoomId(6));
}

fn trigger_feather_fall(run: &mut GeneratedRun) {
    const FEATHER_POTION: u8 = 3;
    run.rules.fixes.set_enabled(Fix::QuicksaveDuringFeather, true);
    run.level.put(Place::at(START_ROOM, 1, 1), Tile::Potion, FEATHER_POTION);
    for col in 5..10 {
        run.level.put(Place::at(START_ROOM, 1, col), Tile::Floor, 0);
    }
    run.add_guard(1, 9);
    run.level.put(Place::at(START_ROOM, 1, 5), Tile::Gate, 0);
    run.level.put(Place::at(START_ROOM, 1, 3), Tile::Opener, 1);
    run.level.set_door_link(1, DoorLink { target: Place::at(START_ROOM, 1, 5), is_last: true });
    run.key_prefix = ".*12 S*12 .*45 R*9 .*60";
}

fn trigger_guard(run: &mut GeneratedRun) {
    run.level.put(Place::at(START_ROOM, 1, 0), Tile::Chomper, 0);
    run.level.put(Place::at(START_ROOM, 1, 1), Tile::Loose, 0);
    run.level.put(Place::at(START_ROOM, 1, 2), Tile::Loose, 0);
    run.add_guard(1, 4);
}
