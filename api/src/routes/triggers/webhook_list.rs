//! Webhooks. An address is write-only, and a secret is shown only when it is made.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::triggers::webhook::{self, WebhookSpec};
use studio_domain::{Position, UserId, WebhookId};
use studio_projections::triggers::webhook_list::WebhookRow;
use studio_runtime::Context;
use studio_runtime::triggers::commands::Saved;
use studio_runtime::triggers::webhooks::{self, WebhookChanges};
use utoipa::ToSchema;

use super::webhook_deliveries::WebhookDelivery;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_webhooks => Read, create_webhook => Jobs))
        .routes(routes!(change_webhook => Jobs, delete_webhook => Jobs))
        .routes(routes!(replace_webhook_secret => Jobs))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Webhook {
    id: WebhookId,
    /// Whoever made it. It is sent what they may see, and only they can change it.
    user_id: UserId,
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    #[serde(flatten)]
    spec: WebhookSpec,
    /// Why Studio has paused it, if Studio has.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "crate::http::language::optional_error")]
    suspension: Option<String>,
    /// That of the last event. A command's reply leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    last_delivery: Option<WebhookDelivery>,
}

impl From<WebhookRow> for Webhook {
    fn from(row: WebhookRow) -> Self {
        let version = webhooks::version(&row);
        Self { id: row.id, user_id: row.user, version, spec: row.spec, suspension: row.suspension, last_delivery: None }
    }
}

async fn webhook_at(ctx: &Context, id: &WebhookId, position: Position) -> Result<Webhook> {
    Ok(ctx.row_at::<WebhookRow>(id.as_str(), position).await?.ok_or_else(webhook::Webhook::not_found)?.into())
}

#[derive(Serialize, ToSchema)]
struct WebhookList {
    ok: bool,
    webhooks: Vec<Webhook>,
}

#[derive(Serialize, ToSchema)]
struct OneWebhook {
    ok: bool,
    webhook: Webhook,
}

#[derive(Serialize, ToSchema)]
struct WebhookWithSecret {
    ok: bool,
    webhook: Webhook,
    secret: String,
}

async fn with_secret(
    ctx: &Context,
    Saved { id, secret, commit }: Saved<WebhookId>,
) -> Result<Committed<WebhookWithSecret>> {
    let webhook = webhook_at(ctx, &id, commit.position).await?;
    Ok(Committed(commit.position, WebhookWithSecret { ok: true, webhook, secret }))
}

/// List the webhooks, newest first
#[utoipa::path(
    get, path = "/api/webhooks", tag = "Triggers",
    params(AsOfQuery),
    responses((status = OK, body = WebhookList)),
)]
async fn list_webhooks(ctx: Context, as_of: AsOf) -> Result<Json<WebhookList>> {
    let (reader, mut webhooks) = (as_of.reader(&ctx).await?, Vec::new());
    for row in reader.webhooks().await? {
        let last_delivery = reader.last_webhook_delivery(&row.id).await?.map(Into::into);
        webhooks.push(Webhook { last_delivery, ..row.into() });
    }
    Ok(Json(WebhookList { ok: true, webhooks }))
}

/// A field that is left out stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct WebhookFields {
    /// The address's host by default.
    name: Option<String>,
    url: Option<String>,
    /// Types of events, or groups such as `run.*`.
    event_types: Option<Vec<String>>,
    enabled: Option<bool>,
    /// The `version` that was last read. If it has changed since, the reply is 409.
    version: Option<String>,
}

impl From<WebhookFields> for WebhookChanges {
    fn from(WebhookFields { name, url, event_types, enabled, version }: WebhookFields) -> Self {
        Self { name, url, event_types, enabled, version }
    }
}

/// Subscribe an address to events
#[utoipa::path(
    post, path = "/api/webhooks", tag = "Triggers",
    request_body = WebhookFields,
    responses((status = CREATED, body = WebhookWithSecret)),
)]
async fn create_webhook(
    ctx: Context,
    command: Command<WebhookFields>,
) -> Result<(StatusCode, Committed<WebhookWithSecret>)> {
    let saved = webhooks::create(&ctx, &command.origin, &command.body.into()).await?;
    Ok((StatusCode::CREATED, with_secret(&ctx, saved).await?))
}

/// Change a webhook
#[utoipa::path(
    patch, path = "/api/webhooks/{id}", tag = "Triggers",
    params(("id" = String, Path)),
    request_body = WebhookFields,
    responses((status = OK, body = OneWebhook)),
)]
async fn change_webhook(
    ctx: Context,
    Path(id): Path<WebhookId>,
    command: Command<WebhookFields>,
) -> Result<Committed<OneWebhook>> {
    let position = webhooks::change(&ctx, &command.origin, &id, &command.body.into()).await?.position;
    Ok(Committed(position, OneWebhook { ok: true, webhook: webhook_at(&ctx, &id, position).await? }))
}

/// Replace a webhook's secret
#[utoipa::path(
    post, path = "/api/webhooks/{id}/secret", tag = "Triggers",
    params(("id" = String, Path)),
    responses((status = OK, body = WebhookWithSecret)),
)]
async fn replace_webhook_secret(
    ctx: Context,
    Path(id): Path<WebhookId>,
    command: Command,
) -> Result<Committed<WebhookWithSecret>> {
    with_secret(&ctx, webhooks::replace_secret(&ctx, &command.origin, &id).await?).await
}

/// Delete a webhook
#[utoipa::path(
    delete, path = "/api/webhooks/{id}", tag = "Triggers",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn delete_webhook(ctx: Context, Path(id): Path<WebhookId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(webhooks::delete(&ctx, &command.origin, &id).await?.position, OK))
}
