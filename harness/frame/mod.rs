//! The state after one tick, in the form that every engine produces.

pub mod collision;
mod field;
mod field_set;
mod field_table;
mod level_tracker;
mod values;

pub use field::Field;
pub(crate) use field::{decode_integer, parse_integer};
pub use field_set::FieldSet;
pub use field_table::FieldGroup;
pub(crate) use field_table::{capture_tagged, capture_window, capture_world};
pub use level_tracker::LevelTracker;
pub use values::{Frame, FrameMetrics, LevelChange, LevelHashes, Values, WindowFields};
