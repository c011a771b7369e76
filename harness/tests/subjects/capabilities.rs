//! Ports that lack features, and ports in Rust.

use libtest_mimic::Trial;
use popdiff::check::{Check, Report, Status};
use popdiff::engine::{Feature, FeatureSet, Getter, Playable, find_first_use, restrict_scenario};
use popdiff::fuzz::{Campaign, Shard};
use popdiff::level::parse_level_text;
use popdiff::port::collision::Tagged;
use popdiff::port::{Game, GuardSpawn, Keys, Level, LevelSet, Place, RoomId, Tile};
use popdiff::scenario::Scenario;
use popdiff::scenario::key_script::parse_keys;
use popdiff::{Case, Machine};

use super::{GATE_SCENARIO, format_level, join_rows, select_columns};
use crate::support::{Sandbox, create_trials};

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        run_stops_before_missing_feature,
        first_use_of_each_feature_is_found,
        restricted_scenarios_use_no_missing_feature,
        playable_is_checked,
        playable_is_fuzzed,
    ]
}

fn run_stops_before_missing_feature() {
    let sandbox = Sandbox::new();
    let mut rows = select_columns(&sandbox.run(&format!("trace {GATE_SCENARIO}")).stdout, &["drawn_room", "Kid.x"]);
    let exit_tick = rows.iter().position(|row| row[0] == "2").unwrap() - 1;
    let check_rows = |rows: &[Vec<String>], missing_features: &str| {
        sandbox.write("subject.csv", join_rows(rows, ","));
        sandbox.run(&format!("check {GATE_SCENARIO} --subject trace:subject.csv --lacks {missing_features}"))
    };
    let output = check_rows(&rows[..=exit_tick], "rooms,guards")
        .assert_output(0, &format!("ok: {} frames compared", exit_tick - 1));
    output
        .assert_output(0, &format!("1 at rooms ({} frames left)", 51 - exit_tick))
        .assert_output(0, "needs guards, rooms");
    check_rows(&rows[..=exit_tick], "guards").assert_output(1, &format!("differs at tick {exit_tick}"));
    check_rows(&rows, "gates").assert_output(2, "lacks gates");
    rows[exit_tick][1] = "0".to_owned();
    check_rows(&rows, "rooms").assert_output(1, &format!("differs at tick {}", exit_tick - 1));
}

/// Creates a scenario in which the kid runs into room 2, and the level restarts at tick 61.
fn create_scenario(edit_level: impl FnOnce(&mut Level)) -> Scenario {
    let mut numbered_level = parse_level_text(&format_level("_________#")).unwrap();
    edit_level(&mut numbered_level.level);
    Scenario::from_level(numbered_level.level, numbered_level.number, parse_keys("R*60 ! .*5").unwrap())
}

fn create_tile_scenario(tile: Tile) -> Scenario {
    create_scenario(|level| level.put(Place::at(RoomId(2), 1, 7), tile, 0))
}

fn create_guard_scenario() -> Scenario {
    let create_spawn = |level: &Level| GuardSpawn { index: 18, ..level.get_guard_spawn(RoomId(2)) };
    create_scenario(|level| level.set_guard_spawn(RoomId(2), create_spawn(level)))
}

fn first_use_of_each_feature_is_found() {
    let find_first_tick =
        |feature, scenario: &Scenario| find_first_use(FeatureSet::only(feature), scenario).map(|it| it.tick);
    let plain_scenario = create_scenario(|_| {});
    let exit_tick = find_first_tick(Feature::Rooms, &plain_scenario).unwrap();
    assert!((10..30).contains(&exit_tick));
    assert_eq!(find_first_tick(Feature::Restarts, &plain_scenario), Some(61));
    assert_eq!(find_first_tick(Feature::Guards, &create_guard_scenario()), Some(exit_tick));
    assert_eq!(find_first_tick(Feature::Chompers, &create_tile_scenario(Tile::Chomper)), Some(exit_tick));
    assert!(find_first_tick(Feature::Falls, &create_tile_scenario(Tile::Empty)).unwrap() > exit_tick);
    assert!(find_first_tick(Feature::Deaths, &create_guard_scenario()).unwrap() > exit_tick);
    let gate_at_seam = create_scenario(|level| level.put(Place::at(RoomId(2), 1, 0), Tile::Gate, 0));
    assert!(find_first_tick(Feature::Gates, &gate_at_seam).unwrap() < exit_tick - 3);
    assert_eq!(find_first_use(FeatureSet::all() - Feature::Rooms - Feature::Restarts, &plain_scenario), None);
}

