//! A run continues after a divergence, and on a level without the tiles that the subject lacks.

use libtest_mimic::Trial;
use popdiff::check::{Check, Status};
use popdiff::engine::{Engine, EngineError, SubjectKind};
use popdiff::frame::{FieldSet, Frame, Values};
use popdiff::scenario::Scenario;
use popdiff::{Case, Machine};
use serde_json::json;

use super::write_ledger;
use crate::support::{Sandbox, create_trials, get_shared_path, open_engine};

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        history_is_compared_to_last_frame: Program("cc"),
        unlisted_divergence_after_listed_one_fails,
        runs_of_real_play_are_compared_to_last_frame: Shared,
        game_with_saves_resumes_after_divergence,
        missing_tiles_become_floor: Shared + Program("cc"),
    ]
}

const GATE_SCENARIO: &str = "gate-at-seam/bump-after-the-room-changes";

fn history_is_compared_to_last_frame() {
    let sandbox = Sandbox::new();
    sandbox.compile("examples/history/history.c", "history.so", &["-DBUG_GATE_PASS_1"]);
    sandbox.copy_from_repository(&["examples/history/impl_diff.md", "examples/history/history.c"]);
    for subject in ["window --fault forget-at-side-exit", "lib:history.so --ledger examples/history/impl_diff.md"] {
        let report = sandbox.run(&format!("check {GATE_SCENARIO} --json --subject {subject}")).parse_json();
        assert_eq!((&report["status"], &report["frame_outcomes"]), (&json!("failed"), &json!({ "compared": 50 })));
        // The report shows what a player would have seen: the kid passes the gate.
        let visible = report["divergences"].as_array().unwrap().iter().find(|it| it["tick"] == 30).unwrap();
        assert_eq!(visible["values"]["Kid.x"], json!({ "reference": 57, "subject": 66 }));
    }
}

fn unlisted_divergence_after_listed_one_fails() {
    let sandbox = Sandbox::new();
    sandbox.copy_from_repository(&["harness/tests/reports/scenarios/gate.txt"]);
    sandbox
        .write("a.json", r#"{ "level": "harness/tests/reports/scenarios/gate.txt", "start": { "room": 1, "row": 1, "col": 9, "facing": "left" }, "input": ".*10 R*12 .*10 ! .*5" }"#);
    let command = "a.json --subject window --fault forget-at-side-exit";
    write_ledger(&sandbox, &sandbox.run(&format!("entry {command}")).stdout);
    sandbox.run(&format!("check {command} --ledger ledger.md")).assert_output(0, "as D-4 says");
    let report = sandbox.run(&format!("check {command},zero-at-restart --ledger ledger.md --json")).parse_json();
    let divergences = report["divergences"].as_array().unwrap();
    let entries: Vec<_> = divergences.iter().map(|it| (it["tick"].as_u64().unwrap(), it["entry"].as_str())).collect();
    assert_eq!(
        (&report["status"], entries[0], entries.last()),
        (&json!("failed"), (18, Some("D-4")), Some(&(33, None)))
    );
}

fn runs_of_real_play_are_compared_to_last_frame() {
    for (name, tick, entry) in [("level5-speedrun", Some(208), Some("D-2")), ("retreat-off-screen", None, None)] {
        let [scenario, levels] =
            [format!("inputs/{name}.json"), "levels/original".into()].map(|it| get_shared_path(&it));
        let line = format!("check {} --levels {} --subject window --json", scenario.display(), levels.display());
        let report = Sandbox::new().run(&line).parse_json();
        let divergence = &report["divergences"][0];
        assert_eq!(
            [&report["status"], &divergence["tick"], &divergence["entry"]],
            [&json!("passed"), &json!(tick), &json!(entry)]
        );
        assert_eq!(report["frame_outcomes"]["compared"], report["frames_requested"]);
    }
}

/// A whole game with two bugs. Each has a lasting effect, from the frame in which `rem_tick` has a certain value.
struct TwoBugGame {
    engine: Box<dyn Engine>,
    values: Option<Values>,
    has_started: bool,
    errors: [u8; 2],
}

impl Engine for TwoBugGame {
    fn start(&mut self, scenario: &Scenario) -> Result<FieldSet, EngineError> {
        (self.has_started, self.errors) = (false, [0; 2]);
        Ok(self.engine.start(scenario)?.difference(FieldSet::HASHES))
    }

    fn advance(&mut self) -> Result<bool, EngineError> {
        let has_frame = self.engine.advance()?;
        let game = &mut self.values.insert(*self.engine.get_frame().values).game;
        if std::mem::replace(&mut self.has_started, true) {
            self.errors[0] |= u8::from(game.rem_tick == 714);
            self.errors[1] |= u8::from(game.rem_tick == 679);
        }
        (game.Kid.x, game.Kid.y) = (game.Kid.x + self.errors[0], game.Kid.y + self.errors[1]);
        Ok(has_frame)
    }

    fn get_frame(&self) -> Frame<'_> {
        Frame::new(self.values.as_ref().unwrap(), None)
    }
}

fn game_with_saves_resumes_after_divergence() {
    let game =
        TwoBugGame { engine: open_engine(SubjectKind::Port, None), values: None, has_started: false, errors: [0; 2] };
    let mut check = Check::of_engine(Machine::bare(), "mine", Box::new(game)).unwrap();
    let report = check.run(&Case::find_all(&[GATE_SCENARIO.into()])).unwrap();
    let comparison = &report.runs[0].comparison;
    let divergences: Vec<_> = comparison.divergences.iter().map(|it| (it.tick, it.fields.list_names())).collect();
    assert_eq!(divergences, [(5, vec!["Kid.x"]), (40, vec!["Kid.y"])], "{report}");
    assert_eq!((report.status(), comparison.frame_count), (Status::Failed, 50));
}

fn missing_tiles_become_floor() {
    let sandbox = Sandbox::new();
    sandbox.compile("harness/tests/subjects/tagged.c", "tagged.so", &[]);
    let levels = get_shared_path("levels/original");
    let line = format!("check seam --levels {} --subject lib:tagged.so --lacks loose,spikes", levels.display());
    sandbox.run(&line).assert_output(0, "6 agreed").assert_output(0, "seam/long-run-from-8");
    let report = sandbox.run(&format!("{line} --json")).parse_json();
    assert_eq!(report["frame_outcomes"]["compared"], report["frames_requested"]);
    assert!(
        report["runs"].as_array().unwrap().iter().all(|run| run["level_edited"] == true && run["reference"] == "port")
    );
}
