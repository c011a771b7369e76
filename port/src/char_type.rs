//! The identity and the movement state of a char.

/// The identity of a char. SDLPoP: `charids`.
#[doc(alias = "charids")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CharId {
    /// The player. SDLPoP: `charid_0_kid`.
    #[doc(alias = "charid_0_kid")]
    #[default]
    Kid = 0,
    /// The kid's shadow. SDLPoP: `charid_1_shadow`.
    #[doc(alias = "charid_1_shadow")]
    Shadow = 1,
    /// Also the fat guard and Jaffar, which differ only in their sprites. SDLPoP: `charid_2_guard`.
    #[doc(alias = "charid_2_guard")]
    Guard = 2,
    /// A guard that loses no hit points. SDLPoP: `charid_4_skeleton`.
    #[doc(alias = "charid_4_skeleton")]
    Skeleton = 4,
    /// The mouse of level 8. SDLPoP: `charid_24_mouse`.
    #[doc(alias = "charid_24_mouse")]
    Mouse = 24,
}

impl CharId {
    /// Every char id.
    pub const ALL: [Self; 5] = [Self::Kid, Self::Shadow, Self::Guard, Self::Skeleton, Self::Mouse];

    /// Returns the char's name in reports.
    pub const fn get_name(self) -> &'static str {
        match self {
            Self::Kid => "prince",
            Self::Shadow => "shadow",
            Self::Guard => "guard",
            Self::Skeleton => "skeleton",
            Self::Mouse => "mouse",
        }
    }

    /// Whether the char has all of the kid's moves, and not only those of a sword fight.
    pub(crate) fn has_kid_controls(self) -> bool {
        matches!(self, Self::Kid | Self::Shadow)
    }
}

/// A char's movement state, which selects the gravity and collision checks.
///
/// The `Debug` names appear in reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Action {
    /// Standing still. SDLPoP: `actions_0_stand`.
    #[doc(alias = "actions_0_stand")]
    #[default]
    Standing = 0,
    /// Running, jumping, stepping or fighting. SDLPoP: `actions_1_run_jump`.
    #[doc(alias = "actions_1_run_jump")]
    Moving = 1,
    /// Swinging from a ledge. SDLPoP: `actions_2_hang_climb`.
    #[doc(alias = "actions_2_hang_climb")]
    Hanging = 2,
    /// The first frames of a fall, in which the sequence still moves the char. SDLPoP: `actions_3_in_midair`.
    #[doc(alias = "actions_3_in_midair")]
    Dropping = 3,
    /// Falling under gravity. SDLPoP: `actions_4_in_freefall`.
    #[doc(alias = "actions_4_in_freefall")]
    Falling = 4,
    /// In a bump, a landing or another sequence that ignores keys. SDLPoP: `actions_5_bumped`.
    #[doc(alias = "actions_5_bumped")]
    Bumped = 5,
    /// Hanging against a wall. SDLPoP: `actions_6_hang_straight`.
    #[doc(alias = "actions_6_hang_straight")]
    HangingStill = 6,
    /// Turning around. Collisions are not checked. SDLPoP: `actions_7_turn`.
    #[doc(alias = "actions_7_turn")]
    Turning = 7,
    /// Hit by a sword in this frame. SDLPoP: `actions_99_hurt`.
    #[doc(alias = "actions_99_hurt")]
    Hurt = 99,
}

impl Action {
    /// Every action.
    pub const ALL: [Self; 9] = {
        use Action::*;
        [Standing, Moving, Hanging, Dropping, Falling, Bumped, HangingStill, Turning, Hurt]
    };

    pub(crate) fn is_standing_or_moving(self) -> bool {
        matches!(self, Self::Standing | Self::Moving)
    }

    pub(crate) fn is_hanging(self) -> bool {
        matches!(self, Self::Hanging | Self::HangingStill)
    }
}
