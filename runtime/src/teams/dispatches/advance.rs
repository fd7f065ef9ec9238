//! Advances a dispatch once: settles the steps that have ended, begins those that are due, and ends it if none is left.

use std::collections::BTreeMap;

use studio_domain::chat::run::{Run, RunCommand};
use studio_domain::projects::check::{Check, CheckStatus};
use studio_domain::projects::project::Project;
use studio_domain::teams::agent::AgentCatalog;
use studio_domain::teams::crew::{Crew, CrewStatus};
use studio_domain::teams::dispatch::{
    self, Dispatch, DispatchCommand, DispatchPurpose, DispatchSpec, PlannedTask, Step, StepProgress, StepStage,
    WorkOutcome, Worker, find_plan, steps_for_plan,
};
use studio_domain::teams::task::{self, CardEdit, CardSource, Column, SourceType, Task, TaskCommand};
use studio_domain::{CommandError, DispatchId, Millis, TaskId};
use studio_projections::Page;
use studio_projections::approvals::requests::unapproved_requests;
use studio_projections::chat::runs::{RunRow, RunStatus};
use studio_store::{Change, Loaded, new_id, now};

use crate::teams::tasks;
use crate::{Context, Result};

/// What a dispatch belongs to, loaded in the same change.
pub(crate) enum Subject {
    Crew(Loaded<Crew>),
    Card(Box<Loaded<Task>>),
    Mission,
}

pub(crate) struct Advance<'a> {
    pub(super) ctx: &'a Context,
    pub(super) change: Change,
    pub id: DispatchId,
    pub(super) dispatch: Loaded<Dispatch>,
    pub(super) subject: Subject,
    /// By id, the runs of the steps that were under way when the dispatch was loaded.
    pub(super) runs: BTreeMap<String, RunRow>,
}

impl<'a> Advance<'a> {
    pub async fn start(
        ctx: &'a Context,
        mut change: Change,
        subject: Subject,
        spec: DispatchSpec,
        steps: Vec<Step>,
    ) -> Result<Self> {
        let id = DispatchId::new(new_id());
        let mut dispatch = change.create(Dispatch::stream(&id));
        change.decide(&mut dispatch, DispatchCommand::Start { spec, steps }).await?;
        Ok(Self { ctx, change, id, dispatch, subject, runs: BTreeMap::new() })
    }

    pub async fn resume(
        ctx: &'a Context,
        mut change: Change,
        id: &DispatchId,
        dispatch: Loaded<Dispatch>,
    ) -> Result<Self> {
        change.expect(&dispatch);
        let subject = match &dispatch.spec()?.purpose {
            DispatchPurpose::Crew { crew, .. } => Subject::Crew(change.load(Crew::stream(crew)).await?),
            DispatchPurpose::Card { task } => Subject::Card(Box::new(change.load(Task::stream(task)).await?)),
            DispatchPurpose::Mission(_) => Subject::Mission,
        };
        let underway = dispatch.running_steps().map(|(_, attempt)| attempt.run.to_string()).collect();
        let runs = ctx.projections().rows_at(underway, ctx.store().head().await?).await?;
        Ok(Self { ctx, change, id: id.clone(), dispatch, subject, runs })
    }

    pub async fn decide(&mut self, command: DispatchCommand) -> Result<()> {
        Ok(self.change.decide(&mut self.dispatch, command).await?)
    }

