//! Follows the log, and sends each notice to its devices. One node does this for all.

use std::collections::HashMap;
use std::time::Duration;

use studio_domain::access::push::PushEventType;
use studio_domain::{LoginId, Millis};
use studio_messaging::SendError;
use studio_messaging::push::Pushed;
use studio_projections::access::push::PushRow;
use studio_store::{Entry, Filter, now};
use tokio::sync::oneshot;
use tokio::task::JoinSet;

use super::notices::Notice;
use super::subscriptions;
use crate::access::people;
use crate::cluster::leader;
use crate::{Context, Result};

const LEASE: &str = "sender of notifications";
/// After a restart, what happened earlier than this is left to the inbox.
const MAX_AGE_MS: i64 = 60 * 60 * 1000;
const RETRY_PAUSES: [Duration; 3] = [Duration::from_secs(1), Duration::from_secs(10), Duration::from_secs(60)];

pub(crate) async fn run_push_delivery(ctx: Context) {
    let mut tail = ctx.store().tail_from_now();
    let subscribed = Filter { event_types: vec![PushEventType::Subscribed.into()], ..Filter::default() };
    if ctx.store().read(&subscribed, 1).await.is_ok_and(|found| found.is_empty()) {
        tail.wait_for(|entry| entry.event_type == PushEventType::Subscribed).await;
    }
    drop(tail);
    leader::run_as_leader(&ctx, LEASE, || follow(&ctx)).await;
}

/// The cursor is saved only while nothing is being sent, so a crash repeats a notice and never loses one. A device shows
/// a repeat in place of the first.
async fn follow(ctx: &Context) -> Result<()> {
    let oldest = ctx.store().position_at(Millis(now().0 - MAX_AGE_MS)).await?;
    let mut tail = ctx.store().tail(ctx.projections().cursor(LEASE).await?.max(oldest), None);
    let mut sending = JoinSet::new();
    // For each device, what its next notice waits for. A slow device holds up no other.
    let mut last_sent = HashMap::<LoginId, oneshot::Receiver<()>>::new();
    let mut unsaved = None;
    loop {
        tokio::select! {
            entry = tail.next() => {
                let entry = entry?;
                let Some(notice) = Notice::about(ctx, &entry).await? else { continue };
                for device in devices_for(ctx, &entry, &notice).await? {
                    let (done, sent) = oneshot::channel::<()>();
                    let earlier = last_sent.insert(device.login.clone(), sent);
                    let (ctx, notice) = (ctx.clone(), notice.clone());
                    sending.spawn(async move {
                        let _done = done;
                        if let Some(earlier) = earlier {
                            earlier.await.ok();
                        }
                        if let Err(error) = deliver(&ctx, &device, &notice).await {
                            tracing::warn!("a notification was not sent: {error}");
                        }
                    });
                    unsaved = Some(entry.clone());
                }
            }
            Some(_) = sending.join_next() => if let Some(entry) = unsaved.take_if(|_| sending.is_empty()) {
                last_sent.clear();
                ctx.projections().save_cursor(LEASE, &entry).await?;
            },
        }
    }
}

async fn devices_for(ctx: &Context, entry: &Entry, notice: &Notice) -> Result<Vec<PushRow>> {
    let rows = ctx.read().await?.without_timeout().push_subscriptions().await?;
    let logins = ctx.store().tokens_among(&rows.iter().map(|row| row.login.as_str()).collect::<Vec<_>>()).await?;
    let mut devices = Vec::new();
    for row in rows.into_iter().filter(|row| row.position < entry.position) {
        if logins.iter().all(|login| login.id != row.login.as_str()) {
            subscriptions::unsubscribe(ctx, &ctx.origin().on_behalf_of(&row.user), &row.login).await?;
        } else if let Some(person) = people::find(ctx, &row.user).await?
            && notice.is_for(ctx, &person).await?
        {
            devices.push(row);
        }
    }
    Ok(devices)
}

async fn deliver(ctx: &Context, device: &PushRow, notice: &Notice) -> Result<()> {
    let Some((to, options)) = subscriptions::stored(ctx, &device.login).await?.zip(device.options) else {
        return Ok(());
    };
    let sender = subscriptions::sender(ctx).await?;
    let mut pauses = RETRY_PAUSES.into_iter();
    loop {
        match (notice.send(&sender, &to, options).await, pauses.next()) {
            (Ok(Pushed::Accepted), _) => return Ok(()),
            (Ok(Pushed::Gone), _) => {
                return subscriptions::unsubscribe(ctx, &ctx.origin().on_behalf_of(&device.user), &device.login)
                    .await
                    .map(drop);
            }
            (Err(SendError::Unreachable(_)), Some(pause)) => tokio::time::sleep(pause).await,
            (Err(error), _) => return Err(crate::Error::Internal(error.to_string())),
        }
    }
}
