//! Keeping the secrets in Hermes's config out of replies and out of the log.

use std::ops::Range;

use serde_json::Value;

use crate::yaml::{Node, Shape, outline};

const SECRET_WORDS: [&str; 11] =
    ["pat", "key", "apikey", "keys", "token", "secret", "password", "passwd", "authorization", "credentials", "cookie"];
/// Variables that end in these are the only ones taken for settings.
const PLAIN_WORDS: [&str; 12] =
    ["level", "root", "dir", "path", "home", "host", "port", "lang", "tz", "region", "debug", "timeout"];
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

fn last_word(name: &str) -> String {
    name.rsplit(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default().to_ascii_lowercase()
}

pub(crate) fn is_credentials_file(path: &str) -> bool {
    let (stem, extension) = path.rsplit_once('.').unwrap_or((path, ""));
    matches!(extension, "pem" | "key" | "env") || names_a_secret(stem.trim_end_matches('s')) || names_a_secret(stem)
}

/// As the part of an address that some services put a token in.
fn is_opaque(part: &str) -> bool {
    part.len() >= 20 && !part.contains('.') && part.bytes().filter(u8::is_ascii_digit).count() >= 2
}

fn names_a_secret(name: &str) -> bool {
    let last = last_word(name);
    SECRET_WORDS.iter().any(|word| last == *word || (word.len() > 4 && last.ends_with(word)))
        || last.ends_with("apikey")
}

/// `names` lead to the text. In a list, the item before it counts as its name, as in `--token`.
fn is_secret(names: &[String], text: &str) -> bool {
    let is_reference = text.split_whitespace().last().is_none_or(|word| word.starts_with("${") && word.ends_with('}'));
    let is_named = names.iter().rev().take(2).any(|name| names_a_secret(name))
        || names.iter().any(|name| name.ends_with("headers") || matches!(name.as_str(), "--header" | "-H"))
        || (names.iter().any(|name| name == "env")
            && !names.last().is_some_and(|name| PLAIN_WORDS.contains(&last_word(name).as_str())));
    let is_of_a_server = names.iter().any(|name| name == "args" || name == "mcp_servers");
    let has_login = url::Url::parse(text).is_ok_and(|url| {
        url.password().is_some()
            || !url.username().is_empty()
            || (is_of_a_server && url.has_host() && url.path().split('/').any(is_opaque))
    });
    let signs: &[char] = if is_of_a_server { &['=', ':'] } else { &['='] };
    let assigns = || text.match_indices(signs).any(|(at, _)| names_a_secret(text[..at].trim_end_matches(['"', '\''])));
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
            let value = comment[at + 1..].trim();
            is_secret(
                &[if value.starts_with("http") && !name.contains("webhook") { "" } else { name }.to_owned()],
                value,
            )
        };
        let cut = comment.match_indices([':', '=']).find(hides);
        cut.map_or_else(|| line.to_owned(), |(at, _)| format!("{code}#{} {PLACEHOLDER}", &comment[..=at]))
    };
    between.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// A file with a typo still has its secrets, and can be read without the line that has it.
fn mended(text: &str) -> Option<String> {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let without = |gone: usize| [&lines[..gone], lines.get(gone + 1..).unwrap_or_default()].concat().concat();
    (0..=lines.len()).rev().take(2000).map(without).find(|text| crate::yaml::parse(text).is_ok())
}

type Scalars = [(String, Range<usize>, bool)];

/// As it is written. An empty one counts as none.
fn scalar_at<'a>(scalars: &Scalars, text: &'a str, path: &str) -> Option<&'a str> {
    let found = scalars.iter().rfind(|(known, ..)| known == path).map(|(_, span, _)| &text[span.clone()]);
    found.filter(|written| !matches!(*written, "\"\"" | "''"))
}

/// Fills the placeholders from the current text, or else from the first of the `earlier` ones that can.
/// Also names the secrets that this loses: those that are left empty, and the current ones that have no place in it.
pub fn filled(withheld: &str, current: &str, earlier: &[String]) -> (String, Vec<String>) {
    let current = mended(current).unwrap_or_default();
    let sources: Vec<_> = [&current].into_iter().chain(earlier).map(|text| (scalars_of(text), text.as_str())).collect();
    let (then, mut text, mut lost) = (scalars_of(withheld), withheld.to_owned(), Vec::new());
    for (path, span, _) in then.iter().rev().filter(|(_, span, _)| withheld[span.clone()] == *PLACEHOLDER) {
        // The key of one server must not be sent to another.
        let holders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let addresses: Vec<_> =
            holders.flat_map(|holder| ["base_url", "url"].map(|key| format!("{holder}/{key}"))).collect();
        let is_same_server = |scalars: &Scalars, source: &str| {
            addresses.iter().all(|address| {
                let [old, new] = [scalar_at(&then, withheld, address), scalar_at(scalars, source, address)];
                old == Some(PLACEHOLDER) || old.map(unquoted) == new.map(unquoted)
            })
        };
        let mut alike = sources.iter().filter(|(scalars, source)| is_same_server(scalars, source));
        let secret = alike.find_map(|(scalars, source)| scalar_at(scalars, source, path));
        text.replace_range(span.clone(), secret.unwrap_or("\"\""));
        lost.extend(secret.is_none().then_some(path));
    }
    for comment in current.lines().filter_map(|line| line.find('#').map(|at| &line[at..])) {
        text = text.replacen(&comments_withheld(comment), comment, 1);
    }
    let kept = scalars_of(&text);
    for (path, span, _) in sources[0].0.iter().filter(|(.., is_secret)| *is_secret) {
        lost.extend((scalar_at(&kept, &text, path) != Some(&current[span.clone()])).then_some(path));
    }
    let lost: std::collections::BTreeSet<_> =
        lost.iter().map(|path| path.trim_start_matches('/').replace('/', ".")).collect();
    (text, lost.into_iter().collect())
}

