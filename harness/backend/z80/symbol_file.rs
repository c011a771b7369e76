//! Parses symbol files: SDCC's `.noi` and `.map`, and the `NAME EQU VALUE` lines of pasmo and sjasmplus.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::address::parse_number;

/// The value of each symbol, by its name in the file.
pub type SymbolValues = BTreeMap<String, u32>;

pub fn parse_symbol_file(text: &str) -> Result<SymbolValues> {
    let (is_linker_map, mut values) = (text.contains("ASxxxx Linker"), SymbolValues::new());
    for (line_number, line) in (1..).zip(text.trim_end_matches('\x1A').lines()) {
        let symbol = if is_linker_map { Ok(parse_map_line(line)) } else { parse_definition(line) };
        let Some((name, value)) = symbol.with_context(|| format!("line {line_number}"))? else { continue };
        // SDCC's debug symbols have a `$`, and the `.cdb` file repeats them.
        if !name.contains('$') {
            let first_value = *values.entry(name.to_owned()).or_insert(value);
            // A map truncates long names, which can make two of them equal.
            ensure!(
                first_value == value || is_linker_map,
                "line {line_number}: `{name}` is 0x{value:X} here, and 0x{first_value:X} on an earlier line"
            );
        }
    }
    ensure!(!values.is_empty(), "the file has no symbol");
    Ok(values)
}

/// Parses `VALUE NAME [MODULE]`. The other lines of a map are headings.
fn parse_map_line(line: &str) -> Option<(&str, u32)> {
    let mut words = line.split_whitespace();
    let value = u32::from_str_radix(words.next().filter(|digits| digits.len() == 8)?, 16).ok()?;
    Some((words.next()?, value))
}

/// Parses one line of a `.noi` file or of an assembler's symbol file. `None` for a line that defines nothing.
fn parse_definition(line: &str) -> Result<Option<(&str, u32)>> {
    let statement = line.split(';').next().unwrap_or_default();
    let (name, value) = match *statement.split_whitespace().collect::<Vec<_>>() {
        [name, keyword, value] if keyword.eq_ignore_ascii_case("equ") || keyword == "=" => (name, value),
        ["DEF", name, value] => (name, value),
        [] | ["LOAD" | "FILE" | "LINE" | "FUNC" | "SFUNC" | "ENDF" | "DEFS" | "LASTFILELOADED", ..] => return Ok(None),
        _ => anyhow::bail!("expected `NAME EQU VALUE` or `DEF NAME VALUE`, got `{:.60}`", line.trim()),
    };
    let value = parse_number(value).with_context(|| format!("the value `{value:.60}` of `{name:.60}` is no number"))?;
    Ok(Some((name.trim_end_matches(':'), value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_formats_give_same_values() {
        for text in [
            "DEF _step 0x14A0\nDEF C$a.c$6$0_0$36 0x20A\nLOAD a.ihx\n",
            "ASxxxx Linker V03.00\n_CODE  00000200  00000135 = 309. bytes (REL,CON)\n     000014A0  _step   a\n",
            "_step\t\tEQU 014A0H\r\n",
            "; sjasmplus\n_step: EQU 0x000014A0\n",
            "_step equ #14a0 ; comment\n_step = $14A0\n_step EQU 5280",
        ] {
            assert_eq!(parse_symbol_file(text).unwrap(), SymbolValues::from([("_step".to_owned(), 0x14A0)]), "{text}");
        }
    }

    #[test]
    fn invalid_files_are_rejected() {
        for (text, expected) in [
            ("a EQU 1\nb 2", "line 2: expected"),
            ("a EQU 12G", "is no number"),
            ("a EQU 1\na EQU 2", "line 2: `a` is 0x2 here"),
            ("\n", "no symbol"),
        ] {
            let message = format!("{:#}", parse_symbol_file(text).unwrap_err());
            assert!(message.contains(expected), "{message}");
        }
    }
}
