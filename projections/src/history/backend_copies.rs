//! The sessions whose copies on backends are still to be removed.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::history::backend_copies::BackendCopies;
use studio_domain::{Aggregate, Event, Position, SessionKey};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BackendCopiesRow {
    pub session_key: SessionKey,
    pub copies: BackendCopies,
    /// The position of the stream's last event.
    pub position: Position,
    /// The correlation id of that event.
    pub correlation_id: String,
}

impl Projection for BackendCopiesRow {
    const NAME: &str = "copies";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[BackendCopies::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Int("outdated", |row| (!row.copies.to_remove.is_empty()).into())];
    const INDEXES: &[&str] = &["outdated, position"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, decoded: &DecodedEvent) -> Option<Self> {
        let Event::BackendCopies(event) = &decoded.event else { return row };
        let mut copies = row.map(|row| row.copies).unwrap_or_default();
        copies.apply(event.clone());
        let position = decoded.entry.position;
        let correlation_id = decoded.entry.metadata.correlation_id.clone();
        Some(Self { session_key: decoded.session()?, copies, position, correlation_id })
    }
}

impl Reader<'_> {
    pub async fn outdated_copies(&self) -> Result<Vec<BackendCopiesRow>> {
        self.select(Select::new(Page::ALL).equal("outdated", json!(1))).await
    }
}
