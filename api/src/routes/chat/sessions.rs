//! Listing, creating, changing and deleting sessions.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::chat::session;
use studio_domain::{AgentId, Position, ProjectId, SessionKey, problem};
use studio_projections::Reader;
use studio_projections::chat::sessions::SessionRow;
use studio_runtime::Context;
use studio_runtime::chat::sessions::{self, SessionChanges, TargetRequest};
use studio_runtime::log::CommandOrigin;
use utoipa::{IntoParams, ToSchema};

use super::dto::session::{Session, SessionRef, requested_backend};
use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::format::null_as_empty;
use crate::http::paging::{Paging, page_size, paged};
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_sessions => Read, create_session => Chat, change_session => Chat, delete_session => Chat))
        .routes(routes!(get_session => Read))
        .routes(routes!(restore_session => Chat))
}

/// The session that a path names. A placeholder such as `main` means the latest one.
pub async fn key_in_path(reader: &Reader<'_>, key: String) -> Result<SessionKey> {
    let named = SessionRef { session_key: Some(key), friendly_id: None };
    Ok(sessions::key_or_latest(reader, named.key()).await?.ok_or_else(session::Session::not_found)?)
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct SessionListQuery {
    pinned: Option<bool>,
    /// List the archived sessions instead of the others.
    archived: Option<bool>,
    /// List the deleted sessions that have not been erased, instead of the others.
    deleted: Option<bool>,
    /// List those that have `needsYou`, instead of the others.
    needs_you: Option<bool>,
    /// Only this project's.
    project_id: Option<ProjectId>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SessionList {
    ok: bool,
    sessions: Vec<Session>,
    next_before: Option<Position>,
}

/// List sessions, the most recently used first
#[utoipa::path(
    get, path = "/api/sessions", tag = "Sessions",
    params(SessionListQuery, Paging, AsOfQuery),
    responses((status = OK, body = SessionList)),
)]
async fn list_sessions(
    ctx: Context,
    as_of: AsOf,
    Query(filter): Query<SessionListQuery>,
    Query(paging): Query<Paging>,
) -> Result<Json<SessionList>> {
    let reader = as_of.reader(&ctx).await?;
    let size = page_size(paging.limit, 50);
    let list = async |page| match filter.deleted {
        Some(true) => reader.deleted_sessions(page).await,
        _ if filter.needs_you == Some(true) => reader.sessions_needing_user(page).await,
        _ if let Some(project) = &filter.project_id => {
            reader.sessions_in(project, filter.archived == Some(true), page).await
        }
        _ => reader.sessions_where(filter.pinned, filter.archived == Some(true), page).await,
    };
    let (rows, next_before) = paged(paging.before, size, list, |row| row.position).await?;
    Ok(Json(SessionList { ok: true, sessions: Session::of_all(&ctx, &reader, rows).await?, next_before }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SessionFields {
    /// When creating, the key that the session should have.
    session_key: Option<String>,
    /// Another name for `sessionKey`.
    friendly_id: Option<String>,
    /// Empty for a title cut from the first message.
    label: Option<String>,
    /// Another name for `label`.
    name: Option<String>,
    /// One of `GET /api/models`, or empty for the default.
    model: Option<String>,
    /// One of `GET /api/backends`, or empty or null for the default. Another backend starts with its default model.
    #[serde(default, deserialize_with = "null_as_empty")]
    #[schema(required = false)]
    backend_override: Option<String>,
    /// A Hermes profile, which the default gateway must serve.
    profile: Option<String>,
    /// One of `GET /api/agents`, or empty or null for no persona.
    #[serde(default, deserialize_with = "null_as_empty")]
    #[schema(required = false)]
    agent_id: Option<String>,
    /// Two to eight of `GET /api/agents` make it a room, where each answers when it is mentioned. An empty list ends that.
    room_agent_ids: Option<Vec<AgentId>>,
    /// `plan`, `ask`, `workspace` or `full`, or empty or null for the default. It is a 409 if the backend cannot enforce it.
    /// An ACP agent's own mode is accepted too.
    #[serde(default, deserialize_with = "null_as_empty")]
    #[schema(required = false)]
    mode: Option<String>,
    /// One of `GET /api/projects`, or empty or null for none. A new session gets the project's agent and model.
    #[serde(default, deserialize_with = "null_as_empty")]
    #[schema(required = false)]
    project_id: Option<String>,
    /// Whether it works in a Git worktree of its own, and not in the project's folder.
    worktree: Option<bool>,
    /// `workspace` and `agentMode` are for an ACP agent: one of the backend's `workspaces` and `modes`, or empty for the
    /// default.
    workspace: Option<String>,
    agent_mode: Option<String>,
    /// Only when creating. It is sent with every turn, after the agent's persona.
    system_prompt: Option<String>,
    /// `pinned`, `archived` and `tags` apply only when changing.
    pinned: Option<bool>,
    archived: Option<bool>,
    /// They replace the session's tags. It can have 20.
    tags: Option<Vec<String>>,
    /// The `version` that was last read. If the session has been renamed since, the reply is 409.
    version: Option<String>,
}

impl SessionFields {
    fn split(self) -> Result<(SessionRef, SessionChanges)> {
        let Self { session_key, friendly_id, model, agent_id: agent, workspace, mode, pinned, archived, .. } = self;
        let backend = requested_backend(self.backend_override, self.profile)?;
        let requested = TargetRequest {
            backend,
            model,
            agent,
            workspace,
            mode,
            agent_mode: self.agent_mode,
            room: self.room_agent_ids,
            profile: None,
            project: self.project_id,
            worktree: self.worktree,
        };
        Ok((
            SessionRef { session_key, friendly_id },
            SessionChanges {
                title: self.label.or(self.name),
                target: requested,
                pinned,
                archived,
                tags: self.tags,
                version: self.version,
            },
        ))
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SavedSession {
    ok: bool,
    session_key: SessionKey,
    friendly_id: SessionKey,
    entry: Session,
    model_applied: bool,
}

/// The session as the command left it, so that a repeat gets the same reply.
async fn saved_reply(ctx: &Context, key: &SessionKey, position: Position) -> Result<Committed<SavedSession>> {
    let row = ctx.row_at::<SessionRow>(key.as_str(), position).await?.ok_or_else(session::Session::not_found)?;
    let entry = Session::of(ctx, &ctx.read_at(position).without_timeout(), row).await?;
    Ok(Committed(
        position,
        SavedSession { ok: true, session_key: key.clone(), friendly_id: key.clone(), entry, model_applied: true },
    ))
}

/// Create a session
#[utoipa::path(
    post, path = "/api/sessions", tag = "Sessions",
    request_body = SessionFields, responses((status = OK, body = SavedSession)),
)]
async fn create_session(ctx: Context, command: Command<SessionFields>) -> Result<Committed<SavedSession>> {
    let (key, position) = create(&ctx, &command.origin, command.body).await?;
    saved_reply(&ctx, &key, position).await
}

pub(crate) async fn create(
    ctx: &Context,
    origin: &CommandOrigin,
    mut fields: SessionFields,
) -> Result<(SessionKey, Position)> {
    let system_prompt = fields.system_prompt.take();
    let (named, SessionChanges { title, target: requested, .. }) = fields.split()?;
    let key = named.key().map(|key| SessionKey::parse(key.as_str())).transpose()?;
    let (key, commit) = sessions::create(ctx, origin, key, title, system_prompt, &requested).await?;
    Ok((key, commit.position))
}

/// Rename, pin or archive a session, or choose its backend, model, agent and mode
#[utoipa::path(
    patch, path = "/api/sessions", tag = "Sessions",
    request_body = SessionFields, responses((status = OK, body = SavedSession)),
)]
async fn change_session(ctx: Context, command: Command<SessionFields>) -> Result<Committed<SavedSession>> {
    let (named, changes) = command.body.split()?;
    let key = named.required()?;
    let commit = sessions::change(&ctx, &command.origin, &key, &changes).await?;
    saved_reply(&ctx, &key, commit.position).await
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DeletedSession {
    ok: bool,
    session_key: SessionKey,
}

/// Delete a session
///
/// It is hidden, its runs stop, its grants end and the gateway's copy is removed. Its events stay in the log.
#[utoipa::path(
    delete, path = "/api/sessions", tag = "Sessions",
    params(SessionRef), responses((status = OK, body = DeletedSession)),
)]
async fn delete_session(
    ctx: Context,
    Query(named): Query<SessionRef>,
    command: Command,
) -> Result<Committed<DeletedSession>> {
    let session_key = named.required()?;
    if SessionKey::PLACEHOLDERS.contains(&session_key.as_str()) {
        return Err(ApiError::invalid(problem::placeholder_session_key(&session_key)));
    }
    let commit = sessions::delete(&ctx, &command.origin, &session_key).await?;
    Ok(Committed(commit.position, DeletedSession { ok: true, session_key }))
}

