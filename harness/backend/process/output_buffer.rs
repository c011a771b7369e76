//! The output buffer of a library worker.
//!
//! The buffer is a file that the worker maps and popdiff also holds. Its frames survive a crash of the worker, so the
//! reported tick is exact.

use std::fs::File;
use std::io::{Read, Seek};

use bytemuck::{Pod, Zeroable};

pub const CAPACITY: usize = 48 << 10;

/// The contents of the file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct OutputBufferLayout {
    /// The number of bytes that the worker has written to its pipe.
    pub sent_byte_count: u64,
    /// The number of valid bytes in `bytes`, which follow the sent ones.
    pub buffered_byte_count: u64,
    pub bytes: [u8; CAPACITY],
}

/// popdiff's handle of the file.
pub struct SharedOutputBuffer(pub File);

impl SharedOutputBuffer {
    /// Returns the buffered bytes that follow the first `received_byte_count` bytes of the worker's output.
    pub fn read_unsent_bytes(&self, received_byte_count: u64) -> Vec<u8> {
        let read = || {
            let (mut file, mut buffer) = (&self.0, Box::new(OutputBufferLayout::zeroed()));
            file.rewind().and_then(|()| file.read_exact(bytemuck::bytes_of_mut(&mut *buffer))).ok()?;
            let start = received_byte_count.checked_sub(buffer.sent_byte_count)? as usize;
            Some(buffer.bytes.get(start..buffer.buffered_byte_count as usize)?.to_vec())
        };
        read().unwrap_or_default()
    }
}
