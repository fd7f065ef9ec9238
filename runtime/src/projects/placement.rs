//! Putting a session in a project, and giving it the project's defaults.

use studio_domain::backends::backend;
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::projects::project::{Project, ProjectPlace, ProjectSpec};
use studio_domain::{CommandError, ProjectId, SessionKey, problem};
use studio_store::{Change, Loaded};

use super::worktrees;
use crate::chat::sessions::{Target, TargetRequest};
use crate::teams::agents;
use crate::{Context, Result};

/// A project that work is being given to. It must exist, and must not be archived.
pub(crate) async fn require_open(ctx: &Context, id: &ProjectId) -> Result<ProjectSpec> {
    let project = ctx.store().load(Project::stream(id)).await?;
    let refusal = match project.spec() {
        Ok(spec) if !project.archived => return Ok(spec.clone()),
        Ok(spec) => CommandError::Conflict(problem::project_archived(&spec.name).about("projectId")),
        Err(_) => CommandError::Invalid(problem::unknown_project(format!("{:.60}", id.as_str())).about("projectId")),
    };
    Err(refusal.into())
}

/// Like [`require_open`], for a field that may not have changed.
pub(crate) async fn check_new_choice(ctx: &Context, new: Option<&ProjectId>, old: Option<&ProjectId>) -> Result<()> {
    if let Some(id) = new.filter(|_| new != old) { require_open(ctx, id).await.map(drop) } else { Ok(()) }
}

/// The id of the project that has this name, or else the text itself as an id.
pub(crate) async fn id_by_name(ctx: &Context, name: &str) -> Result<String> {
    let projects = ctx.read().await?.projects().await?;
    let named = projects.iter().find(|row| !row.archived && row.spec.name.to_lowercase() == name.trim().to_lowercase());
    Ok(named.map_or(name, |row| row.id.as_str()).to_owned())
}

fn requested_project(requested: &TargetRequest) -> Option<Option<ProjectId>> {
    requested.project.as_deref().map(str::trim).map(|id| (!id.is_empty()).then(|| ProjectId::new(id)))
}

/// Fills in what a target leaves open. An agent's own model comes before the project's, unless both are the project's.
pub(crate) async fn with_defaults(ctx: &Context, project: Option<&ProjectId>, mut target: Target) -> Result<Target> {
    let Some(project) = project else { return Ok(target) };
    let project = ctx.store().load(Project::stream(project)).await?;
    let Ok(spec) = project.spec() else { return Ok(target) };
    let persona = async |id: Option<&_>| if let Some(id) = id { agents::find_persona(ctx, id).await } else { Ok(None) };
    let has_agents_model = persona(target.agent.as_ref()).await?.is_some_and(|persona| persona.model.is_some());
    if target.agent.is_none() && persona(spec.agent.as_ref()).await?.is_some() {
        target.agent.clone_from(&spec.agent);
    }
    if target.model.is_none() && !has_agents_model && backend::server_of(&target.backend) == backend::DEFAULT {
        target.model.clone_from(&spec.model);
    }
    Ok(target)
}

/// What a new session has before its request is applied.
pub(crate) async fn initial_target(ctx: &Context, requested: &TargetRequest) -> Result<Target> {
    with_defaults(ctx, requested_project(requested).flatten().as_ref(), Target::of(&Session::default())).await
}

/// Applies a request's project and worktree to a session. A worktree that the session leaves stays in its project.
pub(crate) async fn apply(
    ctx: &Context,
    change: &mut Change,
    key: &SessionKey,
    session: &mut Loaded<Session>,
    requested: &TargetRequest,
) -> Result<()> {
    let old = session.place.clone();
    let project = requested_project(requested).unwrap_or(old.project.clone());
    let kept = old.worktree.clone().filter(|_| project == old.project && requested.worktree != Some(false));
    let mut place = ProjectPlace { project, worktree: kept };
    check_new_choice(ctx, place.project.as_ref(), old.project.as_ref()).await?;
    if requested.worktree == Some(true) && place.worktree.is_none() {
        let project = place.project.as_ref().ok_or(CommandError::Invalid(problem::worktree_needs_project()))?;
        worktrees::require_possible(ctx, project).await?;
        place.worktree = Some(worktrees::request(change, project, key, Vec::new()).await?);
    }
    if requested.mode.is_some() && !ctx.person().role.is_admin() {
        let of_project =
            ctx.unrestricted().read().await?.project(place.project.as_ref()).await?.and_then(|row| row.spec.mode);
        if session.mode.zip(of_project).is_some_and(|(chosen, limit)| chosen > limit) {
            return Err(CommandError::Forbidden(problem::mode_looser_than_project()).into());
        }
    }
    if place != old && !ctx.read().await?.open_runs(Some(key)).await?.is_empty() {
        return Err(CommandError::Conflict(problem::turn_still_open()).into());
    }
    Ok(change.decide(session, SessionCommand::Place(place)).await?)
}

/// Moves a session that Studio keeps for a crew's member to the project that the crew works in.
pub(crate) async fn move_member(
    ctx: &Context,
    change: &mut Change,
    key: &SessionKey,
    project: Option<&ProjectId>,
) -> Result<()> {
    let session = ctx.store().load(Session::stream(key)).await?;
    if session.require_open().is_ok() && session.place.project.as_ref() != project {
        change
            .execute(Session::stream(key), SessionCommand::Place(ProjectPlace::in_folder_of(project.cloned())))
            .await?;
    }
    Ok(())
}
