//! A text diagram of a room and its characters, with the collision flags aligned below their columns.

use std::fmt;
use std::ops::RangeInclusive;

use anstyle::Style;
use popdiff_port::collision::Window;
use popdiff_port::geometry::{COLUMN_COUNT, ROW_COUNT, TILE_WIDTH};
use popdiff_port::{RoomId, Tile, WallType};

use crate::level::get_tile_glyph;
use crate::report::style::{DIM, ERROR, SIDE_STYLES, Styler, WARNING};
use crate::report::view::collision::{CollisionView, HistoryRow, SlotPosition};
use crate::report::view::frame::{CharView, FrameView, get_tile_x};

/// The width of one tile column, in characters.
const CELL_WIDTH: usize = 4;
/// The widest range of screen columns that a diagram shows.
const MAX_COLUMNS: RangeInclusive<i32> = -5..=13;
/// The smallest modifier of a gate under which the kid can pass upright.
const MIN_PASSABLE_GATE_MODIFIER: u8 = 140;
const GUARD_SYMBOL: char = 'G';
/// The symbol for the kids of both sides at one position.
const BOTH_SIDES_SYMBOL: char = '@';

/// The frame of the reference or the subject in a diagram.
pub struct DiagramSide<'a> {
    pub name: &'a str,
    pub kid_symbol: char,
    pub view: FrameView<'a>,
}

/// A diagram of the room in which the first side made its latest scan.
pub struct RoomDiagram<'a> {
    /// One or two sides. The first supplies the tiles and the guard.
    pub sides: &'a [DiagramSide<'a>],
    /// The slots that are highlighted and get carets.
    pub marked_slots: &'a [SlotPosition],
}

/// The symbol of a character, at its position in the room of the diagram.
struct CharMarker {
    x: i32,
    row: i32,
    symbol: char,
    style: Style,
}

/// One line of a diagram: a label, and a character with a style at each offset.
struct StyledLine<'a> {
    label: String,
    columns: &'a RangeInclusive<i32>,
    characters: Vec<(char, Style)>,
}

impl<'a> StyledLine<'a> {
    /// Creates a blank line that spans the screen columns `columns`.
    fn new(label: impl Into<String>, columns: &'a RangeInclusive<i32>) -> Self {
        let mut line = Self { label: label.into(), columns, characters: Vec::new() };
        line.characters = vec![(' ', Style::new()); line.get_column_offset(*columns.end()) + CELL_WIDTH];
        line
    }

    /// Adds a `:` at each of the two seams.
    fn with_seams(mut self) -> Self {
        for column in [0, COLUMN_COUNT] {
            self.write_text(self.get_column_offset(column) - 1, ":", DIM);
        }
        self
    }

    /// Returns the offset at which `column` starts. Each seam takes one character.
    fn get_column_offset(&self, column: i32) -> usize {
        let seam_count = usize::from(column >= 0) + usize::from(column >= COLUMN_COUNT);
        (column - self.columns.start()) as usize * CELL_WIDTH + seam_count
    }

    /// Returns the offset of the game coordinate `x`, clamped to the line.
    fn get_x_offset(&self, x: i32) -> usize {
        let x = x.clamp(get_tile_x(*self.columns.start()), get_tile_x(self.columns.end() + 1) - 1) - get_tile_x(0);
        let offset_in_cell = x.rem_euclid(TILE_WIDTH) as usize * CELL_WIDTH / TILE_WIDTH as usize;
        self.get_column_offset(x.div_euclid(TILE_WIDTH)) + offset_in_cell
    }

    fn write_text(&mut self, offset: usize, text: &str, style: Style) {
        for (target, character) in self.characters.iter_mut().skip(offset).zip(text.chars()) {
            *target = (character, style);
        }
    }

    /// Writes `text` at the start of `column`, unless the line does not span that column.
    fn write_cell(&mut self, column: i32, text: &str, style: Style) {
        if self.columns.contains(&column) {
            self.write_text(self.get_column_offset(column), text, style);
        }
    }

    /// Formats the line without its label and without trailing spaces.
    fn format_content(&self, styler: Styler) -> String {
        let length = self.characters.iter().rposition(|&(character, _)| character != ' ').map_or(0, |last| last + 1);
        let spans = self.characters[..length].chunk_by(|(_, style), (_, next_style)| style == next_style);
        let get_text = |span: &[(char, Style)]| span.iter().map(|(character, _)| character).collect::<String>();
        spans.map(|span| styler.apply_style(span[0].1, get_text(span))).collect()
    }
}

