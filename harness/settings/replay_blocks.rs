//! The five option blocks of a replay, which store values by position.

use anyhow::Result;
use popdiff_port::{FixSet, LevelNumber, Rules};

use super::assignment::{MasterSwitch, Options};
use super::setting::{Section, Setting};

/// The layouts of the first four blocks, in file order. A token is an option's name, or `=` and the default
/// values, in hex, of options that do not affect the logic. Earlier versions of SDLPoP wrote a prefix of
/// each block.
const GENERAL_LAYOUTS: [&str; 4] = [
    "enable_copyprot =0101",
    "use_fixes_and_enhancements enable_crouch_after_climbing enable_freeze_time_during_end_music
     enable_remember_guard_hp enable_super_high_jump enable_jump_grab",
    "=00 fix_two_coll_bug fix_infinite_down_bug =0000 fix_jump_distance_at_edge fix_edge_distance_check_when_climbing
     fix_painless_fall_on_guard fix_wall_bump_triggers_tile_below fix_stand_on_thin_air
     fix_press_through_closed_gates fix_grab_falling_speed fix_skeleton_chomper_blood fix_move_after_drink =00
     fix_guard_following_through_closed_gates fix_safe_landing_on_spikes fix_glide_through_wall
     fix_drop_through_tapestry fix_land_against_gate_or_tapestry fix_unintended_sword_strike
     fix_retreat_without_leaving_room fix_running_jump_through_tapestry fix_push_guard_into_wall
     fix_jump_through_wall_above_gate fix_chompers_not_starting =00 fix_offscreen_guards_disappearing
     fix_move_after_sheathe fix_hidden_floors_during_flashing fix_hang_on_teleport fix_exit_door
     fix_quicksave_during_feather fix_caped_prince_sliding_through_gate fix_doortop_disabling_guard
     fix_jumping_over_guard fix_drop_2_rooms_climbing_loose_tile fix_falling_through_floor_during_sword_strike",
    "start_minutes_left start_ticks_left start_hitp max_hitp_allowed =03000d00 start_upside_down
     start_in_blind_mode copyprot_level =0114 level_edge_hit_tile allow_triggering_any_tile =00
     =00000000002a002a00002a2a2a00002a002a2a15002a2a2a15151515153f153f15153f3f3f15153f153f3f3f153f3f3f =010000
     =04000f00cf02 demo_hitp demo_end_room intro_music_level checkpoint_level checkpoint_respawn_dir
     checkpoint_respawn_room checkpoint_respawn_tilepos checkpoint_clear_tile_room checkpoint_clear_tile_col
     checkpoint_clear_tile_row skeleton_level skeleton_room skeleton_trigger_column_1 skeleton_trigger_column_2
     skeleton_column skeleton_row skeleton_require_open_level_door skeleton_skill skeleton_reappear_room
     skeleton_reappear_x skeleton_reappear_row skeleton_reappear_dir mirror_level mirror_room mirror_column
     mirror_row mirror_tile =01 falling_exit_level falling_exit_room falling_entry_level falling_entry_room
     mouse_level mouse_room mouse_delay mouse_object mouse_start_x loose_tiles_level loose_tiles_room_1
     loose_tiles_room_2 loose_tiles_first_tile loose_tiles_last_tile jaffar_victory_level =12
     hide_level_number_from_level =0c victory_stops_time_level win_level win_room loose_floor_delay
     shadow_steal_level shadow_steal_room shadow_step_level shadow_step_room",
];
/// The layout of the fifth block, in which each option is an array indexed by level number. The ignored
/// options are `level_color` and `cutscene`.
const PER_LEVEL_LAYOUT: &str = "level_type =0000000000000100000000000000010002000200000000000300030004000000
    guard_type guard_hp =000102030405060708090a0b0c0d0e0f entry_pose seamless_exit";

/// One field of a block.
enum BlockField {
    Setting(Setting),
    FixesSwitch,
    /// Default values of options that do not affect the logic.
    Ignored(Vec<u8>),
}

impl BlockField {
    fn encode_value(&self, rules: &Rules) -> Vec<u8> {
        match self {
            Self::Setting(setting) => setting.encode_value(rules),
            Self::FixesSwitch => vec![(rules.fixes != FixSet::default()).into()],
            Self::Ignored(bytes) => bytes.clone(),
        }
    }
}

/// Returns the fields of `layout`. A setting's name gives one field for each of `sections`.
fn parse_layout(layout: &str, sections: &[Section]) -> Vec<BlockField> {
    let parse_token = |token: &str| match token.strip_prefix('=') {
        Some(digits) => vec![BlockField::Ignored(hex::decode(digits).expect("the layout has valid hex digits"))],
        None if token == MasterSwitch::Fixes.get_name() => vec![BlockField::FixesSwitch],
        None => {
            let find_setting = |&section| Setting::from_name(section, token).expect("the layout has valid names");
            sections.iter().map(find_setting).map(BlockField::Setting).collect()
        }
    };
    layout.split_whitespace().flat_map(parse_token).collect()
}

/// Returns the fields of each block.
fn list_block_fields() -> [Vec<BlockField>; 5] {
    let level_sections: Vec<_> = (0..LevelNumber::COUNT).map(Section::Level).collect();
    std::array::from_fn(|index| match GENERAL_LAYOUTS.get(index) {
        Some(layout) => parse_layout(layout, &[Section::General]),
        None => parse_layout(PER_LEVEL_LAYOUT, &level_sections),
    })
}

/// Applies `blocks` to `base`. A fix that `blocks` lack is disabled; any other missing option keeps its value.
pub fn decode_blocks(blocks: [&[u8]; 5], base: Options) -> Result<Options> {
    let mut options = base.apply_master_switches();
    options.values.fixes = FixSet::default();
    for (mut remaining, fields) in blocks.into_iter().zip(list_block_fields()) {
        for field in fields {
            let Some(bytes) = remaining.split_off(..field.encode_value(&Rules::ORIGINAL).len()) else { break };
            match field {
                BlockField::Setting(setting) => setting.set_from_bytes(&mut options.values, bytes)?,
                BlockField::FixesSwitch => options.use_fixes = bytes != [0],
                BlockField::Ignored(_) => {}
            }
        }
    }
    Ok(options)
}

pub fn encode_blocks(rules: &Rules) -> [Vec<u8>; 5] {
    list_block_fields().map(|fields| fields.iter().flat_map(|field| field.encode_value(rules)).collect())
}
