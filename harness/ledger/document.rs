//! A whole ledger, and the files that its entries refer to.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::entry::{Entry, EntryKind, Witness};
use super::markdown;
use crate::compare::Divergence;
use crate::engine::SubjectId;
use crate::scenario::Case;
use crate::util::Source;

const BUILT_IN_PATH: &str = "docs/impl_diff.md";

#[derive(Clone, Debug)]
pub struct Ledger {
    pub source: Source,
    /// The entries that have a machine-checked block.
    pub entries: Vec<Entry>,
    /// The ids of the entries that have no block, and so match nothing.
    pub prose_entries: Vec<String>,
}

impl Ledger {
    /// Reads the ledger that is embedded in the executable.
    pub fn built_in() -> Result<Self> {
        Self::read(Source::BuiltIn(BUILT_IN_PATH.into()))
    }

    pub fn read(source: Source) -> Result<Self> {
        let (entries, prose_entries) = source.parse_text(markdown::parse_entries)?;
        Ok(Self { source, entries, prose_entries })
    }

    /// Lists the entries that apply to `subject`.
    pub fn list_entries<'a>(&'a self, subject: &'a SubjectId) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().filter(move |entry| entry.applies_to_subject(subject))
    }

    /// Finds the entry that enables the D-1 mapping for `subject`.
    pub fn find_mapping_entry<'a>(&'a self, subject: &'a SubjectId) -> Option<&'a Entry> {
        self.list_entries(subject).find(|entry| matches!(entry.kind, EntryKind::Representation))
    }

    pub fn find_matching_entry<'a>(&'a self, subject: &'a SubjectId, divergence: &Divergence) -> Option<&'a Entry> {
        self.list_entries(subject).find(|entry| entry.matches_divergence(divergence))
    }

    /// Resolves `path` against the ledger's directory and against its parent, as a ledger is usually in `docs`.
    fn list_candidate_paths(&self, path: &str) -> impl Iterator<Item = PathBuf> {
        [path.to_owned(), format!("../{path}")].into_iter().filter_map(|path| {
            match self.source.resolve_relative(&path) {
                Source::Disk(path) => Some(path),
                Source::BuiltIn(_) => None,
            }
        })
    }

    /// Finds the scenario of `witness`: a file relative to the ledger, or else a built-in scenario.
    pub fn find_witness_case(&self, witness: &Witness) -> Option<Case> {
        let file = self.list_candidate_paths(&witness.scenario).find(|path| path.is_file());
        file.map(Case::from_file).or_else(|| Case::find_built_in(Path::new(&witness.scenario)))
    }

    /// Lists the `files` of `entry` that do not exist. An installed popdiff has no sources, so outside its repository
    /// the files of the built-in entries count as existing.
    pub fn list_missing_files<'a>(&self, entry: &'a Entry) -> Vec<&'a str> {
        let is_in_repository = self.list_candidate_paths("harness/ledger").any(|path| path.is_dir());
        let built_in_entries = Self::built_in().ok().filter(|_| !is_in_repository).map_or_default(|it| it.entries);
        let exists = |file: &String| {
            self.list_candidate_paths(file).any(|path| path.exists())
                || built_in_entries.iter().any(|entry| entry.files.contains(file))
        };
        entry.files.iter().filter(|file| !exists(file)).map(String::as_str).collect()
    }
}
