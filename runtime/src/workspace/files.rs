//! Finding a profile's workspace, and changing its files.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use studio_domain::hermes::host_events::{HostEvent, HostEventType};
use studio_domain::projects::attribution::Reach;
use studio_domain::workspace::trash::{TrashEventType, TrashReason};
use studio_domain::{Event, Position, TrashId, problem};
use studio_host::fs::root::{Root, resolved};
use studio_host::fs::text;
use studio_host::hermes;
use studio_host::hermes::home::HermesHome;
use studio_host::hermes::profiles::{DEFAULT, Profiles, WORKSPACE};
use studio_host::workspace::browse::Workspace;
use studio_host::workspace::trash::{IN_HOME, IN_WORKSPACE, Trash};
use studio_store::{CommandOrigin, Filter};

use super::trash::TrashMoves;
use crate::backends::connection::monitor;
use crate::effects::{self, EffectResult, RecordedEffect, run_blocking};
use crate::hermes::{gateway, homes};
use crate::projects::checkpoints::{activities, folder_id};
use crate::projects::workplace;
use crate::{Context, Error, Result};

const RECENT_CHANGES: usize = 1000;
/// In the data folder.
pub(super) const OWN_TRASHES: &str = "trash";

/// A folder that the file browser works in. It is made by the first write.
#[derive(Clone)]
pub struct WorkspaceFolder {
    pub profile: String,
    pub path: PathBuf,
    /// The key under which its trash is recorded.
    pub lineage: String,
    pub(crate) trash: Trash,
    /// Paths that cannot be read or written, even if they are inside the workspace.
    pub(crate) hidden_paths: Vec<PathBuf>,
}

impl WorkspaceFolder {
    /// A folder that is no profile's workspace, such as a project's. Its trash is in the data folder.
    pub(super) fn with_own_trash(ctx: &Context, path: PathBuf, id: &str) -> Self {
        Self {
            profile: DEFAULT.into(),
            path,
            lineage: format!("folder-{id}"),
            trash: Trash(ctx.config().data_folder.join(OWN_TRASHES).join(id)),
            hidden_paths: ctx.config().secret_paths(),
        }
    }

    pub(crate) async fn at(ctx: &Context, path: PathBuf) -> Result<Self> {
        let real = resolved(&path);
        let of_profile = super::trash::profile_workspaces(ctx).await?.into_iter().find(|it| resolved(&it.path) == real);
        Ok(of_profile.unwrap_or_else(|| Self::with_own_trash(ctx, path, folder_id(&real).as_str())))
    }

    pub(crate) async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(Workspace) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let folder = self.clone();
        run_blocking(move || read(Workspace(Root::open(&folder.path)?.excluding(&folder.hidden_paths)))).await
    }

    pub(crate) fn create(&self) -> io::Result<Root> {
        Ok(Root::create(&self.path)?.excluding(&self.hidden_paths))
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
    /// With `version`, it is refused if the file has changed since. With `keep_old`, the old content goes to the trash.
    Write {
        path: String,
        content: String,
        version: Option<String>,
        keep_old: bool,
    },
    /// The files go into the folder `path`. A single file is written to `path` itself if that is not a folder.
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

/// The path that each uploaded file is written to. The error names every clash that the caller has not decided on.
fn upload_paths(workspace: &Workspace, path: &str, files: &[UploadedFile]) -> io::Result<Vec<String>> {
    let root = &workspace.0;
    let is_folder = path.ends_with('/');
    let path = workspace.relative_path(path)?;
    let is_folder = is_folder || files.len() > 1 || root.info(&path).is_ok_and(|entry| entry.is_folder);
    let destination =
        |name: &str| if is_folder { workspace.relative_path(&format!("./{path}/{name}")) } else { Ok(path.clone()) };
    let mut paths = files.iter().map(|file| destination(&file.name)).collect::<io::Result<Vec<_>>>()?;
    let mut taken = HashSet::new();
    let mut clashes = Vec::new();
    if let Some(twice) = paths.iter().find(|destination| !taken.insert((*destination).clone())) {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            problem::twice_in_upload(format!("{twice:.200}")).about("file"),
        ));
    }
    for (destination, file) in paths.iter_mut().zip(files) {
        match (root.info(destination), file.on_clash) {
            (Err(error), _) if error.kind() == io::ErrorKind::NotFound => {}
            (Err(error), _) => return Err(error),
            (Ok(old), OnClash::Replace) if !old.is_folder => {}
            (Ok(_), OnClash::KeepBoth) => *destination = numbered(root, destination, &mut taken)?,
            (Ok(_), _) => clashes.push(destination.clone()),
        }
    }
    match &clashes[..] {
        [] => Ok(paths),
        [one] => Err(io::Error::other(problem::exists_already(one))),
        all => Err(io::Error::other(problem::several_exist(all.join(", ")))),
    }
}

