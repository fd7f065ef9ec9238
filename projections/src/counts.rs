//! How many events of each type there are. Counting a million takes the database too long for a page.

use serde::{Deserialize, Serialize};
use studio_domain::Position;
use studio_store::Filter;

use crate::projection::{Column, Source};
use crate::select::Select;
use crate::{Fact, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CountRow {
    pub event_type: String,
    pub count: i64,
    pub latest: Position,
}

impl Projection for CountRow {
    const NAME: &str = "counts";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &[];
    const SOURCE: Source = Source::WholeLog;
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.latest
    }

    fn key(fact: &Fact) -> Option<String> {
        Some(fact.entry.event_type.clone())
    }

    fn reduce(row: Option<Self>, Fact { entry, .. }: &Fact) -> Option<Self> {
        Some(Self {
            event_type: entry.event_type.clone(),
            count: row.map_or(0, |row| row.count) + 1,
            latest: entry.position,
        })
    }
}

impl Reader<'_> {
    pub async fn counts(&self) -> Result<Vec<CountRow>> {
        self.select(Select::new(Page::ALL)).await
    }

    /// How many events match.
    pub async fn count(&self, filter: &Filter) -> Result<i64> {
        let by_type_alone = matches!(
            filter,
            Filter {
                subject: None,
                stream_type: None,
                stream_id: None,
                correlation_id: None,
                contains: None,
                only_failed_tools: false,
                ..
            }
        ) && !filter.event_types.is_empty()
            && (filter.after, filter.until) == (Position::START, Some(self.position));
        if !by_type_alone {
            return Ok(self.projections.store.count(filter).await?);
        }
        Ok(self
            .counts()
            .await?
            .iter()
            .filter(|row| filter.event_types.contains(&row.event_type))
            .map(|row| row.count)
            .sum())
    }
}
