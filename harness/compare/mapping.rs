//! The D-1 mapping: compares SDLPoP's ten tagged slots with a window of fourteen untagged slots.
//!
//! Both are converted to what a frame reads: the current and the previous flags by screen column, over the columns
//! from −2 to 11 that SDLPoP scanned. An invalid previous slot reads as "both edges overlap".

use popdiff_port::collision::simd::{Lanes, get_column_mask, to_screen_lanes};
use popdiff_port::collision::{CollisionFlags, ColumnRange, Window};
use popdiff_port::geometry::COLUMN_COUNT;
use sdlpop_sys::State;

use crate::frame::collision::{
    HistoryRowFields, MAPPED_FIELDS, SCAN_BOUNDS_FIELDS, SCAN_ROW_FIELD, get_scanned_columns, get_slot_index,
    has_exited_room,
};
use crate::frame::{Field, FieldGroup, FieldSet, Values};

const FLAGS: [Field; 2] = [HistoryRowFields::CURRENT.flags, HistoryRowFields::PREVIOUS.flags];
const ROOMS: [Field; 2] = [HistoryRowFields::CURRENT.rooms, HistoryRowFields::PREVIOUS.rooms];
const WINDOW_FLAGS: [Field; 2] = [HistoryRowFields::CURRENT.window_flags, HistoryRowFields::PREVIOUS.window_flags];
const CONTACT: [Field; 2] =
    [Field::from_static_name("bump_col_left_of_wall"), Field::from_static_name("bump_col_right_of_wall")];
/// The first and the last field of SDLPoP's history in [`Values`].
const HISTORY: [Field; 2] = [SCAN_BOUNDS_FIELDS[0], SCAN_ROW_FIELD];

/// The converted history of one side. A slot is `None` if it is not compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MappedHistory {
    /// The columns of the latest scan. `None` if a room exit followed that scan.
    pub bounds: Option<ColumnRange>,
    /// Indexed by [`Window::get_index`].
    pub current: [Option<CollisionFlags>; Window::SLOT_COUNT],
    pub previous: [Option<CollisionFlags>; Window::SLOT_COUNT],
}

/// The state of the mapping during one run.
#[derive(Clone, Copy, Hash)]
pub(super) struct Mapping {
    has_contact: bool,
    /// Whether a room exit followed the latest scan. The subject may have shifted its current row, which is then
    /// compared after the next scan, as the previous row.
    has_pending_exit: bool,
    /// The first column of the scan before the latest.
    previous_left: i8,
}

/// Loads the slots of `field`. The remaining lanes hold the bytes that follow it in `values`.
#[inline(always)]
fn load_slots(field: Field, values: &Values) -> Lanes {
    bytemuck::pod_read_unaligned(&bytemuck::bytes_of(values)[field.get_byte_range().start..][..size_of::<Lanes>()])
}

/// Converts flags to SDLPoP's nibbles. A subject may store the two edges as the bits 1 and 2.
#[inline(always)]
fn normalize_flags(flags: Lanes) -> Lanes {
    let [left, right] = [CollisionFlags::LEFT_EDGE, CollisionFlags::RIGHT_EDGE].map(CollisionFlags::to_lanes);
    let is_two = |bits: Lanes| bits.simd_eq(Lanes::splat(2));
    let lacks_left = (flags & left).simd_eq(Lanes::ZERO) | is_two(flags);
    let lacks_right = (flags & right).simd_eq(Lanes::ZERO) & !is_two(flags & !Lanes::ONE);
    left & !lacks_left | right & !lacks_right
}

/// As [`normalize_flags`], for one slot.
pub(crate) fn normalize_slot(flags: u8) -> CollisionFlags {
    CollisionFlags(normalize_flags(CollisionFlags(flags).to_lanes()).as_array()[0] as u8)
}

impl Mapping {
    pub fn new(subject: FieldSet) -> Self {
        Self {
            has_contact: CONTACT.iter().all(|&field| subject.contains(field)),
            has_pending_exit: true,
            previous_left: 0,
        }
    }

    pub fn get_fields(&self) -> FieldSet {
        if self.has_contact { MAPPED_FIELDS } else { FieldSet::from_group(FieldGroup::Tagged) }
    }

