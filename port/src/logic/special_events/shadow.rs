//! The shadow's events: it leaves the mirror on level 4, drinks a potion on level 5, closes a gate on level 6,
//! and unites with the kid on level 12.

use crate::char_type::{Action, CharId};
use crate::character::HitPoints;
use crate::controls::Key;
use crate::geometry::Facing;
use crate::level::{LevelNumber, Place, RoomId, Tile};
use crate::logic::tile_access::TileRef;
use crate::sequence::{FrameId, Sequence};
use crate::state::{FIGHTING_DISTANCE, LevelDoorState, Visibility, World};

/// The position of level 12's sword. The shadow spawns once the sword has been removed.
pub(super) const LEVEL_12_SWORD: Place = Place::at(RoomId(15), 0, 1);

/// The shadow's initial position and sequence. It faces right. SDLPoP: `init_shad_5`, `init_shad_6`, `init_shad_12`.
#[doc(alias("init_shad_5", "init_shad_6", "init_shad_12"))]
struct ShadowSpawn {
    x: u8,
    y: u8,
    col: i8,
    row: i8,
    sequence: Sequence,
}

const LEVEL_5_SPAWN: ShadowSpawn = ShadowSpawn { x: 55, y: 55, col: -1, row: 0, sequence: Sequence::Stand };
const LEVEL_6_SPAWN: ShadowSpawn = ShadowSpawn { x: 81, y: 118, col: 0, row: 1, sequence: Sequence::Stand };
const LEVEL_12_SPAWN: ShadowSpawn = ShadowSpawn { x: 81, y: 232, col: 0, row: 0, sequence: Sequence::StepOff };

/// The shadow's keys on level 5, each with its start time: run in, stop, drink, turn and run out.
/// SDLPoP: `shad_drink_move`.
#[doc(alias = "shad_drink_move")]
const SHADOW_DRINK_MOVES: [(i16, Option<Key>); 8] = [
    (0, None),
    (1, Some(Key::Forward)),
    (14, None),
    (18, Some(Key::Shift)),
    (29, None),
    (45, Some(Key::Back)),
    (49, Some(Key::Forward)),
    (255, None),
];

impl World {
    /// Breaks `mirror` if the kid is in a running jump to the left, and returns whether it did.
    /// SDLPoP: part of `is_obstacle` (seg004).
    #[doc(alias = "is_obstacle")]
    pub(crate) fn try_jump_through_mirror(&mut self, mirror: TileRef) -> bool {
        let kid = self.active_char;
        let is_jumping_through =
            kid.char_id == CharId::Kid && kid.frame.is_in_range(FrameId::RUN_JUMP_AIRBORNE) && kid.direction.is_left();
        if is_jumping_through {
            self.write_modifier(mirror.storage, 0x56);
            self.shadow.has_jumped_through_mirror = true;
        }
        is_jumping_through
    }

    /// After a jump through the mirror, spawns the shadow at the kid's reflection and leaves the kid one hit point.
    /// This is part of drawing. SDLPoP: `check_mirror`, `jump_through_mirror`, `check_mirror_image` (seg003).
    #[doc(alias("jump_through_mirror", "check_mirror_image"))]
    #[inline(always)]
    pub(crate) fn check_mirror(&mut self) {
        if core::mem::take(&mut self.shadow.has_jumped_through_mirror) {
            self.active_char = self.prince;
            let mirror_x = self.get_column_x(self.prince.col.into()) + 10;
            self.active_char.x = (2 * mirror_x - i32::from(self.prince.x)) as u8;
            (self.active_char.direction, self.active_char.char_id) =
                (self.prince.direction.to_opposite(), CharId::Shadow);
            self.guard = self.active_char;
            self.guard_hp.set_full(self.kid_hp.max);
            self.kid_hp.current = 1;
        } else if self.prince.room != self.drawn_room && self.get_tile_at_char().tile == Tile::Mirror {
            self.active_char = self.prince;
        }
    }

    /// Spawns the shadow in the drawn room if its event is due. Returns whether the room has a shadow event, in which
    /// case no guard is loaded even if the shadow does not spawn. SDLPoP: `check_shadow` (seg002).
    pub(crate) fn check_shadow(&mut self) -> bool {
        let (rules, room) = (&self.rules, self.drawn_room);
        let (is_step_level, is_steal_level) =
            (self.is_on_level(rules.shadow_step_level), self.is_on_level(rules.shadow_steal_level));
        if self.is_on_level(LevelNumber::SHADOW) && room == LEVEL_12_SWORD.room && self.shadow.united_timer == 0 {
            self.active_char.room = room;
            if self.get_tile_at(LEVEL_12_SWORD).tile != Tile::Sword {
                self.shadow.is_initialized = false;
                self.init_shadow(&LEVEL_12_SPAWN);
            }
        } else if is_step_level && room == rules.shadow_step_room {
            (self.active_char.room, self.progress.level_door) = (room, LevelDoorState::MUSIC_PLAYED);
            self.init_shadow(&LEVEL_6_SPAWN);
        } else if is_steal_level && room == rules.shadow_steal_room {
            self.active_char.room = room;
            if self.get_tile_at(Place::at(room, 0, 3)).tile == Tile::Potion {
                self.init_shadow(&LEVEL_5_SPAWN);
            }
        } else {
            return false;
        }
        true
    }

