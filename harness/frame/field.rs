//! Reading, writing, parsing and formatting one field of [`Values`].

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::field_table::{Encoding, FIELDS, FieldGroup, FieldInfo};
use super::values::Values;

/// A compared field: an index into the field table. Each is one column of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Field(pub(super) u8);

impl Field {
    pub const TILES_HASH: Self = Self::from_static_name("tiles_hash");
    pub const POSTS_HASH: Self = Self::from_static_name("posts_hash");

    /// Looks up a `name` that is written in the source code.
    ///
    /// # Panics
    ///
    /// If no field has that name. In a `const` context this is a compile error.
    pub const fn from_static_name(name: &str) -> Self {
        let mut index = 0;
        while !FIELDS[index].name.eq_ignore_ascii_case(name) {
            index += 1;
        }
        Self(index as u8)
    }

    /// Looks up a `name` from user input, ignoring case. The error suggests a similar name.
    pub fn from_name(name: &str) -> Result<Self> {
        Self::find_by_name(name)
            .ok_or_else(|| crate::util::make_unknown_name_error("field", name, Self::iter_all().map(Self::get_name)))
    }

    /// Looks up `name`, ignoring case.
    pub(crate) fn find_by_name(name: &str) -> Option<Self> {
        Self::iter_all().find(|field| field.get_name().eq_ignore_ascii_case(name))
    }

    /// Iterates over all fields in trace column order.
    pub(super) fn iter_all() -> impl Iterator<Item = Self> {
        (0..FIELDS.len() as u8).map(Self)
    }

    #[inline]
    fn get_info(self) -> &'static FieldInfo {
        &FIELDS[usize::from(self.0)]
    }

    pub fn get_name(self) -> &'static str {
        self.get_info().name
    }

    pub fn get_group(self) -> FieldGroup {
        self.get_info().group
    }

    /// Returns the byte range of the field in [`Values`].
    #[inline]
    pub fn get_byte_range(self) -> Range<usize> {
        let FieldInfo { offset, size, .. } = *self.get_info();
        offset..offset + size
    }

    pub fn get_bytes(self, values: &Values) -> &[u8] {
        &bytemuck::bytes_of(values)[self.get_byte_range()]
    }

    pub fn is_array(self) -> bool {
        matches!(self.get_info().encoding, Encoding::Hex | Encoding::List(_))
    }

    pub fn is_signed(self) -> bool {
        self.get_info().encoding == Encoding::Signed
    }

    /// Describes the type of the field, for example "unsigned, 8 bits".
    pub fn describe_type(self) -> String {
        let FieldInfo { encoding, size, .. } = *self.get_info();
        match encoding {
            Encoding::Unsigned => format!("unsigned, {} bits", 8 * size),
            Encoding::Signed => format!("signed, {} bits", 8 * size),
            Encoding::Hex => format!("{size} bytes in hex"),
            Encoding::List(entry_size) => format!("up to {size} bytes in hex, {entry_size} for each entry"),
        }
    }

    /// Returns the value of an integer field, or `None` for an array field.
    pub fn get_integer(self, values: &Values) -> Option<i64> {
        (!self.is_array()).then(|| decode_integer(self.get_bytes(values), self.is_signed()))
    }

    /// Formats the value as a trace cell.
    pub fn format_value(self, values: &Values) -> String {
        let mut cell = String::new();
        self.append_value(values, &mut cell);
        cell
    }

    /// Appends the value to `output`, formatted as a trace cell.
    pub(crate) fn append_value(self, values: &Values, output: &mut String) {
        if let Some(number) = self.get_integer(values) {
            output.push_str(number.format_into(&mut core::fmt::NumBuffer::new()));
            return;
        }
        let bytes = self.get_bytes(values);
        let used_length = match self.get_info().encoding {
            Encoding::List(entry_size) => {
                bytes.iter().rposition(|&byte| byte != 0).map_or_default(|last| (last + 1).next_multiple_of(entry_size))
            }
            _ => bytes.len(),
        };
        output.push_str(&hex::encode(&bytes[..used_length]));
    }

    /// Sets an integer field. `number` may be in the signed or the unsigned range: 255 and −1 are the same byte.
    pub fn set_integer(self, values: &mut Values, number: i64) -> Result<()> {
        let size = self.get_info().size;
        ensure!(!self.is_array(), "expected {}, got the integer {number}", self.describe_type());
        let limit = 1 << (8 * size);
        ensure!((-limit / 2..limit).contains(&number), "value {number} does not fit in {} bits", 8 * size);
        bytemuck::bytes_of_mut(values)[self.get_byte_range()].copy_from_slice(&number.to_le_bytes()[..size]);
        Ok(())
    }

    /// Copies `bytes` into the field. For a list they may be shorter than the field, which is then zero-padded.
    #[inline]
    pub fn set_bytes(self, values: &mut Values, bytes: &[u8]) -> Result<()> {
        let FieldInfo { size, encoding, .. } = *self.get_info();
        let is_valid_length = if let Encoding::List(_) = encoding { bytes.len() <= size } else { bytes.len() == size };
        ensure!(is_valid_length, "expected {size} bytes, got {}", bytes.len());
        let (used, unused) = bytemuck::bytes_of_mut(values)[self.get_byte_range()].split_at_mut(bytes.len());
        used.copy_from_slice(bytes);
        unused.fill(0);
        Ok(())
    }

    /// Sets the field from a trace `cell`: an integer in decimal or with `0x`, or an array in hex (`-` if empty).
    pub fn parse_cell(self, values: &mut Values, cell: &str) -> Result<()> {
        if !self.is_array() {
            return self.set_integer(values, parse_integer(cell)?);
        }
        let FieldInfo { size, encoding, .. } = *self.get_info();
        let digits = match strip_hex_prefix(cell) {
            None if cell == "-" => "",
            digits => digits.unwrap_or(cell),
        };
        let length = if encoding == Encoding::Hex { size } else { size.min(digits.len() / 2) };
        let (used, unused) = bytemuck::bytes_of_mut(values)[self.get_byte_range()].split_at_mut(length);
        unused.fill(0);
        ensure!(hex::decode_to_slice(digits, used).is_ok(), "expected {}", self.describe_type());
        Ok(())
    }
}

/// Decodes a little-endian integer of 1 to 8 `bytes`, with sign extension if `is_signed`.
pub(crate) fn decode_integer(bytes: &[u8], is_signed: bool) -> i64 {
    let unsigned = bytes.iter().rev().fold(0, |number, &byte| number << 8 | i64::from(byte));
    let unused_bit_count = 64 - 8 * bytes.len();
    if is_signed { unsigned << unused_bit_count >> unused_bit_count } else { unsigned }
}

fn strip_hex_prefix(cell: &str) -> Option<&str> {
    cell.strip_prefix("0x").or(cell.strip_prefix("0X"))
}

/// Parses an integer in any common notation: `-5`, `0xfb`, `-0x5`, `5.0` or `true`.
pub(crate) fn parse_integer(cell: &str) -> Result<i64> {
    let number = cell.parse().ok().or_else(|| {
        let (sign, digits) = cell.strip_prefix(['-', '−']).map_or((1, cell), |digits| (-1, digits));
        let magnitude = match strip_hex_prefix(digits) {
            Some(digits) => u32::from_str_radix(digits, 16).ok(),
            None => digits.trim_suffix(".0").parse().ok(),
        };
        let parse_bool = || cell.to_lowercase().parse::<bool>().ok().map(i64::from);
        magnitude.map(|magnitude| sign * i64::from(magnitude)).or_else(parse_bool)
    });
    number.context("expected an integer, in decimal or with the prefix `0x`")
}
