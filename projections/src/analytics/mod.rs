//! Activity over time. It is tallied by the quarter of an hour, as every time zone's days begin on one.

mod report;
mod tally;

use serde::{Deserialize, Serialize};
use studio_domain::{Millis, Position};

pub use self::report::{Report, Spread};
pub use self::tally::{Counts, ModelTally, Tally, ToolTally};
use crate::projection::{Column, Source};
use crate::{Fact, Projection, Reader, Result};

const QUARTER: i64 = 15 * 60_000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct QuarterRow {
    start: Millis,
    latest: Position,
    tally: Tally,
}

fn quarter_of(time: Millis) -> Millis {
    Millis(time.0 - time.0.rem_euclid(QUARTER))
}

impl Projection for QuarterRow {
    const NAME: &str = "activity";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[];
    const SOURCE: Source = Source::WholeLog;
    const COLUMNS: &[Column<Self>] = &[Column::Int("start", |row| row.start.0)];
    const INDEXES: &[&str] = &["start"];

    fn position(&self) -> Position {
        self.latest
    }

    fn key(fact: &Fact) -> Option<String> {
        Some(quarter_of(fact.entry.occurred_at()).0.to_string())
    }

    fn reduce(row: Option<Self>, Fact { entry, event }: &Fact) -> Option<Self> {
        let mut tally = row.unwrap_or_default().tally;
        tally.record(event);
        Some(Self { start: quarter_of(entry.occurred_at()), latest: entry.position, tally })
    }
}

/// The one row for all time.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TotalRow {
    /// The oldest and the newest event.
    pub span: Option<(Millis, Millis)>,
    latest: Position,
    pub tally: Tally,
}

impl Projection for TotalRow {
    const NAME: &str = "totals";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[];
    const SOURCE: Source = Source::WholeLog;
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.latest
    }

    fn key(_: &Fact) -> Option<String> {
        Some("all".into())
    }

    fn reduce(row: Option<Self>, Fact { entry, event }: &Fact) -> Option<Self> {
        let (Self { span, mut tally, .. }, at) = (row.unwrap_or_default(), entry.occurred_at());
        tally.record(event);
        let (oldest, newest) = span.unwrap_or((at, at));
        Some(Self { span: Some((oldest.min(at), newest.max(at))), latest: entry.position, tally })
    }
}

impl Reader<'_> {
    pub async fn totals(&self) -> Result<TotalRow> {
        Ok(self.latest("all").await?.unwrap_or_default())
    }
}
