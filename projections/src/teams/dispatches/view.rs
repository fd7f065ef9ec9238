//! One dispatch with its steps, folded by the aggregate itself.

use std::collections::HashMap;

use serde::Serialize;
use studio_domain::access::visibility::Resource;
use studio_domain::chat::run::FailureCause;
use studio_domain::spending::budget::BudgetUsage;
use studio_domain::teams::dispatch::{Dispatch, Step, StepStage, WorkOutcome, Worker};
use studio_domain::{Aggregate, DispatchId, Event, RunId};
use studio_store::Sources;
use utoipa::ToSchema;

use super::DispatchRow;
use crate::chat::runs::RunStatus;
use crate::chat::turns::Turn;
use crate::teams::waiting::WaitReason;
use crate::{DecodedEvent, Projection, Reader, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Pending,
    /// A step that this one needs has failed or was stopped.
    Blocked,
    Queued,
    Running,
    WaitingForApproval,
    Completed,
    Failed,
    Cancelled,
    /// The step failed or was stopped, and the rest continued without it.
    Skipped,
}

pub struct StepView<'a> {
    pub number: usize,
    pub step: &'a Step,
    pub status: StepStatus,
    pub attempts: usize,
    pub error: Option<&'a str>,
    /// The turn of the step's latest attempt, unless the step is waiting for another attempt.
    pub turn: Option<&'a Turn>,
}

pub struct DispatchView {
    pub row: DispatchRow,
    pub state: Dispatch,
    /// The usage of all attempts.
    pub spent: BudgetUsage,
    pub wait: Option<WaitReason>,
    turns: HashMap<RunId, Turn>,
}

impl DispatchView {
    pub fn steps(&self) -> Vec<StepView<'_>> {
        let Dispatch { steps, progress, stop_requested, .. } = &self.state;
        let blocked = self.state.blocked();
        let view = |number: usize| {
            let progress = &progress[number];
            let has_run = progress.stage != StepStage::Waiting && (progress.error.is_none() || progress.timed_out);
            let attempt = progress.attempts.last().filter(|_| has_run || steps[number].worker == Worker::Planner);
            let turn = attempt.and_then(|attempt| self.turns.get(&attempt.run));
            let status = match (progress.stage, turn.map(|turn| turn.run.status)) {
                (StepStage::Waiting, _) if *stop_requested => StepStatus::Cancelled,
                (StepStage::Waiting, _) if blocked[number] => StepStatus::Blocked,
                (StepStage::Waiting, _) => StepStatus::Pending,
                (StepStage::Underway, Some(RunStatus::Queued)) => StepStatus::Queued,
                (StepStage::Underway, Some(RunStatus::WaitingForApproval)) => StepStatus::WaitingForApproval,
                (StepStage::Underway, _) => StepStatus::Running,
                (StepStage::Skipped, _) => StepStatus::Skipped,
                (StepStage::Over(WorkOutcome::Completed), _) => StepStatus::Completed,
                (StepStage::Over(WorkOutcome::Failed), _) => StepStatus::Failed,
                (StepStage::Over(WorkOutcome::Cancelled), _) => StepStatus::Cancelled,
            };
            let failure =
                || Some(turn.filter(|_| status == StepStatus::Failed)?.run.failure.as_ref()?.message.as_str());
            let error = progress.error.as_deref().or_else(failure);
            StepView { number, step: &steps[number], status, attempts: progress.attempts.len(), error, turn }
        };
        (0..steps.len()).map(view).collect()
    }

    /// Why the first step that failed did so.
    pub fn error(&self) -> Option<String> {
        self.steps()
            .iter()
            .filter(|view| view.status == StepStatus::Failed)
            .find_map(|view| view.error)
            .map(str::to_owned)
    }

    /// The kind of [`Self::error`], if that is a turn's.
    pub fn cause(&self) -> Option<FailureCause> {
        let failed = self.steps().into_iter().find(|view| view.status == StepStatus::Failed && view.error.is_some())?;
        Some(failed.turn?.run.failure.as_ref()?.cause)
    }

    /// The output of the completed steps that no other step depends on.
    pub fn result(&self) -> Option<String> {
        self.result_without(|_| false)
    }

    /// The same, leaving out the steps whose output is `unwanted`.
    pub fn result_without(&self, unwanted: impl Fn(&str) -> bool) -> Option<String> {
        let Dispatch { steps, progress, .. } = &self.state;
        let is_needed = |number| {
            steps
                .iter()
                .zip(progress)
                .any(|(step, progress)| step.after.contains(&number) && progress.stage != StepStage::Skipped)
        };
        let mut last = self.steps();
        last.retain(|view| view.step.worker != Worker::Planner && !is_needed(view.number));
        let has_titles = last.len() > 1;
        let part = |view: &StepView| {
            let output = view.turn.filter(|_| view.status == StepStatus::Completed)?.output();
            if unwanted(&output) {
                return None;
            }
            Some(if has_titles { format!("## {}\n\n{output}", view.step.title) } else { output })
        };
        last.iter().filter_map(part).reduce(|all, part| all + "\n\n" + &part)
    }
}

impl Reader<'_> {
    pub async fn dispatch(&self, id: &DispatchId) -> Result<Option<DispatchView>> {
        if self.access_to(&Resource::new(Dispatch::TYPE, id.as_str())).await?.is_none() {
            return Ok(None);
        }
        let mut state = Dispatch::default();
        let mut row = None;
        let stream = Sources::Streams(DispatchRow::STREAMS, vec![id.to_string()]);
        for entry in self.projections.store.read_sources(stream, self.position).await? {
            let decoded = DecodedEvent::new(&entry)?;
            row = DispatchRow::reduce(row, &decoded);
            if let Event::Dispatch(event) = decoded.event {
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
