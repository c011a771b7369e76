//! An address in a program that may have banks.

use std::fmt;

/// The size of a page of memory, and of each of the four windows of the address space.
pub const PAGE_SIZE: usize = 0x4000;
pub const ADDRESS_SPACE_SIZE: usize = 0x10000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    /// The bank that must be in the window of `offset`. `None` for memory that is not banked.
    pub bank: Option<u8>,
    /// The address as the CPU sees it.
    pub offset: u16,
}

impl Address {
    pub const fn new(offset: u16) -> Self {
        Self { bank: None, offset }
    }

    /// Decodes a linker's address, which has the bank in bits 16 to 23. Bank 0 is the memory that is not banked.
    pub fn from_linear(linear: u32) -> Option<Self> {
        let bank = u8::try_from(linear >> 16).ok()?;
        Some(Self { bank: (bank != 0).then_some(bank), offset: linear as u16 })
    }

    /// Adds `count` to the offset, modulo 64 KB.
    pub fn add_offset(self, count: usize) -> Self {
        Self { offset: self.offset.wrapping_add(count as u16), ..self }
    }

    pub fn get_window(self) -> usize {
        usize::from(self.offset) / PAGE_SIZE
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0x{:04X}", self.offset)?;
        self.bank.map_or(Ok(()), |bank| write!(f, " of bank {bank}"))
    }
}

/// Parses a number as assemblers write it: `4660`, `0x1234`, `$1234`, `#1234` or `1234h`.
pub fn parse_number(text: &str) -> Option<u32> {
    let prefixed = ["0x", "0X", "$", "#"].into_iter().find_map(|prefix| text.strip_prefix(prefix));
    let suffixed = || text.strip_suffix(['h', 'H']).filter(|_| text.starts_with(|first: char| first.is_ascii_digit()));
    match prefixed.or_else(suffixed) {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}
