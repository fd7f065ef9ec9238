//! Keeping checkpoints and mirrors within their room, and clear of what has been erased.

use std::time::{Duration, Instant, UNIX_EPOCH};

use studio_domain::projects::checkpoint::{CheckpointEventType, Checkpoints};
use studio_domain::projects::storage::{CheckpointStorage, StorageEvent};
use studio_domain::{Aggregate, CommandError, FolderId, Millis, Position, ProjectId, problem};
use studio_host::checkpoints::mirror_store::StoredMirror;
use studio_store::{Change, CommandOrigin, Commit, Filter};
use tokio::task::block_in_place;

use super::reading::{self, Checkpoint};
use super::{folder_id, mirrors, recording};
use crate::history::erasure;
use crate::projects::commands;
use crate::{Context, Error, Result};

/// Checkpoints come in bursts, and adding up their sizes is not free.
const PAUSE: Duration = Duration::from_secs(3);
const MIRROR_MEMORY_TIME: Duration = Duration::from_secs(600);
const MAX_DROPPED_AT_ONCE: usize = 200;

pub struct StorageUse {
    pub limit_bytes: u64,
    /// The contents of the changed files, in the log's database.
    pub change_bytes: u64,
    /// This node's mirrors.
    pub mirror_bytes: u64,
    /// The time of the oldest checkpoint that has not been dropped.
    pub oldest: Option<Millis>,
}

async fn stored_mirrors(ctx: &Context) -> Result<Vec<StoredMirror>> {
    Ok(mirrors::existing_store(ctx).await?.map_or(Ok(Vec::new()), |store| block_in_place(|| store.list()))?)
}

pub(crate) async fn mirror_bytes(ctx: &Context) -> Result<u64> {
    Ok(stored_mirrors(ctx).await?.iter().map(|mirror| mirror.bytes).sum())
}

pub async fn usage(ctx: &Context) -> Result<StorageUse> {
    let storage = ctx.store().load(CheckpointStorage::stream()).await?;
    let oldest = ctx.store().read(&Filter { after: storage.dropped_through, ..reading::recorded() }, 1).await?.pop();
    Ok(StorageUse {
        limit_bytes: storage.limit_bytes,
        change_bytes: ctx.store().blob_bytes_of(CheckpointEventType::Recorded).await?,
        mirror_bytes: mirror_bytes(ctx).await?,
        oldest: oldest.map(|entry| entry.recorded_at),
    })
}

pub async fn set_limit(ctx: &Context, origin: &CommandOrigin, limit_bytes: u64) -> Result<Commit> {
    let commit =
        ctx.store().execute(origin, CheckpointStorage::stream(), StorageEvent::Limited { limit_bytes }).await?;
    prune(ctx, &origin.by_system()).await.map(|()| commit)
}

