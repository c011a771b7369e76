//! The `.sol` format: the keys of each frame as `|r|LRUDS|`, with `.` for a key that is not pressed.

use anyhow::{Context, Result, ensure};
use popdiff_port::Keys;
use sdlpop_sys::MAX_FRAMES;

/// Each character of a frame, and its key. Of two opposite keys, the first has priority.
const COLUMNS: [(char, Option<Keys>); 9] = [
    ('|', None),
    ('r', Some(Keys::RESTART)),
    ('|', None),
    ('L', Some(Keys::LEFT)),
    ('R', Some(Keys::RIGHT)),
    ('U', Some(Keys::UP)),
    ('D', Some(Keys::DOWN)),
    ('S', Some(Keys::SHIFT)),
    ('|', None),
];

/// Returns the keys of each frame of `text`. Any whitespace separates frames.
pub fn parse_solution(text: &str) -> Result<Vec<Keys>> {
    let mut frames = Vec::new();
    for (line_number, line) in crate::util::iter_statements(text).filter(|(_, line)| !line.starts_with('#')) {
        for token in line.split_whitespace() {
            ensure!(frames.len() < MAX_FRAMES, "the file exceeds the maximum of {MAX_FRAMES} frames");
            frames.push(parse_frame(token).with_context(|| {
                format!("line {line_number} has `{token:.40}`, expected `|r|LRUDS|` with `.` for each released key")
            })?);
        }
    }
    ensure!(!frames.is_empty(), "the file has 0 frames, expected at least 1; `|.|.....|` is one frame with no key");
    Ok(frames)
}

fn parse_frame(token: &str) -> Option<Keys> {
    let add_key = |keys: Keys, (actual, (symbol, key)): (char, (char, Option<Keys>))| match key {
        Some(_) if actual == '.' => Some(keys),
        _ if !actual.eq_ignore_ascii_case(&symbol) => None,
        _ => Some(key.and_then(|key| keys.checked_union(key)).unwrap_or(keys)),
    };
    token.chars().zip(COLUMNS).try_fold(Keys::NONE, add_key).filter(|_| token.len() == COLUMNS.len())
}

/// Formats one line for each of `frames`. The format has no [`Keys::MUSIC_ENDED`].
pub fn format_solution(frames: &[Keys]) -> String {
    let format_frame =
        |keys: Keys| COLUMNS.map(|(symbol, key)| if key.is_none_or(|key| keys.contains(key)) { symbol } else { '.' });
    frames.iter().flat_map(|&keys| format_frame(keys).into_iter().chain(['\n'])).collect()
}
