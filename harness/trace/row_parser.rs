//! Parses the cells of a trace row into [`Values`], independently of the file format.

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytemuck::Zeroable;
use popdiff_port::Level;

use crate::frame::{Field, FieldSet, Frame, LevelChange, Values, parse_integer};

pub(super) const TICK_COLUMN: &str = "tick";
/// Lists the changed level bytes, so that a report can name the tile behind a hash mismatch. It is not compared.
pub(super) const LEVEL_CHANGES_COLUMN: &str = "level_changes";

/// The number of bytes of a cell that an error message quotes.
const MAX_QUOTED_LENGTH: usize = 40;
const MAX_COLUMN_COUNT: usize = 1000;

/// The content of a trace column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TraceColumn {
    Tick,
    Field(Field),
    LevelChanges,
    /// A column that only the trace's author uses.
    Ignored,
}

impl TraceColumn {
    /// Looks up `name`, ignoring case.
    pub fn find_by_name(name: &str) -> Option<Self> {
        match name {
            _ if name.eq_ignore_ascii_case(TICK_COLUMN) => Some(Self::Tick),
            _ if name.eq_ignore_ascii_case(LEVEL_CHANGES_COLUMN) => Some(Self::LevelChanges),
            _ => Field::find_by_name(name).map(Self::Field),
        }
    }

    /// Looks up `name`, ignoring case. The error suggests a similar name.
    fn from_name(name: &str) -> Result<Self> {
        // A common mistake is to omit the prefix `Kid.`.
        Self::find_by_name(name).ok_or_else(|| match Field::find_by_name(&format!("Kid.{name}")) {
            Some(suggestion) => anyhow!("unknown column `{name}`. Did you mean `{}`?", suggestion.get_name()),
            None => crate::util::make_unknown_name_error("column", &abbreviate_cell(name), list_column_names()),
        })
    }

    /// As [`Self::from_name`], but a `name` that is similar to no valid one gives [`Self::Ignored`].
    fn from_imported_name(name: &str) -> Result<Self> {
        if Self::find_by_name(name).is_some()
            || Field::find_by_name(&format!("Kid.{name}")).is_some()
            || crate::util::find_similar_name(name, list_column_names()).is_some()
        {
            return Self::from_name(name);
        }
        log::warn!("the trace column `{}` is not a field, and is ignored", abbreviate_cell(name));
        Ok(Self::Ignored)
    }
}

fn list_column_names() -> impl Iterator<Item = &'static str> {
    FieldSet::ALL.list_names().into_iter().chain([TICK_COLUMN])
}

/// Truncates and escapes `cell` for an error message.
fn abbreviate_cell(cell: &str) -> String {
    cell[..cell.floor_char_boundary(MAX_QUOTED_LENGTH)].escape_debug().to_string()
}

/// Parses consecutive rows, and stores the frame of the most recent one.
pub(crate) struct RowParser {
    columns: Vec<TraceColumn>,
    next_tick: u32,
    values: Values,
    level_changes: Vec<LevelChange>,
}

impl RowParser {
    /// Creates a parser for `column_names`. An unknown or duplicate name is an error.
    pub fn new<'a>(column_names: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        Self::from_names(column_names, TraceColumn::from_name)
    }

    /// As [`Self::new`], but ignores a column whose name is similar to no valid one, if any other is a field.
    pub fn from_imported_names(column_names: &[&str]) -> Result<Self> {
        let column_count = column_names.len();
        ensure!(
            column_count <= MAX_COLUMN_COUNT,
            "the trace has {column_count} columns, expected at most {MAX_COLUMN_COUNT}"
        );
        let has_field = column_names.iter().any(|name| Field::find_by_name(name).is_some());
        let parse_name = if has_field { TraceColumn::from_imported_name } else { TraceColumn::from_name };
        Self::from_names(column_names.iter().copied(), parse_name)
    }

    fn from_names<'a>(
        column_names: impl IntoIterator<Item = &'a str>,
        parse_name: fn(&str) -> Result<TraceColumn>,
    ) -> Result<Self> {
        let mut columns = Vec::new();
        for name in column_names {
            let column = parse_name(name)?;
            ensure!(column == TraceColumn::Ignored || !columns.contains(&column), "column `{name}` occurs twice");
            columns.push(column);
        }
        Ok(Self { columns, next_tick: 0, values: Values::zeroed(), level_changes: Vec::new() })
    }

    pub fn get_fields(&self) -> FieldSet {
        FieldSet::ALL.iter().filter(|&field| self.columns.contains(&TraceColumn::Field(field))).collect()
    }

    /// Resets the expected tick of the next row to 0.
    pub fn reset_tick(&mut self) {
        self.next_tick = 0;
    }

    /// Parses the next row. `cells` must yield one cell per column.
    pub fn parse_row<'a>(&mut self, mut cells: impl Iterator<Item = &'a str>) -> Result<()> {
        let (tick, column_count) = (self.next_tick, self.columns.len());
        let format_count_error =
            |cell_count| format!("expected {column_count} cells in the row of tick {tick}, got {cell_count}");
        for (index, &column) in self.columns.iter().enumerate() {
            let cell = cells.next().with_context(|| format_count_error(index))?;
            match column {
                TraceColumn::Field(field) => field
                    .parse_cell(&mut self.values, cell)
                    .with_context(|| format!("`{}` is `{}` at tick {tick}", field.get_name(), abbreviate_cell(cell)))?,
                TraceColumn::Tick => {
                    let actual_tick = parse_integer(cell)
                        .with_context(|| format!("`{TICK_COLUMN}` is `{}`", abbreviate_cell(cell)))?;
                    ensure!(
                        actual_tick == i64::from(tick),
                        "expected tick {tick}, got {actual_tick}; a trace has one row per frame, after a row 0 for \
                         the initial state"
                    );
                }
                TraceColumn::LevelChanges => self.level_changes = parse_level_changes(cell)?,
                TraceColumn::Ignored => {}
            }
        }
        if let extra_count @ 1.. = cells.count() {
            bail!(format_count_error(column_count + extra_count));
        }
        self.next_tick += 1;
        Ok(())
    }

    /// Returns the frame of the most recently parsed row.
    pub fn get_frame(&self) -> Frame<'_> {
        Frame { level_changes: &self.level_changes, ..Frame::new(&self.values, None) }
    }
}

/// Parses hex triples of a big-endian 16-bit offset and a byte. Offsets outside the level are dropped.
fn parse_level_changes(cell: &str) -> Result<Vec<LevelChange>> {
    let bytes = hex::decode(cell).context(LEVEL_CHANGES_COLUMN)?;
    let (triples, []) = bytes.as_chunks() else {
        bail!("`{LEVEL_CHANGES_COLUMN}` is truncated: expected a multiple of 3 bytes, got {}", bytes.len());
    };
    let decode_change = |&[high, low, value]: &[u8; 3]| LevelChange { offset: u16::from_be_bytes([high, low]), value };
    Ok(triples.iter().map(decode_change).filter(|change| usize::from(change.offset) < Level::SIZE).collect())
}
