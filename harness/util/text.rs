//! Escaping, plurals, truncated lists and comment stripping.

/// Whether `character` controls a terminal, changes the text direction, or is invalid in XML.
pub(crate) fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Replaces each unprintable character of `text`, line feeds included, by its escape sequence.
pub fn escape_control_characters(text: &str) -> String {
    let escape = |character: char| {
        if is_unprintable(character) { character.escape_default().collect() } else { character.to_string() }
    };
    text.chars().map(escape).collect()
}

/// Escapes each line of `text` and indents all but the first, so that none looks like a line of a report.
pub fn escape_multiline_text(text: &str) -> String {
    text.lines().map(escape_control_characters).collect::<Vec<_>>().join("\n    ")
}

/// Formats `count` with `noun` in the singular or the plural.
pub fn format_count(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Joins the names of `items` with `separator`.
pub(crate) fn format_names(items: impl IntoIterator<Item: ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// Joins the first `limit` of `names`, and appends the number of omitted names.
pub(crate) fn format_truncated_list(names: &[&str], limit: usize) -> String {
    match names.split_at_checked(limit) {
        Some((first, rest)) if rest.len() > 1 => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// Returns the non-empty lines of `text` with their line numbers. A `;` starts a comment, which is removed.
pub(crate) fn iter_statements(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines.map(|line| line.split(';').next().unwrap_or_default().trim())).filter(|(_, line)| !line.is_empty())
}
