//! The slots in which two collision histories differ.

use popdiff_port::collision::{ColumnRange, Window};
use popdiff_port::geometry::COLUMN_COUNT;

use super::mapping::MappedHistory;
use super::signature::{Cause, Mismatch, PreviousSlot};
use super::slot_mask::{ALL_SLOTS, SlotMask, mask_columns};
use crate::frame::collision::{
    HistoryRowFields, SCAN_BOUNDS_FIELDS, SCAN_ROW_FIELD, get_scanned_columns, get_slot_index,
};
use crate::frame::{Field, FieldSet, Values};

/// One kind of difference, and the slots that have it.
#[derive(Clone, Copy, Debug)]
pub(super) struct SlotDifference {
    pub cause: Cause,
    pub mismatch: Mismatch,
    pub slots: SlotMask,
    /// Whether it is in the previous row. Otherwise the latest scan stored it, and the next scan reads it.
    pub is_in_previous_row: bool,
}

/// The differences between the histories of one frame.
#[derive(Default)]
pub(super) struct SlotDifferences(pub Vec<SlotDifference>);

/// `Missed` if `actual` has only fewer bits than `expected`, and `Invented` if only more.
fn compare_flags(expected: u8, actual: u8) -> Mismatch {
    match (expected & !actual, actual & !expected) {
        (1.., 0) => Mismatch::Missed,
        (0, 1..) => Mismatch::Invented,
        _ => Mismatch::Other,
    }
}

impl SlotDifferences {
    /// Replaces the contents. `fields` are those that differ, and `mapped` has the histories if the D-1 mapping is used.
    pub fn update(&mut self, fields: FieldSet, [expected, actual]: [&Values; 2], mapped: Option<&[MappedHistory; 2]>) {
        self.0.clear();
        if fields.contains(SCAN_ROW_FIELD) {
            self.add(Cause::Field(SCAN_ROW_FIELD), Mismatch::Other, ALL_SLOTS, false);
        }
        match mapped {
            Some(mapped) => self.add_window_differences(expected, actual, mapped),
            None => self.add_tagged_differences(fields, expected, actual),
        }
    }

    fn add(&mut self, cause: Cause, mismatch: Mismatch, slots: SlotMask, is_in_previous_row: bool) {
        match self.0.iter_mut().find(|known| (known.cause, known.mismatch) == (cause, mismatch)) {
            Some(known) => known.slots |= slots,
            None => self.0.push(SlotDifference { cause, mismatch, slots, is_in_previous_row }),
        }
    }

    /// Adds the first bound that differs. Returns the slots that only one side scanned.
    fn add_bounds(&mut self, expected: ColumnRange, actual: ColumnRange) -> SlotMask {
        let (expected_slots, actual_slots) = (mask_columns(expected.iter()), mask_columns(actual.iter()));
        let (field, is_wider) = match expected.left == actual.left {
            true => (SCAN_BOUNDS_FIELDS[1], actual.right > expected.right),
            false => (SCAN_BOUNDS_FIELDS[0], actual.left < expected.left && !actual.is_empty()),
        };
        if expected != actual {
            let slots = Some(expected_slots ^ actual_slots).filter(|&slots| slots != 0).unwrap_or(ALL_SLOTS);
            self.add(Cause::Field(field), if is_wider { Mismatch::Invented } else { Mismatch::Missed }, slots, false);
        }
        expected_slots ^ actual_slots
    }

    /// Adds a slot of the previous row, whose flags are `None` where it is invalid. A previous flag suppresses a bump.
    fn add_previous_slot(&mut self, slot: usize, expected: Option<u8>, actual: Option<u8>) {
        let (state, mismatch) = match (expected, actual) {
            (Some(_), None) => (PreviousSlot::Lost, Mismatch::Missed),
            (None, Some(_)) => (PreviousSlot::Stale, Mismatch::Invented),
            (Some(expected), Some(actual)) if actual & !expected != 0 => (PreviousSlot::Wrong, Mismatch::Missed),
            _ => (PreviousSlot::Wrong, Mismatch::Invented),
        };
        self.add(Cause::Bump(state), mismatch, 1 << slot, true);
    }

