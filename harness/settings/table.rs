//! The location of each setting in the port's [`Rules`] and in SDLPoP's [`Settings`].

use std::mem::offset_of;

use popdiff_port::{CharId, EntryPose, Facing, Fix, GuardType, LevelNumber, RoomId, Rules, Tile};
use sdlpop_sys::Settings;
use sdlpop_sys::layouts::Fixes;

/// The name of the one setting that popdiff adds to SDLPoP's.
pub(super) const DISABLE_DEATH_TIMEOUT: &str = "disable_death_timeout";

/// A field of [`Rules`], which converts to and from the number that SDLPoP stores.
trait SettingValue: Sized {
    fn to_number(self) -> i32;
    /// Returns `None` if `number` represents no value of this type.
    fn from_number(number: i32) -> Option<Self>;
}

macro_rules! impl_setting_value {
    ($($type:ty: |$value:ident| $to:expr, |$number:ident| $from:expr;)*) => {$(
        impl SettingValue for $type {
            fn to_number(self) -> i32 { let $value = self; $to as i32 }
            fn from_number($number: i32) -> Option<Self> { $from }
        }
    )*};
}

fn find_by_number<T: SettingValue + Copy>(values: impl IntoIterator<Item = T>, number: i32) -> Option<T> {
    values.into_iter().find(|value| value.to_number() == number)
}

impl_setting_value! {
    u8: |value| value, |number| number.try_into().ok();
    u16: |value| value, |number| number.try_into().ok();
    i16: |value| value, |number| (-0x8000..=0xFFFF).contains(&number).then_some(number as i16);
    bool: |value| value, |number| find_by_number([false, true], number);
    LevelNumber: |level| level.0, |number| (-1..=0xFFFF).contains(&number).then_some(LevelNumber(number as u16));
    RoomId: |room| room.0, |number| number.try_into().ok().map(RoomId);
    Facing: |facing| facing.0, |number| find_by_number([Facing::LEFT, Facing::RIGHT], number);
    Tile: |tile| tile, |number| find_by_number(Tile::ALL, number);
    CharId: |kind| kind, |number| find_by_number(CharId::ALL, number);
    EntryPose: |entrance| entrance,
        |number| find_by_number([EntryPose::Turning, EntryPose::Falling, EntryPose::Running], number);
    Option<GuardType>: |guard_type| guard_type.map_or(-1, |guard_type| guard_type as i32),
        |number| find_by_number(GuardType::ALL.map(Some).into_iter().chain([None]), number);
    Option<RoomId>: |room| room.map_or(-1, |room| i32::from(room.0)),
        |number| i8::try_from(number).ok().map(|room| u8::try_from(room).ok().map(RoomId));
}

/// The storage and accessors of a setting. The `usize` parameter of an accessor is the level or skill index.
#[derive(Debug)]
pub(super) struct Descriptor {
    pub name: &'static str,
    /// The offset in [`Settings`] of the value, or of the first element of its array.
    pub offset: usize,
    pub size: usize,
    pub is_signed: bool,
    pub get_value: fn(&Rules, usize) -> i32,
    pub set_value: fn(&mut Rules, usize, i32) -> Option<()>,
}

/// Returns the size of the field of [`Settings`] that the closure reads, and whether it is signed.
const fn get_storage_type<T: StorageType>(_: fn(&Settings) -> T) -> (usize, bool) {
    (size_of::<T>(), T::IS_SIGNED)
}

trait StorageType {
    const IS_SIGNED: bool = false;
}
impl StorageType for u8 {}
impl StorageType for u16 {}
impl StorageType for i8 {
    const IS_SIGNED: bool = true;
}
impl StorageType for i16 {
    const IS_SIGNED: bool = true;
}

macro_rules! descriptor {
    ($name:expr, $($stored:ident).+ $([$zero:literal])?, |$rules:ident, $index:pat_param| $field:expr) => {{
        let (size, is_signed) = get_storage_type(|settings| { settings.$($stored).+ }$([$zero])?);
        Descriptor {
            name: $name,
            offset: offset_of!(Settings, $($stored).+),
            size,
            is_signed,
            get_value: |$rules, $index| $field.to_number(),
            set_value: |$rules, $index, number| Some($field = SettingValue::from_number(number)?),
        }
    }};
}

macro_rules! general_descriptors {
    (fixes: $($fix:ident $stored:ident)*; options: $($name:ident)*) => {
        &[
            $(Descriptor {
                name: Fix::$fix.get_name(),
                offset: offset_of!(Settings, fixes) + offset_of!(Fixes, $stored),
                size: 1,
                is_signed: false,
                get_value: |rules, _| rules.fixes.contains(Fix::$fix).into(),
                set_value: |rules, _, number| Some(rules.fixes.set_enabled(Fix::$fix, SettingValue::from_number(number)?)),
            },)*
            descriptor!("enable_copyprot", enable_copyprot, |rules, _| rules.enable_copyprot),
            $(descriptor!(stringify!($name), options.$name, |rules, _| rules.$name),)*
            descriptor!(DISABLE_DEATH_TIMEOUT, disable_death_timeout, |rules, _| rules.disable_death_timeout),
        ]
    };
}

