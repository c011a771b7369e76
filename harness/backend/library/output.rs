//! The worker's side of the shared output buffer.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::mem::offset_of;
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, ensure};
use memmap2::MmapRaw;

use crate::backend::process::output_buffer::{CAPACITY, OutputBufferLayout};

/// The pipe to popdiff, buffered in shared memory.
pub struct WorkerOutput {
    pipe: File,
    /// An [`OutputBufferLayout`]. This process is its only writer.
    map: MmapRaw,
    /// Private copies of the counts in `map`, which a wild write of the library cannot turn into a bad offset.
    sent_byte_count: u64,
    buffered_byte_count: usize,
}

impl WorkerOutput {
    /// Takes over standard output, and redirects what the library prints to standard error.
    pub fn open(buffer_path: &OsStr) -> Result<Self> {
        let pipe = io::stdout().as_fd().try_clone_to_owned()?.into();
        rustix::stdio::dup2_stdout(io::stderr())?;
        let map = MmapRaw::map_raw(&File::options().read(true).write(true).open(buffer_path)?)?;
        ensure!(map.len() == size_of::<OutputBufferLayout>(), "the output buffer has the wrong size {}", map.len());
        Ok(Self { pipe, map, sent_byte_count: 0, buffered_byte_count: 0 })
    }

    pub fn write(&mut self, record: &[u8]) -> Result<()> {
        for part in record.chunks(CAPACITY) {
            if self.buffered_byte_count + part.len() > CAPACITY {
                self.flush()?;
            }
            // SAFETY: the destination ends within `CAPACITY` bytes, and `part` is not in the mapping.
            unsafe {
                self.get_bytes().add(self.buffered_byte_count).copy_from_nonoverlapping(part.as_ptr(), part.len())
            };
            self.buffered_byte_count += part.len();
            self.publish_counts();
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        // SAFETY: `buffered_byte_count` is at most `CAPACITY`, and nothing writes to the mapping during the call.
        self.pipe.write_all(unsafe { std::slice::from_raw_parts(self.get_bytes(), self.buffered_byte_count) })?;
        self.sent_byte_count += std::mem::take(&mut self.buffered_byte_count) as u64;
        self.publish_counts();
        Ok(())
    }

    fn get_bytes(&self) -> *mut u8 {
        self.map.as_mut_ptr().wrapping_add(offset_of!(OutputBufferLayout, bytes))
    }

    /// The release stores order the buffered bytes before their count, in case the library crashes next.
    fn publish_counts(&self) {
        for (offset, count) in [
            (offset_of!(OutputBufferLayout, buffered_byte_count), self.buffered_byte_count as u64),
            (offset_of!(OutputBufferLayout, sent_byte_count), self.sent_byte_count),
        ] {
            // SAFETY: `open` checked the size of the mapping, which is page-aligned, and `offset` is that of a `u64`.
            unsafe { AtomicU64::from_ptr(self.map.as_mut_ptr().add(offset).cast()) }.store(count, Ordering::Release);
        }
    }
}
