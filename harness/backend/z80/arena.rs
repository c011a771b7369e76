//! Allocates popdiff's own data in the memory that the subject does not use.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::address::{ADDRESS_SPACE_SIZE, Address};
use super::memory::{Memory, Usage};

/// The lowest address that is allocated. The restart vectors and the null pointer are below it.
const FIRST_ADDRESS: usize = 0x100;
/// The number of bytes that allocations leave to a stack that shares their range.
const MIN_SHARED_STACK_SIZE: usize = 256;
/// The size of the smallest stack: a guard, the arguments and the return address of one call, and a few pushes.
const MIN_STACK_SIZE: usize = 16;

#[derive(Clone)]
pub struct Arena {
    free_ranges: Vec<Range<usize>>,
    pub stack: Range<usize>,
    /// Whether the stack has all the free memory below its end, from which allocations may take.
    is_stack_shared: bool,
}

impl Arena {
    /// Finds the free ranges of `memory`. If `stack_start` is `None`, the stack is the one that ends at `stack_end`.
    pub fn new(memory: &Memory, stack_start: Option<usize>, stack_end: usize) -> Result<Self> {
        let is_free = |&offset: &usize| memory.get_usage(Address::new(offset as u16)) == Usage::Free;
        let find_stack_start = || (0..stack_end).rfind(|offset| !is_free(offset)).map_or(0, |last_used| last_used + 1);
        let stack = stack_start.unwrap_or_else(find_stack_start)..stack_end;
        ensure!(
            stack.len() >= MIN_STACK_SIZE,
            "no room for the stack: it needs {MIN_STACK_SIZE} bytes below 0x{stack_end:04X}, and has {}. Set `stack` in \
             a manifest",
            stack.len()
        );
        let mut free_ranges = Vec::<Range<usize>>::new();
        for offset in (FIRST_ADDRESS..ADDRESS_SPACE_SIZE).filter(|offset| is_free(offset) && !stack.contains(offset)) {
            match free_ranges.last_mut() {
                Some(last) if last.end == offset => last.end += 1,
                _ => free_ranges.push(offset..offset + 1),
            }
        }
        Ok(Self { free_ranges, stack, is_stack_shared: stack_start.is_none() })
    }

    /// Allocates `size` bytes in the smallest free range that has them, without reducing the stack.
    pub fn allocate_outside_stack(&mut self, size: usize) -> Option<u16> {
        let range = self.free_ranges.iter_mut().filter(|range| range.len() >= size).min_by_key(|range| range.len())?;
        range.start += size;
        Some((range.start - size) as u16)
    }

    /// Allocates `size` bytes, from the bottom of the stack if no other range has them. The error names `purpose`.
    pub fn allocate(&mut self, size: usize, purpose: &str) -> Result<u16> {
        if let Some(address) = self.allocate_outside_stack(size) {
            return Ok(address);
        }
        let start = self.stack.start.max(FIRST_ADDRESS);
        let shared_size =
            if self.is_stack_shared { self.stack.end.saturating_sub(start + MIN_SHARED_STACK_SIZE) } else { 0 };
        ensure!(
            size <= shared_size,
            "no room for {purpose}: it needs {size} adjacent bytes of free memory, and the largest range has {}",
            self.free_ranges.iter().map(Range::len).fold(shared_size, usize::max)
        );
        self.stack.start = start + size;
        Ok(start as u16)
    }
}
