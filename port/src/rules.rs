//! The options that affect the game's logic, named as in `SDLPoP.ini`.

use crate::char_type::CharId;
use crate::geometry::Facing;
use crate::level::{LevelNumber, RoomId, Tile};

macro_rules! fixes {
    ($($(#[$doc:meta])* $fix:ident $name:literal,)*) => {
        /// One of SDLPoP's fixes and enhancements.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Fix { $($(#[$doc])* $fix,)* }

        impl Fix {
            /// Every fix.
            pub const ALL: &[Self] = &[$(Self::$fix,)*];

            const NAMES: &[&str] = &[$($name,)*];
        }
    };
}

fixes! {
    /// Down and forward together crouch at a ledge, instead of climbing down.
    CrouchAfterClimbing "enable_crouch_after_climbing",
    /// The clock stops in the frame that ends a level.
    FreezeTimeDuringEndMusic "enable_freeze_time_during_end_music",
    /// A guard keeps its hit points while the kid is in another room.
    RememberGuardHp "enable_remember_guard_hp",
    /// Under feather fall, a jump up reaches two rows.
    SuperHighJump "enable_super_high_jump",
    /// Shift and up grab a ledge in the middle of a jump.
    JumpGrab "enable_jump_grab",
    /// A new overlap of a left edge no longer suppresses one of a right edge.
    TwoCollBug "fix_two_coll_bug",
    /// The search for spikes stops one row below the room.
    InfiniteDownBug "fix_infinite_down_bug",
    /// A jump up near a floor edge no longer ends in a fall.
    JumpDistanceAtEdge "fix_jump_distance_at_edge",
    /// Jumping for a ledge ignores the floor's own edge.
    EdgeDistanceCheckWhenClimbing "fix_edge_distance_check_when_climbing",
    /// Falling onto a guard no longer cancels fall damage.
    PainlessFallOnGuard "fix_painless_fall_on_guard",
    /// A bump in mid-air no longer presses the tile below.
    WallBumpTriggersTileBelow "fix_wall_bump_triggers_tile_below",
    /// Standing up needs a floor.
    StandOnThinAir "fix_stand_on_thin_air",
    /// A bump into a gate no longer presses the button behind it.
    PressThroughClosedGates "fix_press_through_closed_gates",
    /// A ledge cannot be grabbed after a fall of two rows.
    GrabFallingSpeed "fix_grab_falling_speed",
    /// A skeleton leaves no blood on a chomper.
    SkeletonChomperBlood "fix_skeleton_chomper_blood",
    /// Arrows pressed while drinking are discarded.
    MoveAfterDrink "fix_move_after_drink",
    /// A guard follows into the next room only if its path is clear.
    GuardFollowingThroughClosedGates "fix_guard_following_through_closed_gates",
    /// Spikes kill on landing even if they are still retracted.
    SafeLandingOnSpikes "fix_safe_landing_on_spikes",
    /// A falling char cannot move into a wall.
    GlideThroughWall "fix_glide_through_wall",
    /// A drop cannot pass through a tapestry.
    DropThroughTapestry "fix_drop_through_tapestry",
    /// A landing keeps its distance from a gate or a tapestry.
    LandAgainstGateOrTapestry "fix_land_against_gate_or_tapestry",
    /// Drawing a sword discards a pending Shift.
    UnintendedSwordStrike "fix_unintended_sword_strike",
    /// A kid that keeps retreating with the sword drawn leaves the room.
    RetreatWithoutLeavingRoom "fix_retreat_without_leaving_room",
    /// A running jump cannot end inside a tapestry.
    RunningJumpThroughTapestry "fix_running_jump_through_tapestry",
    /// A guard cannot be pushed into the wall behind it.
    PushGuardIntoWall "fix_push_guard_into_wall",
    /// A jump into the wall above a gate no longer ends behind it.
    JumpThroughWallAboveGate "fix_jump_through_wall_above_gate",
    /// Grabbing a ledge starts the row's chompers.
    ChompersNotStarting "fix_chompers_not_starting",
    /// A guard just outside the screen is still there on return.
    OffscreenGuardsDisappearing "fix_offscreen_guards_disappearing",
    /// Arrows pressed while sheathing are discarded.
    MoveAfterSheathe "fix_move_after_sheathe",
    /// Level 12's hidden floors appear as soon as the kid has united with the shadow.
    HiddenFloorsDuringFlashing "fix_hidden_floors_during_flashing",
    /// `exit_room_timer` does not delay a fall out of a room that was just entered.
    HangOnTeleport "fix_hang_on_teleport",
    /// Only an open door can be entered, even if another is open.
    ExitDoor "fix_exit_door",
    /// Feather fall ends on a timer, not with its music.
    QuicksaveDuringFeather "fix_quicksave_during_feather",
    /// A gate at the seam pushes the kid out on the side where the kid stands.
    CapedPrinceSlidingThroughGate "fix_caped_prince_sliding_through_gate",
    /// A tapestry does not block the line of sight of a guard in its tile.
    DoortopDisablingGuard "fix_doortop_disabling_guard",
    /// A jump cannot pass a guard.
    JumpingOverGuard "fix_jumping_over_guard",
    /// A loose floor in the room above does not fall while the kid climbs onto it.
    DropTwoRoomsClimbingLooseTile "fix_drop_2_rooms_climbing_loose_tile",
    /// A lunge needs no floor.
    FallingThroughFloorDuringSwordStrike "fix_falling_through_floor_during_sword_strike",
    /// A turn next to a wall leads into a step, not a run.
    TurnRunningNearWall "fix_turn_running_near_wall",
    /// Guards fall at full speed under feather fall.
    FeatherFallAffectsGuards "fix_feather_fall_affects_guards",
    /// A dead char falls when its floor does.
    DeadFloatingInAir "fix_dead_floating_in_air",
}

impl Fix {
    /// Returns the name in `SDLPoP.ini`.
    pub const fn get_name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// A set of enabled fixes. SDLPoP: `fixes_options_type`.
#[doc(alias = "fixes_options_type")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FixSet(u64);

impl FixSet {
    /// Whether `fix` is enabled.
    #[inline]
    pub const fn contains(self, fix: Fix) -> bool {
        self.0 >> fix as u8 & 1 != 0
    }

    /// Enables or disables `fix`.
    pub const fn set_enabled(&mut self, fix: Fix, is_enabled: bool) {
        self.0 = self.0 & !(1 << fix as u8) | (is_enabled as u64) << fix as u8;
    }
}

/// The sprite set of a level's guards. Sprite sizes determine the collision box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum GuardType {
    Guard,
    Fat,
    Skeleton,
    Vizier,
    Shadow,
}

impl GuardType {
    /// Every guard type, indexed by its number.
    pub const ALL: [Self; 5] = [Self::Guard, Self::Fat, Self::Skeleton, Self::Vizier, Self::Shadow];
}

/// The kid's first sequence in a level. The kid starts facing opposite to the level's start direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntryPose {
    /// The kid turns around.
    Turning,
    /// The kid falls in, and a gate closes.
    Falling,
    /// The kid runs in.
    Running,
}

/// The settings of one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LevelRules {
    /// 0 for the dungeon and 1 for the palace. It becomes the modifier of a removed loose floor.
    /// SDLPoP: `tbl_level_type`.
    #[doc(alias = "tbl_level_type")]
    pub level_type: u8,
    /// The guards' sprite set, or `None` if the level loads none. SDLPoP: `tbl_guard_type`.
    #[doc(alias = "tbl_guard_type")]
    pub guard_type: Option<GuardType>,
    /// The guards' hit points. SDLPoP: `tbl_guard_hp`.
    #[doc(alias = "tbl_guard_hp")]
    pub guard_hp: u8,
    /// The kid's first sequence. SDLPoP: `tbl_entry_pose`.
    #[doc(alias = "tbl_entry_pose")]
    pub entry_pose: EntryPose,
    /// The room that leads directly into the next level. SDLPoP: `tbl_seamless_exit`.
    #[doc(alias = "tbl_seamless_exit")]
    pub seamless_exit: Option<RoomId>,
}

