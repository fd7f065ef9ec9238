//! The chat events of 1.20, live and replayed.

use std::time::Duration;

use async_stream::try_stream;
use axum::Json;
use axum::http::HeaderMap;
use axum::response::Response;
use axum::response::sse::Event;
use futures::{Stream, TryStreamExt};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use studio_domain::{Millis, Position, SessionKey, problem};
use studio_runtime::Context;
use studio_runtime::log::{Filter, now};
use tokio::time::{Instant, interval_at};
use utoipa::{IntoParams, ToSchema};

use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::parse_time;
use crate::http::extract::query::Query;
use crate::http::paging::page_size;
use crate::http::route::routes;
use crate::http::sse;
use crate::routes::Routes;
use crate::routes::chat::dto::session::SessionRef;
use crate::routes::history::event_log::Cursor;
use crate::v1::dto::chat_events::{ChatEvent, EventNaming, LegacyChatEvents};

const HEARTBEAT: Duration = Duration::from_secs(30);

/// A number from here up is a time in milliseconds and not a position. No log is this long, and as a time it is in
/// 2001.
const EARLIEST_TIME: i64 = 1_000_000_000_000;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(follow_chat => Read))
        .routes(routes!(follow_everything => Read))
        .routes(routes!(replay_chat => Read))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct EventNamingQuery {
    /// `manual` gives the event names of 1.20's manual.
    pub names: Option<EventNaming>,
}

fn notice(name: &str, data: &Value) -> Event {
    Event::default().event(name).data(data.to_string())
}

fn past_events(
    ctx: &Context,
    subject: Option<SessionKey>,
    after: Position,
    until: Position,
) -> impl Stream<Item = Result<ChatEvent>> + use<> {
    let mut legacy_events = LegacyChatEvents::new(ctx);
    let ctx = ctx.clone();
    try_stream! {
        let mut pages = ctx.log().small_pages(Filter { after, until: Some(until), subject, ..Filter::default() }).await?;
        while let Some(entries) = pages.next().await? {
            for entry in entries {
                let event = legacy_events.translate(&entry).await?;
                drop(entry);
                if let Some(event) = event {
                    yield event;
                }
            }
        }
    }
}

fn live_events(
    ctx: &Context,
    subject: Option<SessionKey>,
    after: Position,
) -> impl Stream<Item = Result<ChatEvent>> + use<> {
    let mut tail = ctx.log().tail(after, subject);
    let mut legacy_events = LegacyChatEvents::new(ctx);
    try_stream! {
        loop {
            let event = legacy_events.translate(&*tail.next().await?).await?;
            if let Some(event) = event {
                yield event;
            }
        }
    }
}

/// Follow the chat events of one session, or of all
///
/// Missed events come first, then `connected`, then live events and a `heartbeat` every 30 seconds.
#[utoipa::path(
    get, path = "/api/chat-events", tag = "Chat", params(Cursor, EventNamingQuery),
    responses((status = OK, content_type = "text/event-stream", body = String)),
)]
async fn follow_chat(
    ctx: Context,
    slot: sse::StreamSlot,
    headers: HeaderMap,
    Query(cursor): Query<Cursor>,
    Query(naming): Query<EventNamingQuery>,
) -> Result<Response> {
    let start = sse::start(&ctx, &headers, cursor.after, cursor.after_hash.as_deref()).await?;
    let key = cursor.session_key.filter(|key| key.as_str() != "all");
    let names = naming.names.unwrap_or_default();
    let frame = move |event: ChatEvent| event.frame(names).id(event.position.to_string());
    let frames = try_stream! {
        if let Some(reset) = start.reset {
            yield reset;
        }
        let mut replayed = 0;
        for await event in past_events(&ctx, key.clone(), start.after, start.head) {
            replayed += 1;
            yield frame(event?);
        }
        let session = key.as_ref().map_or("all", SessionKey::as_str);
        yield notice("connected", &json!({ "timestamp": now(), "sessionKey": session, "replayed": replayed }));

        let ticks = futures::stream::unfold(interval_at(Instant::now() + HEARTBEAT, HEARTBEAT), async |mut ticks| {
            ticks.tick().await;
            Some((Ok(notice("heartbeat", &json!({ "timestamp": now() }))), ticks))
        });
        for await next in futures::stream::select(live_events(&ctx, key.clone(), start.head).map_ok(frame), ticks) {
            yield next?;
        }
    };
    Ok(sse::reply(slot, frames))
}

/// Follow all chat events, without ids
#[utoipa::path(
    get, path = "/api/events", tag = "Chat", params(EventNamingQuery),
    responses((status = OK, content_type = "text/event-stream", body = String)),
)]
async fn follow_everything(
    ctx: Context,
    slot: sse::StreamSlot,
    Query(naming): Query<EventNamingQuery>,
) -> Result<Response> {
    let events = live_events(&ctx, None, ctx.log().head().await?);
    let frames = try_stream! {
        yield notice("connected", &json!({ "ts": now() }));
        for await event in events {
            yield event?.frame(naming.names.unwrap_or_default());
        }
    };
    Ok(sse::reply(slot, frames))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ReplayQuery {
    /// Only events with a greater `seq`, or after a time: ISO, or in milliseconds.
    since: Option<String>,
    /// 500 by default, and 1000 at most.
    limit: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ChatEventPage {
    ok: bool,
    session_key: SessionKey,
    since: Position,
    /// There is more to fetch if this is past the last of `events`.
    latest_seq: Position,
    count: usize,
    events: Vec<ReplayedEvent>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ReplayedEvent {
    seq: Position,
    event_type: &'static str,
    #[schema(value_type = Option<String>)]
    run_id: Value,
    payload: Value,
    ts: Millis,
}

/// Read a session's chat events
#[utoipa::path(
    get, path = "/api/events/replay", tag = "Chat",
    params(SessionRef, ReplayQuery), responses((status = OK, body = ChatEventPage)),
)]
async fn replay_chat(
    ctx: Context,
    Query(session): Query<SessionRef>,
    Query(range): Query<ReplayQuery>,
) -> Result<Json<ChatEventPage>> {
    let session_key = session.required()?;
    let since = range.since.as_deref().unwrap_or("0");
    let since = match since.parse().map(sse::position) {
        Ok(position) if position.0 < EARLIEST_TIME => position,
        Ok(time) => ctx.log().position_at(Millis(time.0)).await?,
        Err(_) => {
            let time = parse_time(since).ok_or(ApiError::invalid(problem::bad_since()))?;
            ctx.log().position_at(time).await?
        }
    };
    let head = ctx.log().head().await?;
    let size = page_size(range.limit, 500);
    let mut events = Vec::new();
    let mut latest_seq = since.min(head);
    // The board's events are filed under `all`.
    let subject = (session_key.as_str() != "all").then(|| session_key.clone());
    let is_in_session = |event: &ChatEvent| std::future::ready(event.payload["sessionKey"] == session_key.as_str());
    let mut all = Box::pin(past_events(&ctx, subject, since, head).try_filter(is_in_session));
    while let Some(ChatEvent { position, at, name, payload }) = all.try_next().await? {
        latest_seq = position;
        if events.len() < size {
            events.push(ReplayedEvent {
                seq: position,
                event_type: name,
                run_id: payload["runId"].clone(),
                payload,
                ts: at,
            });
        }
    }
    drop(all);
    Ok(Json(ChatEventPage { ok: true, session_key, since, latest_seq, count: events.len(), events }))
}
