//! The composer's saved snippets.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::chat::snippet::{Snippet, SnippetContent, SnippetEvent};
use studio_domain::{Aggregate, Event, Position, SnippetId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SnippetRow {
    pub id: SnippetId,
    pub content: SnippetContent,
    pub deleted: bool,
    position: Position,
}

impl Projection for SnippetRow {
    const NAME: &str = "snippets";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[Snippet::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Int("deleted", |row| row.deleted.into())];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        match event.clone() {
            Event::Snippet(SnippetEvent::Saved { content }) => {
                Some(Self { id: SnippetId::new(&entry.stream_id), content, deleted: false, position: entry.position })
            }
            Event::Snippet(SnippetEvent::Deleted {}) => Some(Self { deleted: true, ..row? }),
            _ => row,
        }
    }
}

impl Reader<'_> {
    /// By name.
    pub async fn snippets(&self) -> Result<Vec<SnippetRow>> {
        let mut rows: Vec<SnippetRow> = self.select(Select::new(Page::ALL).equal("deleted", json!(0))).await?;
        rows.sort_by_cached_key(|row| row.content.name.to_lowercase());
        Ok(rows)
    }
}
