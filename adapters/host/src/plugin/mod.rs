//! Studio's plugin in a Hermes home. It makes Hermes ask about tool calls that it would otherwise just make.

use std::io::{self};
use std::path::{Path, PathBuf};

use crate::root::optional;
use crate::{config, replace};

pub const NAME: &str = "hermes-studio";
const FILES: [(&str, &str); 2] =
    [("__init__.py", include_str!("__init__.py")), ("plugin.yaml", include_str!("plugin.yaml"))];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnDisk {
    Missing,
    /// Its files are not this release's.
    Different,
    Current,
}

/// The calls of a tool that have all these words in their arguments. In the tool's name, `*` is any text.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Watch {
    pub tool: String,
    pub words: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Plugin {
    home: PathBuf,
}

impl Plugin {
    pub fn in_home(home: &Path) -> Self {
        Self { home: home.to_owned() }
    }

    fn folder(&self) -> PathBuf {
        self.home.join("plugins").join(NAME)
    }

    pub fn on_disk(&self) -> OnDisk {
        let folder = self.folder();
        let is_current =
            |(name, text): &(&str, &str)| std::fs::read(folder.join(name)).is_ok_and(|read| read == text.as_bytes());
        match () {
            () if FILES.iter().all(is_current) => OnDisk::Current,
            () if folder.is_dir() => OnDisk::Different,
            () => OnDisk::Missing,
        }
    }

    pub fn install(&self) -> io::Result<()> {
        // The config comes first, so that one which cannot be edited leaves nothing behind.
        self.list(true)?;
        FILES.iter().try_for_each(|(name, text)| replace::write(&self.folder().join(name), text.as_bytes()))
    }

    pub fn remove(&self) -> io::Result<()> {
        self.list(false)?;
        optional(std::fs::remove_dir_all(self.folder())).map(drop)
    }

    fn list(&self, enabled: bool) -> io::Result<()> {
        config::edit(&self.home, |config| {
            config.set_listed(&["plugins", "disabled"], NAME, false)?;
            config.set_listed(&["plugins", "enabled"], NAME, enabled)
        })
        .map(drop)
    }

    /// Describes the calls that Hermes is to ask about in one of its sessions.
    pub fn watch(&self, session: &str, watches: &[Watch]) -> io::Result<()> {
        if session.contains(['/', '\\']) || session.starts_with('.') {
            return Err(io::Error::other(format!("{session} is not a session's name")));
        }
        let list = self.folder().join("watched").join(session);
        if watches.is_empty() || !self.folder().is_dir() {
            return optional(std::fs::remove_file(list)).map(drop);
        }
        replace::write(&list, &serde_json::to_vec(watches)?)
    }
}
