//! Detours on arm64, for which `retour` has no backend.
//!
//! Only the target's first instruction is replaced, so a function of any length can be hooked. It becomes a branch to
//! a page nearby, which holds a jump to the hook, and a trampoline: that instruction, and a jump to the next one.

use std::error::Error;
use std::ffi::c_void;

use rustix::mm::{MapFlags, MprotectFlags, ProtFlags};

const INSTRUCTION_SIZE: usize = 4;
/// The distance that `b` reaches in each direction.
const BRANCH_RANGE: usize = 128 << 20;
const BRANCH_OPCODE: u32 = 0x1400_0000;
const BRANCH_OFFSET_MASK: u32 = 0x03FF_FFFF;
/// The register that the calling convention reserves for code between a call and its target.
const SCRATCH_REGISTER: u32 = 16;

unsafe extern "C" {
    /// Makes modified code visible to the instruction cache. The compiler's runtime library defines it.
    fn __clear_cache(start: *mut c_void, end: *mut c_void);
}

/// Encodes `movz` and three `movk`, which set `register` to `value`.
fn encode_load(register: u32, value: usize) -> Vec<u32> {
    let encode_part = |index: u32| {
        let opcode = if index == 0 { 0xD280_0000 } else { 0xF280_0000 };
        opcode | index << 21 | u32::from((value >> (16 * index)) as u16) << 5 | register
    };
    (0..4).map(encode_part).collect()
}

/// Encodes a jump to any `address`. `br x16` is also a valid way to enter a function under branch target identification.
fn encode_jump(address: usize) -> Vec<u32> {
    [encode_load(SCRATCH_REGISTER, address), vec![0xD61F_0000 | SCRATCH_REGISTER << 5]].concat()
}

fn sign_extend(value: u32, bit_count: u32) -> isize {
    ((value << (32 - bit_count)).cast_signed() >> (32 - bit_count)) as isize
}

/// Returns code with the effect of `instruction` at `address`, for any other address. `None` means a conditional
/// branch, a call or a literal load, with which none of the targets that are called through a trampoline starts.
fn relocate_instruction(instruction: u32, address: usize) -> Option<Vec<u32>> {
    let has_bits = |mask: u32, bits: u32| instruction & mask == bits;
    if has_bits(0x1F00_0000, 0x1000_0000) {
        // `adrp` has bit 31, and `adr` does not.
        let offset = sign_extend((instruction >> 5 & 0x7_FFFF) << 2 | instruction >> 29 & 3, 21);
        let shift = if instruction >> 31 == 1 { 12 } else { 0 };
        Some(encode_load(instruction & 31, (address >> shift).wrapping_add_signed(offset) << shift))
    } else if has_bits(!BRANCH_OFFSET_MASK, BRANCH_OPCODE) {
        Some(encode_jump(address.wrapping_add_signed(sign_extend(instruction, 26) * INSTRUCTION_SIZE as isize)))
    } else {
        // `bl`, `b.cond`, `cbz` or `tbz` and their negations, and `ldr` of a literal.
        let relative_forms = [
            (0xFC00_0000, 0x9400_0000),
            (0xFF00_0000, 0x5400_0000),
            (0x7C00_0000, 0x3400_0000),
            (0x3B00_0000, 0x1800_0000),
        ];
        (!relative_forms.into_iter().any(|(mask, bits)| has_bits(mask, bits))).then(|| vec![instruction])
    }
}

/// Maps a page that a branch at `address` reaches.
fn map_page_near(address: usize, protection: ProtFlags) -> Option<*mut u32> {
    let page_size = rustix::param::page_size();
    let candidates = (page_size..BRANCH_RANGE - page_size).step_by(page_size).rev().flat_map(|distance| {
        let page = address - address % page_size;
        [page.wrapping_sub(distance), page.wrapping_add(distance)]
    });
    for candidate in candidates {
        let hint = std::ptr::without_provenance_mut(candidate);
        // SAFETY: without `MAP_FIXED`, no existing mapping is replaced.
        let page = unsafe { rustix::mm::mmap_anonymous(hint, page_size, protection, MapFlags::PRIVATE) }.ok()?;
        if page.addr().abs_diff(address) < BRANCH_RANGE {
            return Some(page.cast());
        }
        // SAFETY: the page was just mapped, and is unused.
        unsafe { rustix::mm::munmap(page, page_size) }.ok()?;
    }
    None
}

