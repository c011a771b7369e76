//! Frame ids. Most of the game's rules depend on a char's current frame.

/// The number of a char's frame: an index into the frame table. SDLPoP: `frameids`.
#[doc(alias = "frameids")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameId(pub u8);

/// An inclusive range of frame ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameRange(u8, u8);

#[allow(missing_docs)]
impl FrameId {
    pub const INVISIBLE: Self = Self(0);
    /// The first frames of a run, in which up still starts a standing jump.
    pub const START_RUN: FrameRange = FrameRange(0, 3);
    pub const RUNNING_FROM_FRAME_3: FrameRange = FrameRange(3, 14);
    pub const RUNNING: FrameRange = FrameRange(4, 14);
    /// The frames in which a falling floor misses the kid.
    pub const RUNNING_FROM_FRAME_5: FrameRange = FrameRange(5, 14);
    pub const RUN_CYCLE: FrameRange = FrameRange(7, 14);
    /// The two frames in which a run can stop.
    pub const RUN_STOP_FRAMES: [Self; 2] = [Self(7), Self(11)];
    /// The frame of a run that reaches furthest over a floor edge.
    pub const RUN_LONG_STRIDE: Self = Self(13);
    pub const STANDING: Self = Self(15);
    pub const JUMP_RISING: FrameRange = FrameRange(22, 23);
    pub const JUMP_DESCENDING: FrameRange = FrameRange(24, 25);
    pub const JUMP_LANDING: Self = Self(26);
    pub const RUN_JUMP_START: FrameRange = FrameRange(34, 39);
    pub const RUN_JUMP: FrameRange = FrameRange(34, 43);
    pub const RUN_JUMP_RISING: FrameRange = FrameRange(39, 41);
    pub const RUN_JUMP_AIRBORNE: FrameRange = FrameRange(39, 43);
    pub const RUN_JUMP_APEX: FrameRange = FrameRange(40, 42);
    pub const RUN_JUMP_TOUCHDOWN: Self = Self(43);
    pub const RUN_JUMP_LANDING: Self = Self(44);
    /// The frame of a turn in which a run can start.
    pub const HALF_TURNED: Self = Self(48);
    /// The end of a turn, a stop or a bump, in which keys act as in `STANDING`.
    pub const TURN_END: FrameRange = FrameRange(50, 52);
    pub const START_JUMP_UP: FrameRange = FrameRange(67, 69);
    pub const JUMP_UP_APEX: Self = Self(79);
    pub const HANG_DROP: FrameRange = FrameRange(81, 85);
    pub const HANGING: FrameRange = FrameRange(87, 99);
    pub const START_FALL: FrameRange = FrameRange(102, 105);
    pub const FALLING: FrameRange = FrameRange(102, 106);
    pub const FALLING_OR_LANDING: FrameRange = FrameRange(102, 117);
    pub const LANDING: FrameRange = FrameRange(107, 117);
    pub const CROUCH_RANGE: FrameRange = FrameRange(108, 110);
    pub const CROUCHING: Self = Self(109);
    pub const STANDING_UP: FrameRange = FrameRange(110, 119);
    pub const STEP_END: FrameRange = FrameRange(127, 132);
    pub const CLIMBING: FrameRange = FrameRange(135, 149);
    /// The frames of a climb in which the char's row is still the one below the ledge.
    pub const CLIMBING_BELOW_LEDGE: FrameRange = FrameRange(135, 140);
    /// All but the last frame of a climb, in which the char does not bump.
    pub const CLIMBING_WITHOUT_COLLISION: FrameRange = FrameRange(135, 148);
    pub const ARMED: FrameRange = FrameRange(150, 179);
    /// The frames for which guards have sprites.
    pub const GUARD_SPRITES: FrameRange = FrameRange(150, 189);
    pub const STRIKE_OR_PARRY: FrameRange = FrameRange(150, 162);
    pub const PARRY: Self = Self(150);
    pub const STRIKE_RAISED: Self = Self(151);
    pub const STRIKE_SWUNG: Self = Self(152);
    pub const STRIKE_LUNGE: Self = Self(153);
    pub const STRIKE_HIT: Self = Self(154);
    pub const SWORD_STEP_BACK: Self = Self(157);
    pub const PARRY_CONTACT: Self = Self(161);
    pub const RIPOSTE: Self = Self(162);
    pub const SWORD_STEP_FORWARD: Self = Self(165);
    pub const INACTIVE_OR_PRE_STRIKE: FrameRange = FrameRange(166, 168);
    pub const STAND_INACTIVE: Self = Self(166);
    pub const STRIKE_PARRIED: Self = Self(167);
    pub const PRE_STRIKE: Self = Self(168);
    pub const PARRY_START: Self = Self(169);
    /// The frames of standing with the sword drawn.
    pub const STAND_WITH_SWORD: [Self; 3] = [Self(158), Self(170), Self(171)];
    pub const SPIKED: Self = Self(177);
    pub const CHOMPED: Self = Self(178);
    pub const DEAD: Self = Self(185);
    pub const DYING: FrameRange = FrameRange(177, 185);
    pub const DRINKING: FrameRange = FrameRange(191, 205);
    /// The frames on the exit stairs in which the kid cannot be attacked.
    pub const EXIT_STAIRS: FrameRange = FrameRange(219, 228);

    /// Whether the frame is in the given range.
    #[inline]
    pub const fn is_in_range(self, FrameRange(first, last): FrameRange) -> bool {
        first <= self.0 && self.0 <= last
    }

    /// Whether the frame is one of the three in which a dead char stays. SDLPoP: `is_dead` (seg006).
    pub(crate) const fn is_dead(self) -> bool {
        matches!(self, Self::SPIKED | Self::CHOMPED | Self::DEAD)
    }

    pub(crate) fn is_standing_with_sword(self) -> bool {
        Self::STAND_WITH_SWORD.contains(&self)
    }

    pub(crate) const fn is_parry(self) -> bool {
        matches!(self, Self::PARRY | Self::PARRY_CONTACT)
    }

    /// Whether a guard can neither see nor hit a kid in this frame.
    pub(crate) fn is_hidden_from_guard(self) -> bool {
        self == Self::INVISIBLE || self.is_in_range(Self::EXIT_STAIRS)
    }

    /// Returns the name of the movement that the frame belongs to.
    pub const fn get_name(self) -> &'static str {
        match self.0 {
            0 => "invisible",
            1..=6 => "starting to run",
            7..=14 => "running",
            15 => "standing",
            16..=33 => "standing jump",
            34..=44 => "running jump",
            45..=49 => "turning",
            50..=52 => "settling",
            53..=65 => "skidding",
            67..=80 => "jumping up",
            81..=85 => "dropping",
            86 => "testing the brink",
            87..=99 => "hanging",
            102..=106 => "falling",
            107..=109 => "crouching",
            110..=119 => "standing up",
            121..=132 => "careful step",
            133..=134 | 233..=240 => "sheathing",
            135..=149 => "climbing",
            150 | 159 | 161 | 169 => "parrying",
            151..=156 | 162 | 167 | 168 => "striking",
            157 | 160 => "retreating",
            158 | 170 | 171 => "en garde",
            163..=165 => "advancing",
            166 => "on watch",
            172..=176 => "hit",
            177 => "impaled",
            178 => "halved",
            179..=183 => "collapsing",
            185 => "dead",
            186..=188 => "mouse",
            191..=205 => "drinking",
            207..=210 => "drawing the sword",
            217..=228 => "on the stairs",
            229..=232 => "holding the sword up",
            _ => "no picture",
        }
    }
}
