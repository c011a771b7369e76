//! Parses a level from the text format.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, anyhow, bail, ensure};
use popdiff_port::{DoorLink, Facing, GuardSpawn, Level, LevelNumber, Place, RoomId, Side, Start, Tile};

use crate::level::numbered::NumberedLevel;
use crate::util::make_unknown_name_error;

/// The character of each tile, indexed by tile number.
const GLYPHS: &[u8; 32] = b"._^I|=-TBb!~tM,+DdX*#ks()Llo<>%?";

pub(super) const SIDE_NAMES: [(&str, Side); 4] =
    [("left", Side::Left), ("right", Side::Right), ("up", Side::Up), ("down", Side::Down)];
pub(super) const FACING_NAMES: [(&str, Facing); 2] = [("left", Facing::LEFT), ("right", Facing::RIGHT)];
/// The name and tile modifier of each potion.
pub(super) const POTION_NAMES: [(&str, u8); 6] =
    [("healing", 1), ("life", 2), ("feather", 3), ("inverting", 4), ("poison", 5), ("opening", 6)];

/// Returns the character that represents `tile` in the text format.
pub fn get_tile_glyph(tile: Tile) -> char {
    GLYPHS[tile as usize].into()
}

/// Formats `position` as `ROOM/ROW/COL`.
pub(super) fn format_position(position: Place) -> String {
    format!("{}/{}/{}", position.room.0, position.get_row(), position.get_column())
}

/// Parses a level in the text format. An error in a line starts with the line number.
pub fn parse_level_text(text: &str) -> Result<NumberedLevel> {
    let mut parser = LevelParser::new();
    let mut lines = crate::util::iter_statements(text);
    // Rooms are parsed in a first pass, so that a statement may precede the rooms that it refers to.
    let mut statements = Vec::new();
    while let Some((line_number, line)) = lines.next() {
        let mut tokens = Tokens::new(line);
        match tokens.0.next().unwrap_or_default().to_lowercase().as_str() {
            "map" => parser.previous_room_row.clear(),
            "room" | "rooms" => {
                let rooms = parser.parse_room_row(tokens).with_context(|| format!("line {line_number}"))?;
                for row in 0..3 {
                    let (line_number, line) = lines
                        .next()
                        .ok_or_else(|| anyhow!("line {line_number}: expected 3 tile rows after `rooms`, got {row}"))?;
                    parser.parse_tile_row(&rooms, row, line).with_context(|| format!("line {line_number}"))?;
                }
            }
            keyword => statements.push((line_number, keyword.to_owned(), tokens)),
        }
    }
    ensure!(!parser.rooms.is_empty(), "the level defines no room: expected a line such as `rooms 1 2`");
    for (line_number, keyword, mut tokens) in statements {
        let result = parser.apply_statement(&keyword, &mut tokens).and_then(|()| tokens.expect_end());
        result.with_context(|| format!("line {line_number}"))?;
    }
    Ok(NumberedLevel { level: parser.level, number: parser.level_number })
}

struct LevelParser {
    level: Level,
    level_number: LevelNumber,
    /// The rooms that are defined so far.
    rooms: Vec<RoomId>,
    /// The rooms of the last `rooms` statement, with `None` for `-`. Those of the next one are linked below them.
    previous_room_row: Vec<Option<RoomId>>,
    /// The next unused door link. Link 0 has no target, and is reserved for buttons without a `button` statement.
    next_door_link_index: u8,
}

impl LevelParser {
    fn new() -> Self {
        Self {
            level: Level::empty(),
            level_number: NumberedLevel::DEFAULT_NUMBER,
            rooms: Vec::new(),
            previous_room_row: Vec::new(),
            next_door_link_index: 1,
        }
    }

    /// Parses the arguments of `rooms`, links adjacent rooms in both directions, and returns the new rooms.
    fn parse_room_row(&mut self, mut tokens: Tokens) -> Result<Vec<RoomId>> {
        let mut room_row = Vec::new();
        while !tokens.is_at_end() {
            room_row.push(if tokens.0.next_if_eq(&"-").is_some() { None } else { Some(tokens.parse_room()?) });
        }
        for (index, &room) in room_row.iter().enumerate() {
            let Some(room) = room else { continue };
            ensure!(!self.rooms.contains(&room), "room {} is defined twice", room.0);
            if self.rooms.is_empty() {
                self.level.set_start(Start { place: Place::at(room, 0, 0), facing: Facing::RIGHT });
            }
            self.rooms.push(room);
            let left_room = index.checked_sub(1).and_then(|left_index| room_row[left_index]);
            let upper_room = self.previous_room_row.get(index).copied().flatten();
            for (side, neighbour) in [(Side::Left, left_room), (Side::Up, upper_room)] {
                if let Some(neighbour) = neighbour {
                    self.level.set_neighbor(room, side, neighbour);
                    self.level.set_neighbor(neighbour, side.to_opposite(), room);
                }
            }
        }
        self.level.set_room_count(self.rooms.iter().map(|room| room.0).max().unwrap_or_default());
        self.previous_room_row = room_row;
        Ok(self.previous_room_row.iter().flatten().copied().collect())
    }

