//! Renders the page: selects the items that get details, and fills in the templates.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use popdiff_port::{Tile, WallType};
use serde::Serialize;
use serde_json::json;

use super::campaign::encode_campaign;
use super::details::{DetailsEncoder, get_tick_range};
use super::entry_text::list_entry_blocks;
use super::items::{Item, ItemGroup, Verdict, group_items};
use super::pool::{PoolIndex, ValuePool};
use super::timeline::GRID_COLUMNS;
use crate::check::Report;
use crate::frame::FieldSet;
use crate::frame::collision::{HistoryRowFields, SCAN_BOUNDS_FIELDS, WINDOW_INPUT_FIELDS};
use crate::fuzz::Summary;
use crate::report::diagnosis::command::format_command;
use crate::report::text::summary::{list_errors, write_problems, write_totals};
use crate::util::{escape_control_characters, escape_multiline_text};

/// The prefix of every page, which identifies a file that a new report may replace.
pub const SIGNATURE: &str = "<!doctype html>\n<html lang=\"en\" data-generator=\"popdiff\">";

const STYLES: [&str; 3] =
    [include_str!("assets/page.css"), include_str!("assets/lists.css"), include_str!("assets/diagrams.css")];
/// The scripts in dependency order. They are concatenated into one module.
const SCRIPTS: [&str; 10] = [
    include_str!("assets/dom.js"),
    include_str!("assets/data.js"),
    include_str!("assets/room.js"),
    include_str!("assets/fields.js"),
    include_str!("assets/events.js"),
    include_str!("assets/timeline.js"),
    include_str!("assets/panels.js"),
    include_str!("assets/runs.js"),
    include_str!("assets/player.js"),
    include_str!("assets/page.js"),
];

/// The size of the data from which no further failed item gets details, except the first of a group.
const FAILED_BYTE_LIMIT: usize = 7_000_000;
/// The same for an item that passed.
const PASSED_BYTE_LIMIT: usize = 5_000_000;
/// The same as a number of frames. It bounds the time for runs that repeat each other, and so add no data.
const FRAME_LIMIT: usize = 200_000;

/// Renders `report` as an HTML document.
pub fn render_report(report: &Report) -> Result<String> {
    render_page(report, None)
}

/// Renders the statistics and the findings of a campaign as an HTML document.
pub fn render_campaign(summary: &Summary) -> Result<String> {
    render_page(&summary.report, Some(encode_campaign(summary)))
}

fn render_page(report: &Report, campaign: Option<serde_json::Value>) -> Result<String> {
    let summary = std::fmt::from_fn(|f| {
        list_errors(report).iter().try_for_each(|error| writeln!(f, "error: {}", escape_multiline_text(error)))?;
        write_totals(f, report)?;
        write_problems(f, report)
    });
    let summary = summary.to_string();
    let context = context! {
        has_runs => !report.runs.is_empty(),
        campaign => Serde(&campaign),
        status => Serde(report.status()),
        summary => summary.trim_end(),
        // JSON has `<` only inside strings. Escaping it prevents the data from closing its `script` element.
        data => Value::from_safe_string(encode_data(report)?.replace('<', "\\u003c")),
        style => Value::from_safe_string(STYLES.concat()),
        script => Value::from_safe_string(SCRIPTS.concat()),
    };
    let mut environment = Environment::new();
    environment.add_template("campaign.html", include_str!("assets/campaign.html"))?;
    Ok(environment.render_named_str("page.html", include_str!("assets/page.html"), context)?)
}

/// Returns the JSON text that `assets/data.js` decodes.
fn encode_data(report: &Report) -> Result<String> {
    let (groups, mut pool) = (group_items(report), ValuePool::default());
    let details = encode_details(report, &groups, &mut pool);
    let mut items = Vec::new();
    for (group_index, group) in groups.iter().enumerate() {
        for (item_index, &item) in group.items.iter().enumerate() {
            let details = details.get(&(group_index, item_index)).copied();
            items.push(encode_item(report, item, group_index, details, &mut pool));
        }
    }
    let encode_group =
        |group: &ItemGroup| json!({ "verdict": group.verdict, "title": escape_control_characters(&group.title) });
    let tiles = Tile::ALL.map(|tile| {
        let edges = tile.get_wall_type().map(WallType::get_edge_offsets);
        json!({ "name": tile.get_name(), "hasFloor": tile.has_floor(), "edges": edges })
    });
    let report_data = json!({
        "groups": Vec::from_iter(groups.iter().map(encode_group)),
        "entries": encode_entries(report, &groups),
        "tiles": tiles,
        "firstColumn": GRID_COLUMNS.start(),
        "fields": FieldSet::ALL.list_names(),
        "windowFields": map_window_fields(),
    });
    let (items, pool) = (serde_json::to_string(&items)?, pool.into_json());
    Ok(format!("{{\"report\":{report_data},\"encodedItems\":{items},\"pool\":{pool}}}"))
}

