//! Loads the executable as a shared library.

use std::error::Error;
use std::ffi::{CStr, c_void};
use std::fs::File;
use std::io::Write;
use std::os::fd::IntoRawFd;

use libloading::os::unix::{Library, RTLD_NOW};

use crate::executable::Executable;

/// An executable that is mapped into this process. It is never unloaded.
pub struct LoadedLibrary {
    /// The address to which the executable's symbol offsets are relative.
    pub base: *mut u8,
    /// The address of `SDL_Delay` in the SDL library that the executable links.
    pub sdl_delay: *mut c_void,
}

pub fn load_executable(executable: &Executable) -> Result<LoadedLibrary, Box<dyn Error>> {
    let library = open_library(&executable.library_bytes)?;
    // SAFETY: only the symbol's address is used.
    let sdl_delay = unsafe { library.get::<*mut c_void>(b"SDL_Delay")? }.into_raw();

    // The first field of a `struct link_map` is the base address.
    let mut link_map: *const *mut u8 = std::ptr::null();
    // SAFETY: the handle is open, and `RTLD_DI_LINKMAP` writes one pointer.
    if unsafe { libc::dlinfo(library.into_raw(), libc::RTLD_DI_LINKMAP, (&raw mut link_map).cast()) } != 0 {
        // SAFETY: after a failed `dlinfo`, `dlerror` returns a C string.
        let message = unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy();
        return Err(format!("dlinfo(RTLD_DI_LINKMAP) failed for {}: {message}", executable.path.display()).into());
    }
    // SAFETY: the call succeeded, so `link_map` points to the library's `struct link_map`.
    Ok(LoadedLibrary { base: unsafe { *link_map }, sdl_delay })
}

fn open_library(bytes: &[u8]) -> Result<Library, Box<dyn Error>> {
    let mut file = File::from(rustix::fs::memfd_create("prince", rustix::fs::MemfdFlags::CLOEXEC)?);
    file.write_all(bytes)?;
    // The descriptor is never closed. The loader identifies a library by its path, so it would return
    // this library again for another file that reused the number.
    let path = format!("/proc/self/fd/{}", file.into_raw_fd());
    // SAFETY: this runs the initializers of the executable that the user specified.
    Ok(unsafe { Library::open(Some(path), RTLD_NOW)? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_load_creates_a_new_image() {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let path = maps.split_whitespace().find(|word| word.contains("libgcc_s")).unwrap();
        let bytes = std::fs::read(path).unwrap();
        let [first, second] = [(); 2].map(|()| open_library(&bytes).unwrap().into_raw());
        assert_ne!(first, second);
    }
}
