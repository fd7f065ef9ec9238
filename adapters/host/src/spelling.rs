//! Telling which known name was meant.

/// The one that takes the fewest edits, with their number.
pub(crate) fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, usize)> {
    let distance = |name: &'a str| (name, strsim::osa_distance(&written.to_lowercase(), &name.to_lowercase()));
    known.into_iter().map(distance).min_by_key(|(_, edits)| *edits)
}
