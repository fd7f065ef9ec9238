//! Choosing, making or cloning a project's folder.

use std::path::{Path, PathBuf};

use studio_domain::{CommandError, problem};
use studio_host::fs::root::resolved;
use studio_host::git;

use super::checkpoints::WatchedFolder;
use crate::effects::run_blocking;
use crate::{Context, Result};

const MAX_LISTED: usize = 2000;

pub enum FolderSource {
    Existing,
    /// It is made if it does not exist.
    New,
    CloneOf(String),
}

/// A path as a person writes it.
fn absolute(ctx: &Context, written: &str) -> Result<PathBuf, CommandError> {
    let path = Path::new(written.trim());
    let path = path.strip_prefix("~").map_or(path.to_owned(), |rest| ctx.config().user_home.join(rest));
    if !path.is_absolute() || written.contains('\0') {
        return Err(CommandError::Invalid(problem::path_not_absolute(format!("{written:.200}")).about("path")));
    }
    Ok(resolved(&path).components().collect())
}

/// Refuses a folder that would give an agent the user's home folder, or the secrets of Hermes or Studio.
pub(super) fn require_narrow(ctx: &Context, folder: &Path) -> Result<(), CommandError> {
    let config = ctx.config();
    let homes = [&config.user_home, &config.hermes_home, &config.data_folder, &config.backups.0];
    if homes.iter().any(|home| resolved(&std::path::absolute(home).unwrap_or_default()).starts_with(folder)) {
        return Err(CommandError::Invalid(problem::folder_too_wide(folder.display()).about("path")));
    }
    Ok(())
}

/// A folder's path is stored with links resolved. An agent that works around the folder could put a link in its place,
/// and so lead the next one anywhere.
pub(crate) fn is_in_place(folder: &Path) -> bool {
    folder.is_dir() && folder.canonicalize().is_ok_and(|real| real == folder)
}

/// Gives the folder's path with links resolved, once it exists and can have checkpoints.
pub(super) async fn prepare(ctx: &Context, written: &str, source: &FolderSource) -> Result<String> {
    let path = absolute(ctx, written)?;
    require_narrow(ctx, &path)?;
    match source {
        FolderSource::Existing => {}
        FolderSource::New => tokio::fs::create_dir_all(&path).await?,
        FolderSource::CloneOf(url) => git::remote::clone(url.trim(), &path).await?,
    }
    if !path.is_dir() {
        let problem = if path.exists() { problem::not_a_folder } else { problem::does_not_exist };
        return Err(CommandError::Invalid(problem(path.display()).about("path")).into());
    }
    let WatchedFolder { tree, .. } = WatchedFolder::open(ctx, &resolved(&path)).await?;
    run_blocking(move || tree.check_size().map(|()| tree.folder.to_string_lossy().into_owned())).await
}

pub struct FolderListing {
    pub path: PathBuf,
    /// The names of the folders in it, each with whether it is a Git repository.
    pub folders: Vec<(String, bool)>,
    pub is_truncated: bool,
}

/// For the folder picker. By default it lists the user's home folder.
pub async fn list(ctx: &Context, written: Option<&str>) -> Result<FolderListing> {
    let path = absolute(ctx, written.filter(|path| !path.trim().is_empty()).unwrap_or("~"))?;
    if !path.is_dir() {
        return Err(CommandError::NotFound(problem::not_a_folder(path.display()).about("path")).into());
    }
    run_blocking(move || {
        let entries = std::fs::read_dir(&path)?.flatten().filter(|entry| entry.path().is_dir());
        let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort_by_cached_key(|name| (name.starts_with('.'), name.to_lowercase()));
        let is_truncated = names.len() > MAX_LISTED;
        let described = |name: String| (git::is_repository(&path.join(&name)), name);
        let folders = names.into_iter().take(MAX_LISTED).map(described).map(|(is, name)| (name, is)).collect();
        Ok(FolderListing { path, folders, is_truncated })
    })
    .await
}