    fn add_window_differences(
        &mut self,
        reference: &Values,
        subject: &Values,
        [expected, actual]: &[MappedHistory; 2],
    ) {
        let unscanned_slots = expected.bounds.zip(actual.bounds).map_or_default(|(a, b)| self.add_bounds(a, b));
        let previous_bounds =
            ColumnRange { left: subject.window.window_prev_left, right: subject.window.window_prev_right };
        for column in get_scanned_columns(&reference.game).intersection(Window::COLUMNS).iter() {
            let (index, slot) = (Window::get_index(column), get_slot_index(column));
            if let Some((expected, actual)) = expected.current[index].zip(actual.current[index]).filter(|(a, b)| a != b)
            {
                let cause = Cause::Field(HistoryRowFields::CURRENT.flags);
                self.add(cause, compare_flags(expected.0, actual.0), 1 << slot, false);
            }
            if let Some((expected, actual)) =
                expected.previous[index].zip(actual.previous[index]).filter(|(a, b)| a != b)
                && unscanned_slots >> slot & 1 == 0
            {
                let is_valid = reference.game.prev_coll_room[slot] == reference.game.curr_row_coll_room[slot];
                self.add_previous_slot(
                    slot,
                    is_valid.then_some(expected.0),
                    previous_bounds.contains(column).then_some(actual.0),
                );
            }
        }
    }

    fn add_tagged_differences(&mut self, fields: FieldSet, expected: &Values, actual: &Values) {
        // A field that the subject lacks counts as equal.
        let get_bytes = |field: Field| {
            [expected, if fields.contains(field) { actual } else { expected }].map(|side| field.get_bytes(side))
        };
        let [left, right] = SCAN_BOUNDS_FIELDS.map(get_bytes);
        let [expected_bounds, actual_bounds] =
            [0, 1].map(|side| ColumnRange { left: left[side][0] as i8, right: right[side][0] as i8 });
        let unscanned_slots = self.add_bounds(expected_bounds, actual_bounds);

        for slot in 0..COLUMN_COUNT as usize {
            let get_slot = |field| get_bytes(field).map(|bytes| bytes[slot]);
            let stored_rows = [HistoryRowFields::CURRENT, HistoryRowFields::ABOVE, HistoryRowFields::BELOW];
            let mut stored_fields = stored_rows.into_iter().flat_map(|row| [(row.rooms, false), (row.flags, true)]);
            if let Some((field, has_flags)) = stored_fields.find(|&(field, _)| get_slot(field)[0] != get_slot(field)[1])
                && unscanned_slots >> slot & 1 == 0
            {
                let [expected, actual] = get_slot(field);
                let mismatch = if has_flags { compare_flags(expected, actual) } else { Mismatch::Other };
                self.add(Cause::Field(field), mismatch, 1 << slot, false);
            }

            let previous = HistoryRowFields::PREVIOUS;
            let [current_rooms, rooms, flags] =
                [HistoryRowFields::CURRENT.rooms, previous.rooms, previous.flags].map(get_slot);
            let [expected_flags, actual_flags] =
                [0, 1].map(|side| (rooms[side] == current_rooms[0] && rooms[side] as i8 >= 0).then_some(flags[side]));
            if unscanned_slots >> slot & 1 == 1 {
                continue;
            } else if expected_flags != actual_flags {
                self.add_previous_slot(slot, expected_flags, actual_flags);
            } else if rooms[0] != rooms[1] || flags[0] != flags[1] {
                let field = if rooms[0] != rooms[1] { previous.rooms } else { previous.flags };
                self.add(Cause::Field(field), Mismatch::Other, 1 << slot, true);
            }
        }
    }

    /// Returns the slots that differ in the previous row, or those that differ in what the latest scan stored.
    pub fn get_slots(&self, is_in_previous_row: bool) -> SlotMask {
        self.0.iter().filter(|it| it.is_in_previous_row == is_in_previous_row).fold(0, |slots, it| slots | it.slots)
    }
}
