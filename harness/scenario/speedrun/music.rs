//! Converts the frame counters that replace music in a speedrun to [`Keys::MUSIC_ENDED`].

use popdiff_port::collision::Tagged;
use popdiff_port::{Fix, IntroMusic, Keys};

use crate::scenario::model::Scenario;

/// The length of the first crouch of level 1 in frames: in a new game, and after a restart during that crouch.
const INTRO_FRAME_COUNT: u16 = 33;
const INTRO_FRAME_COUNT_AFTER_RESTART: u16 = 4;
/// The last value of `is_feather_fall`.
const FEATHER_FALL_FRAME_COUNT: u16 = 225;

/// Returns `scenario` with [`Keys::MUSIC_ENDED`] in each frame in which a counter expires. `intro_frame_count` is the
/// remaining length of the first crouch, or `None` for its full length.
pub fn insert_music_ends(scenario: &Scenario, intro_frame_count: Option<u16>) -> Scenario {
    let Ok(mut game) = scenario.create_game(Tagged::default()) else { return scenario.clone() };
    let (mut frames, mut remaining_count) = (scenario.keys.to_vec(), intro_frame_count.unwrap_or(INTRO_FRAME_COUNT));
    // With this fix, the game ends feather fall by its own countdown.
    let needs_feather_end = !scenario.rules.fixes.contains(Fix::QuicksaveDuringFeather);
    for keys in &mut frames {
        let is_intro_over = game.world.intro_music == IntroMusic::Playing && remaining_count == 0;
        if is_intro_over || needs_feather_end && game.world.feather_fall_timer >= FEATHER_FALL_FRAME_COUNT {
            // A frame with a restart cannot have this key, and leaves it to the next frame.
            *keys = keys.checked_union(Keys::MUSIC_ENDED).unwrap_or(*keys);
        }
        // The counter advances in the frames that change `Pending` to `Playing`.
        let is_counting = game.world.intro_music != IntroMusic::Finished && remaining_count > 0;
        if is_counting {
            game.world.intro_music = IntroMusic::Pending;
        }
        if game.step(*keys, scenario).is_err() {
            break;
        }
        if is_counting && keys.contains(Keys::RESTART) {
            remaining_count = INTRO_FRAME_COUNT_AFTER_RESTART;
        } else if is_counting && game.world.intro_music == IntroMusic::Playing {
            remaining_count -= 1;
        }
    }
    scenario.with_keys(frames)
}
