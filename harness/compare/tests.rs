//! The comparison must detect a change to any field, in every representation of the two sides.

use std::assert_matches;

use anyhow::anyhow;
use popdiff_port::collision::{ColumnRange, Tagged, Window};
use popdiff_port::{DirtyChunks, Keys, Level, RoomId, Side, Undefined};
use sdlpop_sys::layouts::Character;

use super::*;
use crate::engine::{Engine, EngineError, Port};
use crate::frame::collision::{get_scanned_columns, has_exited_room};
use crate::frame::{Field, FieldGroup, FieldSet, Frame, LevelChange, LevelHashes, Values};
use crate::scenario::{MissingLevel, Scenario};
use crate::{Case, Machine};

/// An engine that replays captured frames, which a test can edit.
#[derive(Clone)]
pub(crate) struct RecordedEngine {
    pub fields: FieldSet,
    pub frames: Vec<(Values, [u8; Level::SIZE], Vec<LevelChange>)>,
    /// Whether a frame has level hashes instead of level bytes, as a recording does.
    pub has_level_hashes: bool,
    /// The tick at which `advance` fails, and a constructor of the error.
    pub failure: Option<(usize, fn() -> EngineError)>,
    next_index: usize,
}

impl RecordedEngine {
    pub fn from_engine(scenario: &Scenario, engine: &mut dyn Engine) -> Self {
        let (fields, mut frames) = (engine.start(scenario).unwrap(), Vec::<(_, _, _)>::new());
        while engine.advance().unwrap() {
            let (frame, level) = (engine.get_frame(), *engine.get_frame().level.unwrap());
            let changes =
                frames.last().map_or(Vec::new(), |(_, old, _)| LevelChange::iter_differences(old, &level).collect());
            frames.push((*frame.values, level, changes));
        }
        Self { fields, frames, has_level_hashes: false, failure: None, next_index: 0 }
    }

    fn with_level_hashes(mut self) -> Self {
        self.frames.iter_mut().for_each(|(values, level, _)| values.level = LevelHashes::from_level(level));
        Self { has_level_hashes: true, ..self }
    }

    pub fn with_edited_frame(mut self, tick: usize, change: impl FnOnce(&mut Values)) -> Self {
        change(&mut self.frames[tick].0);
        self
    }

    fn with_flipped_level_byte(mut self, tick: usize, offset: usize) -> Self {
        self.frames[tick].1[offset] ^= 1;
        self
    }
}

impl Engine for RecordedEngine {
    fn start(&mut self, _: &Scenario) -> Result<FieldSet, EngineError> {
        self.next_index = 0;
        if self.fields.is_empty() && self.failure.is_some() {
            return Err(EngineError::Failed(anyhow!("cannot start")));
        }
        Ok(self.fields)
    }

    fn advance(&mut self) -> Result<bool, EngineError> {
        if let Some((_, error)) = self.failure.filter(|&(tick, _)| tick == self.next_index) {
            return Err(error());
        }
        self.next_index += 1;
        Ok(self.next_index <= self.frames.len())
    }

    fn get_frame(&self) -> Frame<'_> {
        let (values, level, changes) = &self.frames[self.next_index - 1];
        let before =
            self.next_index.checked_sub(2).map(|index| &self.frames[index].1).filter(|_| !self.has_level_hashes);
        let dirty_chunks = before.map_or(DirtyChunks::ALL, |before| find_dirty_chunks(before, level));
        Frame { level_changes: changes, dirty_chunks, ..Frame::new(values, (!self.has_level_hashes).then_some(level)) }
    }
}

/// Returns the chunks in which `old` and `new` differ.
fn find_dirty_chunks(old: &[u8; Level::SIZE], new: &[u8; Level::SIZE]) -> DirtyChunks {
    let offsets = LevelChange::iter_differences(old, new).map(|change| usize::from(change.offset));
    offsets.map(|offset| DirtyChunks::from_byte_range(offset..offset + 1)).fold(DirtyChunks::NONE, DirtyChunks::union)
}

pub(crate) fn read_built_in_scenario(name: &str) -> Scenario {
    Scenario::read(&Case::find_built_in(name.as_ref()).unwrap().source, &Machine::bare()).unwrap()
}

/// A scenario with the captured frames of `port` and `window`.
pub(crate) struct Fixture {
    pub scenario: Scenario,
    pub port: RecordedEngine,
    pub window: RecordedEngine,
}

impl Fixture {
    pub fn from_name(name: &str) -> Self {
        let scenario = read_built_in_scenario(name);
        let port = RecordedEngine::from_engine(&scenario, &mut Port::new(Tagged::default()));
        Self { window: RecordedEngine::from_engine(&scenario, &mut Port::new(Window::default())), port, scenario }
    }

