//! The signature of a divergence, which is equal for the divergences of one bug.

use std::fmt;

use popdiff_port::Side;

use super::context::ScanContext;
use crate::frame::collision::{HistoryRowFields, SCAN_BOUNDS_FIELDS};
use crate::frame::{Field, FieldGroup};

/// What the subject got wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// One side has no frame.
    GameEnd,
    /// The subject stores its history in another format, and the ledger has no mapping for it.
    HistoryFormat,
    Chomper,
    /// The edges that a scan finds newly overlapped, or the previous flags that decide them.
    Bump(PreviousSlot),
    GatePush,
    /// The first differing field, in the order in which a frame computes them.
    Field(Field),
}

/// How the previous flags in the slot of a wrong bump differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PreviousSlot {
    /// The slot is valid only in the reference.
    Lost,
    /// The slot is valid only in the subject.
    Stale,
    /// The slot is valid in both, with different flags.
    Wrong,
    Equal,
    /// The subject does not expose its previous flags.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mismatch {
    /// The reference has the event or the flag, and the subject does not.
    Missed,
    /// The subject has the event or the flag, and the reference does not.
    Invented,
    Other,
}

/// The direction of a room exit. Left and right are mirror images.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ExitKind {
    Side,
    Up,
    Down,
}

/// What came just before a divergence. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Trigger {
    /// If set, the other fields have their defaults.
    pub is_restart: bool,
    pub exit: Option<ExitKind>,
    pub has_row_change: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signature {
    /// An error that would explain the divergence, in a scan whose result was not compared. It and `trigger` are first, so
    /// that a signature sorts after those that subsume it.
    pub scan_error: Option<ScanError>,
    pub trigger: Trigger,
    pub cause: Cause,
    pub mismatch: Mismatch,
}

/// An error of one pixel or one column in a scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ScanError {
    MissedOverlap,
    InventedOverlap,
    MissedColumn,
    InventedColumn,
}

impl ScanError {
    /// The values of the ledger term `scan_error`, in the order of the variants.
    pub const NAMES: [&str; 4] = ["missed_overlap", "invented_overlap", "missed_column", "invented_column"];
}

impl Cause {
    /// Returns the value of the ledger term `cause`.
    pub fn get_name(self) -> &'static str {
        match self {
            Self::GameEnd => "game_end",
            Self::HistoryFormat => "history_format",
            Self::Chomper => "chomper",
            Self::Bump(_) => "bump",
            Self::GatePush => "gate_push",
            Self::Field(field) => field.get_name(),
        }
    }
}

impl PreviousSlot {
    /// The values of the ledger term `previous_slot`, in the order of the variants.
    pub const NAMES: [&str; 5] = ["lost", "stale", "wrong", "equal", "unknown"];
}

impl Mismatch {
    /// The values of the ledger term `mismatch`, in the order of the variants.
    pub const NAMES: [&str; 3] = ["missed", "invented", "other"];
}

impl From<ScanContext> for Trigger {
    fn from(context: ScanContext) -> Self {
        let exit = context.last_exit.map(|side| match side {
            Side::Left | Side::Right => ExitKind::Side,
            Side::Up => ExitKind::Up,
            Side::Down => ExitKind::Down,
        });
        match context.is_restart {
            true => Self { is_restart: true, ..Self::default() },
            false => Self { is_restart: false, exit, has_row_change: context.row_change != 0 },
        }
    }
}

impl Signature {
    pub fn new(trigger: Trigger, cause: Cause, mismatch: Mismatch) -> Self {
        Self { scan_error: None, trigger, cause, mismatch }
    }

    /// Returns the error of which this signature is direct evidence, as the compared result of a scan differs.
    pub fn get_observed_scan_error(self) -> Option<ScanError> {
        let Cause::Field(field) = self.cause else { return None };
        let errors = match field {
            _ if field == HistoryRowFields::CURRENT.flags => [ScanError::MissedOverlap, ScanError::InventedOverlap],
            _ if SCAN_BOUNDS_FIELDS.contains(&field) => [ScanError::MissedColumn, ScanError::InventedColumn],
            _ => return None,
        };
        errors.get(self.mismatch as usize).copied()
    }

