//! Creating, changing and deleting suites.

use studio_domain::access::visibility::{Access, Resource};
use studio_domain::replay::purpose::UnrecordedCalls;
use studio_domain::replay::suite::{Suite, SuiteEvent, SuiteEventType, SuiteGrid, SuiteSpec};
use studio_domain::replay::suite_run::SuiteRunCause;
use studio_domain::{AgentId, Aggregate, CommandError, ProjectId, SuiteId, problem};
use studio_projections::Reader;
use studio_projections::replay::suites::SuiteRow;
use studio_store::{Change, CommandOrigin, Commit, new_id};

use super::suite_runs;
use crate::access::people;
use crate::backends::connection::monitor;
use crate::projects::placement;
use crate::teams::agents;
use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

const MAX_SUITES: usize = 500;

/// `None` leaves a field as it is, and an empty name is the default.
#[derive(Debug, Clone, Default)]
pub struct GridChanges {
    pub backend: Option<String>,
    pub models: Option<Vec<String>>,
    pub agents: Option<Vec<AgentId>>,
    pub repeats: Option<u32>,
    pub judge_model: Option<String>,
    pub unrecorded_calls: Option<UnrecordedCalls>,
}

#[derive(Debug, Clone, Default)]
pub struct SuiteChanges {
    pub name: Option<String>,
    /// Empty for none.
    pub project: Option<String>,
    pub grid: GridChanges,
    pub runs_on_change: Option<bool>,
    /// The version that the edit began from.
    pub version: Option<String>,
}

impl GridChanges {
    pub(super) fn applied_to(&self, old: SuiteGrid) -> Result<SuiteGrid> {
        let Self { backend, models, agents, repeats, judge_model, unrecorded_calls } = self.clone();
        let grid = SuiteGrid {
            backend: backend.or(old.backend),
            models: models.unwrap_or(old.models),
            agents: agents.unwrap_or(old.agents),
            repeats: repeats.unwrap_or(old.repeats),
            judge_model: judge_model.or(old.judge_model),
            unrecorded_calls: unrecorded_calls.unwrap_or(old.unrecorded_calls),
        };
        Ok(grid.validated()?)
    }
}

/// Without a backend of its own, a suite's models are checked against those of its cases when it is run.
pub(super) async fn require_known(ctx: &Context, grid: &SuiteGrid) -> Result<()> {
    if let Some(backend) = &grid.backend {
        monitor::require_backend(ctx, backend).await?;
        for model in grid.models.iter().chain(&grid.judge_model) {
            monitor::require_model(ctx, backend, Some(model)).await?;
        }
    }
    for id in &grid.agents {
        agents::find_persona(ctx, id)
            .await?
            .ok_or_else(|| CommandError::Invalid(problem::no_such_agent(id).about("agents")))?;
    }
    Ok(())
}

pub async fn find(reader: &Reader<'_>, id: &SuiteId) -> Result<SuiteRow> {
    Ok(reader.suite(id).await?.ok_or_else(Suite::not_found)?)
}

/// For a command that changes or runs a suite, and whose own events are filed elsewhere.
pub(super) async fn find_managed(ctx: &Context, id: &SuiteId) -> Result<SuiteRow> {
    let row = find(&ctx.read().await?, id).await?;
    people::require_access(ctx, &Resource::new(Suite::TYPE, id.as_str()), Access::Manage).await.map(|()| row)
}

/// A suite that runs on changes does so with an admin's rights and memory, so only an admin says what it asks.
pub(super) async fn require_may_edit_cases(ctx: &Context, id: &SuiteId) -> Result<()> {
    if find_managed(ctx, id).await?.spec.runs_on_change && !ctx.person().role.is_admin() {
        return Err(CommandError::Forbidden(problem::runs_on_change_for_admins()).into());
    }
    Ok(())
}

/// Changes the suite with this id, or creates one if there is no id.
pub async fn save(
    ctx: &Context,
    origin: &CommandOrigin,
    id: Option<&SuiteId>,
    changes: &SuiteChanges,
) -> Result<Commit> {
    let decide = |mut change: Change| async { add_save(ctx, &mut change, id, changes).await.map(|_| change) };
    ctx.store().commit(origin, decide).await
}

pub(super) async fn add_save(
    ctx: &Context,
    change: &mut Change,
    id: Option<&SuiteId>,
    changes: &SuiteChanges,
) -> Result<(SuiteId, SuiteSpec)> {
    let (is_new, id) = (id.is_none(), id.cloned().unwrap_or_else(|| SuiteId::new(new_id())));
    let mut suite = change.load(Suite::stream(&id)).await?;
    let old = if is_new { SuiteSpec::default() } else { suite.spec()?.clone() };
    require_version(changes.version.as_deref().filter(|_| !is_new), &version_of(&old), "suite")?;
    let project =
        changes.project.as_ref().map_or(old.project.clone(), |id| (!id.is_empty()).then(|| ProjectId::new(id)));
    placement::check_new_choice(ctx, project.as_ref(), old.project.as_ref()).await?;
    let spec = SuiteSpec {
        name: changes.name.clone().unwrap_or(old.name),
        project,
        grid: changes.grid.applied_to(old.grid)?,
        runs_on_change: changes.runs_on_change.unwrap_or(old.runs_on_change),
    };
    require_known(ctx, &spec.grid).await?;
    change.decide(&mut suite, if is_new { SuiteEvent::Created { spec } } else { SuiteEvent::Changed { spec } }).await?;

    let (reader, spec) = (ctx.read().await?, suite.spec()?.clone());
    change.expect_at_most(0, SuiteEventType::Created, reader.position);
    let mut others = reader.suites().await?;
    others.retain(|other| other.id != id);
    if is_new && others.len() >= MAX_SUITES {
        return Err(CommandError::Conflict(problem::too_many(MAX_SUITES, "suites")).into());
    } else if changes.name.is_some() && others.iter().any(|other| is_same_name(&other.spec.name, &spec.name)) {
        return Err(CommandError::Conflict(problem::suite_name_taken(&spec.name).about("name")).into());
    }
    Ok((id, spec))
}

pub(super) fn is_same_name(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}

/// Stops its runs too.
pub async fn delete(ctx: &Context, origin: &CommandOrigin, id: &SuiteId) -> Result<Commit> {
    find_managed(ctx, id).await?;
    let ctx = &ctx.unrestricted();
    let decide = |mut change: Change| async {
        change.execute(Suite::stream(id), SuiteEvent::Deleted {}).await?;
        let open = ctx.read().await?.open_suite_runs().await?;
        for run in open
            .iter()
            .filter(|run| run.spec.suite == *id && !matches!(run.spec.cause, SuiteRunCause::Bisection { .. }))
        {
            suite_runs::add_stop(ctx, &mut change, &run.id).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}
