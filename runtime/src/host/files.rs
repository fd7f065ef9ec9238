//! Commands on the workspace.

use std::io;
use std::path::PathBuf;

use studio_domain::host::HostEvent;
use studio_host::profiles::{DEFAULT, Profiles};
use studio_host::root::Root;
use studio_host::workspace::Workspace;
use studio_store::Origin;

use super::{Deed, Enacted, on_disk};
use crate::{Result, Studio};

/// Where a profile's workspace is. It is made by the first write.
#[derive(Clone)]
pub struct Folder {
    pub profile: String,
    pub path: PathBuf,
}

impl Folder {
    pub async fn look<T: Send + 'static>(
        &self,
        at: impl FnOnce(Workspace) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let path = self.path.clone();
        on_disk(move || at(Workspace(Root::open(&path)?))).await
    }
}

pub enum FileChange {
    /// With `version`, only if the file has not changed since.
    Write {
        path: String,
        content: String,
        version: Option<String>,
    },
    /// Each is a name and its bytes. They go in `path`, or a lone one goes at `path` if that is no folder.
    Upload {
        path: String,
        files: Vec<(String, Vec<u8>)>,
        replace: bool,
    },
    MakeFolder(String),
    Rename {
        from: String,
        to: String,
    },
    Delete(String),
}

impl FileChange {
    fn make(self, workspace: &Workspace) -> io::Result<Deed<Option<String>>> {
        let (root, inside) = (&workspace.0, |path: &str| workspace.inside(path));
        let shown = |path: &str| root.path.join(path).display().to_string();
        let written = |path: &str, bytes: usize| HostEvent::FileWritten { path: shown(path), bytes: bytes as u64 };
        let events = match self {
            Self::Write { path, content, version } => {
                let path = inside(&path)?;
                let version =
                    root.write_text(&path, &content, version.as_deref(), studio_host::text::encode_in_place)?;
                return Ok(Deed::new(Some(version), [written(&path, content.len())]));
            }
            Self::Upload { path, files, replace } => {
                let (is_folder, path) = (path.ends_with('/'), inside(&path)?);
                let is_folder = is_folder || files.len() > 1 || root.find(&path).is_ok_and(|found| found.is_folder);
                let place = |name: &str| if is_folder { inside(&format!("./{path}/{name}")) } else { Ok(path.clone()) };
                let places = files.iter().map(|(name, _)| place(name)).collect::<io::Result<Vec<_>>>()?;
                if let Some(taken) =
                    places.iter().find(|place| root.find(place).is_ok_and(|found| found.is_folder || !replace))
                {
                    return Err(io::Error::other(format!("{taken} exists already")));
                }
                let write = |(place, (_, bytes)): (&String, &(String, Vec<u8>))| {
                    root.write(place, bytes).map(|()| written(place, bytes.len()))
                };
                places.iter().zip(&files).map(write).collect::<io::Result<_>>()?
            }
            Self::MakeFolder(path) => {
                let path = inside(&path)?;
                root.make_folder(&path)?;
                vec![HostEvent::FolderMade { path: shown(&path) }]
            }
            Self::Rename { from, to } => {
                let (from, to) = (inside(&from)?, inside(&to)?);
                root.rename(&from, &to)?;
                vec![HostEvent::FileRenamed { from: shown(&from), to: shown(&to) }]
            }
            Self::Delete(path) => {
                let path = inside(&path)?;
                root.remove(&path)?;
                vec![HostEvent::FileDeleted { path: shown(&path) }]
            }
        };
        Ok(Deed::new(None, events))
    }
}

impl Studio {
    /// Of the active profile, unless another is named. `HERMES_WORKSPACE_DIR` stands in for the default profile's.
    pub async fn workspace(&self, profile: Option<&str>) -> Result<Folder> {
        let profiles = Profiles::in_home(&self.config.hermes_home);
        let profile = match profile.map(str::trim).filter(|name| !name.is_empty()) {
            Some(name) => name.to_lowercase(),
            None => on_disk(move || Ok(profiles.active())).await?,
        };
        let path = match &self.config.workspace {
            Some(chosen) if profile == DEFAULT => chosen.clone(),
            _ => self.home(Some(&profile)).await?.folder.join("workspace"),
        };
        Ok(Folder { profile, path: std::path::absolute(path)? })
    }

    /// A write gives the file's new version.
    pub async fn change_files(
        &self,
        origin: &Origin,
        folder: &Folder,
        change: FileChange,
    ) -> Result<Enacted<Option<String>>> {
        let path = folder.path.clone();
        // So that of two saves from one version, only the first holds.
        let _held = self.machine.homes.lock().await;
        self.enact(origin, None, on_disk(move || change.make(&Workspace(Root::create(&path)?)))).await
    }
}
