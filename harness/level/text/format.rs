//! Formats a level as text that parses back to the same bytes.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Write;

use popdiff_port::{Level, Place, RoomId, Side, Tile};

use super::parse::{FACING_NAMES, POTION_NAMES, SIDE_NAMES, format_position, get_tile_glyph, parse_level_text};
use crate::level::numbered::NumberedLevel;

/// Differing bytes share a `bytes` statement if their offsets are at most this far apart.
const MAX_BYTE_DISTANCE: usize = 4;
/// A `bytes` statement does not cross a multiple of this offset, which limits the line length.
const MAX_BYTES_PER_STATEMENT: usize = 48;

/// The rooms of one `map` section, by grid row and grid column.
type RoomGrid = BTreeMap<(i32, i32), RoomId>;

fn find_name<T: PartialEq>(table: &[(&'static str, T)], value: T) -> Option<&'static str> {
    table.iter().find(|(_, candidate)| *candidate == value).map(|(name, _)| *name)
}

impl NumberedLevel {
    /// Formats the level as text. Trailing `bytes` statements store whatever no other statement can express.
    pub fn format_text(&self) -> String {
        let level = &self.level;
        let is_used = |&room: &RoomId| {
            room == level.get_start().place.room
                || room.0 == level.get_room_count()
                || level.get_guard_spawn(room).is_occupied()
                || Place::iter_room(room).any(|position| level.get_tile(position) != Tile::Empty)
                || Side::ALL.iter().any(|&side| level.get_neighbor(room, side) != RoomId::NONE)
        };
        let mut rooms: Vec<_> = RoomId::iter_all().filter(is_used).collect();
        if rooms.is_empty() {
            rooms.push(RoomId(1));
        }
        let mut text = format!("level {}\n", self.number.0);
        for (index, grid) in arrange_rooms(level, &rooms).iter().enumerate() {
            text += if index == 0 { "\n" } else { "map\n" };
            write_room_grid(level, grid, &mut text);
        }

        // Each further pass parses the text so far, and appends statements for what still differs from `level`.
        let parse_level = |text: &str| parse_level_text(text).expect("the formatter emits valid level text").level;
        let parsed = parse_level(&text);
        for &room in &rooms {
            write_room_statements(level, &parsed, room, &rooms, &mut text);
        }
        write_byte_statements(level, &parse_level(&text), &mut text);
        text
    }
}

/// Arranges `rooms` in grids by breadth-first search over two-way links. A room that fits no cell of the current
/// grid goes into a later one.
fn arrange_rooms(level: &Level, rooms: &[RoomId]) -> Vec<RoomGrid> {
    let (mut grids, mut remaining) = (Vec::new(), rooms.to_vec());
    while !remaining.is_empty() {
        let (mut grid, mut queue) = (RoomGrid::new(), VecDeque::from([((0, 0), remaining[0])]));
        while let Some(((row, col), room)) = queue.pop_front() {
            if !remaining.contains(&room) || grid.contains_key(&(row, col)) {
                continue;
            }
            remaining.retain(|&other| other != room);
            grid.insert((row, col), room);
            let adjacent_cells = [(row, col - 1), (row, col + 1), (row - 1, col), (row + 1, col)];
            for (side, cell) in Side::ALL.into_iter().zip(adjacent_cells) {
                let neighbour = level.get_neighbor(room, side);
                if level.get_neighbor(neighbour, side.to_opposite()) == room {
                    queue.push_back((cell, neighbour));
                }
            }
        }
        grids.push(grid);
    }
    grids
}

/// Appends a `rooms` statement and three tile rows for each row of `grid`.
fn write_room_grid(level: &Level, grid: &RoomGrid, text: &mut String) {
    let first_col = grid.keys().map(|&(_, col)| col).min().unwrap_or(0);
    let cells: Vec<_> = grid.keys().copied().collect();
    for row_cells in cells.chunk_by(|(row, _), (next_row, _)| row == next_row) {
        let (grid_row, last_col) = row_cells[row_cells.len() - 1];
        let rooms: Vec<_> = (first_col..=last_col).map(|col| grid.get(&(grid_row, col))).collect();
        let names: Vec<_> = rooms.iter().map(|room| room.map_or("-".to_owned(), |room| room.0.to_string())).collect();
        _ = writeln!(text, "rooms {}", names.join(" "));
        for row in 0..3 {
            let format_tile = |room: Option<&RoomId>, col| {
                room.map_or(' ', |&room| get_tile_glyph(level.get_tile(Place::at(room, row, col))))
            };
            let groups: Vec<String> =
                rooms.iter().map(|&room| (0..10).map(|col| format_tile(room, col)).collect()).collect();
            _ = writeln!(text, "{}", groups.join(" "));
        }
    }
    text.push('\n');
}

/// Appends the statements that turn `room` of `parsed` into `room` of `level`. `rooms` lists all defined rooms.
fn write_room_statements(level: &Level, parsed: &Level, room: RoomId, rooms: &[RoomId], text: &mut String) {
    let mut write_statement = |statement: String| _ = writeln!(text, "{statement}");
    let start = level.get_start();
    if start.place.room == room
        && start.place.index < 30
        && let Some(facing) = find_name(&FACING_NAMES, start.facing)
    {
        write_statement(format!("start {} {facing}", format_position(start.place)));
    }
    for (name, side) in SIDE_NAMES {
        let neighbour = level.get_neighbor(room, side);
        if neighbour != parsed.get_neighbor(room, side) {
            write_statement(format!("link {} {name} {}", room.0, neighbour.0));
        }
    }
    let spawn = level.get_guard_spawn(room);
    if spawn.is_occupied()
        && let Some(facing) = find_name(&FACING_NAMES, spawn.direction)
    {
        let position = format_position(Place { room, index: spawn.index });
        let colour = if (1..8).contains(&spawn.color) { format!(" colour {}", spawn.color) } else { String::new() };
        write_statement(format!("guard {position} {facing} skill {}{colour}", spawn.skill & 15));
    }
    for position in Place::iter_room(room) {
        let (tile, modifier) = (level.get_tile(position), level.get_modifier(position));
        if modifier != parsed.get_modifier(position) {
            write_statement(format_modifier_statement(level, position, rooms));
        }
        if tile == Tile::Loose && level.is_permanent_loose_floor(position) {
            write_statement(format!("wedged {}", format_position(position)));
        }
    }
}

/// Formats the most specific statement that sets the modifier of the tile at `position`.
fn format_modifier_statement(level: &Level, position: Place, rooms: &[RoomId]) -> String {
    let (tile, modifier) = (level.get_tile(position), level.get_modifier(position));
    let position = format_position(position);
    match tile {
        Tile::Gate if modifier == 1 => format!("open {position}"),
        Tile::Potion if let Some(potion) = find_name(&POTION_NAMES, modifier) => format!("potion {position} {potion}"),
        Tile::Balcony => format!("teleport {position} {modifier}"),
        Tile::Opener | Tile::Closer if let Some(targets) = format_button_targets(level, modifier, rooms) => {
            format!("button {position} wire {modifier} -> {targets}")
        }
        _ => format!("modifier {position} {modifier}"),
    }
}

/// Formats the targets of the door link chain that starts at `first_index`. Returns `None` if the chain is
/// unterminated, or if a target is not a gate or door in `rooms`.
fn format_button_targets(level: &Level, first_index: u8, rooms: &[RoomId]) -> Option<String> {
    let mut targets = Vec::new();
    for index in first_index..u8::MAX {
        let link = level
            .get_door_link(index.into())
            .filter(|link| link.target.index < 30 && rooms.contains(&link.target.room))?;
        targets.push(
            matches!(level.get_tile(link.target), Tile::Gate | Tile::Door).then(|| format_position(link.target))?,
        );
        if link.is_last {
            return Some(targets.join(" "));
        }
    }
    None
}

/// Appends `bytes` statements for every byte of `level` that differs in `parsed`.
fn write_byte_statements(level: &Level, parsed: &Level, text: &mut String) {
    let offsets: Vec<_> =
        (0..Level::SIZE).filter(|&offset| level.as_bytes()[offset] != parsed.as_bytes()[offset]).collect();
    let is_same_statement = |offset: &usize, next: &usize| {
        next - offset <= MAX_BYTE_DISTANCE && offset / MAX_BYTES_PER_STATEMENT == next / MAX_BYTES_PER_STATEMENT
    };
    for group in offsets.chunk_by(is_same_statement) {
        let (first, last) = (group[0], group[group.len() - 1]);
        _ = writeln!(text, "bytes {first} {}", hex::encode(&level.as_bytes()[first..=last]));
    }
}
