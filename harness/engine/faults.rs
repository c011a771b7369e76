//! Typical porting bugs, injected into `window` to show that the harness detects them.
//!
//! Each fault wraps the history from outside, so the port contains no code for it.

use std::fmt;

use clap::ValueEnum;
use enumset::{EnumSet, EnumSetType};
use popdiff_port::collision::{
    CollisionBox, CollisionFlags, ColumnRange, Contact, History, Scan, ScanRow, Slot, Tagged, Window,
};
use popdiff_port::geometry::{COLUMN_COUNT, get_column_at};
use popdiff_port::{Level, RoomId, Side, World};

use super::port::CaptureHistory;
use crate::frame::collision::get_slot_index;
use crate::frame::{FieldSet, Values};

/// An injected bug.
#[derive(Debug, EnumSetType, ValueEnum)]
pub enum Fault {
    /// Side exits invalidate the history (BUG-GATE-PASS-1)
    ForgetAtSideExit,
    /// Exits up and down invalidate the history
    ForgetAtVerticalExit,
    /// A bump that ends beyond the seam changes the drawn room (BUG-SEAM-PINGPONG)
    SeamPingPong,
    /// A side exit shifts the flags but not their bounds
    BoundsNotShifted,
    /// A side exit also shifts the previous row
    PreviousShiftedToo,
    /// A side exit does not shift the rows above and below
    OnlyOwnRowShifted,
    /// Chompers are also checked outside the bounds, where every slot reads as overlapping
    ChomperOutsideWindow,
    /// Touching the left edge of a wall counts as an overlap
    EdgeOffByOne,
    /// The first column is read as unsigned, so a scan that starts left of column 0 is empty
    UnsignedColumn,
    /// The scan ends one column early
    ScanTooShort,
    /// Invalidation writes zeros and keeps the bounds
    ZeroAtRestart,
    /// A row change swaps the rows above and below
    RowsSwapped,
    /// A gate pushes in the first frame of an overlap
    PushWithoutPrevious,
    /// Slots stay valid after an exit through a one-way link
    LinksTrusted,
}

pub type FaultSet = EnumSet<Fault>;

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.to_possible_value().expect("no variant is skipped").get_name())
    }
}

/// The window history with some faults.
#[derive(Clone, Copy, Debug, Hash)]
pub struct FaultyWindow {
    window: Window,
    faults: FaultSet,
}

impl FaultyWindow {
    pub fn new(faults: impl Into<FaultSet>) -> Self {
        Self { window: Window::default(), faults: faults.into() }
    }

    fn get_current_flags(&self, column: i32) -> CollisionFlags {
        self.window.rows[ScanRow::Current as usize][Window::get_index(column)]
    }
}

impl History for FaultyWindow {
    fn invalidate(&mut self) {
        match self.faults.contains(Fault::ZeroAtRestart) {
            true => self.window.rows = Default::default(),
            false => self.window.invalidate(),
        }
    }

    fn exit(&mut self, side: Side) {
        let (original, window) = (self.window, &mut self.window);
        window.exit(side);
        for fault in self.faults.iter().rev() {
            match (fault, matches!(side, Side::Left | Side::Right)) {
                (Fault::ForgetAtSideExit, true) | (Fault::ForgetAtVerticalExit, false) => {
                    window.invalidate();
                    window.row = original.row;
                }
                (Fault::BoundsNotShifted, true) => window.bounds = original.bounds,
                (Fault::OnlyOwnRowShifted, true) => window.rows[1..].copy_from_slice(&original.rows[1..]),
                (Fault::PreviousShiftedToo, true) => {
                    let mut previous =
                        Window { rows: [original.previous; 3], bounds: original.previous_bounds, ..original };
                    previous.exit(side);
                    (window.previous, window.previous_bounds) = (previous.rows[0], previous.bounds);
                }
                _ => {}
            }
        }
    }

    fn record(&mut self, scan: &Scan) -> Contact {
        let (mut scan, wider_box) =
            (*scan, CollisionBox { collision_right: scan.collision_box.collision_right + 1, ..*scan.collision_box });
        for fault in self.faults {
            match fault {
                Fault::EdgeOffByOne => scan.collision_box = &wider_box,
                Fault::UnsignedColumn if scan.columns.left < 0 => scan.columns = ColumnRange::EMPTY,
                Fault::ScanTooShort => scan.columns.right = scan.columns.right.saturating_sub(1),
                Fault::RowsSwapped => self.window.rows.swap(ScanRow::Above as usize, ScanRow::Below as usize),
                // With the room of the latest scan set to the current room, every slot passes the room check.
                Fault::LinksTrusted if self.window.column_shift != 0 && self.window.row == scan.row => {
                    (self.window.room, self.window.column_shift) = (scan.room, 0);
                }
                _ => {}
            }
        }
        self.window.record(&scan)
    }

    fn is_inside_gate(&self, column: i32) -> bool {
        match self.faults.contains(Fault::PushWithoutPrevious) {
            true => {
                self.window.get_filled_columns().contains(column)
                    && self.get_current_flags(column) == CollisionFlags::BOTH
            }
            false => self.window.is_inside_gate(column),
        }
    }

    fn get_overlapped_slots(&self) -> u16 {
        if !self.faults.contains(Fault::ChomperOutsideWindow) {
            return self.window.get_overlapped_slots();
        }
        let scanned =
            self.window.get_filled_columns().iter().fold(0, |slots, column| slots | 1 << get_slot_index(column));
        self.window.get_overlapped_slots() | !scanned & ((1 << COLUMN_COUNT) - 1)
    }

    fn get_slot(&self, column: u8, level: &Level) -> Slot {
        self.window.get_slot(column, level)
    }

    fn load_saved_history(&mut self, saved: &Tagged, level: &Level, room: RoomId) {
        self.window.load_saved_history(saved, level, room);
    }
}

impl CaptureHistory for FaultyWindow {
    const FIELDS: FieldSet = FieldSet::WINDOW;

    fn capture(&self, values: &mut Values) {
        self.window.capture(values);
    }

    fn alter_world(&self, world: &mut World, has_bumped: bool) -> bool {
        let side = match get_column_at(world.prince.x.into()) {
            _ if !(has_bumped && self.faults.contains(Fault::SeamPingPong)) => return false,
            ..0 => Side::Left,
            COLUMN_COUNT.. => Side::Right,
            _ => return false,
        };
        let room = world.level.get_neighbor(world.drawn_room, side);
        room.is_valid().then(|| world.drawn_room = room).is_some()
    }
}
