//! What an unquoted scalar means. Parsers disagree on that, so each ambiguous scalar is rewritten before parsing.

use std::sync::LazyLock;

use granit_parser::{Event, Parser, ScalarStyle};
use regex_lite::Regex;
use serde_json::Value;

use super::render;

const WORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

/// A float of YAML 1.1 has a dot, and a sign in its exponent.
static FLOAT: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^([-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?$").ok());

fn integer(written: &str) -> Option<i64> {
    let unsigned = written.strip_prefix(['-', '+']).unwrap_or(written);
    let in_radix = |digits: &str, radix| {
        let digits = digits.replace('_', "");
        i64::from_str_radix(&digits, radix).ok().filter(|_| !digits.starts_with(['-', '+']))
    };
    let value = match unsigned.as_bytes() {
        [b'0', b'x', ..] => in_radix(&unsigned[2..], 16)?,
        [b'0', b'b', ..] => in_radix(&unsigned[2..], 2)?,
        [b'0', ..] => in_radix(unsigned, 8)?,
        // Base 60: `1:30` is 90.
        [b'1'..=b'9', ..] => {
            let mut parts = unsigned.split(':');
            let first = in_radix(parts.next()?, 10)?;
            parts.try_fold(first, |sum, part| {
                let sixtieths = in_radix(part, 10).filter(|value| *value < 60 && part.len() <= 2)?;
                sum.checked_mul(60)?.checked_add(sixtieths)
            })?
        }
        _ => return None,
    };
    Some(if written.starts_with('-') { -value } else { value })
}

/// The value that PyYAML would read, except that a date stays a string.
pub(super) fn for_hermes(written: &str) -> Value {
    let float = || {
        let is_float = FLOAT.as_ref().is_some_and(|float| float.is_match(written));
        written.replace('_', "").parse::<f64>().ok().filter(|value| is_float && value.is_finite())
    };
    match written {
        "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => true.into(),
        "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => false.into(),
        _ => integer(written).map(Value::from).or_else(|| float().map(Value::from)).unwrap_or_else(|| as_text(written)),
    }
}

pub(super) fn as_text(written: &str) -> Value {
    if matches!(written, "null" | "Null" | "NULL") { Value::Null } else { written.into() }
}

fn is_ambiguous(written: &str) -> bool {
    written.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first))
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(written))
}

/// Rewrites each ambiguous scalar as the value that `meaning` gives it. Line numbers and keys do not change.
pub(super) fn disambiguate(text: &str, meaning: fn(&str) -> Value) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
        let (Event::Scalar { value, style: ScalarStyle::Plain { .. }, tag: None, .. }, Some(span)) =
            (event, span.byte_range())
        else {
            continue;
        };
        let end = span.start + value.len();
        if span.start >= copied
            && is_ambiguous(&value)
            && text.get(span.start..end) == Some(&*value)
            && !text[end..].trim_start_matches(' ').starts_with(':')
        {
            result += &text[copied..span.start];
            result += &render::inline(&meaning(&value));
            copied = end;
        }
    }
    result + &text[copied..]
}
