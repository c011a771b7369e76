//! Reads the layouts of variables from DWARF debug information.

use std::borrow::Cow;
use std::collections::HashMap;
use std::error::Error;

use gimli::{AttributeValue, DebuggingInformationEntry, DwTag, DwarfSections, EndianSlice, LittleEndian, UnitRef};
use object::{Object, ObjectSection};

use super::members::{Member, NativeLayout};

type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Entry<'a> = DebuggingInformationEntry<Reader<'a>>;
type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The maximum length of a chain of types. A longer one is a cycle in a corrupt file.
const MAX_TYPE_DEPTH: usize = 32;

/// Returns the layout of each of the global variables `names` that `file` describes as a struct or an array of structs.
pub fn read_layouts<'a>(file: &impl Object<'a>, names: &[&'static str]) -> Result<HashMap<&'static str, NativeLayout>> {
    let sections = DwarfSections::load(|id| {
        file.section_by_name(id.name()).map_or(Ok(Cow::default()), |section| section.uncompressed_data())
    })?;
    let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, LittleEndian));
    let (mut layouts, mut headers) = (HashMap::new(), dwarf.units());
    while layouts.len() < names.len()
        && let Some(header) = headers.next()?
    {
        let unit = dwarf.unit(header)?;
        let unit = unit.unit_ref(&dwarf);
        let root = unit.entry(unit.header.root_offset())?;
        for variable in list_children(unit, &root, gimli::DW_TAG_variable)? {
            let name = read_name(unit, &variable)?;
            if variable.has_attr(gimli::DW_AT_external)
                && let Some(name) = names.iter().find(|it| **it == name && !layouts.contains_key(*it))
                && let Some(layout) = read_struct_layout(unit, &variable)?
            {
                layouts.insert(*name, layout);
            }
        }
    }
    Ok(layouts)
}

fn list_children<'a>(unit: UnitRef<Reader<'a>>, parent: &Entry<'a>, tag: DwTag) -> Result<Vec<Entry<'a>>> {
    let mut tree = unit.entries_tree(Some(parent.offset()))?;
    let (mut children, mut entries) = (tree.root()?.children(), Vec::new());
    while let Some(child) = children.next()? {
        entries.extend((child.entry().tag() == tag).then(|| child.entry().clone()));
    }
    Ok(entries)
}

/// Returns an empty name for an anonymous entry.
fn read_name<'a>(unit: UnitRef<Reader<'a>>, entry: &Entry<'a>) -> Result<Cow<'a, str>> {
    let Some(value) = entry.attr_value(gimli::DW_AT_name) else { return Ok(Cow::default()) };
    Ok(unit.attr_string(value)?.to_string_lossy())
}

fn read_number(entry: &Entry, attribute: gimli::DwAt) -> Option<usize> {
    entry.attr(attribute)?.udata_value()?.try_into().ok()
}

/// Follows the type of `entry` through typedefs, qualifiers and arrays. Returns the first type that is none of them,
/// and the number of elements. `None` means that the type is incomplete or is described in another unit.
fn resolve_type<'a>(unit: UnitRef<Reader<'a>>, entry: &Entry<'a>) -> Result<Option<(Entry<'a>, usize)>> {
    let (mut entry, mut element_count) = (entry.clone(), 1_usize);
    for _ in 0..MAX_TYPE_DEPTH {
        let Some(AttributeValue::UnitRef(offset)) = entry.attr_value(gimli::DW_AT_type) else { return Ok(None) };
        entry = unit.entry(offset)?;
        match entry.tag() {
            gimli::DW_TAG_typedef | gimli::DW_TAG_const_type | gimli::DW_TAG_volatile_type => {}
            gimli::DW_TAG_array_type => {
                for dimension in list_children(unit, &entry, gimli::DW_TAG_subrange_type)? {
                    let upper_bound = read_number(&dimension, gimli::DW_AT_upper_bound);
                    let count = upper_bound.map(|bound| bound.saturating_add(1));
                    let Some(count) = count.or(read_number(&dimension, gimli::DW_AT_count)) else { return Ok(None) };
                    element_count = element_count.saturating_mul(count);
                }
            }
            _ => return Ok(Some((entry, element_count))),
        }
    }
    Err(format!("a chain of types has more than {MAX_TYPE_DEPTH} entries").into())
}

fn read_struct_layout<'a>(unit: UnitRef<Reader<'a>>, variable: &Entry<'a>) -> Result<Option<NativeLayout>> {
    let Some((element, _)) = resolve_type(unit, variable)? else { return Ok(None) };
    let (gimli::DW_TAG_structure_type, Some(element_size)) =
        (element.tag(), read_number(&element, gimli::DW_AT_byte_size))
    else {
        return Ok(None);
    };
    let mut members = Vec::new();
    for member in list_children(unit, &element, gimli::DW_TAG_member)? {
        let size = resolve_type(unit, &member)?
            .and_then(|(element, count)| read_number(&element, gimli::DW_AT_byte_size)?.checked_mul(count));
        // A bit field, or a member that cannot be located, gets size 0, which matches no member of this crate.
        let location = read_number(&member, gimli::DW_AT_data_member_location).zip(size);
        let (offset, size) = location.filter(|_| !member.has_attr(gimli::DW_AT_bit_size)).unwrap_or_default();
        members.push(Member { name: read_name(unit, &member)?.into_owned(), offset, size });
    }
    Ok(Some(NativeLayout { element_size, members }))
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    const SOURCE: &str = "
        typedef unsigned short word;
        typedef struct { char flag; const word table[2][3]; unsigned bits : 3; } aligned_type;
        struct __attribute__((packed)) packed_type { char flag; word value; };
        aligned_type aligned;
        struct packed_type packed[5];
        int scalar;";

    fn read_compiled_layouts(flags: &[&str]) -> HashMap<&'static str, NativeLayout> {
        let directory = tempfile::tempdir().unwrap();
        std::fs::write(directory.path().join("types.c"), SOURCE).unwrap();
        let mut compiler = Command::new("cc");
        compiler.args(["-shared", "-fPIC", "types.c", "-o", "types.so"]).args(flags).current_dir(&directory);
        assert!(compiler.status().unwrap().success());
        let bytes = std::fs::read(directory.path().join("types.so")).unwrap();
        read_layouts(&object::File::parse(&*bytes).unwrap(), &["aligned", "packed", "scalar", "absent"]).unwrap()
    }

    #[test]
    fn struct_layouts_are_read_from_each_format() {
        let make_layout = |element_size, members: &[(&str, usize, usize)]| {
            let members = members.iter().map(|&(name, offset, size)| Member { name: name.to_owned(), offset, size });
            NativeLayout { element_size, members: members.collect() }
        };
        let expected = HashMap::from([
            ("aligned", make_layout(16, &[("flag", 0, 1), ("table", 2, 12), ("bits", 0, 0)])),
            ("packed", make_layout(3, &[("flag", 0, 1), ("value", 1, 2)])),
        ]);
        for flags in [&["-gdwarf-4"][..], &["-gdwarf-5"], &["-g", "-gz"]] {
            assert_eq!(read_compiled_layouts(flags), expected, "{flags:?}");
        }
    }

    #[test]
    fn a_file_without_types_has_no_layouts() {
        assert_eq!(read_compiled_layouts(&["-g0"]), HashMap::new());
        assert_eq!(read_compiled_layouts(&["-g1"]), HashMap::new());
    }
}