    /// The kid runs right toward a gate at the seam, exits the room, and bumps one tick later.
    fn from_seam_scenario() -> Self {
        Self::from_name("gate-at-seam/bump-after-the-room-changes")
    }

    fn find_exit_tick(&self) -> usize {
        self.port
            .frames
            .iter()
            .position(|(values, ..)| values.game.Kid.room != self.port.frames[0].0.game.Kid.room)
            .unwrap()
    }

    pub fn compare(&self, mut reference: RecordedEngine, mut subject: RecordedEngine) -> Comparison {
        // Many tests truncate both sides, and the scenario must end with them.
        let scenario = self.scenario.truncate(reference.frames.len().max(subject.frames.len()).saturating_sub(1));
        compare_engines(
            &scenario,
            &mut reference,
            &mut [SubjectInput { use_mapping: true, ..SubjectInput::new(&mut subject) }],
        )
        .remove(0)
    }

    /// Returns the tick and the fields of the first difference from `port`.
    fn compare_with_port(&self, subject: RecordedEngine) -> Option<(usize, Vec<&'static str>)> {
        get_difference(self.compare(self.port.clone(), subject))
    }
}

fn get_difference(comparison: Comparison) -> Option<(usize, Vec<&'static str>)> {
    match (comparison.outcome, &comparison.divergences[..]) {
        (Outcome::Completed, []) => None,
        (Outcome::Diverged, [divergence, ..]) => {
            assert_eq!(divergence.tick, comparison.tick);
            Some((divergence.tick as usize, divergence.fields.list_names()))
        }
        other => panic!("{other:?}"),
    }
}

fn flip_bit(field: Field, byte: usize) -> impl FnOnce(&mut Values) {
    move |values| bytemuck::bytes_of_mut(values)[field.get_byte_range()][byte] ^= 1
}

#[test]
fn equal_runs_agree_in_every_frame() {
    let fixture = Fixture::from_seam_scenario();
    for (subject, is_mapped) in [(&fixture.port, false), (&fixture.window, true)] {
        let comparison = fixture.compare(fixture.port.clone(), subject.clone());
        let frame_count = fixture.scenario.keys.len() as u32;
        assert_matches!(comparison.outcome, Outcome::Completed);
        assert_eq!(
            (comparison.frame_count, comparison.tick, comparison.is_mapped, comparison.fields),
            (frame_count, frame_count, is_mapped, FieldSet::SDLPOP)
        );
    }
}

#[test]
fn every_byte_of_every_field_is_compared() {
    let fixture = Fixture::from_seam_scenario();
    let truncate = |engine: &RecordedEngine| RecordedEngine { frames: engine.frames[..3].to_vec(), ..engine.clone() };
    for field in FieldSet::SDLPOP.iter().filter(|field| !field.get_name().ends_with("_hash")) {
        for (byte, tick) in [(0, 0), (field.get_byte_range().len() - 1, 2)] {
            let sides = [Some(&fixture.port), (field.get_group() != FieldGroup::Tagged).then_some(&fixture.window)];
            for subject in sides.into_iter().flatten() {
                let comparison = fixture
                    .compare(truncate(&fixture.port), truncate(subject).with_edited_frame(tick, flip_bit(field, byte)));
                assert_eq!(get_difference(comparison), Some((tick, vec![field.get_name()])));
            }
        }
    }
}

#[test]
fn level_is_compared_as_bytes_or_hashes() {
    let fixture = Fixture::from_seam_scenario();
    let hashed_ranges = [(0, "tiles_hash"), (1439, "tiles_hash"), (1440, "posts_hash"), (2304, "posts_hash")];
    for (offset, field) in hashed_ranges {
        for has_level_hashes in [[false, false], [true, false], [false, true], [true, true]] {
            let engines = [fixture.port.clone(), fixture.port.clone().with_flipped_level_byte(5, offset)];
            let [reference, subject] = [0, 1].map(|side| {
                if has_level_hashes[side] { engines[side].clone().with_level_hashes() } else { engines[side].clone() }
            });
            let comparison = fixture.compare(reference, subject);
            if has_level_hashes == [true, false] {
                assert_eq!(
                    comparison.divergences[0].reference.as_ref().unwrap().level.as_deref(),
                    Some(&fixture.port.frames[5].1)
                );
            }
            assert_eq!(get_difference(comparison), Some((5, vec![field])), "{has_level_hashes:?}");
        }
    }
}

