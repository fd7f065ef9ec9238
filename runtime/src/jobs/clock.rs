//! Fires jobs when they are due. Every node does, so none is waited for, and the version check picks one.

use std::time::Duration;

use futures::StreamExt;
use studio_domain::job::{Clock, JobCommand};
use studio_domain::{Actor, FiringId, JobId, Millis};
use studio_store::{Origin, new_id, now};

use crate::{Result, Studio};

const AT_ONCE: usize = 64;
const RETRY: Duration = Duration::from_secs(1);
/// Timers do not follow the wall clock when it is set, or when the machine sleeps.
const LONGEST_SLEEP: Duration = Duration::from_secs(5);

pub(crate) async fn keep_time(studio: Studio) {
    let awake_since = now();
    // The clock may have been set back while Studio was down.
    let mut latest_seen = Millis(i64::MAX);
    loop {
        let (mut tail, time) = (studio.store.tail_from_now(), now());
        if time >= latest_seen {
            latest_seen = time;
        } else if let Err(error) = reschedule(&studio).await {
            tracing::warn!("the jobs could not be checked against the clock: {error}");
        } else {
            latest_seen = time;
        }
        let pause = fire_due(&studio, awake_since).await.unwrap_or_else(|error| {
            tracing::warn!("a job could not be fired: {error}");
            RETRY
        });
        tokio::time::timeout(pause.min(LONGEST_SLEEP), tail.wait_for(|entry| entry.stream_type == "job")).await.ok();
    }
}

async fn reschedule(studio: &Studio) -> Result<()> {
    let (jobs, now) = (studio.projections.read().await?.patiently().jobs().await?, now());
    for row in jobs.iter().filter(|row| row.job.overlooked_due(now).is_some()) {
        studio.command_job(&Origin::new(Actor::schedule()), &row.id, JobCommand::Reschedule { now }).await?;
    }
    Ok(())
}

/// Gives the time until the next is due.
async fn fire_due(studio: &Studio, awake_since: Millis) -> Result<Duration> {
    if studio.is_draining() {
        return Ok(Duration::MAX);
    }
    let next = studio.projections.read().await?.next_due(AT_ONCE as i64).await?;
    let (clock, first) = (Clock { now: now(), awake_since }, next.first().map(|(_, due)| *due));
    let tick = |(id, _): (JobId, Millis)| async move {
        let tick = JobCommand::Tick { clock, firing: FiringId::new(new_id()), node: studio.id.clone() };
        studio.command_job(&Origin::new(Actor::schedule()), &id, tick).await.map(drop)
    };
    let due: Vec<_> = next.into_iter().filter(|(_, due)| *due <= clock.now).map(tick).collect();
    let outcomes: Vec<_> = futures::stream::iter(due).buffer_unordered(AT_ONCE).collect().await;
    outcomes.into_iter().collect::<Result<()>>()?;
    Ok(first.map_or(Duration::MAX, |due| now().until(due)))
}
