//! Encodes all frames of the reference or the subject as a `Timeline` of `assets/data.js`.
//!
//! A frame that ends in a side exit is encoded in the coordinates of the room of its scan, which the diagnosis uses.

use std::ops::{Range, RangeInclusive};

use anyhow::Error;
use popdiff_port::geometry::{COLUMN_COUNT, ROW_COUNT};
use popdiff_port::{Level, RoomId, Tile};
use serde_json::{Value, json};

use super::pool::{Channel, PoolIndex, ValuePool};
use crate::engine::Engine;
use crate::frame::{Field, FieldSet, Values};
use crate::report::view::collision::{CollisionView, HistoryRow, SlotView};
use crate::report::view::frame::{BoxView, CharView, FrameView, KID_COLUMN_FIELD};
use crate::report::view::labels::{get_value_label, has_contextual_label};
use crate::report::view::playback::{PlaybackResult, play_scenario};
use crate::scenario::Scenario;
use crate::util::escape_multiline_text;

/// The screen columns and rows whose tiles the page can show.
pub const GRID_COLUMNS: RangeInclusive<i32> = -4..=COLUMN_COUNT + 3;
const GRID_ROWS: RangeInclusive<i32> = -1..=ROW_COUNT;

/// Returns the room to which the page's columns and x coordinates are relative.
fn get_origin_room(view: &FrameView) -> Option<RoomId> {
    if view.get_column_shift() == 0 { view.get_room() } else { view.get_scan_room() }
}

/// Converts the x coordinates of `character` to those of the origin room of `view`.
fn convert_char(view: &FrameView, character: CharView) -> CharView {
    let convert_box = |it: BoxView| BoxView { left: view.to_scan_x(it.left), right: view.to_scan_x(it.right), ..it };
    CharView { x: view.to_scan_x(character.x), collision_box: character.collision_box.map(convert_box), ..character }
}

/// Returns an `EncodedChar` of `assets/data.js`.
fn encode_char(character: CharView) -> impl serde::Serialize {
    let CharView { x, y, row, facing, collision_box, .. } = character;
    (x, y, row, u8::from(facing == Some("left")), collision_box.map(|it| (it.left, it.right, it.height)))
}

/// The tiles of the origin room and of the adjacent parts of its neighbors.
#[derive(PartialEq)]
struct TileGrid {
    /// The left neighbor, the origin room and the right neighbor.
    rooms: [u8; 3],
    /// Each element has the tile number in its low 5 bits, and above them the modifier if the page renders it.
    rows: Vec<Vec<u16>>,
}

impl TileGrid {
    fn from_frame(view: &FrameView) -> Option<Self> {
        let (level, room) = (view.level?, get_origin_room(view)?);
        let encode_tile = |column, row| match view.get_tile(room, column, row) {
            Some((tile @ (Tile::Gate | Tile::Door | Tile::Chomper), modifier)) => {
                u16::from(modifier) << 5 | tile as u16
            }
            Some((tile, _)) => tile as u16,
            None => 0,
        };
        Some(Self {
            rooms: [-1, 0, COLUMN_COUNT].map(|column| level.resolve_position(room, column, 0).room.0),
            rows: GRID_ROWS.map(|row| GRID_COLUMNS.map(|column| encode_tile(column, row)).collect()).collect(),
        })
    }
}

fn encode_tile_grid(grid: &TileGrid, pool: &mut ValuePool) -> Value {
    json!({ "rooms": grid.rooms, "rows": grid.rows.iter().map(|row| pool.intern_value(row)).collect::<Vec<_>>() })
}

/// Returns a `CollisionView` of `assets/data.js`.
fn encode_history(history: &CollisionView, pool: &mut ValuePool) -> (i8, i8, [PoolIndex; 4]) {
    let encode_slot = |slot: &SlotView| (slot.column, slot.flags.0, u8::from(slot.is_valid), slot.room_tag);
    let get_slot_bytes = |slot: &SlotView| {
        [
            slot.column as u8,
            slot.flags.0,
            slot.is_valid.into(),
            slot.room_tag.is_some().into(),
            slot.room_tag.unwrap_or(0) as u8,
        ]
    };
    let rows = HistoryRow::ALL.map(|row| {
        let slots = history.get_slots(row);
        let source = Vec::from_iter(slots.iter().map(get_slot_bytes));
        pool.intern_cached("slots", source.as_flattened(), || Vec::from_iter(slots.iter().map(encode_slot)))
    });
    (history.scanned_columns.left, history.scanned_columns.right, rows)
}

/// The channels of a timeline that is being recorded.
struct TimelineChannels {
    room: Channel<Option<RoomId>>,
    tiles: Channel<Option<TileGrid>>,
    kid: Channel<Option<CharView>>,
    guard: Channel<Option<CharView>>,
    collision: Channel<Option<CollisionView>>,
    /// For each field, the formatted value, followed by its label if it has one.
    fields: Vec<(Field, Channel<PoolIndex>)>,
    previous_values: Option<Values>,
    /// The origin room and the level from which `tiles` was last computed.
    tile_source: Option<(Option<RoomId>, Option<Level>)>,
}

