//! A streaming writer and reader for popdiff's own CSV format.

use std::fmt::Write as _;
use std::io::{Read, Write};

use anyhow::Result;

use super::row_parser::{LEVEL_CHANGES_COLUMN, RowParser, TICK_COLUMN};
use crate::frame::{FieldSet, Frame, LevelChange, LevelTracker};

/// Writes frames as CSV rows. No cell contains a character that requires quoting.
pub struct TraceWriter<W> {
    output: W,
    fields: FieldSet,
    next_tick: u32,
    /// `None` until a frame has a level.
    level_tracker: Option<LevelTracker>,
    line_buffer: String,
}

impl<W: Write> TraceWriter<W> {
    /// Writes the header row for `fields` to `output`.
    pub fn new(mut output: W, fields: FieldSet) -> std::io::Result<Self> {
        writeln!(output, "{TICK_COLUMN},{},{LEVEL_CHANGES_COLUMN}", fields.list_names().join(","))?;
        Ok(Self { output, fields, next_tick: 0, level_tracker: None, line_buffer: String::new() })
    }

    /// Writes `frame` as the next row. If it has a level, the hashes and level changes are computed from that.
    pub fn write_frame(&mut self, frame: Frame) -> std::io::Result<()> {
        let mut changes = frame.level_changes.to_vec();
        let values = match frame.level {
            Some(level) => {
                let tracker = self.level_tracker.get_or_insert_with(|| LevelTracker::new(level));
                if *tracker.level != *level {
                    changes.extend(LevelChange::iter_differences(&tracker.level, level));
                }
                tracker.update(frame)
            }
            None => *frame.values,
        };
        self.line_buffer.clear();
        _ = write!(self.line_buffer, "{},", self.next_tick);
        for field in self.fields.iter() {
            field.append_value(&values, &mut self.line_buffer);
            self.line_buffer.push(',');
        }
        for LevelChange { offset, value } in changes {
            _ = write!(self.line_buffer, "{offset:04x}{value:02x}");
        }
        self.next_tick += 1;
        writeln!(self.output, "{}", self.line_buffer)
    }
}

/// Reads the output of a [`TraceWriter`] one row at a time. Lines that start with `#` are skipped.
pub struct TraceReader<R> {
    reader: csv::Reader<R>,
    record: csv::StringRecord,
    parser: RowParser,
}

impl<R: Read> TraceReader<R> {
    /// Reads the header row from `input`.
    pub fn new(input: R) -> Result<Self> {
        let mut reader = csv::ReaderBuilder::new().comment(Some(b'#')).from_reader(input);
        Ok(Self { parser: RowParser::new(reader.headers()?)?, reader, record: Default::default() })
    }

    pub fn get_fields(&self) -> FieldSet {
        self.parser.get_fields()
    }

    /// Parses the next row. Returns `false` at the end of the input.
    pub fn advance(&mut self) -> Result<bool> {
        if !self.reader.read_record(&mut self.record)? {
            return Ok(false);
        }
        self.parser.parse_row(self.record.iter()).map(|()| true)
    }

    /// Returns the frame of the most recently parsed row.
    pub fn get_frame(&self) -> Frame<'_> {
        self.parser.get_frame()
    }
}
