//! The terms of a condition that are not fields.

use popdiff_port::collision::Window;
use popdiff_port::{Side, Tile};
use sdlpop_sys::State;

use crate::compare::{Cause, Divergence, Mismatch, PreviousSlot, ScanError};
use crate::frame::FieldSet;
use crate::frame::collision::{get_scanned_columns, get_slot_index};

/// A term that is computed from a divergence.
#[derive(Debug)]
pub struct DerivedValue {
    pub name: &'static str,
    pub description: &'static str,
    /// Lists the names that stand for its values. There are none for a number.
    pub(super) list_values: fn() -> Vec<(String, i64)>,
    /// `None` means that the term has no value for this divergence.
    evaluate: fn(&Divergence) -> Option<i64>,
}

impl DerivedValue {
    pub fn get_value(&self, divergence: &Divergence) -> Option<i64> {
        (self.evaluate)(divergence)
    }

    /// Returns `None` if the term is a number or has no value.
    pub fn get_value_name(&self, divergence: &Divergence) -> Option<String> {
        let value = self.get_value(divergence)?;
        (self.list_values)().into_iter().find(|&(_, named_value)| named_value == value).map(|(name, _)| name)
    }
}

const EXIT_SIDES: [Side; 4] = [Side::Left, Side::Right, Side::Up, Side::Down];
const ANSWER_CAUSES: [Cause; 3] = [Cause::Bump(PreviousSlot::Unknown), Cause::GatePush, Cause::Chomper];

pub const DERIVED_VALUES: &[DerivedValue] = &[
    DerivedValue {
        name: "cause",
        description: "bump, gate_push, chomper, or the name of the first wrong field",
        list_values: || number_names(list_cause_names()),
        evaluate: |it| {
            list_cause_names().position(|name| name == it.signature.cause.get_name()).map(|index| index as i64)
        },
    },
    DerivedValue {
        name: "mismatch",
        description: "missed, invented or other",
        list_values: || number_names(Mismatch::NAMES),
        evaluate: |it| Some(it.signature.mismatch as i64),
    },
    DerivedValue {
        name: "previous_slot",
        description: "for a bump, the subject's previous flags: lost, stale, wrong, equal or unknown",
        list_values: || number_names(PreviousSlot::NAMES),
        evaluate: |it| if let Cause::Bump(slot) = it.signature.cause { Some(slot as i64) } else { None },
    },
    DerivedValue {
        name: "scan_error",
        description: "an off-by-one error of an uncompared scan that would explain it, such as invented_overlap",
        list_values: || number_names(ScanError::NAMES),
        evaluate: |it| it.signature.scan_error.map(|error| error as i64),
    },
    DerivedValue {
        name: "last_exit",
        description: "the room exit since the scan before the latest: none, left, right, up or down",
        list_values: || number_names(["none", "left", "right", "up", "down"]),
        evaluate: |it| {
            Some(
                EXIT_SIDES
                    .iter()
                    .position(|&side| it.context.last_exit == Some(side))
                    .map_or(0, |index| index as i64 + 1),
            )
        },
    },
    DerivedValue {
        name: "is_link_one_way",
        description: "whether the room that last_exit entered has no link back: true or false",
        list_values: list_booleans,
        evaluate: |it| Some(it.context.is_link_one_way.into()),
    },
    DerivedValue {
        name: "row_change",
        description: "the change of row between the latest two scans: up (-1), none (0) or down (1)",
        list_values: || [("up", -1), ("none", 0), ("down", 1)].map(|(name, value)| (name.to_owned(), value)).into(),
        evaluate: |it| Some(it.context.row_change.into()),
    },
    DerivedValue {
        name: "is_restart",
        description: "whether the history was invalidated since the scan before the latest: true or false",
        list_values: list_booleans,
        evaluate: |it| Some(it.context.is_restart.into()),
    },
    DerivedValue {
        name: "bump_tile",
        description: "the tile that is newly overlapped, such as wall, gate or tapestry_top, or none",
        list_values: || {
            let tiles = Tile::ALL.map(|tile| (tile.get_name().replace(' ', "_"), tile as i64));
            [("none".to_owned(), -1)].into_iter().chain(tiles).collect()
        },
        evaluate: |it| Some(it.bump_tile.map_or(-1, |tile| tile as i64)),
    },
    DerivedValue {
        name: "bump_column",
        description: "the screen column in which SDLPoP found a new overlap",
        list_values: Vec::new,
        evaluate: get_bump_column,
    },
    DerivedValue {
        name: "widest_scan",
        description: "the column count of the wider of SDLPoP's latest two scans",
        list_values: Vec::new,
        evaluate: get_widest_scan,
    },
];

fn number_names(names: impl IntoIterator<Item = &'static str>) -> Vec<(String, i64)> {
    names.into_iter().map(str::to_owned).zip(0..).collect()
}

fn list_booleans() -> Vec<(String, i64)> {
    number_names(["false", "true"])
}

fn list_cause_names() -> impl Iterator<Item = &'static str> {
    ANSWER_CAUSES.into_iter().chain(FieldSet::ALL.iter().map(Cause::Field)).map(Cause::get_name)
}

/// Returns the reference's state at the divergence, and one tick earlier.
fn get_reference_states(divergence: &Divergence) -> Option<[&State; 2]> {
    Some([&divergence.reference.as_ref()?.values.game, &divergence.before.as_ref()?.game])
}

/// Returns the screen column in which SDLPoP found a new overlap. If the previous frame filled that slot from a column
/// left of the window, returns that column.
fn get_bump_column(divergence: &Divergence) -> Option<i64> {
    let [current, previous] = get_reference_states(divergence)?;
    let slot = [current.bump_col_left_of_wall, current.bump_col_right_of_wall].into_iter().find(|&slot| slot >= 0)?;
    let find_column = |state| get_scanned_columns(state).iter().find(|&column| get_slot_index(column) == slot as usize);
    let previous_column = find_column(previous).filter(|&column| column < Window::COLUMNS.left.into());
    previous_column.or(find_column(current)).map(i64::from)
}

/// Returns the column count of the wider of the latest two scans.
fn get_widest_scan(divergence: &Divergence) -> Option<i64> {
    get_reference_states(divergence)?.into_iter().map(|state| get_scanned_columns(state).iter().len() as i64).max()
}
