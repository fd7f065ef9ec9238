//! Copies the sessions' titles and deletions to a gateway, so that Hermes's own tools show the same list. It follows
//! the log from a saved cursor, so an outage or a crash only delays it.

use std::time::Duration;

use studio_agents::Listing;
use studio_domain::backends::backend::server_of;
use studio_domain::chat::output::Output;
use studio_domain::chat::run::FailureCause;
use studio_domain::chat::session::{Session, SessionEvent};
use studio_domain::{Aggregate, Event, SessionKey};
use studio_projections::backends::backend_list::BackendRow;
use studio_store::Entry;

use super::connection::monitor;
use crate::cluster::leader;
use crate::{Context, Result};

const RETRY: Duration = Duration::from_secs(2);

pub(crate) async fn run_session_sync(ctx: Context, backend: String) {
    let name = format!("{backend} mirror");
    leader::run_as_leader(&ctx, &name, || sync_all(&ctx, &backend, &name)).await;
}

async fn sync_all(ctx: &Context, backend: &str, name: &str) -> Result<()> {
    let added = ctx.read().await?.without_timeout().get::<BackendRow>(backend).await?;
    let cursor = ctx.projections().cursor(name).await?.max(added.map(|row| row.position).unwrap_or_default());
    let mut tail = ctx.store().tail(cursor, None);
    loop {
        let entry = tail.next().await?;
        if let Some(session) = &entry.subject
            && needs_sync(ctx, &entry, session).await?
        {
            while !sync_session(ctx, backend, session).await? {
                tokio::time::sleep(RETRY).await;
            }
            ctx.projections().save_cursor(name, &entry).await?;
        }
    }
}

async fn needs_sync(ctx: &Context, entry: &Entry, session: &SessionKey) -> Result<bool> {
    use SessionEvent::{BackendChanged, Created, Deleted, Renamed, Undeleted};
    if entry.stream_type == Output::TYPE {
        return Ok(false);
    }
    Ok(match entry.event() {
        Ok(Event::Session(Created { .. } | Renamed { .. } | BackendChanged { .. } | Deleted {} | Undeleted {})) => true,
        // A turn that was still running when its session was deleted brings the gateway's copy back.
        Ok(Event::Run(event)) if event.ending().is_some() => {
            ctx.store().load(Session::stream(session)).await?.is_deleted()
        }
        _ => false,
    })
}

/// Returns false if the gateway is unreachable, and the session should be tried again.
async fn sync_session(ctx: &Context, id: &str, key: &SessionKey) -> Result<bool> {
    let session = ctx.store().load(Session::stream(key)).await?;
    let (copies, listing) = if session.is_deleted() {
        (session.copies(key), Listing::Removed)
    } else {
        (session.listing(key).into_iter().collect(), Listing::Present { title: session.title() })
    };
    for (copied_to, name) in copies.into_iter().filter(|(backend, _)| server_of(backend) == id) {
        let backend = match monitor::connection_to(ctx, copied_to).await.backend() {
            Ok(backend) => backend,
            // A profile that is gone must not hold up the others.
            Err(failure) if copied_to != id && failure.cause == FailureCause::Rejected => continue,
            Err(_) => return Ok(false),
        };
        match backend.sync_listing(name, listing).await {
            Err(failure) if failure.cause != FailureCause::Rejected => return Ok(false),
            Err(failure) => tracing::warn!("session {key} could not be mirrored: {failure}"),
            Ok(()) => {}
        }
    }
    Ok(true)
}
