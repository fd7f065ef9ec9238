//! Errors as they are shown to people: each has a stable code, parameters, and a message in every language.
//!
//! The catalogue has a constructor for each, such as [`id_taken`]. Events hold only an error's English text, so
//! [`Problem::from_text`] finds the code again for a failure that was recorded long ago.

mod catalogue;
pub(crate) mod pattern;
mod recognition;
mod terms;

use std::collections::BTreeMap;
use std::fmt::{self, Display};

pub use self::catalogue::*;
pub use self::terms::TERMS;
use self::terms::{is_field, term};
use crate::Language;

/// How deeply errors may be nested in one another.
const MAX_DEPTH: usize = 5;

/// An error with its code and parameters. `Display` gives its API text, which is in English and uses the API's names
/// for things.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{text}")]
pub struct Problem {
    text: String,
    /// `None` for a text that Studio did not write, such as a provider's error.
    kind: Option<&'static ProblemKind>,
    params: BTreeMap<&'static str, String>,
    /// The error's subject: a field's name in the API, a path, or a step's title.
    about: Option<String>,
}

impl fmt::Debug for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.text, formatter)
    }
}

impl Problem {
    fn new(kind: &'static ProblemKind, api_text: &str, values: &[(&'static str, &dyn Display)]) -> Self {
        let mut params: BTreeMap<_, _> = values.iter().map(|(gap, value)| (*gap, value.to_string())).collect();
        let text = pattern::fill(api_text, |gap| params.get(gap).cloned().unwrap_or_default());
        // A full stop at the end of the text is not part of the last value.
        if let Some((_, last_gap)) =
            without_full_stop(api_text).strip_suffix('}').and_then(|rest| rest.rsplit_once('{'))
            && let Some(value) = params.get_mut(last_gap)
        {
            value.truncate(without_full_stop(value).len());
        }
        Self { text, kind: Some(kind), params, about: None }
    }

    /// Names the error's subject, and prefixes its text with `subject: `.
    pub fn about(mut self, subject: impl Display) -> Self {
        let subject = subject.to_string();
        if self.kind.is_some() && is_field(&subject) {
            self.params.entry("field").or_insert_with(|| subject.clone());
        }
        Self { text: format!("{subject}: {}", self.text), about: Some(subject), ..self }
    }

    pub fn code(&self) -> Option<&'static str> {
        self.kind.map(|kind| kind.code)
    }

    pub fn params(&self) -> &BTreeMap<&'static str, String> {
        &self.params
    }

    /// The error as one or more sentences in `language`. A text that Studio did not write is returned unchanged.
    pub fn message(&self, language: Language) -> String {
        let Some(rendered) = self.render(language, MAX_DEPTH) else { return self.text.clone() };
        let rendered = rendered.trim_end().to_owned();
        if rendered.ends_with(['.', '。', '!', '?', '？']) { rendered } else { rendered + language.full_stop() }
    }

    fn render(&self, language: Language, depth: usize) -> Option<String> {
        let template = self.kind?.template(language);
        let value = |name: &str| {
            let param = self.params.get(name).map_or("", String::as_str);
            match name {
                "field" | "term" => term(param, language).map_or_else(|| split_identifier(param), str::to_owned),
                "range" => term(param, language).unwrap_or(param).to_owned(),
                "why" | "more" | "subject"
                    if depth > 0
                        && let Some(rendered) = Self::from_text(param).render(language, depth - 1) =>
                {
                    if name == "subject" { lower_first(&rendered) } else { rendered }
                }
                _ => param.to_owned(),
            }
        };
        // A template that begins with a path or a name is not capitalised.
        let capitalize =
            !template.starts_with('{') || template.starts_with("{field}") || template.starts_with("{term}");
        let rendered = pattern::fill(template, value);
        let rendered = if capitalize { upper_first(&rendered) } else { rendered };
        let about = match self.about.as_deref() {
            Some(field) if is_field(field) => term(field, language).map(upper_first),
            other => other.map(str::to_owned),
        };
        Some(match about {
            None => rendered,
            Some(about) => about + language.colon() + &rendered,
        })
    }
}

/// Translates an error that arrived as text. A text that Studio did not write is returned unchanged.
pub fn translate(text: &str, language: Language) -> String {
    Problem::from_text(text).message(language)
}

fn without_full_stop(text: &str) -> &str {
    text.trim_end().trim_end_matches('.')
}

/// `sourceId` becomes `source id`.
fn split_identifier(name: &str) -> String {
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
