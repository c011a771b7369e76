//! Traces: sequences of frames as text, one row per tick.

mod csv;
mod import;
mod row_parser;

pub use self::csv::{TraceReader, TraceWriter};
pub(crate) use self::import::ImportedTrace;
pub(crate) use self::row_parser::RowParser;
