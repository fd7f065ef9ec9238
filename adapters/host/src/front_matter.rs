//! The YAML between two lines of dashes at the top of a Markdown file.

use serde_json::Value;

use crate::yaml;

/// Each value is the text that was written, so the tag `no` is not a boolean.
#[derive(Debug, Default)]
pub struct FrontMatter(Value);

/// What is between the dashes, and the rest of the text.
pub(crate) fn fenced(text: &str) -> Option<(&str, &str)> {
    let mut lines = text.split_inclusive('\n');
    let is_fence = |line: &str| line.trim_end() == "---";
    let inside = &text[lines.next().filter(|line| is_fence(line))?.len()..];
    let length: usize = lines.take_while(|line| !is_fence(line)).map(str::len).sum();
    let rest = inside[length..].split_once('\n').map_or("", |(_, rest)| rest);
    (length < inside.len()).then(|| (&inside[..length], rest.trim_start_matches('\n')))
}

/// With the rest of the text. Front matter that is not YAML is an error, which still comes with that rest.
pub fn split(text: &str) -> (Result<FrontMatter, String>, &str) {
    let Some((inside, rest)) = fenced(text.trim_start_matches('\n')) else { return (Ok(FrontMatter::default()), text) };
    (yaml::parse_as_text(inside).map(FrontMatter).map_err(|why| format!("its front matter {why}")), rest)
}

impl FrontMatter {
    /// In any letter case.
    fn at(&self, path: &str) -> Option<&Value> {
        path.split('.').try_fold(&self.0, |value, name| {
            value.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, inner)| inner)
        })
    }

    /// As Hermes reads a skill's: line by line, if it is not YAML.
    pub(crate) fn lenient(inside: &str) -> Self {
        let by_line = |_| {
            let pairs = inside.lines().filter_map(|line| line.split_once(':'));
            pairs.map(|(name, value)| (name.trim(), value.trim())).collect()
        };
        Self(yaml::parse_as_text(inside).unwrap_or_else(by_line))
    }

    /// Under just this key, in these letters.
    pub(crate) fn exactly(&self, name: &str) -> Option<String> {
        plain(self.0.get(name)?)
    }

    /// Every text in it, at any depth.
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
                other => texts.extend(plain(other)),
            }
        }
        let mut texts = Vec::new();
        gather(&self.0, &mut texts);
        texts
    }

    pub fn text(&self, path: &str) -> Option<String> {
        plain(self.at(path)?)
    }

    /// Written as a list, or with commas.
    pub fn list(&self, path: &str) -> Vec<String> {
        let items = match self.at(path) {
            Some(Value::Array(items)) => items.iter().filter_map(plain).collect(),
            _ => self.text(path).iter().flat_map(|text| text.split(',')).map(str::to_owned).collect::<Vec<_>>(),
        };
        items
            .iter()
            .map(|item| item.trim().trim_start_matches('#').to_owned())
            .filter(|item| !item.is_empty())
            .collect()
    }
}

fn plain(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
