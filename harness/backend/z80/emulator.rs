//! Calls routines on an emulated Z80, counts their T-states, and detects their faults.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;

use z80emu::{BreakCause, Cpu, Prefix, StkReg16, Z80NMOS};

use super::address::Address;
use super::bus::{Bus, Clock, FlatMapping, Mapping, NOP_CYCLES, PageSelection, PagedMapping, Ports, Trap};
use super::fault::{Fault, FaultKind};
use super::memory::{Memory, Usage};

/// The number of bytes below the stack that must not be written. A push skips at most one, after `dec sp`.
const STACK_GUARD_SIZE: usize = 4;
/// The bytes that SDCC's trampoline pushes before the return address of a `__banked` function.
const BANKED_FRAME_SIZE: u16 = 3;

/// All that a subject's code can change.
#[derive(Clone)]
pub struct EmulatorState {
    pub cpu: Z80NMOS,
    pub memory: Memory,
}

#[derive(Clone, Copy, Debug)]
pub struct Routine {
    pub address: Address,
    /// Whether it is a `__banked` C function, which finds its arguments deeper in the stack.
    pub is_banked: bool,
}

/// The arguments of a call. They are passed in registers and on the stack, so that either convention finds them.
#[derive(Clone, Copy)]
pub enum Arguments {
    None,
    /// In A, and in L for `__z88dk_fastcall`.
    Byte(u8),
    /// In HL.
    Pointer(u16),
    /// In HL and DE.
    Pointers(u16, u16),
}

/// T-states by the address of the instruction.
#[derive(Default)]
pub struct InstructionCycles {
    /// Indexed by the offset, up to the highest one that was executed.
    unbanked: Vec<u64>,
    banked: BTreeMap<Address, u64>,
}

impl InstructionCycles {
    fn add_instruction(&mut self, address: Address, cycles: u64) {
        let index = usize::from(address.offset);
        if address.bank.is_some() {
            *self.banked.entry(address).or_default() += cycles;
        } else {
            self.unbanked.resize(self.unbanked.len().max(index + 1), 0);
            self.unbanked[index] += cycles;
        }
    }

    /// Removes and yields the addresses that have any T-states.
    pub fn drain(&mut self) -> impl Iterator<Item = (Address, u64)> {
        let unbanked = self.unbanked.drain(..).zip(0..=u16::MAX).map(|(cycles, offset)| (Address::new(offset), cycles));
        unbanked.chain(std::mem::take(&mut self.banked)).filter(|&(_, cycles)| cycles > 0)
    }
}

pub struct Emulator {
    pub state: EmulatorState,
    ports: Ports,
    /// The addresses that the stack may use, with its guard. The end is at most 0x10000.
    stack: Range<usize>,
    /// The T-states since the start of the frame.
    pub cycles: u64,
    /// The value of `cycles` at which a call fails.
    cycle_limit: u64,
    /// `None` unless profiling.
    pub profile: Option<InstructionCycles>,
    recent_fetches: u64,
}

type Stop = Result<Option<Trap>, BreakCause<PageSelection, ()>>;

impl Emulator {
    /// The stack starts with no guard, below `stack_end`.
    pub fn new(memory: Memory, ports: Ports, stack_end: usize, cycle_limit: u64) -> Self {
        let state = EmulatorState { cpu: Z80NMOS::default(), memory };
        Self { state, ports, stack: 0..stack_end, cycles: 0, cycle_limit, profile: None, recent_fetches: 0 }
    }

    /// Moves the stack to `range`, whose lowest bytes become its guard.
    pub fn set_stack(&mut self, range: Range<usize>) {
        self.state.memory.update_usage(Address::new(range.start as u16), STACK_GUARD_SIZE, |_| Usage::StackGuard);
        self.stack = range;
    }

