//! `.env` files, read as python-dotenv reads them for Hermes: a statement that makes no sense is passed over, the
//! last value wins, and `${NAME}` stands for a variable, inside any quotes.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

const MAX_READ: usize = 64 << 10;

static STATEMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let name = r"^[^\S\n]*(?P<export>export[^\S\n]+)?(?:'(?P<quoted_name>[^']+)'|(?P<name>[^'=#\s][^=#\s]*))";
    let value = r#"'(?P<single>(?:\\'|[^'])*)'|"(?P<double>(?:\\"|[^"])*)"|(?P<bare>[^\n]*)"#;
    Regex::new(&format!(r"{name}(?:[^\S\n]*=[^\S\n]*(?:{value}))?(?P<rest>[^\n]*)\n?")).ok()
});
static REFERENCE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\$\{([^}:]*)(?::-([^}]*))?\}").ok());

struct Statement<'a> {
    /// Its whole lines.
    span: Range<usize>,
    name: &'a str,
    value: String,
    is_exported: bool,
}

fn unescaped(quoted: &str, escapes: &[(char, char)]) -> String {
    // Hermes trims each line of the file first.
    let (lines, mut value) = (quoted.split('\n').count(), String::new());
    let trim = |(number, line): (usize, &'_ str)| {
        let line = if number > 0 { line.trim_start() } else { line };
        (if number + 1 < lines { line.trim_end() } else { line }).to_owned()
    };
    let trimmed = quoted.split('\n').enumerate().map(trim).collect::<Vec<_>>().join("\n");
    let mut chars = trimmed.chars().peekable();
    while let Some(next) = chars.next() {
        match escapes.iter().find(|(written, _)| next == '\\' && chars.peek() == Some(written)) {
            Some((_, meant)) => {
                chars.next();
                value.push(*meant);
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
    let (mut all, mut start) = (Vec::new(), 0);
    while let Some(line) = text[start..].split_inclusive('\n').next() {
        let found = STATEMENT.as_ref().and_then(|statement| statement.captures(&text[start..]));
        let end = start + found.as_ref().map_or(line.len(), |found| found[0].len());
        all.extend(found.and_then(|found| {
            Some(Statement {
                span: start..end,
                name: found.name("name").or(found.name("quoted_name"))?.as_str(),
                value: value_of(&found)?,
                is_exported: found.name("export").is_some(),
            })
        }));
        start = end;
    }
    all
}

pub(crate) fn parse(text: &str) -> HashMap<String, String> {
    let mut variables = HashMap::<String, String>::new();
    for Statement { name, mut value, .. } in statements(text) {
        if let Some(reference) = REFERENCE.as_ref() {
            let fill = |found: &Captures| {
                let set = variables.get(&found[1]).cloned().or_else(|| crate::child::variable(&found[1]));
                set.or_else(|| Some(found.get(2)?.as_str().to_owned())).unwrap_or_default()
            };
            value = reference.replace_all(&value, fill).into_owned();
        }
        // References to references could double it with each line.
        value.truncate(value.floor_char_boundary(MAX_READ));
        variables.insert(name.to_owned(), value);
    }
    // Hermes drops from a credential what a header could not carry.
    let is_credential = |name: &str| ["_KEY", "_TOKEN", "_SECRET"].iter().any(|ending| name.ends_with(ending));
    variables.iter_mut().filter(|(name, _)| is_credential(name)).for_each(|(_, value)| value.retain(|c| c.is_ascii()));
    variables
}

/// Whether it is read back the same without quotes.
fn can_be_bare(value: &str) -> bool {
    !value.starts_with(['\'', '"']) && !value.starts_with(char::is_whitespace) && without_comment(value) == value
}

pub(crate) fn check(name: &str, value: &str) -> Result<(), String> {
    let is_name = name.len() <= 200
        && name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match () {
        () if !is_name => Err(format!("env: {name:.200} is not a variable's name")),
        () if value.len() > 10_000 || value.contains(char::is_control) => {
            Err(format!("env: {name} must be one line of up to 10,000 characters"))
        }
        () if value.ends_with('\\') && !can_be_bare(value) => {
            Err(format!("env: {name} needs quotes, and Hermes cannot read a backslash before the closing one"))
        }
        () => Ok(()),
    }
}

/// No quotes keep Hermes from taking `${WORD}` for a variable, and it reads one that is not set as nothing.
pub(crate) fn check_references(name: &str, value: &str, is_set: impl Fn(&str) -> bool) -> Result<(), String> {
    let is_lost =
        |found: &Captures| found.get(2).is_none() && !is_set(&found[1]) && crate::child::variable(&found[1]).is_none();
    if REFERENCE.iter().any(|reference| reference.captures_iter(value).any(|found| is_lost(&found))) {
        return Err(format!("env: Hermes would take a part of {name} for the name of a variable, and leave it out"));
    }
    Ok(())
}

/// The text with one line for this variable, or none if the value is empty. Other lines stay as they are.
pub(crate) fn with(text: &str, name: &str, value: &str) -> String {
    let is_plain = value.chars().all(|c| c.is_ascii_alphanumeric() || "_-+=/.,:@".contains(c));
    // Hermes reads a profile's file without undoing escapes, so they are avoided where they can be.
    let is_bare = is_plain || (value.contains(['\\', '\'']) && can_be_bare(value));
    let written =
        if is_bare { value.to_owned() } else { format!("'{}'", value.replace('\\', "\\\\").replace('\'', "\\'")) };
    let mut line = (!value.is_empty()).then(|| format!("{name}={written}\n"));
    let (mut result, mut copied) = (String::new(), 0);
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
            let text = with("# mine\nexport KEY='old' # why\nOTHER = \"x\"\nKEY=older", "KEY", &value);
            prop_assert_eq!(&parse(&text)["KEY"], &value);
            prop_assert_eq!(with(&text, "KEY", ""), "# mine\nOTHER = \"x\"\n");
        }

        #[test]
        fn any_quoted_value_survives_any_neighbours(value in "\\PC*", before in "[^'\"\\pC]*") {
            prop_assume!(!value.ends_with('\\') && !value.contains("${"));
            let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
            prop_assert_eq!(&parse(&format!("{before}\nKEY=\"{escaped}\"\n"))["KEY"], &value);
        }
    }
}
