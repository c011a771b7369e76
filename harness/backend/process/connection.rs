//! The engine for a subject's process: handshake, pipelining and restart.
//!
//! A run is sent when it is prefetched, so the subject plays it while earlier frames are compared. A crash, a timeout or
//! a protocol error fails one run, and the next run gets a new process.

use std::collections::VecDeque;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::child::ChildProcess;
use super::frame_buffer::FrameBuffer;
use super::output_buffer::SharedOutputBuffer;
use super::protocol::{self, Handshake, LevelTable};
use crate::engine::{Engine, EngineError, FeatureSet};
use crate::frame::{FieldSet, Frame};
use crate::scenario::Scenario;

/// The timeout of the handshake, as a multiple of that of a frame. A virtual machine starts slowly.
const STARTUP_TIMEOUT_FACTOR: u32 = 3;

/// Prepares the command of a new process. A process with an output buffer sends binary frames, and any other text rows.
pub type ProcessLauncher = Box<dyn Fn() -> Result<(Command, Option<SharedOutputBuffer>)>>;

/// Makes the launcher for `command_line`, which is split as a shell would split it.
pub fn make_command_launcher(command_line: &str) -> Result<ProcessLauncher> {
    let words = shlex::split(command_line).context("the command has an unclosed quote")?;
    ensure!(!words.is_empty(), "the command is missing");
    Ok(Box::new(move || {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        Ok((command, None))
    }))
}

/// A process that has completed the handshake.
struct Connection {
    process: ChildProcess,
    handshake: Handshake,
    sent_levels: Box<LevelTable>,
    /// The current frame, if the process sends binary frames.
    frame_buffer: Option<Box<FrameBuffer>>,
    line: Vec<u8>,
    /// The value that the process was last sent.
    resync_end_tick: u32,
}

impl Connection {
    fn open(launcher: &ProcessLauncher, timeout: Duration) -> Result<Self> {
        let (command, output_buffer) = launcher()?;
        let frame_buffer = output_buffer.as_ref().map(|_| Box::default());
        let program = command.get_program().display().to_string();
        let mut process = ChildProcess::start(command, STARTUP_TIMEOUT_FACTOR * timeout, output_buffer)
            .with_context(|| format!("cannot start `{program}`"))?;
        process.send(format!("{}\n", protocol::VERSION_LINE).into());
        let mut line = Vec::new();
        match Handshake::parse(|| process.read_line(&mut line).map(str::to_owned)) {
            Ok(handshake) => {
                process.timeout = timeout;
                Ok(Self { process, handshake, sent_levels: Box::default(), frame_buffer, line, resync_end_tick: 0 })
            }
            Err(error) => Err(process.kill_and_attach_stderr(&error)),
        }
    }

    fn send_request(&mut self, scenario: &Scenario, resync_end_tick: u32) {
        if std::mem::replace(&mut self.resync_end_tick, resync_end_tick) != resync_end_tick {
            self.process.send(format!("resync {resync_end_tick}\n").into());
        }
        self.process.send(protocol::encode_request(scenario, &mut self.sent_levels));
    }

    /// Reads a frame. Returns `false` for `end`.
    fn read_frame(&mut self) -> Result<bool> {
        if let Some(frame_buffer) = &mut self.frame_buffer {
            self.process.reset_timeout();
            if frame_buffer.apply_delta(&mut self.process)? {
                return Ok(true);
            }
        }
        let row_parser = &mut self.handshake.row_parser;
        match self.process.read_line(&mut self.line)? {
            "end" => {
                row_parser.reset_tick();
                Ok(false)
            }
            line if let Some(message) = line.strip_prefix("error ") => bail!("{message}"),
            line => (row_parser.parse_row(protocol::split_words(line)).map(|()| true))
                .with_context(|| format!("protocol error: invalid row {}", protocol::quote_line(line))),
        }
    }
}

