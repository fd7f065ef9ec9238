//! Scheduled jobs, on Studio's scheduler and on the gateway's.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::job::{self, JobEvent, Runner, Schedule, Terms};
use studio_domain::{Event, FiringId, JobId, Millis};
use studio_projections::jobs::JobRow;
use studio_projections::{Page, Reader};
use studio_runtime::JobAction;
use studio_store::Commit;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, page_size};
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path, Query};
use crate::error::{ApiError, Result};
use crate::moment::{At, Moment, parse_time};
use crate::wire::iso;
use crate::wire::job::{Job, JobFields, JobSchedule};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_jobs, create_job))
        .routes(routes!(get_job, change_job, replace_job, act_on_job, delete_job))
        .routes(routes!(preview_schedule))
}

async fn describe(app: &App, reader: &Reader<'_>, row: JobRow) -> Result<Job> {
    let (drift, wait) = (app.studio.model_drift(&row).await, reader.job_wait(&row).await?);
    Ok(Job::new(row, drift, wait)?)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Narrowing {
    /// With `false`, paused jobs are left out.
    include_disabled: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct JobList {
    ok: bool,
    jobs: Vec<Job>,
}

/// List the jobs, newest first
#[utoipa::path(get, path = "/api/hermes-jobs", tag = "Jobs", params(Narrowing, At), responses((status = OK, body = JobList)))]
async fn list_jobs(State(app): State<App>, moment: Moment, Query(asked): Query<Narrowing>) -> Result<Json<JobList>> {
    let reader = moment.reader(&app).await?;
    let (rows, mut jobs) = (reader.jobs().await?, Vec::new());
    for row in rows.into_iter().filter(|row| !row.job.paused || asked.include_disabled != Some(false)) {
        jobs.push(describe(&app, &reader, row).await?);
    }
    Ok(Json(JobList { ok: true, jobs }))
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
    run_id: Option<FiringId>,
    /// For `action=output`, newest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    outputs: Option<Vec<Output>>,
}

async fn read(app: &App, reader: &Reader<'_>, id: &JobId) -> Result<OneJob> {
    let row = reader.job(id).await?.ok_or_else(job::Job::not_found)?;
    Ok(OneJob { ok: true, job: describe(app, reader, row).await?, run_id: None, outputs: None })
}

pub(super) fn fired(commit: &Commit) -> Option<FiringId> {
    match commit.find("job.fired")?.event() {
        Ok(Event::Job(JobEvent::Fired { firing, .. })) => Some(firing),
        _ => None,
    }
}

async fn saved(app: &App, id: &JobId, commit: Commit) -> Result<Done<OneJob>> {
    let reply = read(app, &app.studio.projections.read_at(commit.position).patiently(), id).await?;
    Ok(Done(commit.position, OneJob { run_id: fired(&commit), ..reply }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum JobExtra {
    Output,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Extras {
    #[param(inline)]
    action: Option<JobExtra>,
    /// Of outputs. 10 by default.
    limit: Option<u64>,
}

/// Get a job, or the outputs of its last runs
#[utoipa::path(get, path = "/api/hermes-jobs/{id}", tag = "Jobs", params(("id" = String, Path), Extras, At), responses((status = OK, body = OneJob)))]
async fn get_job(
    State(app): State<App>,
    moment: Moment,
    Path(id): Path<JobId>,
    Query(asked): Query<Extras>,
) -> Result<Json<OneJob>> {
    let reader = moment.reader(&app).await?;
    let mut reply = read(&app, &reader, &id).await?;
    if asked.action.is_some() {
        let outputs = reply.outputs.insert(Vec::new());
        for firing in reader.ended_firings(&id, Page::last(page_size(asked.limit, 10) as i64)).await? {
            let (account, timestamp) = (reader.account(&firing).await?, iso(firing.started_at));
            let content = studio_domain::output::join([&*account.output, account.error.as_deref().unwrap_or_default()]);
            let filename = format!("{timestamp:.19}.md").replace('T', "_").replace(':', "-");
            outputs.push(Output { filename, timestamp, size: content.len(), content });
        }
    }
    Ok(Json(reply))
}

/// Create a job
///
/// `schedule` and `prompt` are required.
#[utoipa::path(post, path = "/api/hermes-jobs", tag = "Jobs", request_body = JobFields, responses((status = OK, body = OneJob)))]
async fn create_job(
    State(app): State<App>,
    Command { mut body, origin, .. }: Command<JobFields>,
) -> Result<Done<OneJob>> {
    body.schedule.get_or_insert_default();
    let commit =
        app.studio.create_job(&origin, body.runner.unwrap_or_default(), |blank| body.applied_to(blank)).await?;
    let id = JobId::new(&commit.find("job.created").ok_or_else(job::Job::not_found)?.stream_id);
    saved(&app, &id, commit).await
}

#[derive(Deserialize)]
struct Switch {
    enabled: Option<bool>,
}

/// Change a job
///
/// `enabled` pauses or resumes it.
#[utoipa::path(patch, path = "/api/hermes-jobs/{id}", tag = "Jobs", params(("id" = String, Path)), request_body = JobFields, responses((status = OK, body = OneJob)))]
async fn change_job(
    State(app): State<App>,
    Path(id): Path<JobId>,
    command: Command<JobFields>,
) -> Result<Done<OneJob>> {
    let (studio, Switch { enabled }) = (&app.studio, command.also()?);
    let runner = studio.projections.read().await?.job(&id).await?.map(|row| row.job.runner);
    if let Some((wanted, _)) = command.body.runner.zip(runner).filter(|(wanted, runner)| wanted != runner) {
        let how = if wanted == Runner::Studio { "POST it with action=move" } else { "create another" };
        return Err(ApiError::invalid(format!("runner cannot be changed here; {how}")));
    }
    let commit = studio
        .change_job(&command.origin, &id, |old| command.body.applied_to(old), enabled, command.body.version.as_deref())
        .await?;
    saved(&app, &id, commit).await
}

/// Change a job, as PATCH does
#[utoipa::path(put, path = "/api/hermes-jobs/{id}", tag = "Jobs", params(("id" = String, Path)), request_body = JobFields, responses((status = OK, body = OneJob)))]
async fn replace_job(app: State<App>, id: Path<JobId>, command: Command<JobFields>) -> Result<Done<OneJob>> {
    change_job(app, id, command).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Acting {
    #[param(inline)]
    action: JobAction,
}

/// Pause, resume, run, stop or move a job
#[utoipa::path(post, path = "/api/hermes-jobs/{id}", tag = "Jobs", params(("id" = String, Path), Acting), responses((status = OK, body = OneJob)))]
async fn act_on_job(
    State(app): State<App>,
    Path(id): Path<JobId>,
    Query(asked): Query<Acting>,
    command: Command,
) -> Result<Done<OneJob>> {
    saved(&app, &id, app.studio.act_on_job(&command.origin, &id, asked.action).await?).await
}

/// Delete a job
///
/// A run that is under way is stopped. Its past runs stay.
#[utoipa::path(delete, path = "/api/hermes-jobs/{id}", tag = "Jobs", params(("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
async fn delete_job(State(app): State<App>, Path(id): Path<JobId>, command: Command) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.delete_job(&command.origin, &id).await?.position, OK))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Trial {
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
#[utoipa::path(get, path = "/api/schedule-preview", tag = "Jobs", params(Trial), responses((status = OK, body = SchedulePreview)))]
async fn preview_schedule(State(app): State<App>, Query(asked): Query<Trial>) -> Result<Json<SchedulePreview>> {
    let zone = if let Some(name) = asked.timezone { job::zone(&name)? } else { app.studio.usual_zone().await? };
    let unread = || ApiError::invalid("from must be a time such as 2027-01-31T09:00:00Z");
    let local = |text: &str| {
        if let Ok(Schedule::Once { at }) = Schedule::parse(text, zone, Millis(0)) { Some(at) } else { None }
    };
    let from = asked
        .from
        .map_or(Ok(studio_store::now()), |text| parse_time(&text).or_else(|| local(&text)).ok_or_else(unread))?;
    let schedule = Schedule::parse(&asked.schedule.unwrap_or_default(), zone, from)?;
    let first = Terms::new(String::new(), schedule.clone(), zone).first_due(from)?;
    let times = first.into_iter().flat_map(|first| [first].into_iter().chain(schedule.times_after(first, zone)));
    Ok(Json(SchedulePreview {
        ok: true,
        next: times.take(page_size(asked.count, 5)).map(iso).collect(),
        description: schedule.description(zone),
        schedule: JobSchedule::new(&schedule, zone),
        timezone: zone.name().to_owned(),
    }))
}
