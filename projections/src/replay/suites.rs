//! The suites.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::replay::suite::{Suite, SuiteEvent, SuiteSpec};
use studio_domain::{Aggregate, Event, Position, SuiteId, UserId};

use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SuiteRow {
    pub id: SuiteId,
    pub spec: SuiteSpec,
    pub creator: UserId,
    pub deleted: bool,
    /// Who had it run on changes, and when. It then runs with their rights.
    pub watched: Option<(UserId, Position)>,
    position: Position,
}

impl Projection for SuiteRow {
    const NAME: &str = "suites";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[Suite::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Int("deleted", |row| row.deleted.into())];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Suite(SuiteEvent::Created { spec } | SuiteEvent::Changed { spec }) = event.clone() else {
            return Some(Self { deleted: true, ..row? });
        };
        let (creator, watched, position) =
            row.map_or((entry.user(), None, entry.position), |row| (row.creator, row.watched, row.position));
        let watched = watched.or(Some((entry.user(), entry.position))).filter(|_| spec.runs_on_change);
        Some(Self { id: SuiteId::new(&entry.stream_id), spec, creator, deleted: false, watched, position })
    }
}

impl Reader<'_> {
    /// By name.
    pub async fn suites(&self) -> Result<Vec<SuiteRow>> {
        let mut rows: Vec<SuiteRow> = self.select(Select::new(Page::ALL).equal("deleted", json!(0))).await?;
        rows.sort_by_cached_key(|row| row.spec.name.to_lowercase());
        Ok(rows)
    }

    pub async fn suite(&self, id: &SuiteId) -> Result<Option<SuiteRow>> {
        Ok(self.get::<SuiteRow>(id.as_str()).await?.filter(|row| !row.deleted))
    }
}
