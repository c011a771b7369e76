//! Reading and writing tiles, across the seams between rooms.

use core::hint::cold_path;

use crate::geometry::{self, COLUMN_COUNT, Facing, ROW_COUNT, Side, TILE_WIDTH, get_column_at, get_tile_div_mod};
use crate::level::{Level, Place, RoomId, Tile};
use crate::rules::Fix;
use crate::state::World;
use crate::undefined::Undefined;

/// The result of a tile lookup. SDLPoP returns it in globals.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TileRef {
    /// The tile type. SDLPoP: `curr_tile2`.
    #[doc(alias = "curr_tile2")]
    pub tile: Tile,
    /// The position of the tile, which can be in room 0. SDLPoP: `curr_room`, `tile_col`, `tile_row`.
    #[doc(alias("curr_room", "tile_col", "tile_row"))]
    pub position: Place,
    /// The position of the tile's bytes. For room 0, that of the last tile accessed in another room.
    pub storage: Place,
}

impl TileRef {
    pub fn get_column(self) -> i32 {
        self.position.get_column().into()
    }

    pub fn get_row(self) -> i32 {
        self.position.get_row().into()
    }

    /// Returns the position of the tile's trob. In room 0, the index is that of `storage`.
    pub fn get_trob_position(self) -> Place {
        Place { room: self.position.room, index: self.storage.index }
    }
}

impl World {
    /// Returns the level byte at `offset`. Outside the level, records an undefined read and returns zero.
    #[inline]
    pub(crate) fn read_level_byte(&mut self, offset: usize) -> u8 {
        self.level.0.get(offset).copied().unwrap_or_else(|| {
            self.record_undefined(Undefined::ReadOutsideLevel);
            0
        })
    }

    /// Sets the level byte at `offset`. Outside the level, records an undefined write.
    #[inline]
    pub(crate) fn write_level_byte(&mut self, offset: usize, value: u8) {
        match self.level.get_byte_mut(offset) {
            Some(byte) => *byte = value,
            None => self.record_undefined(Undefined::WriteOutsideLevel),
        }
    }

    /// Returns the tile at `position`, and leaves `current_tile` unchanged. SDLPoP: `get_curr_tile` (seg007).
    #[doc(alias = "get_curr_tile")]
    #[inline]
    pub(crate) fn read_tile(&mut self, position: Place) -> Tile {
        Tile::from_byte(self.read_level_byte(position.get_tile_offset()))
    }

    pub(crate) fn write_tile(&mut self, position: Place, tile: Tile) {
        self.write_level_byte(position.get_tile_offset(), tile as u8);
    }

    #[inline]
    pub(crate) fn read_modifier(&mut self, position: Place) -> u8 {
        self.read_level_byte(position.get_modifier_offset())
    }

    #[inline]
    pub(crate) fn write_modifier(&mut self, position: Place, modifier: u8) {
        self.write_level_byte(position.get_modifier_offset(), modifier);
    }

    /// Replaces the tile at a position that options give. If that resolves to room 0, SDLPoP
    /// overwrites the tile that it accessed last, which can be one that only its drawing read.
    pub(crate) fn write_tile_from_options(&mut self, room: RoomId, col: u8, row: u8, tile: Tile) {
        let target = self.get_tile(room, col.into(), row.into());
        if target.position.room == RoomId::NONE {
            self.record_undefined(Undefined::StaleTilePointer);
        }
        self.write_tile(target.storage, tile);
    }

    /// Sets the tile at `position` to a floor with modifier 0.
    pub(crate) fn replace_with_floor(&mut self, position: Place) {
        self.write_tile(position, Tile::Floor);
        self.write_modifier(position, 0);
    }

    /// Returns the link on `side` of `room`. For room 0, it reads the bytes before room 1's links.
    #[inline]
    pub(crate) fn read_room_link(&mut self, room: RoomId, side: Side) -> RoomId {
        RoomId(self.read_level_byte(Level::get_link_offset(room.0.into(), side)))
    }

    /// Returns the room on `side` of `room`. Every neighbor of room 0 is room 0.
    #[inline]
    pub(crate) fn get_neighbor(&mut self, room: RoomId, side: Side) -> RoomId {
        if room == RoomId::NONE { room } else { self.read_room_link(room, side) }
    }

