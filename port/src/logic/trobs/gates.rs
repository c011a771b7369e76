//! Gates and level doors. The modifier is the height of the opening.

use super::buttons::GateSignal;
use crate::level::Place;
use crate::state::{GATE_OPEN, TrobUpdate, World};

/// The modifier of a gate that has just opened. It counts down for 50 frames before the gate starts to close.
const GATE_HELD: u8 = 238;
const GATE_PERMANENTLY_OPEN: u8 = 0xFF;
const DOOR_OPEN: u8 = 43;

// The phases of a gate or a level door. From `CLOSING_FAST` on, the phase increases with the speed.
const CLOSING: u8 = 0;
const OPENING: u8 = 1;
const OPENING_PERMANENTLY: u8 = 2;
const CLOSING_FAST: u8 = 3;
const MAX_CLOSING_PHASE: u8 = 8;

/// Moves a gate by one frame of `phase`. SDLPoP: `animate_door`, `gate_stop` (seg007).
#[doc(alias("animate_door", "gate_stop"))]
#[inline]
pub(super) fn animate_gate(gate: &mut TrobUpdate, phase: u8) {
    match phase {
        CLOSING_FAST.. => {
            let phase = MAX_CLOSING_PHASE.min(phase + 1);
            match gate.modifier.checked_sub(20 * (phase - OPENING_PERMANENTLY)) {
                Some(height) => (gate.modifier, gate.phase) = (height, Some(phase)),
                None => gate.stop_with_modifier(0),
            }
        }
        _ if gate.modifier == GATE_PERMANENTLY_OPEN => gate.stop_animation(),
        CLOSING => match gate.modifier.wrapping_sub(1) {
            0 => gate.stop_with_modifier(0),
            height => gate.modifier = height,
        },
        _ => match gate.modifier.wrapping_add(4) {
            height @ ..GATE_OPEN => gate.modifier = height,
            _ if phase == OPENING => (gate.modifier, gate.phase) = (GATE_HELD, Some(CLOSING)),
            _ => gate.stop_with_modifier(GATE_PERMANENTLY_OPEN),
        },
    }
}

impl World {
    /// Applies `signal` to `gate`, and returns its new phase, or `None` if the phase is unchanged.
    /// SDLPoP: `trigger_gate` (seg007).
    pub(super) fn trigger_gate(&mut self, gate: Place, signal: GateSignal) -> Option<u8> {
        let height = self.read_modifier(gate);
        let (height, phase) = match (signal, height) {
            (GateSignal::Close, 0) | (GateSignal::Open, GATE_PERMANENTLY_OPEN) => (height, None),
            (GateSignal::Close, _) => (height, Some(CLOSING_FAST)),
            (GateSignal::Open, GATE_OPEN..) => (GATE_HELD, None),
            (GateSignal::Open, _) => (height.next_multiple_of(4), Some(OPENING)),
            (GateSignal::OpenPermanently, GATE_OPEN..) => (GATE_PERMANENTLY_OPEN, None),
            (GateSignal::OpenPermanently, _) => (height, Some(OPENING_PERMANENTLY)),
        };
        self.write_modifier(gate, height);
        phase
    }

    /// Returns the new phase of a closed `door`, which any signal opens, or `None` if it is not closed.
    /// SDLPoP: part of `trigger_1` (seg007).
    #[doc(alias = "trigger_1")]
    pub(super) fn trigger_level_door(&mut self, door: Place) -> Option<u8> {
        (self.read_modifier(door) == 0).then_some(OPENING)
    }

    /// Sets `door` fully open and starts closing it. SDLPoP: `start_level_door` (seg007).
    pub(crate) fn start_level_door(&mut self, door: Place) {
        self.write_modifier(Place { room: self.current_tile.room, ..door }, DOOR_OPEN);
        self.add_trob(door, CLOSING_FAST);
    }

    /// Moves a level door by one frame of `phase`. SDLPoP: `animate_leveldoor` (seg007).
    #[doc(alias = "animate_leveldoor")]
    pub(super) fn animate_level_door(&mut self, door: &mut TrobUpdate, phase: u8) {
        const CLOSING_SPEEDS: [u8; 4] = [5, 17, 99, 0];
        if phase >= CLOSING_FAST {
            let speed = self.unwrap_table_entry(CLOSING_SPEEDS.get(usize::from(phase - CLOSING_FAST)).copied());
            (door.modifier, door.phase) = (door.modifier.wrapping_sub(speed), Some(phase + 1));
            if (door.modifier as i8) < 0 || phase >= i8::MAX as u8 {
                door.stop_with_modifier(0);
            }
        } else {
            door.modifier = door.modifier.wrapping_add(1);
            if door.modifier >= DOOR_OPEN {
                door.stop_animation();
                self.handle_level_door_opened();
            }
        }
    }
}
