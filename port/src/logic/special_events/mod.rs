//! Special events: logic that applies to one level only.

mod mouse;
mod shadow;
mod skeleton;

use crate::geometry::Side;
use crate::level::{LevelNumber, Place, RoomId, Start, Tile};
use crate::logic::tile_access::TileRef;
use crate::rules::Fix;
use crate::state::{Ending, IntroMusic, LevelDoorState, World};
use crate::undefined::Undefined;

impl World {
    /// Requests the intro music if `first_level` has it. SDLPoP: part of `init_game` (seg003).
    #[doc(alias = "init_game")]
    pub(crate) fn init_intro_music(&mut self, first_level: LevelNumber) {
        if first_level == self.rules.intro_music_level {
            self.intro_music = IntroMusic::Pending;
        }
    }

    /// Starts the pending intro music, and returns whether it is playing.
    /// SDLPoP: part of `control_crouched` (seg005).
    #[doc(alias = "control_crouched")]
    pub(crate) fn check_intro_music(&mut self) -> bool {
        let is_playing = self.intro_music != IntroMusic::Finished && self.is_on_level(self.rules.intro_music_level);
        self.intro_music = if is_playing { IntroMusic::Playing } else { IntroMusic::Finished };
        is_playing
    }

    pub(crate) fn complete_level(&mut self) {
        self.progress.next_level.0 += 1;
    }

    /// Returns the level to load for `number`. The copy protection level can precede `copyprot_level`.
    /// SDLPoP: part of `play_level` (seg003).
    #[doc(alias = "play_level")]
    pub(crate) fn resolve_level_number(&mut self, number: LevelNumber) -> LevelNumber {
        if self.progress.is_copy_protection_passed {
            number
        } else if self.rules.enable_copyprot && number == self.rules.copyprot_level {
            LevelNumber::POTIONS
        } else if number.0 == LevelNumber::POTIONS.0 + 1 {
            self.progress.is_copy_protection_passed = true;
            self.rules.copyprot_level
        } else {
            number
        }
    }

    /// Whether `position` has the potion that opens the copy protection level's door. SDLPoP selects it from the
    /// system clock; the port always uses the first. SDLPoP: `copyprot_room`, `copyprot_tile`.
    #[doc(alias("copyprot_room", "copyprot_tile"))]
    pub(crate) fn is_copy_protection_potion(&self, position: Place) -> bool {
        self.is_on_level(LevelNumber::POTIONS)
            && !self.progress.is_copy_protection_potion_taken
            && position == Place::at(RoomId(3), 0, 1)
    }

    /// Marks the level door as open, and creates the mirror on the mirror's level.
    /// SDLPoP: part of `animate_leveldoor` (seg007).
    #[doc(alias = "animate_leveldoor")]
    pub(crate) fn handle_level_door_opened(&mut self) {
        if !matches!(self.progress.level_door, LevelDoorState::CLOSED | LevelDoorState::JAFFAR_DEAD) {
            return;
        }
        self.progress.level_door = LevelDoorState::OPEN;
        if self.is_on_level(self.rules.mirror_level) {
            let rules = &self.rules;
            self.write_tile_from_options(rules.mirror_room, rules.mirror_column, rules.mirror_row, rules.mirror_tile);
        }
    }

    /// Runs the events for the death of the demo's guard or of Jaffar. SDLPoP: `on_guard_killed` (seg006).
    #[doc(alias = "on_guard_killed")]
    pub(crate) fn handle_guard_killed(&mut self) {
        if self.is_on_level(LevelNumber::DEMO) {
            self.progress.has_checkpoint = true;
            (self.shadow.move_index, self.shadow.move_time) = (0, 0);
        } else if self.is_on_level(self.rules.jaffar_victory_level) {
            (self.progress.level_door, self.clock.should_show_time) = (LevelDoorState::JAFFAR_DEAD, true);
        }
    }

    /// If the checkpoint was reached, moves the level's start to it and clears the checkpoint's tile.
    /// SDLPoP: part of `do_startpos` (seg003).
    #[doc(alias = "do_startpos")]
    pub(crate) fn move_start_to_checkpoint(&mut self) {
        let rules = &self.rules;
        if !self.progress.has_checkpoint || !self.is_on_level(rules.checkpoint_level) {
            return;
        }
        let position = Place { room: rules.checkpoint_respawn_room, index: rules.checkpoint_respawn_tilepos };
        self.level.get_level_mut().set_start(Start { place: position, facing: rules.checkpoint_respawn_dir });
        let (col, row) = (rules.checkpoint_clear_tile_col, rules.checkpoint_clear_tile_row);
        self.write_tile_from_options(rules.checkpoint_clear_tile_room, col, row, Tile::Empty);
    }

