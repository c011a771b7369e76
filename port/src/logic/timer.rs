//! The time limit, the death prompt and the text at the bottom of the screen.

use crate::character::DeathTimer;
use crate::level::LevelNumber;
use crate::rules::Fix;
use crate::state::{Ending, TextTimer, World};

impl World {
    /// Advances the clock, and ends the game when the time limit expires.
    /// SDLPoP: `show_time` (seg008), `expired` (seg001).
    #[doc(alias("show_time", "expired"))]
    #[inline(always)]
    pub(crate) fn update_timer(&mut self) {
        if self.is_clock_running() {
            self.clock.count_down();
        }
        if self.clock.should_show_time && self.clock.text_timer.remaining_ticks == 0 {
            self.clock.show_time();
        }
        if self.clock.minutes == 0 && self.progress.level < LevelNumber::JAFFAR {
            self.end_game(Ending::TimeUp);
        }
    }

    #[inline]
    fn is_clock_running(&self) -> bool {
        let (level, victory_level) = (self.progress.level, self.rules.victory_stops_time_level);
        if level >= victory_level || self.progress.next_level != level || self.clock.minutes <= 0 {
            core::hint::cold_path();
            let is_won = level > victory_level || level == victory_level && self.progress.level_door.is_open();
            let is_frozen = self.is_fix_enabled(Fix::FreezeTimeDuringEndMusic) && self.progress.next_level != level;
            let is_expired = self.clock.minutes == 0 || (self.clock.minutes, self.clock.ticks) == (i16::MIN, 1);
            if is_won || is_frozen || is_expired {
                return false;
            }
        }
        self.prince.is_alive() && level < LevelNumber::POTIONS
    }

    /// Advances the dead kid's `death_timer`, and starts the prompt at [`DeathTimer::PROMPT_FRAME`].
    /// SDLPoP: part of `play_kid` (seg006).
    #[doc(alias = "play_kid")]
    pub(crate) fn update_death_timer(&mut self) {
        self.clock.should_show_time = false;
        if self.active_char.death_timer == DeathTimer::PROMPT_FRAME {
            if self.clock.minutes == 0 {
                self.end_game(Ending::TimeUp);
            }
            self.clock.text_timer = match self.progress.level {
                LevelNumber::DEMO | LevelNumber::POTIONS => TextTimer::HIDDEN_PROMPT,
                _ => TextTimer::CONTINUE_PROMPT,
            };
        }
        if self.active_char.death_timer <= DeathTimer::PROMPT_FRAME {
            self.active_char.death_timer.0 += 1;
        }
    }

    /// Starts the timer of the level number text, unless the level hides it. SDLPoP: `show_level` (seg008).
    #[doc(alias = "show_level")]
    pub(crate) fn show_level_number(&mut self) {
        let is_seamless = core::mem::take(&mut self.progress.is_seamless);
        let shows_number =
            !self.is_on_level(LevelNumber::DEMO) && self.progress.level < self.rules.hide_level_number_from_level;
        self.clock.text_timer = TextTimer::default();
        if shows_number && !is_seamless {
            self.clock.text_timer = TextTimer::LEVEL_OR_TIME;
            self.clock.should_show_time = true;
        }
    }

    /// On the copy protection level, shows the question if no other text is shown. SDLPoP: `show_copyprot` (seg000).
    #[doc(alias = "show_copyprot")]
    #[inline]
    pub(crate) fn show_copy_protection_text(&mut self) {
        if self.is_on_level(LevelNumber::POTIONS) && self.clock.text_timer.remaining_ticks == 0 {
            self.clock.text_timer = TextTimer::COPY_PROTECTION;
            self.clock.should_show_time = false;
        }
    }

    /// Counts down the text timer, and ends the game when the death prompt expires.
    /// SDLPoP: part of `draw_game_frame` (seg000).
    #[doc(alias = "draw_game_frame")]
    #[inline]
    pub(crate) fn update_text_timer(&mut self) {
        let text_timer = self.clock.text_timer;
        match text_timer.remaining_ticks {
            0 => {}
            1 if text_timer.is_same_text(TextTimer::CONTINUE_PROMPT)
                || text_timer.is_same_text(TextTimer::HIDDEN_PROMPT) =>
            {
                if !self.rules.disable_death_timeout {
                    self.end_game(Ending::DeathTimeout);
                }
            }
            1 => self.clock.text_timer = TextTimer::default(),
            _ if text_timer.is_same_text(TextTimer::COPY_PROTECTION) => {}
            _ => self.clock.text_timer.remaining_ticks -= 1,
        }
    }
}
