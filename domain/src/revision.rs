//! The history of one file in a Hermes home. The file is the truth; the log keeps what it has been.

use serde::{Deserialize, Serialize};

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{BlobHash, Position, Refusal, RunId, SessionKey, StreamId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = RevisionKind)]
pub enum Kind {
    /// As it was before the first change that Studio saw.
    Found,
    Created,
    Changed,
    Deleted,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Revision {
    /// Its profile's first name, which a later profile of that name has with a number after it.
    pub lineage: String,
    pub path: String,
    pub kind: Kind,
    /// `None` for a deletion, and empty once it has been erased.
    pub blob: Option<BlobHash>,
    /// The run whose tool call wrote it.
    pub run_id: Option<RunId>,
    /// The revision that it puts back.
    pub restores: Option<Position>,
}

impl Revision {
    pub fn is_erased(&self) -> bool {
        self.blob.as_ref().is_some_and(|blob| blob.as_str().is_empty())
    }
}

events! {
    pub enum RevisionEvent {
        "revision.recorded" text("revision.path") => Recorded { revision: Revision },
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

    pub fn not_found() -> Refusal {
        Refusal::NotFound("there is no such revision".into())
    }

    fn decide(&self, revision: Revision) -> Result<Vec<RevisionEvent>, Refusal> {
        Ok(vec![RevisionEvent::Recorded { revision }])
    }

    fn evolve(&mut self, _: RevisionEvent) {}
}
