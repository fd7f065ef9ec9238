//! What each profile's trash holds.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::trash::{Item, TrashEvent};
use studio_domain::{Event, Millis, Position, TrashId};

use crate::projection::Column;
use crate::select::Select;
use crate::{Fact, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TrashRow {
    pub id: TrashId,
    pub lineage: String,
    pub item: Item,
    pub added_at: Millis,
    /// It has been restored or purged.
    pub gone: bool,
    pub position: Position,
}

impl Projection for TrashRow {
    const NAME: &str = "trash";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &["trash"];
    const COLUMNS: &[Column<Self>] =
        &[Column::Text("profile", |row| Some(&row.lineage)), Column::Int("gone", |row| row.gone.into())];
    const INDEXES: &[&str] = &["profile, gone, position"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, Fact { entry, event }: &Fact) -> Option<Self> {
        match event.clone() {
            Event::TrashEntry(TrashEvent::Added { lineage, item }) => Some(Self {
                id: TrashId::new(&entry.stream_id),
                lineage,
                item,
                added_at: entry.occurred_at(),
                gone: false,
                position: entry.position,
            }),
            Event::TrashEntry(TrashEvent::Restored {} | TrashEvent::Purged {}) => Some(Self { gone: true, ..row? }),
            _ => row,
        }
    }
}

impl Reader<'_> {
    /// Newest first.
    pub async fn trash(&self, lineage: &str) -> Result<Vec<TrashRow>> {
        let own = Select::new(Page::ALL).within("profile", Some(vec![lineage.to_owned()]));
        self.select(own.equal("gone", json!(0))).await
    }
}