    /// Returns the room whose bytes are used for `room`: `room` itself, or for room 0 the last one selected.
    /// SDLPoP: `get_room_address` (seg008).
    #[doc(alias = "get_room_address")]
    #[inline]
    pub(crate) fn select_room(&mut self, room: RoomId) -> RoomId {
        if room != RoomId::NONE {
            self.current_tile.room = room;
        }
        self.current_tile.room
    }

    /// Returns the tile at `col` and `row`, which may be outside `room`. SDLPoP: `get_tile` (seg006).
    #[inline(always)]
    pub(crate) fn get_tile(&mut self, room: RoomId, col: i32, row: i32) -> TileRef {
        if room.is_valid() && (0..COLUMN_COUNT).contains(&col) && (0..ROW_COUNT).contains(&row) {
            return self.get_tile_at(Place::at(room, row as u8, col as u8));
        }
        cold_path();
        let position = self.find_room_of_tile(room, col, row);
        self.get_tile_at(position)
    }

    /// Follows room links to the position of `col` and `row`. SDLPoP: `find_room_of_tile` (seg006).
    #[inline(never)]
    fn find_room_of_tile(&mut self, room: RoomId, col: i32, row: i32) -> Place {
        let (room, col, row) = Level::follow_links(room, col, row, |room, side| self.get_neighbor(room, side));
        Place::at(room, row as u8, col as u8)
    }

    /// Returns the tile at `position`, and sets `current_tile` unless it is in room 0.
    #[inline(always)]
    pub(crate) fn get_tile_at(&mut self, position: Place) -> TileRef {
        if position.room == RoomId::NONE {
            let tile = self.rules.level_edge_hit_tile;
            if tile.is_interactive() {
                self.record_undefined(Undefined::StaleTilePointer);
            }
            return TileRef { tile, position, storage: self.current_tile };
        }
        self.current_tile = position;
        TileRef { tile: self.read_tile(position), position, storage: position }
    }

    /// Returns the tile `column_offset` columns to the right of `tile_ref`.
    #[inline(always)]
    pub(crate) fn get_tile_beside(&mut self, tile_ref: TileRef, column_offset: i32) -> TileRef {
        self.get_tile(tile_ref.position.room, tile_ref.get_column() + column_offset, tile_ref.get_row())
    }

    /// Returns the tile at `col` in the active char's row.
    #[inline(always)]
    pub(crate) fn get_tile_in_row(&mut self, col: i32) -> TileRef {
        self.get_tile(self.active_char.room, col, self.active_char.row.into())
    }

    /// Returns the tile at `col` in the row above the active char.
    #[inline(always)]
    pub(crate) fn get_tile_in_row_above(&mut self, col: i32) -> TileRef {
        self.get_tile(self.active_char.room, col, i32::from(self.active_char.row) - 1)
    }

    /// Returns the column `column_offset` columns in front of the active char's. SDLPoP: `dir_front`, `dir_behind`.
    #[doc(alias("dir_front", "dir_behind"))]
    #[inline]
    pub(crate) fn get_column_in_front(&mut self, column_offset: i32) -> i32 {
        if !matches!(self.active_char.direction, Facing::LEFT | Facing::RIGHT) {
            self.record_undefined(Undefined::ReadOutsideTable);
        }
        i32::from(self.active_char.col) + self.active_char.direction.to_delta_x(column_offset)
    }

    /// Returns the tile at the active char's column and row. SDLPoP: `get_tile_at_char` (seg006).
    #[inline(always)]
    pub(crate) fn get_tile_at_char(&mut self) -> TileRef {
        self.get_tile_in_row(self.active_char.col.into())
    }

    /// Returns the tile in front of the active char. SDLPoP: `get_tile_infrontof_char` (seg006).
    #[doc(alias = "get_tile_infrontof_char")]
    pub(crate) fn get_tile_in_front(&mut self) -> TileRef {
        let col = self.get_column_in_front(1);
        self.get_tile_in_row(col)
    }

