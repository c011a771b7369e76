//! The scan for wall edges, and the two representations of the collision history.
//!
//! The game never tests whether the kid is inside a wall. It records which wall edges the kid overlaps, and the kid
//! bumps on overlapping an edge that was not overlapped one frame before. An edge that is already overlapped does not
//! block. The [`History`] of the last frame therefore determines which walls are solid.

mod columns;
mod contact;
mod flags;
mod history;
mod scan;
pub mod simd;
mod tagged;
#[cfg(test)]
pub(crate) mod tests;
mod window;

pub(crate) use columns::get_slot_index;
pub use columns::{ColumnRange, ScanRow};
pub use contact::{Contact, Slot};
pub(crate) use flags::get_wall_edges;
pub use flags::{CollisionBox, CollisionFlags};
pub use history::History;
pub use scan::{ColumnResult, Scan};
pub use tagged::{Tagged, TaggedRow};
pub use window::{Window, WindowRow};
