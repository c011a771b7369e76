//! The remaining time, and the timer of the text at the bottom of the screen.

use crate::rules::Rules;

/// The number of ticks in a minute, which is one less than 60 times 12.
const TICKS_PER_MINUTE: u16 = 719;

const TICKS_PER_SECOND: u16 = 12;

/// The timer of the text at the bottom of the screen. The game identifies a text by its duration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TextTimer {
    /// The number of ticks for which the text is shown. SDLPoP: `text_time_total`.
    #[doc(alias = "text_time_total")]
    pub total_ticks: u16,
    /// The number of ticks until the text is erased. SDLPoP: `text_time_remaining`.
    #[doc(alias = "text_time_remaining")]
    pub remaining_ticks: u16,
}

impl TextTimer {
    /// The level number or the remaining time.
    pub(crate) const LEVEL_OR_TIME: Self = Self::from_ticks(24);
    pub(crate) const LAST_SECOND: Self = Self::from_ticks(12);
    /// "Press Button to Continue". The game ends when it expires.
    pub(crate) const CONTINUE_PROMPT: Self = Self::from_ticks(288);
    /// A short delay that replaces the prompt on the demo and copy protection levels.
    pub(crate) const HIDDEN_PROMPT: Self = Self::from_ticks(36);
    /// The question of the copy protection level, which never expires.
    pub(crate) const COPY_PROTECTION: Self = Self::from_ticks(1188);

    const fn from_ticks(ticks: u16) -> Self {
        Self { total_ticks: ticks, remaining_ticks: ticks }
    }

    pub(crate) fn is_same_text(self, other: Self) -> bool {
        self.total_ticks == other.total_ticks
    }
}

/// The remaining time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Clock {
    /// The remaining minutes, including the current one. If negative, there is no limit. SDLPoP: `rem_min`.
    #[doc(alias = "rem_min")]
    pub minutes: i16,
    /// The remaining ticks of the current minute. SDLPoP: `rem_tick`.
    #[doc(alias = "rem_tick")]
    pub ticks: u16,
    /// The timer of the text at the bottom of the screen.
    pub text_timer: TextTimer,
    /// If true, the time is shown as soon as no other text is. SDLPoP: `is_show_time`.
    #[doc(alias = "is_show_time")]
    pub should_show_time: bool,
    /// The duration of a frame in sixtieths of a second. It is longer in a fight.
    pub(crate) frame_duration: u8,
}

impl Clock {
    pub(crate) fn new(rules: &Rules) -> Self {
        Self {
            minutes: rules.start_minutes_left,
            ticks: rules.start_ticks_left,
            text_timer: TextTimer::default(),
            should_show_time: false,
            frame_duration: 5,
        }
    }

    pub(crate) fn get_frame_rate(&self) -> f64 {
        60.0 / f64::from(self.frame_duration)
    }

    /// Counts down one tick, and requests the time text when it is due. SDLPoP: part of `show_time` (seg008).
    #[doc(alias = "show_time")]
    pub(crate) fn count_down(&mut self) {
        self.ticks = self.ticks.wrapping_sub(1);
        if self.ticks == 0 {
            self.ticks = TICKS_PER_MINUTE;
            self.minutes -= 1;
            match self.minutes {
                ..0 => self.should_show_time = !self.minutes % 5 == 0,
                0 => {}
                minutes => self.should_show_time |= minutes <= 5 || minutes % 5 == 0,
            }
        } else if self.minutes == 1 && self.ticks.is_multiple_of(TICKS_PER_SECOND) {
            self.should_show_time = true;
            self.text_timer.remaining_ticks = 0;
        }
    }

    /// Starts the timer of the time text. SDLPoP: part of `show_time` (seg008).
    pub(crate) fn show_time(&mut self) {
        self.should_show_time = false;
        self.text_timer = match self.minutes {
            1 if (u32::from(self.ticks) + 1) / u32::from(TICKS_PER_SECOND) == 1 => TextTimer::LAST_SECOND,
            -1 => TextTimer::default(),
            _ => TextTimer::LEVEL_OR_TIME,
        };
    }
}