/// A guard's fighting parameters. Probabilities are out of 256.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Skill {
    /// The probability of a strike.
    pub strikeprob: u16,
    /// The probability of a strike after a parry.
    pub restrikeprob: u16,
    /// The probability of a parry.
    pub blockprob: u16,
    /// The probability of a parry just after the guard's own strike was parried.
    pub impblockprob: u16,
    /// The probability of an advance.
    pub advprob: u16,
    /// The number of frames in which the guard does not attack after a hit.
    pub refractimer: u16,
    /// The hit points added to the level's `guard_hp`.
    pub extrastrength: u16,
}

/// The sprite sizes of a mod: for each set and frame id, the width and height in pixels, or `None` for the original
/// size. The sets are those of [`GuardType::ALL`], and then the kid's.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct SpriteSizes(pub [[Option<[u8; 2]>; 256]; 6]);

impl SpriteSizes {
    /// The index of the kid's set.
    pub const KID_SET_INDEX: usize = 5;
}

macro_rules! rules {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $original:expr,)*) => {
        /// Every setting that the game's logic reads. `SDLPoP.ini` describes them. SDLPoP: `custom_options_type`.
        #[doc(alias = "custom_options_type")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub struct Rules { $($(#[$doc])* pub $name: $type,)* }

        impl Rules {
            /// The game as it was released.
            pub const ORIGINAL: Self = Self { $($name: $original,)* };
        }
    };
}

