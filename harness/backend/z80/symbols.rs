//! The symbols of a program: names to addresses, and addresses to functions and source lines.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::address::{Address, parse_number};
use super::debug_info::{DebugInfo, Variable};
use super::symbol_file::{SymbolValues, parse_symbol_file};
use crate::util::Source;

/// The extensions of the symbol files that are searched beside an image, in order.
const EXTENSIONS: [&str; 3] = ["noi", "map", "sym"];
/// The prefixes of the linker's symbols that are no addresses of code: an area's start and length, and a bank number.
const LINKER_PREFIXES: [&str; 3] = ["s__", "l__", "b_"];

/// A relocatable area of SDCC's linker.
pub struct Area<'a> {
    pub name: &'a str,
    pub start: Address,
    pub size: usize,
}

#[derive(Default)]
pub struct Symbols {
    values: SymbolValues,
    /// Empty if there is no `.cdb` file.
    pub debug_info: DebugInfo,
    /// The name of each function or label in the code.
    labels: BTreeMap<Address, String>,
}

impl Symbols {
    /// Returns the symbol file beside `image_path`.
    pub fn find_file(image_path: &Path) -> Option<std::path::PathBuf> {
        EXTENSIONS.into_iter().map(|extension| image_path.with_extension(extension)).find(|path| path.is_file())
    }

    /// Reads the symbol file `path`. For SDCC's, also reads the other files beside it, which must agree with it.
    pub fn read(path: &Path) -> Result<Self> {
        let mut symbols = Self { values: Source::Disk(path.into()).parse_text(parse_symbol_file)?, ..Self::default() };
        let is_linker_output = symbols.values.contains_key("s__CODE");
        let find_sibling =
            |extension| Some(Source::Disk(path.with_extension(extension))).filter(|it| is_linker_output && it.exists());
        let check_value = |source: &Source, name: &str, value: Option<Address>| match symbols.values.get(name) {
            Some(&expected) if Address::from_linear(expected) != value => bail!(
                "{source} and {} are from different builds: they disagree on the address of `{name}`",
                path.display()
            ),
            _ => Ok(()),
        };
        if let Some(source) = find_sibling("map") {
            for (name, value) in source.parse_text(parse_symbol_file)? {
                check_value(&source, &name, Address::from_linear(value))?;
            }
        }
        if let Some(source) = find_sibling("cdb") {
            let debug_info = source.parse_text(DebugInfo::parse)?;
            for function in debug_info.functions.iter().filter(|function| function.is_global) {
                check_value(&source, &format!("_{}", function.name), Some(function.start))?;
            }
            symbols.debug_info = debug_info;
        }
        Ok(symbols)
    }

    /// Looks up `name` as it is, and as the name of a C symbol.
    pub fn find_symbol(&self, name: &str) -> Option<Address> {
        let value = self.values.get(name).or_else(|| self.values.get(&format!("_{name}")));
        Address::from_linear(*value?)
    }

    /// Whether the C function at `address` is `__banked`.
    pub fn is_banked_function(&self, address: Address) -> bool {
        let is_banked = |name: &String| self.values.contains_key(&format!("b{name}"));
        self.values.iter().any(|(name, &value)| {
            Address::from_linear(value) == Some(address) && name.starts_with('_') && is_banked(name)
        })
    }

    /// Looks up a variable or a member in the debug information. If no name is equal, letter case is ignored.
    pub fn find_variable(&self, name: &str) -> Result<Option<&Variable>> {
        let variables = self.debug_info.variables.iter();
        let has_exact_match = variables.clone().any(|it| it.name == name);
        let mut matches =
            variables.filter(|it| it.name == name || !has_exact_match && it.name.eq_ignore_ascii_case(name));
        match (matches.next(), matches.next()) {
            (Some(first), Some(second)) => {
                bail!("`{name}` is ambiguous: there are variables at {} and {}", first.address, second.address)
            }
            (first, _) => Ok(first),
        }
    }

