//! The history of one file in a Hermes home. The file holds the current content, and the log holds its versions.

use serde::{Deserialize, Serialize};

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{BlobHash, CommandError, Position, RunId, SessionKey, StreamId, problem};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = RevisionKind)]
pub enum RevisionKind {
    /// The file as it was before the first change that Studio saw.
    Found,
    Created,
    Changed,
    Deleted,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Revision {
    /// Identifies the profile even after it is renamed. It is the profile's first name, with a number appended if an
    /// earlier profile had that name.
    pub lineage: String,
    pub path: String,
    pub kind: RevisionKind,
    /// `None` for a deletion, and empty once it has been erased.
    pub blob: Option<BlobHash>,
    /// The run whose tool call wrote this revision.
    pub run_id: Option<RunId>,
    /// The earlier revision that this one restores.
    pub restores: Option<Position>,
}

impl Revision {
    pub fn is_erased(&self) -> bool {
        self.blob.as_ref().is_some_and(|blob| blob.as_str().is_empty())
    }
}

events! {
    pub enum RevisionEvent, RevisionEventType {
        "revision.recorded" text("revision.path") safe("revision.lineage") => Recorded { revision: Revision },
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Revisions;

aggregate!(Revisions, "revisions", Revision, RevisionEvent);

impl Revisions {
    /// `file` is a hash of the profile and the path.
    pub fn stream(file: &str, written_in: Option<&SessionKey>) -> StreamId<Self> {
        StreamId::new(file, written_in)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("revision"))
    }

    fn decide(&self, revision: Revision) -> Result<Vec<RevisionEvent>, CommandError> {
        Ok(vec![RevisionEvent::Recorded { revision }])
    }

    fn evolve(&mut self, _: RevisionEvent) {}
}
