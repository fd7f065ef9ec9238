//! Taking backups on request and on a schedule, and deleting old ones.

use std::path::Path;
use std::time::Duration;

use studio_domain::storage::backups::{BackupEvent, BackupEventType, BackupReason, BackupSchedule, Backups};
use studio_domain::{Aggregate, CommandError, Position, problem};
use studio_store::backup::{BackupFile, BackupFolder, BackupTarget};
use studio_store::{Change, CommandOrigin, Commit, now};
use tokio::sync::OnceCell;
use tokio::task::block_in_place;

use crate::cluster::leader;
use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

/// The clock is read this often, because it may be set, or the machine may sleep.
const TICK: Duration = Duration::from_secs(5);
const EXPIRY_INTERVAL: Duration = Duration::from_secs(3600);

/// Newest first.
pub fn list(ctx: &Context) -> Result<Vec<BackupFile>> {
    Ok(block_in_place(|| ctx.config().backups.list())?)
}

/// Writes a backup without appending an event, so it works beside a running server. `path` is a file or a folder.
pub async fn take_now(ctx: &Context, path: Option<&Path>, progress: impl Fn(Position)) -> Result<BackupFile> {
    let folder = path.map_or_else(|| ctx.config().backups.clone(), |path| BackupFolder(path.to_owned()));
    let target = match path {
        Some(path) if !path.is_dir() && !path.to_string_lossy().ends_with('/') => BackupTarget::At(path),
        _ => BackupTarget::In(&folder),
    };
    Ok(ctx.store().back_up(target, BackupReason::Manual, progress).await?)
}

pub(super) async fn add_event(change: &mut Change, event: BackupEvent) -> Result<()> {
    let mut stream = change.extend(Backups::stream()).await?;
    Ok(change.decide(&mut stream, event).await?)
}

/// While one request is open, another adds nothing.
pub async fn request(ctx: &Context, origin: &CommandOrigin) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let reader = ctx.read().await?;
        change.expect_at_most(0, BackupEventType::Requested, reader.position);
        if !reader.backups().await?.is_requested {
            add_event(&mut change, BackupEvent::Requested {}).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn set_schedule(
    ctx: &Context,
    origin: &CommandOrigin,
    schedule: Option<BackupSchedule>,
    version: Option<&str>,
) -> Result<Commit> {
    let schedule = schedule.map(BackupSchedule::checked).transpose()?;
    let decide = |mut change: Change| async {
        let reader = ctx.read().await?;
        change.expect_at_most(0, BackupEventType::Scheduled, reader.position);
        let current = reader.backups().await?.schedule;
        require_version(version, &version_of(&current), "setting")?;
        if current != schedule {
            add_event(&mut change, BackupEvent::Scheduled { schedule }).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn delete(ctx: &Context, origin: &CommandOrigin, name: &str) -> Result<Commit> {
    let removal = OnceCell::new();
    let remove = || async {
        let backup = list(ctx)?.into_iter().find(|backup| backup.name() == name);
        let backup = backup.ok_or(CommandError::NotFound(problem::no_such_backup()))?;
        Ok::<_, Error>(tokio::fs::remove_file(backup.path).await?)
    };
    let decide = |mut change: Change| async {
        removal.get_or_try_init(remove).await?;
        add_event(&mut change, BackupEvent::Deleted { file: name.to_owned() }).await.map(|()| change)
    };
    ctx.store().commit(origin, decide).await
}

/// This instance's backups. Several instances may share the folder.
pub(crate) async fn own_backups(ctx: &Context) -> Result<Vec<BackupFile>> {
    let instance = ctx.store().instance_id().await?;
    Ok(list(ctx)?.into_iter().filter(|backup| backup.facts.instance == instance).collect())
}

async fn take_and_record(ctx: &Context, reason: BackupReason, keep: Option<u32>) -> Result<()> {
    let taken = ctx.store().back_up(BackupTarget::In(&ctx.config().backups), reason, drop).await;
    let event = match &taken {
        Ok(backup) => BackupEvent::Taken { file: backup.name(), reason, head: backup.facts.head },
        Err(error) => {
            tracing::error!("a backup failed: {error}");
            BackupEvent::Failed { reason, error: error.to_string() }
        }
    };
    // Without this event the backup would be taken again at once, so it waits for a full disk or a lost database.
    let origin = ctx.origin().waiting_out_outages();
    ctx.store()
        .commit(&origin, |mut change| async { add_event(&mut change, event.clone()).await.map(|()| change) })
        .await?;

    if let (Ok(new), Some(keep)) = (taken, keep) {
        let mut others = Vec::new();
        for other in own_backups(ctx).await?.into_iter().filter(|it| it.facts.reason == reason && it.path != new.path) {
            // After a restore, a later backup may be the only copy of the events that the restore left out.
            if ctx.store().hash_at(other.facts.head).await?.as_ref() == Some(&other.facts.head_hash) {
                others.push(other);
            }
        }
        for old in others.iter().skip(keep.saturating_sub(1) as usize) {
            delete(ctx, &ctx.origin(), &old.name()).await?;
        }
    }
    Ok(())
}

async fn delete_expired(ctx: &Context) -> Result<()> {
    for backup in own_backups(ctx).await? {
        if backup.facts.reason.expiry(backup.facts.taken_at).is_some_and(|end| end <= now()) {
            delete(ctx, &ctx.origin(), &backup.name()).await?;
        }
    }
    Ok(())
}

pub(crate) async fn run_backups(ctx: Context) {
    let work = || async {
        loop {
            let mut tail = ctx.store().tail_from_now();
            let state = ctx.read().await?.without_timeout().backups().await?;
            let is_due = || state.next_due(now()).is_some_and(|due| due <= now());
            if state.is_requested {
                take_and_record(&ctx, BackupReason::Manual, None).await?;
            } else if is_due() {
                take_and_record(&ctx, BackupReason::Scheduled, state.schedule.map(|it| it.keep)).await?;
            } else {
                if let Err(error) = delete_expired(&ctx).await {
                    tracing::warn!("old backups were not deleted: {error}");
                }
                let until_due = async {
                    while !is_due() {
                        tokio::time::sleep(TICK).await;
                    }
                };
                tokio::select! {
                    _ = tail.wait_for(|entry| entry.stream_type == Backups::TYPE) => {}
                    _ = tokio::time::timeout(EXPIRY_INTERVAL, until_due) => {}
                }
            }
        }
    };
    leader::run_as_leader(&ctx, "taking of backups", work).await;
}
