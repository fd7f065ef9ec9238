//! Activity over time. It is counted by the quarter of an hour, because every time zone's days begin on one.

mod by_user;
mod report;
mod totals;

use serde::{Deserialize, Serialize};
use studio_domain::{Millis, Position, UserId};

pub use self::by_user::{UserQuarterRow, UserTotalRow};
pub use self::report::{AnalyticsReport, Distribution};
pub use self::totals::{ActivityTotals, Counts, ModelTotals, ToolTotals};
use crate::framework::projection::{Column, RowSource};
use crate::{DecodedEvent, Projection, Reader, Result};

const QUARTER_HOUR_MS: i64 = 15 * 60_000;

/// The activity in one quarter of an hour.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct QuarterRow {
    start: Millis,
    latest: Position,
    tally: ActivityTotals,
}

fn quarter_of(time: Millis) -> Millis {
    Millis(time.0 - time.0.rem_euclid(QUARTER_HOUR_MS))
}

impl Projection for QuarterRow {
    const NAME: &str = "activity";
    const VERSION: i64 = 4;
    const STREAMS: &[&str] = &[];
    const SOURCE: RowSource = RowSource::WholeLog;
    const COLUMNS: &[Column<Self>] = &[Column::Int("start", |row| row.start.0)];
    const INDEXES: &[&str] = &["start"];

    fn position(&self) -> Position {
        self.latest
    }

    fn key(decoded: &DecodedEvent) -> Option<String> {
        Some(quarter_of(decoded.entry.occurred_at()).0.to_string())
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let mut tally = row.unwrap_or_default().tally;
        tally.record(event);
        Some(Self { start: quarter_of(entry.occurred_at()), latest: entry.position, tally })
    }
}

/// The one row for all time.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TotalRow {
    /// The times of the oldest and the newest event.
    pub span: Option<(Millis, Millis)>,
    latest: Position,
    #[serde(rename = "tally")]
    pub totals: ActivityTotals,
}

impl Projection for TotalRow {
    const NAME: &str = "totals";
    const VERSION: i64 = 4;
    const STREAMS: &[&str] = &[];
    const SOURCE: RowSource = RowSource::WholeLog;
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.latest
    }

    fn key(_: &DecodedEvent) -> Option<String> {
        Some("all".into())
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Self { span, mut totals, .. } = row.unwrap_or_default();
        let at = entry.occurred_at();
        totals.record(event);
        let (oldest, newest) = span.unwrap_or((at, at));
        Some(Self { span: Some((oldest.min(at), newest.max(at))), latest: entry.position, totals })
    }
}

impl<'a> Reader<'a> {
    /// A reader whose analytics count one person's work. Only an admin can choose whose.
    pub fn counting_work_of(mut self, user: Option<&'a UserId>) -> Self {
        self.figures_of = self.figures_of.or(user);
        self
    }

    pub async fn totals(&self) -> Result<TotalRow> {
        let all = self.unrestricted();
        Ok(match self.figures_of {
            Some(user) => all.latest::<UserTotalRow>(user.as_str()).await?.map(|row| row.0).unwrap_or_default(),
            None => all.latest("all").await?.unwrap_or_default(),
        })
    }
}
