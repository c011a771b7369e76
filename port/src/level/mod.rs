//! A level: its tiles, positions, bytes and write tracking.

mod data;
mod position;
mod tile;
mod tracked;

pub(crate) use data::DOOR_LINK_TIMERS_OFFSET;
pub use data::{DoorLink, GuardSpawn, Level, LevelNumber, LevelSet, Start};
pub use position::{Place, RoomId};
pub use tile::{Tile, WallType};
pub use tracked::{DirtyChunks, TrackedLevel};
