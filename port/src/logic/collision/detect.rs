//! The active char's collision box, and the kid's scan for wall edges.

use crate::collision::{CollisionBox, ColumnRange, Contact, History, Scan, ScanRow, get_slot_index};
use crate::geometry::{COLUMN_COUNT, TILE_MID_X, get_column_at, get_column_x};
use crate::state::World;

/// The last column that is ever scanned.
const LAST_COLUMN: i32 = 11;

impl World {
    /// Loads the active char's frame and computes its collision box.
    /// SDLPoP: `set_char_collision` (seg006), `load_frame_to_obj` (seg008).
    #[doc(alias = "load_frame_to_obj")]
    #[inline(always)]
    pub(crate) fn set_char_collision(&mut self) {
        self.load_frame();
        self.collision_box = match self.rules.sprite_sizes {
            None => CollisionBox::new(&self.active_char, self.frame_info),
            Some(sizes) => CollisionBox::new(&self.active_char, &self.frame_info.with_sprite_sizes(sizes)),
        };
    }

    /// Scans the rows around the kid into `history`, and returns the newly overlapped edges.
    /// SDLPoP: `check_collisions` (seg004).
    #[inline(never)]
    pub(crate) fn check_collisions(&mut self, history: &mut impl History) -> Contact {
        let (room, row) = (self.active_char.room, self.active_char.row);
        let columns = ColumnRange {
            left: (get_column_at(self.collision_box.collision_left) - 1) as i8,
            right: (get_column_at(self.collision_box.collision_right) + 2).min(LAST_COLUMN) as i8,
        };
        let first_x = self.unwrap_table_entry(get_column_x(columns.left.into())) + TILE_MID_X;
        if self.has_out_of_range_links {
            self.check_scan_bounds(columns);
        }
        let level_edge_tile = self.rules.level_edge_hit_tile;
        history.record(&Scan {
            level: &self.level,
            level_edge_tile,
            room,
            row,
            collision_box: &self.collision_box,
            columns,
            first_x,
        })
    }

    /// Records an undefined read if a scan of `columns` reads outside the level.
    #[cold]
    fn check_scan_bounds(&mut self, columns: ColumnRange) {
        for row in ScanRow::ALL {
            let mut col = i32::from(columns.left);
            while columns.contains(col) {
                // Within one room, the last column has the highest offset.
                col = (col + COLUMN_COUNT - 1 - get_slot_index(col as i8) as i32).min(columns.right.into());
                self.get_tile(self.active_char.room, col, i32::from(self.active_char.row) + row.get_offset());
                col += 1;
            }
        }
    }
}
