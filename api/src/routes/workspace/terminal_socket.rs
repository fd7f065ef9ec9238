//! A terminal over a WebSocket.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::WebSocketUpgrade;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket};
use axum::response::Response;
use serde::Deserialize;
use serde_json::json;
use studio_domain::{Problem, TerminalId};
use studio_runtime::Context;
use studio_runtime::workspace::terminals::{self, OpenTerminal};

use crate::http::error::{ApiError, Result};
use crate::http::extract::path::Path;
use crate::http::middleware::PrivateNetworkOnly;
use crate::http::route::routes;
use crate::http::sse::StreamSlot;
use crate::routes::Routes;

/// How many bytes may be sent that the client has not yet shown. A browser has no other way to slow a socket down.
const MAX_UNSHOWN_BYTES: usize = 256 << 10;
const LOGIN_CHECK_INTERVAL: Duration = Duration::from_secs(10);

pub fn routes() -> Routes {
    Routes::new().routes(routes!(attach => Admin))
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
/// that comes first, and the last is `{"exit": CODE}`. Send `{"resize": [COLS, ROWS]}` to resize it, and `{"shown":
/// BYTES}` for the output that you have processed. No more than 256 kB is sent ahead of that.
#[utoipa::path(
    get, path = "/api/terminals/{id}/socket", tag = "Terminal",
    params(("id" = String, Path)),
    responses((status = SWITCHING_PROTOCOLS)),
)]
async fn attach(
    ctx: Context,
    _: PrivateNetworkOnly,
    slot: StreamSlot,
    Path(id): Path<TerminalId>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response> {
    let open = terminals::find(&ctx, &id)?;
    let upgrade = upgrade.map_err(|rejection| ApiError::invalid(Problem::from_text(rejection.body_text())))?;
    Ok(upgrade.max_message_size(1 << 20).on_upgrade(async move |socket| {
        if let Err(error) = relay(&ctx, &slot, open, socket).await {
            tracing::debug!("a terminal's socket has ended: {error}");
        }
    }))
}

async fn relay(
    ctx: &Context,
    slot: &StreamSlot,
    open: Arc<OpenTerminal>,
    mut socket: WebSocket,
) -> Result<(), axum::Error> {
    let mut output = open.terminal.watch();
    let mut unshown = 0;
    let mut rights = slot.watch_rights();
    let mut checks = tokio::time::interval(LOGIN_CHECK_INTERVAL);
    // While the program takes no input, no more is read, but its output still goes out.
    let mut pending_input = None::<Vec<u8>>;
    socket.send(Message::text(json!({ "replay": output.backlog() }).to_string())).await?;
    loop {
        tokio::select! {
            () = slot.server_stopping() => return Ok(()),
            Ok(()) = rights.changed() => if !slot.is_still_admitted().await {
                return Ok(());
            },
            _ = checks.tick() => {
                if !slot.is_still_admitted().await {
                    return Ok(());
                }
                socket.send(Message::Ping(Vec::new().into())).await?;
            }
            _ = open.terminal.send_input(pending_input.clone().unwrap_or_default()), if pending_input.is_some() => {
                pending_input = None;
            }
            message = socket.recv(), if pending_input.is_none() => match message.transpose()? {
                Some(Message::Binary(bytes)) => {
                    terminals::note_input(ctx, &open, &bytes);
                    pending_input = Some(bytes.into());
                }
                Some(Message::Text(text)) => match serde_json::from_str(&text).map_err(axum::Error::new)? {
                    Control::Resize(cols, rows) => open.terminal.resize(cols, rows).map_err(axum::Error::new)?,
                    Control::Shown(bytes) => unshown = usize::saturating_sub(unshown, bytes),
                },
                Some(Message::Ping(_) | Message::Pong(_)) => {}
                Some(Message::Close(_)) | None => return Ok(()),
            },
            next = output.next(), if unshown < MAX_UNSHOWN_BYTES => match next {
                Ok(bytes) => {
                    unshown += bytes.len();
                    socket.send(Message::binary(bytes)).await?;
                }
                Err(exit) => return socket.send(Message::text(json!({ "exit": exit.code }).to_string())).await,
            },
        }
    }
}
