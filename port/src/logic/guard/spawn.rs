//! Loading and storing guards. Only the drawn room has an active guard; the others are spawns in the level.

use crate::char_type::{Action, CharId};
use crate::character::DeathTimer;
use crate::geometry::{COLUMN_COUNT, Facing, ROOM_WIDTH, ROW_COUNT, SCREEN_BOTTOM, Side, get_column_at};
use crate::level::{GuardSpawn, RoomId};
use crate::rules::{Fix, GuardType};
use crate::sequence::{Sequence, SequenceAddress};
use crate::state::{Visibility, World};
use crate::undefined::Undefined;

impl World {
    fn read_guard_spawn(&mut self, room: RoomId) -> GuardSpawn {
        GuardSpawn::from_bytes(GuardSpawn::get_offsets(room).map(|offset| self.read_level_byte(offset)))
    }

    fn write_guard_spawn(&mut self, room: RoomId, spawn: GuardSpawn) {
        for (offset, byte) in GuardSpawn::get_offsets(room).into_iter().zip(spawn.to_bytes()) {
            self.write_level_byte(offset, byte);
        }
    }

    fn clear_guard_spawn(&mut self, room: RoomId) {
        self.write_level_byte(GuardSpawn::get_offsets(room)[0], GuardSpawn::UNOCCUPIED);
    }

    /// Loads the guard of the drawn room. Fields that a spawn does not store are copied from the kid, so a dead
    /// guard's sword is drawn if the kid's is. SDLPoP: `enter_guard` (seg002).
    pub(crate) fn enter_guard(&mut self) {
        let index = self.read_level_byte(GuardSpawn::get_offsets(self.drawn_room)[0]);
        let spawn = if index < 30 {
            self.read_guard_spawn(self.drawn_room)
        } else if let Some(spawn) = self.take_offscreen_guard() {
            spawn
        } else {
            return;
        };
        let guard_type = self.get_level_rules().guard_type;
        let is_skeleton = guard_type == Some(GuardType::Skeleton);
        self.guard_state.color = if guard_type == Some(GuardType::Guard) { (spawn.color & 0x0F).into() } else { 0 };
        self.guard_state.skill =
            if usize::from(spawn.skill) < self.rules.skills.len() { spawn.skill.into() } else { 3 };

        let guard = &mut self.active_char;
        (guard.room, guard.x, guard.direction) = (self.drawn_room, spawn.x, spawn.direction);
        (guard.col, guard.row) = (get_column_at(spawn.x.into()) as i8, (spawn.index / COLUMN_COUNT as u8) as i8);
        guard.char_id = if is_skeleton { CharId::Skeleton } else { CharId::Guard };
        if spawn.is_dead() {
            guard.sequence_address = SequenceAddress(spawn.sequence_address);
        } else {
            guard.is_sword_drawn = is_skeleton;
            guard.start_sequence(if is_skeleton { Sequence::LandEnGarde } else { Sequence::Watch });
        }
        self.align_to_floor();
        self.play_sequence();

        if self.active_char.frame.is_dead() {
            (self.active_char.death_timer, self.guard_hp.current) = (DeathTimer(1), 0);
        } else {
            self.active_char.death_timer = DeathTimer::ALIVE;
            (self.guard_state.blocked_timer, self.guard_state.refractory_timer, self.guard_state.is_alerted) =
                (0, 0, false);
            let points = self.get_guard_skill().extrastrength.wrapping_add(self.get_level_rules().guard_hp.into());
            self.init_guard_hp(points);
            if self.is_fix_enabled(Fix::RememberGuardHp) && spawn.color >> 4 != 0 {
                self.guard_hp.current = (spawn.color >> 4).into();
            }
        }
        (self.active_char.fall_x, self.active_char.fall_y, self.active_char.action) = (0, 0, Action::Moving);
        self.guard = self.active_char;
    }

