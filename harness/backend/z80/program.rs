//! Loads the images and the symbols of a subject, and runs its start-up code.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use z80emu::Cpu;

use super::address::{ADDRESS_SPACE_SIZE, Address, PAGE_SIZE};
use super::arena::Arena;
use super::bus::Ports;
use super::emulator::{Arguments, Emulator, Routine};
use super::image::{Segment, parse_intel_hex};
use super::manifest::{AddressSpec, ImageSpec, Manifest, RangeSpec};
use super::memory::{Memory, Usage};
use super::symbols::{Area, Symbols};
use crate::util::Source;

/// The T-states after which a frame fails, unless the manifest has `cycle_limit`: 1.4 s at 3.5 MHz.
const DEFAULT_CYCLE_LIMIT: u32 = 5_000_000;
/// The value of a data bus that no device drives.
const DEFAULT_PORT_VALUE: u8 = 0xFF;
/// The prefixes of SDCC's areas that hold variables.
const DATA_AREAS: [&str; 5] = ["_DATA", "_INITIALIZED", "_BSEG", "_BSS", "_HEAP"];
/// SDCC's areas of which the image has every byte.
const COMPLETE_AREAS: [&str; 3] = ["_INITIALIZER", "_GSINIT", "_GSFINAL"];

/// A subject whose start-up code has run.
pub struct Program {
    pub emulator: Emulator,
    pub symbols: Symbols,
    /// `None` if the stack extends down to the highest address that is in use.
    stack_start: Option<usize>,
    stack_end: usize,
}

/// Reads the manifest `path`, or makes the manifest of the image `path`. Also returns the source of relative paths.
pub fn read_manifest(path: &Path) -> Result<(Manifest, Option<Source>)> {
    let source = Source::Disk(path.into());
    if source.has_extension("toml") {
        return Ok((source.parse_text(Manifest::parse)?, Some(source)));
    }
    Ok((Manifest { images: vec![ImageSpec::Path(path.display().to_string())], ..Manifest::default() }, None))
}

fn read_image(spec: &ImageSpec, path: PathBuf) -> Result<Vec<Segment>> {
    let (raw_address, bank) = match *spec {
        ImageSpec::Path(_) => (None, None),
        ImageSpec::Placed { address, bank, .. } => (address, bank),
    };
    let source = Source::Disk(path);
    let mut segments = match raw_address {
        Some(offset) => source.parse(|bytes| {
            ensure!(!bytes.is_empty(), "the file is empty");
            Ok(vec![Segment::new(Address::new(offset), bytes.into())?])
        })?,
        None => source.parse_text(|text| {
            ensure!(
                text.trim_start().starts_with(':'),
                "not an Intel HEX file, which starts with `:`. A raw image needs an `address` in a manifest"
            );
            parse_intel_hex(text)
        })?,
    };
    segments.iter_mut().for_each(|segment| segment.address.bank = bank.or(segment.address.bank));
    Ok(segments)
}

/// Creates the memory with `segments` as its code.
fn load_segments(manifest: &Manifest, segments: &[Segment]) -> Result<Memory> {
    let bank_offset = manifest.paging.as_ref().map_or(0, |paging| paging.bank_offset);
    let banks = || segments.iter().filter_map(|segment| segment.address.bank);
    if let Some(bank) = banks().next().filter(|_| manifest.paging.is_none()) {
        bail!("the image has bank {bank}, so it needs a manifest with `paging`");
    }
    let is_bank = |page: u8| banks().any(|bank| bank.wrapping_add(bank_offset) == page);
    let default_pages = [0, 1, 2, 3].map(|window| if is_bank(window) { 0xFC + window } else { window });
    let pages = manifest.paging.as_ref().and_then(|paging| paging.pages).unwrap_or(default_pages);
    ensure!((1..4).all(|index| !pages[..index].contains(&pages[index])), "`paging.pages` has a page twice");

    let mut memory = Memory::new(pages, bank_offset);
    for Segment { address, bytes } in segments {
        let mut addresses = (0..bytes.len()).map(|index| address.add_offset(index));
        if let Some(address) = addresses.find(|&address| memory.get_usage(address) != Usage::Free) {
            bail!("the images have two bytes for {address}");
        }
        memory.write_bytes(*address, bytes);
        memory.update_usage(*address, bytes.len(), |_| Usage::Code);
    }
    Ok(memory)
}

