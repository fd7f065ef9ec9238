//! Runs the steps of crews, missions and cards. Every node drives every open dispatch. Each advance is one change to
//! the streams of the dispatch and its runs, so the version check lets only one node succeed.

mod advance;
mod assign;
mod driver;
pub mod retry;
pub(crate) mod step_prompt;

use std::collections::HashMap;
use std::time::Duration;

use studio_domain::DispatchId;
use studio_domain::chat::run::{Run, RunCommand};
use studio_domain::teams::dispatch::{Dispatch, DispatchCommand, DispatchEventType};
use studio_projections::teams::dispatches::DispatchRow;
use studio_store::{Change, CommandOrigin, Commit, Entry};
use tokio::task::{AbortHandle, JoinSet};

pub(crate) use self::advance::{Advance, Subject};
use crate::{Context, Error, Result};

const RETRY: Duration = Duration::from_secs(1);

/// Stops a dispatch's runs, and starts no more.
pub async fn stop(ctx: &Context, origin: &CommandOrigin, id: &DispatchId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        request_stop(&mut change, id).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub(crate) async fn request_stop(change: &mut Change, id: &DispatchId) -> Result<()> {
    let mut dispatch = change.load(Dispatch::stream(id)).await?;
    change.decide(&mut dispatch, DispatchCommand::Stop).await?;
    for (_, attempt) in dispatch.running_steps() {
        change.execute(Run::stream(&attempt.run, &attempt.session), RunCommand::Stop).await?;
    }
    Ok(())
}

/// Keeps a driver on each open dispatch.
pub(crate) async fn run_dispatcher(ctx: Context) {
    let mut tail = ctx.store().tail_from_now();
    let mut drivers = JoinSet::new();
    let mut driven = HashMap::<DispatchId, AbortHandle>::new();
    loop {
        // Finished drivers are dropped before the dispatches are read. A dispatch whose driver has finished is then
        // seen as ended, unless it was retried.
        driven.retain(|_, driver| !driver.is_finished());
        match open_dispatches(&ctx).await {
            Ok(rows) => {
                for row in rows {
                    driven.entry(row.id.clone()).or_insert_with(|| drivers.spawn(driver::drive(ctx.clone(), row)));
                }
            }
            Err(error) => {
                tracing::warn!("dispatches are not being picked up: {error}");
                tokio::time::sleep(RETRY).await;
                continue;
            }
        }
        let opens_a_dispatch =
            |entry: &Entry| matches!(entry.event_type(), DispatchEventType::Started | DispatchEventType::Retried);
        tokio::select! {
            _ = tail.wait_for(opens_a_dispatch) => {}
            Some(ended) = drivers.join_next() => if let Err(error) = ended {
                tracing::error!("a dispatch's driver has failed: {error}");
                tokio::time::sleep(RETRY).await;
            },
        }
    }
}

async fn open_dispatches(ctx: &Context) -> Result<Vec<DispatchRow>> {
    Ok(ctx.read().await?.open_dispatches(None).await?)
}
