//! Reviewing a worktree: its diff, and merging it, discarding it or sending it back.

use studio_domain::Aggregate;
use studio_domain::access::visibility::{Access, Resource};
use studio_domain::chat::run::Prompt;
use studio_domain::projects::attribution::Reach;
use studio_domain::projects::worktree::{Checkout, Worktree, WorktreeEvent};
use studio_domain::teams::dispatch::{Dispatch, DispatchPurpose};
use studio_domain::teams::task::{Column, Task, TaskCommand};
use studio_domain::{CommandError, TaskId, WorktreeId, problem};
use studio_host::git::Repository;
use studio_host::git::changes::GitChange;
use studio_projections::chat::sessions::SessionRow;
use studio_projections::projects::worktrees::WorktreeRow;
use studio_store::{Change, CommandOrigin, Commit};

use super::{load, lock, open_checkout, remove_if_closed};
use crate::access::people;
use crate::chat::sessions::TargetRequest;
use crate::chat::turns::{self, Message, SessionTarget};
use crate::chat::versions;
use crate::projects::changes::Review;
use crate::projects::checkpoints::activities;
use crate::projects::{attempts, git};
use crate::teams::card_runs;
use crate::{Context, Error, Result, effects};

pub enum Verdict {
    /// The commit's message is by default the chat's title. Unless `confirmed`, it is refused if ignored files would be lost.
    Merge {
        message: Option<String>,
        confirmed: bool,
    },
    /// Unless `confirmed`, it is refused if there is unmerged work.
    Discard {
        confirmed: bool,
    },
    RequestChanges {
        message: String,
    },
    HandConflictsToAgent,
}

struct Reviewed<'a> {
    ctx: &'a Context,
    row: WorktreeRow,
    checkout: Checkout,
    project: Repository,
    own: Repository,
}

impl<'a> Reviewed<'a> {
    async fn open(ctx: &'a Context, id: &WorktreeId) -> Result<Self> {
        let row = load(ctx, id).await?;
        let checkout = row.worktree.open_checkout()?.clone();
        let project = git::repository(ctx, &row.project).await?;
        Ok(Self { ctx, own: open_checkout(&project, id, &checkout).await?, row, checkout, project })
    }

    async fn changes(&self) -> Result<Vec<GitChange>> {
        Ok(self.own.changes_since(Some(&self.own.fork_point(&self.checkout.base_branch).await?)).await?)
    }

    async fn require_idle(&self) -> Result<()> {
        let all = self.ctx.unrestricted();
        let reader = all.read().await?;
        for run in reader.open_runs(None).await?.iter().filter(|run| !run.writes_title) {
            let session = reader.get::<SessionRow>(run.session_key.as_str()).await?;
            if session.is_some_and(|session| session.place.worktree.as_ref() == Some(&self.row.id)) {
                return Err(CommandError::Conflict(problem::turn_still_open()).into());
            }
        }
        Ok(())
    }

    async fn require_nothing_ignored(&self) -> Result<()> {
        let paths = self.own.ignored_paths().await?;
        if paths.is_empty() {
            return Ok(());
        }
        Err(CommandError::Conflict(problem::worktree_has_ignored_files(format!("{:.2000}", paths.join(", ")))).into())
    }

    async fn session(&self) -> Result<Option<SessionRow>> {
        Ok(self.ctx.read().await?.get(self.row.session_key.as_str()).await?)
    }

    /// The card whose latest result this is, and the id of the step that made it.
    async fn card_step(&self) -> Result<Option<(TaskId, String)>> {
        let Some(id) = self.session().await?.and_then(|session| session.card_dispatch) else { return Ok(None) };
        let dispatch = self.ctx.store().load(Dispatch::stream(&id)).await?;
        let DispatchPurpose::Card { task } = &dispatch.spec()?.purpose else { return Ok(None) };
        let card = self.ctx.store().load(Task::stream(task)).await?;
        let made_it =
            |step: &usize| dispatch.progress[*step].attempts.iter().any(|it| it.session == self.row.session_key);
        let step =
            (0..dispatch.steps.len()).find(made_it).filter(|_| card.column().is_ok() && card.dispatch == Some(id));
        Ok(step.map(|step| (task.clone(), dispatch.steps[step].id.clone())))
    }

    /// Commits the work, and merges the base branch into it. Returns the paths that conflict, and then leaves that merge
    /// unfinished.
    async fn catch_up(&self, message: Option<&str>) -> Result<Vec<String>> {
        let unresolved = self.own.unresolved_paths().await?;
        if !unresolved.is_empty() {
            return Ok(unresolved);
        }
        let is_new_repository =
            |change: &GitChange| change.before.is_none() && change.after.as_ref().is_some_and(|it| it.is_repository());
        if let Some(nested) = self.changes().await?.into_iter().find(is_new_repository).and_then(|it| it.after) {
            return Err(CommandError::Conflict(problem::worktree_holds_repository(nested.path)).into());
        }
        let title = self.session().await?.map(|session| session.name().to_owned()).unwrap_or_default();
        self.own.commit_all(message.filter(|message| !message.trim().is_empty()).unwrap_or(&title)).await?;
        Ok(self.own.merge(&format!("refs/heads/{}", self.checkout.base_branch)).await?)
    }

