//! The projects.

use serde::{Deserialize, Serialize};
use studio_domain::projects::project::{Project, ProjectEvent, ProjectSpec};
use studio_domain::{Aggregate, Event, Millis, Position, ProjectId, SessionKey};

use crate::chat::sessions::SessionRow;
use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProjectRow {
    pub id: ProjectId,
    pub spec: ProjectSpec,
    pub archived: bool,
    pub created_at: Millis,
    position: Position,
}

impl Projection for ProjectRow {
    const NAME: &str = "projects";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[Project::TYPE];
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Project(event) = event.clone() else { return row };
        Some(match event {
            ProjectEvent::Created { spec } => Self {
                id: ProjectId::new(&entry.stream_id),
                spec,
                archived: false,
                created_at: entry.occurred_at(),
                position: entry.position,
            },
            ProjectEvent::Changed { spec } => Self { spec, ..row? },
            ProjectEvent::Archived {} => Self { archived: true, ..row? },
            ProjectEvent::Restored {} => Self { archived: false, ..row? },
        })
    }
}

impl Reader<'_> {
    /// By name, the archived ones included.
    pub async fn projects(&self) -> Result<Vec<ProjectRow>> {
        let mut rows: Vec<ProjectRow> = self.select(Select::new(Page::ALL)).await?;
        rows.sort_by_cached_key(|row| row.spec.name.to_lowercase());
        Ok(rows)
    }

    pub async fn project(&self, id: Option<&ProjectId>) -> Result<Option<ProjectRow>> {
        if let Some(id) = id { self.get(id.as_str()).await } else { Ok(None) }
    }

    pub async fn project_of(&self, session: &SessionKey) -> Result<Option<ProjectRow>> {
        let session = self.get::<SessionRow>(session.as_str()).await?;
        self.project(session.and_then(|row| row.place.project).as_ref()).await
    }
}
