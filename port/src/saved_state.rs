//! The saved state that a replay starts from, in SDLPoP's format.

use core::fmt;

use tinyvec::ArrayVec;

use crate::char_type::{Action, CharId};
use crate::character::{Character, DeathTimer};
use crate::collision::{CollisionFlags, ScanRow, Tagged, TaggedRow};
use crate::controls::{ControlState, Key};
use crate::geometry::Facing;
use crate::level::{Level, LevelNumber, Place, RoomId};
use crate::random::Random;
use crate::rules::Rules;
use crate::sequence::{FrameId, SequenceAddress};
use crate::state::{IntroMusic, LevelDoorState, Mob, SwordState, Trob, Visibility, World};

/// The lengths that versions of SDLPoP write. Each format appends fields to the previous one.
const VALID_LENGTHS: [usize; 5] = [2699, 3449, 3454, 3456, SavedState::SIZE];

/// Why bytes are not a valid saved state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SavedStateError {
    /// No version of SDLPoP writes this number of bytes.
    InvalidLength(usize),
    /// The value at this offset is out of range.
    InvalidValue(usize),
    /// The state was saved while a level was ending, and SDLPoP would reload it forever.
    BetweenLevels,
}

impl fmt::Display for SavedStateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidLength(length) => {
                write!(f, "the saved state has {length} bytes, expected one of {VALID_LENGTHS:?}")
            }
            Self::InvalidValue(offset) => write!(f, "the saved state has an out-of-range value at offset {offset}"),
            Self::BetweenLevels => f.write_str("the state was saved between two levels"),
        }
    }
}

impl core::error::Error for SavedStateError {}

/// A validated saved game.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SavedState {
    buffer: [u8; Self::SIZE],
    length: usize,
}

impl SavedState {
    /// The length that SDLPoP 1.24 writes.
    pub const SIZE: usize = 3458;

