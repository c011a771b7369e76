//! Traces, recordings and scenarios that are missing, ambiguous or used for both sides.

use std::path::Path;

use libtest_mimic::Trial;
use popdiff::Case;
use serde_json::json;

use super::{KEY_COUNT, compress, format_ledger, replace_cell};
use crate::support::{Sandbox, create_trials, get_shared_path};

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        recording_is_not_its_own_subject,
        recording_is_not_subject_of_live_sdlpop: Sdlpop,
        headerless_recording_must_equal_port,
        missing_traces_are_named,
        trace_lookup_ignores_letter_case,
        witness_needs_trace,
        two_traces_of_one_scenario_are_ambiguous,
        unrecorded_scenario_is_compared_with_port,
        keys_after_game_end_are_counted,
        replay_with_unplayed_keys_is_error,
        replay_with_expired_game_clock_passes: Shared,
        events_of_overlong_trace_are_error,
        built_in_suite_uses_installed_levels: Sdlpop + Shared,
        case_discovery_skips_link_loops_and_keeps_broken_links,
    ]
}

fn recording_is_not_its_own_subject() {
    let sandbox = Sandbox::new();
    sandbox.write_recorded_scenario("run");
    for subject in ["own", "own/run.csv.gz", "own/../own/run.csv.gz"] {
        sandbox
            .run(&format!("check own --subject trace:{subject}"))
            .assert_output(2, "both the reference and the subject");
    }
    sandbox.write("own/run.csv", sandbox.capture_trace("own/run"));
    sandbox.run("check own --subject trace:own").assert_output(0, "50 frames compared");
}

fn recording_is_not_subject_of_live_sdlpop() {
    let sandbox = Sandbox::new();
    sandbox.write_recorded_scenario("run");
    sandbox.run_live("check own --subject trace:own").assert_output(2, "both the reference and the subject");
    // A file with no header is the user's trace, and the live SDLPoP is its reference.
    sandbox.write("own/run.csv.gz", compress(&sandbox.capture_trace("own/run")));
    sandbox.run_live("check own --subject trace:own").assert_output(0, "reference: live");
}

fn headerless_recording_must_equal_port() {
    let sandbox = Sandbox::new();
    sandbox.write_recorded_scenario("run");
    let correct_trace = sandbox.capture_trace("own/run");
    let wrong_trace = replace_cell(&correct_trace, 12, "Kid.x", "7");
    sandbox.write("own/run.csv.gz", compress(&wrong_trace));
    sandbox.run("check own --subject trace:own").assert_output(2, "both the reference and the subject");
    sandbox.write("logs/run.csv", &wrong_trace);
    sandbox.run("check own --subject trace:logs").assert_output(2, "differs from `port` at tick 12 (Kid.x)");

    sandbox.write("own/run.csv.gz", compress(&correct_trace));
    sandbox.run("check own --subject trace:logs").assert_output(1, "differs at tick 12");
    sandbox.write("logs/run.csv", &correct_trace);
    sandbox.run("check own --subject trace:logs").assert_output(0, "reference: recordings");
}

fn missing_traces_are_named() {
    let sandbox = Sandbox::new();
    ["first", "second", "third"].into_iter().for_each(|name| sandbox.write_recorded_scenario(name));
    sandbox.write("logs/second.csv", sandbox.capture_trace("own/second"));
    let output = sandbox.run("check own --subject trace:logs --json --junit junit.xml");
    let report =
        sandbox.assert_reports_agree(&output.assert_output(2, "own/first.json, own/third.json: trace:logs: no trace"));
    assert_eq!(report["frame_outcomes"], json!({ "compared": KEY_COUNT, "invalid_input": 2 * KEY_COUNT }));
    sandbox.run("check own/second --subject trace:logs").assert_output(0, "50 frames compared");
}

fn trace_lookup_ignores_letter_case() {
    let sandbox = Sandbox::new();
    sandbox.write_recorded_scenario("run");
    sandbox.write("logs/OWN/RUN.CSV", replace_cell(&sandbox.capture_trace("own/run"), 12, "Kid.x", "7"));
    sandbox.run("check own --subject trace:logs").assert_output(1, "differs at tick 12");
}

fn witness_needs_trace() {
    let sandbox = Sandbox::new();
    ["run", "witness"].into_iter().for_each(|name| sandbox.write_recorded_scenario(name));
    let trace = sandbox.capture_trace("own/run");
    sandbox.write("logs/run.csv", &trace);
    sandbox.write("ledger.md", format_ledger("subject.rem_tick == 1", "own/witness.json", "tick 5: rem_tick=1"));
    let command = "check own/run --subject trace:logs --ledger ledger.md";
    sandbox.run(command).assert_output(2, "witness own/witness.json of D-7: trace:logs: no trace");
    sandbox.write("logs/witness.csv", replace_cell(&trace, 5, "rem_tick", "1"));
    sandbox.run(command).assert_output(0, "ok");
}

fn two_traces_of_one_scenario_are_ambiguous() {
    for other_name in ["logs/run.jsonl", "logs/run.csv.gz", "logs/RUN.TSV"] {
        let sandbox = Sandbox::new();
        sandbox.write_recorded_scenario("run");
        sandbox.write("logs/run.csv", sandbox.capture_trace("own/run"));
        sandbox.run("check own --subject trace:logs").assert_output(0, "ok");
        sandbox.write(other_name, "{\"Kid.x\": 0}\n");
        sandbox.run("check own --subject trace:logs").assert_output(2, other_name).assert_output(2, "logs/run.csv");
    }
}

