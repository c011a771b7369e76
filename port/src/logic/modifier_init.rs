//! Conversion of a level file's modifiers to those of a running game.

use wide::u8x32;

use crate::geometry::Side;
use crate::level::{Place, RoomId, Tile};
use crate::state::{GATE_OPEN, Potion, World};

/// The modifiers of a floor or an empty tile that is drawn as a wall: unconnected, or connected to the right, to the
/// left or to both sides.
const FAKE_WALL_MODIFIERS: core::ops::RangeInclusive<u8> = 50..=53;
/// In a level file, a fake wall has the value [`FAKE_WALL`] in these bits of its modifier.
const FAKE_WALL_MASK: u8 = 7;
const FAKE_WALL: u8 = 5;

/// The tiles whose modifier is converted, besides fake walls.
const INITIALIZED_TILES: [Tile; 6] =
    [Tile::Wall, Tile::Gate, Tile::Potion, Tile::Loose, Tile::Torch, Tile::TorchWithDebris];

/// For each modifier, a bit for each tile that is drawn as a wall. A neighbor may or may not have been converted yet,
/// so both forms of a modifier match.
const WALL_TILES_BY_MODIFIER: [u32; 256] = {
    let (mut tiles, mut modifier) = ([0; _], 0);
    while modifier < tiles.len() {
        if !matches!(modifier, 4 | 6) && !matches!(modifier >> 4, 4 | 6) {
            tiles[modifier] |= 1 << Tile::Wall as u8;
        }
        if matches!(modifier, 5 | 13)
            || *FAKE_WALL_MODIFIERS.start() <= modifier as u8 && modifier as u8 <= *FAKE_WALL_MODIFIERS.end()
        {
            tiles[modifier] |= 1 << Tile::Empty as u8 | 1 << Tile::Floor as u8;
        }
        modifier += 1;
    }
    tiles
};

impl World {
    /// Converts the modifiers of every room in use. SDLPoP: `alter_mods_allrm` (seg008).
    #[doc(alias = "alter_mods_allrm")]
    pub(crate) fn init_modifiers(&mut self) {
        for room in RoomId::iter_all().take(self.level.get_room_count().into()) {
            self.select_room(room);
            let mut positions = self.find_tiles_to_init(room);
            while let Some(index) = positions.lowest_one() {
                self.init_modifier(Place { room, index: index as u8 });
                positions &= positions - 1;
            }
        }
    }

    /// Returns one bit for each tile of `room` whose modifier may change. It uses SIMD because every restart converts
    /// all rooms.
    fn find_tiles_to_init(&self, room: RoomId) -> u32 {
        let first = Place::at(room, 0, 0);
        let read_lanes = |offset| u8x32::from_array(self.level.read_bytes(offset));
        let (tiles, modifiers) = (
            read_lanes(first.get_tile_offset()) & u8x32::splat(Tile::TYPE_MASK),
            read_lanes(first.get_modifier_offset()),
        );
        let fake_walls = (modifiers & u8x32::splat(FAKE_WALL_MASK)).simd_eq(u8x32::splat(FAKE_WALL));
        let positions = INITIALIZED_TILES
            .iter()
            .fold(fake_walls, |positions, &tile| positions | tiles.simd_eq(u8x32::splat(tile as u8)));
        positions.to_bitmask() & ((1 << Place::iter_room(room).count()) - 1)
    }

    /// Converts the modifier at `position`. SDLPoP: `load_alter_mod` (seg008).
    #[doc(alias = "load_alter_mod")]
    #[inline(always)]
    fn init_modifier(&mut self, position: Place) {
        let (tile, stored) = (self.read_tile(position), self.read_modifier(position));
        let modifier = if tile == Tile::Wall {
            self.get_wall_connections(position) | if stored == 1 { 0x80 } else { stored << 4 }
        } else {
            self.get_initial_modifier(position, tile, stored)
        };
        self.write_modifier(position, modifier);
    }

    #[inline(never)]
    fn get_initial_modifier(&mut self, position: Place, tile: Tile, stored: u8) -> u8 {
        match tile {
            Tile::Gate if stored == 1 => GATE_OPEN,
            Tile::Potion if self.is_copy_protection_potion(position) => (Potion::Opening as u8) << 3,
            Tile::Potion => stored << 3,
            Tile::Empty | Tile::Floor => match self.get_wall_connections(position) {
                0 => stored,
                connections => FAKE_WALL_MODIFIERS.start() + connections,
            },
            _ if INITIALIZED_TILES.contains(&tile) => 0,
            _ => stored,
        }
    }

    /// Returns 2 if the wall at `position` connects to its left, plus 1 if it connects to its right.
    #[inline(always)]
    fn get_wall_connections(&mut self, position: Place) -> u8 {
        let left = match position.index {
            0 | 10 | 20 => Place { room: self.read_room_link(position.room, Side::Left), index: position.index + 9 },
            _ => Place { index: position.index - 1, ..position },
        };
        let right = match position.index {
            9 | 19 | 29 => Place { room: self.read_room_link(position.room, Side::Right), index: position.index - 9 },
            _ => Place { index: position.index + 1, ..position },
        };
        u8::from(self.is_drawn_as_wall(left)) << 1 | u8::from(self.is_drawn_as_wall(right))
    }

    #[inline(always)]
    fn is_drawn_as_wall(&mut self, position: Place) -> bool {
        position.room == RoomId::NONE
            || WALL_TILES_BY_MODIFIER[usize::from(self.read_modifier(position))] >> self.read_tile(position) as u8 & 1
                != 0
    }
}
