//! Reads and writes one level in the format that its file extension selects.

use std::path::Path;

use anyhow::{Result, anyhow};
use popdiff_port::{Level, LevelNumber};

use super::numbered::{NumberedLevel, parse_level_bytes};
use super::text::parse_level_text;
use super::{dat, plv, xml};
use crate::util::Source;
use crate::util::dos_path;

impl NumberedLevel {
    /// The formats that can be written: the text format, the game's binary format and the level editors' format.
    pub const EXTENSIONS: [&str; 3] = ["txt", "bin", "plv"];

    /// Whether the extension of `path` is that of a format in which a level can be read.
    pub fn has_level_extension(path: &Path) -> bool {
        let source = Source::Disk(path.to_owned());
        Self::EXTENSIONS.iter().chain(&["xml"]).any(|extension| source.has_extension(extension))
    }

    /// Reads a `.bin`, `.plv` or `.xml` file. Any other file except a `.dat` is a binary level by
    /// `is_raw_level`, or has the text format.
    pub fn from_source(source: &Source) -> Result<Self> {
        if source.has_extension("bin") {
            let number = Self::get_bin_level_number(source.get_path());
            source.parse(|bytes| Ok(Self { level: parse_level_bytes(bytes)?, number }))
        } else if source.has_extension("plv") {
            source.parse(plv::parse_level)
        } else if source.has_extension("xml") {
            source.parse_text(xml::parse_level)
        } else if source.has_extension("dat") || source.get_path().is_dir() {
            Err(anyhow!("{source}: expected one level, got a level set; pass it with --levels and give a level number"))
        } else if is_raw_level(source) {
            let number = parse_raw_file_name(source.get_path()).unwrap_or(Self::DEFAULT_NUMBER);
            source.parse(|bytes| Ok(Self { level: parse_level_bytes(bytes)?, number }))
        } else {
            source.parse_text(parse_level_text)
        }
    }

    /// Returns the level number of the `.bin` file at `path`, whose content has none: NN for `res20NN.bin`, and
    /// the default number for any other name.
    pub fn get_bin_level_number(path: &Path) -> LevelNumber {
        parse_bin_file_name(path).unwrap_or(Self::DEFAULT_NUMBER)
    }

    /// Encodes the level in the format that the extension of `path` selects.
    pub fn encode_for_path(&self, path: &Path) -> Vec<u8> {
        match Source::Disk(path.to_owned()) {
            file if file.has_extension("bin") => self.level.as_bytes().to_vec(),
            file if file.has_extension("plv") => plv::encode_level(self),
            _ => self.format_text().into_bytes(),
        }
    }
}

/// Returns NN if the file name of `path` is `res20NN.bin` and NN is a valid level number.
pub(super) fn parse_bin_file_name(path: &Path) -> Option<LevelNumber> {
    dat::get_level_number(dos_path::parse_resource_number(path, "bin")?)
}

/// Whether `source` has no extension, has the size of a binary level, and is not text.
pub(super) fn is_raw_level(source: &Source) -> bool {
    let is_binary = |bytes: &[u8]| encoding_rs::UTF_8.decode(bytes).0.contains('\0');
    source.get_path().extension().is_none()
        && source.get_path().metadata().is_ok_and(|metadata| metadata.is_file())
        && source.parse(|bytes| Ok(Level::from_bytes(bytes).is_some() && is_binary(bytes))).unwrap_or(false)
}

/// Returns the level number with which the file name of `path` ends, as in `05`, `LEVEL5` and `res2005`.
pub(super) fn parse_raw_file_name(path: &Path) -> Option<LevelNumber> {
    let name = path.file_name()?.to_str()?;
    let number: u16 = name.rsplit(|character: char| !character.is_ascii_digit()).next()?.parse().ok()?;
    dat::get_level_number(number).or_else(|| dat::get_level_number(number.checked_add(dat::FIRST_LEVEL_RESOURCE_ID)?))
}
