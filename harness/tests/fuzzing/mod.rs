//! `popdiff fuzz`, `shrink` and `bench`.

use std::process::Command;
use std::time::Duration;

use clap::ValueEnum;
use libtest_mimic::Trial;
use popdiff::Machine;
use popdiff::backend::SdlpopEngine;
use popdiff::bench::generate_runs;
use popdiff::engine::{Engine, Fault, Port};
use popdiff::fuzz::{Corpus, RuleMode, RunGenerator};
use popdiff::port::Level;
use popdiff::port::collision::Tagged;
use popdiff::scenario::Scenario;
use serde_json::Value;

use crate::support::{Sandbox, create_trial, create_trials, get_machine, list_files, pass_test};

pub fn list_trials() -> Vec<Trial> {
    let mut trials = create_trials![
        seeded_runs_agree_with_sdlpop: Sdlpop,
        port_is_reference_without_sdlpop,
        cached_frames_equal_port_frames,
        sdlpop_level_changes_only_in_dirty_chunks: Sdlpop,
        result_is_independent_of_job_count,
        shards_partition_runs,
        interrupted_campaign_keeps_findings: Program("kill"),
        shrink_shortens_scenario_and_overwrites_no_file,
        bench_measures_port_and_sdlpop: Sdlpop,
    ];
    trials.extend(Fault::value_variants().iter().map(|&fault| {
        create_trial(format!("fuzzing::finds_{fault}"), move || {
            assert_fault_is_found_and_shrunk(fault);
            pass_test()
        })
    }));
    trials
}