    /// Parses and validates the saved state of a replay.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SavedStateError> {
        if !VALID_LENGTHS.contains(&bytes.len()) {
            return Err(SavedStateError::InvalidLength(bytes.len()));
        }
        let mut state = Self { buffer: [0; Self::SIZE], length: bytes.len() };
        state.buffer[..bytes.len()].copy_from_slice(bytes);
        let mut world = World::new(Rules::ORIGINAL, 0);
        state.clone().transfer_state(TransferDirection::Load, &mut world, &mut Tagged::default())?;
        if world.progress.level != world.progress.next_level
            || usize::from(world.progress.level.0) >= LevelNumber::COUNT
        {
            return Err(SavedStateError::BetweenLevels);
        }
        Ok(state)
    }

    /// Returns the bytes as a replay stores them.
    pub fn as_bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    /// Returns the saved level, with the modifiers of a running game.
    pub fn get_level(&self) -> Level {
        Level(core::array::from_fn(|offset| self.buffer[offset]))
    }

    /// Returns the number that the level plays as.
    pub fn get_level_number(&self) -> LevelNumber {
        LevelNumber(self.buffer[Level::SIZE + 6].into())
    }

    /// Returns the saved form of `world` and `history`.
    pub(crate) fn from_world(mut world: World, mut history: Tagged) -> Result<Self, SavedStateError> {
        let mut state = Self { buffer: [0; Self::SIZE], length: Self::SIZE };
        state.transfer_state(TransferDirection::Save, &mut world, &mut history)?;
        Ok(state)
    }

    /// Overwrites the saved fields of `world`, and returns the saved collision history.
    pub(crate) fn load_into(&self, world: &mut World) -> Tagged {
        let mut history = Tagged::default();
        let result = self.clone().transfer_state(TransferDirection::Load, world, &mut history);
        result.expect("the constructors of `SavedState` validate every field");
        history
    }

    /// Loads or saves every field, in the order of the format. SDLPoP: `quick_process` (seg000).
    #[doc(alias = "quick_process")]
    fn transfer_state(
        &mut self,
        direction: TransferDirection,
        world: &mut World,
        history: &mut Tagged,
    ) -> Result<(), SavedStateError> {
        let cursor = &mut Cursor { bytes: &mut self.buffer[..self.length], offset: 0, direction, invalid_offset: None };
        let World { progress, guard_state, shadow, super_jump, kid_hp, guard_hp, saved_controls, .. } = world;
        cursor.transfer_bytes(&mut world.level.get_level_mut().0);
        cursor
            .transfer_word(&mut progress.has_checkpoint)
            .transfer_word(&mut world.upside_down)
            .transfer_word(&mut world.drawn_room);
        cursor.transfer_word(&mut progress.level).transfer_word(&mut progress.next_level);
        cursor.transfer_list(&mut world.mobs, 6, |cursor, entry: &mut Mob| {
            let mut quarter_columns = entry.col << 2;
            cursor
                .transfer_byte(&mut quarter_columns)
                .transfer_byte(&mut entry.y)
                .transfer_byte(&mut entry.room)
                .transfer_byte(&mut entry.speed)
                .skip_bytes(1);
            cursor.transfer_byte(&mut entry.row).require_valid(entry.row <= 3);
            entry.col = quarter_columns >> 2;
        });
        cursor.transfer_list(&mut world.trobs, 3, |cursor, entry: &mut Trob| {
            cursor
                .transfer_byte(&mut entry.position.index)
                .transfer_byte(&mut entry.position.room)
                .transfer_byte(&mut entry.phase)
                .require_valid(entry.phase <= 8);
        });
        cursor.transfer_word(&mut progress.level_door).transfer_char(&mut world.prince);
        cursor.transfer_word(&mut kid_hp.current).transfer_word(&mut kid_hp.max).transfer_word(&mut progress.start_hp);
        cursor
            .transfer_word(&mut world.grab_timer)
            .skip_bytes(2)
            .transfer_word(&mut shadow.united_timer)
            .transfer_word(&mut progress.sword);
        cursor
            .transfer_word(&mut guard_state.kid_strike_timer)
            .transfer_word(&mut world.pickup_type)
            .transfer_word(&mut guard_state.is_kid_off_guard);
        cursor.transfer_char(&mut world.guard).transfer_char(&mut world.active_char).transfer_char(&mut world.opponent);
        cursor.transfer_word(&mut guard_hp.current).transfer_word(&mut guard_hp.max);
        cursor.transfer_word(&mut shadow.move_index).transfer_word(&mut shadow.move_time);
        cursor
            .transfer_word(&mut guard_state.color)
            .transfer_word(&mut guard_state.notice_timer)
            .require_valid(guard_state.color < 16 && guard_state.notice_timer >= 0);
        cursor.transfer_word(&mut guard_state.skill).transfer_word(&mut shadow.is_initialized);
        cursor
            .transfer_word(&mut guard_state.refractory_timer)
            .transfer_word(&mut guard_state.blocked_timer)
            .transfer_word(&mut guard_state.has_kid_dropped);
        for row in [ScanRow::Current, ScanRow::Below, ScanRow::Above] {
            let slots = &mut history.rows[row as usize];
            let (mut rooms, mut flags) = (slots.get_rooms(), slots.get_flags());
            rooms.iter_mut().for_each(|room| _ = cursor.transfer_byte(room));
            flags.iter_mut().for_each(|flags| _ = cursor.transfer_byte(flags));
            *slots = TaggedRow::new(rooms, flags);
        }
        // The skipped bytes are the screen flash, the scream, the current keys, the replay position and the torch
        // colors.
        cursor.transfer_byte(&mut history.row).skip_bytes(4).transfer_word(&mut world.intro_music).skip_bytes(2);
        cursor.transfer_word(&mut world.feather_fall_timer).transfer_word(&mut world.last_loose_sound);
        let mut seed = world.random.0.to_le_bytes();
        cursor
            .transfer_bytes(&mut seed)
            .transfer_word(&mut world.clock.minutes)
            .transfer_word(&mut world.clock.ticks)
            .skip_bytes(8);
        world.random = Random(u32::from_le_bytes(seed));
        for key in Key::ALL {
            let mut state = saved_controls.get_state(key);
            cursor.transfer_byte(&mut state);
            saved_controls.set_state(key, state);
        }
        cursor.skip_bytes(4 + 750);
        let (mut room, mut col, mut row) =
            (super_jump.target.room, super_jump.target.get_column(), super_jump.target.get_row());
        cursor
            .transfer_byte(&mut super_jump.is_falling)
            .transfer_byte(&mut super_jump.timer)
            .transfer_byte(&mut room)
            .transfer_byte(&mut col)
            .transfer_byte(&mut row);
        cursor.require_valid(col < 10 && row < 3);
        super_jump.target = Place::at(room, row % 3, col % 10);
        cursor.transfer_word(&mut guard_state.is_alerted).transfer_word(&mut guard_state.visibility);
        cursor.invalid_offset.map_or(Ok(()), |offset| Err(SavedStateError::InvalidValue(offset)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TransferDirection {
    Load,
    Save,
}

/// Copies values to or from `bytes`. Values past the end of `bytes` are left unchanged.
struct Cursor<'a> {
    bytes: &'a mut [u8],
    offset: usize,
    direction: TransferDirection,
    invalid_offset: Option<usize>,
}

impl Cursor<'_> {
    fn skip_bytes(&mut self, count: usize) -> &mut Self {
        self.offset += count;
        self
    }

    fn require_valid(&mut self, is_valid: bool) -> &mut Self {
        if !is_valid {
            self.invalid_offset.get_or_insert(self.offset - 1);
        }
        self
    }

    fn transfer_bytes(&mut self, value: &mut [u8]) -> &mut Self {
        match (self.bytes.get_mut(self.offset..self.offset + value.len()), self.direction) {
            (Some(stored), TransferDirection::Load) => value.copy_from_slice(stored),
            (Some(stored), TransferDirection::Save) => stored.copy_from_slice(value),
            (None, _) => {}
        }
        self.skip_bytes(value.len())
    }

    fn transfer_number<T: StoredNumber>(&mut self, value: &mut T, byte_count: usize) -> &mut Self {
        let (start, mut bytes) = (self.offset, value.to_number().to_le_bytes());
        self.transfer_bytes(&mut bytes[..byte_count]);
        let number = if byte_count == 1 { (bytes[0] as i8).into() } else { i16::from_le_bytes(bytes) };
        match T::from_number(number) {
            Some(parsed) => *value = parsed,
            None => _ = self.invalid_offset.get_or_insert(start),
        }
        self
    }

    fn transfer_byte(&mut self, value: &mut impl StoredNumber) -> &mut Self {
        self.transfer_number(value, 1)
    }

    fn transfer_word(&mut self, value: &mut impl StoredNumber) -> &mut Self {
        self.transfer_number(value, 2)
    }

    fn transfer_char(&mut self, character: &mut Character) -> &mut Self {
        let mut sword = 2 * u8::from(character.is_sword_drawn);
        self.transfer_byte(&mut character.frame)
            .transfer_byte(&mut character.x)
            .transfer_byte(&mut character.y)
            .transfer_byte(&mut character.direction);
        self.transfer_byte(&mut character.col)
            .transfer_byte(&mut character.row)
            .transfer_byte(&mut character.action)
            .transfer_byte(&mut character.fall_x)
            .transfer_byte(&mut character.fall_y);
        self.transfer_byte(&mut character.room)
            .transfer_byte(&mut character.repeat)
            .transfer_byte(&mut character.char_id);
        self.transfer_byte(&mut sword).require_valid(matches!(sword, 0 | 2));
        character.is_sword_drawn = sword != 0;
        self.transfer_byte(&mut character.death_timer).transfer_word(&mut character.sequence_address)
    }

    /// Transfers a count, and then `N` slots of `item_size` bytes.
    fn transfer_list<T: Copy + Default, const N: usize>(
        &mut self,
        list: &mut ArrayVec<[T; N]>,
        item_size: usize,
        transfer_item: fn(&mut Self, &mut T),
    ) {
        let (old_list, mut count) = (*list, list.len() as u16);
        self.transfer_word(&mut count).require_valid(usize::from(count) <= N);
        list.clear();
        for index in 0..N.min(count.into()) {
            let mut value = old_list.get(index).copied().unwrap_or_default();
            transfer_item(self, &mut value);
            list.push(value);
        }
        self.skip_bytes((N - list.len()) * item_size);
    }
}

/// A value that is stored as a byte or a word.
trait StoredNumber: Copy {
    fn to_number(self) -> i16;
    fn from_number(number: i16) -> Option<Self>;
}

macro_rules! impl_stored_number {
    (numbers: $($type:ty),*) => {$(
        impl StoredNumber for $type {
            fn to_number(self) -> i16 { self as i16 }
            fn from_number(number: i16) -> Option<Self> { Some(number as Self) }
        }
    )*};
    (newtypes: $($type:ident),*) => {$(
        impl StoredNumber for $type {
            fn to_number(self) -> i16 { self.0.to_number() }
            fn from_number(number: i16) -> Option<Self> { StoredNumber::from_number(number).map(Self) }
        }
    )*};
    (one of: $($type:ty = $values:expr),*) => {$(
        impl StoredNumber for $type {
            fn to_number(self) -> i16 { self as i16 }
            fn from_number(number: i16) -> Option<Self> { $values.into_iter().find(|value| value.to_number() == number) }
        }
    )*};
}

impl_stored_number!(numbers: u8, i8, u16, i16);
impl_stored_number!(newtypes: FrameId, Facing, DeathTimer, RoomId, SequenceAddress, CollisionFlags, LevelDoorState);
impl_stored_number!(one of:
    bool = [false, true],
    Action = Action::ALL,
    CharId = CharId::ALL,
    ControlState = [ControlState::Held, ControlState::Released, ControlState::Ignore],
    SwordState = [SwordState::NotOwned, SwordState::OwnedAtStart, SwordState::PickedUp],
    Visibility = [Visibility::Hidden, Visibility::Obstructed, Visibility::Clear],
    IntroMusic = [IntroMusic::Finished, IntroMusic::Pending, IntroMusic::Playing]
);

impl StoredNumber for LevelNumber {
    fn to_number(self) -> i16 {
        self.0 as i16
    }

    fn from_number(number: i16) -> Option<Self> {
        (0..=Self::COUNT as i16).contains(&number).then_some(Self(number as u16))
    }
}
