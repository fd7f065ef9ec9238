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
use studio_domain::{Position, problem};
use studio_runtime::Context;
use tokio::sync::{OwnedSemaphorePermit, watch};

use super::app::App;
use super::error::{ApiError, Result};
use super::middleware::Caller;

/// Well under the idle timeout of common proxies. The login is checked again at the same pace.
const KEEPALIVE: Duration = Duration::from_secs(10);

/// A caller's permit to hold a stream open. It is taken before the handler runs, so a request that is refused one has
/// changed nothing.
pub struct StreamSlot {
    caller: Caller,
    app: App,
    _permit: OwnedSemaphorePermit,
}

impl FromRequestParts<App> for StreamSlot {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        Ok(Self {
            caller: Caller::from_request_parts(parts, app).await?,
            app: app.clone(),
            _permit: app.load.streams.take(1)?,
        })
    }
}

impl StreamSlot {
    pub async fn server_stopping(&self) {
        self.app.stopping.cancelled().await;
    }

    /// Changes whenever [`Self::is_still_admitted`] may have.
    pub fn watch_rights(&self) -> watch::Receiver<Position> {
        self.caller.rights.clone()
    }

    pub async fn is_still_admitted(&self) -> bool {
        self.caller.is_still_admitted(&self.app).await
    }

    /// Returns when the server stops, or the caller's login ends or has other rights.
    pub async fn lost(&self) {
        let mut rights = self.watch_rights();
        loop {
            tokio::select! {
                () = self.server_stopping() => return,
                Ok(()) = rights.changed() => {}
                () = tokio::time::sleep(KEEPALIVE) => {}
            }
            if !self.is_still_admitted().await {
                return;
            }
        }
    }
}

/// Sends `frames` until they end, the server stops, or the caller's login ends or has other rights.
pub fn reply(slot: StreamSlot, frames: impl Stream<Item = Result<Event>> + Send + 'static) -> Response {
    reply_or_cut_off(slot, frames, || None)
}

/// Like [`reply`], for a client that cannot resume. If `frames` do not reach their end, it gets `last_frame`.
pub fn reply_or_cut_off(
    slot: StreamSlot,
    frames: impl Stream<Item = Result<Event>> + Send + 'static,
    last_frame: impl FnOnce() -> Option<Event> + Send + 'static,
) -> Response {
    let keepalive = || Event::default().comment("keepalive");
    let body = stream! {
        // Moving the whole slot into the stream keeps its permit for as long as the stream lives.
        let slot = slot;
        let mut frames = pin!(frames);
        let mut stopped = pin!(slot.server_stopping());
        let mut rights = slot.watch_rights();
        // This makes proxies pass the headers on.
        yield Ok(keepalive());
        let mut ticks = tokio::time::interval_at(tokio::time::Instant::now() + KEEPALIVE, KEEPALIVE);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            let frame = tokio::select! {
                biased;
                () = &mut stopped => break,
                Ok(()) = rights.changed() => if slot.is_still_admitted().await { continue } else { break },
                _ = ticks.tick() => if slot.is_still_admitted().await { keepalive() } else { break },
                frame = frames.next() => match frame {
                    Some(Ok(frame)) => frame,
                    // The client comes back with its cursor.
                    Some(Err(error)) => break tracing::warn!("a stream has ended early: {error:?}"),
                    None => return,
                },
            };
            yield Ok::<_, Infallible>(frame);
        }
        if let Some(frame) = last_frame() {
            yield Ok(frame);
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

pub async fn start(ctx: &Context, headers: &HeaderMap, after: Option<u64>, after_hash: Option<&str>) -> Result<Start> {
    let last_seen = headers.get("last-event-id").filter(|id| !id.is_empty()).map(|id| {
        let id = id.to_str().ok().and_then(|id| id.trim().parse::<u64>().ok());
        id.ok_or(ApiError::invalid(problem::bad_last_event_id()))
    });
    let cursor = last_seen.transpose()?.or(after);
    let log = ctx.log();
    let head = log.head().await?;
    // The hash always belongs to `after`, even when `Last-Event-ID` is the cursor that is used.
    let is_another_log = match after.zip(after_hash) {
        Some((after, hash)) => {
            log.hash_at(position(after)).await?.is_none_or(|our_hash| !our_hash.eq_ignore_ascii_case(hash))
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
