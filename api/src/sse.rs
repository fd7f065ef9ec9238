//! Server-sent events: replies that get through proxies, and cursors that resume them.

use std::convert::Infallible;
use std::pin::pin;
use std::time::Duration;

use async_stream::stream;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt};
use serde_json::json;
use studio_domain::Position;
use tokio::sync::OwnedSemaphorePermit;

use crate::app::App;
use crate::error::{ApiError, Result};
use crate::guard::Caller;

/// Well under the idle timeout of common proxies. The login is checked again at the same pace.
const KEEPALIVE: Duration = Duration::from_secs(10);

/// A caller with a place for a stream. That is taken first, so a request that is refused one has done nothing.
pub struct Listener {
    pub caller: Caller,
    _place: OwnedSemaphorePermit,
}

impl FromRequestParts<App> for Listener {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        Ok(Self { caller: Caller::from_request_parts(parts, app).await?, _place: app.load.streams.take(1)? })
    }
}

/// Sends `frames` until they end, the server stops, or the caller's login does.
pub fn reply(app: App, listener: Listener, frames: impl Stream<Item = Result<Event>> + Send + 'static) -> Response {
    let keepalive = || Event::default().comment("keepalive");
    let body = stream! {
        // All of it moves in, to keep the place.
        let listener = listener;
        let (mut frames, mut stopped) = (pin!(frames), pin!(app.stopping.cancelled()));
        // This makes proxies pass the headers on.
        yield Ok(keepalive());
        let mut ticks = tokio::time::interval_at(tokio::time::Instant::now() + KEEPALIVE, KEEPALIVE);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            let frame = tokio::select! {
                biased;
                () = &mut stopped => break,
                _ = ticks.tick() => if listener.caller.is_still_admitted(&app).await { keepalive() } else { break },
                frame = frames.next() => match frame {
                    Some(Ok(frame)) => frame,
                    // The client comes back with its cursor.
                    Some(Err(error)) => break tracing::warn!("a stream has ended early: {error:?}"),
                    None => break,
                },
            };
            yield Ok::<_, Infallible>(frame);
        }
    };
    let unbuffered = [(header::CACHE_CONTROL.as_str(), "no-cache, no-transform"), ("x-accel-buffering", "no")];
    (unbuffered, Sse::new(body)).into_response()
}

/// Where a stream begins.
pub struct Start {
    pub after: Position,
    pub head: Position,
    /// To be sent first, if the client's cursor is not a place in this log.
    pub reset: Option<Event>,
}

pub async fn start(app: &App, headers: &HeaderMap, after: Option<u64>, after_hash: Option<&str>) -> Result<Start> {
    let last_seen = headers.get("last-event-id").filter(|id| !id.is_empty()).map(|id| {
        let id = id.to_str().ok().and_then(|id| id.trim().parse::<u64>().ok());
        id.ok_or(ApiError::invalid("Last-Event-ID must be a position in the log"))
    });
    let cursor = last_seen.transpose()?.or(after);
    let store = &app.studio.store;
    let head = store.head().await?;
    // The hash is that of `after`, whichever cursor wins.
    let is_another_log = match after.zip(after_hash) {
        Some((after, hash)) => {
            store.hash_at(position(after)).await?.is_none_or(|ours| !ours.eq_ignore_ascii_case(hash))
        }
        None => false,
    };
    Ok(match cursor.map(position) {
        Some(cursor) if cursor > head || is_another_log => {
            let reset = Event::default().event("reset").id(head.to_string()).data(json!({ "head": head }).to_string());
            Start { after: head, head, reset: Some(reset) }
        }
        cursor => Start { after: cursor.unwrap_or(head), head, reset: None },
    })
}

pub fn position(number: u64) -> Position {
    Position(i64::try_from(number).unwrap_or(i64::MAX))
}
