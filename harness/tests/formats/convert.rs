//! Tests of `popdiff convert`.

use std::process::Command;

use popdiff::Machine;
use popdiff::engine::{Engine, Port};
use popdiff::port::collision::Tagged;

use super::{HALL_LEVEL, capture_frames, create_hall_sandbox, format_hall_scenario, parse_hall_level, read_scenario};
use crate::support::{Sandbox, create_trials, get_machine, get_shared_path, list_files, run_command};

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    create_trials![
        a_mod_is_written_only_when_it_is_needed,
        unsupported_conversions_name_their_cause,
        a_replay_converts_to_an_editable_scenario,
        a_level_round_trips_through_every_format,
        no_file_is_replaced_without_force,
        a_replay_and_a_scenario_of_one_name_have_separate_recordings: Sdlpop,
        an_sdlpop_replay_round_trips_byte_for_byte: Shared,
        sdlpop_validate_ends_in_the_same_state_as_the_port: Sdlpop + Program("timeout"),
    ]
}

fn list_relative_paths(sandbox: &Sandbox, directory: &str) -> Vec<String> {
    let to_relative =
        |path: &std::path::PathBuf| path.strip_prefix(sandbox.get_path(directory)).unwrap().display().to_string();
    list_files(&sandbox.get_path(directory)).iter().map(|path| to_relative(path).replace('\\', "/")).collect()
}

