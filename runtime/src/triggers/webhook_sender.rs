//! Sends one webhook its events, in order. An attempt is recorded after it is made, so a crash repeats an event and never
//! loses one.

use std::time::Duration;

use chrono::{DateTime, SecondsFormat};
use serde_json::{Value, json};
use studio_domain::access::person::Person;
use studio_domain::access::role::{Requirement, Role, TokenScope};
use studio_domain::triggers::webhook::{Webhook, WebhookEvent};
use studio_domain::triggers::webhook_delivery::{
    MAX_FAILURES, MAX_PAUSE, WebhookDelivery, WebhookDeliveryEvent, WebhookMessage, pause_after,
};
use studio_domain::{Actor, Millis, Position, Problem, WebhookDeliveryId, problem};
use studio_messaging::webhook::{Answer, Receiver, WebhookError};
use studio_projections::triggers::webhook_list::WebhookRow;
use studio_store::{CommandOrigin, Entry, now};

use super::event_feed::EventFeed;
use super::event_payload;
use crate::access::{api_tokens, people};
use crate::{Context, Principal, Result};

/// With this status, a receiver asks to be sent nothing more.
const GONE: u16 = 410;

pub(super) struct Outcome {
    http_status: Option<u16>,
    error: Option<Problem>,
    retry_after: Option<Duration>,
}

impl Outcome {
    fn unsent(why: Problem) -> Self {
        Self { http_status: None, error: Some(why), retry_after: None }
    }

    pub fn event(&self, message: WebhookMessage, retry_at: Option<Millis>) -> WebhookDeliveryEvent {
        let error = self.error.as_ref().map(ToString::to_string);
        let retry_at = retry_at.filter(|_| error.is_some());
        WebhookDeliveryEvent::Attempted { message, http_status: self.http_status, error, retry_at }
    }
}

pub(super) fn body(event_type: &str, at: Millis, data: Value) -> String {
    let timestamp =
        DateTime::from_timestamp_millis(at.0).unwrap_or_default().to_rfc3339_opts(SecondsFormat::Millis, true);
    json!({ "type": event_type, "timestamp": timestamp, "data": data }).to_string()
}

async fn owner_of(ctx: &Context, row: &WebhookRow) -> Result<Option<Person>> {
    Ok(people::find(ctx, &row.user).await?.filter(|person| person.role >= Role::Member))
}

/// `theirs` is the context of the webhook's person.
pub(super) async fn send(theirs: &Context, row: &WebhookRow, id: &WebhookDeliveryId, body: String) -> Result<Outcome> {
    let stored = async |secret_id: String| match theirs.store().secret(&secret_id).await {
        Err(studio_store::Error::UnreadableSecret(_)) => Ok(None),
        other => other,
    };
    let address = stored(Webhook::address_id(&row.id)).await?.and_then(|address| address.parse().ok());
    let Some((address, secret)) = address.zip(stored(Webhook::secret_id(&row.id)).await?) else {
        return Ok(Outcome::unsent(problem::webhook_secrets_lost()));
    };
    let chooser = api_tokens::held_to_scopes(theirs, theirs.person(), &row.addressed_by).await?;
    let may_be_private = chooser.require(Requirement::Scope(TokenScope::Admin)).is_ok();
    let sent = async { Receiver::new(address, &secret, may_be_private)?.send(id.as_str(), body).await };
    Ok(match sent.await {
        Ok(Answer { status, retry_after }) => {
            let error = (!(200..300).contains(&status)).then(|| problem::webhook_refused(status));
            Outcome { http_status: Some(status), error, retry_after }
        }
        Err(WebhookError::PrivateAddress) => Outcome::unsent(problem::private_address_for_admins()),
        Err(WebhookError::Unreachable(detail)) => Outcome::unsent(problem::webhook_unreachable(detail)),
    })
}

/// Returns only once it has suspended the webhook.
pub(super) async fn send_events(ctx: Context, row: WebhookRow) -> Result<()> {
    let last = ctx.read().await?.without_timeout().last_webhook_delivery(&row.id).await?;
    let after = last.and_then(|last| last.message.position).map_or(row.position, Position::previous);
    let types = row.listens_since.keys().cloned().collect();
    let mut feed = EventFeed::new(&ctx, format!("webhook {}", row.id), types, after).await?;
    loop {
        let entry = feed.next().await?;
        if row.listens_since.get(&entry.event_type).is_some_and(|since| entry.position > *since)
            && let Some(why) = Box::pin(deliver(&ctx, &row, &entry)).await?
        {
            let suspended = WebhookEvent::Suspended { reason: why.to_string() };
            let origin = CommandOrigin::new(Actor::system()).on_behalf_of(&row.user);
            return Ok(ctx.store().execute(&origin, Webhook::stream(&row.id), suspended).await.map(drop)?);
        }
    }
}

/// Tries until the event is delivered or skipped. Returns the reason if the webhook is to be suspended instead.
async fn deliver(ctx: &Context, row: &WebhookRow, entry: &Entry) -> Result<Option<Problem>> {
    let id = WebhookDelivery::id_for(&row.id, entry.position);
    let origin = CommandOrigin::caused_by(Actor::system(), &entry.metadata.correlation_id, entry.position)
        .on_behalf_of(&row.user);
    let message = WebhookMessage {
        webhook: row.id.clone(),
        position: Some(entry.position),
        event_type: entry.event_type.clone(),
    };
    // After a start, or a change to the webhook, the first attempt is made at once.
    let mut has_tried = false;
    loop {
        let mut tail = ctx.store().tail(ctx.store().head().await?, None);
        let delivery = ctx.store().load(WebhookDelivery::stream(&id)).await?;
        if delivery.is_settled() {
            return Ok(None);
        } else if let Some(retry_at) = delivery.retry_at.filter(|_| has_tried) {
            let stepped_in = tail.wait_for(|entry| entry.stream_id == id.as_str());
            if tokio::time::timeout(now().until(retry_at).min(MAX_PAUSE), stepped_in).await.is_ok() {
                continue;
            }
        }
        let Some(owner) = owner_of(ctx, row).await? else { return Ok(Some(problem::webhook_owner_disabled())) };
        let theirs = ctx.acting_as(Principal::Person(owner.into()));
        // It is read for each attempt, because it may have been erased or taken out of the person's sight since.
        let Some(entry) = theirs.log().entry(entry.position).await? else {
            if delivery.has_begun() {
                ctx.store().execute(&origin, WebhookDelivery::stream(&id), WebhookDeliveryEvent::Skipped {}).await?;
            }
            return Ok(None);
        };
        let data = event_payload::describe(&theirs, &entry).await?.data;
        let outcome = send(&theirs, row, &id, body(&entry.event_type, entry.recorded_at, data)).await?;
        let retry_at = now() + pause_after(delivery.failures + 1, outcome.retry_after);
        ctx.store()
            .execute(&origin, WebhookDelivery::stream(&id), outcome.event(message.clone(), Some(retry_at)))
            .await?;
        if outcome.error.is_none() || outcome.http_status == Some(GONE) || delivery.failures + 1 >= MAX_FAILURES {
            return Ok(outcome.error);
        }
        has_tried = true;
    }
}
