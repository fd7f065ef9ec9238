//! One dispatch with its steps, folded by the engine's own rules.

use std::collections::HashMap;

use serde::Serialize;
use studio_domain::budget::Spent;
use studio_domain::dispatch::{Dispatch, Ending, Stage, Step, Worker};
use studio_domain::{Aggregate, DispatchId, Event, RunId};
use studio_store::Sources;
use utoipa::ToSchema;

use super::DispatchRow;
use crate::runs::RunStatus;
use crate::turns::Turn;
use crate::waiting::Wait;
use crate::{Fact, Projection, Reader, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Pending,
    /// A step that it needs has failed or was stopped.
    Blocked,
    Queued,
    Running,
    WaitingForApproval,
    Completed,
    Failed,
    Cancelled,
    /// It had failed or was stopped, and the rest went on without it.
    Skipped,
}

pub struct StepView<'a> {
    pub number: usize,
    pub step: &'a Step,
    pub status: StepStatus,
    pub attempts: usize,
    pub error: Option<&'a str>,
    /// Of its latest attempt, unless it waits for another.
    pub turn: Option<&'a Turn>,
}

pub struct DispatchView {
    pub row: DispatchRow,
    pub state: Dispatch,
    /// By all attempts.
    pub spent: Spent,
    pub wait: Option<Wait>,
    turns: HashMap<RunId, Turn>,
}

impl DispatchView {
    pub fn steps(&self) -> Vec<StepView<'_>> {
        let Dispatch { steps, progress, stop_requested, .. } = &self.state;
        let blocked = self.state.blocked();
        let view = |number: usize| {
            let progress = &progress[number];
            let has_run = progress.stage != Stage::Waiting && (progress.error.is_none() || progress.timed_out);
            let attempt = progress.attempts.last().filter(|_| has_run || steps[number].worker == Worker::Planner);
            let turn = attempt.and_then(|attempt| self.turns.get(&attempt.run));
            let status = match (progress.stage, turn.map(|turn| turn.run.status)) {
                (Stage::Waiting, _) if *stop_requested => StepStatus::Cancelled,
                (Stage::Waiting, _) if blocked[number] => StepStatus::Blocked,
                (Stage::Waiting, _) => StepStatus::Pending,
                (Stage::Underway, Some(RunStatus::Queued)) => StepStatus::Queued,
                (Stage::Underway, Some(RunStatus::WaitingForApproval)) => StepStatus::WaitingForApproval,
                (Stage::Underway, _) => StepStatus::Running,
                (Stage::Skipped, _) => StepStatus::Skipped,
                (Stage::Over(Ending::Completed), _) => StepStatus::Completed,
                (Stage::Over(Ending::Failed), _) => StepStatus::Failed,
                (Stage::Over(Ending::Cancelled), _) => StepStatus::Cancelled,
            };
            let failure =
                || Some(turn.filter(|_| status == StepStatus::Failed)?.run.failure.as_ref()?.message.as_str());
            let error = progress.error.as_deref().or_else(failure);
            StepView { number, step: &steps[number], status, attempts: progress.attempts.len(), error, turn }
        };
        (0..steps.len()).map(view).collect()
    }

    /// What the steps that nothing depends on have said, once they have completed.
    pub fn result(&self) -> Option<String> {
        let Dispatch { steps, progress, .. } = &self.state;
        let is_needed = |number| {
            steps
                .iter()
                .zip(progress)
                .any(|(step, progress)| step.after.contains(&number) && progress.stage != Stage::Skipped)
        };
        let mut last = self.steps();
        last.retain(|view| view.step.worker != Worker::Planner && !is_needed(view.number));
        let has_titles = last.len() > 1;
        let part = |view: &StepView| {
            let output = view.turn.filter(|_| view.status == StepStatus::Completed)?.output();
            Some(if has_titles { format!("## {}\n\n{output}", view.step.title) } else { output })
        };
        last.iter().filter_map(part).reduce(|all, part| all + "\n\n" + &part)
    }
}

impl Reader<'_> {
    pub async fn dispatch(&self, id: &DispatchId) -> Result<Option<DispatchView>> {
        let (mut state, mut row) = (Dispatch::default(), None);
        let stream = Sources::Streams(DispatchRow::STREAMS, vec![id.to_string()]);
        for entry in self.projections.store.read_sources(stream, self.position).await? {
            let fact = Fact::new(&entry)?;
            row = DispatchRow::reduce(row, &fact);
            if let Event::Dispatch(event) = fact.event {
                state.apply(event);
            }
        }
        let Some(row) = row else { return Ok(None) };
        let latest = state.progress.iter().filter_map(|progress| Some(&progress.attempts.last()?.run));
        let turns = self.turns_of(latest.collect()).await?;
        let spent = self.spent_by_dispatch(vec![id]).await?.remove(id).unwrap_or_default();
        let wait = self.dispatch_waits(std::slice::from_ref(&row)).await?.remove(id);
        Ok(Some(DispatchView { row, state, spent, wait, turns }))
    }
}
