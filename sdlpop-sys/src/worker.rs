//! The worker process, which is the only process that runs SDLPoP's code. It has one thread.

use std::error::Error;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::process::{Resource, Rlimit};

use crate::config::Mode;
use crate::error::Failure;
use crate::image::{Image, Pause};
use crate::ipc::protocol::{self, FrameWriter, Request, StatusRecord, Timing};
use crate::ipc::shared_memory::SharedMemory;

/// The CPU time that one request may take in addition to the timeout of a frame.
const CPU_TIME_MARGIN_SECONDS: libc::time_t = 15;

#[used]
// SAFETY: the loader calls each entry of this section once before `main`, as a C function.
#[unsafe(link_section = ".init_array")]
static WORKER_ENTRY_POINT: extern "C" fn() = run_worker_if_requested;

extern "C" fn run_worker_if_requested() {
    if let Some(executable) = std::env::var_os(protocol::EXECUTABLE_VARIABLE) {
        let mode = if std::env::var_os(protocol::FULL_MODE_VARIABLE).is_some() { Mode::Full } else { Mode::Fast };
        let result = serve_requests(executable.as_ref(), mode);
        // SAFETY: `_exit` has no precondition. It skips the exit handlers, as `main` has not run.
        unsafe { libc::_exit(result.is_err().into()) }
    }
}

/// Standard input must be the socket, and standard output the file of the shared memory.
fn serve_requests(executable: &Path, mode: Mode) -> Result<(), Box<dyn Error>> {
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut memory = SharedMemory::open(&io::stdout().as_fd().try_clone_to_owned()?.into())?;
    rustix::stdio::dup2_stdout(File::options().write(true).open("/dev/null")?)?;
    // A core file would be written to SDLPoP's directory, which becomes the working directory.
    rustix::process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;

    let mut image = match Image::load(executable, mode) {
        Ok(image) => image,
        Err(error) => {
            StatusRecord::Failed(Failure::Worker(error.to_string())).write_to(&mut memory);
            return Ok(socket.write_all(&[0])?);
        }
    };
    StatusRecord::Ready.write_to(&mut memory);

    let timeout_seconds: u32 = std::env::var(protocol::TIMEOUT_VARIABLE)?.parse()?;
    let mut runner = QueueRunner { next_run_offset: 0, keys: Vec::new(), tick: None, writer: FrameWriter::new() };
    loop {
        socket.write_all(&[0])?;
        let mut request = [0; 4];
        socket.read_exact(&mut request)?;
        set_cpu_time_limit(libc::time_t::from(timeout_seconds) + CPU_TIME_MARGIN_SECONDS);
        memory.clear_reply();
        match Request::from_bytes(request) {
            Request::ReadTables => memory.append_reply(image.read_tables().as_ref().map_or_default(bytemuck::bytes_of)),
            Request::TimeQueue => {
                let timing = time_queue(&mut image, memory.get_queue());
                memory.append_reply(bytemuck::bytes_of(&timing));
            }
            Request::Continue => runner.fill_reply(&mut image, &mut memory),
            Request::StartRun(offset) => {
                (runner.next_run_offset, runner.tick) = (offset, None);
                runner.fill_reply(&mut image, &mut memory);
            }
        }
        memory.commit_reply();
    }
}

/// Plays every run of `queue` without reading any state. The time excludes the start of each run.
fn time_queue(image: &mut Image, mut queue: &[u8]) -> Timing {
    let (mut frame_count, mut duration) = (0, Duration::ZERO);
    while !queue.is_empty() {
        let setup = protocol::read_run(&mut queue);
        if image.start_run(&setup) == Pause::Frame {
            let start_time = Instant::now();
            frame_count += setup.keys.iter().take_while(|&&keys| image.play_frame(keys) == Pause::Frame).count() as u64;
            duration += start_time.elapsed();
        }
    }
    Timing { frame_count, nanoseconds: duration.as_nanos() as u64 }
}

/// Arms `ITIMER_PROF`, so that a worker in an infinite loop terminates even if the client was killed.
fn set_cpu_time_limit(seconds: libc::time_t) {
    let to_timeval = |tv_sec| libc::timeval { tv_sec, tv_usec: 0 };
    let timer = libc::itimerval { it_interval: to_timeval(0), it_value: to_timeval(seconds) };
    // SAFETY: `timer` outlives the call, and the pointer for the previous value may be null.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) };
}

/// Plays the runs of the queue in order, and writes their records.
struct QueueRunner {
    next_run_offset: usize,
    /// The keys of the current run.
    keys: Vec<u8>,
    /// The tick of the latest frame. `None` means that no run is in progress.
    tick: Option<usize>,
    writer: FrameWriter,
}

impl QueueRunner {
    /// Writes records until the reply is full or the queue is finished.
    fn fill_reply(&mut self, image: &mut Image, memory: &mut SharedMemory) {
        while !memory.is_reply_full() {
            let (pause, tick) = match self.tick {
                Some(tick) => (self.keys.get(tick).map_or(Pause::GameOver, |&keys| image.play_frame(keys)), tick + 1),
                None if self.next_run_offset == memory.get_queue().len() => return,
                None => (self.start_next_run(image, memory.get_queue()), 0),
            };
            self.tick = (pause == Pause::Frame).then_some(tick);
            match pause {
                Pause::Frame => {
                    self.writer.write_frame(memory, |state| image.read_state(state), image.get_level(), tick == 0)
                }
                Pause::GameOver => StatusRecord::End.write_to(memory),
                Pause::Failed(failure) => StatusRecord::Failed(failure).write_to(memory),
            }
        }
    }

    fn start_next_run(&mut self, image: &mut Image, queue: &[u8]) -> Pause {
        let mut remaining = &queue[self.next_run_offset..];
        let setup = protocol::read_run(&mut remaining);
        self.next_run_offset = queue.len() - remaining.len();
        setup.keys.clone_into(&mut self.keys);
        image.start_run(&setup)
    }
}
