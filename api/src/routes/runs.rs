//! Looking at a run, and stopping it.

use axum::Json;
use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use studio_domain::{Refusal, RunId, SessionKey, run};
use studio_projections::turns::Turn;
use studio_store::Commit;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Command, Done, Path};
use crate::error::Result;
use crate::moment::{At, Moment};
use crate::wire::download_as;
use crate::wire::turn::Run;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_run))
        .routes(routes!(stop_run))
        .routes(routes!(stop_session))
        .routes(routes!(summarise_session))
        .routes(routes!(get_attachment))
}

async fn turn(reader: &studio_projections::Reader<'_>, id: &RunId) -> Result<Turn> {
    Ok(reader.turn(id).await?.ok_or_else(run::Run::not_found)?)
}

#[derive(Serialize, ToSchema)]
struct OneRun {
    ok: bool,
    run: Run,
}

/// Get a run
#[utoipa::path(get, path = "/api/runs/{id}", tag = "Runs", params(("id" = String, Path), At), responses((status = OK, body = OneRun)))]
async fn get_run(State(app): State<App>, moment: Moment, Path(id): Path<RunId>) -> Result<Json<OneRun>> {
    Ok(Json(OneRun { ok: true, run: Run::from(&turn(&moment.reader(&app).await?, &id).await?) }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Stopping {
    ok: bool,
    /// Null if there was nothing left to stop.
    #[schema(required)]
    run_id: Option<RunId>,
}

fn stopping(commit: &Commit) -> Done<Stopping> {
    let run_id = commit.find("run.stop_requested").map(|entry| RunId::new(&entry.stream_id));
    Done(commit.position, Stopping { ok: true, run_id })
}

/// Stop a run, or take it out of the queue
#[utoipa::path(
    post, path = "/api/runs/{id}/stop", tag = "Runs",
    params(("id" = String, Path)), responses((status = OK, body = Stopping)),
)]
async fn stop_run(State(app): State<App>, Path(id): Path<RunId>, command: Command) -> Result<Done<Stopping>> {
    Ok(stopping(&app.studio.stop_run(&command.origin, &id).await?))
}

/// Stop a session's current run
///
/// What it has said so far is kept, and runs queued behind it go on.
#[utoipa::path(
    post, path = "/api/sessions/{key}/stop", tag = "Runs",
    params(("key" = String, Path)), responses((status = OK, body = Stopping)),
)]
async fn stop_session(State(app): State<App>, Path(key): Path<SessionKey>, command: Command) -> Result<Done<Stopping>> {
    Ok(stopping(&app.studio.stop_session(&command.origin, &key).await?))
}

#[derive(Deserialize, ToSchema)]
struct Topic {
    /// What the summary should dwell on.
    topic: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Summarising {
    ok: bool,
    run_id: RunId,
}

/// Have the model summarise a session
///
/// Later turns send the summary in place of the turns so far. The log keeps them all.
#[utoipa::path(
    post, path = "/api/sessions/{key}/summarise", tag = "Runs",
    params(("key" = String, Path)), request_body = Topic, responses((status = OK, body = Summarising)),
)]
async fn summarise_session(
    State(app): State<App>,
    Path(key): Path<SessionKey>,
    command: Command<Topic>,
) -> Result<Done<Summarising>> {
    let commit = app.studio.summarise(&command.origin, &key, &command.body.topic.unwrap_or_default()).await?;
    let request = commit.find("run.requested").ok_or_else(run::Run::not_found)?;
    Ok(Done(commit.position, Summarising { ok: true, run_id: RunId::new(&request.stream_id) }))
}

/// Download a file that was sent with a run's prompt
#[utoipa::path(
    get, path = "/api/runs/{id}/attachments/{index}", tag = "Runs",
    params(("id" = String, Path), ("index" = usize, Path, description = "From 0")),
    responses((status = OK, content_type = "application/octet-stream", body = String)),
)]
async fn get_attachment(State(app): State<App>, Path((id, index)): Path<(RunId, usize)>) -> Result<impl IntoResponse> {
    let missing = || Refusal::NotFound("the run has no such attachment".into());
    let turn = turn(&app.studio.projections.read().await?, &id).await?;
    let file = turn.prompt().and_then(|prompt| prompt.attachments.get(index)).ok_or_else(missing)?;
    let bytes = app.studio.store.blob(&file.blob).await?.ok_or_else(missing)?;
    // Under its own type, a script that someone attached would count as this site's.
    let kind = if file.is_image() { &file.content_type } else { "application/octet-stream" };
    let headers = [
        (CONTENT_TYPE, kind.to_owned()),
        (CONTENT_DISPOSITION, download_as(&file.name)),
        (CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'".to_owned()),
    ];
    Ok((headers, bytes))
}