rules! {
    fixes: FixSet = FixSet(0),
    /// If true, a loose floor's sound generates one random number less, as in replays from before SDLPoP 1.22.
    /// SDLPoP: `g_deprecation_number`.
    #[doc(alias = "g_deprecation_number")]
    has_legacy_loose_sound: bool = false,
    /// If true, the prompt after the kid's death stays at its last tick instead of ending the game.
    /// SDLPoP has no such option. It is for replays of real play, in which sounds delayed the prompt.
    disable_death_timeout: bool = false,
    /// `None` means the original sprites. SDLPoP reads the sizes from its images.
    sprite_sizes: Option<&'static SpriteSizes> = None,
    enable_copyprot: bool = false,
    copyprot_level: LevelNumber = LevelNumber(2),
    start_minutes_left: i16 = 60,
    start_ticks_left: u16 = 719,
    start_hitp: u16 = 3,
    max_hitp_allowed: u16 = 10,
    start_upside_down: bool = false,
    /// If true, a redraw of the whole screen draws nothing, and so has none of drawing's side effects.
    start_in_blind_mode: bool = false,
    level_edge_hit_tile: Tile = Tile::Wall,
    allow_triggering_any_tile: bool = false,
    demo_hitp: u16 = 4,
    demo_end_room: RoomId = RoomId(24),
    intro_music_level: LevelNumber = LevelNumber(1),
    have_sword_from_level: LevelNumber = LevelNumber(2),
    checkpoint_level: LevelNumber = LevelNumber(3),
    checkpoint_respawn_dir: Facing = Facing::LEFT,
    checkpoint_respawn_room: RoomId = RoomId(2),
    checkpoint_respawn_tilepos: u8 = 6,
    checkpoint_clear_tile_room: RoomId = RoomId(7),
    checkpoint_clear_tile_col: u8 = 4,
    checkpoint_clear_tile_row: u8 = 0,
    skeleton_level: LevelNumber = LevelNumber(3),
    skeleton_room: RoomId = RoomId(1),
    skeleton_trigger_column_1: u8 = 2,
    skeleton_trigger_column_2: u8 = 3,
    skeleton_column: u8 = 5,
    skeleton_row: u8 = 1,
    skeleton_require_open_level_door: bool = true,
    skeleton_skill: u8 = 2,
    skeleton_reappear_room: RoomId = RoomId(3),
    skeleton_reappear_x: u8 = 133,
    skeleton_reappear_row: u8 = 1,
    skeleton_reappear_dir: Facing = Facing::RIGHT,
    mirror_level: LevelNumber = LevelNumber(4),
    mirror_room: RoomId = RoomId(4),
    mirror_column: u8 = 4,
    mirror_row: u8 = 0,
    mirror_tile: Tile = Tile::Mirror,
    shadow_steal_level: LevelNumber = LevelNumber(5),
    shadow_steal_room: RoomId = RoomId(24),
    shadow_step_level: LevelNumber = LevelNumber(6),
    shadow_step_room: RoomId = RoomId(1),
    falling_exit_level: LevelNumber = LevelNumber(6),
    falling_exit_room: RoomId = RoomId(1),
    falling_entry_level: LevelNumber = LevelNumber(7),
    falling_entry_room: RoomId = RoomId(17),
    mouse_level: LevelNumber = LevelNumber(8),
    mouse_room: RoomId = RoomId(16),
    mouse_delay: u16 = 150,
    mouse_object: CharId = CharId::Mouse,
    mouse_start_x: u8 = 200,
    loose_tiles_level: LevelNumber = LevelNumber(13),
    loose_tiles_room_1: RoomId = RoomId(23),
    loose_tiles_room_2: RoomId = RoomId(16),
    loose_tiles_first_tile: u8 = 22,
    loose_tiles_last_tile: u8 = 27,
    jaffar_victory_level: LevelNumber = LevelNumber(13),
    hide_level_number_from_level: LevelNumber = LevelNumber(14),
    victory_stops_time_level: LevelNumber = LevelNumber(13),
    win_level: LevelNumber = LevelNumber(14),
    win_room: RoomId = RoomId(5),
    loose_floor_delay: u8 = 11,
    base_speed: u8 = 5,
    fight_speed: u8 = 6,
    chomper_speed: u8 = 15,
    /// The `[Level N]` sections.
    levels: [LevelRules; LevelNumber::COUNT] = LEVELS,
    /// The `[Skill N]` sections.
    skills: [Skill; 12] = SKILLS,
}

