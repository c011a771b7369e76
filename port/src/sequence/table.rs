//! The instruction set and the sequence table (SDLPoP: `seqtbl`).
//!
//! A sequence that does not end with `JumpTo` falls through into the next. The order and sizes of the instructions
//! determine each [`SequenceAddress`], so unused sequences and those of cutscenes leave gaps.

use self::Instruction::*;
use self::Sound::{DrinkPotion, Footstep, LevelEnd, Silent};
use crate::char_type::Action;
use crate::char_type::Action::{Bumped, Dropping, Falling, Hanging, HangingStill, Moving, Standing, Turning};

/// An address in the sequence table. It is the DOS game's address, because traces and saved games store it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SequenceAddress(pub u16);

/// A sound that a sequence plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sound {
    /// Inaudible, but alerts the guard. SDLPoP: `SND_SILENT`.
    #[doc(alias = "SND_SILENT")]
    Silent = 0,
    /// Alerts the guard. SDLPoP: `SND_FOOTSTEP`.
    #[doc(alias = "SND_FOOTSTEP")]
    Footstep = 1,
    /// Does not alert the guard. SDLPoP: `SND_DRINK`.
    #[doc(alias = "SND_DRINK")]
    DrinkPotion = 3,
    /// The music at the end of a level. SDLPoP: `SND_LEVEL`.
    #[doc(alias = "SND_LEVEL")]
    LevelEnd = 4,
}

/// One instruction of a sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    /// Sets the char's frame, and ends the tick.
    Frame(u8),
    /// Moves forward. SDLPoP: `SEQ_DX`.
    #[doc(alias = "SEQ_DX")]
    Dx(i8),
    /// Moves down. SDLPoP: `SEQ_DY`.
    #[doc(alias = "SEQ_DY")]
    Dy(i8),
    /// Reverses the direction. SDLPoP: `SEQ_FLIP`.
    #[doc(alias = "SEQ_FLIP")]
    Flip,
    /// Sets the action. SDLPoP: `SEQ_ACTION`.
    #[doc(alias = "SEQ_ACTION")]
    SetAction(Action),
    /// Sets `fall_x` and `fall_y`. SDLPoP: `SEQ_SET_FALL`.
    #[doc(alias = "SEQ_SET_FALL")]
    SetFall(i8, i8),
    /// Enters the row above. SDLPoP: `SEQ_UP`.
    #[doc(alias = "SEQ_UP")]
    RowUp,
    /// Enters the row below. SDLPoP: `SEQ_DOWN`.
    #[doc(alias = "SEQ_DOWN")]
    RowDown,
    /// Shakes the loose floors in the row above. SDLPoP: `SEQ_KNOCK_UP`.
    #[doc(alias = "SEQ_KNOCK_UP")]
    KnockUp,
    /// Shakes the loose floors in the char's row. SDLPoP: `SEQ_KNOCK_DOWN`.
    #[doc(alias = "SEQ_KNOCK_DOWN")]
    KnockDown,
    /// Plays a sound. SDLPoP: `SEQ_SOUND`.
    #[doc(alias = "SEQ_SOUND")]
    PlaySound(Sound),
    /// Applies the effect of the potion or sword that was picked up. SDLPoP: `SEQ_GET_ITEM`.
    #[doc(alias = "SEQ_GET_ITEM")]
    GetItem,
    /// Moves the char to the paired teleport. SDLPoP encodes it as `SEQ_GET_ITEM` with operand 2.
    Teleport,
    /// Completes the level. SDLPoP: `SEQ_END_LEVEL`.
    #[doc(alias = "SEQ_END_LEVEL")]
    EndLevel,
    /// Marks the frame of death, and has no effect. SDLPoP: `SEQ_DIE`.
    #[doc(alias = "SEQ_DIE")]
    Die,
    /// Continues with another sequence. SDLPoP: `SEQ_JMP`.
    #[doc(alias = "SEQ_JMP")]
    JumpTo(Sequence),
    /// Continues with another sequence if feather fall is active. SDLPoP: `SEQ_JMP_IF_FEATHER`.
    #[doc(alias = "SEQ_JMP_IF_FEATHER")]
    JumpIfFeather(Sequence),
}

