//! Hermes's `config.yaml` and `.env`. A change keeps their comments, their line ends, and every setting that Studio
//! does not know.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, ErrorKind};
use std::path::Path;

use serde_json::{Map, Value, json};
use studio_domain::problem;

use super::home::read_text;
use super::secrets;
use crate::formats::{dotenv, yaml};
use crate::fs::{atomic_write, root, text};

pub const FILE: &str = "config.yaml";
/// Hermes rewrites these files too, and takes no lock, so a change is tried again if the file changed meanwhile.
const WRITE_ATTEMPTS: usize = 3;
const MAX_COPIES_READ: usize = 20;

/// Older names for a model's settings, each with the key of `model` that it stands for. Earlier entries take
/// precedence.
pub(crate) const OLDER_MODEL_KEYS: [(&[&str], &str); 7] = [
    (&["provider"], "provider"),
    (&["base_url"], "base_url"),
    (&["api_base"], "base_url"),
    (&["model", "api_base"], "base_url"),
    (&["context_length"], "context_length"),
    (&["model", "model"], "default"),
    (&["model", "name"], "default"),
];

pub struct Config {
    text: String,
    value: Value,
    /// The paths of the values that have been changed.
    changed: Vec<String>,
}

fn file_error(path: &Path, kind: ErrorKind) -> impl Fn(String) -> io::Error {
    move |why| io::Error::new(kind, format!("{} {why}", path.display()))
}

fn text_of(path: &Path) -> io::Result<String> {
    Ok(read_text(path).map_err(file_error(path, ErrorKind::Other))?.unwrap_or_default())
}

/// The parsed config, with its secrets unmasked.
pub fn read(home: &Path) -> io::Result<Value> {
    let path = home.join(FILE);
    let value = yaml::parse(&text_of(&path)?).map_err(file_error(&path, ErrorKind::Other))?;
    Ok(if value.is_null() { json!({}) } else { value })
}

pub fn variables(home: &Path) -> io::Result<HashMap<String, String>> {
    Ok(dotenv::parse(&text_of(&home.join(".env"))?))
}

/// The masked value of each variable that is set.
pub fn masked_variables(home: &Path) -> io::Result<BTreeMap<String, String>> {
    let set = variables(home)?.into_iter().filter(|(_, value)| !value.is_empty());
    Ok(set.map(|(name, value)| (name, secrets::mask(&value))).collect())
}

fn rewrite<T>(path: &Path, change: impl Fn(&str) -> io::Result<(String, T)>) -> io::Result<T> {
    for _ in 0..WRITE_ATTEMPTS {
        let before = text_of(path)?;
        let (after, outcome) = change(&before)?;
        if after == before {
            return Ok(outcome);
        }
        let bytes = std::fs::read(path).unwrap_or_default();
        if text::decode(&bytes).is_some_and(|now| now == before) {
            return atomic_write::write_private(path, &text::encode_like(&bytes, &after)).map(|()| outcome);
        }
    }
    Err(io::Error::other(problem::keeps_changing(path.display())))
}

/// Makes all of the changes or none. Returns the paths of the values that changed.
pub fn edit(home: &Path, change: impl Fn(&mut Config) -> io::Result<()>) -> io::Result<Vec<String>> {
    edit_file(&home.join(FILE), change)
}

pub(crate) fn edit_file(path: &Path, change: impl Fn(&mut Config) -> io::Result<()>) -> io::Result<Vec<String>> {
    rewrite(path, |before| {
        let value = yaml::parse(before).map_err(file_error(path, ErrorKind::Other))?;
        if !value.is_object() && !value.is_null() {
            return Err(io::Error::other(problem::not_settings(path.display())));
        }
        let mut config = Config { value, text: before.to_owned(), changed: Vec::new() };
        change(&mut config)?;
        Ok((config.text, config.changed))
    })
}

/// The copies of the config that restores have left in `trash`, newest first.
fn earlier_copies(home: &Path) -> Vec<String> {
    let names = std::fs::read_dir(home.join("trash")).into_iter().flatten().flatten();
    let mut names: Vec<_> = names.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| name.starts_with("config-") && name.ends_with(".yaml"));
    names.sort();
    names.iter().rev().take(MAX_COPIES_READ).filter_map(|name| text_of(&home.join("trash").join(name)).ok()).collect()
}

