//! The latest days, as someone in a given time zone counts them.

use chrono::{DateTime, NaiveDate, TimeZone, Timelike};
use serde::Serialize;
use studio_domain::Millis;
use studio_store::sql::Sql;
use utoipa::ToSchema;

use super::{QuarterRow, Tally};
use crate::approvals::ApprovalRow;
use crate::sessions::SessionRow;
use crate::tasks::TaskRow;
use crate::{Projection, Reader, Result};

const HOUR: i64 = 3_600_000;
const DAY: i64 = 24 * HOUR;

pub struct Report {
    /// Oldest first, up to today, with the empty ones.
    pub days: Vec<(NaiveDate, Tally)>,
    /// The same for the last 24 hours.
    pub hours: Vec<(Millis, Tally)>,
    /// All the days together.
    pub period: Tally,
    pub approval_wait: Option<Spread>,
    pub cycle_time: Option<Spread>,
    /// Used in the last 24 hours.
    pub active_sessions: i64,
}

#[derive(Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Spread {
    count: usize,
    median_ms: i64,
    /// Nine in ten took no longer.
    p90_ms: i64,
}

impl Spread {
    fn of(mut spans: Vec<i64>) -> Option<Self> {
        spans.sort_unstable();
        let rank = |tenths: usize| spans.get((spans.len() * tenths).div_ceil(10).checked_sub(1)?).copied();
        let median_ms = i64::midpoint(rank(5)?, *spans.get(spans.len() / 2)?);
        Some(Self { count: spans.len(), median_ms, p90_ms: rank(9)? })
    }
}

impl Reader<'_> {
    pub async fn report(&self, days: u32, zone: &impl TimeZone, now: Millis) -> Result<Report> {
        let local =
            |time: i64| DateTime::from_timestamp_millis(time).unwrap_or_default().with_timezone(zone).naive_local();
        let clock = local(now.0);
        let first_day = clock.date() - chrono::Days::new(days.saturating_sub(1).into());
        let day_of = |time| usize::try_from((local(time).date() - first_day).num_days()).ok();
        let first_hour = now.0 - now.0.rem_euclid(60_000) - i64::from(clock.minute()) * 60_000 - 23 * HOUR;
        // A day that changes the clocks is longer than the others.
        let since = now.0 - i64::from(days) * DAY - 3 * HOUR;

        let mut report = Report {
            days: first_day.iter_days().take(days as usize).map(|date| (date, Tally::default())).collect(),
            hours: (0..24).map(|hour| (Millis(first_hour + hour * HOUR), Tally::default())).collect(),
            period: Tally::default(),
            approval_wait: self.spread::<ApprovalRow>("requested_at", "wait_ms", since, &day_of).await?,
            cycle_time: self.spread::<TaskRow>("done_at", "cycle_ms", since, &day_of).await?,
            active_sessions: self.active_sessions(now.0 - DAY).await?,
        };
        for row in self
            .query::<QuarterRow>(&Sql::new("SELECT doc FROM activity WHERE start >= $1 ORDER BY start").bind(since))
            .await?
        {
            let QuarterRow { start, tally, .. } = serde_json::from_str(row.get(0)?)?;
            let hour = usize::try_from((start.0 - first_hour).div_euclid(HOUR)).ok();
            let day = day_of(start.0).and_then(|day| report.days.get_mut(day)).map(|(_, sum)| sum);
            let hour = hour.and_then(|hour| report.hours.get_mut(hour)).map(|(_, sum)| sum);
            [day, hour].into_iter().flatten().for_each(|sum| sum.add(&tally));
            tokio::task::coop::consume_budget().await;
        }
        report.days.iter().for_each(|(_, day)| report.period.add(day));
        Ok(report)
    }

    async fn spread<P: Projection>(
        &self,
        time: &str,
        span: &str,
        since: i64,
        day_of: &impl Fn(i64) -> Option<usize>,
    ) -> Result<Option<Spread>> {
        let select = format!("SELECT {time}, {span} FROM {} WHERE {time} >= $1 AND {span} IS NOT NULL", P::NAME);
        let mut spans = Vec::new();
        for row in self.query::<P>(&Sql::new(select).bind(since)).await? {
            spans.extend(day_of(row.get(0)?).and(Some(row.get::<i64>(1)?)));
        }
        Ok(Spread::of(spans))
    }

    async fn active_sessions(&self, since: i64) -> Result<i64> {
        let count = Sql::new("SELECT count(*) FROM sessions WHERE deleted = 0 AND updated_at >= $1").bind(since);
        Ok(self.query::<SessionRow>(&count).await?.first().map_or(Ok(0), |row| row.get(0))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_of_an_even_count_is_between_the_middle_two() {
        let median = |spans: &[i64]| Spread::of(spans.to_vec()).map(|spread| spread.median_ms);
        assert_eq!(median(&[188_000, 1900, 23_400, 2600]), Some(13_000));
        assert_eq!((median(&[1, 2, 9]), median(&[7]), median(&[])), (Some(2), Some(7), None));
    }
}
