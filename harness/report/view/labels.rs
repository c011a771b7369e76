//! Text labels for field values and level bytes.

use popdiff_port::sequence::{FrameId, SequenceAddress};
use popdiff_port::{Action, CharId, Facing, Level, Place, RoomId, Tile};
use serde::Serialize;

use super::collision::CollisionView;
use super::frame::{FrameView, KID_COLUMN_FIELD};
use crate::compare::Divergence;
use crate::frame::collision::get_slot_index;
use crate::frame::{Field, LevelChange};

/// The maximum number of level differences that a report lists.
const MAX_LEVEL_DIFFERENCE_COUNT: usize = 8;
/// The labels of the control states −1, 0 and 1.
const CONTROL_STATE_LABELS: [&str; 3] = ["held", "released", "ignored"];

/// Whether the label of `field` also depends on other fields.
pub fn has_contextual_label(field: Field) -> bool {
    field == KID_COLUMN_FIELD || field.get_name().starts_with("bump_col_")
}

/// Returns the label of the value of `field`, or `None` if the value has none.
pub fn get_value_label(field: Field, view: &FrameView) -> Option<String> {
    let value = view.get_integer(field)?;
    let name = field.get_name().rsplit('.').next()?;
    let label = match (name, value) {
        ("frame", _) => FrameId(value as u8).get_name(),
        ("direction", _) => match Facing(value as i8) {
            Facing::LEFT => "left",
            Facing::RIGHT => "right",
            Facing::NONE => "none",
            _ => return None,
        },
        ("action", _) => return Action::ALL.into_iter().find(|&action| action as i64 == value).map(format_variant),
        ("charid", _) => {
            return CharId::ALL.into_iter().find(|&id| id as i64 == value).map(|char_id| char_id.get_name().to_owned());
        }
        ("curr_seq", _) => return SequenceAddress(value as u16).find_sequence().map(format_variant),
        ("sword", 0) => "sheathed",
        ("sword", _) => "drawn",
        ("alive", ..0) => "alive",
        ("alive", _) => "dead",
        ("bumped", 0) => "no",
        ("bumped", _) => "yes",
        ("bump_col_left_of_wall" | "bump_col_right_of_wall", ..0) => "none",
        ("bump_col_left_of_wall" | "bump_col_right_of_wall", slot_index) => {
            let columns = CollisionView::from_frame(view)?.scanned_columns;
            let column = columns.iter().find(|&column| get_slot_index(column) as i64 == slot_index)?;
            return Some(format!(
                "{} in column {column}",
                view.get_scanned_tile(column).map_or("edge", Tile::get_name)
            ));
        }
        _ if field == KID_COLUMN_FIELD => {
            view.get_tile(view.get_room()?, value as i32, view.get_kid()?.row?)?.0.get_name()
        }
        _ if name.starts_with("ctrl1_") => CONTROL_STATE_LABELS.get(usize::try_from(value + 1).ok()?)?,
        _ => return None,
    };
    Some(label.to_owned())
}

/// Formats the name of an enum variant as lowercase words: `BumpAndFall` becomes "bump and fall".
fn format_variant(variant: impl std::fmt::Debug) -> String {
    let mut words = String::new();
    for character in format!("{variant:?}").chars() {
        words.extend((character.is_uppercase() && !words.is_empty()).then_some(' '));
        words.extend(character.to_lowercase());
    }
    words
}

/// A level byte that differs between the reference and the subject. It is serialized into the JSON report.
#[derive(Debug, Serialize)]
pub struct LevelDifference {
    #[serde(rename = "what")]
    pub location: String,
    #[serde(rename = "reference")]
    pub expected: String,
    #[serde(rename = "subject")]
    pub actual: String,
}

/// Lists the first differing level bytes. The list is empty unless both sides of `divergence` have a level.
pub fn list_level_differences(divergence: &Divergence) -> Vec<LevelDifference> {
    let levels = [&divergence.reference, &divergence.subject].map(|frame| frame.as_ref()?.level.as_deref());
    let [Some(expected), Some(actual)] = levels else { return Vec::new() };
    // A level starts with one byte per tile, followed by one modifier per tile.
    let tile_count = Level::TILE_BYTE_COUNT / 2;
    let describe_difference = |LevelChange { offset, .. }| {
        let offset = usize::from(offset);
        let position = Place { room: RoomId((offset % tile_count / 30 + 1) as u8), index: (offset % 30) as u8 };
        let position = format!("room {}, row {}, col {}", position.room.0, position.get_row(), position.get_column());
        let (location, format_byte): (_, fn(u8) -> String) = match offset / tile_count {
            0 => (format!("{position}: tile"), |byte| format!("{} ({byte})", Tile::from_byte(byte).get_name())),
            1 => {
                let tile = Tile::from_byte(expected[offset - tile_count]);
                (format!("{position}: {}'s modifier", tile.get_name()), |byte| byte.to_string())
            }
            _ => (format!("byte {offset} of the level"), |byte| byte.to_string()),
        };
        LevelDifference { location, expected: format_byte(expected[offset]), actual: format_byte(actual[offset]) }
    };
    LevelChange::iter_differences(expected, actual).take(MAX_LEVEL_DIFFERENCE_COUNT).map(describe_difference).collect()
}
