//! How many events of each type there are. Counting a million events would take the database too long for a page load.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use studio_domain::{EventType, Position};
use studio_store::Filter;

use crate::chat::sessions::ACTIVITY_TYPES;
use crate::framework::projection::{Column, RowSource};
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EventCountRow {
    pub event_type: String,
    pub count: i64,
    pub latest: Position,
}

impl Projection for EventCountRow {
    const NAME: &str = "counts";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[];
    const SOURCE: RowSource = RowSource::WholeLog;
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.latest
    }

    fn key(decoded: &DecodedEvent) -> Option<String> {
        Some(decoded.entry.event_type.clone())
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, .. }: &DecodedEvent) -> Option<Self> {
        Some(Self {
            event_type: entry.event_type.clone(),
            count: row.map_or(0, |row| row.count) + 1,
            latest: entry.position,
        })
    }
}

impl Reader<'_> {
    /// Of the whole log, whoever reads.
    pub async fn event_counts(&self) -> Result<Vec<EventCountRow>> {
        self.unrestricted().select(Select::new(Page::ALL)).await
    }

    /// How many events match.
    pub async fn count_events(&self, filter: &Filter) -> Result<i64> {
        let by_type_alone = matches!(
            filter,
            Filter {
                subject: None,
                stream_type: None,
                stream_id: None,
                correlation_id: None,
                contains: None,
                only_failed_tools: false,
                visible: None,
                ..
            }
        ) && !filter.event_types.is_empty()
            && (filter.after, filter.until) == (Position::START, Some(self.position));
        let types: HashSet<_> = filter.event_types.iter().map(|name| EventType(name)).collect();
        if by_type_alone && self.sight.is_some() && types == ACTIVITY_TYPES.into() {
            return self.activity_count().await;
        } else if !by_type_alone || self.sight.is_some() {
            return Ok(self.projections.store.count(&self.narrowed(filter.clone()).await?).await?);
        }
        Ok(self
            .event_counts()
            .await?
            .iter()
            .filter(|row| filter.event_types.contains(&row.event_type))
            .map(|row| row.count)
            .sum())
    }
}
