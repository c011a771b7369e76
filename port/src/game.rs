//! The order of the updates in a frame.

use core::hint::cold_path;

use crate::char_type::Action;
use crate::character::DeathTimer;
use crate::collision::{Contact, History, Tagged};
use crate::controls::Controls;
use crate::geometry::Side;
use crate::keys::Keys;
use crate::level::{LevelNumber, LevelSet, RoomId};
use crate::random::Random;
use crate::rules::Rules;
use crate::saved_state::{SavedState, SavedStateError};
use crate::state::{Ending, World};
use crate::undefined::Undefined;

/// A game in progress. `H` is the representation of the collision history; all other logic is shared.
#[derive(Clone, Copy, Debug)]
pub struct Game<H = Tagged> {
    /// The level, the chars and every timer.
    pub world: World,
    /// The wall edges that the kid overlapped in the last scan.
    pub history: H,
    /// The edges that were newly overlapped in the last scan.
    pub contact: Contact,
    /// Whether a wall moved the kid in the last frame.
    pub bumped: bool,
    /// The side through which the kid left the room in the last frame.
    pub exit: Option<Side>,
    /// A replay's seed, which replaces the saved state's when the first keys are read. SDLPoP: `saved_random_seed`.
    #[doc(alias = "saved_random_seed")]
    pub(crate) pending_seed: Option<Random>,
}

impl<H> Game<H> {
    /// Returns a copy of the game with `history` instead of its own.
    #[inline]
    pub fn with_history<T>(&self, history: T) -> Game<T> {
        let Self { world, contact, bumped, exit, pending_seed, .. } = *self;
        Game { world, history, contact, bumped, exit, pending_seed }
    }
}

impl<H: History> Game<H> {
    /// Returns a game on level `number`, in the state before its first frame.
    pub fn new(levels: &impl LevelSet, number: LevelNumber, rules: Rules, seed: u32) -> Result<Self, Ending>
    where
        H: Default,
    {
        Self::from_history(H::default(), levels, number, rules, seed, None)
    }

    /// As [`Game::new`], with the given `history`. If `saved` is given, it is loaded over the initialized level, and
    /// `seed` replaces its seed in frame 1. SDLPoP: `init_game` (seg003).
    #[doc(alias = "init_game")]
    pub fn from_history(
        history: H,
        levels: &impl LevelSet,
        number: LevelNumber,
        rules: Rules,
        seed: u32,
        saved: Option<&SavedState>,
    ) -> Result<Self, Ending> {
        let world = World::new(rules, seed);
        let mut game =
            Self { world, history, contact: Contact::INITIAL, bumped: false, exit: None, pending_seed: None };
        game.world.init_intro_music(number);
        let number = game.world.resolve_level_number(number);
        game.load_level(levels, number)?;
        if let Some(saved) = saved {
            let tagged = game.world.restore_state(saved);
            game.history.load_saved_history(&tagged, &game.world.level, game.world.prince.room);
            game.pending_seed = Some(Random(seed));
        }
        game.world.show_first_room();
        game.world.ending.map_or(Ok(game), Err)
    }

    /// Loads level `number` from `levels`, and invalidates the history.
    /// SDLPoP: `load_level` (seg000); part of `play_level` (seg003).
    fn load_level(&mut self, levels: &impl LevelSet, number: LevelNumber) -> Result<(), Ending> {
        let is_valid_number = usize::from(number.0) < LevelNumber::COUNT;
        let Some(level) = levels.level(number).filter(|_| is_valid_number) else {
            if !is_valid_number {
                self.world.record_undefined(Undefined::NoSuchLevel);
            }
            self.world.end_game(Ending::MissingLevel(number));
            return Err(Ending::MissingLevel(number));
        };
        self.history.invalidate();
        self.world.init_level(level, number);
        Ok(())
    }

    /// Plays one frame. After the game has ended, every call returns the [`Ending`] and the state is unspecified.
    /// SDLPoP: `play_frame` (seg000), `play_level_2` (seg003).
    #[doc(alias("play_frame", "play_level_2"))]
    pub fn step(&mut self, keys: Keys, levels: &impl LevelSet) -> Result<(), Ending> {
        if let Some(ending) = self.world.ending {
            return Err(ending);
        }
        self.begin_frame();
        self.apply_keys(keys);
        self.finish_frame(keys, levels)
    }

    /// The first part of [`Game::step`], which does not depend on the keys.
    #[inline(always)]
    pub fn begin_frame(&mut self) {
        (self.bumped, self.exit) = (false, None);
        self.world.level.clear_dirty_chunks();
        self.world.update_timers_and_tiles();
        if let Some(seed) = self.pending_seed.take() {
            self.world.random = seed;
        }
    }

    /// The second part of [`Game::step`], and the only one that reads `saved_controls`.
    #[inline(always)]
    pub fn apply_keys(&mut self, keys: Keys) {
        self.world.control_kid(keys);
    }

    /// The last part of [`Game::step`]. It writes `saved_controls` only when it loads a level.
    #[inline(always)]
    pub fn finish_frame(&mut self, keys: Keys, levels: &impl LevelSet) -> Result<(), Ending> {
        let next_level = if keys.contains(Keys::RESTART) {
            Some(self.world.progress.level)
        } else {
            self.move_kid();
            self.world.update_guard_and_hit_points();
            self.exit = self.world.exit_room();
            if let Some(side) = self.exit {
                self.history.exit(side);
            }
            self.world.finish_frame()
        };
        if let (Some(number), None) = (next_level, self.world.ending) {
            let number = self.world.resolve_level_number(number);
            self.load_level(levels, number)?;
            self.world.show_first_room();
        }
        self.world.ending.map_or(Ok(()), Err)
    }

