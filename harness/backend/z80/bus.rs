//! The memory, the ports and the clock as the CPU sees them. Every access of the subject passes through here.

use std::cell::Cell;
use std::num::{NonZeroU8, NonZeroU16};

use z80emu::host::cycles::{IO_CYCLE_TS, IRQ_ACK_CYCLE_TS, M1_CYCLE_TS, MEMRW_CYCLE_TS};

use super::address::{ADDRESS_SPACE_SIZE, PAGE_SIZE};
use super::memory::Usage;

const NOP_OPCODE: u8 = 0;
/// The T-states of the `nop` that replaces an opcode outside the code.
pub const NOP_CYCLES: u64 = M1_CYCLE_TS as u64;

#[derive(Clone, Copy)]
pub struct Ports {
    /// The port that selects the page of each window. One below 0x100 ignores the high byte of the port address.
    pub paging: [Option<u16>; 4],
    /// What every other port reads as.
    pub default_value: u8,
}

impl Ports {
    fn find_window(&self, port: u16) -> Option<usize> {
        self.paging.iter().position(|&it| it == Some(port) || it == Some(port & 0xFF))
    }
}

/// The reason why the bus has stopped the CPU after an instruction.
#[derive(Clone, Copy)]
pub enum Trap {
    /// The opcode at this address is not code. A `nop` was executed instead.
    InvalidFetch(u16),
    /// The byte at this address is not writable, and is unchanged.
    InvalidWrite(u16, Usage),
    /// The instruction was a [`Usage::FrameAllocation`].
    FrameAllocation,
}

/// The bytes and their usages. Memory without paging has its own type, which needs no lookup and no bounds check.
pub trait Mapping {
    fn get_byte(&self, address: u16) -> u8;
    fn get_usage(&self, address: u16) -> Usage;
    fn set_byte(&mut self, address: u16, value: u8);
}

pub struct FlatMapping<'a> {
    pub bytes: &'a mut [u8; ADDRESS_SPACE_SIZE],
    pub usages: &'a [Usage; ADDRESS_SPACE_SIZE],
}

impl Mapping for FlatMapping<'_> {
    #[inline(always)]
    fn get_byte(&self, address: u16) -> u8 {
        self.bytes[usize::from(address)]
    }

    #[inline(always)]
    fn get_usage(&self, address: u16) -> Usage {
        self.usages[usize::from(address)]
    }

    #[inline(always)]
    fn set_byte(&mut self, address: u16, value: u8) {
        self.bytes[usize::from(address)] = value;
    }
}

pub struct PagedMapping<'a> {
    pub bytes: &'a mut [u8],
    pub usages: &'a [Usage],
    pub window_starts: [usize; 4],
}

impl PagedMapping<'_> {
    #[inline(always)]
    fn get_index(&self, address: u16) -> usize {
        self.window_starts[usize::from(address) / PAGE_SIZE] + usize::from(address) % PAGE_SIZE
    }
}

impl Mapping for PagedMapping<'_> {
    #[inline(always)]
    fn get_byte(&self, address: u16) -> u8 {
        self.bytes[self.get_index(address)]
    }

    #[inline(always)]
    fn get_usage(&self, address: u16) -> Usage {
        self.usages[self.get_index(address)]
    }

    #[inline(always)]
    fn set_byte(&mut self, address: u16, value: u8) {
        self.bytes[self.get_index(address)] = value;
    }
}

pub struct Bus<'a, M> {
    pub mapping: M,
    pub ports: &'a Ports,
    pub window_pages: [u8; 4],
    /// The T-state count at which the CPU stops. A trap sets it to 0.
    pub limit: &'a Cell<u64>,
    pub trap: Option<Trap>,
    /// The addresses of the four latest opcode fetches from code, the latest in the low bits.
    pub recent_fetches: u64,
}

impl<M> Bus<'_, M> {
    #[inline(always)]
    fn raise_trap(&mut self, trap: Trap) {
        std::hint::cold_path();
        self.trap.get_or_insert(trap);
        self.limit.set(0);
    }
}

impl<M: Mapping> z80emu::Memory for Bus<'_, M> {
    type Timestamp = ();

    #[inline(always)]
    fn read_debug(&self, address: u16) -> u8 {
        self.mapping.get_byte(address)
    }

    #[inline(always)]
    fn read_opcode(&mut self, pc: u16, _: u16, (): ()) -> u8 {
        match self.mapping.get_usage(pc) {
            Usage::DataOrCode | Usage::Code => {}
            Usage::FrameAllocation => self.raise_trap(Trap::FrameAllocation),
            _ => {
                self.raise_trap(Trap::InvalidFetch(pc));
                return NOP_OPCODE;
            }
        }
        self.recent_fetches = self.recent_fetches << 16 | u64::from(pc);
        self.mapping.get_byte(pc)
    }

    #[inline(always)]
    fn write_mem(&mut self, address: u16, value: u8, (): ()) {
        match self.mapping.get_usage(address) {
            usage if usage.is_writable() => self.mapping.set_byte(address, value),
            usage => self.raise_trap(Trap::InvalidWrite(address, usage)),
        }
    }
}

/// A write to a paging port, which stops the CPU so that the page can be allocated.
pub struct PageSelection {
    pub window: usize,
    pub page: u8,
}

impl<M> z80emu::Io for Bus<'_, M> {
    type Timestamp = ();
    type WrIoBreak = PageSelection;
    type RetiBreak = ();

    fn read_io(&mut self, port: u16, (): ()) -> (u8, Option<NonZeroU16>) {
        (self.ports.find_window(port).map_or(self.ports.default_value, |window| self.window_pages[window]), None)
    }

    fn write_io(&mut self, port: u16, page: u8, (): ()) -> (Option<PageSelection>, Option<NonZeroU16>) {
        (self.ports.find_window(port).map(|window| PageSelection { window, page }), None)
    }
}

/// Counts T-states. Unlike the emulator's own counter, it has a limit that the bus can lower during an instruction.
pub struct Clock<'a> {
    pub cycles: u64,
    pub limit: &'a Cell<u64>,
}

impl Clock<'_> {
    #[inline(always)]
    fn add_cycles(&mut self, count: impl Into<u64>) {
        self.cycles = self.cycles.wrapping_add(count.into());
    }
}

impl z80emu::Clock for Clock<'_> {
    type Limit = ();
    type Timestamp = ();

    #[inline(always)]
    fn is_past_limit(&self, (): ()) -> bool {
        self.cycles >= self.limit.get()
    }

    fn add_irq(&mut self, _: u16) {
        self.add_cycles(IRQ_ACK_CYCLE_TS);
    }

    #[inline(always)]
    fn add_no_mreq(&mut self, _: u16, count: NonZeroU8) {
        self.add_cycles(count.get());
    }

    #[inline(always)]
    fn add_m1(&mut self, _: u16) {
        self.add_cycles(M1_CYCLE_TS);
    }

    #[inline(always)]
    fn add_mreq(&mut self, _: u16) {
        self.add_cycles(MEMRW_CYCLE_TS);
    }

    #[inline(always)]
    fn add_io(&mut self, _: u16) {
        self.add_cycles(IO_CYCLE_TS);
    }

    fn add_wait_states(&mut self, _: u16, count: NonZeroU16) {
        self.add_cycles(count.get());
    }

    #[inline(always)]
    fn as_timestamp(&self) {}
}
