//! The skeleton of level 3.

use crate::char_type::CharId;
use crate::character::DeathTimer;
use crate::geometry::{Facing, Side, TILE_WIDTH};
use crate::level::Tile;
use crate::sequence::Sequence;
use crate::state::World;

impl World {
    /// Spawns the skeleton from its tile when the kid is in a trigger column and the level door is open.
    /// SDLPoP: `check_skel` (seg002).
    #[doc(alias = "check_skel")]
    #[inline(always)]
    pub(crate) fn check_skeleton(&mut self) {
        let rules = &self.rules;
        if !self.is_on_level(rules.skeleton_level) || self.drawn_room != rules.skeleton_room || self.guard.is_present()
        {
            return;
        }
        let is_door_ready = self.progress.level_door.is_open() || !rules.skeleton_require_open_level_door;
        let trigger_columns = [rules.skeleton_trigger_column_1, rules.skeleton_trigger_column_2].map(i32::from);
        let (col, row) = (rules.skeleton_column, rules.skeleton_row);
        if !is_door_ready || !trigger_columns.contains(&self.prince.col.into()) {
            return;
        }
        let skeleton_tile = self.get_tile(self.drawn_room, col.into(), row.into());
        if skeleton_tile.tile != Tile::Skeleton {
            return;
        }
        self.write_tile(skeleton_tile.storage, Tile::Floor);

        let skeleton = &mut self.active_char;
        (skeleton.room, skeleton.col, skeleton.row, skeleton.direction) =
            (self.drawn_room, col as i8, row as i8, Facing::LEFT);
        (skeleton.char_id, skeleton.death_timer, skeleton.is_sword_drawn) = (CharId::Skeleton, DeathTimer::ALIVE, true);
        (skeleton.fall_x, skeleton.fall_y) = (0, 0);
        self.set_x_in_column(col.into(), TILE_WIDTH);
        self.align_to_floor();
        self.start_and_play_sequence(Sequence::SkeletonRises);
        self.guard = self.active_char;
        self.guard_hp.set_full(3);
        (self.guard_state.skill, self.guard_state.refractory_timer, self.guard_state.is_alerted) =
            (self.rules.skeleton_skill.into(), 0, false);
    }

    /// Stores a fallen skeleton in the room below if that is `skeleton_reappear_room`, and returns whether it did.
    /// SDLPoP: part of `check_guard_fallout` (seg002).
    #[doc(alias = "check_guard_fallout")]
    pub(crate) fn try_respawn_skeleton(&mut self) -> bool {
        if self.guard.char_id != CharId::Skeleton
            || self.read_room_link(self.guard.room, Side::Down) != self.rules.skeleton_reappear_room
        {
            return false;
        }
        let (skeleton, rules) = (&mut self.guard, &self.rules);
        (skeleton.room, skeleton.x) = (rules.skeleton_reappear_room, rules.skeleton_reappear_x);
        (skeleton.row, skeleton.direction) = (rules.skeleton_reappear_row as i8, rules.skeleton_reappear_dir);
        skeleton.death_timer = DeathTimer::ALIVE;
        self.leave_guard();
        true
    }
}
