//! The state of a game: data, and the constants that several logic modules share.

mod clock;
mod guard;
mod objects;
mod progress;
mod special_events;
mod world;

pub use clock::{Clock, TextTimer};
pub(crate) use guard::{FIGHTING_DISTANCE, MIN_ARMED_HIT_DISTANCE, SWORD_RANGE};
pub use guard::{GuardState, Visibility};
pub(crate) use objects::{CHOMPER_CLOSED, GATE_OPEN, Potion, TrobUpdate};
pub use objects::{Mob, Trob};
pub use progress::{Ending, Progress, SwordState};
pub(crate) use special_events::TeleportState;
pub use special_events::{IntroMusic, LevelDoorState, ShadowState, SuperJumpState};
pub use world::World;
