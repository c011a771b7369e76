//! The state that the image shares with its hooks, which have no parameter through which to pass it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ffi::c_void;
use std::ptr;

use corosensei::Yielder;

use super::variables::{NativeRecord, SymbolResolver};
use crate::config::LEVEL_SIZE;
use crate::error::Failure;
use crate::executable::members::{FIXES, OPTIONS};
use crate::symbols::{
    Functions, LiveInputFunctions, LiveInputVariables, OptionalVariables, ReplayVariables, SaveFunctions,
    SetupVariables, StateVariables, TableVariables,
};

/// Why SDLPoP's code has returned control to the worker.
#[derive(Debug, PartialEq, Eq)]
pub enum Pause {
    /// The main loop is between two frames. No other pause can be resumed.
    Frame,
    GameOver,
    Failed(Failure),
}

pub struct Context {
    pub state: StateVariables,
    pub variables: SetupVariables,
    pub optional: OptionalVariables,
    pub replay: ReplayVariables,
    pub live_input: LiveInputVariables,
    /// `None` if the build lacks a table, or has one of another size.
    pub tables: Option<TableVariables>,
    pub fixes: NativeRecord,
    pub options: NativeRecord,
    /// The options `tbl_level_type` and `tbl_guard_type`, which may be unaligned.
    pub level_types: *const [u8; 16],
    pub guard_types: *const [i16; 16],
    /// The fix `fix_quicksave_during_feather`. It is null if the build lacks it.
    pub feather_timer_fix: *const u8,
    /// Each variable that has another layout in this build, and its substitute.
    conversions: Vec<(NativeRecord, *mut u8)>,
    /// See [`SymbolResolver::list_saved_variables`].
    pub saved_variables: Vec<(*mut c_void, usize, usize)>,
    pub functions: Functions,
    pub save_functions: Option<SaveFunctions>,
    pub live_input_functions: Option<LiveInputFunctions>,
    /// The yielder of the running coroutine.
    pub yielder: Cell<*const Yielder<(), Pause>>,
    /// The levels of the current run, indexed by level number.
    pub levels: RefCell<[Option<[u8; LEVEL_SIZE]>; 16]>,
    /// The saved state of the current run. It is empty if the run has none, or once it has been restored.
    pub saved_state: RefCell<Vec<u8>>,
    /// The result of `check_sound_playing` in a build without `USE_REPLAY`.
    pub is_sound_playing: Cell<bool>,
    /// Whether `check_bumped` changed `Char` in the current frame.
    pub has_bumped: Cell<bool>,
    /// The value of `chtab_addrs` for each level type and guard type that has been loaded.
    pub sprite_cache: RefCell<HashMap<(u8, i16), [*mut c_void; 10]>>,
    /// The sprite sizes of the current run, if it has settings.
    pub sprite_sizes: RefCell<Option<crate::config::SpriteSizes>>,
    /// Whether `set_char_collision` is running, and the image that it gets for a replaced size.
    pub is_measuring_sprite: Cell<bool>,
    pub substitute_image: Cell<crate::layouts::SdlSurface>,
    /// The offscreen surface that all runs share. It is null until first requested.
    pub offscreen_surface: Cell<*mut c_void>,
}

impl Context {
    /// Updates the substitute of each variable that has another layout in this build.
    #[inline]
    pub fn convert_records(&self) {
        for (record, substitute) in &self.conversions {
            // SAFETY: `substitute` has the size of the record. SDLPoP is paused, or is in the calling hook.
            unsafe { record.read_into(*substitute) };
        }
    }
}

thread_local! {
    static CONTEXT: Cell<Option<&'static Context>> = const { Cell::new(None) };
}

/// Creates the context that [`get_context`] returns on this thread. It is never freed.
///
/// # Safety
/// `find_function` must return the address of the function with the given name, or of its trampoline.
pub unsafe fn install_context(
    resolver: &mut SymbolResolver,
    find_function: impl Fn(&SymbolResolver, &str) -> Option<*mut c_void>,
) -> &'static Context {
    // SAFETY: the caller's guarantee.
    let (functions, save_functions, live_input_functions) = unsafe {
        let find = |name: &str| find_function(resolver, name);
        (Functions::from_addresses(find), SaveFunctions::from_addresses(find), LiveInputFunctions::from_addresses(find))
    };
    let has_tables = TableVariables::SYMBOLS.iter().all(|(name, _)| resolver.find_symbol(name).is_some());
    let mut resolve = |name, size| resolver.resolve_variable(name, size);
    let context = Box::leak(Box::new(Context {
        state: StateVariables::from_addresses(&mut resolve),
        variables: SetupVariables::from_addresses(&mut resolve),
        optional: OptionalVariables::from_addresses(&mut resolve),
        replay: ReplayVariables::from_addresses(&mut resolve),
        live_input: LiveInputVariables::from_addresses(&mut resolve),
        tables: has_tables.then(|| TableVariables::from_addresses(&mut resolve)),
        fixes: resolver.resolve_record(FIXES),
        options: resolver.resolve_record(OPTIONS),
        level_types: resolver.resolve_member(OPTIONS, "tbl_level_type").cast(),
        guard_types: resolver.resolve_member(OPTIONS, "tbl_guard_type").cast(),
        feather_timer_fix: resolver.resolve_member(FIXES, "fix_quicksave_during_feather").cast(),
        conversions: resolver.list_conversions(),
        saved_variables: resolver.list_saved_variables(),
        functions: functions.expect("`Executable::read` found the required functions"),
        save_functions,
        live_input_functions,
        is_sound_playing: Cell::new(false),
        yielder: Cell::new(ptr::null()),
        levels: RefCell::new([None; 16]),
        saved_state: RefCell::default(),
        has_bumped: Cell::new(false),
        sprite_cache: RefCell::default(),
        sprite_sizes: RefCell::default(),
        is_measuring_sprite: Cell::new(false),
        substitute_image: Cell::new(crate::layouts::SdlSurface { flags: 0, format: ptr::null_mut(), w: 0, h: 0 }),
        offscreen_surface: Cell::new(ptr::null_mut()),
    }));
    CONTEXT.set(Some(context));
    context
}

#[inline]
pub fn get_context() -> &'static Context {
    CONTEXT.get().expect("the context is installed before SDLPoP's code runs")
}
