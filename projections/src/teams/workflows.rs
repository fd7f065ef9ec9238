//! Each crew's workflow.

use serde::{Deserialize, Serialize};
use studio_domain::teams::workflow::{Workflow, WorkflowEvent, WorkflowGraph};
use studio_domain::{Aggregate, CrewId, Event, Millis, Position};

use crate::framework::projection::Column;
use crate::{DecodedEvent, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorkflowRow {
    pub id: String,
    pub crew: CrewId,
    pub graph: WorkflowGraph,
    /// While the workflow has no tasks, the last graph that had some.
    cleared: Option<WorkflowGraph>,
    pub created_at: Millis,
    pub updated_at: Millis,
    deleted: bool,
    position: Position,
}

impl WorkflowRow {
    fn last_with_tasks(&self) -> Option<WorkflowGraph> {
        if self.graph.tasks.is_empty() { self.cleared.clone() } else { Some(self.graph.clone()) }
    }
}

impl Projection for WorkflowRow {
    const NAME: &str = "workflows";
    const VERSION: i64 = 4;
    const STREAMS: &[&str] = &[Workflow::TYPE];
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        match event.clone() {
            Event::Workflow(WorkflowEvent::Saved { graph, id }) => Some(Self {
                id: id.or(row.as_ref().map(|row| row.id.clone())).unwrap_or_else(|| entry.stream_id.clone()),
                crew: CrewId::new(&entry.stream_id),
                cleared: row.as_ref().filter(|_| graph.tasks.is_empty()).and_then(Self::last_with_tasks),
                graph,
                created_at: row.filter(|row| !row.deleted).map_or(entry.occurred_at(), |row| row.created_at),
                updated_at: entry.occurred_at(),
                deleted: false,
                position: entry.position,
            }),
            Event::Workflow(WorkflowEvent::Deleted {}) => {
                let row = row?;
                Some(Self { deleted: true, cleared: row.last_with_tasks(), graph: WorkflowGraph::default(), ..row })
            }
            _ => row,
        }
    }
}

impl Reader<'_> {
    pub async fn workflow(&self, crew: &CrewId) -> Result<Option<WorkflowRow>> {
        Ok(self.get::<WorkflowRow>(crew.as_str()).await?.filter(|row| !row.deleted))
    }

    /// The workflow as it was before it was cleared or deleted. `None` once it has tasks again.
    pub async fn cleared_workflow(&self, crew: &CrewId) -> Result<Option<WorkflowGraph>> {
        Ok(self.get::<WorkflowRow>(crew.as_str()).await?.and_then(|row| row.cleared))
    }
}
