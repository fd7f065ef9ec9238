//! The same activity again, for each person.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use studio_domain::{Position, UserId};
use studio_store::sql::Sql;

use super::{ActivityTotals, QuarterRow, TotalRow};
use crate::framework::projection::{Column, RowSource};
use crate::spending::breakdown::Span;
use crate::{DecodedEvent, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UserQuarterRow {
    user: UserId,
    #[serde(flatten)]
    quarter: QuarterRow,
}

impl Projection for UserQuarterRow {
    const NAME: &str = "user_activity";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[];
    const SOURCE: RowSource = RowSource::WholeLog;
    const COLUMNS: &[Column<Self>] =
        &[Column::Int("start", |row| row.quarter.start.0), Column::Text("user_id", |row| Some(row.user.as_str()))];
    const INDEXES: &[&str] = &["user_id, start", "start"];

    fn position(&self) -> Position {
        self.quarter.latest
    }

    fn key(decoded: &DecodedEvent) -> Option<String> {
        Some(format!("{} {}", QuarterRow::key(decoded)?, decoded.entry.user()))
    }

    fn reduce(row: Option<Self>, decoded: &DecodedEvent) -> Option<Self> {
        Some(Self { user: decoded.entry.user(), quarter: QuarterRow::reduce(row.map(|row| row.quarter), decoded)? })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UserTotalRow(pub(super) TotalRow);

impl Projection for UserTotalRow {
    const NAME: &str = "user_totals";
    const VERSION: i64 = 2;
    const STREAMS: &[&str] = &[];
    const SOURCE: RowSource = RowSource::WholeLog;
    const COLUMNS: &[Column<Self>] = &[];
    const INDEXES: &[&str] = &[];

    fn position(&self) -> Position {
        self.0.latest
    }

    fn key(decoded: &DecodedEvent) -> Option<String> {
        Some(decoded.entry.user().to_string())
    }

    fn reduce(row: Option<Self>, decoded: &DecodedEvent) -> Option<Self> {
        TotalRow::reduce(row.map(|row| row.0), decoded).map(Self)
    }
}

impl Reader<'_> {
    /// What each person's ended turns have used.
    pub async fn activity_by_user(&self, span: Span) -> Result<BTreeMap<UserId, ActivityTotals>> {
        let sql = Sql::new("SELECT doc FROM user_activity WHERE start >= $1 AND start < $2")
            .bind(span.since.0)
            .bind(span.until.0);
        let mut totals = BTreeMap::<UserId, ActivityTotals>::new();
        for row in self.query::<UserQuarterRow>(&self.push_whose_work(sql)).await? {
            let UserQuarterRow { user, quarter } = serde_json::from_str(row.get(0)?)?;
            totals.entry(user).or_default().add(&quarter.tally);
            tokio::task::coop::consume_budget().await;
        }
        Ok(totals)
    }

    pub(crate) fn push_whose_work(&self, sql: Sql) -> Sql {
        sql.push_bound("AND user_id =", self.figures_of.map(UserId::as_str))
    }

    /// The quarters that meet a condition on `start`, oldest first.
    pub(super) async fn quarters(&self, condition: &str, times: &[i64]) -> Result<Vec<QuarterRow>> {
        let (table, version) = match self.figures_of {
            Some(_) => (UserQuarterRow::NAME, UserQuarterRow::VERSION),
            None => (QuarterRow::NAME, QuarterRow::VERSION),
        };
        let sql =
            times.iter().copied().fold(Sql::new(format!("SELECT doc FROM {table} WHERE ({condition})")), Sql::bind);
        let mut quarters = Vec::new();
        for row in self.query_table(table, version, &self.push_whose_work(sql).push("ORDER BY start")).await? {
            quarters.push(serde_json::from_str(row.get(0)?)?);
            tokio::task::coop::consume_budget().await;
        }
        Ok(quarters)
    }
}
