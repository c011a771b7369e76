/* The layouts that popdiff expects of SDLPoP 1.24's variables. Fields have SDLPoP's names.
 * The variables of another build are converted to these, member by member: see src/executable/members.rs.
 *
 * After a change: cargo run -p sdlpop-sys --features bindgen --example bindings */

typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;

#pragma pack(push, 1)

struct Character {
    u8 frame, x, y;
    i8 direction, curr_col, curr_row;
    u8 action;
    i8 fall_x, fall_y;
    u8 room, repeat, charid, sword;
    i8 alive;
    u16 curr_seq;
};

struct Trob {
    u8 tilepos, room;
    i8 phase;
};

struct Mob {
    u8 xh, y, room;
    i8 speed;
    u8 kind, row;
};

struct FrameInfo {
    u8 image, sword;
    i8 dx, dy;
    u8 flags;
};

/* One boolean per byte. Fields that start with `_` affect only sound, rendering or input devices. */
struct Fixes {
    u8 enable_crouch_after_climbing, enable_freeze_time_during_end_music, enable_remember_guard_hp;
    u8 _gate_sounds;
    u8 fix_two_coll_bug, fix_infinite_down_bug;
    u8 _rendering_1[2];
    u8 fix_jump_distance_at_edge, fix_edge_distance_check_when_climbing, fix_painless_fall_on_guard;
    u8 fix_wall_bump_triggers_tile_below, fix_stand_on_thin_air, fix_press_through_closed_gates;
    u8 fix_grab_falling_speed, fix_skeleton_chomper_blood, fix_move_after_drink;
    u8 _rendering_2;
    u8 fix_guard_following_through_closed_gates, fix_safe_landing_on_spikes, fix_glide_through_wall;
    u8 fix_drop_through_tapestry, fix_land_against_gate_or_tapestry, fix_unintended_sword_strike;
    u8 fix_retreat_without_leaving_room, fix_running_jump_through_tapestry, fix_push_guard_into_wall;
    u8 fix_jump_through_wall_above_gate, fix_chompers_not_starting;
    u8 _feather_music;
    u8 fix_offscreen_guards_disappearing, fix_move_after_sheathe, fix_hidden_floors_during_flashing;
    u8 fix_hang_on_teleport, fix_exit_door, fix_quicksave_during_feather;
    u8 fix_caped_prince_sliding_through_gate, fix_doortop_disabling_guard, enable_super_high_jump;
    u8 fix_jumping_over_guard, fix_drop_2_rooms_climbing_loose_tile;
    u8 fix_falling_through_floor_during_sword_strike, enable_jump_grab;
    u8 _keyboard;
    u8 fix_turn_running_near_wall, fix_feather_fall_affects_guards;
    u8 _rendering_3;
    u8 fix_dead_floating_in_air;
};

/* The custom options. Fields that start with `_` are never overwritten with the options of a run. */
struct Options {
    u16 start_minutes_left, start_ticks_left, start_hitp, max_hitp_allowed;
    u8 _saving[4];
    u8 start_upside_down, start_in_blind_mode;
    u16 copyprot_level;
    u8 _drawn_edges[2];
    u8 level_edge_hit_tile, allow_triggering_any_tile;
    u8 _palette_and_title[58];
    u16 demo_hitp, demo_end_room, intro_music_level, have_sword_from_level, checkpoint_level;
    i8 checkpoint_respawn_dir;
    u8 checkpoint_respawn_room, checkpoint_respawn_tilepos;
    u8 checkpoint_clear_tile_room, checkpoint_clear_tile_col, checkpoint_clear_tile_row;
    u16 skeleton_level;
    u8 skeleton_room, skeleton_trigger_column_1, skeleton_trigger_column_2, skeleton_column, skeleton_row;
    u8 skeleton_require_open_level_door, skeleton_skill;
    u8 skeleton_reappear_room, skeleton_reappear_x, skeleton_reappear_row;
    i8 skeleton_reappear_dir;
    u16 mirror_level;
    u8 mirror_room, mirror_column, mirror_row, mirror_tile;
    u8 _mirror_image;
    u8 shadow_steal_level, shadow_steal_room, shadow_step_level, shadow_step_room;
    u16 falling_exit_level;
    u8 falling_exit_room;
    u16 falling_entry_level;
    u8 falling_entry_room;
    u16 mouse_level;
    u8 mouse_room;
    u16 mouse_delay;
    u8 mouse_object, mouse_start_x;
    u16 loose_tiles_level;
    u8 loose_tiles_room_1, loose_tiles_room_2, loose_tiles_first_tile, loose_tiles_last_tile;
    u16 jaffar_victory_level;
    u8 _flash;
    u16 hide_level_number_from_level;
    u8 _displayed_level_number;
    u16 victory_stops_time_level, win_level;
    u8 win_room, loose_floor_delay;
    u8 tbl_level_type[16];
    u8 _colors[32];
    i16 tbl_guard_type[16];
    u8 tbl_guard_hp[16];
    u8 _cutscenes[16];
    u8 tbl_entry_pose[16];
    i8 tbl_seamless_exit[16];
    u16 strikeprob[12], restrikeprob[12], blockprob[12], impblockprob[12], advprob[12];
    u16 refractimer[12], extrastrength[12];
    u8 _shadow_and_demo_moves[156];
    u8 base_speed, fight_speed, chomper_speed;
    u8 _ending;
};

#pragma pack(pop)

/* The first fields of SDL 2's `SDL_Surface`. */
struct SdlSurface {
    unsigned int flags;
    void *format;
    int w, h;
};
