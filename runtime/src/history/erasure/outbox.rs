//! Finishes each removal, through outages and restarts: on backends, in SQLite's old pages, and among the attachments.

use std::time::Duration;

use studio_agents::Listing;
use studio_domain::chat::run::{Failure, FailureCause};
use studio_domain::chat::session::Session;
use studio_domain::history::backend_copies::{BackendCopies, BackendCopiesEvent, BackendCopiesEventType, BackendCopy};
use studio_domain::history::redaction::RedactionEventType;
use studio_domain::{Actor, problem};
use studio_projections::chat::runs::RunRow;
use studio_projections::history::backend_copies::BackendCopiesRow;
use studio_store::{CommandOrigin, Filter, Loaded};

use crate::backends::connection::{Connection, monitor};
use crate::chat::model_input::attachments;
use crate::cluster::leader;
use crate::projects::checkpoints::storage;
use crate::{Context, Result};

const RETRY: Duration = Duration::from_secs(2);
/// How long a turn waits for an outdated copy to go. It is longer than the lease of a node that died while removing
/// copies.
const CLEAN_COPY_TIMEOUT: Duration = Duration::from_secs(30);

/// Removes outdated copies from backends. Only one node does this, so a late removal cannot hit a copy that a turn has
/// made since.
pub(crate) async fn remove_outdated_copies(ctx: Context) {
    let work = || async {
        loop {
            let mut tail = ctx.store().tail_from_now();
            let mut is_done = true;
            for row in ctx.read().await?.without_timeout().outdated_copies().await? {
                for copy in &row.copies.to_remove {
                    is_done &= remove(&ctx, &row, copy).await?;
                }
            }
            let new_removal = tail.wait_for(|entry| entry.event_type == BackendCopiesEventType::Outdated);
            tokio::time::timeout(if is_done { Duration::MAX } else { RETRY }, new_removal).await.ok();
        }
    };
    leader::run_as_leader(&ctx, "removal of copies", work).await;
}

/// Returns false if the removal has to be tried again.
async fn remove(ctx: &Context, row: &BackendCopiesRow, copy: &BackendCopy) -> Result<bool> {
    let key = &row.session_key;
    let Ok(backend) = monitor::connection_to(ctx, &copy.backend).await.backend() else { return Ok(false) };
    let open_runs = ctx.read().await?.without_timeout().open_runs(Some(key)).await?;
    let is_elsewhere =
        !backend.keeps_sessions() && ctx.store().load(Session::stream(key)).await?.is_bound_to(&copy.backend);
    if is_elsewhere || open_runs.iter().any(|run| run.recipe.is_some()) {
        return Ok(false);
    }
    if let Err(failure) = backend.sync_listing(&copy.backend_session, Listing::Removed).await {
        tracing::debug!("the copy of session {key} on {} is still there: {failure}", copy.backend);
        return Ok(false);
    }
    let origin = CommandOrigin::caused_by(Actor::system(), &row.correlation_id, row.position);
    ctx.store()
        .execute(&origin, BackendCopies::stream(key), BackendCopiesEvent::Removed { copy: copy.clone() })
        .await?;
    Ok(true)
}

/// Cleans the database files and the attachments after each removal. The request that removes content does this too,
/// but it may fail or be killed first.
pub(crate) async fn clean_files_after_removals(ctx: Context) {
    let removals = Filter { event_types: vec![RedactionEventType::Redacted.into()], ..Filter::default() };
    let mut tail = ctx.store().tail_from_now();
    let mut is_due = !ctx.store().read(&removals, 1).await.is_ok_and(|entries| entries.is_empty());
    loop {
        while is_due && !clean_files(&ctx).await.is_ok_and(|remaining| remaining.is_empty()) {
            tokio::time::sleep(10 * RETRY).await;
        }
        tail.wait_for(|entry| entry.event_type == RedactionEventType::Redacted).await;
        tokio::time::sleep(RETRY).await;
        is_due = true;
    }
}

/// Returns a sentence for each place that is not clean yet.
pub(super) async fn clean_files(ctx: &Context) -> Result<Vec<String>> {
    let reached = ctx.projections().wait_until_reached(ctx.store().head().await?).await;
    let mut remaining = Vec::from_iter(reached.err().map(|error| error.to_string()));
    if !ctx.store().truncate_wal().await? {
        remaining.push(problem::copy_in_database_files().to_string());
    }
    remaining.extend(attachments::remove_orphan_attachments(ctx).await?);
    remaining.extend(storage::remove_outdated_mirrors(ctx).await?);
    Ok(remaining)
}

/// Waits until the run's backend has no outdated copy of its session, because the turn would continue from that copy.
pub(crate) async fn await_clean_copy(
    ctx: &Context,
    run: &RunRow,
    connection: &Connection,
) -> Result<Result<Loaded<BackendCopies>, Failure>> {
    let deadline = tokio::time::Instant::now() + CLEAN_COPY_TIMEOUT;
    loop {
        let copies = ctx.store().load(BackendCopies::stream(&run.session_key)).await?;
        if !copies.has_outdated_on(&run.backend) || !connection.backend().is_ok_and(|backend| backend.keeps_sessions())
        {
            return Ok(Ok(copies));
        } else if tokio::time::Instant::now() > deadline {
            return Ok(Err(Failure::new(FailureCause::Unreachable, problem::removed_content_at_gateway())));
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
