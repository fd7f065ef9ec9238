//! A terminal over a WebSocket.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{State, WebSocketUpgrade};
use axum::response::Response;
use serde::Deserialize;
use serde_json::json;
use studio_domain::TerminalId;
use studio_runtime::host::OpenTerminal;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::Path;
use crate::error::{ApiError, Result};
use crate::guard::{Caller, Nearby};
use crate::sse::Listener;

/// How many bytes may be on their way. A browser has no other means of slowing a socket down.
const WINDOW: usize = 256 << 10;
const LOGIN_CHECK: Duration = Duration::from_secs(10);

pub fn routes() -> Routes {
    Routes::new().routes(routes!(attach))
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Control {
    Resize(u16, u16),
    Shown(usize),
}

/// Attach to a terminal by WebSocket
///
/// Binary frames are its input and output. The first text frame is `{"replay": BYTES}`, the length of the scrollback
/// that comes first, and the last `{"exit": CODE}`. Send `{"resize": [COLS, ROWS]}`, and `{"shown": BYTES}` for the output
/// that you have taken in: no more than 256 kB is sent ahead of that.
#[utoipa::path(get, path = "/api/terminals/{id}/socket", tag = "Terminal", params(("id" = String, Path)), responses((status = SWITCHING_PROTOCOLS)))]
async fn attach(
    State(app): State<App>,
    _: Nearby,
    listener: Listener,
    Path(id): Path<TerminalId>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response> {
    let (open, upgrade) =
        (app.studio.terminal(&id)?, upgrade.map_err(|rejection| ApiError::invalid(rejection.body_text()))?);
    Ok(upgrade.max_message_size(1 << 20).on_upgrade(async move |socket| {
        let listener = listener;
        if let Err(error) = relay(&app, &listener.caller, open, socket).await {
            tracing::debug!("a terminal's socket has ended: {error}");
        }
    }))
}

async fn relay(app: &App, caller: &Caller, open: Arc<OpenTerminal>, mut socket: WebSocket) -> Result<(), axum::Error> {
    let (mut output, mut ahead, mut checks) = (open.terminal.watch(), 0, tokio::time::interval(LOGIN_CHECK));
    // While the program takes no input, no more is read, but its output still goes out.
    let mut typed = None::<Vec<u8>>;
    socket.send(Message::text(json!({ "replay": output.backlog() }).to_string())).await?;
    loop {
        tokio::select! {
            () = app.stopping.cancelled() => return Ok(()),
            _ = checks.tick() => match caller.is_still_admitted(app).await {
                false => return Ok(()),
                true => socket.send(Message::Ping(Vec::new().into())).await?,
            },
            _ = open.terminal.type_in(typed.clone().unwrap_or_default()), if typed.is_some() => typed = None,
            message = socket.recv(), if typed.is_none() => match message.transpose()? {
                Some(Message::Binary(bytes)) => typed = Some(bytes.into()),
                Some(Message::Text(text)) => match serde_json::from_str(&text).map_err(axum::Error::new)? {
                    Control::Resize(cols, rows) => open.terminal.resize(cols, rows).map_err(axum::Error::new)?,
                    Control::Shown(bytes) => ahead = usize::saturating_sub(ahead, bytes),
                },
                Some(Message::Ping(_) | Message::Pong(_)) => {}
                Some(Message::Close(_)) | None => return Ok(()),
            },
            next = output.next(), if ahead < WINDOW => match next {
                Ok(bytes) => {
                    ahead += bytes.len();
                    socket.send(Message::binary(bytes)).await?;
                }
                Err(exit) => return socket.send(Message::text(json!({ "exit": exit.code }).to_string())).await,
            },
        }
    }
}