/// The secrets that [`restore`] would leave empty or remove.
pub fn secrets_lost_by_restore(home: &Path, withheld: &str) -> io::Result<Vec<String>> {
    Ok(secrets::fill_placeholders(withheld, &text_of(&home.join(FILE))?, &earlier_copies(home)).1)
}

/// Restores a revision, filling its placeholders with the secrets in the current file. It fails rather than lose a
/// secret that is not in `may_lose`, and returns those that it lost. No revision holds secrets, so the file is first
/// copied to `trash`.
pub fn restore(home: &Path, withheld: &str, may_lose: &[String]) -> io::Result<Vec<String>> {
    let earlier = earlier_copies(home);
    rewrite(&home.join(FILE), |current| {
        let (text, lost) = secrets::fill_placeholders(withheld, current, &earlier);
        if lost.iter().any(|name| !may_lose.contains(name)) {
            let why = "name them in loseSecrets to restore it all the same";
            return Err(io::Error::other(problem::would_lose_secrets(lost.join(", "), why)));
        }
        if let Some(bytes) = root::optional(std::fs::read(home.join(FILE)))? {
            std::fs::create_dir_all(home.join("trash"))?;
            let copy = format!("trash/config-{}.yaml", chrono::Utc::now().timestamp_millis());
            atomic_write::write_private(&home.join(copy), &bytes)?;
        }
        Ok((text, lost))
    })
}

pub fn check_variables(home: &Path, wanted: &BTreeMap<String, String>) -> io::Result<()> {
    let is_set = |name: &str| wanted.contains_key(name) || variables(home).is_ok_and(|set| set.contains_key(name));
    wanted
        .iter()
        .try_for_each(|(name, value)| dotenv::check(name, value).and(dotenv::check_references(name, value, is_set)))
        .map_err(root::invalid)
}

/// Sets variables in `.env`, and returns the names of those that changed. An empty value removes its variable.
pub fn set_variables(home: &Path, wanted: &BTreeMap<String, String>) -> io::Result<Vec<String>> {
    check_variables(home, wanted)?;
    rewrite(&home.join(".env"), |before| {
        let now = dotenv::parse(before);
        let is_changed = |(name, value): &(&String, &String)| {
            let old = now.get(*name).map_or("", String::as_str);
            *value != old && (old.is_empty() || **value != secrets::mask(old))
        };
        let changes: Vec<_> = wanted.iter().filter(is_changed).collect();
        let after =
            changes.iter().fold(before.to_owned(), |text, (name, value)| dotenv::with_variable(&text, name, value));
        Ok((after, changes.into_iter().map(|(name, _)| name.clone()).collect()))
    })
}

impl Config {
    pub fn get(&self, path: &[&str]) -> Option<&Value> {
        yaml::at(&self.value, path)
    }

    /// Whether this value, or a mapping that contains it, has been set.
    pub(crate) fn has_changed(&self, key: &str) -> bool {
        self.changed.iter().any(|changed| format!("{key}.").starts_with(&format!("{changed}.")))
    }

    /// Sets a value, or with `None` removes it.
    pub fn set(&mut self, path: &[&str], value: Option<&Value>) -> io::Result<()> {
        if self.get(path) == value {
            return Ok(());
        }
        let unsafe_edit = || io::Error::other(problem::unsafe_setting(path.join("."), FILE));
        self.text = yaml::with_value(&self.text, path, value).ok_or_else(unsafe_edit)?;
        self.value = yaml::parse(&self.text).map_err(|_| unsafe_edit())?;
        self.changed.push(path.join("."));
        Ok(())
    }

    /// Mappings are merged, anything else is replaced, and null removes a key. A mask leaves its secret as it is.
    pub fn merge(&mut self, patch: &Value) -> io::Result<()> {
        let patch = secrets::unmasked(patch.clone(), &self.value).map_err(root::invalid)?;
        // A bare model name is short for `model.default`, and must survive a change to the provider.
        if let Some(Value::String(name)) = self.get(&["model"])
            && patch["model"].is_object()
        {
            self.set(&["model"], Some(&json!({ "default": name })))?;
        }
        self.merge_at(&[], patch.as_object().unwrap_or(&Map::new()), false)
    }

    /// Replaces a section with `value`, editing only the keys that differ.
    pub fn replace(&mut self, section: &str, value: &Value) -> io::Result<()> {
        let patch = secrets::unmasked(json!({ section: value }), &self.value).map_err(root::invalid)?;
        self.merge_at(&[], patch.as_object().unwrap_or(&Map::new()), true)
    }

