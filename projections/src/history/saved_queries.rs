//! The SQL console's saved queries.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::history::saved_query::{SavedQuery, SavedQueryEvent};
use studio_domain::{Aggregate, Event, Position, QueryId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SavedQueryRow {
    pub id: QueryId,
    pub name: String,
    pub sql: String,
    pub deleted: bool,
    /// The position at which the query was last saved.
    pub position: Position,
}

impl Projection for SavedQueryRow {
    const NAME: &str = "queries";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[SavedQuery::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Int("deleted", |row| row.deleted.into())];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        match event.clone() {
            Event::SavedQuery(SavedQueryEvent::Saved { name, sql }) => {
                Some(Self { id: QueryId::new(&entry.stream_id), name, sql, deleted: false, position: entry.position })
            }
            Event::SavedQuery(SavedQueryEvent::Deleted {}) => Some(Self { deleted: true, ..row? }),
            _ => row,
        }
    }
}

impl Reader<'_> {
    /// The most recently saved comes first.
    pub async fn saved_queries(&self) -> Result<Vec<SavedQueryRow>> {
        self.select(Select::new(Page::ALL).equal("deleted", json!(0))).await
    }
}
