//! Each run's state, which is also the queue that the scheduler works from.

use serde::{Deserialize, Serialize};
use serde_json::json;
use std::time::Duration;
use studio_domain::chat::room::RoomTurn;
use studio_domain::chat::run::{
    ClaimNumber, Failure, FailureCause, ParkCause, PromptRecipe, Run, RunCost, RunEvent, RunOutcome,
};
use studio_domain::gate::record::{CallPurpose, Record, RecordEvent, RequestChange};
use studio_domain::spending::budget::{BudgetHold, BudgetUsage};
use studio_domain::{
    AgentId, Aggregate, DispatchId, Event, Millis, NodeId, Position, RunId, SessionKey, Usage, UserId,
};
use studio_store::sql::Sql;
use utoipa::ToSchema;

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::teams::waiting::WaitReason;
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
    /// A replay has stopped at a call that its record lacks.
    Diverged,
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
            Self::Diverged => "diverged",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunRow {
    pub id: RunId,
    pub session_key: SessionKey,
    /// Whose turn it is. It runs with their rights, and counts towards their budget.
    pub user: UserId,
    /// The position of the run's request.
    pub position: Position,
    /// Orders the run in its backend's queue: the position of its request, or of the end of its last wait.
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
    #[serde(default)]
    pub writes_title: bool,
    /// When Hermes compacted the turn's conversation. Only a turn at the gate shows that.
    #[serde(default)]
    pub compacted_at: Vec<Millis>,
    /// Hermes has asked for a summary since the agent's last request.
    pub is_compacting: bool,
    /// The reply is complete, and Hermes has begun to review its memory and skills.
    pub has_review: bool,
    /// How many parts the agent's last request had.
    pub request_parts: Option<usize>,
    pub agent: Option<AgentId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub room: Option<RoomTurn>,
    /// In a room, the agents that did not get to answer after it, because the limit of turns was reached.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unanswered: Vec<AgentId>,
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
    /// The turn goes through the gate. Its `spend` then grows with each model call.
    #[serde(default)]
    pub is_gated: bool,
    pub parked: Option<ParkCause>,
    pub wait: Option<PersonWait>,
    /// When its last request or question lapsed without an answer.
    pub expired_at: Option<Millis>,
    /// When it last stopped working, if it is not working now. A time limit counts only the time that it works.
    pub paused_at: Option<Millis>,
    /// For how long it has not worked, before `paused_at`.
    #[serde(default)]
    pub paused_ms: u64,
    /// Whether it has any steering message, question or subagent. Most turns are read without looking for those.
    #[serde(default)]
    pub has_gate_rows: bool,
}

/// A turn's wait for a person.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PersonWait {
    pub is_question: bool,
    pub expires_at: Option<Millis>,
}

