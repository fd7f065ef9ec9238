//! The sessions whose copies on backends are still to be removed.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::copies::Copies;
use studio_domain::{Aggregate, Event, Position, SessionKey};

use crate::projection::Column;
use crate::select::Select;
use crate::{Fact, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CopiesRow {
    pub session_key: SessionKey,
    pub copies: Copies,
    /// These two are of its last event.
    pub position: Position,
    pub correlation_id: String,
}

impl Projection for CopiesRow {
    const NAME: &str = "copies";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &["copies"];
    const COLUMNS: &[Column<Self>] = &[Column::Int("outdated", |row| (!row.copies.to_remove.is_empty()).into())];
    const INDEXES: &[&str] = &["outdated, position"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, fact: &Fact) -> Option<Self> {
        let Event::Copies(event) = &fact.event else { return row };
        let mut copies = row.map(|row| row.copies).unwrap_or_default();
        copies.apply(event.clone());
        let (position, correlation_id) = (fact.entry.position, fact.entry.metadata.correlation_id.clone());
        Some(Self { session_key: fact.session()?, copies, position, correlation_id })
    }
}

impl Reader<'_> {
    pub async fn outdated_copies(&self) -> Result<Vec<CopiesRow>> {
        self.select(Select::new(Page::ALL).equal("outdated", json!(1))).await
    }
}
