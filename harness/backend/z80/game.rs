//! A whole game on the emulator.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bytemuck::Zeroable;
use popdiff_port::{Keys, Level, LevelNumber, LevelSet};
use z80emu::{Cpu, Reg8};

use super::address::Address;
use super::arena::Arena;
use super::bindings::{HEAD_SIZE, resolve_variable};
use super::callee::{Callee, EntryPoint, read_pointer};
use super::emulator::{Arguments, EmulatorState};
use super::manifest::{AddressSpec, GameSpec, VariableSpec};
use super::program::Program;
use crate::backend::plugin::{RunArguments, Variables};
use crate::backend::process::protocol::list_options;
use crate::engine::{Engine, EngineError, Profile};
use crate::frame::{FieldSet, Frame, FrameMetrics, Values};
use crate::scenario::Scenario;

/// The size of `struct popdiff_run`.
const RUN_SIZE: usize = 47;
const REGISTERS: [(&str, Reg8); 7] =
    [("a", Reg8::A), ("b", Reg8::B), ("c", Reg8::C), ("d", Reg8::D), ("e", Reg8::E), ("h", Reg8::H), ("l", Reg8::L)];

/// Where an input is stored, or a result is found.
#[derive(Clone, Copy)]
enum Location {
    Register(Reg8),
    Variable(Address, usize),
}

impl Location {
    /// Resolves the manifest's `game.KEY`, whose value has `size` bytes.
    fn resolve(program: &mut Program, key: &str, spec: &Option<VariableSpec>, size: usize) -> Result<Option<Self>> {
        let Some(spec) = spec else { return Ok(None) };
        if let VariableSpec::Address(AddressSpec::Expression(name)) = spec
            && let Some(&(_, register)) = REGISTERS.iter().find(|(it, _)| it.eq_ignore_ascii_case(name))
        {
            ensure!(size == 1, "`game.{key}` has {size} bytes, and does not fit in register {name}");
            return Ok(Some(Self::Register(register)));
        }
        let (address, actual_size) = resolve_variable(program, spec, size).with_context(|| format!("`game.{key}`"))?;
        let is_size_valid = if size == Level::SIZE { actual_size >= size } else { (size..=8).contains(&actual_size) };
        ensure!(is_size_valid, "`game.{key}` has {size} bytes, and its variable has {actual_size}");
        Ok(Some(Self::Variable(address, if size == Level::SIZE { size } else { actual_size })))
    }

    fn store_integer(self, state: &mut EmulatorState, value: i64) {
        match self {
            Self::Register(register) => state.cpu.set_reg(register, None, value as u8),
            Self::Variable(address, size) => state.memory.write_bytes(address, &value.to_le_bytes()[..size]),
        }
    }

    fn is_nonzero(self, state: &EmulatorState) -> bool {
        match self {
            Self::Register(register) => state.cpu.get_reg(register, None) != 0,
            Self::Variable(address, size) => {
                state.memory.read_array::<8>(address)[..size].iter().any(|&byte| byte != 0)
            }
        }
    }
}

/// How `step` tells that the game continues.
#[derive(Clone, Copy)]
enum RunningFlag {
    ReturnValue,
    At(Location),
    AlwaysSet,
}

/// The routines of a game, and the locations of their inputs.
pub struct GameInterface {
    start: EntryPoint,
    pub step: EntryPoint,
    /// Whether `start` takes a pointer to a `struct popdiff_run`.
    pub takes_run: bool,
    /// `None` if the keys are the argument of `step`.
    keys: Option<Location>,
    running: RunningFlag,
    level: Option<Location>,
    /// The level number, the room, the row, the column, the facing and the seed.
    numbers: [Option<Location>; 6],
}

impl GameInterface {
    /// Reads the `popdiff_game` at `address`.
    pub fn from_constant(program: &mut Program, address: Address) -> Result<Self> {
        let mut read_entry_point = |index: usize, name| {
            let pointer = read_pointer(&program.emulator.state.memory, address.add_offset(HEAD_SIZE + 2 * index));
            let pointer = pointer.context("`popdiff_game` needs both `start` and `step`")?;
            anyhow::Ok(EntryPoint { routine: program.create_routine(pointer, &format!("popdiff_game.{name}"))?, name })
        };
        let (start, step) = (read_entry_point(0, "start")?, read_entry_point(1, "step")?);
        Ok(Self {
            start,
            step,
            takes_run: true,
            keys: None,
            running: RunningFlag::ReturnValue,
            level: None,
            numbers: [None; 6],
        })
    }

