//! Finds the new causes in a frame that differs, and ignores the effects of earlier ones.
//!
//! A wrong flag that one scan stores is read by the next scan as a previous flag, and may decide a bump, a gate push or a
//! chomper's hit. All of these are one divergence. They are recognized by their slot, so a second bug in another slot of
//! the same frame is still found.

use popdiff_port::sequence::FrameId;

use super::context::{FrameContext, ScanContext, SensitiveSlots};
use super::mapping::MappedHistory;
use super::signature::{Cause, Mismatch, PreviousSlot, ScanError, Signature, Trigger};
use super::slot_diff::{SlotDifferences, SlotMask, mask_columns};
use crate::frame::collision::{HistoryRowFields, MAPPED_FIELDS, SCAN_ROW_FIELD};
use crate::frame::{Field, FieldGroup, FieldSet, Values};

const BUMPED: Field = Field::from_static_name("bumped");
const KID_FRAME: Field = Field::from_static_name("Kid.frame");
const KID_X: Field = Field::from_static_name("Kid.x");

/// The fields that a frame computes first, in that order. The others follow in the order of the trace columns.
const FIELD_ORDER: [Field; 16] = {
    const fn field(name: &str) -> Field {
        Field::from_static_name(name)
    }
    [
        field("current_level"),
        field("mobs"),
        field("trobs"),
        field("ctrl1_forward"),
        field("ctrl1_backward"),
        field("ctrl1_up"),
        field("ctrl1_down"),
        field("ctrl1_shift2"),
        field("Kid.curr_seq"),
        KID_FRAME,
        field("Kid.action"),
        field("Kid.direction"),
        field("Kid.fall_y"),
        field("Kid.fall_x"),
        KID_X,
        field("Kid.y"),
    ]
};

/// Returns the fields of `fields` that are not part of the collision history or of its direct answers.
pub(super) fn select_game_fields(fields: FieldSet) -> FieldSet {
    fields.difference(MAPPED_FIELDS).difference(FieldSet::from_field(SCAN_ROW_FIELD))
}

/// The two sides of one frame.
pub(super) struct FramePair<'a> {
    pub tick: u32,
    /// The fields that differ, of which there is at least one.
    pub fields: FieldSet,
    /// The values of the reference and of the subject.
    pub values: [&'a Values; 2],
    pub mapped: Option<&'a [MappedHistory; 2]>,
    pub context: FrameContext,
}

/// The slots that differed in the latest differing frame.
#[derive(Clone, Copy, Default)]
struct KnownSlots {
    tick: u32,
    stored: SlotMask,
    previous: SlotMask,
    /// The slots of a wrong answer that no field explains.
    answered: SlotMask,
}

/// One cause of a frame's differences.
pub(super) struct Classification {
    pub signature: Signature,
    /// Whether a player can see its effect in this frame.
    pub is_visible: bool,
    /// Whether it first occurred in an earlier frame.
    pub is_later_effect: bool,
}

impl Classification {
    pub fn new(signature: Signature, is_visible: bool) -> Self {
        Self { signature, is_visible, is_later_effect: false }
    }
}

/// Classifies the differing frames of one run, in the order of their ticks.
#[derive(Default)]
pub(super) struct Classifier {
    /// The fields that are compared, directly or through the mapping.
    compared_fields: FieldSet,
    /// Whether the subject is only a history, so that no other bug can have changed its scan.
    is_history: bool,
    known: KnownSlots,
    /// The causes of the current series of differing frames, with their slots.
    origins: Vec<(SlotMask, Signature)>,
    /// The slots that have differed in any frame. A restart does not clear their flags, which a gate push reads.
    affected_slots: SlotMask,
    differences: SlotDifferences,
}

impl Classifier {
    pub fn new(compared_fields: FieldSet, is_history: bool) -> Self {
        Self { compared_fields, is_history, ..Self::default() }
    }

