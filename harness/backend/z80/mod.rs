//! `z80:`, a Z80 binary on an emulator in this process. `docs/z80.md` describes it.

mod address;
mod arena;
mod bindings;
mod bus;
mod callee;
mod debug_info;
mod emulator;
mod fault;
mod game;
mod history;
mod image;
mod manifest;
mod memory;
mod program;
mod subject;
mod symbol_file;
mod symbols;

pub use subject::Z80Subject;
