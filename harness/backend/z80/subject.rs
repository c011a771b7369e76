//! Opens an image or a manifest as an engine.

use std::path::Path;

use anyhow::{Result, bail};

use super::bindings::Bindings;
use super::callee::{Callee, EntryPoint};
use super::game::{GameEngine, GameInterface};
use super::history::{HistoryEngine, HistoryInterface};
use super::manifest::Manifest;
use super::program::{Program, read_manifest};
use crate::backend::plugin::HISTORY_FIELDS;
use crate::backend::process::protocol::split_words;
use crate::engine::{Engine, Feature, FeatureSet};
use crate::frame::FieldSet;
use crate::frame::collision::validate_fields;
use crate::util::parse_value_enum;

pub struct Z80Subject {
    pub engine: Box<dyn Engine>,
    pub fields: FieldSet,
    pub missing_features: FeatureSet,
}

enum Interface {
    Game(GameInterface),
    History(HistoryInterface),
}

/// Reads the routines that `manifest` names, or else the constant of `popdiff.h`.
fn read_interface(program: &mut Program, manifest: &Manifest) -> Result<(Interface, Bindings)> {
    if let Some(spec) = &manifest.game {
        return Ok((Interface::Game(GameInterface::from_manifest(program, spec)?), Bindings::default()));
    }
    if let Some(spec) = &manifest.history {
        return Ok((Interface::History(HistoryInterface::from_manifest(program, spec)?), Bindings::default()));
    }
    match ["popdiff_game", "popdiff_history"].map(|name| program.symbols.find_symbol(name)) {
        [Some(address), None] => {
            let bindings = Bindings::read_head(program, "popdiff_game", address)?;
            Ok((Interface::Game(GameInterface::from_constant(program, address)?), bindings))
        }
        [None, Some(address)] => {
            let bindings = Bindings::read_head(program, "popdiff_history", address)?;
            Ok((Interface::History(HistoryInterface::from_constant(program, address)?), bindings))
        }
        _ => bail!(
            "the image must define either `popdiff_game` or `popdiff_history`, or have a manifest that names its \
             routines. `popdiff header` prints their types"
        ),
    }
}

/// Whether the debug information has a parameter of `entry_point` on the stack, where `__sdcccall(1)` would have none.
fn has_stack_parameter(program: &Program, entry_point: Option<EntryPoint>) -> bool {
    let address = entry_point.map(|it| it.routine).filter(|routine| !routine.is_banked).map(|routine| routine.address);
    program.symbols.debug_info.functions.iter().any(|it| Some(it.start) == address && it.has_stack_parameter)
}

impl Z80Subject {
    /// `path` is a manifest if it ends in `.toml`, and otherwise an image in Intel HEX.
    pub fn open(path: &Path, is_profiling: bool) -> Result<Self> {
        let (manifest, source) = read_manifest(path)?;
        let mut program = Program::load(&manifest, source.as_ref())?;
        program.run_startup_code(&manifest)?;
        let (interface, mut bindings) = read_interface(&mut program, &manifest)?;
        let (candidates, frame_entry_point) = match &interface {
            Interface::Game(game) => (FieldSet::ALL, Some(game.step)),
            Interface::History(history) => (HISTORY_FIELDS, history.get_record_entry_point()),
        };
        if source.is_some() {
            bindings.add_manifest(&mut program, &manifest, candidates)?;
        }
        let Bindings { variables, lacks, has_sdcccall_0_flag } = bindings;
        let is_sdcccall_0 = has_sdcccall_0_flag || has_stack_parameter(&program, frame_entry_point);
        let arena = program.create_arena()?;
        let sdcccall = manifest.sdcccall.unwrap_or(if is_sdcccall_0 { 0 } else { 1 });
        let callee = Callee::new(program.emulator, program.symbols, sdcccall, is_profiling);

        let (fields, lacks, engine): (_, _, Box<dyn Engine>) = match interface {
            Interface::Game(game) => {
                // Only `struct popdiff_run` has the later levels, the options and the saved state.
                let lacks = if game.takes_run { lacks } else { format!("levels options saves {lacks}") };
                (variables.get_fields(), lacks, Box::new(GameEngine::new(callee, game, variables, arena)?))
            }
            Interface::History(history) => {
                let declaration = history.get_declaration(variables.get_fields());
                let engine = HistoryEngine::new(callee, &history, variables, arena)?;
                (declaration.get_game_fields(), declaration.complete_lacks(&lacks), Box::new(engine))
            }
        };
        validate_fields(fields)?;
        let features = lacks.lines().flat_map(split_words).map(|name| parse_value_enum::<Feature>("feature", name));
        Ok(Self { engine, fields, missing_features: features.collect::<Result<_>>()? })
    }
}
