//! Finds the kind of an error that has arrived as text.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::terms::{is_field, term};
use super::{Problem, ProblemKind, kinds, pattern, without_full_stop};
use crate::Language;

/// A longer text is mostly another program's output, and is not matched against the catalogue.
const MAX_RECOGNISED_BYTES: usize = 4000;

/// The patterns with the most fixed text come first, so that the most specific match wins. Among equals, a pattern that
/// begins with a gap comes last, because its gap could swallow the other's beginning.
static PATTERNS: LazyLock<Vec<(&str, &ProblemKind)>> = LazyLock::new(|| {
    let mut all: Vec<_> = kinds().flat_map(|kind| kind.api_texts().map(move |text| (text, kind))).collect();
    all.sort_by_key(|(text, kind)| {
        (Reverse(pattern::parts(text).map(|(fixed, _)| fixed.len()).sum::<usize>()), text.starts_with('{'), kind.code)
    });
    all
});

fn gap_accepts(gap: &str, value: &str) -> bool {
    match gap {
        "n" | "limit" | "id" | "unit" => !value.is_empty() && !value.contains(' '),
        "field" | "term" => !value.contains(' ') || term(value, Language::English).is_some(),
        _ => true,
    }
}

fn match_catalogue(text: &str) -> Option<Problem> {
    PATTERNS.iter().find_map(|(api_text, kind)| {
        let params = pattern::capture(api_text, text, gap_accepts)?;
        Some(Problem { text: text.to_owned(), kind: Some(kind), params, about: None })
    })
}

fn recognise(text: &str) -> Option<Problem> {
    let text = without_full_stop(text.trim_start());
    if text.len() > MAX_RECOGNISED_BYTES {
        return None;
    }
    let whole = || match_catalogue(text);
    let after_subject = || {
        let (about, rest) = text.split_once(": ")?;
        Some(match_catalogue(rest)?.about(about))
    };
    match text.split_once(": ") {
        Some((about, _)) if is_field(about) || text.contains("(os error") && !about.contains(' ') => {
            after_subject().or_else(whole)
        }
        // The catch-all for system errors must not hide a more specific error that follows a path.
        _ => whole().filter(|found| found.code() != Some("system_error")).or_else(after_subject).or_else(whole),
    }
}

impl Problem {
    /// Wraps a text that another program wrote or that an event recorded. The text is kept as it is, and gets a code
    /// only if it matches a text in the catalogue.
    pub fn from_text(text: impl Into<String>) -> Self {
        let text = text.into();
        match recognise(&text) {
            Some(found) => Self { text, ..found },
            None => Self { text, kind: None, params: BTreeMap::new(), about: None },
        }
    }
}
