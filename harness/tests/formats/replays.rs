//! Replays as real play produces them.

use popdiff::Machine;
use popdiff::port::{Keys, Rules};

use super::{capture_frames, create_hall_sandbox, format_hall_scenario, read_scenario};
use crate::support::{Sandbox, create_trials, get_shared_path, run_command};

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    create_trials![
        a_replay_continues_after_the_death_timeout,
        a_replay_that_restarts_in_time_keeps_the_original_rules,
        sdlpop_plays_and_records_a_late_restart: Sdlpop,
        start_level_minus_one_is_the_level_of_the_saved_state,
        a_replay_without_frames_is_rejected,
        shared_replays_of_real_play_run_to_their_last_key: Sdlpop + Shared,
        the_original_levels_do_not_replace_a_missing_mod: Shared,
    ]
}

/// A level in which the kid starts in a fatal fall.
const SHAFT: &str = "rooms 1\n#.########\n#.########\n#.########\nrooms 2\n#.########\n#_########\n##########\n\
    start 1/0/1 right";

/// Returns the offset of the start level in a replay of `frame_count` frames. The seed, the frame
/// count and the moves follow it.
fn get_start_level_offset(replay: &[u8], frame_count: usize) -> usize {
    replay.len() - frame_count - 10
}

/// Writes `a.p1r`, in which the kid dies and the level restarts after `wait_count` frames. Returns
/// the frame count. The moves are patched in, as `convert` omits those after the end of the game.
fn write_restart_replay(sandbox: &Sandbox, level_number: u16, wait_count: usize) -> usize {
    sandbox.write("shaft.txt", format!("level {level_number}\n{SHAFT}"));
    sandbox.write("source.json", r#"{"level": "shaft.txt", "input": ". !"}"#);
    sandbox.run("convert source.json a.p1r --force").assert_output(0, "mod a");
    let mut replay = std::fs::read(sandbox.get_path("a.p1r")).unwrap();
    let moves = [vec![0; wait_count], vec![Keys::RESTART.to_byte()], vec![0; 9]].concat();
    replay.truncate(replay.len() - 2 - 4);
    sandbox.write("a.p1r", [&replay[..], &(moves.len() as u32).to_le_bytes(), &moves].concat());
    moves.len()
}

fn a_replay_continues_after_the_death_timeout() {
    let sandbox = Sandbox::new();
    let read_frames =
        |name| capture_frames(&read_scenario(&sandbox.get_path(name), &Machine::bare()).unwrap()).unwrap();
    // The demo level has a shorter timeout.
    for (level_number, wait_count) in [(2, 360), (0, 100)] {
        let frame_count = write_restart_replay(&sandbox, level_number, wait_count);
        let expected = read_frames("a.p1r");
        assert_eq!(expected.len(), frame_count + 1);

        sandbox.run("convert a.p1r b.json --force").assert_output(0, "b.json");
        sandbox.run("convert b.json c.p1r --force").assert_output(0, &format!("its {frame_count} frames"));
        assert!(read_frames("b.json") == expected && read_frames("c.p1r") == expected);

        // A scenario without the option ends at the timeout, and is the same run until then.
        sandbox.write("b.json", sandbox.read("b.json").replace("timeout\": true", "timeout\": false"));
        let timed_out = read_frames("b.json");
        assert!(timed_out.len() < wait_count && expected.starts_with(&timed_out));
    }
}

/// The rules are part of a recording's hash, and decide whether a subject needs the feature `options`.
fn a_replay_that_restarts_in_time_keeps_the_original_rules() {
    let sandbox = Sandbox::new();
    write_restart_replay(&sandbox, 2, 200);
    assert_eq!(*read_scenario(&sandbox.get_path("a.p1r"), &Machine::bare()).unwrap().rules, Rules::ORIGINAL);
}

fn sdlpop_plays_and_records_a_late_restart() {
    for (level_number, wait_count) in [(2, 360), (0, 100)] {
        let sandbox = Sandbox::new();
        let frame_count = write_restart_replay(&sandbox, level_number, wait_count);
        for mode in ["fast", "full"] {
            let output = sandbox.run_live(&format!("check a.p1r --subject port --json --mode {mode}"));
            assert_eq!(output.assert_output(0, "").parse_json()["frames"], frame_count);
        }
        sandbox.run_live("record a.p1r").assert_output(0, "a.csv.gz");
        assert_eq!(
            sandbox.run("check a.p1r --subject port --json").assert_output(0, "").parse_json()["frames"],
            frame_count
        );
    }
}

fn start_level_minus_one_is_the_level_of_the_saved_state() {
    let sandbox = Sandbox::new();
    let frame_count = write_restart_replay(&sandbox, 7, 30);
    let mut replay = std::fs::read(sandbox.get_path("a.p1r")).unwrap();
    let mut read_with_start_level = |number: i16| {
        let offset = get_start_level_offset(&replay, frame_count);
        replay[offset..][..2].copy_from_slice(&number.to_le_bytes());
        read_scenario(&sandbox.write("a.p1r", &replay), &Machine::bare())
    };
    let (expected, actual) = (read_with_start_level(7).unwrap(), read_with_start_level(-1).unwrap());
    assert!(actual.level.0 == 7 && capture_frames(&actual).unwrap() == capture_frames(&expected).unwrap());
    for number in [-2, 16] {
        assert!(read_with_start_level(number).unwrap_err().contains(&format!("the start level is {number}")));
    }
}

fn a_replay_without_frames_is_rejected() {
    let sandbox = create_hall_sandbox();
    sandbox.write("a.json", format_hall_scenario("", "."));
    sandbox.run("convert a.json a.p1r").assert_output(0, "wrote");
    sandbox.run("check a.p1r --subject window").assert_output(0, "");
    let replay = std::fs::read(sandbox.get_path("a.p1r")).unwrap();
    sandbox.write("a.p1r", [&replay[..replay.len() - 1 - 4], &[0; 4]].concat());
    sandbox.run("check a.p1r --subject window").assert_output(2, "a.p1r: invalid replay: the frame count is 0");
}

fn shared_replays_of_real_play_run_to_their_last_key() {
    for (name, frame_count) in [("late-restart", 418), ("die-and-wait", 358)] {
        let line = format!("check {} --subject port --json", get_shared_path(&format!("inputs/{name}.p1r")).display());
        assert_eq!(Sandbox::new().run_live(&line).assert_output(0, "").parse_json()["frames"], frame_count);
    }
}

fn the_original_levels_do_not_replace_a_missing_mod() {
    let (sandbox, original) = (create_hall_sandbox(), get_shared_path("levels/original"));
    let next_level = r#""options": {"Level 2": {"seamless_exit": 2}},"#;
    let with_mod_option = r#""options": {"base_speed": 4},"#;
    for (fields, input, loaded_level) in
        [("", ". ! .", Some(2)), (next_level, "R*60", Some(3)), (with_mod_option, "R*9", None)]
    {
        sandbox.write("a.json", format_hall_scenario(fields, input));
        sandbox.run("convert a.json tower.p1r --force").assert_output(0, "mod tower");
        let line = ["check", "tower.p1r", "--subject", "window"];
        let run_with_original_levels = || {
            [
                run_command(sandbox.create_command(line).env("POPDIFF_LEVELS", &original)),
                run_command(sandbox.create_command(line).arg("--levels").arg(&original)),
            ]
        };
        run_with_original_levels().into_iter().for_each(|output| _ = output.assert_output(0, ""));
        std::fs::remove_dir_all(sandbox.get_path("mods")).unwrap();
        for output in run_with_original_levels() {
            match loaded_level {
                Some(number) => {
                    output.assert_output(2, &format!(r#"level {number} of the mod "tower", which was not found"#))
                }
                None => output.assert_output(0, ""),
            };
        }
    }
}
