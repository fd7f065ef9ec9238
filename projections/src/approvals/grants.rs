//! Grants: lasting approvals that answer later requests.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::approvals::approval::ApprovalScope;
use studio_domain::approvals::grant::{Grant, GrantCoverage, GrantEvent};
use studio_domain::{Aggregate, ApprovalId, Event, GrantId, Millis, Position, ProjectId, SessionKey};

use super::requests::ApprovalRow;
use crate::chat::sessions::SessionRow;
use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GrantRow {
    pub id: GrantId,
    /// `None` for an old grant that covered whole kinds of danger, listed in `patterns`.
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
    const VERSION: i64 = 3;
    const STREAMS: &[&str] = &[Grant::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Int("revoked", |row| row.revoked.into())];
    const INDEXES: &[&str] = &["revoked, position"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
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
    pub fn scope(&self) -> ApprovalScope {
        if self.grant.session_key.is_some() { ApprovalScope::Session } else { ApprovalScope::Always }
    }

    /// Whether this grant covers exactly these calls, on exactly this backend and in this session.
    pub fn is_for(&self, backend: Option<&str>, session: Option<&SessionKey>, coverage: GrantCoverage) -> bool {
        (self.grant.backend.as_deref(), self.grant.session_key.as_ref()) == (backend, session)
            && self.coverage().is_some_and(|covered| covered.is_same_as(coverage))
    }

    /// `None` for an old grant that covered whole kinds of danger.
    pub fn coverage(&self) -> Option<GrantCoverage<'_>> {
        self.grant.backend.as_ref().and(self.approval.as_ref()).map(ApprovalRow::coverage)
    }
}

impl Reader<'_> {
    /// Those of the grants that were given in a project's sessions. A grant covers one folder, so they hold only there.
    pub async fn given_in_project(
        &self,
        mut grants: Vec<GrantedCall>,
        project: &ProjectId,
    ) -> Result<Vec<GrantedCall>> {
        let given_in = |granted: &GrantedCall| Some(granted.approval.as_ref()?.session_key.to_string());
        let sessions =
            self.by_id(grants.iter().filter_map(given_in).collect(), |row: &SessionRow| row.key.to_string()).await?;
        grants.retain(|granted| {
            given_in(granted).and_then(|key| sessions.get(&key)?.place.project.as_ref()) == Some(project)
        });
        Ok(grants)
    }

    /// The grants in force, newest first. With `session`, only those that apply in that session.
    pub async fn grants(&self, session: Option<&SessionKey>) -> Result<Vec<GrantedCall>> {
        let mut grants: Vec<GrantRow> = self.select(Select::new(Page::ALL).equal("revoked", json!(0))).await?;
        grants.retain(|grant| {
            session.zip(grant.session_key.as_ref()).is_none_or(|(wanted, granted_in)| wanted == granted_in)
        });
        let ids = grants.iter().map(|grant| grant.approval_id.to_string()).collect();
        let mut approvals = self.by_id(ids, |row: &ApprovalRow| row.id.to_string()).await?;
        Ok(grants
            .into_iter()
            .map(|grant| GrantedCall { approval: approvals.remove(grant.approval_id.as_str()), grant })
            .collect())
    }
}
