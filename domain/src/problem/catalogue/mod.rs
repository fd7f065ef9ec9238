//! Every kind of error, in a file for each feature.
//!
//! A text has gaps in braces. `{field}` and `{term}` are translated through `terms.rs`. `{why}`, `{more}` and
//! `{subject}` are nested errors. `{n}`, `{limit}` and `{id}` are one word each. Any other gap holds free text.

mod access;
mod approvals;
mod backends;
mod board;
mod bots;
mod chat;
mod connect;
mod gate;
mod hermes;
mod history;
mod inbox;
mod input;
mod jobs;
mod projects;
mod replay;
mod spending;
mod storage;
mod system;
mod teams;
mod triggers;
mod workspace;

pub use self::{
    access::*, approvals::*, backends::*, board::*, bots::*, chat::*, connect::*, gate::*, hermes::*, history::*,
    inbox::*, input::*, jobs::*, projects::*, replay::*, spending::*, storage::*, system::*, teams::*, triggers::*,
    workspace::*,
};
use crate::Language;

#[derive(Debug, PartialEq, Eq)]
pub struct ProblemKind {
    pub code: &'static str,
    /// The API texts that have a constructor.
    constructed: &'static [&'static str],
    /// The API texts that have no constructor, and are only recognised.
    pub recognised_only: &'static [&'static str],
    /// The English to show, if the first API text is not plain enough.
    en: Option<&'static str>,
}

impl ProblemKind {
    /// The API texts, without their full stops.
    pub fn api_texts(&self) -> impl Iterator<Item = &'static str> {
        self.constructed.iter().chain(self.recognised_only).map(|text| text.trim_end_matches('.'))
    }

    pub fn template(&self, language: Language) -> &'static str {
        let translated = language.translations().and_then(|translations| translations.errors.get(self.code));
        translated.map(String::as_str).or(self.en).or(self.api_texts().next()).unwrap_or_default()
    }
}

pub fn kinds() -> impl Iterator<Item = &'static ProblemKind> {
    let features = [
        access::KINDS,
        approvals::KINDS,
        backends::KINDS,
        board::KINDS,
        bots::KINDS,
        chat::KINDS,
        connect::KINDS,
        gate::KINDS,
        hermes::KINDS,
        history::KINDS,
        inbox::KINDS,
        input::KINDS,
        jobs::KINDS,
        projects::KINDS,
        replay::KINDS,
        spending::KINDS,
        storage::KINDS,
        system::KINDS,
        teams::KINDS,
        triggers::KINDS,
        workspace::KINDS,
    ];
    features.into_iter().flatten().copied()
}

/// Declares codes, and a constructor for each of their API texts. An entry has one of three forms:
///
/// ```text
/// id_taken(id) => "the id {id} is taken";
/// over_limit {
///     over_limit(field, limit) => "{field} is over {limit} characters",
///     longer_than(field, limit) => "{field} is longer than {limit} characters",
/// }
///     en: "plainer English, which is optional";
/// no_such_file
///     text: "words that arrive as text, and so have no constructor";
/// ```
macro_rules! problems {
    (@constructor $code:ident $name:ident($($gap:ident),*) $text:literal) => {
        #[doc = concat!("`` ", $text, " ``")]
        pub fn $name($($gap: impl std::fmt::Display),*) -> crate::Problem {
            // Has the compiler check that the arguments are the text's gaps.
            const _: fn() -> String = || format_args!($text $(, $gap = "")*).to_string();
            crate::Problem::new(&kind::$code, $text, &[$((stringify!($gap), &$gap)),*])
        }
    };
    ($(
        $code:ident
        $(($($gap:ident),*) => $text:literal $(,)?)?
        $({ $($name:ident($($named_gap:ident),*) => $named_text:literal,)+ })?
        $(text: $recognised:literal $(,)?)*
        $(en: $en:literal)?;
    )*) => {
        #[expect(non_upper_case_globals, reason = "each is named after its code")]
        mod kind {
            $(pub(super) static $code: crate::problem::ProblemKind = crate::problem::ProblemKind {
                code: stringify!($code),
                constructed: &[$($text,)? $($($named_text,)+)?],
                recognised_only: &[$($recognised),*],
                en: [$($en)?].first().copied(),
            };)*
        }

        pub(super) static KINDS: &[&crate::problem::ProblemKind] = &[$(&kind::$code),*];

        $(
            $(problems!(@constructor $code $code($($gap),*) $text);)?
            $($(problems!(@constructor $code $name($($named_gap),*) $named_text);)+)?
        )*
    };
}
use problems;
