//! Redirects a function of a loaded library to a hook, by overwriting its entry.

use std::error::Error;
use std::ffi::c_void;

use rustix::mm::{MapFlags, ProtFlags};

#[cfg(any(target_arch = "aarch64", test))]
#[cfg_attr(not(target_arch = "aarch64"), allow(dead_code))]
mod arm64;

const WRITABLE_CODE: ProtFlags = ProtFlags::READ.union(ProtFlags::WRITE).union(ProtFlags::EXEC);

/// Fails if this process may not modify code. `retour` would search for such memory indefinitely.
pub fn check_writable_code() -> Result<(), String> {
    // SAFETY: the mapping is new, and is removed without being accessed.
    let result = unsafe {
        rustix::mm::mmap_anonymous(std::ptr::null_mut(), 1, WRITABLE_CODE, MapFlags::PRIVATE)
            .and_then(|address| rustix::mm::munmap(address, 1))
    };
    result.map_err(|error| error.to_string())
}

/// Makes every call of `target` run `hook`. Returns a function that behaves as `target` did.
///
/// # Safety
/// `target` must be a function that is not running, and `hook` must have its result type and a prefix of its
/// parameters. The result may be called only if `needs_original` is true.
pub unsafe fn install_detour(
    target: *mut c_void,
    hook: *const (),
    needs_original: bool,
) -> Result<*mut c_void, Box<dyn Error>> {
    cfg_select! {
        target_arch = "aarch64" => {
            // SAFETY: the caller's guarantee.
            unsafe { arm64::install_detour(target.cast(), hook, needs_original, WRITABLE_CODE) }
        }
        _ => {
            _ = needs_original;
            // SAFETY: the caller's guarantee. The detour is never dropped.
            let detour = unsafe {
                let detour = Box::leak(Box::new(retour::RawDetour::new(target.cast(), hook)?));
                detour.enable()?;
                detour
            };
            Ok(std::ptr::from_ref(detour.trampoline()).cast_mut().cast())
        }
    }
}
