//! The rules for approvals. A removed rule keeps its row, because the approvals that it decided refer to it.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::approvals::rule::{Rule, RuleEvent, RuleSpec};
use studio_domain::{Aggregate, Event, Position, ProjectId, RuleId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RuleRow {
    pub id: RuleId,
    #[serde(rename = "terms")]
    pub spec: RuleSpec,
    /// `None` if it holds in every chat.
    pub project: Option<ProjectId>,
    pub removed: bool,
    pub position: Position,
}

impl Projection for RuleRow {
    const NAME: &str = "rules";
    const VERSION: i64 = 3;
    const STREAMS: &[&str] = &[Rule::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Int("removed", |row| row.removed.into())];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        match event.clone() {
            Event::Rule(RuleEvent::Added { spec, project }) => Some(Self {
                id: RuleId::new(&entry.stream_id),
                spec,
                project,
                removed: false,
                position: entry.position,
            }),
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
