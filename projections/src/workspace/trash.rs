//! What each profile's trash holds.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::access::visibility::Resource;
use studio_domain::workspace::trash::{TrashEntry, TrashEvent, TrashedFile};
use studio_domain::{Aggregate, Event, Millis, Position, TrashId};
use studio_store::Entry;

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TrashRow {
    pub id: TrashId,
    pub lineage: String,
    pub item: TrashedFile,
    pub added_at: Millis,
    /// The item has been restored or purged.
    pub gone: bool,
    pub position: Position,
}

impl Projection for TrashRow {
    const NAME: &str = "trash";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[TrashEntry::TYPE];
    const COLUMNS: &[Column<Self>] =
        &[Column::Text("profile", |row| Some(&row.lineage)), Column::Int("gone", |row| row.gone.into())];
    const INDEXES: &[&str] = &["profile, gone, position"];

    /// A trash is listed only through its folder, and is for all who can open that.
    fn resource(_: &Entry) -> Resource {
        Resource::open()
    }

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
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
        let in_profile = Select::new(Page::ALL).where_in("profile", Some(vec![lineage.to_owned()]));
        self.select(in_profile.equal("gone", json!(0))).await
    }
}
