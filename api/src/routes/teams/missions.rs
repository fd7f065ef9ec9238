//! Conductor's missions. Each is a dispatch too, under the same id.

use axum::Json;
use axum::routing::post;
use serde::{Deserialize, Serialize};
use studio_domain::backends::backend;
use studio_domain::chat::run::RunEventType;
use studio_domain::chat::session::SessionEventType;
use studio_domain::gate::mode::Mode;
use studio_domain::teams::dispatch::{DEFAULT_STEP_SECONDS, Mission, PlannedTask};
use studio_domain::{DispatchId, Position, ProjectId, RunId, SessionKey};
use studio_projections::teams::dispatches::MISSIONS_OWNER;
use studio_runtime::Context;
use studio_runtime::teams::missions::{self, MissionRequest};
use utoipa::ToSchema;

use super::dispatches::{
    DispatchRangeQuery, dispatch_page, retry_dispatch, skip_step, started_dispatch, stop_dispatch,
};
use super::dto::dispatch::{Dispatch, DispatchSummary};
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::format::non_blank;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::{handler, routes};
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(spawn_mission => Tasks))
        .routes(routes!(dismiss_workers => Tasks))
        .routes(routes!(list_missions => Read))
        .routes(routes!(get_mission => Read))
        .routes(routes!(approve_plan => Tasks))
        .route("/api/missions/{id}/stop", post(handler!(stop_dispatch => Tasks)))
        .route("/api/missions/{id}/retry", post(handler!(retry_dispatch => Tasks)))
        .route("/api/missions/{id}/skip", post(handler!(skip_step => Tasks)))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MissionFields {
    goal: Option<String>,
    backend_override: Option<String>,
    orchestrator_model: Option<String>,
    /// An agent's own model takes precedence over this.
    worker_model: Option<String>,
    /// The project that it works in.
    project_id: Option<String>,
    /// With `projectId`: each worker gets a Git worktree of its own.
    worktrees: Option<bool>,
    /// Without `projectId`, it gets a folder of its own inside this one, which is by default the default workspace.
    projects_dir: Option<String>,
    /// Kept within 1 to 5, and 3 by default.
    max_parallel: Option<f64>,
    /// Every tool call asks first. It is a 409 where that cannot be guaranteed.
    supervised: Option<bool>,
    /// The workers' mode. The orchestrator only plans.
    mode: Option<Mode>,
    /// No worker starts until the plan is approved.
    review_plan: Option<bool>,
    /// The names or specialties of the agents that may work on it. With none, all may.
    personas: Option<Vec<String>>,
    /// Either gives the mission a budget.
    limit_usd: Option<f64>,
    limit_tokens: Option<u64>,
    /// The time limit for each step. 1800 by default.
    step_timeout_seconds: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Spawned {
    ok: bool,
    mission_id: DispatchId,
    /// The orchestrator's session.
    session_key: SessionKey,
    session_key_prefix: SessionKey,
    run_id: Option<RunId>,
    /// Another name for `missionId`.
    job_id: DispatchId,
    job_name: String,
}

/// Start a mission
#[utoipa::path(
    post, path = "/api/conductor-spawn", tag = "Conductor",
    request_body = MissionFields,
    responses((status = OK, body = Spawned)),
)]
async fn spawn_mission(ctx: Context, command: Command<MissionFields>) -> Result<Committed<Spawned>> {
    let fields = command.body;
    let request = MissionRequest {
        goal: fields.goal.unwrap_or_default(),
        mission: Mission {
            backend: non_blank(fields.backend_override).unwrap_or_else(|| backend::DEFAULT.into()),
            orchestrator_model: non_blank(fields.orchestrator_model),
            worker_model: non_blank(fields.worker_model),
            projects_dir: non_blank(fields.projects_dir).unwrap_or_default(),
            supervised: fields.supervised.unwrap_or(false),
            review_plan: fields.review_plan.unwrap_or(false),
            agents: Vec::new(),
        },
        mode: fields.mode,
        project: non_blank(fields.project_id).map(ProjectId::new),
        worktrees: fields.worktrees.unwrap_or(false),
        limit_usd: fields.limit_usd,
        limit_tokens: fields.limit_tokens,
        personas: fields.personas.unwrap_or_default(),
        max_parallel: fields.max_parallel.map_or(missions::DEFAULT_PARALLEL, |count| count as usize),
        step_seconds: fields.step_timeout_seconds.unwrap_or(DEFAULT_STEP_SECONDS),
    };
    let commit = missions::start(&ctx, &command.origin, &request).await?;
    let (id, started) = started_dispatch(&commit)?;
    let spawned = Spawned {
        ok: true,
        session_key: Mission::orchestrator_session(&id),
        session_key_prefix: Mission::orchestrator_session(&id),
        run_id: commit.find(RunEventType::Requested).map(|fields| RunId::new(&fields.stream_id)),
        job_name: format!("conductor-{}", started.recorded_at.0),
        job_id: id.clone(),
        mission_id: id,
    };
    Ok(Committed(commit.position, spawned))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DismissBody {
    session_keys: Option<Vec<SessionKey>>,
}

#[derive(Serialize, ToSchema)]
struct Dismissed {
    ok: bool,
    deleted: usize,
}

/// Delete sessions, and stop the missions that they work for
///
/// Unknown keys are ignored. `POST /api/dispatches/{id}/stop` stops a mission and keeps its sessions.
#[utoipa::path(
    post, path = "/api/conductor-stop", tag = "Conductor",
    request_body = DismissBody,
    responses((status = OK, body = Dismissed)),
)]
async fn dismiss_workers(ctx: Context, command: Command<DismissBody>) -> Result<Committed<Dismissed>> {
    let keys = command.body.session_keys.unwrap_or_default();

    let commit = missions::dismiss(&ctx, &command.origin, &keys).await?;
    let deleted = commit.entries.iter().filter(|entry| entry.event_type == SessionEventType::Deleted).count();
    Ok(Committed(commit.position, Dismissed { ok: true, deleted }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MissionList {
    ok: bool,
    missions: Vec<DispatchSummary>,
    next_before: Option<Position>,
}

/// List missions, newest first
#[utoipa::path(
    get, path = "/api/missions", tag = "Conductor",
    params(DispatchRangeQuery, AsOfQuery),
    responses((status = OK, body = MissionList)),
)]
async fn list_missions(
    ctx: Context,
    as_of: AsOf,
    Query(range): Query<DispatchRangeQuery>,
) -> Result<Json<MissionList>> {
    let (missions, next_before) = dispatch_page(&ctx, as_of, Some(MISSIONS_OWNER), range).await?;
    Ok(Json(MissionList { ok: true, missions, next_before }))
}

#[derive(Serialize, ToSchema)]
struct OneMission {
    ok: bool,
    mission: Dispatch,
}

/// Get a mission with its steps
#[utoipa::path(
    get, path = "/api/missions/{id}", tag = "Conductor",
    params(("id" = String, Path), AsOfQuery),
    responses((status = OK, body = OneMission)),
)]
async fn get_mission(ctx: Context, as_of: AsOf, Path(id): Path<DispatchId>) -> Result<Json<OneMission>> {
    Ok(Json(OneMission { ok: true, mission: missions::find(&as_of.reader(&ctx).await?, &id).await?.into() }))
}

#[derive(Deserialize, ToSchema)]
struct PlanApproval {
    /// Tasks that replace the orchestrator's plan.
    tasks: Option<Vec<PlannedTask>>,
}

/// Approve a plan that waits for review
#[utoipa::path(
    post, path = "/api/missions/{id}/approve", tag = "Conductor",
    params(("id" = String, Path)), request_body = PlanApproval, responses((status = OK, body = Acknowledged)),
)]
async fn approve_plan(
    ctx: Context,
    Path(id): Path<DispatchId>,
    command: Command<PlanApproval>,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(missions::approve_plan(&ctx, &command.origin, &id, command.body.tasks.as_deref()).await?.position, OK))
}
