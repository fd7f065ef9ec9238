//! Making a session's worktree, and clearing it away. None with unmerged work is removed unless the user says so.

pub mod review;

use std::path::{Path, PathBuf};

use studio_domain::projects::worktree::{Checkout, Worktree, WorktreeEvent, WorktreeState};
use studio_domain::{CommandError, ProjectId, SessionKey, WorktreeId, problem};
use studio_host::fs::root::resolved;
use studio_host::git::{Repository, WorktreeFolder};
use studio_projections::projects::worktrees::WorktreeRow;
use studio_projections::{Page, Reader};
use studio_store::{Change, CommandOrigin, new_id};
use tokio::sync::OwnedMutexGuard;

use super::checkpoints::{folder_id, mirrors};
use super::git;
use crate::{Context, Result};

/// A removal that a crash has cut short is among the latest.
const RECENTLY_CLOSED: i64 = 200;
const WORK_SO_FAR: &str = "Work so far";

/// In the Hermes home, or else in the data folder.
pub(crate) const FOLDER: &str = "worktrees";

pub async fn find(reader: &Reader<'_>, id: &WorktreeId) -> Result<WorktreeRow> {
    Ok(reader.get(id.as_str()).await?.ok_or_else(Worktree::not_found)?)
}

/// The worktree as the log has it now.
async fn load(ctx: &Context, id: &WorktreeId) -> Result<WorktreeRow> {
    Ok(ctx.row_at(id.as_str(), ctx.store().head().await?).await?.ok_or_else(Worktree::not_found)?)
}

/// A project's worktrees share its repository, so this node changes one of them at a time.
async fn lock(ctx: &Context, id: &WorktreeId) -> Result<OwnedMutexGuard<()>> {
    let project = load(ctx, id).await?.project;
    let of_project = ctx.state().changing_worktrees.lock().entry(project).or_default().clone();
    Ok(of_project.lock_owned().await)
}

/// Fails unless the project is a repository that is on a branch.
pub(crate) async fn require_possible(ctx: &Context, project: &ProjectId) -> Result<()> {
    let branch = git::repository(ctx, project).await?.branch().await;
    Ok(branch.map(drop).ok_or(CommandError::Conflict(problem::no_branch_with_commit()))?)
}

pub(crate) async fn request(
    change: &mut Change,
    project: &ProjectId,
    session: &SessionKey,
    after: Vec<WorktreeId>,
) -> Result<WorktreeId> {
    let id = WorktreeId::new(new_id());
    let mut worktree = change.create(Worktree::stream(&id));
    let requested = WorktreeEvent::Requested { project: project.clone(), session_key: session.clone(), after };
    change.decide(&mut worktree, requested).await?;
    Ok(id)
}

fn folder_of(id: &WorktreeId, checkout: &Checkout) -> WorktreeFolder {
    WorktreeFolder { path: checkout.path.clone().into(), branch: Worktree::branch(id) }
}

/// In the Hermes home if there is one, because nodes and the gateway share that.
fn new_path(ctx: &Context, id: &WorktreeId) -> Result<String> {
    let config = ctx.config();
    let parent = if config.hermes_home.is_dir() { &config.hermes_home } else { &config.data_folder };
    Ok(resolved(&std::path::absolute(parent)?).join(FOLDER).join(Worktree::name(id)).to_string_lossy().into_owned())
}

/// Makes the worktree if it is not there, and gives its folder.
pub(super) async fn open_for_turn(ctx: &Context, origin: &CommandOrigin, id: &WorktreeId) -> Result<PathBuf> {
    let _one_at_a_time = lock(ctx, id).await?;
    let WorktreeRow { project, worktree, .. } = load(ctx, id).await?;
    let repository = git::repository(ctx, &project).await?;
    if let Ok(checkout) = worktree.open_checkout() {
        return Ok(open_checkout(&repository, id, checkout).await?.work_folder().to_owned());
    }
    let base_branch = repository.branch().await.ok_or(CommandError::Conflict(problem::no_branch_with_commit()))?;
    let checkout = Checkout { path: new_path(ctx, id)?, base_branch };
    let folder = folder_of(id, &checkout);
    // No turn has worked in whatever an earlier try has left.
    repository.remove_worktree(&folder).await?;
    repository.add_worktree(&folder, "HEAD").await?;
    let own = repository.in_worktree(folder.clone())?;
    for earlier in &worktree.after {
        if let Ok(theirs) = load(ctx, earlier).await?.worktree.open_checkout() {
            let commit = open_checkout(&repository, earlier, theirs).await?.commit_all(WORK_SO_FAR).await?;
            let conflicts = own.merge(&commit).await?;
            if !conflicts.is_empty() {
                repository.remove_worktree(&folder).await?;
                return Err(CommandError::Conflict(problem::merge_conflicts(conflicts.join(", "))).into());
            }
        }
    }
    ctx.store().execute(origin, Worktree::stream(id), WorktreeEvent::Created { checkout }).await?;
    Ok(folder.path)
}

/// A folder that someone has deleted is checked out again from its branch.
async fn open_checkout(repository: &Repository, id: &WorktreeId, checkout: &Checkout) -> Result<Repository> {
    let folder = folder_of(id, checkout);
    if !folder.path.is_dir() {
        repository.add_worktree(&folder, &checkout.base_branch).await?;
    }
    Ok(repository.in_worktree(folder)?)
}

/// Removes the folder and the branch of a worktree that has been merged or discarded.
async fn remove_if_closed(ctx: &Context, id: &WorktreeId) -> Result<()> {
    let WorktreeRow { project, worktree, .. } = load(ctx, id).await?;
    let is_closed = matches!(worktree.state, WorktreeState::Merged | WorktreeState::Discarded);
    if let Some(checkout) = worktree.checkout.filter(|checkout| is_closed && Path::new(&checkout.path).exists()) {
        mirrors::remove_if_idle(ctx, &folder_id(checkout.path.as_ref())).await?;
        git::repository(ctx, &project).await?.remove_worktree(&folder_of(id, &checkout)).await?;
    }
    Ok(())
}

/// Finishes the removals that were under way when a node died.
pub(crate) async fn run_leftover_removal(ctx: Context) {
    let remove_all = async {
        for row in ctx.read().await?.without_timeout().worktrees(None, false, Page::last(RECENTLY_CLOSED)).await? {
            let _one_at_a_time = lock(&ctx, &row.id).await?;
            remove_if_closed(&ctx, &row.id).await?;
        }
        Ok::<_, crate::Error>(())
    };
    if let Err(error) = remove_all.await {
        tracing::warn!("a merged or discarded worktree was not removed: {error}");
    }
    std::future::pending().await
}
