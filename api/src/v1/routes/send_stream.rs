//! Sending a message, and streaming its turn as 1.20's chat events.

use async_stream::try_stream;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use studio_domain::SessionKey;
use studio_runtime::Context;
use studio_runtime::chat::turns::SessionTarget;
use studio_runtime::log::CommandOrigin;
use utoipa::IntoParams;

use super::events::EventNamingQuery;
use crate::http::app::App;
use crate::http::error::{ApiError, Result};
use crate::http::extract::body::Command;
use crate::http::extract::query::Query;
use crate::http::middleware::{Client, require_own_page};
use crate::http::reply::POSITION_HEADER;
use crate::http::route::routes;
use crate::http::sse;
use crate::routes::Routes;
use crate::routes::chat::dto::session::SessionRef;
use crate::routes::chat::send::{NewMessage, SendCommand};
use crate::v1::dto::chat_events::{ChatEvent, EventNaming, LegacyChatEvents};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(send_and_stream => Chat, send_from_query => Chat))
}

/// Send a message, and stream its chat events
///
/// The stream ends after `done` or `error`. A key that no session has yet starts one.
#[utoipa::path(
    post, path = "/api/send-stream", tag = "Chat", params(EventNamingQuery), request_body = NewMessage,
    responses((status = OK, content_type = "text/event-stream", body = String)),
)]
async fn send_and_stream(
    ctx: Context,
    slot: sse::StreamSlot,
    Query(naming): Query<EventNamingQuery>,
    command: SendCommand,
) -> Result<Response> {
    let Command { body, origin, .. } = command.keyed_by_body()?;
    stream_turn(ctx, slot, naming.names.unwrap_or_default(), body, &origin).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct MessageInQuery {
    message: Option<String>,
    model: Option<String>,
}

/// The same as `POST /api/send-stream`, for `EventSource`
///
/// When it reconnects, it gets 204 and the message is not sent again.
#[utoipa::path(
    get, path = "/api/send-stream", tag = "Chat", params(SessionRef, MessageInQuery, EventNamingQuery),
    responses((status = OK, content_type = "text/event-stream", body = String)),
)]
#[expect(clippy::too_many_arguments, reason = "each is an extractor")]
async fn send_from_query(
    State(app): State<App>,
    ctx: Context,
    slot: sse::StreamSlot,
    client: Client,
    method: Method,
    headers: HeaderMap,
    Query(session): Query<SessionRef>,
    Query(request): Query<MessageInQuery>,
    Query(naming): Query<EventNamingQuery>,
    command: Command,
) -> Result<Response> {
    require_own_page(&app, &client, &headers)?;
    if method == Method::HEAD {
        return Err(ApiError::WrongMethod);
    }
    if headers.contains_key("last-event-id") {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let body = NewMessage::plain(session, request.message, request.model);
    stream_turn(ctx, slot, naming.names.unwrap_or_default(), body, &command.origin).await
}

async fn stream_turn(
    ctx: Context,
    slot: sse::StreamSlot,
    names: EventNaming,
    body: NewMessage,
    origin: &CommandOrigin,
) -> Result<Response> {
    let request =
        body.send(&ctx, origin, |key| Ok(SessionTarget::ExistingOrNew(SessionKey::parse(key.as_str())?))).await?;
    let key = request.subject.as_ref().map(ToString::to_string).unwrap_or_default();
    let headers = [
        ("x-hermes-session-key", key.clone()),
        ("x-hermes-friendly-id", key),
        (POSITION_HEADER, request.position.to_string()),
    ];

    let mut tail = ctx.log().tail(request.position, request.subject.clone());
    let mut legacy_events = LegacyChatEvents::new(&ctx);
    let frames = try_stream! {
        // The caller learns its keys at once, even if the run has to queue.
        yield ChatEvent::started(&request).frame(names).id(request.position.to_string());
        loop {
            let entry = tail.next().await?;
            if entry.stream_id != request.stream_id {
                continue;
            }
            if let Some(event) = legacy_events.translate(&entry).await?.filter(|event| event.name != "started") {
                yield event.frame(names).id(event.position.to_string());
                if event.is_last() {
                    break;
                }
            }
        }
    };
    Ok((headers, sse::reply(slot, frames)).into_response())
}
