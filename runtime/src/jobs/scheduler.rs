//! Starts jobs when they are due. Every node tries, so no job waits for one node, and the stream's version check lets
//! only one succeed.

use std::time::Duration;

use futures::StreamExt;
use studio_domain::jobs::job::{Clock, Job, JobCommand};
use studio_domain::{Actor, Aggregate, JobId, JobRunId, Millis};
use studio_store::{Change, CommandOrigin, new_id, now};

use super::{commands, waits};
use crate::cluster::drain;
use crate::{Context, Error, Result};

const MAX_CONCURRENT_JOBS: usize = 64;
const RETRY: Duration = Duration::from_secs(1);
/// Timers do not follow the wall clock when it is set, or when the machine sleeps.
const MAX_SLEEP: Duration = Duration::from_secs(5);

pub(crate) async fn run_job_scheduler(ctx: Context) {
    let awake_since = now();
    // The clock may have been set back while Studio was down.
    let mut latest_seen = Millis(i64::MAX);
    loop {
        let mut tail = ctx.store().tail_from_now();
        let time = now();
        if time >= latest_seen {
            latest_seen = time;
        } else if let Err(error) = reschedule(&ctx).await {
            tracing::warn!("the jobs could not be checked against the clock: {error}");
        } else {
            latest_seen = time;
        }
        let pause = fire_due(&ctx, awake_since).await.unwrap_or_else(|error| {
            tracing::warn!("a job could not be fired: {error}");
            RETRY
        });
        tokio::time::timeout(pause.min(MAX_SLEEP), tail.wait_for(|entry| entry.stream_type == Job::TYPE)).await.ok();
    }
}

async fn reschedule(ctx: &Context) -> Result<()> {
    let jobs = ctx.read().await?.without_timeout().jobs().await?;
    let now = now();
    for row in jobs.iter().filter(|row| row.job.missed_due(now).is_some()) {
        commands::execute(ctx, &CommandOrigin::new(Actor::schedule()), &row.id, JobCommand::Reschedule { now }).await?;
    }
    Ok(())
}

/// Starts the jobs that are due, and returns the time until the next one is.
async fn fire_due(ctx: &Context, awake_since: Millis) -> Result<Duration> {
    if drain::is_draining(ctx) {
        return Ok(Duration::MAX);
    }
    let next = ctx.read().await?.next_due(MAX_CONCURRENT_JOBS as i64).await?;
    let clock = Clock { now: now(), awake_since };
    let first = next.first().map(|(_, due)| *due);
    let tick = |(id, _): (JobId, Millis)| async move {
        let tick = JobCommand::Tick { clock, job_run: JobRunId::new(new_id()), node: ctx.state().node_id.clone() };
        let decide = |mut change: Change| async {
            let mut job = commands::load_job(ctx, &mut change, &id).await?;
            waits::make_way_for_due_run(ctx, &mut change, &mut job, clock.now).await?;
            change.decide(&mut job, tick.clone()).await?;
            Ok::<_, Error>(change)
        };
        ctx.store().commit(&CommandOrigin::new(Actor::schedule()), decide).await.map(drop)
    };
    let due: Vec<_> = next.into_iter().filter(|(_, due)| *due <= clock.now).map(tick).collect();
    let outcomes: Vec<_> = futures::stream::iter(due).buffer_unordered(MAX_CONCURRENT_JOBS).collect().await;
    outcomes.into_iter().collect::<Result<()>>()?;
    Ok(first.map_or(Duration::MAX, |due| now().until(due)))
}