    /// Calls `routine` on an empty stack. The T-states include its `ret`, and not a `call` instruction.
    #[inline]
    pub fn call_routine(&mut self, routine: Routine, arguments: Arguments) -> Result<(), Fault> {
        let EmulatorState { cpu, memory } = &mut self.state;
        // The return address is in the stack, so that the `ret` stops the CPU as any fetch outside the code does.
        let (mut sp, return_address) = (self.stack.end as u16, (self.stack.end - 1) as u16);
        let mut push = |sp: &mut u16, bytes: &[u8]| {
            for &byte in bytes.iter().rev() {
                *sp = sp.wrapping_sub(1);
                memory.write_byte(*sp, byte);
            }
        };
        match arguments {
            Arguments::None => {}
            Arguments::Byte(value) => {
                cpu.set_acc(value);
                cpu.set_reg(z80emu::Reg8::L, None, value);
                push(&mut sp, &[value]);
            }
            Arguments::Pointer(pointer) => {
                cpu.set_reg16(StkReg16::HL, pointer);
                push(&mut sp, &pointer.to_le_bytes());
            }
            Arguments::Pointers(first, second) => {
                cpu.set_reg16(StkReg16::HL, first);
                cpu.set_reg16(StkReg16::DE, second);
                push(&mut sp, &second.to_le_bytes());
                push(&mut sp, &first.to_le_bytes());
            }
        }
        sp = sp.wrapping_sub(if routine.is_banked { BANKED_FRAME_SIZE } else { 0 });
        push(&mut sp, &return_address.to_le_bytes());
        cpu.set_sp(sp);
        if routine.address.bank.is_none() {
            return self.run_code(routine.address.offset, return_address);
        }
        let window = routine.address.get_window();
        let previous_start = memory.window_starts[window];
        memory.select_bank(routine.address);
        self.run_code(routine.address.offset, return_address)?;
        self.state.memory.window_starts[window] = previous_start;
        Ok(())
    }

    /// Runs from `start` until the CPU is about to execute the instruction at `end`.
    pub fn run_until(&mut self, start: Address, end: Address) -> Result<(), Fault> {
        let usage = self.state.memory.get_usage(end);
        self.state.cpu.set_sp(self.stack.end as u16);
        self.state.memory.select_bank(start);
        self.state.memory.update_usage(end, 1, |_| Usage::Argument);
        let result = self.run_code(start.offset, end.offset);
        self.state.memory.update_usage(end, 1, |_| usage);
        result
    }

    /// Runs from `start` until the CPU fetches an opcode from `end`, which must not be code.
    fn run_code(&mut self, start: u16, end: u16) -> Result<(), Fault> {
        self.state.cpu.set_pc(start);
        self.recent_fetches = start.into();
        loop {
            let stop = if self.profile.is_some() { self.profile_instruction() } else { self.execute(self.cycle_limit) };
            let resolve = |offset| self.state.memory.resolve_offset(offset);
            let stack_overflow = FaultKind::StackOverflow(self.stack.len().saturating_sub(STACK_GUARD_SIZE));
            let kind = match stop {
                Ok(Some(Trap::InvalidFetch(address))) if address == end => return Ok(()),
                Ok(Some(Trap::InvalidFetch(address))) => FaultKind::InvalidJump(resolve(address)),
                Ok(Some(Trap::InvalidWrite(_, Usage::StackGuard))) => stack_overflow,
                Ok(Some(Trap::InvalidWrite(address, Usage::Argument))) => FaultKind::ArgumentWrite(resolve(address)),
                Ok(Some(Trap::InvalidWrite(address, _))) => FaultKind::CodeWrite(resolve(address)),
                Ok(Some(Trap::FrameAllocation)) if self.is_frame_outside_stack() => stack_overflow,
                Err(BreakCause::Halt) => FaultKind::Halt,
                Err(BreakCause::WriteIo(PageSelection { window, page })) => {
                    self.state.memory.select_page(window, page);
                    continue;
                }
                _ if self.cycles >= self.cycle_limit => FaultKind::Timeout(self.cycle_limit),
                _ => continue,
            };
            return Err(Fault { kind, pc: self.find_last_instruction() });
        }
    }