/// Formats `tile` as one cell, with its glyph from the level text format at the position of its edges.
fn format_tile(tile: Tile, modifier: u8) -> String {
    let (floor, symbol) = (if tile.has_floor() { '_' } else { '.' }, get_tile_glyph(tile));
    match tile.get_wall_type().map(WallType::get_edge_offsets) {
        _ if tile == Tile::Wall => "####".to_owned(),
        _ if tile == Tile::Gate && modifier >= MIN_PASSABLE_GATE_MODIFIER => "___'".to_owned(),
        Some((..=0, _)) => format!("{symbol}{floor}{floor}{floor}"),
        Some(_) => format!("{floor}{floor}{floor}{symbol}"),
        None => format!("{floor}{symbol}{floor}{floor}"),
    }
}

impl RoomDiagram<'_> {
    /// Formats one line that explains the symbols and the flags.
    pub fn format_legend(&self) -> String {
        let markers = self.list_markers();
        let describe_side = |DiagramSide { name, kid_symbol, .. }: &DiagramSide| {
            let is_shown = markers.iter().any(|marker| marker.symbol == *kid_symbol);
            if is_shown { format!("{kid_symbol} {name}") } else { format!("{name} is not shown") }
        };
        let mut items: Vec<_> = self.sides.iter().map(describe_side).collect();
        if markers.iter().filter(|marker| marker.symbol != GUARD_SYMBOL).count() > 1 {
            items.push(format!("{BOTH_SIDES_SYMBOL} both"));
        }
        format!("{}; flags: 0f left edge, f0 right edge, (..) invalid slot", items.join(", "))
    }

    fn get_room(&self) -> Option<RoomId> {
        self.sides.first()?.view.get_scan_room()
    }

    /// Lists the characters that are in the room, or have left it since the latest scan.
    fn list_markers(&self) -> Vec<CharMarker> {
        let create_marker = |view: &FrameView, character: Option<CharView>, symbol, style| {
            let (x, row) = (view.to_scan_x(character?.get_front_x()), view.to_scan_row(character?.row?));
            let is_in_room = view.get_scan_room().is_none_or(|room| Some(room) == self.get_room());
            (is_in_room && (-1..=ROW_COUNT).contains(&row)).then_some(CharMarker { x, row, symbol, style })
        };
        let first_view = &self.sides[0].view;
        let guard = create_marker(first_view, first_view.get_guard(), GUARD_SYMBOL, WARNING);
        let kids = (self.sides.iter().zip(SIDE_STYLES))
            .filter_map(|(side, style)| create_marker(&side.view, side.view.get_kid(), side.kid_symbol, style));
        guard.into_iter().chain(kids).collect()
    }

    /// Renders the names of the room and its left and right neighbors, and the column numbers.
    fn render_heading<'a>(&self, columns: &'a RangeInclusive<i32>) -> [StyledLine<'a>; 2] {
        let [mut room_line, mut number_line] = ["", "column"].map(|label| StyledLine::new(label, columns).with_seams());
        let level = self.sides[0].view.level;
        for column in [-2, 0, COLUMN_COUNT] {
            let resolve_room =
                |room| if column == 0 { Some(room) } else { Some(level?.resolve_position(room, column, 0).room) };
            let name = match self.get_room().and_then(resolve_room) {
                None => String::new(),
                Some(RoomId::NONE) => "no room".to_owned(),
                Some(room) => format!("room {}", room.0),
            };
            room_line.write_cell(column, &format!(" {name}"), Style::new());
        }
        columns.clone().for_each(|column| number_line.write_cell(column, &format!("{column:>3}"), DIM));
        [room_line, number_line]
    }

    /// Renders the tiles of `row`. If a character is in that row, a line above them has its marker and the obstacles.
    fn render_row<'a>(
        &self,
        row: i32,
        markers: &[CharMarker],
        columns: &'a RangeInclusive<i32>,
    ) -> Vec<StyledLine<'a>> {
        let mut marker_line = StyledLine::new("", columns).with_seams();
        let mut tile_line = StyledLine::new(format!("row {row}"), columns).with_seams();
        for column in columns.clone() {
            let tile = self.get_room().and_then(|room| self.sides[0].view.get_tile(room, column, row));
            let Some((tile, modifier)) = tile else { continue };
            let cell = format_tile(tile, modifier);
            tile_line.write_cell(column, &cell, if tile == Tile::Empty { DIM } else { Style::new() });
            if tile.get_wall_type().is_some() {
                marker_line.write_cell(column, &cell.replace(['_', '.'], " "), Style::new());
            }
        }
        let mut kid_offsets = Vec::new();
        for marker in markers.iter().filter(|marker| marker.row == row) {
            let offset = marker_line.get_x_offset(marker.x);
            let (symbol, style) = if kid_offsets.contains(&offset) {
                (BOTH_SIDES_SYMBOL, SIDE_STYLES[0])
            } else {
                (marker.symbol, marker.style)
            };
            marker_line.write_text(offset, &symbol.to_string(), style);
            kid_offsets.extend((marker.symbol != GUARD_SYMBOL).then_some(offset));
        }
        if markers.iter().any(|marker| marker.row == row) { vec![marker_line, tile_line] } else { vec![tile_line] }
    }

    /// Renders the previous and current row of each history, and any other row with a marked slot. An invalid slot is
    /// in parentheses, and appears only if its column is marked or was scanned by the first side.
    fn render_slots<'a>(
        &self,
        histories: &[Option<CollisionView>],
        columns: &'a RangeInclusive<i32>,
    ) -> Vec<StyledLine<'a>> {
        let is_relevant_column = |column| {
            self.marked_slots.iter().any(|&(_, marked_column)| marked_column == column)
                || histories[0].as_ref().is_some_and(|history| history.scanned_columns.contains(column))
        };
        let is_relevant_row = |row: &HistoryRow| {
            matches!(row, HistoryRow::Previous | HistoryRow::Current)
                || self.marked_slots.iter().any(|(marked_row, _)| marked_row == row)
        };
        let mut lines = Vec::new();
        for (side_index, (side, history)) in self.sides.iter().zip(histories).enumerate() {
            let Some(history) = history else { continue };
            for row in HistoryRow::ALL.into_iter().filter(is_relevant_row) {
                let mut line = StyledLine::new(format!("{} {:8}", side.name, row.get_name()), columns).with_seams();
                for slot in
                    history.get_slots(row).iter().filter(|slot| slot.is_valid || is_relevant_column(slot.column))
                {
                    let (text, style) = match slot.flags.0 {
                        flags if slot.is_valid => (format!(" {flags:02x} "), Style::new()),
                        flags => (format!("({flags:02x})"), DIM),
                    };
                    let is_highlighted = side_index > 0 && self.marked_slots.contains(&(row, slot.column));
                    line.write_cell(slot.column, &text, if is_highlighted { ERROR } else { style });
                }
                lines.push(line);
            }
        }
        if !self.marked_slots.is_empty() {
            let mut caret_line = StyledLine::new("", columns);
            self.marked_slots.iter().for_each(|&(_, column)| caret_line.write_cell(column, " ^^", ERROR));
            lines.push(caret_line);
        }
        lines
    }
}

