//! Every error in the catalogue has a message in each language, and is still recognised when it arrives as text.

use std::collections::BTreeSet;
use std::path::Path;

use proptest::prelude::*;
use studio_domain::Language::{self, Chinese, English};
use studio_domain::problem::{self, Problem, kinds, translate};

const CRATES: [&str; 9] = [
    "plugin",
    "domain",
    "store",
    "projections",
    "runtime",
    "api",
    "adapters/agents",
    "adapters/host",
    "adapters/messaging",
];
/// These constructors accept a plain text as well as a problem, so the compiler cannot check them.
const IO_ERROR_CONSTRUCTORS: [&str; 2] = ["io::Error::new(", "io::Error::other("];

fn read_all(folder: &Path, sources: &mut Vec<String>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.ends_with("problem/catalogue") {
            continue;
        }
        if path.is_dir() {
            read_all(&path, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs" || extension == "py") {
            let source = std::fs::read_to_string(path).unwrap();
            let lines = source.split("#[cfg(test)]").next().unwrap().lines().map(str::trim);
            sources.push(lines.map(|line| line.strip_suffix('\\').unwrap_or(line)).collect());
        }
    }
}

/// Each file on one line.
pub fn sources() -> Vec<String> {
    let mut sources = Vec::new();
    for name in CRATES {
        read_all(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src"), &mut sources);
    }
    sources
}

/// The text that these arguments begin with, after a kind if there is one.
fn first_text(arguments: &str) -> Option<&str> {
    let (before, text) = arguments.split_once('"')?;
    let before = before.trim_end_matches("format!(").trim_end_matches('&').trim_end();
    let is_first =
        before.is_empty() || (before.ends_with(',') && before.contains("::") && !before.contains([' ', '(', ')']));
    is_first.then(|| text.split('"').next())?
}

pub fn gaps(text: &str) -> BTreeSet<&str> {
    text.split('{').skip(1).filter_map(|gap| gap.split('}').next()).collect()
}

fn filled(text: &str, value: &str) -> String {
    text.split('}')
        .map(|part| part.split_once('{').map_or(part.to_owned(), |(fixed, _)| format!("{fixed}{value}")))
        .collect()
}

#[test]
fn an_io_error_carries_a_problem_and_not_words() {
    for source in sources() {
        for text in IO_ERROR_CONSTRUCTORS
            .iter()
            .flat_map(|constructor| source.split(constructor).skip(1))
            .filter_map(first_text)
        {
            // A text that is all gaps only joins other errors.
            assert!(!filled(text, "").contains(char::is_alphabetic), "Add to domain/src/problem/catalogue: {text}");
        }
    }
}

#[test]
fn a_text_without_a_constructor_is_still_written_that_way() {
    let sources = sources();
    for text in kinds().flat_map(|kind| kind.recognised_only).filter(|text| !text.contains("(os error")) {
        let fixed_parts = text.split(['{', '}']).step_by(2).map(|fixed| fixed.trim_matches([' ', ':']));
        let longest = fixed_parts.max_by_key(|fixed| fixed.len()).unwrap();
        assert!(sources.iter().any(|source| source.contains(longest)), "nothing writes “{text}” any more");
    }
}

#[test]
fn a_problem_is_the_same_when_read_back_from_its_text() {
    for made in [
        problem::id_taken("local"),
        problem::channel_name_taken("ops").about("name"),
        problem::job_could_not_start(problem::crew_paused()),
        problem::not_sent(problem::removed_key_in_agent()),
    ] {
        assert_eq!(Problem::from_text(made.to_string()), made);
    }
}

#[test]
fn a_value_cannot_change_the_code() {
    let made = problem::no_such_profile("that is in this upload twice");
    assert_eq!(made.code(), Some("no_such_profile"));
    assert_eq!(made.message(Chinese), "配置档 that is in this upload twice 不存在。");
}

#[test]
fn every_code_has_plain_words_in_each_language() {
    let mut codes = BTreeSet::new();
    for kind in kinds() {
        let code = kind.code;
        assert!(codes.insert(code), "{code} is there twice");
        let english = kind.template(English);
        let is_api_name = |word: &str| {
            word != "kB"
                && word.starts_with(char::is_lowercase)
                && word.contains(char::is_uppercase)
                && word.chars().all(char::is_alphabetic)
        };
        assert!(!english.split(' ').any(is_api_name) && !english.contains("os error"), "{code}: {english}");
        for written in kind.api_texts() {
            for language in Language::TRANSLATED.into_iter().chain([English]) {
                assert!(gaps(kind.template(language)).is_subset(&gaps(written)), "{code} in {language:?}: {written}");
            }
            assert_eq!(Problem::from_text(filled(written, "x")).code(), Some(code), "{written}");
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
        (
            "the minute is “61”; it takes 0 to 59, with * , / and ranges that rise",
            "The minute is “61”; it takes 0 to 59, with * , / and ranges that rise.",
            "分钟字段为“61”；其取值范围是 0 到 59，可使用 * , / 和递增的区间。",
        ),
        ("The provider's own {words}", "The provider's own {words}", "The provider's own {words}"),
    ] {
        assert_eq!([translate(written, English), translate(written, Chinese)], [english, chinese]);
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_persons_text_in_an_error_stays_as_it_is(name in "[a-c{}记: ]{0,12}x") {
        let message = translate(&format!("name: there is a channel called {name} already"), Chinese);
        prop_assert_eq!(message, format!("名称：已有名为 {name} 的渠道。"));
    }
}
