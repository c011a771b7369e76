//! `popdiff_history`: a subject that implements only the collision history, and runs inside the port.

use std::cell::Cell;
use std::ops::RangeInclusive;

use anyhow::{Result, bail, ensure};
use popdiff_port::collision::{
    ColumnRange, ColumnResult, Contact, History, Scan, ScanRow, Slot, Tagged, TaggedRow, Window,
};
use popdiff_port::geometry::COLUMN_COUNT;
use popdiff_port::{Level, RoomId, Side};

use super::abi;
use crate::frame::collision::{SCAN_ROW_FIELD, get_slot_index};
use crate::frame::{FieldGroup, FieldSet};

/// The fields that the subject may provide. The port provides all others.
pub const HISTORY_FIELDS: FieldSet = FieldSet::from_group(FieldGroup::Tagged)
    .union(FieldSet::from_group(FieldGroup::Window))
    .union(FieldSet::from_field(SCAN_ROW_FIELD));
/// The screen columns in which the kid can overlap a chomper.
const CHOMPER_COLUMNS: RangeInclusive<i8> = -4..=11;

/// The functions of `struct popdiff_history`. One that the subject does not have does nothing.
pub trait HistoryCalls {
    fn reset(&self);
    fn invalidate(&self);
    fn shift(&self, columns: i8);
    /// `level` is what `scan.level` points to. Returns the members of `struct popdiff_contact`.
    fn record(&self, scan: &abi::Scan, level: &Level) -> [i8; 2];
    fn is_wedged(&self, col: i8) -> bool;
    fn is_straddled(&self, col: i8) -> bool;
    /// `level` is what `saved.level` points to.
    fn adopt(&self, saved: &abi::Saved, level: &Level);
}

/// What a subject declares about its history.
#[derive(Clone, Copy)]
pub struct HistoryDeclaration {
    pub at_side_exit: [u8; 2],
    pub at_vertical_exit: [u8; 2],
    /// Whether it has each of [`HistoryDeclaration::FUNCTION_NAMES`].
    pub has_function: [bool; 7],
    /// The fields of its variables.
    pub fields: FieldSet,
}

impl HistoryDeclaration {
    /// The functions in the order of `struct popdiff_history`.
    pub const FUNCTION_NAMES: [&str; 7] =
        ["reset", "invalidate", "shift", "record", "is_wedged", "is_straddled", "adopt"];

    pub fn validate(&self) -> Result<()> {
        let exit_calls = [self.at_side_exit, self.at_vertical_exit].concat();
        ensure!(
            exit_calls.iter().all(|&call| call <= abi::CALL_SHIFT),
            "the calls at an exit must be `POPDIFF_CALL_` values"
        );
        let is_required = |name| name != "adopt" && (name != "shift" || exit_calls.contains(&abi::CALL_SHIFT));
        let mut functions = Self::FUNCTION_NAMES.into_iter().zip(self.has_function);
        if let Some((name, _)) = functions.find(|&(name, is_present)| !is_present && is_required(name)) {
            bail!("`popdiff_history` has no `{name}`");
        }
        let invalid_names = self.fields.difference(HISTORY_FIELDS).list_names();
        ensure!(
            invalid_names.is_empty(),
            "a history cannot have {}, which the port provides",
            invalid_names.join(", ")
        );
        Ok(())
    }

    /// Returns the fields of the port with this history.
    pub fn get_game_fields(&self) -> FieldSet {
        FieldSet::ALL.difference(HISTORY_FIELDS).union(self.fields)
    }

    /// Adds `saves` to the feature names `lacks`, unless the history has `adopt`.
    pub fn complete_lacks(&self, lacks: &str) -> String {
        let [.., has_adopt] = self.has_function;
        if has_adopt { lacks.to_owned() } else { format!("saves {lacks}") }
    }
}

/// The port's interface to a subject's history. The subject uses screen columns, so `last_scan` keeps what is needed to
/// find the room of a column.
#[derive(Clone)]
pub struct PluginHistory<C> {
    pub calls: C,
    at_side_exit: [u8; 2],
    at_vertical_exit: [u8; 2],
    last_scan: LastScan,
    /// The latest answers of `is_straddled`, with one bit for each of `CHOMPER_COLUMNS`.
    straddled_columns: Cell<u16>,
}

#[derive(Clone, Copy, Default)]
struct LastScan {
    room: RoomId,
    row: i8,
    columns: ColumnRange,
    /// The column offset of the room exits since the scan.
    exit_offset: i32,
}

impl<C> PluginHistory<C> {
    pub fn new(calls: C, HistoryDeclaration { at_side_exit, at_vertical_exit, .. }: HistoryDeclaration) -> Self {
        Self { calls, at_side_exit, at_vertical_exit, last_scan: LastScan::default(), straddled_columns: Cell::new(0) }
    }

