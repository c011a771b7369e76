//! The data that is read from SDLPoP.

use bytemuck::{Pod, Zeroable};

use crate::config::Settings;
use crate::layouts::{Character, FrameInfo, Mob, Trob};

/// Invokes the macro `$callback` with the name and type of each variable of a [`State`].
macro_rules! with_state_variables {
    ($callback:ident) => {
        $callback! {
            current_level: u16, drawn_room: u16, Kid: Character, Guard: Character,
            hitp_curr: u16, guardhp_curr: u16, random_seed: u32,
            bump_col_left_of_wall: i8, bump_col_right_of_wall: i8, left_checked_col: i8, right_checked_col: i8,
            prev_coll_room: [i8; 10], prev_coll_flags: [u8; 10],
            curr_row_coll_room: [i8; 10], curr_row_coll_flags: [u8; 10],
            above_row_coll_room: [i8; 10], above_row_coll_flags: [u8; 10],
            below_row_coll_room: [i8; 10], below_row_coll_flags: [u8; 10],
            prev_collision_row: i8,
            ctrl1_forward: i8, ctrl1_backward: i8, ctrl1_up: i8, ctrl1_down: i8, ctrl1_shift2: i8,
            exit_room_timer: u16, grab_timer: u16, is_feather_fall: u16, upside_down: u16,
            rem_min: i16, rem_tick: u16, text_time_remaining: u16, text_time_total: u16, is_show_time: u16,
            hitp_max: u16, hitp_beg_lev: u16, guardhp_max: u16, have_sword: u16, pickup_obj_type: i16,
            checkpoint: u16, leveldoor_open: u16, need_level1_music: u16, last_loose_sound: u16,
            can_guard_see_kid: i16, guard_skill: u16, is_guard_notice: u16, guard_notice_timer: i16,
            guard_refrac: u16, justblocked: u16, kid_sword_strike: u16, offguard: u16, droppedout: u16,
            united_with_shadow: i16, shadow_initialized: u16, demo_index: u16, demo_time: i16,
            super_jump_timer: u8, super_jump_fall: u8,
            trobs_count: i16, trobs: [Trob; 30], mobs_count: i16, mobs: [Mob; 14],
        }
    };
}
#[allow(unused_imports)]
pub(crate) use with_state_variables;

macro_rules! declare_state {
    ($($name:ident: $type:ty,)*) => {
        /// SDLPoP's variables after a frame, under their own names. The elements of `trobs` and `mobs`
        /// from `trobs_count` and `mobs_count` on are zero.
        #[derive(Clone, Copy, Debug, Pod, Zeroable)]
        #[repr(C, packed)]
        #[allow(non_snake_case)]
        pub struct State {
            $(pub $name: $type,)*
            /// 1 if `check_bumped` changed the kid in this frame.
            pub bumped: u8,
        }
    };
}
with_state_variables!(declare_state);

/// The game data that SDLPoP has loaded.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Tables {
    /// The sequence table, as bytecode.
    pub sequences: [u8; 2355],
    /// The kid's frame table.
    pub kid_frames: [FrameInfo; 241],
    /// The guards' frame table, starting at frame id 149.
    pub guard_frames: [FrameInfo; 41],
    /// The width and height of each of the kid's sprites.
    pub kid_sprite_sizes: [[u16; 2]; 256],
    /// The width and height of each sprite, for each guard type.
    pub guard_sprite_sizes: [[[u16; 2]; 256]; 5],
    /// The default settings. The members that do not affect the logic are zero.
    pub settings: Settings,
}
