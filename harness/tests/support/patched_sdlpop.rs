//! Variants of the installed SDLPoP, made by patching the bytes of a copy. Nothing is compiled.

use object::{Object, ObjectSection, ObjectSymbol};

use super::environment::get_sdlpop_path;
use super::sandbox::Sandbox;

const IS_ARM64: bool = cfg!(target_arch = "aarch64");
pub const INVALID_INSTRUCTION: &[u8] = if IS_ARM64 { &[0; 4] } else { &[0x0F, 0x0B] };
pub const RETURN_INSTRUCTION: &[u8] = if IS_ARM64 { &[0xC0, 0x03, 0x5F, 0xD6] } else { &[0xC3] };
/// A jump to itself.
pub const LOOP_INSTRUCTION: &[u8] = if IS_ARM64 { &[0, 0, 0, 0x14] } else { &[0xEB, 0xFE] };

/// The size of an `Elf64_Sym`, and the offsets of its `st_value` and `st_size`. It starts with the 4 bytes of `st_name`.
const SYMBOL_ENTRY_SIZE: usize = 24;
const SYMBOL_VALUE_OFFSET: usize = 8;
const SYMBOL_SIZE_OFFSET: usize = 16;

pub struct PatchedSdlpop(Vec<u8>);

impl PatchedSdlpop {
    /// Copies the executable. Its debug information, if it has any, is hidden.
    pub fn new() -> Self {
        Self(std::fs::read(get_sdlpop_path()).unwrap()).replace_text(".debug_info\0", ".other_info\0")
    }

    fn write_bytes(mut self, offset: usize, bytes: &[u8]) -> Self {
        self.0[offset..offset + bytes.len()].copy_from_slice(bytes);
        self
    }

    /// Writes `code` at the start of `function`.
    pub fn patch_function(self, function: &str, code: &[u8]) -> Self {
        let file = object::File::parse(&*self.0).unwrap();
        let symbol = file.symbol_by_name(function).unwrap();
        let section = file.section_by_index(symbol.section_index().unwrap()).unwrap();
        let offset = symbol.address() - section.address() + section.file_range().unwrap().0;
        self.write_bytes(offset as usize, code)
    }

    fn find_symbol_entry(&self, name: &str) -> usize {
        let file = object::File::parse(&*self.0).unwrap();
        let table_offset = file.section_by_name(".symtab").unwrap().file_range().unwrap().0 as usize;
        table_offset + file.symbol_by_name(name).unwrap().index().0 * SYMBOL_ENTRY_SIZE
    }

    /// Clears the names of the symbols in the space-separated list `names`.
    pub fn hide_symbols(self, names: &str) -> Self {
        names.split_whitespace().fold(self, |copy, name| {
            let offset = copy.find_symbol_entry(name);
            copy.write_bytes(offset, &[0; 4])
        })
    }

    /// Gives the symbol `name` the address of the symbol `target`.
    pub fn move_symbol(self, name: &str, target: &str) -> Self {
        let [offset, target_offset] = [name, target].map(|it| self.find_symbol_entry(it) + SYMBOL_VALUE_OFFSET);
        let address: [u8; 8] = *self.0[target_offset..].first_chunk().unwrap();
        self.write_bytes(offset, &address)
    }

    pub fn set_symbol_size(self, name: &str, size: u64) -> Self {
        let offset = self.find_symbol_entry(name) + SYMBOL_SIZE_OFFSET;
        self.write_bytes(offset, &size.to_le_bytes())
    }

    /// Overwrites the start of each occurrence of `text` with `replacement`, which must not be longer.
    pub fn replace_text(self, text: &str, replacement: &str) -> Self {
        assert!(replacement.len() <= text.len());
        let offsets: Vec<_> =
            (0..self.0.len()).filter(|&offset| self.0[offset..].starts_with(text.as_bytes())).collect();
        offsets.into_iter().fold(self, |copy, offset| copy.write_bytes(offset, replacement.as_bytes()))
    }

    /// Writes the copy to `game/prince` in a new sandbox, with links to SDLPoP's data.
    pub fn install(self) -> Sandbox {
        let sandbox = Sandbox::new();
        std::fs::write(sandbox.install_sdlpop(), self.0).unwrap();
        sandbox
    }
}
