//! A crash or a hang of SDLPoP fails the current run, and the next run succeeds.

use libtest_mimic::Trial;
use popdiff::Case;
use popdiff::engine::Engine;
use popdiff::scenario::Scenario;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{create_trials, get_machine};

pub fn list_trials() -> Vec<Trial> {
    create_trials![a_crash_fails_only_one_run: Sdlpop, a_hang_fails_only_one_run: Sdlpop]
}

fn assert_signal_fails_one_run(signal: Signal, message: &str) {
    let case = Case::find_built_in("gate-at-seam/run-from-left".as_ref()).unwrap();
    let scenario = Scenario::read(&case.source, &get_machine()).unwrap();
    let mut live = popdiff::backend::SdlpopEngine::open(&get_machine()).unwrap();
    kill_process(Pid::from_raw(live.get_client().get_worker_pid().unwrap() as i32).unwrap(), signal).unwrap();
    let mut count_frames = || -> anyhow::Result<usize> {
        live.start(&scenario)?;
        let mut frame_count = 0;
        while live.advance()? {
            frame_count += 1;
        }
        Ok(frame_count)
    };
    let failure = count_frames().unwrap_err().to_string();
    assert!(failure.contains(message), "{failure}");
    assert_eq!(count_frames().unwrap(), scenario.keys.len() + 1);
}

fn a_crash_fails_only_one_run() {
    assert_signal_fails_one_run(Signal::KILL, "SDLPoP crashed");
}

fn a_hang_fails_only_one_run() {
    assert_signal_fails_one_run(Signal::STOP, "SDLPoP hung");
}
