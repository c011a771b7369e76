//! What happened in the reference's game just before a divergence.
//!
//! The port plays the scenario again to find it, so it does not depend on the subject, and runs that agree pay nothing.

use std::cell::Cell;

use bytemuck::Zeroable;
use popdiff_port::collision::{CollisionBox, ColumnRange, Contact, History, Scan, ScanRow, Slot, Tagged, TaggedRow};
use popdiff_port::{Level, RoomId, Side, Tile, Undefined};

use super::slot_diff::{SlotMask, mask_columns};
use crate::frame::collision::get_slot_index;
use crate::frame::{self, Field, FieldSet, Frame, LevelHashes, Values};
use crate::scenario::{Scenario, Simulation};

/// The events since the scan before the latest one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScanContext {
    /// Of two exits, the one before the latest scan.
    pub last_exit: Option<Side>,
    /// Whether the room that `last_exit` entered has no link back.
    pub is_link_one_way: bool,
    /// −1 if the latest scan took its previous flags from the row above, 1 if from the row below, and otherwise 0.
    pub row_change: i8,
    /// Whether a level start, a restart or a teleport invalidated the history.
    pub is_restart: bool,
}

/// The original history, with a log of its calls.
#[derive(Clone, Default)]
struct LoggedHistory {
    tagged: Tagged,
    /// The histories of a collision box that is one pixel narrower, and one pixel wider, on each side.
    resized: [Tagged; 2],
    previous_columns: ColumnRange,
    /// The events between the latest two scans, and those after the latest.
    before_scan: ScanContext,
    after_scan: ScanContext,
    /// The room, the row and the tile of room 0 in the latest scan.
    scan_origin: Option<(RoomId, i8, Tile)>,
    has_scanned: bool,
    gate_answer: Cell<Option<(i32, bool)>>,
}

impl History for LoggedHistory {
    fn invalidate(&mut self) {
        self.after_scan.is_restart = true;
        self.tagged.invalidate();
        self.resized.iter_mut().for_each(Tagged::invalidate);
    }

    fn exit(&mut self, side: Side) {
        self.after_scan.last_exit = Some(side);
    }

    #[inline]
    fn record(&mut self, scan: &Scan) -> Contact {
        self.before_scan = std::mem::take(&mut self.after_scan);
        if !self.before_scan.is_restart {
            self.before_scan.row_change = ScanRow::from_row_change(self.tagged.row, scan.row).get_offset() as i8;
        }
        (self.scan_origin, self.has_scanned) = (Some((scan.room, scan.row, scan.level_edge_tile)), true);
        self.previous_columns = self.tagged.columns;
        for (history, margin) in self.resized.iter_mut().zip([-1, 1]) {
            let CollisionBox { collision_left: left, collision_right: right, .. } = *scan.collision_box;
            let resized =
                CollisionBox { collision_left: left - margin, collision_right: right + margin, ..*scan.collision_box };
            history.record(&Scan { collision_box: &resized, ..*scan });
        }
        self.tagged.record(scan)
    }

    fn is_inside_gate(&self, column: i32) -> bool {
        let answer = self.tagged.is_inside_gate(column);
        self.gate_answer.set(Some((column, answer)));
        answer
    }

    #[inline]
    fn get_overlapped_slots(&self) -> u16 {
        self.tagged.get_overlapped_slots()
    }

    fn get_slot(&self, column: u8, level: &Level) -> Slot {
        self.tagged.get_slot(column, level)
    }

    fn load_saved_history(&mut self, saved: &Tagged, level: &Level, room: RoomId) {
        self.after_scan = ScanContext::default();
        self.tagged.load_saved_history(saved, level, room);
        self.resized = [self.tagged; 2];
    }
}

impl LoggedHistory {
    fn find_sensitive_slots(&self) -> SensitiveSlots {
        let compare_rows = |get_row: fn(&Tagged) -> &TaggedRow| {
            let expected = get_row(&self.tagged).get_flags();
            self.resized.each_ref().map(|resized| {
                let pairs = get_row(resized).get_flags().into_iter().zip(expected);
                mask_columns(
                    (0..).zip(pairs).filter(|(_, (actual, expected))| actual != expected).map(|(slot, _)| slot),
                )
            })
        };
        let bounds =
            [self.tagged.columns, self.previous_columns].map(|columns| [columns.left, columns.right].map(i32::from));
        SensitiveSlots {
            current: compare_rows(|history| &history.rows[ScanRow::Current as usize]),
            previous: compare_rows(|history| &history.previous),
            columns: [mask_columns(bounds.into_iter().flatten()), mask_columns([bounds[1][0] - 1, bounds[1][1] + 1])],
        }
    }
}

