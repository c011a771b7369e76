//! The parts of the ELF file that identify a build, and the causes for which none can be loaded.

use std::collections::HashMap;
use std::ffi::CStr;
use std::path::Path;

use object::read::elf::{Dyn, ElfFile64, ProgramHeader};
use object::{
    Architecture, LittleEndian, Object, ObjectKind, ObjectSection, ObjectSegment, ObjectSymbol, SymbolKind, elf,
};

use crate::error::OpenError;

pub type ElfFile<'a> = ElfFile64<'a, LittleEndian>;

const HOST_ARCHITECTURE: Architecture =
    if cfg!(target_arch = "aarch64") { Architecture::Aarch64 } else { Architecture::X86_64 };

/// The symbol that each sanitizer's instrumentation calls, and its name. Their runtimes cannot be loaded late.
const SANITIZERS: [(&str, &str); 4] = [
    ("__asan_init", "AddressSanitizer"),
    ("__hwasan_init", "HWAddressSanitizer"),
    ("__msan_init", "MemorySanitizer"),
    ("__tsan_init", "ThreadSanitizer"),
];

/// A global function or variable.
#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    /// The offset from the base address.
    pub offset: usize,
    /// The size of a variable. `None` means a function.
    pub size: Option<usize>,
}

/// Parses `bytes`, and returns their global symbols if they are a build of SDLPoP that can be loaded and hooked.
pub fn parse_sdlpop<'a>(bytes: &'a [u8], path: &Path) -> Result<(ElfFile<'a>, HashMap<&'a str, Symbol>), OpenError> {
    let path = path.to_owned();
    let Ok(file) = ElfFile::parse(bytes) else { return Err(OpenError::NotElf { path }) };
    if file.architecture() != HOST_ARCHITECTURE {
        return Err(OpenError::OtherArchitecture { path, architecture: format!("{:?}", file.architecture()) });
    }
    let definitions = file.symbols().filter(|symbol| symbol.is_definition() && symbol.is_global());
    let symbols: HashMap<_, _> = definitions
        .filter_map(|symbol| {
            let size = (symbol.kind() != SymbolKind::Text).then_some(symbol.size() as usize);
            Some((symbol.name().ok()?, Symbol { offset: symbol.address() as usize, size }))
        })
        .collect();

    let list_names = || file.symbols().chain(file.dynamic_symbols()).filter_map(|symbol| symbol.name().ok());
    let has_entry_point = symbols.contains_key("pop_main");
    if !has_entry_point && !(list_names().any(|name| name == "SDL_Init") && find_text(bytes, "SDLPoP.ini").is_some()) {
        return Err(OpenError::NotSdlpop { path });
    }
    if symbols.is_empty() {
        return Err(OpenError::Stripped { path });
    }
    if let Some(&(_, sanitizer)) = SANITIZERS.iter().find(|(symbol, _)| list_names().any(|name| name == *symbol)) {
        return Err(OpenError::Sanitizer { path, sanitizer });
    }
    // These names come from the link-time optimizers of GCC and LLVM.
    let is_lto_name = |name: &str| ["<artificial>", "ld-temp.o"].contains(&name) || name.contains(".lto_priv.");
    if !has_entry_point || list_names().any(is_lto_name) {
        return Err(OpenError::LinkTimeOptimized { path });
    }
    if file.kind() != ObjectKind::Dynamic {
        return Err(OpenError::NotPie { path });
    }
    Ok((file, symbols))
}

/// Returns the rest of `bytes` after the first occurrence of `text`.
fn find_text<'a>(bytes: &'a [u8], text: &str) -> Option<&'a [u8]> {
    let offset = bytes.windows(text.len()).position(|window| window == text.as_bytes())?;
    Some(&bytes[offset + text.len()..])
}

/// Returns the name and version that the build writes into replays. Without `USE_REPLAY`, it is in the window title.
pub fn read_version(file: &ElfFile, symbols: &HashMap<&str, Symbol>) -> String {
    let to_text = |bytes| Some(CStr::from_bytes_until_nul(bytes).ok()?.to_string_lossy().into_owned());
    let read_memory = |address: u64| {
        file.segments().find_map(|segment| {
            let bytes = segment.data().ok()?.get(address.checked_sub(segment.address())? as usize..)?;
            (!bytes.is_empty()).then_some(bytes)
        })
    };
    let read_implementation_name = || {
        let variable = symbols.get("implementation_name")?.offset as u64;
        let address = match file.dynamic_relocations()?.find(|(offset, _)| *offset == variable) {
            Some((_, relocation)) if !relocation.has_implicit_addend() => relocation.addend() as u64,
            _ => u64::from_le_bytes(*read_memory(variable)?.first_chunk()?),
        };
        to_text(read_memory(address)?)
    };
    let read_window_title = || {
        let number = find_text(file.section_by_name(".rodata")?.data().ok()?, "(SDLPoP) v")?;
        Some(format!("SDLPoP v{}", to_text(number)?))
    };
    read_implementation_name().or_else(read_window_title).unwrap_or_else(|| "SDLPoP of unknown version".to_owned())
}

/// Returns the `N` of `SDLPoP v1.N`. The numbers of a fork with another name are unrelated to SDLPoP's.
pub fn parse_minor_version(version: &str) -> Option<u8> {
    version.split_once("SDLPoP v1.")?.1.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

/// Returns the bytes of `file` without `DF_1_PIE`, the only flag for which `dlopen` rejects a PIE.
pub fn clear_pie_flag(file: &ElfFile) -> Vec<u8> {
    let mut library = file.data().to_vec();
    for header in file.elf_program_headers() {
        let entries = header.dynamic(LittleEndian, file.data()).ok().flatten().unwrap_or_default();
        for (index, entry) in entries.iter().enumerate() {
            if entry.d_tag(LittleEndian) == elf::DT_FLAGS_1 {
                let flags = entry.d_val(LittleEndian) & !elf::DF_1_PIE.0;
                let offset = header.p_offset(LittleEndian) as usize + index * size_of_val(entry) + 8;
                library[offset..offset + 8].copy_from_slice(&flags.to_le_bytes());
            }
        }
    }
    library
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_version_of_sdlpop_has_a_minor_version() {
        let versions =
            ["SDLPoP v1.24 RC", "SDLPoP v1.18.1", "SDLPoP v1.22", "SDLPoP v2.0", "MyPort v1.22", "SDLPoP v1."];
        assert_eq!(versions.map(parse_minor_version), [Some(24), Some(18), Some(22), None, None, None]);
    }
}