    #[inline]
    pub fn find_differences(&mut self, previous: Option<&Values>, reference: &Values, subject: &Values) -> FieldSet {
        if let Some(previous) = previous {
            let history = HISTORY[0].get_byte_range().start..HISTORY[1].get_byte_range().end;
            if bytemuck::bytes_of(previous)[history.clone()] != bytemuck::bytes_of(reference)[history] {
                (self.previous_left, self.has_pending_exit) = (previous.game.left_checked_col, false);
            }
            // In a self-linked room, a bump can shift `Kid.x` by one room width and cause an exit that restores it.
            // `Kid.room` and `Kid.x` then show no exit; the subject's bounds move by 10.
            let bounds = ColumnRange { left: subject.window.window_left, right: subject.window.window_right };
            let expected = get_scanned_columns(&reference.game);
            let is_shifted = i32::from(bounds.left) - i32::from(expected.left) == COLUMN_COUNT
                || i32::from(expected.right) - i32::from(bounds.right) == COLUMN_COUNT;
            self.has_pending_exit |=
                is_shifted && !bounds.is_empty() || has_exited_room(&previous.game, &reference.game);
        }

        let HistoryPair { rows, bounds } = self.convert(reference, subject);
        let (mut fields, [expected, actual]) = (FieldSet::EMPTY, bounds.unwrap_or_default());
        let differences = [
            rows[0].has_difference(),
            rows[1].has_difference(),
            expected.left != actual.left,
            expected.right != actual.right,
        ];
        if differences != [false; 4] {
            let differing =
                FLAGS.into_iter().chain(SCAN_BOUNDS_FIELDS).zip(differences).filter(|&(_, differs)| differs);
            fields = differing.map(|(field, _)| field).collect();
        }
        let get_contact = |values: &Values| [values.game.bump_col_left_of_wall, values.game.bump_col_right_of_wall];
        if self.has_contact && get_contact(reference) != get_contact(subject) {
            for ((field, expected), actual) in CONTACT.into_iter().zip(get_contact(reference)).zip(get_contact(subject))
            {
                if expected != actual && !self.is_beyond_window(&reference.game, expected) {
                    fields.insert(field);
                }
            }
        }
        fields
    }

    /// Records an exit after the latest scan that the frames do not show, and returns the fields that it excludes.
    pub fn add_exit(&mut self) -> FieldSet {
        self.has_pending_exit = true;
        [FLAGS[0]].into_iter().chain(SCAN_BOUNDS_FIELDS).collect()
    }

    /// Whether one of SDLPoP's latest two scans filled `slot` from a column left of the window.
    fn is_beyond_window(&self, state: &State, slot: i8) -> bool {
        let left = state.left_checked_col.min(self.previous_left);
        mask_slots_left_of_window(left).as_array().get(slot as usize).is_some_and(|&lane| lane != 0)
    }

    #[inline(always)]
    fn convert(&self, reference: &Values, subject: &Values) -> HistoryPair {
        let (state, window) = (&reference.game, &subject.window);
        let bounds = ColumnRange { left: window.window_left, right: window.window_right };
        let previous_bounds = ColumnRange { left: window.window_prev_left, right: window.window_prev_right };
        let columns = get_scanned_columns(state).intersection(Window::COLUMNS);
        let rooms = to_screen_lanes(load_slots(ROOMS[0], reference));
        let valid = get_column_mask(columns) & !rooms.is_negative();
        let unshifted = if self.has_pending_exit { Lanes::ZERO } else { valid };
        let current = RowPair {
            compared: unshifted,
            expected: to_screen_lanes(load_slots(FLAGS[0], reference)),
            actual: normalize_flags(load_slots(WINDOW_FLAGS[0], subject)),
            missing: !get_column_mask(bounds),
        };

        let is_same_room = to_screen_lanes(load_slots(ROOMS[1], reference)).simd_eq(rooms);
        let previous = RowPair {
            compared: valid & !(is_same_room & to_screen_lanes(mask_slots_left_of_window(self.previous_left))),
            expected: is_same_room
                .select(to_screen_lanes(load_slots(FLAGS[1], reference)), CollisionFlags::BOTH.to_lanes()),
            actual: get_column_mask(previous_bounds)
                .select(normalize_flags(load_slots(WINDOW_FLAGS[1], subject)), CollisionFlags::BOTH.to_lanes()),
            missing: Lanes::ZERO,
        };
        HistoryPair { rows: [current, previous], bounds: unshifted.any().then_some([columns, bounds]) }
    }

    /// Returns the converted histories of the reference and the subject, for a report.
    pub fn map_histories(&self, reference: &Values, subject: &Values) -> [MappedHistory; 2] {
        let HistoryPair { rows, bounds } = self.convert(reference, subject);
        let [current, previous] = rows.map(|row| row.split_sides());
        [0, 1].map(|side| MappedHistory {
            bounds: bounds.map(|it| it[side]),
            current: current[side],
            previous: previous[side],
        })
    }
}

/// Returns a mask of the slots that a scan from column `left` fills from columns left of the window.
#[inline]
fn mask_slots_left_of_window(left: i8) -> Lanes {
    let mut slots = Lanes::ZERO;
    for column in left..Window::COLUMNS.left {
        std::hint::cold_path();
        slots.as_mut_array()[get_slot_index(column.into())] = -1;
    }
    slots
}

/// Both converted histories, as SIMD lanes.
struct HistoryPair {
    /// The current row and the previous one.
    rows: [RowPair; 2],
    /// The expected and the actual bounds, if they can be compared.
    bounds: Option<[ColumnRange; 2]>,
}

struct RowPair {
    compared: Lanes,
    expected: Lanes,
    actual: Lanes,
    /// The columns outside the subject's bounds.
    missing: Lanes,
}

impl RowPair {
    #[inline]
    fn has_difference(&self) -> bool {
        (self.compared & (self.missing | !self.expected.simd_eq(self.actual))).any()
    }

    fn split_sides(&self) -> [[Option<CollisionFlags>; Window::SLOT_COUNT]; 2] {
        [(self.expected, self.compared), (self.actual, self.compared & !self.missing)].map(|(flags, mask)| {
            std::array::from_fn(|lane| {
                (mask.as_array()[lane] != 0).then(|| CollisionFlags(flags.as_array()[lane] as u8))
            })
        })
    }
}
