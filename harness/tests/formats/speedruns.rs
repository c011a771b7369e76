//! The speedrun files `.sol`, `.state` and `.test`, and the seed of a saved state.

use popdiff::Machine;
use popdiff::port::{Keys, Rules};
use popdiff::scenario::key_script::format_keys;
use popdiff::scenario::{Scenario, Simulation};
use serde_json::{Value, json};

use super::{HALL_LEVEL, create_hall_sandbox, format_hall_scenario, read_scenario};
use crate::support::{Sandbox, create_trials};

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    create_trials![
        keys_round_trip_through_a_sol_file,
        a_saved_seed_continues_the_random_numbers,
        a_test_file_sets_the_seed_and_the_skills,
        the_intro_countdown_ends_the_first_crouch,
        feather_fall_ends_after_225_frames,
        invalid_speedruns_are_rejected,
        a_speedrun_agrees_with_sdlpop: Sdlpop,
    ]
}

fn parse_scenario(sandbox: &Sandbox, name: &str, text: impl ToString) -> Scenario {
    read_scenario(&sandbox.write(name, text.to_string()), &Machine::bare()).unwrap()
}

fn list_seeds(scenario: &Scenario) -> Vec<u32> {
    let mut simulation = Simulation::new(scenario);
    std::iter::from_fn(|| simulation.next_frame().map(|(_, game)| game.world.random.0)).collect()
}

/// Writes the state of `scenario` at `tick` as `QUICKSAVE.SAV`, and as `run.state` with `intro_frame_count`.
fn write_states(sandbox: &Sandbox, scenario: &Scenario, tick: u32, intro_frame_count: u8) {
    let saved = Simulation::new(scenario).advance_to(tick).unwrap().save().unwrap();
    sandbox.write("QUICKSAVE.SAV", [b"V1.16b4 \0", saved.as_bytes()].concat());
    let mut file = [b"........\0", &saved.as_bytes()[..2695], &[2, 0, 0, 0, 0, 0, 0, 0, 0, 10]].concat();
    file[9 + 2666] = intro_frame_count;
    sandbox.write("run.state", file);
}

/// Writes `run.state` and `run.sol` for the hall, and returns the seed of each tick from that state on.
fn write_hall_speedrun(sandbox: &Sandbox) -> Vec<u32> {
    let scenario = parse_scenario(sandbox, "whole.json", format_hall_scenario("", ".*10 R*60"));
    write_states(sandbox, &scenario, 10, 0);
    sandbox.write("run.sol", "|.|.R...|\n".repeat(60));
    list_seeds(&scenario).split_off(10)
}

fn create_manifest(version: &str, seed: Option<u32>) -> Value {
    json!({
        "SDLPoP Configuration": { "SDLPoP Root Path": "../data", "Levels File Path": "", "Game Version": version },
        "Override RNG Enabled": seed.is_some(),
        "Override RNG Value": seed.unwrap_or(0),
        "Initial State File": "run.state",
        "Sequence File": "run.sol",
    })
}

fn keys_round_trip_through_a_sol_file() {
    let sandbox = create_hall_sandbox();
    sandbox.write("a.json", format_hall_scenario("", ". LUS RD !"));
    sandbox.run("convert a.json a.sol").assert_output(0, "wrote a.sol");
    assert_eq!(sandbox.read("a.sol"), "|.|.....|\n|.|L.U.S|\n|.|.R.D.|\n|r|.....|\n");
    sandbox.write("a.sol", sandbox.read("a.sol").replace('\n', "\r\n") + "|.|LRUD.| |.|....s|");
    let scenario = parse_scenario(&sandbox, "b.json", json!({ "level": "hall.txt", "input_file": "a.sol" }));
    assert_eq!(format_keys(&scenario.keys), ". LUS RD ! LU S");
}

