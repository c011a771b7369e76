//! The text report for subjects that provide few fields or arbitrary values.

use libtest_mimic::Trial;
use popdiff::check::{Check, Report, RunInput};
use popdiff::engine::{Engine, EngineError, SubjectKind};
use popdiff::frame::{Field, FieldSet, Frame, Values};
use popdiff::report::DivergenceText;
use popdiff::scenario::Scenario;
use popdiff::{Case, Machine};
use sha2::{Digest, Sha256};

use super::assert_contains_words;
use crate::support::{create_trials, get_repository_root};

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        diagram_shows_only_provided_fields,
        diagram_shows_differing_row_of_tagged_history,
        report_of_arbitrary_values_fits_in_40_lines
    ]
}

/// Wraps `engine`. It provides only `fields` and no level, and applies `mutate` to each frame.
struct MutatingEngine {
    engine: Box<dyn Engine>,
    fields: FieldSet,
    mutate: Box<dyn Fn(&mut Values)>,
    values: Option<Values>,
}

impl Engine for MutatingEngine {
    fn start(&mut self, scenario: &Scenario) -> Result<FieldSet, EngineError> {
        Ok(self.engine.start(scenario)?.intersection(self.fields))
    }

    fn advance(&mut self) -> Result<bool, EngineError> {
        let has_frame = self.engine.advance()?;
        (self.mutate)(self.values.insert(*self.engine.get_frame().values));
        Ok(has_frame)
    }

    fn get_frame(&self) -> Frame<'_> {
        Frame::new(self.values.as_ref().unwrap(), None)
    }
}

/// Compares a [`MutatingEngine`] around `subject` with the port, on `run-at-gate.json`.
fn check_mutated_subject(subject: SubjectKind, fields: FieldSet, mutate: impl Fn(&mut Values) + 'static) -> Report {
    let (machine, case) = (
        Machine::bare(),
        Case::from_path(&get_repository_root().join("harness/tests/reports/scenarios/run-at-gate.json")),
    );
    let fields = fields.difference(FieldSet::HASHES);
    let scenario = Scenario::read(&case.source, &machine).unwrap();
    let engine = MutatingEngine {
        engine: crate::support::open_engine(subject, None),
        fields,
        mutate: Box::new(mutate),
        values: None,
    };
    let mut check = Check::of_engine(machine, "mine", Box::new(engine)).unwrap();
    if subject == SubjectKind::Window {
        check.runner.subjects[0].spec.id = subject.into();
    }
    let mut report = check.start_generated_runs().unwrap();
    report.runs = check.run_scenario(RunInput { case: Some(&case), ..RunInput::new(&scenario) });
    report
}

fn diagram_shows_only_provided_fields() {
    let shift_x_on_bump = |values: &mut Values| values.game.Kid.x += 20 * values.game.bumped;
    let text = check_mutated_subject(
        SubjectKind::Port,
        [Field::from_static_name("Kid.x"), Field::from_static_name("Kid.curr_row")].into_iter().collect(),
        shift_x_on_bump,
    )
    .to_string();
    assert_contains_words(&text, "port rust:mine Kid.x 53 73");
    assert_contains_words(&text, "R |: S ####");
    assert!(text.contains("port previous") && !text.contains("mine previous"), "{text}");
    assert_contains_words(&text, "cause rust:mine has a wrong Kid.x after a side exit.");

    let report =
        check_mutated_subject(SubjectKind::Port, [Field::from_static_name("bumped")].into_iter().collect(), |values| {
            values.game.bumped = 0
        });
    let text = DivergenceText { report: &report, run: &report.runs[0] }.to_string();
    assert_contains_words(&text, "bumped 1 yes 0 no");
    assert_contains_words(&text, "R port, rust:mine is not shown;");
    assert_contains_words(&text, "R |: ####");
}

fn diagram_shows_differing_row_of_tagged_history() {
    let text = check_mutated_subject(SubjectKind::Port, FieldSet::ALL, |values| {
        values.game.below_row_coll_flags[0] ^= 0x0F * values.game.bumped
    })
    .to_string();
    assert_contains_words(&text, "The below flags differ in column 0, left edge: port has f0, and rust:mine has ff.");
    assert!(text.contains("mine below") && !text.contains("mine above"), "{text}");
}

fn report_of_arbitrary_values_fits_in_40_lines() {
    for (seed, subject) in (0..200u8).zip(popdiff::subject::SubjectSpec::DEFAULT_KINDS.into_iter().cycle()) {
        let report = check_mutated_subject(subject, FieldSet::ALL, move |values| {
            if values.game.bumped != 0 {
                let random_bytes = (0..).flat_map(|block| Sha256::digest([seed, block]));
                let bytes = bytemuck::bytes_of_mut(values).iter_mut().zip(random_bytes);
                // Overwrite between one byte in 13 and every byte.
                bytes.step_by(1 + usize::from(seed % 13)).for_each(|(byte, random_byte)| *byte = random_byte);
            }
        });
        let text = DivergenceText { report: &report, run: &report.runs[0] }.to_string();
        assert!(text.contains("until tick 17") && text.lines().count() <= 40, "seed {seed}:\n{text}");
    }
}
