//! The standing permissions that are in force.

use serde::{Deserialize, Serialize};
use studio_domain::grant::GrantEvent;
use studio_domain::{ApprovalId, Event, GrantId, Millis, Position, SessionKey};
use studio_store::sql::Sql;

use crate::projection::Column;
use crate::{Fact, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GrantRow {
    pub id: GrantId,
    pub patterns: Vec<String>,
    /// `None` for every session.
    pub session_key: Option<SessionKey>,
    pub approval_id: ApprovalId,
    pub position: Position,
    pub given_at: Millis,
}

impl Projection for GrantRow {
    const NAME: &str = "grants";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &["grant"];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("session_key", |row| row.session_key.as_ref().map(SessionKey::as_str)),
        Column::Int("position", |row| row.position.0),
    ];
    const INDEXES: &[&str] = &["session_key"];

    fn key(fact: &Fact) -> Option<String> {
        Some(fact.entry.stream_id.clone())
    }

    fn reduce(row: Option<Self>, Fact { entry, event }: &Fact) -> Option<Self> {
        match event.clone() {
            Event::Grant(GrantEvent::Given { patterns, session_key, approval_id }) => Some(Self {
                id: GrantId::new(&entry.stream_id),
                patterns,
                session_key,
                approval_id,
                position: entry.position,
                given_at: entry.recorded_at,
            }),
            Event::Grant(GrantEvent::Revoked {}) => None,
            _ => row,
        }
    }
}

impl Reader<'_> {
    /// All grants, or those that hold in one session. Newest first.
    pub async fn grants(&self, holding_in: Option<&SessionKey>) -> Result<Vec<GrantRow>> {
        let sql = Sql::new("SELECT doc FROM grants")
            .push_bound("WHERE session_key IS NULL OR session_key =", holding_in.map(SessionKey::as_str));
        self.rows(sql.push("ORDER BY position DESC")).await
    }
}
