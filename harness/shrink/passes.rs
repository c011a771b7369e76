//! The passes that reduce a failing scenario: fewer keys, a later start, default rules and an emptier level.
//!
//! A change is kept if the run still fails with the same signature. The budget is counted in frames, not in time, so a
//! finding always shrinks to the same file.

use std::sync::Arc;

use popdiff_port::{Facing, Game, Keys, Level, LevelSet, Place, RoomId, Rules, Side, Start, Tile, Undefined};

use crate::check::{Check, Failure, FailureKey, Run, RunInput};
use crate::compare::Outcome;
use crate::generate::{self, Rng};
use crate::level::NumberedLevel;
use crate::scenario::{Levels, Scenario, Simulation};
use crate::settings::Setting;

/// The length in frames above which random runs near the failure are searched for a shorter one.
const TARGET_LENGTH: usize = 32;
/// The number of runs in each such search.
const NEARBY_RUN_COUNT: usize = 8000;
/// The maximum number of frames that shrinking plays, which takes a few seconds.
const FRAME_BUDGET: usize = 4_000_000;
/// The number of emulated T-states that count as one more frame.
const CYCLES_PER_BUDGET_FRAME: u64 = 500;

/// Returns the smallest run found that has the one failure of `run`, with the same key and visibility.
pub fn shrink_run(check: &mut Check, run: Run) -> Run {
    let mut shrinker = Shrinker {
        check,
        key: Failure::from_isolated_run(&run).get_key(),
        best: run,
        frame_count: 0,
        has_timed_out: false,
    };
    shrinker.try_keys(shrinker.get_best_scenario().keys.to_vec());
    shrinker.shorten_run();
    for _ in 0..2 {
        shrinker.search_nearby();
        shrinker.simplify_rules();
        shrinker.simplify_level();
        shrinker.shorten_run();
    }
    shrinker.simplify_keys();
    shrinker.best
}

struct Shrinker<'a> {
    check: &'a mut Check,
    key: FailureKey,
    best: Run,
    frame_count: usize,
    /// Whether the subject has timed out. Each further attempt would take seconds, so none is made.
    has_timed_out: bool,
}

