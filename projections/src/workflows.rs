//! Each crew's workflow.

use serde::{Deserialize, Serialize};
use studio_domain::workflow::{Graph, WorkflowEvent};
use studio_domain::{CrewId, Event, Millis, Position};

use crate::projection::Column;
use crate::{Fact, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorkflowRow {
    pub id: String,
    pub crew: CrewId,
    pub graph: Graph,
    pub created_at: Millis,
    pub updated_at: Millis,
    deleted: bool,
    position: Position,
}

impl Projection for WorkflowRow {
    const NAME: &str = "workflows";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &["workflow"];
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, Fact { entry, event }: &Fact) -> Option<Self> {
        match event.clone() {
            Event::Workflow(WorkflowEvent::Saved { graph, id }) => Some(Self {
                id: id.or(row.as_ref().map(|row| row.id.clone())).unwrap_or_else(|| entry.stream_id.clone()),
                crew: CrewId::new(&entry.stream_id),
                graph,
                created_at: row.filter(|row| !row.deleted).map_or(entry.occurred_at(), |row| row.created_at),
                updated_at: entry.occurred_at(),
                deleted: false,
                position: entry.position,
            }),
            Event::Workflow(WorkflowEvent::Deleted {}) => Some(Self { deleted: true, graph: Graph::default(), ..row? }),
            _ => row,
        }
    }
}

impl Reader<'_> {
    pub async fn workflow(&self, crew: &CrewId) -> Result<Option<WorkflowRow>> {
        Ok(self.get::<WorkflowRow>(crew.as_str()).await?.filter(|row| !row.deleted))
    }
}
