//! A report as one self-contained HTML page. `assets/` has its templates, styles and scripts.

mod campaign;
mod details;
mod entry_text;
mod items;
mod page;
mod pool;
mod timeline;

pub use page::{SIGNATURE, render_campaign, render_report};
