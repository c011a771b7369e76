//! Replacements for some of SDLPoP's functions. They pause its main loop, prevent its access to files
//! and clocks, and in `Mode::Fast` skip its rendering.
//!
//! No hook implements game logic. Each target is called from another of SDLPoP's source files, or is too
//! large to be inlined, so patching its entry intercepts every relevant call.

use std::collections::HashMap;
use std::error::Error;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

use super::context::{Context, Pause, get_context, install_context};
use super::detour::install_detour;
use super::live_input;
use super::loader::LoadedLibrary;
use super::variables::SymbolResolver;
use crate::config::Mode;
use crate::error::Failure;
use crate::executable::Executable;
use crate::symbols::HookTarget;

/// Patches the targets of `mode` in `library`, and returns the context of the hooks.
pub fn install_hooks(
    executable: &Executable,
    library: &LoadedLibrary,
    mode: Mode,
) -> Result<&'static Context, Box<dyn Error>> {
    let mut resolver = SymbolResolver::new(executable, library.base);
    let hooks = HookTarget::list_targets(mode, executable.build.has_replay).filter_map(|target| {
        let name = target.get_name();
        Some((name, resolver.find_symbol(name)?, get_hook(target), target.needs_original()))
    });
    let mut trampolines = HashMap::new();
    for (name, address, hook, needs_original) in hooks.chain([("SDL_Delay", library.sdl_delay, do_nothing as _, false)])
    {
        // SAFETY: the target is a function that is not running, and the hook has its result type and a
        // prefix of its parameters.
        let trampoline = unsafe { install_detour(address, hook, needs_original) };
        trampolines.insert(name, trampoline.map_err(|error| format!("cannot hook `{name}`: {error}"))?);
    }
    let find_original =
        |resolver: &SymbolResolver, name: &str| trampolines.get(name).copied().or(resolver.find_symbol(name));
    // SAFETY: each address is the executable's function of that name, or a trampoline for which `needs_original` held.
    Ok(unsafe { install_context(&mut resolver, find_original) })
}

fn get_hook(target: HookTarget) -> *const () {
    use HookTarget::*;
    match target {
        set_timer_length => hook_set_timer_length as _,
        check_bumped => hook_check_bumped as _,
        set_char_collision => super::sprite_sizes::hook_set_char_collision as _,
        get_image => super::sprite_sizes::hook_get_image as _,
        start_game | end_replay | end_sequence | expired => report_game_over as _,
        quit => hook_quit as _,
        show_dialog | showmessage => report_dialog as _,
        load_global_options => hook_load_global_options as _,
        load_level => hook_load_level as _,
        load_lev_spr => hook_load_lev_spr as _,
        replay_restore_level => hook_replay_restore_level as _,
        make_offscreen_buffer => hook_make_offscreen_buffer as _,
        draw_moving => hook_draw_moving as _,
        draw_tables => hook_draw_tables as _,
        load_sound | method_6_blit_img_to_scr => return_null as _,
        draw_text_character | do_wait => return_zero as _,
        has_timer_stopped => return_one as _,
        do_paused => live_input::hook_do_paused as _,
        timers => live_input::hook_timers as _,
        control => live_input::hook_control as _,
        check_sound_playing => live_input::hook_check_sound_playing as _,
        draw_level_first => hook_draw_level_first as _,
        load_intro | play_sound_from_buffer | do_simple_wait => do_nothing as _,
        // Before v1.22 this quits if there is no window.
        init_scaling => do_nothing as _,
        free_chtab | load_ingame_settings | hof_read | stop_sounds | update_screen => do_nothing as _,
        redraw_room | draw_rect | show_text | method_1_blit_rect | flip_screen => do_nothing as _,
        do_flash | remove_flash | set_chtab_palette => do_nothing as _,
    }
}

/// Suspends the coroutine, and passes `pause` to the worker. Returns only after [`Pause::Frame`].
fn suspend_main_loop(pause: Pause) {
    // SAFETY: only SDLPoP calls hooks, and it runs only inside the coroutine that stored this yielder.
    unsafe { &*get_context().yielder.get() }.suspend(pause);
}

extern "C" fn do_nothing() {}

extern "C" fn return_null() -> *mut c_void {
    ptr::null_mut()
}

extern "C" fn return_zero() -> c_int {
    0
}

extern "C" fn return_one() -> c_int {
    1
}

extern "C" fn report_game_over() {
    suspend_main_loop(Pause::GameOver);
}

/// Skips the copy protection dialog. Any other dialog would block indefinitely, and fails the run.
unsafe extern "C" fn report_dialog(text: *const c_char) -> c_int {
    // SAFETY: the first parameter of both targets is a C string.
    let text = unsafe { CStr::from_ptr(text) }.to_string_lossy().replace('\n', " ");
    if !text.starts_with("Drink potion") {
        suspend_main_loop(Pause::Failed(Failure::Dialog(text)));
    }
    0
}

extern "C" fn hook_quit() {
    suspend_main_loop(Pause::Failed(Failure::Quit));
}

/// Detects the start of a frame: the main loop begins each one by setting the length of timer 1.
unsafe extern "C" fn hook_set_timer_length(timer_index: c_int, length: c_int) {
    if timer_index == 1 {
        suspend_main_loop(Pause::Frame);
    }
    // SAFETY: calls the target with the caller's arguments.
    unsafe { (get_context().functions.set_timer_length)(timer_index, length) }
}

