//! The runs of jobs.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::chat::run::Run;
use studio_domain::{JobId, JobRunId, Position};
use studio_runtime::Context;
use studio_runtime::jobs::{commands, queries, retry};
use utoipa::{IntoParams, ToSchema};

use super::dto::JobRun;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::paging::{page_size, paged};
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_job_runs => Read, start_run => Jobs))
        .routes(routes!(retry_deliveries => Admin))
        .routes(routes!(retry_run => Jobs))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct JobRunListQuery {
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
#[utoipa::path(
    get, path = "/api/hermes-runs", tag = "Jobs",
    params(JobRunListQuery, AsOfQuery),
    responses((status = OK, body = JobRunList)),
)]
async fn list_job_runs(ctx: Context, as_of: AsOf, Query(request): Query<JobRunListQuery>) -> Result<Json<JobRunList>> {
    let reader = as_of.reader(&ctx).await?;
    let job = request.job_id.map(JobId::new);
    let query = |page| reader.job_runs(job.as_ref(), page);
    let (rows, next_before) = paged(request.before, page_size(request.limit, 50), query, |row| row.position).await?;
    let details = queries::run_details(&reader, rows).await?;
    let channels = reader.channels().await?;
    let runs = details.into_iter().map(|run| JobRun::new(run, &channels)).collect();
    Ok(Json(JobRunList { ok: true, runs, next_before }))
}

#[derive(Deserialize, ToSchema)]
struct RunInput {
    input: String,
}

#[derive(Serialize, ToSchema)]
struct RunStarted {
    ok: bool,
    run_id: JobRunId,
    /// Always `started`.
    status: &'static str,
}

/// Run a prompt once, on the default backend
#[utoipa::path(
    post, path = "/api/hermes-runs", tag = "Jobs",
    request_body = RunInput,
    responses((status = ACCEPTED, body = RunStarted)),
)]
async fn start_run(ctx: Context, command: Command<RunInput>) -> Result<(StatusCode, Committed<RunStarted>)> {
    let commit = commands::run_once(&ctx, &command.origin, &command.body.input).await?;
    let run_id = commands::started_run(&commit).ok_or_else(Run::not_found)?;
    Ok((StatusCode::ACCEPTED, Committed(commit.position, RunStarted { ok: true, run_id, status: "started" })))
}

/// Try again a run's deliveries that were given up
#[utoipa::path(
    post, path = "/api/hermes-runs/{id}/redeliver", tag = "Jobs",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn retry_deliveries(ctx: Context, Path(id): Path<JobRunId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(commands::retry_deliveries(&ctx, &command.origin, &id).await?.position, OK))
}

/// Retry a job's run
///
/// A crew's run resumes from the steps that failed or are incomplete, and is then delivered again. For any other run,
/// the job is run again.
#[utoipa::path(
    post, path = "/api/hermes-runs/{id}/retry", tag = "Jobs",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn retry_run(ctx: Context, Path(id): Path<JobRunId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(retry::retry_job_run(&ctx, &command.origin, &id).await?.position, OK))
}
