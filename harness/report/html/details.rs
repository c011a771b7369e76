//! Encodes the diagnosis and the frames of an item. A report does not keep its frames, so the run is played again.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use anyhow::{Context, Result};
use serde::Serialize;

use super::items::Item;
use super::pool::{Channel, PoolIndex, ValuePool};
use super::timeline::{record_empty_timeline, record_single_frame, record_timeline};
use crate::backend::Recording;
use crate::check::{Reference, Report, Run};
use crate::compare::Outcome;
use crate::engine::{CaseSelection, Engine, SubjectId, SubjectKind};
use crate::frame::Field;
use crate::machine::Machine;
use crate::report::diagnosis::command::find_subject_spec;
use crate::report::diagnosis::divergence::{DivergenceView, diagnose_run, get_side_names, get_stored_fields};
use crate::report::text::divergence::DivergenceText;
use crate::report::text::summary::describe_uncompared_fields;
use crate::report::view::collision::SlotPosition;
use crate::report::view::labels::{LevelDifference, list_level_differences};
use crate::scenario::key_script;
use crate::subject::{Subject, SubjectSpec};

/// The maximum number of frames of one item.
const MAX_ITEM_FRAME_COUNT: u32 = 20_000;
/// The number of frames after the stop tick that a truncated item keeps.
const TRAILING_FRAME_COUNT: u32 = 1000;

/// The `Details` of `assets/data.js`, which documents the members.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Details {
    side_names: [String; 2],
    first_tick: u32,
    keys: PoolIndex,
    timelines: [PoolIndex; 2],
    differing_fields: Vec<&'static str>,
    level_differences: Vec<LevelDifference>,
    compared_fields: PoolIndex,
    marked_slots: Vec<SlotPosition>,
    cause: Vec<String>,
    notes: Vec<String>,
    text: String,
}

/// Returns the ticks whose frames the page has for `item`. They include its stop tick.
pub fn get_tick_range(item: Item) -> Range<u32> {
    let end_tick = item.get_stop_tick().map_or(0, |tick| tick + TRAILING_FRAME_COUNT).max(MAX_ITEM_FRAME_COUNT);
    let end_tick = end_tick.min(item.run.scenario.keys.len() as u32 + 1);
    end_tick.saturating_sub(MAX_ITEM_FRAME_COUNT)..end_tick
}

/// Whether the comparison has shown that the port's frames of `run` equal the reference's in every field.
fn is_port_equal_to_reference(run: &Run) -> bool {
    run.subject.kind == SubjectKind::Port
        && matches!(run.comparison.outcome, Outcome::Completed)
        && run.comparison.divergences.is_empty()
        && run.get_uncompared_fields().is_empty()
}

/// Keeps engines open, because opening one can take longer than a run.
#[derive(Default)]
struct EngineCache(HashMap<SubjectId, Box<dyn Engine>>);

impl EngineCache {
    fn get_or_open(&mut self, spec: &SubjectSpec, machine: &Machine) -> Result<&mut dyn Engine> {
        Ok(match self.0.entry(spec.id.clone()) {
            Entry::Occupied(entry) => entry.into_mut().as_mut(),
            Entry::Vacant(entry) => entry.insert(Subject::open(spec, machine)?.engine).as_mut(),
        })
    }
}

/// Identifies the frames of a reference, which the items of one case share.
#[derive(PartialEq, Eq, Hash)]
struct ReferenceKey {
    case_index: usize,
    is_recorded: bool,
    /// The subject for which the level was edited, if it was.
    edited_for: Option<SubjectId>,
    ticks: Range<u32>,
}

pub struct DetailsEncoder<'a> {
    report: &'a Report,
    pool: &'a mut ValuePool,
    engines: EngineCache,
    reference_timelines: HashMap<ReferenceKey, PoolIndex>,
}

impl<'a> DetailsEncoder<'a> {
    pub fn new(report: &'a Report, pool: &'a mut ValuePool) -> Self {
        Self { report, pool, engines: EngineCache::default(), reference_timelines: HashMap::new() }
    }

    pub fn get_pool(&self) -> &ValuePool {
        self.pool
    }

