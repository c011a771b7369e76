//! Finds the fields in which two frames differ.

use std::range::Range;

use popdiff_port::Level;

use super::mapping::Mapping;
use super::result::OwnedFrame;
use crate::frame::{Field, FieldGroup, FieldSet, Frame, LevelHashes, LevelTracker, Values};

/// Compares the consecutive frames of one subject with those of the reference.
pub(super) struct FrameDiffer {
    /// The fields that are compared, directly or through `mapping`.
    pub compared_fields: FieldSet,
    /// The fields that both sides store in the same format.
    shared_fields: FieldSet,
    /// The byte ranges of `shared_fields` without the hashes, with adjacent ranges merged.
    byte_ranges: Vec<Range<usize>>,
    pub mapping: Option<Mapping>,
    /// The reference's history fields, if the subject has a window history and no mapping.
    pub unmapped_fields: FieldSet,
    /// The level of the latest frame that agreed, if one side gives the level and the other gives hashes.
    level_tracker: Option<LevelTracker>,
}

impl FrameDiffer {
    /// Without `use_mapping`, a window history differs from the reference's in every frame.
    pub fn new(reference_fields: FieldSet, subject_fields: FieldSet, use_mapping: bool) -> Self {
        let history = const { FieldSet::from_group(FieldGroup::Tagged) }
            .intersection(reference_fields)
            .difference(subject_fields);
        let has_window = !subject_fields.intersection(const { FieldSet::from_group(FieldGroup::Window) }).is_empty()
            && !history.is_empty();
        let mapping = (has_window && use_mapping).then(|| Mapping::new(subject_fields));

        let mut shared_fields = reference_fields.intersection(subject_fields);
        let compared_fields = shared_fields.union(mapping.as_ref().map_or_default(Mapping::get_fields));
        if mapping.is_some() {
            shared_fields = shared_fields.difference(const { FieldSet::from_group(FieldGroup::Contact) });
        }
        let byte_ranges = shared_fields.difference(FieldSet::HASHES).list_byte_ranges();
        Self {
            compared_fields,
            shared_fields,
            byte_ranges: byte_ranges.into_iter().map(Range::from).collect(),
            unmapped_fields: if has_window && mapping.is_none() { history } else { FieldSet::EMPTY },
            mapping,
            level_tracker: None,
        }
    }

    /// Returns the fields that differ. `before` is the reference's previous frame.
    #[inline]
    pub fn find_differences(&mut self, reference: Frame, subject: Frame, before: Option<&Values>) -> FieldSet {
        let (expected, actual) = (reference.values, subject.values);
        let mut fields = self.unmapped_fields;
        let (expected_bytes, actual_bytes) = (bytemuck::bytes_of(expected), bytemuck::bytes_of(actual));
        if self.byte_ranges.iter().any(|&range| expected_bytes[range] != actual_bytes[range]) {
            let is_different = |field: &Field| {
                !FieldSet::HASHES.contains(*field) && field.get_bytes(expected) != field.get_bytes(actual)
            };
            fields = fields.union(self.shared_fields.iter().filter(is_different).collect());
        }
        if let Some(mapping) = &mut self.mapping {
            fields = fields.union(mapping.find_differences(before, expected, actual));
        }

        let is_part_different = match (reference.level, subject.level) {
            (Some(expected), Some(actual))
                if reference.dirty_chunks.union(subject.dirty_chunks).are_levels_equal(expected, actual) =>
            {
                return fields;
            }
            (Some(expected), Some(actual)) => [0..Level::TILE_BYTE_COUNT, Level::TILE_BYTE_COUNT..Level::SIZE]
                .map(|part| expected[part.clone()] != actual[part]),
            (None, None) => compare_hashes(expected.level, actual.level),
            (Some(level), None) => self.compare_level_with_hashes(level, actual.level),
            (None, Some(level)) => self.compare_level_with_hashes(level, expected.level),
        };
        fields.union(self.get_different_hash_fields(is_part_different))
    }

    /// Selects the hash fields that both sides have and that `is_part_different` marks.
    fn get_different_hash_fields(&self, is_part_different: [bool; 2]) -> FieldSet {
        let fields = FieldSet::HASHES.iter().zip(is_part_different).filter(|&(_, is_different)| is_different);
        self.shared_fields.intersection(fields.map(|(field, _)| field).collect())
    }

    fn compare_level_with_hashes(&mut self, level: &[u8; Level::SIZE], other_hashes: LevelHashes) -> [bool; 2] {
        if self.get_different_hash_fields([true; 2]).is_empty() {
            return [false; 2];
        }
        let hashes = self.level_tracker.get_or_insert_with(|| LevelTracker::new(level)).compute_hashes(level);
        let is_part_different = compare_hashes(hashes, other_hashes);
        if self.get_different_hash_fields(is_part_different).is_empty()
            && let Some(tracker) = &mut self.level_tracker
        {
            tracker.store_level(level, hashes);
        }
        is_part_different
    }

    /// Copies `frame`. If it has only hashes, its level is the last one that agreed with the frame's changes applied,
    /// provided that the result has those hashes.
    pub fn copy_frame(&self, frame: Frame) -> OwnedFrame {
        let mut values = *frame.values;
        let level = frame.level.map(|level| Box::new(*level)).or_else(|| {
            let mut level = self.level_tracker.as_ref()?.level.clone();
            frame.level_changes.iter().for_each(|change| level[usize::from(change.offset)] = change.value);
            let [do_tiles_differ, does_rest_differ] = compare_hashes(LevelHashes::from_level(&level), values.level);
            (!(do_tiles_differ || does_rest_differ && self.shared_fields.contains(Field::POSTS_HASH))).then_some(level)
        });
        if let Some(level) = &level {
            values.level = LevelHashes::from_level(level);
        }
        OwnedFrame { values, level }
    }
}

/// Returns whether each of [`FieldSet::HASHES`] differs.
fn compare_hashes(first: LevelHashes, second: LevelHashes) -> [bool; 2] {
    [first.tiles_hash != second.tiles_hash, first.posts_hash != second.posts_hash]
}
