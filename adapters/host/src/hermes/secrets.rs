//! Keeping the secrets in Hermes's config out of replies and out of the log.

use std::ops::Range;

use serde_json::Value;
use studio_domain::{Problem, problem};

use crate::formats::yaml::{self, Node, Shape, outline};

const SECRET_WORDS: [&str; 11] =
    ["pat", "key", "apikey", "keys", "token", "secret", "password", "passwd", "authorization", "credentials", "cookie"];
/// A variable under `env` counts as a secret unless its name ends in one of these words.
const SETTING_WORDS: [&str; 12] =
    ["level", "root", "dir", "path", "home", "host", "port", "lang", "tz", "region", "debug", "timeout"];
const PLACEHOLDER: &str = "\"[secret]\"";

/// Masks a secret. A long one keeps its first and last four characters.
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

/// Whether a segment of a URL's path looks like a token, as some services put there.
fn looks_like_token(part: &str) -> bool {
    part.len() >= 20 && !part.contains('.') && part.bytes().filter(u8::is_ascii_digit).count() >= 2
}

fn names_a_secret(name: &str) -> bool {
    let last = last_word(name);
    SECRET_WORDS.iter().any(|word| last == *word || (word.len() > 4 && last.ends_with(word)))
        || last.ends_with("apikey")
}

/// `names` are the keys that lead to the text. In a list, the previous item counts as the name if it is a flag, such as
/// `--token`.
fn is_secret(names: &[String], text: &str) -> bool {
    let is_reference = text.split_whitespace().last().is_none_or(|word| word.starts_with("${") && word.ends_with('}'));
    let is_named = names.iter().rev().take(2).any(|name| names_a_secret(name))
        || names.iter().any(|name| name.ends_with("headers") || matches!(name.as_str(), "--header" | "-H"))
        || (names.iter().any(|name| name == "env")
            && !names.last().is_some_and(|name| SETTING_WORDS.contains(&last_word(name).as_str())));
    let is_mcp_setting = names.iter().any(|name| name == "args" || name == "mcp_servers");
    let has_login = url::Url::parse(text).is_ok_and(|url| {
        url.password().is_some()
            || !url.username().is_empty()
            || (is_mcp_setting && url.has_host() && url.path().split('/').any(looks_like_token))
    });
    let separators: &[char] = if is_mcp_setting { &['=', ':'] } else { &['='] };
    let assigns =
        || text.match_indices(separators).any(|(at, _)| names_a_secret(text[..at].trim_end_matches(['"', '\''])));
    let is_hook = names.last().is_some_and(|name| name.contains("webhook")) && text.contains("://");
    !is_reference && (is_named || has_login || is_hook || assigns() || text.to_ascii_lowercase().contains("bearer "))
}

fn flag_name(item: Option<&str>) -> String {
    item.filter(|item| item.starts_with('-') && !item.contains('=')).unwrap_or_default().to_owned()
}

