//! The ledger of accepted differences, such as `docs/impl_diff.md`.

mod block;
mod condition;
mod derived_values;
mod document;
mod entry;
mod markdown;
mod template;
#[cfg(test)]
pub(crate) mod tests;

pub use condition::Condition;
pub use derived_values::{DERIVED_VALUES, DerivedValue};
pub use document::Ledger;
pub use entry::{Entry, EntryKind, Witness, format_wrong_output};
pub use template::EntryTemplate;
