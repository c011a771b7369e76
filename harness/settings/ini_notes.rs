//! Finds the lines of an `.ini` file that SDLPoP reads otherwise than they look.

use encoding_rs::{Encoding, UTF_8};

/// SDLPoP reads the text after this many bytes of a name as a new statement.
const MAX_NAME_LENGTH: usize = 63;

/// Returns the number of each such line of the file `bytes`, and what SDLPoP does with it.
pub(super) fn list_notes(bytes: &[u8]) -> Vec<(usize, String)> {
    let text = UTF_8.decode(bytes).0;
    let mut notes = match Encoding::for_bom(bytes) {
        Some((encoding, _)) if encoding != UTF_8 => {
            return vec![(1, "SDLPoP does not read UTF-16, and would ignore every option".to_owned())];
        }
        Some(_) if text.trim_start_matches([' ', '\t']).starts_with('[') => {
            vec![(1, "SDLPoP would ignore this section, because a byte-order mark precedes its heading".to_owned())]
        }
        _ => Vec::new(),
    };
    let lines: Vec<_> = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty()).collect();
    for (index, &(line_number, line)) in lines.iter().enumerate() {
        let next_statement_line = lines.get(index + 1).filter(|(_, next)| !next.starts_with(';')).map(|next| next.0);
        notes.extend(describe_misreading(line, next_statement_line).map(|note| (line_number, note)));
    }
    notes
}

/// `next_statement_line` is the number of the next line that is not blank, unless that line is a `;` comment.
fn describe_misreading(line: &str, next_statement_line: Option<usize>) -> Option<String> {
    let statement = line.split(';').next()?.trim();
    if let Some(name) = statement.strip_circumfix('[', ']') {
        // Spaces may follow the number of a numbered section.
        let has_spaces = name.starts_with(char::is_whitespace)
            || name.ends_with(char::is_whitespace) && name.trim().chars().all(char::is_alphabetic);
        return has_spaces.then(|| {
            format!("SDLPoP would ignore the section `{statement:.40}`, because its name includes the spaces")
        });
    }
    let (name, _) = statement.split_once('=')?;
    if let Some(next_line) = next_statement_line.filter(|_| line.len() == name.len() + 1) {
        Some(format!("SDLPoP would read line {next_line} as the value of `{:.40}`, which is empty here", name.trim()))
    } else if name.starts_with('#') && name.len() > MAX_NAME_LENGTH {
        Some(format!("SDLPoP has no `#` comments, and would read an option from the text after byte {MAX_NAME_LENGTH}"))
    } else {
        name.starts_with('#').then(|| {
            format!(
                "SDLPoP has no `#` comments. It would read an option `{:.40}`, and ignore it as unknown",
                name.trim()
            )
        })
    }
}
