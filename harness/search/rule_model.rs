//! Two games with different rules and the same keys, as one transition system.

use bytemuck::Zeroable;
use popdiff_port::collision::Tagged;
use popdiff_port::{Clock, ControlStates, Game};

use super::breadth_first::{Edge, Group, Model, Successor, Verdict};
use super::game_model::Observer;
use super::inputs::{ALL_KEYS, get_latch_index};
use super::state::{GameBuffer, GameState, StateKey};
use crate::frame::{FieldGroup, FieldSet, Values};
use crate::scenario::Scenario;

/// Reports the frames that `observer` reports for the first game, if a player can tell the two games apart in them.
pub(super) struct RuleModel<'a, O> {
    pub scenario: &'a Scenario,
    pub games: [Game; 2],
    pub observer: &'a O,
    pub key_clock: Option<Clock>,
}

/// The latches are part of the state, as the rules can make them differ.
type PairState = [(GameState<Tagged>, ControlStates); 2];

/// Whether the two frames differ in a field that a player can see.
pub(super) fn is_visibly_different([first, second]: &[Values; 2]) -> bool {
    FieldSet::from_group(FieldGroup::Visible).iter().any(|field| field.get_bytes(first) != field.get_bytes(second))
}

impl<O: Observer<History = Tagged>> RuleModel<'_, O> {
    pub fn create_root(&self) -> (StateKey, PairState, ControlStates) {
        let (key, state) = self.store_pair(&mut self.create_buffer(), None);
        (key, state, ControlStates::default())
    }

    fn store_pair(&self, buffers: &mut [GameBuffer<Tagged>; 2], parent: Option<&PairState>) -> (StateKey, PairState) {
        let mut key: StateKey = 0;
        let state = [0, 1].map(|side| {
            let (buffer, parent) = (&mut buffers[side], parent.map(|pair| &pair[side].0));
            let latches = buffer.game.world.saved_controls;
            let latch_bits = (get_latch_index(latches) as StateKey) << (8 * side);
            key = key.wrapping_mul(0x1_0001) ^ buffer.compute_key(parent, self.key_clock) ^ latch_bits;
            (buffer.store_state(parent), latches)
        });
        (key, state)
    }
}

impl<O: Observer<History = Tagged>> Model for RuleModel<'_, O> {
    type State = PairState;
    type Buffer = [GameBuffer<Tagged>; 2];

    fn create_buffer(&self) -> Self::Buffer {
        self.games.map(GameBuffer::new)
    }

    fn expand_group(&self, buffers: &mut Self::Buffer, group: &Group<PairState>) -> Vec<Successor<PairState>> {
        let (mut before, mut values) = (Values::zeroed(), [Values::zeroed(); 2]);
        buffers[0].load_state(&group.state[0].0);
        O::capture_values(&buffers[0].game, &mut before);
        let play_frame = |&keys| {
            for ((buffer, (state, latches)), values) in buffers.iter_mut().zip(&group.state).zip(&mut values) {
                buffer.load_state(state);
                buffer.game.world.saved_controls = *latches;
                buffer.game.begin_frame();
                buffer.game.apply_keys(keys);
                buffer
                    .game
                    .finish_frame(keys, self.scenario)
                    .ok()
                    .filter(|()| buffer.game.world.undefined.is_none())?;
                O::capture_values(&buffer.game, values);
            }
            let Verdict { is_reported, is_final } = self.observer.observe_frame(&before, &mut buffers[0].game);
            let verdict = Verdict { is_reported: is_reported && is_visibly_different(&values), is_final };
            let (key, state) = self.store_pair(buffers, Some(&group.state));
            let edges = vec![Edge { parent: group.members[0].1, keys, latches: ControlStates::default() }];
            Some(Successor { key, verdict, state: (!is_final).then_some(state), edges })
        };
        ALL_KEYS.iter().filter_map(play_frame).collect()
    }

    fn get_heap_size(state: &PairState) -> usize {
        state.iter().map(|(state, _)| state.get_heap_size()).sum()
    }

    fn get_position(state: &PairState) -> u32 {
        state[0].0.get_position()
    }
}
