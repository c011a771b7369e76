//! The safe interface: starts a worker process, submits runs to it and reads their frames.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;

use crate::build_info::BuildInfo;
use crate::config::{LEVEL_SIZE, MAX_FRAMES, Mode, Setup};
use crate::error::{Failure, OpenError};
use crate::executable::Executable;
use crate::image::check_writable_code;
use crate::ipc::protocol::{self, FrameReader, Request, StatusRecord, Timing};
use crate::ipc::shared_memory::{QUEUE_SIZE, SharedMemory};
use crate::state::{State, Tables};

/// By default, a worker that commits no record within this time is killed. A frame takes microseconds, and loading
/// the sprites of a level about 0.1 s.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);
/// The minimum timeout for the start of a worker, which takes seconds under emulation.
const MIN_START_TIMEOUT: Duration = Duration::from_secs(20);
/// How many bytes at the end of a crashed worker's standard error are reported.
const MAX_STDERR_LENGTH: u64 = 400;
const MAX_SAVED_STATE_SIZE: usize = 4096;

/// The client's handle of a worker process. Dropping it kills the process.
struct WorkerProcess {
    child: Child,
    socket: UnixStream,
    memory: SharedMemory,
    /// What the process has written to standard error since the latest request.
    stderr: File,
    /// The offset of the first unread record in the reply.
    read_offset: usize,
    /// Why the process terminated. The records of its last reply remain readable.
    failure: Option<Failure>,
}

impl WorkerProcess {
    /// Spawns a worker and waits until it has loaded `executable`.
    fn start(executable: &Path, mode: Mode, timeout: Duration) -> Result<Self, Failure> {
        let to_failure = |error: io::Error| Failure::Worker(error.to_string());
        let mut worker = Self::spawn(executable, mode, timeout).map_err(to_failure)?;
        worker.wait_for_reply();
        worker.check_failure()?;
        worker.socket.set_read_timeout(Some(timeout)).map_err(to_failure)?;
        match worker.read_reply(StatusRecord::read_from) {
            StatusRecord::Ready => Ok(worker),
            StatusRecord::Failed(failure) => Err(failure),
            StatusRecord::End => unreachable!("no run has been requested"),
        }
    }

    fn spawn(executable: &Path, mode: Mode, timeout: Duration) -> io::Result<Self> {
        let (socket, worker_socket) = UnixStream::pair()?;
        socket.set_read_timeout(Some(timeout.max(MIN_START_TIMEOUT)))?;
        let (memory, memory_file) = SharedMemory::create()?;
        let stderr = File::from(rustix::fs::memfd_create("sdlpop-stderr", rustix::fs::MemfdFlags::CLOEXEC)?);
        let mut command = Command::new("/proc/self/exe");
        command.env(protocol::EXECUTABLE_VARIABLE, executable).env_remove(protocol::FULL_MODE_VARIABLE);
        command.env(protocol::TIMEOUT_VARIABLE, timeout.as_secs().min(u32::MAX.into()).to_string());
        if mode == Mode::Full {
            command.env(protocol::FULL_MODE_VARIABLE, "1");
        }
        // With a nonexistent `HOME`, SDLPoP reads files only from its own directory.
        command.envs([("SDL_VIDEODRIVER", "dummy"), ("SDL_AUDIODRIVER", "dummy"), ("HOME", "/nonexistent")]);
        command.stdin(OwnedFd::from(worker_socket)).stdout(memory_file).stderr(stderr.try_clone()?).process_group(0);
        Ok(Self { child: command.spawn()?, socket, memory, stderr, read_offset: 0, failure: None })
    }

    /// Discards the current reply, sends `request`, and blocks until the worker has replied or failed.
    fn send_request(&mut self, request: Request) {
        self.memory.clear_reply();
        self.read_offset = 0;
        // Both processes share the file position.
        if self.stderr.stream_position().is_ok_and(|length| length > 0) {
            _ = self.stderr.set_len(0).and_then(|()| self.stderr.rewind());
        }
        // If the write fails, the worker has terminated, which `wait_for_reply` detects.
        _ = self.socket.write_all(&request.to_bytes());
        self.wait_for_reply();
    }

    fn wait_for_reply(&mut self) {
        let mut reply_length = 0;
        self.failure = loop {
            match self.socket.read(&mut [0]).map_err(|error| error.kind()) {
                Ok(1) => break None,
                Err(ErrorKind::Interrupted) => {}
                Err(ErrorKind::WouldBlock) if self.memory.get_reply_length() != reply_length => {
                    reply_length = self.memory.get_reply_length();
                }
                Err(ErrorKind::WouldBlock) => {
                    self.kill_process();
                    break Some(Failure::Hung);
                }
                _ => break Some(Failure::Crashed(self.describe_crash())),
            }
        };
    }

    fn check_failure(&self) -> Result<(), Failure> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Kills the process if it is still running, and returns its exit status as text.
    fn kill_process(&mut self) -> String {
        _ = self.child.kill();
        self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }

