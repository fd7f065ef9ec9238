//! The worktrees of projects.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::projects::worktree::{Worktree, WorktreeEvent, WorktreeState};
use studio_domain::{Aggregate, Event, Millis, Position, ProjectId, SessionKey, WorktreeId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorktreeRow {
    pub id: WorktreeId,
    pub project: ProjectId,
    /// The session that it was made for. That session's forks work in it too.
    pub session_key: SessionKey,
    pub worktree: Worktree,
    pub requested_at: Millis,
    pub position: Position,
}

impl Projection for WorktreeRow {
    const NAME: &str = "worktrees";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[Worktree::TYPE];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("project", |row| Some(row.project.as_str())),
        Column::Int("is_open", |row| (row.worktree.state == WorktreeState::Open).into()),
    ];
    const INDEXES: &[&str] = &["is_open, position"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Worktree(event) = event else { return row };
        let mut row = match event.clone() {
            WorktreeEvent::Requested { project, session_key, .. } => Self {
                id: WorktreeId::new(&entry.stream_id),
                project,
                session_key,
                worktree: Worktree::default(),
                requested_at: entry.occurred_at(),
                position: entry.position,
            },
            _ => row?,
        };
        row.worktree.apply(event.clone());
        Some(row)
    }
}

impl Reader<'_> {
    /// Those that are open, or else the others, newest first.
    pub async fn worktrees(&self, project: Option<&ProjectId>, open: bool, page: Page) -> Result<Vec<WorktreeRow>> {
        self.select(Select::new(page).equal("project", json!(project)).equal("is_open", json!(i64::from(open)))).await
    }
}
