//! The keys in the file that mean nothing, and would otherwise be passed over in silence.

use serde_json::Value;

use super::check::Mistake;
use crate::spelling;

/// The keys of each mapping, by the keys that lead to it.
const KEYS: [(&str, &str); 9] = [
    ("", "agents workspaces mcpServers profiles bots"),
    ("agents", "id command args env"),
    ("workspaces", "id path"),
    ("mcpServers", "name command args env url headers"),
    ("profiles", "id defaultAgentId enabledAgentIds mcpServerNames outputMode tools"),
    ("profiles.tools", "approvalMode"),
    ("bots", "id channel profileId defaultWorkspaceId defaultMode language access adapter"),
    ("bots.access", "allowChats allowUsers"),
    ("bots.adapter", "token applicationId apiUrl"),
];

/// A key in the case in which it is known, whatever its own case and separators.
pub(super) fn spelt(key: &str) -> String {
    let plain = key.to_lowercase().replace(['_', '-'], "");
    let mut known = KEYS.iter().flat_map(|(_, keys)| keys.split(' '));
    known.find(|known| known.eq_ignore_ascii_case(&plain)).map_or(plain, str::to_owned)
}

fn below(parent: &str, step: &str) -> String {
    if parent.is_empty() { step.to_owned() } else { format!("{parent}.{step}") }
}

/// `kind` is `key` without the places in lists.
fn gather(value: &Value, key: &str, kind: &str, found: &mut Vec<Mistake>) {
    let Some((_, known)) = KEYS.iter().find(|(parent, _)| *parent == kind) else { return };
    for (place, item) in value.as_array().into_iter().flatten().enumerate() {
        gather(item, &below(key, &place.to_string()), kind, found);
    }
    for (name, inner) in value.as_object().into_iter().flatten() {
        // Anything but a word could be a secret that has lost its key.
        let is_word = name.len() <= 30 && name.chars().all(|c| c.is_ascii_alphabetic());
        let nearest = spelling::nearest(name, known.split(' ')).map_or("", |(nearest, _)| nearest);
        match () {
            () if nearest == name => gather(inner, &below(key, name), &below(kind, name), found),
            () if is_word => found.push((below(key, name), format!("is not a known key; the nearest is {nearest}"))),
            () => found.push((key.to_owned(), format!("has a key that is none of {}", known.replace(' ', ", ")))),
        }
    }
}

pub(super) fn unknown_keys(file: &Value) -> Vec<Mistake> {
    let mut found = Vec::new();
    gather(file, "", "", &mut found);
    found
}
