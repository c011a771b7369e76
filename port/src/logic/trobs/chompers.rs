//! Chompers. The modifier is the frame of the cycle, and its top bit is the blood flag.

use crate::char_type::CharId;
use crate::character::HitPoints;
use crate::collision::{CollisionFlags, History, Slot};
use crate::geometry::{COLUMN_COUNT, Facing, ROW_COUNT, Side, TILE_MID_X};
use crate::level::{Level, Place, RoomId, Tile};
use crate::logic::tile_access::TileRef;
use crate::rules::Fix;
use crate::sequence::{FrameId, Sequence};
use crate::state::{CHOMPER_CLOSED, TrobUpdate, World};

const BLOOD_FLAG: u8 = 0x80;
/// The first frame of the cycle in which a chomper is idle.
const FIRST_IDLE_FRAME: u8 = 6;

impl World {
    /// Starts the idle chompers in the active char's row, each at a different frame.
    /// SDLPoP: `start_chompers`, `start_anim_chomper`, `next_chomper_timing` (seg007).
    #[doc(alias("start_anim_chomper", "next_chomper_timing"))]
    pub(crate) fn start_chompers(&mut self) {
        let Ok(row @ 0..3) = u8::try_from(self.active_char.row) else { return };
        let room = self.select_room(self.active_char.room);
        let mut frame = 15;
        for col in 0..COLUMN_COUNT as u8 {
            let position = Place::at(room, row, col);
            if self.read_tile(position) != Tile::Chomper {
                continue;
            }
            let modifier = self.read_modifier(position);
            if !(1..FIRST_IDLE_FRAME).contains(&(modifier & !BLOOD_FLAG)) {
                self.write_modifier(position, modifier & BLOOD_FLAG | frame);
                self.add_trob(Place { room: self.active_char.room, ..position }, 1);
                frame = if frame < FIRST_IDLE_FRAME + 3 { frame + 7 } else { frame - 3 };
            }
        }
    }

    /// Advances the cycle, and stops an idle chomper that is not in the kid's row.
    /// SDLPoP: `animate_chomper` (seg007).
    pub(super) fn animate_chomper(&self, chomper: &mut TrobUpdate) {
        let (blood, next) = (chomper.modifier & BLOOD_FLAG, (chomper.modifier & !BLOOD_FLAG) + 1);
        chomper.modifier = blood | if next > self.rules.chomper_speed { 1 } else { next };
        let is_in_kid_row =
            chomper.position.room == self.drawn_room && chomper.position.get_row() as i8 == self.prince.row;
        let should_continue = is_in_kid_row && (self.prince.is_alive() || blood != 0);
        if !should_continue && chomper.modifier & !BLOOD_FLAG >= FIRST_IDLE_FRAME {
            chomper.stop_animation();
        }
    }

    fn is_closed_chomper(&mut self, tile_ref: TileRef) -> bool {
        tile_ref.tile == Tile::Chomper && self.read_modifier(tile_ref.storage) & !BLOOD_FLAG == CHOMPER_CLOSED
    }

    /// Chomps the kid in every slot in which `history` has both edges overlapped and a chomper is closed.
    /// SDLPoP: `check_chomped_kid` (seg004).
    #[inline]
    pub(crate) fn check_chomped_kid(&mut self, history: &impl History) {
        let (mut slots, row) = (history.get_overlapped_slots(), self.active_char.row.into());
        while let Some(col) = slots.lowest_one() {
            let tile_ref = self.get_tile_in_slot(history.get_slot(col as u8, &self.level), row);
            if self.is_closed_chomper(tile_ref) {
                self.apply_chomp(tile_ref);
            }
            slots &= slots - 1;
        }
    }

    /// Returns the tile of a slot in `row`. An unscanned slot has room −1, which reads as room 0. For a `row` outside
    /// the screen its links are followed, and those bytes are part of the door links.
    fn get_tile_in_slot(&mut self, Slot { room, col }: Slot, row: i32) -> TileRef {
        let mut read_link = |side| RoomId(self.read_level_byte(Level::get_link_offset(room.into(), side)));
        let (room, row) = match (room, row) {
            (0.., _) => (RoomId(room as u8), row),
            (_, ..0) => (read_link(Side::Up), row + ROW_COUNT),
            (_, ROW_COUNT..) => (read_link(Side::Down), row - ROW_COUNT),
            _ => (RoomId::NONE, row),
        };
        self.get_tile(room, col.into(), row)
    }

    /// Checks the chompers in the guard's column and the one to its right. SDLPoP: `check_chomped_guard` (seg004).
    pub(crate) fn check_chomped_guard(&mut self) {
        let char_tile = self.get_tile_at_char();
        if !self.check_chomped_here(char_tile) {
            let next = self.get_tile_beside(char_tile, 1);
            self.check_chomped_here(next);
        }
    }

    /// Chomps the guard if it overlaps both edges of a closed chomper at `tile_ref`, and returns whether it does.
    /// SDLPoP: `check_chomped_here` (seg004).
    fn check_chomped_here(&mut self, tile_ref: TileRef) -> bool {
        let is_chomped = self.is_closed_chomper(tile_ref) && {
            let tile_x = self.get_column_x(tile_ref.get_column()) + TILE_MID_X;
            self.collision_box.get_flags(tile_ref.tile, tile_x) == CollisionFlags::BOTH
        };
        if is_chomped {
            self.apply_chomp(tile_ref);
        }
        is_chomped
    }

    /// Sets the blood flag of `chomper`, and kills the active char. SDLPoP: `chomped` (seg004).
    #[doc(alias = "chomped")]
    fn apply_chomp(&mut self, chomper: TileRef) {
        if self.active_char.char_id != CharId::Skeleton || !self.is_fix_enabled(Fix::SkeletonChomperBlood) {
            self.write_modifier(chomper.storage, BLOOD_FLAG | CHOMPER_CLOSED);
        }
        // A chomper in another room gets the blood flag but does no damage.
        if self.active_char.frame == FrameId::CHOMPED || self.active_char.room != chomper.position.room {
            return;
        }
        self.set_x_in_column(chomper.get_column(), TILE_MID_X);
        self.active_char.move_forward(if self.active_char.direction == Facing::RIGHT { 6 } else { 7 });
        self.align_to_floor();
        self.take_hp(HitPoints::FATAL_DAMAGE);
        self.start_and_play_sequence(Sequence::Halve);
    }
}
