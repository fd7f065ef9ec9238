//! Studio's plugin in a Hermes home. It makes Hermes ask about tool calls that it would otherwise make without asking.

use std::io;
use std::path::{Path, PathBuf};

use studio_domain::problem;

use super::config;
use crate::fs::atomic_write;
use crate::fs::root::optional;

pub const NAME: &str = "hermes-studio";
const FILES: [(&str, &str); 2] = [
    ("__init__.py", include_str!("../../../../../plugin/src/hermes_studio_plugin/__init__.py")),
    ("plugin.yaml", include_str!("../../../../../plugin/src/hermes_studio_plugin/plugin.yaml")),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PluginOnDisk {
    Missing,
    /// The plugin's files are not those of this release.
    Different,
    Current,
}

/// Matches the calls of a tool that have all these words in their arguments. In the tool's name, `*` stands for any
/// text.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct ToolFilter {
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

    pub fn on_disk(&self) -> PluginOnDisk {
        let folder = self.folder();
        let is_current =
            |(name, text): &(&str, &str)| std::fs::read(folder.join(name)).is_ok_and(|read| read == text.as_bytes());
        if FILES.iter().all(is_current) {
            PluginOnDisk::Current
        } else if folder.is_dir() {
            PluginOnDisk::Different
        } else {
            PluginOnDisk::Missing
        }
    }

    pub fn install(&self) -> io::Result<()> {
        // Edit the config first, so that no files are left behind if it cannot be edited.
        self.set_enabled(true)?;
        FILES.iter().try_for_each(|(name, text)| atomic_write::write(&self.folder().join(name), text.as_bytes()))
    }

    pub fn remove(&self) -> io::Result<()> {
        self.set_enabled(false)?;
        optional(std::fs::remove_dir_all(self.folder())).map(drop)
    }

    fn set_enabled(&self, enabled: bool) -> io::Result<()> {
        config::edit(&self.home, |config| {
            config.set_listed(&["plugins", "disabled"], NAME, false)?;
            config.set_listed(&["plugins", "enabled"], NAME, enabled)
        })
        .map(drop)
    }

    /// Tells the plugin which calls Hermes must ask about in one of its sessions.
    pub fn write_filters(&self, session: &str, filters: &[ToolFilter]) -> io::Result<()> {
        if session.contains(['/', '\\']) || session.starts_with('.') {
            return Err(io::Error::other(problem::bad_session_name(session)));
        }
        let list = self.folder().join("watched").join(session);
        if filters.is_empty() || !self.folder().is_dir() {
            return optional(std::fs::remove_file(list)).map(drop);
        }
        atomic_write::write(&list, &serde_json::to_vec(filters)?)
    }
}