fn visit_secrets(value: &mut Value, names: &mut Vec<String>, visit: &mut impl FnMut(&[String], &mut Value)) {
    let mut inside = |name: String, inner: &mut Value| {
        names.push(name);
        visit_secrets(inner, names, visit);
        names.pop();
    };
    match value {
        Value::Object(fields) => {
            for (name, inner) in fields {
                inside(name.clone(), inner);
            }
        }
        Value::Array(items) => {
            for index in 0..items.len() {
                let name = flag_name(index.checked_sub(1).and_then(|before| items[before].as_str()));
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
    visit_secrets(&mut config, &mut Vec::new(), &mut |_, secret| *secret = mask_of(secret));
    config
}

/// A secret in the current config.
struct KnownSecret {
    /// The keys that lead to it.
    names: Vec<String>,
    mask: Value,
    value: Value,
}

/// Replaces each mask in `written` by its secret from `current`. It is an error if a mask does not stand for exactly
/// one secret.
pub(crate) fn unmasked(mut written: Value, current: &Value) -> Result<Value, Problem> {
    let mut known = Vec::new();
    visit_secrets(&mut current.clone(), &mut Vec::new(), &mut |names, secret| {
        known.push(KnownSecret { names: names.to_vec(), mask: mask_of(secret), value: secret.clone() })
    });
    unmask(&mut written, &mut Vec::new(), &mut known).map(|()| written)
}

fn unmask(value: &mut Value, names: &mut Vec<String>, known: &mut Vec<KnownSecret>) -> Result<(), Problem> {
    let children: Vec<(String, &mut Value)> = match value {
        Value::Object(fields) => fields.iter_mut().map(|(name, inner)| (name.clone(), inner)).collect(),
        Value::Array(items) => {
            let flags: Vec<_> = [None].into_iter().chain(items.iter().map(Value::as_str)).map(flag_name).collect();
            flags.into_iter().zip(items).collect()
        }
        _ if known.iter().any(|secret| secret.mask == *value) => {
            // A mask that is not in its old place may be under a renamed parent. It must still have its own name.
            let found = known.iter().position(|secret| secret.mask == *value && secret.names == *names).or_else(|| {
                let mut alike =
                    (0..known.len()).filter(|&at| known[at].mask == *value && known[at].names.last() == names.last());
                alike.next().filter(|_| alike.next().is_none())
            });
            // Move the secret to the end, so that the next equal mask in the same place gets the next secret.
            let secret = known.remove(found.ok_or_else(|| problem::only_a_mask(names.join(".")))?);
            *value = secret.value.clone();
            known.push(secret);
            return Ok(());
        }
        _ => return Ok(()),
    };
    for (name, inner) in children {
        names.push(name);
        unmask(inner, names, known)?;
        names.pop();
    }
    Ok(())
}

/// A scalar in a YAML text.
struct Scalar {
    /// Distinguishes the scalar from every other in the text.
    path: String,
    span: Range<usize>,
    is_secret: bool,
}

fn collect_scalars(node: &Node, path: &str, names: &mut Vec<String>, found: &mut Vec<Scalar>) {
    let mut inside = |step: &str, name: String, inner: &Node| {
        names.push(name);
        collect_scalars(inner, &format!("{path}/{step}"), names, found);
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
                // A list may be reordered between revisions, so an item is identified by its name if it has one.
                let name =
                    item.entry("name").and_then(|(_, name)| name.text()).map_or(index.to_string(), str::to_owned);
                inside(&name, flag_name(index.checked_sub(1).and_then(|before| items[before].text())), item);
            }
        }
        Shape::Scalar(text) if !node.span.is_empty() => {
            let is_keyword = node.span.len() == text.len() && matches!(text.as_str(), "true" | "false" | "null" | "~");
            let is_secret = !is_keyword && is_secret(names, text);
            found.push(Scalar { path: path.to_owned(), span: node.span.clone(), is_secret });
        }
        Shape::Scalar(_) | Shape::Alias => {}
    }
}

fn scalars_of(text: &str) -> Vec<Scalar> {
    let mut found = Vec::new();
    if let Some(root) = outline(text) {
        collect_scalars(&root, "", &mut Vec::new(), &mut found);
    }
    found
}

/// The text with a placeholder for each secret, including secrets that are commented out. `None` if it is not YAML,
/// because its secrets cannot then be found.
pub fn with_placeholders(text: &str) -> Option<String> {
    let is_blank = yaml::parse(text).ok()?.is_null();
    let scalars = scalars_of(text);
    let mut result = String::new();
    let mut copied = 0;
    if !is_blank && outline(text).is_none() {
        return None;
    }
    for Scalar { span, is_secret, .. } in scalars {
        result += &withhold_in_comments(text.get(copied..span.start)?);
        result += if is_secret { PLACEHOLDER } else { &text[span.clone()] };
        copied = span.end;
    }
    Some(result + &withhold_in_comments(&text[copied..]))
}

fn withhold_in_comments(between: &str) -> String {
    let line = |line: &str| {
        let Some((code, comment)) = line.split_once('#') else { return line.to_owned() };
        let starts_secret = |(at, _): &(usize, &str)| {
            let name = comment[..*at].split_whitespace().last().unwrap_or_default();
            let value = comment[at + 1..].trim();
            let name = if value.starts_with("http") && !name.contains("webhook") { "" } else { name };
            is_secret(&[name.to_owned()], value)
        };
        let cut = comment.match_indices([':', '=']).find(starts_secret);
        cut.map_or_else(|| line.to_owned(), |(at, _)| format!("{code}#{} {PLACEHOLDER}", &comment[..=at]))
    };
    between.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// The text, without one line if that makes it valid YAML. A file with a typo still has its secrets.
fn without_broken_line(text: &str) -> Option<String> {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let without = |gone: usize| [&lines[..gone], lines.get(gone + 1..).unwrap_or_default()].concat().concat();
    (0..=lines.len()).rev().take(2000).map(without).find(|text| yaml::parse(text).is_ok())
}

/// The scalar at `path`, as it is written. An empty string counts as none.
fn scalar_at<'a>(scalars: &[Scalar], text: &'a str, path: &str) -> Option<&'a str> {
    let found = scalars.iter().rfind(|scalar| scalar.path == path).map(|scalar| &text[scalar.span.clone()]);
    found.filter(|written| !matches!(*written, "\"\"" | "''"))
}

