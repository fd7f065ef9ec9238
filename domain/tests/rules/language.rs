use std::collections::{BTreeMap, BTreeSet};

use regex_lite::Regex;
use studio_domain::problem::{TERMS, kinds, translate};
use studio_domain::{Language, localized};

use crate::problem::{gaps, sources};

/// The English of every `localized!` in the workspace.
fn texts_in_the_code() -> BTreeSet<String> {
    let call = Regex::new(r#"(?s)localized!\(\s*[^,"]+,\s*("(?:[^"\\]|\\.)*")"#).unwrap();
    let mut texts = BTreeSet::new();
    for source in sources() {
        for found in call.captures_iter(&source) {
            texts.insert(serde_json::from_str(&found[1]).unwrap());
        }
    }
    texts
}

#[test]
fn each_language_has_every_text_and_no_other() {
    let texts = texts_in_the_code();
    assert!(texts.len() > 500);
    let codes = kinds().map(|kind| kind.code.to_owned()).collect();
    let terms = TERMS.iter().map(|(name, _)| (*name).to_owned()).collect();
    for language in Language::TRANSLATED {
        let file = language.translations().unwrap_or_else(|| panic!("the file of {language:?} cannot be read"));
        let check = |wanted: &BTreeSet<String>, found: &BTreeMap<String, String>| {
            let found = found.keys().cloned().collect();
            let different: Vec<_> = wanted.symmetric_difference(&found).collect();
            assert!(different.is_empty(), "{language:?} lacks these, or has them for nothing: {different:#?}");
        };
        check(&texts, &file.texts);
        check(&codes, &file.errors);
        check(&terms, &file.terms);
        for (english, translated) in &file.texts {
            assert_eq!(gaps(english), gaps(translated), "{language:?}: {english}");
        }
    }
}

#[test]
fn a_value_with_braces_is_not_read_as_a_gap() {
    let (who, phrase) = ("{phrase}", "{who}");
    assert_eq!(localized!(Language::German, "{who} {phrase}", who, phrase), "{phrase}: {who}");
}

#[test]
fn an_error_has_its_languages_punctuation() {
    let told = |language| translate("notes/a.md: Not a directory (os error 20)", language);
    assert!(told(Language::Japanese).starts_with("notes/a.md：") && told(Language::Japanese).ends_with('。'));
    assert!(told(Language::French).starts_with("notes/a.md\u{a0}: ") && told(Language::French).ends_with('.'));
}
