//! `.env` files, read the way Hermes reads them: a line that makes no sense is passed over, the
//! last value wins, and a `$` in a key is just a dollar sign.

use std::collections::HashMap;

/// Names come back in upper case.
pub(crate) fn parse(text: &str) -> HashMap<String, String> {
    text.lines().filter_map(assignment).map(|(name, value)| (name.to_ascii_uppercase(), value)).collect()
}

pub(crate) fn spells(text: &str, name: &str) -> bool {
    text.lines().filter_map(assignment).any(|(written, _)| written == name)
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
        () => Ok(()),
    }
}

/// The text with one line for this variable, or none if the value is empty. Other lines stay as they are.
pub(crate) fn with(text: &str, name: &str, value: &str) -> String {
    let is_bare = value.chars().all(|c| c.is_ascii_alphanumeric() || "_-+=/.,:@".contains(c));
    let written =
        if is_bare { value.to_owned() } else { format!("'{}'", value.replace('\\', "\\\\").replace('\'', "\\'")) };
    let mut line = (!value.is_empty()).then(|| format!("{name}={written}\n"));
    let mut result = String::new();
    for old in text.split_inclusive('\n') {
        if !assignment(old).is_some_and(|(known, _)| known.eq_ignore_ascii_case(name)) {
            result += old;
        } else if let Some(line) = line.take() {
            result.extend([if old.trim_start().starts_with("export ") { "export " } else { "" }, &line]);
        }
    }
    let gap = if result.is_empty() || result.ends_with('\n') { "" } else { "\n" };
    result + &line.map_or(String::new(), |line| format!("{gap}{line}"))
}

fn assignment(line: &str) -> Option<(String, String)> {
    let (name, value) = line.split_once('=')?;
    let name = match name.split_whitespace().collect::<Vec<_>>()[..] {
        [name] | ["export", name] if !name.starts_with('#') => name,
        _ => return None,
    };
    let value = match value.trim_start().chars().next() {
        Some(quote @ ('"' | '\'')) => quoted(&value.trim_start()[1..], quote)?,
        _ => unquoted(value),
    };
    Some((name.to_owned(), value))
}

fn quoted(rest: &str, quote: char) -> Option<String> {
    let (mut value, mut chars) = (String::new(), rest.chars().peekable());
    loop {
        match chars.next()? {
            '\\' => value.push(chars.next_if(|next| *next == quote || *next == '\\').unwrap_or('\\')),
            end if end == quote => return Some(value),
            other => value.push(other),
        }
    }
}

fn unquoted(value: &str) -> String {
    let comment = value.match_indices('#').find(|(at, _)| value[..*at].ends_with(char::is_whitespace));
    value[..comment.map_or(value.len(), |(at, _)| at)].trim().to_owned()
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
            "  key = a#b$c   # the key",
            "KEY=\"a#b$c\" # the key",
            "KEY='a#b$c'",
            "KEY=old\nnot a setting\nKEY=a#b$c\n# KEY=newer\n#KEY=newest",
        ] {
            assert_eq!(parse(line).get("KEY").map(String::as_str), Some("a#b$c"), "{line}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_value_that_is_set_is_read_back_and_no_other_changes(value in "\\PC+") {
            let text = with("# mine\nexport KEY='old' # why\nOTHER = \"x\"\nkey=older", "KEY", &value);
            prop_assert_eq!(&parse(&text)["KEY"], &value);
            prop_assert_eq!(with(&text, "KEY", ""), "# mine\nOTHER = \"x\"\n");
        }

        #[test]
        fn any_quoted_value_survives_any_neighbours(value in "\\PC*", before in "\\PC*") {
            let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
            prop_assert_eq!(&parse(&format!("{before}\nKEY=\"{escaped}\"\n"))["KEY"], &value);
        }
    }
}
