//! Integers in JSON files, in each spelling that editors and scripts produce.

use std::fmt::Display;
use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use serde_json::Value;

/// Accepts `8`, `8.0` and `"8"`.
pub fn parse_integer(value: &Value) -> Option<i64> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    (number.fract() == 0.0).then_some(number as i64)
}

pub fn parse_integer_in_range<T>(key: &str, value: &Value, range: RangeInclusive<T>) -> Result<T>
where
    T: TryFrom<i64> + PartialOrd + Display,
{
    let number = parse_integer(value).and_then(|number| number.try_into().ok()).filter(|number| range.contains(number));
    number.with_context(|| format!("`{key}` is {value}, expected {} to {}", range.start(), range.end()))
}
