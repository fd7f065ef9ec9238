//! Each revision of each file. Its id is its event's position.

use serde::{Deserialize, Serialize};
use studio_domain::revision::{Revision, RevisionEvent};
use studio_domain::{Actor, Event, Millis, Position, SessionKey};

use crate::projection::Column;
use crate::select::Select;
use crate::{Fact, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RevisionRow {
    pub position: Position,
    /// Its stream.
    pub file: String,
    pub revision: Revision,
    pub actor: Actor,
    pub session_key: Option<SessionKey>,
    pub at: Millis,
}

impl Projection for RevisionRow {
    const NAME: &str = "revisions";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &["revisions"];
    const COLUMNS: &[Column<Self>] =
        &[Column::Text("file", |row| Some(&row.file)), Column::Text("profile", |row| Some(&row.revision.lineage))];
    const INDEXES: &[&str] = &["file, position", "profile, position"];

    fn position(&self) -> Position {
        self.position
    }

    fn key(fact: &Fact) -> Option<String> {
        Some(fact.entry.position.to_string())
    }

    fn reduce(row: Option<Self>, Fact { entry, event }: &Fact) -> Option<Self> {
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
        self.select(Select::new(page).within("file", Some(vec![file.to_owned()]))).await
    }

    pub async fn revisions_in(&self, profile: &str, page: Page) -> Result<Vec<RevisionRow>> {
        self.select(Select::new(page).within("profile", Some(vec![profile.to_owned()]))).await
    }
}
