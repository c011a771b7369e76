//! One entry, and the divergences that it matches.

use super::condition::Condition;
use crate::compare::{Comparison, Divergence, Outcome};
use crate::engine::SubjectId;
use crate::frame::{Field, FieldSet};

#[derive(Clone, Debug)]
pub enum EntryKind {
    /// The same information in another format, which is compared through the D-1 mapping.
    Representation,
    /// A known defect. All conditions are true for a divergence that it matches.
    Behaviour(Vec<Condition>),
}

/// A scenario that reproduces an entry.
#[derive(Clone, Debug)]
pub struct Witness {
    pub scenario: String,
    /// For a `behaviour` entry, the expected result of [`format_wrong_output`].
    pub wrong: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub id: String,
    pub title: String,
    /// The full name of a subject, the kind of a user's port such as `lib`, or `*` for all users' ports.
    pub subject: String,
    pub files: Vec<String>,
    pub fields: FieldSet,
    pub kind: EntryKind,
    pub witnesses: Vec<Witness>,
}

/// The fields that the D-1 mapping can report, each with the field of a window history that stores it.
const WINDOW_COUNTERPARTS: [[Field; 2]; 4] = [
    [Field::from_static_name("left_checked_col"), Field::from_static_name("window_left")],
    [Field::from_static_name("right_checked_col"), Field::from_static_name("window_right")],
    [Field::from_static_name("prev_coll_flags"), Field::from_static_name("window_prev_flags")],
    [Field::from_static_name("curr_row_coll_flags"), Field::from_static_name("window_curr_flags")],
];

/// Formats the tick and the subject's values of the differing fields, as a witness records them.
pub fn format_wrong_output(divergence: &Divergence) -> String {
    let values = match &divergence.subject {
        Some(frame) => {
            let counterparts = if divergence.mapped.is_some() { &WINDOW_COUNTERPARTS[..] } else { &[] };
            let get_stored_field =
                |field| counterparts.iter().find(|pair| pair[0] == field).map_or(field, |pair| pair[1]);
            let fields = divergence.fields.iter().map(get_stored_field);
            fields.map(|field| format!(" {}={}", field.get_name(), field.format_value(&frame.values))).collect()
        }
        None => " no frame".to_owned(),
    };
    format!("tick {}:{values}", divergence.tick)
}

impl Entry {
    pub fn applies_to_subject(&self, subject: &SubjectId) -> bool {
        self.subject == subject.kind.get_name()
            || subject.kind.is_external() && (self.subject == "*" || self.subject == subject.to_string())
    }

    pub fn matches_divergence(&self, divergence: &Divergence) -> bool {
        let has_listed_fields = !divergence.fields.is_empty() && divergence.fields.difference(self.fields).is_empty();
        matches!(&self.kind, EntryKind::Behaviour(conditions) if has_listed_fields && conditions.iter().all(|it| it.is_true(divergence)))
    }

    /// Whether `divergence` fails at most one requirement, and meets most of the conditions.
    pub fn is_close_to(&self, divergence: &Divergence) -> bool {
        let EntryKind::Behaviour(conditions) = &self.kind else { return false };
        let true_count = conditions.iter().filter(|condition| condition.is_true(divergence)).count();
        !divergence.fields.is_empty()
            && self.list_unmet_conditions(divergence).len() <= 1
            && 2 * true_count > conditions.len()
    }

    /// Returns one message for each requirement that `divergence` does not meet. An empty list means a match.
    pub fn list_unmet_conditions(&self, divergence: &Divergence) -> Vec<String> {
        let EntryKind::Behaviour(conditions) = &self.kind else {
            return vec!["a `representation` entry allows another format of the history, not other values".to_owned()];
        };
        if divergence.fields.is_empty() {
            return vec![format!("one side has no frame at tick {}", divergence.tick)];
        }
        let unlisted = divergence.fields.difference(self.fields);
        let fields =
            (!unlisted.is_empty()).then(|| format!("`fields` does not list {}", unlisted.list_names().join(", ")));
        fields.into_iter().chain(conditions.iter().filter_map(|condition| condition.check(divergence).err())).collect()
    }

    /// Checks that `comparison`, the run of `witness`, reproduces this entry. The error is the reason why not.
    pub fn check_witness(&self, witness: &Witness, comparison: &Comparison) -> Result<(), String> {
        let divergences = &comparison.divergences;
        let mut matching = divergences.iter().filter(|divergence| self.matches_divergence(divergence));
        match (&comparison.outcome, &self.kind) {
            (Outcome::ReferenceFailed(reason) | Outcome::SubjectFailed(reason) | Outcome::InvalidInput(reason), _) => {
                Err(reason.clone())
            }
            _ if matching.clone().any(|divergence| witness.wrong == Some(format_wrong_output(divergence))) => Ok(()),
            _ if let Some(divergence) = matching.next() => {
                Err(format!("`wrong` is now \"{}\"", format_wrong_output(divergence)))
            }
            _ if let Some(divergence) = divergences.first() => Err(format!(
                "the subject differs at tick {}, and {}",
                divergence.tick,
                self.list_unmet_conditions(divergence)[0]
            )),
            (Outcome::Undefined(cause), _) => Err(format!("SDLPoP {}", cause.get_description())),
            (_, EntryKind::Representation) if comparison.is_mapped => Ok(()),
            (_, EntryKind::Representation) => Err("the subject stores its history as SDLPoP does".to_owned()),
            (_, EntryKind::Behaviour(_)) => Err("the two sides agree".to_owned()),
        }
    }
}
