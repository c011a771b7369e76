//! Every symbol that the worker uses, the expected size of each variable, and which of them are required.

use std::ffi::{c_char, c_int, c_void};
use std::mem::transmute;

use crate::config::{LEVEL_SIZE, MAX_FRAMES, Mode};
use crate::layouts::{Character, FrameInfo, Mob, SdlSurface, Trob};
use crate::state::{State, with_state_variables};

/// A symbol's name, and its size if it is a variable. `None` means a function.
pub type ExpectedSymbol = (&'static str, Option<usize>);

macro_rules! declare_variables {
    ($(#[$doc:meta])* $table:ident { $($name:ident: $type:ty),* $(,)? }) => {
        $(#[$doc])*
        #[allow(non_snake_case)]
        pub struct $table { $(pub $name: *mut $type,)* }

        impl $table {
            pub const SYMBOLS: &[ExpectedSymbol] = &[$((stringify!($name), Some(size_of::<$type>())),)*];

            /// `get_address` receives the name and the size of each variable.
            pub fn from_addresses(mut get_address: impl FnMut(&'static str, usize) -> *mut c_void) -> Self {
                Self { $($name: get_address(stringify!($name), size_of::<$type>()).cast(),)* }
            }
        }
    };
}

macro_rules! declare_state_variables {
    ($($name:ident: $type:ty,)*) => {
        declare_variables!(
            /// The addresses of the variables of a [`State`].
            StateVariables { $($name: $type,)* }
        );

        impl StateVariables {
            /// Sets every field of `state` but `bumped`.
            ///
            /// # Safety
            /// The executable must be loaded, and none of its code may be running.
            #[inline]
            pub unsafe fn read_state(&self, state: &mut State) {
                // SAFETY: each variable's size was validated, and every bit pattern is a valid value.
                unsafe { $(state.$name = self.$name.read_unaligned();)* }
            }
        }
    };
}
with_state_variables!(declare_state_variables);

/// The variables of a [`State`] that the worker needs itself. A build may lack any other.
const REQUIRED_STATE_VARIABLES: [&str; 6] =
    ["current_level", "Kid", "Guard", "random_seed", "text_time_remaining", "text_time_total"];

declare_variables!(
    /// The required variables that configure a run.
    SetupVariables {
        level: [u8; LEVEL_SIZE], next_level: u16, curr_guard_color: u16, Char: Character,
        g_argc: c_int, g_argv: *mut *mut c_char, start_level: i16, is_blind_mode: u16,
        chtab_addrs: [*mut c_void; 10], drects_count: i16, screen_rect: [i16; 4],
    }
);

declare_variables!(
    /// The variables that configure a run, and that some versions lack.
    OptionalVariables { enable_copyprot: u8, g_deprecation_number: c_int, play_demo_level: c_int }
);

declare_variables!(
    /// The variables that a build with `USE_REPLAY` must have.
    ReplayVariables {
        is_validate_mode: u8,
        replaying: u8,
        skipping_replay: u8,
        replay_seek_target: u8,
        moves: [u8; MAX_FRAMES],
        curr_tick: u32,
        num_replay_ticks: u32,
        saved_random_seed: u32,
    }
);

declare_variables!(
    /// The variables that a build without `USE_REPLAY` must have.
    LiveInputVariables { control_x: i8, control_y: i8, control_shift: i8, is_restart_level: u16 }
);

declare_variables!(
    /// The game data, which only `Sdlpop::read_tables` needs.
    TableVariables { seqtbl: [u8; 2355], frame_table_kid: [FrameInfo; 241], frame_tbl_guard: [FrameInfo; 41] }
);

macro_rules! list_sized_symbols {
    ($($name:ident: $size:literal)*) => { &[$((stringify!($name), Some($size))),*] };
}

/// The contents of a saved state, in order.
pub const SAVED_VARIABLES: &[ExpectedSymbol] = list_sized_symbols! {
    level: 2305 checkpoint: 2 upside_down: 2 drawn_room: 2 current_level: 2 next_level: 2 mobs_count: 2 mobs: 84
    trobs_count: 2 trobs: 90 leveldoor_open: 2 Kid: 16 hitp_curr: 2 hitp_max: 2 hitp_beg_lev: 2 grab_timer: 2
    holding_sword: 2 united_with_shadow: 2 have_sword: 2 kid_sword_strike: 2 pickup_obj_type: 2 offguard: 2 Guard: 16
    Char: 16 Opp: 16 guardhp_curr: 2 guardhp_max: 2 demo_index: 2 demo_time: 2 curr_guard_color: 2
    guard_notice_timer: 2 guard_skill: 2 shadow_initialized: 2 guard_refrac: 2 justblocked: 2 droppedout: 2
    curr_row_coll_room: 10 curr_row_coll_flags: 10 below_row_coll_room: 10 below_row_coll_flags: 10
    above_row_coll_room: 10 above_row_coll_flags: 10 prev_collision_row: 1 flash_color: 2 flash_time: 2
    need_level1_music: 2 is_screaming: 2 is_feather_fall: 2 last_loose_sound: 2 random_seed: 4 rem_min: 2 rem_tick: 2
    control_x: 1 control_y: 1 control_shift: 1 control_forward: 1 control_backward: 1 control_up: 1 control_down: 1
    control_shift2: 1 ctrl1_forward: 1 ctrl1_backward: 1 ctrl1_up: 1 ctrl1_down: 1 ctrl1_shift2: 1 curr_tick: 4
    torch_colors: 750 super_jump_fall: 1 super_jump_timer: 1 super_jump_room: 1 super_jump_col: 1 super_jump_row: 1
    is_guard_notice: 2 can_guard_see_kid: 2
};

/// Lists the variables of a saved state that every version saves. They precede `curr_tick`.
pub fn list_required_saved_variables() -> impl Iterator<Item = ExpectedSymbol> {
    SAVED_VARIABLES.iter().copied().take_while(|(name, _)| *name != "curr_tick")
}

/// The tables of the pause menu. They are a third of the variables, and no run reads them, so they are not reset.
pub const MENU_TABLES: [&str; 6] = [
    "general_settings",
    "visuals_settings",
    "gameplay_settings",
    "mods_settings",
    "level_settings",
    "controls_settings",
];

macro_rules! declare_functions {
    ($(#[$doc:meta])* $table:ident { $($name:ident: fn($($argument:ty),*) $(-> $result:ty)?),* $(,)? }) => {
        $(#[$doc])*
        pub struct $table { $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)* }

        impl $table {
            pub const SYMBOLS: &[ExpectedSymbol] = &[$((stringify!($name), None),)*];

            /// Returns `None` if any function is missing.
            ///
            /// # Safety
            /// `find_address` must return the address of the function with the given name.
            pub unsafe fn from_addresses(find_address: impl Fn(&str) -> Option<*mut c_void>) -> Option<Self> {
                // SAFETY: these are the functions' signatures in every version from v1.20 on.
                unsafe {
                    Some(Self { $($name: transmute::<*mut c_void, unsafe extern "C" fn($($argument),*) $(-> $result)?>(
                        find_address(stringify!($name))?,
                    ),)* })
                }
            }
        }
    };
}

declare_functions!(
    /// The required functions that the worker calls. For a hooked function, the entry bypasses the hook.
    Functions {
        pop_main: fn(),
        set_options_to_default: fn(),
        load_kid_sprite: fn(),
        init_game: fn(c_int),
        apply_seqtbl_patches: fn(),
        set_timer_length: fn(c_int, c_int),
        check_bumped: fn(),
        set_char_collision: fn(),
        load_lev_spr: fn(c_int),
        alter_mods_allrm: fn(),
        reset_level_unused_fields: fn(bool),
        make_offscreen_buffer: fn(*const [i16; 4]) -> *mut c_void,
        free_peels: fn(),
        draw_people: fn(),
        load_room_links: fn(),
        show_copyprot: fn(c_int),
        get_image: fn(i16, c_int) -> *const SdlSurface,
    }
);

declare_functions!(
    /// The functions that restore a saved state. A build without `USE_QUICKSAVE` lacks them.
    SaveFunctions {
        quick_process: fn(unsafe extern "C" fn(*mut c_void, usize) -> c_int) -> c_int,
        restore_room_after_quick_load: fn(),
    }
);

declare_functions!(
    /// The functions that a build without `USE_REPLAY` must have.
    LiveInputFunctions { timers: fn(), control: fn(), draw_level_first: fn(), }
);

macro_rules! declare_hook_targets {
    ($($group:ident: $($name:ident)*;)*) => {
        /// A function that the worker replaces.
        #[derive(Clone, Copy)]
        #[allow(non_camel_case_types)]
        pub enum HookTarget { $($($name,)*)* }

        impl HookTarget {
            $(const $group: &[Self] = &[$(Self::$name),*];)*
            const NAMES: &[&str] = &[$($(stringify!($name),)*)*];
        }
    };
}

declare_hook_targets! {
    REQUIRED:
        set_timer_length check_bumped start_game expired quit load_global_options load_level load_lev_spr
        make_offscreen_buffer free_chtab load_sound stop_sounds update_screen set_char_collision get_image;
    OPTIONAL: show_dialog showmessage load_ingame_settings hof_read init_scaling;
    WITH_REPLAY: end_replay replay_restore_level;
    WITHOUT_REPLAY:
        do_paused timers control check_sound_playing draw_level_first end_sequence load_intro play_sound_from_buffer
        do_simple_wait do_wait has_timer_stopped;
    RENDERING:
        draw_moving draw_tables redraw_room draw_rect show_text draw_text_character method_1_blit_rect
        method_6_blit_img_to_scr flip_screen do_flash remove_flash set_chtab_palette;
}

impl HookTarget {
    fn list_required_targets(has_replay: bool) -> impl Iterator<Item = Self> {
        Self::REQUIRED.iter().chain(if has_replay { Self::WITH_REPLAY } else { Self::WITHOUT_REPLAY }).copied()
    }

    /// Returns the functions that are replaced in `mode`, if the build has them.
    pub fn list_targets(mode: Mode, has_replay: bool) -> impl Iterator<Item = Self> {
        let rendering = if mode == Mode::Fast { Self::RENDERING } else { &[] };
        Self::list_required_targets(has_replay).chain(Self::OPTIONAL.iter().chain(rendering).copied())
    }

    pub fn get_name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Whether the hook calls the function that it replaces.
    pub fn needs_original(self) -> bool {
        [Functions::SYMBOLS, LiveInputFunctions::SYMBOLS].iter().any(|table| table.contains(&(self.get_name(), None)))
    }
}

/// Lists the symbols without which a build cannot be loaded.
pub fn list_required_symbols(has_replay: bool) -> impl Iterator<Item = ExpectedSymbol> {
    let input_tables: &[_] = if has_replay {
        &[ReplayVariables::SYMBOLS]
    } else {
        &[LiveInputVariables::SYMBOLS, LiveInputFunctions::SYMBOLS]
    };
    let tables = [SetupVariables::SYMBOLS, Functions::SYMBOLS].into_iter().chain(input_tables.iter().copied());
    let state_variables = StateVariables::SYMBOLS.iter().filter(|(name, _)| REQUIRED_STATE_VARIABLES.contains(name));
    let hook_targets = HookTarget::list_required_targets(has_replay).map(|target| (target.get_name(), None));
    tables.flatten().chain(state_variables).copied().chain(hook_targets)
}

/// Lists the required and the optional symbols, some of them more than once.
pub fn list_all_symbols() -> impl Iterator<Item = ExpectedSymbol> {
    let tables = [
        StateVariables::SYMBOLS,
        SetupVariables::SYMBOLS,
        OptionalVariables::SYMBOLS,
        ReplayVariables::SYMBOLS,
        LiveInputVariables::SYMBOLS,
        TableVariables::SYMBOLS,
        SAVED_VARIABLES,
        Functions::SYMBOLS,
        SaveFunctions::SYMBOLS,
        LiveInputFunctions::SYMBOLS,
    ];
    tables.into_iter().flatten().copied().chain(HookTarget::NAMES.iter().map(|&name| (name, None)))
}
