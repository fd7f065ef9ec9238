//! Texts with named gaps, such as `there is no profile {name}`.

use std::collections::BTreeMap;

/// Each stretch of fixed text, with the name of the gap that follows it.
pub(super) fn parts(pattern: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    pattern.split('}').map(|part| part.split_once('{').map_or((part, None), |(fixed, gap)| (fixed, Some(gap))))
}

pub(crate) fn fill(pattern: &str, value: impl Fn(&str) -> String) -> String {
    parts(pattern).map(|(fixed, gap)| fixed.to_owned() + &gap.map(&value).unwrap_or_default()).collect()
}

/// The value that `text` has in each gap, if it matches the pattern and `allows` accepts each value. A gap matches as
/// little as it can.
pub(super) fn capture(
    pattern: &'static str,
    text: &str,
    allows: fn(&str, &str) -> bool,
) -> Option<BTreeMap<&'static str, String>> {
    let mut values = BTreeMap::new();
    let mut rest = text;
    let mut open_gap = None;
    for (fixed, gap) in parts(pattern) {
        let start = match (open_gap, gap) {
            (None, _) => rest.starts_with(fixed).then_some(0)?,
            (Some(_), Some(_)) => rest.find(fixed)?,
            (Some(_), None) => rest.strip_suffix(fixed)?.len(),
        };
        if let Some(name) = open_gap {
            let value = &rest[..start];
            if !allows(name, value) {
                return None;
            }
            values.insert(name, value.to_owned());
        }
        rest = &rest[start + fixed.len()..];
        open_gap = gap;
    }
    rest.is_empty().then_some(values)
}
