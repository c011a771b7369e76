//! The game's `.DAT` archives, which store resources by id.

use std::io::{Cursor, SeekFrom};

use anyhow::{Result, anyhow};
use binrw::{BinRead, binread};
use popdiff_port::LevelNumber;

/// Level N is resource 2000 + N.
pub const FIRST_LEVEL_RESOURCE_ID: u16 = 2000;

/// The header is the offset (`u32`) and the size (`u16`) of the resource table.
const HEADER_SIZE: usize = 6;

#[binread]
#[br(little)]
struct ResourceTable {
    #[br(temp)]
    offset: u32,
    #[br(temp, seek_before = SeekFrom::Start(offset.into()))]
    entry_count: u16,
    #[br(count = entry_count)]
    entries: Vec<ResourceEntry>,
}

#[derive(BinRead)]
struct ResourceEntry {
    id: u16,
    /// The offset of the checksum byte, which precedes the data.
    offset: u32,
    /// The size of the data, without the checksum.
    size: u16,
}

/// Returns the level number that `resource_id` stands for, or `None` if the resource is not a level.
pub fn get_level_number(resource_id: u16) -> Option<LevelNumber> {
    let number = resource_id.checked_sub(FIRST_LEVEL_RESOURCE_ID)?;
    (usize::from(number) < LevelNumber::COUNT).then_some(LevelNumber(number))
}

/// Returns the id and data of each resource, in table order. Callers use the first of several with the same id.
/// As in SDLPoP, checksums are not verified.
pub fn parse_archive(bytes: &[u8]) -> Result<Vec<(u16, &[u8])>> {
    let length = bytes.len();
    let table = ResourceTable::read(&mut Cursor::new(bytes)).map_err(|_| {
        anyhow!("invalid DAT archive: the resource table extends past the end of the file, which has {length} bytes")
    })?;
    let get_resource = |ResourceEntry { id, offset, size }| {
        let data = bytes.get(offset as usize..).and_then(|rest| rest.get(1..=size.into()));
        data.map(|data| (id, data)).ok_or_else(|| {
            let end = u64::from(offset) + 1 + u64::from(size);
            anyhow!("invalid DAT archive: resource {id} ends at offset {end}, but the file has {length} bytes")
        })
    };
    table.entries.into_iter().map(get_resource).collect()
}

/// Encodes an archive from the id and data of each resource.
pub fn encode_archive<'a>(resources: impl IntoIterator<Item = (u16, &'a [u8])>) -> Vec<u8> {
    let (mut body, mut entries) = (Vec::new(), Vec::new());
    for (id, bytes) in resources {
        let (offset, size) = ((HEADER_SIZE + body.len()) as u32, bytes.len() as u16);
        entries.push([&id.to_le_bytes()[..], &offset.to_le_bytes(), &size.to_le_bytes()].concat());
        body.push(compute_checksum(bytes));
        body.extend(bytes);
    }
    let table = [&(entries.len() as u16).to_le_bytes()[..], &entries.concat()].concat();
    let (table_offset, table_size) = ((HEADER_SIZE + body.len()) as u32, table.len() as u16);
    [&table_offset.to_le_bytes()[..], &table_size.to_le_bytes(), &body, &table].concat()
}

/// Computes the byte that makes the wrapping sum of `bytes` and itself 255.
pub fn compute_checksum(bytes: &[u8]) -> u8 {
    !bytes.iter().fold(0, |sum, &byte| byte.wrapping_add(sum))
}
