//! Defers SIGINT and SIGTERM, so that a command can finish its files and reports first.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

#[derive(Default)]
struct SignalState {
    /// Whether the next signal terminates the process.
    is_fatal: Arc<AtomicBool>,
    is_interrupted: Arc<AtomicBool>,
    /// The number of the deferred signal, or 0.
    deferred_signal: Arc<AtomicUsize>,
}

static STATE: OnceLock<SignalState> = OnceLock::new();

/// Calls `action` with a flag that the first signal sets. A second signal terminates the process. If a signal has
/// arrived, the caller must return to `main` soon.
pub fn defer_signals<T>(action: impl FnOnce(&AtomicBool) -> Result<T>) -> Result<T> {
    let is_registered = STATE.get().is_some();
    let state = STATE.get_or_init(SignalState::default);
    for signal in [SIGINT, SIGTERM].into_iter().filter(|_| !is_registered) {
        // The handlers run in this order.
        flag::register_conditional_default(signal, state.is_fatal.clone())?;
        flag::register(signal, state.is_fatal.clone())?;
        flag::register_usize(signal, state.deferred_signal.clone(), signal as usize)?;
        flag::register(signal, state.is_interrupted.clone())?;
    }
    state.is_fatal.store(state.is_interrupted.load(SeqCst), SeqCst);
    let result = action(&state.is_interrupted);
    state.is_fatal.store(true, SeqCst);
    result
}

/// Returns the shell's exit status for a deferred signal, if one has arrived.
pub fn get_exit_code() -> Option<u8> {
    let signal = STATE.get()?.deferred_signal.load(SeqCst);
    (signal != 0).then(|| 128 + signal as u8)
}
