//! The conditions of a `behaviour` entry: `TERM OP TERM`, or several with `or` between them.

use std::cmp::Ordering;
use std::str::FromStr;

use anyhow::{Error, Result, bail, ensure};

use super::derived_values::{DERIVED_VALUES, DerivedValue};
use crate::compare::Divergence;
use crate::frame::{Field, Values};
use crate::util::make_unknown_name_error;

/// The frame that the prefix of a term names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum FrameSelector {
    Reference,
    Subject,
    Before,
}

const FRAME_SELECTORS: [(&str, FrameSelector); 3] =
    [("reference", FrameSelector::Reference), ("subject", FrameSelector::Subject), ("before", FrameSelector::Before)];

type Operator = fn(Ordering) -> bool;

const OPERATORS: [(&str, Operator); 6] = [
    ("==", Ordering::is_eq),
    ("!=", Ordering::is_ne),
    ("<=", Ordering::is_le),
    (">=", Ordering::is_ge),
    ("<", Ordering::is_lt),
    (">", Ordering::is_gt),
];

#[derive(Clone, Debug)]
enum Term {
    Number(i64),
    Field(FrameSelector, Field),
    Derived(&'static DerivedValue),
}

fn find_derived_value(word: &str) -> Option<&'static DerivedValue> {
    DERIVED_VALUES.iter().find(|term| term.name == word)
}

impl Term {
    /// Parses `word`, which may name a value of the term `other_word` on the other side of the operator. A field needs no
    /// prefix if `allows_bare_field` is true.
    fn parse(word: &str, other_word: &str, allows_bare_field: bool) -> Result<Self> {
        if let Some(term) = word.parse().map(Self::Number).ok().or(find_derived_value(word).map(Self::Derived)) {
            return Ok(term);
        }
        let values = find_derived_value(other_word).map_or_default(|term| (term.list_values)());
        if !values.is_empty() {
            let value = values.iter().find(|(name, _)| name.eq_ignore_ascii_case(word.trim_matches(['"', '\''])));
            let (kind, names) = (format!("value of `{other_word}`"), values.iter().map(|(name, _)| name.as_str()));
            return value
                .map(|&(_, value)| Self::Number(value))
                .ok_or_else(|| make_unknown_name_error(&kind, word, names));
        }
        let is_prefixed =
            |&(prefix, _): &(&str, &str)| !allows_bare_field || FRAME_SELECTORS.iter().any(|it| it.0 == prefix);
        let parts = word.split_once('.').filter(is_prefixed).or(allows_bare_field.then_some(("reference", word)));
        let Some((prefix, field)) = parts else {
            bail!(make_unknown_name_error("term", word, DERIVED_VALUES.iter().map(|term| term.name)));
        };
        let Some(&(_, selector)) = FRAME_SELECTORS.iter().find(|(name, _)| *name == prefix) else {
            bail!("the field `{word}` needs the prefix `reference.`, `subject.` or `before.`");
        };
        let field = Field::from_name(field)?;
        ensure!(!field.is_array(), "`{}` is an array, not a number", field.get_name());
        Ok(Self::Field(selector, field))
    }

    fn evaluate(&self, divergence: &Divergence) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Field(FrameSelector::Reference, field) => field.get_integer(&divergence.reference.as_ref()?.values),
            Self::Field(FrameSelector::Subject, field) => field.get_integer(&divergence.subject.as_ref()?.values),
            Self::Field(FrameSelector::Before, field) => field.get_integer(divergence.before.as_ref()?),
            Self::Derived(term) => term.get_value(divergence),
        }
    }

    /// Formats the value for `divergence`, by its name if it has one.
    fn format_value(&self, divergence: &Divergence) -> Option<String> {
        let name = if let Self::Derived(term) = self { term.get_value_name(divergence) } else { None };
        name.or_else(|| Some(self.evaluate(divergence)?.to_string()))
    }
}

/// A predicate on the frames around a divergence.
#[derive(Clone, Debug)]
pub struct Condition {
    text: String,
    alternatives: Vec<(Term, Operator, Term)>,
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text, false)
    }
}

impl Condition {
    fn parse(text: &str, allows_bare_field: bool) -> Result<Self> {
        let parse_comparison = |text: &str| {
            let split = OPERATORS.iter().find_map(|&(sign, operator)| Some((text.split_once(sign)?, operator)));
            let boolean_term = text.trim().starts_with("is_").then_some(((text, "true"), Ordering::is_eq as Operator));
            let Some(((left, right), operator)) = split.or(boolean_term) else {
                bail!("expected one of the operators == != <= >= < >")
            };
            let (left, right) = (left.trim(), right.trim());
            let terms = (Term::parse(left, right, allows_bare_field)?, Term::parse(right, left, allows_bare_field)?);
            ensure!(
                !matches!(terms, (Term::Number(_), Term::Number(_))),
                "both operands are numbers; one must be a field or a derived value"
            );
            Ok((terms.0, operator, terms.1))
        };
        let alternatives = text.split(" or ").map(parse_comparison).collect::<Result<_>>()?;
        Ok(Self { text: text.to_owned(), alternatives })
    }

    /// Parses a condition on one game, in which a field with no prefix is that of the current frame.
    pub fn parse_for_frame(text: &str) -> Result<Self> {
        let condition = Self::parse(text, true)?;
        let needs_divergence = |term: &Term| matches!(term, Term::Derived(_) | Term::Field(FrameSelector::Subject, _));
        ensure!(!condition.iter_terms().any(needs_divergence), "the terms must be numbers, `FIELD` or `before.FIELD`");
        Ok(condition)
    }

    fn iter_terms(&self) -> impl Iterator<Item = &Term> {
        self.alternatives.iter().flat_map(|(left, _, right)| [left, right])
    }

    pub fn iter_fields(&self) -> impl Iterator<Item = Field> {
        self.iter_terms().filter_map(|term| if let Term::Field(_, field) = *term { Some(field) } else { None })
    }

    /// A term that has no value makes its comparison false.
    fn evaluate_with(&self, get_value: impl Fn(&Term) -> Option<i64>) -> bool {
        self.alternatives.iter().any(|(left, operator, right)| {
            get_value(left).zip(get_value(right)).is_some_and(|(left, right)| operator(left.cmp(&right)))
        })
    }

    pub fn is_true(&self, divergence: &Divergence) -> bool {
        self.evaluate_with(|term| term.evaluate(divergence))
    }

    /// Evaluates a condition from [`Condition::parse_for_frame`].
    pub fn is_true_in_frame(&self, before: Option<&Values>, values: &Values) -> bool {
        self.evaluate_with(|term| match *term {
            Term::Number(number) => Some(number),
            Term::Field(FrameSelector::Before, field) => field.get_integer(before?),
            Term::Field(_, field) => field.get_integer(values),
            Term::Derived(_) => None,
        })
    }

    /// Fails with a message if the condition is false.
    pub fn check(&self, divergence: &Divergence) -> Result<(), String> {
        self.is_true(divergence).ok_or_else(|| {
            let actual = match self.alternatives.as_slice() {
                [(left, _, Term::Number(_))] => left.format_value(divergence),
                _ => None,
            };
            format!("`{}` is false{}", self.text, actual.map_or_default(|value| format!(" (the value is {value})")))
        })
    }
}
