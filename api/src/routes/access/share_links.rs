//! Read-only links to a snapshot of a chat.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_domain::access::sharing;
use studio_domain::{Millis, Position, SessionKey, ShareLinkId};
use studio_projections::chat::messages::{MessageRow, ToolCall};
use studio_projections::chat::turns::Turn;
use studio_runtime::Context;
use studio_runtime::access::share_links::{self, LinkRequest};
use utoipa::{IntoParams, ToSchema};

use super::dto::Expiry;
use crate::http::app::App;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::{Command, RawBody};
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::extract::visit::Visit;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn public() -> Routes {
    Routes::new().routes(routes!(open_share_link => Public))
}

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(preview_snapshot => Read))
        .routes(routes!(create_share_link => Chat))
        .routes(routes!(revoke_share_link => Chat))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct ShareLink {
    id: ShareLinkId,
    /// It shows the chat as it was at this position.
    at: Position,
    tool_output: bool,
    expires_at: Millis,
}

impl From<sharing::ShareLink> for ShareLink {
    fn from(link: sharing::ShareLink) -> Self {
        Self { id: link.id, at: link.at, tool_output: link.has_tool_output, expires_at: link.expires_at }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Snapshot {
    ok: bool,
    title: String,
    at: Position,
    taken_at: Millis,
    /// Absent in a preview.
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<Millis>,
    /// The last 500 at most, oldest first.
    turns: Vec<SnapshotTurn>,
    has_earlier_turns: bool,
}

#[derive(Serialize, ToSchema)]
struct SnapshotTurn {
    #[schema(required)]
    author: Option<String>,
    /// In a room, the agent that answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    speaker: Option<String>,
    /// Empty for a turn that was passed on to its agent in a room.
    text: String,
    /// The files' names. A link does not give the files.
    attachments: Vec<String>,
    /// What was sent to the turn while it ran.
    steers: Vec<String>,
    replies: Vec<SnapshotReply>,
}

#[derive(Serialize, ToSchema)]
struct SnapshotReply {
    text: String,
    tools: Vec<SnapshotTool>,
}

/// `arguments` and `result` are there only in a snapshot with tool output.
#[derive(Serialize, ToSchema)]
struct SnapshotTool {
    name: String,
    failed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<String>,
}

impl Snapshot {
    fn new(snapshot: share_links::Snapshot, expires_at: Option<Millis>) -> Self {
        let share_links::Snapshot { title, at, taken_at, turns, is_cut, has_tool_output } = snapshot;
        let tool = |ToolCall { name, arguments, outcome, .. }| SnapshotTool {
            name,
            failed: outcome.as_ref().is_some_and(|outcome| outcome.failed),
            arguments: has_tool_output.then_some(arguments),
            result: outcome.filter(|_| has_tool_output).map(|outcome| outcome.result),
        };
        let reply =
            |MessageRow { text, tools, .. }| SnapshotReply { text, tools: tools.into_iter().map(tool).collect() };
        let turn = |turn: Turn| {
            let has_message = !turn.is_handed_over();
            let Turn { author, messages, steers, room, .. } = turn;
            let mut messages = messages.into_iter();
            let prompt = messages.next().filter(|_| has_message);
            let (text, files) = prompt.map(|prompt| (prompt.text, prompt.attachments)).unwrap_or_default();
            SnapshotTurn {
                speaker: room.map(|room| room.speaker),
                author,
                text,
                attachments: files.into_iter().map(|file| file.name).collect(),
                steers: steers
                    .into_iter()
                    .filter(|steer| steer.before_message.is_some())
                    .map(|steer| steer.text)
                    .collect(),
                replies: messages.map(reply).collect(),
            }
        };
        Self {
            ok: true,
            title,
            at,
            taken_at,
            expires_at,
            turns: turns.into_iter().map(turn).collect(),
            has_earlier_turns: is_cut,
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct SnapshotQuery {
    /// Also what the tools were given, and what they gave back.
    tool_output: Option<bool>,
}

/// Preview exactly what a link would show
#[utoipa::path(
    get, path = "/api/sessions/{key}/snapshot", tag = "Sharing",
    params(("key" = String, Path), SnapshotQuery, AsOfQuery), responses((status = OK, body = Snapshot)),
)]
async fn preview_snapshot(
    ctx: Context,
    as_of: AsOf,
    Path(key): Path<SessionKey>,
    Query(request): Query<SnapshotQuery>,
) -> Result<Json<Snapshot>> {
    Ok(Json(Snapshot::new(share_links::snapshot(&ctx, &key, as_of.0, request.tool_output == Some(true)).await?, None)))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewShareLink {
    /// The `at` of the preview. It is the present by default.
    at: Option<Position>,
    tool_output: Option<bool>,
    /// In seven days by default, and in a year at most.
    expires_at: Option<Expiry>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreatedShareLink {
    ok: bool,
    /// It is shown this once. A repeat with the same idempotency key is a 409.
    url: String,
    /// The address is this machine's own, which nobody else can open.
    is_local_only: bool,
    link: ShareLink,
}

/// Make a link that shows a snapshot of a chat to someone without an account
#[utoipa::path(
    post, path = "/api/sessions/{key}/links", tag = "Sharing",
    params(("key" = String, Path)), request_body = NewShareLink, responses((status = CREATED, body = CreatedShareLink)),
)]
async fn create_share_link(
    ctx: Context,
    visit: Visit,
    Path(key): Path<SessionKey>,
    command: Command<NewShareLink>,
) -> Result<(StatusCode, Committed<CreatedShareLink>)> {
    let NewShareLink { at, tool_output, expires_at } = command.body;
    let request = LinkRequest { at, has_tool_output: tool_output == Some(true), expires_at: Expiry::time(expires_at)? };
    let (token, link, commit) = share_links::create(&ctx, &command.origin, &key, &request).await?;
    let created = CreatedShareLink {
        ok: true,
        url: visit.link("shared", &token),
        is_local_only: visit.is_local_only(),
        link: link.into(),
    };
    Ok((StatusCode::CREATED, Committed(commit.position, created)))
}

/// Revoke a link
#[utoipa::path(
    delete, path = "/api/sessions/{key}/links/{id}", tag = "Sharing",
    params(("key" = String, Path), ("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn revoke_share_link(
    ctx: Context,
    Path((key, id)): Path<(SessionKey, ShareLinkId)>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(share_links::revoke(&ctx, &command.origin, &key, &id).await?.position, OK))
}

#[derive(Deserialize, ToSchema)]
struct ShareLinkToken {
    /// What follows the `#` in the link.
    token: String,
}

/// Read the snapshot behind a link
///
/// 404 if the link has expired or has been revoked, or if its chat has been deleted.
#[utoipa::path(post, path = "/api/shared", tag = "Sharing", request_body = ShareLinkToken, responses((status = OK, body = Snapshot)))]
async fn open_share_link(State(app): State<App>, visit: Visit, body: RawBody<{ 1 << 20 }>) -> Result<Json<Snapshot>> {
    let ShareLinkToken { token } = body.parse_json()?;
    app.visits.admit(visit.client.address)?;
    let (snapshot, expires_at) = share_links::open(&app.system_context(), token.trim()).await?;
    Ok(Json(Snapshot::new(snapshot, Some(expires_at))))
}
