//! Conductor's missions. Each is a dispatch too, under the same id.

use axum::Json;
use axum::extract::State;
use axum::routing::post;
use serde::{Deserialize, Serialize};
use studio_domain::dispatch::{self, DEFAULT_STEP_SECONDS, Mission, PlannedTask};
use studio_domain::{DispatchId, Position, RunId, SessionKey, backend};
use studio_projections::dispatches::CONDUCTOR;
use studio_runtime::MissionOrder;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::dispatches::{Range, page, retry_dispatch, skip_step, start_of, stop_dispatch};
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path, Query};
use crate::error::{ApiError, Result};
use crate::moment::{At, Moment};
use crate::wire::dispatch::{Dispatch, DispatchSummary};
use crate::wire::filled;

const MAX_KEYS: usize = 1000;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(spawn_mission))
        .routes(routes!(dismiss_workers))
        .routes(routes!(list_missions))
        .routes(routes!(get_mission))
        .routes(routes!(approve_plan))
        .route("/api/missions/{id}/stop", post(stop_dispatch))
        .route("/api/missions/{id}/retry", post(retry_dispatch))
        .route("/api/missions/{id}/skip", post(skip_step))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MissionFields {
    goal: Option<String>,
    backend_override: Option<String>,
    orchestrator_model: Option<String>,
    /// An agent's own model beats it.
    worker_model: Option<String>,
    /// `/tmp` by default.
    projects_dir: Option<String>,
    /// Kept within 1 to 5, and 3 by default.
    max_parallel: Option<f64>,
    /// Every tool call asks first. It is a 409 where that cannot be guaranteed.
    supervised: Option<bool>,
    /// No worker starts until the plan is approved.
    review_plan: Option<bool>,
    /// The names or specialties of the agents that may work on it. With none, all may.
    personas: Option<Vec<String>>,
    /// Either gives the mission a budget.
    limit_usd: Option<f64>,
    limit_tokens: Option<u64>,
    /// 1800 by default.
    step_timeout_seconds: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Spawned {
    ok: bool,
    mission_id: DispatchId,
    /// The orchestrator's.
    session_key: SessionKey,
    session_key_prefix: SessionKey,
    run_id: Option<RunId>,
    /// Another name for `missionId`.
    job_id: DispatchId,
    job_name: String,
}

/// Start a mission
#[utoipa::path(post, path = "/api/conductor-spawn", tag = "Conductor", request_body = MissionFields, responses((status = OK, body = Spawned)))]
async fn spawn_mission(State(app): State<App>, command: Command<MissionFields>) -> Result<Done<Spawned>> {
    let asked = command.body;
    let order = MissionOrder {
        goal: asked.goal.unwrap_or_default(),
        mission: Mission {
            backend: filled(asked.backend_override).unwrap_or_else(|| backend::DEFAULT.into()),
            orchestrator_model: filled(asked.orchestrator_model),
            worker_model: filled(asked.worker_model),
            projects_dir: filled(asked.projects_dir).unwrap_or_else(|| "/tmp".into()),
            supervised: asked.supervised.unwrap_or(false),
            review_plan: asked.review_plan.unwrap_or(false),
            agents: Vec::new(),
        },
        limit_usd: asked.limit_usd,
        limit_tokens: asked.limit_tokens,
        personas: asked.personas.unwrap_or_default(),
        max_parallel: asked.max_parallel.map_or(3, |count| count as usize),
        step_seconds: asked.step_timeout_seconds.unwrap_or(DEFAULT_STEP_SECONDS),
    };
    let commit = app.studio.start_mission(&command.origin, &order).await?;
    let (id, started) = start_of(&commit)?;
    let spawned = Spawned {
        ok: true,
        session_key: Mission::orchestrator(&id),
        session_key_prefix: Mission::orchestrator(&id),
        run_id: commit.find("run.requested").map(|request| RunId::new(&request.stream_id)),
        job_name: format!("conductor-{}", started.recorded_at.0),
        job_id: id.clone(),
        mission_id: id,
    };
    Ok(Done(commit.position, spawned))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Dismissal {
    session_keys: Option<Vec<SessionKey>>,
}

#[derive(Serialize, ToSchema)]
struct Dismissed {
    ok: bool,
    deleted: usize,
}

/// Delete sessions, and stop the missions that they work for
///
/// Unknown keys are passed over. `POST /api/dispatches/{id}/stop` stops a mission and keeps its sessions.
#[utoipa::path(post, path = "/api/conductor-stop", tag = "Conductor", request_body = Dismissal, responses((status = OK, body = Dismissed)))]
async fn dismiss_workers(State(app): State<App>, command: Command<Dismissal>) -> Result<Done<Dismissed>> {
    let keys = command.body.session_keys.unwrap_or_default();
    if keys.len() > MAX_KEYS {
        return Err(ApiError::invalid(format!("sessionKeys has {} items; the limit is {MAX_KEYS}", keys.len())));
    }
    let commit = app.studio.dismiss(&command.origin, &keys).await?;
    let deleted = commit.entries.iter().filter(|entry| entry.event_type == "session.deleted").count();
    Ok(Done(commit.position, Dismissed { ok: true, deleted }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MissionList {
    ok: bool,
    missions: Vec<DispatchSummary>,
    next_before: Option<Position>,
}

/// List missions, newest first
#[utoipa::path(get, path = "/api/missions", tag = "Conductor", params(Range, At), responses((status = OK, body = MissionList)))]
async fn list_missions(
    State(app): State<App>,
    moment: Moment,
    Query(range): Query<Range>,
) -> Result<Json<MissionList>> {
    let (missions, next_before) = page(&app, moment, Some(CONDUCTOR), range).await?;
    Ok(Json(MissionList { ok: true, missions, next_before }))
}

#[derive(Serialize, ToSchema)]
struct OneMission {
    ok: bool,
    mission: Dispatch,
}

/// Get a mission with its steps
#[utoipa::path(get, path = "/api/missions/{id}", tag = "Conductor", params(("id" = String, Path), At), responses((status = OK, body = OneMission)))]
async fn get_mission(State(app): State<App>, moment: Moment, Path(id): Path<DispatchId>) -> Result<Json<OneMission>> {
    let view = moment.reader(&app).await?.dispatch(&id).await?.filter(|view| view.row.order.mission().is_some());
    Ok(Json(OneMission { ok: true, mission: view.ok_or_else(dispatch::Dispatch::not_found)?.into() }))
}

#[derive(Deserialize, ToSchema)]
struct PlanApproval {
    /// In place of the orchestrator's.
    tasks: Option<Vec<PlannedTask>>,
}

/// Approve a plan that waits for review
#[utoipa::path(
    post, path = "/api/missions/{id}/approve", tag = "Conductor",
    params(("id" = String, Path)), request_body = PlanApproval, responses((status = OK, body = Acknowledged)),
)]
async fn approve_plan(
    State(app): State<App>,
    Path(id): Path<DispatchId>,
    command: Command<PlanApproval>,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.approve_plan(&command.origin, &id, command.body.tasks.as_deref()).await?.position, OK))
}
