//! A loaded subject: calls its routines, reads its declarations and variables, and measures its frames.

use anyhow::{Context, Result, anyhow, ensure};
use z80emu::{Cpu, Reg8};

use super::address::{ADDRESS_SPACE_SIZE, Address};
use super::arena::Arena;
use super::emulator::{Arguments, Emulator, EmulatorState, InstructionCycles, Routine};
use super::memory::{Memory, Usage};
use super::symbols::Symbols;
use crate::backend::plugin::ReadMemory;
use crate::engine::{CallCycles, Profile};
use crate::frame::FrameMetrics;

/// The maximum length of a string in a subject's declaration.
const MAX_STRING_LENGTH: usize = 1024;

impl ReadMemory for Memory {
    type Address = Address;

    #[inline]
    fn read_bytes(&self, address: Address, output: &mut [u8]) {
        Memory::read_bytes(self, address, output);
    }
}

/// Reads the pointer at `address`. `None` is the null pointer.
pub fn read_pointer(memory: &Memory, address: Address) -> Option<Address> {
    Some(Address::new(u16::from_le_bytes(memory.read_array(address)))).filter(|pointer| pointer.offset != 0)
}

/// Reads the C string that the pointer at `address` points to. `None` is the null pointer.
pub fn read_string(memory: &Memory, address: Address) -> Result<Option<String>> {
    let Some(start) = read_pointer(memory, address) else { return Ok(None) };
    let bytes: [u8; MAX_STRING_LENGTH] = memory.read_array(start);
    let length =
        bytes.iter().position(|&byte| byte == 0).with_context(|| format!("the string at {start} has no end"))?;
    ensure!(memory.get_usage(start) != Usage::Free, "the string at {start} is outside the image");
    Ok(Some(String::from_utf8_lossy(&bytes[..length]).into_owned()))
}

/// A routine that popdiff calls.
#[derive(Clone, Copy)]
pub struct EntryPoint {
    pub routine: Routine,
    /// The name of its member in `popdiff.h`.
    pub name: &'static str,
}

pub struct Callee {
    pub emulator: Emulator,
    symbols: Symbols,
    /// The state from which each run starts.
    initial_state: EmulatorState,
    /// The register in which a C function returns a byte.
    result_register: Reg8,
    /// If profiling, the calls since the latest `take_profile`.
    profile: Option<Profile>,
}

impl Callee {
    /// `sdcccall` is the version of SDCC's calling convention.
    pub fn new(mut emulator: Emulator, symbols: Symbols, sdcccall: u8, is_profiling: bool) -> Self {
        emulator.profile = is_profiling.then(InstructionCycles::default);
        Self {
            initial_state: emulator.state.clone(),
            emulator,
            symbols,
            result_register: if sdcccall == 0 { Reg8::L } else { Reg8::A },
            profile: is_profiling.then(Profile::default),
        }
    }

    /// Discards all that earlier runs have changed.
    pub fn restore_initial_state(&mut self) {
        self.emulator.state = self.initial_state.clone();
        self.emulator.cycles = 0;
    }

    /// Gives the subject the stack that `arena` has left.
    pub fn set_stack(&mut self, arena: &Arena) {
        self.emulator.set_stack(arena.stack.clone());
    }

    pub fn get_memory(&self) -> &Memory {
        &self.emulator.state.memory
    }

    /// Stores `bytes` at `offset`, where the subject must not change them.
    pub fn store_argument(&mut self, offset: u16, bytes: &[u8]) {
        let memory = &mut self.emulator.state.memory;
        memory.write_bytes(Address::new(offset), bytes);
        memory.update_usage(Address::new(offset), bytes.len().min(ADDRESS_SPACE_SIZE), |_| Usage::Argument);
    }

    /// Calls `entry_point`, and returns the byte that a C function would have returned. The error describes a fault.
    #[inline]
    pub fn call_entry_point(&mut self, entry_point: EntryPoint, arguments: Arguments) -> Result<u8> {
        let start_cycles = self.emulator.cycles;
        if let Err(fault) = self.emulator.call_routine(entry_point.routine, arguments) {
            return Err(anyhow!("{}", fault.format_message(&self.symbols)));
        }
        if let Some(profile) = &mut self.profile {
            let cycles = CallCycles::from_call(self.emulator.cycles - start_cycles);
            profile.entry_points.entry(entry_point.name).or_default().merge(cycles);
        }
        Ok(self.emulator.state.cpu.get_reg(self.result_register, None))
    }

    /// Returns the cost of the calls since the previous frame.
    pub fn finish_frame(&mut self) -> FrameMetrics {
        FrameMetrics { cycles: Some(std::mem::take(&mut self.emulator.cycles)) }
    }

    /// If profiling, returns the profile of the calls since the previous call of this function.
    pub fn take_profile(&mut self) -> Option<Profile> {
        let mut profile = std::mem::take(self.profile.as_mut()?);
        for (address, cycles) in self.emulator.profile.as_mut()?.drain() {
            let name = self.symbols.find_label(address).map_or("(no symbol)", |(_, name)| name);
            match profile.functions.get_mut(name) {
                Some(total) => *total += cycles,
                None => _ = profile.functions.insert(name.to_owned(), cycles),
            }
        }
        Some(profile)
    }
}
