//! Standing permissions.

use crate::select::Select;
use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::grant::{Coverage, GrantEvent};
use studio_domain::run::Scope;
use studio_domain::{ApprovalId, Event, GrantId, Millis, Position, SessionKey};

use crate::approvals::ApprovalRow;
use crate::projection::Column;
use crate::{Fact, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GrantRow {
    pub id: GrantId,
    /// `None` if it covered whole kinds of danger, its `patterns`.
    pub backend: Option<String>,
    pub patterns: Vec<String>,
    /// `None` for every session.
    pub session_key: Option<SessionKey>,
    pub approval_id: ApprovalId,
    pub position: Position,
    pub given_at: Millis,
    pub revoked: bool,
}

impl Projection for GrantRow {
    const NAME: &str = "grants";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &["grant"];
    const COLUMNS: &[Column<Self>] = &[Column::Int("revoked", |row| row.revoked.into())];
    const INDEXES: &[&str] = &["revoked, position"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, Fact { entry, event }: &Fact) -> Option<Self> {
        match event.clone() {
            Event::Grant(GrantEvent::Given { backend, patterns, session_key, approval_id }) => Some(Self {
                id: GrantId::new(&entry.stream_id),
                backend,
                patterns,
                session_key,
                approval_id,
                position: entry.position,
                given_at: entry.occurred_at(),
                revoked: false,
            }),
            Event::Grant(GrantEvent::Revoked {}) => Some(Self { revoked: true, ..row? }),
            _ => row,
        }
    }
}

/// A grant, with the approval that holds the text of what it covers.
pub struct GrantedCall {
    pub grant: GrantRow,
    pub approval: Option<ApprovalRow>,
}

impl GrantedCall {
    pub fn scope(&self) -> Scope {
        if self.grant.session_key.is_some() { Scope::Session } else { Scope::Always }
    }

    /// Whether it lets through exactly these calls, in exactly this place.
    pub fn is_for(&self, backend: Option<&str>, session: Option<&SessionKey>, coverage: Coverage) -> bool {
        (self.grant.backend.as_deref(), self.grant.session_key.as_ref()) == (backend, session)
            && self.coverage().is_some_and(|own| own.is_same_as(coverage))
    }

    /// `None` if it covered whole kinds of danger.
    pub fn coverage(&self) -> Option<Coverage<'_>> {
        self.grant.backend.as_ref().and(self.approval.as_ref()).map(ApprovalRow::coverage)
    }
}

impl Reader<'_> {
    /// All grants, or those that hold in one session. Newest first.
    pub async fn grants(&self, holding_in: Option<&SessionKey>) -> Result<Vec<GrantedCall>> {
        let mut grants: Vec<GrantRow> = self.select(Select::new(Page::ALL).equal("revoked", json!(0))).await?;
        grants.retain(|grant| holding_in.zip(grant.session_key.as_ref()).is_none_or(|(asked, own)| asked == own));
        let ids = grants.iter().map(|grant| grant.approval_id.to_string()).collect();
        let mut approvals = self.by_id(ids, |row: &ApprovalRow| row.id.to_string()).await?;
        Ok(grants
            .into_iter()
            .map(|grant| GrantedCall { approval: approvals.remove(grant.approval_id.as_str()), grant })
            .collect())
    }
}
