//! One node keeps a task running for each trigger that listens, and for each webhook. Nothing runs until there is one.

use std::collections::HashMap;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use studio_domain::access::visibility::Resource;
use studio_domain::triggers::event_types;
use studio_domain::triggers::trigger::{Trigger, TriggerAction, TriggerEventType, TriggerSource, TriggerSpec};
use studio_domain::triggers::trigger_delivery::Arrival;
use studio_domain::triggers::webhook::{Webhook, WebhookEventType};
use studio_domain::{Aggregate, EventType};
use studio_projections::triggers::trigger_list::TriggerRow;
use studio_store::{Entry, Filter};
use tokio::task::{AbortHandle, JoinSet};

use super::deliveries::{self, Recent};
use super::event_feed::EventFeed;
use super::{event_payload, file_watcher, webhook_sender, work};
use crate::access::chat_readers::OtherReaders;
use crate::access::people;
use crate::cluster::leader;
use crate::storage::restore;
use crate::version::version_of;
use crate::{Context, Result};

const RETRY: Duration = Duration::from_secs(1);
/// How often to look for deliveries whose node died, or whose sender hung up, before they were acted on.
const RECOVERY_INTERVAL: Duration = Duration::from_secs(5);

/// By the version of what each listens for, so that a change replaces the task.
type Listeners = HashMap<String, BoxFuture<'static, Result<()>>>;

pub(crate) async fn run_triggers(ctx: Context) {
    wait_for_first(&ctx, TriggerEventType::Created).await;
    let listen = || async {
        tokio::try_join!(keep_running(&ctx, Trigger::TYPE, || of_triggers(&ctx).boxed()), recover(&ctx)).map(drop)
    };
    leader::run_as_leader(&ctx, "listener of triggers", listen).await;
}

pub(crate) async fn run_webhooks(ctx: Context) {
    wait_for_first(&ctx, WebhookEventType::Created).await;
    let send = || keep_running(&ctx, Webhook::TYPE, || of_webhooks(&ctx).boxed());
    leader::run_as_leader(&ctx, "sender of webhooks", send).await;
}

async fn wait_for_first(ctx: &Context, created: EventType<'static>) {
    let mut tail = ctx.store().tail_from_now();
    let earlier = Filter { event_types: vec![created.into()], ..Filter::default() };
    if ctx.store().read(&earlier, 1).await.is_ok_and(|found| found.is_empty()) {
        tail.wait_for(|entry| entry.event_type == created).await;
    }
}

async fn keep_running<'a>(
    ctx: &'a Context,
    stream_type: &'static str,
    wanted: impl Fn() -> BoxFuture<'a, Result<Listeners>>,
) -> Result<()> {
    let mut tasks = JoinSet::new();
    let mut running = HashMap::<String, AbortHandle>::new();
    loop {
        let mut tail = ctx.store().tail_from_now();
        let wanted = wanted().await?;
        running.extract_if(|version, _| !wanted.contains_key(version)).for_each(|(_, task)| task.abort());
        for (version, listener) in wanted {
            running.entry(version).or_insert_with(|| {
                tasks.spawn(async move {
                    if let Err(error) = listener.await {
                        tracing::warn!("a {stream_type} has paused: {error}");
                    }
                    tokio::time::sleep(RETRY).await;
                })
            });
        }
        tokio::select! {
            _ = tail.wait_for(|entry| entry.stream_type == stream_type) => {}
            Some(ended) = tasks.join_next_with_id() => {
                let ended = ended.map_or_else(|error| error.id(), |(id, ())| id);
                running.retain(|_, task| task.id() != ended);
            }
        }
    }
}

async fn of_triggers(ctx: &Context) -> Result<Listeners> {
    let mut listeners = Listeners::new();
    for row in ctx.read().await?.without_timeout().triggers().await?.into_iter().filter(|row| row.spec.enabled) {
        match row.spec.source {
            TriggerSource::Event => listeners.insert(version_of(&row), hear_events(ctx.clone(), row).boxed()),
            TriggerSource::File => listeners.insert(version_of(&row), file_watcher::watch(ctx.clone(), row).boxed()),
            TriggerSource::Request => continue,
        };
    }
    Ok(listeners)
}

async fn of_webhooks(ctx: &Context) -> Result<Listeners> {
    let rows = ctx.read().await?.without_timeout().webhooks().await?.into_iter().filter(|row| row.spec.enabled);
    Ok(rows.map(|row| (version_of(&row), webhook_sender::send_events(ctx.clone(), row).boxed())).collect())
}

async fn recover(ctx: &Context) -> Result<()> {
    loop {
        for row in ctx.read().await?.without_timeout().pending_trigger_deliveries().await?.iter().rev() {
            if let Err(error) = deliveries::act_on(ctx, &row.id).await {
                tracing::warn!("delivery {} could not be acted on: {error}", row.id);
            }
        }
        tokio::time::sleep(RECOVERY_INTERVAL).await;
    }
}

/// An event that the trigger's filters turn away is not a delivery, or each trigger would list most of the log.
async fn hear_events(ctx: Context, row: TriggerRow) -> Result<()> {
    let types =
        row.spec.event_types.iter().flat_map(|pattern| event_types::expand(pattern)).map(String::from).collect();
    // A backup does not say which of its events were turned away, and today they might pass.
    let after = row.listens_since.0.max(restore::latest(&ctx).await?);
    let mut feed = EventFeed::new(&ctx, format!("trigger {}", row.id), types, after).await?;
    loop {
        let entry = feed.next().await?;
        let Some(theirs) = work::owners_context(&ctx, &row).await? else { continue };
        if theirs.read().await?.without_timeout().visible_among(vec![entry.clone()]).await?.is_empty() {
            continue;
        }
        let event = event_payload::describe(&theirs, &entry).await?;
        let is_elsewhere = row.spec.project_id.is_some() && event.project != row.spec.project_id;
        if event.is_incidental || is_elsewhere || would_publish(&theirs, &row.spec, &entry).await? {
            continue;
        }
        let payload = event.into_payload();
        if row.spec.filters.iter().all(|filter| filter.accepts(&payload))
            && !Recent::of(&ctx.read().await?.without_timeout(), &row.id).await?.is_flooded
        {
            let id = deliveries::id_for(&row.id, &format!("event/{}", entry.position));
            let arrival = Arrival::Event { position: entry.position, event: entry.event_type.clone() };
            deliveries::deliver(&ctx, &row, &id, arrival, Some(&entry)).await?;
        }
    }
}

/// Whether the work would show a whole project what happened in a chat that not all of the project can read.
async fn would_publish(ctx: &Context, spec: &TriggerSpec, entry: &Entry) -> Result<bool> {
    let Some((project, chat)) = spec.project_id.as_ref().zip(entry.subject.as_ref()) else { return Ok(false) };
    if spec.starts == TriggerAction::Turn || people::is_alone(ctx).await? {
        return Ok(false);
    }
    Ok(!OtherReaders::project(project).all_see(ctx, &Resource::session(chat)).await?)
}