    /// Returns each new cause in `pair`, and an earlier cause whose effect becomes visible.
    pub fn classify_frame(&mut self, pair: &FramePair) -> Vec<Classification> {
        if self.known.tick + 1 != pair.tick {
            self.known = KnownSlots::default();
            self.origins.clear();
        }
        let known = self.known;
        let (trigger, scanned_columns) = (Trigger::from(pair.context.scan), pair.context.scanned_columns);
        let is_visible = !pair.fields.intersection(const { FieldSet::from_group(FieldGroup::Visible) }).is_empty();
        let sensitive_slots = pair.context.sensitive_slots;
        let answer = self.find_wrong_answer(pair);
        let answer_slots = answer.map_or_default(|(.., slots)| slots);

        self.differences.update(pair.fields, pair.values, pair.mapped);
        let (mut stored, previous) = (self.differences.get_slots(false), self.differences.get_slots(true));
        // After an exit, the mapping does not compare the stored row.
        let is_stored_row_hidden = pair.mapped.is_some_and(|[expected, _]| expected.bounds.is_none());
        if is_stored_row_hidden {
            stored |= known.stored;
        }
        let mut causes = Vec::new();
        for difference in &self.differences.0 {
            let old_slots = match (difference.is_in_previous_row, scanned_columns) {
                (true, Some(_)) => known.stored,
                (true, None) => known.previous,
                (false, Some(columns)) => known.stored & !mask_columns(columns.iter()),
                (false, None) => known.stored,
            };
            let new_slots = difference.slots & !old_slots;
            if new_slots != 0 {
                // What a scan stores does not depend on what came before it.
                let trigger = if difference.is_in_previous_row { trigger } else { pair.context.after_scan.into() };
                let signature = Signature::new(trigger, difference.cause, difference.mismatch);
                let scan_error = find_scan_error(signature, new_slots, sensitive_slots);
                // If only an exit after the scan precedes the loss, the exit has changed flags that were read already.
                let is_lost_at_exit = difference.cause == Cause::Bump(PreviousSlot::Lost)
                    && pair.context.before_scan == ScanContext::default()
                    && trigger.exit.is_some()
                    && (scan_error, new_slots & answer_slots) == (None, 0);
                let signature = match is_lost_at_exit {
                    true => Signature::new(trigger, Cause::Field(HistoryRowFields::PREVIOUS.flags), Mismatch::Other),
                    false => Signature { scan_error, ..signature },
                };
                causes.push(Classification::new(signature, is_visible && new_slots & answer_slots != 0));
                self.origins.retain(|&(_, origin)| origin != signature);
                self.origins.push((difference.slots, signature));
            }
        }

        let is_stale_push = trigger.is_restart && matches!(answer, Some((Cause::GatePush, ..)));
        let stale_slots = if is_stale_push { self.affected_slots } else { 0 };
        let is_explained = answer_slots & (stored | previous | known.answered | stale_slots) != 0;
        self.affected_slots |= stored | previous;
        let create_field_cause = |fields| {
            Classification::new(Signature::new(trigger, find_first_field(fields), Mismatch::Other), is_visible)
        };
        match (answer, select_game_fields(pair.fields)) {
            (Some(_), _) if is_explained => {
                let origin = self.origins.iter().find(|(slots, _)| slots & answer_slots != 0);
                if let Some(&(_, signature)) = origin.filter(|_| is_visible && !causes.iter().any(|it| it.is_visible)) {
                    causes.push(Classification { signature, is_visible, is_later_effect: true });
                }
            }
            (Some((cause, mismatch, _)), _) => {
                let signature = Signature::new(trigger, cause, mismatch);
                let scan_error =
                    find_scan_error(signature, answer_slots, sensitive_slots).filter(|_| is_stored_row_hidden);
                causes.push(Classification::new(Signature { scan_error, ..signature }, is_visible));
            }
            (None, FieldSet::EMPTY) if !self.differences.0.is_empty() => {}
            (None, FieldSet::EMPTY) => causes.push(create_field_cause(pair.fields)),
            (None, fields) if self.is_history => causes.push(create_field_cause(fields)),
            (None, fields) => causes = vec![create_field_cause(fields)],
        }
        let is_new_bump = !is_explained && matches!(answer, Some((Cause::Bump(_), ..)));
        if is_new_bump && is_stored_row_hidden {
            stored |= answer_slots;
        }
        self.known =
            KnownSlots { tick: pair.tick, stored, previous, answered: if is_new_bump { answer_slots } else { 0 } };
        causes
    }

