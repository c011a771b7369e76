//! The text report of `verify`.

use std::fmt;

use indicatif::HumanCount;

use super::summary::write_details;
use crate::check::Status;
use crate::search::{Conclusion, SeamResult, VerificationSummary};
use crate::util::format_count;

fn describe_result(SeamResult { statistics, entries, has_failure, .. }: &SeamResult) -> String {
    let verdict = match statistics.limit {
        _ if statistics.state_count == 0 => return "the kid cannot stand here".to_owned(),
        _ if *has_failure => "FAILED".to_owned(),
        Some(limit) => format!("inconclusive, as {limit} was reached"),
        None => "proved".to_owned(),
    };
    let entries = if entries.is_empty() { String::new() } else { format!(", and reaches {}", entries.join(", ")) };
    let [state_count, transition_count] = [statistics.state_count, statistics.transition_count].map(HumanCount);
    format!("{verdict}{entries}: {state_count} states, {transition_count} transitions, depth {}", statistics.depth)
}

impl fmt::Display for VerificationSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_details(f, &self.report)?;
        for result in &self.seams {
            writeln!(f, "level {}, seam {}: {}", result.level.0, result.seam, describe_result(result))?;
        }
        self.assumptions.list_sentences().iter().try_for_each(|sentence| writeln!(f, "assumed: {sentence}"))?;
        match self.live_path_count {
            0 => writeln!(f, "reference: `port`, not compared with SDLPoP")?,
            count => writeln!(f, "reference: `port`, compared with SDLPoP on {}", format_count(count, "sampled path"))?,
        }
        let proved_count = self.seams.iter().filter(|result| result.statistics.limit.is_none()).count();
        let status = match self.conclusion {
            Conclusion::Decided(Status::Passed) => "ok",
            Conclusion::Decided(Status::Failed) => "FAILED",
            Conclusion::Inconclusive => "INCONCLUSIVE",
            Conclusion::Decided(Status::Error) => "ERROR",
        };
        writeln!(f, "{status}: {proved_count} of {} closed", format_count(self.seams.len() as u64, "seam"))
    }
}
