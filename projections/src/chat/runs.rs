//! Each run's state, which is also the queue that the scheduler works from.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::chat::run::{ClaimNumber, Failure, PromptRecipe, Run, RunCost, RunEvent, RunOutcome};
use studio_domain::spending::budget::BudgetHold;
use studio_domain::{AgentId, Aggregate, DispatchId, Event, Millis, NodeId, Position, RunId, SessionKey, Usage};
use studio_store::sql::Sql;
use utoipa::ToSchema;

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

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

impl RunStatus {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::WaitingForApproval => "waiting_for_approval",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::Interrupted => "interrupted",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunRow {
    pub id: RunId,
    pub session_key: SessionKey,
    /// The position of the run's request.
    pub position: Position,
    /// Orders the run in its backend's queue: the position of its request, or of its release from a hold.
    pub queued: Position,
    /// The position of the run's latest event.
    pub latest: Position,
    pub hold: Option<BudgetHold>,
    /// The dispatch that the run is a step of, if any.
    pub dispatch: Option<DispatchId>,
    pub correlation_id: String,
    pub status: RunStatus,
    pub backend: String,
    /// The model that was asked for.
    pub model: Option<String>,
    #[serde(rename = "owner")]
    pub claimed_by: Option<NodeId>,
    #[serde(rename = "tenure")]
    pub claim_number: ClaimNumber,
    /// For a summary run, the last turn that it covers.
    pub summary_through: Option<Position>,
    pub agent: Option<AgentId>,
    pub redoes: Option<RunId>,
    /// Set once the prompt has been sent.
    #[serde(rename = "packing")]
    pub recipe: Option<PromptRecipe>,
    pub stop_requested: bool,
    pub requested_at: Millis,
    pub started_at: Option<Millis>,
    pub updated_at: Millis,
    pub ended_at: Option<Millis>,
    pub failure: Option<Failure>,
    pub spend: Option<RunCost>,
    /// The run has ended, and its cost is not known.
    #[serde(default)]
    pub is_uncosted: bool,
}

impl RunRow {
    pub fn answering_model(&self) -> Option<&str> {
        self.spend.as_ref().and_then(|spend| spend.model.as_deref()).or(self.model.as_deref())
    }

    /// Whether the run was stopped while still queued, so that no backend ever had it.
    pub fn is_withdrawn(&self) -> bool {
        self.status == RunStatus::Cancelled && self.started_at.is_none()
    }

    pub fn cost_usd(&self) -> Option<f64> {
        self.spend.as_ref()?.cost_usd()
    }

    /// The model, if Studio ran the turn and it used tokens that had no price. An imported turn has no `started_at`.
    fn unpriced_model(&self) -> Option<&str> {
        let spend = self.spend.as_ref().filter(|spend| spend.cost_usd().is_none() && spend.usage.total() > 0)?;
        self.started_at.and(spend.expected_model.as_deref())
    }