impl TimelineChannels {
    fn new() -> Self {
        Self {
            room: Channel::new(),
            tiles: Channel::new(),
            kid: Channel::new(),
            guard: Channel::new(),
            collision: Channel::new(),
            fields: FieldSet::ALL.iter().map(|field| (field, Channel::new())).collect(),
            previous_values: None,
            tile_source: None,
        }
    }

    fn add_frame(&mut self, tick: u32, view: &FrameView, pool: &mut ValuePool) {
        let room = get_origin_room(view);
        self.room.set_value(tick, room, |room| pool.intern_value(room.map(|room| room.0)));
        let has_same_tiles = self.tile_source.as_ref().is_some_and(|(source_room, level)| {
            *source_room == room && level.as_ref().map(Level::as_bytes) == view.level.map(Level::as_bytes)
        });
        if !has_same_tiles {
            self.tile_source = Some((room, view.level.copied()));
            self.tiles.set_value(tick, TileGrid::from_frame(view), |grid| {
                let encoded = grid.as_ref().map(|grid| encode_tile_grid(grid, pool));
                pool.intern_value(encoded)
            });
        }
        for (channel, character) in [(&mut self.kid, view.get_kid()), (&mut self.guard, view.get_guard())] {
            let character = character.map(|character| convert_char(view, character));
            channel.set_value(tick, character, |character| pool.intern_value(character.map(encode_char)));
        }
        self.collision.set_value(tick, CollisionView::from_frame(view), |history| {
            let encoded = history.as_ref().map(|history| encode_history(history, pool));
            pool.intern_value(encoded)
        });

        // The label of `Kid.curr_col` is a tile name, which also depends on the kid's row and room.
        let previous = self.previous_values.as_ref();
        let has_kid_changed = previous.is_none_or(|previous| previous.game.Kid != view.values.game.Kid);
        for (field, channel) in self.fields.iter_mut().filter(|(field, _)| view.fields.contains(*field)) {
            let has_changed = previous.is_none_or(|previous| field.get_bytes(previous) != field.get_bytes(view.values));
            if has_changed || has_kid_changed && *field == KID_COLUMN_FIELD {
                let format_texts = || {
                    Vec::from_iter([field.format_value(view.values)].into_iter().chain(get_value_label(*field, view)))
                };
                let index = match has_contextual_label(*field) {
                    true => pool.intern_value(format_texts()),
                    false => pool.intern_cached(field.get_name(), field.get_bytes(view.values), format_texts),
                };
                channel.set_value(tick, index, |&index| index);
            }
        }
        self.previous_values = Some(*view.values);
    }

    /// Stores the timeline in `pool`, with the events of `result` from `first_tick` on.
    fn into_pool_index(self, result: &PlaybackResult, first_tick: u32, pool: &mut ValuePool) -> PoolIndex {
        let fields: Vec<_> = (self.fields.into_iter())
            .map(|(field, channel)| result.fields.contains(field).then(|| channel.into_pool_index(pool)))
            .collect();
        let events = result.events.iter().filter(|event| event.tick >= first_tick);
        let events: Vec<_> = events.map(|event| (event.tick, event.kind.get_name(), &event.detail)).collect();
        let timeline = json!({
            "endTick": result.frame_count,
            "error": result.error.as_ref().map(format_error),
            "events": pool.intern_value(events),
            "room": self.room.into_pool_index(pool),
            "tiles": self.tiles.into_pool_index(pool),
            "kid": self.kid.into_pool_index(pool),
            "guard": self.guard.into_pool_index(pool),
            "collision": self.collision.into_pool_index(pool),
            "fields": fields,
        });
        pool.intern_value(timeline)
    }
}

fn format_error(error: &Error) -> String {
    escape_multiline_text(&format!("{error:#}"))
}

/// Runs `scenario` on `engine`, and stores the frames of `ticks` in `pool`. Calls `visit_frame` for each.
pub fn record_timeline(
    scenario: &Scenario,
    engine: &mut dyn Engine,
    ticks: Range<u32>,
    pool: &mut ValuePool,
    mut visit_frame: impl FnMut(u32, &FrameView),
) -> PoolIndex {
    let mut channels = TimelineChannels::new();
    let result = play_scenario(scenario, engine, ticks.end, |tick, view| {
        if ticks.contains(&tick) {
            channels.add_frame(tick, &view, pool);
            visit_frame(tick, &view);
        }
    });
    channels.into_pool_index(&result, ticks.start, pool)
}

/// Stores a timeline in `pool` that has only `view` at `tick`, or no frame if `view` is `None`.
pub fn record_single_frame(tick: u32, view: Option<FrameView>, pool: &mut ValuePool) -> PoolIndex {
    let mut channels = TimelineChannels::new();
    view.iter().for_each(|view| channels.add_frame(tick, view, pool));
    let (fields, frame_count) = view.map_or((FieldSet::EMPTY, 0), |view| (view.fields, tick + 1));
    channels.into_pool_index(&PlaybackResult { fields, frame_count, events: Vec::new(), error: None }, tick, pool)
}

/// Stores a timeline without frames in `pool`, for an engine that failed to open with `error`.
pub fn record_empty_timeline(error: &Error, pool: &mut ValuePool) -> PoolIndex {
    let events = pool.intern_value(json!([]));
    pool.intern_value(json!({ "endTick": 0, "error": format_error(error), "events": events, "fields": [] }))
}
