//! Compares the fields of two collision histories, with a state that a search can store.

use super::mapping::Mapping;
use crate::frame::collision::SCAN_ROW_FIELD;
use crate::frame::{FieldGroup, FieldSet, Values};

#[derive(Clone, Copy, Hash)]
pub struct HistoryMatcher {
    /// The history fields that the subject stores as the reference does.
    shared_fields: FieldSet,
    mapping: Option<Mapping>,
}

impl HistoryMatcher {
    pub fn new(subject_fields: FieldSet, use_mapping: bool) -> Self {
        let history_fields = FieldSet::from_group(FieldGroup::Tagged).union(FieldSet::from_field(SCAN_ROW_FIELD));
        let has_window = !subject_fields.intersection(FieldSet::from_group(FieldGroup::Window)).is_empty();
        let mapping = (use_mapping && has_window).then(|| Mapping::new(subject_fields));
        Self { shared_fields: subject_fields.intersection(history_fields), mapping }
    }

    /// Compares the next frame. `before` is the reference's previous frame.
    #[inline]
    pub fn are_histories_equal(&mut self, before: &Values, expected: &Values, actual: &Values) -> bool {
        self.mapping.as_mut().is_none_or(|mapping| mapping.find_differences(Some(before), expected, actual).is_empty())
            && self.shared_fields.iter().all(|field| field.get_bytes(expected) == field.get_bytes(actual))
    }
}
