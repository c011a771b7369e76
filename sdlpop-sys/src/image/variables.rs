//! Access to the variables of the loaded executable in this crate's layouts, whatever the build's own are.

use std::collections::HashMap;
use std::ffi::c_void;
use std::ptr;

use crate::executable::Executable;
use crate::executable::members::{Record, STATE_RECORDS, Span};
use crate::symbols::SAVED_VARIABLES;

/// A struct variable of the executable, and its layout.
pub struct NativeRecord {
    address: *mut u8,
    spans: Vec<Span>,
}

impl NativeRecord {
    /// Copies the members that the build has from `source`.
    ///
    /// # Safety
    /// `source` must be this variable's struct of `layouts.rs`, and none of SDLPoP's code may be running.
    pub unsafe fn write_from(&self, source: *const u8) {
        for &Span { offset, native_offset, size } in &self.spans {
            // SAFETY: every span is inside both variables.
            unsafe { self.address.add(native_offset).copy_from_nonoverlapping(source.add(offset), size) };
        }
    }

    /// Copies the members that the build has to `destination`.
    ///
    /// # Safety
    /// As for [`Self::write_from`].
    pub unsafe fn read_into(&self, destination: *mut u8) {
        for &Span { offset, native_offset, size } in &self.spans {
            // SAFETY: every span is inside both variables.
            unsafe { self.address.add(native_offset).copy_to_nonoverlapping(destination.add(offset), size) };
        }
    }
}

/// Resolves symbols. A variable that the build lacks, or lays out in another way, resolves to a *substitute*: a zeroed
/// buffer that is never freed. So the code that runs in every frame has no case for either.
pub struct SymbolResolver<'a> {
    executable: &'a Executable,
    base: *mut u8,
    substitutes: HashMap<&'static str, *mut u8>,
}

impl<'a> SymbolResolver<'a> {
    pub fn new(executable: &'a Executable, base: *mut u8) -> Self {
        Self { executable, base, substitutes: HashMap::new() }
    }

    /// Returns the address of the executable's own symbol `name`.
    pub fn find_symbol(&self, name: &str) -> Option<*mut c_void> {
        Some(self.base.wrapping_add(*self.executable.symbol_offsets.get(name)?).cast())
    }

    /// Returns the address of `size` bytes that hold the variable `name` in this crate's layout.
    pub fn resolve_variable(&mut self, name: &'static str, size: usize) -> *mut c_void {
        let needs_conversion = self.list_converted_records().any(|record| record.symbol == name);
        self.find_symbol(name).filter(|_| !needs_conversion).unwrap_or_else(|| {
            let allocate = || vec![0_u64; size.div_ceil(size_of::<u64>())].leak().as_mut_ptr().cast();
            self.substitutes.entry(name).or_insert_with(allocate).cast()
        })
    }

    /// Panics if the build lacks `record`.
    pub fn resolve_record(&self, record: Record) -> NativeRecord {
        let address = self.base.wrapping_add(self.executable.symbol_offsets[record.symbol]);
        NativeRecord { address, spans: self.executable.record_maps[record.symbol].spans.clone() }
    }

    /// Returns the address of the member `name` of `record`, or null if the build lacks it.
    pub fn resolve_member(&self, record: Record, name: &str) -> *mut c_void {
        let map = &self.executable.record_maps[record.symbol];
        let offset = record.find_member(name).and_then(|member| map.find_native_offset(member.offset));
        offset.map_or(ptr::null_mut(), |offset| self.resolve_record(record).address.wrapping_add(offset).cast())
    }

    fn list_converted_records(&self) -> impl Iterator<Item = Record> + use<'a> {
        let maps = &self.executable.record_maps;
        STATE_RECORDS.into_iter().filter(|it| maps.get(it.symbol).is_some_and(|map| !map.is_identity(*it)))
    }

    /// Returns each variable that has another layout and has been resolved, with its substitute.
    pub fn list_conversions(&self) -> Vec<(NativeRecord, *mut u8)> {
        let records = self.list_converted_records();
        records.filter_map(|it| Some((self.resolve_record(it), *self.substitutes.get(it.symbol)?))).collect()
    }

    /// Returns the address of each variable of a saved state that the build has, with the offset and size of its value
    /// in a saved state. The result is sorted by address.
    pub fn list_saved_variables(&self) -> Vec<(*mut c_void, usize, usize)> {
        let (mut variables, mut offset) = (Vec::new(), 0);
        for &(name, size) in SAVED_VARIABLES {
            let size = size.expect("a saved state contains only variables");
            variables.extend(self.find_symbol(name).map(|address| (address, offset, size)));
            offset += size;
        }
        variables.sort_unstable();
        variables
    }
}
