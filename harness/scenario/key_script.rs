//! The text format of keys: tokens of the form `KEYS` or `KEYS*FRAMES`, separated by whitespace.

use anyhow::{Context, Result, bail, ensure};
use popdiff_port::Keys;
use sdlpop_sys::MAX_FRAMES;

const KEY_SYMBOLS: [(char, Keys); 7] = [
    ('L', Keys::LEFT),
    ('R', Keys::RIGHT),
    ('U', Keys::UP),
    ('D', Keys::DOWN),
    ('S', Keys::SHIFT),
    ('!', Keys::RESTART),
    ('~', Keys::MUSIC_ENDED),
];

/// Returns the keys of each frame of `script`.
pub fn parse_keys(script: &str) -> Result<Vec<Keys>> {
    // `R * 30` means `R*30`.
    let script: String = script.split_inclusive('*').flat_map(trim_segment).collect();
    let mut frames = Vec::new();
    for (token_number, token) in (1..).zip(script.split_whitespace()) {
        let (keys, frame_count) =
            parse_token(token).with_context(|| format!("token {token_number} of `input`, `{token:.40}`"))?;
        ensure!(frame_count <= MAX_FRAMES - frames.len(), "`input` exceeds the maximum of {MAX_FRAMES} frames");
        frames.resize(frames.len() + frame_count, keys);
    }
    Ok(frames)
}

/// Splits `segment` into its trimmed text and its final `*`. The last segment of a script may have no `*`.
fn trim_segment(segment: &str) -> [&str; 2] {
    segment.strip_suffix('*').map_or([segment.trim(), ""], |text| [text.trim(), "*"])
}

/// Returns the keys and the frame count. A count that overflows is `usize::MAX`.
fn parse_token(token: &str) -> Result<(Keys, usize)> {
    let (symbols, frame_count) = token.split_once('*').unwrap_or((token, "1"));
    ensure!(!symbols.is_empty(), "expected keys before `*`; `.` means no key");
    ensure!(
        !frame_count.is_empty() && frame_count.bytes().all(|byte| byte.is_ascii_digit()),
        "expected a frame count after `*`"
    );
    let mut keys = Keys::NONE;
    for symbol in symbols.chars().filter(|&symbol| symbol != '.') {
        let Some(&(_, key)) = KEY_SYMBOLS.iter().find(|(key_symbol, _)| key_symbol.eq_ignore_ascii_case(&symbol))
        else {
            bail!("unknown key `{symbol}`, expected one of L R U D S . ! ~");
        };
        keys = keys
            .checked_union(key)
            .context("a frame can have one of L and R, one of U and D, and one of ! and ~, once each")?;
    }
    Ok((keys, frame_count.parse().unwrap_or(usize::MAX)))
}

/// Formats the keys of one frame.
pub fn format_frame_keys(keys: Keys) -> String {
    let symbols: String = KEY_SYMBOLS.iter().filter(|(_, key)| keys.contains(*key)).map(|(symbol, _)| symbol).collect();
    if symbols.is_empty() { ".".to_owned() } else { symbols }
}

/// Returns the tokens of the shortest script for `frames`.
pub fn format_tokens(frames: &[Keys]) -> impl DoubleEndedIterator<Item = String> {
    frames.chunk_by(Keys::eq).map(|run| match run.len() {
        1 => format_frame_keys(run[0]),
        frame_count => format!("{}*{frame_count}", format_frame_keys(run[0])),
    })
}

/// Returns the shortest script for `frames`.
pub fn format_keys(frames: &[Keys]) -> String {
    format_tokens(frames).collect::<Vec<_>>().join(" ")
}
