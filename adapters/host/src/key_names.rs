//! The names of the secrets that `.env` had when it was last looked at. They are noted in the home, so that a removal is
//! found once, by whichever node, also if no Studio was running at the time.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use crate::root::optional;
use crate::{STUDIO_FOLDER, config, replace};

const FILE: &str = "key-names";

pub fn is_secret(variable: &str) -> bool {
    ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|word| variable.contains(word))
}

/// How `.env` differs from the note.
pub struct Difference {
    pub removed: Vec<String>,
    /// When the file was written, if it is still there.
    pub written: Option<SystemTime>,
    now: BTreeSet<String>,
}

pub fn difference(home: &Path) -> io::Result<Option<Difference>> {
    let noted = optional(std::fs::read_to_string(home.join(STUDIO_FOLDER).join(FILE)))?.unwrap_or_default();
    let noted: BTreeSet<_> = noted.lines().map(str::to_owned).collect();
    let now: BTreeSet<_> = config::masks(home)?.into_keys().filter(|name| is_secret(name)).collect();
    Ok((now != noted).then(|| Difference {
        removed: noted.difference(&now).cloned().collect(),
        written: std::fs::metadata(home.join(".env")).and_then(|facts| facts.modified()).ok(),
        now,
    }))
}

impl Difference {
    pub fn accept(&self, home: &Path) -> io::Result<()> {
        let names: String = self.now.iter().map(|name| format!("{name}\n")).collect();
        replace::write(&home.join(STUDIO_FOLDER).join(FILE), names.as_bytes())
    }
}
