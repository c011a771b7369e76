//! Loose floors. The modifier counts up to the fall, or from `SHAKING_FLAG` for a floor that is only shaken.

use crate::geometry::{COLUMN_COUNT, Side};
use crate::level::{Place, RoomId, Tile};
use crate::logic::tile_access::TileRef;
use crate::rules::Fix;
use crate::sequence::FrameId;
use crate::state::{Mob, TrobUpdate, World};

const SHAKING_FLAG: u8 = 0x80;

/// The y at which a floor starts to fall. `loose_tiles_last_tile` can name a row past the end.
/// SDLPoP: `y_loose_land`.
#[doc(alias = "y_loose_land")]
const START_Y_BY_ROW: [u8; 4] = [65, 128, 191, 254];

/// Whether a loose floor makes a sound at each value of its counter. SDLPoP: `loose_sound`.
#[doc(alias = "loose_sound")]
const HAS_SOUND_BY_COUNT: [bool; 12] = [false, true, true, true, false, true, false, false, true, false, false, false];

impl World {
    /// Starts the countdown of `floor` at `count`, unless it is permanent or already counting.
    /// SDLPoP: `make_loose_fall` (seg007).
    pub(crate) fn make_loose_fall(&mut self, floor: TileRef, count: i8) {
        if !self.level.is_permanent_loose_floor(floor.storage) && self.read_modifier(floor.storage) as i8 <= 0 {
            self.write_modifier(floor.storage, count as u8);
            self.add_trob(floor.get_trob_position(), 0);
        }
    }

    /// Shakes the row in `knock`, if any, and clears it. SDLPoP: `check_knock` (seg003).
    #[inline]
    pub(crate) fn check_knock(&mut self) {
        if let Some(row_offset) = self.knock.take() {
            self.shake_row(self.active_char.room, i32::from(self.active_char.row) + i32::from(row_offset));
        }
    }

    /// Starts shaking every idle loose floor in `row` of `room`. SDLPoP: `do_knock`, `loose_make_shake` (seg007).
    #[doc(alias("do_knock", "loose_make_shake"))]
    pub(crate) fn shake_row(&mut self, room: RoomId, row: i32) {
        for col in 0..COLUMN_COUNT {
            let tile_ref = self.get_tile(room, col, row);
            if tile_ref.tile == Tile::Loose
                && self.read_modifier(tile_ref.storage) == 0
                && !self.is_on_level(self.rules.loose_tiles_level)
            {
                self.write_modifier(tile_ref.storage, SHAKING_FLAG);
                self.add_trob(tile_ref.get_trob_position(), 1);
            }
        }
    }

    /// Advances a loose floor's counter, and replaces the floor with a mob when the delay expires.
    /// SDLPoP: `animate_loose` (seg007); part of `loose_shake` (seg007).
    pub(super) fn animate_loose(&mut self, floor: &mut TrobUpdate, storage: Place) {
        floor.modifier = floor.modifier.wrapping_add(1);
        match floor.modifier {
            // On `loose_tiles_level`, a negative modifier is a delay that counts up through zero.
            SHAKING_FLAG.. if self.is_on_level(self.rules.loose_tiles_level) => {}
            0x84.. => {
                floor.stop_with_modifier(0);
                self.select_loose_sound();
            }
            count
                if (self.rules.loose_floor_delay..SHAKING_FLAG).contains(&count)
                    && !self.is_kid_climbing_onto(floor.position) =>
            {
                floor.stop_with_modifier(self.remove_loose(storage));
                let (room, row, col) = (floor.position.room, floor.position.get_row(), floor.position.get_column());
                let y = self.unwrap_table_entry(START_Y_BY_ROW.get(usize::from(row)).copied());
                self.add_mob(Mob { room, col, row, y, speed: 0 });
            }
            count => {
                if self.unwrap_table_entry(HAS_SOUND_BY_COUNT.get(usize::from(count & !SHAKING_FLAG)).copied()) {
                    self.select_loose_sound();
                }
            }
        }
    }

    fn is_kid_climbing_onto(&mut self, floor: Place) -> bool {
        let kid = self.prince;
        self.is_fix_enabled(Fix::DropTwoRoomsClimbingLooseTile)
            && kid.frame.is_in_range(FrameId::CLIMBING_BELOW_LEDGE)
            && (floor.get_row(), floor.get_column() as i8, kid.row) == (2, kid.col, 0)
            && floor.room == self.read_room_link(kid.room, Side::Up)
    }

    /// Selects one of three sounds at random, other than `last_loose_sound`. SDLPoP: `loose_shake` (seg007).
    #[doc(alias = "loose_shake")]
    fn select_loose_sound(&mut self) {
        const FIRST_SOUND: u16 = 20;
        let last_sound = self.last_loose_sound;
        while self.last_loose_sound == last_sound {
            self.last_loose_sound = FIRST_SOUND + u16::from(self.random.generate_up_to(2));
        }
        if !self.rules.has_legacy_loose_sound {
            self.random.generate_up_to(2);
        }
    }

    /// Sets the tile at `floor` to empty, and returns the modifier that it should have.
    /// SDLPoP: `remove_loose` (seg007).
    pub(crate) fn remove_loose(&mut self, floor: Place) -> u8 {
        self.write_tile(floor, Tile::Empty);
        self.get_level_rules().level_type
    }
}
