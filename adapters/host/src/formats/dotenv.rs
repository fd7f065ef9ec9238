//! `.env` files, read the way python-dotenv reads them for Hermes: a malformed statement is skipped, the last value
//! wins, and `${NAME}` is replaced by a variable even inside quotes.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use studio_domain::{Problem, problem};

use crate::system::child;

const MAX_VALUE_BYTES: usize = 64 << 10;

static STATEMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let name = r"^[^\S\n]*(?P<export>export[^\S\n]+)?(?:'(?P<quoted_name>[^']+)'|(?P<name>[^'=#\s][^=#\s]*))";
    let value = r#"'(?P<single>(?:\\'|[^'])*)'|"(?P<double>(?:\\"|[^"])*)"|(?P<bare>[^\n]*)"#;
    Regex::new(&format!(r"{name}(?:[^\S\n]*=[^\S\n]*(?:{value}))?(?P<rest>[^\n]*)\n?")).ok()
});
static REFERENCE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\$\{([^}:]*)(?::-([^}]*))?\}").ok());

struct Statement<'a> {
    /// The statement's whole lines, in bytes.
    span: Range<usize>,
    name: &'a str,
    value: String,
    is_exported: bool,
}

fn unescaped(quoted: &str, escapes: &[(char, char)]) -> String {
    // Hermes trims each line of the file first.
    let lines = quoted.split('\n').count();
    let trim = |(number, line): (usize, &'_ str)| {
        let line = if number > 0 { line.trim_start() } else { line };
        (if number + 1 < lines { line.trim_end() } else { line }).to_owned()
    };
    let trimmed = quoted.split('\n').enumerate().map(trim).collect::<Vec<_>>().join("\n");
    let mut value = String::new();
    let mut chars = trimmed.chars().peekable();
    while let Some(next) = chars.next() {
        match escapes.iter().find(|(written, _)| next == '\\' && chars.peek() == Some(written)) {
            Some((_, unescaped_char)) => {
                chars.next();
                value.push(*unescaped_char);
            }
            None => value.push(next),
        }
    }
    value
}

fn value_of(found: &Captures) -> Option<String> {
    #[rustfmt::skip]
    const ESCAPES: [(char, char); 10] = [
        ('\\', '\\'), ('\'', '\''), ('"', '"'), ('a', '\x07'), ('b', '\x08'),
        ('f', '\x0c'), ('n', '\n'), ('r', '\r'), ('t', '\t'), ('v', '\x0b'),
    ];
    let rest = found["rest"].trim_start();
    match (found.name("single"), found.name("double")) {
        _ if !rest.is_empty() && !rest.starts_with('#') => None,
        (Some(single), _) => Some(unescaped(single.as_str(), &ESCAPES[..2])),
        (_, Some(double)) => Some(unescaped(double.as_str(), &ESCAPES)),
        _ => found
            .name("bare")
            .map(|bare| bare.as_str())
            .filter(|bare| !bare.starts_with(['\'', '"']))
            .map(without_comment),
    }
}

fn without_comment(value: &str) -> String {
    let comment = value.match_indices('#').find(|(at, _)| value[..*at].ends_with(char::is_whitespace));
    value[..comment.map_or(value.len(), |(at, _)| at)].trim_end().to_owned()
}

fn statements(text: &str) -> Vec<Statement<'_>> {
    let mut all = Vec::new();
    let mut start = 0;
    while let Some(line) = text[start..].split_inclusive('\n').next() {
        let found = STATEMENT.as_ref().and_then(|statement| statement.captures(&text[start..]));
        let end = start + found.as_ref().map_or(line.len(), |found| found[0].len());
        if let Some(found) = found
            && let Some(name) = found.name("name").or(found.name("quoted_name"))
            && let Some(value) = value_of(&found)
        {
            all.push(Statement {
                span: start..end,
                name: name.as_str(),
                value,
                is_exported: found.name("export").is_some(),
            });
        }
        start = end;
    }
    all
}

pub(crate) fn parse(text: &str) -> HashMap<String, String> {
    let mut variables = HashMap::<String, String>::new();
    for Statement { name, mut value, .. } in statements(text) {
        if let Some(reference) = REFERENCE.as_ref() {
            let fill = |found: &Captures| {
                let set = variables.get(&found[1]).cloned().or_else(|| child::variable(&found[1]));
                set.or_else(|| Some(found.get(2)?.as_str().to_owned())).unwrap_or_default()
            };
            value = reference.replace_all(&value, fill).into_owned();
        }
        // References to references could double a value's size with each line.
        value.truncate(value.floor_char_boundary(MAX_VALUE_BYTES));
        variables.insert(name.to_owned(), value);
    }
    // Hermes drops the characters from a credential that an HTTP header could not carry.
    let is_credential = |name: &str| ["_KEY", "_TOKEN", "_SECRET"].iter().any(|ending| name.ends_with(ending));
    for (_, value) in variables.iter_mut().filter(|(name, _)| is_credential(name)) {
        value.retain(|c| c.is_ascii());
    }
    variables
}

