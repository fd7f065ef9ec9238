//! Dispatches and missions. A row holds what lists show.

mod view;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::history::redaction;
use studio_domain::teams::dispatch::{
    Dispatch, DispatchEvent, DispatchEventType, DispatchPurpose, DispatchSpec, Step, WorkOutcome,
};
use studio_domain::{Aggregate, DispatchId, Event, Millis, Position};

pub use self::view::{DispatchView, StepStatus, StepView};
use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

/// The owner that all missions are listed under.
pub const MISSIONS_OWNER: &str = "conductor";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DispatchRow {
    pub id: DispatchId,
    #[serde(rename = "order")]
    pub spec: DispatchSpec,
    /// The title of each step.
    pub titles: Vec<String>,
    /// The number of steps that are not the orchestrator's.
    pub work_count: usize,
    pub in_review: bool,
    /// The steps that were skipped, or completed without something that they asked to do.
    pub incomplete: BTreeSet<usize>,
    pub stop_requested: bool,
    pub ending: Option<WorkOutcome>,
    /// The position of the dispatch's start.
    pub position: Position,
    /// The position and the time of its latest plan or ending.
    pub reported: (Position, Millis),
    pub correlation_id: String,
    pub started_at: Millis,
    pub ended_at: Option<Millis>,
}

impl DispatchRow {
    /// The id of its crew or its card, or [`MISSIONS_OWNER`].
    pub(crate) fn owner(&self) -> &str {
        match &self.spec.purpose {
            DispatchPurpose::Crew { crew, .. } => crew.as_str(),
            DispatchPurpose::Card { task } => task.as_str(),
            DispatchPurpose::Mission(_) => MISSIONS_OWNER,
        }
    }

    fn with_steps(mut self, steps: &[Step]) -> Self {
        self.titles.extend(steps.iter().map(|step| step.title.clone()));
        Self { work_count: steps.iter().filter(|step| !step.worker.is_orchestrator()).count(), ..self }
    }
}

impl Projection for DispatchRow {
    const NAME: &str = "dispatches";
    const VERSION: i64 = 7;
    const STREAMS: &[&str] = &[Dispatch::TYPE];
    const COLUMNS: &[Column<Self>] =
        &[Column::Text("owner", |row| Some(row.owner())), Column::Int("ended", |row| row.ending.is_some().into())];
    const INDEXES: &[&str] = &["owner, position", "ended, position", "position"];

    fn position(&self) -> Position {
        self.position
    }

    fn key(DecodedEvent { entry, .. }: &DecodedEvent) -> Option<String> {
        let kind = entry.event_type();
        (kind.0.starts_with("dispatch.")
            || matches!(kind, DispatchEventType::StepLeftIncomplete | DispatchEventType::StepSkipped))
        .then(|| entry.stream_id.clone())
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Dispatch(event) = event else { return row };
        Some(match event {
            DispatchEvent::Started { spec, steps } => Self {
                id: DispatchId::new(&entry.stream_id),
                spec: spec.clone(),
                titles: Vec::new(),
                work_count: 0,
                in_review: false,
                incomplete: BTreeSet::new(),
                stop_requested: false,
                ending: None,
                position: entry.position,
                reported: (entry.position, entry.occurred_at()),
                correlation_id: entry.metadata.correlation_id.clone(),
                started_at: entry.occurred_at(),
                ended_at: None,
            }
            .with_steps(steps),
            DispatchEvent::Planned { steps } => {
                let mut row = row?;
                row.titles.truncate(1);
                Self {
                    in_review: row.spec.mission().is_some_and(|mission| mission.review_plan),
                    reported: (entry.position, entry.occurred_at()),
                    ..row.with_steps(steps)
                }
            }
            DispatchEvent::PlanApproved {} => Self { in_review: false, ..row? },
            DispatchEvent::StopRequested {} => Self { stop_requested: true, ..row? },
            DispatchEvent::Retried { steps } => {
                let mut row = row?;
                row.incomplete.retain(|step| !steps.contains(step));
                Self { ending: None, ended_at: None, stop_requested: false, ..row }
            }
            DispatchEvent::StepLeftIncomplete { step } | DispatchEvent::StepSkipped { step } => {
                let mut row = row?;
                row.incomplete.insert(*step);
                row
            }
            DispatchEvent::GoalChanged { goal } => {
                let mut row = row?;
                row.spec.goal.clone_from(goal);
                row
            }
            DispatchEvent::Ended { ending } => {
                let at = entry.occurred_at();
                Self { ending: Some(*ending), ended_at: Some(at), reported: (entry.position, at), ..row? }
            }
            _ => row?,
        })
    }
}

impl Reader<'_> {
    /// All dispatches, or those of a crew, of a card or of [`MISSIONS_OWNER`], newest first. Erased ones are left out.
    pub async fn dispatches(&self, owner: Option<&str>, page: Page) -> Result<Vec<DispatchRow>> {
        let mut found = Vec::new();
        let mut next_page = page;
        loop {
            let rows: Vec<DispatchRow> = self
                .select(Select::new(next_page).where_in("owner", owner.map(|owner| vec![owner.to_owned()])))
                .await?;
            let is_last = (rows.len() as i64) < next_page.limit;
            next_page.before = rows.last().map(|row| row.position);
            found.extend(rows.into_iter().filter(|row| row.spec.goal != redaction::REDACTION_MARKER));
            next_page.limit = page.limit - found.len() as i64;
            if is_last || next_page.limit == 0 {
                return Ok(found);
            }
        }
    }

    pub async fn open_dispatches(&self, owner: Option<&str>) -> Result<Vec<DispatchRow>> {
        let select = Select::new(Page::ALL).where_in("owner", owner.map(|owner| vec![owner.to_owned()]));
        self.select(select.equal("ended", json!(0))).await
    }
}
