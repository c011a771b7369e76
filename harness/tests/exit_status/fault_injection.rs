//! Property tests: whatever fails, the outcomes add up to the requested frames, and the status is not 0.

use anyhow::anyhow;
use libtest_mimic::Trial;
use popdiff::check::{Check, RunInput, Status};
use popdiff::engine::{Engine, EngineError, SubjectKind};
use popdiff::frame::{FieldSet, Frame, Values};
use popdiff::scenario::Scenario;
use popdiff::{Case, Machine};
use proptest::prelude::*;
use proptest::sample::select;

use super::subjects::{DEFECT_TICK, INJECTOR_SUBJECTS, create_injector_sandbox};
use super::{KEY_COUNT, compress, replace_cell};
use crate::support::{check_property, create_trials, open_engine};

pub fn list_trials() -> Vec<Trial> {
    create_trials![faults_in_processes_and_files_never_pass: Program("cc"), faults_in_reference_never_pass]
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum InjectedFault {
    Crash,
    Hang,
    Truncation,
    MissingFile,
    WrongCell,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Target {
    Command,
    Library,
    Trace,
    Recording,
}

/// Returns `trace` with `fault` at `tick`. A logger that crashes or hangs leaves a partial row.
fn corrupt_trace(trace: &str, fault: InjectedFault, tick: usize) -> Option<String> {
    let row_offset = trace.find(&format!("\n{tick},")).unwrap() + 1;
    match fault {
        InjectedFault::Crash | InjectedFault::Hang => Some(trace[..row_offset + 12].to_owned()),
        InjectedFault::Truncation => Some(trace[..row_offset].to_owned()),
        InjectedFault::MissingFile => None,
        InjectedFault::WrongCell => Some(replace_cell(trace, tick, "rem_min", "59")),
    }
}

fn faults_in_processes_and_files_never_pass() {
    use InjectedFault::*;
    let sandbox = create_injector_sandbox();
    let (trace, witness_trace) = (sandbox.capture_trace("own/run"), sandbox.capture_trace("witness"));
    let recording = std::fs::read(sandbox.get_path("own/run.csv.gz")).unwrap();
    let recorded_trace = std::io::read_to_string(flate2::read::GzDecoder::new(&*recording)).unwrap();
    let add_defect = |trace| replace_cell(trace, DEFECT_TICK as usize, "rem_tick", "614");
    sandbox.write("logs/witness.csv", add_defect(&witness_trace));

    let targets = select(vec![Target::Command, Target::Library, Target::Trace, Target::Recording]);
    let faults = select(vec![Crash, Hang, Truncation, MissingFile, WrongCell]);
    check_property(60, (targets, faults, 1..=KEY_COUNT, any::<bool>()), |(target, fault, tick, has_entry)| {
        let is_process = matches!(target, Target::Command | Target::Library);
        // Frames after a listed divergence are not compared, so only a crash or a hang is detected there.
        let is_detected_later = is_process && matches!(fault, Crash | Hang);
        let tick = if has_entry && !is_detected_later { 1 + tick % DEFECT_TICK } else { tick };
        let subject = match target {
            Target::Command => INJECTOR_SUBJECTS[0],
            Target::Library | Target::Recording => INJECTOR_SUBJECTS[1],
            Target::Trace => "trace:logs",
        };
        // Only `port` requires the recording; the other subjects can use `port` as their reference.
        let options = if has_entry { "--ledger ledger.md" } else { "" };
        let timeout = if fault == Hang { 0.5 } else { 30.0 };
        let line = format!("check own --subject port --subject {subject} {options}");
        let defect = if has_entry { format!("DEFECT_TICK={DEFECT_TICK}") } else { String::new() };
        let subject_trace = if has_entry { add_defect(&trace) } else { trace.clone() };
        sandbox.write("logs/run.csv", &subject_trace);
        sandbox.write_recorded_scenario("run");
        let baseline = sandbox.run_with_variables(&line, &defect).assert_output(0, "passed").parse_json();
        assert_eq!(baseline["frames_requested"], 2 * KEY_COUNT);

        let replace_file = |path: &str, bytes: Option<Vec<u8>>| match bytes {
            Some(bytes) => _ = sandbox.write(path, bytes),
            None => std::fs::remove_file(sandbox.get_path(path)).unwrap(),
        };
        let failure = match (target, fault) {
            (Target::Trace, _) => {
                replace_file("logs/run.csv", corrupt_trace(&subject_trace, fault, tick as usize).map(Into::into));
                ""
            }
            (Target::Recording, _) => {
                replace_file(
                    "own/run.csv.gz",
                    corrupt_trace(&recorded_trace, fault, tick as usize).map(|it| compress(&it)),
                );
                ""
            }
            (_, Crash) => "crash",
            (_, Hang) => "hang",
            (_, Truncation) => "truncate",
            (_, WrongCell) => "wrong-cell",
            (_, MissingFile) => {
                replace_file("levels/seam-gate.txt", None);
                ""
            }
        };
        let variables = format!("{defect} FAILURE={failure} FAILURE_TICK={tick}");
        let output = sandbox.run_with_variables(&format!("{line} --timeout {timeout}"), &variables);
        assert_ne!(output.exit_code, 0, "{output:#?}");
        // A scenario whose level is missing cannot be parsed, and has no frame count.
        let expected_count = if is_process && fault == MissingFile { 0 } else { 2 * KEY_COUNT };
        assert_eq!(output.parse_json()["frames_requested"], expected_count, "{output:#?}");
    });
}

/// The port with a fault at one tick.
struct FaultyReference {
    port: Box<dyn Engine>,
    fault: InjectedFault,
    /// The number of frames before the fault.
    remaining_frame_count: u32,
    values: Option<Values>,
}

impl Engine for FaultyReference {
    fn start(&mut self, scenario: &Scenario) -> Result<FieldSet, EngineError> {
        self.port.start(scenario)
    }

    fn advance(&mut self) -> Result<bool, EngineError> {
        let has_frame = self.port.advance()?;
        let values = self.values.insert(*self.port.get_frame().values);
        self.remaining_frame_count = self.remaining_frame_count.wrapping_sub(1);
        match self.fault {
            _ if self.remaining_frame_count != u32::MAX => {}
            InjectedFault::Crash | InjectedFault::Hang => return Err(EngineError::Failed(anyhow!("{:?}", self.fault))),
            InjectedFault::MissingFile => return Err(EngineError::InvalidInput(anyhow!("missing file"))),
            InjectedFault::Truncation => return Ok(false),
            InjectedFault::WrongCell => values.game.rem_min = 1,
        }
        Ok(has_frame)
    }

    fn get_frame(&self) -> Frame<'_> {
        Frame { values: self.values.as_ref().unwrap(), ..self.port.get_frame() }
    }
}

fn faults_in_reference_never_pass() {
    use InjectedFault::*;
    // D-3 matches the first scenario at tick 28, and no entry matches the second.
    let names = select(vec!["ledger/scan-wraps-round", "gate-at-seam/run-from-left"]);
    check_property(
        100,
        (names, select(vec![Crash, Hang, Truncation, MissingFile, WrongCell]), 0..=28_u32),
        |(name, fault, tick)| {
            let scenario = Scenario::read(&Case::from_path(name.as_ref()).source, &Machine::bare()).unwrap();
            for (remaining_frame_count, is_faulty) in [(1000, false), (tick, true)] {
                let mut check = Check::new(Machine::bare()).unwrap();
                let mut report = check.start_generated_runs().unwrap();
                let port = open_engine(SubjectKind::Port, None);
                let mut reference = FaultyReference { port, fault, remaining_frame_count, values: None };
                report.runs =
                    check.run_scenario(RunInput { cached_port: Some(&mut reference), ..RunInput::new(&scenario) });
                check.finish_report(&mut report);
                assert_eq!(report.status() != Status::Passed, is_faulty, "{report}");
                assert_eq!(report.count_frames().get_total(), scenario.keys.len() as u64);
            }
        },
    );
}
