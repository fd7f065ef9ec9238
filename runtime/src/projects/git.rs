//! The user's own Git commands in a project's folder.

use std::path::Path;

use studio_domain::gate::sandbox::SandboxSpec;
use studio_domain::projects::attribution::Reach;
use studio_domain::projects::git::{Git, GitEvent};
use studio_domain::projects::project::Project;
use studio_domain::{CommandError, ProjectId, problem};
use studio_host::git::remote::Push;
use studio_host::git::status::Status;
use studio_host::git::{GitSandbox, Repository};
use studio_store::{Change, CommandOrigin, Commit, new_id};

use super::changes::Review;
use super::checkpoints::activities;
use crate::access::people;
use crate::access::requester::Wall;
use crate::gate::{confinement, programs};
use crate::{Context, Error, Result, effects};

const MAX_MESSAGE: usize = 50_000;

pub enum GitCommand {
    /// With `None`, it is every change.
    Stage {
        paths: Option<Vec<String>>,
        staged: bool,
    },
    Commit {
        message: String,
    },
    /// The address and the commit are those that the user has confirmed.
    Push {
        url: String,
        commit: String,
    },
}

pub(super) async fn repository(ctx: &Context, project: &ProjectId) -> Result<Repository> {
    let project = ctx.store().load(Project::stream(project)).await?;
    if !super::folders::is_in_place(project.spec()?.path.as_ref()) {
        return Err(CommandError::Conflict(problem::project_folder_gone(&project.spec()?.path)).into());
    }
    let spec = SandboxSpec {
        hide: confinement::studio_secrets(ctx),
        hermes_homes: vec![ctx.config().hermes_home.clone()],
        // A push to a folder on this machine can write only there, and still has to read the project.
        read: vec![project.spec()?.path.clone().into()],
        ..SandboxSpec::default()
    };
    // A member's agent can write the repository's filters, which then run for whoever uses Git there.
    let spec = if people::is_alone(ctx).await? {
        spec
    } else {
        Wall::load(ctx).await?.around_repository(project.spec()?.path.as_ref(), spec)
    };
    let sandbox = GitSandbox { launcher: ctx.config().launcher.clone(), spec };
    let has_sandbox = programs::why_no_sandbox(ctx).await.is_none();
    Ok(Repository::open(Path::new(&project.spec()?.path), has_sandbox.then_some(sandbox))?)
}

pub async fn status(ctx: &Context, project: &ProjectId) -> Result<Status> {
    Ok(repository(ctx, project).await?.status().await?)
}

/// What is staged, or else all that differs from the last commit.
pub async fn diff(ctx: &Context, project: &ProjectId, staged: bool, only: Option<&str>) -> Result<Review> {
    let repository = repository(ctx, project).await?;
    let changes = if staged { repository.staged_changes().await? } else { repository.changes_since(None).await? };
    Ok(Review::of_git(changes, staged, only))
}

pub async fn object(ctx: &Context, project: &ProjectId, id: &str) -> Result<Vec<u8>> {
    let repository = repository(ctx, project).await?;
    // Git would also take `branch:path`, and a branch can be that of somebody's private chat.
    if !matches!(id.len(), 40 | 64) || !id.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(CommandError::NotFound(problem::no_such_thing("object")).into());
    }
    Ok(repository.object(id).await?)
}

pub async fn plan_push(ctx: &Context, project: &ProjectId) -> Result<Push> {
    Ok(repository(ctx, project).await?.plan_push().await?)
}

async fn carry_out(ctx: &Context, id: &ProjectId, command: &GitCommand) -> Result<GitEvent> {
    let (repository, project) = (repository(ctx, id).await?, id.clone());
    Ok(match command {
        GitCommand::Stage { paths: Some(paths), .. } if paths.is_empty() => {
            return Err(CommandError::Invalid(problem::is_required("paths")).into());
        }
        GitCommand::Stage { paths, staged } => {
            let paths = paths.clone().unwrap_or_default();
            repository.stage(&paths, *staged).await?;
            GitEvent::Staged { project, paths, staged: *staged }
        }
        GitCommand::Commit { message } => {
            let message = match message.trim() {
                "" => return Err(CommandError::Invalid(problem::is_required("message")).into()),
                long if long.chars().count() > MAX_MESSAGE => {
                    return Err(CommandError::Invalid(problem::over_limit("message", MAX_MESSAGE)).into());
                }
                message => message.to_owned(),
            };
            // A hook can rewrite files.
            let commit = repository.commit(&message);
            let commit = activities::apart_from_turns(ctx, repository.work_folder(), Reach::Doubtful, commit).await?;
            GitEvent::Committed { project, commit, message }
        }
        GitCommand::Push { url, commit } => {
            let push = repository.plan_push().await?;
            if (&push.shown_url(), &push.commit) != (url, commit) {
                return Err(CommandError::Conflict(problem::push_changed()).into());
            }
            repository.push(&push).await?;
            GitEvent::Pushed { project, remote: push.remote, branch: push.branch, commit: push.commit }
        }
    })
}

pub async fn execute(ctx: &Context, origin: &CommandOrigin, project: ProjectId, command: GitCommand) -> Result<Commit> {
    let (ctx, origin) = (ctx.clone(), origin.clone());
    effects::run_to_end(async move {
        let decide = |mut change: Change| async {
            let event = carry_out(&ctx, &project, &command).await?;
            let mut stream = change.create(Git::stream(&new_id()));
            change.decide(&mut stream, event).await?;
            Ok::<_, Error>(change)
        };
        ctx.store().commit(&origin, decide).await
    })
    .await
}
