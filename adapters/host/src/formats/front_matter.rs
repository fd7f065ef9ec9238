//! The YAML between two lines of dashes at the top of a Markdown file.

use serde_json::Value;

use super::yaml;

/// Each value is kept as the text that was written, so the tag `no` does not become a boolean.
#[derive(Debug, Default)]
pub struct FrontMatter(Value);

/// Splits a text into what is between the lines of dashes, and the rest.
pub(crate) fn split_at_fences(text: &str) -> Option<(&str, &str)> {
    let mut lines = text.split_inclusive('\n');
    let is_fence = |line: &str| line.trim_end() == "---";
    let inside = &text[lines.next().filter(|line| is_fence(line))?.len()..];
    let length: usize = lines.take_while(|line| !is_fence(line)).map(str::len).sum();
    let rest = inside[length..].split_once('\n').map_or("", |(_, rest)| rest);
    (length < inside.len()).then(|| (&inside[..length], rest.trim_start_matches('\n')))
}

/// Splits a text into its front matter and the rest. The rest is returned even if the front matter is not valid YAML.
pub fn split(text: &str) -> (Result<FrontMatter, String>, &str) {
    let Some((inside, rest)) = split_at_fences(text.trim_start_matches('\n')) else {
        return (Ok(FrontMatter::default()), text);
    };
    (yaml::parse_as_text(inside).map(FrontMatter).map_err(|why| format!("its front matter {why}")), rest)
}

impl FrontMatter {
    /// The value at a dotted path, whose keys match in any letter case.
    fn at(&self, path: &str) -> Option<&Value> {
        path.split('.').try_fold(&self.0, |value, name| {
            value.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, inner)| inner)
        })
    }

    /// Parses front matter the way Hermes does for a skill: as YAML, or else line by line.
    pub(crate) fn lenient(inside: &str) -> Self {
        let by_line = |_| {
            let pairs = inside.lines().filter_map(|line| line.split_once(':'));
            pairs.map(|(name, value)| (name.trim(), value.trim())).collect()
        };
        Self(yaml::parse_as_text(inside).unwrap_or_else(by_line))
    }

    /// The text under exactly this top-level key, with its letter case.
    pub(crate) fn text_exact(&self, name: &str) -> Option<String> {
        scalar_text(self.0.get(name)?)
    }

    /// Every text in the front matter, at any depth.
    pub(crate) fn texts(&self) -> Vec<String> {
        fn gather(value: &Value, texts: &mut Vec<String>) {
            match value {
                // Without quotes, YAML takes `[[Roses]]` for a list in a list.
                Value::Array(outer)
                    if let [Value::Array(inner)] = &outer[..]
                        && let [Value::String(name)] = &inner[..] =>
                {
                    texts.push(format!("[[{name}]]"))
                }
                Value::Array(items) => items.iter().for_each(|item| gather(item, texts)),
                Value::Object(fields) => fields.values().for_each(|inner| gather(inner, texts)),
                other => texts.extend(scalar_text(other)),
            }
        }
        let mut texts = Vec::new();
        gather(&self.0, &mut texts);
        texts
    }

    pub fn text(&self, path: &str) -> Option<String> {
        scalar_text(self.at(path)?)
    }

    /// The list at `path`, written either as a YAML list or as a comma-separated text.
    pub fn list(&self, path: &str) -> Vec<String> {
        let items = match self.at(path) {
            Some(Value::Array(items)) => items.iter().filter_map(scalar_text).collect(),
            _ => self.text(path).iter().flat_map(|text| text.split(',')).map(str::to_owned).collect::<Vec<_>>(),
        };
        items
            .iter()
            .map(|item| item.trim().trim_start_matches('#').to_owned())
            .filter(|item| !item.is_empty())
            .collect()
    }
}

fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.trim().is_empty() => Some(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
