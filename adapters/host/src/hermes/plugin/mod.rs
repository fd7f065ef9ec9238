//! Studio's plugin in a Hermes home. It puts the gate and the sandbox inside the agent's loop.

use std::io;
use std::path::{Path, PathBuf};

use super::config;
use super::home::HermesHome;
use crate::fs::atomic_write;
use crate::fs::root::optional;

pub const NAME: &str = "hermes-studio";
/// A link to Studio's binary, which the plugin starts the sandbox with if Studio itself is on another machine.
const LAUNCHER_LINK: &str = "launcher";

macro_rules! plugin_files {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../../../../plugin/src/hermes_studio_plugin/", $name)))),+]
    };
}

pub const FILES: &[(&str, &str)] = plugin_files![
    "plugin.yaml",
    "__init__.py",
    "agents.py",
    "channel.py",
    "context_files.py",
    "dangers.py",
    "delegation.py",
    "diagnosis.py",
    "diffs.py",
    "learning.py",
    "memory.py",
    "model_calls.py",
    "orphans.py",
    "programs.py",
    "replay.py",
    "replies.py",
    "review.py",
    "routes.py",
    "sandbox.py",
    "shell.py",
    "stops.py",
    "studio_tools.py",
    "tool_calls.py",
    "transcript.py",
    "turn.py",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PluginOnDisk {
    Missing,
    /// The plugin's files are not those of this release.
    Different,
    Current,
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

    /// A plugin that the home's config does not enable counts as missing.
    pub fn on_disk(&self, home: &HermesHome) -> PluginOnDisk {
        if !home.enables_plugin(NAME) {
            return PluginOnDisk::Missing;
        }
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
        // An earlier release kept lists of calls there.
        optional(std::fs::remove_dir_all(self.folder().join("watched")))?;
        FILES.iter().try_for_each(|(name, text)| atomic_write::write(&self.folder().join(name), text.as_bytes()))
    }

    pub fn link_launcher(&self, launcher: &Path) -> io::Result<()> {
        let link = self.folder().join(LAUNCHER_LINK);
        optional(std::fs::remove_file(&link))?;
        std::os::unix::fs::symlink(launcher, link)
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
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn every_file_of_the_plugin_is_installed() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../plugin/src/hermes_studio_plugin"));
        let files = folder.unwrap().map(Result::unwrap).filter(|file| file.path().is_file());
        let names: BTreeSet<_> = files.map(|file| file.file_name().into_string().unwrap()).collect();
        assert_eq!(names, super::FILES.iter().map(|(name, _)| (*name).to_owned()).collect());
    }
}
