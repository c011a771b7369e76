//! Terminal colors.

use std::fmt::{self, Display};

use anstyle::{AnsiColor, Style};

pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const SUCCESS: Style = AnsiColor::Green.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const DIM: Style = Style::new().dimmed();
pub const BOLD: Style = Style::new().bold();
/// The styles of the reference and the subject.
pub const SIDE_STYLES: [Style; 2] = [AnsiColor::Cyan.on_default().bold(), AnsiColor::Magenta.on_default().bold()];

/// Adds ANSI escape sequences to text if the format is `{:#}`.
#[derive(Clone, Copy)]
pub struct Styler {
    is_enabled: bool,
}

impl Styler {
    pub fn new(f: &fmt::Formatter<'_>) -> Self {
        Self { is_enabled: f.alternate() }
    }

    pub fn apply_style(self, style: Style, text: impl Display) -> String {
        if self.is_enabled { format!("{style}{text}{style:#}") } else { text.to_string() }
    }
}
