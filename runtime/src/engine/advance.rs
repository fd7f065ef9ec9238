//! One move of a dispatch: settling the steps that are over, beginning those that are due, and ending it.

use std::collections::BTreeMap;

use studio_domain::agent::Library;
use studio_domain::crew::{Crew, CrewStatus};
use studio_domain::dispatch::{
    Dispatch, DispatchCommand, Ending, Order, PlannedTask, Purpose, Step, Worker, find_plan, steps_of,
};
use studio_domain::run::{Run, RunCommand};
use studio_domain::task::{Column, Edit, Provenance, SourceType, Task, TaskCommand};
use studio_domain::{DispatchId, Millis, Refusal, TaskId};
use studio_projections::approvals::refused;
use studio_projections::runs::{RunRow, RunStatus};
use studio_store::{Change, Loaded, new_id, now};

use crate::{Result, Studio, tasks};

/// Whom a dispatch works for, as the same change sees it.
pub(crate) enum Subject {
    Crew(Loaded<Crew>),
    Card(Loaded<Task>),
    Mission,
}

pub(crate) struct Advance<'a> {
    pub(super) studio: &'a Studio,
    pub(super) change: Change,
    pub id: DispatchId,
    pub(super) dispatch: Loaded<Dispatch>,
    pub(super) subject: Subject,
    /// By id, those of its runs that have been looked at.
    pub(super) runs: BTreeMap<String, RunRow>,
}

impl<'a> Advance<'a> {
    pub async fn start(
        studio: &'a Studio,
        mut change: Change,
        subject: Subject,
        order: Order,
        steps: Vec<Step>,
    ) -> Result<Self> {
        let id = DispatchId::new(new_id());
        let mut dispatch = change.create(Dispatch::stream(&id));
        change.decide(&mut dispatch, DispatchCommand::Start { order, steps }).await?;
        Ok(Self { studio, change, id, dispatch, subject, runs: BTreeMap::new() })
    }

    pub async fn resume(
        studio: &'a Studio,
        mut change: Change,
        id: &DispatchId,
        dispatch: Loaded<Dispatch>,
    ) -> Result<Self> {
        change.expect(&dispatch);
        let subject = match &dispatch.order()?.purpose {
            Purpose::Crew { crew, .. } => Subject::Crew(change.load(Crew::stream(crew)).await?),
            Purpose::Card { task } => Subject::Card(change.load(Task::stream(task)).await?),
            Purpose::Mission(_) => Subject::Mission,
        };
        let underway = dispatch.underway().map(|(_, attempt)| attempt.run.to_string()).collect();
        let runs = studio.projections.rows_at(underway, studio.store.head().await?).await?;
        Ok(Self { studio, change, id: id.clone(), dispatch, subject, runs })
    }

    pub async fn decide(&mut self, command: DispatchCommand) -> Result<()> {
        Ok(self.change.decide(&mut self.dispatch, command).await?)
    }

    /// Takes note of how its runs stand. Gives the next time at which one will have overrun.
    pub(super) async fn observe(&mut self) -> Result<Option<Millis>> {
        let (limit, mut deadlines) = (self.dispatch.order()?.step_limit(), Vec::new());
        let run = |(step, attempt): (usize, &studio_domain::dispatch::Attempt)| {
            Some((step, self.runs.get(attempt.run.as_str())?.clone()))
        };
        for (step, run) in self.dispatch.underway().filter_map(run).collect::<Vec<_>>() {
            let settle = |ending| DispatchCommand::Settle { step, ending };
            let command = match (run.status, run.started_at.map(|start| start + limit)) {
                (RunStatus::Completed, _) if self.dispatch.steps[step].worker == Worker::Planner => {
                    self.proposal(&run).await?
                }
                (RunStatus::Completed, _) if self.was_refused(&run).await? => {
                    DispatchCommand::SettleIncomplete { step }
                }
                (RunStatus::Completed, _) => settle(Ending::Completed),
                (RunStatus::Failed | RunStatus::Interrupted, _) => settle(Ending::Failed),
                (RunStatus::Cancelled, _) => settle(Ending::Cancelled),
                (_, Some(deadline)) if !run.stop_requested && deadline <= now() => {
                    self.change.execute(Run::stream(&run.id, &run.session_key), RunCommand::Stop).await?;
                    DispatchCommand::TimeOut { step }
                }
                (_, deadline) => {
                    deadlines.extend(deadline.filter(|_| !run.stop_requested));
                    continue;
                }
            };
            self.decide(command).await?;
        }
        Ok(deadlines.into_iter().min())
    }

