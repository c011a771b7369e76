//! Generates runs on the port.
//!
//! Keys are generated while the port runs. The level restarts when the kid is dead, and the run ends before the first
//! frame with permanent undefined behavior. The prefix of a run that reaches a new coverage point is kept, and later runs
//! extend it.

use std::collections::HashSet;

use popdiff_port::collision::Tagged;
use popdiff_port::{DeathTimer, Game, IntroMusic, Keys, Undefined};

use super::corpus::{Corpus, CorpusEntry};
use super::coverage::{CoveragePoint, CoverageTracker};
use super::frame_cache::{CachedRun, FrameCache};
use crate::generate::{self, Rng};
use crate::scenario::Scenario;

/// The number of runs that are generated and prefetched together.
pub const BATCH_SIZE: usize = 16;
/// The maximum number of prefixes that are kept.
const MAX_PREFIX_COUNT: usize = 64;
/// The maximum length of a kept prefix, in frames.
const MAX_PREFIX_LENGTH: usize = 400;
/// The number of extensions of a kept prefix that are tried on the port. The best one is compared.
const EXTENSION_COUNT: usize = 3;
/// The length of each extension, in frames.
const EXTENSION_LENGTH: usize = 12;

/// A run that is ready to be compared.
pub struct GeneratedRun {
    pub scenario: Scenario,
    /// The coverage points that the port reached, with their ticks.
    pub points: Vec<(u32, CoveragePoint)>,
    /// The undefined behavior of the next frame, if the run ended because of it.
    pub undefined_behavior: Option<Undefined>,
    /// The port's frames in the generator's cache. `None` if the scenario was restricted after it was generated.
    pub cached_run: Option<CachedRun>,
}

impl GeneratedRun {
    /// Plays the keys of `scenario` under the rules for generated keys. `None` if it cannot be played.
    pub(super) fn from_scenario(scenario: &Scenario, restrict: &dyn Fn(Scenario) -> Option<Scenario>) -> Option<Self> {
        let mut builder = RunBuilder::new(restrict(scenario.clone())?)?;
        builder.play_keys(&scenario.keys, &mut |_| {});
        let undefined_behavior = builder.get_undefined_behavior();
        let scenario = restrict(Scenario { keys: builder.keys.into(), ..builder.scenario })?;
        Some(Self { scenario, points: builder.points, undefined_behavior, cached_run: None })
    }
}

/// A run in progress.
#[derive(Clone)]
struct RunBuilder {
    scenario: Scenario,
    game: Game,
    keys: Vec<Keys>,
    tracker: CoverageTracker,
    points: Vec<(u32, CoveragePoint)>,
    is_over: bool,
}

impl RunBuilder {
    fn new(scenario: Scenario) -> Option<Self> {
        // The falling entrance of level 7 can start in room 0, where nothing can be played.
        let is_playable = |game: &Game| {
            game.world.drawn_room.is_valid() && !game.world.undefined.is_some_and(Undefined::is_permanent)
        };
        let game = scenario.create_game(Tagged::default()).ok().filter(is_playable)?;
        Some(Self {
            scenario,
            game,
            keys: Vec::new(),
            tracker: CoverageTracker::default(),
            points: Vec::new(),
            is_over: false,
        })
    }

    fn get_undefined_behavior(&self) -> Option<Undefined> {
        self.game.world.undefined.filter(|cause| cause.is_permanent())
    }

    #[inline]
    fn step(&mut self, keys: Keys, on_frame: &mut impl FnMut(&Game)) {
        let ending = self.game.step(keys, &self.scenario).err();
        self.is_over = ending.is_some() || self.get_undefined_behavior().is_some();
        // The frame that ends the game is played, to check that it does so on both sides.
        if self.get_undefined_behavior().is_none() && !matches!(ending, Some(popdiff_port::Ending::MissingLevel(_))) {
            self.keys.push(keys);
        }
        if !self.is_over {
            on_frame(&self.game);
            let tick = self.keys.len() as u32;
            self.tracker.add_frame(&self.game, tick, |point| self.points.push((tick, point)));
        }
    }

    /// Plays `keys`, but restarts the level when the kid is dead, and ends the intro music, which blocks the controls.
    fn play_keys(&mut self, keys: &[Keys], on_frame: &mut impl FnMut(&Game)) {
        for &keys in keys {
            let world = &self.game.world;
            let keys = match () {
                () if self.is_over => return,
                () if world.prince.death_timer > DeathTimer::DYING => Keys::RESTART,
                () if world.intro_music == IntroMusic::Playing => Keys::MUSIC_ENDED,
                () => keys,
            };
            self.step(keys, on_frame);
        }
    }
}

