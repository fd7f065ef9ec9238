//! Going back: a session's timeline, an event's causes and effects, and forks.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use studio_domain::run::{Run, Utterance};
use studio_domain::session::Session;
use studio_domain::{Refusal, RunId, SessionKey};
use studio_projections::audit::Language;
use studio_projections::runs::RunRow;
use studio_projections::timeline::Timeline;
use studio_runtime::{Choice, ForkPoint};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Command, Done, Path, Query};
use crate::error::{ApiError, Result};
use crate::moment;
use crate::sse::position;
use crate::wire::audit::AuditEntry;
use crate::wire::session;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_timeline))
        .routes(routes!(get_sent))
        .routes(routes!(list_causes))
        .routes(routes!(list_changes))
        .routes(routes!(fork_session))
        .routes(routes!(list_forks))
}

#[derive(Serialize, ToSchema)]
struct TimelineReply {
    ok: bool,
    #[serde(flatten)]
    timeline: Timeline,
}

/// Get every event of a session as a mark, and its runs, tool calls and approvals as spans
///
/// A deleted session has one too.
#[utoipa::path(
    get, path = "/api/sessions/{key}/timeline", tag = "Time travel",
    params(("key" = String, Path)), responses((status = OK, body = TimelineReply)),
)]
async fn get_timeline(State(app): State<App>, Path(key): Path<SessionKey>) -> Result<Json<TimelineReply>> {
    let timeline = app.studio.projections.timeline(&key).await?;
    if timeline.marks.is_empty() {
        Err(Session::not_found().into())
    } else {
        Ok(Json(TimelineReply { ok: true, timeline }))
    }
}

#[derive(Serialize, ToSchema)]
struct WhatWasSent {
    ok: bool,
    model: Option<String>,
    instructions: Option<String>,
    temperature: Option<f64>,
    history: Vec<Utterance>,
    /// With its text files written out.
    text: String,
    /// The type of each image.
    images: Vec<String>,
}

/// Get what was sent to the backend for a run
#[utoipa::path(
    get, path = "/api/runs/{id}/sent", tag = "Time travel", params(("id" = String, Path)), responses((status = OK, body = WhatWasSent)),
)]
async fn get_sent(State(app): State<App>, Path(id): Path<RunId>) -> Result<Json<WhatWasSent>> {
    let run = app.studio.projections.read().await?.get::<RunRow>(id.as_str()).await?.ok_or_else(Run::not_found)?;
    let packing = run.packing.as_ref().ok_or(Refusal::NotFound("nothing was sent for this run".into()))?;
    let turn = app.studio.assemble(&run, packing).await?.turn;
    let images = turn.images.into_iter().map(|image| image.content_type).collect();
    let (model, instructions, temperature) = (turn.model, turn.instructions, turn.temperature);
    Ok(Json(WhatWasSent { ok: true, model, instructions, temperature, history: turn.history, text: turn.text, images }))
}

async fn entry(app: &App, number: u64) -> Result<std::sync::Arc<studio_store::Entry>> {
    Ok(app
        .studio
        .store
        .entry(position(number))
        .await?
        .ok_or(Refusal::NotFound(format!("there is no event {number}")))?)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct InLanguage {
    lang: Option<Language>,
}

#[derive(Serialize, ToSchema)]
struct Causes {
    ok: bool,
    /// The event itself, then what caused it, and so on back to the command that began it.
    events: Vec<AuditEntry>,
}

/// Why did this happen?
#[utoipa::path(
    get, path = "/api/log/{position}/causes", tag = "Time travel",
    params(("position" = u64, Path), InLanguage), responses((status = OK, body = Causes)),
)]
async fn list_causes(
    State(app): State<App>,
    Path(number): Path<u64>,
    Query(asked): Query<InLanguage>,
) -> Result<Json<Causes>> {
    let (entry, reader) = (entry(&app, number).await?, app.studio.projections.read().await?);
    let chain = reader.causes(entry).await?;
    let told = reader.tell(chain, asked.lang.unwrap_or_default()).await?;
    Ok(Json(Causes { ok: true, events: told.into_iter().map(AuditEntry::from).collect() }))
}