    pub fn from_manifest(program: &mut Program, spec: &GameSpec) -> Result<Self> {
        let start = EntryPoint { routine: program.resolve_routine(&spec.start, "game.start")?, name: "start" };
        let step = EntryPoint { routine: program.resolve_routine(&spec.step, "game.step")?, name: "step" };
        let mut resolve = |key, spec, size| Location::resolve(program, key, spec, size);
        let numbers = [
            resolve("level_number", &spec.level_number, 1)?,
            resolve("room", &spec.room, 1)?,
            resolve("row", &spec.row, 1)?,
            resolve("col", &spec.col, 1)?,
            resolve("facing", &spec.facing, 1)?,
            resolve("seed", &spec.seed, 4)?,
        ];
        let is_in_hl = |location: &Option<_>| matches!(location, Some(Location::Register(Reg8::H | Reg8::L)));
        ensure!(!spec.pass_run || !numbers.iter().any(is_in_hl), "with `game.pass_run`, no other input can be in HL");
        Ok(Self {
            start,
            step,
            takes_run: spec.pass_run,
            keys: resolve("keys", &spec.keys, 1)?,
            running: resolve("running", &spec.running, 1)?.map_or(RunningFlag::AlwaysSet, RunningFlag::At),
            level: resolve("level", &spec.level, Level::SIZE)?,
            numbers,
        })
    }
}

pub struct GameEngine {
    callee: Callee,
    interface: GameInterface,
    variables: Variables<Address>,
    /// The memory that is free at the start of a run.
    arena: Arena,
    keys: Arc<[Keys]>,
    /// The tick that the next `advance` returns. `None` after the end of the run.
    next_tick: Option<usize>,
    values: Values,
    level: Box<[u8; Level::SIZE]>,
    has_level: bool,
    metrics: FrameMetrics,
}

impl GameEngine {
    pub fn new(callee: Callee, interface: GameInterface, variables: Variables<Address>, arena: Arena) -> Result<Self> {
        if interface.takes_run {
            let mut arena = arena.clone();
            arena.allocate(Level::SIZE, "the level")?;
            arena.allocate(RUN_SIZE, "`struct popdiff_run`")?;
        }
        Ok(Self {
            callee,
            interface,
            variables,
            arena,
            keys: Arc::default(),
            next_tick: None,
            values: Values::zeroed(),
            level: Box::new([0; _]),
            has_level: false,
            metrics: FrameMetrics::default(),
        })
    }

    /// Stores the levels, and returns their addresses. A level that does not fit is null, unless `scenario` loads it.
    fn store_levels(
        &mut self,
        arena: &mut Arena,
        run: &RunArguments,
        scenario: &Scenario,
    ) -> Result<[u16; LevelNumber::COUNT]> {
        let is_same = |first: Option<&Level>, second: Option<&Level>| {
            first.map(std::ptr::from_ref) == second.map(std::ptr::from_ref)
        };
        let mut required = vec![run.level];
        if !run.levels.iter().all(|&level| is_same(level, run.get_first_level())) {
            required.extend(scenario.list_loaded_levels().map_or_default(|levels| levels.numbers));
        }
        let mut addresses = [0; LevelNumber::COUNT];
        for number in required.iter().copied().chain((0..LevelNumber::COUNT as u16).map(LevelNumber)) {
            let index = usize::from(number.0);
            let Some(&Some(level)) = run.levels.get(index).filter(|_| addresses[index] == 0) else { continue };
            let address = match required.contains(&number) {
                true => Some(arena.allocate(Level::SIZE, &format!("level {index}"))?),
                false => arena.allocate_outside_stack(Level::SIZE),
            };
            let Some(address) = address else { break };
            self.callee.store_argument(address, level.as_bytes());
            let copies = addresses.iter_mut().zip(run.levels).filter(|&(_, other)| is_same(other, Some(level)));
            copies.for_each(|(copy_address, _)| *copy_address = address);
        }
        Ok(addresses)
    }

