//! Starting a crew's or a card's dispatch, and following, stopping and retrying any.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::dispatch::{self, DEFAULT_STEP_SECONDS, DispatchEvent, Strategy, Worker};
use studio_domain::{CrewId, DispatchId, Event, Position, SessionKey, TaskId};
use studio_projections::crews::CrewRow;
use studio_projections::dispatches::DispatchRow;
use studio_runtime::CrewOrder;
use studio_store::{Commit, Entry};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, page_size, paged};
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path, Query};
use crate::error::{ApiError, Result};
use crate::moment::{At, Moment};
use crate::wire::dispatch::{Dispatch, DispatchSummary};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(dispatch_crew))
        .routes(routes!(run_task))
        .routes(routes!(list_dispatches))
        .routes(routes!(get_dispatch))
        .routes(routes!(stop_dispatch))
        .routes(routes!(retry_dispatch))
        .routes(routes!(skip_step))
}

pub(super) fn start_of(commit: &Commit) -> Result<(DispatchId, &Entry)> {
    let started = commit.find("dispatch.started").ok_or_else(dispatch::Dispatch::not_found)?;
    Ok((DispatchId::new(&started.stream_id), started))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DispatchFields {
    task: Option<String>,
    /// Another name for `task`.
    goal: Option<String>,
    /// `all`, or one member's id or session key.
    target: Option<String>,
    strategy: Option<Strategy>,
    /// Puts a card for its result in the board's Review column.
    review_task: Option<bool>,
    /// 1800 by default.
    step_timeout_seconds: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Dispatched {
    ok: bool,
    dispatch_id: DispatchId,
    crew_id: CrewId,
    /// The sessions of the members that have a step.
    dispatched: Vec<SessionKey>,
}

/// Dispatch a crew
///
/// It answers at once. The work goes on without a client, and after a restart.
#[utoipa::path(
    post, path = "/api/crews/{id}/dispatch", tag = "Dispatches",
    params(("id" = String, Path)), request_body = DispatchFields, responses((status = OK, body = Dispatched)),
)]
async fn dispatch_crew(
    State(app): State<App>,
    Path(crew_id): Path<CrewId>,
    command: Command<DispatchFields>,
) -> Result<Done<Dispatched>> {
    let asked = command.body;
    let order = CrewOrder {
        goal: asked.task.or(asked.goal).unwrap_or_default(),
        strategy: asked.strategy.unwrap_or_default(),
        target: asked.target.filter(|target| !matches!(target.as_str(), "all" | "")),
        review_card: asked.review_task.unwrap_or(false),
        step_seconds: asked.step_timeout_seconds.unwrap_or(DEFAULT_STEP_SECONDS),
    };
    let commit = app.studio.dispatch_crew(&command.origin, &crew_id, &order).await?;
    let (dispatch_id, started) = start_of(&commit)?;
    let crew: Option<CrewRow> = app.studio.projections.row_at(crew_id.as_str(), commit.position).await?;
    let mut members = crew.map(|crew| crew.charter.members).unwrap_or_default();
    if let Event::Dispatch(DispatchEvent::Started { steps, .. }) = started.event()? {
        members.retain(|member| steps.iter().any(|step| step.worker == Worker::Member(member.id.clone())));
    }
    let dispatched = members.into_iter().map(|member| member.session_key).collect();
    Ok(Done(commit.position, Dispatched { ok: true, dispatch_id, crew_id, dispatched }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CardRun {
    /// 1800 by default.
    step_timeout_seconds: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CardRunning {
    ok: bool,
    dispatch_id: DispatchId,
    session_key: Option<SessionKey>,
}

/// Have a card's assignee do it
///
/// The card moves to In Progress, and then to Review with the result, or back to To Do.
#[utoipa::path(
    post, path = "/api/tasks/{id}/run", tag = "Tasks",
    params(("id" = String, Path)), request_body = CardRun, responses((status = OK, body = CardRunning)),
)]
async fn run_task(
    State(app): State<App>,
    Path(id): Path<TaskId>,
    command: Command<CardRun>,
) -> Result<Done<CardRunning>> {
    let step_seconds = command.body.step_timeout_seconds.unwrap_or(DEFAULT_STEP_SECONDS);
    let commit = app.studio.run_task(&command.origin, &id, step_seconds).await?;
    let session_key = commit.find("run.requested").and_then(|request| request.subject.clone());
    Ok(Done(commit.position, CardRunning { ok: true, dispatch_id: start_of(&commit)?.0, session_key }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Range {
    before: Option<u64>,
    /// 50 by default.
    limit: Option<u64>,
}

pub(super) async fn page(
    app: &App,
    moment: Moment,
    owner: Option<&str>,
    range: Range,
) -> Result<(Vec<DispatchSummary>, Option<Position>)> {
    let reader = moment.reader(app).await?;
    let query = |page| reader.dispatches(owner, page);
    let (rows, next) = paged(range.before, page_size(range.limit, 50), query, |row: &DispatchRow| row.position).await?;
    Ok((DispatchSummary::of_all(&reader, rows).await?, next))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct Owner {
    crew_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DispatchList {
    ok: bool,
    dispatches: Vec<DispatchSummary>,
    next_before: Option<Position>,
}

/// List dispatches, newest first
#[utoipa::path(get, path = "/api/dispatches", tag = "Dispatches", params(Owner, Range, At), responses((status = OK, body = DispatchList)))]
async fn list_dispatches(
    State(app): State<App>,
    moment: Moment,
    Query(owner): Query<Owner>,
    Query(range): Query<Range>,
) -> Result<Json<DispatchList>> {
    let (dispatches, next_before) = page(&app, moment, owner.crew_id.as_deref(), range).await?;
    Ok(Json(DispatchList { ok: true, dispatches, next_before }))
}

#[derive(Serialize, ToSchema)]
struct OneDispatch {
    ok: bool,
    dispatch: Dispatch,
}

/// Get a dispatch with its steps
#[utoipa::path(get, path = "/api/dispatches/{id}", tag = "Dispatches", params(("id" = String, Path), At), responses((status = OK, body = OneDispatch)))]
async fn get_dispatch(State(app): State<App>, moment: Moment, Path(id): Path<DispatchId>) -> Result<Json<OneDispatch>> {
    let view = moment.reader(&app).await?.dispatch(&id).await?.ok_or_else(dispatch::Dispatch::not_found)?;
    Ok(Json(OneDispatch { ok: true, dispatch: view.into() }))
}

/// Stop a dispatch or a mission
///
/// Its runs are stopped, and no other starts. It is `cancelled` once they have ended.
#[utoipa::path(post, path = "/api/dispatches/{id}/stop", tag = "Dispatches", params(("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
pub(super) async fn stop_dispatch(
    State(app): State<App>,
    Path(id): Path<DispatchId>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.stop_dispatch(&command.origin, &id).await?.position, OK))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Retry {
    /// Without one, every step that failed or was stopped, or else every one that was skipped or is incomplete.
    step_id: Option<String>,
    /// With `stepId`, in place of that step's own.
    prompt: Option<String>,
}

/// Retry a dispatch or a mission
///
/// Steps that have completed are not run again, unless they had the result of one that is. Those that were blocked
/// follow. What has been corrected in its workflow, its card or its job is taken over.
#[utoipa::path(
    post, path = "/api/dispatches/{id}/retry", tag = "Dispatches",
    params(("id" = String, Path)), request_body = Retry, responses((status = OK, body = Acknowledged)),
)]
pub(super) async fn retry_dispatch(
    State(app): State<App>,
    Path(id): Path<DispatchId>,
    command: Command<Retry>,
) -> Result<Done<Acknowledged>> {
    let (studio, origin) = (&app.studio, &command.origin);
    let commit = match (command.body.step_id.as_deref(), command.body.prompt.as_deref()) {
        (Some(step), Some(prompt)) => studio.edit_step(origin, &id, step, prompt).await?,
        (None, Some(_)) => return Err(ApiError::invalid("prompt needs stepId")),
        (step, None) => studio.retry_dispatch(origin, &id, step).await?,
    };
    Ok(Done(commit.position, OK))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct SkippedStep {
    step_id: String,
}

/// Go on without a step that failed or was stopped
#[utoipa::path(
    post, path = "/api/dispatches/{id}/skip", tag = "Dispatches",
    params(("id" = String, Path)), request_body = SkippedStep, responses((status = OK, body = Acknowledged)),
)]
pub(super) async fn skip_step(
    State(app): State<App>,
    Path(id): Path<DispatchId>,
    command: Command<SkippedStep>,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.skip_step(&command.origin, &id, &command.body.step_id).await?.position, OK))
}
