//! Templates for crews and missions.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::teams::template::{self, Template, TemplateEvent, TemplateSpec};
use studio_domain::{Aggregate, Event, Millis, Position, TemplateId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TemplateRow {
    pub id: TemplateId,
    #[serde(rename = "blueprint")]
    pub spec: TemplateSpec,
    /// `None` if it is built in.
    pub created_at: Option<Millis>,
    deleted: bool,
    position: Position,
}

impl Projection for TemplateRow {
    const NAME: &str = "templates";
    const VERSION: i64 = 3;
    const STREAMS: &[&str] = &[Template::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Int("deleted", |row| row.deleted.into())];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        match event.clone() {
            Event::Template(TemplateEvent::Created { spec }) => Some(Self {
                id: TemplateId::new(&entry.stream_id),
                spec,
                created_at: Some(entry.occurred_at()),
                deleted: false,
                position: entry.position,
            }),
            Event::Template(TemplateEvent::Deleted {}) => Some(Self { deleted: true, ..row? }),
            _ => row,
        }
    }
}

impl Reader<'_> {
    /// The built-in templates, and then the custom ones, newest first.
    pub async fn templates(&self) -> Result<Vec<TemplateRow>> {
        let row = |(id, spec)| TemplateRow { id, spec, created_at: None, deleted: false, position: Position::START };
        let custom = self.select(Select::new(Page::ALL).equal("deleted", json!(0))).await?;
        Ok(template::built_in().map(row).chain(custom).collect())
    }
}
