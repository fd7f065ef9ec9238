//! Makes the deliveries that the log owes. Each channel has its own queue, so a pause holds up no other.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use studio_domain::Actor;
use studio_domain::job::{JobCommand, JobEvent};
use studio_messaging::Fault;
use studio_projections::firings::{Delivery, FiringRow};
use studio_store::{Change, Entry, Origin, now};
use tokio::task::JoinSet;

use crate::{Error, Result, Studio};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(15 * 60);
const PATIENCE: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) async fn deliver(studio: Studio) {
    studio.whenever_leased("courier of jobs", || dispatch(&studio)).await;
}

async fn dispatch(studio: &Studio) -> Result<()> {
    let (mut queues, mut served) = (JoinSet::new(), HashMap::new());
    loop {
        let mut tail = studio.store.tail_from_now();
        let owing = studio.projections.read().await?.patiently().owing_firings().await?;
        for channel in owing.iter().flat_map(FiringRow::owed).map(|owed| &owed.channel).collect::<BTreeSet<_>>() {
            served.entry(channel.clone()).or_insert_with(|| queues.spawn(serve(studio.clone(), channel.clone())).id());
        }
        let owes = |entry: &Entry| matches!(entry.event_type.as_str(), "job.settled" | "job.delivery_retried");
        tokio::select! {
            _ = tail.wait_for(owes) => {}
            Some(ended) = queues.join_next_with_id() => {
                let (id, outcome) = ended.map_err(|error| Error::Internal(error.to_string()))?;
                served.retain(|_, queue| *queue != id);
                if let Err(error) = outcome {
                    tracing::warn!("a delivery could not be recorded: {error}");
                    tokio::time::sleep(FIRST_PAUSE).await;
                }
            }
        }
    }
}

/// Oldest first, until the channel is owed nothing.
async fn serve(studio: Studio, channel: String) -> Result<()> {
    loop {
        let mut tail = studio.store.tail_from_now();
        let owing = studio.projections.read().await?.patiently().owing_firings().await?;
        let next =
            owing.iter().rev().find_map(|firing| Some((firing, firing.owed().find(|it| it.channel == channel)?)));
        let Some((firing, delivery)) = next else { return Ok(()) };
        // A channel that has been put right need not sit out the pause.
        let mended = tail.wait_for(|entry| {
            let is_retried = entry.event_type == "job.reopened" && entry.stream_id == firing.job.as_str();
            is_retried || (entry.stream_id == channel && entry.event_type != "channel.tested")
        });
        // No pause is meant to outlast the delivery's patience. A longer one was set by a clock that was ahead.
        let pause = Some(now().until(delivery.not_before)).filter(|pause| *pause <= PATIENCE).unwrap_or_default();
        tokio::time::timeout(pause, mended).await.ok();
        if is_current(&studio, firing).await? {
            attempt(&studio, firing, delivery).await?;
        }
    }
}

/// False once the run has been retried, as what it then owes is another result.
async fn is_current(studio: &Studio, row: &FiringRow) -> Result<bool> {
    let now = studio.projections.read().await?.patiently().get::<FiringRow>(row.id.as_str()).await?;
    Ok(now.is_some_and(|now| now.retries == row.retries))
}

async fn attempt(studio: &Studio, row: &FiringRow, delivery: &Delivery) -> Result<()> {
    let origin = Origin::following(Actor::system(), &row.correlation_id, row.position);
    let note = |event| note(studio, &origin, row, event);
    let (firing, channel) = (|| row.id.clone(), || delivery.channel.clone());
    let fault = 'sending: {
        let outlet = match studio.outlet(&delivery.channel).await? {
            Ok(outlet) => outlet,
            Err(fault) => break 'sending fault,
        };
        let bulletin = studio.bulletin(row, studio.language_of(&delivery.channel).await?).await?;
        let all = outlet.parts(&bulletin);
        for (parts, part) in (1..).zip(&all).skip(delivery.parts_sent) {
            if let Err(fault) = outlet.send(&bulletin, part).await {
                break 'sending fault;
            }
            if parts < all.len() {
                note(JobEvent::DeliveryAdvanced { firing: firing(), channel: channel(), parts }).await?;
                tokio::time::sleep(outlet.pace()).await;
            }
        }
        note(JobEvent::Delivered { firing: firing(), channel: channel() }).await?;
        tokio::time::sleep(outlet.pace()).await;
        return Ok(());
    };
    let backoff = LONGEST_PAUSE.min(FIRST_PAUSE * 2_u32.saturating_pow(delivery.setbacks));
    let pause = match fault {
        Fault::TooFast(asked) => Some(asked.max(backoff / 16).max(FIRST_PAUSE)),
        Fault::Away(_) => Some(backoff),
        Fault::Refused(_) => None,
    };
    let (firing, channel, error) = (firing(), channel(), fault.to_string());
    let event = match pause.filter(|_| now() < delivery.since + PATIENCE) {
        Some(pause) => JobEvent::DeliveryDeferred { firing, channel, error, until: now() + pause },
        None => JobEvent::DeliveryFailed { firing, channel, error },
    };
    note(event).await
}

async fn note(studio: &Studio, origin: &Origin, row: &FiringRow, event: JobEvent) -> Result<()> {
    let decide = |mut change: Change| async {
        let mut job = studio.job_in(&mut change, &row.job).await?;
        if is_current(studio, row).await? {
            change.decide(&mut job, JobCommand::Note(event.clone())).await?;
        }
        Ok::<_, Error>(change)
    };
    studio.store.commit(origin, decide).await.map(drop)
}
