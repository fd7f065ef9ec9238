//! Opening, listing and closing terminals.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::{Position, ProjectId, SessionKey, TerminalId};
use studio_runtime::Context;
use studio_runtime::log::CommandOrigin;
use studio_runtime::workspace::scope::FolderScope;
use studio_runtime::workspace::terminals::{self, OpenTerminal};
use utoipa::ToSchema;

use crate::http::app::App;
use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::middleware::{Client, PrivateNetworkOnly};
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_terminals => Admin, open_terminal => Admin))
        .routes(routes!(close_terminal => Admin))
}

#[derive(Serialize, ToSchema)]
struct Terminal {
    id: TerminalId,
    /// Empty for the user's shell.
    command: Vec<String>,
    /// The folder that it started in.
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
async fn list_terminals(ctx: Context, _: PrivateNetworkOnly) -> Json<TerminalList> {
    Json(TerminalList { ok: true, terminals: terminals::list(&ctx).into_iter().map(Into::into).collect() })
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct NewTerminal {
    /// `~` by default.
    cwd: Option<String>,
    /// In place of `cwd`: start in this session's folder, or in this project's.
    session_key: Option<SessionKey>,
    project_id: Option<ProjectId>,
    /// 20 to 500.
    cols: Option<f64>,
    /// 5 to 300.
    rows: Option<f64>,
    /// A program and its arguments. The user's shell by default.
    command: Option<Vec<String>>,
}

pub(crate) fn size(cols: Option<f64>, rows: Option<f64>) -> (u16, u16) {
    (cols.unwrap_or(80.0) as u16, rows.unwrap_or(24.0) as u16)
}

/// Opens a terminal, if the client has not opened too many in the last minute.
pub(crate) async fn open_within_limit(
    app: &App,
    ctx: &Context,
    client: Client,
    origin: &CommandOrigin,
    body: NewTerminal,
) -> Result<(Position, Arc<OpenTerminal>)> {
    app.terminal_openings.admit(client.address)?;
    let folder = match (body.session_key, body.project_id) {
        (None, None) => body.cwd.unwrap_or_else(|| "~".into()),
        (session, project) => {
            FolderScope { session, project, ..FolderScope::default() }.find(ctx).await?.path.display().to_string()
        }
    };
    Ok(terminals::open(ctx, origin, body.command.unwrap_or_default(), &folder, size(body.cols, body.rows)).await?)
}

#[derive(Serialize, ToSchema)]
struct OneTerminal {
    ok: bool,
    terminal: Terminal,
}

/// Open a terminal
///
/// It runs until it is closed or its program ends, whether or not anyone is attached.
#[utoipa::path(
    post, path = "/api/terminals", tag = "Terminal",
    request_body = NewTerminal,
    responses((status = CREATED, body = OneTerminal)),
)]
async fn open_terminal(
    State(app): State<App>,
    ctx: Context,
    _: PrivateNetworkOnly,
    client: Client,
    command: Command<NewTerminal>,
) -> Result<(StatusCode, Committed<OneTerminal>)> {
    let (position, open) = open_within_limit(&app, &ctx, client, &command.origin, command.body).await?;
    Ok((StatusCode::CREATED, Committed(position, OneTerminal { ok: true, terminal: open.into() })))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TerminalRef {
    session_id: TerminalId,
}

/// Close a terminal, and end its program
#[utoipa::path(
    post, path = "/api/terminal-close", tag = "Terminal",
    request_body = TerminalRef,
    responses((status = OK, body = Acknowledged)),
)]
async fn close_terminal(
    ctx: Context,
    _: PrivateNetworkOnly,
    command: Command<TerminalRef>,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(terminals::close(&ctx, &command.body.session_id).await?, OK))
}