    async fn merge(&self, change: &mut Change, message: Option<&str>, confirmed: bool) -> Result<WorktreeEvent> {
        let was_merging =
            self.own.resolve("MERGE_HEAD").await.is_some() && !self.own.unresolved_paths().await?.is_empty();
        let conflicts = self.catch_up(message).await?;
        if !conflicts.is_empty() {
            if !was_merging {
                self.own.abort_merge().await?;
            }
            return Err(CommandError::Conflict(problem::merge_conflicts(conflicts.join(", "))).into());
        }
        if !confirmed {
            self.require_nothing_ignored().await?;
        }
        let commit = self.own.resolve("HEAD").await.ok_or(CommandError::Conflict(problem::no_branch_with_commit()))?;
        let forward = self.project.fast_forward(&self.checkout.base_branch, &commit);
        activities::apart_from_turns(self.ctx, self.project.work_folder(), Reach::Anything, forward).await?;
        if let Some((card, _)) = self.card_step().await? {
            change.execute(Task::stream(&card), TaskCommand::Move { column: Column::Done, order: None }).await?;
        }
        Ok(WorktreeEvent::Merged { commit })
    }

    async fn discard(&self, change: &mut Change, confirmed: bool) -> Result<WorktreeEvent> {
        if !confirmed && let files @ 1.. = self.changes().await?.len() {
            return Err(CommandError::Conflict(problem::worktree_has_work(files)).into());
        } else if !confirmed {
            self.require_nothing_ignored().await?;
        }
        let commit = self.own.commit_all("Discarded work").await.ok();
        if let Some((id, _)) = self.card_step().await? {
            let mut card = change.load(Task::stream(&id)).await?;
            let attempts = attempts::list(&self.ctx.read().await?, &id).await?;
            let mut others =
                attempts.iter().filter_map(|attempt| attempt.worktree.as_ref()).filter(|it| it.id != self.row.id);
            if card.column() == Ok(Column::Review) && !others.any(|other| other.worktree.open_checkout().is_ok()) {
                change.decide(&mut card, TaskCommand::Move { column: Column::Todo, order: None }).await?;
            }
        }
        Ok(WorktreeEvent::Discarded { commit })
    }

    /// A card's agent gets it as a request for changes, so that the card moves and its check runs again.
    async fn send_back(&self, change: Change, text: String) -> Result<Change> {
        if let Some((card, step)) = self.card_step().await? {
            return card_runs::add_change_request(self.ctx, change, &card, Some(step), &text).await;
        }
        let current = versions::current_versions(self.ctx, std::slice::from_ref(&self.row.session_key)).await?;
        let message = Message {
            to: SessionTarget::Existing(current.into_iter().next().unwrap_or(self.row.session_key.clone())),
            prompt: Prompt { text, ..Prompt::default() },
            uploads: Vec::new(),
            target: TargetRequest::default(),
            keeps_mode: true,
        };
        turns::request_turn(self.ctx, change, &message).await
    }

    async fn decide(&self, mut change: Change, verdict: &Verdict) -> Result<Change> {
        let event = match verdict {
            Verdict::RequestChanges { message } => return self.send_back(change, message.clone()).await,
            _ if let Err(busy) = self.require_idle().await => return Err(busy),
            Verdict::Merge { message, confirmed } => self.merge(&mut change, message.as_deref(), *confirmed).await?,
            Verdict::Discard { confirmed } => self.discard(&mut change, *confirmed).await?,
            Verdict::HandConflictsToAgent => {
                let paths = self.catch_up(None).await?;
                if paths.is_empty() {
                    return Err(CommandError::Conflict(problem::no_merge_conflicts()).into());
                }
                let text = format!(
                    "The branch {} has been merged into your worktree, and these files have conflicts:\n\n- {}\n\nResolve \
                     each one so that both sides' intent is kept, and remove the conflict markers. Do not commit.",
                    self.checkout.base_branch,
                    paths.join("\n- ")
                );
                change = self.send_back(change, text).await?;
                WorktreeEvent::ConflictsLeft { paths }
            }
        };
        change.execute(Worktree::stream(&self.row.id), event).await?;
        Ok(change)
    }
}

/// All the work in it, committed or not.
pub async fn diff(ctx: &Context, id: &WorktreeId, only: Option<&str>) -> Result<Review> {
    super::find(&ctx.read().await?, id).await?;
    let reviewed = {
        let _one_at_a_time = lock(ctx, id).await?;
        Reviewed::open(ctx, id).await?
    };
    Ok(Review::of_git(reviewed.changes().await?, false, only))
}

pub async fn decide(ctx: &Context, origin: &CommandOrigin, id: WorktreeId, verdict: Verdict) -> Result<Commit> {
    super::find(&ctx.read().await?, &id).await?;
    people::require_access(ctx, &Resource::new(Worktree::TYPE, id.as_str()), Access::TakePart).await?;
    let (ctx, origin) = (ctx.clone(), origin.clone());
    effects::run_to_end(async move {
        let _one_at_a_time = lock(&ctx, &id).await?;
        let decide = |change: Change| async { Reviewed::open(&ctx, &id).await?.decide(change, &verdict).await };
        let commit = ctx.store().commit::<_, Error>(&origin, decide).await?;
        if let Err(error) = remove_if_closed(&ctx, &id).await {
            tracing::warn!("worktree {id} is closed, but its folder is left until the next start: {error}");
        }
        Ok(commit)
    })
    .await
}