    /// Parses tile row `row` of each of `rooms` from `line`.
    fn parse_tile_row(&mut self, rooms: &[RoomId], row: u8, line: &str) -> Result<()> {
        let groups: Vec<_> = line.split_whitespace().collect();
        let lengths: Vec<_> = groups.iter().map(|group| group.chars().count()).collect();
        ensure!(
            lengths.len() == rooms.len() && lengths.iter().all(|&length| length == 10),
            "expected 10 tiles for each of {} rooms, separated by spaces; got {} tiles in {} groups",
            rooms.len(),
            lengths.iter().sum::<usize>(),
            lengths.len()
        );
        for (&room, group) in rooms.iter().zip(groups) {
            for (col, character) in (0..).zip(group.chars()) {
                let Some(tile) = Tile::ALL.into_iter().find(|&tile| get_tile_glyph(tile) == character) else {
                    bail!("unknown tile `{character}`: expected one of {}", String::from_utf8_lossy(GLYPHS));
                };
                self.level.put(Place::at(room, row, col), tile, u8::from(tile == Tile::Potion));
            }
        }
        Ok(())
    }

    /// Applies the statement `keyword`, whose arguments are `tokens`.
    fn apply_statement(&mut self, keyword: &str, tokens: &mut Tokens) -> Result<()> {
        match keyword {
            "level" => self.level_number = LevelNumber(tokens.parse_integer("a level number", 0..=15)?.into()),
            "start" => {
                let position = self.parse_position(tokens)?;
                self.level.set_start(Start { place: position, facing: tokens.parse_name("facing", &FACING_NAMES)? });
            }
            "link" => {
                let (room, side) = (tokens.parse_room()?, tokens.parse_name("side", &SIDE_NAMES)?);
                self.level.set_neighbor(room, side, RoomId(tokens.parse_integer("a room (0 for none)", 0..=255)?));
            }
            "open" => self.apply_modifier(tokens, &[Tile::Gate], |_| Ok(1))?,
            "potion" => {
                self.apply_modifier(tokens, &[Tile::Potion], |tokens| tokens.parse_name("potion", &POTION_NAMES))?
            }
            "teleport" => {
                self.apply_modifier(tokens, &[Tile::Balcony], |tokens| tokens.parse_integer("a channel", 1..=255))?
            }
            "modifier" => {
                self.apply_modifier(tokens, &Tile::ALL, |tokens| tokens.parse_integer("a modifier", 0..=255))?
            }
            "wedged" => self.level.set_permanent_loose_floor(self.parse_tile_position(tokens, &[Tile::Loose])?),
            "button" => self.apply_button(tokens)?,
            "guard" => self.apply_guard(tokens)?,
            "bytes" => self.apply_bytes(tokens)?,
            _ => {
                let keywords = "level rooms map start link open potion teleport modifier wedged button guard bytes";
                return Err(make_unknown_name_error("statement", keyword, keywords.split(' ')));
            }
        }
        Ok(())
    }

    /// Parses `ROOM/ROW/COL`. The room must be defined.
    fn parse_position(&self, tokens: &mut Tokens) -> Result<Place> {
        let token = tokens.expect_token("a position ROOM/ROW/COL such as 1/0/9")?;
        let parse_components = || {
            let text = token.replace('/', " ");
            let mut components = Tokens::new(&text);
            let room = components.parse_room()?;
            let (row, col) = (components.parse_integer("a row", 0..=2)?, components.parse_integer("a column", 0..=9)?);
            components.expect_end().map(|()| Place::at(room, row, col))
        };
        let position = parse_components().with_context(|| format!("in `{token}`"))?;
        ensure!(self.rooms.contains(&position.room), "room {} is not defined", position.room.0);
        Ok(position)
    }

    /// Parses a position whose tile must be one of `expected_tiles`.
    fn parse_tile_position(&self, tokens: &mut Tokens, expected_tiles: &[Tile]) -> Result<Place> {
        let position = self.parse_position(tokens)?;
        let tile = self.level.get_tile(position);
        ensure!(
            expected_tiles.contains(&tile),
            "wrong tile at {}: expected {}, got {}",
            format_position(position),
            expected_tiles.iter().map(|tile| tile.get_name()).collect::<Vec<_>>().join(" or "),
            tile.get_name()
        );
        Ok(position)
    }

