//! The bytes of a level: 24 rooms of tiles, room links, door links and guard spawns.

use core::ops::Range;

use super::position::{Place, RoomId};
use super::tile::Tile;
use crate::geometry::{COLUMN_COUNT, Facing, ROW_COUNT, Side};

/// The number that a level plays as, from 0 (the demo) to 15 (copy protection). It selects the level's special
/// events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LevelNumber(pub u16);

impl LevelNumber {
    /// The number of levels.
    pub const COUNT: usize = 16;
    /// The level that the title screen plays.
    pub const DEMO: Self = Self(0);
    /// The level on which the kid fights the shadow.
    pub const SHADOW: Self = Self(12);
    /// The level on which the kid fights Jaffar.
    pub const JAFFAR: Self = Self(13);
    /// The copy protection level: one potion of fourteen opens the door.
    pub const POTIONS: Self = Self(15);
}

/// The kid's start position in a level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Start {
    /// The start tile. SDLPoP: `start_room`, `start_pos`.
    #[doc(alias("start_room", "start_pos"))]
    pub place: Place,
    /// The direction after the initial turn, with which most levels begin. SDLPoP: `start_dir`.
    #[doc(alias = "start_dir")]
    pub facing: Facing,
}

/// One target of a button. A button's modifier is the index of its first door link.
/// SDLPoP: `doorlinks1`, `doorlinks2`.
#[doc(alias("doorlinks1", "doorlinks2"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DoorLink {
    /// The gate or level door. SDLPoP: `get_doorlink_room`, `get_doorlink_tile` (seg007).
    #[doc(alias("get_doorlink_room", "get_doorlink_tile"))]
    pub target: Place,
    /// If false, the button also triggers the next door link. SDLPoP: `get_doorlink_next` (seg007).
    #[doc(alias = "get_doorlink_next")]
    pub is_last: bool,
}

/// The stored state of the guard of a room that is not drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GuardSpawn {
    /// The index of the guard's tile. From 30 up, the room has no guard. SDLPoP: `guards_tile`.
    #[doc(alias = "guards_tile")]
    pub index: u8,
    /// The guard's direction. SDLPoP: `guards_dir`.
    #[doc(alias = "guards_dir")]
    pub direction: Facing,
    /// The guard's x, which is computed from `index` when the level starts. SDLPoP: `guards_x`.
    #[doc(alias = "guards_x")]
    pub x: u8,
    /// The index into `Rules::skills`. SDLPoP: `guards_skill`.
    #[doc(alias = "guards_skill")]
    pub skill: u8,
    /// The color in the lower four bits. The upper four can store the hit points. SDLPoP: `guards_color`.
    #[doc(alias = "guards_color")]
    pub color: u8,
    /// The sequence address of a dead guard. Below 256, the guard is alive. SDLPoP: `guards_seq_lo`, `guards_seq_hi`.
    #[doc(alias("guards_seq_lo", "guards_seq_hi"))]
    pub sequence_address: u16,
}

impl GuardSpawn {
    /// The `index` of a room with no guard.
    pub const UNOCCUPIED: u8 = 0xFF;

    /// Whether the room has a guard.
    pub const fn is_occupied(&self) -> bool {
        self.index < 30
    }

    pub(crate) const fn is_dead(&self) -> bool {
        self.sequence_address > 0xFF
    }

    pub(crate) fn mark_alive(&mut self) {
        self.sequence_address &= 0xFF;
    }

    pub(crate) fn from_bytes([index, direction, x, low, skill, high, color]: [u8; 7]) -> Self {
        Self {
            index,
            direction: Facing(direction as i8),
            x,
            skill,
            color,
            sequence_address: u16::from_le_bytes([low, high]),
        }
    }

    pub(crate) fn to_bytes(self) -> [u8; 7] {
        let [low, high] = self.sequence_address.to_le_bytes();
        [self.index, self.direction.0 as u8, self.x, low, self.skill, high, self.color]
    }

