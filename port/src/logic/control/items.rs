//! Picking up the sword, and drinking potions.

use crate::char_type::CharId;
use crate::controls::Key;
use crate::level::{LevelNumber, Place, RoomId, Tile};
use crate::logic::collision::edge::EdgeType;
use crate::logic::tile_access::TileRef;
use crate::sequence::{FrameId, Sequence};
use crate::state::{Potion, SwordState, World};

/// The value of [`World::pickup_type`] for the sword.
const SWORD_PICKUP: i16 = -1;

fn is_item(tile_ref: TileRef) -> bool {
    matches!(tile_ref.tile, Tile::Potion | Tile::Sword)
}

impl World {
    /// Crouches in front of an item, or picks it up if already crouched. A char on the item's tile moves back first.
    /// Returns whether there is an item in reach. SDLPoP: `check_get_item`, `get_item` (seg005).
    #[doc(alias = "get_item")]
    pub(super) fn check_get_item(&mut self) -> bool {
        if is_item(self.get_tile_at_char()) {
            if !self.get_tile_behind().tile.has_floor() {
                return false;
            }
            self.move_forward_and_reload(-14);
        }
        let item = self.get_tile_in_front();
        if !is_item(item) {
            return false;
        }
        if self.active_char.frame == FrameId::CROUCHING {
            self.pick_up_item(item);
            return true;
        }
        let edge = self.get_edge_distance();
        if edge.edge_type != EdgeType::Floor {
            self.active_char.move_forward(edge.distance);
        }
        if !self.active_char.direction.is_left() {
            self.active_char.move_forward(if edge.tile == Tile::Potion { -1 } else { -2 });
        }
        self.start_crouch();
        true
    }

    /// Removes `item` from the level, and starts the sequence that uses it.
    /// SDLPoP: `do_pickup` (seg006); part of `get_item` (seg005).
    #[doc(alias = "do_pickup")]
    fn pick_up_item(&mut self, item: TileRef) {
        if item.tile == Tile::Sword {
            self.pickup_type = SWORD_PICKUP;
            self.active_char.start_sequence(Sequence::TakeSword);
        } else {
            self.pickup_type = (self.read_modifier(item.storage) >> 3).into();
            self.progress.is_copy_protection_potion_taken |= self.is_copy_protection_potion(item.position);
            self.active_char.start_sequence(Sequence::Drink);
        }
        self.controls.consume_key(Key::Shift);
        self.replace_with_floor(item.storage);
    }

    /// Applies the effect of `pickup_type` to the kid. SDLPoP: `proc_get_object` (seg006).
    #[doc(alias = "proc_get_object")]
    pub(crate) fn apply_item_effect(&mut self) {
        if self.active_char.char_id != CharId::Kid {
            return;
        }
        let hit_points = &mut self.kid_hp;
        match Potion::from_number(self.pickup_type) {
            None if self.pickup_type == SWORD_PICKUP => self.progress.sword = SwordState::PickedUp,
            Some(Potion::Healing) if hit_points.current != hit_points.max => hit_points.delta = 1,
            Some(Potion::Life) => self.add_life(),
            Some(Potion::Feather) => self.start_feather_fall(),
            Some(Potion::Inverting) => (self.upside_down, self.needs_flip_redraw) = (!self.upside_down, true),
            Some(Potion::Poison) if self.progress.level == LevelNumber::POTIONS => {
                hit_points.delta = -(hit_points.max.div_ceil(2) as i32) as i16;
            }
            Some(Potion::Poison) => hit_points.delta = -1,
            Some(Potion::Opening) => self.trigger_button_at(Place::at(RoomId(8), 0, 0)),
            Some(Potion::Healing) | None => {}
        }
    }

    /// Adds one to the kid's maximum hit points, and restores all of them. SDLPoP: `add_life` (seg000).
    pub(crate) fn add_life(&mut self) {
        let hit_points = &mut self.kid_hp;
        hit_points.max = hit_points.max.saturating_add(1).min(self.rules.max_hitp_allowed);
        hit_points.delta = hit_points.max.wrapping_sub(hit_points.current) as i16;
    }
}