    /// Spawns the shadow. Its other fields, including the fall speed, are copied from the active char.
    /// SDLPoP: `do_init_shad` (seg002).
    #[doc(alias = "do_init_shad")]
    fn init_shadow(&mut self, &ShadowSpawn { x, y, col, row, sequence }: &ShadowSpawn) {
        let shadow = &mut self.active_char;
        (shadow.x, shadow.y, shadow.col, shadow.row) = (x, y, col, row);
        (shadow.char_id, shadow.frame, shadow.direction) = (CharId::Shadow, FrameId::STANDING, Facing::RIGHT);
        shadow.action = Action::Standing;
        shadow.start_sequence(sequence);
        self.guard = self.active_char;
        (self.shadow.move_time, self.guard_state.skill) = (0, 3);
        self.init_guard_hp(4);
    }

    /// Presses the shadow's keys for the current level.
    /// SDLPoP: `autocontrol_shadow`, `autocontrol_shadow_level4`, `autocontrol_shadow_level6` (seg002).
    #[doc(alias("autocontrol_shadow_level4", "autocontrol_shadow_level6"))]
    pub(crate) fn autocontrol_shadow(&mut self) {
        let location = (self.progress.level, self.active_char.room);
        if location == (self.rules.mirror_level, self.rules.mirror_room) {
            if self.active_char.x < 80 { self.clear_char() } else { self.controls.press_key(Key::Forward) }
        }
        if location == (self.rules.shadow_steal_level, self.rules.shadow_steal_room) {
            self.autocontrol_shadow_level5();
        }
        let is_kid_landing = self.prince.frame == FrameId::RUN_JUMP_TOUCHDOWN && self.prince.x < 128;
        if location == (self.rules.shadow_step_level, self.rules.shadow_step_room) && is_kid_landing {
            self.controls.press_key(Key::Shift);
            self.controls.press_key(Key::Forward);
        }
        if self.is_on_level(LevelNumber::SHADOW) {
            self.autocontrol_shadow_level12();
        }
    }

    /// Plays [`SHADOW_DRINK_MOVES`] once the gate is open.
    /// SDLPoP: `autocontrol_shadow_level5`, `do_auto_moves` (seg002).
    #[doc(alias = "do_auto_moves")]
    fn autocontrol_shadow_level5(&mut self) {
        if self.shadow.move_time == 0 {
            let gate = self.get_tile_at(Place::at(self.active_char.room, 0, 1));
            if self.read_modifier(gate.storage) < 80 {
                return;
            }
            self.shadow.move_index = 0;
        }
        if self.shadow.move_time < 254 {
            self.shadow.move_time += 1;
            let mut index = usize::from(self.shadow.move_index);
            if SHADOW_DRINK_MOVES.get(index).is_some_and(|&(time, _)| time <= self.shadow.move_time) {
                index += 1;
            }
            self.shadow.move_index = index as u16;
            if let Some(&(_, Some(key))) = SHADOW_DRINK_MOVES.get(index.wrapping_sub(1)) {
                self.controls.press_key(key);
            }
        }
        if self.active_char.x < 15 {
            self.clear_char();
        }
    }

    /// Fights while the kid does, and approaches a kid that has sheathed the sword.
    /// SDLPoP: `autocontrol_shadow_level12` (seg002).
    fn autocontrol_shadow_level12(&mut self) {
        let (kid, distance) = (self.opponent, self.get_opponent_distance());
        if self.active_char.room == LEVEL_12_SWORD.room && !self.shadow.is_initialized {
            if kid.x >= 150 {
                return self.init_shadow(&LEVEL_12_SPAWN);
            }
            self.shadow.is_initialized = true;
        }
        let is_visible = self.guard_state.visibility == Visibility::Clear;
        if self.active_char.is_sword_drawn {
            if self.guard_state.is_kid_off_guard && self.guard_state.refractory_timer != 0 {
                self.controls.press_key(Key::Down)
            } else {
                self.autocontrol_guard_active()
            }
        } else if kid.is_sword_drawn || !self.guard_state.is_kid_off_guard {
            if is_visible && distance < FIGHTING_DISTANCE && self.active_char.frame == FrameId::STANDING {
                self.controls.press_key(Key::Down);
                self.controls.press_key(Key::Forward);
            }
        } else if distance < 10 {
            self.unite_with_shadow();
        } else if is_visible
            && (kid.frame.is_in_range(FrameId::RUNNING_FROM_FRAME_3) || kid.frame.is_in_range(FrameId::STEP_END))
        {
            self.controls.press_key(Key::Forward);
        }
    }

    /// Adds a hit point, moves the kid to the shadow's position and removes the shadow.
    /// SDLPoP: part of `autocontrol_shadow_level12` (seg002).
    #[doc(alias = "autocontrol_shadow_level12")]
    fn unite_with_shadow(&mut self) {
        self.add_life();
        self.shadow.united_timer = 42;
        self.active_char.char_id = CharId::Kid;
        self.prince = self.active_char;
        self.clear_char();
    }

    /// On level 12, kills the active char if it is the kid or the shadow and the other is dead.
    /// SDLPoP: `check_killed_shadow` (seg006).
    #[inline]
    pub(crate) fn check_killed_shadow(&mut self) {
        let (active_char, opponent) = (&self.active_char, &self.opponent);
        let is_kid_and_shadow = active_char.char_id.max(opponent.char_id) == CharId::Shadow;
        if self.is_on_level(LevelNumber::SHADOW) && is_kid_and_shadow && active_char.is_alive() && !opponent.is_alive()
        {
            self.take_hp(HitPoints::FATAL_DAMAGE);
        }
    }

    /// On level 12, applies the shadow's change of hit points to the kid. SDLPoP: part of `do_delta_hp` (seg000).
    #[doc(alias = "do_delta_hp")]
    #[inline]
    pub(crate) fn share_shadow_damage(&mut self) {
        if self.is_on_level(LevelNumber::SHADOW) && self.opponent.char_id == CharId::Shadow && self.guard_hp.delta != 0
        {
            self.kid_hp.delta = self.guard_hp.delta;
        }
    }
}
