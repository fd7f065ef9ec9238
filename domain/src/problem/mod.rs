//! Errors as people are told of them: each has a stable code, parameters, and plain words in every language.
//!
//! An error is written in English where it arises, and events hold that text. So the catalogue knows an error by how it
//! is written, which serves a refusal of this moment and a failure that was recorded long ago alike.

mod catalogue;
mod pattern;

use std::collections::BTreeMap;

use self::catalogue::term;
pub use self::catalogue::{Kind, kinds};
use crate::Language;

/// One reason quotes another no deeper than this.
const MAX_DEPTH: usize = 5;
/// Anything longer is mostly somebody else's words.
const MAX_RECOGNISED: usize = 4000;

#[derive(Debug, Clone, PartialEq)]
pub struct Problem {
    pub code: &'static str,
    pub params: BTreeMap<&'static str, String>,
    kind: &'static Kind,
    /// What it is said of: a field's name in the API, a path, or a step's title.
    about: Option<String>,
}

impl Problem {
    /// `None` for words that are not Studio's, such as a provider's.
    pub fn recognise(text: &str) -> Option<Self> {
        let text = Some(without_stop(text)).filter(|text| text.len() <= MAX_RECOGNISED)?;
        let whole = || {
            let (code, kind, params) = catalogue::find(text)?;
            Some(Self { code, params, kind, about: None })
        };
        let after_subject = || {
            let (about, rest) = text.split_once(": ")?;
            let (code, kind, mut params) = catalogue::find(rest)?;
            if is_field(about) {
                params.entry("field").or_insert_with(|| about.to_owned());
            }
            Some(Self { code, params, kind, about: Some(about.to_owned()) })
        };
        match text.split_once(": ") {
            Some((about, _)) if is_field(about) || text.contains("(os error") && !about.contains(' ') => {
                after_subject().or_else(whole)
            }
            // The catch-all for the system's errors must not hide a better one behind a path.
            _ => whole().filter(|found| found.code != "system_error").or_else(after_subject).or_else(whole),
        }
    }

    /// One or more sentences.
    pub fn message(&self, language: Language) -> String {
        let words = self.words(language, MAX_DEPTH);
        match language {
            _ if words.ends_with(['.', '。', '!', '?']) => words,
            Language::English => words + ".",
            Language::Chinese => words + "。",
        }
    }

    fn words(&self, language: Language, depth: usize) -> String {
        let template = self.kind.template(language);
        let value = |name: &str| {
            let given = self.params.get(name).map_or("", String::as_str);
            match name {
                "field" | "term" => term(given, language).map_or_else(|| in_words(given), str::to_owned),
                "why" | "more" | "subject" if let Some(inner) = Self::recognise(given).filter(|_| depth > 0) => {
                    let words = inner.words(language, depth - 1);
                    if name == "subject" { lower_first(&words) } else { words }
                }
                _ => given.to_owned(),
            }
        };
        // A path or a name that comes first keeps its own letters.
        let is_ours = !template.starts_with('{') || template.starts_with("{field}") || template.starts_with("{term}");
        let words = pattern::fill(template, value);
        let words = if is_ours { upper_first(&words) } else { words };
        let about = match self.about.as_deref() {
            Some(field) if is_field(field) => term(field, language).map(upper_first),
            other => other.map(str::to_owned),
        };
        match (about, language) {
            (None, _) => words,
            (Some(about), Language::English) => format!("{about}: {words}"),
            (Some(about), Language::Chinese) => format!("{about}：{words}"),
        }
    }
}

/// Words that are not Studio's stay as they are.
pub fn in_plain_words(text: &str, language: Language) -> String {
    Problem::recognise(text).map_or_else(|| text.to_owned(), |problem| problem.message(language))
}

fn without_stop(text: &str) -> &str {
    text.trim().trim_end_matches('.')
}

/// Those of the API that have no name on screen. Before a sentence, they are left out.
const UNNAMED_FIELDS: [&str; 12] =
    ["version", "stepId", "scope", "strategy", "target", "tasks", "edges", "types", "at", "id", "env", "cwd"];

fn is_field(word: &str) -> bool {
    UNNAMED_FIELDS.contains(&word) || (word.starts_with(char::is_lowercase) && term(word, Language::English).is_some())
}

/// `sourceId` becomes `source id`.
fn in_words(name: &str) -> String {
    let spaced = |(index, c): (usize, char)| match c {
        '_' => " ".to_owned(),
        _ if c.is_uppercase() && index > 0 => format!(" {}", c.to_lowercase()),
        _ => c.to_string(),
    };
    if name.contains(char::is_lowercase) && !name.contains(' ') {
        name.char_indices().map(spaced).collect()
    } else {
        name.to_owned()
    }
}

fn upper_first(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().map(|first| first.to_uppercase().chain(chars).collect()).unwrap_or_default()
}

fn lower_first(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().map(|first| first.to_lowercase().chain(chars).collect()).unwrap_or_default()
}