#[test]
fn level_byte_written_by_one_side_diverges() {
    let fixture = Fixture::from_seam_scenario();
    let truncated = RecordedEngine { frames: fixture.port.frames[..2].to_vec(), ..fixture.port.clone() };
    for offset in (0..Level::SIZE).filter(|offset| matches!(offset % DirtyChunks::CHUNK_SIZE, 0 | 1 | 63)) {
        let changed = truncated.clone().with_flipped_level_byte(1, offset);
        for [reference, subject] in [[&truncated, &changed], [&changed, &truncated]] {
            let actual = get_difference(fixture.compare(reference.clone(), subject.clone()));
            assert_eq!(actual.map(|(tick, _)| tick), Some(1), "byte {offset}");
        }
    }
}

#[test]
fn hash_is_compared_only_if_both_sides_have_it() {
    let fixture = Fixture::from_seam_scenario();
    for (missing_field, offsets) in [(Field::POSTS_HASH, [1440, 0]), (Field::TILES_HASH, [0, 1440])] {
        let reference = RecordedEngine {
            fields: FieldSet::SDLPOP.difference([missing_field].into_iter().collect()),
            ..fixture.port.clone().with_level_hashes()
        };
        let comparisons = offsets
            .map(|offset| fixture.compare(reference.clone(), fixture.port.clone().with_flipped_level_byte(5, offset)));
        assert_eq!(comparisons.map(|comparison| get_difference(comparison).map(|(tick, _)| tick)), [None, Some(5)]);
    }
}

#[test]
fn run_that_ends_early_or_late_diverges() {
    let fixture = Fixture::from_seam_scenario();
    let truncated = RecordedEngine { frames: fixture.port.frames[..7].to_vec(), ..fixture.port.clone() };
    assert_eq!(fixture.compare_with_port(truncated.clone()), Some((7, vec![])));
    assert_eq!(get_difference(fixture.compare(truncated, fixture.port.clone())), Some((7, vec![])));
}

#[test]
fn each_subject_is_compared_until_its_own_divergence() {
    let Fixture { scenario, port, .. } = Fixture::from_seam_scenario();
    let mut engines =
        [3, 9, 6].map(|tick| port.clone().with_edited_frame(tick, flip_bit(Field::from_static_name("Kid.x"), 0)));
    let mut subjects: Vec<_> = engines.iter_mut().map(|engine| SubjectInput::new(engine)).collect();
    let comparisons = compare_engines(&scenario, &mut port.clone(), &mut subjects);
    assert_eq!(
        comparisons.into_iter().map(|comparison| get_difference(comparison).unwrap().0).collect::<Vec<_>>(),
        [3, 9, 6]
    );
}

#[test]
fn failing_engine_never_agrees() {
    let fixture = Fixture::from_seam_scenario();
    let create_failing_engine = |error| RecordedEngine { failure: Some((4, error)), ..fixture.port.clone() };
    let crash = create_failing_engine(|| EngineError::Failed(anyhow!("crash")));
    let fails_to_start = RecordedEngine { fields: FieldSet::EMPTY, ..crash.clone() };
    let get_outcome = |reference: &RecordedEngine, subject: &RecordedEngine| {
        let comparison = fixture.compare(reference.clone(), subject.clone());
        (comparison.tick, comparison.outcome)
    };
    assert_matches!(get_outcome(&crash, &fixture.port), (4, Outcome::ReferenceFailed(_)));
    assert_matches!(get_outcome(&fixture.port, &crash), (4, Outcome::SubjectFailed(_)));
    assert_matches!(get_outcome(&fails_to_start, &fixture.port), (0, Outcome::ReferenceFailed(_)));
    assert_matches!(get_outcome(&fixture.port, &fails_to_start), (0, Outcome::SubjectFailed(_)));
    assert_matches!(
        get_outcome(&create_failing_engine(|| MissingLevel(Default::default()).into()), &fixture.port),
        (4, Outcome::InvalidInput(_))
    );
    assert_matches!(
        get_outcome(&fixture.port, &RecordedEngine { fields: FieldSet::EMPTY, ..fixture.port.clone() }),
        (0, Outcome::InvalidInput(_))
    );
}

