//! Checks that the entries of a ledger are still true, and that they are not too broad.

use super::outcome::FrameOutcome;
use super::result::Problem;
use super::resume::resume_run;
use super::runner::Runner;
use super::totals::{SubjectTotals, Totals};
use crate::ledger::Ledger;

/// The number of runs of a subject from which its `behaviour` entries may match at most half of them.
const MIN_RUN_COUNT: u64 = 20;

/// Returns a problem for each missing file, and for each witness that no longer reproduces its entry. Only the witnesses
/// of the subjects of `runner` run.
pub(super) fn audit_entries(runner: &mut Runner, ledger: &Ledger) -> Vec<Problem> {
    let mut problems = Vec::new();
    for entry in &ledger.entries {
        let make_problem = |message| Problem::new(FrameOutcome::Stale, format!("ledger entry {}", entry.id), message);
        let missing_files = ledger.list_missing_files(entry);
        problems.extend(missing_files.into_iter().map(|file| make_problem(format!("the file {file} does not exist"))));
        let is_checked = runner.subjects.iter().any(|subject| entry.applies_to_subject(&subject.spec.id));
        for witness in &entry.witnesses {
            let (name, mut case_problems) = (&witness.scenario, Vec::new());
            let runs = match ledger.find_witness_case(witness) {
                Some(case) if is_checked => {
                    runner.run_case(&case, false, &|id| entry.applies_to_subject(id), ledger, &mut case_problems)
                }
                Some(_) => continue,
                None => {
                    problems.push(make_problem(format!("the witness {name} does not exist")));
                    continue;
                }
            };
            // The frames of a witness were not requested.
            let about = format!("witness {name} of {}", entry.id);
            problems.extend(case_problems.into_iter().map(|it| Problem { about: about.clone(), frame_count: 0, ..it }));
            for mut run in runs {
                resume_run(runner, ledger, &mut run);
                let Err(reason) = entry.check_witness(witness, &run.comparison) else { continue };
                problems.push(match run.get_final_outcome() {
                    outcome @ (FrameOutcome::ReferenceFailed | FrameOutcome::InvalidInput) => {
                        Problem::new(outcome, &about, format!("{about}: {}", run.format_headline()))
                    }
                    _ => make_problem(format!(
                        "the witness {name} no longer reproduces the entry: {reason}. Update or delete the entry"
                    )),
                });
            }
        }
    }
    problems
}

/// Returns a problem for each subject whose entries match most of its runs. Such entries describe no rare defect, and
/// they hide what a run would have compared.
pub(super) fn find_broad_entries(totals: &Totals) -> impl Iterator<Item = Problem> {
    let is_broad = |it: &SubjectTotals| it.run_count >= MIN_RUN_COUNT && 2 * it.listed_run_count > it.run_count;
    let subjects = totals.subjects.iter().filter(move |(_, subject_totals)| is_broad(subject_totals));
    subjects.map(|(subject, SubjectTotals { run_count, listed_run_count: listed_count, .. })| {
        let keys = totals.failure_counts.keys().filter(|key| key.subject == *subject);
        let ids: Vec<_> = keys.filter_map(|key| key.entry.as_deref()).collect();
        let message = format!(
            "too broad: {listed_count} of the {run_count} runs of {subject} are listed, and at most half may be. \
                 Narrow `when`, or fix the subject"
        );
        let problem = Problem::new(FrameOutcome::Stale, format!("ledger entry {}", ids.join(", ")), message);
        Problem { subject: Some(subject.clone()), ..problem }
    })
}