pub struct ProcessEngine {
    launcher: ProcessLauncher,
    timeout: Duration,
    pub fields: FieldSet,
    pub missing_features: FeatureSet,
    is_history: bool,
    resync_end_tick: u32,
    /// `None` after a failure or a shutdown.
    connection: Option<Connection>,
    /// The runs after the current one. All have been sent to `connection`.
    prefetched: VecDeque<Scenario>,
    /// The maximum number of rows that the current run can still have. `None` between runs.
    remaining_row_count: Option<usize>,
}

impl ProcessEngine {
    /// Starts a process. `timeout` applies to each frame.
    pub fn open(launcher: ProcessLauncher, timeout: Duration) -> Result<Self> {
        let connection = Connection::open(&launcher, timeout)?;
        Ok(Self {
            launcher,
            timeout,
            fields: connection.handshake.row_parser.get_fields(),
            missing_features: connection.handshake.missing_features,
            is_history: connection.handshake.is_history && connection.frame_buffer.is_some(),
            resync_end_tick: 0,
            connection: Some(connection),
            prefetched: VecDeque::new(),
            remaining_row_count: None,
        })
    }

    /// Discards the rest of the current run, whose result is decided, and makes the next prefetched run current.
    fn skip_to_next_run(&mut self) -> Option<Scenario> {
        while let Ok(true) = self.advance() {}
        let next = self.prefetched.pop_front()?;
        self.remaining_row_count = Some(next.keys.len() + 1);
        Some(next)
    }

    fn reconnect(&mut self, scenario: &Scenario) -> Result<()> {
        let mut connection = Connection::open(&self.launcher, self.timeout)?;
        ensure!(connection.handshake.row_parser.get_fields() == self.fields, "the restarted subject has other fields");
        [scenario]
            .into_iter()
            .chain(&self.prefetched)
            .for_each(|scenario| connection.send_request(scenario, self.resync_end_tick));
        self.connection = Some(connection);
        Ok(())
    }
}

impl Engine for ProcessEngine {
    fn resynchronize_until(&mut self, end_tick: u32) -> bool {
        self.resync_end_tick = if self.is_history { end_tick } else { 0 };
        self.is_history
    }

    fn prefetch(&mut self, scenario: &Scenario) {
        if let Some(connection) = &mut self.connection {
            connection.send_request(scenario, self.resync_end_tick);
        }
        self.prefetched.push_back(scenario.clone());
    }

    fn start(&mut self, scenario: &Scenario) -> Result<FieldSet, EngineError> {
        loop {
            match self.skip_to_next_run() {
                None => self.prefetch(scenario),
                Some(next) if next.is_copy_of(scenario) => break,
                Some(_) => {}
            }
        }
        if self.connection.is_none() {
            self.reconnect(scenario).map_err(EngineError::Failed)?;
        }
        Ok(self.fields)
    }

    #[inline]
    fn advance(&mut self) -> Result<bool, EngineError> {
        let (Some(remaining_row_count), Some(connection)) = (self.remaining_row_count.take(), &mut self.connection)
        else {
            return Ok(false);
        };
        let result = connection.read_frame().and_then(|has_frame| {
            ensure!(
                !has_frame || remaining_row_count > 0,
                "protocol error: expected `end` after the row of the last key, got another row"
            );
            self.remaining_row_count = has_frame.then(|| remaining_row_count - 1);
            Ok(has_frame)
        });
        result.map_err(|error| {
            let connection = self.connection.take().expect("the connection was just read from");
            EngineError::Failed(connection.process.kill_and_attach_stderr(&error))
        })
    }

    fn get_frame(&self) -> Frame<'_> {
        let Connection { frame_buffer, handshake, .. } = self.connection.as_ref().expect("a frame has been read");
        frame_buffer.as_ref().map_or_else(|| handshake.row_parser.get_frame(), |buffer| buffer.get_frame())
    }

    fn shut_down(&mut self) -> Result<()> {
        while self.skip_to_next_run().is_some() {}
        let Some(Connection { mut process, .. }) = self.connection.take() else { return Ok(()) };
        process.close_input().map_err(|error| process.kill_and_attach_stderr(&error))
    }
}