#[test]
fn only_frames_with_predicted_undefined_behavior_are_undefined() {
    let mut scenario = read_built_in_scenario("gate-at-seam/bump-after-the-room-changes")
        .with_edited_level(|level| level.set_neighbor(RoomId(1), Side::Right, RoomId(200)));
    let first_tick = (1..).find(|&tick| scenario.find_undefined_behavior(tick).is_some()).unwrap() as usize;
    // The restart moves the kid away from the invalid link, so the frames after it are defined again.
    let restart = [Keys::RESTART, Keys::NONE];
    scenario = scenario.with_keys([&scenario.keys[..first_tick], &restart].concat());
    let port = RecordedEngine::from_engine(&scenario, &mut Port::new(Tagged::default()));
    let fixture = Fixture { scenario, window: port.clone(), port };
    let diverge_at = |tick| {
        fixture
            .compare(
                fixture.port.clone(),
                fixture.port.clone().with_edited_frame(tick, flip_bit(Field::from_static_name("Kid.x"), 0)),
            )
            .outcome
    };
    assert_matches!(diverge_at(first_tick - 1), Outcome::Diverged);
    assert_matches!(diverge_at(first_tick), Outcome::Undefined(Undefined::ReadOutsideLevel));
    assert_matches!(diverge_at(first_tick + 2), Outcome::Diverged);

    let fail_at = |tick, error| {
        fixture
            .compare(RecordedEngine { failure: Some((tick, error)), ..fixture.port.clone() }, fixture.port.clone())
            .outcome
    };
    let crash = || EngineError::Failed(anyhow!("crash"));
    assert_matches!(fail_at(first_tick - 1, crash), Outcome::ReferenceFailed(_));
    assert_matches!(fail_at(first_tick, crash), Outcome::Undefined(Undefined::ReadOutsideLevel));
    assert_matches!(fail_at(first_tick + 2, crash), Outcome::ReferenceFailed(_));
    assert_matches!(fail_at(first_tick, || EngineError::InvalidInput(anyhow!("corrupt"))), Outcome::ReferenceFailed(_));
}

#[test]
fn equally_truncated_sides_do_not_agree() {
    let fixture = Fixture::from_seam_scenario();
    for frame_count in [0, 1, 7] {
        let mut truncated =
            RecordedEngine { frames: fixture.port.frames[..frame_count].to_vec(), ..fixture.port.clone() };
        let mut engine = truncated.clone();
        let subject = SubjectInput::new(&mut engine);
        assert_matches!(
            compare_engines(&fixture.scenario, &mut truncated, &mut [subject])[0].outcome,
            Outcome::ReferenceFailed(_)
        );
    }
}

#[test]
fn window_history_diverges_without_mapping() {
    let Fixture { scenario, mut port, mut window } = Fixture::from_seam_scenario();
    let comparison = compare_engines(&scenario, &mut port, &mut [SubjectInput::new(&mut window)]).remove(0);
    assert_eq!(get_difference(comparison), Some((0, FieldSet::from_group(FieldGroup::Tagged).list_names())));
}

/// Changes each mapped slot and bound in the frames around a room exit. Each change must be detected, unless it is
/// outside the columns that the frame read, or the exit has shifted the current row.
#[test]
fn mapping_compares_every_slot_that_frame_reads() {
    for name in ["gate-at-seam/bump-after-the-room-changes", "exits/left-into-wall", "exits/down-into-wall-on-left"] {
        let fixture = Fixture::from_name(name);
        let exit_tick = fixture.find_exit_tick();
        for tick in [exit_tick - 1, exit_tick, exit_tick + 1, exit_tick + 2] {
            let truncate =
                |engine: &RecordedEngine| RecordedEngine { frames: engine.frames[..=tick].to_vec(), ..engine.clone() };
            let (state, window_values) = (fixture.port.frames[tick].0.game, fixture.window.frames[tick].0.window);
            let list_differing_fields = |change: &dyn Fn(&mut Values)| {
                get_difference(
                    fixture.compare(truncate(&fixture.port), truncate(&fixture.window).with_edited_frame(tick, change)),
                )
                .map(|(_, fields)| fields)
            };
            for col in Window::COLUMNS.iter() {
                let was_read = get_scanned_columns(&state).contains(col);
                let is_in_previous_bounds =
                    (window_values.window_prev_left..=window_values.window_prev_right).contains(&(col as i8));
                // A column that was left of the window one scan ago is outside the mapping.
                let was_outside =
                    col == 7 && fixture.port.frames[tick - 1].0.game.left_checked_col < -2 && tick > exit_tick;
                for edge in [0x0F, 0xF0] {
                    let current = list_differing_fields(&|values| {
                        values.window.window_curr_flags[Window::get_index(col)] ^= edge
                    });
                    assert_eq!(
                        current,
                        (was_read && tick != exit_tick).then(|| vec!["curr_row_coll_flags"]),
                        "{name} {tick} {col}"
                    );
                    let previous = list_differing_fields(&|values| {
                        values.window.window_prev_flags[Window::get_index(col)] ^= edge
                    });
                    assert_eq!(
                        previous,
                        (was_read && is_in_previous_bounds && !was_outside).then(|| vec!["prev_coll_flags"]),
                        "{name} {tick} {col}"
                    );
                }
            }
            let with_wider_bounds = [
                list_differing_fields(&|values| values.window.window_left -= 1),
                list_differing_fields(&|values| values.window.window_right += 1),
            ];
            assert_eq!(
                with_wider_bounds,
                ["left_checked_col", "right_checked_col"].map(|field| (tick != exit_tick).then(|| vec![field]))
            );
            let with_empty_bounds = list_differing_fields(&|values| values.window.window_prev_right = -100);
            assert_eq!(with_empty_bounds, Some(vec!["prev_coll_flags"]), "{name} {tick}");
            for field in FieldSet::from_group(FieldGroup::Contact).iter().filter(|_| state.left_checked_col >= -2) {
                assert_eq!(
                    list_differing_fields(&|values| field.set_integer(values, 4).unwrap()),
                    Some(vec![field.get_name()])
                );
            }
        }
    }
}

