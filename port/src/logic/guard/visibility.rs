//! The line of sight between the guard and the kid.

use crate::char_type::CharId;
use crate::geometry::{TILE_MID_X, TILE_WIDTH, get_column_at};
use crate::level::{LevelNumber, Tile};
use crate::logic::tile_access::TileRef;
use crate::rules::Fix;
use crate::state::{Visibility, World};

/// The lowest modifier of a gate that a guard walks under.
const MIN_PASSABLE_GATE_HEIGHT: u8 = 112;

impl World {
    /// Returns the kid's visibility to the guard. SDLPoP: `check_can_guard_see_kid` (seg003).
    #[inline]
    pub(crate) fn check_can_guard_see_kid(&mut self) -> Visibility {
        let (kid, guard) = (&self.prince, &self.guard);
        if !guard.is_present() || (kid.room, kid.row) != (guard.room, guard.row) {
            return Visibility::Hidden;
        }
        let is_hostile = match guard.char_id {
            CharId::Mouse => false,
            CharId::Shadow => self.is_on_level(LevelNumber::SHADOW),
            _ => true,
        };
        if is_hostile && kid.is_alive() && guard.is_alive() && !kid.frame.is_hidden_from_guard() {
            self.scan_line_of_sight()
        } else {
            Visibility::Hidden
        }
    }

    /// Returns the visibility across the tiles between the two chars.
    /// SDLPoP: part of `check_can_guard_see_kid` (seg003).
    #[doc(alias = "check_can_guard_see_kid")]
    fn scan_line_of_sight(&mut self) -> Visibility {
        let ignores_doortops = self.is_fix_enabled(Fix::DoortopDisablingGuard);
        let hang_offset = if ignores_doortops && self.prince.action.is_hanging() { TILE_WIDTH } else { 0 };
        let kid_x = self.get_column_x(self.prince.col.into()) + TILE_MID_X + hang_offset;
        let guard_x = self.get_column_x(self.guard.col.into()) + TILE_MID_X;
        let (mut left, mut right) = (kid_x.min(guard_x), kid_x.max(guard_x));

        // A chomper is at the left end of its tile and a gate at the right, so these are not between the chars.
        if self.get_tile_in_kid_row(left).tile == Tile::Chomper {
            left += TILE_WIDTH;
        }
        let last_tile = self.get_tile_in_kid_row(right).tile;
        if last_tile == Tile::Gate || ignores_doortops && last_tile.is_doortop() {
            right -= TILE_WIDTH;
        }

        let mut visibility = Visibility::Clear;
        while left <= right {
            let tile_ref = self.get_tile_in_kid_row(left);
            left += TILE_WIDTH;
            match tile_ref.tile {
                Tile::Wall | Tile::Tapestry | Tile::TapestryTop => return Visibility::Hidden,
                Tile::Gate if self.read_modifier(tile_ref.storage) < MIN_PASSABLE_GATE_HEIGHT => {
                    visibility = Visibility::Obstructed
                }
                Tile::Loose | Tile::Chomper => visibility = Visibility::Obstructed,
                tile if !tile.has_floor() => visibility = Visibility::Obstructed,
                _ => {}
            }
        }
        visibility
    }

    /// Returns the tile at `x` in the kid's row. SDLPoP: `get_tile_at_kid` (seg003).
    #[doc(alias = "get_tile_at_kid")]
    #[inline(always)]
    fn get_tile_in_kid_row(&mut self, x: i32) -> TileRef {
        self.get_tile(self.prince.room, get_column_at(x), self.prince.row.into())
    }
}
