//! Random fixes and custom options.

use popdiff_port::{Fix, LevelNumber, RoomId, Rules};
use proptest::collection::vec;
use proptest::prelude::*;

use super::rng::select_item;
use crate::settings::{Section, Setting};

/// Settings that a port is not expected to implement: a cheat, and popdiff's own option for replays.
const EXCLUDED_SETTINGS: [&str; 2] = ["start_in_blind_mode", "disable_death_timeout"];

/// Returns a strategy for `base` with about 10 %, 50 % or all of the fixes enabled, and up to 23 options changed.
/// A changed level option is set to `level` and a room option to one of `rooms`, so that its event can occur.
pub fn create_rules_strategy(base: Rules, level: LevelNumber, rooms: Vec<RoomId>) -> impl Strategy<Value = Rules> {
    let options = prop_oneof![Just(Vec::new()), vec((any::<u16>(), any::<u8>()), 1..24)];
    (select_item(&[24, 128, 128, 256]), vec(0..256, Fix::ALL.len()), options).prop_map(
        move |(fix_threshold, fix_samples, options)| {
            let mut rules = base;
            for (&fix, sample) in Fix::ALL.iter().zip(fix_samples) {
                rules.fixes.set_enabled(fix, sample < fix_threshold || base.fixes.contains(fix));
            }
            let general_settings = Section::General.list_settings().skip(Fix::ALL.len());
            let general_settings = general_settings.filter(|setting| !EXCLUDED_SETTINGS.contains(&setting.get_name()));
            let sections = [Section::Level(level.0.into()), Section::Skill(0), Section::Skill(3)];
            let settings: Vec<_> =
                general_settings.chain(sections.into_iter().flat_map(Section::list_settings)).collect();
            for (selector, sample) in options {
                let setting = settings[usize::from(selector) % settings.len()];
                // A value outside the range of `setting` is rejected, which leaves `rules` unchanged.
                _ = setting.set_value(&mut rules, generate_value(setting, sample, level, &rooms));
            }
            rules
        },
    )
}

/// Maps the random byte `sample` to a plausible value of `setting`.
fn generate_value(setting: Setting, sample: u8, level: LevelNumber, rooms: &[RoomId]) -> i32 {
    let (name, sample) = (setting.get_name(), i32::from(sample));
    let name_contains = |part| name.contains(part);
    match name {
        _ if setting.is_boolean() => sample % 2,
        "start_minutes_left" => [-1, 1, 2, 6][sample as usize % 4],
        "loose_floor_delay" => sample % 13,
        "start_ticks_left" | "start_hitp" | "max_hitp_allowed" | "demo_hitp" | "guard_hp" | "refractimer" => {
            1 + sample % 24
        }
        "base_speed" | "fight_speed" | "chomper_speed" | "mouse_delay" => 2 + sample % 16,
        "level_edge_hit_tile" => [0, 1, 20][sample as usize % 3],
        "guard_type" | "entry_pose" | "level_type" | "extrastrength" | "mouse_object" => sample % 6 - 1,
        "skeleton_skill" => sample % 12,
        _ if name.ends_with("level") => level.0.into(),
        _ if name.ends_with("_dir") => -(sample % 2),
        _ if name.ends_with("_row") => sample % 3,
        _ if name_contains("_col") => sample % 10,
        _ if name_contains("room") || name_contains("exit") => {
            rooms.get(sample as usize % rooms.len().max(1)).map_or(1 + sample % 24, |room| room.0.into())
        }
        _ if name_contains("tile") => sample % 30,
        _ => sample,
    }
}
