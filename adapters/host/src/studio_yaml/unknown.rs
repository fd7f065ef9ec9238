//! Finding the unknown keys in `studio.yaml`, which would otherwise be silently ignored.

use serde_json::Value;

use super::check::YamlProblem;
use crate::formats::spelling;

/// The known keys of each mapping, by the mapping's path.
const KEYS: [(&str, &str); 9] = [
    ("", "agents workspaces mcpServers profiles bots"),
    ("agents", "id command args env stateFolders"),
    ("workspaces", "id path"),
    ("mcpServers", "name command args env url headers"),
    ("profiles", "id defaultAgentId enabledAgentIds mcpServerNames outputMode tools"),
    ("profiles.tools", "approvalMode"),
    ("bots", "id channel profileId defaultWorkspaceId defaultProject defaultMode mode language access adapter"),
    ("bots.access", "allowChats allowUsers"),
    ("bots.adapter", "token applicationId apiUrl"),
];

/// The known spelling of a key, whatever its case and separators. An unknown key stays as it was typed.
pub(super) fn canonical_key(key: &str) -> String {
    let plain = key.to_lowercase().replace(['_', '-'], "");
    let mut known = KEYS.iter().flat_map(|(_, keys)| keys.split(' '));
    known.find(|known| known.eq_ignore_ascii_case(&plain)).unwrap_or(key).to_owned()
}

fn join_path(parent: &str, step: &str) -> String {
    if parent.is_empty() { step.to_owned() } else { format!("{parent}.{step}") }
}

/// `kind` is `key` without the indexes of list items.
fn gather(value: &Value, key: &str, kind: &str, found: &mut Vec<YamlProblem>) {
    let Some((_, known)) = KEYS.iter().find(|(parent, _)| *parent == kind) else { return };
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        gather(item, &join_path(key, &index.to_string()), kind, found);
    }
    for (name, inner) in value.as_object().into_iter().flatten() {
        // Only a plain word is quoted. Anything else could be a secret that has lost its key.
        let is_word = name.len() <= 30 && name.chars().all(|c| c.is_ascii_alphabetic() || c == '_' || c == '-');
        let nearest = spelling::nearest(name, known.split(' ')).map_or("", |(nearest, _)| nearest);
        if nearest == name {
            gather(inner, &join_path(key, name), &join_path(kind, name), found);
        } else if is_word {
            found.push((join_path(key, name), format!("is not a known key; the nearest is {nearest}")));
        } else {
            found.push((key.to_owned(), format!("has a key that is none of {}", known.replace(' ', ", "))));
        }
    }
}

pub(super) fn unknown_keys(file: &Value) -> Vec<YamlProblem> {
    let mut found = Vec::new();
    gather(file, "", "", &mut found);
    found
}