    async fn was_refused(&self, run: &RunRow) -> Result<bool> {
        let approvals = self.studio.projections.read().await?.approvals_in(&run.id).await?;
        Ok(refused(&approvals).next().is_some())
    }

    async fn proposal(&self, run: &RunRow) -> Result<DispatchCommand> {
        let turn = self.studio.projections.read().await?.turn(&run.id).await?;
        let steps = match find_plan(&turn.map(|turn| turn.output()).unwrap_or_default()) {
            Ok(tasks) => self.steps_of(&tasks).await?,
            Err(refusal) => Err(refusal),
        };
        Ok(DispatchCommand::Propose(steps.map_err(|refusal| refusal.to_string())))
    }

    pub async fn steps_of(&self, tasks: &[PlannedTask]) -> Result<Result<Vec<Step>, Refusal>> {
        let library = self.library().await?;
        let agents = self.dispatch.order()?.mission().map(|mission| mission.agents.as_slice());
        Ok(steps_of(tasks, &library.narrowed_to(agents.unwrap_or_default())))
    }

    pub(super) async fn library(&self) -> Result<Library> {
        Ok(self.studio.projections.read().await?.library().await?)
    }

    /// Begins every step that is due, and ends the dispatch if nothing is left.
    pub async fn finish(mut self) -> Result<Change> {
        let is_paused =
            matches!(&self.subject, Subject::Crew(crew) if crew.status == CrewStatus::Paused && crew.charter().is_ok());
        if !is_paused && self.dispatch.next().is_some() {
            let library = self.library().await?;
            while let Some(step) = self.dispatch.next() {
                self.begin(step, &library).await?;
            }
        }
        let (was_open, has_completed) = (self.dispatch.ending.is_none(), self.dispatch.has_completed);
        self.decide(DispatchCommand::Conclude).await?;
        if let Some(ending) = self.dispatch.ending.filter(|_| was_open) {
            self.tell_board(ending, has_completed).await?;
        }
        Ok(self.change)
    }

    async fn tell_board(&mut self, ending: Ending, has_completed_before: bool) -> Result<()> {
        let Order { goal, purpose, .. } = self.dispatch.order()?;
        match (&mut self.subject, purpose) {
            // A card that somebody has moved meanwhile stays where they put it.
            (Subject::Card(card), _)
                if card.column() == Ok(Column::InProgress) && card.dispatch.as_ref() == Some(&self.id) =>
            {
                let column = if ending == Ending::Completed { Column::Review } else { Column::Todo };
                self.change.decide(card, TaskCommand::Move { column, order: None }).await?;
            }
            (_, Purpose::Crew { crew, review_card: true, .. })
                if ending == Ending::Completed && !has_completed_before =>
            {
                let from = Provenance {
                    source_type: SourceType::Crew,
                    source_id: Some(crew.to_string()),
                    created_by: "system".into(),
                };
                let written = Edit { title: Some(studio_domain::task::review_title(goal)), ..Edit::default() };
                let mut card = self.change.create(Task::stream(&TaskId::new(new_id())));
                self.change.decide(&mut card, tasks::creation(written, Column::Review, from)).await?;
                self.change
                    .decide(&mut card, TaskCommand::Link { dispatch: self.id.clone(), session_key: None })
                    .await?;
            }
            _ => {}
        }
        Ok(())
    }
}