    /// Executes instructions until `cycles` reaches `limit`, or one of them stops the CPU.
    #[inline]
    fn execute(&mut self, limit: u64) -> Stop {
        let Self { state: EmulatorState { cpu, memory }, ports, cycles, recent_fetches, .. } = self;
        if ports.paging == [None; 4]
            && let (Some(bytes), Some(usages)) = (memory.bytes.first_chunk_mut(), memory.usages.first_chunk())
        {
            return execute_on(cpu, FlatMapping { bytes, usages }, (ports, [0; 4]), (cycles, limit), recent_fetches);
        }
        let (window_pages, window_starts) = (memory.get_window_pages(), memory.window_starts);
        let mapping = PagedMapping { bytes: &mut memory.bytes, usages: &memory.usages, window_starts };
        execute_on(cpu, mapping, (ports, window_pages), (cycles, limit), recent_fetches)
    }

    /// Executes one instruction, and adds its T-states to the profile.
    #[cold]
    fn profile_instruction(&mut self) -> Stop {
        let (pc, start_cycles) = (self.state.memory.resolve_offset(self.state.cpu.get_pc()), self.cycles);
        let stop = self.execute(start_cycles + 1);
        if let Some(profile) = self.profile.as_mut().filter(|_| self.cycles > start_cycles) {
            profile.add_instruction(pc, self.cycles - start_cycles);
        }
        stop
    }

    /// Whether the next instruction, which loads SP from a register, moves it from inside the stack to below it. Such
    /// a frame can be larger than the guard.
    fn is_frame_outside_stack(&self) -> bool {
        let EmulatorState { cpu, memory } = &self.state;
        let new_sp = match memory.read_array(Address::new(cpu.get_pc())) {
            [0xDD] => cpu.get_index16(Prefix::Xdd),
            [0xFD] => cpu.get_index16(Prefix::Yfd),
            _ => cpu.get_reg16(StkReg16::HL),
        };
        let (old_sp, frame_size) = (usize::from(cpu.get_sp()), cpu.get_sp().wrapping_sub(new_sp).cast_signed());
        let free_size = old_sp.saturating_sub(self.stack.start + STACK_GUARD_SIZE);
        self.stack.contains(&old_sp) && usize::try_from(frame_size).is_ok_and(|frame_size| frame_size > free_size)
    }

    /// Returns the address of the latest instruction. That is the address of its prefix, if it has one.
    #[cold]
    fn find_last_instruction(&self) -> Address {
        let memory = &self.state.memory;
        let [last, second, third] = [0, 16, 32].map(|shift| (self.recent_fetches >> shift) as u16);
        let is_prefix_of = |prefix: u16, opcode: u16, values: &[u8]| {
            prefix.wrapping_add(1) == opcode && values.contains(&memory.read_array::<1>(Address::new(prefix))[0])
        };
        let has_prefix =
            is_prefix_of(second, last, &[0xCB, 0xDD, 0xED, 0xFD]) && !is_prefix_of(third, second, &[0xCB, 0xED]);
        memory.resolve_offset(if has_prefix { second } else { last })
    }
}

#[inline]
fn execute_on(
    cpu: &mut Z80NMOS,
    mapping: impl Mapping,
    (ports, window_pages): (&Ports, [u8; 4]),
    (cycles, limit): (&mut u64, u64),
    recent_fetches: &mut u64,
) -> Stop {
    let limit = &Cell::new(limit);
    let mut bus = Bus { mapping, ports, window_pages, limit, trap: None, recent_fetches: *recent_fetches };
    let mut clock = Clock { cycles: *cycles, limit };
    let result = cpu.execute_with_limit(&mut bus, &mut clock, ());
    let has_executed_nop = matches!(bus.trap, Some(Trap::InvalidFetch(_)));
    (*cycles, *recent_fetches) = (clock.cycles - if has_executed_nop { NOP_CYCLES } else { 0 }, bus.recent_fetches);
    result.map(|()| bus.trap)
}
