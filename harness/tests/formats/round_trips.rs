//! Property tests: reading a written file gives the original value.

use std::sync::Arc;

use popdiff::Machine;
use popdiff::level::{LevelFiles, NumberedLevel, parse_level_text};
use popdiff::port::{Facing, Level, LevelNumber, Place, RoomId, Rules, Start};
use popdiff::scenario::{Levels, Scenario};
use popdiff::settings::{Section, Setting};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{
    capture_frames, check_property, create_machine_with_levels, generate_keys, parse_hall_level, read_scenario,
};
use crate::support::{Sandbox, create_trials, get_shared_path};

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    create_trials![
        random_levels_round_trip_through_text,
        shared_levels_round_trip_through_text: Shared,
        random_scenarios_round_trip_through_json,
        random_scenarios_round_trip_through_a_replay,
    ]
}

fn assert_text_round_trips(level: NumberedLevel) {
    let text = level.format_text();
    assert!(parse_level_text(&text).unwrap() == level, "{text}");
}

fn random_levels_round_trip_through_text() {
    // Small byte values are valid room links and door links.
    let generate_bytes = |maximum: u8| {
        prop::collection::vec(0..=maximum, Level::SIZE).prop_map(|bytes| Level::from_bytes(&bytes).unwrap())
    };
    let generate_edits = |base: Level| {
        prop::collection::vec((0..Level::SIZE, any::<u8>()), 0..60).prop_map(move |edits| {
            let mut level = base;
            edits.into_iter().for_each(|(offset, byte)| level.as_bytes_mut()[offset] = byte);
            level
        })
    };
    let levels = prop_oneof![
        generate_bytes(255),
        generate_bytes(24),
        generate_bytes(4),
        generate_edits(parse_hall_level().level),
        generate_edits(Level::empty())
    ];
    check_property(150, (levels, 0..16u16), |(level, number)| {
        assert_text_round_trips(NumberedLevel { level, number: LevelNumber(number) })
    });
}

fn shared_levels_round_trip_through_text() {
    for set in ["levels/original", "levels/citadel"] {
        let set = LevelFiles::from_path(&get_shared_path(set)).unwrap();
        set.iter_levels().for_each(|(number, level)| assert_text_round_trips(NumberedLevel { level: *level, number }));
    }
}

/// Generates rules with random values for some of the settings that `filter` accepts.
fn generate_rules(filter: fn(&Setting) -> bool) -> impl Strategy<Value = Rules> {
    let (general, numbered): (Vec<_>, _) =
        Setting::list_all().filter(filter).partition(|setting| setting.section == Section::General);
    let settings = prop_oneof![3 => select(general), 1 => select(numbered)];
    let numbers = prop_oneof![4 => -1..3i32, 3 => 0..32i32, 1 => 0..256i32, 1 => 0..65536i32];
    (prop::collection::vec((settings, numbers), 0..40), any::<bool>()).prop_map(|(changes, short_rattle)| {
        let mut rules = Rules { has_legacy_loose_sound: short_rattle, ..Rules::ORIGINAL };
        for (setting, number) in changes {
            _ = setting.set_from_bytes(&mut rules, &number.to_le_bytes()[..setting.get_size()]);
        }
        rules
    })
}

fn random_scenarios_round_trip_through_json() {
    let kinds = (0..4, any::<bool>(), any::<Index>());
    check_property(
        120,
        (generate_rules(|_| true), generate_keys(), any::<u32>(), kinds),
        |(rules, keys, seed, (kind, has_saved_state, index))| {
            let sandbox = Sandbox::new();
            for number in 0..16 {
                sandbox.write(&format!("mod/res20{number:02}.bin"), parse_hall_level().level.as_bytes());
            }
            sandbox.write("mod/mod.ini", "[CustomGameplay]\nstart_hitp = 7");
            let (machine, mut first_level) =
                (create_machine_with_levels(&sandbox.get_path("mod")), parse_hall_level().level);
            match kind {
                2 => first_level.set_start(Start { place: Place::at(RoomId(2), 1, 4), facing: Facing::LEFT }),
                3 => first_level.as_bytes_mut()[index.index(60)] = 1,
                _ => {}
            }
            let mut scenario =
                Scenario { seed, rules: rules.into(), ..Scenario::from_level(first_level, LevelNumber(2), keys) };
            if kind > 0 {
                scenario.levels = Levels::Set(machine.levels.clone(), Some(first_level.into()));
            }
            if has_saved_state {
                scenario.saved = scenario
                    .create_game(popdiff::port::collision::Tagged::default())
                    .ok()
                    .map(|game| Arc::new(game.save().unwrap()));
            }
            scenario.save_json(&sandbox.get_path("a.b.json"), Some("about")).unwrap();
            for machine in [Machine::bare(), machine] {
                let reloaded = read_scenario(&sandbox.get_path("a.b.json"), &machine).unwrap();
                assert_eq!((*reloaded.rules, &reloaded.keys, reloaded.seed), (rules, &scenario.keys, seed));
                assert!(capture_frames(&reloaded).unwrap() == capture_frames(&scenario).unwrap());
            }
        },
    );
}

fn random_scenarios_round_trip_through_a_replay() {
    let is_exportable = |setting: &Setting| {
        !matches!(setting.section, Section::Skill(_))
            && setting.is_sdlpop_option()
            && !["enable_copyprot", "start_minutes_left", "start_ticks_left", "win_level"].contains(&setting.get_name())
    };
    check_property(
        120,
        (generate_rules(is_exportable), generate_keys(), any::<u32>(), 1..14u16),
        |(rules, keys, seed, number)| {
            let sandbox = Sandbox::new();
            let scenario = Scenario {
                seed,
                rules: rules.into(),
                ..Scenario::from_level(parse_hall_level().level, LevelNumber(number), keys)
            };
            let path = sandbox.get_path("a.p1r");
            match popdiff::export::convert_to_replay(&scenario, &path, &Machine::bare()) {
                Ok(export) => export.files.write(false).unwrap(),
                Err(error) => return assert!(error.to_string().contains("level 15"), "{error:#}"),
            }
            let reloaded = read_scenario(&path, &Machine::bare()).unwrap();
            assert_eq!(*reloaded.rules, rules);
            assert!(capture_frames(&reloaded).unwrap() == capture_frames(&scenario).unwrap());
        },
    );
}
