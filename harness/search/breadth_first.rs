//! Breadth-first search with deduplication. Threads expand the states, and one thread merges the results in a fixed order,
//! so the result does not depend on the number of threads.

use std::collections::HashMap;
use std::fmt;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::Result;
use popdiff_port::{ControlStates, Keys};
use rayon::prelude::*;
use serde::Serialize;

use super::inputs::{ALL_KEYS, LatchSet};
use super::state::StateKey;
use crate::check::Status;

/// The number of groups that are expanded between two checks of the limits.
const BATCH_SIZE: usize = 2048;
const MIN_TASK_SIZE: usize = 64;

/// What a transition leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Verdict {
    /// Whether the caller of [`explore_states`] must inspect the path.
    pub is_reported: bool,
    /// Whether the path ends here.
    pub is_final: bool,
}

/// A state after one frame, with the inputs that lead to it.
pub(super) struct Successor<S> {
    pub key: StateKey,
    pub verdict: Verdict,
    /// `None` if the verdict is final.
    pub state: Option<S>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub parent: u32,
    pub keys: Keys,
    /// The latches after the frame.
    pub latches: ControlStates,
}

/// The states of one depth that differ only in their latches.
pub(super) struct Group<S> {
    pub state: S,
    /// The latches of each state, and the index of its node.
    pub members: Vec<(ControlStates, u32)>,
}

/// A transition system.
pub(super) trait Model: Sync {
    type State: Send;
    /// The memory that one thread uses to play frames.
    type Buffer;

    fn create_buffer(&self) -> Self::Buffer;
    /// Plays one frame from each member of `group` with each of [`ALL_KEYS`]. Inputs with the same effect may be omitted.
    fn expand_group(&self, buffer: &mut Self::Buffer, group: &Group<Self::State>) -> Vec<Successor<Self::State>>;
    fn get_heap_size(state: &Self::State) -> usize;
    /// Returns a number that is equal for similar states. A beam keeps as many different numbers as it can.
    fn get_position(state: &Self::State) -> u32;
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub max_state_count: u64,
    pub time: Option<Duration>,
    /// In bytes.
    pub memory: u64,
    pub max_depth: Option<u32>,
    /// The maximum number of groups of one depth.
    pub beam_width: Option<usize>,
    pub thread_count: usize,
}

impl Default for Limits {
    fn default() -> Self {
        let thread_count = std::thread::available_parallelism().map_or(1, usize::from);
        Self { max_state_count: u64::MAX, time: None, memory: 2 << 30, max_depth: None, beam_width: None, thread_count }
    }
}

/// The reason why a search did not visit every state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    States,
    Time,
    Memory,
    Depth,
    Beam,
    /// The search had its answer.
    Stopped,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["--max-states", "--seconds", "--memory", "--max-depth", "--beam", "a failure"][*self as usize])
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Statistics {
    pub state_count: u64,
    /// The number of pairs of an expanded state and a combination of keys.
    pub transition_count: u64,
    /// The number of frames up to which every path was played.
    pub depth: u32,
    /// `None` if no new state appeared.
    pub limit: Option<Limit>,
}

/// The result of a command that a limit can end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    Decided(Status),
    /// A limit was reached, so nothing is proved.
    Inconclusive,
}

impl Conclusion {
    pub fn get_exit_code(self) -> u8 {
        if let Self::Decided(status) = self { status as u8 } else { 3 }
    }
}

/// Receives the statistics so far, and the estimated memory in bytes.
pub type Progress<'a> = &'a dyn Fn(&Statistics, u64);

/// The index of a root, and the keys that follow it.
pub(super) type Path = (usize, Vec<Keys>);

/// The first edge to each state. A root is its own parent.
#[derive(Default)]
pub(super) struct PathTree {
    parents: Vec<u32>,
    keys: Vec<Keys>,
}

impl PathTree {
    fn add_node(&mut self, parent: u32, keys: Keys) -> u32 {
        self.parents.push(parent);
        self.keys.push(keys);
        self.parents.len() as u32 - 1
    }

    pub fn get_node_count(&self) -> usize {
        self.parents.len()
    }

    pub fn build_path(&self, mut node: usize) -> Path {
        let mut keys = Vec::new();
        while self.parents[node] as usize != node {
            keys.push(self.keys[node]);
            node = self.parents[node] as usize;
        }
        keys.reverse();
        (node, keys)
    }
}

/// The latches with which a state was reached, and its latest group.
#[derive(Clone, Copy, Default)]
struct VisitedState {
    latches: LatchSet,
    group_depth: u32,
    group_index: u32,
}

