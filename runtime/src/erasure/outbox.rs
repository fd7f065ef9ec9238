//! Finishes each removal, through outages and restarts: on backends, in SQLite's old pages, and among the attachments.

use std::time::Duration;

use studio_agents::Listing;
use studio_domain::Actor;
use studio_domain::copies::{BackendCopy, Copies, CopiesEvent};
use studio_domain::run::{Cause, Failure};
use studio_domain::session::Session;
use studio_projections::copies::CopiesRow;
use studio_projections::runs::RunRow;
use studio_store::{Filter, Loaded, Origin};

use crate::connection::Connection;
use crate::{Result, Studio};

const RETRY: Duration = Duration::from_secs(2);
/// It outlasts the lease of a node that died while it was removing copies.
const TURN_WAIT: Duration = Duration::from_secs(30);

/// One node does this, so no removal is still on its way when a turn makes the copy anew.
pub(crate) async fn remove_outdated_copies(studio: Studio) {
    let work = || async {
        loop {
            let (mut tail, mut is_done) = (studio.store.tail_from_now(), true);
            for row in studio.projections.read().await?.patiently().outdated_copies().await? {
                for copy in &row.copies.to_remove {
                    is_done &= remove(&studio, &row, copy).await?;
                }
            }
            let news = tail.wait_for(|entry| entry.event_type == "copies.outdated");
            tokio::time::timeout(if is_done { Duration::MAX } else { RETRY }, news).await.ok();
        }
    };
    studio.whenever_leased("removal of copies", work).await;
}

/// False if it has to be tried again.
async fn remove(studio: &Studio, row: &CopiesRow, copy: &BackendCopy) -> Result<bool> {
    let key = &row.session_key;
    let Ok(backend) = studio.connection_to(&copy.backend).await.backend() else { return Ok(false) };
    let open = studio.projections.read().await?.patiently().open_runs(Some(key)).await?;
    let is_elsewhere =
        !backend.keeps_sessions() && studio.store.load(Session::stream(key)).await?.is_bound_to(&copy.backend);
    if is_elsewhere || open.iter().any(|run| run.packing.is_some()) {
        return Ok(false);
    }
    if let Err(failure) = backend.mirror(&copy.backend_session, Listing::Removed).await {
        tracing::debug!("the copy of session {key} on {} is still there: {failure}", copy.backend);
        return Ok(false);
    }
    let origin = Origin::following(Actor::system(), &row.correlation_id, row.position);
    studio.store.execute(&origin, Copies::stream(key), CopiesEvent::Removed { copy: copy.clone() }).await?;
    Ok(true)
}

/// The request that removes content does this itself, but may be killed or fail before it has.
pub(crate) async fn clean_files_after_removals(studio: Studio) {
    let removals = Filter { event_types: vec!["log.redacted".into()], ..Filter::default() };
    let mut tail = studio.store.tail_from_now();
    let mut is_due = !studio.store.read(&removals, 1).await.is_ok_and(|found| found.is_empty());
    loop {
        while is_due && !studio.clean_files().await.is_ok_and(|left| left.is_empty()) {
            tokio::time::sleep(10 * RETRY).await;
        }
        tail.wait_for(|entry| entry.event_type == "log.redacted").await;
        tokio::time::sleep(RETRY).await;
        is_due = true;
    }
}

impl Studio {
    /// Gives a sentence for each place that is not clean yet.
    pub(super) async fn clean_files(&self) -> Result<Vec<String>> {
        let reached = self.projections.reach(self.store.head().await?).await;
        let mut left = Vec::from_iter(reached.err().map(|error| error.to_string()));
        if !self.store.scrub().await? {
            left.push(
                "SQLite's write-ahead files, which another program is reading. They are emptied when it has ended."
                    .into(),
            );
        }
        left.extend(self.sweep_shelf().await?);
        Ok(left)
    }

    /// Waits until the run's backend has no outdated copy of its session, which the turn would go on from.
    pub(crate) async fn await_clean_copy(
        &self,
        run: &RunRow,
        connection: &Connection,
    ) -> Result<Result<Loaded<Copies>, Failure>> {
        let deadline = tokio::time::Instant::now() + TURN_WAIT;
        loop {
            let copies = self.store.load(Copies::stream(&run.session_key)).await?;
            if !copies.has_outdated_on(&run.backend)
                || !connection.backend().is_ok_and(|backend| backend.keeps_sessions())
            {
                return Ok(Ok(copies));
            } else if tokio::time::Instant::now() > deadline {
                let why = "The gateway still has content that was removed from this session, and has not let Studio delete \
                    it. The turn was not sent.";
                return Ok(Err(Failure::new(Cause::Unreachable, why)));
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }
}
