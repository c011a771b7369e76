//! A collision history in either format, with each slot assigned to its screen column.
//!
//! Columns are relative to the room of the latest scan, even if the kid has left that room since.

use popdiff_port::collision::{CollisionFlags, ColumnRange, Window};
use popdiff_port::geometry::COLUMN_COUNT;
use serde::Serialize;

use super::frame::FrameView;
use crate::compare::mapping::normalize_slot;
use crate::frame::Field;
use crate::frame::collision::{
    HistoryRowFields, SCAN_BOUNDS_FIELDS, WINDOW_INPUT_FIELDS, get_scanned_columns, get_slot_index,
    is_history_invalidated,
};

/// A row of slots in a collision history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum HistoryRow {
    Previous,
    Current,
    Above,
    Below,
}

impl HistoryRow {
    pub const ALL: [Self; 4] = [Self::Previous, Self::Current, Self::Above, Self::Below];

    pub fn get_name(self) -> &'static str {
        ["previous", "current", "above", "below"][self as usize]
    }

    fn get_fields(self) -> HistoryRowFields {
        match self {
            Self::Previous => HistoryRowFields::PREVIOUS,
            Self::Current => HistoryRowFields::CURRENT,
            Self::Above => HistoryRowFields::ABOVE,
            Self::Below => HistoryRowFields::BELOW,
        }
    }
}

/// The row and the screen column of a slot.
pub type SlotPosition = (HistoryRow, i32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlotView {
    pub column: i32,
    pub flags: CollisionFlags,
    /// If false, `flags` remains from an earlier scan or another room, and cannot produce a new overlap.
    pub is_valid: bool,
    /// `None` in a window history. Negative if the slot was not scanned.
    pub room_tag: Option<i8>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CollisionView {
    pub scanned_columns: ColumnRange,
    /// Indexed by [`HistoryRow`]. A row that the engine does not provide is empty.
    rows: [Vec<SlotView>; 4],
}

fn has_fields(view: &FrameView, fields: &[Field]) -> bool {
    fields.iter().all(|&field| view.fields.contains(field))
}

fn has_tagged_row(view: &FrameView, row: HistoryRow) -> bool {
    has_fields(view, &[row.get_fields().rooms, row.get_fields().flags])
}

impl CollisionView {
    /// Returns `None` unless `view` has the bounds and the previous and current rows of either format.
    pub fn from_frame(view: &FrameView) -> Option<Self> {
        if has_fields(view, &WINDOW_INPUT_FIELDS) {
            return Some(Self::from_window_history(view));
        }
        let has_rows = has_tagged_row(view, HistoryRow::Previous) && has_tagged_row(view, HistoryRow::Current);
        (has_rows && has_fields(view, &SCAN_BOUNDS_FIELDS)).then(|| Self::from_tagged_history(view))
    }

    fn from_tagged_history(view: &FrameView) -> Self {
        let state = &view.values.game;
        let columns = get_scanned_columns(state);
        // The ten slots are assigned to columns 0 to 9, shifted as far as is needed to cover the scan.
        let first_column = (i32::from(columns.right) + 1 - COLUMN_COUNT).max(0).min(columns.left.into());
        let rows = HistoryRow::ALL.map(|row| {
            let [tags, flags] =
                [row.get_fields().rooms, row.get_fields().flags].map(|field| field.get_bytes(view.values));
            let decode_slot = |column| {
                let index = get_slot_index(column);
                let tag = tags[index] as i8;
                let is_valid = tag >= 0 && (row != HistoryRow::Previous || tag == state.curr_row_coll_room[index]);
                SlotView { column, flags: CollisionFlags(flags[index]), is_valid, room_tag: Some(tag) }
            };
            (first_column..first_column + COLUMN_COUNT).filter(|_| has_tagged_row(view, row)).map(decode_slot).collect()
        });
        Self { scanned_columns: if is_history_invalidated(state) { ColumnRange::EMPTY } else { columns }, rows }
    }

    fn from_window_history(view: &FrameView) -> Self {
        let window = &view.values.window;
        let current_bounds = ColumnRange { left: window.window_left, right: window.window_right };
        let previous_bounds = ColumnRange { left: window.window_prev_left, right: window.window_prev_right };
        // A side exit shifts every row except the previous one. Undo that shift.
        let exit_shift = view.get_column_shift();
        let rows = HistoryRow::ALL.map(|row| {
            let field = row.get_fields().window_flags;
            let (bounds, shift) =
                if row == HistoryRow::Previous { (previous_bounds, 0) } else { (current_bounds, exit_shift) };
            let decode_slot = |(column, &flags)| SlotView {
                column: column - shift,
                flags: normalize_slot(flags),
                is_valid: bounds.contains(column),
                room_tag: None,
            };
            let slots = Window::COLUMNS.iter().zip(field.get_bytes(view.values));
            slots.filter(|_| view.fields.contains(field)).map(decode_slot).collect()
        });
        let [left, right] =
            [current_bounds.left, current_bounds.right].map(|column| column.saturating_sub(exit_shift as i8));
        Self { scanned_columns: ColumnRange { left, right }, rows }
    }

    pub fn get_slots(&self, row: HistoryRow) -> &[SlotView] {
        &self.rows[row as usize]
    }

    pub fn find_slot(&self, row: HistoryRow, column: i32) -> Option<SlotView> {
        self.get_slots(row).iter().copied().find(|slot| slot.column == column)
    }

    /// Returns the flags of a slot, or `None` if the slot is absent or invalid.
    pub fn get_valid_flags(&self, row: HistoryRow, column: i32) -> Option<CollisionFlags> {
        self.find_slot(row, column).filter(|slot| slot.is_valid).map(|slot| slot.flags)
    }

    /// Returns the edges in `column` that the kid overlaps in the current row and not in the previous row.
    pub fn get_new_edges(&self, column: i32) -> CollisionFlags {
        let [previous, current] =
            [HistoryRow::Previous, HistoryRow::Current].map(|row| self.get_valid_flags(row, column));
        previous
            .zip(current)
            .map_or(CollisionFlags::NONE, |(previous, current)| CollisionFlags(current.0 & !previous.0))
    }
}

/// Names the edges that are set in `flags`.
pub fn describe_edges(flags: CollisionFlags) -> &'static str {
    match (flags.intersects(CollisionFlags::LEFT_EDGE), flags.intersects(CollisionFlags::RIGHT_EDGE)) {
        (true, true) => "both edges",
        (true, false) => "left edge",
        (false, true) => "right edge",
        (false, false) => "no edge",
    }
}