    /// Returns the exit status, followed by the last lines of standard error.
    fn describe_crash(&mut self) -> String {
        let (status, mut bytes) = (self.kill_process(), Vec::new());
        let offset = self.stderr.stream_position().unwrap_or_default().saturating_sub(MAX_STDERR_LENGTH);
        _ = self.stderr.seek(SeekFrom::Start(offset)).and_then(|_| self.stderr.read_to_end(&mut bytes));
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        if lines.is_empty() { status } else { format!("{status}; standard error: {}", lines.join(" | ")) }
    }

    #[inline]
    fn has_unread_records(&self) -> bool {
        self.read_offset < self.memory.get_reply_length()
    }

    /// Calls `read` with the unread part of the reply, and marks the bytes that it removes as read.
    #[inline]
    fn read_reply<T>(&mut self, read: impl FnOnce(&mut &[u8]) -> T) -> T {
        let reply = self.memory.get_reply();
        let mut unread = &reply[self.read_offset..];
        let result = read(&mut unread);
        self.read_offset = reply.len() - unread.len();
        result
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        self.kill_process();
    }
}

/// The client's progress in the current run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RunState {
    /// No frame has been read. The run is at this offset of the submitted runs.
    NotStarted(usize),
    Started,
    Finished,
}

/// The user's SDLPoP, loaded in a worker process. Runs are read in the order in which they were queued.
/// Queuing several runs before reading the first saves one round trip to the worker for each.
pub struct Sdlpop {
    executable: PathBuf,
    mode: Mode,
    timeout: Duration,
    build: BuildInfo,
    /// `None` after a crash or a hang, until the next run starts a new worker.
    worker: Option<WorkerProcess>,
    /// The encoded runs that are queued but not yet submitted, and the length of each.
    pending_runs: Vec<u8>,
    pending_lengths: VecDeque<usize>,
    /// A copy of the worker's queue, and the offset of each run in it that follows the current run.
    submitted_runs: Vec<u8>,
    submitted_offsets: VecDeque<usize>,
    run_state: RunState,
    frame: FrameReader,
}

impl Sdlpop {
    /// Validates `executable` without starting it.
    pub fn validate_executable(executable: &Path) -> Result<(), OpenError> {
        Executable::read(executable).map(drop)
    }

    /// Validates `executable` and loads it in a new worker process.
    pub fn open(executable: &Path, mode: Mode) -> Result<Self, OpenError> {
        Self::open_with_timeout(executable, mode, DEFAULT_TIMEOUT)
    }

    /// Like [`Self::open`], but a frame that takes longer than `timeout` fails with [`Failure::Hung`].
    pub fn open_with_timeout(executable: &Path, mode: Mode, timeout: Duration) -> Result<Self, OpenError> {
        let Executable { path, build, .. } = Executable::read(executable)?;
        check_writable_code().map_err(|cause| OpenError::NoWritableCode { cause })?;
        let worker = WorkerProcess::start(&path, mode, timeout)
            .map_err(|cause| OpenError::Start { path: path.clone(), cause })?;
        Ok(Self {
            executable: path,
            mode,
            timeout,
            build,
            worker: Some(worker),
            pending_runs: Vec::new(),
            pending_lengths: VecDeque::new(),
            submitted_runs: Vec::new(),
            submitted_offsets: VecDeque::new(),
            run_state: RunState::Finished,
            frame: FrameReader::new(),
        })
    }

    /// Returns the name and version that SDLPoP writes into replays.
    pub fn get_version(&self) -> &str {
        &self.build.version
    }

    /// Returns the origin of the build's layouts, and what it lacks.
    pub fn get_build(&self) -> &BuildInfo {
        &self.build
    }

    /// Returns the worker's process id. `None` means that the last worker failed and has not been replaced.
    pub fn get_worker_pid(&self) -> Option<u32> {
        self.worker.as_ref().map(|worker| worker.child.id())
    }

    /// Reads SDLPoP's game data, in a separate worker process.
    pub fn read_tables(&self) -> Result<Box<Tables>, Failure> {
        let mut worker = self.start_worker()?;
        worker.send_request(Request::ReadTables);
        worker.check_failure()?;
        if !worker.has_unread_records() {
            return Err(Failure::Worker(format!("the tables of {} have other sizes", self.build.version)));
        }
        Ok(Box::new(worker.read_reply(|reply| *protocol::read_value(reply))))
    }

    /// Plays `setup` without reading any state. Returns the frame count, and the time that SDLPoP spent
    /// on those frames. No other run may be queued or unfinished.
    pub fn time_run(&mut self, setup: &Setup) -> Result<(u64, Duration), Failure> {
        self.submitted_runs.clear();
        protocol::write_run(&mut self.submitted_runs, setup);
        let mut worker = self.worker.take().map_or_else(|| self.start_worker(), Ok)?;
        worker.memory.set_queue(&self.submitted_runs);
        worker.send_request(Request::TimeQueue);
        worker.check_failure()?;
        let Timing { frame_count, nanoseconds } = worker.read_reply(|reply| *protocol::read_value(reply));
        self.worker = Some(worker);
        Ok((frame_count, Duration::from_nanos(nanoseconds)))
    }