/// Encodes details for the first item of each group, and then for the other items, by verdict and alternating between
/// the groups, up to the limits. The key of the result has the indices of the group and of the item in it.
fn encode_details(report: &Report, groups: &[ItemGroup], pool: &mut ValuePool) -> BTreeMap<(usize, usize), PoolIndex> {
    let mut positions: Vec<_> = (groups.iter().enumerate())
        .flat_map(|(group_index, group)| (0..group.items.len()).map(move |item_index| (group_index, item_index)))
        .collect();
    positions.sort_by_key(|&(group_index, item_index)| (item_index > 0, groups[group_index].verdict, item_index));
    let (mut encoder, mut details, mut frame_count) = (DetailsEncoder::new(report, pool), BTreeMap::new(), 0);
    for (group_index, item_index) in positions {
        let (verdict, item) = (groups[group_index].verdict, groups[group_index].items[item_index]);
        let byte_limit = if verdict <= Verdict::Error { FAILED_BYTE_LIMIT } else { PASSED_BYTE_LIMIT };
        if item_index == 0 || frame_count < FRAME_LIMIT && encoder.get_pool().get_byte_count() < byte_limit {
            frame_count += get_tick_range(item).len();
            details.insert((group_index, item_index), encoder.encode_details(item));
        }
    }
    details
}

/// Returns an `EncodedItem` of `assets/data.js`.
fn encode_item(
    report: &Report,
    item: Item,
    group_index: usize,
    details: Option<PoolIndex>,
    pool: &mut ValuePool,
) -> impl Serialize + use<> {
    // The runs of a scenario share the start of the command, and those of a subject share its end.
    let command = format_command(report, item.run).unwrap_or_default();
    let (command_start, command_end) = command.split_at(command.find(" --").unwrap_or(0));
    let pool_indices = [
        pool.intern_value(escape_control_characters(&item.run.case.name)),
        pool.intern_value(escape_control_characters(&item.run.subject.to_string())),
        pool.intern_value(escape_multiline_text(&item.isolate_run().format_headline())),
        pool.intern_value(command_start),
        pool.intern_value(command_end),
        pool.intern_value([item.get_entry(), item.run.mapping.as_deref()]),
    ];
    let is_divergence = item.failure.is_some_and(|failure| failure.divergence.is_some());
    (item.run_index, group_index, item.get_stop_tick(), u8::from(is_divergence), details, pool_indices)
}

/// Encodes the ledger entries that match a divergence or map a collision history.
fn encode_entries(report: &Report, groups: &[ItemGroup]) -> serde_json::Value {
    let items = groups.iter().flat_map(|group| &group.items);
    let ids: BTreeSet<_> = items.flat_map(|item| [item.get_entry(), item.run.mapping.as_deref()]).flatten().collect();
    // A ledger that was removed during the check still has its titles.
    let markdown = report.ledger.source.parse_text(|text| Ok(text.to_owned())).unwrap_or_default();
    let entries = report.ledger.entries.iter().filter(|entry| ids.contains(&*entry.id));
    entries
        .map(|it| json!({ "id": it.id, "title": it.title, "blocks": list_entry_blocks(&markdown, &it.id) }))
        .collect()
}

/// Maps the name of each field of SDLPoP's history to that of the field that stores it in a window history.
fn map_window_fields() -> BTreeMap<&'static str, &'static str> {
    let rows = [HistoryRowFields::PREVIOUS, HistoryRowFields::CURRENT].map(|row| (row.flags, row.window_flags));
    let pairs = SCAN_BOUNDS_FIELDS.into_iter().zip(WINDOW_INPUT_FIELDS).chain(rows);
    pairs.map(|(field, window_field)| (field.get_name(), window_field.get_name())).collect()
}