    /// Recognizes a wrong answer of the history by its effect, and returns the slots that may have decided it.
    fn find_wrong_answer(&self, pair: &FramePair) -> Option<(Cause, Mismatch, SlotMask)> {
        let ([expected, actual], fields) = (pair.values.map(|values| &values.game), pair.fields);
        let compare_events = |is_expected, is_actual| match (is_expected, is_actual) {
            (true, false) => Mismatch::Missed,
            (false, true) => Mismatch::Invented,
            _ => Mismatch::Other,
        };
        let mask_near_kid = |column: i8| mask_columns(i32::from(column) - 1..=i32::from(column) + 1);
        let contact_fields = const { FieldSet::from_group(FieldGroup::Contact) };
        let is_chomped = [expected, actual].map(|side| side.Kid.frame == FrameId::CHOMPED.0);

        if fields.contains(BUMPED) || !fields.intersection(contact_fields).is_empty() {
            let has_contact = contact_fields.difference(self.compared_fields).is_empty();
            let expected_edges = [expected.bump_col_left_of_wall, expected.bump_col_right_of_wall];
            let actual_edges =
                if has_contact { [actual.bump_col_left_of_wall, actual.bump_col_right_of_wall] } else { [-1; 2] };
            let edges = expected_edges.into_iter().zip(actual_edges).filter(|(expected, actual)| expected != actual);
            let mismatch = match fields.contains(BUMPED) {
                true => compare_events(expected.bumped != 0, actual.bumped != 0),
                false => {
                    compare_events(edges.clone().any(|(slot, _)| slot >= 0), edges.clone().any(|(_, slot)| slot >= 0))
                }
            };
            let slots = mask_columns(edges.flat_map(<[i8; 2]>::from).filter(|&slot| slot >= 0).map(i32::from));
            let has_previous_row = self.compared_fields.contains(HistoryRowFields::PREVIOUS.flags);
            let cause = Cause::Bump(if has_previous_row { PreviousSlot::Equal } else { PreviousSlot::Unknown });
            Some((cause, mismatch, if slots == 0 { mask_near_kid(expected.Kid.curr_col) } else { slots }))
        } else if fields.contains(KID_FRAME) && is_chomped[0] != is_chomped[1] {
            Some((Cause::Chomper, compare_events(is_chomped[0], is_chomped[1]), mask_near_kid(expected.Kid.curr_col)))
        } else if self.is_history && fields.contains(Field::TILES_HASH) {
            // A wrong answer can change a tile in its own frame only by staining a chomper.
            Some((Cause::Chomper, Mismatch::Other, mask_near_kid(expected.Kid.curr_col)))
        } else {
            let (column, is_inside) = pair.context.gate_answer.filter(|_| fields.contains(KID_X))?;
            Some((Cause::GatePush, compare_events(is_inside, !is_inside), mask_columns([column])))
        }
    }
}

/// Returns the off-by-one error of a scan that would cause `signature` in `slots`.
fn find_scan_error(signature: Signature, slots: SlotMask, sensitive: SensitiveSlots) -> Option<ScanError> {
    let overlap_errors = [ScanError::MissedOverlap, ScanError::InventedOverlap];
    let direction = (signature.mismatch != Mismatch::Other).then_some(signature.mismatch as usize)?;
    match signature.cause {
        // A previous flag suppresses a bump, so its error has the opposite direction.
        Cause::Bump(PreviousSlot::Wrong) => {
            (slots & !sensitive.previous[1 - direction] == 0).then_some(overlap_errors[1 - direction])
        }
        Cause::Bump(PreviousSlot::Lost | PreviousSlot::Stale) => (slots & !sensitive.columns[direction] == 0)
            .then_some([ScanError::MissedColumn, ScanError::InventedColumn][direction]),
        Cause::Bump(_) | Cause::Chomper | Cause::GatePush => {
            (slots & sensitive.current[direction] != 0).then_some(overlap_errors[direction])
        }
        Cause::GameEnd | Cause::HistoryFormat | Cause::Field(_) => None,
    }
}

fn find_first_field(fields: FieldSet) -> Cause {
    let mut candidates = FIELD_ORDER.into_iter().chain(fields.iter());
    Cause::Field(candidates.find(|&field| fields.contains(field)).expect("a field differs"))
}