async fn drop_checkpoints(
    ctx: &Context,
    origin: &CommandOrigin,
    through: Position,
    folder: Option<&FolderId>,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut storage = change.load(CheckpointStorage::stream()).await?;
        let after = if folder.is_some() { Position::START } else { storage.dropped_through };
        change.decide(&mut storage, StorageEvent::Dropped { through, folder: folder.cloned() }).await?;
        change.release_blobs(CheckpointEventType::Recorded, after, through, folder.map(FolderId::as_str));
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// The number of checkpoints up to `through` that have not been dropped by their age or for room.
pub(crate) async fn count_kept(ctx: &Context, through: Position) -> Result<u64> {
    let after = ctx.store().load(CheckpointStorage::stream()).await?.dropped_through;
    Ok(ctx.store().count(&Filter { after, until: Some(through), ..reading::recorded() }).await?.unsigned_abs())
}

/// Drops the checkpoints up to `until`, a few at a time so that other writes need not wait. Returns their number.
pub(crate) async fn drop_older(ctx: &Context, origin: &CommandOrigin, until: Position) -> Result<u64> {
    let mut dropped = 0;
    loop {
        let after = ctx.store().load(CheckpointStorage::stream()).await?.dropped_through;
        let oldest = Filter { after, until: Some(until), ..reading::recorded() };
        let entries = ctx.store().read(&oldest, MAX_DROPPED_AT_ONCE).await?;
        let Some(last) = entries.last() else { return Ok(dropped) };
        drop_checkpoints(ctx, origin, last.position, None).await?;
        dropped += entries.len() as u64;
    }
}

/// Deletes the contents of all the checkpoints of a project's folder, and its mirror.
pub async fn clear_project(ctx: &Context, origin: &CommandOrigin, id: &ProjectId) -> Result<Commit> {
    let folder = folder_id(commands::find(&ctx.read().await?, id).await?.spec.path.as_ref());
    if !mirrors::remove_if_idle(ctx, &folder).await? {
        return Err(CommandError::Conflict(problem::turn_still_open()).into());
    }
    let commit = drop_checkpoints(ctx, origin, ctx.store().head().await?, Some(&folder)).await?;
    ctx.store().truncate_wal().await?;
    Ok(commit)
}

/// Drops whichever is older, a checkpoint or a mirror's last use, until the rest fits.
async fn prune(ctx: &Context, origin: &CommandOrigin) -> Result<()> {
    let mut unpruned = stored_mirrors(ctx).await?.into_iter().peekable();
    loop {
        let StorageUse { limit_bytes, change_bytes, mirror_bytes, oldest } = usage(ctx).await?;
        let excess = (change_bytes + mirror_bytes).saturating_sub(limit_bytes);
        // A mirror's last use comes just before the checkpoint that it led to.
        let last_used = |mirror: &StoredMirror| {
            Millis(mirror.last_used.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64)
                + MIRROR_MEMORY_TIME
        };
        if excess == 0 {
            return Ok(());
        } else if let Some(mirror) = unpruned.next_if(|mirror| oldest.is_none_or(|oldest| last_used(mirror) < oldest)) {
            mirrors::remove_if_idle(ctx, &mirror.id).await?;
            continue;
        }
        let after = ctx.store().load(CheckpointStorage::stream()).await?.dropped_through;
        let (mut through, mut freed_at_most) = (None, 0);
        for entry in ctx.store().read(&Filter { after, ..reading::recorded() }, MAX_DROPPED_AT_ONCE).await? {
            if freed_at_most < excess {
                through = Some(entry.position);
                freed_at_most +=
                    Checkpoint::of(&entry)?.iter().flat_map(|it| &it.files).map(recording::kept_bytes).sum::<u64>();
            }
        }
        let Some(through) = through else { return Ok(()) };
        drop_checkpoints(ctx, origin, through, None).await?;
    }
}

pub(crate) async fn run_pruner(ctx: Context) {
    let mut tail = ctx.store().tail_from_now();
    loop {
        let checkpoint = tail.wait_for(|entry| entry.stream_type == Checkpoints::TYPE);
        if tokio::time::timeout(MIRROR_MEMORY_TIME, checkpoint).await.is_ok() {
            tokio::time::sleep(PAUSE).await;
            tail = ctx.store().tail_from_now();
            if let Err(error) = prune(&ctx, &ctx.origin()).await {
                tracing::warn!("old checkpoints were not dropped: {error}");
            }
        }
        if let Some(since) = Instant::now().checked_sub(MIRROR_MEMORY_TIME) {
            mirrors::close_unused(&ctx, since);
        }
    }
}

/// Deletes the mirrors from before the last erasure or redaction. One may hold a file that has been cleaned or deleted
/// since, and would bring its content back into the log. Returns a sentence if one is in use.
pub(crate) async fn remove_outdated_mirrors(ctx: &Context) -> Result<Option<String>> {
    let (Some(store), Some(removal)) =
        (mirrors::existing_store(ctx).await?, erasure::latest_removal_of_content(ctx, Position::START).await?)
    else {
        return Ok(None);
    };
    let mut is_clean = true;
    for StoredMirror { id, .. } in block_in_place(|| store.remove_abandoned().and_then(|()| store.list()))? {
        let began = {
            let _locked = mirrors::lock(ctx, &id).await;
            block_in_place(|| store.began(&id))
        };
        if began.is_none_or(|began| began < removal) {
            is_clean &= mirrors::remove_if_idle(ctx, &id).await?;
        }
    }
    Ok((!is_clean).then(|| problem::copy_in_mirror().to_string()))
}
