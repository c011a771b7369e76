//! A tolerant reader for traces that other programs wrote, as CSV or JSON Lines.

use std::io::Cursor;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

use super::row_parser::{RowParser, TraceColumn};
use crate::frame::{Field, FieldSet, Frame, parse_integer};

const DELIMITERS: [char; 3] = [',', ';', '\t'];
/// The number of data lines that are searched for the CSV header.
const HEADER_SEARCH_LINE_COUNT: usize = 100;

/// Reads an external trace one row at a time. A truncated last row is ignored.
pub(crate) struct ImportedTrace {
    importer: Importer,
    parser: RowParser,
}

enum Importer {
    Csv(Box<CsvImporter>),
    JsonLines(JsonLinesImporter),
}

/// Returns `false` for a blank line or a comment.
fn is_data_line(line: &str) -> bool {
    let line = line.trim();
    !(line.is_empty() || line.starts_with('#') || line.starts_with("//"))
}

impl ImportedTrace {
    /// Detects the format of `text` from its first data line, and reads the column names.
    pub fn new(text: String) -> Result<Self> {
        let (importer, parser) = match text.lines().map(str::trim).find(|line| is_data_line(line)) {
            None => bail!("the trace is empty"),
            Some(line) if line.starts_with('{') => {
                JsonLinesImporter::new(text).map(|(importer, parser)| (Importer::JsonLines(importer), parser))?
            }
            Some(line) if line == "[" || line.starts_with("[{") => {
                bail!("expected JSON Lines (one object per line, no enclosing brackets), got a JSON array")
            }
            Some(_) => CsvImporter::new(text).map(|(importer, parser)| (Importer::Csv(Box::new(importer)), parser))?,
        };
        Ok(Self { importer, parser })
    }

    pub fn get_fields(&self) -> FieldSet {
        self.parser.get_fields()
    }

    /// Parses the next row. Returns `false` at the end of the trace.
    pub fn advance(&mut self) -> Result<bool> {
        match &mut self.importer {
            Importer::Csv(importer) => importer.advance(&mut self.parser),
            Importer::JsonLines(importer) => importer.advance(&mut self.parser),
        }
    }

    /// Returns the frame of the most recently parsed row.
    pub fn get_frame(&self) -> Frame<'_> {
        self.parser.get_frame()
    }
}

struct CsvImporter {
    reader: csv::Reader<Cursor<String>>,
    record: csv::StringRecord,
    /// For each column, whether the header names it. A spreadsheet may export empty leading or trailing columns.
    is_named: Vec<bool>,
    /// The number of lines before the header, which `reader` does not count.
    skipped_line_count: u64,
}

impl CsvImporter {
    /// Takes the first line with a known column name as the header, and its most frequent delimiter.
    fn new(mut text: String) -> Result<(Self, RowParser)> {
        let is_column_name = |name: &str| TraceColumn::find_by_name(name.trim().trim_matches('"').trim()).is_some();
        let iter_lines =
            || text.split_inclusive(['\n', '\r']).filter(|line| is_data_line(line)).take(HEADER_SEARCH_LINE_COUNT);
        let header = iter_lines().find(|line| line.split(DELIMITERS).any(is_column_name)).or(iter_lines().next());
        let header = header.context("the trace has no header: expected a line of column names")?;
        let delimiter = DELIMITERS.into_iter().max_by_key(|&delimiter| header.matches(delimiter).count());
        let header_offset = text.substr_range(header).expect("`header` is a slice of `text`").start;
        let skipped_line_count = text.drain(..header_offset).filter(|&character| character == '\n').count() as u64;

        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter.unwrap_or(',') as u8).comment(Some(b'#')).flexible(true).trim(csv::Trim::All);
        let mut reader = builder.from_reader(Cursor::new(text));
        let names = reader.headers()?;
        ensure!(
            !names.iter().all(|name| parse_integer(name).is_ok()),
            "the trace has no header: expected column names in the first line, got only numbers"
        );
        let parser = RowParser::from_imported_names(&Vec::from_iter(names.iter().filter(|name| !name.is_empty())))?;
        let is_named = names.iter().map(|name| !name.is_empty()).collect();
        Ok((Self { reader, record: Default::default(), is_named, skipped_line_count }, parser))
    }

    fn advance(&mut self, parser: &mut RowParser) -> Result<bool> {
        while self.reader.read_record(&mut self.record)? {
            let (text, offset) = (self.reader.get_ref().get_ref(), self.reader.position().byte());
            let is_truncated = offset == text.len() as u64
                && !text.ends_with(['\n', '\r'])
                && self.is_named.iter().skip(self.record.len()).any(|&is_named| is_named);
            if is_truncated || self.record.iter().all(str::is_empty) {
                continue;
            }
            let line_number = self.skipped_line_count + self.record.position().map_or_default(csv::Position::line);
            let is_named = self.is_named.iter().chain(std::iter::repeat(&false));
            let cells = self.record.iter().zip(is_named).filter(|&(cell, &is_named)| is_named || !cell.is_empty());
            parser.parse_row(cells.map(|(cell, _)| cell)).with_context(|| format!("line {line_number}"))?;
            return Ok(true);
        }
        Ok(false)
    }
}