    /// Whether the group of this signature includes the divergences with its cause and `Mismatch::Other`. A hit that only
    /// stains the chomper, as the kid is dead, has no known direction.
    pub fn includes_other_mismatch(self) -> bool {
        self.cause == Cause::Chomper && self.mismatch != Mismatch::Other
    }

    /// Whether the trigger is all that tells two bugs with this cause apart. For any other cause, the subject's fields
    /// show what is wrong, so the same error after an additional event is the same bug.
    pub fn needs_exact_trigger(self) -> bool {
        self.cause == Cause::Bump(PreviousSlot::Unknown)
    }

    /// Whether the divergences of `other` belong to the group of this signature.
    pub fn subsumes(self, other: Self) -> bool {
        let (Trigger { is_restart, exit, has_row_change }, specific) = (self.trigger, other.trigger);
        let is_implied = is_restart <= specific.is_restart
            && has_row_change <= specific.has_row_change
            && exit.is_none_or(|exit| specific.exit == Some(exit));
        let is_implied = if self.needs_exact_trigger() { self.trigger == specific } else { is_implied };
        let is_same_mismatch =
            self.mismatch == other.mismatch || other.mismatch == Mismatch::Other && self.includes_other_mismatch();
        let is_as_general = self.scan_error.is_none() || self.scan_error == other.scan_error;
        self.cause == other.cause && is_same_mismatch && is_implied && is_as_general
            || other.scan_error.is_some() && other.scan_error == self.get_observed_scan_error()
    }
}

/// A predicate for a sentence whose subject is the port, such as "misses a bump after a side exit".
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { trigger, cause, mismatch, .. } = *self;
        let verb = ["misses", "invents", "gets wrong"][mismatch as usize];
        match (cause, mismatch) {
            (Cause::GameEnd, Mismatch::Missed) => f.write_str("continues after the end of the game"),
            (Cause::GameEnd, _) => f.write_str("ends the game early"),
            (Cause::HistoryFormat, _) => f.write_str("stores its history in a format that no ledger entry maps"),
            (Cause::Chomper, _) => write!(f, "{verb} a chomper's hit"),
            (Cause::Bump(_), Mismatch::Other) => f.write_str("bumps into another edge"),
            (Cause::Bump(_), _) => write!(f, "{verb} a bump"),
            (Cause::GatePush, _) => write!(f, "{verb} a gate push"),
            (Cause::Field(field), Mismatch::Missed | Mismatch::Invented) if field.get_group() == FieldGroup::Tagged => {
                write!(
                    f,
                    "{verb} {} in its scan ({})",
                    if field.is_array() { "an overlap" } else { "a column" },
                    field.get_name()
                )
            }
            (Cause::Field(field), _) => write!(f, "has a wrong {}", field.get_name()),
        }?;
        let exit = trigger.exit.map(|exit| ["a side exit", "an exit up", "an exit down"][exit as usize]);
        let events =
            [trigger.is_restart.then_some("a restart"), exit, trigger.has_row_change.then_some("a row change")];
        for (event, conjunction) in events.into_iter().flatten().zip(["after", "and"]) {
            write!(f, " {conjunction} {event}")?;
        }
        f.write_str(match cause {
            Cause::Bump(PreviousSlot::Lost) => ", as it has lost its previous flags",
            Cause::Bump(PreviousSlot::Stale) => ", as it uses previous flags that are no longer valid",
            Cause::Bump(PreviousSlot::Wrong) => ", as its previous flags are wrong",
            Cause::Bump(PreviousSlot::Equal) => ", although its previous flags are right",
            _ => "",
        })
    }
}
