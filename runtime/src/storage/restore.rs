//! Finishing a restore. Work that was under way in the backup has gone on since, so resuming it could run its tools a
//! second time. It is stopped instead. Retention is turned off, or it would erase again what the restore was for.

use studio_domain::chat::run::{Run, RunCommand};
use studio_domain::storage::backups::{BackupEvent, BackupEventType};
use studio_domain::storage::retention::RetentionPolicy;
use studio_domain::{Millis, Position};
use studio_store::backup::RESTORE_MARK;
use studio_store::{Change, Filter};

use super::{backups, retention};
use crate::projects::checkpoints::mirrors;
use crate::teams::dispatches;
use crate::{Context, Error, Result};

#[derive(Default)]
pub struct Stopped {
    pub turns: usize,
    pub retention: bool,
}

/// The position at which the last restore was finished, or the start of the log.
pub(crate) async fn latest(ctx: &Context) -> Result<Position> {
    let restores =
        Filter { event_types: vec![BackupEventType::Restored.into()], newest_first: true, ..Filter::default() };
    Ok(ctx.store().read(&restores, 1).await?.pop().map_or(Position::START, |entry| entry.position))
}

/// It does nothing unless a restore is unfinished, and must come before any worker starts.
pub async fn finish(ctx: &Context) -> Result<Stopped> {
    if !ctx.store().has_secret(RESTORE_MARK).await? {
        return Ok(Stopped::default());
    }
    let taken_at = ctx.store().secret(RESTORE_MARK).await?.and_then(|time| time.parse().ok()).unwrap_or_default();
    mirrors::remove_all(ctx).await?;
    let reader = ctx.read().await?.without_timeout();
    let runs = reader.open_runs(None).await?;
    for dispatch in reader.open_dispatches(None).await? {
        dispatches::stop(ctx, &ctx.origin(), &dispatch.id).await?;
    }
    for run in &runs {
        ctx.store().execute(&ctx.origin(), Run::stream(&run.id, &run.session_key), RunCommand::Stop).await?;
    }
    let had_retention = !reader.retention().await?.policy.is_off();
    retention::set(ctx, &ctx.origin(), RetentionPolicy::default(), None).await?;
    let decide = |mut change: Change| async {
        backups::add_event(&mut change, BackupEvent::Restored { taken_at: Millis(taken_at) }).await?;
        change.set_secret(RESTORE_MARK, None)?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(&ctx.origin(), decide).await?;
    Ok(Stopped { turns: runs.len(), retention: had_retention })
}
