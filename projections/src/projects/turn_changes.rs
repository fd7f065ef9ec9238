//! For each turn that could change files, how much it changed.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::projects::turn_changes::{ChangeTotals, TurnChanges, TurnChangesEvent};
use studio_domain::{Aggregate, Event, FolderId, Millis, Position, ProjectId, RunId, SessionKey, UndoId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TurnChangesRow {
    pub run_id: RunId,
    pub session_key: SessionKey,
    pub folder: FolderId,
    pub project: Option<ProjectId>,
    /// `None` until the turn has ended.
    pub totals: Option<ChangeTotals>,
    /// Why some of its changes are in no checkpoint.
    pub missed: Option<String>,
    /// The undos that are in force, oldest first, each with whether it took back all of the turn.
    pub undos: Vec<(UndoId, bool)>,
    pub at: Millis,
    pub position: Position,
}

impl Projection for TurnChangesRow {
    const NAME: &str = "turn_changes";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[TurnChanges::TYPE];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("run_id", |row| Some(row.run_id.as_str())),
        Column::Text("open_in", |row| row.totals.is_none().then(|| row.folder.as_str())),
        Column::Text("changed_project", |row| {
            Some(row.project.as_ref().filter(|_| row.totals.is_some_and(|totals| totals.files > 0))?.as_str())
        }),
    ];
    const INDEXES: &[&str] = &["run_id", "open_in", "changed_project, position"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, decoded: &DecodedEvent) -> Option<Self> {
        let DecodedEvent { entry, event: Event::TurnChanges(event) } = decoded else { return row };
        let mut row = match event.clone() {
            TurnChangesEvent::Watched { folder, project, .. } => Self {
                run_id: RunId::new(&entry.stream_id),
                session_key: decoded.session()?,
                folder,
                project,
                totals: None,
                missed: None,
                undos: Vec::new(),
                at: entry.occurred_at(),
                position: entry.position,
            },
            _ => row?,
        };
        match event.clone() {
            TurnChangesEvent::Watched { .. } => {}
            TurnChangesEvent::Missed { reason } => row.missed = Some(reason),
            TurnChangesEvent::Counted { totals } => row.totals = Some(totals),
            TurnChangesEvent::Undone { undo, whole } => row.undos.push((undo, whole)),
            TurnChangesEvent::Redone { undo } => row.undos.retain(|(id, _)| *id != undo),
        }
        Some(row)
    }
}

impl Reader<'_> {
    /// The turns that have not ended, and have used a tool in this folder.
    pub async fn turns_working_in(&self, folder: &FolderId) -> Result<Vec<TurnChangesRow>> {
        self.select(Select::new(Page::ALL).equal("open_in", json!(folder))).await
    }

    /// The turns that changed a project's files, newest first.
    pub async fn turns_that_changed(&self, project: &ProjectId, page: Page) -> Result<Vec<TurnChangesRow>> {
        self.select(Select::new(page).equal("changed_project", json!(project))).await
    }
}
