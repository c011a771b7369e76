//! A subject's process. Reads from it have a timeout, and it does not outlive popdiff.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Error, Result, anyhow, bail, ensure};

use super::output_buffer::SharedOutputBuffer;
use crate::util::escape_control_characters;

/// A row with every field takes about 1 kB.
const MAX_LINE_LENGTH: u64 = 64 << 10;
/// The number of bytes that are kept from the end of standard error.
const STDERR_TAIL_LENGTH: usize = 2000;
/// The time that a process may take to exit after it has closed its standard output.
const EXIT_TIMEOUT: Duration = Duration::from_millis(500);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// The leader of the subject's process group, which kills the group when its standard input closes.
/// That happens when the guard is dropped or popdiff is killed, and it includes the subject's child processes.
struct ProcessGroupGuard(Option<Child>);

impl ProcessGroupGuard {
    #[cfg(unix)]
    fn new(subject: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read line; kill -s KILL 0"]).process_group(0);
        let group_guard = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        subject.process_group(group_guard.id() as i32);
        Ok(Self(Some(group_guard)))
    }

    #[cfg(not(unix))]
    fn new(_: &mut Command) -> io::Result<Self> {
        Ok(Self(None))
    }
}

impl Drop for ProcessGroupGuard {
    fn drop(&mut self) {
        // Waiting closes its standard input.
        _ = self.0.as_mut().map(Child::wait);
    }
}

/// A running subject. A read fails once the process has exited or has produced no output for `timeout`.
pub(super) struct ChildProcess {
    child: Child,
    group_guard: ProcessGroupGuard,
    input: Option<Sender<Vec<u8>>>,
    output: Receiver<Vec<u8>>,
    stderr_tail: Receiver<Vec<u8>>,
    output_buffer: Option<SharedOutputBuffer>,
    /// The latest chunk of its output.
    chunk: Vec<u8>,
    read_offset: usize,
    received_byte_count: u64,
    pub timeout: Duration,
    /// The time spent waiting for the current frame or line.
    elapsed: Duration,
    /// The reason why no output follows `chunk`.
    failure_reason: Option<String>,
}

/// Passes the output of `pipe` to `consume`, until the pipe closes or `consume` returns `false`.
fn read_chunks(mut pipe: impl Read, mut consume: impl FnMut(&[u8]) -> bool) {
    let mut buffer = vec![0; 64 << 10];
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        if !consume(&buffer[..length]) {
            return;
        }
    }
}

impl ChildProcess {
    pub fn start(
        mut command: Command,
        timeout: Duration,
        output_buffer: Option<SharedOutputBuffer>,
    ) -> io::Result<Self> {
        let group_guard = ProcessGroupGuard::new(&mut command)?;
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };

