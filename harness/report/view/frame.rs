//! One frame of the reference or the subject, decoded into characters, rooms and tiles. A value is `None` if the
//! engine does not provide the fields for it.

use popdiff_port::collision::CollisionBox;
use popdiff_port::geometry::{COLUMN_COUNT, ROW_COUNT, SCREEN_LEFT, TILE_MID_X, TILE_WIDTH, get_row_at};
use popdiff_port::sequence::{FrameId, FrameInfo};
use popdiff_port::{CharId, Character, Facing, Keys, Level, LevelNumber, RoomId, Side, Tile};
use sdlpop_sys::layouts;

use crate::frame::collision::detect_room_exit;
use crate::frame::{Field, FieldSet, Values};
use crate::scenario::Scenario;

/// The fields that give the position and the sprite of a character.
pub struct CharFields {
    pub frame_id: Field,
    pub x: Field,
    pub y: Field,
    pub direction: Field,
    pub row: Field,
    pub room: Field,
}

pub const KID_FIELDS: CharFields = CharFields {
    frame_id: Field::from_static_name("Kid.frame"),
    x: Field::from_static_name("Kid.x"),
    y: Field::from_static_name("Kid.y"),
    direction: Field::from_static_name("Kid.direction"),
    row: Field::from_static_name("Kid.curr_row"),
    room: Field::from_static_name("Kid.room"),
};
const GUARD_FIELDS: CharFields = CharFields {
    frame_id: Field::from_static_name("Guard.frame"),
    x: Field::from_static_name("Guard.x"),
    y: Field::from_static_name("Guard.y"),
    direction: Field::from_static_name("Guard.direction"),
    row: Field::from_static_name("Guard.curr_row"),
    room: Field::from_static_name("Guard.room"),
};
pub const KID_COLUMN_FIELD: Field = Field::from_static_name("Kid.curr_col");
pub const DRAWN_ROOM_FIELD: Field = Field::from_static_name("drawn_room");
pub const BUMPED_FIELD: Field = Field::from_static_name("bumped");

/// Returns the x at which a character's feet enter the screen column `column`.
pub fn get_tile_x(column: i32) -> i32 {
    SCREEN_LEFT + TILE_MID_X + column * TILE_WIDTH
}

/// Returns the keys of the frame at `tick`. Tick 0 has none.
pub fn get_keys_at(scenario: &Scenario, tick: u32) -> Option<Keys> {
    scenario.keys.get(tick.checked_sub(1)? as usize).copied()
}

/// Whether the keys of the frame at `tick` restart the level.
pub fn is_restart_tick(scenario: &Scenario, tick: u32) -> bool {
    get_keys_at(scenario, tick).is_some_and(|keys| keys.contains(Keys::RESTART))
}

/// The kid or a guard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CharView {
    pub x: i32,
    pub y: Option<u8>,
    pub row: Option<i32>,
    /// `left` or `right`.
    pub facing: Option<&'static str>,
    /// The name of the frame id.
    pub frame_label: Option<&'static str>,
    pub collision_box: Option<BoxView>,
}

/// A collision box. `left` and `right` are the x coordinates that are compared with wall edges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoxView {
    pub left: i32,
    pub right: i32,
    pub height: u8,
}

impl CharView {
    /// Returns the foremost x inside the collision box, or `x` if the box is unknown.
    pub fn get_front_x(&self) -> i32 {
        let is_facing_left = self.facing == Some("left");
        self.collision_box.map_or(self.x, |BoxView { left, right, .. }| if is_facing_left { left } else { right - 1 })
    }
}

/// A room exit of the kid. It follows the scan of its frame, so that scan belongs to `source_room`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RoomExit {
    pub side: Side,
    pub source_room: RoomId,
}

/// The values of one frame, with the context that is needed to decode them.
#[derive(Clone, Copy)]
pub struct FrameView<'a> {
    pub scenario: &'a Scenario,
    pub values: &'a Values,
    /// The fields that the engine provides.
    pub fields: FieldSet,
    pub level: Option<&'a Level>,
    /// The room exit since the latest scan, if any.
    pub exit: Option<RoomExit>,
}