    /// Resolves `NAME`, `NAME+NUMBER` or `NUMBER`. Also returns the size of a variable, if that is known.
    pub fn resolve_expression(&self, expression: &str) -> Result<(Address, Option<usize>)> {
        if let Some((base, offset)) = expression.rsplit_once('+') {
            let offset = parse_number(offset.trim()).with_context(|| format!("`{offset}` is no number"))?;
            return Ok((self.resolve_expression(base)?.0.add_offset(offset as usize), None));
        }
        let name = expression.trim();
        if let Some(number) = parse_number(name) {
            return Ok((Address::from_linear(number).context("an address has at most 24 bits")?, None));
        }
        if let Some(address) = self.find_symbol(name) {
            let is_match = |it: &&Variable| it.address == address && it.name == name.strip_prefix('_').unwrap_or(name);
            return Ok((address, self.debug_info.variables.iter().find(is_match).map(|it| it.size)));
        }
        if let Some(variable) = self.find_variable(name)? {
            return Ok((variable.address, Some(variable.size)));
        }
        let mut functions = self.debug_info.functions.iter().filter(|function| function.name == name);
        let function = functions.next().with_context(|| self.format_missing_symbol(name))?;
        ensure!(functions.next().is_none(), "`{name}` is ambiguous: there are several static functions");
        Ok((function.start, None))
    }

    fn format_missing_symbol(&self, name: &str) -> String {
        if self.values.is_empty() {
            return format!("there is no symbol `{name}`, as there is no symbol file. Name one in `symbols`");
        }
        let names = self.values.keys().chain(self.debug_info.variables.iter().map(|it| &it.name));
        let get_similarity =
            |other: &str| strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
        match names.map(|other| (get_similarity(other), other)).max_by(|first, second| first.0.total_cmp(&second.0)) {
            Some((0.6.., similar)) => format!("there is no symbol `{name}`. Did you mean `{similar}`?"),
            _ => format!("there is no symbol `{name}`"),
        }
    }

    /// Lists the areas that have a size and an address. The linker gives no address for an absolute area.
    pub fn list_areas(&self) -> impl Iterator<Item = Area<'_>> {
        self.values.iter().filter_map(|(symbol, &start)| {
            let name = symbol.strip_prefix("s_").filter(|name| name.starts_with('_'))?;
            let size = *self.values.get(&format!("l_{name}"))? as usize;
            (size > 0 && (start > 0 || name == "_CODE")).then_some(Area {
                name,
                start: Address::from_linear(start)?,
                size,
            })
        })
    }

    /// Returns the total size of the areas that [`Symbols::list_areas`] omits.
    pub fn count_absolute_bytes(&self) -> usize {
        let sizes = self.values.iter().filter(|(name, _)| name.starts_with("l__")).map(|(_, &size)| size as usize);
        sizes.sum::<usize>() - self.list_areas().map(|area| area.size).sum::<usize>()
    }

    /// Collects the labels: the functions of the debug information, and the symbols for which `is_code` holds.
    pub fn collect_labels(&mut self, is_code: impl Fn(Address) -> bool) {
        let is_local = |name: &str| name.rsplit_once('.').is_some_and(|(parent, _)| self.values.contains_key(parent));
        let is_linker_output = self.values.contains_key("s__CODE");
        for (name, &value) in &self.values {
            let is_linker_symbol =
                is_linker_output && (LINKER_PREFIXES.iter().any(|it| name.starts_with(it)) || value == 0);
            if let Some(address) =
                Address::from_linear(value).filter(|&it| is_code(it) && !is_linker_symbol && !is_local(name))
            {
                let name = if is_linker_output { name.strip_prefix('_').unwrap_or(name) } else { name };
                self.labels.entry(address).or_insert_with(|| name.to_owned());
            }
        }
        self.labels.extend(self.debug_info.functions.iter().map(|function| (function.start, function.name.clone())));
    }

    /// Names the code at `address`, unless it has a name.
    pub fn add_label(&mut self, address: Address, name: &str) {
        self.labels.entry(address).or_insert_with(|| name.to_owned());
    }

    /// Returns the nearest label at or before `address`. An assembler's labels have no bank, and match any.
    pub fn find_label(&self, address: Address) -> Option<(Address, &str)> {
        let find = |address: Address| self.labels.range(Address { offset: 0, ..address }..=address).next_back();
        find(address).or_else(|| find(Address::new(address.offset))).map(|(&start, name)| (start, &**name))
    }

    /// Formats `address` with its function and its source line, as far as they are known.
    pub fn format_location(&self, address: Address) -> String {
        let Some((start, name)) = self.find_label(address) else { return address.to_string() };
        let function = self.debug_info.functions.iter().find(|it| it.start == start && address <= it.last);
        // A line that occurs twice in a block has only its last address, as does a function on one line.
        let lines = &self.debug_info.lines;
        let find_line = |last| lines.range(start..=address).next_back().or(lines.range(address..=last).next());
        match function.and_then(|function| find_line(function.last)) {
            Some((_, line)) => format!("{address} in {name} ({line})"),
            None => format!("{address} in {name}+{}", address.offset - start.offset),
        }
    }
}
