//! Calls a library's `popdiff_history`.

use anyhow::Result;
use popdiff_port::{Game, Level, LevelSet, SavedState};

use super::interface::{HostMemory, HostVariable, Plugin, read_head};
use crate::backend::plugin::{HistoryCalls, HistoryDeclaration, PluginHistory, Variables, abi};
use crate::backend::process::FrameBuffer;
use crate::backend::process::protocol::Request;
use crate::engine::{CheckedHistory, Resynchronizer};
use crate::frame::{self, FieldSet};

/// The library's functions, which have the types that `popdiff.h` specifies.
#[derive(Clone, Copy)]
struct HostCalls(&'static abi::History);

impl HistoryCalls for HostCalls {
    fn reset(&self) {
        // SAFETY: the function takes no argument.
        self.0.reset.into_iter().for_each(|reset| unsafe { reset() });
    }

    fn invalidate(&self) {
        // SAFETY: the function takes no argument.
        self.0.invalidate.into_iter().for_each(|invalidate| unsafe { invalidate() });
    }

    fn shift(&self, columns: i8) {
        // SAFETY: the function takes a number only.
        self.0.shift.into_iter().for_each(|shift| unsafe { shift(columns) });
    }

    #[inline]
    fn record(&self, scan: &abi::Scan, _: &Level) -> [i8; 2] {
        let mut edges = [abi::NO_COLUMN; 2];
        // SAFETY: `scan.level` points to the level, which outlives the call.
        self.0.record.into_iter().for_each(|record| unsafe { record(scan, &mut edges) });
        edges
    }

    fn is_wedged(&self, col: i8) -> bool {
        // SAFETY: the function takes a number only.
        self.0.is_wedged.is_some_and(|is_wedged| unsafe { is_wedged(col) } != 0)
    }

    #[inline]
    fn is_straddled(&self, col: i8) -> bool {
        // SAFETY: the function takes a number only.
        self.0.is_straddled.is_some_and(|is_straddled| unsafe { is_straddled(col) } != 0)
    }

    fn adopt(&self, saved: &abi::Saved, _: &Level) {
        // SAFETY: `saved.level` points to the level, which outlives the call.
        self.0.adopt.into_iter().for_each(|adopt| unsafe { adopt(saved) });
    }
}

pub struct HistoryPlugin {
    calls: HostCalls,
    declaration: HistoryDeclaration,
    variables: Variables<HostVariable>,
    lacks: String,
}

impl HistoryPlugin {
    /// # Safety
    ///
    /// `history` must be as `popdiff.h` specifies, in a library that stays loaded.
    pub unsafe fn new(history: &'static abi::History) -> Result<Self> {
        // SAFETY: the caller guarantees the pointers in `history.head`.
        let (variables, lacks) = unsafe { read_head(&history.head) }?;
        let declaration = HistoryDeclaration {
            at_side_exit: history.at_side_exit,
            at_vertical_exit: history.at_vertical_exit,
            has_function: [
                history.reset.is_some(),
                history.invalidate.is_some(),
                history.shift.is_some(),
                history.record.is_some(),
                history.is_wedged.is_some(),
                history.is_straddled.is_some(),
                history.adopt.is_some(),
            ],
            fields: variables.get_fields(),
        };
        declaration.validate()?;
        Ok(Self { calls: HostCalls(history), declaration, variables, lacks })
    }
}

impl Plugin for HistoryPlugin {
    const IS_HISTORY: bool = true;

    fn get_fields(&self) -> FieldSet {
        self.declaration.get_game_fields()
    }

    fn format_missing_features(&self) -> String {
        self.declaration.complete_lacks(&self.lacks)
    }

    fn run_request(
        &self,
        request: &Request,
        frame: &mut FrameBuffer,
        mut send_frame: impl FnMut(&FrameBuffer) -> Result<()>,
    ) -> Result<()> {
        self.calls.reset();
        let levels = &request.levels;
        let saved = (!request.state.is_empty()).then(|| SavedState::from_bytes(&request.state)).transpose()?;
        let (history, number, rules, seed) = (
            CheckedHistory::new(PluginHistory::new(self.calls, self.declaration)),
            request.level,
            request.parse_rules()?,
            request.seed,
        );
        // A saved state contains its level, and needs no level set.
        let started = match levels.level(number) {
            Some(_) => Game::from_history(history, levels, number, rules, seed, saved.as_ref()),
            None => Game::from_history(history, &Level::empty(), number, rules, seed, saved.as_ref()),
        };
        let Ok(mut game) = started else { return Ok(()) };
        let (mut remaining_keys, mut resynchronizer) =
            (request.keys.iter(), Resynchronizer::new(request.resync_end_tick));
        loop {
            frame::capture_world(&game, &mut frame.values);
            frame.level.copy_from_slice(game.world.level.as_bytes());
            frame.has_level = 1;
            self.variables.capture_values(&HostMemory, &mut frame.values)?;
            send_frame(frame)?;
            let Some(&keys) = remaining_keys.next() else { return Ok(()) };
            resynchronizer.prepare_frame(&mut game);
            if game.step(keys, levels).is_err() {
                return Ok(());
            }
            resynchronizer.finish_frame(&mut game, keys, levels, false);
        }
    }
}
