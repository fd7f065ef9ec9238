//! Taking a dispatch up again, with whatever has been corrected since it began.

use studio_domain::dispatch::{Dispatch, DispatchCommand, Purpose, Strategy};
use studio_domain::{DispatchId, Refusal};
use studio_store::{Change, Commit, Origin};

use super::{Advance, Subject};
use crate::{Result, Studio, tasks};

impl Studio {
    /// Runs again the step with this id, or every step that needs it.
    pub async fn retry_dispatch(&self, origin: &Origin, id: &DispatchId, step: Option<&str>) -> Result<Commit> {
        self.take_up(origin, id, DispatchCommand::Retry(step.map(str::to_owned)), None).await
    }

    pub async fn edit_step(&self, origin: &Origin, id: &DispatchId, step: &str, prompt: &str) -> Result<Commit> {
        let edit = DispatchCommand::Edit { id: step.to_owned(), prompt: prompt.to_owned() };
        self.take_up(origin, id, DispatchCommand::Retry(Some(step.to_owned())), Some(edit)).await
    }

    pub async fn skip_step(&self, origin: &Origin, id: &DispatchId, step: &str) -> Result<Commit> {
        self.take_up(origin, id, DispatchCommand::Skip(step.to_owned()), None).await
    }

    /// `edit` comes after the corrections, and so wins over them.
    async fn take_up(
        &self,
        origin: &Origin,
        id: &DispatchId,
        command: DispatchCommand,
        edit: Option<DispatchCommand>,
    ) -> Result<Commit> {
        let decide = |mut change: Change| async {
            // It copies text from its card, job or workflow, which must not be redacted meanwhile.
            change.expect_at_most(0, "log.redacted", self.store.head().await?);
            let mut advance = Advance::resume(self, change, id, self.store.load(Dispatch::stream(id)).await?).await?;
            if matches!(&advance.subject, Subject::Card(card) if card.column().is_err() || card.dispatch.as_ref() != Some(id))
            {
                return Err(Refusal::Conflict("its card has been deleted or run again since".into()).into());
            }
            advance.decide(command.clone()).await?;
            advance.follow_source().await?;
            if let Some(edit) = edit.clone() {
                advance.decide(edit).await?;
            }
            advance.finish().await
        };
        self.store.commit(origin, decide).await
    }
}

impl Advance<'_> {
    /// Takes over what its workflow, its card or its job says now. A job's run is open again with it.
    async fn follow_source(&mut self) -> Result<()> {
        let order = self.dispatch.order()?.clone();
        let correction = match (&self.subject, &order.purpose) {
            (Subject::Card(card), _) => Some(DispatchCommand::ChangeGoal(tasks::goal_of(&card.card))),
            (Subject::Crew(crew), Purpose::Crew { crew: id, strategy: Strategy::Dag, .. }) => {
                let members = &crew.charter()?.members;
                let saved = self.studio.projections.read().await?.workflow(id).await?;
                let graph = saved.map(|saved| saved.graph).filter(|graph| !graph.tasks.is_empty());
                graph.and_then(|graph| graph.steps(members).ok()).map(DispatchCommand::FollowWorkflow)
            }
            _ => None,
        };
        let job_goal = self.studio.reopen_firing(&mut self.change, &self.id, &order.goal).await?;
        for command in correction.into_iter().chain(job_goal.map(DispatchCommand::ChangeGoal)) {
            self.decide(command).await?;
        }
        Ok(())
    }
}