/// Restore a deleted session
///
/// Its grants stay revoked. 409 if it has been erased.
#[utoipa::path(
    post, path = "/api/sessions/{key}/restore", tag = "Sessions",
    params(("key" = String, Path)), responses((status = OK, body = SavedSession)),
)]
async fn restore_session(
    ctx: Context,
    Path(key): Path<SessionKey>,
    command: Command,
) -> Result<Committed<SavedSession>> {
    let commit = sessions::restore(&ctx, &command.origin, &key).await?;
    saved_reply(&ctx, &key, commit.position).await
}

#[derive(Serialize, ToSchema)]
struct OneSession {
    ok: bool,
    #[serde(flatten)]
    session: Session,
}

/// Get a session, with its agent's state
#[utoipa::path(
    get, path = "/api/sessions/{key}/status", tag = "Sessions",
    params(("key" = String, Path), AsOfQuery), responses((status = OK, body = OneSession)),
)]
async fn get_session(ctx: Context, as_of: AsOf, Path(key): Path<String>) -> Result<Json<OneSession>> {
    let reader = as_of.reader(&ctx).await?;
    let row = sessions::find(&reader, &key_in_path(&reader, key).await?).await?;
    Ok(Json(OneSession { ok: true, session: Session::of(&ctx, &reader, row).await? }))
}