impl FrameView<'_> {
    /// Sets `exit` to the room exit between `previous` and this frame, which is at `tick`.
    #[must_use]
    pub fn with_exit_since(self, previous: Option<&Values>, tick: u32) -> Self {
        let previous = previous.filter(|_| self.fields.contains(KID_FIELDS.x) && !is_restart_tick(self.scenario, tick));
        Self { exit: previous.and_then(|previous| self.find_exit(previous)), ..self }
    }

    fn find_exit(&self, previous: &Values) -> Option<RoomExit> {
        let has_room_field = self.fields.contains(KID_FIELDS.room);
        let side = detect_room_exit(&previous.game, &self.values.game, has_room_field)?;
        // A teleport or a level change also moves the kid, but not along a room link.
        let (source_room, room) = (RoomId(previous.game.Kid.room), RoomId(self.values.game.Kid.room));
        let is_linked = !has_room_field || self.level.is_none_or(|level| level.get_neighbor(source_room, side) == room);
        is_linked.then_some(RoomExit { side, source_room })
    }

    /// Returns the number of columns that `exit` added to the kid's column.
    pub fn get_column_shift(&self) -> i32 {
        match self.exit.map(|exit| exit.side) {
            Some(Side::Left) => COLUMN_COUNT,
            Some(Side::Right) => -COLUMN_COUNT,
            _ => 0,
        }
    }

    /// Converts `x` to the coordinates of the room of the latest scan.
    pub fn to_scan_x(self, x: i32) -> i32 {
        x - self.get_column_shift() * TILE_WIDTH
    }

    /// Converts `row` to the coordinates of the room of the latest scan.
    pub fn to_scan_row(self, row: i32) -> i32 {
        match self.exit.map(|exit| exit.side) {
            Some(Side::Up) => row - ROW_COUNT,
            Some(Side::Down) => row + ROW_COUNT,
            _ => row,
        }
    }

    /// Returns the value of `field`, if it is an integer field that the engine provides.
    pub fn get_integer(&self, field: Field) -> Option<i64> {
        field.get_integer(self.values).filter(|_| self.fields.contains(field))
    }

    /// Returns the kid's room.
    pub fn get_room(&self) -> Option<RoomId> {
        self.get_integer(KID_FIELDS.room).or(self.get_integer(DRAWN_ROOM_FIELD)).map(|room| RoomId(room as u8))
    }

    /// Returns the kid's room at the latest scan.
    pub fn get_scan_room(&self) -> Option<RoomId> {
        self.get_room().map(|room| self.exit.map_or(room, |exit| exit.source_room))
    }

    /// Returns the tile in the screen column `column`, in the row and the room of the latest scan.
    pub fn get_scanned_tile(&self, column: i32) -> Option<Tile> {
        let row = self.to_scan_row(self.get_kid()?.row?);
        Some(self.get_tile(self.get_scan_room()?, column, row)?.0)
    }

    /// Returns the tile and its modifier. `column` and `row` are relative to `room`, and may be outside it.
    pub fn get_tile(&self, room: RoomId, column: i32, row: i32) -> Option<(Tile, u8)> {
        let level = self.level?;
        Some(match level.resolve_position(room, column, row) {
            position if position.room == RoomId::NONE => (self.scenario.rules.level_edge_hit_tile, 0),
            position => (level.get_tile(position), level.get_modifier(position)),
        })
    }

    pub fn has_bumped(&self) -> bool {
        self.get_integer(BUMPED_FIELD).is_some_and(|bumped| bumped != 0)
    }

    pub fn get_kid(&self) -> Option<CharView> {
        self.decode_char(self.values.game.Kid, &KID_FIELDS, CharId::Kid)
    }

    /// Returns the guard, if there is one in the kid's room.
    pub fn get_guard(&self) -> Option<CharView> {
        let guard = self.values.game.Guard;
        let is_in_room = self.get_integer(GUARD_FIELDS.direction)? != i64::from(Facing::NONE.0)
            && self.get_integer(GUARD_FIELDS.room)? == i64::from(self.get_room()?.0);
        let char_id = CharId::ALL.into_iter().find(|&char_id| char_id as u8 == guard.charid && char_id != CharId::Kid);
        self.decode_char(guard, &GUARD_FIELDS, char_id.unwrap_or(CharId::Guard)).filter(|_| is_in_room)
    }

    fn decode_char(&self, character: layouts::Character, fields: &CharFields, char_id: CharId) -> Option<CharView> {
        let frame_id = self.fields.contains(fields.frame_id).then_some(FrameId(character.frame));
        let facing = self.fields.contains(fields.direction).then_some(Facing(character.direction));
        let y = self.fields.contains(fields.y).then_some(character.y);
        let collision_box = frame_id.zip(facing).map(|(frame_id, facing)| {
            let level_index = usize::from(self.values.game.current_level) % LevelNumber::COUNT;
            let frame_info =
                FrameInfo::from_frame(char_id, frame_id, self.scenario.rules.levels[level_index].guard_type);
            let frame_info =
                &self.scenario.rules.sprite_sizes.map_or(*frame_info, |it| frame_info.with_sprite_sizes(it));
            let bounds =
                CollisionBox::new(&Character { x: character.x, direction: facing, ..Character::default() }, frame_info);
            BoxView { left: bounds.collision_left, right: bounds.collision_right, height: bounds.height }
        });
        Some(CharView {
            x: self.get_integer(fields.x)? as i32,
            y,
            row: self.get_integer(fields.row).map(|row| row as i32).or(y.map(|y| get_row_at(y).into())),
            facing: facing.map(|facing| if facing.is_left() { "left" } else { "right" }),
            frame_label: frame_id.map(FrameId::get_name),
            collision_box,
        })
    }
}