impl Shrinker<'_> {
    fn get_best_scenario(&self) -> &Scenario {
        &self.best.scenario
    }

    /// Keeps `scenario`, truncated at its failure, if that has the signature and is no later than the best one.
    fn try_scenario(&mut self, scenario: Scenario) -> bool {
        if self.frame_count > FRAME_BUDGET || self.has_timed_out {
            return false;
        }
        self.frame_count += scenario.keys.len() + 100;
        let Some(scenario) = self.check.runner.restrict_scenario(scenario).and_then(truncate_before_undefined_behavior)
        else {
            return false;
        };
        let start_time = std::time::Instant::now();
        let input = RunInput { is_selected: &|id| *id == self.best.subject, ..RunInput::new(&scenario) };
        let Some(run) = self.check.run_scenario(input).pop() else { return false };
        self.frame_count += (run.comparison.cycles.total / CYCLES_PER_BUDGET_FRAME) as usize;
        self.has_timed_out =
            matches!(run.comparison.outcome, Outcome::SubjectFailed(_)) && start_time.elapsed().as_secs() > 0;
        let best_rank = Failure::from_isolated_run(&self.best).get_rank();
        let is_kept = |failure: &Failure| failure.get_rank() <= best_rank && self.key.is_kept_by(&failure.get_key());
        let Some(failure) = Failure::list_all(&run).filter(is_kept).min_by_key(|it| it.get_rank()) else {
            return false;
        };
        self.best = Run { scenario: scenario.truncate(failure.get_tick().max(1) as usize), ..failure.to_run() };
        true
    }

    fn try_keys(&mut self, keys: Vec<Keys>) -> bool {
        !keys.is_empty() && self.try_scenario(self.get_best_scenario().with_keys(keys))
    }

    fn try_level(&mut self, edit: impl FnOnce(&mut Level)) -> bool {
        let edited = self.get_best_scenario().with_edited_level(edit);
        edited.level(edited.level) != self.get_best_scenario().level(edited.level) && self.try_scenario(edited)
    }

    fn shorten_run(&mut self) {
        loop {
            let length = self.get_best_scenario().keys.len();
            self.move_start();
            self.remove_keys();
            if self.get_best_scenario().keys.len() == length {
                break;
            }
        }
    }

    /// Returns the port's game at each of the last ticks before the failure, the latest first, and at exponentially
    /// fewer of the earlier ticks.
    fn collect_checkpoints(&self) -> Vec<(usize, Game)> {
        let (mut simulation, key_count) =
            (Simulation::new(self.get_best_scenario()), self.get_best_scenario().keys.len());
        let mut checkpoints = Vec::new();
        while let Some((tick, game)) = simulation.next_frame().filter(|(tick, _)| (*tick as usize) < key_count) {
            let distance = key_count - tick as usize;
            if tick == 0 || distance <= 48 || distance.is_multiple_of(distance.next_power_of_two() / 16) {
                checkpoints.push((tick as usize, *game));
            }
        }
        checkpoints.reverse();
        checkpoints
    }

    /// Returns a scenario that plays `keys` from `start` on the level of `game`, with no saved state.
    fn restart_at(&self, game: &Game, start: Start, keys: Vec<Keys>) -> Scenario {
        let (best, level) = (self.get_best_scenario(), game.world.progress.level);
        let levels = match &best.levels {
            Levels::Set(set, _) if level != best.level => Levels::Set(set.clone(), None),
            levels => levels.clone(),
        };
        Scenario { levels, level, saved: None, ..best.with_keys(keys) }
            .with_edited_level(|level| level.set_start(start))
    }

    /// Moves the start to the kid's position shortly before the failure. If no start position reproduces a long run,
    /// uses a saved state.
    fn move_start(&mut self) {
        let (checkpoints, keys) = (self.collect_checkpoints(), self.get_best_scenario().keys.clone());
        let has_saved_state = self.get_best_scenario().saved.is_some();
        for (tick, game) in &checkpoints {
            for start in list_nearby_starts(game) {
                // The kid turns for 8 frames at the start of a level, which the keys may or may not need.
                for delay in [0, 8].into_iter().filter(|delay| delay < tick || has_saved_state) {
                    if self.try_scenario(self.restart_at(
                        game,
                        start,
                        [&vec![Keys::NONE; delay], &keys[*tick..]].concat(),
                    )) {
                        return;
                    }
                }
            }
        }
        if keys.len() > 10 * TARGET_LENGTH || has_saved_state {
            for (tick, game) in checkpoints.iter().filter(|(tick, _)| *tick > 0) {
                if self
                    .get_best_scenario()
                    .resume_from(game, &keys[*tick..])
                    .is_some_and(|resumed| self.try_scenario(resumed))
                {
                    return;
                }
            }
        }
    }

    /// Removes ranges of keys, from half of the run down to single frames.
    fn remove_keys(&mut self) {
        let mut size = self.get_best_scenario().keys.len().next_power_of_two() / 2;
        while size > 0 {
            let mut start = 0;
            while start + size <= self.get_best_scenario().keys.len() {
                let keys = &self.get_best_scenario().keys;
                if !self.try_keys([&keys[..start], &keys[start + size..]].concat()) {
                    start += size.div_ceil(2);
                }
            }
            size = if size > 8 { size / 2 } else { size - 1 };
        }
    }

    /// Tries short random runs that start near the failure, unless the best run is short already.
    fn search_nearby(&mut self) {
        if self.get_best_scenario().keys.len() <= TARGET_LENGTH {
            return;
        }
        let (checkpoints, mut rng) = (self.collect_checkpoints(), Rng::new(0, 0));
        for _ in 0..if checkpoints.is_empty() { 0 } else { NEARBY_RUN_COUNT } {
            let max_index = rng.sample(0..checkpoints.len());
            let (_, game) = &checkpoints[rng.sample(0..=max_index)];
            let nearby = self.generate_nearby_run(game, &mut rng);
            if nearby.is_some_and(|nearby| self.try_scenario(nearby))
                && self.get_best_scenario().keys.len() <= TARGET_LENGTH
            {
                return;
            }
        }
    }

    /// Generates a run that starts a few tiles from the kid. The kid may be in mid-air, so most runs get floor tiles.
    fn generate_nearby_run(&self, game: &Game, rng: &mut Rng) -> Option<Scenario> {
        let (kid, level) = (&game.world.prince, &game.world.level);
        let (column, row) = (i32::from(kid.col) + rng.sample(-3..=3), i32::from(kid.row) - rng.sample(0..=2));
        let position =
            Some(level.resolve_position(kid.room, column, row)).filter(|position| position.room.is_valid())?;
        let facing = [Facing::LEFT, Facing::RIGHT][rng.sample(0..2_usize)];
        let run = self.restart_at(
            game,
            Start { place: position, facing },
            rng.sample(generate::create_keys_strategy(TARGET_LENGTH + 8)),
        );
        let ahead =
            (0..rng.sample(0..4)).map(|step| level.resolve_position(kid.room, column + facing.to_delta_x(step), row));
        let gaps = ahead.filter(|&position| position.room.is_valid() && !level.get_tile(position).has_floor());
        Some(run.with_edited_level(|level| gaps.for_each(|position| level.put(position, Tile::Floor, 0))))
    }

    /// Releases each key that is not needed, and repeats the previous frame's keys where possible.
    fn simplify_keys(&mut self) {
        for frame in 0..self.get_best_scenario().keys.len() {
            let Some(&current) = self.get_best_scenario().keys.get(frame) else { break };
            let previous = frame.checked_sub(1).map_or(Keys::NONE, |previous| self.get_best_scenario().keys[previous]);
            let candidates = [
                previous,
                Keys::NONE,
                current.difference(Keys::SHIFT),
                current.difference(Keys::UP),
                current.difference(Keys::LEFT),
            ];
            for keys in candidates.into_iter().take_while(|_| current != previous).filter(|&keys| keys != current) {
                let mut new_keys = self.get_best_scenario().keys.to_vec();
                new_keys[frame] = keys;
                if self.try_keys(new_keys) {
                    break;
                }
            }
        }
    }

    fn simplify_rules(&mut self) {
        self.try_scenario(Scenario { seed: 1, ..self.get_best_scenario().clone() });
        if *self.get_best_scenario().rules == Rules::ORIGINAL
            || self.try_scenario(Scenario { rules: Arc::default(), ..self.get_best_scenario().clone() })
        {
            return;
        }
        for setting in Setting::list_changed(&{ *self.get_best_scenario().rules }) {
            let mut rules = *self.get_best_scenario().rules;
            if setting.set_value(&mut rules, setting.get_value(&Rules::ORIGINAL)).is_ok() {
                self.try_scenario(Scenario { rules: Arc::new(rules), ..self.get_best_scenario().clone() });
            }
        }
    }

    /// Detaches the level from its set, and clears it by rooms, rows and tiles.
    fn simplify_level(&mut self) {
        let best = self.get_best_scenario().clone();
        let Some(&level) = best.level(best.level) else { return };
        let single = Scenario { levels: Levels::Single(Arc::new(level)), ..best };
        if !self.try_scenario(Scenario { level: NumberedLevel::DEFAULT_NUMBER, ..single.clone() })
            && !self.try_scenario(single)
        {
            return;
        }
        let empty_level = Level::empty();
        for room in RoomId::iter_all() {
            self.try_level(|level| level.set_guard_spawn(room, empty_level.get_guard_spawn(room)));
            for side in Side::ALL {
                self.try_level(|level| {
                    let other = level.get_neighbor(room, side);
                    level.set_neighbor(room, side, RoomId::NONE);
                    if other.is_valid() && level.get_neighbor(other, side.to_opposite()) == room {
                        level.set_neighbor(other, side.to_opposite(), RoomId::NONE);
                    }
                });
            }
            for size in [30, 10, 1] {
                for positions in Place::iter_room(room).collect::<Vec<_>>().chunks(size) {
                    let fill = |tile| {
                        move |level: &mut Level| positions.iter().for_each(|&position| level.put(position, tile, 0))
                    };
                    let is_empty = size == 1
                        && self
                            .get_best_scenario()
                            .level(self.get_best_scenario().level)
                            .is_some_and(|it| it.get_tile(positions[0]) == Tile::Empty);
                    if !self.try_level(fill(Tile::Empty)) && size == 1 && !is_empty {
                        self.try_level(fill(Tile::Floor));
                    }
                }
            }
        }
        for size in [512, 16, 1] {
            for first in (0..256).step_by(size) {
                self.try_level(|level| {
                    (first..256.min(first + size)).for_each(|link_index| {
                        level.set_door_link(link_index as u8, empty_level.get_door_link(0).expect("door link 0 exists"))
                    })
                });
            }
        }
        self.try_level(|level| {
            let is_used = |&room: &RoomId| {
                room == level.get_start().place.room
                    || Place::iter_room(room).any(|position| level.get_tile(position) != Tile::Empty)
                    || Side::ALL.iter().any(|&side| level.get_neighbor(room, side) != RoomId::NONE)
            };
            level.set_room_count(RoomId::iter_all().filter(is_used).last().map_or(1, |room| room.0));
            level.clear_unused_bytes();
        });
    }
}

/// Lists the starts on the kid's tile and on the tiles beside it.
fn list_nearby_starts(game: &Game) -> Vec<Start> {
    let kid = &game.world.prince;
    let positions =
        [0, -1, 1].map(|step| game.world.level.resolve_position(kid.room, i32::from(kid.col) + step, kid.row.into()));
    let positions = positions.into_iter().filter(|position| position.room.is_valid());
    positions
        .flat_map(|position| [Facing::LEFT, Facing::RIGHT].map(|facing| Start { place: position, facing }))
        .collect()
}

/// Truncates `scenario` before the first frame with permanent undefined behavior. `None` means that it cannot start.
fn truncate_before_undefined_behavior(scenario: Scenario) -> Option<Scenario> {
    let mut simulation = Simulation::new(&scenario);
    for tick in 0.. {
        let has_frame = simulation.next_frame().is_some();
        if simulation.get_game()?.world.undefined.is_some_and(Undefined::is_permanent) {
            return Some(scenario.truncate(usize::checked_sub(tick, 1)?));
        } else if !has_frame {
            break;
        }
    }
    Some(scenario)
}
