//! A collision history on the emulator, inside the port.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{Error, Result, ensure};
use popdiff_port::Level;

use super::address::Address;
use super::arena::Arena;
use super::bindings::HEAD_SIZE;
use super::callee::{Callee, EntryPoint, read_pointer};
use super::emulator::Arguments;
use super::manifest::{ExitCallSpec, HistorySpec};
use super::program::Program;
use crate::backend::plugin::{HistoryCalls, HistoryDeclaration, PluginHistory, Variables, abi};
use crate::engine::{CaptureHistory, Engine, EngineError, Port, Profile};
use crate::frame::{FieldSet, Frame, FrameMetrics, Values};
use crate::scenario::Scenario;

/// The size of `struct popdiff_scan`, which is larger than `struct popdiff_saved`.
const SCAN_SIZE: usize = 6 + 9 * abi::SCAN_WIDTH + 6;

/// The indices of [`HistoryDeclaration::FUNCTION_NAMES`].
#[derive(Clone, Copy)]
enum Function {
    Reset,
    Invalidate,
    Shift,
    Record,
    IsWedged,
    IsStraddled,
    Adopt,
}

/// The routines of a history, and the calls at an exit.
pub struct HistoryInterface {
    entry_points: [Option<EntryPoint>; 7],
    at_side_exit: [u8; 2],
    at_vertical_exit: [u8; 2],
}

impl HistoryInterface {
    /// Reads the `popdiff_history` at `address`.
    pub fn from_constant(program: &mut Program, address: Address) -> Result<Self> {
        let [at_side_exit, at_vertical_exit] =
            [0, 2].map(|offset| program.emulator.state.memory.read_array(address.add_offset(HEAD_SIZE + offset)));
        let mut entry_points = [None; _];
        for (index, name) in HistoryDeclaration::FUNCTION_NAMES.into_iter().enumerate() {
            let pointer = read_pointer(&program.emulator.state.memory, address.add_offset(HEAD_SIZE + 4 + 2 * index));
            let routine =
                pointer.map(|it| program.create_routine(it, &format!("popdiff_history.{name}"))).transpose()?;
            entry_points[index] = routine.map(|routine| EntryPoint { routine, name });
        }
        Ok(Self { entry_points, at_side_exit, at_vertical_exit })
    }

    pub fn from_manifest(program: &mut Program, spec: &HistorySpec) -> Result<Self> {
        let HistorySpec { reset, invalidate, shift, record, is_wedged, is_straddled, adopt, .. } = spec;
        let specs = [
            Some(reset),
            Some(invalidate),
            shift.as_ref(),
            Some(record),
            Some(is_wedged),
            Some(is_straddled),
            adopt.as_ref(),
        ];
        let mut entry_points = [None; _];
        for ((name, spec), entry_point) in
            HistoryDeclaration::FUNCTION_NAMES.into_iter().zip(specs).zip(&mut entry_points)
        {
            let routine = spec.map(|spec| program.resolve_routine(spec, &format!("history.{name}"))).transpose()?;
            *entry_point = routine.map(|routine| EntryPoint { routine, name });
        }
        let encode_calls = |calls: &[ExitCallSpec], key: &str| {
            ensure!(calls.len() <= 2, "`history.{key}` has {} calls, and the maximum is 2", calls.len());
            Ok([0, 1].map(|index| match calls.get(index) {
                None => abi::CALL_NOTHING,
                Some(ExitCallSpec::Invalidate) => abi::CALL_INVALIDATE,
                Some(ExitCallSpec::Shift) => abi::CALL_SHIFT,
            }))
        };
        let at_side_exit = encode_calls(&spec.at_side_exit, "at_side_exit")?;
        Ok(Self {
            entry_points,
            at_side_exit,
            at_vertical_exit: encode_calls(&spec.at_vertical_exit, "at_vertical_exit")?,
        })
    }

    pub fn get_record_entry_point(&self) -> Option<EntryPoint> {
        self.entry_points[Function::Record as usize]
    }

    /// Returns the declaration of a history whose variables have `fields`.
    pub fn get_declaration(&self, fields: FieldSet) -> HistoryDeclaration {
        let Self { at_side_exit, at_vertical_exit, entry_points } = *self;
        HistoryDeclaration { at_side_exit, at_vertical_exit, has_function: entry_points.map(|it| it.is_some()), fields }
    }
}

struct HistoryCallee {
    callee: Callee,
    entry_points: [Option<EntryPoint>; 7],
    variables: Variables<Address>,
    arena: Arena,
    /// The addresses of the level, of the scan or the saved history, and of the contact.
    level: u16,
    argument: u16,
    contact: u16,
    /// The first failure of the run. No routine is called after it.
    error: Option<Error>,
}

impl HistoryCallee {
    #[inline]
    fn call_function(&mut self, function: Function, arguments: Arguments) -> u8 {
        let Some(entry_point) = self.entry_points[function as usize].filter(|_| self.error.is_none()) else { return 0 };
        self.callee.call_entry_point(entry_point, arguments).unwrap_or_else(|error| {
            self.error = Some(error);
            0
        })
    }

    /// Stores `level`, and the struct that has a pointer to it and then `members`.
    #[inline]
    fn store_struct<const N: usize>(&mut self, level: &Level, members: [&[u8]; N]) {
        let memory = &mut self.callee.emulator.state.memory;
        memory.write_bytes(Address::new(self.level), level.as_bytes());
        let mut address = Address::new(self.argument);
        for bytes in [&self.level.to_le_bytes()[..]].into_iter().chain(members) {
            memory.write_bytes(address, bytes);
            address = address.add_offset(bytes.len());
        }
    }
}