/// A column name and the text of its cell.
type NamedCell = (String, String);

struct JsonLinesImporter {
    text: String,
    /// The byte offset of the next line in `text`.
    offset: usize,
    /// The 1-based number of the most recently read line.
    line_number: usize,
    /// The keys of the first object. Every other object must have the same keys, in any order.
    column_names: Vec<String>,
}

impl JsonLinesImporter {
    fn new(text: String) -> Result<(Self, RowParser)> {
        let mut importer = Self { text, offset: 0, line_number: 0, column_names: Vec::new() };
        let cells = importer.read_object()?.context("the first row of the trace is truncated")?;
        let column_names: Vec<_> = cells.into_iter().map(|(name, _)| name).collect();
        let parser = RowParser::from_imported_names(&Vec::from_iter(column_names.iter().map(String::as_str)))?;
        Ok((Self { offset: 0, line_number: 0, column_names, ..importer }, parser))
    }

    /// Reads the cells of the next data line. Returns `None` at the end of `text` or for a truncated last line.
    fn read_object(&mut self) -> Result<Option<Vec<NamedCell>>> {
        for line in self.text[self.offset..].split_inclusive('\n') {
            (self.offset, self.line_number) = (self.offset + line.len(), self.line_number + 1);
            if !is_data_line(line) {
                continue;
            }
            let mut cells = Vec::new();
            return match serde_json::from_str(line) {
                Ok(object) => {
                    flatten_object("", object, &mut cells);
                    Ok(Some(cells))
                }
                Err(error) if error.is_eof() && !line.ends_with('\n') => Ok(None),
                Err(error) => {
                    bail!("line {}, column {}: expected one complete JSON object", self.line_number, error.column())
                }
            };
        }
        Ok(None)
    }

    fn advance(&mut self, parser: &mut RowParser) -> Result<bool> {
        let Some(mut cells) = self.read_object()? else { return Ok(false) };
        let line_number = self.line_number;
        for (index, name) in self.column_names.iter().enumerate() {
            let Some(distance) = cells[index..].iter().position(|(cell_name, _)| cell_name == name) else {
                bail!("line {line_number}: missing key `{name}`; expected the keys of the first row");
            };
            cells.swap(index, index + distance);
        }
        if let Some((name, _)) = cells.get(self.column_names.len()) {
            bail!("line {line_number}: unexpected key `{name}`; expected the keys of the first row");
        }
        parser.parse_row(cells.iter().map(|(_, cell)| cell.trim())).with_context(|| format!("line {line_number}"))?;
        Ok(true)
    }
}

/// Appends the members of `object` to `cells` in CSV notation: `{"Kid": {"x": 1}}` becomes the cell `Kid.x`, and
/// the byte array of an array field becomes hex.
fn flatten_object(prefix: &str, object: Map<String, Value>, cells: &mut Vec<NamedCell>) {
    let to_byte =
        |value: &Value| value.as_i64().filter(|number| (-128..256).contains(number)).map(|number| number as u8);
    for (name, value) in object {
        let name = if prefix.is_empty() { name } else { format!("{prefix}.{name}") };
        match value {
            Value::Object(object) => flatten_object(&name, object, cells),
            Value::String(text) => cells.push((name, text)),
            Value::Array(ref items)
                if Field::find_by_name(&name).is_some_and(Field::is_array)
                    && let Some(bytes) = items.iter().map(to_byte).collect::<Option<Vec<_>>>() =>
            {
                cells.push((name, hex::encode(bytes)));
            }
            other => cells.push((name, other.to_string())),
        }
    }
}
