//! Starting a crew's or a card's dispatch, and following, stopping and retrying any.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::chat::run::RunEventType;
use studio_domain::teams::dispatch::{self, DEFAULT_STEP_SECONDS, DispatchEventType, Strategy};
use studio_domain::{CrewId, DispatchId, Position, SessionKey, TaskId, problem};
use studio_projections::teams::dispatches::DispatchRow;
use studio_runtime::Context;
use studio_runtime::log::{Commit, Entry};
use studio_runtime::teams::card_runs;
use studio_runtime::teams::crews::{self, DispatchRequest};
use studio_runtime::teams::dispatches::{self, retry};
use utoipa::{IntoParams, ToSchema};

use super::dto::dispatch::{Dispatch, DispatchSummary};
use crate::http::error::{ApiError, Result};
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
        .routes(routes!(dispatch_crew => Tasks))
        .routes(routes!(run_task => Tasks))
        .routes(routes!(list_dispatches => Read))
        .routes(routes!(get_dispatch => Read))
        .routes(routes!(stop_dispatch => Tasks))
        .routes(routes!(retry_dispatch => Tasks))
        .routes(routes!(skip_step => Tasks))
}

pub(crate) fn started_dispatch(commit: &Commit) -> Result<(DispatchId, &Entry)> {
    let started = commit.find(DispatchEventType::Started).ok_or_else(dispatch::Dispatch::not_found)?;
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
    /// The time limit for each step. 1800 by default.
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
    ctx: Context,
    Path(crew_id): Path<CrewId>,
    command: Command<DispatchFields>,
) -> Result<Committed<Dispatched>> {
    let fields = command.body;
    let request = DispatchRequest {
        new_chats: false,
        goal: fields.task.or(fields.goal).unwrap_or_default(),
        strategy: fields.strategy.unwrap_or_default(),
        target: fields.target.filter(|target| !matches!(target.as_str(), "all" | "")),
        review_card: fields.review_task.unwrap_or(false),
        mode: None,
        project: None,
        step_seconds: fields.step_timeout_seconds.unwrap_or(DEFAULT_STEP_SECONDS),
    };
    let commit = crews::dispatch(&ctx, &command.origin, &crew_id, &request).await?;
    let (dispatch_id, _) = started_dispatch(&commit)?;
    let dispatched = crews::dispatched_sessions(&ctx, &crew_id, &commit).await?;
    Ok(Committed(commit.position, Dispatched { ok: true, dispatch_id, crew_id, dispatched }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CardRun {
    /// The time limit for each step. 1800 by default.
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
async fn run_task(ctx: Context, Path(id): Path<TaskId>, command: Command<CardRun>) -> Result<Committed<CardRunning>> {
    let step_seconds = command.body.step_timeout_seconds.unwrap_or(DEFAULT_STEP_SECONDS);
    let commit = card_runs::run(&ctx, &command.origin, &id, step_seconds, None).await?;
    let session_key = commit.find(RunEventType::Requested).and_then(|request| request.subject.clone());
    Ok(Committed(commit.position, CardRunning { ok: true, dispatch_id: started_dispatch(&commit)?.0, session_key }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct DispatchRangeQuery {
    before: Option<u64>,
    /// 50 by default.
    limit: Option<u64>,
}

pub(super) async fn dispatch_page(
    ctx: &Context,
    as_of: AsOf,
    owner: Option<&str>,
    range: DispatchRangeQuery,
) -> Result<(Vec<DispatchSummary>, Option<Position>)> {
    let reader = as_of.reader(ctx).await?;
    let query = |page| reader.dispatches(owner, page);
    let (rows, next) = paged(range.before, page_size(range.limit, 50), query, |row: &DispatchRow| row.position).await?;
    Ok((DispatchSummary::of_all(&reader, rows).await?, next))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct DispatchOwnerQuery {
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
#[utoipa::path(
    get, path = "/api/dispatches", tag = "Dispatches",
    params(DispatchOwnerQuery, DispatchRangeQuery, AsOfQuery),
    responses((status = OK, body = DispatchList)),
)]
async fn list_dispatches(
    ctx: Context,
    as_of: AsOf,
    Query(owner): Query<DispatchOwnerQuery>,
    Query(range): Query<DispatchRangeQuery>,
) -> Result<Json<DispatchList>> {
    let (dispatches, next_before) = dispatch_page(&ctx, as_of, owner.crew_id.as_deref(), range).await?;
    Ok(Json(DispatchList { ok: true, dispatches, next_before }))
}

#[derive(Serialize, ToSchema)]
struct OneDispatch {
    ok: bool,
    dispatch: Dispatch,
}

/// Get a dispatch with its steps
#[utoipa::path(
    get, path = "/api/dispatches/{id}", tag = "Dispatches",
    params(("id" = String, Path), AsOfQuery),
    responses((status = OK, body = OneDispatch)),
)]
async fn get_dispatch(ctx: Context, as_of: AsOf, Path(id): Path<DispatchId>) -> Result<Json<OneDispatch>> {
    let view = as_of.reader(&ctx).await?.dispatch(&id).await?.ok_or_else(dispatch::Dispatch::not_found)?;
    Ok(Json(OneDispatch { ok: true, dispatch: view.into() }))
}

/// Stop a dispatch or a mission
///
/// Its runs are stopped, and no other starts. It is `cancelled` once they have ended.
#[utoipa::path(
    post, path = "/api/dispatches/{id}/stop", tag = "Dispatches",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
pub(super) async fn stop_dispatch(
    ctx: Context,
    Path(id): Path<DispatchId>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(dispatches::stop(&ctx, &command.origin, &id).await?.position, OK))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Retry {
    /// By default, every step that failed or was stopped is retried, or else every one that was skipped or is
    /// incomplete.
    step_id: Option<String>,
    /// With `stepId`, a new prompt for that step.
    prompt: Option<String>,
}

/// Retry a dispatch or a mission
///
/// Completed steps are not run again, unless they used the result of a step that is. Blocked steps then follow.
/// Corrections to its workflow, its card or its job are applied.
#[utoipa::path(
    post, path = "/api/dispatches/{id}/retry", tag = "Dispatches",
    params(("id" = String, Path)), request_body = Retry, responses((status = OK, body = Acknowledged)),
)]
pub(super) async fn retry_dispatch(
    ctx: Context,
    Path(id): Path<DispatchId>,
    command: Command<Retry>,
) -> Result<Committed<Acknowledged>> {
    let ctx = &ctx;
    let origin = &command.origin;
    let commit = match (command.body.step_id.as_deref(), command.body.prompt.as_deref()) {
        (Some(step), Some(prompt)) => retry::edit_step(ctx, origin, &id, step, prompt).await?,
        (None, Some(_)) => return Err(ApiError::invalid(problem::prompt_without_step_id())),
        (step, None) => retry::retry(ctx, origin, &id, step).await?,
    };
    Ok(Committed(commit.position, OK))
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
    ctx: Context,
    Path(id): Path<DispatchId>,
    command: Command<SkippedStep>,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(retry::skip_step(&ctx, &command.origin, &id, &command.body.step_id).await?.position, OK))
}
