//! Keeping the secrets in Hermes's config out of replies and out of the log.

use std::ops::Range;

use serde_json::Value;

use crate::yaml::{Node, Shape, outline};

const SECRET_WORDS: [&str; 10] =
    ["key", "apikey", "keys", "token", "secret", "password", "passwd", "authorization", "credentials", "cookie"];
const PLACEHOLDER: &str = "\"[secret]\"";

/// The first and last four characters, of a secret that is long enough to spare them.
pub fn mask(secret: &str) -> String {
    match secret.chars().collect::<Vec<_>>() {
        chars if chars.len() >= 16 => {
            format!("{}...{}", String::from_iter(&chars[..4]), String::from_iter(&chars[chars.len() - 4..]))
        }
        _ => "********".into(),
    }
}

fn names_a_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let last = name.rsplit(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
    SECRET_WORDS.iter().any(|word| last == *word || (word.len() > 4 && last.ends_with(word)))
        || last.ends_with("apikey")
}

/// `names` lead to the text. In a list, the item before it counts as its name, as in `--token`.
fn is_secret(names: &[String], text: &str) -> bool {
    let is_reference = text.split_whitespace().last().is_none_or(|word| word.starts_with("${") && word.ends_with('}'));
    let is_named = names.iter().rev().take(2).any(|name| names_a_secret(name))
        || names.iter().any(|name| name == "env" || name.ends_with("headers"));
    let has_login = url::Url::parse(text).is_ok_and(|url| url.password().is_some() || !url.username().is_empty());
    let assigns =
        || text.split(['?', '&', ' ']).any(|part| part.split_once('=').is_some_and(|(name, _)| names_a_secret(name)));
    let is_hook = names.last().is_some_and(|name| name.contains("webhook")) && text.contains("://");
    !is_reference && (is_named || has_login || is_hook || assigns() || text.to_ascii_lowercase().contains("bearer "))
}

fn flag(item: Option<&str>) -> String {
    item.filter(|item| item.starts_with('-') && !item.contains('=')).unwrap_or_default().to_owned()
}

fn each_secret(value: &mut Value, names: &mut Vec<String>, visit: &mut impl FnMut(&[String], &mut Value)) {
    let mut inside = |name: String, inner: &mut Value| {
        names.push(name);
        each_secret(inner, names, visit);
        names.pop();
    };
    match value {
        Value::Object(fields) => fields.iter_mut().for_each(|(name, inner)| inside(name.clone(), inner)),
        Value::Array(items) => {
            for index in 0..items.len() {
                let name = flag(index.checked_sub(1).and_then(|before| items[before].as_str()));
                inside(name, &mut items[index]);
            }
        }
        Value::String(text) if is_secret(names, text) => visit(names, value),
        Value::Number(_) if names.last().is_some_and(|name| names_a_secret(name)) => visit(names, value),
        _ => {}
    }
}

fn mask_of(secret: &Value) -> Value {
    secret.as_str().map_or_else(|| mask(&secret.to_string()), mask).into()
}

pub fn masked(mut config: Value) -> Value {
    each_secret(&mut config, &mut Vec::new(), &mut |_, secret| *secret = mask_of(secret));
    config
}

/// Puts back each secret whose mask has come back in `written`. A mask that stands for no one secret is an error.
pub(crate) fn unmasked(mut written: Value, current: &Value) -> Result<Value, String> {
    let mut known = Vec::new();
    each_secret(&mut current.clone(), &mut Vec::new(), &mut |names, secret| {
        known.push((names.to_vec(), mask_of(secret), secret.clone()))
    });
    fill(&mut written, &mut Vec::new(), &mut known).map(|()| written)
}

fn fill(
    value: &mut Value,
    names: &mut Vec<String>,
    known: &mut Vec<(Vec<String>, Value, Value)>,
) -> Result<(), String> {
    let children: Vec<(String, &mut Value)> = match value {
        Value::Object(fields) => fields.iter_mut().map(|(name, inner)| (name.clone(), inner)).collect(),
        Value::Array(items) => {
            let flags: Vec<_> = [None].into_iter().chain(items.iter().map(Value::as_str)).map(flag).collect();
            flags.into_iter().zip(items).collect()
        }
        _ if known.iter().any(|(_, mask, _)| mask == value) => {
            // Where it is not in its old place, what holds it has been renamed. It keeps its own name.
            let found = known.iter().position(|(path, mask, _)| mask == value && path == names).or_else(|| {
                let mut alike =
                    (0..known.len()).filter(|&at| known[at].1 == *value && known[at].0.last() == names.last());
                alike.next().filter(|_| alike.next().is_none())
            });
            let (path, mask, secret) = known
                .remove(found.ok_or_else(|| format!("{} is only a mask; give the secret again", names.join(".")))?);
            *value = secret.clone();
            known.push((path, mask, secret));
            return Ok(());
        }
        _ => return Ok(()),
    };
    for (name, inner) in children {
        names.push(name);
        fill(inner, names, known)?;
        names.pop();
    }
    Ok(())
}