/// The cap keeps a backend's absurd figure from overflowing a sum in SQL.
pub(crate) fn capped_tokens(tokens: u64) -> i64 {
    tokens.min(1 << 40) as i64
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

    pub fn spent(&self) -> BudgetUsage {
        let tokens = self.spend.as_ref().map_or(0, |spend| spend.usage.total());
        BudgetUsage { tokens, usd: self.cost_usd(), uncosted_runs: self.is_uncosted.into() }
    }

    /// Why an open run is not working, if it is not.
    pub fn wait_reason(&self) -> Option<WaitReason> {
        match self {
            Self { ended_at: Some(_), .. } => None,
            Self { wait: Some(PersonWait { is_question: true, .. }), .. } => Some(WaitReason::Question),
            Self { wait: Some(_), .. } => Some(WaitReason::Approval),
            Self { hold: Some(_), .. } => Some(WaitReason::Budget),
            Self { parked: Some(ParkCause::GatewayLost), .. } => Some(WaitReason::Gateway),
            _ => self.claimed_by.is_none().then_some(WaitReason::Queue),
        }
    }

    /// Whether it has no owner, and waits for nothing but its place.
    pub fn is_ready(&self) -> bool {
        self.claimed_by.is_none() && self.hold.is_none() && self.wait.is_none()
    }

    /// When it will have worked for `limit`. `None` while it is not working.
    pub fn deadline(&self, limit: Duration) -> Option<Millis> {
        Some(self.started_at.filter(|_| self.paused_at.is_none())? + Duration::from_millis(self.paused_ms) + limit)
    }

    /// Hermes may drop messages even if its summary failed, so a compaction shows in the request that follows.
    fn note_request(&mut self, purpose: CallPurpose, request: &RequestChange, at: Millis) {
        if purpose == CallPurpose::Step {
            let before = self.request_parts.replace(request.kept + request.added.len());
            if self.is_compacting && before.is_none_or(|before| request.kept < before) {
                self.compacted_at.push(at);
            }
            self.is_compacting = false;
        }
        self.is_compacting |= purpose == CallPurpose::Compaction;
        self.has_review |= purpose == CallPurpose::Review;
    }

    /// The tables show a run's cost only once it has ended.
    fn final_spend(&self) -> Option<&RunCost> {
        self.ended_at.and(self.spend.as_ref())
    }

    /// The model, if Studio ran the turn and it used tokens that had no price. An imported turn has no `started_at`.
    fn unpriced_model(&self) -> Option<&str> {
        self.started_at.and(self.final_spend()?.unpriced_model())
    }

    fn tokens(&self, kind: fn(Usage) -> u64) -> Option<i64> {
        self.final_spend().map(|spend| capped_tokens(kind(spend.usage)))
    }

    /// Brings the fields that follow from the others up to date, for a run that has not ended.
    fn settle(&mut self, was_ready: bool, at: Millis) {
        self.status = match (self.wait, &self.claimed_by) {
            (Some(_), _) => RunStatus::WaitingForApproval,
            (None, Some(_)) => RunStatus::Running,
            (None, None) => RunStatus::Queued,
        };
        if self.is_ready() && !was_ready {
            self.queued = self.latest;
        }
        // Without the gate a request has the backend's own short deadline, and its wait counts as work.
        if self.is_gated && self.status != RunStatus::Running {
            self.paused_at.get_or_insert(at);
        } else if let Some(paused_at) = self.paused_at.take() {
            self.paused_ms += paused_at.until(at).as_millis() as u64;
        }
    }
}