/// Whether the value is read back unchanged without quotes.
fn can_be_bare(value: &str) -> bool {
    !value.starts_with(['\'', '"']) && !value.starts_with(char::is_whitespace) && without_comment(value) == value
}

pub(crate) fn check(name: &str, value: &str) -> Result<(), Problem> {
    let is_name = name.len() <= 200
        && name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_name {
        return Err(problem::bad_variable_name(format!("{name:.200}")).about("env"));
    }
    if value.len() > 10_000 || value.contains(char::is_control) {
        return Err(problem::bad_variable(name).about("env"));
    }
    if value.ends_with('\\') && !can_be_bare(value) {
        return Err(problem::variable_backslash(name).about("env"));
    }
    Ok(())
}

/// Refuses a value with a `${WORD}` that is not set. No quoting stops Hermes from taking that for a variable, and it
/// reads an unset one as empty.
pub(crate) fn check_references(name: &str, value: &str, is_set: impl Fn(&str) -> bool) -> Result<(), Problem> {
    let is_unset =
        |found: &Captures| found.get(2).is_none() && !is_set(&found[1]) && child::variable(&found[1]).is_none();
    if REFERENCE.iter().any(|reference| reference.captures_iter(value).any(|found| is_unset(&found))) {
        return Err(problem::variable_reference(name).about("env"));
    }
    Ok(())
}

/// The text with exactly one line for this variable, or with none if the value is empty. Other lines stay as they are.
pub(crate) fn with_variable(text: &str, name: &str, value: &str) -> String {
    let is_plain = value.chars().all(|c| c.is_ascii_alphanumeric() || "_-+=/.,:@".contains(c));
    // Hermes reads a profile's file without undoing escapes, so they are avoided where they can be.
    let is_bare = is_plain || (value.contains(['\\', '\'']) && can_be_bare(value));
    let written =
        if is_bare { value.to_owned() } else { format!("'{}'", value.replace('\\', "\\\\").replace('\'', "\\'")) };
    let mut line = (!value.is_empty()).then(|| format!("{name}={written}\n"));
    let mut result = String::new();
    let mut copied = 0;
    for old in statements(text).into_iter().filter(|statement| statement.name == name) {
        result += &text[copied..old.span.start];
        if let Some(line) = line.take() {
            result.extend([if old.is_exported { "export " } else { "" }, &line]);
        }
        copied = old.span.end;
    }
    result += &text[copied..];
    let gap = if result.is_empty() || result.ends_with('\n') { "" } else { "\n" };
    result + &line.map_or(String::new(), |line| format!("{gap}{line}"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn the_usual_spellings_give_the_same_value() {
        for line in [
            "KEY=a#b$c",
            "export KEY=a#b$c",
            "  KEY = a#b$c   # the key",
            "KEY=\"a#b$c\" # the key",
            "KEY='a#b$c'",
            "KEY=old\nnot a setting\nKEY=a#b$c\n# KEY=newer\n#KEY=newest",
        ] {
            assert_eq!(parse(line).get("KEY").map(String::as_str), Some("a#b$c"), "{line}");
        }
    }

    #[test]
    fn a_value_that_hermes_would_lose_a_part_of_is_refused() {
        let check = |value| check_references("KEY", value, |name| name == "OTHER").is_ok();
        assert_eq!(["pa${ss}word", "${OTHER}/x", "${ss:-x}", "pa$$word"].map(check), [false, true, true, true]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_value_that_is_set_is_read_back_and_no_other_changes(value in "\\PC+") {
            prop_assume!(check("KEY", &value).is_ok() && !value.contains("${"));
            let text = with_variable("# mine\nexport KEY='old' # why\nOTHER = \"x\"\nKEY=older", "KEY", &value);
            prop_assert_eq!(&parse(&text)["KEY"], &value);
            prop_assert_eq!(with_variable(&text, "KEY", ""), "# mine\nOTHER = \"x\"\n");
        }

        #[test]
        fn any_quoted_value_survives_any_neighbours(value in "\\PC*", before in "[^'\"\\pC]*") {
            prop_assume!(!value.ends_with('\\') && !value.contains("${"));
            let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
            prop_assert_eq!(&parse(&format!("{before}\nKEY=\"{escaped}\"\n"))["KEY"], &value);
        }
    }
}
