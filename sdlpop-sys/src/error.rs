//! Errors of opening SDLPoP and of running it.

use std::path::PathBuf;

/// Why an executable cannot be used. Each message ends with the remedy.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("cannot read {path}: {cause}. Give the path of the `prince` executable from SDLPoP's build")]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("{path} is not a 64-bit Linux executable. If it is a launcher script, give the `prince` that it starts")]
    NotElf { path: PathBuf },
    #[error("{path} is built for {architecture}, and popdiff for {}. Build both for one", std::env::consts::ARCH)]
    OtherArchitecture { path: PathBuf, architecture: String },
    #[error(
        "{path} was built with link-time optimization or hidden visibility, so the functions that popdiff replaces are \
         inlined or local. Build it without `-flto` and `-fvisibility=hidden`"
    )]
    LinkTimeOptimized { path: PathBuf },
    #[error(
        "{path} was built with {sanitizer}, whose runtime cannot be loaded into a running process. Build it without \
         `-fsanitize`. To run a finding under the sanitizer, convert it to a replay"
    )]
    Sanitizer { path: PathBuf, sanitizer: &'static str },
    #[error("{path} is stripped, so its variables cannot be found. Use the unstripped `prince` from SDLPoP's build")]
    Stripped { path: PathBuf },
    #[error("{path} is not position-independent, so it cannot be loaded. Use a `prince` that was linked as a PIE")]
    NotPie { path: PathBuf },
    #[error("{path} is not SDLPoP. Give the path of the `prince` executable from SDLPoP's build")]
    NotSdlpop { path: PathBuf },
    #[error(
        "{path} lacks the required symbols `{}`. Use SDLPoP v1.20 or later, or a fork in which they are global",
        .names.join("`, `")
    )]
    MissingSymbols { path: PathBuf, names: Vec<&'static str> },
    #[error(
        "{path} has an unknown layout for {version}: {}. {}",
        .problems.join("; "),
        if *.has_dwarf {
            "Give these variables the types that they have in SDLPoP"
        } else {
            "Build it with `-g`, so that its layouts can be read from its debug information"
        }
    )]
    Layout { path: PathBuf, version: String, problems: Vec<String>, has_dwarf: bool },
    #[error("the debug information of {path} is invalid: {cause}. Build it again, or remove that with `strip -g`")]
    InvalidDwarf { path: PathBuf, cause: String },
    #[error(
        "this system forbids memory that is both writable and executable ({cause}), which popdiff needs to replace \
         SDLPoP's functions. Run it without that restriction, such as systemd's `MemoryDenyWriteExecute` or SELinux's \
         `deny_execmem`, or omit SDLPoP to use the recordings"
    )]
    NoWritableCode { cause: String },
    #[error(
        "there is no `data` directory with the game's sprites next to {path}. Leave `prince` in SDLPoP's directory \
         and link to it, rather than copying it"
    )]
    NoData { path: PathBuf },
    #[error("{path} did not start: {cause}. Check that it runs without popdiff")]
    Start { path: PathBuf, cause: Failure },
    #[error("SDLPoP can be loaded on x86-64 and arm64 Linux only. Omit it to use the recordings")]
    Unsupported,
}

/// Why a run has no next frame, although keys remain and the game has not ended.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The worker terminated. The text is its exit status, and the end of its standard error.
    #[error("SDLPoP crashed ({0})")]
    Crashed(String),
    /// The worker produced no frame within the timeout.
    #[error("SDLPoP hung")]
    Hung,
    /// SDLPoP opened a dialog with this text.
    #[error("SDLPoP waits for a key in a dialog: {0}")]
    Dialog(String),
    /// SDLPoP called `quit`.
    #[error("SDLPoP quit")]
    Quit,
    /// `Setup::levels` has no level with this number.
    #[error("the game loads level {0}, which was not provided")]
    MissingLevel(u16),
    /// The worker could not be spawned, or could not load SDLPoP.
    #[error("{0}")]
    Worker(String),
}
