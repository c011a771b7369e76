//! The types of `include/popdiff.h`.

use std::ffi::{c_char, c_long, c_short, c_uint, c_ulong};

use popdiff_port::LevelNumber;

pub const VERSION: u8 = 1;
/// The maximum column count of a scan, which can start at any `i8` column when the kid is off screen.
pub const SCAN_WIDTH: usize = 140;
pub const NO_COLUMN: i8 = 127;
pub const CALL_NOTHING: u8 = 0;
pub const CALL_INVALIDATE: u8 = 1;
pub const CALL_SHIFT: u8 = 2;

#[repr(C)]
pub struct Variable {
    pub name: *const c_char,
    pub address: *const u8,
    pub size: c_uint,
}

/// The common first members of [`Game`] and [`History`].
#[repr(C)]
pub struct Head {
    pub abi: u8,
    pub fields: *const Variable,
    pub lacks: *const c_char,
}

#[repr(C)]
pub struct GameOption {
    pub name: *const c_char,
    pub value: c_long,
}

#[repr(C)]
pub struct Run {
    pub levels: [*const u8; LevelNumber::COUNT],
    pub options: *const GameOption,
    pub state: *const u8,
    pub state_size: c_uint,
    pub seed: c_ulong,
    pub level: u8,
    pub room: u8,
    pub row: u8,
    pub col: u8,
    pub facing: i8,
}

#[repr(C)]
pub struct Game {
    pub head: Head,
    pub start: Option<unsafe extern "C" fn(&Run)>,
    pub step: Option<unsafe extern "C" fn(u8) -> u8>,
}

#[repr(C)]
pub struct Scan {
    pub level: *const u8,
    pub room: u8,
    pub row: i8,
    pub left: i8,
    pub right: i8,
    pub flags: [[u8; SCAN_WIDTH]; 3],
    pub rooms: [[u8; SCAN_WIDTH]; 3],
    pub tiles: [[u8; SCAN_WIDTH]; 3],
    pub first_x: c_short,
    pub body_left: c_short,
    pub body_right: c_short,
}

#[repr(C)]
pub struct Saved {
    pub level: *const u8,
    pub room: u8,
    pub row: i8,
    pub flags: [[u8; 10]; 3],
    pub previous_flags: [u8; 10],
    pub rooms: [[i8; 10]; 3],
    pub previous_rooms: [i8; 10],
}

#[repr(C)]
pub struct History {
    pub head: Head,
    pub at_side_exit: [u8; 2],
    pub at_vertical_exit: [u8; 2],
    pub reset: Option<unsafe extern "C" fn()>,
    pub invalidate: Option<unsafe extern "C" fn()>,
    pub shift: Option<unsafe extern "C" fn(i8)>,
    pub record: Option<unsafe extern "C" fn(&Scan, &mut [i8; 2])>,
    pub is_wedged: Option<unsafe extern "C" fn(i8) -> u8>,
    pub is_straddled: Option<unsafe extern "C" fn(i8) -> u8>,
    pub adopt: Option<unsafe extern "C" fn(&Saved)>,
}
