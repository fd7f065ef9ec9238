//! Taking checkpoints of a folder, and reading them back.

pub(crate) mod activities;
pub(crate) mod contents;
pub(crate) mod mirrors;
pub(crate) mod reading;
pub(super) mod recording;
pub mod storage;
pub(crate) mod turn_watch;

use std::path::{Path, PathBuf};

use studio_domain::projects::storage::CheckpointStorage;
use studio_domain::{CommandError, FolderId, problem};
use studio_host::checkpoints::walk::Tree;
use studio_host::fs::root::resolved;
use studio_host::hermes::profiles::WORKSPACE;

use super::folders;
use crate::{Context, Result};

/// A folder that can have checkpoints.
#[derive(Clone)]
pub(crate) struct WatchedFolder {
    pub id: FolderId,
    pub tree: Tree,
}

pub(crate) fn folder_id(folder: &Path) -> FolderId {
    let folder: PathBuf = folder.components().collect();
    FolderId::new(&studio_host::digest(folder.as_os_str().as_encoded_bytes())[..32])
}

impl WatchedFolder {
    /// `path` has its links resolved.
    pub async fn open(ctx: &Context, path: &Path) -> Result<Self> {
        if !folders::is_in_place(path) {
            return Err(CommandError::Conflict(problem::does_not_exist(path.display())).into());
        }
        let folder: PathBuf = path.components().collect();

        folders::require_narrow(ctx, &folder)?;
        // Attachments are blobs already, and must go when their chat is erased.
        let attachments = ctx.config().hermes_home.join(WORKSPACE).join("attachments");
        let skipped =
            ctx.config().secret_paths().into_iter().chain([attachments]).map(|path| resolved(&path)).collect();
        let max_bytes = ctx.store().load(CheckpointStorage::stream()).await?.max_folder_bytes();
        Ok(Self { id: folder_id(&folder), tree: Tree { folder, skipped, max_bytes } })
    }

    pub fn path(&self) -> &Path {
        &self.tree.folder
    }
}
