//! Projects the list of sessions onto a gateway, so that Hermes' own tools show the same names.
//! It follows the log from a saved cursor, so an outage or a crash only delays it.

use std::time::Duration;

use studio_agents::Listing;
use studio_domain::backend::server_of;
use studio_domain::run::Cause;
use studio_domain::session::{Session, SessionEvent};
use studio_domain::{Event, SessionKey};
use studio_projections::backends::BackendRow;
use studio_store::Entry;

use crate::{Result, Studio};

const RETRY: Duration = Duration::from_secs(2);

pub(crate) async fn follow(studio: Studio, backend: String) {
    let name = format!("{backend} mirror");
    studio.whenever_leased(&name, || mirror_all(&studio, &backend, &name)).await;
}

async fn mirror_all(studio: &Studio, backend: &str, name: &str) -> Result<()> {
    let added = studio.projections.read().await?.patiently().get::<BackendRow>(backend).await?;
    let cursor = studio.projections.cursor(name).await?.max(added.map(|row| row.position).unwrap_or_default());
    let mut tail = studio.store.tail(cursor, None);
    loop {
        let entry = tail.next().await?;
        if let Some(session) = &entry.subject
            && is_due(studio, &entry, session).await?
        {
            while !mirror(studio, backend, session).await? {
                tokio::time::sleep(RETRY).await;
            }
            studio.projections.save_cursor(name, &entry).await?;
        }
    }
}

async fn is_due(studio: &Studio, entry: &Entry, session: &SessionKey) -> Result<bool> {
    use SessionEvent::{BackendChanged, Created, Deleted, Renamed, Undeleted};
    if entry.stream_type == "output" {
        return Ok(false);
    }
    Ok(match entry.event() {
        Ok(Event::Session(Created { .. } | Renamed { .. } | BackendChanged { .. } | Deleted {} | Undeleted {})) => true,
        // A turn that was still running when its session was deleted brings the gateway's copy back.
        Ok(Event::Run(event)) if event.ending().is_some() => {
            studio.store.load(Session::stream(session)).await?.is_deleted()
        }
        _ => false,
    })
}

/// False if the gateway is away, and this should be tried again.
async fn mirror(studio: &Studio, id: &str, key: &SessionKey) -> Result<bool> {
    let session = studio.store.load(Session::stream(key)).await?;
    let (copies, listing) = if session.is_deleted() {
        (session.copies(key), Listing::Removed)
    } else {
        (session.listing(key).into_iter().collect(), Listing::Present { title: session.title() })
    };
    for (copied_to, name) in copies.into_iter().filter(|(backend, _)| server_of(backend) == id) {
        let backend = match studio.connection_to(copied_to).await.backend() {
            Ok(backend) => backend,
            // A profile that is gone must not hold up the others.
            Err(failure) if copied_to != id && failure.cause == Cause::Rejected => continue,
            Err(_) => return Ok(false),
        };
        match backend.mirror(name, listing).await {
            Err(failure) if failure.cause != Cause::Rejected => return Ok(false),
            Err(failure) => tracing::warn!("session {key} could not be mirrored: {failure}"),
            Ok(()) => {}
        }
    }
    Ok(true)
}
