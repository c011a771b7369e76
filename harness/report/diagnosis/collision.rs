//! Finds the collision flag or the edge that probably caused a divergence.

use popdiff_port::Tile;
use popdiff_port::collision::{CollisionFlags, ColumnRange, ScanRow, Window};
use popdiff_port::sequence::FrameId;

use crate::compare::Divergence;
use crate::frame::collision::{SCAN_BOUNDS_FIELDS, SCAN_ROW_FIELD, get_slot_index, is_history_invalidated};
use crate::frame::{FieldGroup, FieldSet};
use crate::report::view::collision::{CollisionView, HistoryRow, SlotPosition, describe_edges};
use crate::report::view::events::GATE_PUSH_DISTANCE;
use crate::report::view::frame::{DRAWN_ROOM_FIELD, FrameView, KID_FIELDS, get_tile_x};

/// The indices of the two sides in the arrays of [`DivergenceAnalyzer`].
const REFERENCE: usize = 0;
const SUBJECT: usize = 1;

/// The probable cause of a divergence.
#[derive(Default)]
pub struct Diagnosis {
    /// The slots that differ or, if none does, the slot that the two sides interpreted differently. The first is the one
    /// that `sentences` names.
    pub slots: Vec<SlotPosition>,
    pub sentences: Vec<String>,
}

/// Compares the collision histories of `views`. `names` and `views` have the reference first. The result is empty
/// unless both sides have a history.
pub fn diagnose_collision(divergence: &Divergence, names: [&str; 2], views: [FrameView; 2]) -> Diagnosis {
    let [Some(expected), Some(actual)] = views.each_ref().map(CollisionView::from_frame) else {
        return Diagnosis::default();
    };
    let analyzer = DivergenceAnalyzer { divergence, names, views, histories: [expected, actual] };
    let mut slots = analyzer.list_differing_slots();
    slots.sort_by_key(|&slot| analyzer.get_slot_rank(slot));
    if slots.is_empty() && divergence.fields.intersection(FieldSet::from_group(FieldGroup::Tagged)).is_empty() {
        return analyzer.diagnose_missing_invalidation().unwrap_or_else(|| analyzer.diagnose_equal_flags());
    }
    let mut sentences = Vec::from_iter(analyzer.describe_bounds_difference());
    if let Some(&(row, column)) = slots.first() {
        sentences.extend(analyzer.describe_flags_difference(row, column));
    }
    Diagnosis { slots, sentences }
}

