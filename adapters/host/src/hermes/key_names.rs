//! The names of the secrets that `.env` had when it was last checked. They are saved in the home, so that a removal is
//! noticed exactly once, by any node, even if no Studio was running at the time.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use super::config;
use crate::STUDIO_FOLDER;
use crate::fs::atomic_write;
use crate::fs::root::optional;

const FILE: &str = "key-names";

pub fn is_secret(variable: &str) -> bool {
    ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|word| variable.contains(word))
}

/// How the secrets in `.env` differ from the saved names.
pub struct KeyNameChanges {
    pub removed: Vec<String>,
    /// When the file was written, if it is still there.
    pub written: Option<SystemTime>,
    current: BTreeSet<String>,
}

pub fn difference(home: &Path) -> io::Result<Option<KeyNameChanges>> {
    let saved = optional(std::fs::read_to_string(home.join(STUDIO_FOLDER).join(FILE)))?.unwrap_or_default();
    let saved: BTreeSet<_> = saved.lines().map(str::to_owned).collect();
    let current: BTreeSet<_> = config::masked_variables(home)?.into_keys().filter(|name| is_secret(name)).collect();
    Ok((current != saved).then(|| KeyNameChanges {
        removed: saved.difference(&current).cloned().collect(),
        written: std::fs::metadata(home.join(".env")).and_then(|metadata| metadata.modified()).ok(),
        current,
    }))
}

impl KeyNameChanges {
    /// Saves the current names, so that these changes are not reported again.
    pub fn accept(&self, home: &Path) -> io::Result<()> {
        let names: String = self.current.iter().map(|name| format!("{name}\n")).collect();
        atomic_write::write(&home.join(STUDIO_FOLDER).join(FILE), names.as_bytes())
    }
}
