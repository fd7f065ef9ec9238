//! Passkeys, and the accounts elsewhere that are linked to users.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::access::identity::{Identity, IdentityEvent, IdentityKind};
use studio_domain::{Aggregate, Event, IdentityId, Millis, Position, UserId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct IdentityRow {
    pub id: IdentityId,
    /// `None` once it is unlinked.
    pub user: Option<UserId>,
    pub kind: IdentityKind,
    pub label: String,
    pub credential: Option<String>,
    pub linked_at: Millis,
    pub position: Position,
}

impl Projection for IdentityRow {
    const NAME: &str = "identities";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[Identity::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Text("user_id", |row| row.user.as_ref().map(UserId::as_str))];
    const INDEXES: &[&str] = &["user_id, position"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Identity(event) = event else { return row };
        Some(match event.clone() {
            IdentityEvent::Linked { user, kind, label, credential } => Self {
                id: IdentityId::new(&entry.stream_id),
                user: Some(user),
                kind,
                label,
                credential,
                linked_at: entry.occurred_at(),
                position: entry.position,
            },
            IdentityEvent::Counted { credential } => Self { credential: Some(credential), ..row? },
            IdentityEvent::Unlinked {} => Self { user: None, ..row? },
        })
    }
}

impl Reader<'_> {
    /// Newest first.
    pub async fn identities(&self, user: &UserId) -> Result<Vec<IdentityRow>> {
        self.select(Select::new(Page::ALL).equal("user_id", json!(user))).await
    }
}
