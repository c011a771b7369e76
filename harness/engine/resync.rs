//! Keeps a game with a subject's collision history on the reference's trajectory.
//!
//! The game follows the subject's answers, and the original history checks each of them. After a wrong answer the frame
//! is completed as a player would see it. The game then continues from the state that the correct answer leads to.

use std::cell::Cell;

use popdiff_port::collision::{Contact, History, Scan, Slot, Tagged};
use popdiff_port::{Game, Keys, Level, LevelSet, RoomId, Side};

/// The maximum number of frames that are played again after a wrong answer.
const CHECKPOINT_INTERVAL: usize = 16;

/// A subject's history, whose answers are compared with those of the original history.
#[derive(Clone)]
pub struct CheckedHistory<H> {
    pub subject: H,
    reference: Tagged,
    is_checking: bool,
    /// Whether an answer in the current frame was wrong. The frame's later calls are then not the reference's, and are
    /// withheld from `subject`.
    has_mismatch: Cell<bool>,
}

impl<H> CheckedHistory<H> {
    pub fn new(subject: H) -> Self {
        Self { subject, reference: Tagged::default(), is_checking: true, has_mismatch: Cell::new(false) }
    }

    #[inline(always)]
    fn check_answer<T: PartialEq>(&self, actual: T, get_expected: impl FnOnce(&Tagged) -> T) -> T {
        if self.is_checking && actual != get_expected(&self.reference) {
            self.has_mismatch.set(true);
        }
        actual
    }
}

impl<H: History> History for CheckedHistory<H> {
    fn invalidate(&mut self) {
        if !self.has_mismatch.get() {
            self.reference.invalidate();
            self.subject.invalidate();
        }
    }

    fn exit(&mut self, side: Side) {
        if !self.has_mismatch.get() {
            self.subject.exit(side);
        }
    }

    #[inline(always)]
    fn record(&mut self, scan: &Scan) -> Contact {
        let actual = self.subject.record(scan);
        let expected = if self.is_checking { self.reference.record(scan) } else { actual };
        self.check_answer(actual, |_| expected)
    }

    fn is_inside_gate(&self, column: i32) -> bool {
        self.check_answer(self.subject.is_inside_gate(column), |reference| reference.is_inside_gate(column))
    }

    #[inline(always)]
    fn get_overlapped_slots(&self) -> u16 {
        self.check_answer(self.subject.get_overlapped_slots(), Tagged::get_overlapped_slots)
    }

    fn get_slot(&self, column: u8, level: &Level) -> Slot {
        self.check_answer(self.subject.get_slot(column, level), |reference| reference.get_slot(column, level))
    }

    fn load_saved_history(&mut self, saved: &Tagged, level: &Level, room: RoomId) {
        self.reference.load_saved_history(saved, level, room);
        self.subject.load_saved_history(saved, level, room);
    }
}

/// Restores the reference's state in one run. Call `prepare_frame` before and `finish_frame` after each `Game::step`.
pub struct Resynchronizer {
    /// The number of coming frames that are still checked.
    remaining_frame_count: u32,
    /// The reference's game before `pending_keys`.
    checkpoint: Option<Box<Game>>,
    pending_keys: Vec<Keys>,
    /// Whether the subject's game has left the trajectory of `checkpoint`.
    needs_restore: bool,
}

impl Resynchronizer {
    /// Wrong answers in frames before `end_tick` are undone. From that tick on, the subject plays on its own.
    pub fn new(end_tick: u32) -> Self {
        let remaining_frame_count = end_tick.saturating_sub(1);
        Self { remaining_frame_count, checkpoint: None, pending_keys: Vec::new(), needs_restore: false }
    }

    #[inline]
    pub fn prepare_frame<H: Clone>(&mut self, game: &mut Game<CheckedHistory<H>>) {
        if let (true, Some(checkpoint)) = (std::mem::take(&mut self.needs_restore), &self.checkpoint) {
            let history =
                CheckedHistory { reference: checkpoint.history, ..CheckedHistory::new(game.history.subject.clone()) };
            *game = checkpoint.with_history(history);
        }
        game.history.is_checking = self.remaining_frame_count > 0;
        self.remaining_frame_count = self.remaining_frame_count.saturating_sub(1);
        if game.history.is_checking && (self.checkpoint.is_none() || self.pending_keys.len() == CHECKPOINT_INTERVAL) {
            let current = game.with_history(game.history.reference);
            match &mut self.checkpoint {
                Some(checkpoint) => **checkpoint = current,
                none => *none = Some(Box::new(current)),
            }
            self.pending_keys.clear();
        }
    }

    /// `keys` are those of the frame. `is_altered` tells that something other than an answer has changed `game.world`.
    #[inline]
    pub fn finish_frame<H: History>(
        &mut self,
        game: &mut Game<CheckedHistory<H>>,
        keys: Keys,
        levels: &impl LevelSet,
        is_altered: bool,
    ) {
        let CheckedHistory { subject, is_checking, has_mismatch, .. } = &mut game.history;
        let Some(checkpoint) = self.checkpoint.as_mut().filter(|_| *is_checking) else { return };
        self.needs_restore = has_mismatch.get() || is_altered;
        if !self.needs_restore {
            return self.pending_keys.push(keys);
        }
        self.pending_keys.drain(..).for_each(|keys| _ = checkpoint.step(keys, levels));
        let level_number = checkpoint.world.progress.level;
        _ = checkpoint.step(keys, levels);
        if has_mismatch.get() {
            checkpoint.exit.into_iter().for_each(|side| subject.exit(side));
            if checkpoint.world.progress.level != level_number {
                subject.invalidate();
            }
        }
    }
}
