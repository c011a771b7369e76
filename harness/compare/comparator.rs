//! Compares one subject with the reference, frame by frame, and collects its divergences.

use super::classifier::{Classification, Classifier, FramePair, select_game_fields};
use super::context::ContextTracker;
use super::cycles::RunCycles;
use super::frame_diff::FrameDiffer;
use super::result::{Comparison, Divergence, Outcome, OwnedFrame};
use super::signature::{Cause, Mismatch, Signature, Trigger};
use crate::engine::{Engine, EngineError, FeatureUse, truncate_before_use};
use crate::frame::{FieldSet, Frame, Values};
use crate::scenario::Scenario;

type EntryFinder<'a> = dyn Fn(&Divergence) -> Option<String> + 'a;

/// One subject, borrowed for one call of [`compare_engines`](super::compare_engines).
pub struct SubjectInput<'a> {
    pub engine: &'a mut dyn Engine,
    /// The first tick that needs a feature that the subject lacks. Its scenario is truncated before that tick.
    pub first_use: Option<FeatureUse>,
    /// Whether the ledger lists the D-1 mapping for the subject. Without it, a window history is a difference.
    pub use_mapping: bool,
    /// Whether `engine` is resynchronized after a wrong frame, so that the comparison can continue.
    pub is_resynchronized: bool,
    /// The T-states that a frame may take.
    pub cycle_budget: Option<u64>,
    /// Returns the id of the ledger entry that matches a divergence.
    pub find_entry: Box<EntryFinder<'a>>,
}

impl<'a> SubjectInput<'a> {
    /// A subject with no missing feature and no ledger.
    pub fn new(engine: &'a mut dyn Engine) -> Self {
        Self {
            engine,
            first_use: None,
            use_mapping: false,
            is_resynchronized: false,
            cycle_budget: None,
            find_entry: Box::new(|_| None),
        }
    }
}

pub(super) struct SubjectComparator<'a> {
    scenario: &'a Scenario,
    reference_fields: FieldSet,
    differ: FrameDiffer,
    /// They are created at the first difference.
    analyzers: Option<Box<(ContextTracker, Classifier)>>,
    pub result: Comparison,
    pub is_running: bool,
}

impl<'a> SubjectComparator<'a> {
    /// Starts the engine of `subject` on `scenario`.
    pub fn start(scenario: &'a Scenario, reference_fields: FieldSet, subject: &mut SubjectInput) -> Self {
        let started = subject.engine.start(&truncate_before_use(scenario, subject.first_use));
        let differ =
            FrameDiffer::new(reference_fields, started.as_ref().copied().unwrap_or_default(), subject.use_mapping);
        let has_no_field =
            differ.compared_fields.union(differ.unmapped_fields).is_empty() && !reference_fields.is_empty();
        let result = Comparison {
            frame_count: 0,
            tick: 0,
            fields: differ.compared_fields,
            is_mapped: differ.mapping.is_some(),
            divergences: Vec::new(),
            outcome: Outcome::Completed,
            cycles: RunCycles::default(),
        };
        let mut comparator = Self { scenario, reference_fields, differ, analyzers: None, result, is_running: true };
        if let Err(error) = started {
            comparator.stop(0, Outcome::from_subject_error(&error));
        } else if has_no_field {
            comparator.stop(0, Outcome::InvalidInput("the subject and the reference have no common field".to_owned()));
        }
        comparator
    }

    /// Ends the comparison at `tick`, unless it has ended already.
    #[cold]
    pub fn stop(&mut self, tick: u32, outcome: Outcome) {
        if std::mem::take(&mut self.is_running) {
            (self.result.tick, self.result.outcome) = (tick, outcome);
        }
    }

    /// Advances `subject` to `tick`, and compares its frame with `expected`. `before` is the reference's previous frame.
    #[inline]
    pub fn compare_frame(
        &mut self,
        tick: u32,
        expected: Option<Frame>,
        before: Option<&Values>,
        subject: &mut SubjectInput,
    ) {
        let advanced = subject.engine.advance();
        // A trace may continue past the truncation. A process must end its run there without a failure.
        if let Some(first_use) = subject.first_use.filter(|first_use| first_use.tick.max(1) == tick)
            && !matches!(advanced, Err(EngineError::Failed(_)))
        {
            return self.stop(tick - 1, Outcome::MissingFeature(first_use.feature));
        }
        let actual = match advanced {
            Ok(has_frame) => has_frame.then(|| subject.engine.get_frame()),
            Err(error) => return self.stop(tick, Outcome::from_subject_error(&error)),
        };
        let fields = match (expected, actual) {
            (Some(expected), Some(actual)) => {
                self.result.frame_count = tick;
                self.result.cycles.add_frame(tick, actual.metrics, subject.cycle_budget);
                match self.differ.find_differences(expected, actual, before) {
                    FieldSet::EMPTY => return,
                    fields => fields,
                }
            }
            (None, None) => return self.stop(tick.saturating_sub(1), Outcome::Completed),
            _ => FieldSet::EMPTY,
        };
        self.handle_difference(tick, fields, [expected, actual], before, subject);
    }

