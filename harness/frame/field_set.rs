//! Sets of fields.

use std::ops::Range;
use std::sync::LazyLock;

use anyhow::Result;

use super::field::Field;
use super::field_table::{FIELDS, FieldGroup};

/// A bit set of fields, indexed like the field table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FieldSet(u128);

impl FieldSet {
    pub const EMPTY: Self = Self(0);
    pub const ALL: Self = Self(u128::MAX >> (128 - FIELDS.len()));
    /// The fields that SDLPoP provides.
    pub const SDLPOP: Self = Self::ALL.difference(Self::from_group(FieldGroup::Window));
    /// The fields that the subject `window` provides.
    pub const WINDOW: Self = Self::ALL.difference(Self::from_group(FieldGroup::Tagged));
    /// The two hashes of the level.
    pub const HASHES: Self = Self::from_field(Field::TILES_HASH).union(Self::from_field(Field::POSTS_HASH));

    pub const fn from_group(group: FieldGroup) -> Self {
        let (mut bits, mut index) = (0, 0);
        while index < FIELDS.len() {
            bits |= ((FIELDS[index].group as u8 == group as u8) as u128) << index;
            index += 1;
        }
        Self(bits)
    }

    /// Parses `pattern`: a field name, `Kid.*` or `Guard.*` for all fields with that prefix, or `*` for all fields.
    pub fn from_pattern(pattern: &str) -> Result<Self> {
        if pattern == "*" {
            return Ok(Self::ALL);
        }
        let Some(prefix) = pattern.strip_suffix(".*") else { return Field::from_name(pattern).map(Self::from_field) };
        let has_prefix =
            |field: &Field| field.get_name().split_once('.').is_some_and(|(head, _)| head.eq_ignore_ascii_case(prefix));
        match Field::iter_all().filter(has_prefix).collect() {
            Self::EMPTY => Err(crate::util::make_unknown_name_error("pattern", pattern, ["Kid.*", "Guard.*"])),
            fields => Ok(fields),
        }
    }

    pub const fn from_field(field: Field) -> Self {
        Self(1 << field.0)
    }

    pub const fn contains(self, field: Field) -> bool {
        self.0 >> field.0 & 1 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn insert(&mut self, field: Field) {
        self.0 |= 1 << field.0;
    }

    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[must_use]
    pub const fn difference(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[must_use]
    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Iterates over the fields in trace column order.
    pub fn iter(self) -> impl Iterator<Item = Field> {
        Field::iter_all().filter(move |&field| self.contains(field))
    }

    /// Returns the byte ranges of the fields in [`Values`](super::Values), sorted, with adjacent ranges merged.
    pub fn list_byte_ranges(self) -> Vec<Range<usize>> {
        static FIELDS_BY_OFFSET: LazyLock<Vec<Field>> = LazyLock::new(|| {
            let mut fields: Vec<_> = Field::iter_all().collect();
            fields.sort_by_key(|field| field.get_byte_range().start);
            fields
        });
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for range in FIELDS_BY_OFFSET.iter().filter(|&&field| self.contains(field)).map(|field| field.get_byte_range())
        {
            match ranges.last_mut() {
                Some(last) if last.end == range.start => last.end = range.end,
                _ => ranges.push(range),
            }
        }
        ranges
    }

    pub fn list_names(self) -> Vec<&'static str> {
        self.iter().map(Field::get_name).collect()
    }
}

impl FromIterator<Field> for FieldSet {
    fn from_iter<I: IntoIterator<Item = Field>>(fields: I) -> Self {
        Self(fields.into_iter().fold(0, |bits, field| bits | 1 << field.0))
    }
}
