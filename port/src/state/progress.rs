//! The player's progress, and the ways in which a game ends.

use core::fmt;

use super::special_events::LevelDoorState;
use crate::level::LevelNumber;

/// Whether the kid owns a sword.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SwordState {
    /// The kid has no sword.
    #[default]
    NotOwned = 0,
    /// The kid started the level with it.
    OwnedAtStart = 1,
    /// The kid picked it up in this level.
    PickedUp = -1,
}

/// The player's progress through the game and the level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Progress {
    /// The level being played. SDLPoP: `current_level`.
    #[doc(alias = "current_level")]
    pub level: LevelNumber,
    /// Differs from `level` once the level is complete. SDLPoP: `next_level`.
    pub next_level: LevelNumber,
    /// Whether a restart begins at the level's checkpoint. SDLPoP: `checkpoint`.
    pub has_checkpoint: bool,
    /// The kid's hit points after a restart. SDLPoP: `hitp_beg_lev`.
    #[doc(alias = "hitp_beg_lev")]
    pub start_hp: u16,
    /// Whether the kid owns a sword. SDLPoP: `have_sword`.
    #[doc(alias = "have_sword")]
    pub sword: SwordState,
    /// Whether the level door is open. SDLPoP: `leveldoor_open`.
    #[doc(alias = "leveldoor_open")]
    pub level_door: LevelDoorState,
    /// If true, the next level starts without showing its number or restoring hit points. SDLPoP: `seamless`.
    #[doc(alias = "seamless")]
    pub(crate) is_seamless: bool,
    /// If true, a restart does not restore the potion that opens the copy protection level's door.
    pub(crate) is_copy_protection_potion_taken: bool,
    /// If true, the copy protection level no longer replaces `Rules::copyprot_level`.
    pub(crate) is_copy_protection_passed: bool,
}

/// Why there is no next frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// The kid reached the princess.
    Won,
    /// The time limit expired.
    TimeUp,
    /// The kid was dead, and no key restarted the level before the prompt expired.
    DeathTimeout,
    /// The kid reached the last room of the demo.
    DemoOver,
    /// The level set lacks the next level.
    MissingLevel(LevelNumber),
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Won => f.write_str("the game is won"),
            Self::TimeUp => f.write_str("the time is up"),
            Self::DeathTimeout => f.write_str("the prince is dead and the level was not restarted"),
            Self::DemoOver => f.write_str("the demo is over"),
            Self::MissingLevel(number) => write!(f, "there is no level {}", number.0),
        }
    }
}

impl core::error::Error for Ending {}
