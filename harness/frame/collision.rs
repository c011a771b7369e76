//! The collision fields of a frame: their groups, SDLPoP's slot order, and room exits.

use anyhow::{Result, ensure};
use popdiff_port::Side;
use popdiff_port::collision::ColumnRange;
use popdiff_port::geometry::{COLUMN_COUNT, ROOM_WIDTH, get_column_at};
use sdlpop_sys::State;

use super::{Field, FieldGroup, FieldSet};

/// The fields that store one row of a collision history.
#[derive(Clone, Copy, Debug)]
pub struct HistoryRowFields {
    /// The room tags of SDLPoP's slots.
    pub rooms: Field,
    /// The flags of SDLPoP's slots.
    pub flags: Field,
    /// The flags of a window history's slots.
    pub window_flags: Field,
}

impl HistoryRowFields {
    pub const PREVIOUS: Self = Self::new("prev_coll_room", "prev_coll_flags", "window_prev_flags");
    pub const CURRENT: Self = Self::new("curr_row_coll_room", "curr_row_coll_flags", "window_curr_flags");
    pub const ABOVE: Self = Self::new("above_row_coll_room", "above_row_coll_flags", "window_above_flags");
    pub const BELOW: Self = Self::new("below_row_coll_room", "below_row_coll_flags", "window_below_flags");

    const fn new(rooms: &str, flags: &str, window_flags: &str) -> Self {
        Self {
            rooms: Field::from_static_name(rooms),
            flags: Field::from_static_name(flags),
            window_flags: Field::from_static_name(window_flags),
        }
    }
}

/// The first and the last column of SDLPoP's latest scan.
pub const SCAN_BOUNDS_FIELDS: [Field; 2] =
    [Field::from_static_name("left_checked_col"), Field::from_static_name("right_checked_col")];

/// The kid's row in the latest scan.
pub const SCAN_ROW_FIELD: Field = Field::from_static_name("prev_collision_row");

/// The fields of a window history that the D-1 mapping reads.
pub const WINDOW_INPUT_FIELDS: [Field; 6] = [
    Field::from_static_name("window_left"),
    Field::from_static_name("window_right"),
    Field::from_static_name("window_prev_left"),
    Field::from_static_name("window_prev_right"),
    HistoryRowFields::PREVIOUS.window_flags,
    HistoryRowFields::CURRENT.window_flags,
];

/// SDLPoP's fields that the D-1 mapping compares.
pub const MAPPED_FIELDS: FieldSet =
    FieldSet::from_group(FieldGroup::Tagged).union(FieldSet::from_group(FieldGroup::Contact));

/// Checks that a subject with `fields` can be compared.
pub fn validate_fields(fields: FieldSet) -> Result<()> {
    ensure!(!fields.is_empty(), "the subject has no field to compare");
    let missing = FieldSet::from_iter(WINDOW_INPUT_FIELDS).difference(fields);
    ensure!(
        missing.is_empty() || fields.intersection(FieldSet::from_group(FieldGroup::Window)).is_empty(),
        "incomplete window history: missing fields {}",
        missing.list_names().join(", ")
    );
    Ok(())
}

/// Returns the index of SDLPoP's slot for the screen column `column`.
#[inline]
pub fn get_slot_index(column: i32) -> usize {
    column.rem_euclid(COLUMN_COUNT) as usize
}

/// Returns the columns of SDLPoP's latest scan.
pub fn get_scanned_columns(state: &State) -> ColumnRange {
    ColumnRange { left: state.left_checked_col, right: state.right_checked_col }
}

/// Whether SDLPoP's history was invalidated after its latest scan, so that no slot of the current row has a room tag.
pub fn is_history_invalidated(state: &State) -> bool {
    state.curr_row_coll_room.iter().all(|&tag| tag < 0)
}

/// The smallest change of `Kid.x` or `Kid.y` between two frames that ordinary movement cannot cause.
const MIN_EXIT_DISTANCE: u8 = 100;
/// The largest movement in x that can accompany the shift of one room width at a side exit.
const MAX_STEP_X: i32 = 20;
/// The maximum of `Kid.fall_y`.
const MAX_FALL_SPEED: u8 = 33;

/// Whether the kid left a room between two consecutive frames. In a self-linked room only the position changes.
pub fn has_exited_room(previous: &State, current: &State) -> bool {
    let (old, new) = (previous.Kid, current.Kid);
    old.room != new.room || old.x.abs_diff(new.x) >= MIN_EXIT_DISTANCE || old.y.abs_diff(new.y) >= MIN_EXIT_DISTANCE
}

/// Whether the kid stays in one room, and `Kid.y` grows by at most the fall speed, modulo 256. [`has_exited_room`]
/// mistakes such a fall for an exit if it starts above the screen, where `Kid.y` wraps around.
pub fn is_fall_within_room(previous: &State, current: &State) -> bool {
    let (old, new) = (previous.Kid, current.Kid);
    old.room == new.room && old.x.abs_diff(new.x) < MIN_EXIT_DISTANCE && new.y.wrapping_sub(old.y) <= MAX_FALL_SPEED
}

/// Returns `Kid.x` of `current` without the shift of a side exit between the two frames.
pub fn get_x_before_exit(previous: &State, current: &State) -> u8 {
    match (previous.Kid.x, current.Kid.x) {
        (old_x, new_x) if old_x.abs_diff(new_x) < MIN_EXIT_DISTANCE => new_x,
        (old_x, new_x) if new_x > old_x => new_x.wrapping_sub(ROOM_WIDTH as u8),
        (_, new_x) => new_x.wrapping_add(ROOM_WIDTH as u8),
    }
}

/// Returns the side through which the kid left a room between two consecutive frames. A vertical exit is detected
/// only if the frames have `Kid.room` (`has_room_field`) and it changes.
pub fn detect_room_exit(previous: &State, current: &State, has_room_field: bool) -> Option<Side> {
    let (old, new) = (previous.Kid, current.Kid);
    match i32::from(new.x) - i32::from(old.x) {
        delta_x if (delta_x - ROOM_WIDTH).abs() <= MAX_STEP_X => Some(Side::Left),
        delta_x if (delta_x + ROOM_WIDTH).abs() <= MAX_STEP_X => Some(Side::Right),
        _ if !has_room_field || old.room == new.room => None,
        // After an exit up, the kid is in the lower half of the new room.
        _ if new.y > 128 => Some(Side::Up),
        _ => Some(Side::Down),
    }
}

/// Returns the side through which the kid left the room of SDLPoP's latest scan. It needs only one frame, because it
/// compares the kid's position with the scanned columns and row.
pub fn detect_exit_since_scan(state: &State) -> Option<Side> {
    let column_offset = get_column_at(state.Kid.x.into()) - i32::from(state.left_checked_col);
    match (column_offset, i32::from(state.Kid.curr_row) - i32::from(state.prev_collision_row)) {
        _ if is_history_invalidated(state) => None,
        (8.., _) => Some(Side::Left),
        (..-4, _) => Some(Side::Right),
        (_, 2..) => Some(Side::Up),
        (_, ..-1) => Some(Side::Down),
        _ => None,
    }
}