pub struct RunGenerator<'a> {
    corpus: &'a Corpus,
    rng: Rng,
    seen_points: HashSet<CoveragePoint>,
    /// The runs that reached a new coverage point, each truncated shortly before it.
    prefixes: Vec<Scenario>,
    /// The entry of the latest run. Generating a level takes longer than a run, so an entry is reused.
    entry: Option<CorpusEntry>,
    /// The number of runs on the changed levels of a mod, less the number of all other runs.
    changed_run_surplus: i64,
    /// The frames of the latest batch.
    pub frame_cache: FrameCache,
}

impl<'a> RunGenerator<'a> {
    pub fn new(corpus: &'a Corpus, seed: u64, unit_index: u64) -> Self {
        Self {
            corpus,
            rng: Rng::new(seed, unit_index),
            seen_points: HashSet::new(),
            prefixes: Vec::new(),
            entry: None,
            changed_run_surplus: 0,
            frame_cache: FrameCache::default(),
        }
    }

    /// Generates a batch. `restrict` removes from a scenario what the subjects lack. A run that it rejects is `None`.
    pub fn generate_batch(
        &mut self,
        restrict: &dyn Fn(Scenario) -> Option<Scenario>,
    ) -> [Option<GeneratedRun>; BATCH_SIZE] {
        self.frame_cache.clear();
        std::array::from_fn(|_| self.generate_run(restrict))
    }

    fn generate_run(&mut self, restrict: &dyn Fn(Scenario) -> Option<Scenario>) -> Option<GeneratedRun> {
        let needs_changed_level = self.corpus.has_changed_levels() && self.changed_run_surplus <= 0;
        let extended_prefix = (!self.prefixes.is_empty() && self.rng.sample(0..3) == 0)
            .then(|| self.prefixes[self.rng.sample(0..self.prefixes.len())].clone())
            .filter(|prefix| !needs_changed_level || self.corpus.is_on_changed_level(prefix));
        let is_extension = extended_prefix.is_some();
        let prefix = match extended_prefix {
            Some(prefix) => prefix,
            None if needs_changed_level => {
                self.corpus.sample_changed_entry(&mut self.rng).generate_prefix(&mut self.rng)
            }
            None => self.generate_prefix(),
        };
        // A run counts even if `restrict` rejects it, so that a subject that cannot play the mod gets other runs.
        self.changed_run_surplus += if self.corpus.is_on_changed_level(&prefix) { 1 } else { -1 };
        let prefix = if is_extension { prefix } else { restrict(prefix)? };
        let mut builder = RunBuilder::new(prefix.clone())?;
        let mut cached_run = self.frame_cache.start_run(&builder.game);
        let cache_frame = &mut |game: &Game| self.frame_cache.add_frame(&mut cached_run, game);
        builder.play_keys(&prefix.keys, cache_frame);
        if is_extension {
            let extensions = (0..EXTENSION_COUNT).map(|_| {
                let (mut candidate, keys) =
                    (builder.clone(), self.rng.sample(generate::create_keys_strategy(EXTENSION_LENGTH)));
                candidate.play_keys(&keys, &mut |_| {});
                (
                    candidate.points[builder.points.len()..]
                        .iter()
                        .filter(|(_, point)| !self.seen_points.contains(point))
                        .count(),
                    keys,
                )
            });
            let (_, best) = extensions.max_by_key(|&(new_point_count, _)| new_point_count)?;
            builder.play_keys(&best, cache_frame);
        }
        let frame_count = self.rng.sample(40..400_usize);
        builder.play_keys(&self.rng.sample(generate::create_keys_strategy(frame_count)), cache_frame);

        let mut new_point_ticks = builder
            .points
            .iter()
            .filter(|(_, point)| self.seen_points.insert(*point))
            .map(|&(tick, _)| tick as usize)
            .collect::<Vec<_>>();
        new_point_ticks.retain(|&tick| tick <= MAX_PREFIX_LENGTH);
        if let Some(tick) = new_point_ticks.last() {
            let prefix = Scenario {
                keys: builder.keys[..tick.saturating_sub(self.rng.sample(1..EXTENSION_LENGTH))].into(),
                ..prefix
            };
            if self.prefixes.len() < MAX_PREFIX_COUNT {
                self.prefixes.push(prefix)
            } else {
                self.prefixes[self.rng.sample(0..MAX_PREFIX_COUNT)] = prefix
            }
        }
        let undefined_behavior = builder.get_undefined_behavior();
        // The generated keys may reach a feature that a subject lacks.
        let generated = Scenario { keys: builder.keys.into(), ..builder.scenario };
        let scenario = restrict(generated.clone())?;
        let cached_run = scenario.is_copy_of(&generated).then_some(cached_run);
        Some(GeneratedRun { scenario, points: builder.points, undefined_behavior, cached_run })
    }

    fn generate_prefix(&mut self) -> Scenario {
        let entry = self
            .entry
            .take()
            .filter(|_| self.rng.sample(0..6) != 0)
            .unwrap_or_else(|| self.corpus.sample_entry(&mut self.rng));
        self.entry.insert(entry).generate_prefix(&mut self.rng)
    }
}