fn get_integer(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

fn assert_fault_is_found_and_shrunk(fault: Fault) {
    let sandbox = Sandbox::new();
    let report =
        sandbox.run(&format!("fuzz --json --seed 1 --frames 2e7 --fail-fast --fault {fault}")).assert_output(1, "");
    let finding = &report.parse_json()["divergences"][0];
    assert!(get_integer(&finding["tick"]) <= 40 && finding["entry"].is_null(), "{finding:#}");
    let path = finding["scenario"].as_str().unwrap();
    // `shrink` accepts only a scenario that diverges, and requires no recording.
    sandbox.run(&format!("shrink {path} --fault {fault}")).assert_output(1, "shrunk.json");
    sandbox.run(&format!("shrink {path} --force")).assert_output(2, "has no divergence");
}

fn seeded_runs_agree_with_sdlpop() {
    let report = Sandbox::new().run_live("fuzz --json --seed 7 --frames 1e6").assert_output(0, "").parse_json();
    assert_eq!(report["reference"], "live");
    assert!(get_integer(&report["frames"]) >= 1_000_000 && get_integer(&report["campaign"]["room_changes"]) > 5000);
}

fn port_is_reference_without_sdlpop() {
    let sandbox = Sandbox::new();
    sandbox.run("fuzz --seed 7 --frames 5e5").assert_output(0, "reference: our port").assert_output(0, "room changes");
    sandbox.run("fuzz --subject port").assert_output(2, "cannot be its own subject");
    assert!(list_files(&sandbox.get_path("")).is_empty());
}

/// Returns the values and the level of each frame. Asserts that the level changes only in the dirty chunks.
fn capture_frames(scenario: &Scenario, engine: &mut dyn Engine) -> Vec<(Vec<u8>, Vec<u8>)> {
    let (mut frames, mut tracked_level) = (Vec::new(), [0xAA; Level::SIZE]);
    engine.start(scenario).unwrap();
    while let Ok(true) = engine.advance() {
        let (frame, level) = (engine.get_frame(), engine.get_frame().level.unwrap());
        frame.dirty_chunks.iter_ranges().for_each(|range| tracked_level[range.clone()].copy_from_slice(&level[range]));
        assert!(tracked_level == *level, "frame {}", frames.len());
        frames.push((bytemuck::bytes_of(frame.values).to_vec(), level.to_vec()));
    }
    frames
}

fn cached_frames_equal_port_frames() {
    let corpus = Corpus::new(&Machine::bare(), &[], RuleMode::Mixed).unwrap();
    let mut generator = RunGenerator::new(&corpus, 5, 0);
    for _ in 0..20 {
        for run in generator.generate_batch(&Some).into_iter().flatten() {
            let cached_frames =
                capture_frames(&run.scenario, &mut generator.frame_cache.create_engine(&run.cached_run.unwrap()));
            assert!(
                cached_frames == capture_frames(&run.scenario, &mut Port::new(Tagged::default())),
                "{:?}",
                run.scenario
            );
        }
    }
    let drop_first_key =
        |scenario: Scenario| Some(Scenario { keys: scenario.keys.iter().skip(1).copied().collect(), ..scenario });
    assert!(
        generator
            .generate_batch(&drop_first_key)
            .iter()
            .flatten()
            .all(|run| run.cached_run.is_none() || run.scenario.keys.is_empty())
    );
}

fn sdlpop_level_changes_only_in_dirty_chunks() {
    let machine = get_machine();
    let mut engine = SdlpopEngine::open(&machine).unwrap();
    let frame_counts =
        generate_runs(&machine, 5, 40).unwrap().into_iter().map(|run| capture_frames(&run, &mut engine).len());
    assert!(frame_counts.sum::<usize>() > 5000);
}

fn result_is_independent_of_job_count() {
    let [single_job, three_jobs] = [1, 3].map(|job_count| {
        let sandbox = Sandbox::new();
        let report =
            sandbox.run(&format!("fuzz --json --seed 3 --frames 1e5 --fault edge-off-by-one --jobs {job_count}"));
        let finding_texts =
            list_files(&sandbox.get_path("findings")).into_iter().map(|file| std::fs::read_to_string(file).unwrap());
        (report.assert_output(1, "").parse_json(), finding_texts.collect::<Vec<_>>())
    });
    assert_eq!(single_job, three_jobs);
}

fn shards_partition_runs() {
    let run_campaign = |arguments: &str| {
        Sandbox::new().run(&format!("fuzz --json --seed 3 {arguments}")).assert_output(0, "").parse_json()
    };
    let [first, second] = [1, 2].map(|shard| run_campaign(&format!("--frames 2 --shard {shard}/2")));
    let unsharded = run_campaign(&format!("--frames {}", get_integer(&first["frames"]) + 1));
    for pointer in ["/frames", "/campaign/runs", "/campaign/room_changes"] {
        let [first, second, unsharded] =
            [&first, &second, &unsharded].map(|report| get_integer(report.pointer(pointer).unwrap()));
        assert_eq!(first + second, unsharded, "{pointer}");
    }
    Sandbox::new().run("fuzz --shard 3/2").assert_output(2, "I/N");
}

fn interrupted_campaign_keeps_findings() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.create_command("fuzz --json --seed 1 --seconds 120 --fault edge-off-by-one".split(' '));
    let mut child = command.stdout(std::fs::File::create(sandbox.get_path("report.json")).unwrap()).spawn().unwrap();
    while list_files(&sandbox.get_path("findings")).is_empty() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
    Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let report: Value = serde_json::from_str(&sandbox.read("report.json")).unwrap();
    assert_eq!(report["campaign"]["interrupted"], true);
    assert!(sandbox.get_path(report["divergences"][0]["scenario"].as_str().unwrap()).is_file());
}

fn shrink_shortens_scenario_and_overwrites_no_file() {
    let sandbox = Sandbox::new();
    let line = "shrink gate-at-seam/long-run-from-left --fault forget-at-side-exit --out short.json";
    sandbox.run(line).assert_output(1, "short.json");
    assert!(sandbox.run("trace short.json --format csv").stdout.lines().count() < 30);
    sandbox.write("short.json", "user data");
    sandbox.run(line).assert_output(2, "--force");
    assert_eq!(sandbox.read("short.json"), "user data");
}

fn bench_measures_port_and_sdlpop() {
    let speeds = Sandbox::new().run_live("bench --json --seconds 0").assert_output(0, "").parse_json();
    assert!(["port_fps", "sdlpop_fps", "compared_fps"].iter().all(|name| get_integer(&speeds[name]) > 0), "{speeds}");
}
