//! Every error that the code writes is in the catalogue, and everything there is told in each language.

use std::collections::BTreeSet;
use std::path::Path;

use proptest::prelude::*;
use studio_domain::Language::{Chinese, English};
use studio_domain::problem::{Problem, in_plain_words, kinds};

const CRATES: [&str; 8] =
    ["domain", "store", "projections", "runtime", "api", "adapters/agents", "adapters/host", "adapters/messaging"];
/// A text that follows one of these is an error's.
const OPENINGS: [&str; 12] = [
    "Refusal::Invalid(",
    "Refusal::Forbidden(",
    "Refusal::NotFound(",
    "Refusal::Conflict(",
    "Error::Unavailable(",
    "Error::Overloaded(",
    "Error::Forbidden(",
    "invalid(",
    "conflict(",
    "Failure::new(",
    "io::Error::new(",
    "io::Error::other(",
];

fn read_all(folder: &Path, sources: &mut Vec<String>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            read_all(&path, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let source = std::fs::read_to_string(path).unwrap();
            let lines = source.split("#[cfg(test)]").next().unwrap().lines().map(str::trim);
            sources.push(lines.map(|line| line.strip_suffix('\\').unwrap_or(line)).collect());
        }
    }
}

/// Each file on one line.
fn sources() -> Vec<String> {
    let mut sources = Vec::new();
    for name in CRATES {
        read_all(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src"), &mut sources);
    }
    sources
}

/// The text that these arguments begin with, after a cause or a kind if there is one.
fn first_text(arguments: &str) -> Option<&str> {
    let (before, text) = arguments.split_once('"')?;
    let before = before.trim_end_matches("format!(").trim_end_matches('&').trim_end();
    let is_first =
        before.is_empty() || (before.ends_with(',') && before.contains("::") && !before.contains([' ', '(', ')']));
    is_first.then(|| text.split('"').next())?
}

fn gaps(text: &str) -> BTreeSet<&str> {
    text.split('{').skip(1).filter_map(|gap| gap.split('}').next()).collect()
}

fn filled(text: &str, value: &str) -> String {
    text.split('}')
        .map(|part| part.split_once('{').map_or(part.to_owned(), |(fixed, _)| format!("{fixed}{value}")))
        .collect()
}

#[test]
fn every_error_that_is_written_has_a_code() {
    let (mut seen, mut unknown) = (0, BTreeSet::new());
    for source in sources() {
        let texts = OPENINGS.iter().flat_map(|opening| source.split(opening).skip(1)).filter_map(first_text);
        // One that is mostly gaps only joins others.
        for text in texts.filter(|text| filled(text, "").split_whitespace().count() > 2) {
            seen += 1;
            if Problem::recognise(&filled(text, "x")).is_none() {
                unknown.insert(text.to_owned());
            }
        }
    }
    assert!(seen > 200, "only {seen} errors were found in the code");
    assert!(unknown.is_empty(), "Add these to domain/src/problem/catalogue: {unknown:#?}");
}

#[test]
fn every_code_has_plain_words_in_each_language() {
    let mut codes = BTreeSet::new();
    for (code, kind) in kinds() {
        assert!(codes.insert(code), "{code} is there twice");
        let (english, chinese) = (kind.template(English), kind.template(Chinese));
        assert!(!chinese.is_ascii() || code == "named_session", "{code} has no Chinese");
        let is_api_name = |word: &str| {
            word != "kB"
                && word.starts_with(char::is_lowercase)
                && word.contains(char::is_uppercase)
                && word.chars().all(char::is_alphabetic)
        };
        assert!(!english.split(' ').any(is_api_name) && !english.contains("os error"), "{code}: {english}");
        for written in &kind.written {
            assert!(gaps(english).union(&gaps(chinese)).all(|gap| gaps(written).contains(gap)), "{code}: {written}");
            assert_eq!(Problem::recognise(&filled(written, "x")).map(|found| found.code), Some(code), "{written}");
        }
    }
}

#[test]
fn an_error_is_told_without_the_apis_names_or_the_systems_numbers() {
    for (written, english, chinese) in [
        ("currentPassword is wrong", "The current password is wrong.", "当前密码错误。"),
        (
            "systemPrompt has 9 characters; the limit is 5",
            "System prompt has 9 characters, and the limit is 5.",
            "系统提示词有 9 个字符，上限为 5 个。",
        ),
        (
            "notes/a.md: Not a directory (os error 20)",
            "notes/a.md: Part of that path is a file, not a folder.",
            "notes/a.md：该路径中有一段是文件，而不是文件夹。",
        ),
        (
            "The job could not start: the crew is paused.",
            "The job could not start: The crew is paused.",
            "任务无法开始：团队已暂停。",
        ),
        (
            "stepId: there is no such step",
            "There is no such step; it may have been deleted.",
            "该步骤不存在，可能已被删除。",
        ),
        ("The provider's own {words}", "The provider's own {words}", "The provider's own {words}"),
    ] {
        assert_eq!([in_plain_words(written, English), in_plain_words(written, Chinese)], [english, chinese]);
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_persons_text_in_an_error_stays_as_it_is(name in "[a-c{}记: ]{0,12}x") {
        let told = in_plain_words(&format!("name: there is a channel called {name} already"), Chinese);
        prop_assert_eq!(told, format!("名称：已有名为 {name} 的渠道。"));
    }
}