/// Writes all the files. If one cannot be written, those before it are undone.
fn write_all(root: &Root, paths: &[String], files: &[UploadedFile], trash_moves: &mut TrashMoves) -> io::Result<()> {
    let mut created: Vec<&String> = Vec::new();
    for (path, UploadedFile { bytes, .. }) in paths.iter().zip(files) {
        let is_new = root.has(path).is_ok_and(|exists| !exists);
        if let Err(error) = trash_moves.replace(root, path, bytes, || root.write(path, bytes)) {
            trash_moves.undo(root)?;
            return created.iter().try_for_each(|path| root.remove(path)).and(Err(error));
        }
        if is_new {
            created.push(path);
        }
    }
    Ok(())
}

/// A path such as `notes (2).txt`, with the first number that is free.
fn numbered(root: &Root, path: &str, taken: &mut HashSet<String>) -> io::Result<String> {
    let extension = Path::new(path).extension().map_or(0, |extension| extension.len() + 1);
    let (stem, extension) = path.split_at(path.len() - extension);
    let mut number = 2_u64;
    loop {
        let candidate = format!("{stem} ({number}){extension}");
        if !root.has(&candidate)? && taken.insert(candidate.clone()) {
            return Ok(candidate);
        }
        number += 1;
    }
}

impl FileChange {
    fn named_paths(&self) -> Vec<&str> {
        match self {
            Self::Write { path, .. } | Self::Upload { path, .. } | Self::MakeFolder(path) | Self::Delete(path) => {
                vec![path]
            }
            Self::Rename { from, to } => vec![from, to],
        }
    }

    fn apply(self, workspace: &Workspace, mut trash_moves: TrashMoves) -> io::Result<EffectResult<Option<String>>> {
        let root = &workspace.0;
        let inside = |path: &str| workspace.relative_path(path);
        let absolute = |path: &str| root.path.join(path).display().to_string();
        let written = |path: &str, bytes: usize| HostEvent::FileWritten { path: absolute(path), bytes: bytes as u64 };
        let events = match self {
            Self::Write { path, .. } if path.ends_with('/') => {
                return Err(io::Error::new(
                    io::ErrorKind::InvalidInput,
                    problem::path_of_folder(format!("{path:.200}")).about("path"),
                ));
            }
            Self::Write { path, content, version, keep_old } => {
                let path = inside(&path)?;
                let write = || root.write_text(&path, &content, version.as_deref(), text::encode_in_place);
                let version =
                    if keep_old { trash_moves.replace(root, &path, content.as_bytes(), write) } else { write() }?;
                return Ok(trash_moves.attach_to(EffectResult::new(Some(version), [written(&path, content.len())])));
            }
            Self::Upload { path, files } => {
                let paths = upload_paths(workspace, &path, &files)?;
                write_all(root, &paths, &files, &mut trash_moves)?;
                paths.iter().zip(&files).map(|(path, file)| written(path, file.bytes.len())).collect()
            }
            Self::MakeFolder(path) => {
                let path = inside(&path)?;
                root.make_folder(&path)?;
                vec![HostEvent::FolderMade { path: absolute(&path) }]
            }
            Self::Rename { from, to } => {
                let from = inside(&from)?;
                // As with `mv`, a path that ends in a slash is the folder to move into.
                let name = from.rsplit('/').next().filter(|_| to.ends_with('/')).unwrap_or_default();
                let to = inside(&format!("{to}{name}"))?;
                root.rename(&from, &to)?;
                vec![HostEvent::FileRenamed { from: absolute(&from), to: absolute(&to) }]
            }
            Self::Delete(path) => {
                let path = inside(&path)?;
                trash_moves.remove(root, &path, TrashReason::Deleted)?;
                vec![HostEvent::FileDeleted { path: absolute(&path) }]
            }
        };
        Ok(trash_moves.attach_to(EffectResult::new(None, events)))
    }
}

/// The folder that a profile's agent works in, by default the active profile's. `HERMES_WORKSPACE_DIR` overrides it for
/// the default profile.
pub async fn find_folder(ctx: &Context, profile: Option<&str>) -> Result<WorkspaceFolder> {
    let profiles = Profiles::in_home(&ctx.config().hermes_home);
    let profile = match profile.map(str::trim).filter(|name| !name.is_empty()) {
        Some(name) => name.to_lowercase(),
        None => run_blocking(move || Ok(profiles.active())).await?,
    };
    let configured_folder = ctx.config().workspace.clone().filter(|_| profile == DEFAULT);
    let hidden_paths = if configured_folder.is_some() { Vec::new() } else { ctx.config().secret_paths() };
    let (path, trash, lineage) = match (homes::find(ctx, Some(&profile)).await, configured_folder) {
        (Ok(home), configured_folder) => {
            let configured = home.read(|home| Ok(HermesHome::read(&home.folder).agent_folder())).await?;
            let path = configured_folder.or(configured).unwrap_or_else(|| home.folder.join(WORKSPACE));
            (path, home.folder.join(IN_HOME), home.lineage)
        }
        (Err(Error::NoHome), Some(configured_folder)) => {
            (configured_folder.clone(), configured_folder.join(IN_WORKSPACE), DEFAULT.into())
        }
        (Err(error), _) => return Err(error),
    };
    Ok(WorkspaceFolder { profile, path: std::path::absolute(path)?, lineage, trash: Trash(trash), hidden_paths })
}

