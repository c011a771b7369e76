//! Gravity, floors and landing.

mod fall;
mod feather;
mod land;