impl Default for Rules {
    fn default() -> Self {
        Self::ORIGINAL
    }
}

const LEVELS: [LevelRules; LevelNumber::COUNT] = {
    use GuardType::*;
    const DUNGEON: u8 = 0;
    const PALACE: u8 = 1;
    const fn create_level(level_type: u8, guard_type: Option<GuardType>, guard_hp: u8) -> LevelRules {
        LevelRules { level_type, guard_type, guard_hp, entry_pose: EntryPose::Turning, seamless_exit: None }
    }
    [
        create_level(DUNGEON, Some(Guard), 4),
        LevelRules { entry_pose: EntryPose::Falling, ..create_level(DUNGEON, Some(Guard), 3) },
        create_level(DUNGEON, Some(Guard), 3),
        create_level(DUNGEON, Some(Skeleton), 3),
        create_level(PALACE, Some(Guard), 3),
        create_level(PALACE, Some(Guard), 4),
        create_level(PALACE, Some(Fat), 5),
        create_level(DUNGEON, Some(Guard), 4),
        create_level(DUNGEON, Some(Guard), 4),
        create_level(DUNGEON, Some(Guard), 5),
        create_level(PALACE, Some(Guard), 5),
        create_level(PALACE, Some(Guard), 5),
        LevelRules { seamless_exit: Some(RoomId(23)), ..create_level(DUNGEON, Some(Shadow), 4) },
        LevelRules { entry_pose: EntryPose::Running, ..create_level(DUNGEON, Some(Vizier), 6) },
        create_level(PALACE, None, 0),
        create_level(DUNGEON, None, 0),
    ]
};

const SKILLS: [Skill; 12] = {
    const fn create_skill(probabilities: [u16; 5], refractimer: u16, extrastrength: u16) -> Skill {
        let [strikeprob, restrikeprob, blockprob, impblockprob, advprob] = probabilities;
        Skill { strikeprob, restrikeprob, blockprob, impblockprob, advprob, refractimer, extrastrength }
    }
    [
        create_skill([61, 0, 0, 0, 255], 16, 0),
        create_skill([100, 0, 150, 61, 200], 16, 0),
        create_skill([61, 0, 150, 61, 200], 16, 0),
        create_skill([61, 5, 200, 100, 200], 16, 0),
        create_skill([61, 5, 200, 100, 255], 8, 1),
        create_skill([40, 175, 255, 145, 255], 8, 0),
        create_skill([100, 16, 200, 100, 200], 8, 0),
        create_skill([220, 8, 250, 250, 0], 8, 0),
        create_skill([0, 0, 0, 0, 0], 0, 0),
        create_skill([48, 255, 255, 145, 255], 8, 0),
        create_skill([32, 255, 255, 255, 100], 0, 0),
        create_skill([48, 150, 255, 175, 100], 0, 0),
    ]
};
