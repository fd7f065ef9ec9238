//! Texts with named gaps, such as `there is no profile {name}`.

use std::collections::BTreeMap;

/// Each stretch of fixed text, with the name of the gap that follows it.
pub(super) fn parts(pattern: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    pattern.split('}').map(|part| part.split_once('{').map_or((part, None), |(fixed, gap)| (fixed, Some(gap))))
}

pub(super) fn fill(pattern: &str, value: impl Fn(&str) -> String) -> String {
    parts(pattern).map(|(fixed, gap)| fixed.to_owned() + &gap.map(&value).unwrap_or_default()).collect()
}

/// What `text` has in each gap, if it fits and `allows` each value. A gap takes as little as it can.
pub(super) fn read(
    pattern: &'static str,
    text: &str,
    allows: fn(&str, &str) -> bool,
) -> Option<BTreeMap<&'static str, String>> {
    let (mut values, mut rest, mut open) = (BTreeMap::new(), text, None);
    for (fixed, gap) in parts(pattern) {
        let start = match (open, gap) {
            (None, _) => rest.starts_with(fixed).then_some(0)?,
            (Some(_), Some(_)) => rest.find(fixed)?,
            (Some(_), None) => rest.strip_suffix(fixed)?.len(),
        };
        if let Some(name) = open {
            values.insert(name, Some(&rest[..start]).filter(|value| allows(name, value))?.to_owned());
        }
        (rest, open) = (&rest[start + fixed.len()..], gap);
    }
    rest.is_empty().then_some(values)
}
