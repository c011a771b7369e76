//! The worker process, which is the only process that runs a library's code.
//!
//! The worker starts before `main`, so that tests and other crates' programs need no helper executable.

use std::env;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::os::fd::{AsFd, AsRawFd};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};
use libloading::os::unix::{Library, RTLD_NOW};
use rustix::fs::{MemfdFlags, memfd_create};

use super::game::GamePlugin;
use super::history::HistoryPlugin;
use super::interface::Plugin;
use super::output::WorkerOutput;
use crate::backend::plugin::abi;
use crate::backend::process::output_buffer::{OutputBufferLayout, SharedOutputBuffer};
use crate::backend::process::protocol::{HISTORY_LINE, Request, VERSION_LINE};
use crate::backend::process::{FrameBuffer, ProcessLauncher};

/// The environment variables that make a process a worker: the paths of the library and of the output buffer.
const LIBRARY_VARIABLE: &str = "POPDIFF_WORKER_LIBRARY";
const BUFFER_VARIABLE: &str = "POPDIFF_WORKER_BUFFER";

/// Makes the launcher of a worker for the library at `path`.
pub fn make_library_launcher(path: &Path) -> Result<ProcessLauncher> {
    let path = path.canonicalize()?;
    Ok(Box::new(move || {
        let buffer = File::from(memfd_create("popdiff-output", MemfdFlags::CLOEXEC)?);
        buffer.set_len(size_of::<OutputBufferLayout>() as u64)?;
        let mut command = Command::new("/proc/self/exe");
        command.env(LIBRARY_VARIABLE, &path);
        command.env(BUFFER_VARIABLE, format!("/proc/{}/fd/{}", std::process::id(), buffer.as_raw_fd()));
        Ok((command, Some(SharedOutputBuffer(buffer))))
    }))
}

#[used]
// SAFETY: the loader calls each entry of this section once before `main`, as a C function.
#[unsafe(link_section = ".init_array")]
static WORKER_ENTRY: extern "C" fn() = run_worker_if_requested;

extern "C" fn run_worker_if_requested() {
    if let Some((library_path, buffer_path)) = env::var_os(LIBRARY_VARIABLE).zip(env::var_os(BUFFER_VARIABLE)) {
        let result = run_worker(&library_path, &buffer_path).inspect_err(|error| eprintln!("{error:#}"));
        // `exit` runs the library's exit handlers, which may write coverage data.
        std::process::exit(result.is_err().into());
    }
}

fn run_worker(library_path: &OsStr, buffer_path: &OsStr) -> Result<()> {
    let input = BufReader::with_capacity(64 << 10, File::from(io::stdin().as_fd().try_clone_to_owned()?));
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    let mut output = WorkerOutput::open(buffer_path)?;
    output.write(format!("{VERSION_LINE}\n").as_bytes())?;
    if let Err(error) = serve_library(library_path, input, &mut output) {
        output.write(format!("error {error:#}\n").as_bytes())?;
    }
    output.flush()
}

fn serve_library(path: &OsStr, input: BufReader<File>, output: &mut WorkerOutput) -> Result<()> {
    // SAFETY: loading runs the library's initializers. This process exists to contain what they do.
    let library = Box::leak(Box::new(unsafe { Library::open(Some(path), RTLD_NOW) }?));
    let find_constant = |name: &str| -> Result<Option<*const abi::Head>> {
        // SAFETY: this takes the address of the symbol, and reads nothing.
        let Ok(symbol) = (unsafe { library.get::<*const abi::Head>(name.as_bytes()) }) else { return Ok(None) };
        // SAFETY: in every version of the header, the first byte of the constant is the version.
        let version = unsafe { symbol.cast::<u8>().read() };
        ensure!(version == abi::VERSION, "`{name}.abi` is {version}, and this popdiff has version {}", abi::VERSION);
        Ok(Some(*symbol))
    };
    match (find_constant("popdiff_game")?, find_constant("popdiff_history")?) {
        // SAFETY: this version of the header gives `popdiff_game` this type, and the library is never unloaded.
        (Some(game), None) => serve_requests(&unsafe { GamePlugin::new(&*game.cast()) }?, input, output),
        // SAFETY: this version of the header gives `popdiff_history` this type, and the library is never unloaded.
        (None, Some(history)) => serve_requests(&unsafe { HistoryPlugin::new(&*history.cast()) }?, input, output),
        _ => bail!(
            "the library must define either `popdiff_game` or `popdiff_history`. `popdiff header` prints their types"
        ),
    }
}

fn serve_requests<P: Plugin>(plugin: &P, mut input: BufReader<File>, output: &mut WorkerOutput) -> Result<()> {
    let (fields, lacks) =
        (plugin.get_fields().list_names().join(" "), plugin.format_missing_features().replace('\n', " "));
    let kind = if P::IS_HISTORY { format!("{HISTORY_LINE}\n") } else { String::new() };
    output.write(format!("{kind}fields {fields}\nlacks {lacks}\nready\n").as_bytes())?;
    let (mut request, mut line, mut record) = (Box::<Request>::default(), String::new(), Vec::new());
    let (mut frame, mut sent_frame) = (FrameBuffer::default(), FrameBuffer::default());
    loop {
        if input.buffer().is_empty() {
            output.flush()?;
        }
        line.clear();
        if input.read_line(&mut line)? == 0 {
            return Ok(());
        }
        if request.apply_line(&line)? {
            plugin.run_request(&request, &mut frame, |frame| {
                sent_frame.encode_delta(frame, &mut record);
                output.write(&record)
            })?;
            output.write(b"end\n")?;
            request.options.clear();
            request.state.clear();
        }
    }
}
