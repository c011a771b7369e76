//! SDLPoP loaded into this process. Its main loop runs in a coroutine, which pauses between frames.

mod context;
mod detour;
mod hooks;
mod live_input;
mod loader;
mod main_loop;
mod sprite_sizes;
mod variables;

use std::error::Error;
use std::ffi::CString;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bytemuck::Zeroable;

use self::context::Context;
pub use self::context::Pause;
pub use self::detour::check_writable_code;
use self::main_loop::MainLoop;
use crate::config::{LEVEL_SIZE, MAX_FRAMES, Mode, Settings, Setup, get_installation_directory};
use crate::error::Failure;
use crate::executable::Executable;
use crate::state::{State, Tables};

/// How many bytes of the replay buffer `moves` a reset restores. The buffer is most of SDLPoP's data, and only
/// two of its bytes are used, but a write through an out-of-range room link can reach this far into it.
const RESTORED_MOVES_SIZE: usize = 64 << 10;
/// The deprecation number of the replays that the supported version writes.
const CURRENT_DEPRECATION_NUMBER: u8 = 2;

/// Returns the offsets of the variables that are restored before each run.
fn list_reset_ranges(executable: &Executable) -> Vec<Range<usize>> {
    let data = &executable.data_range;
    let unused_moves =
        executable.symbol_offsets.get("moves").map(|moves| moves + RESTORED_MOVES_SIZE..moves + MAX_FRAMES);
    let mut skipped: Vec<_> = executable.menu_ranges.iter().cloned().chain(unused_moves).collect();
    skipped.retain(|range| data.start <= range.start && range.end <= data.end);
    skipped.sort_by_key(|range| range.start);
    let starts = [data.start].into_iter().chain(skipped.iter().map(|range| range.end));
    let ends = skipped.iter().map(|range| range.start).chain([data.end]);
    starts.zip(ends).map(|(start, end)| start..end).filter(|range| !range.is_empty()).collect()
}

pub struct Image {
    context: &'static Context,
    main_loop: MainLoop,
    /// The address of each range of SDLPoP's variables, and its bytes before the first run.
    initial_memory: Vec<(*mut u8, Vec<u8>)>,
    is_death_timeout_disabled: bool,
    has_replay: bool,
}

impl Image {
    /// Loads the executable `path`, and runs its initialization up to the title screen.
    pub fn load(path: &Path, mode: Mode) -> Result<Self, Box<dyn Error>> {
        let executable = Executable::read(path)?;
        std::env::set_current_dir(get_installation_directory(path)?)?;
        let library = loader::load_executable(&executable)?;
        let context = hooks::install_hooks(&executable, &library, mode)?;
        let Context { variables, replay, functions, .. } = context;

        let arguments =
            Box::leak(Box::new([CString::new(path.as_os_str().as_bytes())?.into_raw(), std::ptr::null_mut()]));
        // SAFETY: the variables' sizes were validated, and `arguments` is never freed. `prince validate`
        // sets the same variables.
        unsafe {
            (*variables.g_argc, *variables.g_argv) = (1, arguments.as_mut_ptr());
            (*replay.is_validate_mode, *variables.start_level) = (1, 1);
        }
        let mut image = Self {
            context,
            main_loop: MainLoop::default(),
            initial_memory: Vec::new(),
            is_death_timeout_disabled: false,
            has_replay: executable.build.has_replay,
        };
        // Every run needs the kid's sprites. Loading them before the snapshot keeps them across resets.
        for initialize in [functions.pop_main, functions.load_kid_sprite] {
            // SAFETY: SDLPoP calls these functions in this order, with `g_argc` and `g_argv` set.
            match image.run_task(move || unsafe { initialize() }) {
                Pause::GameOver => {}
                Pause::Failed(Failure::Dialog(text)) => return Err(text.into()),
                _ => return Err("SDLPoP quit during initialization".into()),
            }
        }

        for range in list_reset_ranges(&executable) {
            let address = library.base.wrapping_add(range.start);
            // SAFETY: the range is inside the executable's writable segment, and SDLPoP is paused.
            let bytes = unsafe { std::slice::from_raw_parts(address, range.len()) };
            image.initial_memory.push((address, bytes.to_vec()));
        }
        Ok(image)
    }

    /// Discards the paused task, and runs `task` in the coroutine until it pauses.
    fn run_task(&mut self, task: impl FnOnce() + 'static) -> Pause {
        let context = self.context;
        context.has_bumped.set(false);
        let task = move |yielder: &_| {
            context.yielder.set(yielder);
            task();
        };
        // SAFETY: the coroutine's stack contains C frames, and hooks that hold no borrow while they are paused.
        unsafe { self.main_loop.start_task(task) }
    }

