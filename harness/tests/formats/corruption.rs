//! Files that are truncated, corrupt or too large.

use std::assert_matches;
use std::io::{Read, Write};
use std::process::Command;

use popdiff::Machine;
use popdiff::engine::{Engine, Port};
use popdiff::level::LevelFiles;
use popdiff::port::collision::{Tagged, Window};
use popdiff::scenario::Scenario;
use proptest::prelude::*;
use proptest::sample::Index;

use super::{check_property, create_hall_sandbox, format_hall_scenario, parse_hall_level, read_scenario};
use crate::support::{CommandOutput, Sandbox, create_trial, create_trials, run_command};

/// A file of each format, and the scenario or replay that loads it.
const FORMATS: [(&str, &str); 9] = [
    ("a.json", "a.json"),
    ("hall.txt", "a.json"),
    ("mod.ini", "a.json"),
    ("a.p1r", "a.p1r"),
    ("mods/a/LEVELS.DAT", "a.p1r"),
    ("b.state", "b.json"),
    ("c.plv", "c.json"),
    ("d.bin", "d.json"),
    ("e/KID.DAT", "e.json"),
];

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    let format_trials = FORMATS.map(|(name, scenario_name)| {
        create_trial(format!("formats::corruption::corruption_is_reported_or_playable_in {name}"), move || {
            check_corruptions(name, scenario_name);
            crate::support::pass_test()
        })
    });
    let mut trials = create_trials![
        a_recording_with_corrupt_compression_is_an_error,
        a_recording_with_a_changed_digit_or_row_fails,
        a_recording_with_corrupt_text_causes_no_panic,
        a_truncated_file_is_named_in_the_error,
        invalid_files_do_not_stop_the_check,
        length_fields_are_validated_before_allocation: Program("sh"),
        the_longest_replay_fits_in_200_mb: Program("sh"),
    ];
    trials.extend(format_trials);
    trials
}

