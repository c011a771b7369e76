//! The shell command that reproduces a run.

use std::path::Path;

use sdlpop_sys::Mode;

use crate::check::{Report, Run};
use crate::engine::{DEFAULT_TIMEOUT, SubjectKind};
use crate::subject::SubjectSpec;
use crate::util::{Source, format_names, is_unprintable};

/// Returns the specification of the subject of `run`, or `None` for a Rust subject, which cannot be opened again.
pub fn find_subject_spec<'a>(report: &'a Report, run: &Run) -> Option<&'a SubjectSpec> {
    report.subjects.iter().find(|spec| spec.id == run.subject && spec.id.kind != SubjectKind::Rust)
}

/// Formats the command that reproduces `run` from the same working directory. Returns `None` for a Rust subject.
pub fn format_command(report: &Report, run: &Run) -> Option<String> {
    let (spec, machine) = (find_subject_spec(report, run)?, &report.machine);
    let format_path = |path: &Path| path.display().to_string();
    let default_sdlpop = which::which("prince").ok();
    let custom_sdlpop = machine.sdlpop.as_deref().ok().filter(|&path| Some(path) != default_sdlpop.as_deref());
    let custom_levels = machine.levels.as_ref().filter(|_| machine.has_custom_levels);
    let options = [
        ("--subject", Some(run.subject.to_string())),
        ("--fault", Some(format_names(spec.faults, ",")).filter(|names| !names.is_empty())),
        ("--lacks", Some(format_names(spec.missing_features, ",")).filter(|names| !names.is_empty())),
        ("--timeout", (spec.timeout != DEFAULT_TIMEOUT).then(|| spec.timeout.as_secs_f64().to_string())),
        ("--cycle-budget", spec.cycle_budget.map(|budget| budget.to_string())),
        ("--ledger", matches!(report.ledger.source, Source::Disk(_)).then(|| report.ledger.source.to_string())),
        ("--sdlpop", custom_sdlpop.map(format_path)),
        ("--levels", custom_levels.map(|levels| format_path(&levels.path))),
        ("--mode", (machine.mode == Mode::Full).then(|| "full".to_owned())),
    ];
    let mut words = vec!["popdiff".to_owned(), "check".to_owned(), quote_argument(&run.case.name)];
    words.extend(options.into_iter().filter_map(|(flag, value)| Some(format!("{flag} {}", quote_argument(&value?)))));
    words.extend(report.strict.then(|| "--strict".to_owned()));
    words.extend(machine.allow_modified_reference.then(|| "--allow-modified-reference".to_owned()));
    Some(words.join(" "))
}

/// Quotes `text` as one shell word. Text that starts with `-` is a path, and gets `./` so that it is not an option.
fn quote_argument(text: &str) -> String {
    let text = if text.starts_with('-') { format!("./{text}") } else { text.to_owned() };
    match shlex::try_quote(&text) {
        Ok(quoted) if !text.contains(is_unprintable) => quoted.into_owned(),
        // Control characters must not reach the terminal, so use escape sequences that the shell expands.
        _ => format!("$'{}'", text.as_bytes().escape_ascii()),
    }
}