/// Visits every state that follows `roots`. `inspect_path` gets each reported path, and returns whether to extend it, or
/// ends the search.
pub(super) fn explore_states<M: Model>(
    model: &M,
    roots: Vec<(StateKey, M::State, ControlStates)>,
    limits: &Limits,
    report_progress: Progress,
    mut inspect_path: impl FnMut(Path) -> Result<ControlFlow<(), bool>>,
) -> Result<(Statistics, PathTree)> {
    let (pool, start_time) =
        (rayon::ThreadPoolBuilder::new().num_threads(limits.thread_count).build()?, Instant::now());
    let (mut tree, mut statistics) = (PathTree::default(), Statistics::default());
    let (mut visited, mut position_counts) = (HashMap::<StateKey, VisitedState>::new(), HashMap::new());
    let mut frontier = Vec::new();
    for (key, state, latches) in roots {
        visited.entry(key).or_default().latches.insert(latches);
        frontier.push(Group { state, members: vec![(latches, tree.add_node(frontier.len() as u32, Keys::NONE))] });
    }
    let (mut frontier_size, mut is_pruned) = (0, false);
    let limit = 'search: loop {
        if frontier.is_empty() {
            break is_pruned.then_some(Limit::Beam);
        } else if limits.max_depth == Some(statistics.depth) {
            break Some(Limit::Depth);
        }
        let (mut next, mut next_size, depth) = (Vec::<Group<M::State>>::new(), 0, statistics.depth + 1);
        let mut groups = frontier.into_iter();
        while groups.len() > 0 {
            // A table or a vector that grows holds its old and its new memory at once.
            let table_size =
                3 * visited.capacity() * size_of::<(StateKey, VisitedState)>() + 3 * 5 * tree.parents.len();
            let memory = (table_size + frontier_size + 2 * next_size) as u64;
            statistics.state_count = tree.parents.len() as u64;
            report_progress(&statistics, memory);
            if statistics.state_count >= limits.max_state_count.min(u64::from(u32::MAX) / 2) {
                break 'search Some(Limit::States);
            } else if memory > limits.memory {
                break 'search Some(Limit::Memory);
            } else if limits.time.is_some_and(|time| start_time.elapsed() > time) {
                break 'search Some(Limit::Time);
            }

            let batch: Vec<_> = groups.by_ref().take(BATCH_SIZE).collect();
            statistics.transition_count +=
                batch.iter().map(|it| it.members.len() * ALL_KEYS.len()).sum::<usize>() as u64;
            let expand_group = |buffer: &mut M::Buffer, group| {
                let mut successors = model.expand_group(buffer, &group);
                successors.retain_mut(|successor| remove_known_edges(successor, &visited));
                successors
            };
            let tasks = batch.into_par_iter().with_min_len(MIN_TASK_SIZE);
            let results: Vec<_> = pool.install(|| tasks.map_init(|| model.create_buffer(), expand_group).collect());
            for Successor { key, verdict, state, edges } in results.into_iter().flatten() {
                if verdict.is_reported {
                    let (root, mut keys) = tree.build_path(edges[0].parent as usize);
                    keys.push(edges[0].keys);
                    match inspect_path((root, keys))? {
                        ControlFlow::Break(()) => break 'search Some(Limit::Stopped),
                        ControlFlow::Continue(false) => continue,
                        ControlFlow::Continue(true) => {}
                    }
                }
                let Some(state) = state else { continue };
                let entry = visited.entry(key).or_default();
                let new_edges = edges.into_iter().filter(|edge| entry.latches.insert(edge.latches));
                let members: Vec<_> =
                    new_edges.map(|edge| (edge.latches, tree.add_node(edge.parent, edge.keys))).collect();
                next_size += size_of_val(&members[..]);
                if entry.group_depth == depth {
                    next[entry.group_index as usize].members.extend(members);
                } else if !members.is_empty() {
                    (entry.group_depth, entry.group_index) = (depth, next.len() as u32);
                    next_size += size_of::<Group<M::State>>() + M::get_heap_size(&state);
                    next.push(Group { state, members });
                }
            }
        }
        if let Some(width) = limits.beam_width.filter(|&width| next.len() > width) {
            is_pruned = true;
            next_size = next_size / next.len() * width;
            next = select_beam::<M>(next, width, &mut position_counts);
        }
        (frontier, frontier_size, statistics.depth) = (next, next_size, depth);
    };
    let limit = if is_pruned && limit == Some(Limit::Stopped) { Some(Limit::Beam) } else { limit };
    Ok((Statistics { state_count: tree.parents.len() as u64, limit, ..statistics }, tree))
}

/// Removes the edges to visited states. Returns whether `successor` is still needed.
fn remove_known_edges<S>(successor: &mut Successor<S>, visited: &HashMap<StateKey, VisitedState>) -> bool {
    let (first_edge, mut latches) = (successor.edges[0], visited.get(&successor.key).map_or_default(|it| it.latches));
    successor.edges.retain(|edge| successor.state.is_some() && latches.insert(edge.latches));
    if successor.edges.is_empty() && successor.verdict.is_reported {
        successor.edges.push(first_edge);
    }
    !successor.edges.is_empty()
}

/// Keeps the `width` groups whose positions were kept least often. `position_counts` has those numbers.
fn select_beam<M: Model>(
    groups: Vec<Group<M::State>>,
    width: usize,
    position_counts: &mut HashMap<u32, u32>,
) -> Vec<Group<M::State>> {
    let mut counts = position_counts.clone();
    let rank_group = |group: Group<M::State>| {
        let count = counts.entry(M::get_position(&group.state)).or_default();
        (std::mem::replace(count, *count + 1), group)
    };
    let mut ranked: Vec<_> = groups.into_iter().map(rank_group).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.truncate(width);
    ranked.iter().for_each(|(_, group)| *position_counts.entry(M::get_position(&group.state)).or_default() += 1);
    ranked.into_iter().map(|(_, group)| group).collect()
}
