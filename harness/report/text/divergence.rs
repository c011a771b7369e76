//! The details of one failed run, sized to fit one screen.

use std::fmt::{self, Display};

use popdiff_port::Side;

use super::room::{DiagramSide, RoomDiagram};
use crate::check::{Report, Run};
use crate::compare::Divergence;
use crate::frame::collision::detect_exit_since_scan;
use crate::frame::{Field, FieldGroup, FieldSet};
use crate::report::diagnosis::command::{find_subject_spec, format_command};
use crate::report::diagnosis::divergence::{DivergenceView, find_closest_entry, get_keys_until, get_side_names};
use crate::report::style::{BOLD, DIM, SIDE_STYLES, Styler};
use crate::report::view::collision::{CollisionView, SlotPosition};
use crate::report::view::frame::{FrameView, is_restart_tick};
use crate::report::view::labels::{get_value_label, list_level_differences};
use crate::scenario::key_script;
use crate::util::{escape_control_characters, escape_multiline_text, format_truncated_list};

/// The maximum number of words in the `keys` line.
const MAX_KEY_WORD_COUNT: usize = 12;
/// The maximum numbers of table rows for fields and for level bytes.
const MAX_FIELD_ROW_COUNT: usize = 6;
const MAX_LEVEL_ROW_COUNT: usize = 3;
/// A longer value in the table is truncated.
const MAX_VALUE_LENGTH: usize = 30;

/// Displays the divergence of a run, its probable cause, the closest ledger entry and the command that
/// reproduces it. `{:#}` adds colors.
#[derive(Clone, Copy)]
pub struct DivergenceText<'a> {
    pub report: &'a Report,
    pub run: &'a Run,
}

impl Display for DivergenceText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { report, run } = *self;
        write_section(f, "agreed", describe_last_agreement(run))?;
        write_section(f, "keys", [format_recent_keys(run)])?;
        if let Some(view) = DivergenceView::from_run(run) {
            let diagnosis = view.find_cause();
            write_table_and_diagram(f, run, &view, &diagnosis.slots)?;
            write_section(f, "cause", diagnosis.sentences)?;
            let mut ledger_lines = describe_closest_entry(report, run);
            if run.get_entry().is_none() && find_subject_spec(report, run).is_some_and(|spec| spec.faults.is_empty()) {
                let hint = "If the difference is intended, run `entry` instead of `check` to generate an entry.";
                ledger_lines.push(hint.to_owned());
            }
            write_section(f, "ledger", ledger_lines)?;
        }
        write_section(f, "again", format_command(report, run))
    }
}

/// Writes `lines` with `label` before the first. Writes nothing if `lines` is empty.
fn write_section(f: &mut fmt::Formatter<'_>, label: &str, lines: impl IntoIterator<Item = String>) -> fmt::Result {
    let styler = Styler::new(f);
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    labels
        .zip(lines)
        .try_for_each(|(label, line)| writeln!(f, "  {} {line}", styler.apply_style(BOLD, format!("{label:7}"))))
}

/// Describes the reference's kid in the frame before the divergence.
fn describe_last_agreement(run: &Run) -> Option<String> {
    let divergence = run.get_divergence()?;
    let Some(values) = &divergence.before else { return Some("never: the initial states differ".to_owned()) };
    let tick = divergence.tick - 1;
    let view = FrameView { scenario: &run.scenario, values, fields: FieldSet::SDLPOP, level: None, exit: None };
    let (kid, room) = (view.get_kid()?, view.get_room()?.0);
    let (frame_label, facing, row, x) = (kid.frame_label?, kid.facing?, kid.row?, kid.x);
    let recent_event = match detect_exit_since_scan(&values.game) {
        _ if is_restart_tick(&run.scenario, tick) => ", after a restart",
        Some(Side::Left | Side::Right) => ", after a side exit",
        Some(Side::Up) => ", after an exit up",
        Some(Side::Down) => ", after an exit down",
        None => "",
    };
    Some(format!("until tick {tick}: {frame_label}, facing {facing}, room {room}, row {row}, x {x}{recent_event}"))
}

/// Formats the end of the key script up to the divergence of `run`, or else to the end of its comparison.
fn format_recent_keys(run: &Run) -> String {
    let keys = get_keys_until(run, run.get_divergence().map_or(run.comparison.tick, |divergence| divergence.tick));
    let mut words: Vec<_> = key_script::format_tokens(keys).rev().take(MAX_KEY_WORD_COUNT + 1).collect();
    if let Some(excess_word) = words.get_mut(MAX_KEY_WORD_COUNT) {
        "…".clone_into(excess_word);
    }
    words.reverse();
    if words.is_empty() { "none yet".to_owned() } else { words.join(" ") }
}

