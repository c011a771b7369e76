//! The faults that end a run on the emulator.

use super::address::Address;
use super::symbols::Symbols;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// The frame has used this limit of T-states.
    Timeout(u64),
    CodeWrite(Address),
    ArgumentWrite(Address),
    /// The stack needs more than this number of bytes.
    StackOverflow(usize),
    InvalidJump(Address),
    Halt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    /// The address of the last instruction that was executed.
    pub pc: Address,
}

impl Fault {
    /// Formats the cause, the PC, the function and the source line.
    pub fn format_message(&self, symbols: &Symbols) -> String {
        let (cause, detail) = match self.kind {
            FaultKind::Timeout(limit) => ("timeout", format!("no return within the `cycle_limit` of {limit} T-states")),
            FaultKind::CodeWrite(address) => {
                ("write into code", format!("{address} is in the image, and no manifest lists it as `writable`"))
            }
            FaultKind::ArgumentWrite(address) => {
                ("write into a constant argument", format!("{address} holds data that popdiff passes to the subject"))
            }
            FaultKind::StackOverflow(size) => {
                ("stack overflow", format!("the stack grows past its {size} bytes into data"))
            }
            FaultKind::InvalidJump(address) => ("jump outside the image", format!("there is no code at {address}")),
            FaultKind::Halt => ("`halt`", "interrupts are not emulated, so the CPU would never resume".to_owned()),
        };
        format!("{cause} at PC {}: {detail}", symbols.format_location(self.pc))
    }
}