fn unquoted(written: &str) -> &str {
    written.trim_matches(['"', '\''])
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONFIG: &str = "model:\n  api_key: 'hunter2-first'  # mine\n  max_tokens: 5\n  # api_key: hunter2-old\n\
        providers: {a: {api_key: \"${KEY}\", key_env: NAME}}\nauth: {password: 123456789}\n\
        custom:\n- {name: x, apiKey: hunter2-x}\n- {name: y, apiKey: hunter2-y}\n\
        mcp_servers:\n  one:\n    args: [run, --token, hunter2-arg, --key=hunter2-flag]\n    env: {ANY: hunter2-env}\n    \
        url: https://example.com/mcp?api_key=hunter2-query\n    headers:\n      X-Any: hunter2-header-0123456789\n  \
        two:\n    args: [-H, 'X: hunter2', -e, GITHUB_PAT=hunter2, '{\"apiKey\":\"hunter2\"}', 'Server=x;Password=hunter2']\n    \
        url: https://example.com/s/hunter2-0a1b2c3d4e5f6a7b/mcp\n    env: {LOG_LEVEL: info}\n# Get a key: https://example.com/new\n";

    #[test]
    fn no_secret_is_in_the_masked_value_or_the_withheld_text_and_both_come_back_whole() {
        let value = crate::yaml::parse(CONFIG).unwrap();
        let (shown, kept) = (masked(value.clone()), withheld(CONFIG).unwrap());
        for text in [shown.to_string(), kept.clone()] {
            assert!(!text.contains("hunter2") && !text.contains("12345"), "{text}");
            assert!(["${KEY}", "NAME", "5", "run", "info"].iter().all(|plain| text.contains(plain)), "{text}");
        }
        assert!(kept.ends_with("example.com/new\n"));
        assert_eq!(unmasked(shown, &value).unwrap(), value);
        assert_eq!(filled(&kept, CONFIG, &[]), (CONFIG.to_owned(), vec![]));
        assert_eq!(filled(&kept, &CONFIG.replace("auth:", "x: [\nauth:"), &[]), (CONFIG.to_owned(), vec![]));
        assert_eq!(filled("a: {base_url: x, key: \"[secret]\"}", "a: {base_url: y, key: b}", &[]).1, ["a.key"]);
        assert!(filled(&kept, "model: {api_key: new}", &[]).1.contains(&"custom.y.apiKey".to_owned()));
        assert_eq!(withheld("api_key: [hunter2"), None);
    }

    #[test]
    fn a_restore_names_each_secret_that_it_would_lose_and_finds_one_in_an_earlier_copy() {
        let server =
            |url: &str, key: &str| format!("mcp_servers:\n  a:\n    url: {url}\n    headers: {{X-Key: {key}}}\n");
        let (current, lost) = (server("http://one", "hunter2"), ["mcp_servers.a.headers.X-Key"]);
        let kept = withheld(&current).unwrap();
        assert_eq!(filled("model: a\n", &current, &[]).1, lost);
        assert_eq!(filled(&server("http://one", "''"), &current, &[]).1, lost);
        assert_eq!(filled(&kept, &server("http://one", "''"), &[]).1, lost);
        assert_eq!(
            filled(&kept, &server("http://two", "other"), &[]),
            (server("http://one", "\"\""), lost.map(Into::into).into())
        );
        assert_eq!(filled(&kept, "model: a\n", &[server("http://two", "other"), current.clone()]), (current, vec![]));
    }

    #[test]
    fn a_mask_cannot_move_its_secret_to_where_it_would_show() {
        let current = crate::yaml::parse(CONFIG).unwrap();
        let moved = serde_json::json!({ "display": { "name": mask("hunter2-header-0123456789") } });
        assert!(unmasked(moved, &current).unwrap_err().contains("display.name is only a mask"));
    }
}
