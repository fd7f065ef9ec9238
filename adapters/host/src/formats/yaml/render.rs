//! Rendering values as YAML that means the same in version 1.1, which Hermes reads, and in 1.2.

use serde_json::Value;

const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

pub(crate) fn string(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic() || "/_".contains(first))
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "/_-.".contains(c))
        && !text.starts_with('_')
        && !KEYWORDS.contains(&text.to_ascii_lowercase().as_str());
    if is_plain {
        return text.to_owned();
    }
    // YAML forbids or folds some characters that JSON leaves as they are.
    let is_unsafe =
        |c: char| matches!(c, '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let escaped = |c: char| if is_unsafe(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    Value::from(text).to_string().chars().map(escaped).collect()
}

pub(crate) fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let entries: Vec<_> =
                fields.iter().map(|(name, value)| format!("{}: {}", string(name), inline(value))).collect();
            format!("{{{}}}", entries.join(", "))
        }
        // YAML 1.1 reads `1e-7` as a string.
        Value::Number(number) if let Some(real) = number.as_f64().filter(|_| number.to_string().contains('e')) => {
            format!("{real}") + if real.fract() == 0.0 { ".0" } else { "" }
        }
        other => other.to_string(),
    }
}

/// What follows the colon of a key that is indented by `indent` spaces.
pub(crate) fn block(value: &Value, indent: usize) -> String {
    let pad = " ".repeat(indent + 2);
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            fields.iter().map(|(name, value)| format!("\n{pad}{}:{}", string(name), block(value, indent + 2))).collect()
        }
        Value::Array(items) if !items.is_empty() => {
            let written = |item: &Value| if item.is_object() { block(item, indent + 2) } else { inline(item) };
            items.iter().map(|item| format!("\n{pad}- {}", written(item).trim_start())).collect()
        }
        other => format!(" {}", inline(other)),
    }
}
