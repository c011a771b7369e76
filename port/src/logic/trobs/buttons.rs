//! Buttons, and the door links from them to gates and level doors.

use crate::char_type::Action;
use crate::level::{DOOR_LINK_TIMERS_OFFSET, Place, Tile};
use crate::logic::tile_access::TileRef;
use crate::rules::Fix;
use crate::sequence::FrameId;
use crate::state::{TrobUpdate, World};
use crate::undefined::Undefined;

/// The command that a button sends to its gates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GateSignal {
    Open,
    /// Sent when debris or a dead char presses an opening button.
    OpenPermanently,
    Close,
}

impl GateSignal {
    fn from_tile(button: Tile) -> Self {
        match button {
            Tile::Opener => Self::Open,
            Tile::Debris => Self::OpenPermanently,
            _ => Self::Close,
        }
    }
}

/// The bits of a door link that store its button's timer. With all of them set, the button is disabled.
const TIMER_MASK: u8 = 0x1F;

impl World {
    /// Presses the button or loose floor that the active char stands on or hangs from.
    /// SDLPoP: `check_press` (seg006).
    #[inline(always)]
    pub(crate) fn check_press(&mut self) {
        let (frame, action) = (self.active_char.frame, self.active_char.action);
        let tile_ref = if frame.is_in_range(FrameId::HANGING) || frame.is_in_range(FrameId::CLIMBING_BELOW_LEDGE) {
            self.get_tile_above()
        } else if !action.is_standing_or_moving() && !matches!(action, Action::Turning | Action::Bumped) {
            return;
        } else if frame == FrameId::JUMP_UP_APEX
            && let ceiling @ TileRef { tile: Tile::Loose, .. } = self.get_tile_above()
        {
            self.make_loose_fall(ceiling, 1);
            ceiling
        } else if self.frame_info.needs_floor() {
            if self.is_fix_enabled(Fix::PressThroughClosedGates) {
                self.determine_column();
            }
            self.get_tile_at_char()
        } else {
            return;
        };
        if tile_ref.tile.is_button() || tile_ref.tile == Tile::Loose {
            self.apply_char_weight(tile_ref);
        }
    }

    #[inline(never)]
    fn apply_char_weight(&mut self, tile_ref: TileRef) {
        if tile_ref.tile.is_button() && !self.active_char.is_alive() {
            self.jam_button(tile_ref);
        } else {
            self.press_tile(tile_ref);
        }
    }

    /// Presses `tile_ref` if it is a button or a loose floor.
    #[inline]
    pub(crate) fn press_tile(&mut self, tile_ref: TileRef) {
        if tile_ref.tile.is_button() {
            self.press_button(tile_ref);
        } else if tile_ref.tile == Tile::Loose {
            self.guard_state.is_alerted = true;
            self.make_loose_fall(tile_ref, 1);
        }
    }

    /// Triggers the tile at `position` as a button, whatever its type. Special events use this.
    pub(crate) fn trigger_button_at(&mut self, position: Place) {
        let tile_ref = self.get_tile_at(position);
        self.press_button(tile_ref);
    }

    /// Triggers `button` with the signal of its tile type. SDLPoP: part of `trigger_button` (seg007).
    #[doc(alias = "trigger_button")]
    pub(crate) fn press_button(&mut self, button: TileRef) {
        let (signal, door_link) =
            (GateSignal::from_tile(self.read_tile(button.storage)), self.read_modifier(button.storage));
        self.trigger_button(button.get_trob_position(), door_link, signal);
    }

    /// Replaces a `button` that a dead char lies on, and triggers it for the last time.
    /// SDLPoP: `died_on_button` (seg007).
    #[doc(alias = "died_on_button")]
    fn jam_button(&mut self, button: TileRef) {
        let (tile, door_link) = (self.read_tile(button.storage), self.read_modifier(button.storage));
        if tile == Tile::Opener {
            self.replace_with_floor(button.storage);
            self.trigger_button(button.get_trob_position(), door_link, GateSignal::OpenPermanently);
        } else {
            self.write_tile(button.storage, Tile::StuckButton);
            self.trigger_button(button.get_trob_position(), door_link, GateSignal::from_tile(tile));
        }
    }

    /// Returns the timer of door link `door_link`. SDLPoP: `get_doorlink_timer` (seg007).
    #[doc(alias = "get_doorlink_timer")]
    fn get_door_link_timer(&self, door_link: u8) -> u8 {
        self.level.0[DOOR_LINK_TIMERS_OFFSET + usize::from(door_link)] & TIMER_MASK
    }

    /// Sets the timer of door link `door_link`. SDLPoP: `set_doorlink_timer` (seg007).
    #[doc(alias = "set_doorlink_timer")]
    fn set_door_link_timer(&mut self, door_link: u8, timer: u8) {
        let offset = DOOR_LINK_TIMERS_OFFSET + usize::from(door_link);
        self.write_level_byte(offset, self.level.0[offset] & !TIMER_MASK | timer & TIMER_MASK);
    }

    /// Starts the button's timer, and sends `signal` to each target from `first_door_link` on.
    /// SDLPoP: `trigger_button`, `do_trigger_list`, `trigger_1` (seg007).
    #[doc(alias("do_trigger_list", "trigger_1"))]
    fn trigger_button(&mut self, button: Place, first_door_link: u8, signal: GateSignal) {
        let timer = self.get_door_link_timer(first_door_link);
        if timer == TIMER_MASK {
            return;
        }
        self.set_door_link_timer(first_door_link, 5);
        if timer < 2 {
            self.add_trob(button, 1);
            self.guard_state.is_alerted = true;
        }
        for number in usize::from(first_door_link).. {
            let Some(door_link) = self.level.get_door_link(number) else {
                return self.record_undefined(Undefined::ReadOutsideLevel);
            };
            let storage = Place { room: self.select_room(door_link.target.room), ..door_link.target };
            let phase = match self.read_tile(storage) {
                Tile::Gate => self.trigger_gate(storage, signal),
                Tile::Door => self.trigger_level_door(storage),
                _ => self.rules.allow_triggering_any_tile.then_some(1),
            };
            if let Some(phase) = phase {
                self.add_trob(door_link.target, phase);
            }
            if door_link.is_last {
                return;
            }
        }
    }

    /// Counts down the button's timer. SDLPoP: `animate_button` (seg007).
    pub(super) fn animate_button(&mut self, button: &mut TrobUpdate) {
        let timer = self.get_door_link_timer(button.modifier).wrapping_sub(1);
        self.set_door_link_timer(button.modifier, timer);
        if timer < 2 {
            button.stop_animation();
        }
    }
}