struct DivergenceAnalyzer<'a> {
    divergence: &'a Divergence,
    names: [&'a str; 2],
    views: [FrameView<'a>; 2],
    histories: [CollisionView; 2],
}

impl DivergenceAnalyzer<'_> {
    fn list_differing_slots(&self) -> Vec<SlotPosition> {
        let list_positions = |row| self.histories[REFERENCE].get_slots(row).iter().map(move |slot| (row, slot.column));
        let positions = HistoryRow::ALL.into_iter().flat_map(list_positions);
        positions.filter(|&(row, column)| self.is_slot_different(row, column)).collect()
    }

    fn is_slot_different(&self, row: HistoryRow, column: i32) -> bool {
        let Some([expected, actual]) = &self.divergence.mapped else {
            let [expected, actual] = self.histories.each_ref().map(|history| {
                let mut slots = history.get_slots(row).iter();
                let slot = slots.find(|slot| get_slot_index(slot.column) == get_slot_index(column));
                slot.map(|slot| (slot.flags, slot.room_tag))
            });
            return actual.is_some() && expected != actual;
        };
        match row {
            _ if !Window::COLUMNS.contains(column) => false,
            HistoryRow::Previous => {
                expected.previous[Window::get_index(column)] != actual.previous[Window::get_index(column)]
            }
            // After an exit the mapping defers the current row to the next tick, so compare the stored flags too.
            HistoryRow::Current => {
                let stored_flags = self.histories.each_ref().map(|history| history.get_valid_flags(row, column));
                expected.current[Window::get_index(column)] != actual.current[Window::get_index(column)]
                    || matches!(stored_flags, [Some(expected), Some(actual)] if expected != actual)
            }
            HistoryRow::Above | HistoryRow::Below => false,
        }
    }

    /// Returns a sort key that prefers a slot that decides a bump, then one at an obstacle, then the current row.
    fn get_slot_rank(&self, (row, column): SlotPosition) -> (bool, bool, bool) {
        let [expected, actual] = self.histories.each_ref().map(|history| history.get_new_edges(column));
        let has_obstacle = self.views[REFERENCE].get_scanned_tile(column).and_then(Tile::get_wall_type).is_some();
        (expected == actual, !has_obstacle, row != HistoryRow::Current)
    }

    /// Formats `column` with the name of the reference's tile in the scanned row, if that is known.
    fn format_column(&self, column: i32) -> String {
        let tile_name = self.views[REFERENCE].get_scanned_tile(column).map(|tile| format!(" ({})", tile.get_name()));
        format!("column {column}{}", tile_name.unwrap_or_default())
    }

    fn describe_bounds_difference(&self) -> Option<String> {
        let [reference, subject] = self.names;
        let [expected, actual] = self.histories.each_ref().map(|history| match history.scanned_columns {
            columns if columns.is_empty() => "no column".to_owned(),
            ColumnRange { left, right } => format!("columns {left} to {right}"),
        });
        let is_different = SCAN_BOUNDS_FIELDS.iter().any(|&field| self.divergence.fields.contains(field));
        is_different.then(|| format!("{reference} scanned {expected}, and {subject} {actual}."))
    }

    fn describe_flags_difference(&self, row: HistoryRow, column: i32) -> Vec<String> {
        // An invalid previous slot acts as if both edges overlapped, so that no overlap is new.
        let default_flags = if row == HistoryRow::Previous { CollisionFlags::BOTH } else { CollisionFlags::NONE };
        let valid_flags = self.histories.each_ref().map(|history| history.get_valid_flags(row, column));
        let [expected, actual] = valid_flags.map(|flags| flags.unwrap_or(default_flags));
        let differing_edges = CollisionFlags(expected.0 ^ actual.0);

        let mut location = match row {
            HistoryRow::Previous | HistoryRow::Current => self.format_column(column),
            HistoryRow::Above | HistoryRow::Below => format!("column {column}"),
        };
        if differing_edges != CollisionFlags::NONE {
            location = format!("{location}, {}", describe_edges(differing_edges));
        }
        let mut sentences =
            vec![format!("The {} flags differ in {location}:", row.get_name()), self.describe_slots(row, column)];
        sentences.extend(match row {
            HistoryRow::Previous => self.describe_previous_row_source().or_else(|| self.describe_side_exit()),
            HistoryRow::Current if valid_flags[SUBJECT].is_some() => self.describe_edge_test(column, differing_edges),
            _ => None,
        });
        sentences.extend(self.describe_new_overlap(column));
        sentences
    }

    /// Describes an overlap in `column` that is new for only one side.
    fn describe_new_overlap(&self, column: i32) -> Option<String> {
        // If both sides bumped, the flags were corrupted after the scan and have had no effect yet.
        if self.views.iter().all(FrameView::has_bumped) {
            return None;
        }
        let [expected, actual] = self.histories.each_ref().map(|history| history.get_new_edges(column).0);
        let exclusive_edges = [expected & !actual, actual & !expected];
        let (name, edges) = self.names.into_iter().zip(exclusive_edges).find(|&(_, edges)| edges != 0)?;
        Some(format!("So only {name} finds a new overlap there ({}).", describe_edges(CollisionFlags(edges))))
    }

    /// Describes one slot of both sides.
    fn describe_slots(&self, row: HistoryRow, column: i32) -> String {
        let [reference, subject] = self.names;
        let [expected, actual] = [REFERENCE, SUBJECT].map(|side| self.describe_slot(side, row, column));
        format!("{reference} has {expected}, and {subject} has {actual}.")
    }

    fn describe_slot(&self, side: usize, row: HistoryRow, column: i32) -> String {
        let Some(slot) = self.histories[side].find_slot(row, column) else { return "no such slot".to_owned() };
        let tags = self.histories.each_ref().map(|history| {
            let tag = history.find_slot(row, column)?.room_tag?;
            (tag >= 0).then_some(tag)
        });
        let has_different_tags = matches!(tags, [Some(expected), Some(actual)] if expected != actual);
        let flags = format!("{:02x}", slot.flags.0);
        let tag = tags[side].map_or_default(|room| format!(" from room {room}"));
        match (slot.is_valid, slot.room_tag) {
            (true, _) if has_different_tags => format!("{flags}{tag}"),
            (true, _) => flags,
            (false, Some(_)) => format!("{flags}{tag} (invalid slot)"),
            (false, None) => {
                let valid_slots = self.histories[side].get_slots(row).iter().filter(|slot| slot.is_valid);
                let columns = valid_slots.map(|slot| slot.column);
                let bounds = columns.clone().min().zip(columns.max());
                let bounds = bounds.map_or("empty".to_owned(), |(left, right)| format!("{left} to {right}"));
                format!("{flags} outside its bounds ({bounds})")
            }
        }
    }

    /// Describes the source of the reference's previous flags, unless that is the current row of the last scan.
    fn describe_previous_row_source(&self) -> Option<String> {
        let previous = &self.divergence.before.as_ref()?.game;
        let scan_row = self.views[REFERENCE].get_integer(SCAN_ROW_FIELD)? as i8;
        if is_history_invalidated(previous) {
            return Some("The history was invalidated since the last scan, so no slot should be valid.".to_owned());
        }
        let source_row = match ScanRow::from_row_change(previous.prev_collision_row, scan_row) {
            ScanRow::Current => return None,
            ScanRow::Above => "above",
            ScanRow::Below => "below",
        };
        Some(format!("The kid changed rows, so they should be the last scan's flags of the row {source_row}."))
    }

    fn describe_side_exit(&self) -> Option<String> {
        let has_side_exit = self.views[REFERENCE].get_column_shift() != 0;
        has_side_exit.then(|| "This frame ends in a side exit, which should not change the previous flags.".to_owned())
    }

    /// Describes the two x coordinates that decide the flag of `edge` in `column`.
    fn describe_edge_test(&self, column: i32, edge: CollisionFlags) -> Option<String> {
        // A bump moves the kid after the scan, so use a side that did not bump.
        let view = self.views.iter().find(|view| !view.has_bumped())?;
        let collision_box = view.get_kid()?.collision_box?;
        let (left_offset, right_offset) =
            self.views[REFERENCE].get_scanned_tile(column)?.get_wall_type()?.get_edge_offsets();
        let (box_side, edge_offset, box_x) = match edge {
            CollisionFlags::LEFT_EDGE => ("right", left_offset, collision_box.right),
            CollisionFlags::RIGHT_EDGE => ("left", right_offset, collision_box.left),
            _ => return None,
        };
        let (edge_x, box_x) = (get_tile_x(column) + edge_offset, view.to_scan_x(box_x));
        let is_overlap = if edge == CollisionFlags::LEFT_EDGE { edge_x < box_x } else { edge_x > box_x };
        let result = if is_overlap { "an overlap" } else { "no overlap" };
        let expected_flags = self.histories[REFERENCE].get_valid_flags(HistoryRow::Current, column)?;
        (expected_flags.intersects(edge) == is_overlap).then(|| {
            format!("That edge is at x {edge_x} and the kid's {box_side} side at x {box_x}, which is {result}.")
        })
    }

    /// Detects a subject that has valid slots after the reference invalidated its history. The mapping does not
    /// compare such slots until the next scan reads them.
    fn diagnose_missing_invalidation(&self) -> Option<Diagnosis> {
        let [reference, subject] = self.names;
        let [expected, actual] = self.histories.each_ref().map(|history| history.scanned_columns);
        (expected.is_empty() && !actual.is_empty()).then(|| Diagnosis {
            slots: actual.iter().map(|column| (HistoryRow::Current, column)).collect(),
            sentences: vec![
                format!("{reference} has invalidated its history, so that no edge is new in the next scan."),
                format!(
                    "The current flags of {subject} are still valid in columns {} to {}.",
                    actual.left, actual.right
                ),
            ],
        })
    }

    /// The histories are equal, so looks for a slot that the two sides interpreted differently.
    fn diagnose_equal_flags(&self) -> Diagnosis {
        let mut diagnosis = (self.diagnose_chomper_hit())
            .or_else(|| self.diagnose_gate_push())
            .or_else(|| self.diagnose_bump())
            .unwrap_or_default();
        diagnosis.sentences.insert(0, "The valid flags agree.".to_owned());
        diagnosis
    }

    /// Lists the window's columns that have `tile` in the scanned row of `side`, by distance from that side's kid.
    fn list_nearest_columns(&self, tile: Tile, side: usize) -> Vec<i32> {
        let view = &self.views[side];
        let kid_x = view.to_scan_x(view.get_kid().map_or_default(|kid| kid.get_front_x()));
        let has_tile = |&column: &i32| view.get_scanned_tile(column) == Some(tile);
        let mut columns: Vec<_> = Window::COLUMNS.iter().filter(has_tile).collect();
        columns.sort_by_key(|&column| (get_tile_x(column) - kid_x).abs());
        columns
    }

    fn diagnose_chomper_hit(&self) -> Option<Diagnosis> {
        let is_hit = self.views.map(|view| view.get_integer(KID_FIELDS.frame_id) == Some(FrameId::CHOMPED.0.into()));
        let side = match is_hit {
            [true, false] => REFERENCE,
            [false, true] => SUBJECT,
            _ => return None,
        };
        let column = *self.list_nearest_columns(Tile::Chomper, side).first()?;
        let sentences = vec![
            "A closed chomper hits the kid if its current flags are valid and are ff.".to_owned(),
            format!("Only {} has a hit in {}:", self.names[side], self.format_column(column)),
            self.describe_slots(HistoryRow::Current, column),
        ];
        Some(Diagnosis { slots: vec![(HistoryRow::Current, column)], sentences })
    }

    fn diagnose_gate_push(&self) -> Option<Diagnosis> {
        let [expected_x, actual_x] = self.views.map(|view| Some(view.to_scan_x(view.get_kid()?.x)));
        if expected_x?.abs_diff(actual_x?) != u32::from(GATE_PUSH_DISTANCE)
            || self.views.iter().any(FrameView::has_bumped)
        {
            return None;
        }
        let overlaps_both_edges = |&column: &i32| {
            let slot = self.histories[REFERENCE].find_slot(HistoryRow::Current, column);
            slot.is_some_and(|slot| slot.flags == CollisionFlags::BOTH)
        };
        let column = self.list_nearest_columns(Tile::Gate, REFERENCE).into_iter().find(overlaps_both_edges)?;
        let sentences = vec![
            format!("A low gate pushes the kid by {GATE_PUSH_DISTANCE} if its previous and current flags are both ff."),
            format!("In {} the current flags are ff. The previous flags:", self.format_column(column)),
            self.describe_slots(HistoryRow::Previous, column),
        ];
        Some(Diagnosis { slots: vec![(HistoryRow::Previous, column)], sentences })
    }

    fn diagnose_bump(&self) -> Option<Diagnosis> {
        let ([reference, subject], history) = (self.names, &self.histories[REFERENCE]);
        let column =
            history.scanned_columns.iter().find(|&column| history.get_new_edges(column) != CollisionFlags::NONE)?;
        let edge = format!("the {} in {}", describe_edges(history.get_new_edges(column)), self.format_column(column));
        let mut sentences = vec![match self.views.each_ref().map(FrameView::has_bumped) {
            _ if !Window::COLUMNS.contains(column) && self.divergence.mapped.is_some() => {
                format!("{reference} newly overlaps {edge}, for which {subject} has no slot.")
            }
            [true, true] => format!("Both bump into {edge}."),
            [false, false] => format!("The kid newly overlaps {edge}."),
            [true, false] => format!("The kid newly overlaps {edge}, and only {reference} bumps."),
            [false, true] => format!("The kid newly overlaps {edge}, and only {subject} bumps."),
        }];
        if let [Some(expected), Some(actual)] = self.views.map(|view| view.get_integer(DRAWN_ROOM_FIELD))
            && expected != actual
        {
            sentences.push(format!("Then {reference} shows room {expected}, and {subject} room {actual}."));
        }
        Some(Diagnosis { slots: vec![(HistoryRow::Current, column)], sentences })
    }
}
