//! The encoding of requests, queued runs and reply records.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::shared_memory::SharedMemory;
use crate::config::{LEVEL_SIZE, Settings, Setup};
use crate::delta;
use crate::error::Failure;
use crate::state::State;

/// The environment variable that makes a process a worker. Its value is the path of `prince`.
pub const EXECUTABLE_VARIABLE: &str = "SDLPOP_SYS_WORKER";
/// The environment variable that selects `Mode::Full` if it is set.
pub const FULL_MODE_VARIABLE: &str = "SDLPOP_SYS_FULL_MODE";
/// The environment variable with the timeout of a frame, in whole seconds.
pub const TIMEOUT_VARIABLE: &str = "SDLPOP_SYS_TIMEOUT";

/// A message from the client to the worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// Discards the current run, and plays the queue from the run at this byte offset.
    StartRun(usize),
    /// Continues the current run, and then the rest of the queue.
    Continue,
    /// The reply is a `Tables`, or is empty if the build has other tables.
    ReadTables,
    /// Plays the whole queue without records. The reply is a [`Timing`].
    TimeQueue,
}

impl Request {
    pub fn to_bytes(self) -> [u8; 4] {
        i32::to_le_bytes(match self {
            Self::StartRun(offset) => offset as i32,
            Self::Continue => -1,
            Self::ReadTables => -2,
            Self::TimeQueue => -3,
        })
    }

    pub fn from_bytes(bytes: [u8; 4]) -> Self {
        match i32::from_le_bytes(bytes) {
            -1 => Self::Continue,
            -2 => Self::ReadTables,
            -3 => Self::TimeQueue,
            offset => Self::StartRun(offset as usize),
        }
    }
}

/// The reply to [`Request::TimeQueue`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Timing {
    pub frame_count: u64,
    pub nanoseconds: u64,
}

/// The start of a queued run. Its distinct levels, saved state, settings and keys follow.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct RunHeader {
    seed: u32,
    key_count: u32,
    saved_state_size: u32,
    first_level_number: u16,
    has_settings: u8,
    distinct_level_count: u8,
    /// For each level number, an index into the distinct levels, or 255 if the level is missing.
    level_indices: [u8; 16],
}

/// Appends `setup` to `queue`. A level that has several numbers is stored once.
pub fn write_run(queue: &mut Vec<u8>, setup: &Setup) {
    let mut distinct_levels: Vec<&[u8; LEVEL_SIZE]> = Vec::new();
    let level_indices = setup.levels.map(|level| {
        let Some(level) = level else { return u8::MAX };
        distinct_levels.iter().position(|&other| std::ptr::eq(other, level)).unwrap_or_else(|| {
            distinct_levels.push(level);
            distinct_levels.len() - 1
        }) as u8
    });
    let saved_state = setup.saved.unwrap_or_default();
    queue.extend_from_slice(bytemuck::bytes_of(&RunHeader {
        seed: setup.seed,
        key_count: setup.keys.len() as u32,
        saved_state_size: saved_state.len() as u32,
        first_level_number: setup.level,
        has_settings: setup.settings.is_some().into(),
        distinct_level_count: distinct_levels.len() as u8,
        level_indices,
    }));
    distinct_levels.iter().for_each(|level| queue.extend_from_slice(*level));
    for bytes in [saved_state, setup.settings.map_or_default(bytemuck::bytes_of), setup.keys] {
        queue.extend_from_slice(bytes);
    }
}

/// Removes the first run from `queue`.
pub fn read_run<'a>(queue: &mut &'a [u8]) -> Setup<'a> {
    let header: RunHeader = *read_value(queue);
    let levels = read_bytes(queue, usize::from(header.distinct_level_count) * LEVEL_SIZE).as_chunks().0;
    Setup {
        levels: header.level_indices.map(|index| levels.get(usize::from(index))),
        level: header.first_level_number,
        seed: header.seed,
        saved: (header.saved_state_size != 0).then(|| read_bytes(queue, header.saved_state_size as usize)),
        settings: (header.has_settings != 0).then(|| read_value::<Settings>(queue)),
        keys: read_bytes(queue, header.key_count as usize),
    }
}

/// The first byte of a record. All records but a frame continue with a length byte and a text.
mod tag {
    pub const FRAME: u8 = 0;
    pub const END: u8 = 1;
    pub const DIALOG: u8 = 2;
    pub const QUIT: u8 = 3;
    pub const MISSING_LEVEL: u8 = 4;
    pub const READY: u8 = 5;
    pub const WORKER_ERROR: u8 = 6;
}

/// A record that is not a frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StatusRecord {
    /// The worker has loaded SDLPoP.
    Ready,
    /// The run has no more keys, or the game has ended.
    End,
    /// The run, or the start of the worker, has failed.
    Failed(Failure),
}

