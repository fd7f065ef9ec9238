//! Crews as they were written. What their members are doing and have used is read from their sessions.

mod activity;
mod usage;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::crew::{Charter, CrewEvent, CrewStatus, MemberStatus, Tally};
use studio_domain::{CrewId, Event, MemberId, Millis, Position};

pub use self::activity::Activity;
pub use self::usage::MemberUsage;
use crate::projection::Column;
use crate::select::Select;
use crate::{Fact, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CrewRow {
    pub id: CrewId,
    pub charter: Charter,
    pub status: CrewStatus,
    pub deleted: bool,
    pub created_at: Millis,
    pub updated_at: Millis,
    /// Of its latest change. The list is in this order.
    position: Position,
    reports: BTreeMap<MemberId, Report>,
    /// By session, each with when it was reported.
    tallies: BTreeMap<String, (Tally, Position, Millis)>,
    usage_cleared: Position,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Report {
    status: Option<MemberStatus>,
    activity: Option<String>,
    position: Position,
}

impl Projection for CrewRow {
    const NAME: &str = "crews";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &["crew"];
    const COLUMNS: &[Column<Self>] = &[Column::Int("deleted", |row| row.deleted.into())];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, Fact { entry, event }: &Fact) -> Option<Self> {
        let Event::Crew(event) = event.clone() else { return row };
        let (position, at) = (entry.position, entry.occurred_at());
        let mut row = row.unwrap_or_else(|| Self {
            id: CrewId::new(&entry.stream_id),
            charter: Charter::default(),
            status: CrewStatus::Draft,
            deleted: false,
            created_at: at,
            updated_at: at,
            position,
            reports: BTreeMap::new(),
            tallies: BTreeMap::new(),
            usage_cleared: Position::START,
        });
        if !matches!(event, CrewEvent::UsageReported { .. } | CrewEvent::UsageCleared {}) {
            (row.position, row.updated_at) = (position, at);
        }
        match event {
            CrewEvent::Created { charter } | CrewEvent::Edited { charter } => row.charter = charter,
            CrewEvent::StatusChanged { status } => row.status = status,
            CrewEvent::SessionReplaced { member, session_key } => row.charter.replace_session(&member, &session_key),
            CrewEvent::MemberReported { member, status, activity } => {
                let old = row.reports.remove(&member).unwrap_or_default();
                let report = Report { status: status.or(old.status), activity: activity.or(old.activity), position };
                row.reports.insert(member, report);
            }
            CrewEvent::UsageReported { tally } => {
                drop(row.tallies.insert(tally.session_key.clone(), (tally, position, at)))
            }
            CrewEvent::UsageCleared {} => (row.usage_cleared, row.tallies) = (position, BTreeMap::new()),
            CrewEvent::Deleted {} => row.deleted = true,
        }
        Some(row)
    }
}

impl Reader<'_> {
    /// The most recently changed first.
    pub async fn crews(&self) -> Result<Vec<CrewRow>> {
        self.select(Select::new(Page::ALL).equal("deleted", json!(0))).await
    }

    pub async fn crew(&self, id: &CrewId) -> Result<Option<CrewRow>> {
        Ok(self.get::<CrewRow>(id.as_str()).await?.filter(|row| !row.deleted))
    }
}