    /// Settles the steps whose runs have ended, and stops those that are past their time limit. Returns the next
    /// deadline.
    pub(super) async fn settle_steps(&mut self) -> Result<Option<Millis>> {
        let limit = self.dispatch.spec()?.step_limit();
        let mut deadlines = Vec::new();
        let run =
            |(step, attempt): (usize, &dispatch::Attempt)| Some((step, self.runs.get(attempt.run.as_str())?.clone()));
        for (step, run) in self.dispatch.running_steps().filter_map(run).collect::<Vec<_>>() {
            let settle = |ending| DispatchCommand::EndStep { step, ending };
            let command = match (run.status, run.deadline(limit)) {
                (RunStatus::Completed, _) if self.dispatch.steps[step].worker == Worker::Planner => {
                    self.propose_plan(&run).await?
                }
                (RunStatus::Completed, _) if self.goes_back(step, &run).await? => DispatchCommand::SendBack { step },
                (RunStatus::Completed, _) if self.was_refused(&run).await? => {
                    DispatchCommand::EndStepIncomplete { step }
                }
                (RunStatus::Completed, _) => settle(WorkOutcome::Completed),
                (RunStatus::Failed | RunStatus::Interrupted, _) => settle(WorkOutcome::Failed),
                (RunStatus::Cancelled, _) => settle(WorkOutcome::Cancelled),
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

    /// Whether the run's check has failed, and the project lets the agent try again.
    async fn goes_back(&self, step: usize, run: &RunRow) -> Result<bool> {
        let progress = &self.dispatch.progress[step];
        let Some(project) = self.dispatch.spec()?.project.as_ref().filter(|_| !self.dispatch.stop_requested) else {
            return Ok(false);
        };
        let check = self.ctx.store().load(Check::stream(&run.id, &run.session_key)).await?;
        Ok(check.status == CheckStatus::Failed
            && !run.stop_requested
            && progress.times_sent_back < self.ctx.store().load(Project::stream(project)).await?.spec()?.check_retries)
    }

    async fn was_refused(&self, run: &RunRow) -> Result<bool> {
        let approvals = self.ctx.read().await?.approvals_in(&run.id).await?;
        Ok(unapproved_requests(&approvals).next().is_some())
    }

    async fn propose_plan(&self, run: &RunRow) -> Result<DispatchCommand> {
        let turn = self.ctx.read().await?.turn(&run.id).await?;
        let steps = match find_plan(&turn.map(|turn| turn.output()).unwrap_or_default()) {
            Ok(tasks) => self.steps_of(&tasks).await?,
            Err(refusal) => Err(refusal),
        };
        Ok(DispatchCommand::ProposePlan(steps.map_err(|refusal| refusal.to_string())))
    }

    pub async fn steps_of(&self, tasks: &[PlannedTask]) -> Result<Result<Vec<Step>, CommandError>> {
        let catalog = self.catalog().await?;
        let agents = self.dispatch.spec()?.mission().map(|mission| mission.agents.as_slice());
        Ok(steps_for_plan(tasks, &catalog.narrowed_to(agents.unwrap_or_default())))
    }

    pub(super) async fn catalog(&self) -> Result<AgentCatalog> {
        Ok(self.ctx.read().await?.agent_catalog().await?)
    }

    /// Begins every step that is due, and ends the dispatch if nothing is left.
    pub async fn finish(mut self) -> Result<Change> {
        let is_paused =
            matches!(&self.subject, Subject::Crew(crew) if crew.status == CrewStatus::Paused && crew.spec().is_ok());
        if !is_paused && self.dispatch.next_step().is_some() {
            let catalog = self.catalog().await?;
            while let Some(step) = self.dispatch.next_step() {
                self.begin(step, &catalog).await?;
            }
        }
        let was_open = self.dispatch.ending.is_none();
        let has_completed = self.dispatch.has_completed;
        self.decide(DispatchCommand::Conclude).await?;
        if let Some(ending) = self.dispatch.ending.filter(|_| was_open) {
            self.update_board(ending, has_completed).await?;
        }
        Ok(self.change)
    }

    async fn update_board(&mut self, ending: WorkOutcome, has_completed_before: bool) -> Result<()> {
        let DispatchSpec { goal, purpose, project, .. } = self.dispatch.spec()?;
        match (&mut self.subject, purpose) {
            // A card that somebody has moved meanwhile stays where they put it.
            (Subject::Card(card), _)
                if card.column() == Ok(Column::InProgress) && card.dispatch.as_ref() == Some(&self.id) =>
            {
                // Of several candidates, one that has finished is a result.
                let is_finished = |progress: &StepProgress| progress.stage == StepStage::Over(WorkOutcome::Completed);
                let column = if self.dispatch.progress.iter().any(is_finished) || ending == WorkOutcome::Completed {
                    Column::Review
                } else {
                    Column::Todo
                };
                self.change.decide(card, TaskCommand::Move { column, order: None }).await?;
            }
            // Its review card has been sent back with a request for changes. It has a result to show in any case.
            (_, DispatchPurpose::Crew { review_card: true, .. }) if has_completed_before => {
                let cards = self.ctx.read().await?.tasks_with_dispatch(Column::InProgress, Page::ALL).await?;
                for card in cards.iter().filter(|card| card.dispatch.as_ref() == Some(&self.id)) {
                    let back = TaskCommand::Move { column: Column::Review, order: None };
                    self.change.execute(Task::stream(&card.id), back).await?;
                }
            }
            (_, DispatchPurpose::Crew { crew, review_card: true, .. }) if ending == WorkOutcome::Completed => {
                let source = CardSource {
                    source_type: SourceType::Crew,
                    source_id: Some(crew.to_string()),
                    created_by: "system".into(),
                };
                let edit = CardEdit {
                    title: Some(task::review_title(goal)),
                    project_id: Some(project.clone()),
                    ..CardEdit::default()
                };
                let mut card = self.change.create(Task::stream(&TaskId::new(new_id())));
                self.change.decide(&mut card, tasks::create_command(edit, Column::Review, source)).await?;
                self.change
                    .decide(&mut card, TaskCommand::Link { dispatch: self.id.clone(), session_key: None })
                    .await?;
            }
            _ => {}
        }
        Ok(())
    }
}
