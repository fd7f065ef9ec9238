//! 1.20's way of using a terminal: events out, and a request for each input.

use std::time::Duration;

use async_stream::stream;
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, Method};
use axum::response::sse::Event;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::json;
use studio_domain::TerminalId;
use studio_runtime::Context;
use studio_runtime::workspace::terminals::{self, OpenTerminal};
use utoipa::{IntoParams, ToSchema};

use crate::http::app::App;
use crate::http::error::{ApiError, Result};
use crate::http::extract::body::Command;
use crate::http::extract::query::Query;
use crate::http::middleware::{Client, PrivateNetworkOnly, require_own_page};
use crate::http::reply::{Acknowledged, OK, POSITION_HEADER};
use crate::http::route::routes;
use crate::http::sse;
use crate::routes::Routes;
use crate::routes::workspace::terminals::{NewTerminal, open_within_limit, size};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(stream_new_terminal => Admin, stream_terminal => Admin))
        .routes(routes!(type_in_terminal => Admin))
        .routes(routes!(resize_terminal => Admin))
}

const PING_INTERVAL: Duration = Duration::from_secs(8);

fn follow(slot: sse::StreamSlot, open: &OpenTerminal) -> Response {
    let session = json!({ "sessionId": open.id });
    let mut output = open.terminal.watch();
    let frame = |name, data: &serde_json::Value| Ok(Event::default().event(name).data(data.to_string()));
    let frames = stream! {
        yield frame("session", &session);
        // A character can straddle two reads.
        let mut decoder = encoding_rs::UTF_8.new_decoder_without_bom_handling();
        let exit = loop {
            match tokio::time::timeout(PING_INTERVAL, output.next()).await {
                Ok(Ok(bytes)) => {
                    let capacity = decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default();
                    let mut text = String::with_capacity(capacity);
                    let (_all_fits, ..) = decoder.decode_to_string(&bytes, &mut text, false);
                    yield frame("data", &json!({ "data": text }));
                }
                Ok(Err(exit)) => break exit,
                Err(_) => yield frame("ping", &json!({ "t": studio_runtime::log::now() })),
            }
        };
        yield frame("exit", &json!({ "exitCode": exit.code, "signal": exit.signal }));
        yield frame("close", &session);
    };
    sse::reply(slot, frames)
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct ReattachQuery {
    /// An open terminal to follow in place of a new one, from the last megabyte of its output.
    session_id: Option<TerminalId>,
}

/// Open a terminal and follow it
///
/// The events are `session`, `data`, `ping`, `exit` and `close`.
#[utoipa::path(
    post, path = "/api/terminal-stream", tag = "Terminal",
    params(ReattachQuery), request_body = NewTerminal, responses((status = OK, content_type = "text/event-stream")),
)]
async fn stream_new_terminal(
    State(app): State<App>,
    ctx: Context,
    _: PrivateNetworkOnly,
    slot: sse::StreamSlot,
    client: Client,
    Query(request): Query<ReattachQuery>,
    command: Command<NewTerminal>,
) -> Result<Response> {
    if let Some(id) = request.session_id {
        return Ok(follow(slot, &*terminals::find(&ctx, &id)?));
    }
    let (position, open) = open_within_limit(&app, &ctx, client, &command.origin, command.body).await?;
    Ok(([(POSITION_HEADER, position.0)], follow(slot, &open)).into_response())
}

/// The same for `EventSource`, with the user's shell
#[utoipa::path(
    get, path = "/api/terminal-stream", tag = "Terminal",
    params(ReattachQuery),
    responses((status = OK, content_type = "text/event-stream")),
)]
#[expect(clippy::too_many_arguments, reason = "each is an extractor")]
async fn stream_terminal(
    State(app): State<App>,
    ctx: Context,
    _: PrivateNetworkOnly,
    slot: sse::StreamSlot,
    client: Client,
    method: Method,
    headers: HeaderMap,
    Query(request): Query<ReattachQuery>,
    command: Command,
) -> Result<Response> {
    let open = match request.session_id {
        Some(id) => terminals::find(&ctx, &id)?,
        None if method == Method::HEAD => return Err(ApiError::WrongMethod),
        None => {
            require_own_page(&app, &client, &headers)?;
            open_within_limit(&app, &ctx, client, &command.origin, NewTerminal::default()).await?.1
        }
    };
    Ok(follow(slot, &open))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TerminalInput {
    session_id: TerminalId,
    data: String,
}

/// Type in a terminal
#[utoipa::path(
    post, path = "/api/terminal-input", tag = "Terminal",
    request_body = TerminalInput,
    responses((status = OK, body = Acknowledged)),
)]
async fn type_in_terminal(
    ctx: Context,
    _: PrivateNetworkOnly,
    command: Command<TerminalInput>,
) -> Result<Json<Acknowledged>> {
    let TerminalInput { session_id, data } = command.body;
    terminals::write_input(&ctx, &session_id, data.into_bytes()).await?;
    Ok(Json(OK))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TerminalSize {
    session_id: TerminalId,
    cols: Option<f64>,
    rows: Option<f64>,
}

/// Resize a terminal
#[utoipa::path(
    post, path = "/api/terminal-resize", tag = "Terminal",
    request_body = TerminalSize,
    responses((status = OK, body = Acknowledged)),
)]
async fn resize_terminal(
    ctx: Context,
    _: PrivateNetworkOnly,
    command: Command<TerminalSize>,
) -> Result<Json<Acknowledged>> {
    let TerminalSize { session_id, cols, rows } = command.body;
    terminals::resize(&ctx, &session_id, size(cols, rows))?;
    Ok(Json(OK))
}
