//! Finishing a restore. Work that was under way in the backup has gone on since, so resuming it could run its tools a
//! second time. It is stopped instead.

use studio_domain::Millis;
use studio_domain::chat::run::{Run, RunCommand};
use studio_domain::storage::backups::BackupEvent;
use studio_store::Change;
use studio_store::backup::RESTORE_MARK;

use super::backups;
use crate::projects::checkpoints::mirrors;
use crate::teams::dispatches;
use crate::{Context, Error, Result};

/// Returns the number of turns that it stopped. It does nothing unless a restore is unfinished, and must come before
/// any worker starts.
pub async fn finish(ctx: &Context) -> Result<usize> {
    if !ctx.store().has_secret(RESTORE_MARK).await? {
        return Ok(0);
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
    let decide = |mut change: Change| async {
        backups::add_event(&mut change, BackupEvent::Restored { taken_at: Millis(taken_at) }).await?;
        change.set_secret(RESTORE_MARK, None)?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(&ctx.origin(), decide).await?;
    Ok(runs.len())
}
