//! The XML format in which apoplexy and Princed Resources (PR) export one level.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, anyhow, bail, ensure};
use popdiff_port::{DoorLink, Facing, GuardSpawn, Level, LevelNumber, Place, RoomId, Side, Start};
use roxmltree::{Document, Node, ParsingOptions};

use super::numbered::NumberedLevel;

/// A level has about 2,100 nodes, 2,700 attributes and a depth of 4.
const MAX_NODE_COUNT: u32 = 10_000;
const MAX_ATTRIBUTE_COUNT: usize = 10_000;
const MAX_DEPTH: usize = 16;
const ROOM_TILE_COUNT: u8 = 30;

/// Whether `text` has a `level` tag. A mod's directory may contain XML files of other kinds.
pub fn has_level_tag(text: &str) -> bool {
    text.split("<level").skip(1).any(|rest| rest.starts_with(char::is_whitespace))
}

pub fn parse_level(text: &str) -> Result<NumberedLevel> {
    let document = parse_document(text)?;
    let root = document.root_element();
    ensure!(root.has_tag_name("level"), "the root element is <{:.40}>, expected <level>", root.tag_name().name());
    let mut level = Level::empty();
    for (number, room) in list_numbered_children(find_child(root, "rooms")?, "room", RoomId::LAST.0.into())? {
        parse_room(&mut level, RoomId(number as u8), room)?;
    }
    for (number, event) in list_numbered_children(find_child(root, "events")?, "event", 256)? {
        let room = RoomId(parse_byte(event, "room", 0..=31)?);
        let target = Place { room, index: parse_byte(event, "location", 1..=32)? - 1 };
        level.set_door_link((number - 1) as u8, DoorLink { target, is_last: parse_byte(event, "next", 0..=1)? == 0 });
    }
    let prince = find_child(root, "prince")?;
    let room = RoomId(parse_byte(prince, "room", 0..=u8::MAX)?);
    let place = Place { room, index: parse_byte(prince, "location", 1..=u8::MAX)? - 1 };
    level.set_start(Start { place, facing: parse_direction(prince)? });
    Ok(NumberedLevel { level, number: LevelNumber(parse_number(root, "number", 0..=LevelNumber::COUNT as u16 - 1)?) })
}

/// Parses `text` within limits that bound the parser's time and stack.
fn parse_document(text: &str) -> Result<Document<'_>> {
    ensure!(!text.contains("<!ENTITY"), "the XML declares an entity, expected none in a level");
    ensure!(
        text.matches('=').count() <= MAX_ATTRIBUTE_COUNT,
        "the XML exceeds the maximum of {MAX_ATTRIBUTE_COUNT} attributes"
    );
    let options = ParsingOptions { allow_dtd: true, nodes_limit: MAX_NODE_COUNT, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options).map_err(|error| match error {
        roxmltree::Error::NodesLimitReached => anyhow!("the XML exceeds the maximum of {MAX_NODE_COUNT} nodes"),
        error => anyhow!("invalid XML: {error}"),
    })?;
    let is_too_deep = document.descendants().any(|node| node.ancestors().nth(MAX_DEPTH + 1).is_some());
    ensure!(!is_too_deep, "the XML exceeds the maximum nesting depth of {MAX_DEPTH}");
    Ok(document)
}

fn parse_room(level: &mut Level, room: RoomId, node: Node) -> Result<()> {
    let tiles: Vec<_> = node.children().filter(|child| child.has_tag_name("tile")).collect();
    ensure!(
        tiles.len() == usize::from(ROOM_TILE_COUNT),
        "{} has {} tiles, expected {ROOM_TILE_COUNT}",
        describe_element(node),
        tiles.len()
    );
    for (position, tile) in Place::iter_room(room).zip(tiles) {
        // `element` includes the flag bits above the tile type.
        let offset = usize::from(room.0 - 1) * usize::from(ROOM_TILE_COUNT) + usize::from(position.index);
        level.as_bytes_mut()[offset] = parse_byte(tile, "element", 0..=u8::MAX)?;
        level.set_modifier(position, parse_byte(tile, "modifier", 0..=u8::MAX)?);
    }
    let links = find_child(node, "links")?;
    for (name, side) in [("left", Side::Left), ("right", Side::Right), ("up", Side::Up), ("down", Side::Down)] {
        level.set_neighbor(room, side, RoomId(parse_byte(links, name, 0..=u8::MAX)?));
    }
    let guard = find_child(node, "guard")?;
    let spawn = GuardSpawn {
        index: parse_byte(guard, "location", 0..=u8::MAX)?.checked_sub(1).unwrap_or(ROOM_TILE_COUNT),
        direction: parse_direction(guard)?,
        skill: parse_byte(guard, "skill", 0..=u8::MAX)?,
        color: parse_byte(guard, "colors", 0..=u8::MAX)?,
        // The format omits these, and the game computes them. The values are those of the original level 1.
        x: u8::MAX,
        sequence_address: u16::MAX,
    };
    level.set_guard_spawn(room, spawn);
    Ok(())
}

fn describe_element(node: Node) -> String {
    format!("line {}: <{}>", node.document().text_pos_at(node.range().start).row, node.tag_name().name())
}

fn find_child<'a, 'input>(parent: Node<'a, 'input>, name: &str) -> Result<Node<'a, 'input>> {
    match *parent.children().filter(|child| child.has_tag_name(name)).collect::<Vec<_>>() {
        [child] => Ok(child),
        ref children => bail!("{} has {} <{name}> elements, expected 1", describe_element(parent), children.len()),
    }
}

/// Returns the children called `name` with their `number`, which must be unique and from 1 to `max_number`.
fn list_numbered_children<'a, 'input>(
    parent: Node<'a, 'input>,
    name: &str,
    max_number: u16,
) -> Result<Vec<(u16, Node<'a, 'input>)>> {
    let mut numbers = BTreeSet::new();
    let add_number = |child| {
        let number = parse_number(child, "number", 1..=max_number)?;
        ensure!(numbers.insert(number), "{} repeats the number {number}", describe_element(child));
        Ok((number, child))
    };
    parent.children().filter(|child| child.has_tag_name(name)).map(add_number).collect()
}

fn parse_number(node: Node, name: &str, range: RangeInclusive<u16>) -> Result<u16> {
    let text = node.attribute(name).with_context(|| format!("{} has no attribute `{name}`", describe_element(node)))?;
    text.trim().parse().ok().filter(|number| range.contains(number)).with_context(|| {
        format!("{} has `{name}` = `{text:.40}`, expected {} to {}", describe_element(node), range.start(), range.end())
    })
}

fn parse_byte(node: Node, name: &str, range: RangeInclusive<u8>) -> Result<u8> {
    Ok(parse_number(node, name, (*range.start()).into()..=(*range.end()).into())? as u8)
}

fn parse_direction(node: Node) -> Result<Facing> {
    Ok(if parse_byte(node, "direction", 1..=2)? == 1 { Facing::RIGHT } else { Facing::LEFT })
}
