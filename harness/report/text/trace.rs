//! The text format of `popdiff trace`: one line per frame, with its events and room diagrams.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use anyhow::Error;
use popdiff_port::Level;

use super::room::{DiagramSide, RoomDiagram};
use crate::engine::Engine;
use crate::frame::{Field, FieldSet, Values};
use crate::report::style::{BOLD, DIM, Styler, WARNING};
use crate::report::view::events::Event;
use crate::report::view::frame::{FrameView, KID_COLUMN_FIELD, KID_FIELDS, RoomExit, get_keys_at};
use crate::report::view::playback::{PlaybackResult, play_scenario};
use crate::scenario::{Scenario, key_script};

/// The heading and the field of each numeric column.
const NUMERIC_COLUMNS: [(&str, Field); 5] = [
    ("room", KID_FIELDS.room),
    ("row", KID_FIELDS.row),
    ("col", KID_COLUMN_FIELD),
    ("x", KID_FIELDS.x),
    ("y", KID_FIELDS.y),
];

/// The frames of one engine, displayed as text. `{:#}` adds colors.
pub struct TextTrace<'a> {
    scenario: &'a Scenario,
    fields: FieldSet,
    lines: Vec<TraceLine>,
    events: Vec<Event>,
    /// `None` if the engine produced no frame.
    pub last_tick: Option<u32>,
    /// The error that ended the run early.
    pub error: Option<Error>,
}

/// Consecutive frames with the same text.
struct TraceLine {
    ticks: RangeInclusive<u32>,
    text: String,
    /// The frame to render as a diagram below the line.
    diagram_frame: Option<Box<OwnedFrameView>>,
}

/// The members of a [`FrameView`] that change during a run.
struct OwnedFrameView {
    values: Values,
    level: Option<Level>,
    exit: Option<RoomExit>,
}

impl OwnedFrameView {
    fn new(view: &FrameView) -> Self {
        Self { values: *view.values, level: view.level.copied(), exit: view.exit }
    }
}

impl<'a> TextTrace<'a> {
    /// Runs `scenario` on `engine`. With `selected_ticks`, keeps only those frames, each with a diagram. Otherwise
    /// keeps all frames, with a diagram for the first, the last, and each that has a bump or a room exit.
    pub fn from_engine(
        scenario: &'a Scenario,
        engine: &mut dyn Engine,
        selected_ticks: Option<RangeInclusive<u32>>,
    ) -> Self {
        let (mut lines, mut last_frame) = (Vec::<TraceLine>::new(), None);
        // One frame after the selection shows whether the run ends at its last tick.
        let end_tick = selected_ticks.as_ref().map_or(u32::MAX, |ticks| ticks.end().saturating_add(2));
        let result = play_scenario(scenario, engine, end_tick, |tick, view| {
            match &selected_ticks {
                Some(ticks) if !ticks.contains(&tick) => return,
                Some(_) => {}
                None => last_frame = Some(OwnedFrameView::new(&view)),
            }
            let has_diagram = selected_ticks.is_some() || tick == 0 || view.has_bumped() || view.exit.is_some();
            let text = format_frame(tick, &view);
            match lines.last_mut() {
                Some(line) if line.text == text && line.diagram_frame.is_none() && !has_diagram => {
                    line.ticks = *line.ticks.start()..=tick;
                }
                _ => {
                    let diagram_frame = has_diagram.then(|| Box::new(OwnedFrameView::new(&view)));
                    lines.push(TraceLine { ticks: tick..=tick, text, diagram_frame });
                }
            }
        });
        if let Some((line, frame)) = lines.last_mut().zip(last_frame) {
            line.diagram_frame = Some(Box::new(frame));
        }
        let PlaybackResult { fields, frame_count, events, error, .. } = result;
        Self { scenario, fields, lines, events, last_tick: frame_count.checked_sub(1), error }
    }

    fn write_events(&self, f: &mut fmt::Formatter<'_>, ticks: &RangeInclusive<u32>) -> fmt::Result {
        let events = &self.events[self.events.partition_point(|event| event.tick < *ticks.start())..];
        for Event { tick, kind, detail } in events.iter().take_while(|event| ticks.contains(&event.tick)) {
            let kind = Styler::new(f).apply_style(WARNING, kind.get_name());
            let tick = if ticks.start() == ticks.end() { String::new() } else { format!(" at tick {tick}") };
            let separator = if detail.is_empty() { "" } else { ": " };
            writeln!(f, "{:13}{kind}{tick}{separator}{detail}", "")?;
        }
        Ok(())
    }
}

/// Formats every column of a line except the tick. An unknown value is `-`.
fn format_frame(tick: u32, view: &FrameView) -> String {
    let keys = get_keys_at(view.scenario, tick).map_or_default(key_script::format_frame_keys);
    let format_field = |field| view.get_integer(field).map_or("-".to_owned(), |value| value.to_string());
    let numbers: String = NUMERIC_COLUMNS.iter().map(|&(_, field)| format!(" {:>4}", format_field(field))).collect();
    let kid = view.get_kid();
    let facing = kid.and_then(|kid| kid.facing).unwrap_or("-");
    let frame_label = kid.and_then(|kid| kid.frame_label).unwrap_or("-");
    format!("{keys:4}{numbers}  {facing:6}  {frame_label}")
}

impl Display for TextTrace<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: String = NUMERIC_COLUMNS.iter().map(|(name, _)| format!(" {name:>4}")).collect();
        let heading = format!("{:>11}  keys{names}  facing  frame", "tick");
        // The heading precedes the first line, and is repeated after each diagram.
        let mut pending_heading_style = Some(BOLD);
        for TraceLine { ticks, text, diagram_frame } in &self.lines {
            if let Some(style) = pending_heading_style.take() {
                writeln!(f, "{}", Styler::new(f).apply_style(style, &heading))?;
            }
            let (first, last) = (ticks.start(), ticks.end());
            writeln!(f, "{:>11}  {text}", if first == last { first.to_string() } else { format!("{first}-{last}") })?;
            self.write_events(f, ticks)?;
            if let Some(OwnedFrameView { values, level, exit }) = diagram_frame.as_deref() {
                let (scenario, fields) = (self.scenario, self.fields);
                let view = FrameView { scenario, values, fields, level: level.as_ref(), exit: *exit };
                writeln!(f)?;
                RoomDiagram { sides: &[DiagramSide { name: "", kid_symbol: 'P', view }], marked_slots: &[] }.fmt(f)?;
                writeln!(f)?;
                pending_heading_style = Some(DIM);
            }
        }
        Ok(())
    }
}
