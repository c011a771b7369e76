//! The memory of a library, and the common interface of `popdiff_game` and `popdiff_history` in the worker.

use std::ffi::{CStr, c_char};

use anyhow::{Result, ensure};

use crate::backend::plugin::{ReadMemory, Variables, abi};
use crate::backend::process::FrameBuffer;
use crate::backend::process::protocol::Request;
use crate::frame::FieldSet;

pub trait Plugin {
    /// Whether the plugin is a collision history, which obeys `Request::resync_end_tick`.
    const IS_HISTORY: bool;

    fn get_fields(&self) -> FieldSet;

    /// Returns the names of the features that the plugin lacks, for the `lacks` line.
    fn format_missing_features(&self) -> String;

    /// Plays `request`. For each tick, writes the state to `frame` and calls `send_frame`.
    fn run_request(
        &self,
        request: &Request,
        frame: &mut FrameBuffer,
        send_frame: impl FnMut(&FrameBuffer) -> Result<()>,
    ) -> Result<()>;
}

/// The memory of this process.
pub struct HostMemory;

impl ReadMemory for HostMemory {
    type Address = HostVariable;

    #[inline]
    fn read_bytes(&self, HostVariable(variable): HostVariable, output: &mut [u8]) {
        // SAFETY: `read_head` guarantees the address and the size, and no library code runs during the copy.
        output.copy_from_slice(unsafe { std::slice::from_raw_parts(variable.address, variable.size as usize) });
    }
}

/// An entry of a library's list of fields.
#[derive(Clone, Copy)]
pub struct HostVariable(&'static abi::Variable);

/// Copies a C string. Returns `None` for a null `pointer`.
///
/// # Safety
///
/// `pointer` must be null or point to a NUL-terminated string.
unsafe fn read_string(pointer: *const c_char) -> Option<String> {
    // SAFETY: the caller guarantees that a non-null `pointer` is a C string.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned())
}

/// Returns the variables and the `lacks` string of `head`.
///
/// # Safety
///
/// `head.lacks` must be null or a C string. `head.fields` must be null, or a list that ends with a null name. The list,
/// its names and the variables that it describes must stay valid until the process exits.
pub unsafe fn read_head(head: &abi::Head) -> Result<(Variables<HostVariable>, String)> {
    let (mut variables, mut next) = (Variables::default(), head.fields);
    // SAFETY: the caller guarantees the list and its names, and the loop ends at the null name.
    while let Some((variable, name)) = unsafe { next.as_ref().and_then(|it| Some((it, read_string(it.name)?))) } {
        variables.add_variable(&name, HostVariable(variable), variable.size as usize)?;
        ensure!(!variable.address.is_null(), "`{name}` has a null address");
        next = next.wrapping_add(1);
    }
    // SAFETY: the caller guarantees the string.
    Ok((variables, unsafe { read_string(head.lacks) }.unwrap_or_default()))
}