    /// Stores the details of `item` in the pool.
    pub fn encode_details(&mut self, item: Item) -> PoolIndex {
        let (report, run, mut ticks) = (self.report, &*item.isolate_run(), get_tick_range(item));
        let mut notes = Vec::from_iter(describe_uncompared_fields(run).map(|it| format!("Not compared: {it}.")));
        let key_count = run.scenario.keys.len();
        if ticks.len() <= key_count {
            notes.push(format!("This page has only ticks {} to {} of {key_count}.", ticks.start, ticks.end - 1));
        }
        let (subject, is_reproduced) = (self.record_subject(item, run, ticks.clone()))
            .unwrap_or_else(|error| (record_empty_timeline(&error, self.pool), true));
        let timelines = match DivergenceView::from_run(run) {
            Some(view) if !is_reproduced => {
                let tick = view.divergence.tick;
                let is_resumed = item.run.comparison.divergences.iter().any(|other| other.tick < tick);
                let reason = match is_resumed {
                    true => "The run was resumed after an earlier divergence",
                    false => "The subject is not deterministic",
                };
                notes.push(format!("{reason}, so this page has only the two frames that were compared at this tick."));
                ticks = tick..tick + 1;
                view.get_frame_views().map(|frame| record_single_frame(tick, frame, self.pool))
            }
            _ if is_port_equal_to_reference(item.run) => {
                self.reference_timelines.insert(get_reference_key(item, ticks.clone()), subject);
                [subject; 2]
            }
            _ => [self.get_reference_timeline(item, ticks.clone()), subject],
        };
        let mut keys = Channel::new();
        for tick in ticks.start.max(1)..ticks.end.min(key_count as u32 + 1) {
            let frame_keys = run.scenario.keys[tick as usize - 1];
            keys.set_value(tick, frame_keys, |&it| self.pool.intern_value(key_script::format_frame_keys(it)));
        }
        let (diagnosis, divergence) = (diagnose_run(run), run.get_divergence());
        let details = Details {
            side_names: get_side_names(run),
            first_tick: ticks.start,
            keys: keys.into_pool_index(self.pool),
            timelines,
            differing_fields: divergence.map_or_default(|divergence| divergence.fields.list_names()),
            level_differences: divergence.map_or_default(list_level_differences),
            compared_fields: self.pool.intern_value(run.comparison.fields.list_names()),
            marked_slots: diagnosis.slots,
            cause: diagnosis.sentences,
            notes,
            text: item.failure.map_or_default(|_| DivergenceText { report, run }.to_string()),
        };
        self.pool.intern_value(details)
    }

    fn get_reference_timeline(&mut self, item: Item, mut ticks: Range<u32>) -> PoolIndex {
        // Stop before a frame in which the engine crashed or timed out.
        if let Outcome::ReferenceFailed(_) = item.run.comparison.outcome {
            ticks.end = ticks.end.min(item.run.comparison.tick);
        }
        let key = get_reference_key(item, ticks.clone());
        if let Some(&timeline) = self.reference_timelines.get(&key) {
            return timeline;
        }
        let timeline =
            self.record_reference(item.run, ticks).unwrap_or_else(|error| record_empty_timeline(&error, self.pool));
        self.reference_timelines.insert(key, timeline);
        timeline
    }

    fn record_reference(&mut self, run: &Run, ticks: Range<u32>) -> Result<PoolIndex> {
        let (machine, mut recording) = (&self.report.machine, None);
        let engine: &mut dyn Engine = match run.reference {
            Reference::Live => self.engines.get_or_open(&SubjectSpec::new(SubjectKind::Sdlpop), machine)?,
            Reference::Port => self.engines.get_or_open(&SubjectSpec::new(SubjectKind::Port), machine)?,
            Reference::Recorded => recording
                .insert(Recording::open(run.case.get_recording_source())?.context("the recording no longer exists")?),
        };
        Ok(record_timeline(&run.scenario, engine, ticks, self.pool, |_, _| {}))
    }

    /// `run` is the isolated run of `item`. The flag in the result is false if the subject's frame at the divergence
    /// is not the frame that was compared.
    fn record_subject(&mut self, item: Item, run: &Run, mut ticks: Range<u32>) -> Result<(PoolIndex, bool)> {
        let spec = find_subject_spec(self.report, run).context("a Rust subject cannot be opened a second time")?;
        let engine = self.engines.get_or_open(spec, &self.report.machine)?;
        engine.select_case(CaseSelection { case: &run.case, is_only_case: true, is_recording_reserved: false })?;
        // Stop before a frame in which the subject failed, or that needs a missing feature.
        ticks.end = ticks.end.min(match item.run.comparison.outcome {
            Outcome::SubjectFailed(_) => item.run.comparison.tick,
            Outcome::MissingFeature(_) => item.run.comparison.tick + 1,
            _ => u32::MAX,
        });
        // From the stop tick on, the page shows what a player would see.
        engine.resynchronize_until(item.get_stop_tick().unwrap_or(0));
        let compared = run.get_divergence().and_then(|it| Some((it.tick, &it.subject.as_ref()?.values)));
        let mut is_reproduced = compared.is_none();
        let timeline = record_timeline(&run.scenario, engine, ticks, self.pool, |tick, view| {
            let Some((_, values)) = compared.filter(|&(compared_tick, _)| compared_tick == tick) else { return };
            let is_equal =
                |field: Field| field.get_integer(values).is_none_or(|it| view.get_integer(field) == Some(it));
            is_reproduced = get_stored_fields(run).iter().all(is_equal);
        });
        Ok((timeline, is_reproduced))
    }
}

fn get_reference_key(item: Item, ticks: Range<u32>) -> ReferenceKey {
    let Item { case_index, run, .. } = item;
    let edited_for = run.is_level_edited.then(|| run.subject.clone());
    ReferenceKey { case_index, is_recorded: run.reference == Reference::Recorded, edited_for, ticks }
}