    /// Returns the tile behind the active char. SDLPoP: `get_tile_behind_char` (seg006).
    #[doc(alias = "get_tile_behind_char")]
    pub(crate) fn get_tile_behind(&mut self) -> TileRef {
        let col = self.get_column_in_front(-1);
        self.get_tile_in_row(col)
    }

    /// Returns the tile above the active char. SDLPoP: `get_tile_above_char` (seg006).
    #[doc(alias = "get_tile_above_char")]
    #[inline(always)]
    pub(crate) fn get_tile_above(&mut self) -> TileRef {
        self.get_tile_in_row_above(self.active_char.col.into())
    }

    /// Returns the x at which `col` is drawn.
    #[inline]
    pub(crate) fn get_column_x(&mut self, col: i32) -> i32 {
        self.unwrap_table_entry(geometry::get_column_x(col))
    }

    /// Returns the y of the floor in the active char's row.
    #[inline]
    pub(crate) fn get_floor_y(&mut self) -> i32 {
        self.unwrap_table_entry(geometry::get_floor_y(self.active_char.row.into()))
    }

    pub(crate) fn align_to_floor(&mut self) {
        self.active_char.y = self.get_floor_y() as u8;
    }

    /// Sets the active char's x to `offset` right of the left edge of `col`.
    pub(crate) fn set_x_in_column(&mut self, col: i32, offset: i32) {
        self.active_char.x = (self.get_column_x(col) + offset) as u8;
    }

    /// Returns the column in which to position a char that dies at `tile_ref`. Without the fix, the column is
    /// relative to the tile's room, so a tile in the next room moves the char across the screen.
    pub(crate) fn get_death_column(&mut self, tile_ref: TileRef) -> i32 {
        let room = self.active_char.room;
        if self.is_fix_enabled(Fix::OffscreenGuardsDisappearing) && tile_ref.position.room != room {
            for (side, column_offset) in [(Side::Right, COLUMN_COUNT), (Side::Left, -COLUMN_COUNT)] {
                if tile_ref.position.room == self.read_room_link(room, side) {
                    return tile_ref.get_column() + column_offset;
                }
            }
        }
        tile_ref.get_column()
    }

    /// Returns the x of the foot that bears the active char's weight. SDLPoP: `dx_weight` (seg006).
    #[doc(alias = "dx_weight")]
    #[inline]
    pub(crate) fn get_weight_x(&self) -> i32 {
        i32::from(self.active_char.x) + i32::from(self.frame_info.get_extent(self.active_char.direction).weight_offset)
    }

    /// Sets the active char's column from the last loaded frame. SDLPoP: `determine_col` (seg006).
    #[doc(alias = "determine_col")]
    #[inline]
    pub(crate) fn determine_column(&mut self) {
        self.active_char.col = get_column_at(self.get_weight_x()) as i8;
    }

    /// Loads the active char's frame and determines its column. SDLPoP: `load_fram_det_col` (seg006).
    #[doc(alias = "load_fram_det_col")]
    #[inline(always)]
    pub(crate) fn load_frame_and_column(&mut self) {
        self.load_frame();
        self.determine_column();
    }

    /// Moves the active char forward by `distance`, and reloads its frame and column.
    pub(crate) fn move_forward_and_reload(&mut self, distance: i32) {
        self.active_char.move_forward(distance);
        self.load_frame_and_column();
    }

    /// Returns the distance from `x` to the front edge of its tile, from 0 to 13.
    /// SDLPoP: `distance_to_edge` (seg006).
    #[doc(alias = "distance_to_edge")]
    pub(crate) fn get_distance_to_edge_from(&self, x: i32) -> i32 {
        let offset = get_tile_div_mod(x - geometry::TILE_MID_X).offset;
        if self.active_char.direction == Facing::RIGHT { TILE_WIDTH - 1 - offset } else { offset }
    }

    /// Returns the distance from the active char's weight to the front edge of its tile.
    /// SDLPoP: `distance_to_edge_weight` (seg006).
    #[doc(alias = "distance_to_edge_weight")]
    pub(crate) fn get_distance_to_edge(&self) -> i32 {
        self.get_distance_to_edge_from(self.get_weight_x())
    }
}
