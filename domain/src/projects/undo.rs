//! Taking back the changes of turns, or of another undo. The plan is in the log before any file is written, so that it
//! can be finished after a crash.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::net_change::ConflictReason;
use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CommandError, NodeId, Position, RunId, SessionKey, StreamId, UndoId, problem};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PlannedRestore {
    pub path: String,
    /// The path is to be as it was before this checkpoint.
    pub checkpoint: Position,
    /// The times and the inode of what was at the path when the plan was made. With any others, it is left alone.
    pub stamp: Option<String>,
    /// It only makes or removes a folder, which is not reported.
    pub is_folder: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct UndoConflict {
    pub path: String,
    pub reason: ConflictReason,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UndoPlan {
    /// The turns that it is about.
    pub runs: Vec<RunId>,
    /// Set if it takes back another undo.
    pub undoes: Option<UndoId>,
    /// It brings the turns' changes back.
    pub is_redo: bool,
    /// The checkpoints that it takes back, and whether it takes only some of their paths.
    pub checkpoints: Vec<Position>,
    pub is_partial: bool,
    pub files: Vec<PlannedRestore>,
    /// The revisions of memory and skills to undo, newest first.
    pub revisions: Vec<Position>,
    pub conflicts: Vec<UndoConflict>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct UndoOutcome {
    pub restored: Vec<String>,
    pub conflicts: Vec<UndoConflict>,
    /// The revisions that it made.
    pub revisions: Vec<Position>,
}

events! {
    pub enum UndoEvent, UndoEventType {
        /// `node` carries the plan out. If that node is gone, another one does.
        "undo.started"
            text("plan.files.path", "plan.conflicts.path")
            safe("plan.files.stamp")
            => Started { node: NodeId, plan: UndoPlan },
        "undo.finished" text("outcome.restored", "outcome.conflicts.path") => Finished { outcome: UndoOutcome },
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Undo {
    pub plan: Option<UndoPlan>,
    pub node: Option<NodeId>,
    pub outcome: Option<UndoOutcome>,
}

aggregate!(Undo, "undo", UndoEvent, UndoEvent);

impl Undo {
    pub fn stream(id: &UndoId, session: Option<&SessionKey>) -> StreamId<Self> {
        StreamId::new(id.as_str(), session)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("undo"))
    }

    fn decide(&self, event: UndoEvent) -> Result<Vec<UndoEvent>, CommandError> {
        Ok(Vec::from_iter(self.outcome.is_none().then_some(event)))
    }

    fn evolve(&mut self, event: UndoEvent) {
        match event {
            UndoEvent::Started { node, plan } => (self.node, self.plan) = (Some(node), Some(plan)),
            UndoEvent::Finished { outcome } => self.outcome = Some(outcome),
        }
    }
}
