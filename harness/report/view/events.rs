//! The events of a run: bumps, room changes, falls and deaths. Their text is the content of `snapshots/events`.

use std::fmt;

use anyhow::{Result, ensure};
use popdiff_port::geometry::get_column_at;
use popdiff_port::sequence::SequenceAddress;
use popdiff_port::{Action, CharId, Facing, Level, RoomId};
use sdlpop_sys::State;
use sdlpop_sys::layouts::Character;

use super::frame::is_restart_tick;
use crate::engine::Engine;
use crate::frame::Frame;
use crate::frame::collision::{get_slot_index, get_x_before_exit, has_exited_room, is_fall_within_room};
use crate::scenario::Scenario;

/// The distance in x by which a gate pushes the kid in one frame.
pub const GATE_PUSH_DISTANCE: u8 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// A level starts or restarts.
    Start,
    Bump,
    /// A gate pushes the kid.
    Push,
    RoomChange,
    Fall,
    Land,
    /// A guard appears or disappears, or its hit points change.
    Guard,
    Death,
    /// The kid's hit points change.
    Health,
    /// The last frame of a run that used all of its keys.
    End,
    /// The last frame of a run whose game ended.
    GameOver,
    /// A divergence that a ledger entry matches. It is added by a caller that has the result of a comparison.
    Listed,
}

impl EventKind {
    pub const fn get_name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Bump => "bump",
            Self::Push => "push",
            Self::RoomChange => "room",
            Self::Fall => "fall",
            Self::Land => "land",
            Self::Guard => "guard",
            Self::Death => "death",
            Self::Health => "health",
            Self::End => "end",
            Self::GameOver => "over",
            Self::Listed => "listed",
        }
    }
}

/// A change of state that a player can observe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub tick: u32,
    pub kind: EventKind,
    pub detail: String,
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>4}  {:<7} {}", self.tick, self.kind.get_name(), self.detail)
    }
}

/// Runs `scenario` on `engine`, and returns its events in tick order.
pub fn list_events(scenario: &Scenario, engine: &mut dyn Engine) -> Result<Vec<Event>> {
    engine.start(scenario)?;
    let (mut collector, key_count) = (EventCollector::new(scenario), scenario.keys.len());
    while engine.advance()? {
        let tick = collector.next_tick;
        ensure!(
            tick as usize <= key_count,
            "the subject has a frame at tick {tick}, and the scenario has {key_count} keys"
        );
        collector.add_frame(engine.get_frame());
    }
    Ok(collector.into_events())
}

/// Detects events in the consecutive frames of one run.
pub struct EventCollector<'a> {
    scenario: &'a Scenario,
    events: Vec<Event>,
    previous: Option<State>,
    next_tick: u32,
}

impl<'a> EventCollector<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        Self { scenario, events: Vec::new(), previous: None, next_tick: 0 }
    }

    /// Adds the events of `frame`, which is the frame of the next tick.
    pub fn add_frame(&mut self, frame: Frame) {
        let tick = self.next_tick;
        let previous = self.previous.as_ref().filter(|_| !is_restart_tick(self.scenario, tick));
        detect_events(previous, frame, |kind, detail| self.events.push(Event { tick, kind, detail }));
        (self.previous, self.next_tick) = (Some(frame.values.game), tick + 1);
    }

    /// Returns the events, followed by an `End` or `GameOver` event for the last frame, if there is one.
    pub fn into_events(mut self) -> Vec<Event> {
        if let Some(last) = self.previous {
            let has_used_all_keys = self.next_tick as usize > self.scenario.keys.len();
            let kind = if has_used_all_keys { EventKind::End } else { EventKind::GameOver };
            self.events.push(Event { tick: self.next_tick - 1, kind, detail: format_exact_position(last.Kid) });
        }
        self.events
    }
}