/// The port clones its history, and all clones call the same subject.
#[derive(Clone)]
struct SharedCallee(Rc<RefCell<HistoryCallee>>);

impl HistoryCalls for SharedCallee {
    fn reset(&self) {
        self.0.borrow_mut().call_function(Function::Reset, Arguments::None);
    }

    fn invalidate(&self) {
        self.0.borrow_mut().call_function(Function::Invalidate, Arguments::None);
    }

    fn shift(&self, columns: i8) {
        self.0.borrow_mut().call_function(Function::Shift, Arguments::Byte(columns as u8));
    }

    fn record(&self, scan: &abi::Scan, level: &Level) -> [i8; 2] {
        let history = &mut *self.0.borrow_mut();
        let position = [scan.room, scan.row as u8, scan.left as u8, scan.right as u8];
        let coordinates = [scan.first_x, scan.body_left, scan.body_right].map(i16::to_le_bytes);
        let [flags, rooms, tiles] = [&scan.flags, &scan.rooms, &scan.tiles].map(|rows| rows.as_flattened());
        history.store_struct(level, [&position, flags, rooms, tiles, coordinates.as_flattened()]);
        let contact = Address::new(history.contact);
        history.callee.emulator.state.memory.write_bytes(contact, &[abi::NO_COLUMN as u8; 2]);
        history.call_function(Function::Record, Arguments::Pointers(history.argument, history.contact));
        history.callee.get_memory().read_array(contact).map(u8::cast_signed)
    }

    fn is_wedged(&self, col: i8) -> bool {
        self.0.borrow_mut().call_function(Function::IsWedged, Arguments::Byte(col as u8)) != 0
    }

    #[inline]
    fn is_straddled(&self, col: i8) -> bool {
        self.0.borrow_mut().call_function(Function::IsStraddled, Arguments::Byte(col as u8)) != 0
    }

    fn adopt(&self, saved: &abi::Saved, level: &Level) {
        let history = &mut *self.0.borrow_mut();
        let [rooms, previous_rooms] = [saved.rooms.as_flattened(), &saved.previous_rooms].map(bytemuck::cast_slice);
        let position = [saved.room, saved.row as u8];
        history
            .store_struct(level, [&position, saved.flags.as_flattened(), &saved.previous_flags, rooms, previous_rooms]);
        history.call_function(Function::Adopt, Arguments::Pointer(history.argument));
    }
}

impl CaptureHistory for PluginHistory<SharedCallee> {
    /// [`HistoryEngine`] omits those for which the subject has no variable.
    const FIELDS: FieldSet = FieldSet::ALL;

    fn capture(&self, values: &mut Values) {
        let history = &mut *self.calls.0.borrow_mut();
        if let Err(error) = history.variables.capture_values(history.callee.get_memory(), values) {
            history.error.get_or_insert(error);
        }
    }
}

pub struct HistoryEngine {
    port: Port<PluginHistory<SharedCallee>>,
    shared: SharedCallee,
    fields: FieldSet,
    /// Whether the run has started and has not failed.
    is_running: bool,
    metrics: FrameMetrics,
}

impl HistoryEngine {
    pub fn new(
        callee: Callee,
        interface: &HistoryInterface,
        variables: Variables<Address>,
        mut arena: Arena,
    ) -> Result<Self> {
        let declaration = interface.get_declaration(variables.get_fields());
        declaration.validate()?;
        let level = arena.allocate(Level::SIZE, "the level")?;
        let argument = arena.allocate(SCAN_SIZE, "`struct popdiff_scan`")?;
        let contact = arena.allocate(2, "`struct popdiff_contact`")?;
        let entry_points = interface.entry_points;
        let history = HistoryCallee { callee, entry_points, variables, arena, level, argument, contact, error: None };
        let shared = SharedCallee(Rc::new(RefCell::new(history)));
        let port = Port::new(PluginHistory::new(shared.clone(), declaration));
        Ok(Self {
            port,
            shared,
            fields: declaration.get_game_fields(),
            is_running: false,
            metrics: FrameMetrics::default(),
        })
    }

    /// Ends the run if a routine has failed.
    fn check_failure(&mut self) -> Result<(), EngineError> {
        let error = self.shared.0.borrow_mut().error.take();
        self.is_running = error.is_none();
        error.map_or(Ok(()), |error| Err(EngineError::Failed(error)))
    }
}

impl Engine for HistoryEngine {
    fn resynchronize_until(&mut self, end_tick: u32) -> bool {
        self.port.resynchronize_until(end_tick)
    }

    fn start(&mut self, scenario: &Scenario) -> Result<FieldSet, EngineError> {
        {
            let HistoryCallee { callee, arena, level, argument, .. } = &mut *self.shared.0.borrow_mut();
            callee.restore_initial_state();
            callee.set_stack(arena);
            callee.store_argument(*level, &[0; Level::SIZE]);
            callee.store_argument(*argument, &[0; SCAN_SIZE]);
        }
        self.shared.reset();
        self.port.start(scenario)?;
        self.take_profile();
        self.check_failure().map(|()| self.fields)
    }

    fn advance(&mut self) -> Result<bool, EngineError> {
        if !self.is_running {
            return Ok(false);
        }
        let has_frame = self.port.advance();
        self.metrics = self.shared.0.borrow_mut().callee.finish_frame();
        self.check_failure().and(has_frame)
    }

    fn get_frame(&self) -> Frame<'_> {
        Frame { metrics: self.metrics, ..self.port.get_frame() }
    }

    fn take_profile(&mut self) -> Option<Profile> {
        self.shared.0.borrow_mut().callee.take_profile()
    }
}