    /// Records the new causes of a difference in `fields`, and stops unless the subject is back on the reference's
    /// trajectory in the next frame.
    #[inline(never)]
    fn handle_difference(
        &mut self,
        tick: u32,
        mut fields: FieldSet,
        frames: [Option<Frame>; 2],
        before: Option<&Values>,
        subject: &SubjectInput,
    ) {
        let Self { differ, result, .. } = self;
        let (tracker, classifier) = &mut **self.analyzers.get_or_insert_with(|| {
            Box::new((ContextTracker::new(self.scenario), Classifier::new(result.fields, subject.is_resynchronized)))
        });
        let (context, both_frames) = (tracker.advance_to(tick), frames[0].zip(frames[1]));
        if let Some(mapping) = differ.mapping.as_mut().filter(|_| context.after_scan.last_exit.is_some()) {
            fields = fields.difference(mapping.add_exit());
            if fields.is_empty() && both_frames.is_some() {
                return;
            }
        }
        let is_resynchronized = subject.is_resynchronized && both_frames.is_some() && differ.unmapped_fields.is_empty();
        // A resynchronized subject continues from the port's state, which must be the reference's.
        let is_port_exact = is_resynchronized && context.undefined.is_none() && select_game_fields(fields).is_empty()
            || frames[0].is_some_and(|expected| tracker.is_port_exact(tick, expected, self.reference_fields));
        let can_continue = is_resynchronized && is_port_exact;
        if let (Some(cause), false) = (context.undefined, can_continue) {
            return self.stop(tick, Outcome::Undefined(cause));
        }

        let values = both_frames.map(|(expected, actual)| [expected.values, actual.values]);
        let mapped = differ.mapping.as_ref().zip(values).map(|(mapping, [a, b])| mapping.map_histories(a, b));
        let create_cause =
            |cause, mismatch| vec![Classification::new(Signature::new(Trigger::default(), cause, mismatch), true)];
        let causes = match values {
            None => {
                create_cause(Cause::GameEnd, if frames[0].is_none() { Mismatch::Missed } else { Mismatch::Invented })
            }
            _ if !differ.unmapped_fields.is_empty() => create_cause(Cause::HistoryFormat, Mismatch::Other),
            Some(values) => {
                classifier.classify_frame(&FramePair { tick, fields, values, mapped: mapped.as_ref(), context })
            }
        };
        for Classification { signature, is_visible, is_later_effect } in causes {
            // A later effect shows a player's view of an unlisted divergence. That of a listed one is listed with it.
            let is_listed_effect = is_later_effect && !result.has_divergence(signature, false, None);
            if is_listed_effect || can_continue && result.has_divergence(signature, is_visible, None) {
                continue;
            }
            let copy_frames = || frames.map(|frame| frame.map(|frame| differ.copy_frame(frame)));
            // Copying the levels is slow. Before a divergence is known to be new, only a condition on a hash needs them.
            let needs_levels = result.divergences.is_empty() || !fields.intersection(FieldSet::HASHES).is_empty();
            let [reference, actual] = match needs_levels {
                true => copy_frames(),
                false => frames.map(|frame| frame.map(|frame| OwnedFrame { values: *frame.values, level: None })),
            };
            let edges = values
                .into_iter()
                .flatten()
                .flat_map(|it| [it.game.bump_col_left_of_wall, it.game.bump_col_right_of_wall]);
            let mut divergence = Divergence {
                tick,
                fields,
                signature,
                is_visible,
                context: context.scan,
                bump_tile: edges.filter(|&slot| slot >= 0).find_map(|slot| tracker.get_scanned_tile(slot)),
                is_port_exact,
                reference,
                subject: actual,
                before: before.copied(),
                mapped,
                entry: None,
            };
            divergence.entry = if is_later_effect { None } else { (subject.find_entry)(&divergence) };
            if !can_continue || !result.has_divergence(signature, is_visible, divergence.entry.as_deref()) {
                if !needs_levels {
                    [divergence.reference, divergence.subject] = copy_frames();
                }
                result.divergences.push(divergence);
            }
        }
        if !can_continue {
            // The effects of an earlier divergence have no cause of their own, but cannot be what ends a comparison.
            let is_recorded = result.divergences.last().is_some_and(|divergence| divergence.tick == tick);
            let failure =
                || Outcome::ReferenceFailed("the reference differs from `port`, which runs the history".to_owned());
            self.stop(tick, if is_recorded { Outcome::Diverged } else { failure() });
        }
    }
}
