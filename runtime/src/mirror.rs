//! Projects the list of sessions onto the gateway, so that Hermes' own tools show the same names.
//! It follows the log from a saved cursor, so an outage or a crash only delays it.

use std::time::Duration;

use studio_agents::Listing;
use studio_domain::run::Cause;
use studio_domain::session::{Session, SessionEvent};
use studio_domain::{Event, SessionKey};
use studio_store::{Entry, LEASE_RENEWAL};

use crate::{Result, Studio};

const NAME: &str = "gateway mirror";
const RETRY: Duration = Duration::from_secs(2);

pub(crate) async fn follow(studio: Studio) {
    loop {
        if let Err(error) = while_leased(&studio).await {
            tracing::warn!("sessions are not being mirrored to the gateway: {error}");
        }
        tokio::time::sleep(RETRY).await;
    }
}

async fn while_leased(studio: &Studio) -> Result<()> {
    let hold = || studio.store.leases.hold(NAME, &studio.id);
    if !hold().await? {
        return Ok(());
    }
    let keep_lease = async {
        while hold().await? {
            tokio::time::sleep(LEASE_RENEWAL).await;
        }
        Ok(())
    };
    tokio::select! {
        lost = keep_lease => lost,
        failed = mirror_all(studio) => failed,
    }
}

async fn mirror_all(studio: &Studio) -> Result<()> {
    let mut tail = studio.store.tail(studio.projections.cursor(NAME).await?, None);
    loop {
        let entry = tail.next().await?;
        if let Some(session) = &entry.subject
            && is_due(studio, &entry, session).await?
        {
            while !mirror(studio, session).await? {
                tokio::time::sleep(RETRY).await;
            }
            studio.projections.save_cursor(NAME, &entry).await?;
        }
    }
}

async fn is_due(studio: &Studio, entry: &Entry, session: &SessionKey) -> Result<bool> {
    use SessionEvent::{Created, Deleted, Renamed};
    if entry.stream_type == "output" {
        return Ok(false);
    }
    Ok(match entry.event() {
        Ok(Event::Session(Created { .. } | Renamed { .. } | Deleted {})) => true,
        // A turn that was still running when its session was deleted brings the gateway's copy back.
        Ok(Event::Run(event)) if event.ending().is_some() => {
            studio.store.load(Session::stream(session)).await?.is_deleted()
        }
        _ => false,
    })
}

/// False if the gateway is away, and this should be tried again.
async fn mirror(studio: &Studio, key: &SessionKey) -> Result<bool> {
    let Ok(backend) = studio.connection().await.backend() else { return Ok(false) };
    let session = studio.store.load(Session::stream(key)).await?;
    let listing = if session.is_deleted() { Listing::Removed } else { Listing::Present { title: session.title() } };
    Ok(match backend.mirror(session.backend_name(key), listing).await {
        Err(failure) if failure.cause != Cause::Rejected => false,
        Err(failure) => {
            tracing::warn!("session {key} could not be mirrored: {failure}");
            true
        }
        Ok(()) => true,
    })
}