    /// Plays the kid's sequence, and applies gravity, collisions and traps.
    /// SDLPoP: part of `play_kid_frame` (seg000).
    #[doc(alias = "play_kid_frame")]
    #[inline(always)]
    fn move_kid(&mut self) {
        let Self { world, history, .. } = self;
        if world.active_char.room != RoomId::NONE {
            world.play_sequence();
            if core::mem::take(&mut world.teleport.has_arrived) {
                history.invalidate();
            }
            world.apply_gravity();
            world.bump_into_opponent();

            self.contact = match world.active_char.action {
                Action::Turning => Contact::NONE,
                _ => world.check_collisions(history),
            };
            self.bumped = world.check_bumped(self.contact);
            world.check_gate_push(history);

            world.check_floor_effects();
            world.check_chomped_kid(history);
            world.check_knock();
        }
        world.prince = world.active_char;
    }
}

impl Game {
    /// Returns the state as SDLPoP would save it, which omits `exit_room_timer` and the text timer.
    /// SDLPoP: `quick_save` (seg000).
    #[doc(alias = "quick_save")]
    pub fn save(&self) -> Result<SavedState, SavedStateError> {
        SavedState::from_world(self.world, self.history)
    }

    /// Returns the `random_seed` at the point of the next frame at which the keys are read and a replay sets its seed.
    pub fn predict_seed_at_keys(&self) -> u32 {
        let mut world = self.world;
        world.update_timers_and_tiles();
        world.random.0
    }
}

impl World {
    /// Runs the updates that precede the kid's. SDLPoP: `timers` (seg003); part of `play_frame` (seg000).
    #[doc(alias = "timers")]
    #[inline(always)]
    fn update_timers_and_tiles(&mut self) {
        self.undefined.take_if(|cause| !cause.is_permanent());
        (self.kid_hp.delta, self.guard_hp.delta) = (0, 0);
        if self.guard_state.notice_timer > 0 {
            self.guard_state.notice_timer -= 1;
        }
        self.shadow.update_united_timer();
        self.update_feather_fall();
        self.check_mouse();
        self.update_super_jump();
        if !self.mobs.is_empty() {
            self.process_mobs();
        }
        self.process_trobs();
        self.check_skeleton();
        self.guard_state.visibility = self.check_can_guard_see_kid();
    }

    /// Selects the kid's sequence from `keys`.
    /// SDLPoP: `play_kid`, `control_kid`, `user_control`, `save_ctrl_1` (seg006).
    #[doc(alias("play_kid", "user_control", "save_ctrl_1"))]
    #[inline(always)]
    fn control_kid(&mut self, mut keys: Keys) {
        self.load_kid_and_opponent();
        self.load_frame_and_column();
        self.check_killed_shadow();
        self.check_kid_death();
        if self.grab_timer > 0 {
            self.grab_timer -= 1;
        }

        // While the prompt is shown, Shift restarts the level, which a replay stores as `RESTART`.
        if self.prince.death_timer >= DeathTimer::PROMPT_FRAME && self.clock.minutes != 0 {
            cold_path();
            keys = keys.difference(Keys::SHIFT);
        }
        if keys.contains(Keys::MUSIC_ENDED) {
            cold_path();
            self.intro_music.finish_playing();
            self.feather_fall_timer = 0;
        }
        self.controls = Controls::from_keys(keys, self.saved_controls);
        if self.active_char.direction.is_left() {
            self.apply_controls();
        } else {
            self.controls.flip_control_x();
            self.apply_controls();
            self.controls.flip_control_x();
        }
        self.saved_controls = self.controls.states;

        if !self.active_char.is_alive() {
            cold_path();
            if self.active_char.frame.is_dead() {
                self.update_death_timer();
            }
            self.needs_flip_redraw |= core::mem::take(&mut self.upside_down) != 0;
        }
    }

    /// Updates the guard, resolves sword hits and applies the changes of hit points.
    /// SDLPoP: `do_delta_hp` (seg000); part of `play_frame` (seg000).
    #[doc(alias = "do_delta_hp")]
    #[inline(always)]
    fn update_guard_and_hit_points(&mut self) {
        if self.guard.is_present() {
            self.play_guard_frame();
        }
        self.check_sword_hurt();
        self.share_shadow_damage();
        self.kid_hp.apply_delta();
        self.guard_hp.apply_delta();
    }

    /// Updates the drawn room and the timers. Returns the next level if this one is complete.
    /// SDLPoP: `draw_game_frame` (seg000); part of `play_frame` (seg000).
    #[doc(alias = "draw_game_frame")]
    #[inline(always)]
    fn finish_frame(&mut self) -> Option<LevelNumber> {
        self.check_room_change();
        self.check_guard_fallout();
        self.check_doorless_exits();
        self.update_timer();
        if self.progress.next_level != self.progress.level {
            self.progress.start_hp = self.kid_hp.max;
            self.progress.has_checkpoint = false;
            return Some(self.progress.next_level);
        }
        // A flip in the frame of a room change is drawn one frame later, and sets `exit_room_timer` again.
        let is_full_redraw = self.has_room_changed || core::mem::take(&mut self.needs_flip_redraw);
        self.apply_redraw_effects(is_full_redraw);
        self.update_text_timer();
        None
    }
}
