//! The rules for approvals. A removed one stays, as receipts name it.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::rule::{RuleEvent, Terms};
use studio_domain::{Event, Position, RuleId};

use crate::projection::Column;
use crate::select::Select;
use crate::{Fact, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RuleRow {
    pub id: RuleId,
    pub terms: Terms,
    pub removed: bool,
    pub position: Position,
}

impl Projection for RuleRow {
    const NAME: &str = "rules";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &["rule"];
    const COLUMNS: &[Column<Self>] = &[Column::Int("removed", |row| row.removed.into())];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, Fact { entry, event }: &Fact) -> Option<Self> {
        match event.clone() {
            Event::Rule(RuleEvent::Added { terms }) => {
                Some(Self { id: RuleId::new(&entry.stream_id), terms, removed: false, position: entry.position })
            }
            Event::Rule(RuleEvent::Removed {}) => Some(Self { removed: true, ..row? }),
            _ => row,
        }
    }
}

impl Reader<'_> {
    /// Newest first.
    pub async fn rules(&self) -> Result<Vec<RuleRow>> {
        self.select(Select::new(Page::ALL).equal("removed", json!(0))).await
    }
}