/// Records whether the target changes `Char`.
unsafe extern "C" fn hook_check_bumped() {
    let context @ Context { variables, functions, has_bumped, .. } = get_context();
    // SAFETY: calls the target, and reads a variable whose size was validated.
    unsafe {
        context.convert_records();
        let previous_char = *variables.Char;
        (functions.check_bumped)();
        context.convert_records();
        has_bumped.set(previous_char != *variables.Char);
    }
}

/// Sets the default options, and reads no configuration file.
unsafe extern "C" fn hook_load_global_options() {
    // SAFETY: this is the target's first call.
    unsafe { (get_context().functions.set_options_to_default)() }
}

/// Loads the level from the context instead of a file.
unsafe extern "C" fn hook_load_level() {
    let Context { state, variables, functions, levels, saved_state, .. } = get_context();
    // SAFETY: the variables' sizes were validated. The target makes the same calls after reading the file.
    unsafe {
        let number = *state.current_level;
        let level = levels.borrow().get(usize::from(number)).copied().flatten();
        // A saved state begins with its level, which replaces a missing first level.
        let level = level.or_else(|| saved_state.borrow().first_chunk().copied());
        let Some(level) = level else { return suspend_main_loop(Pause::Failed(Failure::MissingLevel(number))) };
        *variables.level = level;
        (functions.alter_mods_allrm)();
        (functions.reset_level_unused_fields)(true);
    }
}

/// Loads the sprites of each level type and guard type once. They are never freed, so they survive a reset.
pub unsafe extern "C" fn hook_load_lev_spr(level_number: c_int) {
    let Context { state, variables, functions, sprite_cache, level_types, guard_types, .. } = get_context();
    // SAFETY: calls the target, or makes its assignments to variables whose sizes were validated.
    unsafe {
        let index = level_number as usize;
        let cache_key = (level_types.read()[index], guard_types.read_unaligned()[index]);
        let cached_sprites = sprite_cache.borrow().get(&cache_key).copied();
        if let Some(sprites) = cached_sprites {
            *variables.chtab_addrs = sprites;
            (*state.current_level, *variables.next_level) = (level_number as u16, level_number as u16);
            *variables.curr_guard_color = 0;
        } else {
            (functions.load_lev_spr)(level_number);
            sprite_cache.borrow_mut().insert(cache_key, *variables.chtab_addrs);
        }
    }
}

/// Returns the same surface in every run. Otherwise each reset would leak one.
unsafe extern "C" fn hook_make_offscreen_buffer() -> *mut c_void {
    let Context { variables, functions, offscreen_surface, .. } = get_context();
    if offscreen_surface.get().is_null() {
        // SAFETY: calls the target with the largest rectangle that SDLPoP passes to it.
        offscreen_surface.set(unsafe { (functions.make_offscreen_buffer)(variables.screen_rect) });
    }
    offscreen_surface.get()
}

/// Restores the saved state without reloading the sounds and sprites.
unsafe extern "C" fn hook_replay_restore_level() {
    let Context { replay, save_functions, saved_state, .. } = get_context();
    if let Some(functions) = save_functions.as_ref().filter(|_| !saved_state.borrow().is_empty()) {
        // SAFETY: the target makes the same calls. The variable's size was validated.
        unsafe {
            (functions.quick_process)(read_saved_variable);
            saved_state.borrow_mut().clear();
            (functions.restore_room_after_quick_load)();
            *replay.curr_tick = 0;
        }
    }
}

/// Restores the saved state in a build without `USE_REPLAY`, at the point at which a replay does.
unsafe extern "C" fn hook_draw_level_first() {
    // SAFETY: a build with `USE_REPLAY` makes these two calls in this order.
    unsafe {
        hook_replay_restore_level();
        (live_input::get_functions().draw_level_first)();
    }
}

/// Sets `variable` to its value in the saved state, if that has one. The value is found by the variable's address, as
/// builds differ in which variables they save.
unsafe extern "C" fn read_saved_variable(variable: *mut c_void, size: usize) -> c_int {
    let Context { saved_variables, saved_state, .. } = get_context();
    if let Ok(index) = saved_variables.binary_search_by_key(&variable, |&(address, ..)| address)
        && let (_, offset, saved_size) = saved_variables[index]
        && let Some(value) = saved_state.borrow().get(offset..offset + saved_size.min(size))
    {
        // SAFETY: SDLPoP passes the address of a variable and its size.
        unsafe { variable.cast::<u8>().copy_from(value.as_ptr(), value.len()) };
    }
    1
}

/// Keeps the target's effects on the logic: `draw_people` checks for the mirror, and rendering the tiles
/// ends by loading the links of `drawn_room`.
unsafe extern "C" fn hook_draw_moving() {
    let functions = &get_context().functions;
    // SAFETY: the target makes these two calls in this order.
    unsafe {
        (functions.draw_people)();
        (functions.load_room_links)();
    }
}

/// Keeps the copy protection text, which sets the text timer.
unsafe extern "C" fn hook_draw_tables() {
    let Context { variables, functions, .. } = get_context();
    // SAFETY: these are the target's first and last statements.
    unsafe {
        *variables.drects_count = 0;
        (functions.show_copyprot)(1);
    }
}

#[cfg(test)]
mod tests {
    use std::mem::transmute;

    use super::*;

    #[test]
    fn stubs_of_functions_with_a_result_return_zero() {
        // SAFETY: these hooks read no argument and no context, and must have these result types.
        unsafe {
            assert_eq!(
                transmute::<*const (), extern "C" fn() -> c_int>(get_hook(HookTarget::draw_text_character))(),
                0
            );
            for target in [HookTarget::method_6_blit_img_to_scr, HookTarget::load_sound] {
                assert!(transmute::<*const (), extern "C" fn() -> *mut c_void>(get_hook(target))().is_null());
            }
        }
    }
}
