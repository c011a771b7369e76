//! Terminal output.

pub mod campaign;
pub mod divergence;
mod room;
pub mod summary;
pub mod trace;
mod verification;
