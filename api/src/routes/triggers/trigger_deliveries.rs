//! A trigger's address, and what has been delivered to it.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Serialize;
use serde_json::Value;
use studio_domain::triggers::trigger::Trigger;
use studio_domain::triggers::trigger_delivery::{DeclineCause, StartedWork};
use studio_domain::{Millis, Position, TriggerDeliveryId, TriggerId};
use studio_projections::triggers::trigger_deliveries::TriggerDeliveryRow;
use studio_runtime::Context;
use studio_runtime::triggers::deliveries;
use studio_runtime::triggers::requests::{self, Received, SignedRequest};
use utoipa::ToSchema;

use crate::http::app::App;
use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::{Command, RawBody};
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::paging::{Paging, page_size, paged};
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

const MAX_PAYLOAD_BYTES: usize = 2 << 20;

pub fn public() -> Routes {
    Routes::new().routes(routes!(deliver_to_trigger => Public))
}

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_trigger_deliveries => Read))
        .routes(routes!(get_trigger_delivery => Read))
        .routes(routes!(send_trigger_delivery_again => Jobs))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum TriggerDeliveryStatus {
    Pending,
    Started,
    Declined,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct TriggerDelivery {
    id: TriggerDeliveryId,
    trigger_id: TriggerId,
    /// What became of it when it last came.
    status: TriggerDeliveryStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<DeclineCause>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "crate::http::language::optional_error")]
    reason: Option<String>,
    /// All that it has started, oldest first. There is more than one if it was sent again.
    started: Vec<StartedWork>,
    /// The name of its event, or its file's path.
    #[schema(required)]
    label: Option<String>,
    /// The delivery id that its sender gave.
    #[schema(required)]
    sender_id: Option<String>,
    /// 1, or one more than that of the delivery whose work led to it.
    depth: u32,
    /// When it last came.
    at: Millis,
    /// The event with which it last came. `/api/log/{position}/causes` leads back from there.
    position: Position,
}

impl From<TriggerDeliveryRow> for TriggerDelivery {
    fn from(row: TriggerDeliveryRow) -> Self {
        let TriggerDeliveryRow {
            id,
            trigger,
            label,
            sender_id,
            depth,
            position,
            at,
            is_pending,
            started,
            declined,
            ..
        } = row;
        let status = match &declined {
            _ if is_pending => TriggerDeliveryStatus::Pending,
            Some(_) => TriggerDeliveryStatus::Declined,
            None => TriggerDeliveryStatus::Started,
        };
        let ((cause, reason), started) = (declined.unzip(), started.into_iter().map(|(work, _)| work).collect());
        Self { id, trigger_id: trigger, status, cause, reason, started, label, sender_id, depth, at, position }
    }
}

#[derive(Serialize, ToSchema)]
struct DeliveryReceipt {
    ok: bool,
    /// Its delivery id had been seen before, so this request has started nothing.
    duplicate: bool,
    delivery: TriggerDelivery,
}

/// Send a request to a trigger
///
/// The body is the payload, as JSON of up to 2 MB. In place of a login it needs the trigger's secret: in
/// `X-Hub-Signature-256`, `X-Gitlab-Token`, the headers of Standard Webhooks, or `Authorization: Bearer`. A repeat is
/// answered with 200, a paused trigger with 409, and one past its rate limit with 429.
#[utoipa::path(
    post, path = "/api/hooks/{id}", tag = "Triggers",
    params(("id" = String, Path)),
    responses((status = ACCEPTED, body = DeliveryReceipt)),
)]
async fn deliver_to_trigger(
    State(app): State<App>,
    Path(id): Path<TriggerId>,
    raw: RawBody<MAX_PAYLOAD_BYTES>,
) -> Result<(StatusCode, Committed<DeliveryReceipt>)> {
    let (ctx, request) = (app.system_context(), SignedRequest { headers: &raw.parts.headers, body: &raw.bytes });
    let trigger = requests::authenticate(&ctx, &id, &request).await?.map_err(ApiError::WrongPassword)?;
    let Received { delivery, is_repeat } = requests::receive(&ctx, &trigger, &request).await?;
    let (status, position) = (if is_repeat { StatusCode::OK } else { StatusCode::ACCEPTED }, delivery.position);
    Ok((status, Committed(position, DeliveryReceipt { ok: true, duplicate: is_repeat, delivery: delivery.into() })))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TriggerDeliveryList {
    ok: bool,
    deliveries: Vec<TriggerDelivery>,
    #[schema(required)]
    next_before: Option<Position>,
}

/// List a trigger's deliveries, the latest first
#[utoipa::path(
    get, path = "/api/triggers/{id}/deliveries", tag = "Triggers",
    params(("id" = String, Path), Paging, AsOfQuery),
    responses((status = OK, body = TriggerDeliveryList)),
)]
async fn list_trigger_deliveries(
    ctx: Context,
    Path(id): Path<TriggerId>,
    Query(paging): Query<Paging>,
    as_of: AsOf,
) -> Result<Json<TriggerDeliveryList>> {
    let reader = as_of.reader(&ctx).await?;
    reader.trigger(&id).await?.ok_or_else(Trigger::not_found)?;
    let query = |page| reader.trigger_deliveries(&id, page);
    let (rows, next_before) = paged(paging.before, page_size(paging.limit, 50), query, |row| row.position).await?;
    Ok(Json(TriggerDeliveryList { ok: true, deliveries: rows.into_iter().map(Into::into).collect(), next_before }))
}

#[derive(Serialize, ToSchema)]
struct OneTriggerDelivery {
    ok: bool,
    delivery: TriggerDelivery,
    /// Absent if it has been erased, or is an event that you may not see.
    #[serde(skip_serializing_if = "Option::is_none")]
    payload: Option<Value>,
}

/// Read a delivery with its payload
#[utoipa::path(
    get, path = "/api/trigger-deliveries/{id}", tag = "Triggers",
    params(("id" = String, Path), AsOfQuery),
    responses((status = OK, body = OneTriggerDelivery)),
)]
async fn get_trigger_delivery(
    ctx: Context,
    Path(id): Path<TriggerDeliveryId>,
    as_of: AsOf,
) -> Result<Json<OneTriggerDelivery>> {
    let (row, payload) = deliveries::find(&ctx, &as_of.reader(&ctx).await?, &id).await?;
    Ok(Json(OneTriggerDelivery { ok: true, delivery: row.into(), payload }))
}

/// Send a delivery again
///
/// It meets the trigger as that is now. The filters hold, but a pause, the rate limit and the depth of its chain do not.
#[utoipa::path(
    post, path = "/api/trigger-deliveries/{id}/resend", tag = "Triggers",
    params(("id" = String, Path)),
    responses((status = OK, body = OneTriggerDelivery)),
)]
async fn send_trigger_delivery_again(
    ctx: Context,
    Path(id): Path<TriggerDeliveryId>,
    command: Command,
) -> Result<Committed<OneTriggerDelivery>> {
    let commit = deliveries::send_again(&ctx, &command.origin, &id).await?;
    let (row, payload) = deliveries::find(&ctx, &ctx.read().await?, &id).await?;
    Ok(Committed(commit.position, OneTriggerDelivery { ok: true, delivery: row.into(), payload }))
}