fn restricted_scenarios_use_no_missing_feature() {
    let missing_features = FeatureSet::from_iter([Feature::Guards, Feature::Chompers, Feature::Restarts]);
    for scenario in [create_guard_scenario(), create_tile_scenario(Tile::Chomper)] {
        let restricted = restrict_scenario(missing_features, scenario.clone()).unwrap();
        assert_eq!((restricted.keys.len(), find_first_use(missing_features, &restricted)), (66, None));
        assert_ne!(restricted.level(restricted.level), scenario.level(scenario.level));
    }
    let rooms = FeatureSet::from_iter([Feature::Rooms]);
    let exit_tick = find_first_use(rooms, &create_guard_scenario()).unwrap().tick;
    assert_eq!(restrict_scenario(rooms, create_guard_scenario()).unwrap().keys.len(), exit_tick as usize - 1);
}

/// The port as a `Playable`. `Kid.x` is wrong from `DEFECT_TICK` on, and `step` panics at `PANIC_TICK`.
struct FaultyGame<const DEFECT_TICK: u32, const PANIC_TICK: u32> {
    game: Game,
    scenario: Scenario,
    tick: u32,
}

impl<const DEFECT_TICK: u32, const PANIC_TICK: u32> Playable for FaultyGame<DEFECT_TICK, PANIC_TICK> {
    const NUMBERS: &[Getter<Self, i64>] =
        &[("Kid.x", |it| i64::from(it.game.world.prince.x) + i64::from(it.tick >= DEFECT_TICK))];
    const ARRAYS: &[Getter<Self, Vec<u8>>] =
        &[("prev_coll_flags", |it| it.game.history.previous.get_flags().map(|flags| flags.0).to_vec())];

    fn start(scenario: &Scenario) -> Self {
        Self { game: scenario.create_game(Tagged::default()).unwrap(), scenario: scenario.clone(), tick: 0 }
    }

    fn step(&mut self, keys: Keys) -> bool {
        self.tick += 1;
        if self.tick == PANIC_TICK {
            std::panic::resume_unwind(Box::new("invalid frame id"));
        }
        self.game.step(keys, &self.scenario).is_ok()
    }
}

fn playable_is_checked() {
    fn check_game<G: Playable>() -> Report {
        Check::of_game::<G>(Machine::bare()).unwrap().run(&[Case::from_path(GATE_SCENARIO.as_ref())]).unwrap()
    }
    let report = check_game::<FaultyGame<99, 99>>();
    assert_eq!((report.status(), report.count_compared_frames()), (Status::Passed, 50));
    assert_eq!(check_game::<FaultyGame<20, 99>>().runs[0].get_divergence().unwrap().tick, 20);
    let report = check_game::<FaultyGame<99, 9>>();
    assert!(report.to_string().contains("at tick 9: subject panicked: invalid frame id"), "{report}");
}

fn playable_is_fuzzed() {
    let sandbox = Sandbox::new();
    let campaign = Campaign {
        seed: 1,
        frames: Some(10_000),
        time: None,
        fail_fast: true,
        jobs: 1,
        shard: Shard::WHOLE,
        rule_mode: Default::default(),
        seed_cases: Vec::new(),
        output_directory: sandbox.get_path("findings"),
    };
    let create_check = || Check::of_game::<FaultyGame<20, { u32::MAX }>>(Machine::bare());
    let report = campaign.run(create_check, &false.into(), |_, _| {}).unwrap().report;
    assert_eq!((report.status(), report.runs[0].comparison.tick), (Status::Failed, 20));
}
