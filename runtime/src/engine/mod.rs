//! The engine behind crews, missions and cards. Every node drives every open dispatch. Each move is
//! one change to the dispatch's stream and its runs' together, so the version check picks one winner.

mod advance;
mod briefing;
mod driver;
mod retry;
mod staffing;

use std::collections::HashMap;
use std::time::Duration;

use studio_domain::DispatchId;
use studio_domain::dispatch::{Dispatch, DispatchCommand};
use studio_domain::run::{Run, RunCommand};
use studio_store::{Change, Commit, Entry, Origin};
use tokio::task::{AbortHandle, JoinSet};

pub(crate) use self::advance::{Advance, Subject};
use crate::{Error, Result, Studio};

const RETRY: Duration = Duration::from_secs(1);

impl Studio {
    /// Its runs are stopped, and no other starts.
    pub async fn stop_dispatch(&self, origin: &Origin, id: &DispatchId) -> Result<Commit> {
        let decide = |mut change: Change| async {
            halt(&mut change, id).await?;
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }
}

pub(crate) async fn halt(change: &mut Change, id: &DispatchId) -> Result<()> {
    let mut dispatch = change.load(Dispatch::stream(id)).await?;
    change.decide(&mut dispatch, DispatchCommand::Stop).await?;
    for (_, attempt) in dispatch.underway() {
        change.execute(Run::stream(&attempt.run, &attempt.session), RunCommand::Stop).await?;
    }
    Ok(())
}

/// Keeps a driver on each open dispatch.
pub(crate) async fn conduct(studio: Studio) {
    let mut tail = studio.store.tail_from_now();
    let (mut drivers, mut driven) = (JoinSet::new(), HashMap::<DispatchId, AbortHandle>::new());
    loop {
        // In this order, a dispatch whose driver has finished is seen as ended, unless it was retried.
        driven.retain(|_, driver| !driver.is_finished());
        match async { studio.projections.read().await?.open_dispatches(None).await }.await {
            Ok(open) => {
                for row in open {
                    driven.entry(row.id.clone()).or_insert_with(|| drivers.spawn(driver::drive(studio.clone(), row)));
                }
            }
            Err(error) => {
                tracing::warn!("dispatches are not being picked up: {error}");
                tokio::time::sleep(RETRY).await;
                continue;
            }
        }
        let opens = |entry: &Entry| matches!(entry.event_type.as_str(), "dispatch.started" | "dispatch.retried");
        tokio::select! {
            _ = tail.wait_for(opens) => {}
            Some(ended) = drivers.join_next() => if let Err(error) = ended {
                tracing::error!("a dispatch's driver has failed: {error}");
                tokio::time::sleep(RETRY).await;
            },
        }
    }
}
