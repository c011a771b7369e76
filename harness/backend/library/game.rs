//! Calls a library's `popdiff_game`.

use std::ffi::CString;
use std::ptr::null;

use anyhow::{Context, Result};
use popdiff_port::Keys;

use super::interface::{HostMemory, HostVariable, Plugin, read_head};
use crate::backend::plugin::{RunArguments, Variables, abi};
use crate::backend::process::FrameBuffer;
use crate::backend::process::protocol::Request;
use crate::frame::FieldSet;

pub struct GamePlugin {
    start: unsafe extern "C" fn(&abi::Run),
    step: unsafe extern "C" fn(u8) -> u8,
    variables: Variables<HostVariable>,
    lacks: String,
}

impl GamePlugin {
    /// # Safety
    ///
    /// `game` must be as `popdiff.h` specifies, in a library that stays loaded.
    pub unsafe fn new(game: &abi::Game) -> Result<Self> {
        let (start, step) = game.start.zip(game.step).context("`popdiff_game` needs both `start` and `step`")?;
        // SAFETY: the caller guarantees the pointers in `game.head`.
        let (variables, lacks) = unsafe { read_head(&game.head) }?;
        Ok(Self { start, step, variables, lacks })
    }
}

impl Plugin for GamePlugin {
    const IS_HISTORY: bool = false;

    fn get_fields(&self) -> FieldSet {
        self.variables.get_fields()
    }

    fn format_missing_features(&self) -> String {
        self.lacks.clone()
    }

    fn run_request(
        &self,
        request: &Request,
        frame: &mut FrameBuffer,
        mut send_frame: impl FnMut(&FrameBuffer) -> Result<()>,
    ) -> Result<()> {
        let Request { levels, options, state, seed, level, .. } = request;
        let arguments =
            RunArguments { levels: levels.each_ref().map(Option::as_ref), options, state, seed: *seed, level: *level };
        let names: Vec<_> = options.iter().map(|(name, _)| CString::new(&**name)).collect::<Result<_, _>>()?;
        let options = names.iter().zip(options).map(|(name, &(_, value))| (name.as_ptr(), value.into()));
        let options: Vec<_> =
            options.chain([(null(), 0)]).map(|(name, value)| abi::GameOption { name, value }).collect();
        let [level, room, row, col, facing] = arguments.encode_start();
        let run = abi::Run {
            levels: arguments.levels.map(|level| level.map_or(null(), |level| level.as_bytes().as_ptr())),
            options: options.as_ptr(),
            state: if state.is_empty() { null() } else { state.as_ptr() },
            state_size: state.len() as _,
            seed: arguments.seed.into(),
            level,
            room,
            row,
            col,
            facing: facing as i8,
        };
        // SAFETY: `new` guarantees the function's type. The pointers in `run` are valid until this function returns.
        unsafe { (self.start)(&run) };
        let mut keys = request.keys.iter().copied().map(Keys::to_byte);
        loop {
            self.variables.capture_values(&HostMemory, &mut frame.values)?;
            frame.has_level = self.variables.capture_level(&HostMemory, &mut frame.level).into();
            send_frame(frame)?;
            // SAFETY: `new` guarantees the function's type, and `start` has been called.
            if keys.next().is_none_or(|keys| unsafe { (self.step)(keys) } == 0) {
                return Ok(());
            }
        }
    }
}
