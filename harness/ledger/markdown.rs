//! Finds the entries of a ledger in its Markdown.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, OffsetIter, Parser, Tag, TagEnd};

use super::block::parse_block;
use super::entry::Entry;

/// The headings of an entry's five parts in a template. An author may write them in any language.
pub const PART_HEADINGS: [&str; 5] = ["Original", "Ours", "Reason", "Cost", "Regression checks"];
/// The info string of an entry's machine-checked code block.
pub const BLOCK_LABEL: &str = "toml ledger";
/// The text in an entry template that its author must replace.
pub const PLACEHOLDER: &str = "FILL IN";

/// The content under one first-level or second-level heading. Each `usize` but `part_count` is a byte offset.
#[derive(Default)]
struct MarkdownSection {
    offset: usize,
    heading: String,
    /// The number of third-level headings that have text under them.
    part_count: usize,
    /// Each block, with the offset of its opening fence.
    blocks: Vec<(usize, String)>,
    placeholder_offsets: Vec<usize>,
}

/// Returns the entries that have a block, and the ids of the others. The error has a line for each mistake.
pub(super) fn parse_entries(text: &str) -> Result<(Vec<Entry>, Vec<String>)> {
    // Text copied from a web page has no-break spaces, which are not white space in Markdown or TOML.
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
    let line_offsets: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let get_line = |offset| 1 + line_offsets.partition_point(|&line_end| line_end < offset);
    let (mut entries, mut prose_ids, mut ids, mut errors) = (Vec::new(), Vec::new(), HashSet::new(), Vec::new());
    for MarkdownSection { offset, heading, part_count, blocks, placeholder_offsets } in split_sections(&text) {
        let (id, title) = heading.split_once([':', ' ']).unwrap_or((&heading, ""));
        let id = id.trim_end_matches('.');
        if !is_entry_id(id) {
            let message = format!("a `{BLOCK_LABEL}` block is outside any entry. An entry starts with `## D-1: Title`");
            errors.extend(blocks.iter().map(|&(offset, _)| (get_line(offset), message.clone())));
            continue;
        }
        let mut add_error = |line, message: &str| errors.push((line, format!("entry {id}: {message}")));
        if !ids.insert(id.to_owned()) {
            add_error(get_line(offset), &format!("there are two entries {id}"));
        }
        for offset in placeholder_offsets {
            add_error(get_line(offset), &format!("the template is not filled in: replace `{PLACEHOLDER}`"));
        }
        let Some(((block_offset, block), other_blocks)) = blocks.split_first() else {
            prose_ids.push(id.to_owned());
            continue;
        };
        for (offset, _) in other_blocks {
            add_error(
                get_line(*offset),
                &format!("expected one fenced block with the label `{BLOCK_LABEL}`, got another"),
            );
        }
        if part_count < PART_HEADINGS.len() {
            let parts = PART_HEADINGS.join(", ");
            add_error(
                get_line(offset),
                &format!("expected text under five `###` headings in any language ({parts}), got {part_count}"),
            );
        }
        match parse_block(id, title.trim(), block) {
            Ok(entry) => entries.push(entry),
            Err(block_errors) => block_errors.into_iter().for_each(|(offset, message)| {
                add_error(
                    get_line(*block_offset) + 1 + block[..offset.min(block.len())].matches('\n').count(),
                    &message,
                );
            }),
        }
    }
    errors.sort_by_key(|(line, _)| *line);
    let lines: Vec<_> = errors.iter().map(|(line, message)| format!("line {line}: {message}")).collect();
    ensure!(lines.is_empty(), "{}", lines.join("\n"));
    Ok((entries, prose_ids))
}

pub(super) fn is_entry_id(word: &str) -> bool {
    word.rsplit_once('-').is_some_and(|(prefix, number)| {
        prefix.starts_with(|character: char| character.is_ascii_uppercase()) && number.parse::<u32>().is_ok()
    })
}

fn read_text_until(events: &mut OffsetIter, end: TagEnd) -> String {
    let content = events.map(|(event, _)| event).take_while(|event| *event != Event::End(end));
    content
        .filter_map(
            |event| if let Event::Text(text) | Event::Code(text) = event { Some(text.into_string()) } else { None },
        )
        .collect()
}

fn split_sections(text: &str) -> Vec<MarkdownSection> {
    let (mut sections, mut section) = (Vec::new(), MarkdownSection::default());
    let (mut events, mut is_part_empty) = (Parser::new(text).into_offset_iter(), false);
    while let Some((event, range)) = events.next() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                let heading = read_text_until(&mut events, TagEnd::Heading(level));
                if level <= HeadingLevel::H2 {
                    let next = MarkdownSection { offset: range.start, heading, ..MarkdownSection::default() };
                    sections.push(std::mem::replace(&mut section, next));
                }
                is_part_empty = level == HeadingLevel::H3 || level > HeadingLevel::H3 && is_part_empty;
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label)))
                if label.split_whitespace().eq(BLOCK_LABEL.split(' ')) =>
            {
                section.blocks.push((range.start, read_text_until(&mut events, TagEnd::CodeBlock)));
            }
            Event::Text(_) | Event::Code(_) => section.part_count += usize::from(std::mem::take(&mut is_part_empty)),
            _ => continue,
        }
        section
            .placeholder_offsets
            .extend(text[range.clone()].match_indices(PLACEHOLDER).map(|(offset, _)| range.start + offset));
    }
    sections.push(section);
    sections
}
