//! `.env` files, read the way Hermes reads them: a line that makes no sense is passed over, the
//! last value wins, and a `$` in a key is just a dollar sign.

use std::collections::HashMap;

/// Names come back in upper case.
pub(crate) fn parse(text: &str) -> HashMap<String, String> {
    text.lines().filter_map(assignment).collect()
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
    Some((name.to_ascii_uppercase(), value))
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
        fn any_quoted_value_survives_any_neighbours(value in "\\PC*", before in "\\PC*") {
            let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
            prop_assert_eq!(&parse(&format!("{before}\nKEY=\"{escaped}\"\n"))["KEY"], &value);
        }
    }
}