    /// Moves the spawn of an adjacent room into the drawn room if its x is visible from there, and returns it.
    /// SDLPoP: part of `enter_guard` (seg002).
    #[doc(alias = "enter_guard")]
    fn take_offscreen_guard(&mut self) -> Option<GuardSpawn> {
        if !self.is_fix_enabled(Fix::OffscreenGuardsDisappearing) {
            return None;
        }
        [Side::Right, Side::Left].into_iter().find_map(|side| {
            let room = Some(self.read_room_link(self.drawn_room, side)).filter(|&room| room != RoomId::NONE)?;
            let mut spawn = Some(self.read_guard_spawn(room)).filter(GuardSpawn::is_occupied)?;
            let edge = i32::from(spawn.x)
                + match spawn.direction {
                    Facing::RIGHT => -9,
                    Facing::LEFT => 1,
                    _ => 0,
                };
            let (is_visible, offset) =
                if side == Side::Right { (edge < 62, ROOM_WIDTH) } else { (edge > 186, -ROOM_WIDTH) };
            if !is_visible {
                return None;
            }
            let moved = GuardSpawn { x: spawn.x.wrapping_add(offset as u8), ..spawn };
            let index = self.read_guard_spawn(self.drawn_room).index;
            self.write_guard_spawn(self.drawn_room, GuardSpawn { index, ..moved });
            spawn = GuardSpawn { index: GuardSpawn::UNOCCUPIED, ..self.read_guard_spawn(room) };
            spawn.mark_alive();
            self.write_guard_spawn(room, spawn);
            Some(GuardSpawn { index: moved.index, ..self.read_guard_spawn(self.drawn_room) })
        })
    }

    /// Stores the guard in its room's spawn and removes it. The shadow and the mouse have no spawn, and stay.
    /// SDLPoP: `leave_guard` (seg002), with its call of `get_tilepos` (seg006).
    #[doc(alias = "get_tilepos")]
    pub(crate) fn leave_guard(&mut self) {
        let guard = self.guard;
        if !guard.is_present() || matches!(guard.char_id, CharId::Shadow | CharId::Mouse) {
            return;
        }
        if guard.room == RoomId::NONE {
            self.record_undefined(Undefined::WriteOutsideLevel);
        } else {
            let points = self.guard_hp.current;
            let stored_hp = if self.is_fix_enabled(Fix::RememberGuardHp) && points < 16 { points << 4 } else { 0 };
            let spawn = GuardSpawn {
                index: match i32::from(guard.row) {
                    ..0 => GuardSpawn::UNOCCUPIED,
                    row => (row.min(ROW_COUNT) * COLUMN_COUNT) as u8,
                },
                direction: guard.direction,
                x: guard.x,
                skill: self.guard_state.skill as u8,
                color: (self.guard_state.color & 0x0F | stored_hp) as u8,
                sequence_address: if guard.is_alive() {
                    self.read_guard_spawn(guard.room).sequence_address & 0xFF
                } else {
                    guard.sequence_address.0
                },
            };
            self.write_guard_spawn(guard.room, spawn);
        }
        self.remove_guard();
    }

    /// Marks the guard as absent.
    pub(crate) fn remove_guard(&mut self) {
        (self.guard.direction, self.guard_hp.current) = (Facing::NONE, 0);
    }

    /// After the kid's exit through `side`, moves a nearby guard with the sword drawn into the new room, unless that
    /// has a living guard. Otherwise stores the guard. SDLPoP: `follow_guard` (seg002); part of `exit_room` (seg002).
    #[doc(alias = "follow_guard")]
    pub(crate) fn follow_or_leave_guard(&mut self, side: Side) {
        let (kid, guard) = (self.prince, self.guard);
        let is_blocked = self.is_fix_enabled(Fix::GuardFollowingThroughClosedGates)
            && self.guard_state.visibility != Visibility::Clear
            && !kid.is_sword_drawn;
        let is_near_exit = match side {
            Side::Left => guard.x < 91 && !is_blocked,
            Side::Right => guard.x >= 165 && !is_blocked,
            Side::Up => guard.row < 0,
            Side::Down => guard.row >= ROW_COUNT as i8,
        };
        let is_spawn_free = kid.room.is_valid() && {
            let spawn = self.read_guard_spawn(kid.room);
            !spawn.is_occupied() || spawn.is_dead()
        };
        if !(guard.is_alive() && guard.is_sword_drawn && is_near_exit && is_spawn_free) {
            return self.leave_guard();
        }
        self.clear_guard_spawn(kid.room);
        self.clear_guard_spawn(guard.room);
        self.active_char = guard;
        self.goto_other_room(side);
        self.guard = self.active_char;
    }

    /// Removes a guard that has fallen off the screen. The skeleton can respawn in the room below.
    /// SDLPoP: `check_guard_fallout` (seg002).
    #[inline]
    pub(crate) fn check_guard_fallout(&mut self) {
        if !self.guard.is_present() || self.guard.y < SCREEN_BOTTOM {
            return;
        }
        if self.guard.char_id == CharId::Shadow {
            if self.guard.action == Action::Falling {
                self.active_char = self.guard;
                self.clear_char();
                self.guard = self.active_char;
            }
        } else if !self.try_respawn_skeleton() {
            self.handle_guard_killed();
            self.clear_guard_spawn(self.drawn_room);
            self.remove_guard();
        }
    }
}
