//! The hooks that play a replay's moves on a build without `USE_REPLAY`.
//!
//! Such a build reads the keyboard, and lets its sounds end the feather fall and the first crouch. In a replay the
//! moves do both. The variables of a replay are substitutes here, which only this file reads.

use std::ffi::c_int;

use super::context::{Context, get_context};
use crate::symbols::LiveInputFunctions;

const RESTART_LEVEL_COMMAND: u8 = 1;
const END_EFFECT_COMMAND: u8 = 2;
/// The value of `need_level1_music` while the kid waits for the music to end.
const INTRO_MUSIC_PLAYING: u16 = 2;
/// The last value of `Kid.alive` at which a replay passes on the shift key, which then restarts the level.
const MAX_DEATH_TIMER_WITH_SHIFT: i8 = 6;

/// One byte of a replay.
#[derive(Debug, PartialEq, Eq)]
struct Move {
    x: i8,
    y: i8,
    is_shift_held: bool,
    command: u8,
}

impl Move {
    fn from_byte(byte: u8) -> Self {
        let read_axis = |first_bit: u8| (byte << (6 - first_bit)).cast_signed() >> 6;
        Self { x: read_axis(0), y: read_axis(2), is_shift_held: byte & 0x10 != 0, command: byte >> 5 }
    }
}

pub fn get_functions() -> &'static LiveInputFunctions {
    get_context().live_input_functions.as_ref().expect("these hooks are installed only if the functions exist")
}

/// Sets the controls from the frame's move instead of the keyboard.
pub unsafe extern "C" fn hook_do_paused() -> c_int {
    let context @ Context { state, variables, replay, live_input: input, .. } = get_context();
    // SAFETY: the variables' sizes were validated, and `Image::play_frame` limits `curr_tick` to 1.
    unsafe {
        if *replay.curr_tick == 0 {
            *state.random_seed = *replay.saved_random_seed;
        }
        if *state.current_level != *variables.next_level {
            return 0;
        }
        context.convert_records();
        let Move { x, y, is_shift_held, command } = Move::from_byte((*replay.moves)[*replay.curr_tick as usize]);
        let accepts_shift = (*state.Kid).alive <= MAX_DEATH_TIMER_WITH_SHIFT || *state.rem_min == 0;
        (*input.control_x, *input.control_y, *input.control_shift) = (x, y, -i8::from(is_shift_held && accepts_shift));
        *input.is_restart_level |= u16::from(command == RESTART_LEVEL_COMMAND);
        if command == END_EFFECT_COMMAND {
            *state.is_feather_fall = 0;
            if *state.need_level1_music == INTRO_MUSIC_PLAYING {
                *state.need_level1_music = 0;
            }
        }
        *replay.curr_tick = 1;
    }
    0
}

/// Keeps a feather fall that the target ends because its music is not playing.
pub unsafe extern "C" fn hook_timers() {
    let Context { state, feather_timer_fix, .. } = get_context();
    // SAFETY: calls the target. The variables' sizes were validated, and the fix is null if the build lacks it.
    unsafe {
        let previous_timer = *state.is_feather_fall;
        (get_functions().timers)();
        let is_timed_by_music = feather_timer_fix.as_ref().is_none_or(|&fix| fix == 0);
        if is_timed_by_music && previous_timer != 0 && *state.is_feather_fall == 0 {
            *state.is_feather_fall = previous_timer.wrapping_add(1);
        }
    }
}

/// Reports the intro music as playing during the target, until a move ends it.
pub unsafe extern "C" fn hook_control() {
    let Context { state, is_sound_playing, .. } = get_context();
    // SAFETY: calls the target, and reads a variable whose size was validated.
    unsafe {
        is_sound_playing.set(*state.need_level1_music == INTRO_MUSIC_PLAYING);
        (get_functions().control)();
    }
    is_sound_playing.set(false);
}

pub extern "C" fn hook_check_sound_playing() -> c_int {
    get_context().is_sound_playing.get().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_has_two_signed_axes_the_shift_key_and_a_command() {
        assert_eq!(Move::from_byte(0b0001_0111), Move { x: -1, y: 1, is_shift_held: true, command: 0 });
        assert_eq!(Move::from_byte(0b0100_1101), Move { x: 1, y: -1, is_shift_held: false, command: 2 });
    }
}
