//! Parses the user's `prince`: whether it can be loaded, the layouts of its variables, and what it lacks.

mod dwarf;
mod elf;
mod known_layouts;
pub mod members;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use object::{Object, ObjectSection};

use self::elf::{ElfFile, Symbol};
use self::members::{FIXES, OPTIONS, Record, RecordMap, STATE_RECORDS};
use crate::build_info::{BuildInfo, LayoutSource};
use crate::error::OpenError;
use crate::symbols::{self, ExpectedSymbol, SaveFunctions, StateVariables, TableVariables};

/// The members without which no run can be started or stepped.
const REQUIRED_MEMBERS: [(&str, &str); 3] =
    [("Kid", "alive"), (OPTIONS.symbol, "tbl_level_type"), (OPTIONS.symbol, "tbl_guard_type")];

/// An executable that defines every required symbol, and in which every symbol that is used has a known layout.
pub struct Executable {
    /// The canonical path.
    pub path: PathBuf,
    /// The file, patched so that `dlopen` accepts it.
    pub library_bytes: Vec<u8>,
    /// The offset from the base address of each expected symbol that the executable defines.
    pub symbol_offsets: HashMap<&'static str, usize>,
    /// The layout of each struct variable that the executable defines.
    pub record_maps: HashMap<&'static str, RecordMap>,
    /// The offsets from the start of `.data` to the end of `.bss`.
    pub data_range: Range<usize>,
    /// The offsets of each of [`symbols::MENU_TABLES`] that the executable defines.
    pub menu_ranges: Vec<Range<usize>>,
    pub build: BuildInfo,
}

impl Executable {
    pub fn read(specified_path: &Path) -> Result<Self, OpenError> {
        let path = specified_path.to_owned();
        let make_read_error = |cause| OpenError::Unreadable { path: specified_path.to_owned(), cause };
        let canonical_path = specified_path.canonicalize().map_err(make_read_error)?;
        if !canonical_path.is_file() {
            return Err(make_read_error(std::io::Error::other("not a regular file")));
        }
        let bytes = std::fs::read(&canonical_path).map_err(make_read_error)?;
        let (file, symbols) = elf::parse_sdlpop(&bytes, &path)?;
        let version = elf::read_version(&file, &symbols);
        let minor_version = elf::parse_minor_version(&version);
        let has_replay = symbols.contains_key("do_replay_move");

        let missing_symbols: BTreeSet<_> = symbols::list_required_symbols(has_replay)
            .map(|(name, _)| name)
            .chain([FIXES.symbol, OPTIONS.symbol])
            .filter(|name| !symbols.contains_key(name))
            .chain([".data", ".bss"].into_iter().filter(|name| file.section_by_name(name).is_none()))
            .collect();
        let (Some(data), Some(bss), true) =
            (file.section_by_name(".data"), file.section_by_name(".bss"), missing_symbols.is_empty())
        else {
            return Err(OpenError::MissingSymbols { path, names: missing_symbols.into_iter().collect() });
        };

        let mut problems = BTreeSet::new();
        let (record_maps, layout_source) = map_records(&file, &symbols, minor_version, &mut problems)
            .map_err(|cause| OpenError::InvalidDwarf { path: path.clone(), cause })?;
        let symbol_offsets = find_symbol_offsets(&symbols, &mut problems);
        if !problems.is_empty() {
            let has_dwarf = layout_source == LayoutSource::Dwarf;
            return Err(OpenError::Layout { path, version, problems: problems.into_iter().collect(), has_dwarf });
        }
        let data_directory = canonical_path.with_file_name("data");
        if !["KID", "KID.DAT", "../KID.DAT"].iter().any(|name| data_directory.join(name).exists()) {
            return Err(OpenError::NoData { path: canonical_path });
        }

        let is_defined = |name: &str| symbol_offsets.contains_key(name);
        let missing_settings =
            [FIXES, OPTIONS].into_iter().flat_map(|it| record_maps[it.symbol].missing_members.clone());
        let is_convertible = |record: &Record| record_maps.get(record.symbol).is_none_or(|it| it.is_identity(*record));
        let build = BuildInfo {
            version,
            minor_version,
            layout_source,
            missing_fields: list_missing_fields(is_defined, &record_maps),
            missing_settings: missing_settings.chain(Some("enable_copyprot").filter(|it| !is_defined(it))).collect(),
            has_replay,
            has_saved_states: SaveFunctions::SYMBOLS.iter().all(|(name, _)| is_defined(name))
                && symbols::list_required_saved_variables().all(|(name, _)| is_defined(name))
                && STATE_RECORDS.iter().all(is_convertible),
        };
        let data_range = data.address() as usize..(bss.address() + bss.size()) as usize;
        let menu_tables = symbols::MENU_TABLES.iter().filter_map(|name| symbols.get(name));
        let menu_ranges = menu_tables.map(|table| table.offset..table.offset + table.size.unwrap_or(0)).collect();
        let library_bytes = elf::clear_pie_flag(&file);
        Ok(Self { path: canonical_path, library_bytes, symbol_offsets, record_maps, data_range, menu_ranges, build })
    }
}