#[allow(clippy::unit_arg)]
pub(super) const GENERAL: &[Descriptor] = general_descriptors! {
    fixes:
        CrouchAfterClimbing enable_crouch_after_climbing
        FreezeTimeDuringEndMusic enable_freeze_time_during_end_music
        RememberGuardHp enable_remember_guard_hp
        SuperHighJump enable_super_high_jump
        JumpGrab enable_jump_grab
        TwoCollBug fix_two_coll_bug
        InfiniteDownBug fix_infinite_down_bug
        JumpDistanceAtEdge fix_jump_distance_at_edge
        EdgeDistanceCheckWhenClimbing fix_edge_distance_check_when_climbing
        PainlessFallOnGuard fix_painless_fall_on_guard
        WallBumpTriggersTileBelow fix_wall_bump_triggers_tile_below
        StandOnThinAir fix_stand_on_thin_air
        PressThroughClosedGates fix_press_through_closed_gates
        GrabFallingSpeed fix_grab_falling_speed
        SkeletonChomperBlood fix_skeleton_chomper_blood
        MoveAfterDrink fix_move_after_drink
        GuardFollowingThroughClosedGates fix_guard_following_through_closed_gates
        SafeLandingOnSpikes fix_safe_landing_on_spikes
        GlideThroughWall fix_glide_through_wall
        DropThroughTapestry fix_drop_through_tapestry
        LandAgainstGateOrTapestry fix_land_against_gate_or_tapestry
        UnintendedSwordStrike fix_unintended_sword_strike
        RetreatWithoutLeavingRoom fix_retreat_without_leaving_room
        RunningJumpThroughTapestry fix_running_jump_through_tapestry
        PushGuardIntoWall fix_push_guard_into_wall
        JumpThroughWallAboveGate fix_jump_through_wall_above_gate
        ChompersNotStarting fix_chompers_not_starting
        OffscreenGuardsDisappearing fix_offscreen_guards_disappearing
        MoveAfterSheathe fix_move_after_sheathe
        HiddenFloorsDuringFlashing fix_hidden_floors_during_flashing
        HangOnTeleport fix_hang_on_teleport
        ExitDoor fix_exit_door
        QuicksaveDuringFeather fix_quicksave_during_feather
        CapedPrinceSlidingThroughGate fix_caped_prince_sliding_through_gate
        DoortopDisablingGuard fix_doortop_disabling_guard
        JumpingOverGuard fix_jumping_over_guard
        DropTwoRoomsClimbingLooseTile fix_drop_2_rooms_climbing_loose_tile
        FallingThroughFloorDuringSwordStrike fix_falling_through_floor_during_sword_strike
        TurnRunningNearWall fix_turn_running_near_wall
        FeatherFallAffectsGuards fix_feather_fall_affects_guards
        DeadFloatingInAir fix_dead_floating_in_air;
    options:
        start_minutes_left start_ticks_left start_hitp max_hitp_allowed start_upside_down copyprot_level
        level_edge_hit_tile allow_triggering_any_tile demo_hitp demo_end_room intro_music_level have_sword_from_level
        checkpoint_level checkpoint_respawn_dir checkpoint_respawn_room checkpoint_respawn_tilepos
        checkpoint_clear_tile_room checkpoint_clear_tile_col checkpoint_clear_tile_row
        skeleton_level skeleton_room skeleton_trigger_column_1 skeleton_trigger_column_2 skeleton_column skeleton_row
        skeleton_require_open_level_door skeleton_skill
        skeleton_reappear_room skeleton_reappear_x skeleton_reappear_row skeleton_reappear_dir
        mirror_level mirror_room mirror_column mirror_row mirror_tile
        shadow_steal_level shadow_steal_room shadow_step_level shadow_step_room
        falling_exit_level falling_exit_room falling_entry_level falling_entry_room
        mouse_level mouse_room mouse_delay mouse_object mouse_start_x
        loose_tiles_level loose_tiles_room_1 loose_tiles_room_2 loose_tiles_first_tile loose_tiles_last_tile
        jaffar_victory_level hide_level_number_from_level victory_stops_time_level win_level win_room
        loose_floor_delay base_speed fight_speed chomper_speed start_in_blind_mode
};

macro_rules! indexed_descriptors {
    ($table:ident: $($name:ident in $stored:ident)*) => {
        &[$(descriptor!(stringify!($name), options.$stored[0], |rules, index| rules.$table[index].$name)),*]
    };
}

#[allow(clippy::unit_arg)]
pub(super) const PER_LEVEL: &[Descriptor] = indexed_descriptors! { levels:
    level_type in tbl_level_type
    guard_type in tbl_guard_type
    guard_hp in tbl_guard_hp
    entry_pose in tbl_entry_pose
    seamless_exit in tbl_seamless_exit
};

#[allow(clippy::unit_arg)]
pub(super) const PER_SKILL: &[Descriptor] = indexed_descriptors! { skills:
    strikeprob in strikeprob
    restrikeprob in restrikeprob
    blockprob in blockprob
    impblockprob in impblockprob
    advprob in advprob
    refractimer in refractimer
    extrastrength in extrastrength
};