/// Returns the window's columns, extended to include `markers` and the scan of `history`.
fn get_visible_columns(markers: &[CharMarker], history: Option<&CollisionView>) -> RangeInclusive<i32> {
    let marker_columns = markers.iter().map(|marker| (marker.x - get_tile_x(0)).div_euclid(TILE_WIDTH));
    let scanned_columns = history.into_iter().flat_map(|history| history.scanned_columns.iter());
    let columns = Window::COLUMNS.iter().chain(marker_columns).chain(scanned_columns);
    let (first, last) = columns
        .filter(|column| MAX_COLUMNS.contains(column))
        .fold((0, 0), |(first, last), column| (column.min(first), column.max(last)));
    first..=last
}

impl fmt::Display for RoomDiagram<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let histories: Vec<_> = self.sides.iter().map(|side| CollisionView::from_frame(&side.view)).collect();
        let markers = self.list_markers();
        let columns = get_visible_columns(&markers, histories[0].as_ref());
        let has_tiles = self.sides[0].view.level.is_some() && self.get_room().is_some();
        let is_visible_row =
            |row: &i32| has_tiles && (0..ROW_COUNT).contains(row) || markers.iter().any(|marker| marker.row == *row);

        let mut lines: Vec<_> =
            (-1..=ROW_COUNT).filter(is_visible_row).flat_map(|row| self.render_row(row, &markers, &columns)).collect();
        lines.extend(self.render_slots(&histories, &columns));
        if lines.is_empty() {
            return Ok(());
        }
        lines.splice(..0, self.render_heading(&columns));
        let styler = Styler::new(f);
        let label_width = lines.iter().map(|line| line.label.chars().count()).max().unwrap_or(0);
        lines.iter().try_for_each(|line| writeln!(f, "  {:>label_width$} {}", line.label, line.format_content(styler)))
    }
}
