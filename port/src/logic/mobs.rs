//! Falling loose floors ("mobile objects").

use crate::char_type::Action;
use crate::geometry::{ROW_COUNT, Side};
use crate::level::{Place, RoomId, Tile};
use crate::sequence::{FrameId, Sequence};
use crate::state::{Mob, World};
use crate::undefined::Undefined;

/// The y at which a falling floor reaches the floor of a row. SDLPoP: `y_something`.
#[doc(alias = "y_something")]
const LANDING_Y_BY_ROW: [u8; 4] = [62, 125, 188, 25];

const LANDED_SPEED: i8 = -2;

const REMOVED_SPEED: i8 = -1;

impl World {
    /// Appends `mob`, or records [`Undefined::TooManyTiles`] if the list is full. SDLPoP: `add_mob` (seg007).
    pub(crate) fn add_mob(&mut self, mob: Mob) {
        if self.mobs.is_full() { self.record_undefined(Undefined::TooManyTiles) } else { self.mobs.push(mob) }
    }

    /// Moves every mob, checks it against the kid, and removes those that have landed.
    /// SDLPoP: `do_mobs`, `move_mob` (seg007).
    #[doc(alias("do_mobs", "move_mob"))]
    #[inline(never)]
    pub(crate) fn process_mobs(&mut self) {
        for index in 0..self.mobs.len() {
            let mut mob = self.mobs[index];
            if mob.speed >= 0 {
                self.move_loose(&mut mob);
            }
            mob.speed += i8::from(mob.speed <= 0);
            self.check_loose_fall_on_kid(mob);
            self.mobs[index] = mob;
        }
        self.mobs.retain(|mob| mob.speed != REMOVED_SPEED);
    }

    /// Accelerates and moves `mob`, which passes, breaks or lands on the tile that it reaches.
    /// SDLPoP: `move_loose`, `loose_fall` (seg007).
    #[doc(alias = "loose_fall")]
    fn move_loose(&mut self, mob: &mut Mob) {
        if mob.speed < 29 {
            mob.speed += 3;
        }
        mob.y = mob.y.wrapping_add_signed(mob.speed);
        if mob.room == RoomId::NONE {
            if mob.y >= 210 {
                mob.speed = LANDED_SPEED;
            }
            return;
        }
        // A mob that has just left the room above has a wrapped, negative y.
        if mob.y >= 226 {
            return;
        }
        let floor_y = self.unwrap_table_entry(LANDING_Y_BY_ROW.get(usize::from(mob.row)).copied());
        if mob.y < floor_y {
            return;
        }

        let tile_ref = self.get_tile(mob.room, mob.col.into(), mob.row.into());
        match tile_ref.tile {
            Tile::Empty => self.move_mob_down_row(mob),
            Tile::Loose => {
                let modifier = self.remove_loose(tile_ref.storage);
                self.write_modifier(tile_ref.storage, modifier);
                mob.speed /= 2;
                let mut new_mob = Mob { y: mob.y.wrapping_add(6), ..*mob };
                self.move_mob_down_row(&mut new_mob);
                self.add_mob(new_mob);
                self.move_mob_down_row(mob);
            }
            _ => {
                self.shake_row(mob.room, mob.row.into());
                (mob.y, mob.speed) = (floor_y, LANDED_SPEED);
                self.land_mob(tile_ref.position);
            }
        }
    }

    /// Moves `mob` to the next row, which may be in the room below. SDLPoP: `mob_down_a_row` (seg007).
    #[doc(alias = "mob_down_a_row")]
    fn move_mob_down_row(&mut self, mob: &mut Mob) {
        mob.row += 1;
        if i32::from(mob.row) >= ROW_COUNT {
            (mob.room, mob.row, mob.y) = (self.read_room_link(mob.room, Side::Down), 0, mob.y.wrapping_sub(192));
        }
    }

    /// Presses a button at `position`, and leaves debris on a tile that can have it. SDLPoP: `loose_land` (seg007).
    #[doc(alias = "loose_land")]
    fn land_mob(&mut self, position: Place) {
        let tile_ref = self.get_tile_at(position);
        match tile_ref.tile {
            Tile::Opener => {
                self.write_tile(tile_ref.storage, Tile::Debris);
                self.press_button(tile_ref);
            }
            Tile::Closer => self.press_button(tile_ref),
            Tile::Floor | Tile::Spikes | Tile::Potion | Tile::Torch | Tile::TorchWithDebris => {}
            _ => return,
        }
        let tile_ref = self.get_tile_at(position);
        self.write_tile(tile_ref.storage, if tile_ref.tile.is_torch() { Tile::TorchWithDebris } else { Tile::Debris });
    }

    /// Damages the kid if `mob` is at the height of its head.
    /// SDLPoP: `check_loose_fall_on_kid`, `fell_on_your_head` (seg007).
    #[doc(alias = "fell_on_your_head")]
    fn check_loose_fall_on_kid(&mut self, mob: Mob) {
        self.active_char = self.prince;
        let kid = self.prince;
        let is_hit = (kid.room, kid.col) == (mob.room, mob.col as i8)
            && (1..30).contains(&(i32::from(kid.y) - i32::from(mob.y)));
        let is_dodging =
            kid.frame.is_in_range(FrameId::RUNNING_FROM_FRAME_5) && !self.is_on_level(self.rules.loose_tiles_level);
        if !is_hit || is_dodging || !(kid.action.is_standing_or_moving() || kid.action == Action::Turning) {
            return;
        }
        self.align_to_floor();
        if self.take_hp(1) {
            self.active_char.start_sequence(Sequence::Smash);
            if kid.frame == FrameId::SPIKED {
                self.active_char.move_forward(-12);
            }
        } else if kid.frame != FrameId::CROUCHING {
            if self.get_tile_behind().tile == Tile::Empty {
                self.active_char.move_forward(-2);
            }
            self.active_char.start_sequence(Sequence::HitByFloor);
        }
        self.prince = self.active_char;
    }
}