    /// Returns the offsets of the seven bytes of the spawn of `room`.
    pub(crate) fn get_offsets(room: RoomId) -> [usize; 7] {
        core::array::from_fn(|byte_index| GUARD_SPAWNS_OFFSET + 24 * byte_index + usize::from(room.0) - 1)
    }
}

/// The flag in a tile's byte that keeps a loose floor from falling.
const PERMANENT_FLAG: u8 = 0x20;
const DOOR_LINKS_OFFSET: usize = 1440;
/// The second byte of each door link: the upper bits of the room, and the button's timer.
pub(crate) const DOOR_LINK_TIMERS_OFFSET: usize = 1696;
const ROOM_LINKS_OFFSET: usize = 1952;
const ROOM_COUNT_OFFSET: usize = 2048;
const START_OFFSET: usize = 2112;
const GUARD_SPAWNS_OFFSET: usize = 2119;
const UNUSED_RANGES: [Range<usize>; 3] = [2049..START_OFFSET, 2115..GUARD_SPAWNS_OFFSET, 2287..Level::SIZE];

/// A level, as the bytes of its file.
///
/// It is one array because the game indexes across its fields: room 25's tiles are room 1's modifiers, and room 0's
/// links are the end of the door links. Ordinary play reads both. SDLPoP: `level_type`.
#[doc(alias = "level_type")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Level(pub(crate) [u8; Level::SIZE]);

impl Level {
    /// The length of a level file.
    pub const SIZE: usize = 2305;
    /// The length of the leading bytes that store the tiles and then their modifiers.
    pub const TILE_BYTE_COUNT: usize = DOOR_LINKS_OFFSET;

    /// Returns 24 empty rooms with no links and no guards. Every door link targets the last tile of room 24.
    pub fn empty() -> Self {
        let mut level = Self([0; Self::SIZE]);
        level.set_room_count(RoomId::LAST.0);
        level.0[GUARD_SPAWNS_OFFSET..][..24].fill(GuardSpawn::UNOCCUPIED);
        for number in 0..=u8::MAX {
            level.set_door_link(number, DoorLink { target: Place::at(RoomId::LAST, 2, 9), is_last: true });
        }
        level
    }

