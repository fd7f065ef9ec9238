//! The channels that jobs deliver to.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::jobs::channel::{Channel, ChannelEvent, Destination};
use studio_domain::{Aggregate, ChannelId, Event, Position};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChannelRow {
    pub id: ChannelId,
    pub destination: Destination,
    pub address_changes: u64,
    deleted: bool,
    position: Position,
}

impl ChannelRow {
    /// Whether this entry of a job's `deliver` list refers to the channel, by its id or its kind.
    pub fn matches_entry(&self, entry: &str) -> bool {
        entry == self.id.as_str() || entry == self.destination.kind.as_str()
    }
}

impl Projection for ChannelRow {
    const NAME: &str = "channels";
    const VERSION: i64 = 3;
    const STREAMS: &[&str] = &[Channel::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Int("deleted", |row| row.deleted.into())];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        match event.clone() {
            Event::Channel(ChannelEvent::Saved { destination }) => Some(Self {
                id: ChannelId::new(&entry.stream_id),
                destination,
                address_changes: row.as_ref().map_or(0, |row| row.address_changes),
                deleted: false,
                position: row.map_or(entry.position, |row| row.position),
            }),
            Event::Channel(ChannelEvent::AddressChanged {}) => {
                row.map(|row| Self { address_changes: row.address_changes + 1, ..row })
            }
            Event::Channel(ChannelEvent::Deleted {}) => Some(Self { deleted: true, ..row? }),
            _ => row,
        }
    }
}

impl Reader<'_> {
    /// Newest first.
    pub async fn channels(&self) -> Result<Vec<ChannelRow>> {
        self.select(Select::new(Page::ALL).equal("deleted", json!(0))).await
    }
}
