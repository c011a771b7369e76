//! One game as a transition system.
//!
//! In most frames the kid cannot act, and the keys change only his latches. So each input runs only the first part of the
//! frame, which applies the keys, and the inputs with equal results share the rest of the frame.

use std::hash::Hash;

use bytemuck::Zeroable;
use popdiff_port::collision::History;
use popdiff_port::{Clock, ControlStates, DirtyChunks, Game, Snapshot};

use super::breadth_first::{Edge, Group, Model, Successor, Verdict};
use super::inputs::{ALL_KEYS, LatchSet};
use super::state::{GameBuffer, GameState, StateKey};
use crate::frame::Values;
use crate::scenario::Scenario;

/// Decides what becomes of each frame of a search.
pub(super) trait Observer: Sync {
    type History: History + Clone + Hash + Send;

    /// Writes the reference's fields to `values`.
    fn capture_values(game: &Game<Self::History>, values: &mut Values);
    /// `before` has the fields of the previous frame. It is not called for a frame that ends the game.
    fn observe_frame(&self, before: &Values, game: &mut Game<Self::History>) -> Verdict;
}

pub(super) struct GameModel<'a, O: Observer> {
    /// It provides the rules and the later levels.
    pub scenario: &'a Scenario,
    pub observer: &'a O,
    pub create_game: &'a (dyn Fn() -> Game<O::History> + Sync),
    /// If set, it replaces the clock in each key. Of two states that differ only in time, the earlier one is then kept.
    pub key_clock: Option<Clock>,
}

impl<O: Observer> GameModel<'_, O> {
    pub fn create_root(&self, game: Game<O::History>) -> (StateKey, GameState<O::History>, ControlStates) {
        let mut buffer = GameBuffer::new(game);
        (buffer.compute_key(None, self.key_clock), buffer.store_state(None), buffer.game.world.saved_controls)
    }
}

/// The inputs with one combination of keys that leave the game in one state when they have been applied.
struct InputClass {
    snapshot: Option<Snapshot>,
    /// The latches of one of the inputs, before the frame.
    latches: ControlStates,
    edges: Vec<Edge>,
}

impl<O: Observer> Model for GameModel<'_, O> {
    type State = GameState<O::History>;
    type Buffer = GameBuffer<O::History>;

    fn create_buffer(&self) -> Self::Buffer {
        GameBuffer::new((self.create_game)())
    }

    fn expand_group(&self, buffer: &mut Self::Buffer, group: &Group<Self::State>) -> Vec<Successor<Self::State>> {
        let (mut before, mut successors) = (Values::zeroed(), Vec::<Successor<_>>::new());
        buffer.load_state(&group.state);
        O::capture_values(&buffer.game, &mut before);
        let level_number = buffer.game.world.progress.level;
        buffer.game.begin_frame();
        let start = buffer.store_state(Some(&group.state));
        for &keys in ALL_KEYS.iter() {
            let (mut classes, mut applied_latches) = (Vec::<InputClass>::new(), LatchSet::default());
            buffer.load_state(&start);
            for &(latches, parent) in group.members.iter().filter(|(it, _)| applied_latches.insert(it.apply_keys(keys)))
            {
                let game = &mut buffer.game;
                game.world.saved_controls = latches;
                game.apply_keys(keys);
                let edge = Edge { parent, keys, latches: game.world.saved_controls };
                let is_level_changed = game.world.level.get_dirty_chunks() != DirtyChunks::NONE;
                let is_same =
                    |class: &&mut InputClass| class.snapshot.as_ref().is_some_and(|it| game.equals_snapshot(it));
                match classes.iter_mut().find(is_same).filter(|_| !is_level_changed) {
                    Some(class) => class.edges.push(edge),
                    None => {
                        let snapshot = (!is_level_changed).then(|| game.take_snapshot());
                        classes.push(InputClass { snapshot, latches, edges: vec![edge] });
                    }
                }
                buffer.load_state(&start);
            }
            for InputClass { latches, mut edges, .. } in classes {
                buffer.load_state(&start);
                let game = &mut buffer.game;
                game.world.saved_controls = latches;
                game.apply_keys(keys);
                if game.finish_frame(keys, self.scenario).is_err() {
                    continue;
                }
                if game.world.progress.level != level_number {
                    edges.iter_mut().for_each(|edge| edge.latches = game.world.saved_controls);
                }
                let verdict = self.observer.observe_frame(&before, game);
                let key = buffer.compute_key(Some(&start), self.key_clock);
                match successors.iter_mut().find(|it| (it.key, it.verdict) == (key, verdict)) {
                    Some(successor) => successor.edges.append(&mut edges),
                    None => {
                        let state = (!verdict.is_final).then(|| buffer.store_state(Some(&start)));
                        successors.push(Successor { key, verdict, state, edges });
                    }
                }
            }
        }
        successors
    }

    fn get_heap_size(state: &Self::State) -> usize {
        state.get_heap_size()
    }

    fn get_position(state: &Self::State) -> u32 {
        state.get_position()
    }
}
