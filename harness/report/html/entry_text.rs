//! Extracts the prose of a ledger entry as plain text, so that no markup of a ledger reaches the page.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use serde::Serialize;

/// The serialized name is the HTML element that shows the block.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum BlockKind {
    #[serde(rename = "h4")]
    Heading,
    #[serde(rename = "p")]
    Paragraph,
    #[serde(rename = "pre")]
    Code,
}

/// Lists the blocks under the heading of entry `id` in the ledger `markdown`, without the machine-checked block.
pub fn list_entry_blocks(markdown: &str, id: &str) -> Vec<(BlockKind, String)> {
    let (mut blocks, mut text) = (Vec::new(), String::new());
    let (mut is_in_entry, mut is_ledger_block) = (false, false);
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        let kind = match event {
            Event::End(TagEnd::Heading(HeadingLevel::H1 | HeadingLevel::H2)) => {
                is_in_entry = text.split([':', ' ', '\u{a0}']).next().map(|it| it.trim_end_matches('.')) == Some(id);
                None
            }
            Event::End(TagEnd::Heading(_)) => Some(BlockKind::Heading),
            Event::End(TagEnd::CodeBlock) => (!std::mem::take(&mut is_ledger_block)).then_some(BlockKind::Code),
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::Table | TagEnd::HtmlBlock) => {
                Some(BlockKind::Paragraph)
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label))) => {
                is_ledger_block = label.split_whitespace().any(|word| word == "ledger");
                continue;
            }
            _ => {
                text.push_str(get_inline_text(&event, &text));
                continue;
            }
        };
        let content = std::mem::take(&mut text).trim_end().to_owned();
        blocks.extend(kind.filter(|_| is_in_entry && !content.is_empty()).map(|kind| (kind, content)));
    }
    blocks
}

/// Returns the text that `event` appends to `prefix`, which is the text of its block so far.
fn get_inline_text<'a>(event: &'a Event, prefix: &str) -> &'a str {
    let is_line_start = prefix.is_empty() || prefix.ends_with('\n');
    match event {
        Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => text,
        Event::SoftBreak => " ",
        Event::HardBreak | Event::End(TagEnd::TableHead | TagEnd::TableRow) => "\n",
        Event::Start(Tag::TableCell) if !is_line_start => " | ",
        Event::Start(Tag::Item) if is_line_start => "• ",
        Event::Start(Tag::Item) => "\n• ",
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_belong_to_one_entry() {
        let markdown = "## D-10: Other\nNo.\n## D-1: Title\n```toml ledger\nkind = 1\n```\n### Ours\nA *b*\n<i>`c`\n\n\
            - d\n\n| e | f |\n|-|-|\n| g | h |\n\n```c\ni;\n```\n## D-2: Next\nNo.";
        let expected = [
            (BlockKind::Heading, "Ours"),
            (BlockKind::Paragraph, "A b <i>c"),
            (BlockKind::Paragraph, "• d"),
            (BlockKind::Paragraph, "e | f\ng | h"),
            (BlockKind::Code, "i;"),
        ];
        assert_eq!(list_entry_blocks(markdown, "D-1"), expected.map(|(kind, text)| (kind, text.to_owned())));
    }
}