fn list_records() -> impl Iterator<Item = Record> {
    STATE_RECORDS.into_iter().chain([FIXES, OPTIONS])
}

/// Finds the layout of each struct variable in `symbols`, or adds the cause to `problems`. Fails if DWARF is corrupt.
fn map_records(
    file: &ElfFile,
    symbols: &HashMap<&str, Symbol>,
    minor_version: Option<u8>,
    problems: &mut BTreeSet<String>,
) -> Result<(HashMap<&'static str, RecordMap>, LayoutSource), String> {
    let records: Vec<_> =
        list_records().filter_map(|it| Some((it, symbols.get(it.symbol)?.size.unwrap_or(0)))).collect();
    let names: Vec<_> = records.iter().map(|(record, _)| record.symbol).collect();
    let mut dwarf_layouts = dwarf::read_layouts(file, &names).map_err(|error| error.to_string())?;
    let source = if dwarf_layouts.len() == names.len() { LayoutSource::Dwarf } else { LayoutSource::Table };

    let mut maps = HashMap::new();
    for (record, native_size) in records {
        let layout = dwarf_layouts.remove(record.symbol);
        let layout = layout.map_or_else(|| known_layouts::find_known_layout(record, minor_version, native_size), Ok);
        match layout.and_then(|layout| RecordMap::new(record, &layout, native_size)) {
            Ok(map) => _ = maps.insert(record.symbol, map),
            Err(problem) => _ = problems.insert(problem),
        }
    }
    for (symbol, member) in REQUIRED_MEMBERS {
        if maps.get(symbol).is_some_and(|map| map.missing_members.contains(&member)) {
            problems.insert(format!("`{symbol}` has no member `{member}`"));
        }
    }
    Ok((maps, source))
}

/// Returns the offset of each expected symbol in `symbols`. One of another kind or size is added to `problems`.
fn find_symbol_offsets(
    symbols: &HashMap<&str, Symbol>,
    problems: &mut BTreeSet<String>,
) -> HashMap<&'static str, usize> {
    let is_record = |name| list_records().any(|record| record.symbol == name);
    let mut offsets = HashMap::new();
    let records = list_records().map(|record| -> ExpectedSymbol { (record.symbol, Some(record.get_size())) });
    for (name, expected_size) in symbols::list_all_symbols().chain(records) {
        let Some(symbol) = symbols.get(name) else { continue };
        match (symbol.size, expected_size) {
            (size, _) if size == expected_size || is_record(name) => _ = offsets.insert(name, symbol.offset),
            // The game data is not needed for a run.
            _ if TableVariables::SYMBOLS.contains(&(name, expected_size)) => {}
            (Some(size), Some(expected)) => {
                _ = problems.insert(format!("`{name}` has {size} bytes, expected {expected}"))
            }
            (None, _) => _ = problems.insert(format!("`{name}` is not a variable")),
            (_, None) => _ = problems.insert(format!("`{name}` is not a function")),
        }
    }
    offsets
}

fn list_missing_fields(is_defined: impl Fn(&str) -> bool, record_maps: &HashMap<&str, RecordMap>) -> Vec<String> {
    let mut fields = Vec::new();
    for &(name, _) in StateVariables::SYMBOLS {
        let missing_members = record_maps.get(name).map_or_default(|map| map.missing_members.as_slice());
        let is_list_incomplete = || !missing_members.is_empty() || !is_defined(&format!("{name}_count"));
        match STATE_RECORDS.iter().find(|record| record.symbol == name) {
            Some(record) if record.element_count == 1 => {
                fields.extend(missing_members.iter().map(|member| format!("{name}.{member}")));
            }
            list if !is_defined(name) || list.is_some() && is_list_incomplete() => fields.push(name.to_owned()),
            _ => {}
        }
    }
    fields
}
