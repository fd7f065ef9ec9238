//! What has been sent to a webhook, and sending it a test.

use axum::Json;
use serde::Serialize;
use studio_domain::triggers::webhook::Webhook;
use studio_domain::triggers::webhook_delivery::{self, WebhookDeliveryStatus};
use studio_domain::{Millis, Position, WebhookDeliveryId, WebhookId};
use studio_projections::row_from_commit;
use studio_projections::triggers::webhook_deliveries::WebhookDeliveryRow;
use studio_runtime::Context;
use studio_runtime::triggers::webhooks;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::paging::{Paging, page_size, paged};
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_webhook_deliveries => Read))
        .routes(routes!(test_webhook => Jobs))
        .routes(routes!(retry_webhook_delivery => Jobs))
        .routes(routes!(skip_webhook_delivery => Jobs))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct WebhookDelivery {
    /// The receiver gets it as `webhook-id`.
    id: WebhookDeliveryId,
    event_type: String,
    /// The position of the event. A test has none.
    #[schema(required)]
    event_position: Option<Position>,
    status: WebhookDeliveryStatus,
    attempts: u32,
    /// This and the fields after it are those of the last attempt.
    attempted_at: Millis,
    #[schema(required)]
    http_status: Option<u16>,
    #[schema(required)]
    #[serde(serialize_with = "crate::http::language::optional_error")]
    error: Option<String>,
    #[schema(required)]
    retry_at: Option<Millis>,
}

impl From<WebhookDeliveryRow> for WebhookDelivery {
    fn from(row: WebhookDeliveryRow) -> Self {
        let WebhookDeliveryRow { id, message, status, attempts, attempted_at, http_status, error, retry_at, .. } = row;
        let (event_type, event_position) = (message.event_type, message.position);
        Self { id, event_type, event_position, status, attempts, attempted_at, http_status, error, retry_at }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct WebhookDeliveryList {
    ok: bool,
    deliveries: Vec<WebhookDelivery>,
    #[schema(required)]
    next_before: Option<Position>,
}

/// List a webhook's deliveries, newest first
///
/// Only the person who made it sees any.
#[utoipa::path(
    get, path = "/api/webhooks/{id}/deliveries", tag = "Triggers",
    params(("id" = String, Path), Paging, AsOfQuery),
    responses((status = OK, body = WebhookDeliveryList)),
)]
async fn list_webhook_deliveries(
    ctx: Context,
    Path(id): Path<WebhookId>,
    Query(paging): Query<Paging>,
    as_of: AsOf,
) -> Result<Json<WebhookDeliveryList>> {
    let reader = as_of.reader(&ctx).await?;
    reader.webhook(&id).await?.ok_or_else(Webhook::not_found)?;
    let query = |page| reader.webhook_deliveries(&id, page);
    let (rows, next_before) = paged(paging.before, page_size(paging.limit, 50), query, |row| row.position).await?;
    Ok(Json(WebhookDeliveryList { ok: true, deliveries: rows.into_iter().map(Into::into).collect(), next_before }))
}

#[derive(Serialize, ToSchema)]
struct WebhookTrial {
    ok: bool,
    delivery: WebhookDelivery,
}

/// Send a webhook a test
///
/// It is tried once. The delivery's `status` says whether it arrived.
#[utoipa::path(
    post, path = "/api/webhooks/{id}/test", tag = "Triggers",
    params(("id" = String, Path)),
    responses((status = OK, body = WebhookTrial)),
)]
async fn test_webhook(ctx: Context, Path(id): Path<WebhookId>, command: Command) -> Result<Committed<WebhookTrial>> {
    let commit = webhooks::send_test(&ctx, &command.origin, &id).await?;
    let row =
        row_from_commit::<WebhookDeliveryRow>(&commit)?.ok_or_else(webhook_delivery::WebhookDelivery::not_found)?;
    Ok(Committed(commit.position, WebhookTrial { ok: true, delivery: row.into() }))
}

/// Try a waiting delivery again now
#[utoipa::path(
    post, path = "/api/webhook-deliveries/{id}/retry", tag = "Triggers",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn retry_webhook_delivery(
    ctx: Context,
    Path(id): Path<WebhookDeliveryId>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(webhooks::retry_now(&ctx, &command.origin, &id).await?.position, OK))
}

/// Give up a waiting delivery, and go on with the next event
#[utoipa::path(
    post, path = "/api/webhook-deliveries/{id}/skip", tag = "Triggers",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn skip_webhook_delivery(
    ctx: Context,
    Path(id): Path<WebhookDeliveryId>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(webhooks::skip(&ctx, &command.origin, &id).await?.position, OK))
}
