//! This node's mirrors, and the lock that lets one checkpoint of a folder be taken at a time.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use studio_domain::FolderId;
use studio_host::checkpoints::mirror::Mirror;
use studio_host::checkpoints::mirror_store::MirrorStore;
use tokio::sync::{Mutex, OnceCell, OwnedMutexGuard};

use crate::effects::run_blocking;
use crate::{Context, Result};

const FOLDER: &str = "checkpoints";

#[derive(Default)]
pub(crate) struct Mirrors {
    store: OnceCell<MirrorStore>,
    folders: parking_lot::Mutex<HashMap<FolderId, Arc<Mutex<FolderState>>>>,
}

#[derive(Default)]
pub(crate) struct FolderState {
    /// `None` until it is needed, and again after a while without use.
    pub mirror: Option<Mirror>,
    /// When this node's last scan of the folder began.
    pub scanned: Option<Instant>,
}

pub(super) async fn store(ctx: &Context) -> Result<&MirrorStore> {
    let parent = ctx.config().data_folder.join(FOLDER);
    ctx.state().mirrors.store.get_or_try_init(|| run_blocking(move || MirrorStore::claim(&parent))).await
}

/// Deletes the mirrors of every node. No node may be running.
pub(crate) async fn remove_all(ctx: &Context) -> Result<()> {
    let parent = ctx.config().data_folder.join(FOLDER);
    run_blocking(move || if parent.exists() { std::fs::remove_dir_all(parent) } else { Ok(()) }).await
}

/// `None` if no checkpoint has ever been taken with this data folder.
pub(super) async fn existing_store(ctx: &Context) -> Result<Option<&MirrorStore>> {
    if ctx.config().data_folder.join(FOLDER).is_dir() { store(ctx).await.map(Some) } else { Ok(None) }
}

pub(crate) async fn lock(ctx: &Context, id: &FolderId) -> OwnedMutexGuard<FolderState> {
    let state = ctx.state().mirrors.folders.lock().entry(id.clone()).or_default().clone();
    state.lock_owned().await
}

/// Deletes a folder's mirror, unless a tool is running there. Returns whether it did.
pub(crate) async fn remove_if_idle(ctx: &Context, id: &FolderId) -> Result<bool> {
    let mut state = lock(ctx, id).await;
    if ctx.state().activities.is_watched(id) {
        return Ok(false);
    }
    *state = FolderState::default();
    if let Some(store) = existing_store(ctx).await? {
        tokio::task::block_in_place(|| store.remove(id))?;
    }
    Ok(true)
}

/// Frees the memory of the mirrors that have not been used since `since`.
pub(super) fn close_unused(ctx: &Context, since: Instant) {
    ctx.state().mirrors.folders.lock().retain(|id, state| {
        let is_unused = || state.try_lock().is_ok_and(|state| state.scanned.is_none_or(|scanned| scanned < since));
        Arc::strong_count(state) > 1 || ctx.state().activities.is_watched(id) || !is_unused()
    });
}
