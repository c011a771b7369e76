//! `verify` and `search`.

use std::collections::BTreeMap;

use libtest_mimic::Trial;
use popdiff::ledger::Condition;
use popdiff::scenario::{Scenario, Simulation};
use popdiff::search::{ALL_KEYS, Goal, Limit, Limits};
use popdiff::{Case, Machine};
use popdiff_port::Game;
use serde_json::json;

use crate::support::{Sandbox, create_trials};

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        small_seam_closes,
        counterexample_is_reproduced_by_check,
        limit_is_inconclusive_for_any_thread_count,
        search_equals_enumeration,
        search_reports_each_status,
        search_finds_effect_of_option,
        invalid_arguments_are_errors,
    ]
}

/// Creates `level.txt`, with two rooms and a closed gate at their seam, and `start.json` with no keys.
fn create_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "level.txt",
        "rooms 1 2\n########## ##########\n#######__| __########\n########## ##########\n\nstart 1/1/8 right\n",
    );
    sandbox.write("start.json", r#"{ "level": "level.txt", "input": "" }"#);
    sandbox
}

fn small_seam_closes() {
    let report = create_sandbox().run("verify level.txt --radius 1 --json").parse_json();
    assert_eq!(
        [&report["status"], &report["complete"], &report["divergences"]],
        [&json!("passed"), &json!(true), &json!([])]
    );
    let state_count = report["state_count"].as_u64().unwrap();
    assert!(state_count > 10_000 && report["transition_count"] == 18 * state_count, "{report}");
}

fn counterexample_is_reproduced_by_check() {
    for fault in ["forget-at-side-exit", "edge-off-by-one"] {
        let sandbox = create_sandbox();
        sandbox
            .run(&format!("verify level.txt --radius 1 --max-depth 20 --fault {fault}"))
            .assert_output(1, "seam 1,2: FAILED");
        sandbox.run(&format!("check findings --subject window --fault {fault}")).assert_output(1, "differs at tick");
        sandbox.run("check findings --subject window").assert_output(0, "agreed");
    }
}

fn limit_is_inconclusive_for_any_thread_count() {
    let sandbox = create_sandbox();
    for limit in ["--max-states 50000", "--memory 2MB", "--max-depth 5"] {
        let [first, second] = [1, 3].map(|jobs| {
            sandbox
                .run(&format!("verify level.txt --jobs {jobs} {limit}"))
                .assert_output(3, "INCONCLUSIVE: 0 of 1")
                .stdout
        });
        assert!(first == second || limit.contains("memory"), "{first}{second}");
    }
    sandbox.run("verify level.txt --max-depth 2 --junit junit.xml").assert_output(3, "inconclusive");
    assert!(sandbox.read("junit.xml").contains("<error"));
}

/// Records the smallest depth of each frame id and x that `depth` more frames can reach.
fn enumerate_frames(
    game: &Game,
    scenario: &Scenario,
    depth: usize,
    max_depth: usize,
    depths: &mut BTreeMap<(u8, u8), usize>,
) {
    for &keys in ALL_KEYS.iter() {
        let mut next = *game;
        next.step(keys, scenario).unwrap();
        let known_depth = depths.entry((next.world.prince.frame.0, next.world.prince.x)).or_insert(depth);
        *known_depth = depth.min(*known_depth);
        if depth < max_depth {
            enumerate_frames(&next, scenario, depth + 1, max_depth, depths);
        }
    }
}

fn search_equals_enumeration() {
    const MAX_DEPTH: usize = 4;
    let case = Case::find_built_in("gate-at-seam/bump-after-the-room-changes".as_ref()).unwrap();
    let scenario = Scenario::read(&case.source, &Machine::bare()).unwrap();
    let limits = Limits { max_depth: Some(MAX_DEPTH as u32), thread_count: 1, ..Limits::default() };
    for start in [5, 10, 20, 28].map(|frame_count| scenario.truncate(frame_count)) {
        let (game, mut depths) =
            (*Simulation::new(&start).advance_to(start.keys.len() as u32).unwrap(), BTreeMap::new());
        enumerate_frames(&game, &start, 1, MAX_DEPTH, &mut depths);
        depths.insert((game.world.prince.frame.0, game.world.prince.x), 0);
        let search_keys = |conditions: Vec<String>| {
            let final_conditions = conditions.iter().map(|text| Condition::parse_for_frame(text).unwrap()).collect();
            Goal { final_conditions, ..Goal::default() }.search_keys(&start, &limits, &|_, _| {}).unwrap()
        };
        for ((frame, x), depth) in &depths {
            let found = search_keys(vec![format!("Kid.frame == {frame}"), format!("Kid.x == {x}")]).scenario.unwrap();
            assert_eq!(found.keys.len(), start.keys.len() + depth, "frame {frame}, x {x}");
        }
        let other =
            search_keys(depths.keys().map(|(frame, x)| format!("Kid.frame != {frame} or Kid.x != {x}")).collect());
        assert!(other.scenario.is_none() && other.statistics.limit == Some(Limit::Depth));
    }
}

fn search_reports_each_status() {
    let sandbox = create_sandbox();
    sandbox.run("search start.json --until bumped==1 --out found.json").assert_output(0, "the shortest");
    sandbox.run("trace found.json --format text").assert_output(0, "bump:");
    sandbox.run("search start.json --until bumped==1 --out found.json").assert_output(2, "exists");
    sandbox
        .run("search start.json --until bumped==1 --beam 3 --out beam.json")
        .assert_output(0, "may not be the shortest");
    let impossible =
        "search start.json --until Kid.curr_row==0 --while Kid.action!=1 --while Kid.frame<60 --out none.json";
    sandbox.run(impossible).assert_output(1, "no keys reach the goal");
    sandbox.run(&format!("{impossible} --max-depth 2")).assert_output(3, "--max-depth ended the search at depth 2");
    assert!(!sandbox.get_path("none.json").exists());
}

fn search_finds_effect_of_option() {
    let sandbox = create_sandbox();
    sandbox.run("search start.json --differs-with start_hitp=5 --out found.json").assert_output(0, "found 1 frame,");
    sandbox
        .run("search start.json --differs-with start_hitp=3 --out same.json")
        .assert_output(2, "has that value already");
}

fn invalid_arguments_are_errors() {
    let sandbox = create_sandbox();
    sandbox.run("verify level.txt --seam 1,3").assert_output(2, "Its seams are: 1,2");
    sandbox.run("verify level.txt --subject window --subject window --shard 2/2").assert_output(2, "selects no seam");
    sandbox.run("verify --level 1").assert_output(2, "no level set");
    sandbox.run("search start.json --until Kid.rom==1 --out a.json").assert_output(2, "Kid.room");
    sandbox.run("search start.json --until ctrl1_up==1 --out a.json").assert_output(2, "cannot use ctrl1_up");
    sandbox.run("check start.json").assert_output(2, "0 frames");
}
