//! Opening, listing and closing terminals.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::{Position, TerminalId};
use studio_runtime::host::OpenTerminal;
use studio_store::Origin;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK};
use crate::error::Result;
use crate::guard::{Client, Nearby};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_terminals, open_terminal)).routes(routes!(close_terminal))
}

#[derive(Serialize, ToSchema)]
struct Terminal {
    id: TerminalId,
    /// Empty for the user's shell.
    command: Vec<String>,
    /// Where it began.
    cwd: String,
}

impl From<Arc<OpenTerminal>> for Terminal {
    fn from(open: Arc<OpenTerminal>) -> Self {
        Self { id: open.id.clone(), command: open.command.clone(), cwd: open.folder.display().to_string() }
    }
}

#[derive(Serialize, ToSchema)]
struct TerminalList {
    ok: bool,
    terminals: Vec<Terminal>,
}

/// List this node's open terminals, oldest first
#[utoipa::path(get, path = "/api/terminals", tag = "Terminal", responses((status = OK, body = TerminalList)))]
async fn list_terminals(State(app): State<App>, _: Nearby) -> Json<TerminalList> {
    Json(TerminalList { ok: true, terminals: app.studio.terminals().into_iter().map(Into::into).collect() })
}

#[derive(Default, Deserialize, ToSchema)]
pub(super) struct NewTerminal {
    /// `~` by default.
    cwd: Option<String>,
    /// 20 to 500.
    cols: Option<f64>,
    /// 5 to 300.
    rows: Option<f64>,
    /// A program and its arguments. The user's shell by default.
    command: Option<Vec<String>>,
}

pub(super) fn size(cols: Option<f64>, rows: Option<f64>) -> (u16, u16) {
    (cols.unwrap_or(80.0) as u16, rows.unwrap_or(24.0) as u16)
}

pub(super) async fn open(
    app: &App,
    client: Client,
    origin: &Origin,
    body: NewTerminal,
) -> Result<(Position, Arc<OpenTerminal>)> {
    app.terminal_openings.admit(client.address)?;
    let folder = body.cwd.as_deref().unwrap_or("~");
    Ok(app.studio.open_terminal(origin, body.command.unwrap_or_default(), folder, size(body.cols, body.rows)).await?)
}

#[derive(Serialize, ToSchema)]
struct OneTerminal {
    ok: bool,
    terminal: Terminal,
}

/// Open a terminal
///
/// It runs until it is closed or its program ends, whether or not anyone is attached.
#[utoipa::path(post, path = "/api/terminals", tag = "Terminal", request_body = NewTerminal, responses((status = CREATED, body = OneTerminal)))]
async fn open_terminal(
    State(app): State<App>,
    _: Nearby,
    client: Client,
    command: Command<NewTerminal>,
) -> Result<(StatusCode, Done<OneTerminal>)> {
    let (position, open) = open(&app, client, &command.origin, command.body).await?;
    Ok((StatusCode::CREATED, Done(position, OneTerminal { ok: true, terminal: open.into() })))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct WhichTerminal {
    session_id: TerminalId,
}

/// Close a terminal, and end its program
#[utoipa::path(post, path = "/api/terminal-close", tag = "Terminal", request_body = WhichTerminal, responses((status = OK, body = Acknowledged)))]
async fn close_terminal(
    State(app): State<App>,
    _: Nearby,
    command: Command<WhichTerminal>,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.close_terminal(&command.body.session_id).await?, OK))
}
