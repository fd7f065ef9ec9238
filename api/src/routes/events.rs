//! The chat events of 1.20, live and replayed.

use std::time::Duration;

use async_stream::try_stream;
use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use axum::response::sse::Event;
use futures::{Stream, TryStreamExt};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use studio_domain::{Millis, Position, SessionKey};
use studio_store::{Filter, Store, now};
use tokio::time::{Instant, interval_at};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::log::Cursor;
use super::{Routes, page_size};
use crate::app::App;
use crate::command::Query;
use crate::error::{ApiError, Result};
use crate::moment::parse_time;
use crate::sse;
use crate::wire::chat_events::{ChatEvent, Names, Translator};
use crate::wire::session::SessionRef;

const HEARTBEAT: Duration = Duration::from_secs(30);

/// No log is this long, and as a time it is in 2001.
const EARLIEST_TIME: i64 = 1_000_000_000_000;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(follow_chat)).routes(routes!(follow_everything)).routes(routes!(replay_chat))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Naming {
    /// `manual` gives the event names of 1.20's manual.
    pub names: Option<Names>,
}

fn notice(name: &str, data: &Value) -> Event {
    Event::default().event(name).data(data.to_string())
}

fn past(
    store: &Store,
    subject: Option<SessionKey>,
    after: Position,
    until: Position,
) -> impl Stream<Item = Result<ChatEvent>> + use<> {
    let mut translator = Translator::new(store);
    let mut pages = store.small_pages(Filter { after, until: Some(until), subject, ..Filter::default() });
    try_stream! {
        while let Some(entries) = pages.next().await? {
            for entry in entries {
                let event = translator.translate(&entry).await?;
                drop(entry);
                if let Some(event) = event {
                    yield event;
                }
            }
        }
    }
}

fn live(store: &Store, subject: Option<SessionKey>, after: Position) -> impl Stream<Item = Result<ChatEvent>> + use<> {
    let (mut tail, mut translator) = (store.tail(after, subject), Translator::new(store));
    try_stream! {
        loop {
            let event = translator.translate(&*tail.next().await?).await?;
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
    get, path = "/api/chat-events", tag = "Chat", params(Cursor, Naming),
    responses((status = OK, content_type = "text/event-stream", body = String)),
)]
async fn follow_chat(
    State(app): State<App>,
    (listener, headers): (sse::Listener, HeaderMap),
    (Query(cursor), Query(naming)): (Query<Cursor>, Query<Naming>),
) -> Result<Response> {
    let start = sse::start(&app, &headers, cursor.after, cursor.after_hash.as_deref()).await?;
    let (store, key, names) = (
        app.studio.store.clone(),
        cursor.session_key.filter(|key| key.as_str() != "all"),
        naming.names.unwrap_or_default(),
    );
    let frame = move |event: ChatEvent| event.frame(names).id(event.position.to_string());
    let frames = try_stream! {
        if let Some(reset) = start.reset {
            yield reset;
        }
        let mut replayed = 0;
        for await event in past(&store, key.clone(), start.after, start.head) {
            replayed += 1;
            yield frame(event?);
        }
        let session = key.as_ref().map_or("all", SessionKey::as_str);
        yield notice("connected", &json!({ "timestamp": now(), "sessionKey": session, "replayed": replayed }));

        let ticks = futures::stream::unfold(interval_at(Instant::now() + HEARTBEAT, HEARTBEAT), async |mut ticks| {
            ticks.tick().await;
            Some((Ok(notice("heartbeat", &json!({ "timestamp": now() }))), ticks))
        });
        for await next in futures::stream::select(live(&store, key.clone(), start.head).map_ok(frame), ticks) {
            yield next?;
        }
    };
    Ok(sse::reply(app, listener, frames))
}

/// Follow all chat events, without ids
#[utoipa::path(
    get, path = "/api/events", tag = "Chat", params(Naming),
    responses((status = OK, content_type = "text/event-stream", body = String)),
)]
async fn follow_everything(
    State(app): State<App>,
    listener: sse::Listener,
    Query(naming): Query<Naming>,
) -> Result<Response> {
    let events = live(&app.studio.store, None, app.studio.store.head().await?);
    let frames = try_stream! {
        yield notice("connected", &json!({ "ts": now() }));
        for await event in events {
            yield event?.frame(naming.names.unwrap_or_default());
        }
    };
    Ok(sse::reply(app, listener, frames))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ReplayRange {
    /// Only events with a greater `seq`, or after a time: ISO, or in milliseconds.
    since: Option<String>,
    /// 500 by default, and 1000 at most.
    limit: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Replay {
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
    params(SessionRef, ReplayRange), responses((status = OK, body = Replay)),
)]
async fn replay_chat(
    State(app): State<App>,
    Query(named): Query<SessionRef>,
    Query(range): Query<ReplayRange>,
) -> Result<Json<Replay>> {
    let (session_key, since) = (named.required()?, range.since.as_deref().unwrap_or("0"));
    let since = match since.parse().map(sse::position) {
        Ok(position) if position.0 < EARLIEST_TIME => position,
        Ok(time) => app.studio.store.position_at(Millis(time.0)).await?,
        Err(_) => {
            let time = parse_time(since).ok_or(ApiError::invalid("since must be a seq, or a time"))?;
            app.studio.store.position_at(time).await?
        }
    };
    let (head, size) = (app.studio.store.head().await?, page_size(range.limit, 500));
    let (mut events, mut latest_seq) = (Vec::new(), since.min(head));
    // The board's events are filed under `all`.
    let subject = Some(session_key.clone()).filter(|key| key.as_str() != "all");
    let is_asked_for = |event: &ChatEvent| std::future::ready(event.payload["sessionKey"] == session_key.as_str());
    let mut all = Box::pin(past(&app.studio.store, subject, since, head).try_filter(is_asked_for));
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
    Ok(Json(Replay { ok: true, session_key, since, latest_seq, count: events.len(), events }))
}
