//! Commands on webhooks and on their deliveries.

use serde_json::json;
use studio_domain::access::role::{Requirement, TokenScope};
use studio_domain::triggers::webhook::{Webhook, WebhookEvent, WebhookEventType, WebhookSpec};
use studio_domain::triggers::webhook_delivery::{WebhookDelivery, WebhookDeliveryEvent, WebhookMessage};
use studio_domain::{CommandError, WebhookDeliveryId, WebhookId, problem};
use studio_messaging::webhook::names_private_host;
use studio_projections::triggers::webhook_list::WebhookRow;
use studio_store::{Change, CommandOrigin, Commit, new_id, now};
use tokio::sync::OnceCell;
use url::Url;

use super::commands::{Saved, new_secret, stored_secret};
use super::webhook_sender;
use crate::jobs::channels::parse_address;
use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

const MAX_WEBHOOKS: usize = 200;
const TEST_TYPE: &str = "webhook.test";

/// `None` leaves a field as it is.
pub struct WebhookChanges {
    pub name: Option<String>,
    pub url: Option<String>,
    pub event_types: Option<Vec<String>>,
    pub enabled: Option<bool>,
    /// The version that the edit began from.
    pub version: Option<String>,
}

impl WebhookChanges {
    /// The new spec, and the new address if there is one.
    fn applied_to(&self, ctx: &Context, old: WebhookSpec) -> Result<(WebhookSpec, Option<Url>), CommandError> {
        // A token that cannot read the log must not have it sent somewhere.
        ctx.person().require(Requirement::Scope(TokenScope::Read))?;
        let address = self.url.as_deref().filter(|url| !url.trim().is_empty()).map(parse_address).transpose()?;
        if address.as_ref().is_some_and(names_private_host)
            && ctx.person().require(Requirement::Scope(TokenScope::Admin)).is_err()
        {
            return Err(CommandError::Forbidden(problem::private_address_for_admins().about("url")));
        }
        let spec = WebhookSpec {
            name: self.name.clone().unwrap_or(old.name),
            host: address.as_ref().and_then(Url::host_str).map_or(old.host, str::to_owned),
            event_types: self.event_types.clone().unwrap_or(old.event_types),
            enabled: self.enabled.unwrap_or(old.enabled),
        };
        Ok((spec, address))
    }
}

/// Changes with any edit, also of the address, which is not in the spec.
pub fn version(row: &WebhookRow) -> String {
    version_of(&(&row.spec, row.latest))
}

/// An admin sees and can delete another's webhook. Changing it would send them that person's private chats.
async fn own_webhook(ctx: &Context, id: &WebhookId) -> Result<WebhookRow> {
    let row = ctx.read().await?.webhook(id).await?.ok_or_else(Webhook::not_found)?;
    if row.user == ctx.person().id {
        Ok(row)
    } else {
        Err(CommandError::Forbidden(problem::webhook_is_personal()).into())
    }
}

pub async fn create(ctx: &Context, origin: &CommandOrigin, changes: &WebhookChanges) -> Result<Saved<WebhookId>> {
    let decide = |mut change: Change| async {
        let (spec, address) = changes.applied_to(ctx, WebhookSpec { enabled: true, ..WebhookSpec::default() })?;
        let everything = ctx.unrestricted();
        let reader = everything.read().await?;
        let room = MAX_WEBHOOKS.saturating_sub(reader.webhooks().await?.len());
        if room == 0 {
            return Err(CommandError::Conflict(problem::too_many(MAX_WEBHOOKS, "webhooks")).into());
        }
        change.expect_at_most(room as i64 - 1, WebhookEventType::Created, reader.position);
        let id = WebhookId::new(new_id());
        let mut webhook = change.create(Webhook::stream(&id));
        change.decide(&mut webhook, WebhookEvent::Created { spec }).await?;
        change.set_secret(&Webhook::address_id(&id), address.as_ref().map(Url::as_str))?;
        change.set_secret(&Webhook::secret_id(&id), Some(&new_secret()))?;
        Ok::<_, Error>(change)
    };
    let commit = ctx.store().commit(origin, decide).await?;
    let id = WebhookId::new(&commit.find(WebhookEventType::Created).ok_or_else(Webhook::not_found)?.stream_id);
    with_secret(ctx, id, commit).await
}

async fn with_secret(ctx: &Context, id: WebhookId, commit: Commit) -> Result<Saved<WebhookId>> {
    let secret = stored_secret(ctx, &commit, &Webhook::secret_id(&id), WebhookEventType::SecretReplaced).await?;
    Ok(Saved { id, secret, commit })
}

pub async fn change(ctx: &Context, origin: &CommandOrigin, id: &WebhookId, changes: &WebhookChanges) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut webhook = change.load(Webhook::stream(id)).await?;
        require_version(changes.version.as_deref(), &version(&own_webhook(ctx, id).await?), "webhook")?;
        let (spec, address) = changes.applied_to(ctx, webhook.spec()?.clone())?;
        change.decide(&mut webhook, WebhookEvent::Changed { spec }).await?;
        if let Some(address) = address {
            change.decide(&mut webhook, WebhookEvent::AddressReplaced {}).await?;
            change.set_secret(&Webhook::address_id(id), Some(address.as_str()))?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn replace_secret(ctx: &Context, origin: &CommandOrigin, id: &WebhookId) -> Result<Saved<WebhookId>> {
    let decide = |mut change: Change| async {
        own_webhook(ctx, id).await?;
        change.execute(Webhook::stream(id), WebhookEvent::SecretReplaced {}).await?;
        change.set_secret(&Webhook::secret_id(id), Some(&new_secret()))?;
        Ok::<_, Error>(change)
    };
    with_secret(ctx, id.clone(), ctx.store().commit(origin, decide).await?).await
}

pub async fn delete(ctx: &Context, origin: &CommandOrigin, id: &WebhookId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        change.execute(Webhook::stream(id), WebhookEvent::Deleted {}).await?;
        change.set_secret(&Webhook::address_id(id), None)?;
        change.set_secret(&Webhook::secret_id(id), None)?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Sends a test, ahead of any events that wait. It is tried once, and the recorded event has the result.
pub async fn send_test(ctx: &Context, origin: &CommandOrigin, id: &WebhookId) -> Result<Commit> {
    let (delivery_id, sent) = (WebhookDeliveryId::new(new_id()), OnceCell::new());
    let decide = |mut change: Change| async {
        let row = own_webhook(ctx, id).await?;
        let body = webhook_sender::body(TEST_TYPE, now(), json!({ "type": TEST_TYPE, "id": id }));
        let outcome = sent.get_or_try_init(|| webhook_sender::send(ctx, &row, &delivery_id, body)).await?;
        let message = WebhookMessage { webhook: id.clone(), position: None, event_type: TEST_TYPE.into() };
        let mut delivery = change.create(WebhookDelivery::stream(&delivery_id));
        change.decide(&mut delivery, outcome.event(message, None)).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Ends the pause before a waiting delivery's next attempt.
pub async fn retry_now(ctx: &Context, origin: &CommandOrigin, id: &WebhookDeliveryId) -> Result<Commit> {
    Ok(ctx.store().execute(origin, WebhookDelivery::stream(id), WebhookDeliveryEvent::Hurried {}).await?)
}

/// Gives up a waiting delivery, so that the events behind it are sent.
pub async fn skip(ctx: &Context, origin: &CommandOrigin, id: &WebhookDeliveryId) -> Result<Commit> {
    Ok(ctx.store().execute(origin, WebhookDelivery::stream(id), WebhookDeliveryEvent::Skipped {}).await?)
}
