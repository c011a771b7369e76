//! The end of a fall.

use crate::char_type::CharId;
use crate::character::{FATAL_FALL_SPEED, HARD_FALL_SPEED, HitPoints};
use crate::geometry::Facing;
use crate::level::Tile;
use crate::logic::tile_access::TileRef;
use crate::rules::Fix;
use crate::sequence::Sequence;
use crate::state::World;

impl World {
    /// Ends a fall on the floor of the active char's row. SDLPoP: `land` (seg005).
    #[doc(alias = "land")]
    pub(super) fn land_on_floor(&mut self) {
        self.end_super_jump();
        self.align_to_floor();
        let char_tile = self.get_tile_at_char();
        let spikes = if char_tile.tile == Tile::Spikes {
            Some(char_tile)
        } else {
            self.move_back_from_edge();
            self.start_chompers();
            self.find_spikes_behind()
        };
        if let Some(spikes) = spikes
            && self.is_landing_spiked(spikes)
        {
            return self.apply_spike_death(spikes);
        }

        // A dead char that lands on harmless spikes takes the path of a living one.
        let sequence = if self.active_char.is_alive() || spikes.is_some() {
            self.apply_fall_damage()
        } else {
            self.apply_fatal_landing()
        };
        self.start_and_play_sequence(sequence);
        self.active_char.fall_y = 0;
    }

    fn move_back_from_edge(&mut self) {
        let front = self.get_tile_in_front();
        let is_blocked = self.is_fix_enabled(Fix::LandAgainstGateOrTapestry)
            && self.active_char.direction == Facing::LEFT
            && self.is_blocked_at_right(front);
        if (is_blocked || !front.tile.has_floor()) && self.get_distance_to_edge() < 3 {
            self.active_char.move_forward(-3);
        }
    }

    fn find_spikes_behind(&mut self) -> Option<TileRef> {
        (self.active_char.is_alive() && self.get_distance_to_edge() >= 12)
            .then(|| self.get_tile_behind())
            .filter(|tile_ref| tile_ref.tile == Tile::Spikes)
    }

    /// Applies the damage for `fall_y`, and returns the landing sequence. SDLPoP: part of `land` (seg005).
    #[doc(alias = "land")]
    fn apply_fall_damage(&mut self) -> Sequence {
        match (self.active_char.fall_y, self.active_char.char_id) {
            (..HARD_FALL_SPEED, _) | (..FATAL_FALL_SPEED, CharId::Shadow) => self.apply_soft_landing(),
            (FATAL_FALL_SPEED.., _) | (_, CharId::Guard) => self.apply_fatal_landing(),
            _ if self.take_hp(1) => Sequence::Smash,
            _ => {
                self.guard_state.is_alerted = true;
                Sequence::LandHard
            }
        }
    }

    fn apply_soft_landing(&mut self) -> Sequence {
        self.guard_state.is_alerted |= self.active_char.char_id == CharId::Kid;
        self.active_char.is_sword_drawn |= !self.active_char.char_id.has_kid_controls();
        if self.active_char.is_sword_drawn { Sequence::LandEnGarde } else { Sequence::LandSoftly }
    }

    fn apply_fatal_landing(&mut self) -> Sequence {
        self.take_hp(HitPoints::FATAL_DAMAGE);
        Sequence::Smash
    }
}
