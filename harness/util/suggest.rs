//! Errors for unknown names.

use anyhow::{Error, Result, anyhow};
use clap::ValueEnum;

/// Returns the one of `valid_names` that is most similar to `name`, if `name` could be a misspelling of it.
pub(crate) fn find_similar_name<'a>(name: &str, valid_names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = format!("{name:.80}").to_lowercase();
    let add_similarity = |valid: &'a str| (strsim::normalized_damerau_levenshtein(&name, &valid.to_lowercase()), valid);
    let (similarity, valid) = valid_names.into_iter().map(add_similarity).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (similarity >= 0.6).then_some(valid)
}

/// Makes the error that `name` is no valid `kind`. It suggests the most similar of `valid_names`, or lists them all.
pub(crate) fn make_unknown_name_error<'a>(
    kind: &str,
    name: &str,
    valid_names: impl IntoIterator<Item = &'a str>,
) -> Error {
    let (name, valid_names) = (format!("{name:.80}"), valid_names.into_iter().collect::<Vec<_>>());
    match find_similar_name(&name, valid_names.iter().copied()) {
        Some(valid) => anyhow!("there is no {kind} `{name}`. Did you mean `{valid}`?"),
        _ => anyhow!("there is no {kind} `{name}`. There are: {}", valid_names.join(", ")),
    }
}

/// Parses `name` as a variant of `T`, ignoring letter case. `kind` names `T` in the error.
pub(crate) fn parse_value_enum<T: ValueEnum>(kind: &str, name: &str) -> Result<T> {
    T::from_str(name, true).map_err(|_| {
        let values: Vec<_> = T::value_variants().iter().filter_map(T::to_possible_value).collect();
        make_unknown_name_error(kind, name, values.iter().map(|value| value.get_name()))
    })
}
