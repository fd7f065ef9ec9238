//! Changing Hermes's `config.yaml`, and keeping its comments and all that Studio does not know.

use std::io;
use std::path::Path;

use serde_json::{Value, json};
use yaml_edit::{Mapping, Sequence, YamlFile};

use crate::home::{read_text, yaml};
use crate::replace;

/// Hermes rewrites the file too, and takes no lock.
const TRIES: usize = 3;

pub(crate) struct Config {
    text: String,
    value: Value,
}

pub(crate) fn edit(home: &Path, change: impl Fn(&mut Config) -> Result<(), String>) -> io::Result<()> {
    let path = home.join("config.yaml");
    let named = |why: String| io::Error::other(format!("{} {why}", path.display()));
    for _ in 0..TRIES {
        let before = read_text(&path).map_err(named)?.unwrap_or_default();
        let mut config = Config { value: yaml(&before).map_err(named)?, text: before.clone() };
        change(&mut config).map_err(named)?;
        if config.text == before {
            return Ok(());
        }
        if read_text(&path).map_err(named)?.unwrap_or_default() == before {
            return replace::write(&path, config.text.as_bytes());
        }
    }
    Err(named("keeps changing; try again".into()))
}

impl Config {
    /// Puts a name in the list at `section.key`, or takes it out.
    pub fn set_listed(&mut self, [section, key]: [&str; 2], name: &str, listed: bool) -> Result<(), String> {
        let by_hand = || {
            let (verb, place) = if listed { ("add", "to") } else { ("remove", "from") };
            format!("cannot be edited safely; {verb} {name} {place} the list {section}.{key} yourself")
        };
        let (outer, inner) = (&self.value[section], &self.value[section][key]);
        let mut names = inner.as_array().cloned().unwrap_or_default();
        if names.contains(&json!(name)) == listed {
            return Ok(());
        }
        let is_mapping = |value: &Value| value.is_object() || value.is_null();
        if !is_mapping(&self.value) || !is_mapping(outer) || !(inner.is_array() || inner.is_null()) {
            return Err(by_hand());
        }
        names.retain(|known| known != name);
        names.extend(listed.then(|| json!(name)));
        let mut wanted = self.value.clone();
        wanted[section][key] = names.into();

        let text = if self.value.get(section).is_none() {
            let gap = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { "\n" };
            format!("{}{gap}{section}:\n  {key}:\n  - {name}\n", self.text)
        } else {
            self.edited([section, key], name, listed).ok_or_else(by_hand)?
        };
        // Whatever the editor made of anchors or repeated keys, only this list may differ.
        if yaml(&text).ok().as_ref() != Some(&wanted) {
            return Err(by_hand());
        }
        (self.text, self.value) = (text, wanted);
        Ok(())
    }

    fn edited(&self, [section, key]: [&str; 2], name: &str, listed: bool) -> Option<String> {
        let file: YamlFile = self.text.parse().ok()?;
        let root = file.document()?.as_mapping()?;
        if root.get_mapping(section).is_none() {
            root.set(section, Mapping::new_flow());
        }
        let section = root.get_mapping(section)?;
        if section.get_sequence(key).is_none() {
            section.set(key, Sequence::new_flow());
        }
        let list = section.get_sequence(key)?;
        let is_it = |item: yaml_edit::YamlNode| item.as_scalar().is_some_and(|scalar| scalar.as_string() == name);
        match list.len() {
            _ if listed => list.push(name),
            1 => section.set(key, Sequence::new_flow()),
            _ => drop(list.remove(list.values().position(is_it)?)),
        }
        Some(file.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(before: &[u8], listed: bool) -> io::Result<String> {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("config.yaml");
        std::fs::write(&path, before).unwrap();
        let outcome = edit(home.path(), |config| config.set_listed(["plugins", "enabled"], "ours", listed));
        assert!(outcome.is_ok() || std::fs::read(&path).unwrap() == before);
        outcome.map(|()| std::fs::read_to_string(path).unwrap())
    }

    #[test]
    fn a_list_is_edited_however_it_was_written_and_comments_stay() {
        for plugins in [
            "",
            "plugins:\n",
            "plugins: {}\n",
            "plugins:\n  other: 1\n",
            "plugins:\n  enabled:\n",
            "plugins:\n  enabled: []\n",
            "plugins: {enabled: [theirs]}\n",
            "plugins:\n  enabled:\n  - theirs\n",
            "plugins:\r\n    enabled:\r\n      - 'theirs' # why\r\n    other: 1\r\n",
        ] {
            for (before, after) in [("# mine\nmodel: m # note\n", "last: 1"), ("\u{feff}# mine\n", "")] {
                let added = listed(format!("{before}{plugins}{after}").as_bytes(), true).expect(plugins);
                let mut names = Vec::from_iter(plugins.contains("theirs").then_some("theirs"));
                let removed = listed(added.as_bytes(), false).expect(&added);
                assert_eq!(yaml(&removed).unwrap()["plugins"]["enabled"], json!(names), "{removed}");
                names.push("ours");
                assert_eq!(yaml(&added).unwrap()["plugins"]["enabled"], json!(names), "{added}");
                assert!(removed.starts_with("# mine\n") && removed.contains("# why") == plugins.contains("# why"));
            }
        }
    }

    #[test]
    fn a_config_that_cannot_be_edited_safely_is_left_as_it_is() {
        for config in ["plugins: [", "plugins: {enabled: yes}", "a: &a {enabled: [x]}\nplugins: *a\n", "- 1"] {
            assert!(listed(config.as_bytes(), true).unwrap_err().to_string().contains("config.yaml"), "{config}");
        }
    }
}