/// Checks that the image has the code of SDCC's areas and no more, which a symbol file of another build rarely passes.
fn check_areas(memory: &Memory, symbols: &Symbols, segments: &[Segment]) -> Result<()> {
    let areas: Vec<_> = symbols.list_areas().collect();
    for &Area { name, start, size } in &areas {
        let checked_size = if COMPLETE_AREAS.contains(&name) { size } else { usize::from(name.starts_with("_CODE")) };
        let mut addresses = (0..checked_size).map(|index| start.add_offset(index));
        if let Some(address) = addresses.find(|&address| memory.get_usage(address) != Usage::Code) {
            bail!("the area `{name}` includes {address}, which is not in the image");
        }
    }
    let is_in_area = |address: &Address| {
        let contains = |area: &Area| usize::from(address.offset.wrapping_sub(area.start.offset)) < area.size;
        areas.iter().any(|area| area.start.bank == address.bank && contains(area))
    };
    let addresses = segments.iter().flat_map(|it| (0..it.bytes.len()).map(|index| it.address.add_offset(index)));
    let (outside_count, absolute_count) =
        (addresses.filter(|it| !is_in_area(it)).count(), symbols.count_absolute_bytes());
    ensure!(
        areas.is_empty() || outside_count <= absolute_count,
        "the image has {} bytes that are in no area",
        outside_count - absolute_count
    );
    Ok(())
}

/// Marks the variables of the linker's areas and of the debug information, and the windows that banks replace.
fn mark_data(memory: &mut Memory, symbols: &Symbols, segments: &[Segment]) {
    let occupy = |usage| if usage == Usage::Free { Usage::Data } else { usage };
    for Area { name, start, size } in symbols.list_areas() {
        let is_data = DATA_AREAS.iter().any(|prefix| name.starts_with(prefix));
        memory.update_usage(
            start,
            size.min(ADDRESS_SPACE_SIZE),
            |usage| if is_data { Usage::Data } else { occupy(usage) },
        );
    }
    for variable in &symbols.debug_info.variables {
        memory.update_usage(variable.address, variable.size.min(ADDRESS_SPACE_SIZE), occupy);
    }
    let is_banked =
        |&window: &usize| segments.iter().any(|it| it.address.bank.is_some() && it.address.get_window() == window);
    for window in (0..4).filter(is_banked) {
        memory.update_usage(Address::new((window * PAGE_SIZE) as u16), PAGE_SIZE, occupy);
    }
}

/// Returns the start and the size of `range`, which is the value of `key`.
fn resolve_range(symbols: &Symbols, range: &RangeSpec, key: &str) -> Result<(Address, usize)> {
    let resolve =
        |spec: &AddressSpec| symbols.resolve_expression(&spec.to_string()).with_context(|| format!("`{key}`"));
    let ((start, _), (end, _)) = (resolve(&range[0])?, resolve(&range[1])?);
    // The end of the address space is 0x10000, which a 16-bit symbol has as 0.
    let end = if end.offset == 0 { ADDRESS_SPACE_SIZE } else { end.offset.into() };
    let size = end.checked_sub(start.offset.into());
    Ok((start, size.with_context(|| format!("`{key}`: the range from {} to {} is reversed", range[0], range[1]))?))
}

