//! The manifest of `z80:MANIFEST.toml`, as `docs/z80.md` specifies it.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;

/// The ports that select the pages of the Sprinter's four windows.
const SPRINTER_PORTS: [u16; 4] = [0x82, 0xA2, 0xC2, 0xE2];

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub images: Vec<ImageSpec>,
    pub symbols: Option<String>,
    pub startup: Option<StartupSpec>,
    pub stack: Option<RangeSpec>,
    #[serde(default)]
    pub writable: Vec<RangeSpec>,
    #[serde(default)]
    pub reserved: Vec<RangeSpec>,
    pub sdcccall: Option<u8>,
    pub cycle_limit: Option<u32>,
    pub port_value: Option<u8>,
    pub paging: Option<PagingSpec>,
    pub lacks: Option<NameList>,
    pub game: Option<GameSpec>,
    pub history: Option<HistorySpec>,
    #[serde(default)]
    pub fields: BTreeMap<String, FieldSpec>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected an address: a number, or a string such as \"Kid.x\" or \"table+2\"")]
pub enum AddressSpec {
    Number(u32),
    Expression(String),
}

impl fmt::Display for AddressSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "0x{number:04X}"),
            Self::Expression(expression) => f.write_str(expression),
        }
    }
}

/// The first address of a range, and the address after its last byte.
pub type RangeSpec = [AddressSpec; 2];

#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a path, or a table with `file`, and optional `address` and `bank`"
)]
pub enum ImageSpec {
    Path(String),
    /// With `address`, the file has raw bytes. Otherwise it is Intel HEX.
    Placed {
        file: String,
        address: Option<u16>,
        bank: Option<u8>,
    },
}

impl ImageSpec {
    pub fn get_path(&self) -> &str {
        let (Self::Path(path) | Self::Placed { file: path, .. }) = self;
        path
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StartupSpec {
    pub from: AddressSpec,
    /// `None` if the code returns.
    pub until: Option<AddressSpec>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PagingPreset {
    Sprinter,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PagingSpec {
    preset: Option<PagingPreset>,
    /// The port of each window that has one, by the window's index.
    ports: Option<BTreeMap<String, u16>>,
    pub pages: Option<[u8; 4]>,
    #[serde(default)]
    pub bank_offset: u8,
}

impl PagingSpec {
    /// Returns the port that selects the page of each window.
    pub fn get_ports(&self) -> Result<[Option<u16>; 4]> {
        let by_window = match (&self.preset, &self.ports) {
            (Some(PagingPreset::Sprinter), None) => return Ok(SPRINTER_PORTS.map(Some)),
            (None, Some(by_window)) => by_window,
            _ => bail!("`paging` needs either `preset` or `ports`"),
        };
        let mut ports = [None; 4];
        for (window, &port) in by_window {
            let Ok(index @ 0..4) = window.parse::<usize>() else {
                bail!("`paging.ports` has the window `{window}`. The windows are 0 to 3");
            };
            ensure!(!ports.contains(&Some(port)), "`paging.ports` has port 0x{port:02X} for two windows");
            ports[index] = Some(port);
        }
        Ok(ports)
    }
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected names, in one string or in a list")]
pub enum NameList {
    Text(String),
    List(Vec<String>),
}

impl fmt::Display for NameList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::List(names) => f.write_str(&names.join(" ")),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected an address, or a table with `address`, and optional `size` and `bank`"
)]
pub enum VariableSpec {
    Address(AddressSpec),
    Detailed { address: AddressSpec, size: Option<usize>, bank: Option<u8> },
}

#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected an address, `false`, or a table with `address`, and optional `size` and `bank`"
)]
pub enum FieldSpec {
    Variable(VariableSpec),
    /// `false` omits a variable that has the name of a column.
    IsBound(bool),
    /// TOML reads an unquoted `Kid.x` as the member `x` of a table.
    Members(BTreeMap<String, FieldSpec>),
}

/// The routines of a whole game, and the registers or variables of their inputs and their result.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GameSpec {
    pub start: AddressSpec,
    pub step: AddressSpec,
    pub keys: Option<VariableSpec>,
    pub running: Option<VariableSpec>,
    /// Whether `start` takes a pointer to a `struct popdiff_run`.
    #[serde(default)]
    pub pass_run: bool,
    pub level: Option<VariableSpec>,
    pub level_number: Option<VariableSpec>,
    pub seed: Option<VariableSpec>,
    pub room: Option<VariableSpec>,
    pub row: Option<VariableSpec>,
    pub col: Option<VariableSpec>,
    pub facing: Option<VariableSpec>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ExitCallSpec {
    Invalidate,
    Shift,
}

/// The members of `struct popdiff_history`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HistorySpec {
    #[serde(default)]
    pub at_side_exit: Vec<ExitCallSpec>,
    #[serde(default)]
    pub at_vertical_exit: Vec<ExitCallSpec>,
    pub reset: AddressSpec,
    pub invalidate: AddressSpec,
    pub shift: Option<AddressSpec>,
    pub record: AddressSpec,
    pub is_wedged: AddressSpec,
    pub is_straddled: AddressSpec,
    pub adopt: Option<AddressSpec>,
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Self> {
        let manifest: Self = toml::from_str(text)?;
        ensure!(!manifest.images.is_empty(), "`images` is empty");
        ensure!(manifest.game.is_none() || manifest.history.is_none(), "a manifest has `game` or `history`, not both");
        ensure!(manifest.sdcccall.is_none_or(|version| version <= 1), "`sdcccall` must be 0 or 1");
        ensure!(manifest.cycle_limit != Some(0), "`cycle_limit` must be positive");
        Ok(manifest)
    }

    /// Lists the entries of `fields` by their full names. `None` is a field that must not be bound.
    pub fn list_fields(&self) -> Result<Vec<(String, Option<&VariableSpec>)>> {
        let mut pending: Vec<_> = self.fields.iter().rev().map(|(name, spec)| (name.clone(), spec)).collect();
        let mut fields = Vec::new();
        while let Some((name, spec)) = pending.pop() {
            match spec {
                FieldSpec::Variable(variable) => fields.push((name, Some(variable))),
                FieldSpec::IsBound(false) => fields.push((name, None)),
                FieldSpec::IsBound(true) => bail!("`fields.{name}` must be an address or `false`"),
                FieldSpec::Members(members) => {
                    ensure!(
                        !members.contains_key("address"),
                        "`fields.{name}` may have only `address`, `size` and `bank`"
                    );
                    pending.extend(members.iter().rev().map(|(member, spec)| (format!("{name}.{member}"), spec)));
                }
            }
        }
        Ok(fields)
    }
}