impl Projection for RunRow {
    const NAME: &str = "runs";
    const VERSION: i64 = 13;
    const STREAMS: &[&str] = &[Run::TYPE, Record::TYPE];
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
        Column::Real("cost_usd", |row| row.final_spend()?.cost_usd()),
        Column::Int("gated", |row| row.is_gated.into()),
        Column::Int("uncosted", |row| row.is_uncosted.into()),
        Column::Text("backend", |row| Some(&row.backend)),
        Column::Text("unpriced_model", RunRow::unpriced_model),
        Column::Text("user_id", |row| Some(row.user.as_str())),
    ];
    const INDEXES: &[&str] = &["session_key, position", "ended, position", "dispatch", "ended_at", "user_id, ended_at"];

    fn position(&self) -> Position {
        self.position
    }

    fn key(decoded: &DecodedEvent) -> Option<String> {
        use RecordEvent::{ModelCallFinished, ModelCallStarted, SubagentStarted};
        matches!(
            decoded.event,
            Event::Run(_) | Event::Record(ModelCallStarted { .. } | ModelCallFinished { .. } | SubagentStarted { .. })
        )
        .then(|| decoded.entry.stream_id.clone())
    }

    fn reduce(row: Option<Self>, decoded: &DecodedEvent) -> Option<Self> {
        if let Event::Record(event) = &decoded.event {
            let mut row = row?;
            if let RecordEvent::ModelCallStarted { purpose, subagent: None, request, .. } = event {
                row.note_request(*purpose, request, decoded.entry.occurred_at());
            }
            let has_gate_rows = row.has_gate_rows || matches!(event, RecordEvent::SubagentStarted { .. });
            return Some(Self { spend: event.added_to(row.spend), has_gate_rows, ..row });
        }
        let Event::Run(event) = &decoded.event else { return row };
        let at = decoded.entry.occurred_at();
        if let RunEvent::Requested { prompt, backend, model } = event {
            return Some(Self {
                user: decoded.entry.user(),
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
                writes_title: prompt.writes_title,
                compacted_at: Vec::new(),
                is_compacting: false,
                has_review: false,
                request_parts: None,
                agent: prompt.agent.clone(),
                room: prompt.room.clone(),
                unanswered: Vec::new(),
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
                is_gated: false,
                parked: None,
                wait: None,
                expired_at: None,
                paused_at: None,
                paused_ms: 0,
                has_gate_rows: false,
            });
        }
        let mut row = Self { updated_at: at, latest: decoded.entry.position, ..row? };
        let was_ready = row.is_ready();
        match event {
            RunEvent::Started { node } | RunEvent::TakenOver { node } | RunEvent::Resumed { node } => {
                row.claimed_by = Some(node.clone());
                row.claim_number += 1;
                row.started_at.get_or_insert(at);
                row.parked = None;
            }
            RunEvent::Parked { cause } => {
                row.claimed_by = None;
                row.parked = Some(*cause);
            }
            RunEvent::Held { hold } => row.hold = Some(hold.clone()),
            RunEvent::Released {} => row.hold = None,
            RunEvent::Prepared { recipe, .. } => row.recipe = Some(recipe.clone()),
            RunEvent::Gated { .. } => row.is_gated = true,
            RunEvent::ChainStopped { unanswered } => row.unanswered.clone_from(unanswered),
            RunEvent::StopRequested {} => row.stop_requested = true,
            RunEvent::SteerSent { .. } => row.has_gate_rows = true,
            RunEvent::ApprovalRequested { answered: false, expires_at, .. } => {
                row.wait = Some(PersonWait { is_question: false, expires_at: *expires_at });
            }
            RunEvent::ApprovalDeliveryFailed { .. } => {
                row.wait.get_or_insert(PersonWait { is_question: false, expires_at: None });
            }
            RunEvent::QuestionAsked { expires_at, .. } => {
                row.wait = Some(PersonWait { is_question: true, expires_at: *expires_at });
                row.has_gate_rows = true;
            }
            RunEvent::ApprovalExpired { .. } | RunEvent::QuestionExpired { .. } => {
                row.wait = None;
                row.expired_at = Some(at);
            }
            RunEvent::ApprovalDelivered { .. }
            | RunEvent::ApprovalCancelled { .. }
            | RunEvent::QuestionAnswered { .. }
            | RunEvent::QuestionCancelled { .. } => row.wait = None,
            _ if let Some((outcome, spend)) = event.ending() => {
                row.ended_at = Some(at);
                row.spend = spend.cloned();
                row.hold = None;
                row.is_uncosted = outcome.is_uncosted(spend, row.recipe.is_some());
                (row.status, row.failure) = match outcome {
                    RunOutcome::Completed => (RunStatus::Completed, None),
                    RunOutcome::Cancelled => (RunStatus::Cancelled, None),
                    RunOutcome::Failed(failure) if failure.cause == FailureCause::Diverged => {
                        (RunStatus::Diverged, Some(failure))
                    }
                    RunOutcome::Failed(failure) => (RunStatus::Failed, Some(failure)),
                    RunOutcome::Interrupted(failure) => (RunStatus::Interrupted, Some(failure)),
                };
            }
            _ => {}
        }
        if row.ended_at.is_none() {
            row.settle(was_ready, at);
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

    pub async fn runs_by_id(&self, ids: impl Iterator<Item = &RunId>) -> Result<Vec<RunRow>> {
        self.select(Select::new(Page::ALL).where_in("id", Some(ids.map(RunId::to_string).collect()))).await
    }

    /// The session's own runs, newest first.
    pub async fn runs(&self, session: &SessionKey, page: Page) -> Result<Vec<RunRow>> {
        self.select(Select::new(page).where_in("session_key", Some(vec![session.to_string()]))).await
    }
}