/// Fills the placeholders from the current text, or else from the first of the `earlier` texts that has the secret.
/// Also returns the secrets that are lost: placeholders that stay empty, and current secrets that the result has no
/// place for.
pub fn fill_placeholders(withheld: &str, current: &str, earlier: &[String]) -> (String, Vec<String>) {
    let current = without_broken_line(current).unwrap_or_default();
    let sources: Vec<_> = [&current].into_iter().chain(earlier).map(|text| (scalars_of(text), text.as_str())).collect();
    let revision_scalars = scalars_of(withheld);
    let mut text = withheld.to_owned();
    let mut lost = Vec::new();
    for Scalar { path, span, .. } in
        revision_scalars.iter().rev().filter(|scalar| withheld[scalar.span.clone()] == *PLACEHOLDER)
    {
        // The key of one server must not be sent to another.
        let ancestors = path.match_indices('/').map(|(end, _)| &path[..end]);
        let addresses: Vec<_> =
            ancestors.flat_map(|ancestor| ["base_url", "url"].map(|key| format!("{ancestor}/{key}"))).collect();
        let is_same_server = |scalars: &[Scalar], source: &str| {
            addresses.iter().all(|address| {
                let [old, new] = [scalar_at(&revision_scalars, withheld, address), scalar_at(scalars, source, address)];
                old == Some(PLACEHOLDER) || old.map(unquoted) == new.map(unquoted)
            })
        };
        let mut alike = sources.iter().filter(|(scalars, source)| is_same_server(scalars, source));
        let secret = alike.find_map(|(scalars, source)| scalar_at(scalars, source, path));
        text.replace_range(span.clone(), secret.unwrap_or("\"\""));
        if secret.is_none() {
            lost.push(path);
        }
    }
    for comment in current.lines().filter_map(|line| line.find('#').map(|at| &line[at..])) {
        text = text.replacen(&withhold_in_comments(comment), comment, 1);
    }
    let kept = scalars_of(&text);
    for Scalar { path, span, .. } in sources[0].0.iter().filter(|scalar| scalar.is_secret) {
        if scalar_at(&kept, &text, path) != Some(&current[span.clone()]) {
            lost.push(path);
        }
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
        mcp_servers:\n  one:\n    args: [run, --token, hunter2-arg, --key=hunter2-flag]\n    \
        env: {ANY: hunter2-env}\n    \
        url: https://example.com/mcp?api_key=hunter2-query\n    headers:\n      X-Any: hunter2-header-0123456789\n  \
        two:\n    args: [-H, 'X: hunter2', -e, GITHUB_PAT=hunter2, \
        '{\"apiKey\":\"hunter2\"}', 'Server=x;Password=hunter2']\n    \
        url: https://example.com/s/hunter2-0a1b2c3d4e5f6a7b/mcp\n    env: {LOG_LEVEL: info}\n\
        # Get a key: https://example.com/new\n";

    #[test]
    fn no_secret_is_in_the_masked_value_or_the_withheld_text_and_both_come_back_whole() {
        let value = yaml::parse(CONFIG).unwrap();
        let shown = masked(value.clone());
        let kept = with_placeholders(CONFIG).unwrap();
        for text in [shown.to_string(), kept.clone()] {
            assert!(!text.contains("hunter2") && !text.contains("12345"), "{text}");
            assert!(["${KEY}", "NAME", "5", "run", "info"].iter().all(|plain| text.contains(plain)), "{text}");
        }
        assert!(kept.ends_with("example.com/new\n"));
        assert_eq!(unmasked(shown, &value).unwrap(), value);
        assert_eq!(fill_placeholders(&kept, CONFIG, &[]), (CONFIG.to_owned(), vec![]));
        assert_eq!(fill_placeholders(&kept, &CONFIG.replace("auth:", "x: [\nauth:"), &[]), (CONFIG.to_owned(), vec![]));
        assert_eq!(
            fill_placeholders("a: {base_url: x, key: \"[secret]\"}", "a: {base_url: y, key: b}", &[]).1,
            ["a.key"]
        );
        assert!(fill_placeholders(&kept, "model: {api_key: new}", &[]).1.contains(&"custom.y.apiKey".to_owned()));
        assert_eq!(with_placeholders("api_key: [hunter2"), None);
    }

    #[test]
    fn a_restore_names_each_secret_that_it_would_lose_and_finds_one_in_an_earlier_copy() {
        let server =
            |url: &str, key: &str| format!("mcp_servers:\n  a:\n    url: {url}\n    headers: {{X-Key: {key}}}\n");
        let current = server("http://one", "hunter2");
        let lost = ["mcp_servers.a.headers.X-Key"];
        let kept = with_placeholders(&current).unwrap();
        assert_eq!(fill_placeholders("model: a\n", &current, &[]).1, lost);
        assert_eq!(fill_placeholders(&server("http://one", "''"), &current, &[]).1, lost);
        assert_eq!(fill_placeholders(&kept, &server("http://one", "''"), &[]).1, lost);
        assert_eq!(
            fill_placeholders(&kept, &server("http://two", "other"), &[]),
            (server("http://one", "\"\""), lost.map(Into::into).into())
        );
        assert_eq!(
            fill_placeholders(&kept, "model: a\n", &[server("http://two", "other"), current.clone()]),
            (current, vec![])
        );
    }

    #[test]
    fn a_mask_cannot_move_its_secret_to_where_it_would_show() {
        let current = yaml::parse(CONFIG).unwrap();
        let overridden = serde_json::json!({ "display": { "name": mask("hunter2-header-0123456789") } });
        assert!(unmasked(overridden, &current).unwrap_err().to_string().contains("display.name is only a mask"));
    }
}
