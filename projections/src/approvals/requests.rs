//! Requests for permission, pending and settled.

use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::HashMap;
use studio_domain::approvals::approval::{ApprovalPrompt, Decision, Verdict};
use studio_domain::approvals::grant::GrantCoverage;
use studio_domain::chat::run::{Run, RunEvent};
use studio_domain::{Actor, Aggregate, ApprovalId, Event, Millis, Position, RunId, SessionKey, UserId};
use utoipa::ToSchema;

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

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
    pub question: ApprovalPrompt,
    /// Pending until the backend has the answer.
    pub status: ApprovalStatus,
    pub answer: Option<ApprovalAnswer>,
    /// Why the answer has not reached the backend.
    pub delivery_error: Option<String>,
    pub requested_at: Millis,
    pub expires_at: Option<Millis>,
    pub settled_at: Option<Millis>,
    /// Whose turn it is.
    pub requester: UserId,
    /// The name that the person who decided has now. It is filled in when the row is read.
    #[serde(skip)]
    pub decider_name: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ApprovalAnswer {
    pub decision: Decision,
    pub by: Actor,
    pub at: Millis,
    pub position: Position,
    pub correlation_id: String,
}

impl ApprovalRow {
    /// How long the agent waited for a person. `None` while it still waits, or if nobody had to be asked.
    fn wait_ms(&self) -> Option<i64> {
        let until = match &self.answer {
            Some(answer) => (!answer.decision.is_automatic()).then_some(answer.at),
            None => self.settled_at,
        };
        Some(until?.0 - self.requested_at.0)
    }

    pub(crate) fn decider(&self) -> Option<UserId> {
        self.answer.as_ref()?.by.user_id()
    }

    pub(crate) fn name_decider(&mut self, names: &HashMap<UserId, String>) {
        self.decider_name = self.decider().and_then(|user| names.get(&user).cloned());
    }

    /// What a grant that was given for this request covers.
    pub fn coverage(&self) -> GrantCoverage<'_> {
        GrantCoverage {
            shown: &self.question,
            pattern: self.answer.as_ref().and_then(|answer| answer.decision.pattern.as_deref()),
        }
    }

    /// Whether the request is shown to the user. It is hidden while an automatic answer is being delivered, and if
    /// there was nothing to decide.
    pub fn is_shown(&self) -> bool {
        match self.answer.as_ref().map(|answer| &answer.decision) {
            Some(decision) if decision.is_automatic() && self.delivery_error.is_none() => {
                self.status != ApprovalStatus::Pending && !decision.unopposed
            }
            _ => true,
        }
    }
}

/// The requests of a turn that were denied or went unanswered, and were not approved on a later try.
pub fn unapproved_requests(approvals: &[ApprovalRow]) -> impl Iterator<Item = &ApprovalRow> {
    approvals.iter().filter(|row| {
        let approves_same_action = |later: &ApprovalRow| {
            later.position > row.position
                && later.status == ApprovalStatus::Approved
                && later.question.action == row.question.action
        };
        !matches!(row.status, ApprovalStatus::Pending | ApprovalStatus::Approved)
            && !approvals.iter().any(approves_same_action)
    })
}

impl Projection for ApprovalRow {
    const NAME: &str = "approvals";
    const VERSION: i64 = 6;
    const STREAMS: &[&str] = &[Run::TYPE];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("session_key", |row| Some(row.session_key.as_str())),
        Column::Text("run_id", |row| Some(row.run_id.as_str())),
        Column::Text("status", |row| Some(row.status.as_str())),
        Column::Int("shown", |row| row.is_shown().into()),
        Column::Int("requested_at", |row| row.requested_at.0),
        Column::MaybeInt("wait_ms", ApprovalRow::wait_ms),
        Column::Int("needs_approver", |row| (!row.question.approver.is_anyone()).into()),
        Column::Text("user_id", |row| Some(row.requester.as_str())),
    ];
    /// Such a request may have nobody in its chat who can approve it.
    const ALSO_SHOWN_TO_ADMINS: Option<&str> = Some("needs_approver = 1");
    const INDEXES: &[&str] =
        &["session_key, position", "status, position", "run_id", "position", "requested_at, wait_ms"];

    fn position(&self) -> Position {
        self.position
    }

    fn key(decoded: &DecodedEvent) -> Option<String> {
        let Event::Run(event) = &decoded.event else { return None };
        event.approval_id().map(ToString::to_string)
    }

    fn reduce(row: Option<Self>, decoded: &DecodedEvent) -> Option<Self> {
        let DecodedEvent { event: Event::Run(event), entry } = decoded else { return row };
        let settled = |row, status| Self { status, settled_at: Some(entry.occurred_at()), delivery_error: None, ..row };
        Some(match event.clone() {
            RunEvent::ApprovalRequested { approval_id, question, expires_at, .. } => Self {
                id: approval_id,
                session_key: decoded.session()?,
                run_id: RunId::new(&entry.stream_id),
                position: entry.position,
                question,
                status: ApprovalStatus::Pending,
                answer: None,
                delivery_error: None,
                requested_at: entry.occurred_at(),
                expires_at,
                settled_at: None,
                requester: entry.user(),
                decider_name: None,
            },
            RunEvent::ApprovalDecided { decision, .. } => {
                let by = entry.metadata.actor.clone();
                let correlation_id = entry.metadata.correlation_id.clone();
                let answer =
                    ApprovalAnswer { decision, by, at: entry.occurred_at(), position: entry.position, correlation_id };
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
        self.select(Select::new(Page::ALL).where_in("run_id", Some(vec![run.to_string()]))).await
    }

    /// Newest first.
    pub async fn approvals(
        &self,
        status: Option<ApprovalStatus>,
        session: Option<&SessionKey>,
        page: Page,
    ) -> Result<Vec<ApprovalRow>> {
        let select = Select::new(page).where_in("session_key", session.map(|key| vec![key.to_string()]));
        let mut rows: Vec<ApprovalRow> =
            self.select(select.equal("shown", json!(1)).equal("status", json!(status))).await?;
        let names = self.names_of(rows.iter().filter_map(ApprovalRow::decider).collect::<Vec<_>>()).await?;
        rows.iter_mut().for_each(|row| row.name_decider(&names));
        Ok(rows)
    }
}
