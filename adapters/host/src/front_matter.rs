//! The YAML between two lines of dashes at the top of a Markdown file.

use serde_json::Value;

use crate::yaml;

#[derive(Debug, Default)]
pub struct FrontMatter(Value);

/// With the rest of the text. Front matter that is not YAML is an error, which still comes with that rest.
pub fn split(text: &str) -> (Result<FrontMatter, String>, &str) {
    let mut lines = text.trim_start_matches('\n').split_inclusive('\n');
    let is_fence = |line: &str| line.trim_end() == "---";
    let Some(first) = lines.next().filter(|line| is_fence(line)) else { return (Ok(FrontMatter::default()), text) };
    let inside = &text.trim_start_matches('\n')[first.len()..];
    let length: usize = lines.take_while(|line| !is_fence(line)).map(str::len).sum();
    if length == inside.len() {
        return (Ok(FrontMatter::default()), text);
    }
    let rest = inside[length..].split_once('\n').map_or("", |(_, rest)| rest);
    let fields = yaml::parse(&inside[..length]).map_err(|why| format!("its front matter {why}"));
    (fields.map(FrontMatter), rest.trim_start_matches('\n'))
}

impl FrontMatter {
    /// In any letter case.
    fn at(&self, path: &str) -> Option<&Value> {
        path.split('.').try_fold(&self.0, |value, name| {
            value.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, inner)| inner)
        })
    }

    pub(crate) fn has_exactly(&self, name: &str) -> bool {
        self.0.get(name).is_some()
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
