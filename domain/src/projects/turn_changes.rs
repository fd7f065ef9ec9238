//! Whether a turn's changes to files were recorded, how large they are, and whether they have been undone.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CommandError, FolderId, ProjectId, RunId, SessionKey, StreamId, UndoId};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangeTotals {
    pub files: usize,
    pub added_lines: usize,
    pub removed_lines: usize,
}

events! {
    pub enum TurnChangesEvent, TurnChangesEventType {
        /// The turn is about to use a tool that can change files. A turn that uses none has none of these events.
        "changes.watched" text("path") => Watched { folder: FolderId, path: String, project: Option<ProjectId> },
        /// Some or all of the turn's changes are in no checkpoint.
        "changes.missed" text("reason") => Missed { reason: String },
        "changes.counted" => Counted { totals: ChangeTotals },
        /// `whole` is false if some of them were not chosen, or were left alone.
        "changes.undone" => Undone { undo: UndoId, whole: bool },
        /// That undo has itself been undone.
        "changes.redone" => Redone { undo: UndoId },
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TurnChanges {
    /// The folder, once it is watched.
    pub path: Option<String>,
    has_missed: bool,
    is_counted: bool,
}

aggregate!(TurnChanges, "turn_changes", TurnChangesEvent, TurnChangesEvent);

impl TurnChanges {
    pub fn stream(run: &RunId, session: &SessionKey) -> StreamId<Self> {
        StreamId::new(run.as_str(), Some(session))
    }

    /// A node that takes the turn over may repeat an event.
    fn decide(&self, event: TurnChangesEvent) -> Result<Vec<TurnChangesEvent>, CommandError> {
        let is_repeat = match event {
            TurnChangesEvent::Watched { .. } => self.path.is_some(),
            TurnChangesEvent::Missed { .. } => self.has_missed,
            TurnChangesEvent::Counted { .. } => self.is_counted,
            TurnChangesEvent::Undone { .. } | TurnChangesEvent::Redone { .. } => false,
        };
        Ok(Vec::from_iter((!is_repeat).then_some(event)))
    }

    fn evolve(&mut self, event: TurnChangesEvent) {
        match event {
            TurnChangesEvent::Watched { path, .. } => self.path = Some(path),
            TurnChangesEvent::Missed { .. } => self.has_missed = true,
            TurnChangesEvent::Counted { .. } => self.is_counted = true,
            TurnChangesEvent::Undone { .. } | TurnChangesEvent::Redone { .. } => {}
        }
    }
}
