//! Every kind of error, from the files in `catalogue/`.
//!
//! In a text, `{field}` and `{term}` are looked up in `terms.json`, and `{why}`, `{more}` and `{subject}` are errors
//! themselves. `{n}`, `{limit}` and `{id}` are one word. Any other gap is somebody's own text.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::pattern;
use crate::Language;

const FILES: [&str; 5] = [
    include_str!("catalogue/general.json"),
    include_str!("catalogue/disk.json"),
    include_str!("catalogue/backends.json"),
    include_str!("catalogue/chat.json"),
    include_str!("catalogue/work.json"),
];

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kind {
    /// The ways that the code writes it, without a full stop.
    pub written: Vec<String>,
    /// If the first of those is not plain enough.
    en: Option<String>,
    #[serde(rename = "zh-CN")]
    zh: String,
}

impl Kind {
    pub fn template(&self, language: Language) -> &str {
        match language {
            Language::English => self.en.as_ref().or(self.written.first()).map_or("", String::as_str),
            Language::Chinese => &self.zh,
        }
    }
}

#[derive(Deserialize)]
struct Term {
    en: String,
    #[serde(rename = "zh-CN")]
    zh: String,
}

// A file that cannot be read leaves its errors unknown, which the tests find.
static KINDS: LazyLock<Vec<(String, Kind)>> = LazyLock::new(|| {
    FILES.iter().flat_map(|file| serde_json::from_str::<BTreeMap<_, _>>(file).unwrap_or_default()).collect()
});
static TERMS: LazyLock<BTreeMap<String, Term>> =
    LazyLock::new(|| serde_json::from_str(include_str!("catalogue/terms.json")).unwrap_or_default());

/// Those with the most fixed text come first, so that the most exact one is found.
static PATTERNS: LazyLock<Vec<(&str, &str, &Kind)>> = LazyLock::new(|| {
    let mut all: Vec<_> = kinds()
        .flat_map(|(code, kind)| kind.written.iter().map(move |written| (written.as_str(), code, kind)))
        .collect();
    all.sort_by_key(|(written, ..)| Reverse(pattern::parts(written).map(|(fixed, _)| fixed.len()).sum::<usize>()));
    all
});

/// By their codes.
pub fn kinds() -> impl Iterator<Item = (&'static str, &'static Kind)> {
    KINDS.iter().map(|(code, kind)| (code.as_str(), kind))
}

pub(super) fn term(word: &str, language: Language) -> Option<&'static str> {
    let term = TERMS.get(word).or_else(|| TERMS.get(&word.to_lowercase()))?;
    Some(if language == Language::Chinese { &term.zh } else { &term.en })
}

fn allows(gap: &str, value: &str) -> bool {
    match gap {
        "n" | "limit" | "id" | "unit" => !value.is_empty() && !value.contains(' '),
        "field" | "term" => !value.contains(' ') || term(value, Language::English).is_some(),
        _ => true,
    }
}

pub(super) fn find(text: &str) -> Option<(&'static str, &'static Kind, BTreeMap<&'static str, String>)> {
    PATTERNS.iter().find_map(|(written, code, kind)| Some((*code, *kind, pattern::read(written, text, allows)?)))
}
