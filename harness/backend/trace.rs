//! `trace:`, a subject that ran elsewhere and logged its frames.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use flate2::read::MultiGzDecoder;
use same_file::is_same_file;

use crate::engine::{CaseSelection, Engine, EngineError};
use crate::frame::collision::validate_fields;
use crate::frame::{FieldSet, Frame};
use crate::scenario::Scenario;
use crate::trace::ImportedTrace;
use crate::util::{Source, dos_path};

/// A run of the maximum length with every column takes about 160 MB.
const MAX_TRACE_SIZE: u64 = 256 << 20;
/// The extensions of a trace in a directory. `.gz` may follow each.
const EXTENSIONS: [&str; 6] = ["csv", "tsv", "jsonl", "ndjson", "txt", "log"];

/// One trace file, or a directory of traces that are named after their scenarios.
pub(crate) struct TraceEngine {
    path: PathBuf,
    /// If `path` is a file, the stem of its scenario.
    scenario_stem: OsString,
    /// For each directory that was searched, its traces by lowercase stem.
    listings: HashMap<PathBuf, HashMap<String, Vec<PathBuf>>>,
    /// The trace of the selected case.
    file: PathBuf,
    trace: Option<ImportedTrace>,
}

fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// Returns the file name of `path` without `.gz`.
fn get_uncompressed_name(path: &Path) -> &Path {
    if is_compressed(path) { path.file_stem() } else { path.file_name() }.unwrap_or_default().as_ref()
}

fn get_stem(path: &Path) -> &OsStr {
    get_uncompressed_name(path).file_stem().unwrap_or_default()
}

fn fold_case(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

fn list_traces(directory: &Path) -> HashMap<String, Vec<PathBuf>> {
    let mut traces = HashMap::<_, Vec<_>>::new();
    for path in dos_path::list_entries(directory) {
        let extension = get_uncompressed_name(&path).extension().unwrap_or_default();
        if EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) && path.is_file() {
            traces.entry(fold_case(get_stem(&path))).or_default().push(path);
        }
    }
    traces
}

impl TraceEngine {
    pub fn open(path: &Path) -> Result<Self> {
        path.metadata()?;
        let (path, scenario_stem) = (path.to_owned(), get_stem(path).to_owned());
        Ok(Self { file: path.clone(), path, scenario_stem, listings: HashMap::new(), trace: None })
    }

    /// Lists the traces whose path in the directory is the longest suffix of `scenario_path`, ignoring letter case.
    /// Files for which `is_excluded` is true are listed only if there are no others.
    fn find_traces(&mut self, scenario_path: &Path, is_excluded: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let scenario_path = std::path::absolute(scenario_path).unwrap_or_default();
        let stem = scenario_path.file_stem().unwrap_or_default();
        let components: Vec<_> = scenario_path.parent().into_iter().flatten().collect();
        let mut excluded = Vec::new();
        for first in 1..=components.len() {
            let Some(directory) = dos_path::find_ignoring_case(&self.path, PathBuf::from_iter(&components[first..]))
            else {
                continue;
            };
            let listing = self.listings.entry(directory).or_insert_with_key(|directory| list_traces(directory));
            let mut files = listing.get(&fold_case(stem)).cloned().unwrap_or_default();
            excluded.extend(files.extract_if(.., |file| is_excluded(file)));
            if !files.is_empty() {
                return files;
            }
        }
        excluded.truncate(1);
        excluded
    }

    fn read_trace(&self) -> Result<ImportedTrace> {
        let file = File::open(&self.file)?;
        let format_size_error = || format!("file is larger than the limit of {} MB", MAX_TRACE_SIZE >> 20);
        ensure!(file.metadata()?.len() <= MAX_TRACE_SIZE, format_size_error());
        let input: Box<dyn Read> =
            if is_compressed(&self.file) { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        let mut bytes = Vec::new();
        ensure!(input.take(MAX_TRACE_SIZE + 1).read_to_end(&mut bytes)? as u64 <= MAX_TRACE_SIZE, format_size_error());
        let trace = ImportedTrace::new(encoding_rs::UTF_8.decode(&bytes).0.into_owned())?;
        validate_fields(trace.get_fields())?;
        Ok(trace)
    }

    fn make_error(&self, error: anyhow::Error) -> EngineError {
        EngineError::InvalidInput(error.context(self.file.display().to_string()))
    }
}

impl Engine for TraceEngine {
    fn select_case(
        &mut self,
        CaseSelection { case, is_only_case, is_recording_reserved }: CaseSelection,
    ) -> Result<()> {
        let (recording, stem) = (case.get_recording_source(), case.source.get_path().file_stem().unwrap_or_default());
        let is_recording =
            |file: &Path| matches!(&recording, Source::Disk(it) if is_same_file(it, file).is_ok_and(|is_same| is_same));
        if self.path.is_dir() {
            let files = self.find_traces(case.source.get_path(), is_recording);
            if let [first, second, ..] = files.as_slice() {
                bail!("both {} and {} are traces of this scenario. Remove one", first.display(), second.display());
            }
            self.file = files.into_iter().next().with_context(|| {
                format!(
                    "no trace in {}. Log each scenario as NAME.csv, or pass only the scenarios that have a trace",
                    self.path.display()
                )
            })?;
        } else if is_only_case {
            stem.clone_into(&mut self.scenario_stem);
        } else {
            ensure!(
                fold_case(stem) == fold_case(&self.scenario_stem),
                "no trace, as {} is the trace of the scenario `{}`. Pass one scenario, or a directory of traces",
                self.path.display(),
                self.scenario_stem.display()
            );
        }
        ensure!(
            !(is_recording_reserved && is_recording(&self.file)),
            "{} is the scenario's recording, and one file cannot be both the reference and the subject. Save your \
             port's trace in another directory",
            self.file.display()
        );
        Ok(())
    }

    fn start(&mut self, _: &Scenario) -> Result<FieldSet, EngineError> {
        self.trace = None;
        let trace = self.read_trace().map_err(|error| self.make_error(error))?;
        Ok(self.trace.insert(trace).get_fields())
    }

    fn advance(&mut self) -> Result<bool, EngineError> {
        self.trace.as_mut().expect("the run has started").advance().map_err(|error| self.make_error(error))
    }

    fn get_frame(&self) -> Frame<'_> {
        self.trace.as_ref().expect("the run has started").get_frame()
    }
}
