//! Binds columns to a subject's variables: from its list of fields, from the manifest, and by their names.

use anyhow::{Context, Result, ensure};
use popdiff_port::Level;

use super::address::Address;
use super::callee::{read_pointer, read_string};
use super::manifest::{Manifest, VariableSpec};
use super::memory::Usage;
use super::program::Program;
use crate::backend::plugin::{LEVEL_NAME, Variables, abi};
use crate::frame::FieldSet;

/// The offsets of the common members of `popdiff_game` and `popdiff_history`, with 16-bit pointers and no padding.
const FIELDS_OFFSET: usize = 1;
const LACKS_OFFSET: usize = 3;
pub const HEAD_SIZE: usize = 5;
/// The size of `struct popdiff_field`.
const FIELD_SIZE: usize = 6;
/// The bit of `abi` that the header sets for the calling convention `__sdcccall(0)`.
const SDCCCALL_0_FLAG: u8 = 0x80;

/// What a game and a history both declare.
#[derive(Default)]
pub struct Bindings {
    pub variables: Variables<Address>,
    pub lacks: String,
    /// Whether the header was compiled for `__sdcccall(0)`.
    pub has_sdcccall_0_flag: bool,
}

impl Bindings {
    /// Reads the first members of the constant `name`, which is at `address`.
    pub fn read_head(program: &Program, name: &str, address: Address) -> Result<Self> {
        let memory = &program.emulator.state.memory;
        let [abi] = memory.read_array(address);
        ensure!(
            abi & !SDCCCALL_0_FLAG == abi::VERSION,
            "`{name}.abi` is {abi}, and this popdiff has version {}. The symbols may not match the image",
            abi::VERSION
        );
        let (mut variables, mut next) = (Variables::default(), read_pointer(memory, address.add_offset(FIELDS_OFFSET)));
        while let Some(entry) = next
            && let Some(name) = read_string(memory, entry)?
        {
            let variable = read_pointer(memory, entry.add_offset(2));
            let size = u16::from_le_bytes(memory.read_array(entry.add_offset(4)));
            variables.add_variable(
                &name,
                variable.with_context(|| format!("`{name}` has a null address"))?,
                size.into(),
            )?;
            next = Some(entry.add_offset(FIELD_SIZE));
        }
        let lacks = read_string(memory, address.add_offset(LACKS_OFFSET))?.unwrap_or_default();
        Ok(Self { variables, lacks, has_sdcccall_0_flag: abi & SDCCCALL_0_FLAG != 0 })
    }

    /// Adds the `fields` and `lacks` of `manifest`. Then binds each of `candidates` that is still free to the variable
    /// of its name in the debug information.
    pub fn add_manifest(&mut self, program: &mut Program, manifest: &Manifest, candidates: FieldSet) -> Result<()> {
        let listed = manifest.list_fields()?;
        for (name, spec) in &listed {
            let mut bind = || {
                let default_size = Variables::<Address>::get_default_size(name)?;
                let Some(spec) = spec else { return Ok(()) };
                let (address, size) = resolve_variable(program, spec, default_size)?;
                self.variables.add_variable(name, address, size)
            };
            bind().with_context(|| format!("`fields.{name}`"))?;
        }
        let level_name = (candidates == FieldSet::ALL).then_some(LEVEL_NAME);
        for name in candidates.list_names().into_iter().chain(level_name) {
            if self.variables.contains(name) || listed.iter().any(|(other, _)| other.eq_ignore_ascii_case(name)) {
                continue;
            }
            let mut bind = || match program.symbols.find_variable(name)? {
                // A smaller variable named `level` is the number of the level.
                Some(variable) if name != LEVEL_NAME || variable.size == Level::SIZE => {
                    self.variables.add_variable(name, variable.address, variable.size)
                }
                _ => Ok(()),
            };
            bind().with_context(|| {
                format!("cannot bind `{name}` by its name. Give it an address or `false` in `fields`")
            })?;
        }
        self.lacks.extend(manifest.lacks.iter().map(|lacks| format!(" {lacks}")));
        Ok(())
    }
}

/// Returns the address and the size of a variable, and makes it writable.
pub fn resolve_variable(program: &mut Program, spec: &VariableSpec, default_size: usize) -> Result<(Address, usize)> {
    let (expression, size, bank) = match spec {
        VariableSpec::Address(address) => (address, None, None),
        VariableSpec::Detailed { address, size, bank } => (address, *size, *bank),
    };
    let (address, declared_size) = program.symbols.resolve_expression(&expression.to_string())?;
    let (address, size) =
        (Address { bank: bank.or(address.bank), ..address }, size.or(declared_size).unwrap_or(default_size));
    ensure!(size <= 0x10000 - usize::from(address.offset), "{size} bytes at {address} extend past 0xFFFF");
    let make_writable = |usage: Usage| if usage.is_executable() { Usage::DataOrCode } else { Usage::Data };
    program.emulator.state.memory.update_usage(address, size, make_writable);
    Ok((address, size))
}
