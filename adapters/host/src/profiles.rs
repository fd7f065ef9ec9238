//! Hermes's profiles. Each is a whole home of its own, in `profiles` under the default one.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::home::read_text;

pub const DEFAULT: &str = "default";
const MAX_NAME: usize = 64;

#[derive(Debug, Clone)]
pub struct Profiles {
    root: PathBuf,
}

fn is_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    name.len() <= MAX_NAME && name.starts_with(is_plain) && name.chars().all(|c| is_plain(c) || "_-".contains(c))
}

impl Profiles {
    pub fn in_home(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    /// One that has gone counts as the default.
    pub fn active(&self) -> String {
        let written = read_text(&self.root.join("active_profile")).ok().flatten().unwrap_or_default();
        Some(written.trim().to_lowercase()).filter(|name| self.home(name).is_ok()).unwrap_or_else(|| DEFAULT.into())
    }

    pub fn home(&self, name: &str) -> io::Result<PathBuf> {
        if !is_name(name) {
            let why = format!("a profile's name is up to {MAX_NAME} letters, digits and the signs _ and -");
            return Err(io::Error::new(ErrorKind::InvalidInput, why));
        }
        let (home, missing) = match name {
            DEFAULT => (self.root.clone(), "there is no Hermes home on this machine".to_owned()),
            _ => (self.root.join("profiles").join(name), format!("there is no profile {name}")),
        };
        if home.is_dir() { Ok(home) } else { Err(io::Error::new(ErrorKind::NotFound, missing)) }
    }
}