    /// Parses the position of one of `expected_tiles`, and sets its modifier to the result of `parse_modifier`.
    fn apply_modifier(
        &mut self,
        tokens: &mut Tokens,
        expected_tiles: &[Tile],
        parse_modifier: impl Fn(&mut Tokens) -> Result<u8>,
    ) -> Result<()> {
        let position = self.parse_tile_position(tokens, expected_tiles)?;
        self.level.set_modifier(position, parse_modifier(tokens)?);
        Ok(())
    }

    /// Applies `button POSITION [wire N] -> POSITION…`.
    fn apply_button(&mut self, tokens: &mut Tokens) -> Result<()> {
        let button = self.parse_tile_position(tokens, &[Tile::Opener, Tile::Closer])?;
        let has_index = tokens.0.next_if(|token| token.eq_ignore_ascii_case("wire")).is_some();
        let mut index =
            if has_index { tokens.parse_integer("a wire index", 0..=254)? } else { self.next_door_link_index };
        self.level.set_modifier(button, index);
        tokens.parse_name("token", &[("->", ())])?;
        loop {
            let target = self.parse_tile_position(tokens, &[Tile::Gate, Tile::Door])?;
            let is_last = tokens.is_at_end();
            self.level.set_door_link(index, DoorLink { target, is_last });
            index = index.checked_add(1).context("too many button targets: the maximum wire index is 254")?;
            self.next_door_link_index = self.next_door_link_index.max(index);
            if is_last {
                return Ok(());
            }
        }
    }

    /// Applies `guard POSITION FACING [skill N] [colour N]`.
    fn apply_guard(&mut self, tokens: &mut Tokens) -> Result<()> {
        let Place { room, index } = self.parse_position(tokens)?;
        ensure!(
            !self.level.get_guard_spawn(room).is_occupied(),
            "room {} already has a guard; the maximum is one",
            room.0
        );
        let facing = tokens.parse_name("facing", &FACING_NAMES)?;
        let mut spawn = GuardSpawn { index, direction: facing, x: 0, skill: 0, color: 0, sequence_address: 0 };
        while !tokens.is_at_end() {
            let is_skill = tokens.parse_name("guard attribute", &[("skill", true), ("colour", false)])?;
            if is_skill {
                spawn.skill = tokens.parse_integer("a skill", 0..=15)?;
            } else {
                spawn.color = tokens.parse_integer("a colour", 0..=7)?;
            }
        }
        self.level.set_guard_spawn(room, spawn);
        Ok(())
    }

    /// Applies `bytes OFFSET HEX`.
    fn apply_bytes(&mut self, tokens: &mut Tokens) -> Result<()> {
        let offset: usize = tokens.expect_token("an offset")?.parse().context("invalid offset")?;
        let bytes = hex::decode(tokens.expect_token("bytes in hex")?).context("invalid hex bytes")?;
        let length = bytes.len();
        let Some(destination) = self.level.as_bytes_mut().get_mut(offset..).and_then(|rest| rest.get_mut(..length))
        else {
            bail!("{length} bytes at offset {offset} exceed the level size of {} bytes", Level::SIZE);
        };
        destination.copy_from_slice(&bytes);
        Ok(())
    }
}

/// The remaining whitespace-separated tokens of a statement. The parameter `expected` of its methods describes
/// the token in error messages.
struct Tokens<'a>(std::iter::Peekable<std::str::SplitWhitespace<'a>>);

impl<'a> Tokens<'a> {
    fn new(text: &'a str) -> Self {
        Self(text.split_whitespace().peekable())
    }

    fn is_at_end(&mut self) -> bool {
        self.0.peek().is_none()
    }

    fn expect_token(&mut self, expected: &str) -> Result<&'a str> {
        self.0.next().ok_or_else(|| anyhow!("missing argument: expected {expected}"))
    }

    fn expect_end(&mut self) -> Result<()> {
        self.0.next().map_or(Ok(()), |token| bail!("unexpected extra argument `{token}`"))
    }

    fn parse_integer(&mut self, expected: &str, range: RangeInclusive<u8>) -> Result<u8> {
        let token = self.expect_token(expected)?;
        let number = token.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| anyhow!("expected {expected} from {} to {}, got `{token}`", range.start(), range.end()))
    }

    fn parse_room(&mut self) -> Result<RoomId> {
        self.parse_integer("a room", 1..=RoomId::LAST.0).map(RoomId)
    }

    /// Looks up the next token in `table`, ignoring case. `kind` names the table in error messages.
    fn parse_name<T: Copy>(&mut self, kind: &str, table: &[(&str, T)]) -> Result<T> {
        let iter_names = || table.iter().map(|(name, _)| *name);
        let token = self.expect_token(&format!("`{}`", iter_names().collect::<Vec<_>>().join("` or `")))?;
        let entry = table.iter().find(|(name, _)| name.eq_ignore_ascii_case(token));
        entry.map(|(_, value)| *value).ok_or_else(|| make_unknown_name_error(kind, token, iter_names()))
    }
}