fn unrecorded_scenario_is_compared_with_port() {
    let sandbox = Sandbox::new();
    ["recorded", "unrecorded"].into_iter().for_each(|name| sandbox.write_recorded_scenario(name));
    std::fs::remove_file(sandbox.get_path("own/unrecorded.csv.gz")).unwrap();
    let output =
        sandbox.run("check own --fault forget-at-side-exit --json").assert_output(2, "popdiff record own/unrecorded");
    let run = &output.assert_output(2, "--subject window").parse_json()["runs"][2];
    assert_eq!([&run["subject"], &run["reference"], &run["end"]], ["window", "port", "diverged"]);
    sandbox.run("check own").assert_output(2, "has no recording");
    sandbox.run("check own --subject window").assert_output(0, "100 frames compared");
}

/// Writes `NAME.json`, in which no key is pressed for 400 frames.
fn write_idle_scenario(sandbox: &Sandbox, name: &str, members: &str) {
    sandbox.write("room.txt", "rooms 1\n__________\n##########\n##########\n\nstart 1/0/5 right\n");
    sandbox.write(&format!("{name}.json"), format!(r#"{{ "level": "room.txt", {members}, "input": ".*400" }}"#));
}

fn keys_after_game_end_are_counted() {
    let sandbox = Sandbox::new();
    write_idle_scenario(&sandbox, "late", r#""options": { "start_minutes_left": 1, "start_ticks_left": 11 }"#);
    let report = sandbox.run("check late --subject window --json").assert_output(0, "").parse_json();
    assert_eq!(report["frame_outcomes"], json!({ "compared": 10, "after_game_end": 390 }));
    assert_eq!(report["runs"][0]["frames_not_compared"], 390);
}

fn replay_with_unplayed_keys_is_error() {
    let sandbox = Sandbox::new();
    // The game ends when the kid falls into the last room of the demo level.
    sandbox.write("demo.txt", "rooms 1\n..........\n..........\n..........\n\nrooms 2\n..........\n..........\n__________\n\nlink 1 down 2\nlevel 0\nstart 1/0/5 right\n");
    sandbox.write("demo.json", r#"{ "level": "demo.txt", "options": { "demo_end_room": 2 }, "input": ".*60" }"#);
    let report = sandbox.run("check demo --subject window --json").assert_output(0, "").parse_json();
    assert!(report["frame_outcomes"]["after_game_end"].as_u64() > Some(0), "{report:#}");
    sandbox.run("convert demo.json demo.p1r").assert_output(0, "the game ends");
    sandbox.run("check demo.p1r --subject window").assert_output(0, "ok");

    // The frame count precedes the moves, which end the file.
    let (mut bytes, frame_count) =
        (std::fs::read(sandbox.get_path("demo.p1r")).unwrap(), report["frames"].as_u64().unwrap());
    let offset = bytes.len() - frame_count as usize - 4;
    bytes[offset..offset + 4].copy_from_slice(&(frame_count as u32 + 8).to_le_bytes());
    sandbox.write("demo.p1r", [bytes, vec![0; 8]].concat());
    sandbox.run("check demo.p1r --subject window").assert_output(2, "7 keys of the replay left");
}

fn replay_with_expired_game_clock_passes() {
    let (levels, replay) =
        (get_shared_path("levels/original"), get_shared_path("replays/playthroughs/time_limit_expiry_lvl3.p1r"));
    let command = format!("check --json --subject port --levels {} {}", levels.display(), replay.display());
    let report = Sandbox::new().run(&command).assert_output(0, "").parse_json();
    assert_eq!(report["frame_outcomes"], json!({ "compared": 718, "after_game_end": 59 }));
}

fn events_of_overlong_trace_are_error() {
    let sandbox = Sandbox::new();
    sandbox.write_recorded_scenario("run");
    sandbox.write("long.csv", sandbox.capture_trace("own/run"));
    sandbox.run("trace own/run --format events --subject trace:long.csv").assert_output(0, "bump");
    sandbox.write("own/short.json", sandbox.read("own/run.json").replace("R*30 .*10", "R*30"));
    sandbox.run("trace own/short --format events --subject trace:long.csv").assert_output(2, "has a frame at tick 41");
}

fn built_in_suite_uses_installed_levels() {
    let command = format!("check seam --json --subject port --levels {}", get_shared_path("levels/citadel").display());
    let report = Sandbox::new().run_live(&command).assert_output(0, "").parse_json();
    assert_eq!((&report["problems"], &report["frames"]), (&json!([]), &report["frames_requested"]));
}

/// A broken link becomes a case, so that reading it is an error and not a silent omission.
fn case_discovery_skips_link_loops_and_keeps_broken_links() {
    let sandbox = Sandbox::new();
    sandbox.write("own/group/run.json", "");
    sandbox.write("external/linked.json", "");
    #[cfg(unix)]
    for (link, target) in [
        ("own/broken.json", "missing.json"),
        ("own/broken.txt", "missing.txt"),
        ("own/directory", "../external"),
        ("own/group/ancestor", ".."),
        ("own/self.json", "self.json"),
    ] {
        std::os::unix::fs::symlink(target, sandbox.get_path(link)).unwrap();
    }
    let root = sandbox.get_path("own");
    let cases = Case::find_all(std::slice::from_ref(&root));
    let mut actual: Vec<_> = cases.iter().map(|case| case.source.get_path().strip_prefix(&root).unwrap()).collect();
    actual.sort();
    let expected: &[_] = if cfg!(unix) {
        &["broken.json", "directory/linked.json", "group/run.json", "self.json"]
    } else {
        &["group/run.json"]
    };
    assert_eq!(actual, expected.iter().map(Path::new).collect::<Vec<_>>());
}