impl Instruction {
    /// Returns the instruction's size in bytes in the DOS game's table.
    pub const fn get_size(self) -> u16 {
        match self {
            Self::Dx(_) | Self::Dy(_) | Self::SetAction(_) | Self::PlaySound(_) | Self::GetItem | Self::Teleport => 2,
            Self::SetFall(..) | Self::JumpTo(_) | Self::JumpIfFeather(_) => 3,
            _ => 1,
        }
    }
}

impl SequenceAddress {
    /// Iterates over every address at which an instruction starts.
    pub fn iter_all() -> impl Iterator<Item = (Self, Instruction)> {
        (FIRST_ADDRESS..).zip(&INSTRUCTIONS).filter_map(|(address, instruction)| Some((Self(address), (*instruction)?)))
    }

    /// Returns the instruction that starts at this address, if any.
    #[inline]
    pub const fn get_instruction(self) -> Option<Instruction> {
        let index = self.0.wrapping_sub(FIRST_ADDRESS) as usize;
        if index < INSTRUCTIONS.len() { INSTRUCTIONS[index] } else { None }
    }

    /// Returns the sequence that contains this address, or `None` if no instruction starts here.
    pub fn find_sequence(self) -> Option<Sequence> {
        self.get_instruction().and(Sequence::ALL.iter().copied().rfind(|sequence| sequence.get_address() <= self))
    }
}

/// An instruction, or shorthand for several.
#[derive(Clone, Copy)]
enum TableEntry {
    Single(Instruction),
    /// Every frame from the first to the second, counting up or down.
    FrameRun(u8, u8),
    /// One frame, repeated for a number of ticks.
    RepeatedFrame(u8, u16),
    /// A number of addresses that the port does not use.
    Gap(u16),
}

macro_rules! entry {
    ($frame:literal) => { TableEntry::Single(Frame($frame)) };
    ([$first:literal to $last:literal]) => { TableEntry::FrameRun($first, $last) };
    ([$frame:literal for $tick_count:literal]) => { TableEntry::RepeatedFrame($frame, $tick_count) };
    ([gap $size:literal]) => { TableEntry::Gap($size) };
    ($instruction:ident $($arguments:tt)?) => { TableEntry::Single($instruction $($arguments)?) };
}

