//! The page's list: one item for each failure of a run, or for the run if it has none, in groups by cause.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::check::{Failure, FailureGroup, Report, Run, Status};
use crate::compare::Outcome;
use crate::report::text::summary::describe_group;

/// The badge of an item. The page lists groups in this order, and uses the serialized name as a CSS class.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Failed,
    Error,
    Listed,
    Undefined,
    Agreed,
}

#[derive(Clone, Copy)]
pub struct Item<'a> {
    /// The index in [`Report::group_runs_by_case`].
    pub case_index: usize,
    /// The index in [`Report::runs`].
    pub run_index: usize,
    pub run: &'a Run,
    pub failure: Option<Failure<'a>>,
}

impl<'a> Item<'a> {
    /// Returns `run` without its other failures.
    pub fn isolate_run(self) -> Cow<'a, Run> {
        self.failure.map_or(Cow::Borrowed(self.run), |failure| Cow::Owned(failure.to_run()))
    }

    /// Returns the id of the ledger entry that matches the item's divergence.
    pub fn get_entry(self) -> Option<&'a str> {
        self.failure?.divergence?.entry.as_deref()
    }

    /// Returns the tick of the failure, or else the first tick that was not compared, or `None` if all frames agree.
    pub fn get_stop_tick(self) -> Option<u32> {
        match self.run.comparison.outcome {
            _ if let Some(failure) = self.failure => Some(failure.get_tick()),
            Outcome::Completed => None,
            Outcome::MissingFeature(_) => Some(self.run.comparison.tick + 1),
            _ => Some(self.run.comparison.tick),
        }
    }

    fn get_verdict(self, report: &Report) -> Verdict {
        let outcome = self.failure.map_or(self.run.get_final_outcome(), Failure::get_outcome);
        match (report.get_outcome_status(outcome), &self.run.comparison.outcome) {
            (Status::Failed, _) => Verdict::Failed,
            (Status::Error, _) => Verdict::Error,
            _ if self.get_entry().is_some() => Verdict::Listed,
            (Status::Passed, Outcome::Undefined(_)) => Verdict::Undefined,
            (Status::Passed, _) => Verdict::Agreed,
        }
    }

    /// Returns the index of the element of `causes` that counts the item's failure.
    fn find_cause_index(self, causes: &[FailureGroup]) -> Option<usize> {
        let key = self.failure?.get_key();
        (0..causes.len()).filter(|&index| causes[index].key.subsumes(&key)).min_by_key(|&index| &causes[index].key)
    }

    /// Returns the title of the group of an item that has no [`FailureGroup`].
    fn format_group_title(self, report: &Report) -> String {
        let entry = report.ledger.entries.iter().find(|entry| Some(&*entry.id) == self.get_entry());
        match self.run.comparison.outcome {
            _ if let Some(entry) = entry => format!("{}: {}", entry.id, entry.title),
            Outcome::Completed => "All frames agree".to_owned(),
            Outcome::MissingFeature(feature) => format!("Stops before the missing feature {feature}"),
            Outcome::Undefined(cause) => format!("SDLPoP {}", cause.get_description()),
            _ => "Could not finish".to_owned(),
        }
    }
}

pub struct ItemGroup<'a> {
    pub verdict: Verdict,
    pub title: String,
    /// The best example is first.
    pub items: Vec<Item<'a>>,
}

/// Groups the items of `report`. The first groups are those of [`Report::group_failures`], in the same order.
pub fn group_items(report: &Report) -> Vec<ItemGroup<'_>> {
    let (causes, mut items_by_group) = (report.group_failures(), BTreeMap::<_, Vec<_>>::new());
    let cases = report.group_runs_by_case().enumerate();
    let runs = cases.flat_map(|(case_index, runs)| runs.iter().map(move |run| (case_index, run)));
    for (run_index, (case_index, run)) in runs.enumerate() {
        let mut failures: Vec<_> = Failure::list_all(run).map(Some).collect();
        failures.resize(failures.len().max(1), None);
        for failure in failures {
            let item = Item { case_index, run_index, run, failure };
            let cause_index = item.find_cause_index(&causes);
            let title = cause_index.map_or_else(|| item.format_group_title(report), |it| describe_group(&causes[it]));
            items_by_group.entry((item.get_verdict(report), cause_index, title)).or_default().push(item);
        }
    }
    let groups = items_by_group.into_iter().map(|((verdict, _, title), mut items)| {
        items.sort_by_cached_key(|item| item.failure.map(|failure| (failure.get_key(), failure.get_rank())));
        ItemGroup { verdict, title, items }
    });
    groups.collect()
}