/// The slots that a scan with an off-by-one error gets wrong. Each array has the slots for a scan that finds too little,
/// and those for one that finds too much.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SensitiveSlots {
    /// The current flags, and the previous flags, for an error of one pixel.
    pub current: [SlotMask; 2],
    pub previous: [SlotMask; 2],
    /// The validity of the previous flags, for an error of one column.
    pub columns: [SlotMask; 2],
}

/// The port's account of one frame.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FrameContext {
    pub scan: ScanContext,
    /// The events between the latest two scans, and those after the latest. `scan` combines them.
    pub before_scan: ScanContext,
    pub after_scan: ScanContext,
    /// The columns that the frame scanned. `None` if it made no scan.
    pub scanned_columns: Option<ColumnRange>,
    /// The column of the gate beside the kid, and whether the history put the kid inside it, if the frame asked.
    pub gate_answer: Option<(i32, bool)>,
    pub sensitive_slots: SensitiveSlots,
    pub undefined: Option<Undefined>,
}

/// Follows one run on the port, as far as its latest divergence.
pub(super) struct ContextTracker {
    simulation: Simulation<LoggedHistory>,
    /// The tick and the drawn room of the latest frame.
    position: Option<(u32, RoomId)>,
}

impl ContextTracker {
    pub fn new(scenario: &Scenario) -> Self {
        Self { simulation: Simulation::with_history(scenario, LoggedHistory::default()), position: None }
    }

    /// Advances to `tick`, which must be later than that of any earlier call.
    pub fn advance_to(&mut self, tick: u32) -> FrameContext {
        while self.position.is_none_or(|(current_tick, _)| current_tick < tick) {
            if let Some(game) = self.simulation.get_game_mut() {
                (game.history.has_scanned, game.history.gate_answer) = (false, Cell::new(None));
            }
            let Some((current_tick, game)) = self.simulation.next_frame() else { break };
            let (room, previous) = (game.world.drawn_room, self.position);
            if let Some((side, (_, previous_room))) = game.exit.zip(previous) {
                let room_behind = game.world.level.get_neighbor(game.world.prince.room, side.to_opposite());
                game.history.after_scan.is_link_one_way = room_behind != previous_room;
            }
            self.position = Some((current_tick, room));
        }
        self.simulation.get_game().map_or_default(|game| {
            let LoggedHistory { before_scan, after_scan, .. } = game.history;
            let ScanContext { last_exit, is_link_one_way, .. } =
                if before_scan.last_exit.is_some() { before_scan } else { after_scan };
            let is_restart = before_scan.is_restart || after_scan.is_restart;
            FrameContext {
                scan: ScanContext { last_exit, is_link_one_way, is_restart, row_change: before_scan.row_change },
                before_scan,
                after_scan,
                scanned_columns: game.history.has_scanned.then_some(game.history.tagged.columns),
                gate_answer: game.history.gate_answer.get(),
                sensitive_slots: game.history.find_sensitive_slots(),
                undefined: game.world.undefined,
            }
        })
    }

    /// Returns the tile that the latest scan had in `slot`.
    pub fn get_scanned_tile(&self, slot: i8) -> Option<Tile> {
        let game = self.simulation.get_game()?;
        let (level, (room, row, level_edge_tile)) = (&game.world.level, game.history.scan_origin?);
        let column = game.history.tagged.columns.iter().rfind(|&column| get_slot_index(column) == slot as usize)?;
        let position = level.resolve_position(room, column, row.into());
        Some(if position.room == RoomId::NONE { level_edge_tile } else { level.get_tile(position) })
    }

    /// Whether the port has a frame at `tick` that equals `reference` in `fields`.
    pub fn is_port_exact(&self, tick: u32, reference: Frame, fields: FieldSet) -> bool {
        let Some(game) = self.simulation.get_game().filter(|_| self.position.is_some_and(|(it, _)| it == tick)) else {
            return false;
        };
        let (mut values, level) = (Values::zeroed(), game.world.level.as_bytes());
        frame::capture_world(game, &mut values);
        frame::capture_tagged(&game.history.tagged, &mut values);
        values.level = reference.level.map_or_else(|| LevelHashes::from_level(level), |_| reference.values.level);
        let is_equal = |field: Field| field.get_bytes(&values) == field.get_bytes(reference.values);
        reference.level.is_none_or(|expected| expected == level) && fields.iter().all(is_equal)
    }
}