macro_rules! sequences {
    ($($(#[$doc:meta])* $name:ident: $($head:tt $(($($arguments:tt)*))?),*;)*) => {
        /// A label in the sequence table: the start of a move, or the target of a jump. The `Debug` names appear in
        /// reports and event snapshots. SDLPoP: `seqids`.
        #[doc(alias = "seqids")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub enum Sequence { $($(#[$doc])* $name,)* }

        impl Sequence {
            /// Every sequence, in address order.
            pub const ALL: &[Self] = &[$(Self::$name,)*];
        }

        const SEQUENCES: &[&[TableEntry]] = {
            use Sequence::*;
            &[$(&[$(entry!($head $(($($arguments)*))?)),*],)*]
        };
    };
}

// A bare number is a frame id, shown for one tick.
sequences! {
    RunIn: SetAction(Moving), JumpTo(Run);
    StartRun: SetAction(Moving);
    LeanIntoRun: [1 to 4], Dx(8), 5, Dx(3), 6, Dx(3);
    Run: 7, Dx(5), 8, Dx(1), PlaySound(Footstep), 9, Dx(2), 10, Dx(4), 11, Dx(5), 12, Dx(2);
    RunLastStride: PlaySound(Footstep), 13, Dx(3), 14, Dx(4), JumpTo(Run);
    Stand: SetAction(Standing), 15, JumpTo(Stand);

    StandDown: SetAction(Moving);
    Watch: 166, JumpTo(Watch);
    SkeletonRises: SetAction(Bumped), Dx(10), [177 for 2], Dx(-7), Dy(-2), 178, Dx(5), Dy(2), 166, Dx(-1),
        JumpTo(Ready);
    GuardDraws: JumpTo(Ready);
    DrawSword: SetAction(Moving), Dx(2), 207, 208, Dx(2), 209, Dx(2), 210, Dx(3);
    Ready: SetAction(Moving), PlaySound(Silent), 158, 170;
    StayReady: 171, JumpTo(StayReady);
    TakeHit: SetAction(Bumped), SetFall(-1, 0), 172, Dx(-1), Dy(1), 173, Dx(-1), 174, Dx(-1), Dy(2), Dx(-2), Dy(1),
        Dx(-5), Dy(-4), JumpTo(Recover), [gap 26];
    GuardAdvances: SetAction(Moving), SetFall(1, 0), Dx(2), 163, Dx(4), 164, 165, JumpTo(Ready);
    PrinceAdvances: SetAction(Moving), SetFall(1, 0), Dx(6), 164, 165, JumpTo(Ready);
    Retreat: SetAction(Moving), SetFall(-1, 0), Dx(-3), 160, Dx(-2), 157, JumpTo(Ready);
    GuardStrikes: SetAction(Moving), SetFall(-1, 0), 168;
    PrinceStrikes: SetAction(Moving), 151;
    Lunge: SetAction(Moving), [152 to 154];
    Withdraw: SetAction(Bumped), 155;
    Recover: SetAction(Moving), 156, 157, JumpTo(Ready);
    Parried: SetAction(Moving), 167, JumpTo(Withdraw);
    Riposte: 162, JumpTo(Lunge);
    Parry: 169;
    HoldParry: 150, JumpTo(Ready);
    CounterParry: 159, 160, JumpTo(HoldParry);
    LandEnGarde: SetAction(Moving), KnockDown, JumpTo(Ready);
    AdvanceIntoWall: SetAction(Bumped), Dx(-8), JumpTo(Ready);
    BackIntoWall: SetAction(Bumped), 160, 157, JumpTo(Ready), [gap 7];
    TurnEnGarde: SetAction(Bumped), Flip, Dx(5), JumpTo(Retreat);
    TurnOnWatch: SetAction(Bumped), Flip, Dx(18), JumpTo(StandDown);

    Jump: SetAction(Moving), 16, 17, Dx(2), 18, Dx(2), 19, Dx(2), 20, Dx(2), 21, Dx(2), 22, Dx(7), 23, Dx(9), 24, Dx(5),
        Dy(-6), 25, Dx(1), Dy(6), 26, Dx(4), KnockDown, PlaySound(Footstep), 27, Dx(-3), 28, Dx(5), 29,
        PlaySound(Footstep), [30 to 33], Dx(1), JumpTo(Stand);
    Leap: SetAction(Moving), PlaySound(Footstep), 34, Dx(5), 35, Dx(6), 36, Dx(3), 37, Dx(5), PlaySound(Footstep), 38,
        Dx(7), 39, Dx(12), Dy(-3), 40, Dx(8), Dy(-9), 41, Dx(8), Dy(-2), 42, Dx(4), Dy(11), 43, Dx(4), Dy(3), 44, Dx(5),
        KnockDown, PlaySound(Footstep), JumpTo(Run);
    Slide: SetAction(Moving), Dx(1), 107, Dx(2), Dx(2), 108, Dx(2), 109, Dx(2), 109, Dx(2);
    CrouchAfterSlide: 109, JumpTo(CrouchAfterSlide), [gap 1];
    Hop: SetAction(Moving), Dx(1), 110, 111, Dx(2), 112, Dx(2), 108, Dx(2);
    CrouchAfterHop: 109, JumpTo(CrouchAfterHop);
    TurnAndDraw: SetAction(Turning), Flip, Dx(6), 45, Dx(1), 46, JumpTo(DrawSword);
    Turn: SetAction(Turning), Flip, Dx(6), 45, Dx(1), 46, Dx(2), 47, Dx(-1), 48, Dx(1), 49, Dx(-2), [50 to 52],
        JumpTo(Stand);
    RunFromTurn: SetAction(Moving), Dx(-1), JumpTo(LeanIntoRun);
    SkidAndTurn: SetAction(Moving), Dx(1), 53, Dx(1), PlaySound(Footstep), 54, Dx(8), 55, PlaySound(Footstep), 56,
        Dx(7), 57, Dx(3), 58, Dx(1), 59, 60, Dx(2), 61, Dx(-1), [62 to 64], Dx(-1), 65, Dx(-14), Flip,
        JumpTo(RunLastStride);

    FallBackwards: SetAction(Dropping), Dy(-1), 102, Dx(-2), Dy(6), 103, Dx(-2), Dy(9), 104, Dx(-1), Dy(12), 105,
        Dx(-3), SetFall(0, 15), JumpTo(Fall);
    GuardFallsBackwards: SetAction(Dropping), Dy(-1), Dx(-2), 102, Dx(-3), Dy(6), 103, Dx(-3), Dy(9), 104, Dx(-2),
        Dy(12), 105, Dx(-3), SetFall(0, 15), JumpTo(Fall);
    GuardFallsForwards: SetAction(Dropping), Dx(1), Dy(-1), 102, Dx(2), Dy(6), 103, Dx(-1), Dy(9), 104, Dy(12), 105,
        Dx(-2), SetFall(1, 15), JumpTo(Fall);
    StepOff: SetAction(Dropping), Dx(1), Dy(3), JumpIfFeather(FloatOff);
    TipOver: 102, Dx(2), Dy(6), 103, Dx(-1), Dy(9), 104, Dy(12), 105, Dx(-2), SetFall(1, 15), JumpTo(Fall);
    FallShortOfWall: Dx(-1), Dy(-3), JumpTo(TipOver);
    StrideOff: Dx(1), JumpTo(StepOff);
    FloatOff: 102, Dx(2), Dy(3), 103, Dx(-1), Dy(4), 104, Dy(5), 105, Dx(-2), SetFall(1, 6), JumpTo(Fall);
    FallFromJump: SetAction(Dropping), Dx(1), Dy(3), 102, Dx(2), Dy(6), 103, Dx(1), Dy(9), 104, Dx(2), Dy(12), 105,
        SetFall(2, 15), JumpTo(Fall);
    FallFromLeap: SetAction(Dropping), Dx(1), Dy(3), 102, Dx(3), Dy(6), 103, Dx(2), Dy(9), 104, Dx(3), Dy(12), 105,
        SetFall(3, 15), JumpTo(Fall);

    ReachStraight: SetAction(Moving), [67 to 77], SetAction(Hanging), [78 to 80], JumpTo(Hang);
    ReachForward: SetAction(Moving), [67 to 77], SetAction(Hanging), Dx(1), 78, Dx(2), 79, Dx(1), 80, JumpTo(Hang);
    ReachBack: SetAction(Moving), [67 to 76], Dx(-1), 77, SetAction(Hanging), Dx(-2), 78, Dx(-1), 79, Dx(-1), 80,
        JumpTo(Hang);
    Hang: SetAction(Hanging), 91;
    Swing: [90 to 87], 87, [87 to 99], [97 to 87], [88 to 96], [95 to 92], JumpTo(DropToFloor);
    HangStill: SetAction(HangingStill), 92, [93 for 2], [92 for 2];
    StayHanging: 91, JumpTo(StayHanging);
    FailToClimb: [135 to 137], 137, [138 for 4], [137 to 135], Dx(-7), JumpTo(DropToFloor);
    ClimbDown: SetAction(Moving), 148, [145 to 141], Dx(-5), Dy(63), RowDown, SetAction(Dropping), 140, 138, 136, 91,
        SetAction(Hanging), JumpTo(Swing);
    ClimbUp: SetAction(Moving), [135 to 140], Dx(5), Dy(-63), RowUp, [141 to 148], SetAction(Bumped), 149,
        SetAction(Moving), 118, 119, Dx(1), JumpTo(Stand);
    DropToFloor: 81, 82, SetAction(Bumped), 83, SetAction(Moving), KnockDown, PlaySound(Silent), 84, 85, Dx(3),
        JumpTo(Stand);
    LetGo: SetAction(Dropping), 81, Dy(6), 81, Dy(9), 81, Dy(12), Dx(2), SetFall(0, 12), JumpTo(Fall);
    Fall: SetAction(Falling);
    KeepFalling: 106, JumpTo(KeepFalling);
    Skid: SetAction(Moving), 53, Dx(2), PlaySound(Footstep), 54, Dx(7), 55, PlaySound(Footstep), 56, Dx(2), 49, Dx(-2),
        [50 to 52], JumpTo(Stand);
    JumpToCeiling: SetAction(Moving), [67 to 78], SetAction(Standing), KnockUp, 79, JumpTo(DropToFloor);
    JumpUp: SetAction(Moving), [67 to 79], Dy(-4), 79, Dy(-2), [79 for 2], Dy(2), 79, Dy(4), JumpTo(DropToFloor);
    JumpTwoRows: [67 to 76], Dy(-1), 77, Dy(-3), 78, Dy(-4), 79, Dy(-10), 79, Dy(-8), 79, Dy(-6), 79, Dy(-5), 79,
        Dy(-4), 79, Dy(-4), 79, Dy(-4), 79, Dy(-3), 79, Dy(-2), 79, Dy(-2), 79, Dy(-1), 79, Dy(-1), 79, Dy(-1),
        [79 for 4], Dy(1), 79, Dy(1), 79, Dy(2), 79, Dy(2), 79, Dy(3), 79, Dy(4), 79, Dy(5), 79, Dy(6), 79,
        SetFall(0, 6), JumpTo(Fall);
    CatchLedge: SetAction(Dropping), 80, JumpTo(Hang);

    Bump: SetAction(Bumped), Dx(-4), [50 to 52], JumpTo(Stand);
    BumpAndFall: SetAction(Bumped), Dx(1), Dy(3), JumpIfFeather(BumpAndFloat), 102, Dx(2), Dy(6), 103, Dx(-1), Dy(9),
        104, Dy(12), 105, Dx(-2), SetFall(0, 15), JumpTo(Fall);
    BumpAndFloat: 102, Dx(2), Dy(3), 103, Dx(-1), Dy(4), 104, Dy(5), 105, Dx(-2), SetFall(0, 6), JumpTo(Fall);
    BumpHard: SetAction(Bumped), Dx(-1), Dy(-4), 102, Dx(-1), Dy(3), Dx(-3), Dy(1), KnockDown, Dx(1),
        PlaySound(Footstep), 107, Dx(2), 108, PlaySound(Footstep), 109, JumpTo(StandUp);

    TestBrink: 121, Dx(1), 122, 123, Dx(2), 124, Dx(4), 125, Dx(3), 126, Dx(-4), 86, PlaySound(Footstep), KnockDown,
        Dx(-4), 116, Dx(-2), [117 to 119], JumpTo(Stand), [gap 5];
    Step14: SetAction(Moving), 121, Dx(1), 122, Dx(1), 123, Dx(3), 124, Dx(4), 125, Dx(3), 126, Dx(-1), Dx(3),
        [127 to 132], JumpTo(Stand);
    Step13: SetAction(Moving), 121, Dx(1), 122, Dx(1), 123, Dx(3), 124, Dx(4), 125, Dx(3), 126, Dx(-1), Dx(2),
        [127 to 132], JumpTo(Stand);
    Step12: SetAction(Moving), 121, Dx(1), 122, Dx(1), 123, Dx(3), 124, Dx(4), 125, Dx(3), 126, Dx(-1), Dx(1),
        [127 to 132], JumpTo(Stand);
    Step11: SetAction(Moving), 121, Dx(1), 122, Dx(1), 123, Dx(3), 124, Dx(4), 125, Dx(3), 126, Dx(-1), [127 to 132],
        JumpTo(Stand);
    Step10: SetAction(Moving), 121, Dx(1);
    StepOn9: 122, Dx(1), 123, Dx(3), 124, Dx(4), 125, Dx(3), 126, Dx(-2), [128 to 132], JumpTo(Stand);
    Step9: SetAction(Moving), 121, JumpTo(StepOn9);
    Step8: SetAction(Moving), 121, Dx(1), 122, Dx(1), 123, Dx(3), 124, Dx(4), 125, Dx(-1), [127 to 132], JumpTo(Stand);
    Step7: SetAction(Moving), 121, Dx(1), 122, Dx(1), 123, Dx(3), 124, Dx(2), [129 to 132], JumpTo(Stand);
    Step6: SetAction(Moving), 121, Dx(1), 122, Dx(1), 123, Dx(2), 124, Dx(2), [129 to 132], JumpTo(Stand);
    Step5: SetAction(Moving), 121, Dx(1), 122, Dx(1), 123, Dx(2), 124, Dx(1), [129 to 132], JumpTo(Stand);
    Step4: SetAction(Moving), 121, Dx(1), 122, Dx(1), 123, Dx(2), 131, 132, JumpTo(Stand);
    Step3: SetAction(Moving), 121, Dx(1), 122, Dx(1), 123, Dx(1), 131, 132, JumpTo(Stand);
    Step2: SetAction(Moving), 121, Dx(1), 122, Dx(1), 132, JumpTo(Stand);
    Step1: SetAction(Moving), 121, Dx(1), 132, JumpTo(Stand);

    Crouch: SetAction(Moving), Dx(1), 107, Dx(2), 108;
    StayCrouched: 109, JumpTo(StayCrouched);
    StandUp: SetAction(Bumped), Dx(1), 110, 111, Dx(2), 112, 113, Dx(1), [114 to 116], Dx(-4), [117 to 119],
        JumpTo(Stand);
    TakeSword: SetAction(Moving), GetItem, [229 for 6], [230 to 232], JumpTo(Sheathe);
    Sheathe: SetAction(Moving), Dx(-5), [233 to 240], [133 for 2], [134 for 3], 48, Dx(1), 49, Dx(-2),
        SetAction(Bumped), 50, SetAction(Moving), 51, 52, JumpTo(Stand);
    SheatheQuickly: SetAction(Moving), Dx(-5), 234, 236, 238, 240, 134, Dx(-1), JumpTo(Stand);
    Drink: SetAction(Moving), Dx(4), [191 to 197], PlaySound(DrinkPotion), [198 to 204], [205 for 3], GetItem,
        [205 for 2], 201, 198, Dx(-4), JumpTo(Stand);

    LandSoftly: SetAction(Bumped), KnockDown, Dx(1), 107, Dx(2), 108, SetAction(Moving);
    CrouchAfterLanding: 109, JumpTo(CrouchAfterLanding), [gap 32];
    LandHard: SetAction(Bumped), KnockDown, Dy(-2), Dx(1), Dx(2), 108, [109 for 29], Dx(1), [110 for 3], 111, Dx(2),
        112, 113, Dx(1), Dy(1), 114, Dy(1), 115, 116, Dx(-4), [117 to 119], JumpTo(Stand);
    Smash: SetAction(Bumped), KnockDown, Dy(-2), Dx(3), 185, Die;
    LieSmashed: 185, JumpTo(LieSmashed);
    DieStabbed: SetAction(Bumped), JumpTo(Collapse);
    Collapse: SetAction(Moving), Die, [179 to 182], Dx(1), 183, Dx(-4);
    LieDead: 185, JumpTo(LieDead);
    Impale: SetAction(Moving), KnockDown, Dx(4), 177, Die;
    LieImpaled: 177, JumpTo(LieImpaled);
    Halve: SetAction(Moving), 178, Die;
    LieHalved: 178, JumpTo(LieHalved);
    HitByFloor: JumpTo(LandHard), [gap 9];

    ClimbStairs: SetAction(Bumped), Dx(-5), Dy(-1), PlaySound(Footstep), [217 to 219], Dx(1), 220, Dx(-4), Dy(-3),
        PlaySound(Footstep), 221, Dx(-4), Dy(-2), 222, Dx(-2), Dy(-3), 223, Dx(-3), Dy(-8), PlaySound(LevelEnd),
        PlaySound(Footstep), 224, Dx(-1), Dy(-1), 225, Dx(-3), Dy(-4), 226, Dx(-1), Dy(-5), PlaySound(Footstep), 227,
        Dx(-2), Dy(-1), 228, 0, PlaySound(Footstep), [0 for 3], PlaySound(Footstep), [0 for 3], PlaySound(Footstep),
        [0 for 3], PlaySound(Footstep), EndLevel;
    StayUpstairs: 0, JumpTo(StayUpstairs), [gap 275];
    MouseRuns: SetAction(Moving);
    MouseRunsOn: 186, Dx(5), 186, Dx(3), 187, Dx(4), JumpTo(MouseRunsOn), [gap 8];
    MouseTurnsBack: SetAction(Standing), [186 for 3], [188 for 8], Flip, Dx(8), JumpTo(MouseRunsOn), [gap 6];
    EnterTeleport: SetAction(Bumped), Dx(-5), Dy(-1), PlaySound(Footstep), [217 to 219], Dx(1), 220, Dx(-4), Dy(-3),
        PlaySound(Footstep), 221, 0, PlaySound(Footstep), [0 for 3], PlaySound(Footstep), [0 for 3],
        PlaySound(Footstep), [0 for 3], PlaySound(Footstep), Teleport;
    StayInTeleport: 0, JumpTo(StayInTeleport);
}

impl Sequence {
    /// The safe steps, for distances from 1 to 14.
    pub(crate) const SAFE_STEPS: [Self; 14] = {
        use Sequence::*;
        [Step1, Step2, Step3, Step4, Step5, Step6, Step7, Step8, Step9, Step10, Step11, Step12, Step13, Step14]
    };

    /// Returns the address of the first instruction. SDLPoP: `seqtbl_offsets`.
    #[doc(alias = "seqtbl_offsets")]
    #[inline]
    pub const fn get_address(self) -> SequenceAddress {
        SequenceAddress(FIRST_ADDRESS + LAYOUT.start_offsets[self as usize])
    }
}

/// The address of the first instruction. SDLPoP: `SEQTBL_BASE`.
#[doc(alias = "SEQTBL_BASE")]
pub(super) const FIRST_ADDRESS: u16 = 0x196E;
const ADDRESS_COUNT: usize = 2355;

/// The instruction at each address from [`FIRST_ADDRESS`] on. SDLPoP: `seqtbl`.
#[doc(alias = "seqtbl")]
pub(super) static INSTRUCTIONS: [Option<Instruction>; ADDRESS_COUNT] = LAYOUT.instructions;

struct Layout {
    instructions: [Option<Instruction>; ADDRESS_COUNT],
    start_offsets: [u16; SEQUENCES.len()],
    end_offset: u16,
}

impl Layout {
    const fn add_entry(&mut self, entry: TableEntry) {
        match entry {
            TableEntry::Single(instruction) => {
                self.instructions[self.end_offset as usize] = Some(instruction);
                self.end_offset += instruction.get_size();
            }
            TableEntry::FrameRun(frame, last) => {
                self.add_entry(TableEntry::Single(Frame(frame)));
                if frame != last {
                    self.add_entry(TableEntry::FrameRun(if frame < last { frame + 1 } else { frame - 1 }, last));
                }
            }
            TableEntry::RepeatedFrame(_, 0) => {}
            TableEntry::RepeatedFrame(frame, tick_count) => {
                self.add_entry(TableEntry::Single(Frame(frame)));
                self.add_entry(TableEntry::RepeatedFrame(frame, tick_count - 1));
            }
            TableEntry::Gap(size) => self.end_offset += size,
        }
    }
}

const LAYOUT: Layout = {
    let mut layout = Layout { instructions: [None; ADDRESS_COUNT], start_offsets: [0; SEQUENCES.len()], end_offset: 0 };
    let mut sequence_index = 0;
    while sequence_index < SEQUENCES.len() {
        layout.start_offsets[sequence_index] = layout.end_offset;
        let mut entry = 0;
        while entry < SEQUENCES[sequence_index].len() {
            layout.add_entry(SEQUENCES[sequence_index][entry]);
            entry += 1;
        }
        sequence_index += 1;
    }
    assert!(layout.end_offset as usize == ADDRESS_COUNT);
    layout
};