#[derive(Serialize, ToSchema)]
struct Changes {
    ok: bool,
    changes: Vec<FieldChange>,
}

/// The names of views and fields are for people to read, and may differ in another release.
#[derive(Serialize, ToSchema)]
struct FieldChange {
    view: &'static str,
    field: String,
    before: Value,
    after: Value,
}

/// What did this change?
#[utoipa::path(
    get, path = "/api/log/{position}/changes", tag = "Time travel",
    params(("position" = u64, Path)), responses((status = OK, body = Changes)),
)]
async fn list_changes(State(app): State<App>, Path(number): Path<u64>) -> Result<Json<Changes>> {
    let found = app.studio.projections.differences(&entry(&app, number).await?).await?.into_iter();
    let changes = found.map(|change| FieldChange {
        view: change.view,
        field: change.field,
        before: change.before,
        after: change.after,
    });
    Ok(Json(Changes { ok: true, changes: changes.collect() }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewFork {
    /// A position, or an ISO time. The default is now.
    at: Option<Value>,
    /// In place of `at`: fork before this turn, and send its prompt again.
    redo_run_id: Option<RunId>,
    /// With `redoRunId`, the prompt's new text.
    message: Option<String>,
    /// The default is the session's at that point.
    model: Option<String>,
    /// Likewise. On another backend, the default model is that backend's.
    backend_override: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Forked {
    ok: bool,
    session_key: SessionKey,
    /// With `redoRunId`, the new turn.
    run_id: Option<RunId>,
}

/// Fork a session
///
/// The new session has the history up to that point, and none of the grants.
#[utoipa::path(
    post, path = "/api/sessions/{key}/fork", tag = "Time travel",
    params(("key" = String, Path)), request_body = NewFork, responses((status = CREATED, body = Forked)),
)]
async fn fork_session(
    State(app): State<App>,
    Path(key): Path<SessionKey>,
    command: Command<NewFork, { 8 << 20 }>,
) -> Result<(StatusCode, Done<Forked>)> {
    let NewFork { at, redo_run_id, message, model, backend_override } = command.body;
    let point = match (at, redo_run_id, message) {
        (None, Some(run), text) => ForkPoint::Redo { run, text },
        (Some(_), Some(_), _) => return Err(ApiError::invalid("give at or redoRunId, not both")),
        (_, None, Some(_)) => return Err(ApiError::invalid("message needs redoRunId")),
        (Some(at), None, None) => {
            ForkPoint::At(moment::resolve(&app, &at.as_str().map_or_else(|| at.to_string(), str::to_owned)).await?)
        }
        (None, None, None) => ForkPoint::At(app.studio.store.head().await?),
    };
    let commit = app
        .studio
        .fork_session(&command.origin, &key, &point, &Choice { backend: backend_override, model, ..Choice::default() })
        .await?;
    let session_key =
        commit.find("session.forked").and_then(|forked| forked.subject.clone()).ok_or_else(Session::not_found)?;
    let run_id = commit.find("run.requested").map(|request| RunId::new(&request.stream_id));
    Ok((StatusCode::CREATED, Done(commit.position, Forked { ok: true, session_key, run_id })))
}

#[derive(Serialize, ToSchema)]
struct Forks {
    ok: bool,
    sessions: Vec<session::Session>,
}

/// List a session's forks
#[utoipa::path(
    get, path = "/api/sessions/{key}/forks", tag = "Time travel", params(("key" = String, Path)), responses((status = OK, body = Forks)),
)]
async fn list_forks(State(app): State<App>, Path(key): Path<SessionKey>) -> Result<Json<Forks>> {
    let forks = app.studio.projections.read().await?.forks(&key).await?.into_iter();
    Ok(Json(Forks { ok: true, sessions: forks.filter(|fork| !fork.deleted).map(session::Session::from).collect() }))
}
