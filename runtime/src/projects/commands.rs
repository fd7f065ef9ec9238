//! Creating, changing and archiving projects.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use studio_domain::backends::backend;
use studio_domain::gate::mode::Mode;
use studio_domain::projects::project::{Project, ProjectCommand, ProjectEvent, ProjectEventType, ProjectSpec};
use studio_domain::spending::budget::{BudgetLimit, BudgetPeriod, BudgetScope, BudgetUsage};
use studio_domain::{AgentId, CommandError, Event, Millis, ProjectId, problem};
use studio_projections::projects::project_list::ProjectRow;
use studio_projections::{Page, Reader};
use studio_store::{Change, CommandOrigin, Commit, Filter, new_id};

use super::folders::{self, FolderSource};
use crate::backends::connection::monitor;
use crate::effects;
use crate::teams::agents;
use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

/// `None` leaves a field as it is, and an empty text clears one.
#[derive(Default)]
pub struct ProjectChanges {
    pub name: Option<String>,
    pub path: Option<String>,
    pub instructions: Option<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub mode: Option<Option<Mode>>,
    pub check_command: Option<String>,
    pub check_retries: Option<u32>,
    pub archived: Option<bool>,
    /// The version that the edit began from.
    pub version: Option<String>,
}

impl ProjectChanges {
    /// The new spec, with its path as it was written. What has changed in it has been checked.
    async fn applied_to(&self, ctx: &Context, old: &ProjectSpec) -> Result<ProjectSpec> {
        let agent = self.agent.as_deref().map(|id| (!id.trim().is_empty()).then(|| AgentId::new(id.trim())));
        let spec = ProjectSpec {
            name: self.name.as_ref().unwrap_or(&old.name).clone(),
            path: self.path.as_ref().unwrap_or(&old.path).clone(),
            instructions: self.instructions.as_ref().unwrap_or(&old.instructions).clone(),
            agent: agent.unwrap_or(old.agent.clone()),
            model: self.model.clone().or(old.model.clone()),
            mode: self.mode.unwrap_or(old.mode),
            check_command: self.check_command.clone().or(old.check_command.clone()),
            check_retries: self.check_retries.unwrap_or(old.check_retries),
        };
        let spec = spec.validated()?;
        if let Some(id) = spec.agent.as_ref().filter(|_| spec.agent != old.agent) {
            let unknown = || CommandError::Invalid(problem::no_such_agent(id).about("agentId"));
            agents::find_persona(ctx, id).await?.ok_or_else(unknown)?;
        }
        if spec.model != old.model {
            monitor::require_model(ctx, backend::DEFAULT, spec.model.as_deref()).await?;
        }
        Ok(spec)
    }
}

pub async fn create(
    ctx: &Context,
    origin: &CommandOrigin,
    fields: ProjectChanges,
    source: FolderSource,
) -> Result<Commit> {
    let (ctx, origin) = (ctx.clone(), origin.clone());
    effects::run_to_end(async move {
        let decide = |mut change: Change| async {
            let spec = fields.applied_to(&ctx, &ProjectSpec::default()).await?;
            let path = folders::prepare(&ctx, &spec.path, &source).await?;
            let mut project = change.create(Project::stream(&ProjectId::new(new_id())));
            change.decide(&mut project, ProjectCommand::Create(ProjectSpec { path, ..spec })).await?;
            Ok::<_, Error>(change)
        };
        ctx.store().commit(&origin, decide).await
    })
    .await
}

pub async fn change(ctx: &Context, origin: &CommandOrigin, id: &ProjectId, changes: &ProjectChanges) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut project = change.load(Project::stream(id)).await?;
        let old = project.spec()?.clone();
        require_version(changes.version.as_deref(), &version_of(&old), "project")?;
        let mut spec = changes.applied_to(ctx, &old).await?;
        if spec.path != old.path {
            // A worktree belongs to the repository that it was made from.
            let has_worktrees =
                !ctx.unrestricted().read().await?.worktrees(Some(id), true, Page::last(1)).await?.is_empty();
            if has_worktrees && Path::new(&old.path).is_dir() {
                return Err(CommandError::Conflict(problem::project_has_worktrees().about("path")).into());
            }
            spec.path = folders::prepare(ctx, &spec.path, &FolderSource::Existing).await?;
        }
        for command in [ProjectCommand::Change(spec)].into_iter().chain(changes.archived.map(ProjectCommand::Archive)) {
            change.decide(&mut project, command).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn find(reader: &Reader<'_>, id: &ProjectId) -> Result<ProjectRow> {
    Ok(reader.project(Some(id)).await?.ok_or_else(Project::not_found)?)
}

/// What the project's chats have used in all.
pub async fn spent(reader: &Reader<'_>, id: &ProjectId) -> Result<BudgetUsage> {
    let whole_project = BudgetLimit {
        scope: BudgetScope::Project,
        scope_id: Some(id.to_string()),
        period: BudgetPeriod::Total,
        timezone: "UTC".into(),
        limit_usd: None,
        limit_tokens: None,
    };
    Ok(reader.spent_within(&whole_project, Millis(0)).await?)
}

/// Every folder that a project has ever had, and those of the open worktrees.
pub(crate) async fn all_folders(ctx: &Context) -> Result<BTreeSet<PathBuf>> {
    let event_types = vec![ProjectEventType::Created.into(), ProjectEventType::Changed.into()];
    let mut folders = BTreeSet::new();
    for entry in ctx.store().read(&Filter { event_types, ..Filter::default() }, usize::MAX).await? {
        if let Event::Project(ProjectEvent::Created { spec } | ProjectEvent::Changed { spec }) = entry.event()? {
            folders.insert(spec.path.into());
        }
    }
    if !folders.is_empty() {
        let worktrees = ctx.read().await?.worktrees(None, true, Page::ALL).await?;
        folders.extend(worktrees.into_iter().filter_map(|row| Some(PathBuf::from(row.worktree.checkout?.path))));
    }
    Ok(folders)
}
