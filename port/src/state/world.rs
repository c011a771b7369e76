//! The whole state of a game except its collision history.

use tinyvec::ArrayVec;

use super::clock::Clock;
use super::guard::GuardState;
use super::objects::{Mob, Trob};
use super::progress::{Ending, Progress};
use super::special_events::{IntroMusic, ShadowState, SuperJumpState, TeleportState};
use crate::char_type::CharId;
use crate::character::{Character, HitPoints};
use crate::collision::CollisionBox;
use crate::controls::{ControlStates, Controls};
use crate::level::{Level, LevelNumber, Place, RoomId, TrackedLevel};
use crate::random::Random;
use crate::rules::{Fix, LevelRules, Rules};
use crate::sequence::FrameInfo;
use crate::undefined::Undefined;

/// The level, the chars and every timer.
#[derive(Clone, Copy, Debug)]
pub struct World {
    /// The options. SDLPoP: `custom`, `fixes`.
    #[doc(alias("custom", "fixes"))]
    pub rules: Rules,
    /// The level, with all changes since it was loaded. SDLPoP: `level`.
    pub level: TrackedLevel,
    /// The player's progress.
    pub progress: Progress,
    /// The room on screen. SDLPoP: `drawn_room`.
    pub drawn_room: RoomId,
    /// The kid, which the player controls. SDLPoP: `Kid`.
    #[doc(alias = "Kid")]
    pub prince: Character,
    /// The kid's hit points.
    pub kid_hp: HitPoints,
    /// The kid's key states between frames.
    /// SDLPoP: `ctrl1_forward`, `ctrl1_backward`, `ctrl1_up`, `ctrl1_down`, `ctrl1_shift2`.
    #[doc(alias("ctrl1_forward", "ctrl1_backward", "ctrl1_up", "ctrl1_down", "ctrl1_shift2"))]
    pub saved_controls: ControlStates,
    /// The only other char. While it is absent, its other fields keep their values. SDLPoP: `Guard`.
    #[doc(alias = "Guard")]
    pub guard: Character,
    /// The guard's hit points.
    pub guard_hp: HitPoints,
    /// The guard's autocontrol state.
    pub guard_state: GuardState,
    /// The state of the shadow's special events.
    pub shadow: ShadowState,
    /// The remaining time and the text timer.
    pub clock: Clock,
    /// The random number generator.
    pub random: Random,
    /// The tiles that are being animated. SDLPoP: `trobs`, `trobs_count`.
    #[doc(alias = "trobs_count")]
    pub trobs: ArrayVec<[Trob; 30]>,
    /// The falling loose floors. SDLPoP: `mobs`, `mobs_count`.
    #[doc(alias = "mobs_count")]
    pub mobs: ArrayVec<[Mob; 14]>,
    /// The last sound of a loose floor. The next is generated until it differs. SDLPoP: `last_loose_sound`.
    pub last_loose_sound: u16,
    /// The number of frames until the kid can leave the room. Every full redraw sets it to 2.
    /// SDLPoP: `exit_room_timer`.
    pub exit_room_timer: u16,
    /// The number of frames until the kid can climb a grabbed ledge. SDLPoP: `grab_timer`.
    pub grab_timer: u16,
    /// Nonzero under feather fall. It counts up, or down with [`Fix::QuicksaveDuringFeather`].
    /// SDLPoP: `is_feather_fall`.
    #[doc(alias = "is_feather_fall")]
    pub feather_fall_timer: u16,
    /// Nonzero while the screen is upside down. A potion inverts its bits. SDLPoP: `upside_down`.
    pub upside_down: u16,
    /// The type of the potion that was picked up, or −1 for the sword. SDLPoP: `pickup_obj_type`.
    #[doc(alias = "pickup_obj_type")]
    pub pickup_type: i16,
    /// The music that keeps the kid crouched at the start of the game. SDLPoP: `need_level1_music`.
    #[doc(alias = "need_level1_music")]
    pub intro_music: IntroMusic,
    /// The state of [`Fix::SuperHighJump`].
    pub super_jump: SuperJumpState,
    /// Set if the last frame has no defined result in SDLPoP.
    pub undefined: Option<Undefined>,

