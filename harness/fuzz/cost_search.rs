//! Searches for the most expensive frame of each subject that counts T-states.
//!
//! The search is a hill climb within one unit. It keeps the runs with the most expensive frames, and every few batches
//! mutates the keys just before such a frame or the tiles around the kid. The mutants are compared as any other run.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use popdiff_port::Tile;
use sha2::{Digest, Sha256};

use super::generator::{BATCH_SIZE, GeneratedRun};
use crate::check::{FrameOutcome, Problem, Run, Totals, WorstFrame};
use crate::compare::{FrameCost, RunCycles};
use crate::engine::SubjectId;
use crate::generate::{self, Rng};
use crate::scenario::{Case, Scenario, Simulation};

/// One in this many batches consists of mutants.
const BATCH_INTERVAL: u32 = 5;
/// The number of runs that are kept for each subject.
const CANDIDATE_COUNT: usize = 4;
/// The maximum number of keys before the expensive frame that a mutation replaces, and of keys that it adds after it.
const MUTATION_LENGTH: usize = 16;
const MUTATION_TILES: [Tile; 8] =
    [Tile::Empty, Tile::Floor, Tile::Wall, Tile::Gate, Tile::Tapestry, Tile::Chomper, Tile::Spikes, Tile::Loose];

pub(super) struct CostSearch {
    rng: Rng,
    /// The most expensive runs first, each with its T-states and truncated at that frame.
    candidates: BTreeMap<SubjectId, Vec<(u64, Scenario)>>,
    batch_count: u32,
    /// Whether the latest batch consists of mutants.
    is_mutating: bool,
}

impl CostSearch {
    pub fn new(seed: u64, unit_index: u64) -> Self {
        // The run generator has the stream `unit_index`.
        Self { rng: Rng::new(seed, !unit_index), candidates: BTreeMap::new(), batch_count: 0, is_mutating: false }
    }

    /// Returns the next batch if it is to consist of mutants. See `RunGenerator::generate_batch` for `restrict`.
    pub fn generate_batch(
        &mut self,
        restrict: &dyn Fn(Scenario) -> Option<Scenario>,
    ) -> Option<[Option<GeneratedRun>; BATCH_SIZE]> {
        self.batch_count += 1;
        self.is_mutating = self.batch_count.is_multiple_of(BATCH_INTERVAL) && !self.candidates.is_empty();
        self.is_mutating.then(|| {
            let parents: Vec<_> = self.candidates.values().flatten().map(|(_, scenario)| scenario).collect();
            std::array::from_fn(|_| {
                let parent = parents[self.rng.sample(0..parents.len())];
                GeneratedRun::from_scenario(&mutate_scenario(parent, &mut self.rng)?, restrict)
            })
        })
    }

    /// Keeps the expensive ones of `runs`, which are of the latest batch. A mutant is no sample of ordinary play, so its
    /// frames are removed from the mean and from the profile.
    pub fn add_runs(&mut self, runs: &mut [Run]) {
        for Run { subject, scenario, comparison, .. } in runs {
            let RunCycles { worst: Some(FrameCost { tick, cycles }), .. } = comparison.cycles else { continue };
            let candidates = self.candidates.entry(subject.clone()).or_default();
            // A run replaces one of equal cost, so that the search can cross a plateau.
            candidates.retain(|&(other_cycles, _)| other_cycles != cycles);
            let index = candidates.partition_point(|&(other_cycles, _)| other_cycles > cycles);
            if index < CANDIDATE_COUNT {
                candidates.insert(index, (cycles, scenario.truncate(tick as usize)));
                candidates.truncate(CANDIDATE_COUNT);
            }
            if self.is_mutating {
                (comparison.cycles.total, comparison.cycles.frame_count, comparison.cycles.profile) = (0, 0, None);
            }
        }
    }
}

/// Changes the end of `parent`, whose last frame is expensive.
fn mutate_scenario(parent: &Scenario, rng: &mut Rng) -> Option<Scenario> {
    let (mut keys, length) = (parent.keys.to_vec(), rng.sample(1..=MUTATION_LENGTH));
    match rng.sample(0..3) {
        // A saved state contains its own level.
        0 if parent.saved.is_none() => {
            let kid = Simulation::new(parent).advance_to(keys.len() as u32)?.world.prince;
            let (column, row) = (i32::from(kid.col) + rng.sample(-3..=3), i32::from(kid.row) + rng.sample(-1..=1));
            let tile = MUTATION_TILES[rng.sample(0..MUTATION_TILES.len())];
            return Some(parent.with_edited_level(|level| {
                let position = level.resolve_position(kid.room, column, row);
                if position.room.is_valid() {
                    level.put(position, tile, 0);
                }
            }));
        }
        1 => keys.extend(vec![*keys.last()?; length]),
        _ => {
            keys.truncate(keys.len().saturating_sub(length));
            keys.extend(rng.sample(generate::create_keys_strategy(length + MUTATION_LENGTH)));
        }
    }
    Some(parent.with_keys(keys))
}

/// Saves the scenario of `worst` up to its frame, under a hash of its contents, and sets `worst.scenario_name`.
fn save_worst_frame(subject: &SubjectId, worst: &mut WorstFrame, directory: &Path) -> Result<()> {
    let FrameCost { tick, cycles } = worst.cost;
    let (scenario, hash) = (worst.scenario.truncate(tick as usize), Sha256::new_with_prefix(subject.to_string()));
    let hash = scenario.encode_json_files("", None)?.iter().fold(hash, |hash, (_, bytes)| hash.chain_update(bytes));
    let path = directory.join(format!("worst-frame-{}.json", hex::encode(&hash.finalize()[..5])));
    if !path.exists() {
        scenario.save_json(&path, Some(&format!("{subject} takes {cycles} T-states at tick {tick}.")))?;
    }
    worst.scenario_name = Case::from_file(path).name;
    Ok(())
}

/// Saves the most expensive frame of each subject in `directory`. Returns a problem for each that cannot be written.
pub(super) fn save_worst_frames(totals: &mut Totals, directory: &Path) -> Vec<Problem> {
    let results = totals.subjects.iter_mut().filter_map(|(subject, totals)| {
        let error = save_worst_frame(subject, totals.cycles.worst.as_mut()?, directory).err()?;
        Some(Problem::new(FrameOutcome::InvalidInput, "campaign", format!("{error:#}")))
    });
    results.collect()
}
