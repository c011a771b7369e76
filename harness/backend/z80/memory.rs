//! Paged memory, with the kind of access that each byte allows.

use std::ops::Range;

use super::address::{ADDRESS_SPACE_SIZE, Address, PAGE_SIZE};

/// What a byte of memory holds. The order keeps both the writable and the executable kinds adjacent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// Nothing that popdiff knows of.
    Free,
    Data,
    /// A range that the manifest lists as writable, which may hold variables or code.
    DataOrCode,
    /// Code or constants of the image.
    Code,
    /// Code that adds SP to a register, before an instruction that loads SP from it: the allocation of a stack frame.
    FrameAllocation,
    /// A constant argument that popdiff has stored.
    Argument,
    /// The bytes below the stack.
    StackGuard,
}

impl Usage {
    #[inline(always)]
    pub fn is_writable(self) -> bool {
        matches!(self, Self::Free | Self::Data | Self::DataOrCode)
    }

    #[inline(always)]
    pub fn is_executable(self) -> bool {
        matches!(self, Self::DataOrCode | Self::Code | Self::FrameAllocation)
    }
}

#[derive(Clone)]
pub struct Memory {
    /// The contents of the pages that have been used, in the order of `pages`. The first four start in the windows.
    pub bytes: Vec<u8>,
    /// The usage of each of `bytes`.
    pub usages: Vec<Usage>,
    pages: Vec<u8>,
    /// For each window, the index in `bytes` of its page.
    pub window_starts: [usize; 4],
    /// The page number of bank 0.
    bank_offset: u8,
}

impl Memory {
    /// Creates zeroed memory with the four distinct `initial_pages` in its windows.
    pub fn new(initial_pages: [u8; 4], bank_offset: u8) -> Self {
        Self {
            bytes: vec![0; ADDRESS_SPACE_SIZE],
            usages: vec![Usage::Free; ADDRESS_SPACE_SIZE],
            pages: initial_pages.into(),
            window_starts: std::array::from_fn(|window| window * PAGE_SIZE),
            bank_offset,
        }
    }

    /// Returns the index in `bytes` of `page`, which is allocated at its first use.
    fn allocate_page(&mut self, page: u8) -> usize {
        if !self.pages.contains(&page) {
            self.pages.push(page);
            self.bytes.resize(self.pages.len() * PAGE_SIZE, 0);
            self.usages.resize(self.bytes.len(), Usage::Free);
        }
        self.find_page(page).expect("the page was just allocated")
    }

    fn find_page(&self, page: u8) -> Option<usize> {
        self.pages.iter().position(|&it| it == page).map(|index| index * PAGE_SIZE)
    }

    /// Returns the page number in each window.
    pub fn get_window_pages(&self) -> [u8; 4] {
        self.window_starts.map(|start| self.pages[start / PAGE_SIZE])
    }

    pub fn select_page(&mut self, window: usize, page: u8) {
        self.window_starts[window] = self.allocate_page(page);
    }

    /// Selects the bank of `address` in its window, if it has one.
    pub fn select_bank(&mut self, address: Address) {
        if let Some(bank) = address.bank {
            self.select_page(address.get_window(), bank.wrapping_add(self.bank_offset));
        }
    }

    /// Returns the address that the CPU's `offset` refers to now.
    pub fn resolve_offset(&self, offset: u16) -> Address {
        let window = Address::new(offset).get_window();
        let is_switched = self.window_starts[window] != window * PAGE_SIZE;
        Address { bank: is_switched.then(|| self.get_window_pages()[window].wrapping_sub(self.bank_offset)), offset }
    }

    /// Returns the index of `address` in `bytes`, or `None` if its bank has never been used.
    #[inline]
    fn find_index(&self, address: Address) -> Option<usize> {
        let start = match address.bank {
            None => self.window_starts[address.get_window()],
            Some(bank) => self.find_page(bank.wrapping_add(self.bank_offset))?,
        };
        Some(start + usize::from(address.offset) % PAGE_SIZE)
    }

    /// Splits `size` bytes at `address` at the window boundaries. Yields each part's address and range of offsets.
    #[inline]
    fn split_at_windows(address: Address, size: usize) -> impl Iterator<Item = (Address, Range<usize>)> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let address = address.add_offset(start);
            let range = start..size.min(start + PAGE_SIZE - usize::from(address.offset) % PAGE_SIZE);
            start = range.end;
            (!range.is_empty()).then_some((address, range))
        })
    }

    /// Returns the index of `address` in `bytes`, and allocates its bank if necessary.
    #[inline]
    fn get_index(&mut self, address: Address) -> usize {
        address.bank.into_iter().for_each(|bank| _ = self.allocate_page(bank.wrapping_add(self.bank_offset)));
        self.find_index(address).expect("the bank was just allocated")
    }

    pub fn get_usage(&self, address: Address) -> Usage {
        self.find_index(address).map_or(Usage::Free, |index| self.usages[index])
    }

    /// Replaces the usage of each of `size` bytes at `address` by the result of `update`.
    pub fn update_usage(&mut self, address: Address, size: usize, update: impl Fn(Usage) -> Usage) {
        for (address, range) in Self::split_at_windows(address, size) {
            let index = self.get_index(address);
            self.usages[index..][..range.len()].iter_mut().for_each(|usage| *usage = update(*usage));
        }
    }

    /// Copies memory to `output`.
    #[inline]
    pub fn read_bytes(&self, address: Address, output: &mut [u8]) {
        for (address, range) in Self::split_at_windows(address, output.len()) {
            match (self.find_index(address), &mut output[range]) {
                (Some(index), part) => part.copy_from_slice(&self.bytes[index..][..part.len()]),
                (None, part) => part.fill(0),
            }
        }
    }

    pub fn read_array<const N: usize>(&self, address: Address) -> [u8; N] {
        let mut bytes = [0; N];
        self.read_bytes(address, &mut bytes);
        bytes
    }

    /// Copies `bytes` to memory, whatever its usage.
    #[inline]
    pub fn write_bytes(&mut self, address: Address, bytes: &[u8]) {
        for (address, range) in Self::split_at_windows(address, bytes.len()) {
            let index = self.get_index(address);
            self.bytes[index..][..range.len()].copy_from_slice(&bytes[range]);
        }
    }

    /// Writes one byte through the current windows.
    #[inline]
    pub fn write_byte(&mut self, offset: u16, value: u8) {
        let offset = usize::from(offset);
        self.bytes[self.window_starts[offset / PAGE_SIZE] + offset % PAGE_SIZE] = value;
    }

    /// Marks each `add hl,sp` before `ld sp,hl` in the code, and the same with IX or IY.
    pub fn mark_frame_allocations(&mut self) {
        for (bytes, usage) in self.bytes.array_windows().zip(&mut self.usages) {
            if *usage == Usage::Code && matches!(bytes, [0x39, 0xF9, _] | [0x39, 0xDD | 0xFD, 0xF9]) {
                *usage = Usage::FrameAllocation;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_share_selected_page() {
        let mut memory = Memory::new([0, 1, 2, 3], 0x10);
        memory.write_bytes(Address { bank: Some(5), offset: 0xC001 }, &[7]);
        memory.write_bytes(Address::new(0x3FFF), &[1, 2]);
        memory.select_page(1, 0x15);
        assert_eq!(memory.read_array(Address::new(0x3FFF)), [1, 0, 7]);
        assert_eq!(memory.resolve_offset(0x4001), Address { bank: Some(5), offset: 0x4001 });
        memory.select_page(1, 1);
        assert_eq!(memory.read_array(Address::new(0x3FFF)), [1, 2, 0]);
    }
}