    /// Stores a `struct popdiff_run` and all that it points to, and returns its address.
    fn store_run(&mut self, arena: &mut Arena, run: &RunArguments, scenario: &Scenario) -> Result<u16> {
        let mut store = |bytes: &[u8], purpose| {
            arena.allocate(bytes.len(), purpose).inspect(|&address| self.callee.store_argument(address, bytes))
        };
        let state = if run.state.is_empty() { 0 } else { store(run.state, "the saved state")? };
        let mut options = Vec::new();
        for (name, value) in run.options {
            options.extend(store(format!("{name}\0").as_bytes(), "the options")?.to_le_bytes());
            options.extend(value.to_le_bytes());
        }
        let options = store(&[&options[..], &[0; 6]].concat(), "the options")?;
        let address = arena.allocate(RUN_SIZE, "`struct popdiff_run`")?;
        let words =
            self.store_levels(arena, run, scenario)?.into_iter().chain([options, state, run.state.len() as u16]);
        let bytes: Vec<_> =
            words.flat_map(u16::to_le_bytes).chain(run.seed.to_le_bytes()).chain(run.encode_start()).collect();
        self.callee.store_argument(address, &bytes);
        Ok(address)
    }

    /// Stores the inputs of `scenario`, and returns the arguments of `start`.
    fn store_inputs(&mut self, scenario: &Scenario) -> Result<Arguments> {
        let run = RunArguments {
            levels: std::array::from_fn(|number| scenario.level(LevelNumber(number as u16))),
            options: &list_options(&scenario.rules),
            state: scenario.saved.as_ref().map_or(&[], |saved| saved.as_bytes()),
            seed: scenario.seed,
            level: scenario.level,
        };
        let mut arena = self.arena.clone();
        let address = self.interface.takes_run.then(|| self.store_run(&mut arena, &run, scenario)).transpose()?;
        self.callee.set_stack(&arena);

        let state = &mut self.callee.emulator.state;
        if let (Some(Location::Variable(address, _)), Some(level)) = (self.interface.level, run.get_first_level()) {
            state.memory.write_bytes(address, level.as_bytes());
        }
        let numbers = run.encode_start().map(|byte| i64::from(byte as i8)).into_iter().chain([run.seed.into()]);
        for (location, number) in self.interface.numbers.into_iter().zip(numbers) {
            location.into_iter().for_each(|location| location.store_integer(state, number));
        }
        Ok(address.map_or(Arguments::None, Arguments::Pointer))
    }

    /// Plays one frame. Returns `false` if it ended the game.
    #[inline]
    fn call_step(&mut self, keys: u8) -> Result<bool> {
        let GameInterface { step, keys: location, running, .. } = self.interface;
        location.into_iter().for_each(|it| it.store_integer(&mut self.callee.emulator.state, keys.into()));
        let result = self.callee.call_entry_point(step, location.map_or(Arguments::Byte(keys), |_| Arguments::None))?;
        Ok(match running {
            RunningFlag::ReturnValue => result != 0,
            RunningFlag::At(location) => location.is_nonzero(&self.callee.emulator.state),
            RunningFlag::AlwaysSet => true,
        })
    }
}

impl Engine for GameEngine {
    fn start(&mut self, scenario: &Scenario) -> Result<FieldSet, EngineError> {
        (self.keys, self.next_tick) = (scenario.keys.clone(), None);
        self.callee.restore_initial_state();
        let arguments = self.store_inputs(scenario).map_err(EngineError::InvalidInput)?;
        self.callee.call_entry_point(self.interface.start, arguments).map_err(EngineError::Failed)?;
        self.callee.take_profile();
        self.next_tick = Some(0);
        Ok(self.variables.get_fields())
    }

    fn advance(&mut self) -> Result<bool, EngineError> {
        let Some(tick) = self.next_tick.take().filter(|&tick| tick <= self.keys.len()) else { return Ok(false) };
        if tick > 0 && !self.call_step(self.keys[tick - 1].to_byte()).map_err(EngineError::Failed)? {
            return Ok(false);
        }
        self.metrics = self.callee.finish_frame();
        let memory = self.callee.get_memory();
        self.variables.capture_values(memory, &mut self.values).map_err(EngineError::Failed)?;
        self.has_level = self.variables.capture_level(memory, &mut self.level);
        self.next_tick = Some(tick + 1);
        Ok(true)
    }

    fn get_frame(&self) -> Frame<'_> {
        Frame { metrics: self.metrics, ..Frame::new(&self.values, self.has_level.then_some(&self.level)) }
    }

    fn take_profile(&mut self) -> Option<Profile> {
        self.callee.take_profile()
    }
}
