//! Collision checks and responses.

mod bump;
mod detect;
pub(super) mod edge;
#[cfg(test)]
mod tests;