    /// Records and returns whether an exit through `side` is the fall that ends level 6.
    /// SDLPoP: part of `leave_room` (seg002).
    #[doc(alias = "leave_room")]
    pub(crate) fn check_falling_exit(&mut self, side: Side) -> bool {
        let is_falling_exit = side == Side::Down
            && self.is_on_level(self.rules.falling_exit_level)
            && self.active_char.room == self.rules.falling_exit_room;
        self.has_fallen_out_of_level = is_falling_exit;
        is_falling_exit
    }

    /// Checks the exits that have no door: the end of the demo, the fall out of level 6, and the seamless exit from
    /// level 12. SDLPoP: part of `play_frame` (seg000).
    #[doc(alias = "play_frame")]
    #[inline(always)]
    pub(crate) fn check_doorless_exits(&mut self) {
        let has_fallen = core::mem::take(&mut self.has_fallen_out_of_level);
        if self.is_on_level(LevelNumber::DEMO) {
            if self.prince.room == self.rules.demo_end_room {
                self.end_game(Ending::DemoOver);
            }
        } else if self.is_on_level(self.rules.falling_exit_level) {
            if has_fallen {
                self.prince.y = u8::MAX;
                self.complete_level();
            }
        } else if self.get_level_rules().seamless_exit == Some(self.prince.room) {
            self.progress.is_seamless = true;
            self.complete_level();
        }
    }

    /// Runs the events for the kid's exit through `side`.
    /// SDLPoP: `play_mirr_mus`, `level3_set_chkp`, `sword_disappears`, `meet_Jaffar`, `Jaffar_exit` (seg002).
    #[doc(alias("play_mirr_mus", "level3_set_chkp", "sword_disappears", "meet_Jaffar", "Jaffar_exit"))]
    pub(crate) fn run_room_exit_events(&mut self, side: Side) {
        let (level, door) = (self.progress.level, self.progress.level_door);
        let is_in_mirror_row = i32::from(self.active_char.row) == self.rules.mirror_row.into();
        match (side, self.active_char.room.0) {
            (Side::Left, 11) if level == self.rules.mirror_level && door.is_open() && is_in_mirror_row => {
                self.progress.level_door = LevelDoorState::MUSIC_PLAYED;
            }
            (Side::Left, 7) if level == self.rules.checkpoint_level => {
                (self.progress.has_checkpoint, self.progress.start_hp) = (true, self.kid_hp.max);
            }
            (Side::Right, 18) if level == LevelNumber::SHADOW => {
                let sword = self.get_tile_at(shadow::LEVEL_12_SWORD);
                self.replace_with_floor(sword.storage);
            }
            (Side::Right, 3) if level == LevelNumber::JAFFAR && !door.is_open() => self.guard_state.notice_timer = 28,
            _ => {}
        }
        if side == Side::Left && self.progress.level_door == LevelDoorState::JAFFAR_DEAD {
            self.trigger_button_at(Place::at(RoomId(24), 0, 0));
        }
    }

    /// On level 13, starts the loose floors of the room above, each with a random delay.
    /// SDLPoP: `check_fall_flo` (seg000).
    #[doc(alias = "check_fall_flo")]
    pub(crate) fn check_falling_floors(&mut self) {
        let rules = &self.rules;
        if !self.is_on_level(rules.loose_tiles_level)
            || ![rules.loose_tiles_room_1, rules.loose_tiles_room_2].contains(&self.drawn_room)
        {
            return;
        }
        let tiles = rules.loose_tiles_first_tile..=rules.loose_tiles_last_tile;
        if *tiles.end() == u8::MAX {
            self.record_undefined(Undefined::InfiniteTileRange);
        }
        let above = self.read_room_link(self.drawn_room, Side::Up);
        let room = self.select_room(above);
        for index in tiles {
            let delay = (self.random.generate_up_to(255) & 0x0F) as i8;
            let (position, storage) = (Place { room: above, index }, Place { room, index });
            self.make_loose_fall(TileRef { tile: Tile::Loose, position, storage }, -delay);
        }
    }

    /// On level 12, after the kid has united with the shadow, turns a `tile_ref` in the last gap into a floor.
    /// Returns whether it did. SDLPoP: part of `check_on_floor` (seg006).
    #[doc(alias = "check_on_floor")]
    pub(crate) fn reveal_hidden_floor(&mut self, tile_ref: TileRef) -> bool {
        let is_united = self.shadow.united_timer < 0
            || self.shadow.united_timer > 0 && self.is_fix_enabled(Fix::HiddenFloorsDuringFlashing);
        let is_in_gap =
            self.active_char.row == 0 && matches!((self.active_char.room.0, tile_ref.get_column()), (2, _) | (13, 6..));
        let should_appear = self.is_on_level(LevelNumber::SHADOW) && is_united && is_in_gap;
        if should_appear {
            self.write_tile(tile_ref.storage, Tile::Floor);
        }
        should_appear
    }
}
