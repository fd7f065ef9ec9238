//! The runs of jobs, and a run's events in the gateway's shape.

use async_stream::try_stream;
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use serde::{Deserialize, Serialize};
use studio_domain::job::{JobEvent, Runner};
use studio_domain::run::Run;
use studio_domain::{Event, FiringId, JobId, Position};
use studio_projections::firings::FiringRow;
use studio_projections::runs::RunRow;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, page_size, paged};
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path, Query};
use crate::error::{ApiError, Result};
use crate::moment::{At, Moment};
use crate::sse;
use crate::wire::job::JobRun;
use crate::wire::run_events::Narrator;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_job_runs, start_run))
        .routes(routes!(follow_run))
        .routes(routes!(retry_deliveries))
        .routes(routes!(retry_run))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct Narrowing {
    job_id: Option<String>,
    /// A run's `position`.
    before: Option<u64>,
    /// 50 by default.
    limit: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct JobRunList {
    ok: bool,
    runs: Vec<JobRun>,
    /// What to pass as `before` for older ones, if there are any.
    next_before: Option<Position>,
}

/// List the runs and the skipped times of jobs, newest first
#[utoipa::path(get, path = "/api/hermes-runs", tag = "Jobs", params(Narrowing, At), responses((status = OK, body = JobRunList)))]
async fn list_job_runs(
    State(app): State<App>,
    moment: Moment,
    Query(asked): Query<Narrowing>,
) -> Result<Json<JobRunList>> {
    let (reader, job) = (moment.reader(&app).await?, asked.job_id.map(JobId::new));
    let query = |page| reader.firings(job.as_ref(), page);
    let (rows, next_before) = paged(asked.before, page_size(asked.limit, 50), query, |row| row.position).await?;
    let jobs = reader.jobs_by_id(rows.iter().map(|row| row.job.to_string()).collect()).await?;
    let (channels, mut runs) = (reader.channels().await?, Vec::new());
    for row in rows {
        let (account, name) =
            (reader.account(&row).await?, jobs.get(row.job.as_str()).map_or("", |row| row.job.name()));
        runs.push(JobRun::new(row, account, name.to_owned(), &channels));
    }
    Ok(Json(JobRunList { ok: true, runs, next_before }))
}

#[derive(Deserialize, ToSchema)]
struct RunInput {
    input: String,
}

#[derive(Serialize, ToSchema)]
struct RunStarted {
    ok: bool,
    run_id: FiringId,
    /// Always `started`.
    status: &'static str,
}

/// Run a prompt once, on the default backend
#[utoipa::path(post, path = "/api/hermes-runs", tag = "Jobs", request_body = RunInput, responses((status = ACCEPTED, body = RunStarted)))]
async fn start_run(State(app): State<App>, command: Command<RunInput>) -> Result<(StatusCode, Done<RunStarted>)> {
    if command.body.input.trim().is_empty() {
        return Err(ApiError::invalid("input is required"));
    }
    let commit = app.studio.run_once(&command.origin, &command.body.input).await?;
    let run_id = super::jobs::fired(&commit).ok_or_else(Run::not_found)?;
    Ok((StatusCode::ACCEPTED, Done(commit.position, RunStarted { ok: true, run_id, status: "started" })))
}

/// Follow a run from its start
///
/// Each frame's data has `event`: `message.delta`, `tool.started`, `tool.completed`, `approval.request`, and at the end
/// `run.completed`, `run.failed` or `run.cancelled`. It takes any run's id, and for a job's crew tells only the end.
#[utoipa::path(
    get, path = "/api/hermes-runs/{id}/events", tag = "Jobs",
    params(("id" = String, Path)), responses((status = OK, content_type = "text/event-stream", body = String)),
)]
async fn follow_run(
    State(app): State<App>,
    listener: sse::Listener,
    headers: HeaderMap,
    Path(id): Path<String>,
) -> Result<Response> {
    let (reader, seen) = (app.studio.projections.read().await?, sse::start(&app, &headers, Some(0), None).await?.after);
    let run = reader.get::<RunRow>(&id).await?.map(|run| (run.position, Some(run.session_key)));
    let firing =
        reader.get::<FiringRow>(&id).await?.filter(|row| row.runner == Runner::Studio && row.skipped.is_none());
    let (start, subject) = run.or(firing.map(|row| (row.position, None))).ok_or_else(Run::not_found)?;
    let (studio, mut narrator) = (app.studio.clone(), Narrator::new(id.clone()));
    let frames = try_stream! {
        let mut tail = studio.store.tail(start, subject);
        while !narrator.has_ended {
            let entry = tail.next().await?;
            let frame = match entry.event()? {
                _ if entry.stream_id == id => narrator.tell(&entry)?,
                Event::Job(JobEvent::Settled { firing, outcome, .. }) if firing.as_str() == id => {
                    let reader = studio.projections.read().await?;
                    let row = reader.get(&id).await?.ok_or_else(Run::not_found)?;
                    Some(narrator.close(&entry, outcome, reader.account(&row).await?))
                }
                _ => None,
            };
            if let Some(frame) = frame.filter(|_| entry.position > seen) {
                yield frame;
            }
        }
    };
    Ok(sse::reply(app, listener, frames))
}

/// Try again a run's deliveries that were given up
#[utoipa::path(post, path = "/api/hermes-runs/{id}/redeliver", tag = "Jobs", params(("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
async fn retry_deliveries(
    State(app): State<App>,
    Path(id): Path<FiringId>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.retry_deliveries(&command.origin, &id).await?.position, OK))
}

/// Retry a job's run
///
/// A crew's run goes on from the steps that failed or are incomplete, and is then delivered again. For any other, the job is run anew.
#[utoipa::path(post, path = "/api/hermes-runs/{id}/retry", tag = "Jobs", params(("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
async fn retry_run(State(app): State<App>, Path(id): Path<FiringId>, command: Command) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.retry_firing(&command.origin, &id).await?.position, OK))
}
