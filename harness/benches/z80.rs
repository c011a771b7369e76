//! The emulated clock while fuzzing a collision history, and that of the bare emulator on the same image.
//!
//! `cargo bench --bench z80 -- IMAGE.ihx LEDGER` takes an image of `examples/z80`. The bare emulator has a flat memory
//! with no checks, and runs the history's functions on recorded scans with no game and no comparison.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use popdiff::check::Check;
use popdiff::engine::FaultSet;
use popdiff::fuzz::{Campaign, RuleMode, Shard};
use popdiff::ledger::Ledger;
use popdiff::port::collision::{Contact, History, Scan, Slot, Tagged};
use popdiff::port::{Level, RoomId, Side};
use popdiff::{Machine, Source};
use z80emu::host::TsCounter;
use z80emu::{Cpu, Z80NMOS};

const ROUND_COUNT: usize = 3;
const CAMPAIGN_TIME: Duration = Duration::from_secs(4);
const BARE_TIME: Duration = Duration::from_secs(1);
/// The addresses of the bare emulator's driver and of its arguments, between an example's code and its data.
const DRIVER: u16 = 0x4000;
const SCAN: u16 = 0x5000;
const CONTACT: u16 = 0x5800;
const LEVEL: u16 = 0x6000;
/// `POPDIFF_SCAN_WIDTH`.
const SCAN_WIDTH: usize = 140;

struct BareMemory(Box<[u8; 0x10000]>);

impl z80emu::Memory for BareMemory {
    type Timestamp = u64;

    fn read_debug(&self, address: u16) -> u8 {
        self.0[usize::from(address)]
    }

    fn write_mem(&mut self, address: u16, value: u8, _: u64) {
        self.0[usize::from(address)] = value;
    }
}

impl z80emu::Io for BareMemory {
    type Timestamp = u64;
    type WrIoBreak = ();
    type RetiBreak = ();
}

impl BareMemory {
    fn write_bytes(&mut self, address: u16, bytes: &[u8]) {
        self.0[address.into()..][..bytes.len()].copy_from_slice(bytes);
    }
}

/// The original history, which also encodes each scan as a `struct popdiff_scan` up to its `rooms`.
#[derive(Default)]
struct ScanRecorder {
    history: Tagged,
    scans: Vec<Vec<u8>>,
}

impl History for ScanRecorder {
    fn record(&mut self, scan: &Scan) -> Contact {
        let (columns, [low, high]) = (scan.columns, LEVEL.to_le_bytes());
        let mut bytes = vec![low, high, scan.room.0, scan.row as u8, columns.left as u8, columns.right as u8];
        bytes.resize(6 + 6 * SCAN_WIDTH, 0);
        scan.for_each_column(columns, |column| {
            let values = column.flags.map(|flags| flags.0).into_iter().chain(column.rooms.map(|room| room.0));
            let index = 6 + (column.col - i32::from(columns.left)) as usize;
            values.enumerate().for_each(|(row, value)| bytes[index + row * SCAN_WIDTH] = value);
        });
        self.scans.push(bytes);
        self.history.record(scan)
    }

    fn invalidate(&mut self) {
        self.history.invalidate();
    }

    fn exit(&mut self, side: Side) {
        self.history.exit(side);
    }

    fn is_inside_gate(&self, column: i32) -> bool {
        self.history.is_inside_gate(column)
    }

    fn get_overlapped_slots(&self) -> u16 {
        self.history.get_overlapped_slots()
    }

    fn get_slot(&self, column: u8, level: &Level) -> Slot {
        self.history.get_slot(column, level)
    }

    fn load_saved_history(&mut self, saved: &Tagged, level: &Level, room: RoomId) {
        self.history.load_saved_history(saved, level, room);
    }
}

fn record_scans() -> Result<Vec<Vec<u8>>> {
    let mut scans = Vec::new();
    for run in popdiff::bench::generate_runs(&Machine::bare(), 1, 20)? {
        let mut game = run.create_game(ScanRecorder::default())?;
        run.keys.iter().for_each(|&keys| _ = game.step(keys, &run));
        scans.append(&mut game.history.scans);
    }
    Ok(scans)
}

