//! Sends the results of job runs to their channels. Each channel has its own queue, so waiting for one does not hold up
//! the others.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use studio_domain::Actor;
use studio_domain::jobs::channel::ChannelEventType;
use studio_domain::jobs::job::{JobCommand, JobEvent, JobEventType};
use studio_messaging::SendError;
use studio_projections::jobs::job_runs::{Delivery, JobRunRow};
use studio_store::{Change, CommandOrigin, Entry, now};
use tokio::task::JoinSet;

use super::{channels, commands, notification};
use crate::cluster::leader;
use crate::{Context, Error, Result};

const MIN_BACKOFF: Duration = Duration::from_secs(1);
const MAX_BACKOFF: Duration = Duration::from_secs(15 * 60);
const DELIVERY_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) async fn run_deliveries(ctx: Context) {
    leader::run_as_leader(&ctx, "courier of jobs", || route_to_channels(&ctx)).await;
}

async fn route_to_channels(ctx: &Context) -> Result<()> {
    let mut queues = JoinSet::new();
    let mut queue_ids = HashMap::new();
    loop {
        let mut tail = ctx.store().tail_from_now();
        let pending_runs = ctx.read().await?.without_timeout().job_runs_with_deliveries_due().await?;
        for channel in pending_runs
            .iter()
            .flat_map(JobRunRow::pending_deliveries)
            .map(|delivery| &delivery.channel)
            .collect::<BTreeSet<_>>()
        {
            queue_ids
                .entry(channel.clone())
                .or_insert_with(|| queues.spawn(serve_channel(ctx.clone(), channel.clone())).id());
        }
        let adds_delivery =
            |entry: &Entry| matches!(entry.event_type(), JobEventType::RunEnded | JobEventType::DeliveryRetried);
        tokio::select! {
            _ = tail.wait_for(adds_delivery) => {}
            Some(ended) = queues.join_next_with_id() => {
                let (id, outcome) = ended.map_err(|error| Error::Internal(error.to_string()))?;
                queue_ids.retain(|_, queue| *queue != id);
                if let Err(error) = outcome {
                    tracing::warn!("a delivery could not be recorded: {error}");
                    tokio::time::sleep(MIN_BACKOFF).await;
                }
            }
        }
    }
}

/// Makes the channel's pending deliveries, oldest first, until none is left.
async fn serve_channel(ctx: Context, channel: String) -> Result<()> {
    loop {
        let mut tail = ctx.store().tail_from_now();
        let pending_runs = ctx.read().await?.without_timeout().job_runs_with_deliveries_due().await?;
        let next = pending_runs.iter().rev().find_map(|job_run| {
            Some((job_run, job_run.pending_deliveries().find(|delivery| delivery.channel == channel)?))
        });
        let Some((job_run, delivery)) = next else { return Ok(()) };
        // The pause ends early if the channel is changed or the run is retried.
        let channel_changed = tail.wait_for(|entry| {
            let is_retried = entry.event_type == JobEventType::Reopened && entry.stream_id == job_run.job.as_str();
            is_retried || (entry.stream_id == channel && entry.event_type != ChannelEventType::Tested)
        });
        // A pause that is longer than the delivery's whole timeout was set by a clock that was ahead, and is skipped.
        let pause = match now().until(delivery.not_before) {
            pause if pause > DELIVERY_TIMEOUT => Duration::ZERO,
            pause => pause,
        };
        tokio::time::timeout(pause, channel_changed).await.ok();
        if is_current(&ctx, job_run).await? {
            attempt(&ctx, job_run, delivery).await?;
        }
    }
}

/// Returns false once the run has been retried, because it then has a different result to deliver.
async fn is_current(ctx: &Context, row: &JobRunRow) -> Result<bool> {
    let now = ctx.read().await?.without_timeout().get::<JobRunRow>(row.id.as_str()).await?;
    Ok(now.is_some_and(|now| now.retries == row.retries))
}

async fn attempt(ctx: &Context, row: &JobRunRow, delivery: &Delivery) -> Result<()> {
    let origin = CommandOrigin::caused_by(Actor::system(), &row.correlation_id, row.position);
    let record = |event| record_attempt(ctx, &origin, row, event);
    let job_run = || row.id.clone();
    let channel = || delivery.channel.clone();
    let send_error = 'sending: {
        let notifier = match channels::notifier_for(ctx, &delivery.channel).await? {
            Ok(notifier) => notifier,
            Err(send_error) => break 'sending send_error,
        };
        let notification =
            notification::notification_for(ctx, row, channels::language_of(ctx, &delivery.channel).await?).await?;
        let all = notifier.parts(&notification);
        for (parts, part) in (1..).zip(&all).skip(delivery.parts_sent) {
            if let Err(send_error) = notifier.send(&notification, part).await {
                break 'sending send_error;
            }
            if parts < all.len() {
                record(JobEvent::DeliveryAdvanced { job_run: job_run(), channel: channel(), parts }).await?;
                tokio::time::sleep(notifier.min_interval()).await;
            }
        }
        record(JobEvent::Delivered { job_run: job_run(), channel: channel() }).await?;
        tokio::time::sleep(notifier.min_interval()).await;
        return Ok(());
    };
    let backoff = MAX_BACKOFF.min(MIN_BACKOFF * 2_u32.saturating_pow(delivery.failed_attempts));
    let pause = match send_error {
        SendError::RateLimited(retry_after) => Some(retry_after.max(backoff / 16).max(MIN_BACKOFF)),
        SendError::Unreachable(_) => Some(backoff),
        SendError::Rejected(_) => None,
    };
    let job_run = job_run();
    let channel = channel();
    let error = send_error.to_string();
    let event = match pause.filter(|_| now() < delivery.since + DELIVERY_TIMEOUT) {
        Some(pause) => JobEvent::DeliveryDeferred { job_run, channel, error, until: now() + pause },
        None => JobEvent::DeliveryFailed { job_run, channel, error },
    };
    record(event).await
}

async fn record_attempt(ctx: &Context, origin: &CommandOrigin, row: &JobRunRow, event: JobEvent) -> Result<()> {
    let decide = |mut change: Change| async {
        let mut job = commands::load_job(ctx, &mut change, &row.job).await?;
        if is_current(ctx, row).await? {
            change.decide(&mut job, JobCommand::Record(event.clone())).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await.map(drop)
}
