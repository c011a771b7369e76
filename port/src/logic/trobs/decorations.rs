//! Torches, potion bubbles and the sword's gleam. They are decorative, but consume random numbers.

use crate::geometry::Side;
use crate::level::{Place, RoomId, Tile};
use crate::state::{TrobUpdate, World};

const BUBBLE_MASK: u8 = 7;
const TORCH_FRAME_COUNT: u8 = 9;

impl World {
    /// Starts the animations of the drawn room, each at a random frame.
    /// SDLPoP: `anim_tile_modif` (seg000), `start_anim_torch`, `start_anim_potion`, `start_anim_sword` (seg007).
    #[doc(alias("anim_tile_modif", "start_anim_torch", "start_anim_potion", "start_anim_sword"))]
    pub(crate) fn start_room_animations(&mut self) {
        for position in Place::iter_room(self.select_room(self.drawn_room)) {
            let modifier = match self.read_tile(position) {
                Tile::Potion => self.read_modifier(position) & !BUBBLE_MASK | (self.random.generate_up_to(6) + 1),
                Tile::Sword => self.random.generate_up_to(255) & 0x1F,
                tile if tile.is_torch() => self.random.generate_up_to(TORCH_FRAME_COUNT - 1),
                _ => continue,
            };
            self.write_modifier(position, modifier);
            self.add_trob(position, 1);
        }
        // A flame is drawn to the right of its tile, so the last column of the room on the left is visible.
        let left = self.get_left_room();
        for row in 0..3 {
            let tile_ref = self.get_tile_at(Place::at(left, row, 9));
            if tile_ref.tile.is_torch() {
                let frame = self.random.generate_up_to(TORCH_FRAME_COUNT - 1);
                self.write_modifier(Place { room: tile_ref.storage.room, ..tile_ref.position }, frame);
                self.add_trob(tile_ref.position, 1);
            }
        }
    }

    fn get_left_room(&mut self) -> RoomId {
        self.get_neighbor(self.drawn_room, Side::Left)
    }

    /// Selects a torch's next frame, or stops a torch that is not visible.
    /// SDLPoP: `animate_torch`, `get_torch_frame` (seg007).
    #[doc(alias = "get_torch_frame")]
    #[inline]
    pub(super) fn animate_torch(&mut self, torch: &mut TrobUpdate) {
        let Place { room, .. } = torch.position;
        if room != self.drawn_room && (torch.position.get_column() != 9 || room != self.get_left_room()) {
            return torch.stop_animation();
        }
        let random_frame = self.random.generate_up_to(255);
        torch.modifier = match torch.modifier {
            frame if random_frame < TORCH_FRAME_COUNT && random_frame != frame => random_frame,
            frame if frame < TORCH_FRAME_COUNT - 1 => frame + 1,
            _ => 0,
        };
    }

    /// Advances a potion's bubble, or stops it outside the drawn room.
    /// SDLPoP: `animate_potion`, `bubble_next_frame`, `is_trob_in_drawn_room` (seg007).
    #[doc(alias("bubble_next_frame", "is_trob_in_drawn_room"))]
    #[inline]
    pub(super) fn animate_potion(&self, potion: &mut TrobUpdate) {
        if potion.position.room != self.drawn_room {
            return potion.stop_animation();
        }
        potion.modifier = potion.modifier & !BUBBLE_MASK | ((potion.modifier & BUBBLE_MASK) % BUBBLE_MASK + 1);
    }

    /// Counts down to the sword's next gleam, or stops it outside the drawn room. SDLPoP: `animate_sword` (seg007).
    pub(super) fn animate_sword(&mut self, sword: &mut TrobUpdate) {
        if sword.position.room != self.drawn_room {
            return sword.stop_animation();
        }
        sword.modifier = match sword.modifier.wrapping_sub(1) {
            0 => 40 + (self.random.generate_up_to(255) & 0x3F),
            delay => delay,
        };
    }
}
