//! Input files, on disk or embedded in the executable.

use std::collections::HashMap;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, ensure};
use binrw::BinRead;

static BUILT_IN_FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// The limit for a file that is read into memory. A key script of the maximum length takes 2 MB.
const MAX_FILE_SIZE: u64 = 4 << 20;

/// The location of an input file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Disk(PathBuf),
    /// An embedded file, by its path in the repository.
    BuiltIn(PathBuf),
}

impl Source {
    /// Lists the embedded files under `directory` of the repository.
    pub(crate) fn list_built_in(directory: &str) -> impl Iterator<Item = Self> {
        let paths = BUILT_IN_FILES.iter().map(|(name, _)| PathBuf::from(name));
        paths.filter(move |path| path.starts_with(directory)).map(Self::BuiltIn)
    }

    pub fn get_path(&self) -> &Path {
        let (Self::Disk(path) | Self::BuiltIn(path)) = self;
        path
    }

    /// Returns the same variant with another `path`. In an embedded path, `..` is resolved.
    pub(crate) fn with_path(&self, path: PathBuf) -> Self {
        match self {
            Self::Disk(_) => Self::Disk(path),
            Self::BuiltIn(_) => Self::BuiltIn(path.components().fold(PathBuf::new(), |mut normalized, component| {
                if component == Component::ParentDir {
                    _ = normalized.pop()
                } else {
                    normalized.push(component)
                }
                normalized
            })),
        }
    }

    /// Resolves `relative_path` against the directory of this file.
    pub(crate) fn resolve_relative(&self, relative_path: &str) -> Self {
        self.with_path(self.get_path().with_file_name(relative_path.trim().replace('\\', "/")))
    }

    pub(crate) fn has_extension(&self, extension: &str) -> bool {
        self.get_path().extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
    }

    pub(crate) fn is_built_in(&self) -> bool {
        matches!(self, Self::BuiltIn(_))
    }

    pub fn exists(&self) -> bool {
        match self {
            Self::Disk(path) => path.exists(),
            Self::BuiltIn(_) => self.open().is_ok(),
        }
    }

    pub(crate) fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::Disk(path) => Box::new(File::open(path)?),
            Self::BuiltIn(path) => {
                static BY_PATH: LazyLock<HashMap<&Path, &[u8]>> =
                    LazyLock::new(|| BUILT_IN_FILES.iter().map(|&(name, bytes)| (Path::new(name), bytes)).collect());
                Box::new(*BY_PATH.get(path.as_path()).ok_or(io::ErrorKind::NotFound)?)
            }
        })
    }

    /// Reads the file and passes its bytes to `parse`. Each error starts with the path.
    pub(crate) fn parse<T>(&self, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        let read_and_parse = || {
            let mut bytes = Vec::new();
            self.open()?.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
            ensure!(bytes.len() as u64 <= MAX_FILE_SIZE, "file is larger than the limit of {} MB", MAX_FILE_SIZE >> 20);
            parse(&bytes)
        };
        read_and_parse().with_context(|| self.to_string())
    }

    /// As [`Source::parse`], for text with or without a byte-order mark.
    pub(crate) fn parse_text<T>(&self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        self.parse(|bytes| parse(&encoding_rs::UTF_8.decode(bytes).0))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get_path().display().fmt(f)
    }
}

/// Parses a little-endian file. `kind` and `magic` name its format and its signature in errors.
pub(crate) fn parse_binary<T: for<'a> BinRead<Args<'a> = ()>>(bytes: &[u8], kind: &str, magic: &str) -> Result<T> {
    T::read_le(&mut io::Cursor::new(bytes)).map_err(|error| match error.root_cause() {
        binrw::Error::AssertFail { message, .. } => anyhow!("{message}"),
        binrw::Error::BadMagic { .. } => anyhow!("not a {kind}: the file does not start with `{magic}`"),
        _ => anyhow!("the {kind} is truncated after {} bytes", bytes.len()),
    })
}
