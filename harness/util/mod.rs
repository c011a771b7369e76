//! Text and file utilities that do not depend on the game.

mod atomic_write;
pub(crate) mod dos_path;
mod source;
mod suggest;
mod text;

pub use atomic_write::{NewFiles, check_writable, write_atomically};
pub use source::Source;
pub(crate) use source::parse_binary;
pub(crate) use suggest::{find_similar_name, make_unknown_name_error, parse_value_enum};
pub use text::{escape_control_characters, escape_multiline_text, format_count};
pub(crate) use text::{format_names, format_truncated_list, is_unprintable, iter_statements};
