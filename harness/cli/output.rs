//! Standard output, standard error and report files.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use popdiff::check::{Report, Status};
use popdiff::fuzz::Summary;
use popdiff::report::{html, json, junit, list_errors};
use popdiff::util::{check_writable, escape_multiline_text};
use serde_json::Value;

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportOptions {
    /// Print one JSON object instead of the text
    #[arg(long)]
    json: bool,
    /// Also write a page on which every run can be stepped through
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write JUnit XML, for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl ReportOptions {
    /// Checks, before any work is done, that the reports can be written and replace only earlier reports. `out` is the
    /// command's `--out`, if it has one.
    pub fn check_paths(&self, out: Option<&Path>) -> Result<()> {
        let mut other_outputs = Vec::from_iter(out.map(|path| ("--out", resolve_path(path))));
        for (option, path, signature) in
            [("--html", &self.html, html::SIGNATURE), ("--junit", &self.junit, junit::SIGNATURE)]
        {
            let Some(path) = path else { continue };
            check_report_path(path, signature).with_context(|| format!("{option} {}", path.display()))?;
            let path = resolve_path(path);
            for (other_option, other_path) in &other_outputs {
                let is_same =
                    other_path.starts_with(&path) || same_file::is_same_file(other_path, &path).unwrap_or(false);
                let is_below = *other_option != "--out" && path.starts_with(other_path);
                ensure!(!is_same && !is_below, "{other_option} and {option} name the same file");
            }
            other_outputs.push((option, path));
        }
        Ok(())
    }

    /// Prints the errors of `report`, then `text` or the result of `make_json`, and writes the report files.
    pub fn print_report(
        &self,
        report: &Report,
        text: &dyn Display,
        make_json: impl FnOnce() -> Value,
    ) -> Result<Status> {
        self.write_outputs(report, text, make_json, || html::render_report(report))
    }

    /// Like `print_report`, with the statistics of the campaign in each format that has them.
    pub fn print_campaign(&self, summary: &Summary) -> Result<Status> {
        self.write_outputs(
            &summary.report,
            summary,
            || json::encode_campaign(summary),
            || html::render_campaign(summary),
        )
    }

    fn write_outputs(
        &self,
        report: &Report,
        text: &dyn Display,
        make_json: impl FnOnce() -> Value,
        render_page: impl Fn() -> Result<String>,
    ) -> Result<Status> {
        list_errors(report).iter().for_each(|error| print_error(error));
        let printed = if self.json { print_text(format!("{:#}\n", make_json())) } else { print_styled_text(text) };
        self.junit.iter().try_for_each(|path| write_report(path, junit::render_report(report)))?;
        self.html.iter().try_for_each(|path| write_report(path, render_page()))?;
        printed.map(|()| report.status())
    }
}

/// Checks, before any work is done, that a scenario can be written to `out`. It may exist only if `force` is true.
pub fn check_scenario_path(out: &Path, force: bool) -> Result<()> {
    ensure!(out.extension().is_some_and(|extension| extension == "json"), "--out must end in .json");
    ensure!(force || !out.exists(), "{} exists. Give another --out, or --force", out.display());
    check_writable(out)
}

/// In `check --html *.json`, the shell makes a scenario the FILE. So an existing file must start with `signature`.
fn check_report_path(path: &Path, signature: &str) -> Result<()> {
    ensure!(!path.is_dir(), "expected the name of a file, got a directory");
    if path.is_file() {
        let mut start = Vec::new();
        File::open(path)?.take(signature.len() as u64).read_to_end(&mut start)?;
        ensure!(
            start.is_empty() || start == signature.as_bytes(),
            "the file is not a report by popdiff, and is not replaced. Name another file"
        );
    }
    check_writable(path)
}

/// Returns `path` as an absolute path with no links, whether it exists or not.
fn resolve_path(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_default().components().fold(PathBuf::new(), |mut resolved, component| {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(component),
        }
        resolved.canonicalize().unwrap_or(resolved)
    })
}

fn write_report(path: &Path, text: Result<String>) -> Result<()> {
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        anyhow::Ok(fs::write(path, text?)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A reader such as `head` may close standard output early. That changes neither the work nor the status.
pub fn ignore_broken_pipe(result: Result<()>) -> Result<()> {
    match result {
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == ErrorKind::BrokenPipe) => Ok(()),
        result => result,
    }
}

pub fn print_text(text: impl AsRef<[u8]>) -> Result<()> {
    ignore_broken_pipe(io::stdout().write_all(text.as_ref()).map_err(Into::into))
}

/// Prints `line` with its control characters escaped, as it may contain a file name.
pub fn print_line(line: impl Display) -> Result<()> {
    print_text(escape_multiline_text(&line.to_string()) + "\n")
}

/// Prints `text` as `{:#}`, and removes its colors if standard output does not support them.
pub fn print_styled_text(text: &dyn Display) -> Result<()> {
    ignore_broken_pipe(anstream::stdout().write_all(format!("{text:#}").as_bytes()).map_err(Into::into))
}

/// Prints `error` to standard error, with its control characters escaped.
pub fn print_error(error: &dyn Display) {
    _ = writeln!(io::stderr(), "error: {}", escape_multiline_text(&format!("{error:#}")));
}

/// Prints each distinct warning of the library once, to standard error.
struct NotePrinter(std::sync::Mutex<std::collections::BTreeSet<String>>);

impl log::Log for NotePrinter {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("popdiff")
    }

    fn log(&self, record: &log::Record) {
        let note = popdiff::util::escape_control_characters(&record.args().to_string());
        if self.enabled(record.metadata()) && self.0.lock().is_ok_and(|mut notes| notes.insert(note.clone())) {
            _ = writeln!(std::io::stderr(), "note: {note}");
        }
    }

    fn flush(&self) {}
}

pub fn install_note_printer() {
    static PRINTER: NotePrinter = NotePrinter(std::sync::Mutex::new(std::collections::BTreeSet::new()));
    log::set_logger(&PRINTER).expect("no other logger is installed");
    log::set_max_level(log::LevelFilter::Warn);
}