    fn list_straddled_columns(&self) -> impl Iterator<Item = i32> {
        let mut mask = self.straddled_columns.get();
        std::iter::from_fn(move || {
            let index = mask.lowest_one()?;
            mask &= mask - 1;
            Some(i32::from(*CHOMPER_COLUMNS.start()) + index as i32)
        })
    }
}

impl<C: HistoryCalls> History for PluginHistory<C> {
    fn invalidate(&mut self) {
        self.calls.invalidate();
    }

    fn exit(&mut self, side: Side) {
        let (exit_calls, columns) = match side {
            Side::Left => (self.at_side_exit, COLUMN_COUNT),
            Side::Right => (self.at_side_exit, -COLUMN_COUNT),
            Side::Up | Side::Down => (self.at_vertical_exit, 0),
        };
        self.last_scan.exit_offset += columns;
        for call in exit_calls {
            match call {
                abi::CALL_INVALIDATE => self.calls.invalidate(),
                abi::CALL_SHIFT => self.calls.shift(columns as i8),
                _ => {}
            }
        }
    }

    fn record(&mut self, scan: &Scan) -> Contact {
        let Scan { level, room, row, columns: ColumnRange { left, right }, collision_box: body, .. } = *scan;
        let columns = ColumnRange { left, right: right.min(*CHOMPER_COLUMNS.end()) };
        let mut argument = abi::Scan {
            level: level.as_bytes().as_ptr(),
            room: room.0,
            row,
            left,
            right: columns.right,
            flags: [[0; _]; _],
            rooms: [[0; _]; _],
            tiles: [[0; _]; _],
            first_x: scan.first_x as _,
            body_left: body.collision_left as _,
            body_right: body.collision_right as _,
        };
        scan.for_each_column(columns, |ColumnResult { col, rooms, flags, .. }| {
            let index = (col - i32::from(left)) as usize;
            for row in ScanRow::ALL {
                let position = level.resolve_position(scan.room, col, i32::from(scan.row) + row.get_offset());
                let tile = if position.room == RoomId::NONE { scan.level_edge_tile } else { level.get_tile(position) };
                let row = row as usize;
                (argument.flags[row][index], argument.rooms[row][index]) = (flags[row].0, rooms[row].0);
                argument.tiles[row][index] = tile as u8;
            }
        });
        self.last_scan = LastScan { room, row, columns, exit_offset: 0 };

        let edges = self.calls.record(&argument, level);
        let get_slot =
            |col: i8| (col != abi::NO_COLUMN).then(|| level.resolve_position(room, col.into(), row.into()).into());
        Contact { left_edge: get_slot(edges[0]), right_edge: get_slot(edges[1]) }
    }

    fn is_inside_gate(&self, col: i32) -> bool {
        self.calls.is_wedged(col as i8)
    }

    fn get_overlapped_slots(&self) -> u16 {
        let answers = CHOMPER_COLUMNS.zip(0..).map(|(col, index)| u16::from(self.calls.is_straddled(col)) << index);
        self.straddled_columns.set(answers.sum());
        self.list_straddled_columns().fold(0, |slots, col| slots | 1 << get_slot_index(col))
    }

    /// The port calls it only for the slots that `get_overlapped_slots` has just returned.
    fn get_slot(&self, col: u8, level: &Level) -> Slot {
        let LastScan { room, row, columns, exit_offset } = self.last_scan;
        let candidates = self
            .list_straddled_columns()
            .filter(|it| get_slot_index(*it) == usize::from(col))
            .map(|it| it - exit_offset);
        let scanned = candidates.min_by_key(|&it| !columns.contains(it)).unwrap_or(col.into());
        level.resolve_position(room, scanned, row.into()).into()
    }

    fn load_saved_history(&mut self, saved: &Tagged, level: &Level, room: RoomId) {
        let get_flags = |row: TaggedRow| row.get_flags().map(|overlap| overlap.0);
        let argument = abi::Saved {
            level: level.as_bytes().as_ptr(),
            room: room.0,
            row: saved.row,
            flags: saved.rows.map(get_flags),
            previous_flags: get_flags(saved.previous),
            rooms: saved.rows.map(|row| row.get_rooms()),
            previous_rooms: saved.previous.get_rooms(),
        };
        let is_tagged = |col: &i32| {
            saved.rows[ScanRow::Current as usize].get_rooms()[get_slot_index(*col)]
                == level.resolve_position(room, *col, saved.row.into()).room.0 as i8
        };
        let mut scanned = Window::COLUMNS.iter().filter(is_tagged).map(|col| col as i8);
        let columns = scanned
            .next()
            .map_or(ColumnRange::EMPTY, |left| ColumnRange { left, right: scanned.next_back().unwrap_or(left) });
        self.last_scan = LastScan { room, row: saved.row, columns, exit_offset: 0 };
        self.calls.adopt(&argument, level);
    }
}
