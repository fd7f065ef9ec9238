//! With whom a chat is shared, and which admins have looked into it.

use serde::{Deserialize, Serialize};
use studio_domain::access::sharing::{Sharing, SharingEvent};
use studio_domain::{Aggregate, Event, Millis, Position, UserId};

use crate::framework::projection::Column;
use crate::{DecodedEvent, Projection};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SharingRow {
    pub sharing: Sharing,
    /// Oldest first.
    pub looks: Vec<Look>,
    pub position: Position,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub user: UserId,
    pub reason: String,
    pub at: Millis,
    pub until: Millis,
}

impl Projection for SharingRow {
    const NAME: &str = "sharing";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[Sharing::TYPE];
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Sharing(event) = event else { return row };
        let mut row = row.unwrap_or(Self { position: entry.position, ..Self::default() });
        if let SharingEvent::Looked { user, reason, until } = event.clone() {
            row.looks.push(Look { user, reason, at: entry.occurred_at(), until });
        }
        row.sharing.apply(event.clone());
        Some(row)
    }
}
