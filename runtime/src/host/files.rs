//! Commands on the workspace.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use studio_domain::Event;
use studio_domain::host::HostEvent;
use studio_domain::trash::Reason;
use studio_host::profiles::{DEFAULT, Profiles, WORKSPACE};
use studio_host::root::Root;
use studio_host::trash::{IN_HOME, IN_WORKSPACE, Trash};
use studio_host::workspace::Workspace;
use studio_host::{HermesHome, gateway};
use studio_store::{Filter, Origin};

use super::trash::Disposal;
use super::{Deed, Enacted, on_disk};
use crate::{Error, Result, Studio};

const RECENT_CHANGES: usize = 1000;

/// Where a profile's workspace is. It is made by the first write.
#[derive(Clone)]
pub struct Folder {
    pub profile: String,
    pub path: PathBuf,
    /// What its trash is kept under.
    pub lineage: String,
    pub(super) trash: Trash,
    /// Out of reach, even if they are inside it.
    pub(super) closed: Vec<PathBuf>,
}

impl Folder {
    pub async fn look<T: Send + 'static>(
        &self,
        at: impl FnOnce(Workspace) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let folder = self.clone();
        on_disk(move || at(Workspace(Root::open(&folder.path)?.without(&folder.closed)))).await
    }

    pub(super) fn create(&self) -> io::Result<Root> {
        Ok(Root::create(&self.path)?.without(&self.closed))
    }
}

/// What an upload does where there is a file of that name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnClash {
    Refuse,
    Replace,
    /// The new one gets a number.
    KeepBoth,
}

pub struct UploadedFile {
    pub name: String,
    pub bytes: Vec<u8>,
    pub on_clash: OnClash,
}

pub enum FileChange {
    /// With `version`, only if the file has not changed since. With `keep_old`, what it held goes to the trash.
    Write {
        path: String,
        content: String,
        version: Option<String>,
        keep_old: bool,
    },
    /// They go in `path`, or a lone one goes at `path` if that is no folder.
    Upload {
        path: String,
        files: Vec<UploadedFile>,
    },
    MakeFolder(String),
    Rename {
        from: String,
        to: String,
    },
    Delete(String),
}

/// Where each file goes. Every clash that has not been decided is named in the error.
fn places_for(workspace: &Workspace, path: &str, files: &[UploadedFile]) -> io::Result<Vec<String>> {
    let (root, is_folder, path) = (&workspace.0, path.ends_with('/'), workspace.inside(path)?);
    let is_folder = is_folder || files.len() > 1 || root.find(&path).is_ok_and(|found| found.is_folder);
    let place = |name: &str| if is_folder { workspace.inside(&format!("./{path}/{name}")) } else { Ok(path.clone()) };
    let mut places = files.iter().map(|file| place(&file.name)).collect::<io::Result<Vec<_>>>()?;
    let (mut taken, mut clashes) = (HashSet::new(), Vec::new());
    if let Some(twice) = places.iter().find(|place| !taken.insert((*place).clone())) {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, format!("file: {twice:.200} is in this upload twice")));
    }
    for (place, file) in places.iter_mut().zip(files) {
        match (root.find(place), file.on_clash) {
            (Err(error), _) if error.kind() == io::ErrorKind::NotFound => {}
            (Err(error), _) => return Err(error),
            (Ok(old), OnClash::Replace) if !old.is_folder => {}
            (Ok(_), OnClash::KeepBoth) => *place = numbered(root, place, &mut taken)?,
            (Ok(_), _) => clashes.push(place.clone()),
        }
    }
    match &clashes[..] {
        [] => Ok(places),
        [one] => Err(io::Error::other(format!("{one} exists already"))),
        all => Err(io::Error::other(format!("each of these exists already: {}", all.join(", ")))),
    }
}

/// If one cannot be written, those before it are taken back.
fn write_all(root: &Root, places: &[String], files: &[UploadedFile], disposal: &mut Disposal) -> io::Result<()> {
    let mut new: Vec<&String> = Vec::new();
    for (place, UploadedFile { bytes, .. }) in places.iter().zip(files) {
        let is_new = root.has(place).is_ok_and(|exists| !exists);
        if let Err(error) = disposal.replace(root, place, bytes, || root.write(place, bytes)) {
            disposal.take_back(root)?;
            return new.iter().try_for_each(|place| root.remove(place)).and(Err(error));
        }
        new.extend(is_new.then_some(place));
    }
    Ok(())
}

/// As `notes (2).txt`, with the first number that is free.
fn numbered(root: &Root, path: &str, taken: &mut HashSet<String>) -> io::Result<String> {
    let ending = std::path::Path::new(path).extension().map_or(0, |ending| ending.len() + 1);
    let ((stem, ending), mut number) = (path.split_at(path.len() - ending), 2_u64);
    loop {
        let place = format!("{stem} ({number}){ending}");
        if !root.has(&place)? && taken.insert(place.clone()) {
            return Ok(place);
        }
        number += 1;
    }
}

