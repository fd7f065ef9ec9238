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
use studio_domain::{Refusal, TerminalId};
use studio_runtime::host::OpenTerminal;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::terminals::{NewTerminal, open, size};
use crate::app::App;
use crate::command::{Acknowledged, Command, OK, POSITION_HEADER, Query};
use crate::error::{ApiError, Result};
use crate::guard::{Client, Nearby, require_own_page};
use crate::sse;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(stream_new_terminal, stream_terminal))
        .routes(routes!(type_in_terminal))
        .routes(routes!(resize_terminal))
}

const PING: Duration = Duration::from_secs(8);

fn follow(app: App, listener: sse::Listener, open: &OpenTerminal) -> Response {
    let (session, mut output) = (json!({ "sessionId": open.id }), open.terminal.watch());
    let frame = |name, data: &serde_json::Value| Ok(Event::default().event(name).data(data.to_string()));
    let frames = stream! {
        yield frame("session", &session);
        // A character can straddle two reads.
        let mut decoder = encoding_rs::UTF_8.new_decoder_without_bom_handling();
        let exit = loop {
            match tokio::time::timeout(PING, output.next()).await {
                Ok(Ok(bytes)) => {
                    let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
                    let (_all_fits, ..) = decoder.decode_to_string(&bytes, &mut text, false);
                    yield frame("data", &json!({ "data": text }));
                }
                Ok(Err(exit)) => break exit,
                Err(_) => yield frame("ping", &json!({ "t": studio_store::now() })),
            }
        };
        yield frame("exit", &json!({ "exitCode": exit.code, "signal": exit.signal }));
        yield frame("close", &session);
    };
    sse::reply(app, listener, frames)
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct Reattach {
    /// An open terminal to follow in place of a new one, from the last megabyte of its output.
    session_id: Option<TerminalId>,
}

/// Open a terminal and follow it
///
/// The events are `session`, `data`, `ping`, `exit` and `close`.
#[utoipa::path(
    post, path = "/api/terminal-stream", tag = "Terminal",
    params(Reattach), request_body = NewTerminal, responses((status = OK, content_type = "text/event-stream")),
)]
async fn stream_new_terminal(
    State(app): State<App>,
    (_, listener, client): (Nearby, sse::Listener, Client),
    Query(asked): Query<Reattach>,
    command: Command<NewTerminal>,
) -> Result<Response> {
    if let Some(id) = asked.session_id {
        return Ok(follow(app.clone(), listener, &*app.studio.terminal(&id)?));
    }
    let (position, open) = open(&app, client, &command.origin, command.body).await?;
    Ok(([(POSITION_HEADER, position.0)], follow(app, listener, &open)).into_response())
}

/// The same for `EventSource`, with the user's shell
#[utoipa::path(get, path = "/api/terminal-stream", tag = "Terminal", params(Reattach), responses((status = OK, content_type = "text/event-stream")))]
async fn stream_terminal(
    State(app): State<App>,
    (_, listener, client, method, headers): (Nearby, sse::Listener, Client, Method, HeaderMap),
    Query(asked): Query<Reattach>,
    command: Command,
) -> Result<Response> {
    let open = match asked.session_id {
        Some(id) => app.studio.terminal(&id)?,
        None if method == Method::HEAD => return Err(ApiError::WrongMethod),
        None => {
            require_own_page(&app, &client, &headers)?;
            open(&app, client, &command.origin, NewTerminal::default()).await?.1
        }
    };
    Ok(follow(app, listener, &open))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TerminalInput {
    session_id: TerminalId,
    data: String,
}

/// Type in a terminal
#[utoipa::path(post, path = "/api/terminal-input", tag = "Terminal", request_body = TerminalInput, responses((status = OK, body = Acknowledged)))]
async fn type_in_terminal(
    State(app): State<App>,
    _: Nearby,
    command: Command<TerminalInput>,
) -> Result<Json<Acknowledged>> {
    let open = app.studio.terminal(&command.body.session_id)?;
    match tokio::time::timeout(PING, open.terminal.type_in(command.body.data.into_bytes())).await {
        Ok(true) => Ok(Json(OK)),
        _ => Err(ApiError::from(Refusal::Conflict("the terminal's program is not reading".into()))),
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TerminalSize {
    session_id: TerminalId,
    cols: Option<f64>,
    rows: Option<f64>,
}

/// Resize a terminal
#[utoipa::path(post, path = "/api/terminal-resize", tag = "Terminal", request_body = TerminalSize, responses((status = OK, body = Acknowledged)))]
async fn resize_terminal(
    State(app): State<App>,
    _: Nearby,
    command: Command<TerminalSize>,
) -> Result<Json<Acknowledged>> {
    let (cols, rows) = size(command.body.cols, command.body.rows);
    app.studio.terminal(&command.body.session_id)?.terminal.resize(cols, rows).map_err(studio_runtime::Error::from)?;
    Ok(Json(OK))
}