/// Creates a sandbox with a valid file of each format.
fn create_sample_files() -> Sandbox {
    let (sandbox, input) = (create_hall_sandbox(), "R*50 S*9 U*9 L*20 ! R*30");
    let options = r#""ini": "mod.ini", "options": {"fix_exit_door": true, "Level 2": {"guard_type": "fat"}},"#;
    sandbox.write("mod.ini", "[CustomGameplay]\nmouse_level = 2\nmirror_tile = gate\n[Level 2]\nguard_hp = 1\n");
    let scenario =
        read_scenario(&sandbox.write("a.json", format_hall_scenario(options, input)), &Machine::bare()).unwrap();
    popdiff::export::convert_to_replay(&scenario, &sandbox.get_path("a.p1r"), &Machine::bare())
        .unwrap()
        .files
        .write(false)
        .unwrap();
    read_scenario(&sandbox.get_path("a.p1r"), &Machine::bare())
        .unwrap()
        .save_json(&sandbox.get_path("b.json"), None)
        .unwrap();
    for (level, scenario) in [("c.plv", "c.json"), ("d.bin", "d.json")] {
        sandbox.write(level, parse_hall_level().encode_for_path(level.as_ref()));
        sandbox.write(scenario, format_hall_scenario("", input).replace("hall.txt", level));
    }
    // A level archive is also a valid sprite archive.
    let archive = LevelFiles::from_path(&sandbox.get_path("c.plv")).unwrap().encode_archive();
    ["e/KID.DAT", "e/LEVELS.DAT"].into_iter().for_each(|name| _ = sandbox.write(name, &archive));
    sandbox.write("e.json", r#"{"levels": "e", "level": 2, "input": "R*9"}"#);
    sandbox
}

#[derive(Clone, Debug)]
enum Corruption {
    Truncate(Index),
    Replace(Index, u8),
    /// Sets one of the last 1,500 bytes, which contain the options of a replay and the characters of a state.
    ReplaceNearEnd(Index, u8),
    Insert(Index, u8),
    Remove(Index),
}

fn generate_corruptions() -> impl Strategy<Value = Vec<Corruption>> {
    let (index, byte) = (any::<Index>, || prop_oneof![any::<u8>(), 0..32u8, b'0'..=b'9', Just(255)]);
    let single = prop_oneof![
        1 => index().prop_map(Corruption::Truncate),
        1 => (index(), byte()).prop_map(|(index, byte)| Corruption::Insert(index, byte)),
        1 => index().prop_map(Corruption::Remove),
        20 => (index(), byte()).prop_map(|(index, byte)| Corruption::Replace(index, byte)),
        20 => (index(), byte()).prop_map(|(index, byte)| Corruption::ReplaceNearEnd(index, byte)),
    ];
    prop_oneof![3 => prop::collection::vec(single.clone(), 1..4), 1 => prop::collection::vec(single, 4..30)]
}

fn apply_corruptions(valid_bytes: &[u8], corruptions: &[Corruption]) -> Vec<u8> {
    let mut bytes = valid_bytes.to_vec();
    for corruption in corruptions {
        match (corruption, bytes.len()) {
            (_, 0) => break,
            (Corruption::Truncate(index), length) => bytes.truncate(index.index(length)),
            (Corruption::Replace(index, byte), length) => bytes[index.index(length)] = *byte,
            (Corruption::ReplaceNearEnd(index, byte), length) => {
                bytes[length - 1 - index.index(length.min(1500))] = *byte
            }
            (Corruption::Insert(index, byte), length) => bytes.insert(index.index(length), *byte),
            (Corruption::Remove(index), length) => _ = bytes.remove(index.index(length)),
        }
    }
    bytes
}

/// Runs `scenario` until it ends or fails. Only a panic fails the test.
fn run_to_end(scenario: &Scenario, mut engine: impl Engine) {
    if engine.start(scenario).is_ok() {
        while engine.advance().unwrap_or(false) {}
    }
}

fn run_with_both_histories(scenario: &Scenario) {
    run_to_end(scenario, Port::new(Tagged::default()));
    run_to_end(scenario, Port::new(Window::default()));
}

fn check_corruptions(name: &str, scenario_name: &str) {
    let sandbox = create_sample_files();
    let (valid_bytes, counts) = (std::fs::read(sandbox.get_path(name)).unwrap(), std::cell::Cell::new((0, 0)));
    check_property(get_case_count(), generate_corruptions(), |corruptions| {
        sandbox.write(name, apply_corruptions(&valid_bytes, &corruptions));
        let (accepted, rejected) = counts.get();
        match read_scenario(&sandbox.get_path(scenario_name), &Machine::bare()) {
            Ok(scenario) => {
                counts.set((accepted + 1, rejected));
                run_with_both_histories(&scenario);
            }
            Err(error) => {
                counts.set((accepted, rejected + 1));
                assert!(error.contains(name.rsplit('/').next().unwrap()), "{error}");
            }
        }
    });
    assert_matches!(counts.get(), (1.., 1..), "expected both accepted and rejected files");
}

/// Returns the value of `PROPTEST_CASES`, or its default.
fn get_case_count() -> u32 {
    ProptestConfig::default().cases
}

/// Returns a sandbox with a scenario of the repository in `scenarios/`, and the text of its recording.
fn create_recorded_scenario() -> (Sandbox, Vec<u8>) {
    let sandbox = Sandbox::new();
    sandbox.copy_from_repository(&[
        "scenarios/gate-at-seam/run-from-left.json",
        "scenarios/levels/seam-gate.txt",
        RECORDING,
    ]);
    sandbox.run(CHECK_RECORDING).assert_output(0, "");
    let text = decompress_bytes(&std::fs::read(sandbox.get_path(RECORDING)).unwrap()).unwrap();
    (sandbox, text)
}

const RECORDING: &str = "snapshots/recordings/gate-at-seam/run-from-left.csv.gz";
const CHECK_RECORDING: &str = "check scenarios/gate-at-seam/run-from-left.json --subject port";

fn compress_bytes(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn decompress_bytes(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    flate2::read::GzDecoder::new(bytes).read_to_end(&mut text).ok().map(|_| text)
}

fn a_recording_with_corrupt_compression_is_an_error() {
    let (sandbox, text) = create_recorded_scenario();
    check_property(get_case_count() / 4, generate_corruptions(), |corruptions| {
        let bytes = apply_corruptions(&compress_bytes(&text), &corruptions);
        sandbox.write(RECORDING, &bytes);
        let output = sandbox.run(CHECK_RECORDING);
        let is_intact = decompress_bytes(&bytes).as_ref() == Some(&text);
        assert!(if is_intact { output.exit_code == 0 } else { matches!(output.exit_code, 1 | 2) }, "{output:?}");
    });
}

fn a_recording_with_a_changed_digit_or_row_fails() {
    let (sandbox, text) = create_recorded_scenario();
    let lines: Vec<_> = str::from_utf8(&text).unwrap().lines().map(str::to_owned).collect();
    check_property(get_case_count() / 2, (0..lines.len(), any::<Index>(), 0..8), |(line_index, digit_index, kind)| {
        let (mut lines, line) = (lines.clone(), &lines[line_index]);
        // The version in the header and the last column are not compared.
        let compared = line.find("scenario").unwrap_or(0)..line.rfind(',').unwrap_or(line.len());
        let digits: Vec<_> = compared.filter(|&offset| line.as_bytes()[offset].is_ascii_digit()).collect();
        match kind {
            0 => lines.truncate(line_index),
            1 if line_index > 0 => _ = lines.remove(line_index),
            2 if line_index > 0 => lines.insert(line_index, line.clone()),
            _ => {
                let offset = *digit_index.get(&digits);
                lines[line_index].replace_range(offset..=offset, if &line[offset..=offset] == "1" { "2" } else { "1" });
            }
        }
        sandbox.write(RECORDING, compress_bytes(lines.join("\n").as_bytes()));
        let output = sandbox.run(CHECK_RECORDING);
        assert_matches!(output.exit_code, 1 | 2, "{output:?}");
    });
}

fn a_recording_with_corrupt_text_causes_no_panic() {
    let (sandbox, text) = create_recorded_scenario();
    check_property(get_case_count() / 4, generate_corruptions(), |corruptions| {
        sandbox.write(RECORDING, compress_bytes(&apply_corruptions(&text, &corruptions)));
        let output = sandbox.run(CHECK_RECORDING);
        assert!(matches!(output.exit_code, 0..=2) && !output.stderr.contains("panicked"), "{output:?}");
    });
}

fn a_truncated_file_is_named_in_the_error() {
    for (name, scenario_name, cause) in [
        ("a.json", "a.json", "EOF while parsing"),
        ("a.p1r", "a.p1r", "the replay is truncated"),
        ("mods/a/LEVELS.DAT", "a.p1r", "invalid DAT archive"),
        ("b.state", "b.json", "the saved state has"),
        ("c.plv", "c.json", "the .plv level is truncated"),
        ("d.bin", "d.json", "invalid level size: expected 2305 bytes"),
    ] {
        let sandbox = create_sample_files();
        let valid_bytes = std::fs::read(sandbox.get_path(name)).unwrap();
        for length in [9, valid_bytes.len() / 2, valid_bytes.len() - 3] {
            sandbox.write(name, &valid_bytes[..length]);
            sandbox
                .run(&format!("check {scenario_name}"))
                .assert_output(2, &format!("{}: {cause}", name.rsplit('/').next().unwrap()));
        }
    }
}

fn invalid_files_do_not_stop_the_check() {
    let sandbox = create_hall_sandbox();
    sandbox.write("a.json", "{");
    sandbox.write("c.p1r", "P1R");
    #[cfg(unix)]
    for (link, target) in [("b.json", "missing"), ("notes", "missing"), ("loop", ".")] {
        std::os::unix::fs::symlink(target, sandbox.get_path(link)).unwrap();
    }
    sandbox.write("d.json", format_hall_scenario("", ".*5"));
    let output = sandbox
        .run("check . --subject window --json")
        .assert_output(2, "a.json: EOF")
        .assert_output(2, "c.p1r: the replay is");
    assert_eq!((output.parse_json()["frames"].as_u64(), output.stderr.contains("b.json")), (Some(5), cfg!(unix)));
}

/// Runs `popdiff` in a process that cannot allocate more than 200 MB.
fn run_with_memory_limit(sandbox: &Sandbox, line: &str) -> CommandOutput {
    let popdiff = sandbox.create_command(line.split_whitespace());
    let mut command = Command::new(which::which("sh").unwrap());
    command.args(["-c", r#"ulimit -d 195000 && exec "$0" "$@""#]).arg(popdiff.get_program()).args(popdiff.get_args());
    run_command(command.current_dir(sandbox.get_path("")).env_clear())
}

fn length_fields_are_validated_before_allocation() {
    let sandbox = create_sample_files();
    let mut file_count = 0;
    for (name, field) in [("a.p1r", ""), ("c.plv", r#""level""#), ("mods/a/LEVELS.DAT", r#""level": 2, "levels""#)] {
        let (valid_bytes, extension) = (std::fs::read(sandbox.get_path(name)).unwrap(), &name[name.len() - 3..]);
        // The lengths are in the header, and after the level or the state.
        for offset in (0..40).chain(valid_bytes.len() - if field.is_empty() { 560 } else { 90 }..valid_bytes.len() - 3)
        {
            let bytes = [&valid_bytes[..offset], &[0xFF, 0xFF, 0xFF, 0x7F], &valid_bytes[offset + 4..]].concat();
            sandbox.write(&format!("many/{file_count}.{extension}"), bytes);
            if !field.is_empty() {
                let scenario = format!(r#"{{{field}: "{file_count}.{extension}", "input": "."}}"#);
                sandbox.write(&format!("many/{file_count}.json"), scenario);
            }
            file_count += 1;
        }
    }
    sandbox.write("many/stars.json", format_hall_scenario("", &"*".repeat(4_000_000)));
    let output = run_with_memory_limit(&sandbox, "check many --subject window");
    for cause in [
        "block length 2147483647 exceeds",
        "frame count 2147483647 exceeds the maximum of 345600",
        "metadata size 2147483647 exceeds",
    ] {
        assert!(output.exit_code == 2 && output.stderr.contains(cause), "{cause}: {}", output.exit_code);
    }
}

fn the_longest_replay_fits_in_200_mb() {
    let sandbox = create_hall_sandbox();
    let scenario = format_hall_scenario(r#""options": {"start_minutes_left": -1},"#, ".*345600");
    sandbox.write("a.json", scenario);
    sandbox.run("convert a.json a.p1r").assert_output(0, "its 345600 frames");
    assert_eq!(run_with_memory_limit(&sandbox, "check a.p1r --subject window --json").parse_json()["frames"], 345_600);
}
