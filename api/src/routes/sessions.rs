//! Listing, creating, changing and deleting sessions.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::{Position, SessionKey, session};
use studio_projections::sessions::SessionRow;
use studio_projections::{Page, Reader};
use studio_runtime::{Choice, SessionChanges};
use studio_store::Origin;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, page_size, paged};
use crate::app::App;
use crate::command::{Command, Done, Path, Query};
use crate::error::{ApiError, Result};
use crate::moment::{At, Moment};
use crate::wire::null_as_empty;
use crate::wire::session::{Session, SessionRef, wanted_backend};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_sessions, create_session, change_session, delete_session))
        .routes(routes!(get_session))
        .routes(routes!(restore_session))
}

/// The session that a read is about: the one named, or else the latest, if there is any.
pub async fn resolve(reader: &Reader<'_>, named: &SessionRef) -> Result<Option<SessionKey>> {
    match named.key() {
        Some(key) if reader.has_session(&key).await? => Ok(Some(key)),
        Some(_) => Err(session::Session::not_found().into()),
        None => Ok(reader.sessions(Page::last(1)).await?.pop().map(|row| row.key)),
    }
}

pub async fn require(reader: &Reader<'_>, key: String) -> Result<SessionKey> {
    let named = SessionRef { session_key: Some(key), friendly_id: None };
    Ok(resolve(reader, &named).await?.ok_or_else(session::Session::not_found)?)
}

pub async fn row(reader: &Reader<'_>, key: &SessionKey) -> Result<SessionRow> {
    Ok(reader.session(key).await?.ok_or_else(session::Session::not_found)?)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `nextBefore` of the previous page.
    pub before: Option<u64>,
    /// 50 by default, and 1000 at most.
    pub limit: Option<u64>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Shelved {
    pinned: Option<bool>,
    /// The archived ones, in place of the others.
    archived: Option<bool>,
    /// The deleted ones that have not been erased, in place of the others.
    deleted: Option<bool>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SessionList {
    ok: bool,
    sessions: Vec<Session>,
    next_before: Option<Position>,
}

/// List sessions, the most recently used first
#[utoipa::path(get, path = "/api/sessions", tag = "Sessions", params(Shelved, Paging, At), responses((status = OK, body = SessionList)))]
async fn list_sessions(
    State(app): State<App>,
    moment: Moment,
    Query(which): Query<Shelved>,
    Query(paging): Query<Paging>,
) -> Result<Json<SessionList>> {
    let (reader, size) = (moment.reader(&app).await?, page_size(paging.limit, 50));
    let list = async |page| match which.deleted {
        Some(true) => reader.deleted_sessions(page).await,
        _ => reader.sessions_where(which.pinned, which.archived == Some(true), page).await,
    };
    let (rows, next_before) = paged(paging.before, size, list, |row| row.position).await?;
    Ok(Json(SessionList { ok: true, sessions: rows.into_iter().map(Session::from).collect(), next_before }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct SessionFields {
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
    /// These two are for an ACP agent: one of the backend's `workspaces` and `modes`, or empty for the default.
    workspace: Option<String>,
    mode: Option<String>,
    /// Only when creating. Each turn is told it, after the agent's persona.
    system_prompt: Option<String>,
    /// These two only when changing.
    pinned: Option<bool>,
    archived: Option<bool>,
    /// As it was read. If the session has been renamed since, the reply is 409.
    version: Option<String>,
}

impl SessionFields {
    fn split(self) -> Result<(SessionRef, SessionChanges)> {
        let Self { session_key, friendly_id, model, agent_id: agent, workspace, mode, pinned, archived, .. } = self;
        let backend = wanted_backend(self.backend_override, self.profile)?;
        let choice = Choice { backend, model, agent, workspace, mode, profile: None };
        Ok((
            SessionRef { session_key, friendly_id },
            SessionChanges { title: self.label.or(self.name), choice, pinned, archived, version: self.version },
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
async fn saved(app: &App, key: &SessionKey, position: Position) -> Result<Done<SavedSession>> {
    let entry = Session::from(
        app.studio
            .projections
            .row_at::<SessionRow>(key.as_str(), position)
            .await?
            .ok_or_else(session::Session::not_found)?,
    );
    Ok(Done(
        position,
        SavedSession { ok: true, session_key: key.clone(), friendly_id: key.clone(), entry, model_applied: true },
    ))
}

/// Create a session
#[utoipa::path(
    post, path = "/api/sessions", tag = "Sessions",
    request_body = SessionFields, responses((status = OK, body = SavedSession)),
)]
async fn create_session(State(app): State<App>, command: Command<SessionFields>) -> Result<Done<SavedSession>> {
    let (key, position) = create(&app, &command.origin, command.body).await?;
    saved(&app, &key, position).await
}

pub(super) async fn create(app: &App, origin: &Origin, mut fields: SessionFields) -> Result<(SessionKey, Position)> {
    let (system_prompt, (named, SessionChanges { title, choice, .. })) = (fields.system_prompt.take(), fields.split()?);
    let wanted = named.key().map(|key| SessionKey::chosen(key.as_str())).transpose()?;
    let commit = app.studio.create_session(origin, wanted, title, system_prompt, &choice).await?;
    let key = commit.find("session.created").and_then(|created| created.subject.clone());
    Ok((key.ok_or_else(session::Session::not_found)?, commit.position))
}

/// Rename, pin or archive a session, or choose its backend, model and agent
#[utoipa::path(
    patch, path = "/api/sessions", tag = "Sessions",
    request_body = SessionFields, responses((status = OK, body = SavedSession)),
)]
async fn change_session(State(app): State<App>, command: Command<SessionFields>) -> Result<Done<SavedSession>> {
    let (named, changes) = command.body.split()?;
    let key = named.required()?;
    let commit = app.studio.change_session(&command.origin, &key, &changes).await?;
    saved(&app, &key, commit.position).await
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
    State(app): State<App>,
    Query(named): Query<SessionRef>,
    command: Command,
) -> Result<Done<DeletedSession>> {
    let session_key = named.required()?;
    if SessionKey::PLACEHOLDERS.contains(&session_key.as_str()) {
        return Err(ApiError::invalid(format!(
            "sessionKey {session_key} is a placeholder; name the session to delete"
        )));
    }
    let commit = app.studio.delete_session(&command.origin, &session_key).await?;
    Ok(Done(commit.position, DeletedSession { ok: true, session_key }))
}

/// Restore a deleted session
///
/// Its grants stay revoked. 409 if it has been erased.
#[utoipa::path(
    post, path = "/api/sessions/{key}/restore", tag = "Sessions",
    params(("key" = String, Path)), responses((status = OK, body = SavedSession)),
)]
async fn restore_session(
    State(app): State<App>,
    Path(key): Path<SessionKey>,
    command: Command,
) -> Result<Done<SavedSession>> {
    let commit = app.studio.restore_session(&command.origin, &key).await?;
    saved(&app, &key, commit.position).await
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
    params(("key" = String, Path), At), responses((status = OK, body = OneSession)),
)]
async fn get_session(State(app): State<App>, moment: Moment, Path(key): Path<String>) -> Result<Json<OneSession>> {
    let reader = moment.reader(&app).await?;
    let row = row(&reader, &require(&reader, key).await?).await?;
    Ok(Json(OneSession { ok: true, session: row.into() }))
}
