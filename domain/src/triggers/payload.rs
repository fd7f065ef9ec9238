//! What a delivery brings, and finding a field in it.

use serde_json::Value;

/// The path of the sender's name for what happened, such as GitHub's `issues`.
const EVENT_PATH: &str = "$event";
pub(super) const WHOLE_PATH: &str = "$payload";

pub struct Payload {
    /// A string, or null if the sender did not name the event.
    event: Value,
    pub body: Value,
}

impl Payload {
    pub fn new(event: Option<&str>, body: Value) -> Self {
        Self { event: event.into(), body }
    }

    /// The values at a path such as `issue.title`, without nulls. A number picks from a list, and any other part is
    /// looked up in each of its items, as in `issue.labels.name`.
    pub fn find(&self, path: &str) -> Vec<&Value> {
        let mut found = vec![if path == EVENT_PATH { &self.event } else { &self.body }];
        if ![EVENT_PATH, WHOLE_PATH].contains(&path) {
            for part in path.split('.') {
                found = found.into_iter().flat_map(|value| children(value, part)).collect();
            }
        }
        found.retain(|value| !value.is_null());
        found
    }
}

fn children<'a>(value: &'a Value, part: &str) -> Vec<&'a Value> {
    match (value, part.parse::<usize>()) {
        (Value::Array(items), Ok(index)) => Vec::from_iter(items.get(index)),
        (Value::Array(items), Err(_)) => items.iter().filter_map(|item| item.get(part)).collect(),
        (other, _) => Vec::from_iter(other.get(part)),
    }
}

/// A string as it is, and anything else as JSON.
pub(super) fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