    /// Appends `setup` to the queue of runs. Its settings that [`BuildInfo::missing_settings`] lists are ignored.
    ///
    /// # Panics
    /// If `setup` has more than [`MAX_FRAMES`] keys, or a saved state of more than 4,096 bytes, or a saved state
    /// for a build that cannot restore one.
    pub fn queue(&mut self, setup: &Setup) {
        assert!(setup.saved.is_none() || self.build.has_saved_states);
        assert!(setup.keys.len() <= MAX_FRAMES && setup.saved.is_none_or(|saved| saved.len() <= MAX_SAVED_STATE_SIZE));
        let offset = self.pending_runs.len();
        protocol::write_run(&mut self.pending_runs, setup);
        self.pending_lengths.push_back(self.pending_runs.len() - offset);
    }

    /// Discards the rest of the current run, and selects the next one. Returns `false` if the queue is empty.
    pub fn next_run(&mut self) -> bool {
        // Skip the frames that the worker has already played. It never plays the remaining keys.
        while self.run_state != RunState::Finished
            && self.worker.as_ref().is_some_and(WorkerProcess::has_unread_records)
        {
            _ = self.next_frame();
        }
        if self.submitted_offsets.is_empty() {
            self.submit_pending_runs();
        }
        // A failure in the discarded part of a run must not be reported for the next run.
        if self.run_state != RunState::Finished {
            self.worker.take_if(|worker| worker.failure.is_some());
        }
        self.run_state = self.submitted_offsets.pop_front().map_or(RunState::Finished, RunState::NotStarted);
        self.run_state != RunState::Finished
    }

    /// Advances to the next frame of the current run, starting with the state at tick 0. Returns `false`
    /// after the last key, or when the game has ended.
    pub fn next_frame(&mut self) -> Result<bool, Failure> {
        let request = match std::mem::replace(&mut self.run_state, RunState::Finished) {
            RunState::NotStarted(offset) => Request::StartRun(offset),
            RunState::Started => Request::Continue,
            RunState::Finished => return Ok(false),
        };
        let worker = match self.worker {
            Some(ref mut worker) => worker,
            None => self.worker.insert(self.start_worker()?),
        };
        if !worker.has_unread_records() && worker.failure.is_none() {
            worker.send_request(request);
        }

        if worker.read_reply(|reply| self.frame.read_frame(reply)) {
            self.run_state = RunState::Started;
            return Ok(true);
        }
        if !worker.has_unread_records() {
            return Err(self.worker.take().and_then(|mut worker| worker.failure.take()).unwrap_or(Failure::Quit));
        }
        match worker.read_reply(StatusRecord::read_from) {
            StatusRecord::End => Ok(false),
            StatusRecord::Failed(failure) => Err(failure),
            StatusRecord::Ready => unreachable!("`WorkerProcess::start` has read this record"),
        }
    }

    /// Returns SDLPoP's variables in the current frame.
    pub fn state(&self) -> &State {
        &self.frame.state
    }

    /// Returns the level in the current frame.
    pub fn get_level(&self) -> &[u8; LEVEL_SIZE] {
        &self.frame.level
    }

    /// Returns the byte ranges of the level that may differ from the previous frame. At tick 0 they cover the level.
    pub fn get_changed_ranges(&self) -> &[Range<usize>] {
        &self.frame.changed_ranges
    }

    /// Starts a worker whose queue contains the submitted runs.
    fn start_worker(&self) -> Result<WorkerProcess, Failure> {
        let mut worker = WorkerProcess::start(&self.executable, self.mode, self.timeout)?;
        worker.memory.set_queue(&self.submitted_runs);
        Ok(worker)
    }

    /// Replaces the worker's queue with as many pending runs as fit.
    fn submit_pending_runs(&mut self) {
        let mut total_length = 0;
        while let Some(length) = self.pending_lengths.pop_front_if(|length| total_length + *length <= QUEUE_SIZE) {
            self.submitted_offsets.push_back(total_length);
            total_length += length;
        }
        self.pending_runs[..total_length].clone_into(&mut self.submitted_runs);
        self.pending_runs.drain(..total_length);
        if let Some(worker) = &mut self.worker {
            worker.memory.set_queue(&self.submitted_runs);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_is_reported_with_the_end_of_standard_error() {
        let ((socket, worker_socket), stderr) = (UnixStream::pair().unwrap(), tempfile::tempfile().unwrap());
        let script = "echo at start >&2; read line; printf 'first\\n\\nsecond\\n' >&2; exit 3";
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).stdin(OwnedFd::from(worker_socket)).stderr(stderr.try_clone().unwrap());
        let (child, memory) = (shell.spawn().unwrap(), SharedMemory::create().unwrap().0);
        drop(shell);
        let mut worker = WorkerProcess { child, socket, memory, stderr, read_offset: 0, failure: None };
        while worker.stderr.stream_position().unwrap() == 0 {
            std::thread::yield_now();
        }
        worker.send_request(Request::StartRun(u32::from_le_bytes(*b"abc\n") as usize));
        let expected = Failure::Crashed("exit status: 3; standard error: first | second".to_owned());
        assert_eq!(worker.check_failure(), Err(expected));
    }
}
