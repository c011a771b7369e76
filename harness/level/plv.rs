//! The `.plv` format of level editors: one level, its number, and metadata.

use std::io::Cursor;

use anyhow::Result;
use binrw::{BinWrite, binrw};
use popdiff_port::{Level, LevelNumber};

use super::dat;
use super::numbered::{NumberedLevel, parse_level_bytes};
use crate::util::parse_binary;

const MAX_METADATA_SIZE: u32 = 1 << 20;

#[binrw]
#[brw(little, magic = b"POP_LVL")]
struct PlvFile {
    #[br(assert(game == 1, "unsupported .plv level: expected Prince of Persia 1, got Prince of Persia {game}"))]
    game: u8,
    version: u8,
    #[br(assert(
        usize::from(level_number) < LevelNumber::COUNT,
        "invalid .plv level: level number must be between 0 and 15, got {level_number}"
    ))]
    level_number: u8,
    metadata_entry_count: u32,
    #[bw(calc = level.len() as u32)]
    #[br(assert(
        level_size as usize <= Level::SIZE,
        "invalid .plv level: level size {} exceeds the maximum of {} bytes", level_size, Level::SIZE
    ))]
    level_size: u32,
    checksum: u8,
    #[br(count = level_size)]
    level: Vec<u8>,
    #[bw(calc = metadata.len() as u32)]
    #[br(assert(
        metadata_size <= MAX_METADATA_SIZE,
        "invalid .plv level: metadata size {metadata_size} exceeds the maximum of {MAX_METADATA_SIZE} bytes"
    ))]
    metadata_size: u32,
    /// Alternating NUL-terminated names and values.
    #[br(count = metadata_size)]
    metadata: Vec<u8>,
}

pub fn parse_level(bytes: &[u8]) -> Result<NumberedLevel> {
    let file: PlvFile = parse_binary(bytes, ".plv level", "POP_LVL")?;
    Ok(NumberedLevel { level: parse_level_bytes(&file.level)?, number: LevelNumber(file.level_number.into()) })
}

pub fn encode_level(NumberedLevel { level, number }: &NumberedLevel) -> Vec<u8> {
    let metadata = [
        ("Editor Name", "popdiff"),
        ("Editor Version", env!("CARGO_PKG_VERSION")),
        ("Original Level Number", &number.0.to_string()),
    ];
    let file = PlvFile {
        game: 1,
        version: 1,
        level_number: number.0 as u8,
        metadata_entry_count: metadata.len() as u32,
        checksum: dat::compute_checksum(level.as_bytes()),
        level: level.as_bytes().to_vec(),
        metadata: metadata.map(|(name, value)| format!("{name}\0{value}\0")).concat().into_bytes(),
    };
    let mut bytes = Cursor::new(Vec::new());
    file.write(&mut bytes).expect("writing to a Vec cannot fail");
    bytes.into_inner()
}