/// Calls `emit_event` for each event of `frame`. `previous` is `None` at tick 0 and at a restart.
fn detect_events(previous: Option<&State>, frame: Frame, mut emit_event: impl FnMut(EventKind, String)) {
    let current = &frame.values.game;
    let (level_number, new) = (current.current_level, current.Kid);
    let Some(previous) = previous.filter(|previous| previous.current_level == level_number) else {
        return emit_event(EventKind::Start, format!("level {level_number} {}", format_exact_position(new)));
    };
    let (old, new_x) = (previous.Kid, get_x_before_exit(previous, current));
    let is_falling = |character: Character| character.action == Action::Falling as u8;
    if current.bumped != 0 {
        let (obstacle, sequences) = (describe_obstacle(previous, frame), format_sequence_change(old, new));
        emit_event(EventKind::Bump, format!("{obstacle}, x {} to {new_x}, {sequences}", old.x));
    } else if old.curr_seq == new.curr_seq && old.x.abs_diff(new_x) == GATE_PUSH_DISTANCE && !is_falling(new) {
        emit_event(EventKind::Push, format!("by a gate, x {} to {new_x}", old.x));
    }
    // `drawn_room` does not change at an exit from a self-linked room.
    let has_exited = has_exited_room(previous, current) && !is_fall_within_room(previous, current);
    if previous.drawn_room != current.drawn_room || has_exited && old.alive < 0 && new.alive < 0 {
        emit_event(EventKind::RoomChange, format!("{} to {}, x {}", { previous.drawn_room }, new.room, new.x));
    }
    match (is_falling(old), is_falling(new)) {
        (false, true) => emit_event(EventKind::Fall, format_tile_position(new)),
        (true, false) => emit_event(EventKind::Land, format_tile_position(new)),
        _ => {}
    }
    let has_guard = |state: &State| state.Guard.direction != Facing::NONE.0;
    match (has_guard(previous), has_guard(current)) {
        (false, true) => {
            let guard = current.Guard;
            emit_event(EventKind::Guard, format!("{} appears {}", get_guard_name(guard), format_tile_position(guard)));
        }
        (true, false) => emit_event(EventKind::Guard, "is gone".to_owned()),
        (true, true) if previous.guardhp_curr != current.guardhp_curr => {
            emit_event(EventKind::Guard, format!("has {} hit points", { current.guardhp_curr }));
        }
        _ => {}
    }
    if old.alive < 0 && new.alive >= 0 {
        emit_event(EventKind::Death, format_tile_position(new));
    } else if previous.hitp_curr != current.hitp_curr && current.hitp_curr != 0 {
        emit_event(EventKind::Health, format!("{} to {}", { previous.hitp_curr }, { current.hitp_curr }));
    }
}

/// Formats `at ROOM/ROW/COL`. Most events omit x, so that a moved bump changes one line of a snapshot and not every
/// later line.
fn format_tile_position(character: Character) -> String {
    format!("at {}/{}/{}", character.room, character.curr_row, character.curr_col)
}

fn format_exact_position(character: Character) -> String {
    format!("{}, x {}", format_tile_position(character), character.x)
}

/// Formats the sequences of `old` and `new` by their variant names in the port, or one name if they are equal.
fn format_sequence_change(old: Character, new: Character) -> String {
    let [old_name, new_name] = [old, new].map(|character| {
        SequenceAddress(character.curr_seq).find_sequence().map_or("?".to_owned(), |variant| format!("{variant:?}"))
    });
    if old_name == new_name { new_name } else { format!("{old_name} to {new_name}") }
}

fn get_guard_name(guard: Character) -> &'static str {
    match CharId::ALL.into_iter().find(|&char_id| char_id as u8 == guard.charid) {
        Some(CharId::Shadow) => "the shadow",
        Some(CharId::Skeleton) => "the skeleton",
        Some(CharId::Mouse) => "the mouse",
        _ => "a guard",
    }
}

/// Describes the edge that the kid bumps into in `frame`. The slot is assigned to the screen column nearest the kid.
fn describe_obstacle(previous: &State, frame: Frame) -> String {
    let (current, kid) = (&frame.values.game, previous.Kid);
    let (edge, slot_index) = match current.bump_col_left_of_wall {
        ..0 => ("right", current.bump_col_right_of_wall),
        slot_index => ("left", slot_index),
    };
    let kid_column = get_column_at(kid.x.into());
    let column = (kid_column - 4..=kid_column + 5).find(|&column| get_slot_index(column) == slot_index as usize);
    let column = column.unwrap_or(kid_column);
    let Some(level) = frame.level.and_then(|bytes| Level::from_bytes(bytes)) else {
        return format!("{edge} edge in col {column}");
    };
    // Use the row of the scan, because a falling kid may have left it later in the frame.
    let position = level.resolve_position(RoomId(kid.room), column, current.prev_collision_row.into());
    if !position.room.is_valid() {
        return format!("{edge} edge of the level's end");
    }
    let tile = level.get_tile(position);
    let tile_name = if tile.get_wall_type().is_some() { tile.get_name() } else { "obstacle" };
    format!("{edge} edge of the {tile_name} at {}/{}/{}", position.room.0, position.get_row(), position.get_column())
}
