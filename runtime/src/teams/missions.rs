//! Commands on missions.

use std::collections::BTreeSet;

use studio_domain::chat::session::Team;
use studio_domain::gate::mode::Mode;
use studio_domain::spending::budget::{BudgetLimit, BudgetPeriod, BudgetScope};
use studio_domain::teams::dispatch::{
    Dispatch, DispatchCommand, DispatchPurpose, DispatchSpec, Mission, PlannedTask, planning_step,
};
use studio_domain::{CommandError, DispatchId, ProjectId, SessionKey, problem};
use studio_projections::Reader;
use studio_projections::teams::dispatches::DispatchView;
use studio_store::{Change, CommandOrigin, Commit};

use super::dispatches::{Advance, Subject, request_stop};
use crate::access::own_folder::OwnFolder;
use crate::backends::connection::monitor;
use crate::chat::sessions;
use crate::gate::{confinement, plugin};
use crate::projects::{placement, workplace, worktrees};
use crate::spending::budgets;
use crate::{Context, Error, Result};

pub const DEFAULT_PARALLEL: usize = 3;
const MAX_PARALLEL: usize = 5;
const MAX_DISMISSED: usize = 1000;

pub struct MissionRequest {
    pub goal: String,
    /// An empty `projects_dir` is the default workspace.
    pub mission: Mission,
    /// The names or specialties of the agents that may work on it.
    pub personas: Vec<String>,
    pub max_parallel: usize,
    pub step_seconds: u64,
    /// The workers' mode. The orchestrator only plans.
    pub mode: Option<Mode>,
    pub project: Option<ProjectId>,
    /// Each worker gets a worktree of its own.
    pub worktrees: bool,
    /// Either limit gives the mission a budget, which applies from its first run.
    pub limit_usd: Option<f64>,
    pub limit_tokens: Option<u64>,
}

/// Starts a mission. The orchestrator's run is requested in the same change.
pub async fn start(ctx: &Context, origin: &CommandOrigin, request: &MissionRequest) -> Result<Commit> {
    ctx.store().commit(origin, |change| async { add_start(ctx, change, request).await.map(|(change, _)| change) }).await
}

pub(crate) async fn add_start(ctx: &Context, change: Change, request: &MissionRequest) -> Result<(Change, DispatchId)> {
    let catalog = ctx.read().await?.agent_catalog().await?;
    let agent = |name: &String| match catalog.find(name) {
        Some((id, _)) => Ok(id.clone()),
        None => Err(CommandError::Invalid(problem::no_such_persona(format!("{name:.100}")).about("personas"))),
    };
    let mut agents = request.personas.iter().map(agent).collect::<Result<Vec<_>, _>>()?;
    agents.sort();
    agents.dedup();
    placement::check_new_choice(ctx, request.project.as_ref(), None).await?;
    if request.worktrees {
        let project = request.project.as_ref().ok_or(CommandError::Invalid(problem::worktree_needs_project()))?;
        worktrees::require_possible(ctx, project).await?;
    }
    let projects_dir = match request.mission.projects_dir.as_str() {
        "" => {
            let connection = monitor::connection_to(ctx, &request.mission.backend).await;
            let own = OwnFolder::on(ctx, &connection, &ctx.person().id).map(|own| own.workspace());
            own.unwrap_or_else(|| workplace::default_folder(ctx, &request.mission.backend, &connection))
                .to_string_lossy()
                .into_owned()
        }
        _ if !ctx.person().role.is_admin() => {
            return Err(CommandError::Forbidden(problem::folder_out_of_reach()).into());
        }
        written => written.to_owned(),
    };
    let spec = DispatchSpec {
        goal: request.goal.clone(),
        purpose: DispatchPurpose::Mission(Mission { agents, projects_dir, ..request.mission.clone() }),
        max_parallel: request.max_parallel.min(MAX_PARALLEL),
        step_seconds: request.step_seconds,
        mode: request.mode,
        project: request.project.clone(),
        worktrees: request.worktrees,
        new_chats: false,
        step_models: Vec::new(),
    };
    let advance = Advance::start(ctx, change, Subject::Mission, spec, vec![planning_step()]).await?;
    let Mission { backend, orchestrator_model, worker_model, supervised, .. } = &request.mission;
    monitor::require_backend(ctx, backend).await?;
    monitor::require_model(ctx, backend, orchestrator_model.as_deref()).await?;
    monitor::require_model(ctx, backend, worker_model.as_deref()).await?;
    confinement::require_enforceable(ctx, backend, request.mode).await?;
    if *supervised {
        plugin::require_supervision(ctx, backend).await?;
    }
    let id = advance.id.clone();
    let mut change = advance.finish().await?;
    if request.limit_usd.is_some() || request.limit_tokens.is_some() {
        let budget_limit = BudgetLimit {
            scope: BudgetScope::Mission,
            scope_id: Some(id.to_string()),
            period: BudgetPeriod::Total,
            timezone: "UTC".into(),
            limit_usd: request.limit_usd,
            limit_tokens: request.limit_tokens,
        };
        budgets::add(ctx, &mut change, budget_limit).await?;
    }
    Ok((change, id))
}

/// Approves a plan that waits for review. `tasks`, if given, replace the orchestrator's plan.
pub async fn approve_plan(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &DispatchId,
    tasks: Option<&[PlannedTask]>,
) -> Result<Commit> {
    let decide = |change: Change| async {
        let mut advance = Advance::resume(ctx, change, id, ctx.store().load(Dispatch::stream(id)).await?).await?;
        let steps = match tasks {
            Some(tasks) => Some(advance.steps_of(tasks).await??),
            None => None,
        };
        advance.decide(DispatchCommand::ApprovePlan(steps)).await?;
        advance.finish().await
    };
    ctx.store().commit(origin, decide).await
}

/// Deletes those of the sessions that exist, and stops the missions that they work for.
pub async fn dismiss(ctx: &Context, origin: &CommandOrigin, keys: &[SessionKey]) -> Result<Commit> {
    if keys.len() > MAX_DISMISSED {
        return Err(CommandError::Invalid(problem::too_many_items("sessionKeys", keys.len(), MAX_DISMISSED)).into());
    }
    let decide = |mut change: Change| async {
        let reader = ctx.read().await?;
        let mut stopped = Vec::new();
        for key in keys.iter().collect::<BTreeSet<_>>() {
            let Some(session) = reader.session(key).await? else { continue };
            if let Some(Team::Mission { mission }) = session.team
                && !stopped.contains(&mission)
            {
                request_stop(&mut change, &mission).await?;
                stopped.push(mission);
            }
            sessions::end_session(ctx, &mut change, key).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Fails if there is no such dispatch, or if it is not a mission.
pub async fn find(reader: &Reader<'_>, id: &DispatchId) -> Result<DispatchView> {
    let mission = reader.dispatch(id).await?.filter(|view| view.row.spec.mission().is_some());
    Ok(mission.ok_or_else(Dispatch::not_found)?)
}