impl FileChange {
    fn make(self, workspace: &Workspace, mut disposal: Disposal) -> io::Result<Deed<Option<String>>> {
        let (root, inside) = (&workspace.0, |path: &str| workspace.inside(path));
        let shown = |path: &str| root.path.join(path).display().to_string();
        let written = |path: &str, bytes: usize| HostEvent::FileWritten { path: shown(path), bytes: bytes as u64 };
        let events = match self {
            Self::Write { path, .. } if path.ends_with('/') => {
                let why = format!("path: {path:.200} is a folder's; add the file's name");
                return Err(io::Error::new(io::ErrorKind::InvalidInput, why));
            }
            Self::Write { path, content, version, keep_old } => {
                let path = inside(&path)?;
                let write = || root.write_text(&path, &content, version.as_deref(), studio_host::text::encode_in_place);
                let version =
                    if keep_old { disposal.replace(root, &path, content.as_bytes(), write) } else { write() }?;
                return Ok(disposal.with(Deed::new(Some(version), [written(&path, content.len())])));
            }
            Self::Upload { path, files } => {
                let places = places_for(workspace, &path, &files)?;
                write_all(root, &places, &files, &mut disposal)?;
                places.iter().zip(&files).map(|(place, file)| written(place, file.bytes.len())).collect()
            }
            Self::MakeFolder(path) => {
                let path = inside(&path)?;
                root.make_folder(&path)?;
                vec![HostEvent::FolderMade { path: shown(&path) }]
            }
            Self::Rename { from, to } => {
                let from = inside(&from)?;
                // As `mv` has it, a path that ends in a slash is the folder to move into.
                let name = from.rsplit('/').next().filter(|_| to.ends_with('/')).unwrap_or_default();
                let to = inside(&format!("{to}{name}"))?;
                root.rename(&from, &to)?;
                vec![HostEvent::FileRenamed { from: shown(&from), to: shown(&to) }]
            }
            Self::Delete(path) => {
                let path = inside(&path)?;
                disposal.remove(root, &path, Reason::Deleted)?;
                vec![HostEvent::FileDeleted { path: shown(&path) }]
            }
        };
        Ok(disposal.with(Deed::new(None, events)))
    }
}

impl Studio {
    /// Of the active profile, unless another is named: its agent's folder. `HERMES_WORKSPACE_DIR` stands in for the
    /// default profile's.
    pub async fn workspace(&self, profile: Option<&str>) -> Result<Folder> {
        let profiles = Profiles::in_home(&self.config.hermes_home);
        let profile = match profile.map(str::trim).filter(|name| !name.is_empty()) {
            Some(name) => name.to_lowercase(),
            None => on_disk(move || Ok(profiles.active())).await?,
        };
        let chosen = self.config.workspace.clone().filter(|_| profile == DEFAULT);
        let closed = if chosen.is_some() { Vec::new() } else { self.config.secret_paths() };
        let (path, trash, lineage) = match (self.home(Some(&profile)).await, chosen) {
            (Ok(home), chosen) => {
                let configured = home.look(|home| Ok(HermesHome::read(&home.folder).agent_folder())).await?;
                let path = chosen.or(configured).unwrap_or_else(|| home.folder.join(WORKSPACE));
                (path, home.folder.join(IN_HOME), home.lineage)
            }
            (Err(Error::NoHome), Some(chosen)) => (chosen.clone(), chosen.join(IN_WORKSPACE), DEFAULT.into()),
            (Err(error), _) => return Err(error),
        };
        Ok(Folder { profile, path: std::path::absolute(path)?, lineage, trash: Trash(trash), closed })
    }

    /// Whether the home's gateway is known to have its agent work in another folder than this one.
    pub async fn is_agent_elsewhere(&self, folder: &Folder) -> Result<bool> {
        if folder.profile != DEFAULT || self.connection().await.plugin.is_none() {
            return Ok(false);
        }
        let files = self.home(None).await?.look(|home| Ok(HermesHome::read(&home.folder))).await?;
        Ok(match files.agent_folder() {
            Some(configured) => configured != folder.path || self.has_folder_changed_since_start().await?,
            None => files.runs_commands_here() && !self.keeps_gateway().await?,
        })
    }

    /// A gateway reads `terminal.cwd` only when it starts.
    async fn has_folder_changed_since_start(&self) -> Result<bool> {
        let home = self.config.hermes_home.clone();
        let Some(started) = on_disk(move || Ok(gateway::started_at(&home))).await? else { return Ok(false) };
        let changes = Filter { event_types: vec!["config.changed".into()], newest_first: true, ..Filter::default() };
        let recent = self.store.read(&changes, RECENT_CHANGES).await?;
        Ok(recent.iter().filter(|entry| entry.occurred_at().0 > started).any(|entry| {
            matches!(entry.event(), Ok(Event::Host(HostEvent::ConfigChanged { profile, keys, .. }))
                if profile == DEFAULT && keys.iter().any(|key| ["terminal", "terminal.cwd"].contains(&key.as_str())))
        }))
    }

    /// A write gives the file's new version.
    pub async fn change_files(
        &self,
        origin: &Origin,
        folder: &Folder,
        change: FileChange,
    ) -> Result<Enacted<Option<String>>> {
        let (folder, disposal) = (folder.clone(), Disposal::from_workspace(folder));
        // So that of two saves from one version, only the first holds.
        let _held = self.machine.homes.lock().await;
        self.enact(origin, None, on_disk(move || change.make(&Workspace(folder.create()?), disposal))).await
    }
}
