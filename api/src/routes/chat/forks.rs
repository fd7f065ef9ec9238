//! Forking a session, and listing its forks.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_domain::chat::run::RunEventType;
use studio_domain::chat::session::{Session, SessionEventType};
use studio_domain::{RunId, SessionKey, problem};
use studio_runtime::Context;
use studio_runtime::chat::forks::{self, ForkPoint};
use studio_runtime::chat::sessions::TargetRequest;
use studio_runtime::chat::versions;
use studio_runtime::log::Commit;
use utoipa::ToSchema;

use super::dto::session;
use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of;
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(fork_session => Chat))
        .routes(routes!(list_forks => Read))
        .routes(routes!(make_current => Chat))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewFork {
    /// A position, or an ISO time. For a fork, the default is now.
    at: Option<Value>,
    /// In place of `at`: fork before this turn, and send its prompt again.
    redo_run_id: Option<RunId>,
    /// With `redoRunId`, the prompt's new text.
    message: Option<String>,
    /// With `redoRunId`, the skills to send in place of that turn's own.
    skills: Option<Vec<String>>,
    /// With `redoRunId`: the fork is another version of the same chat, and takes its place in the list. This is ignored for
    /// a session that has a `parent`.
    #[serde(default)]
    as_version: bool,
    /// By default, the model that the session had at that point.
    model: Option<String>,
    /// By default, the backend that the session had at that point. On another backend, the default model is that
    /// backend's.
    backend_override: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Forked {
    ok: bool,
    session_key: SessionKey,
    /// With `redoRunId`, the new turn.
    run_id: Option<RunId>,
}

impl NewFork {
    pub async fn split(self, ctx: &Context) -> Result<(Option<ForkPoint>, TargetRequest)> {
        let Self { at, redo_run_id, message, skills, as_version, model, backend_override } = self;
        let point = match (at, redo_run_id, message) {
            (None, Some(run), text) => Some(ForkPoint::Redo { run, text, skills, as_version }),
            (_, None, _) if as_version => return Err(ApiError::invalid(problem::as_version_without_redo_run_id())),
            (Some(_), Some(_), _) => return Err(ApiError::invalid(problem::at_and_redo_run_id())),
            (_, None, Some(_)) => return Err(ApiError::invalid(problem::message_without_redo_run_id())),
            (Some(at), None, None) => Some(ForkPoint::At(
                as_of::resolve(ctx, &at.as_str().map_or_else(|| at.to_string(), str::to_owned)).await?,
            )),
            (None, None, None) => None,
        };
        Ok((point, TargetRequest { backend: backend_override, model, ..TargetRequest::default() }))
    }
}

impl Forked {
    pub fn of(commit: &Commit) -> Result<Self> {
        let session_key = commit.find(SessionEventType::Forked).and_then(|forked| forked.subject.clone());
        let run_id = commit.find(RunEventType::Requested).map(|request| RunId::new(&request.stream_id));
        Ok(Self { ok: true, session_key: session_key.ok_or_else(Session::not_found)?, run_id })
    }
}

/// Fork a session
///
/// The new session has the history up to that point, and none of the grants.
#[utoipa::path(
    post, path = "/api/sessions/{key}/fork", tag = "Time travel",
    params(("key" = String, Path)), request_body = NewFork, responses((status = CREATED, body = Forked)),
)]
async fn fork_session(
    ctx: Context,
    Path(key): Path<SessionKey>,
    command: Command<NewFork, { 8 << 20 }>,
) -> Result<(StatusCode, Committed<Forked>)> {
    let (point, target) = command.body.split(&ctx).await?;
    let point = if let Some(point) = point { point } else { ForkPoint::At(ctx.log().head().await?) };
    let commit = forks::create(&ctx, &command.origin, &key, &point, &target).await?;
    Ok((StatusCode::CREATED, Committed(commit.position, Forked::of(&commit)?)))
}

#[derive(Serialize, ToSchema)]
struct Forks {
    ok: bool,
    sessions: Vec<session::Session>,
}

/// List a session's forks
#[utoipa::path(
    get, path = "/api/sessions/{key}/forks", tag = "Time travel",
    params(("key" = String, Path)),
    responses((status = OK, body = Forks)),
)]
async fn list_forks(ctx: Context, Path(key): Path<SessionKey>) -> Result<Json<Forks>> {
    let sessions = session::Session::of_all(&ctx, &ctx.read().await?, forks::list(&ctx, &key).await?).await?;
    Ok(Json(Forks { ok: true, sessions }))
}

/// Make a session its chat's current version
///
/// The current version is the one that is listed. Sending a message to a version, or changing it, makes it current too.
#[utoipa::path(
    post, path = "/api/sessions/{key}/make-current", tag = "Time travel",
    params(("key" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn make_current(ctx: Context, Path(key): Path<SessionKey>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(versions::make_current(&ctx, &command.origin, &key).await?.position, OK))
}