fn a_mod_is_written_only_when_it_is_needed() {
    let with_mod = ["a.p1r", "mods/a/LEVELS.DAT", "mods/a/mod.ini"];
    for (options, input, expected) in [
        ("", "R*60", &["a.p1r"][..]),
        (r#""start_hitp": 5, "fix_exit_door": true, "deprecation_number": 1"#, "R*60", &["a.p1r"]),
        ("", "R*30 ! R*30", &with_mod),
        (r#""start_in_blind_mode": true"#, "R*60", &with_mod),
        (r#""chomper_speed": 9"#, "R*60", &with_mod),
        (r#""fix_dead_floating_in_air": true"#, "R*60", &with_mod),
        (r#""fix_wall_bump_triggers_tile_below": true"#, "R*60", &with_mod),
    ] {
        let sandbox = create_hall_sandbox();
        sandbox.write("a.json", format_hall_scenario(&format!(r#""options": {{{options}}},"#), input));
        sandbox.run("convert a.json out/a.p1r").assert_output(0, "to watch its");
        assert_eq!(list_relative_paths(&sandbox, "out"), expected, "{options} {input}");
        let [source, replay] =
            ["a.json", "out/a.p1r"].map(|name| read_scenario(&sandbox.get_path(name), &Machine::bare()).unwrap());
        assert!(source.rules == replay.rules && capture_frames(&source).unwrap() == capture_frames(&replay).unwrap());
    }
}

fn unsupported_conversions_name_their_cause() {
    let sandbox = create_hall_sandbox();
    for (fields, input, message) in [
        (r#""options": {"Skill 3": {"advprob": 1}},"#, ".", "can store `advprob` of [Skill 3]"),
        (r#""options": {"enable_copyprot": true},"#, ".", "a replay cannot reproduce level 15"),
        (r#""options": {"start_minutes_left": 0},"#, ".", "SDLPoP cannot open an empty replay"),
    ] {
        sandbox.write("a.json", format_hall_scenario(fields, input));
        sandbox.run("convert a.json out/a.p1r").assert_output(2, message);
    }
    sandbox.run("convert hall.txt out/a.p1r").assert_output(2, "a level has no keys");
    sandbox.run("convert a.json out/a.mp4").assert_output(2, "extension must be .p1r, .json, .sol, .txt, .bin or .plv");
    assert!(!sandbox.get_path("out").exists());
}

fn a_replay_converts_to_an_editable_scenario() {
    let sandbox = create_hall_sandbox();
    sandbox.write("a.json", format_hall_scenario(r#""options": {"Level 2": {"guard_type": "fat"}},"#, "R*30 ! R*30"));
    sandbox.run("convert a.json a.p1r").assert_output(0, "mod a");
    sandbox.run("convert a.p1r out/b.json").assert_output(0, "b.json");
    assert_eq!(list_relative_paths(&sandbox, "out"), ["b.dat", "b.json", "b.state"]);
    let run_trace = |name| sandbox.run(&format!("trace {name}")).assert_output(0, "tick").stdout;
    assert!(run_trace("out/b.json") == run_trace("a.json"));

    let text = sandbox.read("out/b.json");
    assert!(text.contains(r#""guard_type": "fat""#) && text.contains(r#""input": "R*30 ! R*30""#), "{text}");
    sandbox.write("out/b.json", text.replace("! R*30", "! R*30 L*5"));
    assert_eq!(run_trace("out/b.json").lines().count(), run_trace("a.json").lines().count() + 5);
}

fn a_level_round_trips_through_every_format() {
    let sandbox = Sandbox::new();
    sandbox.write("hall.txt", HALL_LEVEL.replace("level 2", "level 9"));
    sandbox
        .run("convert hall.txt a.bin")
        .assert_output(0, "the file loads as level 2. Name it res2009.bin to keep it level 9");
    for arguments in ["hall.txt a.plv", "a.plv set/res2009.bin", "9 b.txt --levels set", "b.txt b.bin"] {
        sandbox.run(&format!("convert {arguments}")).assert_output(0, "wrote");
    }
    assert!(sandbox.read("b.txt").starts_with("level 9\n\nrooms 1 2\n"));
    assert!(std::fs::read(sandbox.get_path("b.bin")).unwrap() == parse_hall_level().level.as_bytes());
    sandbox.run("convert 8 c.txt --levels set").assert_output(2, "level 8 was not found");
}

fn no_file_is_replaced_without_force() {
    let sandbox = create_hall_sandbox();
    sandbox.write("a.json", format_hall_scenario("", ". ! ."));
    for (output_path, existing_path) in
        [("b.p1r", "b.p1r"), ("c.p1r", "mods/c/mod.ini"), ("d.json", "d.txt"), ("e.txt", "e.txt")]
    {
        sandbox.write(existing_path, "existing");
        let before = list_relative_paths(&sandbox, "");
        sandbox.run(&format!("convert a.json {output_path}")).assert_output(2, "exists. Replace it with --force");
        assert_eq!((sandbox.read(existing_path).as_str(), list_relative_paths(&sandbox, "")), ("existing", before));
        sandbox.run(&format!("convert a.json {output_path} --force")).assert_output(0, "wrote");
        assert_ne!(std::fs::read(sandbox.get_path(existing_path)).unwrap(), b"existing");
    }
    // If the mod's directory cannot be created, the replay is not written either.
    sandbox.write("out/mods", "existing");
    sandbox.run("convert a.json out/a.p1r --force").assert_output(2, "cannot write");
    assert_eq!(list_relative_paths(&sandbox, "out"), ["mods"]);
}

fn a_replay_and_a_scenario_of_one_name_have_separate_recordings() {
    let sandbox = create_hall_sandbox();
    sandbox.write("a.json", format_hall_scenario("", "R*30"));
    sandbox.run_live("record a.json").assert_output(0, "a.csv.gz");
    sandbox.run("convert a.json a.p1r").assert_output(0, "wrote");
    sandbox.run_live("check . --subject port").assert_output(0, "");
    sandbox.run_live("record a.p1r").assert_output(0, "a.p1r.csv.gz");
}

/// Checks that each stored option has SDLPoP's offset and default value.
fn an_sdlpop_replay_round_trips_byte_for_byte() {
    let path = get_shared_path("replays/playthroughs/lvl01_complete.p1r");
    let expected = std::fs::read(&path).unwrap();
    let actual = popdiff::export::convert_to_replay(
        &read_scenario(&path, &get_machine()).unwrap(),
        "a.p1r".as_ref(),
        &get_machine(),
    )
    .unwrap()
    .files
    .0
    .remove(0)
    .1;
    let strip_header = |bytes: &[u8]| bytes[17 + usize::from(bytes[16])..].to_vec();
    let (mut expected, actual) = (strip_header(&expected), strip_header(&actual));
    // SDLPoP's replay has fixes set to true that its master switch disables.
    let switch_offset = 4 + popdiff::port::SavedState::SIZE + 4 + 3 + 4;
    assert_eq!(expected[switch_offset], 0);
    expected[switch_offset..][..6].fill(0);
    expected[switch_offset + 10..][..38].fill(0);
    let differing_offsets: Vec<_> =
        (0..expected.len()).filter(|&offset| actual.get(offset) != expected.get(offset)).collect();
    assert_eq!((differing_offsets, actual.len()), (vec![], expected.len()));
}

fn sdlpop_validate_ends_in_the_same_state_as_the_port() {
    let sandbox = create_hall_sandbox();
    let prince = sandbox.install_sdlpop();
    let with_fixes = r#""options": {"use_fixes_and_enhancements": true, "have_sword_from_level": 1, "start_hitp": 1},"#;
    let scenarios = [
        r#"{"level": 1, "seed": 1, "input": ".*12 ~ .*14 R*25 .*20 ! .*9"}"#.to_owned(),
        format_hall_scenario("", "R*150"),
        format_hall_scenario(r#""options": {"start_in_blind_mode": true},"#, "R*150"),
        format_hall_scenario(with_fixes, "R*20 ! R*100 S*30"),
        format_hall_scenario(r#""options": {"win_level": 2, "win_room": 2},"#, "R*150"),
        format_hall_scenario(r#""options": {"start_minutes_left": 1, "start_ticks_left": 20},"#, ".*50"),
    ];
    for (index, text) in scenarios.iter().enumerate() {
        let scenario = read_scenario(&sandbox.write("a.json", text), &get_machine()).unwrap();
        let convert_output =
            sandbox.run_live(&format!("convert a.json game/{index}.p1r")).assert_output(0, "./prince").stdout;
        let arguments = shlex::split(convert_output.lines().last().unwrap()).unwrap();
        let mut validate = Command::new("timeout");
        validate.arg("60").arg(&prince).arg("validate").args(&arguments[1..]).current_dir(sandbox.get_path("game"));
        validate.env("HOME", sandbox.get_path("home")).env("SDL_VIDEODRIVER", "dummy").env("SDL_AUDIODRIVER", "dummy");
        let validate_output = run_command(&mut validate).assert_output(0, "Play duration matches replay length").stdout;

        let (mut port, mut last_world) = (Port::new(Tagged::default()), None);
        port.start(&scenario).unwrap();
        while port.advance().unwrap() {
            last_world = Some(*port.get_world().unwrap());
        }
        let (world, summary) = (last_world.unwrap(), validate_output.split_once("Replay ended").unwrap().1);
        let kid_state = if world.prince.is_alive() { "alive" } else { "dead" };
        let location =
            format!(" in level {}, room {}.\nKid is {kid_state}.", world.progress.level.0, world.drawn_room.0);
        let time = format!("(rem_min={}, rem_tick={})", world.clock.minutes, world.clock.ticks);
        assert!(
            summary.starts_with(&location) && summary.contains(&time),
            "{text}: expected {location} {time}, got{summary}"
        );
    }
}
