//! The log itself: reading, following and verifying it.

use axum::Json;
use axum::http::HeaderMap;
use axum::response::Response;
use axum::response::sse::Event;
use serde::{Deserialize, Serialize};
use studio_domain::{Position, SessionKey};
use studio_runtime::Context;
use studio_runtime::log::{Entry, Filter};
use tokio_stream::StreamExt;
use utoipa::{IntoParams, ToSchema};

use super::dto::event::LogEvent;
use crate::http::error::Result;
use crate::http::extract::query::Query;
use crate::http::paging::page_size;
use crate::http::route::routes;
use crate::http::sse;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(read_log => Read))
        .routes(routes!(follow_log => Read))
        .routes(routes!(verify_log => Admin))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct LogFilter {
    after: Option<u64>,
    /// 500 by default, and 1000 at most.
    limit: Option<u64>,
    session_key: Option<SessionKey>,
    #[serde(rename = "type")]
    event_type: Option<String>,
    correlation_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct LogPage {
    ok: bool,
    events: Vec<LogEvent>,
    head: Position,
}

/// Read the log in order
#[utoipa::path(get, path = "/api/log", tag = "Log", params(LogFilter), responses((status = OK, body = LogPage)))]
async fn read_log(ctx: Context, Query(request): Query<LogFilter>) -> Result<Json<LogPage>> {
    let head = ctx.log().head().await?;
    let filter = Filter {
        after: sse::position(request.after.unwrap_or(0)),
        until: Some(head),
        subject: request.session_key,
        event_types: request.event_type.into_iter().collect(),
        correlation_id: request.correlation_id,
        ..Filter::default()
    };
    let entries = ctx.log().read(&filter, page_size(request.limit, 500)).await?;
    Ok(Json(LogPage { ok: true, events: entries.iter().map(|entry| entry.as_ref().into()).collect(), head }))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct Cursor {
    /// Start after this position. `Last-Event-ID` takes precedence, and with neither the stream starts at the head.
    pub after: Option<u64>,
    /// The hash of the event at `after`, to notice that the database has been restored from a backup.
    pub after_hash: Option<String>,
    pub session_key: Option<SessionKey>,
}

fn frame_of(entry: &Entry) -> Event {
    let data = entry.rendered.get_or_init(|| serde_json::to_string(&LogEvent::from(entry)).unwrap_or_default());
    Event::default().id(entry.position.to_string()).event("message").data(data)
}

/// Follow the log
///
/// Each frame is a `message` with one event, and its position as the id. A cursor that is not a
/// place in this log gets a `reset` first, and the stream goes on from the head.
#[utoipa::path(
    get, path = "/api/log/stream", tag = "Log", params(Cursor),
    responses((status = OK, content_type = "text/event-stream", body = LogEvent)),
)]
async fn follow_log(
    ctx: Context,
    slot: sse::StreamSlot,
    headers: HeaderMap,
    Query(cursor): Query<Cursor>,
) -> Result<Response> {
    let start = sse::start(&ctx, &headers, cursor.after, cursor.after_hash.as_deref()).await?;
    let entries = ctx.log().tail(start.after, cursor.session_key).into_stream();
    let frames = tokio_stream::iter(start.reset).map(Ok).chain(entries.map(|entry| Ok(frame_of(&*entry?))));
    Ok(sse::reply(slot, frames))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Verification {
    ok: bool,
    valid: bool,
    events: Position,
    head_hash: String,
    /// The first event that is altered, missing or out of place.
    #[serde(skip_serializing_if = "Option::is_none")]
    first_bad: Option<Position>,
}

/// Check the hash chain
#[utoipa::path(get, path = "/api/log/verify", tag = "Log", responses((status = OK, body = Verification)))]
async fn verify_log(ctx: Context) -> Result<Json<Verification>> {
    let studio_runtime::log::Verification { head, head_hash, first_bad } = ctx.log().verify(drop).await?;
    Ok(Json(Verification { ok: true, valid: first_bad.is_none(), events: head, head_hash, first_bad }))
}
