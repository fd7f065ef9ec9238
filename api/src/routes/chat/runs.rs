//! Reading and stopping a run, downloading its attachments, and requesting a summary.

use axum::Json;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use studio_domain::chat::run;
use studio_domain::chat::run::RunEventType;
use studio_domain::{RunId, SessionKey};
use studio_runtime::Context;
use studio_runtime::chat::model_input::summary;
use studio_runtime::chat::turns;
use studio_runtime::log::Commit;
use utoipa::ToSchema;

use super::dto::attachment::attachment_reply;
use super::dto::turn::Run;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_run => Read))
        .routes(routes!(stop_run => Chat))
        .routes(routes!(stop_session => Chat))
        .routes(routes!(summarise_session => Chat))
        .routes(routes!(get_attachment => Read))
}

#[derive(Serialize, ToSchema)]
struct OneRun {
    ok: bool,
    run: Run,
}

/// Get a run
#[utoipa::path(
    get, path = "/api/runs/{id}", tag = "Runs",
    params(("id" = String, Path), AsOfQuery),
    responses((status = OK, body = OneRun)),
)]
async fn get_run(ctx: Context, as_of: AsOf, Path(id): Path<RunId>) -> Result<Json<OneRun>> {
    Ok(Json(OneRun { ok: true, run: Run::from(&turns::find(&as_of.reader(&ctx).await?, &id).await?) }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct StopReply {
    ok: bool,
    /// Null if there was nothing left to stop.
    #[schema(required)]
    run_id: Option<RunId>,
}

fn stop_reply(commit: &Commit) -> Committed<StopReply> {
    let run_id = commit.find(RunEventType::StopRequested).map(|entry| RunId::new(&entry.stream_id));
    Committed(commit.position, StopReply { ok: true, run_id })
}

/// Stop a run, or take it out of the queue
#[utoipa::path(
    post, path = "/api/runs/{id}/stop", tag = "Runs",
    params(("id" = String, Path)), responses((status = OK, body = StopReply)),
)]
async fn stop_run(ctx: Context, Path(id): Path<RunId>, command: Command) -> Result<Committed<StopReply>> {
    Ok(stop_reply(&turns::stop_run(&ctx, &command.origin, &id).await?))
}

/// Stop a session's current run
///
/// What it has said so far is kept, and runs queued behind it go on.
#[utoipa::path(
    post, path = "/api/sessions/{key}/stop", tag = "Runs",
    params(("key" = String, Path)), responses((status = OK, body = StopReply)),
)]
async fn stop_session(ctx: Context, Path(key): Path<SessionKey>, command: Command) -> Result<Committed<StopReply>> {
    Ok(stop_reply(&turns::stop_session(&ctx, &command.origin, &key).await?))
}

#[derive(Deserialize, ToSchema)]
struct SummaryBody {
    /// What the summary should dwell on.
    topic: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SummaryReply {
    ok: bool,
    run_id: RunId,
}

/// Have the model summarise a session
///
/// Later turns send the summary in place of the turns so far. The log keeps them all.
#[utoipa::path(
    post, path = "/api/sessions/{key}/summarise", tag = "Runs",
    params(("key" = String, Path)), request_body = SummaryBody, responses((status = OK, body = SummaryReply)),
)]
async fn summarise_session(
    ctx: Context,
    Path(key): Path<SessionKey>,
    command: Command<SummaryBody>,
) -> Result<Committed<SummaryReply>> {
    let commit = summary::summarise(&ctx, &command.origin, &key, &command.body.topic.unwrap_or_default()).await?;
    let request = commit.find(RunEventType::Requested).ok_or_else(run::Run::not_found)?;
    Ok(Committed(commit.position, SummaryReply { ok: true, run_id: RunId::new(&request.stream_id) }))
}

/// Download a file that was sent with a run's prompt
#[utoipa::path(
    get, path = "/api/runs/{id}/attachments/{index}", tag = "Runs",
    params(("id" = String, Path), ("index" = usize, Path, description = "From 0")),
    responses((status = OK, content_type = "application/octet-stream", body = String)),
)]
async fn get_attachment(ctx: Context, Path((id, index)): Path<(RunId, usize)>) -> Result<impl IntoResponse> {
    let (file, bytes) = turns::read_attachment(&ctx, &id, index).await?;
    Ok(attachment_reply(&file, bytes))
}