fn a_saved_seed_continues_the_random_numbers() {
    let sandbox = create_hall_sandbox();
    let expected = write_hall_speedrun(&sandbox);
    for state in ["QUICKSAVE.SAV", "run.state"] {
        let list_seeds_for = |seed: Value| {
            let file = json!({ "state": state, "seed": seed, "input_file": "run.sol" });
            list_seeds(&parse_scenario(&sandbox, "a.json", file))
        };
        assert_eq!(list_seeds_for("saved".into()), expected, "{state}");
        assert_eq!(list_seeds_for(5.into())[..2], [expected[0], 5], "{state}");
        assert_eq!(list_seeds_for(Value::Null)[..2], [expected[0], 0], "{state}");
    }
    sandbox.write("a.json", r#"{"level": "hall.txt", "seed": "saved", "input": "."}"#);
    sandbox.run("trace a.json").assert_output(2, "the scenario has no `state`");
}

fn a_test_file_sets_the_seed_and_the_skills() {
    let sandbox = create_hall_sandbox();
    let expected = write_hall_speedrun(&sandbox);
    let scenario = parse_scenario(&sandbox, "run.test", create_manifest("1.0", None));
    assert_eq!((list_seeds(&scenario), *scenario.rules), (expected, Rules::ORIGINAL));

    let scenario = parse_scenario(&sandbox, "run.test", create_manifest("1.4", Some(5)));
    // Each of the two torches generates one number before the keys are read.
    let advance_seed = |seed: u32| seed.wrapping_mul(214_013).wrapping_add(2_531_011);
    assert_eq!(list_seeds(&scenario)[..2], [5, advance_seed(advance_seed(5))]);
    let skill = scenario.rules.skills[2];
    assert_eq!((skill.strikeprob, skill.blockprob, skill.refractimer), (75, 150, 20));
}

fn the_intro_countdown_ends_the_first_crouch() {
    let sandbox = create_hall_sandbox();
    sandbox.write("hall.txt", HALL_LEVEL.replace("level 2", "level 1").replace("start 1/1/1", "start 1/0/1"));
    let count_crouched_frames = |intro_frame_count, first_frame: &str| {
        let scenario = parse_scenario(&sandbox, "a.json", format_hall_scenario("", "."));
        write_states(&sandbox, &scenario, 0, intro_frame_count);
        sandbox.write("run.sol", first_frame.to_owned() + &"\n|.|.....|".repeat(80));
        let file = json!({ "level": "hall.txt", "state": "run.state", "input_file": "run.sol" });
        let mut simulation = Simulation::new(&parse_scenario(&sandbox, "a.json", file));
        let frame_ids = std::iter::from_fn(|| simulation.next_frame().map(|(_, game)| game.world.prince.frame.0));
        frame_ids.filter(|&frame_id| frame_id == 109).count()
    };
    let base_count = count_crouched_frames(0, "|.|.....|");
    assert_eq!(count_crouched_frames(1, "|.|.....|"), base_count + 1);
    assert_eq!(count_crouched_frames(33, "|.|.....|"), base_count + 33);
    assert_eq!(count_crouched_frames(33, "|r|.....|"), base_count + 4);
}

fn feather_fall_ends_after_225_frames() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "rooms 1\n..........\n__!_______\n##########\nstart 1/1/1 right\npotion 1/1/2 feather");
    sandbox.write("run.sol", "|.|.....|\n".repeat(10) + &"|.|....S|\n".repeat(300));
    let scenario = parse_scenario(&sandbox, "a.json", json!({ "level": "a.txt", "input_file": "run.sol" }));
    let mut simulation = Simulation::new(&scenario);
    let timers = std::iter::from_fn(|| simulation.next_frame().map(|(_, game)| game.world.feather_fall_timer));
    assert_eq!(timers.filter(|&timer| timer != 0).count(), 225);
    assert_eq!(scenario.keys.iter().filter(|keys| keys.contains(Keys::MUSIC_ENDED)).count(), 1);
}

fn invalid_speedruns_are_rejected() {
    let sandbox = create_hall_sandbox();
    write_hall_speedrun(&sandbox);
    sandbox.write("run.test", create_manifest("1.3", None).to_string());
    sandbox.run("trace run.test").assert_output(2, r#"`Game Version` is "1.3", expected "1.0" or "1.4""#);
    sandbox.run("trace run.sol").assert_output(2, "a .sol has only keys");
    sandbox.write("run.test", create_manifest("1.4", None).to_string());
    for frame in ["|.|R....|", "|.|.....", "|.|.....|.", "|.|é...|"] {
        sandbox.write("run.sol", format!("|.|.....|\n{frame}"));
        sandbox.run("trace run.test").assert_output(2, &format!("run.sol: line 2 has `{frame}`"));
    }
    sandbox.write("run.sol", "|.|.....|\n".repeat(345_601));
    sandbox.run("trace run.test").assert_output(2, "exceeds the maximum of 345600 frames");
    sandbox.write("run.state", [0; 2713]);
    sandbox.run("trace run.test").assert_output(2, "run.state: the state has 2713 bytes");
}

fn a_speedrun_agrees_with_sdlpop() {
    let sandbox = create_hall_sandbox();
    write_hall_speedrun(&sandbox);
    sandbox.write("runs/a.test", create_manifest("1.4", Some(5)).to_string().replace("run.s", "../run.s"));
    let report = sandbox.run_live("check runs --subject port --json").assert_output(0, "live").parse_json();
    assert_eq!(report["frames"], 60);
}
