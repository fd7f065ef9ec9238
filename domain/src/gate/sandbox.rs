//! The user's settings for the sandbox, and the folder that a session works in.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::mode::Mode;
use crate::aggregate::{aggregate, check_length};
use crate::event::events;
use crate::{CommandError, StreamId, problem};

const MAX_FOLDERS: usize = 50;
const MAX_PATH: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SandboxSettings {
    /// Whether commands in the sandbox can use the network.
    pub network: bool,
    /// Folders that they can write to, besides the session's own. Each begins with `/` or `~/`.
    pub folders: Vec<String>,
}

impl Default for SandboxSettings {
    fn default() -> Self {
        Self { network: true, folders: Vec::new() }
    }
}

impl SandboxSettings {
    fn validated(self) -> Result<Self, CommandError> {
        if self.folders.len() > MAX_FOLDERS {
            return Err(CommandError::Invalid(problem::too_many_entries("folders", self.folders.len(), MAX_FOLDERS)));
        }
        let mut folders = Vec::new();
        for written in self.folders.iter().map(|folder| folder.trim()).filter(|folder| !folder.is_empty()) {
            check_length("folders", written, MAX_PATH)?;
            let path: PathBuf = Path::new(written).components().collect();
            let is_plain = (path.has_root() || path.starts_with("~"))
                && path.components().count() > 1
                && !path.components().any(|part| part == Component::ParentDir)
                && !written.contains(char::is_control);
            if !is_plain {
                return Err(CommandError::Invalid(problem::bad_sandbox_folder(written).about("folders")));
            }
            let folder = path.to_string_lossy().into_owned();
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        Ok(Self { folders, ..self })
    }
}

events! {
    pub enum SandboxEvent, SandboxEventType {
        "sandbox.changed" text("settings.folders") => Changed { settings: SandboxSettings },
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Sandbox {
    pub settings: SandboxSettings,
}

aggregate!(Sandbox, "sandbox", SandboxSettings, SandboxEvent);

impl Sandbox {
    pub fn stream() -> StreamId<Self> {
        StreamId::new("sandbox", None)
    }

    fn decide(&self, settings: SandboxSettings) -> Result<Vec<SandboxEvent>, CommandError> {
        let settings = settings.validated()?;
        Ok(Vec::from_iter((settings != self.settings).then_some(SandboxEvent::Changed { settings })))
    }

    fn evolve(&mut self, SandboxEvent::Changed { settings }: SandboxEvent) {
        self.settings = settings;
    }
}

/// The folders of a Hermes profile, on the machine where its agent runs.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProfileFolders {
    pub hermes_home: PathBuf,
    pub user_home: PathBuf,
    /// `terminal.cwd`, if it is set.
    pub configured: Option<PathBuf>,
}

impl ProfileFolders {
    /// The folder that a confined session works in. It never holds the user's home folder or Hermes's.
    pub fn session_folder(&self) -> PathBuf {
        self.folder_in_place_of(self.configured.clone())
    }

    /// `wanted`, unless it holds one of those homes.
    pub fn folder_in_place_of(&self, wanted: Option<PathBuf>) -> PathBuf {
        let is_too_wide = |folder: &PathBuf| self.user_home.starts_with(folder) || self.hermes_home.starts_with(folder);
        wanted.filter(|folder| !is_too_wide(folder)).unwrap_or_else(|| self.hermes_home.join("workspace"))
    }
}

/// What one confined program can reach. The launcher adds what is the same for all: the package caches, the devices and
/// the usual credential files. A path may begin with `~`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct SandboxSpec {
    pub write: Vec<PathBuf>,
    /// Where a confined agent keeps its own login and sessions. It can write there in every mode.
    pub own_folders: Vec<PathBuf>,
    /// These can be read, even inside a hidden folder.
    pub read: Vec<PathBuf>,
    /// These can be read and never changed, because they also run outside the sandbox.
    pub programs: Vec<PathBuf>,
    pub hide: Vec<PathBuf>,
    /// Each is hidden, but for its skills, its programs and the like.
    pub hermes_homes: Vec<PathBuf>,
    /// The user's home folder, where `HOME` names another.
    pub user_home: Option<PathBuf>,
    /// The temporary folder, which is made if it is missing.
    pub temp: Option<PathBuf>,
    pub network: bool,
    /// The package caches are closed too, and no file's mode, owner or time can be changed.
    pub read_only: bool,
    /// The program is a member's. It also cannot read the home folders, the temporary folders, or anything in a Hermes
    /// home but its skills and programs. It shares no package cache.
    pub is_walled: bool,
}

impl SandboxSpec {
    /// The sandbox of a session that works in `folder`.
    pub fn for_session(mode: Mode, folder: PathBuf, settings: &SandboxSettings) -> Self {
        let folders = [folder].into_iter().chain(settings.folders.iter().map(PathBuf::from)).collect();
        match mode {
            Mode::Plan => Self { read: folders, read_only: true, ..Self::default() },
            Mode::Ask | Mode::Workspace | Mode::Full => {
                Self { write: folders, network: settings.network, ..Self::default() }
            }
        }
    }
}