/// Loads the image `path`, and a driver that makes the calls of one frame: `record`, and `is_straddled` 16 times.
fn load_image(path: &Path) -> Result<BareMemory> {
    let mut memory = BareMemory(Box::new([0; _]));
    for record in ihex::Reader::new(&std::fs::read_to_string(path)?) {
        if let ihex::Record::Data { offset, value } = record? {
            memory.write_bytes(offset, &value);
        }
    }
    let symbols = std::fs::read_to_string(path.with_extension("noi"))?;
    let digits = symbols.lines().find_map(|line| line.strip_prefix("DEF _popdiff_history 0x"));
    let history = usize::from_str_radix(digits.context("the image has no `popdiff_history`")?, 16)?;
    let encode_call = |offset: usize| [0xCD, memory.0[history + offset], memory.0[history + offset + 1]];
    let mut driver = [&[0x21][..], &SCAN.to_le_bytes(), &[0x11], &CONTACT.to_le_bytes(), &encode_call(15)].concat();
    for column in -4..=11_i8 {
        driver.extend([0x3E, column as u8].into_iter().chain(encode_call(19)));
    }
    driver.push(0x76);
    memory.write_bytes(DRIVER, &driver);
    Ok(memory)
}

/// Returns the clock of the bare emulator in MHz.
fn measure_bare_clock(memory: &mut BareMemory, scans: &[Vec<u8>]) -> f64 {
    let (mut clock, start_time) = (TsCounter::<u64>::default(), Instant::now());
    while start_time.elapsed() < BARE_TIME {
        for scan in scans {
            let mut cpu = Z80NMOS::default();
            memory.write_bytes(SCAN, scan);
            cpu.set_sp(0);
            cpu.set_pc(DRIVER);
            cpu.execute_with_limit(memory, &mut clock, u64::MAX).expect_err("the driver ends with `halt`");
        }
    }
    clock.0.0 as f64 / start_time.elapsed().as_secs_f64() / 1e6
}

/// Returns the T-states of a campaign in MHz, by the wall clock.
fn measure_fuzzing_clock(image: &str, ledger: Option<&String>, machine: &Machine, jobs: usize) -> Result<f64> {
    let directory = tempfile::tempdir()?;
    let campaign = Campaign {
        seed: 1,
        frames: None,
        time: Some(CAMPAIGN_TIME),
        fail_fast: false,
        jobs,
        shard: Shard::WHOLE,
        rule_mode: RuleMode::default(),
        seed_cases: Vec::new(),
        output_directory: directory.path().to_owned(),
    };
    let create_check = || {
        let mut check = Check::from_specs(machine.clone(), &[format!("z80:{image}").parse()?], FaultSet::empty())?;
        if let Some(path) = ledger {
            check.ledger = Ledger::read(Source::Disk(path.into()))?;
        }
        Ok(check)
    };
    let summary = campaign.run(create_check, &AtomicBool::new(false), |_, _| {})?;
    let totals = &summary.statistics.totals;
    let mean = totals.subjects.values().map(|subject| subject.cycles.get_mean()).sum::<f64>();
    Ok(mean * totals.frame_count as f64 / summary.elapsed.as_secs_f64() / 1e6)
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let Some(image) = arguments.first().filter(|path| path.ends_with(".ihx")) else {
        println!("skipped: the benchmark needs an image. Run `cargo bench --bench z80 -- IMAGE.ihx [LEDGER]`");
        return Ok(());
    };
    let (mut memory, scans, machine) = (load_image(image.as_ref())?, record_scans()?, Machine::from_environment()?);
    let job_counts = [1, std::thread::available_parallelism()?.get()];
    // The measurements alternate and the best of each counts, so that other load affects all equally.
    let (mut bare_clock, mut fuzzing_clocks) = (0.0_f64, [0.0_f64; 2]);
    for _ in 0..ROUND_COUNT {
        bare_clock = bare_clock.max(measure_bare_clock(&mut memory, &scans));
        for (clock, jobs) in fuzzing_clocks.iter_mut().zip(job_counts) {
            *clock = clock.max(measure_fuzzing_clock(image, arguments.get(1), &machine, jobs)?);
        }
    }
    println!("bare z80emu       {bare_clock:>6.0} MHz");
    for (clock, jobs) in fuzzing_clocks.into_iter().zip(job_counts) {
        println!("fuzz --jobs {jobs:<4}  {clock:>6.0} MHz  {:>4.0} % of bare", 100.0 * clock / bare_clock);
    }
    println!("reference: {}", if machine.sdlpop.is_ok() { "live SDLPoP" } else { "port" });
    Ok(())
}