    /// A copy of the char that is being updated. It persists across frames: the skeleton and a restarted kid inherit
    /// its `repeat`, and the mouse and mirror checks read its position.
    ///
    /// The port loads and saves it by assignment from and to `prince` or `guard`.
    /// SDLPoP: `Char`, `loadkid`, `savekid`, `loadshad`, `saveshad`, `savekid_and_opp`, `saveshad_and_opp` (seg006).
    #[doc(alias("Char", "loadkid", "savekid", "loadshad", "saveshad", "savekid_and_opp", "saveshad_and_opp"))]
    pub(crate) active_char: Character,
    /// A copy of the active char's opponent. SDLPoP: `Opp`.
    #[doc(alias = "Opp")]
    pub(crate) opponent: Character,
    /// The input of the active char.
    pub(crate) controls: Controls,
    /// The active char's frame as it was last loaded. A bump changes the char's frame but not this, so the floor
    /// checks of that tick use the old one. SDLPoP: `cur_frame`.
    #[doc(alias = "cur_frame")]
    pub(crate) frame_info: &'static FrameInfo,
    /// The active char's collision box as it was last computed.
    pub(crate) collision_box: CollisionBox,
    /// The last tile that was accessed outside room 0. Writes to room 0 go to this tile.
    /// SDLPoP: `curr_room_tiles`, `curr_room_modif`, `curr_tilepos`.
    #[doc(alias("curr_room_tiles", "curr_room_modif", "curr_tilepos"))]
    pub(crate) current_tile: Place,
    /// The row that a landing or a jump shook, relative to the active char's. Only the kid's update reads it, so a
    /// guard's landing shakes the kid's row one frame later. SDLPoP: `knock`.
    pub(crate) knock: Option<i8>,
    pub(crate) teleport: TeleportState,
    /// The room to draw after the chars have moved. SDLPoP: `next_room`.
    pub(crate) next_room: RoomId,
    /// Whether `drawn_room` has changed since the last full redraw. SDLPoP: `different_room`.
    #[doc(alias = "different_room")]
    pub(crate) has_room_changed: bool,
    /// Whether `upside_down` has changed since the last full redraw.
    /// SDLPoP: `need_redraw_because_flipped`.
    #[doc(alias = "need_redraw_because_flipped")]
    pub(crate) needs_flip_redraw: bool,
    /// Whether the kid took the falling exit in this frame. SDLPoP: `roomleave_result`.
    #[doc(alias = "roomleave_result")]
    pub(crate) has_fallen_out_of_level: bool,
    /// Whether a link leads past room 24, so that a scan may read outside the level.
    pub(crate) has_out_of_range_links: bool,
    pub(crate) ending: Option<Ending>,
}

impl World {
    /// Returns the state before the first level is loaded. SDLPoP: part of `init_game` (seg003).
    #[doc(alias = "init_game")]
    pub(crate) fn new(rules: Rules, seed: u32) -> Self {
        Self {
            rules,
            level: TrackedLevel::new(Level([0; _])),
            progress: Progress { level: LevelNumber(u16::MAX), start_hp: rules.start_hitp, ..Progress::default() },
            drawn_room: RoomId::NONE,
            prince: Character::default(),
            kid_hp: HitPoints::default(),
            saved_controls: ControlStates::default(),
            guard: Character::default(),
            guard_hp: HitPoints::default(),
            guard_state: GuardState::default(),
            shadow: ShadowState::default(),
            clock: Clock::new(&rules),
            random: Random(seed),
            trobs: ArrayVec::new(),
            mobs: ArrayVec::new(),
            last_loose_sound: 0,
            exit_room_timer: 0,
            grab_timer: 0,
            feather_fall_timer: 0,
            upside_down: 0,
            pickup_type: 0,
            intro_music: IntroMusic::Finished,
            super_jump: SuperJumpState::default(),
            undefined: None,
            active_char: Character::default(),
            opponent: Character::default(),
            controls: Controls::default(),
            frame_info: &FrameInfo::BLANK,
            collision_box: CollisionBox::default(),
            current_tile: Place::at(RoomId(1), 0, 0),
            knock: None,
            teleport: TeleportState::default(),
            next_room: RoomId::NONE,
            has_room_changed: false,
            needs_flip_redraw: false,
            has_fallen_out_of_level: false,
            has_out_of_range_links: false,
            ending: None,
        }
    }

    #[inline]
    pub(crate) fn is_fix_enabled(&self, fix: Fix) -> bool {
        self.rules.fixes.contains(fix)
    }

    #[inline]
    pub(crate) fn is_on_level(&self, level: LevelNumber) -> bool {
        self.progress.level == level
    }

    #[inline]
    pub(crate) fn get_level_rules(&self) -> &LevelRules {
        &self.rules.levels[usize::from(self.progress.level.0) % LevelNumber::COUNT]
    }

    /// Copies the kid to `active_char` and the guard to `opponent`. SDLPoP: `loadkid_and_opp` (seg006).
    #[doc(alias = "loadkid_and_opp")]
    pub(crate) fn load_kid_and_opponent(&mut self) {
        (self.active_char, self.opponent) = (self.prince, self.guard);
    }

    /// Copies the guard to `active_char` and the kid to `opponent`. SDLPoP: `loadshad_and_opp` (seg006).
    #[doc(alias = "loadshad_and_opp")]
    pub(crate) fn load_guard_and_opponent(&mut self) {
        (self.active_char, self.opponent) = (self.guard, self.prince);
    }

    /// Subtracts `points` from the active char's hit points, and returns whether that is fatal.
    /// SDLPoP: `take_hp` (seg006).
    pub(crate) fn take_hp(&mut self, points: u16) -> bool {
        match self.active_char.char_id {
            CharId::Kid => self.kid_hp.apply_damage(points),
            _ => self.guard_hp.apply_damage(points),
        }
    }

    /// Sets `undefined` to the maximum of its value and `cause`.
    #[cold]
    pub(crate) fn record_undefined(&mut self, cause: Undefined) {
        self.undefined = self.undefined.max(Some(cause));
    }

    /// Unwraps `entry`. If it is `None`, records [`Undefined::ReadOutsideTable`] and returns the default.
    #[inline]
    pub(crate) fn unwrap_table_entry<T: Default>(&mut self, entry: Option<T>) -> T {
        entry.unwrap_or_else(|| {
            self.record_undefined(Undefined::ReadOutsideTable);
            T::default()
        })
    }

    /// Ends the game after this frame, unless `ending` is already set.
    pub(crate) fn end_game(&mut self, ending: Ending) {
        self.ending.get_or_insert(ending);
    }
}
