//! Runs a scenario on one engine, with no comparison, and decodes each frame for display.

use anyhow::Error;
use popdiff_port::{Action, Level};

use super::events::{Event, EventCollector, EventKind};
use super::frame::{BUMPED_FIELD, DRAWN_ROOM_FIELD, FrameView, RoomExit};
use crate::engine::Engine;
use crate::frame::{Field, FieldGroup, FieldSet, Frame, LevelHashes, LevelTracker, Values};
use crate::scenario::{Scenario, Simulation};

/// Returns the port's level at `tick`, if its tiles match the hash in `values`.
pub fn reconstruct_level(scenario: &Scenario, tick: u32, values: &Values) -> Option<Level> {
    let level = *Simulation::new(scenario).advance_to(tick)?.world.level;
    matches_tiles_hash(&level, values).then_some(level)
}

fn matches_tiles_hash(level: &Level, values: &Values) -> bool {
    let (actual, expected) = (LevelHashes::from_level(level.as_bytes()).tiles_hash, values.level.tiles_hash);
    actual == expected
}

#[derive(Default)]
pub struct PlaybackResult {
    /// The fields that the engine provides.
    pub fields: FieldSet,
    pub frame_count: u32,
    pub events: Vec<Event>,
    /// The T-states of each frame, from tick 1. Empty if the engine does not count them.
    pub cycles: Vec<u64>,
    /// The error that ended the playback. The frames and events before it are valid.
    pub error: Option<Error>,
}

/// Runs `scenario` on `engine`, and calls `visit_frame` with the tick and the view of each frame before `end_tick`.
pub fn play_scenario(
    scenario: &Scenario,
    engine: &mut dyn Engine,
    end_tick: u32,
    mut visit_frame: impl FnMut(u32, FrameView),
) -> PlaybackResult {
    let fields = match engine.start(scenario) {
        Ok(fields) => fields,
        Err(error) => return PlaybackResult { error: Some(error.into()), ..PlaybackResult::default() },
    };
    let (mut levels, mut collector) = (LevelReconstructor::new(scenario), EventCollector::new(scenario));
    let mut previous: Option<(Values, Option<RoomExit>)> = None;
    let (mut tick, mut error, mut cycles) = (0, None, Vec::new());
    while tick < end_tick {
        match engine.advance() {
            Ok(true) if tick as usize <= scenario.keys.len() => {}
            Ok(_) => break,
            Err(cause) => {
                error = Some(Error::from(cause).context(format!("at tick {tick}")));
                break;
            }
        }
        let frame = engine.get_frame();
        cycles.extend(frame.metrics.cycles.filter(|_| tick > 0));
        let values = levels.add_frame(tick, frame, fields);
        let level = levels.level.as_ref();
        let mut view = FrameView { scenario, values: &values, fields, level, exit: None }
            .with_exit_since(previous.as_ref().map(|(values, _)| values), tick);
        // There is no scan while the kid turns, so the exit of an earlier frame still follows the latest scan.
        if values.game.Kid.action == Action::Turning as u8 {
            view.exit = view.exit.or(previous.and_then(|(_, exit)| exit));
        }
        visit_frame(tick, view);
        collector.add_frame(Frame::new(&values, level.map(Level::as_bytes)));
        (previous, tick) = (Some((values, view.exit)), tick + 1);
    }

    let mut events = collector.into_events();
    if error.is_some() || tick >= end_tick {
        // The playback was truncated, so its last frame is not the end of the game.
        events.pop_if(|event| event.kind == EventKind::GameOver);
    }
    remove_unsupported_events(&mut events, fields);
    PlaybackResult { fields, frame_count: tick, events, cycles, error }
}

/// If `fields` lacks a field that event detection reads, keeps only the events that a single field determines, and
/// clears their details.
fn remove_unsupported_events(events: &mut Vec<Event>, fields: FieldSet) {
    if FieldSet::from_group(FieldGroup::Visible).difference(fields).iter().all(|field| field == Field::TILES_HASH) {
        return;
    }
    events.retain(|event| match event.kind {
        EventKind::Bump => fields.contains(BUMPED_FIELD),
        EventKind::RoomChange => fields.contains(DRAWN_ROOM_FIELD),
        _ => false,
    });
    events.iter_mut().for_each(|event| event.detail.clear());
}

/// Supplies the level and its hashes for each frame, whichever of the two the engine provides.
struct LevelReconstructor {
    /// The level of the latest frame, or `None` if it is unknown.
    level: Option<Level>,
    tracker: LevelTracker,
    /// The same scenario on the port, whose level is used if it matches the engine's hash.
    simulation: Simulation,
}

impl LevelReconstructor {
    fn new(scenario: &Scenario) -> Self {
        Self { level: None, tracker: LevelTracker::default(), simulation: Simulation::new(scenario) }
    }

    /// Updates `level` from `frame`, which has `fields`. Returns the values of `frame` with the level hashes.
    fn add_frame(&mut self, tick: u32, frame: Frame, fields: FieldSet) -> Values {
        if let Some(bytes) = frame.level {
            self.level = Level::from_bytes(bytes);
        } else if fields.contains(Field::TILES_HASH) {
            if let Some(level) = &mut self.level {
                frame
                    .level_changes
                    .iter()
                    .for_each(|change| level.as_bytes_mut()[usize::from(change.offset)] = change.value);
            }
            self.simulation.advance_to(tick);
            let candidates = [self.level, self.simulation.get_game().map(|game| *game.world.level)];
            self.level = candidates.into_iter().flatten().find(|level| matches_tiles_hash(level, frame.values));
        }
        self.tracker.update(frame)
    }
}