    /// The cap keeps a backend's absurd figure from overflowing a sum in SQL.
    fn tokens(&self, kind: fn(Usage) -> u64) -> Option<i64> {
        self.spend.as_ref().map(|spend| kind(spend.usage).min(1 << 40) as i64)
    }
}

impl Projection for RunRow {
    const NAME: &str = "runs";
    const VERSION: i64 = 6;
    const STREAMS: &[&str] = &[Run::TYPE];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("session_key", |row| Some(row.session_key.as_str())),
        Column::Int("ended", |row| row.ended_at.is_some().into()),
        Column::Text("status", |row| Some(row.status.as_str())),
        Column::Text("model", RunRow::answering_model),
        Column::Text("dispatch", |row| row.dispatch.as_ref().map(DispatchId::as_str)),
        Column::MaybeInt("ended_at", |row| Some(row.ended_at?.0)),
        Column::Int("requested_at", |row| row.requested_at.0),
        Column::MaybeInt("duration_ms", |row| Some(row.ended_at?.0 - row.started_at?.0)),
        Column::MaybeInt("input_tokens", |row| row.tokens(|usage| usage.input_tokens)),
        Column::MaybeInt("output_tokens", |row| row.tokens(|usage| usage.output_tokens)),
        Column::MaybeInt("cache_read_tokens", |row| row.tokens(|usage| usage.cache_read_tokens)),
        Column::MaybeInt("cache_write_tokens", |row| row.tokens(|usage| usage.cache_write_tokens)),
        Column::Real("cost_usd", RunRow::cost_usd),
        Column::Int("uncosted", |row| row.is_uncosted.into()),
        Column::Text("backend", |row| Some(&row.backend)),
        Column::Text("unpriced_model", RunRow::unpriced_model),
    ];
    const INDEXES: &[&str] = &["session_key, position", "ended, position", "dispatch", "ended_at"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, decoded: &DecodedEvent) -> Option<Self> {
        let Event::Run(event) = &decoded.event else { return row };
        let at = decoded.entry.occurred_at();
        if let RunEvent::Requested { prompt, backend, model } = event {
            return Some(Self {
                id: RunId::new(&decoded.entry.stream_id),
                session_key: decoded.session()?,
                position: decoded.entry.position,
                queued: decoded.entry.position,
                latest: decoded.entry.position,
                hold: None,
                dispatch: prompt
                    .step_context
                    .as_ref()
                    .filter(|_| prompt.redoes.is_none())
                    .map(|step_context| step_context.dispatch.clone()),
                correlation_id: decoded.entry.metadata.correlation_id.clone(),
                status: RunStatus::Queued,
                backend: backend.clone(),
                model: model.clone(),
                claimed_by: None,
                claim_number: 0,
                summary_through: prompt.summary_through,
                agent: prompt.agent.clone(),
                redoes: prompt.redoes.clone(),
                recipe: None,
                stop_requested: false,
                requested_at: at,
                started_at: None,
                updated_at: at,
                ended_at: None,
                failure: None,
                spend: None,
                is_uncosted: false,
            });
        }
        let mut row = Self { updated_at: at, latest: decoded.entry.position, ..row? };
        match event {
            RunEvent::Started { node } => {
                row.claimed_by = Some(node.clone());
                row.claim_number = 1;
                row.status = RunStatus::Running;
                row.started_at = Some(at);
            }
            RunEvent::Held { hold } => row.hold = Some(hold.clone()),
            RunEvent::Released {} => {
                row.hold = None;
                row.queued = row.latest;
            }
            RunEvent::TakenOver { node } => {
                row.claimed_by = Some(node.clone());
                row.claim_number += 1;
            }
            RunEvent::Prepared { recipe, .. } => row.recipe = Some(recipe.clone()),
            RunEvent::StopRequested {} => row.stop_requested = true,
            RunEvent::ApprovalRequested { answered: false, .. } | RunEvent::ApprovalDeliveryFailed { .. } => {
                row.status = RunStatus::WaitingForApproval;
            }
            RunEvent::ApprovalDelivered { .. }
            | RunEvent::ApprovalExpired { .. }
            | RunEvent::ApprovalCancelled { .. } => row.status = RunStatus::Running,
            _ if let Some((outcome, spend)) = event.ending() => {
                row.ended_at = Some(at);
                row.spend = spend.cloned();
                row.hold = None;
                row.is_uncosted = outcome.is_uncosted(spend, row.recipe.is_some());
                (row.status, row.failure) = match outcome {
                    RunOutcome::Completed => (RunStatus::Completed, None),
                    RunOutcome::Cancelled => (RunStatus::Cancelled, None),
                    RunOutcome::Failed(failure) => (RunStatus::Failed, Some(failure)),
                    RunOutcome::Interrupted(failure) => (RunStatus::Interrupted, Some(failure)),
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
        let select = Select::new(Page::ALL).where_in("session_key", session.map(|key| vec![key.to_string()]));
        let mut runs = self.select(select.equal("ended", json!(0))).await?;
        runs.reverse();
        Ok(runs)
    }

    /// The number of open runs in this session, and in all sessions.
    pub async fn open_run_counts(&self, session: &SessionKey) -> Result<(i64, i64)> {
        let counts =
            Sql::new("SELECT count(CASE WHEN session_key = $1 THEN 1 END), count(*) FROM runs WHERE ended = 0");
        let rows = self.query::<RunRow>(&counts.bind(session.as_str())).await?;
        rows.first().map_or(Ok((0, 0)), |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The session's own runs, newest first.
    pub async fn runs(&self, session: &SessionKey, page: Page) -> Result<Vec<RunRow>> {
        self.select(Select::new(page).where_in("session_key", Some(vec![session.to_string()]))).await
    }
}
