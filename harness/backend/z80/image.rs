//! Reads program images, in Intel HEX or as raw bytes.

use anyhow::{Context, Result, bail, ensure};
use ihex::Record;

use super::address::{ADDRESS_SPACE_SIZE, Address};

/// Adjacent bytes of an image. They do not wrap around the address space.
#[derive(Debug, PartialEq, Eq)]
pub struct Segment {
    pub address: Address,
    pub bytes: Vec<u8>,
}

impl Segment {
    pub fn new(address: Address, bytes: Vec<u8>) -> Result<Self> {
        ensure!(
            usize::from(address.offset) + bytes.len() <= ADDRESS_SPACE_SIZE,
            "{} bytes at {address} extend past 0xFFFF",
            bytes.len()
        );
        Ok(Self { address, bytes })
    }
}

/// Parses Intel HEX. Bits 16 to 23 of an extended address are the bank.
pub fn parse_intel_hex(text: &str) -> Result<Vec<Segment>> {
    let (mut segments, mut base) = (Vec::new(), 0);
    // CP/M and DOS tools pad a file with the end-of-file character.
    let mut lines =
        (1..).zip(text.trim_end_matches('\x1A').lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    while let Some((line_number, line)) = lines.next() {
        let context = || format!("line {line_number}");
        ensure!(line.is_ascii(), "line {line_number}: invalid Intel HEX: the record has characters that are not ASCII");
        match Record::from_record_string(line).context("invalid Intel HEX").with_context(context)? {
            Record::Data { offset, value } => {
                let address = Address::from_linear(base + u32::from(offset)).context("the bank is above 255");
                segments.push(address.and_then(|address| Segment::new(address, value)).with_context(context)?);
            }
            Record::ExtendedLinearAddress(high) => base = u32::from(high) << 16,
            Record::ExtendedSegmentAddress(paragraph) => base = u32::from(paragraph) << 4,
            Record::StartSegmentAddress { .. } | Record::StartLinearAddress(_) => {}
            Record::EndOfFile => {
                if let Some((line_number, _)) = lines.next() {
                    bail!("line {line_number}: text after the end-of-file record");
                }
                ensure!(!segments.is_empty(), "the Intel HEX file has no data record");
                return Ok(segments);
            }
        }
    }
    bail!("the Intel HEX file is truncated: it has no end-of-file record")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extended_address_selects_bank() {
        let segments = parse_intel_hex(":020000040001F9\r\n:01400000C9F6\r\n\r\n:00000001FF\r\n\x1A").unwrap();
        assert_eq!(segments, [Segment { address: Address { bank: Some(1), offset: 0x4000 }, bytes: vec![0xC9] }]);
    }

    #[test]
    fn invalid_files_are_rejected() {
        for (text, expected) in [
            (":01400000C9F7\n:00000001FF", "line 1: invalid Intel HEX"),
            (":01400000C9F6\n", "truncated"),
            (":00000001FF", "no data record"),
            (":01400000C9F6\n:00000001FF\n:01400000C9F6", "line 3: text after"),
            (":02FFFF00C9C96E\n:00000001FF", "extend past 0xFFFF"),
            (":0é400000C9F6", "not ASCII"),
        ] {
            let message = format!("{:#}", parse_intel_hex(text).unwrap_err());
            assert!(message.contains(expected), "{message}");
        }
    }
}
