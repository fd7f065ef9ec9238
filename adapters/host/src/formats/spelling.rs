//! Finding the known name that a misspelt one was meant to be.

/// The known name that is the fewest edits away, with the number of edits.
pub(crate) fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, usize)> {
    let distance = |name: &'a str| (name, strsim::osa_distance(&written.to_lowercase(), &name.to_lowercase()));
    known.into_iter().map(distance).min_by_key(|(_, edits)| *edits)
}
