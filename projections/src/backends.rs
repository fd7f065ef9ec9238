//! The backends that were added.

use serde::{Deserialize, Serialize};
use studio_domain::backend::{BackendEvent, Server};
use studio_domain::{Event, Position};

use crate::projection::Column;
use crate::select::Select;
use crate::{Fact, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BackendRow {
    pub id: String,
    /// `None` once it is removed.
    pub server: Option<Server>,
    /// Of its first adding. No session had it before.
    pub position: Position,
}

impl Projection for BackendRow {
    const NAME: &str = "backends";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &["backends"];
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn key(fact: &Fact) -> Option<String> {
        let Event::Backends(BackendEvent::Saved { id, .. } | BackendEvent::Removed { id }) = &fact.event else {
            return None;
        };
        Some(id.clone())
    }

    fn reduce(row: Option<Self>, fact: &Fact) -> Option<Self> {
        let server = if let Event::Backends(BackendEvent::Saved { server, .. }) = &fact.event {
            Some(server.clone())
        } else {
            None
        };
        Some(Self { id: Self::key(fact)?, server, position: row.map_or(fact.entry.position, |row| row.position) })
    }
}

impl Reader<'_> {
    /// Oldest first.
    pub async fn backends(&self) -> Result<Vec<(String, Server)>> {
        let rows: Vec<BackendRow> = self.select(Select::new(Page::ALL)).await?;
        Ok(rows.into_iter().rev().filter_map(|row| Some((row.id, row.server?))).collect())
    }
}