impl StatusRecord {
    /// Appends and commits the record. Its text is truncated to 255 bytes.
    pub fn write_to(self, memory: &mut SharedMemory) {
        let (tag, text) = match self {
            Self::Ready => (tag::READY, String::new()),
            Self::End => (tag::END, String::new()),
            Self::Failed(Failure::Dialog(text)) => (tag::DIALOG, text),
            Self::Failed(Failure::Quit) => (tag::QUIT, String::new()),
            Self::Failed(Failure::MissingLevel(number)) => (tag::MISSING_LEVEL, number.to_string()),
            Self::Failed(failure) => (tag::WORKER_ERROR, failure.to_string()),
        };
        let text = &text[..text.floor_char_boundary(u8::MAX.into())];
        memory.append_reply(&[tag, text.len() as u8]);
        memory.append_reply(text.as_bytes());
        memory.commit_reply();
    }

    /// Removes the first record from `reply`. That record must not be a frame.
    pub fn read_from(reply: &mut &[u8]) -> Self {
        let [tag, length]: [u8; 2] = *read_value(reply);
        let text = String::from_utf8_lossy(read_bytes(reply, length.into())).into_owned();
        match tag {
            tag::READY => Self::Ready,
            tag::END => Self::End,
            tag::DIALOG => Self::Failed(Failure::Dialog(text)),
            tag::QUIT => Self::Failed(Failure::Quit),
            tag::MISSING_LEVEL => Self::Failed(Failure::MissingLevel(text.parse().unwrap_or(u16::MAX))),
            _ => Self::Failed(Failure::Worker(text)),
        }
    }
}

/// Writes frame records: a [`State`] and a delta of the level.
pub struct FrameWriter {
    /// The level of the previous record.
    sent_level: [u8; LEVEL_SIZE],
}

impl FrameWriter {
    pub fn new() -> Self {
        Self { sent_level: [0; LEVEL_SIZE] }
    }

    /// Appends and commits a record. The first frame of a run contains the whole level, because the client
    /// may have skipped records of the previous run.
    #[inline]
    pub fn write_frame(
        &mut self,
        memory: &mut SharedMemory,
        read_state: impl FnOnce(&mut State),
        level: &[u8; LEVEL_SIZE],
        is_first: bool,
    ) {
        memory.append_reply(&[tag::FRAME]);
        read_state(bytemuck::from_bytes_mut(memory.extend_reply(size_of::<State>())));
        if is_first {
            delta::encode_all_chunks(&mut self.sent_level, level, |bytes| memory.append_reply(bytes));
        } else {
            delta::encode_delta(&mut self.sent_level, level, |bytes| memory.append_reply(bytes));
        }
        memory.commit_reply();
    }
}

/// Reads frame records, and stores the latest frame.
pub struct FrameReader {
    pub state: State,
    pub level: [u8; LEVEL_SIZE],
    /// The byte ranges of `level` that the latest record contained.
    pub changed_ranges: Vec<Range<usize>>,
}

impl FrameReader {
    pub fn new() -> Self {
        Self { state: State::zeroed(), level: [0; LEVEL_SIZE], changed_ranges: Vec::new() }
    }

    /// Removes the first record from `reply` if it is a frame. Returns whether it is.
    #[inline]
    pub fn read_frame(&mut self, reply: &mut &[u8]) -> bool {
        let [tag::FRAME, payload @ ..] = *reply else { return false };
        *reply = payload;
        self.state = *read_value(reply);
        self.changed_ranges.clear();
        delta::apply_delta(&mut self.level, reply, |range| self.changed_ranges.push(range)).expect(COMPLETE_RECORDS);
        true
    }
}

const COMPLETE_RECORDS: &str = "the queue and the reply contain only complete records";

fn read_bytes<'a>(input: &mut &'a [u8], length: usize) -> &'a [u8] {
    input.split_off(..length).expect(COMPLETE_RECORDS)
}

/// Removes a value from `input`. `T` must have an alignment of 1.
pub fn read_value<'a, T: Pod>(input: &mut &'a [u8]) -> &'a T {
    bytemuck::from_bytes(read_bytes(input, size_of::<T>()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_round_trip() {
        use Request::*;
        for request in [StartRun(0), StartRun(4 << 20), Continue, ReadTables, TimeQueue] {
            assert_eq!(Request::from_bytes(request.to_bytes()), request);
        }
    }

    #[test]
    fn status_records_round_trip() {
        let (mut memory, _) = SharedMemory::create().unwrap();
        let failures =
            [Failure::Dialog("text".into()), Failure::Quit, Failure::MissingLevel(7), Failure::Worker("error".into())];
        let mut records = vec![StatusRecord::Ready, StatusRecord::End];
        records.extend(failures.map(StatusRecord::Failed));
        records.iter().for_each(|record| record.clone().write_to(&mut memory));

        let mut reply = memory.get_reply();
        for expected in records {
            assert!(!FrameReader::new().read_frame(&mut reply));
            assert_eq!(StatusRecord::read_from(&mut reply), expected);
        }
        assert!(reply.is_empty());
    }
}
