//! The items of the inbox that have been dismissed.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use studio_domain::access::visibility::Resource;
use studio_domain::inbox::dismissal::{Dismissal, DismissalEvent};
use studio_domain::{Aggregate, Event, InboxItemId, Position};
use studio_store::Entry;

use crate::framework::projection::Column;
use crate::{DecodedEvent, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DismissalRow {
    id: InboxItemId,
    is_dismissed: bool,
    position: Position,
}

impl Projection for DismissalRow {
    const NAME: &str = "dismissals";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[Dismissal::TYPE];
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    /// An item is dismissed for all who see it.
    fn resource(_: &Entry) -> Resource {
        Resource::open()
    }

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(_: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let is_dismissed = matches!(event, Event::Dismissal(DismissalEvent::Dismissed { .. }));
        Some(Self { id: InboxItemId::new(&entry.stream_id), is_dismissed, position: entry.position })
    }
}

impl Reader<'_> {
    pub(super) async fn dismissed_among(&self, ids: Vec<InboxItemId>) -> Result<HashSet<InboxItemId>> {
        let rows =
            self.by_id(ids.iter().map(ToString::to_string).collect(), |row: &DismissalRow| row.id.to_string()).await?;
        Ok(rows.into_values().filter(|row| row.is_dismissed).map(|row| row.id).collect())
    }
}
