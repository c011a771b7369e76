//! The layouts in SDLPoP's own history, for an executable without debug information.

use std::ops::{Range, RangeInclusive};

use super::members::{FIXES, Member, NativeLayout, OPTIONS, Record};

/// A minor version, the sizes of its fixes, and the sizes of its options. Each commit that has that version number
/// has one of each. A fork that adds a member has a size of a later version, which is why the size does not suffice.
const KNOWN_SIZES: [(u8, RangeInclusive<usize>, &[usize]); 5] = [
    (20, 35..=35, &[288, 289, 457, 613]),
    (21, 35..=37, &[613, 616]),
    (22, 37..=44, &[616, 620]),
    (23, 44..=45, &[620, 621]),
    (24, 45..=48, &[621]),
];

/// Options were appended to their struct, except for the four that were inserted when it grew to this size.
const SIZE_WITH_SHADOW_OPTIONS: usize = 620;
/// The size from which the options have `loose_floor_delay`, which was inserted too.
const SIZE_WITH_LOOSE_FLOOR_DELAY: usize = 289;

/// Returns the layout of `record` in a build of version 1.`minor_version`, in which it has `native_size` bytes.
pub fn find_known_layout(
    record: Record,
    minor_version: Option<u8>,
    native_size: usize,
) -> Result<NativeLayout, String> {
    let symbol = record.symbol;
    let known = KNOWN_SIZES.iter().find(|(version, ..)| Some(*version) == minor_version);
    let known_sizes: Vec<_> = match known {
        _ if symbol != FIXES.symbol && symbol != OPTIONS.symbol => vec![record.get_size()],
        Some((_, sizes, _)) if symbol == FIXES.symbol => sizes.clone().collect(),
        Some((_, _, sizes)) => sizes.to_vec(),
        None => {
            let expected = record.get_size();
            return Err(format!("`{symbol}` has {native_size} bytes in an unknown version, and {expected} in v1.24"));
        }
    };
    if !known_sizes.contains(&native_size) {
        let expected: Vec<_> = known_sizes.iter().map(usize::to_string).collect();
        return Err(format!("`{symbol}` has {native_size} bytes, expected {}", expected.join(" or ")));
    }

    let find_range = |size_with_members, first_name, last_name| -> Option<Range<usize>> {
        let (first, last) = (record.find_member(first_name)?, record.find_member(last_name)?);
        (native_size < size_with_members).then_some(first.offset..last.offset + last.size)
    };
    let absent_ranges = [
        find_range(SIZE_WITH_SHADOW_OPTIONS, "shadow_steal_level", "shadow_step_room"),
        find_range(SIZE_WITH_LOOSE_FLOOR_DELAY, "loose_floor_delay", "loose_floor_delay"),
    ];
    let element_size = native_size / record.element_count;
    let members = record.members.iter().filter_map(|&Member { name, offset, size }| {
        let ranges = || absent_ranges.iter().flatten();
        let native_offset = offset - ranges().filter(|range| range.end <= offset).map(Range::len).sum::<usize>();
        let is_present = !ranges().any(|range| range.contains(&offset)) && native_offset + size <= element_size;
        is_present.then(|| Member { name: name.to_owned(), offset: native_offset, size })
    });
    Ok(NativeLayout { element_size, members: members.collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find_offset(record: Record, minor_version: u8, native_size: usize, name: &str) -> Option<usize> {
        let layout = find_known_layout(record, Some(minor_version), native_size).unwrap();
        layout.members.iter().find(|member| member.name == name).map(|member| member.offset)
    }

    #[test]
    fn an_earlier_version_lacks_the_later_members() {
        assert_eq!(find_offset(FIXES, 24, 45, "fix_turn_running_near_wall"), Some(44));
        assert_eq!(find_offset(FIXES, 24, 45, "fix_feather_fall_affects_guards"), None);
        assert_eq!(find_offset(OPTIONS, 22, 620, "chomper_speed"), Some(619));
        assert_eq!(find_offset(OPTIONS, 22, 616, "chomper_speed"), Some(615));
        assert_eq!(find_offset(OPTIONS, 22, 616, "shadow_step_level"), None);
        assert_eq!(find_offset(OPTIONS, 20, 289, "tbl_seamless_exit"), Some(273));
        assert_eq!(find_offset(OPTIONS, 20, 288, "tbl_seamless_exit"), Some(272));
        assert_eq!(find_offset(OPTIONS, 20, 289, "strikeprob"), None);
    }

    #[test]
    fn a_size_of_another_version_is_an_error() {
        let error = find_known_layout(FIXES, Some(23), 46).unwrap_err();
        assert_eq!(error, "`fixes_disabled_state` has 46 bytes, expected 44 or 45");
        for minor_version in [None, Some(19), Some(25)] {
            assert!(find_known_layout(FIXES, minor_version, 48).unwrap_err().contains("unknown version"));
        }
    }
}
