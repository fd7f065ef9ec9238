//! The backends that were added.

use serde::{Deserialize, Serialize};
use studio_domain::access::visibility::Resource;
use studio_domain::backends::backend::{BackendEvent, Backends, Server};
use studio_domain::{Aggregate, Event, Position};
use studio_store::Entry;

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BackendRow {
    pub id: String,
    /// `None` once it is removed.
    pub server: Option<Server>,
    /// Where the backend was first added. No session can have used it before that.
    pub position: Position,
}

impl Projection for BackendRow {
    const NAME: &str = "backends";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[Backends::TYPE];
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    /// Everyone chooses among the backends.
    fn resource(_: &Entry) -> Resource {
        Resource::open()
    }

    fn position(&self) -> Position {
        self.position
    }

    fn key(decoded: &DecodedEvent) -> Option<String> {
        let Event::Backends(BackendEvent::Saved { id, .. } | BackendEvent::Removed { id }) = &decoded.event else {
            return None;
        };
        Some(id.clone())
    }

    fn reduce(row: Option<Self>, decoded: &DecodedEvent) -> Option<Self> {
        let server = match &decoded.event {
            Event::Backends(BackendEvent::Saved { server, .. }) => Some(server.clone()),
            _ => None,
        };
        Some(Self { id: Self::key(decoded)?, server, position: row.map_or(decoded.entry.position, |row| row.position) })
    }
}

impl Reader<'_> {
    /// Oldest first.
    pub async fn backends(&self) -> Result<Vec<(String, Server)>> {
        let rows: Vec<BackendRow> = self.select(Select::new(Page::ALL)).await?;
        Ok(rows.into_iter().rev().filter_map(|row| Some((row.id, row.server?))).collect())
    }
}
