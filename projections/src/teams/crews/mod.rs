//! Each crew's definition. What its members are doing and have used is read from their sessions.

mod activity;
mod usage;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::teams::crew::{Crew, CrewEvent, CrewSpec, CrewStatus, MemberStatus, UsageReport};
use studio_domain::{Aggregate, CrewId, Event, MemberId, Millis, Position};

pub use self::activity::MemberActivity;
pub use self::usage::MemberUsage;
use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CrewRow {
    pub id: CrewId,
    #[serde(rename = "charter")]
    pub spec: CrewSpec,
    pub status: CrewStatus,
    pub deleted: bool,
    pub created_at: Millis,
    pub updated_at: Millis,
    /// The position of the crew's latest change. The list is sorted by this.
    position: Position,
    reports: BTreeMap<MemberId, MemberReport>,
    /// The usage that scripts have reported, by session key, each with the position and time of its report.
    #[serde(rename = "tallies")]
    usage_reports: BTreeMap<String, (UsageReport, Position, Millis)>,
    usage_cleared: Position,
}

/// A member's status as a script reported it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct MemberReport {
    status: Option<MemberStatus>,
    activity: Option<String>,
    position: Position,
}

impl Projection for CrewRow {
    const NAME: &str = "crews";
    const VERSION: i64 = 4;
    const STREAMS: &[&str] = &[Crew::TYPE];
    const COLUMNS: &[Column<Self>] = &[Column::Int("deleted", |row| row.deleted.into())];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Crew(event) = event.clone() else { return row };
        let position = entry.position;
        let at = entry.occurred_at();
        let mut row = row.unwrap_or_else(|| Self {
            id: CrewId::new(&entry.stream_id),
            spec: CrewSpec::default(),
            status: CrewStatus::Draft,
            deleted: false,
            created_at: at,
            updated_at: at,
            position,
            reports: BTreeMap::new(),
            usage_reports: BTreeMap::new(),
            usage_cleared: Position::START,
        });
        if !matches!(event, CrewEvent::UsageReported { .. } | CrewEvent::UsageCleared {}) {
            row.position = position;
            row.updated_at = at;
        }
        match event {
            CrewEvent::Created { spec } | CrewEvent::Edited { spec } => row.spec = spec,
            CrewEvent::StatusChanged { status } => row.status = status,
            CrewEvent::SessionReplaced { member, session_key } => row.spec.replace_session(&member, &session_key),
            CrewEvent::MemberReported { member, status, activity } => {
                let old = row.reports.remove(&member).unwrap_or_default();
                let report =
                    MemberReport { status: status.or(old.status), activity: activity.or(old.activity), position };
                row.reports.insert(member, report);
            }
            CrewEvent::UsageReported { report } => {
                row.usage_reports.insert(report.session_key.clone(), (report, position, at));
            }
            CrewEvent::UsageCleared {} => {
                row.usage_cleared = position;
                row.usage_reports = BTreeMap::new();
            }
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
