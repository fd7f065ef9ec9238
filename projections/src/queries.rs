//! The SQL console's saved queries.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::query::QueryEvent;
use studio_domain::{Event, Position, QueryId};

use crate::projection::Column;
use crate::select::Select;
use crate::{Fact, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct QueryRow {
    pub id: QueryId,
    pub name: String,
    pub sql: String,
    pub deleted: bool,
    /// Of its latest saving.
    pub position: Position,
}

impl Projection for QueryRow {
    const NAME: &str = "queries";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &["query"];
    const COLUMNS: &[Column<Self>] = &[Column::Int("deleted", |row| row.deleted.into())];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, Fact { entry, event }: &Fact) -> Option<Self> {
        match event.clone() {
            Event::Query(QueryEvent::Saved { name, sql }) => {
                Some(Self { id: QueryId::new(&entry.stream_id), name, sql, deleted: false, position: entry.position })
            }
            Event::Query(QueryEvent::Deleted {}) => Some(Self { deleted: true, ..row? }),
            _ => row,
        }
    }
}

impl Reader<'_> {
    /// The latest saved first.
    pub async fn queries(&self) -> Result<Vec<QueryRow>> {
        self.select(Select::new(Page::ALL).equal("deleted", json!(0))).await
    }
}