    /// Resets SDLPoP's variables, starts the game that `setup` describes, and pauses at tick 0.
    pub fn start_run(&mut self, setup: &Setup) -> Pause {
        const SEEK_TO_END: u8 = 2;
        let context @ Context { state, variables, optional, replay, functions, levels, saved_state, .. } = self.context;
        for (slot, level) in levels.borrow_mut().iter_mut().zip(setup.levels) {
            *slot = level.copied();
        }
        setup.saved.unwrap_or_default().clone_into(&mut saved_state.borrow_mut());
        context.is_sound_playing.set(false);
        context.sprite_sizes.replace(setup.settings.map(|settings| settings.sprite_sizes));
        // SAFETY: the paused task is never resumed. Every pointer in `initial_memory` refers to memory that
        // is never freed. The variables' sizes were validated.
        unsafe {
            (functions.free_peels)();
            for (address, bytes) in &self.initial_memory {
                address.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            }
            *optional.g_deprecation_number = CURRENT_DEPRECATION_NUMBER.into();
            // In a replay the keys control the kid in the demo level too.
            *optional.play_demo_level = (!self.has_replay).into();
            if let Some(&Settings { fixes, options, enable_copyprot, deprecation, .. }) = setup.settings {
                *variables.is_blind_mode = options.start_in_blind_mode.into();
                context.fixes.write_from((&raw const fixes).cast());
                context.options.write_from((&raw const options).cast());
                (*optional.enable_copyprot, *optional.g_deprecation_number) = (enable_copyprot, deprecation.into());
                (functions.apply_seqtbl_patches)();
            }
            (*replay.replaying, *replay.skipping_replay, *replay.replay_seek_target) = (1, 1, SEEK_TO_END);
            // SDLPoP sets a replay's seed when it reads move 0. Only restoring a saved state sets `curr_tick` to 0.
            (*replay.curr_tick, *replay.num_replay_ticks) = (1, u32::MAX);
            (*state.random_seed, *replay.saved_random_seed) = (setup.seed, setup.seed);
            (functions.set_timer_length)(1, 5);
        }
        self.is_death_timeout_disabled = setup.settings.is_some_and(|settings| settings.disable_death_timeout != 0);
        let level_number = setup.level.into();
        // SAFETY: the variables are in the state in which SDLPoP calls `init_game`.
        self.run_task(move || unsafe { (functions.init_game)(level_number) })
    }

    /// Plays one frame with the replay move `keys`. Panics unless the last pause was [`Pause::Frame`].
    #[inline]
    pub fn play_frame(&mut self, keys: u8) -> Pause {
        let replay = &self.context.replay;
        // SAFETY: the variables' sizes were validated, and SDLPoP is paused.
        unsafe {
            *replay.curr_tick = (*replay.curr_tick).min(1);
            (*replay.moves)[*replay.curr_tick as usize] = keys;
        }
        if self.is_death_timeout_disabled {
            self.extend_death_prompt();
        }
        self.context.has_bumped.set(false);
        self.main_loop.resume_task()
    }

    /// Adds one tick to a death prompt that would end the game in the next frame.
    fn extend_death_prompt(&mut self) {
        const DEATH_PROMPT_LENGTHS: [u16; 2] = [36, 288];
        let state = &self.context.state;
        // SAFETY: the variables' sizes were validated, and SDLPoP is paused.
        unsafe {
            if *state.text_time_remaining == 1 && DEATH_PROMPT_LENGTHS.contains(&*state.text_time_total) {
                *state.text_time_remaining = 2;
            }
        }
    }

    #[inline]
    pub fn read_state(&self, state: &mut State) {
        self.context.convert_records();
        // SAFETY: SDLPoP is loaded and paused.
        unsafe { self.context.state.read_state(state) };
        state.bumped = self.context.has_bumped.get().into();
        let (trob_count, mob_count) = (state.trobs_count as usize, state.mobs_count as usize);
        state.trobs.get_mut(trob_count..).unwrap_or_default().fill(Zeroable::zeroed());
        state.mobs.get_mut(mob_count..).unwrap_or_default().fill(Zeroable::zeroed());
    }

    pub fn get_level(&self) -> &[u8; LEVEL_SIZE] {
        // SAFETY: the variable's size was validated, and SDLPoP cannot run while `self` is borrowed.
        unsafe { &*self.context.variables.level }
    }

    /// Reads the game data. The result has the default settings only if no run has been started. `None` means
    /// that the build's tables differ in size from those of the supported version.
    pub fn read_tables(&mut self) -> Option<Tables> {
        const KID_SPRITE_TABLE: i16 = 2;
        const GUARD_SPRITE_TABLE: i16 = 5;
        const LEVEL_OF_EACH_GUARD_TYPE: [i32; 5] = [2, 6, 3, 13, 12];
        let Context { tables, optional, fixes, options, functions, .. } = self.context;
        let tables = tables.as_ref()?;
        let read_sprite_sizes = |table| {
            std::array::from_fn(|index| {
                // SAFETY: `get_image` validates its arguments, and returns null or a surface that is never freed.
                let surface = unsafe { (functions.get_image)(table, index as i32).as_ref() };
                surface.map_or_default(|surface| [surface.w as u16, surface.h as u16])
            })
        };
        let guard_sprite_sizes = LEVEL_OF_EACH_GUARD_TYPE.map(|level_number| {
            // SAFETY: `level_number` is a valid index of SDLPoP's level tables.
            self.run_task(move || unsafe { hooks::hook_load_lev_spr(level_number) });
            read_sprite_sizes(GUARD_SPRITE_TABLE)
        });
        let mut settings = Settings { deprecation: CURRENT_DEPRECATION_NUMBER, ..Settings::zeroed() };
        // SAFETY: the variables' sizes were validated, and SDLPoP is paused.
        unsafe {
            fixes.read_into((&raw mut settings.fixes).cast());
            options.read_into((&raw mut settings.options).cast());
            settings.enable_copyprot = *optional.enable_copyprot;
            Some(Tables {
                sequences: *tables.seqtbl,
                kid_frames: *tables.frame_table_kid,
                guard_frames: *tables.frame_tbl_guard,
                kid_sprite_sizes: read_sprite_sizes(KID_SPRITE_TABLE),
                guard_sprite_sizes,
                settings,
            })
        }
    }
}
