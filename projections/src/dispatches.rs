//! Dispatches and missions. A row holds what lists show; the steps are folded by the engine's own rules.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::budget::Spent;
use studio_domain::dispatch::{Dispatch, DispatchEvent, Ending, Order, Purpose, Stage, Step, Worker};
use studio_domain::{Aggregate, DispatchId, Event, Millis, Position, RunId, redaction};
use studio_store::Sources;
use utoipa::ToSchema;

use crate::projection::Column;
use crate::runs::RunStatus;
use crate::select::Select;
use crate::turns::Turn;
use crate::{Fact, Page, Projection, Reader, Result};

/// What all missions are listed under.
pub const CONDUCTOR: &str = "conductor";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DispatchRow {
    pub id: DispatchId,
    pub order: Order,
    /// Of each step.
    pub titles: Vec<String>,
    /// The steps that are not the orchestrator's.
    pub work_count: usize,
    pub in_review: bool,
    pub stop_requested: bool,
    pub ending: Option<Ending>,
    /// Of its start.
    pub position: Position,
    pub correlation_id: String,
    pub started_at: Millis,
    pub ended_at: Option<Millis>,
}

impl DispatchRow {
    fn owner(&self) -> &str {
        match &self.order.purpose {
            Purpose::Crew { crew, .. } => crew.as_str(),
            Purpose::Card { task } => task.as_str(),
            Purpose::Mission(_) => CONDUCTOR,
        }
    }

    fn with(mut self, steps: &[Step]) -> Self {
        self.titles.extend(steps.iter().map(|step| step.title.clone()));
        Self { work_count: steps.iter().filter(|step| !step.worker.is_orchestrator()).count(), ..self }
    }
}

impl Projection for DispatchRow {
    const NAME: &str = "dispatches";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &["dispatch"];
    const COLUMNS: &[Column<Self>] =
        &[Column::Text("owner", |row| Some(row.owner())), Column::Int("ended", |row| row.ending.is_some().into())];
    const INDEXES: &[&str] = &["owner, position", "ended, position", "position"];

    fn position(&self) -> Position {
        self.position
    }

    fn key(Fact { entry, .. }: &Fact) -> Option<String> {
        entry.event_type.starts_with("dispatch.").then(|| entry.stream_id.clone())
    }

    fn reduce(row: Option<Self>, Fact { entry, event }: &Fact) -> Option<Self> {
        let Event::Dispatch(event) = event else { return row };
        Some(match event {
            DispatchEvent::Started { order, steps } => Self {
                id: DispatchId::new(&entry.stream_id),
                order: order.clone(),
                titles: Vec::new(),
                work_count: 0,
                in_review: false,
                stop_requested: false,
                ending: None,
                position: entry.position,
                correlation_id: entry.metadata.correlation_id.clone(),
                started_at: entry.occurred_at(),
                ended_at: None,
            }
            .with(steps),
            DispatchEvent::Planned { steps } => {
                let mut row = row?;
                row.titles.truncate(1);
                Self { in_review: row.order.mission().is_some_and(|mission| mission.review_plan), ..row.with(steps) }
            }
            DispatchEvent::PlanApproved {} => Self { in_review: false, ..row? },
            DispatchEvent::StopRequested {} => Self { stop_requested: true, ..row? },
            DispatchEvent::Retried { .. } => Self { ending: None, ended_at: None, stop_requested: false, ..row? },
            DispatchEvent::Ended { ending } => {
                Self { ending: Some(*ending), ended_at: Some(entry.occurred_at()), ..row? }
            }
            _ => row?,
        })
    }
}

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
        let is_needed = |number| self.state.steps.iter().any(|step| step.after.contains(&number));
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
    /// Newest first: all, or those of a crew, of a card or of [`CONDUCTOR`]. Erased ones are left out.
    pub async fn dispatches(&self, owner: Option<&str>, page: Page) -> Result<Vec<DispatchRow>> {
        let mut found = Vec::new();
        let mut select = page;
        loop {
            let rows: Vec<DispatchRow> =
                self.select(Select::new(select).within("owner", owner.map(|owner| vec![owner.to_owned()]))).await?;
            let is_last = (rows.len() as i64) < select.limit;
            select.before = rows.last().map(|row| row.position);
            found.extend(rows.into_iter().filter(|row| row.order.goal != redaction::MARK));
            select.limit = page.limit - found.len() as i64;
            if is_last || select.limit == 0 {
                return Ok(found);
            }
        }
    }

    pub async fn open_dispatches(&self, owner: Option<&str>) -> Result<Vec<DispatchRow>> {
        let select = Select::new(Page::ALL).within("owner", owner.map(|owner| vec![owner.to_owned()]));
        self.select(select.equal("ended", json!(0))).await
    }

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
        Ok(Some(DispatchView { row, state, spent, turns }))
    }
}
