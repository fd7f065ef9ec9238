//! Requests for permission, pending and settled.

use crate::select::Select;
use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::grant::Coverage;
use studio_domain::run::{Decision, Question, RunEvent, Verdict};
use studio_domain::{Actor, ApprovalId, Event, Millis, Position, RunId, SessionKey};
use utoipa::ToSchema;

use crate::projection::Column;
use crate::{Fact, Page, Projection, Reader, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalStatus {
    Pending,
    Approved,
    Denied,
    Expired,
    /// Its turn was stopped or lost while it waited.
    Cancelled,
}

impl ApprovalStatus {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Approved => "approved",
            Self::Denied => "denied",
            Self::Expired => "expired",
            Self::Cancelled => "cancelled",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ApprovalRow {
    pub id: ApprovalId,
    pub session_key: SessionKey,
    pub run_id: RunId,
    pub position: Position,
    pub question: Question,
    /// Pending until the backend has the answer.
    pub status: ApprovalStatus,
    pub answer: Option<Answer>,
    /// Why the answer has not reached the backend.
    pub delivery_error: Option<String>,
    pub requested_at: Millis,
    pub expires_at: Option<Millis>,
    pub settled_at: Option<Millis>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub decision: Decision,
    pub by: Actor,
    pub at: Millis,
    pub position: Position,
    pub correlation_id: String,
}

impl ApprovalRow {
    /// How long the agent waited for a person. None while it waits, or if nobody had to be asked.
    fn wait_ms(&self) -> Option<i64> {
        let until = match &self.answer {
            Some(answer) => Some(answer.at).filter(|_| !answer.decision.is_standing()),
            None => self.settled_at,
        };
        Some(until?.0 - self.requested_at.0)
    }

    /// What a grant that it left covers.
    pub fn coverage(&self) -> Coverage<'_> {
        Coverage {
            shown: &self.question,
            pattern: self.answer.as_ref().and_then(|answer| answer.decision.pattern.as_deref()),
        }
    }

    /// Nobody needs to see a request while a standing answer is on its way, or one that nothing was against.
    pub fn is_shown(&self) -> bool {
        match self.answer.as_ref().map(|answer| &answer.decision) {
            Some(decision) if decision.is_standing() && self.delivery_error.is_none() => {
                self.status != ApprovalStatus::Pending && !decision.unopposed
            }
            _ => true,
        }
    }
}

/// Those of a turn's requests that were denied or went unanswered, and were not approved on a later try.
pub fn refused(approvals: &[ApprovalRow]) -> impl Iterator<Item = &ApprovalRow> {
    approvals.iter().filter(|row| {
        let makes_up = |later: &ApprovalRow| {
            later.position > row.position
                && later.status == ApprovalStatus::Approved
                && later.question.action == row.question.action
        };
        !matches!(row.status, ApprovalStatus::Pending | ApprovalStatus::Approved) && !approvals.iter().any(makes_up)
    })
}

impl Projection for ApprovalRow {
    const NAME: &str = "approvals";
    const VERSION: i64 = 4;
    const STREAMS: &[&str] = &["run"];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("session_key", |row| Some(row.session_key.as_str())),
        Column::Text("run_id", |row| Some(row.run_id.as_str())),
        Column::Text("status", |row| Some(row.status.as_str())),
        Column::Int("shown", |row| row.is_shown().into()),
        Column::Int("requested_at", |row| row.requested_at.0),
        Column::MaybeInt("wait_ms", ApprovalRow::wait_ms),
    ];
    const INDEXES: &[&str] =
        &["session_key, position", "status, position", "run_id", "position", "requested_at, wait_ms"];

    fn position(&self) -> Position {
        self.position
    }

    fn key(fact: &Fact) -> Option<String> {
        let Event::Run(event) = &fact.event else { return None };
        event.approval_id().map(ToString::to_string)
    }

    fn reduce(row: Option<Self>, fact: &Fact) -> Option<Self> {
        let Fact { event: Event::Run(event), entry } = fact else { return row };
        let settled = |row, status| Self { status, settled_at: Some(entry.occurred_at()), delivery_error: None, ..row };
        Some(match event.clone() {
            RunEvent::ApprovalRequested { approval_id, question, expires_at, .. } => Self {
                id: approval_id,
                session_key: fact.session()?,
                run_id: RunId::new(&entry.stream_id),
                position: entry.position,
                question,
                status: ApprovalStatus::Pending,
                answer: None,
                delivery_error: None,
                requested_at: entry.occurred_at(),
                expires_at,
                settled_at: None,
            },
            RunEvent::ApprovalDecided { decision, .. } => {
                let (by, correlation_id) = (entry.metadata.actor.clone(), entry.metadata.correlation_id.clone());
                let answer = Answer { decision, by, at: entry.occurred_at(), position: entry.position, correlation_id };
                Self { answer: Some(answer), delivery_error: None, ..row? }
            }
            RunEvent::ApprovalDeliveryFailed { error, .. } => Self { delivery_error: Some(error), ..row? },
            RunEvent::ApprovalRetried { .. } => Self { delivery_error: None, ..row? },
            RunEvent::ApprovalDelivered { verdict: Verdict::Approve, .. } => settled(row?, ApprovalStatus::Approved),
            RunEvent::ApprovalDelivered { verdict: Verdict::Deny, .. } => settled(row?, ApprovalStatus::Denied),
            RunEvent::ApprovalExpired { .. } => Self { answer: None, ..settled(row?, ApprovalStatus::Expired) },
            RunEvent::ApprovalCancelled { .. } => Self { answer: None, ..settled(row?, ApprovalStatus::Cancelled) },
            _ => row?,
        })
    }
}

impl Reader<'_> {
    pub async fn approvals_in(&self, run: &RunId) -> Result<Vec<ApprovalRow>> {
        self.select(Select::new(Page::ALL).within("run_id", Some(vec![run.to_string()]))).await
    }

    /// Newest first.
    pub async fn approvals(
        &self,
        status: Option<ApprovalStatus>,
        session: Option<&SessionKey>,
        page: Page,
    ) -> Result<Vec<ApprovalRow>> {
        let select = Select::new(page).within("session_key", session.map(|key| vec![key.to_string()]));
        self.select(select.equal("shown", json!(1)).equal("status", json!(status))).await
    }
}