/// Every scalar, with a path that tells it from the others and whether it is a secret.
fn scalars(node: &Node, (path, names): (&str, &mut Vec<String>), found: &mut Vec<(String, Range<usize>, bool)>) {
    let mut inside = |step: &str, name: String, inner: &Node| {
        names.push(name);
        scalars(inner, (&format!("{path}/{step}"), names), found);
        names.pop();
    };
    match &node.shape {
        Shape::Map(entries) => {
            for (key, inner) in entries {
                let name = key.text().unwrap_or_default();
                inside(name, name.to_owned(), inner);
            }
        }
        Shape::List(items) => {
            for (index, item) in items.iter().enumerate() {
                // A list may have been reordered since, so an item goes by its name where it has one.
                let name =
                    item.entry("name").and_then(|(_, name)| name.text()).map_or(index.to_string(), str::to_owned);
                inside(&name, flag(index.checked_sub(1).and_then(|before| items[before].text())), item);
            }
        }
        Shape::Scalar(text) if !node.span.is_empty() => {
            let is_keyword = node.span.len() == text.len() && matches!(text.as_str(), "true" | "false" | "null" | "~");
            found.push((path.to_owned(), node.span.clone(), !is_keyword && is_secret(names, text)));
        }
        Shape::Scalar(_) | Shape::Alias => {}
    }
}

fn scalars_of(text: &str) -> Vec<(String, Range<usize>, bool)> {
    let mut found = Vec::new();
    outline(text).inspect(|root| scalars(root, ("", &mut Vec::new()), &mut found));
    found
}

/// The text with a placeholder for each secret, and without those that have been commented out.
/// `None` if it is not YAML, as its secrets cannot then be told.
pub fn withheld(text: &str) -> Option<String> {
    let is_blank = crate::yaml::parse(text).ok()?.is_null();
    let (scalars, mut result, mut copied) = (scalars_of(text), String::new(), 0);
    if !is_blank && outline(text).is_none() {
        return None;
    }
    for (_, span, is_secret) in scalars {
        result += &comments_withheld(text.get(copied..span.start)?);
        result += if is_secret { PLACEHOLDER } else { &text[span.clone()] };
        copied = span.end;
    }
    Some(result + &comments_withheld(&text[copied..]))
}

fn comments_withheld(between: &str) -> String {
    let line = |line: &str| {
        let Some((code, comment)) = line.split_once('#') else { return line.to_owned() };
        let hides = |(at, _): &(usize, &str)| {
            let name = comment[..*at].split_whitespace().last().unwrap_or_default();
            is_secret(&[name.to_owned()], comment[at + 1..].trim())
        };
        let cut = comment.match_indices([':', '=']).find(hides);
        cut.map_or_else(|| line.to_owned(), |(at, _)| format!("{code}#{} {PLACEHOLDER}", &comment[..=at]))
    };
    between.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// Fills the placeholders from the current text. Also names those that it has nothing for, which are left empty.
pub fn filled(withheld: &str, current: &str) -> (String, Vec<String>) {
    let (now, mut text, mut missing) = (scalars_of(current), withheld.to_owned(), Vec::new());
    for (path, span, _) in
        scalars_of(withheld).into_iter().rev().filter(|(_, span, _)| withheld[span.clone()] == *PLACEHOLDER)
    {
        let secret = now.iter().rfind(|(known, ..)| *known == path).map(|(_, span, _)| &current[span.clone()]);
        text.replace_range(span, secret.unwrap_or("\"\""));
        missing.extend(secret.is_none().then(|| path[1..].replace('/', ".")));
    }
    (text, missing)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONFIG: &str = "model:\n  api_key: 'hunter2-first'  # mine\n  max_tokens: 5\n  # api_key: hunter2-old\n\
        providers: {a: {api_key: \"${KEY}\", key_env: NAME}}\nauth: {password: 123456789}\n\
        custom:\n- {name: x, apiKey: hunter2-x}\n- {name: y, apiKey: hunter2-y}\n\
        mcp_servers:\n  one:\n    args: [run, --token, hunter2-arg, --key=hunter2-flag]\n    env: {ANY: hunter2-env}\n    \
        url: https://example.com/mcp?api_key=hunter2-query\n    headers:\n      X-Any: hunter2-header-0123456789\n";

    #[test]
    fn no_secret_is_in_the_masked_value_or_the_withheld_text_and_both_come_back_whole() {
        let value = crate::yaml::parse(CONFIG).unwrap();
        let (shown, kept) = (masked(value.clone()), withheld(CONFIG).unwrap());
        for text in [shown.to_string(), kept.clone()] {
            assert!(!text.contains("hunter2") && !text.contains("12345"), "{text}");
            assert!(["${KEY}", "NAME", "5", "run"].iter().all(|plain| text.contains(plain)), "{text}");
        }
        assert_eq!(unmasked(shown, &value).unwrap(), value);
        assert_eq!(filled(&kept, CONFIG), (CONFIG.replace("hunter2-old", PLACEHOLDER), vec![]));
        assert!(filled(&kept, "model: {api_key: new}").1.contains(&"custom.y.apiKey".to_owned()));
        assert_eq!(withheld("api_key: [hunter2"), None);
    }

    #[test]
    fn a_mask_cannot_move_its_secret_to_where_it_would_show() {
        let current = crate::yaml::parse(CONFIG).unwrap();
        let moved = serde_json::json!({ "display": { "name": mask("hunter2-header-0123456789") } });
        assert!(unmasked(moved, &current).unwrap_err().contains("display.name is only a mask"));
    }
}
