//! Finds the shortest keys that make some conditions true.

use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bytemuck::Zeroable;
use popdiff_port::collision::Tagged;
use popdiff_port::{Game, Rules};

use super::breadth_first::{Limits, Progress, Statistics, Verdict, explore_states};
use super::game_model::{GameModel, Observer};
use super::rule_model::{RuleModel, is_visibly_different};
use crate::frame::{self, Field, FieldSet, Values};
use crate::ledger::Condition;
use crate::scenario::{Scenario, Simulation};

/// What a search looks for.
#[derive(Clone, Debug, Default)]
pub struct Goal {
    /// They are all true in the last frame.
    pub final_conditions: Vec<Condition>,
    /// They are all true in every added frame.
    pub invariants: Vec<Condition>,
    /// If set, the last frame must look different under these rules.
    pub other_rules: Option<Rules>,
}

pub struct SearchResult {
    /// The scenario with the keys that reach the goal. They are shortest unless the limit is `Limit::Beam`.
    pub scenario: Option<Scenario>,
    pub statistics: Statistics,
}

impl Observer for Goal {
    type History = Tagged;

    fn capture_values(game: &Game, values: &mut Values) {
        frame::capture_world(game, values);
        frame::capture_tagged(&game.history, values);
    }

    fn observe_frame(&self, before: &Values, game: &mut Game) -> Verdict {
        let mut values = Values::zeroed();
        Self::capture_values(game, &mut values);
        let are_true =
            |conditions: &[Condition]| conditions.iter().all(|it| it.is_true_in_frame(Some(before), &values));
        let is_allowed = game.world.undefined.is_none() && are_true(&self.invariants);
        Verdict {
            is_reported: is_allowed && are_true(&self.final_conditions),
            is_final: !is_allowed || !game.world.prince.is_alive(),
        }
    }
}

/// Plays all keys of `scenario`. Returns the game, and the fields of the last two frames.
fn play_scenario(scenario: &Scenario) -> Result<(Game, Option<Values>, Values)> {
    let (mut simulation, mut before, mut last) = (Simulation::new(scenario), None, None);
    while let Some((_, game)) = simulation.next_frame() {
        before = last;
        Goal::capture_values(game, last.insert(Values::zeroed()));
    }
    simulation.check_levels()?;
    let game = simulation.get_game().filter(|_| simulation.get_ending().is_none());
    game.zip(last).map(|(game, last)| (*game, before, last)).context("the game ends before the scenario's last key")
}

impl Goal {
    /// Searches for the keys that follow those of `scenario`. A path ends when the kid dies, or in an undefined frame.
    pub fn search_keys(&self, scenario: &Scenario, limits: &Limits, report_progress: Progress) -> Result<SearchResult> {
        let fields: FieldSet =
            self.final_conditions.iter().chain(&self.invariants).flat_map(Condition::iter_fields).collect();
        let is_unsupported = |field: &Field| {
            field.get_name().starts_with("ctrl1_") || !FieldSet::SDLPOP.difference(FieldSet::HASHES).contains(*field)
        };
        let unsupported: FieldSet = fields.iter().filter(is_unsupported).collect();
        ensure!(
            unsupported.is_empty(),
            "the conditions of a search cannot use {}",
            unsupported.list_names().join(", ")
        );
        let uses_clock = fields.iter().any(|field| field.get_name().starts_with("rem_"));

        let (game, before, last) = play_scenario(scenario)?;
        let other = self
            .other_rules
            .map(|rules| play_scenario(&Scenario { rules: Arc::new(rules), ..scenario.clone() }))
            .transpose()?;
        let is_reached = self.final_conditions.iter().all(|it| it.is_true_in_frame(before.as_ref(), &last))
            && other.is_none_or(|(.., other_last)| is_visibly_different(&[last, other_last]));
        if is_reached && !scenario.keys.is_empty() {
            return Ok(SearchResult { scenario: Some(scenario.clone()), statistics: Statistics::default() });
        }

        let (key_clock, mut result) = ((!uses_clock).then_some(game.world.clock), None);
        let accept_path = |(_, keys): (_, Vec<_>)| {
            result = Some(scenario.with_keys([&scenario.keys[..], &keys].concat()));
            Ok(ControlFlow::Break(()))
        };
        let (statistics, _) = match other {
            Some((other_game, ..)) => {
                let model = RuleModel { scenario, games: [game, other_game], observer: self, key_clock };
                explore_states(&model, vec![model.create_root()], limits, report_progress, accept_path)?
            }
            None => {
                let model = GameModel { scenario, observer: self, create_game: &|| game, key_clock };
                explore_states(&model, vec![model.create_root(game)], limits, report_progress, accept_path)?
            }
        };
        Ok(SearchResult { scenario: result, statistics })
    }
}
