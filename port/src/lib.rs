//! The game logic of Prince of Persia, equal to SDLPoP 1.24 RC on every frame.
//!
//! A [`Game`] is one plain value of about 3 kB. It clones by copying, and a frame allocates
//! nothing, reads no clock and touches no global. It has no graphics and no sound.
//!
//! # Load a level and step it
//!
//! ```
//! use popdiff_port::{Facing, Game, Keys, Level, LevelNumber, Place, RoomId, Rules, Start, Tile};
//!
//! // `Level::from_bytes` reads one of the game's `res20NN.bin`. This one is built in code:
//! // a floor with a wall at its right end.
//! let room = RoomId(1);
//! let mut level = Level::empty();
//! for col in 0..10 {
//!     let tile = if col == 7 { Tile::Wall } else { Tile::Floor };
//!     level.put(Place::at(room, 1, col), tile, 0);
//! }
//! level.set_start(Start { place: Place::at(room, 1, 2), facing: Facing::RIGHT });
//!
//! // A single level is a `LevelSet`. The game reads it again on a restart.
//! let mut game: Game = Game::new(&level, LevelNumber(2), Rules::ORIGINAL, 1)?;
//! let before = game;
//!
//! let mut frames = 0;
//! while !game.bumped {
//!     game.step(Keys::RIGHT, &level)?;
//!     frames += 1;
//! }
//! assert_eq!((frames, game.world.prince.col), (23, 6));
//! assert_eq!(before.world.prince.col, 2);
//! # Ok::<(), popdiff_port::Ending>(())
//! ```
//!
//! # Where to read
//!
//! [`Game::step`] defines the order of a frame. From there, `logic::control` turns keys into a [`sequence`],
//! `logic::collision` stops the kid at the walls that [`collision`] finds, `logic::room_exit` changes the room,
//! `logic::trobs` animates gates and traps, `logic::guard` controls the guard, and `logic::special_events` has
//! the events of single levels.
//!
//! The terms are SDLPoP's: the *kid* is the player, a *char* is the kid or any opponent, a *trob* is an animated
//! tile, and a *mob* is a falling one. To find the counterpart of an SDLPoP function or variable, search the
//! source or these pages for its name.

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod collision;
pub mod geometry;
pub mod sequence;

mod char_type;
mod character;
mod controls;
mod game;
mod keys;
mod level;
mod logic;
mod random;
mod rules;
mod saved_state;
mod snapshot;
mod state;
mod undefined;

pub use char_type::{Action, CharId};
pub use character::{Character, DeathTimer, HitPoints};
pub use controls::{ControlState, ControlStates, Key};
pub use game::Game;
pub use geometry::{Facing, Side};
pub use keys::Keys;
pub use level::{
    DirtyChunks, DoorLink, GuardSpawn, Level, LevelNumber, LevelSet, Place, RoomId, Start, Tile, TrackedLevel, WallType,
};
pub use random::Random;
pub use rules::{EntryPose, Fix, FixSet, GuardType, LevelRules, Rules, Skill, SpriteSizes};
pub use saved_state::{SavedState, SavedStateError};
pub use snapshot::Snapshot;
pub use state::{
    Clock, Ending, GuardState, IntroMusic, LevelDoorState, Mob, Progress, ShadowState, SuperJumpState, SwordState,
    TextTimer, Trob, Visibility, World,
};
pub use undefined::Undefined;