    fn merge_at(&mut self, parent: &[&str], patch: &Map<String, Value>, remove_missing: bool) -> io::Result<()> {
        for (name, value) in patch {
            let path = [parent, &[name.as_str()]].concat();
            match (self.get(&path).cloned(), value) {
                (Some(Value::Object(old)), Value::Object(fields)) => {
                    self.merge_at(&path, fields, remove_missing)?;
                    for gone in old.keys().filter(|name| remove_missing && !fields.contains_key(*name)) {
                        self.set(&[&path[..], &[gone.as_str()]].concat(), None)?;
                    }
                }
                (Some(Value::Null), Value::Null) => {}
                (_, value) => self.set(&path, without_nulls(value).as_ref())?,
            }
        }
        Ok(())
    }

    /// Moves a model's settings from the older names that Hermes also accepts to the current ones.
    pub(crate) fn modernise_model(&mut self) -> io::Result<()> {
        for (old, new) in OLDER_MODEL_KEYS {
            let Some(value) = self.get(old).cloned() else { continue };
            if let Some(Value::String(name)) = self.get(&["model"]) {
                self.set(&["model"], Some(&json!({ "default": name })))?;
            }
            if self.get(&["model", new]).is_none_or(|now| now.is_null() || now == "") {
                self.set(&["model", new], Some(&value))?;
            }
            self.set(old, None)?;
        }
        Ok(())
    }

    /// Adds a name to a list, or removes it. Hermes also accepts a single name in place of a list.
    pub fn set_listed(&mut self, path: &[&str], name: &str, listed: bool) -> io::Result<()> {
        let mut names = match self.get(path) {
            None | Some(Value::Null) => Vec::new(),
            Some(Value::Array(names)) => names.clone(),
            Some(lone) => vec![lone.clone()],
        };
        if names.contains(&json!(name)) == listed {
            return Ok(());
        }
        names.retain(|known| known != name);
        if listed {
            names.push(json!(name));
        }
        self.set(path, Some(&names.into()))
    }
}

fn without_nulls(value: &Value) -> Option<Value> {
    match value {
        Value::Null => None,
        Value::Object(fields) => Some(Value::Object(
            fields.iter().filter_map(|(name, value)| Some((name.clone(), without_nulls(value)?))).collect(),
        )),
        other => Some(other.clone()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(before: &[u8], listed: bool) -> io::Result<String> {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join(FILE);
        std::fs::write(&path, before).unwrap();
        let outcome = edit(home.path(), |config| config.set_listed(&["plugins", "enabled"], "ours", listed));
        assert!(outcome.is_ok() || std::fs::read(&path).unwrap() == before);
        outcome.map(|_| std::fs::read_to_string(path).unwrap())
    }

    #[test]
    fn a_list_is_edited_however_it_was_written() {
        for plugins in [
            "",
            "plugins:\n",
            "plugins: {}\n",
            "plugins:\n  other: 1\n",
            "plugins:\n  enabled:\n",
            "plugins:\n  enabled: []\n",
            "plugins: {enabled: [theirs]}\n",
            "plugins:\n  enabled:\n  - theirs\n",
        ] {
            let added = listed(format!("# mine\n{plugins}").as_bytes(), true).expect(plugins);
            let mut names = Vec::from_iter(plugins.contains("theirs").then_some("theirs"));
            let removed = listed(added.as_bytes(), false).expect(&added);
            assert_eq!(yaml::parse(&removed).unwrap()["plugins"]["enabled"], json!(names), "{removed}");
            names.push("ours");
            assert_eq!(yaml::parse(&added).unwrap()["plugins"]["enabled"], json!(names), "{added}");
        }
    }

    #[test]
    fn a_byte_order_mark_and_windows_line_ends_stay() {
        let before = "\u{feff}plugins:\r\n    enabled:\r\n      - 'theirs' # why\r\n    other: 1\r\n";
        let added = listed(before.as_bytes(), true).unwrap();
        assert_eq!(added, before.replace("why\r\n", "why\r\n      - ours\r\n"));
        assert_eq!(listed(added.as_bytes(), false).unwrap(), before);
    }

    #[test]
    fn a_config_that_cannot_be_edited_safely_is_left_as_it_is() {
        for config in ["plugins: [", "a: &a {enabled: [x]}\nplugins: *a\n", "- 1"] {
            assert!(listed(config.as_bytes(), true).unwrap_err().to_string().contains(FILE), "{config}");
        }
    }
}
