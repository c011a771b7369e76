//! Deduplicates, shrinks and saves failing runs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::passes::shrink_run;
use crate::check::{Check, Failure, FailureKey, Run, Status};
use crate::scenario::Case;

struct Finding {
    key: FailureKey,
    /// A run with one failure, whose case is the saved scenario.
    run: Run,
    /// The files that were created for it.
    paths: Vec<PathBuf>,
}

/// One saved run for each cause of failure.
pub struct Findings {
    output_directory: PathBuf,
    findings: Vec<Finding>,
}

impl Findings {
    /// `output_directory` is created with the first finding.
    pub fn new(output_directory: PathBuf) -> Self {
        Self { output_directory, findings: Vec::new() }
    }

    pub fn get_count(&self) -> usize {
        self.findings.len()
    }

    /// Adds `run`, which has one failure, unless its group has a finding. It replaces a finding of its own key that is
    /// not visible, and those that its key subsumes. A failure of the reference or of the input is not shrunk. If a file
    /// cannot be written, the finding is still added.
    pub fn add_failure(&mut self, check: &mut Check, run: Run) -> Result<()> {
        let failure = Failure::from_isolated_run(&run);
        let key = failure.get_key();
        let is_improved =
            |it: &Finding| it.key == key && failure.is_visible() && !Failure::from_isolated_run(&it.run).is_visible();
        if self.findings.iter().any(|finding| finding.key.subsumes(&key) && !is_improved(finding)) {
            return Ok(());
        }
        let mut finding = Finding { key: key.clone(), run, paths: Vec::new() };
        // The failure is saved before it is shrunk, so that a signal cannot lose it.
        let mut result = finding.save(&self.output_directory);
        let mut obsolete_paths = Vec::new();
        if result.is_ok() && check.get_run_status(&finding.run) == Status::Failed {
            let unshrunk_paths = std::mem::take(&mut finding.paths);
            finding.run = shrink_run(check, finding.run);
            result = finding.save(&self.output_directory);
            obsolete_paths = unshrunk_paths;
            obsolete_paths
                .extend(self.findings.extract_if(.., |other| key.subsumes(&other.key)).flat_map(|it| it.paths));
        }
        self.findings.push(finding);
        result?;
        // Two findings can shrink to the same scenario, whose files then pass to the one that remains.
        for path in obsolete_paths {
            let is_owner = |it: &&mut Finding| it.run.case.source.get_path().file_stem() == path.file_stem();
            match self.findings.iter_mut().find(is_owner) {
                Some(owner) => owner.paths.push(path),
                None => std::fs::remove_file(path)?,
            }
        }
        Ok(())
    }

    pub fn into_runs(self) -> Vec<Run> {
        self.findings.into_iter().map(|finding| finding.run).collect()
    }
}

/// Formats the `about` member of the scenario file of `run`.
pub fn describe_finding(run: &Run) -> String {
    match run.get_divergence() {
        Some(divergence) => format!("{}: the subject {}.", run.format_headline(), divergence.signature),
        None => format!("{}.", run.format_headline().lines().next().unwrap_or_default()),
    }
}

impl Finding {
    /// Saves the scenario under a hash of its contents, so that it replaces no other, and sets `run.case`.
    fn save(&mut self, directory: &Path) -> Result<()> {
        let Run { scenario, subject, .. } = &self.run;
        let files = scenario.encode_json_files("", None)?;
        let hash = Sha256::new_with_prefix(subject.to_string());
        let hash = files.iter().fold(hash, |hash, (_, bytes)| hash.chain_update(bytes)).finalize();
        let path = directory.join(format!("{}-{}.json", subject.kind.get_name(), hex::encode(&hash[..5])));
        self.run.case = Case::from_file(path.clone());
        if !path.exists() {
            self.run.scenario.save_json(&path, Some(&describe_finding(&self.run)))?;
            self.paths = files.iter().map(|(extension, _)| path.with_extension(extension)).collect();
        }
        Ok(())
    }
}
