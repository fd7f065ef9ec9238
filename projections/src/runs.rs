//! Each run's state, which is also the queue that the scheduler works from.

use crate::select::Select;
use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::run::{Failure, Outcome, RunEvent, Spend, Tenure};
use studio_domain::{Event, Millis, NodeId, Position, RunId, SessionKey};
use utoipa::ToSchema;

use crate::projection::Column;
use crate::{Fact, Page, Projection, Reader, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Queued,
    Running,
    WaitingForApproval,
    Completed,
    Failed,
    Cancelled,
    Interrupted,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunRow {
    pub id: RunId,
    pub session_key: SessionKey,
    /// Of the request.
    pub position: Position,
    pub correlation_id: String,
    pub status: RunStatus,
    pub backend: String,
    /// The model that was asked for.
    pub model: Option<String>,
    pub owner: Option<NodeId>,
    pub tenure: Tenure,
    /// The moment whose history was sent with it, once it has been.
    pub history_until: Option<Position>,
    pub stop_requested: bool,
    pub requested_at: Millis,
    pub started_at: Option<Millis>,
    pub updated_at: Millis,
    pub ended_at: Option<Millis>,
    pub failure: Option<Failure>,
    pub spend: Option<Spend>,
}

impl Projection for RunRow {
    const NAME: &str = "runs";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &["run"];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("session_key", |row| Some(row.session_key.as_str())),
        Column::Int("ended", |row| row.ended_at.is_some().into()),
    ];
    const INDEXES: &[&str] = &["session_key, position", "ended, position"];

    fn position(&self) -> Position {
        self.position
    }

    fn key(fact: &Fact) -> Option<String> {
        Some(fact.entry.stream_id.clone())
    }

    fn reduce(row: Option<Self>, fact: &Fact) -> Option<Self> {
        let (Event::Run(event), at) = (&fact.event, fact.entry.recorded_at) else { return row };
        if let RunEvent::Requested { backend, model, .. } = event {
            return Some(Self {
                id: RunId::new(&fact.entry.stream_id),
                session_key: fact.session()?,
                position: fact.entry.position,
                correlation_id: fact.entry.metadata.correlation_id.clone(),
                status: RunStatus::Queued,
                backend: backend.clone(),
                model: model.clone(),
                owner: None,
                tenure: 0,
                history_until: None,
                stop_requested: false,
                requested_at: at,
                started_at: None,
                updated_at: at,
                ended_at: None,
                failure: None,
                spend: None,
            });
        }
        let mut row = Self { updated_at: at, ..row? };
        match event {
            RunEvent::Started { node } => {
                (row.owner, row.tenure) = (Some(node.clone()), 1);
                (row.status, row.started_at) = (RunStatus::Running, Some(at));
            }
            RunEvent::TakenOver { node } => (row.owner, row.tenure) = (Some(node.clone()), row.tenure + 1),
            RunEvent::Prepared { history_until, .. } => row.history_until = Some(*history_until),
            RunEvent::StopRequested {} => row.stop_requested = true,
            RunEvent::ApprovalRequested { granted: false, .. } | RunEvent::ApprovalDeliveryFailed { .. } => {
                row.status = RunStatus::WaitingForApproval;
            }
            RunEvent::ApprovalDelivered { .. } | RunEvent::ApprovalExpired { .. } => row.status = RunStatus::Running,
            _ if let Some((outcome, spend)) = event.ending() => {
                (row.ended_at, row.spend) = (Some(at), spend.cloned());
                (row.status, row.failure) = match outcome {
                    Outcome::Completed => (RunStatus::Completed, None),
                    Outcome::Cancelled => (RunStatus::Cancelled, None),
                    Outcome::Failed(failure) => (RunStatus::Failed, Some(failure)),
                    Outcome::Interrupted(failure) => (RunStatus::Interrupted, Some(failure)),
                };
            }
            _ => {}
        }
        Some(row)
    }
}

impl Reader<'_> {
    /// The runs that have not ended, oldest first.
    pub async fn open_runs(&self, session: Option<&SessionKey>) -> Result<Vec<RunRow>> {
        let select = Select::new(Page::ALL).within("session_key", session.map(|key| vec![key.to_string()]));
        let mut runs = self.select(select.equal("ended", json!(0))).await?;
        runs.reverse();
        Ok(runs)
    }

    /// The session's own runs, newest first.
    pub async fn runs(&self, session: &SessionKey, page: Page) -> Result<Vec<RunRow>> {
        self.select(Select::new(page).within("session_key", Some(vec![session.to_string()]))).await
    }
}