/// Whether the home's gateway is known to have its agent work in another folder than this one.
pub async fn is_agent_elsewhere(ctx: &Context, folder: &WorkspaceFolder) -> Result<bool> {
    let connection = monitor::default_connection(ctx).await;
    if folder.profile != DEFAULT || !connection.is_of_home() {
        return Ok(false);
    }
    if connection.gate.is_some() {
        return Ok(
            workplace::default_folder(ctx, studio_domain::backends::backend::DEFAULT, &connection) != folder.path
        );
    }
    let files = homes::find(ctx, None).await?.read(|home| Ok(HermesHome::read(&home.folder))).await?;
    Ok(match files.agent_folder() {
        Some(configured) => configured != folder.path || has_folder_changed_since_start(ctx).await?,
        None => files.runs_commands_here() && !gateway::is_supervised(ctx).await?,
    })
}

/// A gateway reads `terminal.cwd` only when it starts.
async fn has_folder_changed_since_start(ctx: &Context) -> Result<bool> {
    let home = ctx.config().hermes_home.clone();
    let Some(started) = run_blocking(move || Ok(hermes::gateway::started_at(&home))).await? else { return Ok(false) };
    let changes =
        Filter { event_types: vec![HostEventType::ConfigChanged.into()], newest_first: true, ..Filter::default() };
    let recent = ctx.store().read(&changes, RECENT_CHANGES).await?;
    Ok(recent.iter().filter(|entry| entry.occurred_at().0 > started).any(|entry| {
        matches!(entry.event(), Ok(Event::Host(HostEvent::ConfigChanged { profile, keys, .. }))
                if profile == DEFAULT && keys.iter().any(|key| ["terminal", "terminal.cwd"].contains(&key.as_str())))
    }))
}

pub struct ChangedFiles {
    pub position: Position,
    /// The path in the workspace that the change wrote, made, renamed to or deleted. For an upload, the first file's.
    pub path: String,
    /// The file's new version, after a write.
    pub version: Option<String>,
    /// What was deleted or replaced.
    pub trashed: Vec<TrashId>,
}

/// Makes a change in a folder. The result is read from the commit, so a repeated command gets the same.
pub async fn change(
    ctx: &Context,
    origin: &CommandOrigin,
    folder: &WorkspaceFolder,
    change: FileChange,
) -> Result<ChangedFiles> {
    let is_write = matches!(change, FileChange::Write { .. });
    let reach = Reach::Paths(change.named_paths().iter().map(|path| resolved(&folder.path.join(path))).collect());
    let work = change_once(ctx, origin, folder.clone(), change);
    let RecordedEffect { commit, outcome } = activities::apart_from_turns(ctx, &folder.path, reach, work).await?;
    let payload = commit.entries.first().map(|entry| entry.json()).transpose()?.unwrap_or_default();
    let absolute = Path::new(payload["to"].as_str().or(payload["path"].as_str()).unwrap_or_default());
    let path = absolute.strip_prefix(&folder.path).unwrap_or(absolute).display().to_string();
    let version = match outcome {
        // A repeated command writes nothing, so the version is read from the file.
        None if is_write => {
            let path = path.clone();
            folder.read(move |workspace| workspace.0.read_text(&path)).await.ok().map(|text| text.version)
        }
        outcome => outcome.flatten(),
    };
    let trashed = commit.entries.iter().filter(|entry| entry.event_type == TrashEventType::Added);
    let trashed = trashed.map(|entry| TrashId::new(&entry.stream_id)).collect();
    Ok(ChangedFiles { position: commit.position, path, version, trashed })
}

async fn change_once(
    ctx: &Context,
    origin: &CommandOrigin,
    folder: WorkspaceFolder,
    change: FileChange,
) -> Result<RecordedEffect<Option<String>>> {
    let trash_moves = TrashMoves::from_workspace(&folder);
    // The lock makes sure that, of two saves from the same version, only the first succeeds.
    let _held = ctx.state().tracked_homes.lock().await;
    let effect = run_blocking(move || change.apply(&Workspace(folder.create()?), trash_moves));
    effects::run_and_record(ctx, origin, None, effect).await
}
