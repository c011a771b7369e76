//! The start of a level.

use crate::char_type::CharId;
use crate::character::DeathTimer;
use crate::collision::Tagged;
use crate::controls::ControlStates;
use crate::geometry::{Side, TILE_WIDTH};
use crate::level::{GuardSpawn, Level, LevelNumber, Place, RoomId, Start, Tile};
use crate::rules::{EntryPose, Fix};
use crate::saved_state::SavedState;
use crate::sequence::Sequence;
use crate::state::{LevelDoorState, SwordState, TextTimer, Visibility, World};

impl World {
    /// Initializes `level` and the kid. Fields that are not assigned here keep their values from the previous level.
    /// SDLPoP: `play_level` (seg003), `clear_saved_ctrl` (seg006).
    #[doc(alias("play_level", "clear_saved_ctrl"))]
    pub(crate) fn init_level(&mut self, level: &Level, number: LevelNumber) {
        if number != self.progress.level {
            (self.progress.level, self.progress.next_level) = (number, number);
            self.guard_state.color = 0;
        }
        *self.level.get_level_mut() = *level;
        self.has_out_of_range_links = level.has_out_of_range_links();
        self.init_modifiers();
        self.level.get_level_mut().reset_unused_fields();
        self.init_guard_spawns();

        self.drawn_room = RoomId::NONE;
        self.saved_controls = ControlStates::default();
        self.trobs.clear();
        self.mobs.clear();
        self.grab_timer = 0;
        self.progress.level_door = LevelDoorState::CLOSED;
        (self.shadow.united_timer, self.shadow.move_index, self.shadow.move_time) = (0, 0, 0);
        self.guard.char_id = CharId::Guard;
        self.remove_guard();
        self.guard_state.visibility = Visibility::Hidden;

        self.set_start_position();
        let has_sword = number == LevelNumber::DEMO || number >= self.rules.have_sword_from_level;
        self.progress.sword = if has_sword { SwordState::OwnedAtStart } else { SwordState::NotOwned };
        self.close_start_level_doors();
    }

    /// Enters and draws the kid's start room. SDLPoP: `draw_level_first` (seg003).
    #[doc(alias = "draw_level_first")]
    pub(crate) fn show_first_room(&mut self) {
        self.next_room = self.prince.room;
        self.check_room_change();
        self.show_level_number();
        self.apply_redraw_effects(true);
    }

    /// Computes each guard's x from its tile, and marks the guard alive. SDLPoP: `pos_guards` (seg003).
    #[doc(alias = "pos_guards")]
    fn init_guard_spawns(&mut self) {
        for room in RoomId::iter_all() {
            let mut spawn = self.level.get_guard_spawn(room);
            if room.0 <= self.level.get_room_count() {
                spawn.color &= 0x0F;
            }
            if spawn.is_occupied() {
                let col = Place { room, index: spawn.index }.get_column();
                spawn = GuardSpawn { x: (self.get_column_x(col.into()) + TILE_WIDTH) as u8, ..spawn };
                spawn.mark_alive();
            }
            self.level.get_level_mut().set_guard_spawn(room, spawn);
        }
    }

    /// Positions the kid at the start or the checkpoint, and plays the entry sequence.
    /// SDLPoP: `do_startpos`, `set_start_pos` (seg003).
    #[doc(alias("do_startpos", "set_start_pos"))]
    fn set_start_position(&mut self) {
        self.move_start_to_checkpoint();
        let Start { place: position, facing: direction } = self.level.get_start();
        (self.active_char.room, self.active_char.col, self.active_char.row) =
            (position.room, position.get_column() as i8, position.get_row() as i8);
        self.active_char.direction = direction.to_opposite();
        self.set_x_in_column(position.get_column().into(), TILE_WIDTH);
        self.align_to_floor();
        (self.active_char.char_id, self.active_char.death_timer, self.active_char.is_sword_drawn) =
            (CharId::Kid, DeathTimer::ALIVE, false);
        (self.active_char.fall_x, self.active_char.fall_y) = (0, 0);
        if !self.progress.is_seamless {
            let is_demo = self.is_on_level(LevelNumber::DEMO);
            self.kid_hp.set_full(if is_demo { self.rules.demo_hitp } else { self.progress.start_hp });
        }
        self.upside_down = self.rules.start_upside_down.into();
        (self.feather_fall_timer, self.knock) = (0, None);
        (self.guard_state.is_kid_off_guard, self.guard_state.has_kid_dropped) = (false, false);

        let sequence = match self.get_level_rules().entry_pose {
            EntryPose::Turning => Sequence::Turn,
            EntryPose::Running => Sequence::RunIn,
            EntryPose::Falling => {
                self.trigger_button_at(Place::at(RoomId(5), 0, 2));
                Sequence::StepOff
            }
        };
        self.start_and_play_sequence(sequence);
        if self.is_on_level(self.rules.falling_entry_level) && self.active_char.room == self.rules.falling_entry_room {
            self.goto_other_room(Side::Down);
        }
        self.prince = self.active_char;
    }

    /// Starts closing every level door in the kid's room. SDLPoP: `find_start_level_door` (seg003).
    #[doc(alias = "find_start_level_door")]
    fn close_start_level_doors(&mut self) {
        let room = self.select_room(self.prince.room);
        for position in Place::iter_room(room) {
            if self.read_tile(position) == Tile::Door {
                self.start_level_door(Place { room: self.prince.room, ..position });
            }
        }
    }

    /// Loads `saved` over an initialized level, and returns its collision history.
    /// SDLPoP: `restore_room_after_quick_load` (seg000).
    #[doc(alias = "restore_room_after_quick_load")]
    pub(crate) fn restore_state(&mut self, saved: &SavedState) -> Tagged {
        let history = saved.load_into(self);
        self.level.get_level_mut().reset_unused_fields();
        self.has_out_of_range_links = self.level.has_out_of_range_links();
        if !self.is_fix_enabled(Fix::QuicksaveDuringFeather) {
            self.feather_fall_timer = 0;
        }
        (self.drawn_room, self.clock.text_timer) = (self.prince.room, TextTimer::default());
        self.apply_redraw_effects(true);
        if self.guard.room != self.drawn_room {
            self.remove_guard();
        }
        self.load_kid_and_opponent();
        history
    }
}