    /// Parses a level file. Returns `None` unless it has [`Level::SIZE`] bytes, or one less, as `res2015.bin` has.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut level = Self([0; Self::SIZE]);
        level.0.get_mut(..bytes.len())?.copy_from_slice(bytes);
        (bytes.len() >= Self::SIZE - 1).then_some(level)
    }

    /// Returns the bytes of the level file.
    pub fn as_bytes(&self) -> &[u8; Self::SIZE] {
        &self.0
    }

    /// Returns the bytes of the level file, mutably.
    pub fn as_bytes_mut(&mut self) -> &mut [u8; Self::SIZE] {
        &mut self.0
    }

    /// Returns the byte at `offset`, or zero outside the level.
    #[inline]
    fn get_byte(&self, offset: usize) -> u8 {
        self.0.get(offset).copied().unwrap_or(0)
    }

    /// Returns the tile at `position`. SDLPoP: `level.fg`.
    #[doc(alias = "fg")]
    pub fn get_tile(&self, position: Place) -> Tile {
        Tile::from_byte(self.get_byte(position.get_tile_offset()))
    }

    /// Returns the modifier at `position`. SDLPoP: `level.bg`.
    #[doc(alias = "bg")]
    pub fn get_modifier(&self, position: Place) -> u8 {
        self.get_byte(position.get_modifier_offset())
    }

    /// Sets the tile and the modifier at `position`, which must be in one of the 24 rooms.
    pub fn put(&mut self, position: Place, tile: Tile, modifier: u8) {
        self.0[position.get_tile_offset()] = tile as u8;
        self.set_modifier(position, modifier);
    }

    /// Sets the modifier at `position`, which must be in one of the 24 rooms.
    pub fn set_modifier(&mut self, position: Place, modifier: u8) {
        self.0[position.get_modifier_offset()] = modifier;
    }

    /// Whether the loose floor at `floor` shakes but never falls.
    pub fn is_permanent_loose_floor(&self, floor: Place) -> bool {
        self.get_byte(floor.get_tile_offset()) & PERMANENT_FLAG != 0
    }

    /// Keeps the loose floor at `floor`, which must be in one of the 24 rooms, from falling.
    pub fn set_permanent_loose_floor(&mut self, floor: Place) {
        self.0[floor.get_tile_offset()] |= PERMANENT_FLAG;
    }

    /// Returns the offset of a room link. The game also reads the links of room 0 and of negative rooms.
    #[inline]
    pub(crate) fn get_link_offset(room: i32, side: Side) -> usize {
        (ROOM_LINKS_OFFSET as i32 + 4 * (room - 1)) as usize + side as usize
    }

    /// Returns the room on `side` of `room`. SDLPoP: `roomlinks`.
    #[doc(alias = "roomlinks")]
    #[inline]
    pub fn get_neighbor(&self, room: RoomId, side: Side) -> RoomId {
        match room {
            RoomId::NONE => room,
            _ => RoomId(self.get_byte(Self::get_link_offset(room.0.into(), side))),
        }
    }

    /// Links `side` of `room`, which must be one of the 24, to `target`. The reverse link is unchanged.
    pub fn set_neighbor(&mut self, room: RoomId, side: Side, target: RoomId) {
        self.0[Self::get_link_offset(room.0.into(), side)] = target.0;
    }

    /// Returns the position of a `col` and `row` that may be outside `room`. Links need not be consistent, so the
    /// order matters: up, then sideways, then down.
    #[inline]
    pub fn resolve_position(&self, room: RoomId, col: i32, row: i32) -> Place {
        let (room, col, row) = Self::follow_links(room, col, row, |room, side| self.get_neighbor(room, side));
        Place::at(room, row as u8, col as u8)
    }

    /// Returns `N` bytes from offset `start`, with zero outside the level.
    #[inline(always)]
    pub(crate) fn read_bytes<const N: usize>(&self, start: usize) -> [u8; N] {
        let padded_bytes;
        *match self.0.get(start..).and_then(<[u8]>::first_chunk) {
            Some(bytes) => bytes,
            None => {
                padded_bytes = self.read_padded_bytes(start);
                &padded_bytes
            }
        }
    }

    #[cold]
    fn read_padded_bytes<const N: usize>(&self, start: usize) -> [u8; N] {
        core::array::from_fn(|index| self.get_byte(start + index))
    }

    /// Follows links until `col` and `row` are inside a room, and returns the room, column and row.
    /// SDLPoP: part of `find_room_of_tile` (seg006).
    #[doc(alias = "find_room_of_tile")]
    #[inline(always)]
    pub(crate) fn follow_links(
        mut room: RoomId,
        mut col: i32,
        mut row: i32,
        mut get_neighbor: impl FnMut(RoomId, Side) -> RoomId,
    ) -> (RoomId, i32, i32) {
        while row < 0 {
            (room, row) = (get_neighbor(room, Side::Up), row + ROW_COUNT);
        }
        while col < 0 {
            (room, col) = (get_neighbor(room, Side::Left), col + COLUMN_COUNT);
        }
        while col >= COLUMN_COUNT {
            (room, col) = (get_neighbor(room, Side::Right), col - COLUMN_COUNT);
        }
        while row >= ROW_COUNT {
            (room, row) = (get_neighbor(room, Side::Down), row - ROW_COUNT);
        }
        (room, col, row)
    }

    /// Whether any link leads past room 24.
    pub fn has_out_of_range_links(&self) -> bool {
        self.0[ROOM_LINKS_OFFSET..ROOM_COUNT_OFFSET].iter().copied().fold(0, u8::max) > RoomId::LAST.0
    }

    /// Returns the number of rooms in use. Only their modifiers are initialized when the level starts.
    /// SDLPoP: `used_rooms`.
    #[doc(alias = "used_rooms")]
    pub fn get_room_count(&self) -> u8 {
        self.0[ROOM_COUNT_OFFSET].min(RoomId::LAST.0)
    }

    /// Sets the number of rooms in use.
    pub fn set_room_count(&mut self, count: u8) {
        self.0[ROOM_COUNT_OFFSET] = count;
    }

    /// Returns the kid's start position.
    pub fn get_start(&self) -> Start {
        Start {
            place: Place { room: RoomId(self.0[START_OFFSET]), index: self.0[START_OFFSET + 1] },
            facing: Facing(self.0[START_OFFSET + 2] as i8),
        }
    }

    /// Sets the kid's start position.
    pub fn set_start(&mut self, Start { place: position, facing: direction }: Start) {
        self.0[START_OFFSET..][..3].copy_from_slice(&[position.room.0, position.index, direction.0 as u8]);
    }

    /// Returns door link `number`, or `None` past the level's bytes. An unterminated chain continues past 255.
    pub fn get_door_link(&self, number: usize) -> Option<DoorLink> {
        let (low, high) = (*self.0.get(DOOR_LINKS_OFFSET + number)?, *self.0.get(DOOR_LINK_TIMERS_OFFSET + number)?);
        let room = RoomId((low >> 5 & 3) | (high >> 5) << 2);
        Some(DoorLink { target: Place { room, index: low & 0x1F }, is_last: low & 0x80 != 0 })
    }

    /// Sets door link `number`, and clears its timer.
    pub fn set_door_link(&mut self, number: u8, DoorLink { target, is_last }: DoorLink) {
        self.0[DOOR_LINKS_OFFSET + usize::from(number)] =
            u8::from(is_last) << 7 | (target.room.0 & 3) << 5 | target.index;
        self.0[DOOR_LINK_TIMERS_OFFSET + usize::from(number)] = (target.room.0 >> 2) << 5;
    }

    /// Returns the guard spawn of `room`.
    pub fn get_guard_spawn(&self, room: RoomId) -> GuardSpawn {
        GuardSpawn::from_bytes(GuardSpawn::get_offsets(room).map(|offset| self.get_byte(offset)))
    }

    /// Sets the guard spawn of `room`, which must be one of the 24.
    pub fn set_guard_spawn(&mut self, room: RoomId, spawn: GuardSpawn) {
        for (offset, byte) in GuardSpawn::get_offsets(room).into_iter().zip(spawn.to_bytes()) {
            self.0[offset] = byte;
        }
    }

    /// Clears the bytes that the format leaves unused.
    pub fn clear_unused_bytes(&mut self) {
        for range in UNUSED_RANGES {
            self.0[range].fill(0);
        }
    }

    /// Clears the unused bytes and bits, as SDLPoP does on every load. SDLPoP: `reset_level_unused_fields` (seg000).
    #[doc(alias = "reset_level_unused_fields")]
    pub(crate) fn reset_unused_fields(&mut self) {
        self.clear_unused_bytes();
        self.set_room_count(self.get_room_count());
        for room in RoomId::iter_all().take(self.get_room_count().into()) {
            let spawn = self.get_guard_spawn(room);
            self.set_guard_spawn(room, GuardSpawn { skill: spawn.skill & 0x0F, ..spawn });
        }
    }
}

/// The source of a game's levels. The game reads from it again on every restart.
pub trait LevelSet {
    /// Returns the level that plays as `number`, or `None` if the set has none.
    fn level(&self, number: LevelNumber) -> Option<&Level>;
}

/// One level that plays as every number.
impl LevelSet for Level {
    fn level(&self, _: LevelNumber) -> Option<&Level> {
        Some(self)
    }
}

/// Levels indexed by their number.
impl<const N: usize> LevelSet for [Option<Level>; N] {
    fn level(&self, number: LevelNumber) -> Option<&Level> {
        self.get(usize::from(number.0))?.as_ref()
    }
}