/// # Safety
/// `destination` must be writable for the length of `code`, and must not be running.
unsafe fn write_code(destination: *mut u32, code: &[u32]) {
    // SAFETY: the caller's guarantee.
    unsafe {
        destination.copy_from_nonoverlapping(code.as_ptr(), code.len());
        __clear_cache(destination.cast(), destination.add(code.len()).cast());
    }
}

/// # Safety
/// As for the function of this name in the parent module. `protection` must allow writing and executing.
pub unsafe fn install_detour(
    target: *mut u32,
    hook: *const (),
    needs_original: bool,
    protection: ProtFlags,
) -> Result<*mut c_void, Box<dyn Error>> {
    // SAFETY: `target` is a function, so it has one instruction at least.
    let instruction = unsafe { target.read() };
    let mut code = encode_jump(hook.addr());
    let trampoline_index = code.len();
    if needs_original {
        let relocated = relocate_instruction(instruction, target.addr());
        code.extend(relocated.ok_or_else(|| format!("its first instruction {instruction:#010x} cannot be relocated"))?);
        code.extend(encode_jump(target.addr() + INSTRUCTION_SIZE));
    }
    let page = map_page_near(target.addr(), protection).ok_or("no page within 128 MiB of it is free")?;
    let branch_offset = (page.addr().wrapping_sub(target.addr()) / INSTRUCTION_SIZE) as u32 & BRANCH_OFFSET_MASK;
    let page_size = rustix::param::page_size();
    let target_page = target.map_addr(|address| address - address % page_size).cast();
    // SAFETY: `page` is new, and `target` is not running. Its page is executable throughout.
    unsafe {
        write_code(page, &code);
        rustix::mm::mprotect(target_page, page_size, MprotectFlags::from_bits_retain(protection.bits()))?;
        write_code(target, &[BRANCH_OPCODE | branch_offset]);
        rustix::mm::mprotect(target_page, page_size, MprotectFlags::READ | MprotectFlags::EXEC)?;
    }
    Ok(page.wrapping_add(trampoline_index).cast())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_loads_all_64_bits() {
        let expected = [0xD28E_F110, 0xF2AA_ACD0, 0xF2C6_6890, 0xF2E2_2450, 0xD61F_0200];
        assert_eq!(encode_jump(0x1122_3344_5566_7788), expected);
    }

    #[test]
    fn relative_addresses_become_absolute() {
        // `adrp x2, .+0x3000`, `adrp x0, .-0x1000`, `adr x1, .+8` and `b .-8`
        assert_eq!(relocate_instruction(0xF000_0002, 0x5_0124), Some(encode_load(2, 0x5_3000)));
        assert_eq!(relocate_instruction(0xF0FF_FFE0, 0x5_0124), Some(encode_load(0, 0x4_F000)));
        assert_eq!(relocate_instruction(0x1000_0041, 0x5_0124), Some(encode_load(1, 0x5_012C)));
        assert_eq!(relocate_instruction(0x17FF_FFFE, 0x5_0124), Some(encode_jump(0x5_011C)));
    }

    #[test]
    fn a_prologue_is_copied_and_a_conditional_branch_is_rejected() {
        // `stp x29, x30, [sp, #-32]!`, `paciasp` and `sub sp, sp, #16`
        for instruction in [0xA9BE_7BFD, 0xD503_233F, 0xD100_43FF] {
            assert_eq!(relocate_instruction(instruction, 0x1000), Some(vec![instruction]));
        }
        // `bl`, `b.eq`, `cbz`, `tbnz` and `ldr`
        for instruction in [0x9400_0002, 0x5400_0040, 0xB400_0040, 0x3700_0040, 0x5800_0040] {
            assert_eq!(relocate_instruction(instruction, 0x1000), None);
        }
    }
}
