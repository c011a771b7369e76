//! `popdiff doctor`

use anyhow::Result;
use popdiff::check::{Check, FrameOutcome, ReferenceAudit, Status};
use popdiff::engine::{FaultSet, SubjectKind};
use popdiff::level::is_original_level;
use popdiff::report::list_errors;
use popdiff::settings::Setting;
use popdiff::subject::SubjectSpec;
use popdiff::{Case, Machine, MachineOptions};

use crate::output::{print_error, print_line};

const SDLPOP_ADVICE: &str = "get SDLPoP 1.23 or later from https://github.com/NagyD/SDLPoP and follow its own README. \
    Then link its `prince` into a directory on PATH, or name it with --sdlpop or SDLPOP";
const LEVELS_ADVICE: &str = "SDLPoP includes the original levels. Or name a LEVELS.DAT or a directory of levels \
    with --levels or POPDIFF_LEVELS";

pub fn run_command(options: MachineOptions) -> Result<Status> {
    let (machine, cases) = (Machine::from_options(options)?, Case::built_in());
    let mut check = Check::from_specs(machine.clone(), &[SubjectSpec::new(SubjectKind::Port)], FaultSet::empty())?;
    // The report of the check has the error, if there is one.
    let verdict = check.audit_reference().ok().flatten();
    let report = check.run_without_witnesses(&cases);

    let mut lines = Vec::new();
    if machine.sdlpop.is_ok() {
        lines.push(("SDLPoP:", report.reference_note.clone()));
        lines.extend(verdict.map(|verdict| ("", verdict)));
        lines.extend(check.get_reference_audit().map_or_default(describe_build));
    } else {
        lines.push(("SDLPoP:", format!("not found: {}", report.reference_note)));
        lines.push(("skipped:", "the live comparison, and `record`. The recordings are the reference".to_owned()));
        let advice =
            if sdlpop_sys::IS_PLATFORM_SUPPORTED { SDLPOP_ADVICE } else { "run popdiff on x86-64 or arm64 Linux" };
        lines.push(("to fix:", advice.to_owned()));
    }
    match &machine.levels {
        Some(levels) => {
            lines.push(("levels:", format!("{} in {}", levels.iter_numbers().count(), levels.path.display())));
            if levels.is_mod() {
                let level_count =
                    levels.iter_levels().filter(|&(number, level)| !is_original_level(number, level)).count();
                let option_count = Setting::list_changed(&levels.get_rules()).count();
                lines.push((
                    "",
                    format!("{level_count} of them and {option_count} options are not the original game's"),
                ));
            }
        }
        None => lines.push(("levels:", "none found".to_owned())),
    }
    let skips: Vec<_> = report.problems.iter().filter(|it| it.outcome == FrameOutcome::NoOriginalLevels).collect();
    lines.extend(skips.iter().map(|skip| ("skipped:", format!("{}: {}", skip.about, skip.message))));
    lines.extend((!skips.is_empty()).then(|| ("to fix:", LEVELS_ADVICE.to_owned())));
    let runnable_count = report.group_runs_by_case().count();
    lines.push(("suite:", format!("{runnable_count} of {} built-in scenarios can run", cases.len())));
    if report.status() == Status::Failed {
        lines.push(("", "`port` fails on the suite. Run `popdiff check --subject port` for the details".to_owned()));
    }

    lines.iter().try_for_each(|(label, text)| print_line(format_args!("{label:<10}{text}")))?;
    list_errors(&report).iter().for_each(|error| print_error(error));
    Ok(if report.status() == Status::Error { Status::Error } else { Status::Passed })
}

/// Returns the labeled lines on the origin of a build's layouts, on what it lacks, and on where its logic differs.
fn describe_build(audit: &ReferenceAudit) -> Vec<(&'static str, String)> {
    let build = &audit.build;
    let features = [(build.has_replay, "USE_REPLAY"), (build.has_saved_states, "saved states")];
    let missing_features: Vec<_> = features.into_iter().filter(|(is_present, _)| !is_present).map(|it| it.1).collect();
    let lists = [
        ("lacks:", "", missing_features.join(", ")),
        ("lacks:", "the fields ", build.missing_fields.join(", ")),
        ("lacks:", "the settings ", build.missing_settings.join(", ")),
        ("skipped:", "the scenarios that need what it lacks: ", audit.unplayable_scenarios.join(", ")),
    ];
    let lists = lists.into_iter().filter(|(.., names)| !names.is_empty());
    let mut lines = vec![("layouts:", format!("from {}", build.layout_source))];
    lines.extend(lists.map(|(label, prefix, names)| (label, format!("{prefix}{names}"))));
    lines.extend(audit.describe_differences().into_iter().map(|line| ("differs:", line)));
    lines
}
