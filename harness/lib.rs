//! Plays the same keys on SDLPoP and on a port of Prince of Persia, and compares their state after
//! every frame.
//!
//! Data flows one way: two [`engine`]s run a [`scenario`], and [`compare`] compares their [`frame`]s.
//! The [`ledger`] lists accepted divergences, [`check`] decides the status, and [`report`] formats it.
//!
//! ```
//! use popdiff::check::{Check, Status};
//! use popdiff::{Case, Machine};
//!
//! let report = Check::new(Machine::from_environment()?)?.run(&Case::built_in())?;
//! assert_eq!(report.status(), Status::Passed, "{report}");
//! # Ok::<(), anyhow::Error>(())
//! ```

#![deny(unsafe_code)]

pub mod backend;
pub mod bench;
pub mod check;
pub mod compare;
pub mod engine;
pub mod export;
pub mod frame;
pub mod fuzz;
pub mod generate;
pub mod ledger;
pub mod level;
pub mod report;
pub mod scenario;
pub mod search;
pub mod settings;
pub mod shrink;
pub mod subject;
pub mod trace;
pub mod util;

mod machine;

pub use machine::{Machine, MachineOptions};
pub use popdiff_port as port;
pub use scenario::Case;
pub use util::Source;