fn describe_closest_entry(report: &Report, run: &Run) -> Vec<String> {
    let Some((entry, unmet_conditions)) = find_closest_entry(report, run) else {
        return vec![escape_control_characters(&format!("No entry of {} matches.", report.ledger.source))];
    };
    let name = escape_control_characters(&format!("{} ({})", entry.id, entry.title));
    if unmet_conditions.is_empty() {
        return vec![format!("{name} matches{}.", if report.strict { ", but --strict rejects it" } else { "" })];
    }
    let conditions = unmet_conditions.iter().map(|condition| format!("{}.", escape_multiline_text(condition)));
    [format!("{name} is the closest entry, but does not match:")].into_iter().chain(conditions).collect()
}

fn write_table_and_diagram(
    f: &mut fmt::Formatter<'_>,
    run: &Run,
    view: &DivergenceView,
    marked_slots: &[SlotPosition],
) -> fmt::Result {
    let (names, frame_views) = (get_side_names(run), view.get_frame_views());
    if let [Some(expected), Some(actual)] = frame_views {
        write_field_table(f, view.divergence, &names, [expected, actual])?;
    }
    let create_side =
        |side: usize| Some(DiagramSide { name: &names[side], kid_symbol: ['R', 'S'][side], view: frame_views[side]? });
    let sides: Vec<_> = (0..2).filter_map(create_side).collect();
    let diagram = RoomDiagram { sides: &sides, marked_slots };
    writeln!(f)?;
    diagram.fmt(f)?;
    writeln!(f, "  {}", Styler::new(f).apply_style(DIM, diagram.format_legend()))
}

fn format_cell(field: Field, view: &FrameView) -> String {
    match (field.format_value(view.values), get_value_label(field, view)) {
        _ if !view.fields.contains(field) => "not stored".to_owned(),
        (value, Some(label)) => format!("{value} {label}"),
        (value, None) if value.len() > MAX_VALUE_LENGTH => format!("{}…", &value[..MAX_VALUE_LENGTH]),
        (value, None) => value,
    }
}

/// Writes the values of the first differing fields and level bytes, and the names of the other differing fields.
fn write_field_table(
    f: &mut fmt::Formatter<'_>,
    divergence: &Divergence,
    [reference_name, subject_name]: &[String; 2],
    [expected, actual]: [FrameView; 2],
) -> fmt::Result {
    // The differing level bytes replace the hashes, and the diagram replaces the fields of the collision history.
    let hash_fields = FieldSet::from_iter([Field::TILES_HASH, Field::POSTS_HASH]);
    let has_hash_difference = !divergence.fields.intersection(hash_fields).is_empty();
    let level_differences = if has_hash_difference { list_level_differences(divergence) } else { Vec::new() };
    let mut table_fields = divergence.fields;
    if !level_differences.is_empty() {
        table_fields = table_fields.difference(hash_fields);
    }
    if CollisionView::from_frame(&actual).is_some() || !divergence.fields.difference(actual.fields).is_empty() {
        table_fields = table_fields.difference(FieldSet::from_group(FieldGroup::Tagged));
    }
    let table_fields: FieldSet = table_fields.iter().take(MAX_FIELD_ROW_COUNT).collect();

    let field_rows = (table_fields.iter())
        .map(|field| [field.get_name().to_owned(), format_cell(field, &expected), format_cell(field, &actual)]);
    let level_rows = (level_differences.into_iter().take(MAX_LEVEL_ROW_COUNT))
        .map(|difference| [difference.location, difference.expected, difference.actual]);
    let rows: Vec<_> = field_rows.chain(level_rows).collect();
    let get_width = |index: usize| rows.iter().map(|row| row[index].chars().count()).max().unwrap_or(0);
    let (styler, label_width, value_width) = (Styler::new(f), get_width(0), get_width(1).max(reference_name.len()));
    if !rows.is_empty() {
        let reference_heading = styler.apply_style(SIDE_STYLES[0], format!("{reference_name:value_width$}"));
        let subject_heading = styler.apply_style(SIDE_STYLES[1], subject_name);
        writeln!(f, "  {:label_width$}  {reference_heading}  {subject_heading}", "")?;
    }
    for [label, expected, actual] in &rows {
        writeln!(f, "  {label:label_width$}  {expected:value_width$}  {actual}")?;
    }
    match divergence.fields.difference(table_fields).list_names().as_slice() {
        [] => Ok(()),
        names if rows.is_empty() => write_section(f, "fields", [format_truncated_list(names, 4)]),
        names => writeln!(f, "  and {}", format_truncated_list(names, 4)),
    }
}