impl Program {
    /// `source` is the manifest's file. It is `None` for a single image, which must be SDCC's.
    pub fn load(manifest: &Manifest, source: Option<&Source>) -> Result<Self> {
        let resolve_path =
            |path: &str| source.map_or(path.into(), |it| it.resolve_relative(path).get_path().to_owned());
        let images = manifest.images.iter().map(|spec| read_image(spec, resolve_path(spec.get_path())));
        let images = images.collect::<Result<Vec<_>>>()?;
        let (first_path, first_segment_count) = (resolve_path(manifest.images[0].get_path()), images[0].len());
        let segments: Vec<_> = images.into_iter().flatten().collect();
        let mut memory = load_segments(manifest, &segments)?;

        let symbol_path = manifest.symbols.as_deref().map(resolve_path).or_else(|| Symbols::find_file(&first_path));
        ensure!(
            symbol_path.is_some() || source.is_some(),
            "there is no symbol file: expected the linker's {} or .map",
            first_path.with_extension("noi").display()
        );
        let mut symbols = symbol_path.as_deref().map(Symbols::read).transpose()?.unwrap_or_default();
        // A raw image has padding between the areas, and further images need not be from this link.
        let is_raw = matches!(manifest.images[0], ImageSpec::Placed { address: Some(_), .. });
        check_areas(&memory, &symbols, &segments[..if is_raw { 0 } else { first_segment_count }]).with_context(
            || format!("the symbols in {} do not match the image", symbol_path.unwrap_or_default().display()),
        )?;
        let is_in_image = |address: Address| {
            let is_in_any_bank =
                |it: &Segment| usize::from(address.offset.wrapping_sub(it.address.offset)) < it.bytes.len();
            memory.get_usage(address) == Usage::Code || address.bank.is_none() && segments.iter().any(is_in_any_bank)
        };
        symbols.collect_labels(is_in_image);

        mark_data(&mut memory, &symbols, &segments);
        for range in &manifest.reserved {
            let (start, size) = resolve_range(&symbols, range, "reserved")?;
            memory.update_usage(start, size, |usage| if usage == Usage::Free { Usage::Data } else { usage });
        }
        for range in &manifest.writable {
            let (start, size) = resolve_range(&symbols, range, "writable")?;
            memory.update_usage(start, size, |_| Usage::DataOrCode);
        }
        let stack = manifest.stack.as_ref().map(|range| resolve_range(&symbols, range, "stack")).transpose()?;
        stack.into_iter().for_each(|(start, size)| memory.update_usage(start, size, |_| Usage::Data));
        memory.mark_frame_allocations();

        let ports = Ports {
            paging: manifest.paging.as_ref().map_or(Ok([None; 4]), |paging| paging.get_ports())?,
            default_value: manifest.port_value.unwrap_or(DEFAULT_PORT_VALUE),
        };
        let stack_end = stack.map_or(ADDRESS_SPACE_SIZE, |(start, size)| usize::from(start.offset) + size);
        ensure!(stack_end > 0, "`stack` is empty");
        let emulator =
            Emulator::new(memory, ports, stack_end, manifest.cycle_limit.unwrap_or(DEFAULT_CYCLE_LIMIT).into());
        Ok(Self { emulator, symbols, stack_start: stack.map(|(start, _)| start.offset.into()), stack_end })
    }

    /// Runs the manifest's start-up code, or else SDCC's from address 0 up to `main`.
    pub fn run_startup_code(&mut self, manifest: &Manifest) -> Result<()> {
        let (start, end) = match (&manifest.startup, self.symbols.find_symbol("_main")) {
            (Some(startup), _) => {
                let end = startup.until.as_ref().map(|spec| self.resolve_routine(spec, "startup.until")).transpose()?;
                (self.resolve_routine(&startup.from, "startup.from")?, end)
            }
            (None, Some(main)) => {
                ensure!(main.offset != 0, "there is no `main`. Add `int main(void) {{ return 0; }}` to the source");
                let start = self.create_routine(Address::new(0), "start-up code");
                let start =
                    start.context("the image has no start-up code at address 0. Set `startup` in a manifest")?;
                (start, Some(self.create_routine(main, "main")?))
            }
            (None, None) => return Ok(()),
        };
        let result = match end {
            Some(end) => self.emulator.run_until(start.address, end.address),
            None => self.emulator.call_routine(start, Arguments::None),
        };
        result.map_err(|fault| match end {
            Some(end) => anyhow!(
                "the start-up code did not reach {}, so the symbols may not match the image: {}",
                self.symbols.format_location(end.address),
                fault.format_message(&self.symbols)
            ),
            None => anyhow!("the start-up code failed: {}", fault.format_message(&self.symbols)),
        })?;
        if end.is_some() && self.stack_start.is_none() {
            self.stack_end = usize::from(self.emulator.state.cpu.get_sp().wrapping_sub(1)) + 1;
        }
        Ok(())
    }

    /// Finds the memory that is still free. Call it after the subject's variables have been marked.
    pub fn create_arena(&self) -> Result<Arena> {
        Arena::new(&self.emulator.state.memory, self.stack_start, self.stack_end)
    }

    /// Checks that there is code at `address`, and labels it `name` if it has no symbol.
    pub fn create_routine(&mut self, address: Address, name: &str) -> Result<Routine> {
        ensure!(
            self.emulator.state.memory.get_usage(address).is_executable(),
            "`{name}` is at {address}, where the image has no code. The symbols may not match the image"
        );
        self.symbols.add_label(address, name);
        Ok(Routine { address, is_banked: self.symbols.is_banked_function(address) })
    }

    /// Resolves `spec`, which is the value of `key` in the manifest.
    pub fn resolve_routine(&mut self, spec: &AddressSpec, key: &str) -> Result<Routine> {
        let (address, _) = self.symbols.resolve_expression(&spec.to_string()).with_context(|| format!("`{key}`"))?;
        self.create_routine(address, key)
    }
}