#[test]
fn current_row_is_skipped_only_if_bounds_moved_by_room_width() {
    let fixture = Fixture::from_seam_scenario();
    let tick = fixture.find_exit_tick() - 3;
    let ColumnRange { left, right } = get_scanned_columns(&fixture.port.frames[tick].0.game);
    let is_current_row_different = |left, right| {
        let truncate =
            |engine: &RecordedEngine| RecordedEngine { frames: engine.frames[..=tick].to_vec(), ..engine.clone() };
        let subject = truncate(&fixture.window).with_edited_frame(tick, |values| {
            (values.window.window_left, values.window.window_right) = (left, right);
            values.window.window_curr_flags = values.window.window_curr_flags.map(|flags| !flags);
        });
        get_difference(fixture.compare(truncate(&fixture.port), subject))
            .is_some_and(|(_, fields)| fields.contains(&"curr_row_coll_flags"))
    };
    assert!(!is_current_row_different(left + 10, right + 9) && !is_current_row_different(left - 9, right - 10));
    // These bounds are empty, or moved by less than a room width.
    assert!(
        is_current_row_different(left + 10, right)
            && is_current_row_different(left + 9, right + 9)
            && is_current_row_different(-9, 10 - right)
            && is_current_row_different(0, -1)
    );
}

#[test]
fn divergence_at_tick_0_has_no_previous_frame() {
    let fixture = Fixture::from_seam_scenario();
    for tick in [0, 1] {
        let comparison = fixture.compare(
            fixture.port.clone(),
            fixture.port.clone().with_edited_frame(tick, flip_bit(Field::from_static_name("Kid.x"), 0)),
        );
        assert_eq!(comparison.divergences[0].before.is_some(), tick > 0);
    }
}

#[test]
fn edge_flags_may_be_encoded_as_1_and_2() {
    let fixture = Fixture::from_seam_scenario();
    let mut two_bit_engine = fixture.window.clone();
    for (values, ..) in &mut two_bit_engine.frames {
        let slots = values.window.window_curr_flags.iter_mut().chain(&mut values.window.window_prev_flags);
        slots.for_each(|flags| *flags = *flags & 1 | (*flags >> 7) << 1);
    }
    assert_eq!(fixture.compare_with_port(two_bit_engine), None);
    assert_eq!(
        [0, 1, 2, 3, 0x0F, 0xF0, 0xFF].map(|flags| mapping::normalize_slot(flags).0),
        [0, 0x0F, 0xF0, 0xFF, 0x0F, 0xF0, 0xFF]
    );
}

#[test]
fn missing_bump_inside_window_diverges() {
    let fixture = Fixture::from_seam_scenario();
    let bump_tick = fixture.find_exit_tick() + 1;
    let without_bump =
        fixture.window.clone().with_edited_frame(bump_tick, |values| values.game.bump_col_left_of_wall = -1);
    assert_eq!(fixture.compare_with_port(without_bump), Some((bump_tick, vec!["bump_col_left_of_wall"])));
}

#[test]
fn room_exit_is_detected_by_room_or_position_change() {
    let before = Fixture::from_seam_scenario().port.frames[0].0.game;
    let is_exit = |change: fn(&mut Character)| {
        let mut after = before;
        change(&mut after.Kid);
        has_exited_room(&before, &after)
    };
    assert!(is_exit(|kid| kid.room += 1) && is_exit(|kid| kid.x -= 130) && is_exit(|kid| kid.y += 120));
    assert!(!is_exit(|kid| kid.x -= 20) && !is_exit(|kid| kid.y += 63));
}
