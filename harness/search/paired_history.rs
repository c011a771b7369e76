//! The reference's history and a subject's, in one game that follows the reference.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

use popdiff_port::collision::{Contact, History, Scan, Slot, Tagged};
use popdiff_port::{Level, RoomId, Side};

use crate::compare::HistoryMatcher;

#[derive(Clone)]
pub(super) struct PairedHistory<H> {
    pub reference: Tagged,
    pub subject: H,
    pub matcher: HistoryMatcher,
    /// Whether the subject gave a wrong answer in the current frame.
    pub has_mismatch: Cell<bool>,
}

impl<H> PairedHistory<H> {
    pub fn new(subject: H, matcher: HistoryMatcher) -> Self {
        Self { reference: Tagged::default(), subject, matcher, has_mismatch: Cell::new(false) }
    }

    #[inline(always)]
    fn compare_answers<T: PartialEq>(&self, expected: T, actual: T) -> T {
        self.has_mismatch.update(|has_mismatch| has_mismatch || expected != actual);
        expected
    }
}

impl<H: Hash> Hash for PairedHistory<H> {
    fn hash<S: Hasher>(&self, hasher: &mut S) {
        (&self.reference, &self.subject, &self.matcher).hash(hasher);
    }
}

impl<H: History> History for PairedHistory<H> {
    fn invalidate(&mut self) {
        self.reference.invalidate();
        self.subject.invalidate();
    }

    fn exit(&mut self, side: Side) {
        self.subject.exit(side);
    }

    #[inline]
    fn record(&mut self, scan: &Scan) -> Contact {
        let (expected, actual) = (self.reference.record(scan), self.subject.record(scan));
        self.compare_answers(expected, actual)
    }

    fn is_inside_gate(&self, column: i32) -> bool {
        self.compare_answers(self.reference.is_inside_gate(column), self.subject.is_inside_gate(column))
    }

    #[inline]
    fn get_overlapped_slots(&self) -> u16 {
        self.compare_answers(self.reference.get_overlapped_slots(), self.subject.get_overlapped_slots())
    }

    fn get_slot(&self, column: u8, level: &Level) -> Slot {
        self.compare_answers(self.reference.get_slot(column, level), self.subject.get_slot(column, level))
    }

    fn load_saved_history(&mut self, saved: &Tagged, level: &Level, room: RoomId) {
        self.reference.load_saved_history(saved, level, room);
        self.subject.load_saved_history(saved, level, room);
    }
}
