//! Scheduled jobs, on Studio's scheduler and on the gateway's.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::chat::output;
use studio_domain::jobs::job::{self, JobEventType, Schedule};
use studio_domain::{JobId, JobRunId, Millis, problem};
use studio_projections::{Page, Reader};
use studio_runtime::Context;
use studio_runtime::jobs::commands::{self, JobAction};
use studio_runtime::jobs::queries;
use studio_runtime::log::{Commit, now};
use utoipa::{IntoParams, ToSchema};

use super::dto::{Job, JobFields, JobSchedule};
use crate::http::error::{ApiError, Result};
use crate::http::extract::as_of::{AsOf, AsOfQuery, parse_time};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::format::iso;
use crate::http::paging::page_size;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_jobs => Read, create_job => Jobs))
        .routes(
            routes!(get_job => Read, change_job => Jobs, replace_job => Jobs, act_on_job => Jobs, delete_job => Jobs),
        )
        .routes(routes!(preview_schedule => Read))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct JobListQuery {
    /// With `false`, paused jobs are left out.
    include_disabled: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct JobList {
    ok: bool,
    jobs: Vec<Job>,
}

/// List the jobs, newest first
#[utoipa::path(
    get, path = "/api/hermes-jobs", tag = "Jobs",
    params(JobListQuery, AsOfQuery),
    responses((status = OK, body = JobList)),
)]
async fn list_jobs(ctx: Context, as_of: AsOf, Query(request): Query<JobListQuery>) -> Result<Json<JobList>> {
    let reader = as_of.reader(&ctx).await?;
    let jobs = queries::list(&ctx, &reader, request.include_disabled != Some(false)).await?;
    Ok(Json(JobList { ok: true, jobs: jobs.into_iter().map(Job::new).collect::<Result<_, _>>()? }))
}

#[derive(Serialize, ToSchema)]
struct Output {
    filename: String,
    timestamp: String,
    content: String,
    /// In bytes.
    size: usize,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct OneJob {
    ok: bool,
    job: Job,
    /// After `action=run` on Studio's scheduler.
    #[serde(skip_serializing_if = "Option::is_none")]
    run_id: Option<JobRunId>,
    /// For `action=output`, newest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    outputs: Option<Vec<Output>>,
}

async fn job_reply(ctx: &Context, reader: &Reader<'_>, id: &JobId) -> Result<OneJob> {
    Ok(OneJob { ok: true, job: Job::new(queries::find(ctx, reader, id).await?)?, run_id: None, outputs: None })
}

async fn saved_reply(ctx: &Context, id: &JobId, commit: Commit) -> Result<Committed<OneJob>> {
    let reply = job_reply(ctx, &ctx.read_at(commit.position).without_timeout(), id).await?;
    Ok(Committed(commit.position, OneJob { run_id: commands::started_run(&commit), ..reply }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum JobExtra {
    Output,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct JobExtrasQuery {
    #[param(inline)]
    action: Option<JobExtra>,
    /// How many outputs. 10 by default.
    limit: Option<u64>,
}

/// Get a job, or the outputs of its last runs
#[utoipa::path(
    get, path = "/api/hermes-jobs/{id}", tag = "Jobs",
    params(("id" = String, Path), JobExtrasQuery, AsOfQuery),
    responses((status = OK, body = OneJob)),
)]
async fn get_job(
    ctx: Context,
    as_of: AsOf,
    Path(id): Path<JobId>,
    Query(request): Query<JobExtrasQuery>,
) -> Result<Json<OneJob>> {
    let reader = as_of.reader(&ctx).await?;
    let mut reply = job_reply(&ctx, &reader, &id).await?;
    if request.action.is_some() {
        let outputs = reply.outputs.insert(Vec::new());
        for job_run in reader.ended_job_runs(&id, Page::last(page_size(request.limit, 10) as i64)).await? {
            let summary = reader.job_run_summary(&job_run).await?;
            let timestamp = iso(job_run.started_at);
            let content = output::join([&*summary.output, summary.error.as_deref().unwrap_or_default()]);
            let filename = format!("{timestamp:.19}.md").replace('T', "_").replace(':', "-");
            outputs.push(Output { filename, timestamp, size: content.len(), content });
        }
    }
    Ok(Json(reply))
}

/// Create a job
///
/// `schedule` and `prompt` are required.
#[utoipa::path(
    post, path = "/api/hermes-jobs", tag = "Jobs",
    request_body = JobFields,
    responses((status = OK, body = OneJob)),
)]
async fn create_job(ctx: Context, command: Command<JobFields>) -> Result<Committed<OneJob>> {
    let commit = commands::create(&ctx, &command.origin, command.body.into()).await?;
    let id = JobId::new(&commit.find(JobEventType::Created).ok_or_else(job::Job::not_found)?.stream_id);
    saved_reply(&ctx, &id, commit).await
}

#[derive(Deserialize)]
struct EnabledField {
    enabled: Option<bool>,
}

/// Change a job
///
/// `enabled` pauses or resumes it.
#[utoipa::path(
    patch, path = "/api/hermes-jobs/{id}", tag = "Jobs",
    params(("id" = String, Path)),
    request_body = JobFields,
    responses((status = OK, body = OneJob)),
)]
async fn change_job(ctx: Context, Path(id): Path<JobId>, command: Command<JobFields>) -> Result<Committed<OneJob>> {
    let EnabledField { enabled } = command.also_parse()?;
    let commit = commands::change(&ctx, &command.origin, &id, &command.body.into(), enabled).await?;
    saved_reply(&ctx, &id, commit).await
}

