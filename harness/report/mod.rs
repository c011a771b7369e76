//! Formats the result of a check as text, JSON, JUnit XML or an HTML page.
//!
//! `{report}` is plain text, and `{report:#}` is the same text with colors.
//!
//! The modules, from the lowest layer: `style` has the terminal colors, `view` decodes frames for display,
//! `diagnosis` finds the probable cause of a divergence, and `text`, `json`, `junit` and `html` are the formats.

mod cycles;
mod diagnosis;
pub mod html;
pub mod json;
pub mod junit;
mod style;
mod text;
mod view;

pub use diagnosis::command::format_command;
pub use text::divergence::DivergenceText;
pub use text::summary::list_errors;
pub use text::trace::TextTrace;
pub use view::events::{Event, EventKind, list_events};
