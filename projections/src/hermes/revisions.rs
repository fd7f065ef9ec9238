//! Each revision of each file. Its id is its event's position.

use serde::{Deserialize, Serialize};
use studio_domain::access::visibility::Resource;
use studio_domain::hermes::revision::{Revision, RevisionEvent, Revisions};
use studio_domain::{Actor, Aggregate, Event, Millis, Position, SessionKey};
use studio_store::Entry;

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RevisionRow {
    pub position: Position,
    /// The id of the file's stream.
    pub file: String,
    pub revision: Revision,
    pub actor: Actor,
    pub session_key: Option<SessionKey>,
    pub at: Millis,
}

impl Projection for RevisionRow {
    const NAME: &str = "revisions";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[Revisions::TYPE];
    const COLUMNS: &[Column<Self>] =
        &[Column::Text("file", |row| Some(&row.file)), Column::Text("profile", |row| Some(&row.revision.lineage))];
    const INDEXES: &[&str] = &["file, position", "profile, position"];

    /// The file is the home's, even if a private chat changed it.
    fn resource(_: &Entry) -> Resource {
        Resource::administration()
    }

    fn position(&self) -> Position {
        self.position
    }

    fn key(decoded: &DecodedEvent) -> Option<String> {
        Some(decoded.entry.position.to_string())
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Revisions(RevisionEvent::Recorded { revision }) = event else { return row };
        Some(Self {
            position: entry.position,
            file: entry.stream_id.clone(),
            revision: revision.clone(),
            actor: entry.metadata.actor.clone(),
            session_key: entry.subject.clone(),
            at: entry.occurred_at(),
        })
    }
}

impl Reader<'_> {
    /// Newest first.
    pub async fn revisions_of(&self, file: &str, page: Page) -> Result<Vec<RevisionRow>> {
        self.select(Select::new(page).where_in("file", Some(vec![file.to_owned()]))).await
    }

    pub async fn revisions_in(&self, profile: &str, page: Page) -> Result<Vec<RevisionRow>> {
        self.select(Select::new(page).where_in("profile", Some(vec![profile.to_owned()]))).await
    }
}
