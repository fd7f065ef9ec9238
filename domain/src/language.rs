//! The languages that Studio speaks to people in. English is in the code, and each other language has a file in
//! `domain/locales/`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::problem::pattern;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "zh-CN", alias = "zh-cn", alias = "zh")]
    Chinese,
    #[serde(rename = "ja")]
    Japanese,
    #[serde(rename = "es")]
    Spanish,
    #[serde(rename = "de")]
    German,
    #[serde(rename = "fr")]
    French,
    #[serde(rename = "pt")]
    Portuguese,
    #[serde(rename = "ru")]
    Russian,
}

/// One language's file.
#[derive(Deserialize)]
pub struct Translations {
    /// By an error's code.
    pub errors: BTreeMap<String, String>,
    /// By the API's name for a field or a thing.
    pub terms: BTreeMap<String, String>,
    /// By the English of a [`localized!`](crate::localized).
    pub texts: BTreeMap<String, String>,
}

impl Language {
    pub const TRANSLATED: [Self; 7] =
        [Self::Chinese, Self::Japanese, Self::Spanish, Self::German, Self::French, Self::Portuguese, Self::Russian];

    /// `None` for English. A file is parsed when its language is first used.
    pub fn translations(self) -> Option<&'static Translations> {
        macro_rules! parsed {
            ($code:literal) => {{
                static PARSED: OnceLock<Option<Translations>> = OnceLock::new();
                let file = include_str!(concat!("../locales/", $code, ".json"));
                PARSED.get_or_init(|| serde_json::from_str(file).ok()).as_ref()
            }};
        }
        match self {
            Self::English => None,
            Self::Chinese => parsed!("zh-CN"),
            Self::Japanese => parsed!("ja"),
            Self::Spanish => parsed!("es"),
            Self::German => parsed!("de"),
            Self::French => parsed!("fr"),
            Self::Portuguese => parsed!("pt"),
            Self::Russian => parsed!("ru"),
        }
    }

    pub fn quotation_marks(self) -> (&'static str, &'static str) {
        match self {
            Self::English | Self::Chinese | Self::Portuguese => ("“", "”"),
            Self::Japanese => ("「", "」"),
            Self::German => ("„", "“"),
            Self::French => ("«\u{a0}", "\u{a0}»"),
            Self::Spanish | Self::Russian => ("«", "»"),
        }
    }

    pub(crate) fn full_stop(self) -> &'static str {
        if matches!(self, Self::Chinese | Self::Japanese) { "。" } else { "." }
    }

    /// A colon, with the spaces that go around it.
    pub(crate) fn colon(self) -> &'static str {
        match self {
            Self::Chinese | Self::Japanese => "：",
            Self::French => "\u{a0}: ",
            _ => ": ",
        }
    }

    #[doc(hidden)]
    pub fn fill(self, english: &str, values: &[(&str, &dyn Display)]) -> String {
        let translated = self.translations().and_then(|translations| translations.texts.get(english));
        pattern::fill(translated.map_or(english, String::as_str), |gap| {
            values.iter().find(|(name, _)| *name == gap).map(|(_, value)| value.to_string()).unwrap_or_default()
        })
    }
}

/// A text in a language. It takes the language, the English, and a variable for each gap. A test checks that every
/// language has the text.
#[macro_export]
macro_rules! localized {
    ($language:expr, $english:literal $(, $gap:ident)* $(,)?) => {{
        // Has the compiler check that the arguments are the text's gaps.
        const _: fn() -> String = || format_args!($english $(, $gap = "")*).to_string();
        $crate::Language::fill($language, $english, &[$((stringify!($gap), &$gap)),*])
    }};
}
