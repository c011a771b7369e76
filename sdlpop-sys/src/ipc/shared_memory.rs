//! The memory mapping of a client and its worker: a header with two lengths, the queue and the reply.

use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use memmap2::MmapRaw;

const HEADER_SIZE: usize = 64;
/// Enough for the longest run, or for a few hundred short runs.
pub const QUEUE_SIZE: usize = 4 << 20;
/// Small enough to stay in the CPU cache until the client reads it.
const REPLY_SIZE: usize = 1 << 20;
const REPLY_OFFSET: usize = HEADER_SIZE + QUEUE_SIZE;
const TOTAL_SIZE: usize = REPLY_OFFSET + REPLY_SIZE;
/// An upper bound for the size of one record.
const MAX_RECORD_SIZE: usize = 16 << 10;

#[repr(C)]
struct Header {
    queue_length: AtomicUsize,
    /// The number of committed bytes in the reply.
    reply_length: AtomicUsize,
}

pub struct SharedMemory {
    mapping: MmapRaw,
    /// The number of bytes that this process has appended to the reply, committed or not.
    appended_length: usize,
}

impl SharedMemory {
    /// Creates the mapping. Also returns its file, for the worker to pass to [`Self::open`].
    pub fn create() -> io::Result<(Self, File)> {
        let file = File::from(rustix::fs::memfd_create("sdlpop-ipc", rustix::fs::MemfdFlags::CLOEXEC)?);
        file.set_len(TOTAL_SIZE as u64)?;
        Ok((Self::open(&file)?, file))
    }

    pub fn open(file: &File) -> io::Result<Self> {
        let mapping = MmapRaw::map_raw(file)?;
        match mapping.len() {
            TOTAL_SIZE => Ok(Self { mapping, appended_length: 0 }),
            size => Err(io::Error::other(format!("the shared memory has {size} bytes, expected {TOTAL_SIZE}"))),
        }
    }

    #[inline]
    fn get_header(&self) -> &Header {
        // SAFETY: `open` checked that the mapping contains the header. The mapping is page-aligned, and
        // both processes access the header only atomically.
        unsafe { &*self.mapping.as_ptr().cast() }
    }

    #[inline]
    fn get_bytes(&self, offset: usize, length: usize) -> &[u8] {
        assert!(length <= TOTAL_SIZE - offset);
        // SAFETY: the range is inside the mapping. The other process is blocked on the socket or has terminated.
        unsafe { std::slice::from_raw_parts(self.mapping.as_ptr().add(offset), length) }
    }

    #[inline]
    fn write_bytes(&mut self, offset: usize, bytes: &[u8]) {
        assert!(offset + bytes.len() <= TOTAL_SIZE);
        // SAFETY: the range is inside the mapping. The other process reads it only after the next message
        // on the socket, or after this process has terminated.
        unsafe { self.mapping.as_mut_ptr().add(offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    pub fn set_queue(&mut self, runs: &[u8]) {
        assert!(runs.len() <= QUEUE_SIZE);
        self.write_bytes(HEADER_SIZE, runs);
        self.get_header().queue_length.store(runs.len(), Ordering::Release);
    }

    pub fn get_queue(&self) -> &[u8] {
        self.get_bytes(HEADER_SIZE, self.get_header().queue_length.load(Ordering::Acquire))
    }

    /// Returns the number of committed bytes. The client may call this while the worker is running.
    #[inline]
    pub fn get_reply_length(&self) -> usize {
        self.get_header().reply_length.load(Ordering::Acquire)
    }

    #[inline]
    pub fn get_reply(&self) -> &[u8] {
        self.get_bytes(REPLY_OFFSET, self.get_reply_length())
    }

    pub fn clear_reply(&mut self) {
        self.appended_length = 0;
        self.commit_reply();
    }

    /// Whether another record might not fit.
    pub fn is_reply_full(&self) -> bool {
        self.appended_length > REPLY_SIZE - MAX_RECORD_SIZE
    }

    #[inline]
    pub fn append_reply(&mut self, bytes: &[u8]) {
        self.write_bytes(REPLY_OFFSET + self.appended_length, bytes);
        self.appended_length += bytes.len();
    }

    /// Appends `length` bytes of unspecified value, for the caller to overwrite.
    #[inline]
    pub fn extend_reply(&mut self, length: usize) -> &mut [u8] {
        let offset = REPLY_OFFSET + self.appended_length;
        assert!(offset + length <= TOTAL_SIZE);
        self.appended_length += length;
        // SAFETY: the range is inside the mapping, and the other process does not read bytes that are not committed.
        unsafe { std::slice::from_raw_parts_mut(self.mapping.as_mut_ptr().add(offset), length) }
    }

    /// Makes the appended bytes visible to the client.
    #[inline]
    pub fn commit_reply(&mut self) {
        self.get_header().reply_length.store(self.appended_length, Ordering::Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn open_rejects_a_file_of_another_size() {
        let (_, file) = SharedMemory::create().unwrap();
        assert_eq!(SharedMemory::open(&file).unwrap().get_reply_length(), 0);
        for size in [0, 8, TOTAL_SIZE - 1] {
            file.set_len(size as u64).unwrap();
            assert!(SharedMemory::open(&file).is_err(), "{size} bytes");
        }
    }

    #[test]
    fn only_committed_bytes_are_visible() {
        let (client, file) = SharedMemory::create().unwrap();
        let mut worker = SharedMemory::open(&file).unwrap();
        worker.append_reply(b"complete");
        worker.commit_reply();
        worker.append_reply(b"partial");
        assert_eq!(client.get_reply(), b"complete");
    }
}
