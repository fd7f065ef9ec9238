//! Resuming a dispatch, with whatever has been corrected since it began.

use studio_domain::history::redaction::RedactionEventType;
use studio_domain::teams::dispatch::{Dispatch, DispatchCommand, DispatchPurpose, Strategy};
use studio_domain::teams::task::Column;
use studio_domain::{CommandError, DispatchId, problem};
use studio_store::{Change, CommandOrigin, Commit};

use super::advance::{Advance, Subject};
use crate::jobs::retry;
use crate::teams::columns;
use crate::{Context, Result};

/// Runs again the step with this id, or every step that needs it.
pub async fn retry(ctx: &Context, origin: &CommandOrigin, id: &DispatchId, step: Option<&str>) -> Result<Commit> {
    resume(ctx, origin, id, DispatchCommand::Retry(step.map(str::to_owned)), None).await
}

pub async fn edit_step(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &DispatchId,
    step: &str,
    prompt: &str,
) -> Result<Commit> {
    let edit = DispatchCommand::Edit { id: step.to_owned(), prompt: prompt.to_owned() };
    resume(ctx, origin, id, DispatchCommand::Retry(Some(step.to_owned())), Some(edit)).await
}

pub async fn skip_step(ctx: &Context, origin: &CommandOrigin, id: &DispatchId, step: &str) -> Result<Commit> {
    resume(ctx, origin, id, DispatchCommand::Skip(step.to_owned()), None).await
}

/// `edit` is applied after the corrections from the dispatch's source, so it overrides them.
async fn resume(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &DispatchId,
    command: DispatchCommand,
    edit: Option<DispatchCommand>,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        // Text is copied from the card, job or workflow, so a redaction meanwhile must restart this change.
        change.expect_at_most(0, RedactionEventType::Redacted, ctx.store().head().await?);
        let mut advance = Advance::resume(ctx, change, id, ctx.store().load(Dispatch::stream(id)).await?).await?;
        if let Subject::Card(card) = &advance.subject
            && (card.column().is_err() || card.dispatch.as_ref() != Some(id))
        {
            return Err(CommandError::Conflict(problem::card_moved_on()).into());
        }
        advance.decide(command.clone()).await?;
        advance.update_from_source().await?;
        if let Some(edit) = edit.clone() {
            advance.decide(edit).await?;
        }
        if let Subject::Card(card) = &advance.subject
            && advance.dispatch.next_step().is_some()
        {
            columns::require_room_for(ctx, &mut advance.change, card, Column::InProgress).await?;
        }
        advance.finish().await
    };
    ctx.store().commit(origin, decide).await
}

impl Advance<'_> {
    /// Updates the dispatch from the current state of its workflow, card or job. A job's run is reopened too.
    async fn update_from_source(&mut self) -> Result<()> {
        let spec = self.dispatch.spec()?.clone();
        let correction = match (&self.subject, &spec.purpose) {
            (Subject::Card(card), _) => Some(DispatchCommand::ChangeGoal(card.goal())),
            (Subject::Crew(crew), DispatchPurpose::Crew { crew: id, strategy: Strategy::Dag, .. }) => {
                let members = &crew.spec()?.members;
                let saved = self.ctx.read().await?.workflow(id).await?;
                let graph = saved.map(|saved| saved.graph).filter(|graph| !graph.tasks.is_empty());
                graph.and_then(|graph| graph.steps(members).ok()).map(DispatchCommand::FollowWorkflow)
            }
            _ => None,
        };
        let job_goal = retry::reopen_job_run(self.ctx, &mut self.change, &self.id, &spec.goal).await?;
        for command in correction.into_iter().chain(job_goal.map(DispatchCommand::ChangeGoal)) {
            self.decide(command).await?;
        }
        Ok(())
    }
}
