//! The game's logic, as methods of `World`.
//!
//! This is one layer. Its methods call each other in cycles because the game's functions do: the sequence interpreter
//! starts chompers, and a chomper starts a sequence.

mod collision;
mod control;
mod guard;
mod level_start;
mod mobs;
mod modifier_init;
mod physics;
mod play_sequence;
mod redraw;
mod room_exit;
mod special_events;
mod tile_access;
mod timer;
mod trobs;