/// Change a job, as PATCH does
#[utoipa::path(
    put, path = "/api/hermes-jobs/{id}", tag = "Jobs",
    params(("id" = String, Path)),
    request_body = JobFields,
    responses((status = OK, body = OneJob)),
)]
async fn replace_job(ctx: Context, id: Path<JobId>, command: Command<JobFields>) -> Result<Committed<OneJob>> {
    change_job(ctx, id, command).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct JobActionQuery {
    #[param(inline)]
    action: JobAction,
}

/// Pause, resume, run, stop or move a job
#[utoipa::path(
    post, path = "/api/hermes-jobs/{id}", tag = "Jobs",
    params(("id" = String, Path), JobActionQuery),
    responses((status = OK, body = OneJob)),
)]
async fn act_on_job(
    ctx: Context,
    Path(id): Path<JobId>,
    Query(request): Query<JobActionQuery>,
    command: Command,
) -> Result<Committed<OneJob>> {
    saved_reply(&ctx, &id, commands::act(&ctx, &command.origin, &id, request.action).await?).await
}

/// Delete a job
///
/// A run that is under way is stopped. Its past runs stay.
#[utoipa::path(
    delete, path = "/api/hermes-jobs/{id}", tag = "Jobs",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn delete_job(ctx: Context, Path(id): Path<JobId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(commands::delete(&ctx, &command.origin, &id).await?.position, OK))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SchedulePreviewQuery {
    schedule: Option<String>,
    timezone: Option<String>,
    /// An ISO time. Now by default.
    from: Option<String>,
    /// 5 by default, and 1,000 at most.
    count: Option<u64>,
}

#[derive(Serialize, ToSchema)]
struct SchedulePreview {
    ok: bool,
    schedule: JobSchedule,
    timezone: String,
    /// In English.
    description: String,
    next: Vec<String>,
}

/// Explain a schedule, and give its next times
#[utoipa::path(
    get, path = "/api/schedule-preview", tag = "Jobs",
    params(SchedulePreviewQuery),
    responses((status = OK, body = SchedulePreview)),
)]
async fn preview_schedule(ctx: Context, Query(request): Query<SchedulePreviewQuery>) -> Result<Json<SchedulePreview>> {
    let zone = if let Some(name) = request.timezone {
        job::parse_timezone(&name)?
    } else {
        commands::default_zone(&ctx).await?
    };
    let unreadable = || ApiError::invalid(problem::bad_from("2027-01-31T09:00:00Z"));
    let parse_local_time = |text: &str| {
        if let Ok(Schedule::Once { at }) = Schedule::parse(text, zone, Millis(0)) { Some(at) } else { None }
    };
    let from = request
        .from
        .map_or(Ok(now()), |text| parse_time(&text).or_else(|| parse_local_time(&text)).ok_or_else(unreadable))?;
    let schedule = Schedule::parse(&request.schedule.unwrap_or_default(), zone, from)?;
    let times = queries::upcoming_times(&schedule, zone, from, page_size(request.count, 5))?;
    Ok(Json(SchedulePreview {
        ok: true,
        next: times.into_iter().map(iso).collect(),
        description: schedule.description(zone),
        schedule: JobSchedule::new(&schedule, zone),
        timezone: zone.name().to_owned(),
    }))
}