        let (input, requests) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || requests.iter().try_for_each(|request| stdin.write_all(&request)));
        let (output_sender, output) = mpsc::sync_channel(64);
        thread::spawn(move || read_chunks(stdout, |bytes| output_sender.send(bytes.to_vec()).is_ok()));
        let (stderr_sender, stderr_tail) = mpsc::channel();
        thread::spawn(move || {
            let mut tail = VecDeque::<u8>::new();
            read_chunks(stderr, |bytes| {
                tail.extend(bytes);
                tail.retain_back(STDERR_TAIL_LENGTH);
                true
            });
            stderr_sender.send(tail.into())
        });
        let (chunk, input) = (Vec::new(), Some(input));
        Ok(Self {
            child,
            group_guard,
            input,
            output,
            stderr_tail,
            output_buffer,
            chunk,
            read_offset: 0,
            received_byte_count: 0,
            timeout,
            elapsed: Duration::ZERO,
            failure_reason: None,
        })
    }

    /// Queues `bytes` for its standard input. If the process has exited, the next read fails.
    pub fn send(&mut self, bytes: Vec<u8>) {
        _ = self.input.as_ref().map(|input| input.send(bytes));
    }

    /// Reads the next line into `buffer`, and returns it trimmed.
    pub fn read_line<'a>(&mut self, buffer: &'a mut Vec<u8>) -> Result<&'a str> {
        buffer.clear();
        self.reset_timeout();
        self.take(MAX_LINE_LENGTH).read_until(b'\n', buffer)?;
        ensure!(buffer.ends_with(b"\n"), "protocol error: {} kB of output with no line feed", MAX_LINE_LENGTH >> 10);
        let text = str::from_utf8(buffer).map_err(|_| {
            anyhow!("protocol error: invalid UTF-8 in `{}`", buffer[..buffer.len().min(40)].escape_ascii())
        })?;
        Ok(text.trim())
    }

    /// Resets `elapsed` to zero, so that the next read may block for `timeout`.
    #[inline]
    pub fn reset_timeout(&mut self) {
        self.elapsed = Duration::ZERO;
    }

    fn receive_chunk(&mut self) -> io::Result<Vec<u8>> {
        let mut unsent = Vec::new();
        while self.failure_reason.is_none() {
            let has_timed_out = self.elapsed >= self.timeout;
            let poll_start = Instant::now();
            let outcome = self.output.recv_timeout(POLL_INTERVAL.min(self.timeout));
            // Count at most `POLL_INTERVAL` per poll, so that suspending popdiff does not cause a timeout.
            self.elapsed += poll_start.elapsed().min(POLL_INTERVAL);
            let has_closed = match outcome {
                Ok(chunk) if !has_timed_out || self.output_buffer.is_some() => return Ok(chunk),
                outcome => outcome == Err(RecvTimeoutError::Disconnected),
            };
            let buffered = self
                .output_buffer
                .as_ref()
                .map_or_default(|output_buffer| output_buffer.read_unsent_bytes(self.received_byte_count));
            if std::mem::replace(&mut unsent, buffered).len() != unsent.len() {
                self.reset_timeout();
            } else if has_closed || has_timed_out {
                self.failure_reason =
                    Some(match self.wait_for_exit(if has_closed { EXIT_TIMEOUT } else { Duration::ZERO }) {
                        Some(status) if status.success() => "subject exited".to_owned(),
                        Some(status) => format!("subject crashed ({status})"),
                        None if has_closed => "subject closed its standard output".to_owned(),
                        None if self.output_buffer.is_some() => {
                            format!("subject timed out: no frame within {:?}", self.timeout)
                        }
                        None => format!(
                            "subject timed out: no output within {:?}; flush stdout after `end`, or increase --timeout",
                            self.timeout
                        ),
                    });
                self.kill();
            }
        }
        if unsent.is_empty() {
            Err(io::Error::other(self.failure_reason.clone().unwrap_or_default()))
        } else {
            Ok(unsent)
        }
    }

    fn wait_for_exit(&mut self, timeout: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            match self.child.try_wait() {
                Ok(None) if start.elapsed() < timeout => thread::sleep(Duration::from_millis(1)),
                outcome => return outcome.ok().flatten(),
            }
        }
    }

    fn kill(&mut self) {
        self.group_guard = ProcessGroupGuard(None);
        _ = self.child.kill();
        _ = self.child.wait();
    }

    /// Closes its standard input, and fails if the process then prints more output or exits with an error. The protocol
    /// does not require it to exit, so one that is still running after `timeout` is no failure.
    pub fn close_input(&mut self) -> Result<()> {
        self.input = None;
        if let Some(status) = self.wait_for_exit(self.timeout).filter(|status| !status.success()) {
            bail!("subject crashed ({status})");
        }
        self.kill();
        let remaining = self.output.recv_timeout(EXIT_TIMEOUT).unwrap_or_default();
        let remaining = [&self.chunk[self.read_offset..], &remaining].concat();
        let text = String::from_utf8_lossy(remaining.trim_ascii());
        ensure!(text.is_empty(), "protocol error: expected no more output, got `{text:.80}`");
        Ok(())
    }

    /// Kills the process, and returns `error` with the end of its standard error appended.
    pub fn kill_and_attach_stderr(mut self, error: &Error) -> Error {
        self.kill();
        let stderr_tail = self.stderr_tail.recv_timeout(EXIT_TIMEOUT).unwrap_or_default();
        let stderr_tail = String::from_utf8_lossy(&stderr_tail).replace('\t', " ");
        let format_line = |line| format!("\n  stderr: {}", escape_control_characters(line));
        let lines: String = stderr_tail.trim_end().lines().map(format_line).collect();
        anyhow!("{}{lines}", escape_control_characters(&format!("{error:#}")))
    }
}

impl Drop for ChildProcess {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Read for ChildProcess {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

impl BufRead for ChildProcess {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.read_offset == self.chunk.len() {
            (self.chunk, self.read_offset) = (self.receive_chunk()?, 0);
            self.received_byte_count += self.chunk.len() as u64;
        }
        Ok(&self.chunk[self.read_offset..])
    }

    #[inline]
    fn consume(&mut self, length: usize) {
        self.read_offset += length;
    }
}
