//! The latest days, as someone in a given time zone counts them.

use chrono::{DateTime, NaiveDate, TimeZone, Timelike};
use serde::Serialize;
use studio_domain::Millis;
use studio_store::sql::Sql;
use utoipa::ToSchema;

use super::QuarterRow;
use super::totals::ActivityTotals;
use crate::approvals::requests::ApprovalRow;
use crate::chat::sessions::SessionRow;
use crate::teams::tasks::TaskRow;
use crate::{Projection, Reader, Result};

const HOUR_MS: i64 = 3_600_000;
const DAY_MS: i64 = 24 * HOUR_MS;

pub struct AnalyticsReport {
    /// Oldest first, up to today, including days without activity.
    pub days: Vec<(NaiveDate, ActivityTotals)>,
    /// The same for the last 24 hours.
    pub hours: Vec<(Millis, ActivityTotals)>,
    /// All the days together.
    pub period: ActivityTotals,
    pub approval_wait: Option<Distribution>,
    pub cycle_time: Option<Distribution>,
    /// The number of sessions that were used in the last 24 hours.
    pub active_sessions: i64,
}

#[derive(Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Distribution {
    count: usize,
    median_ms: i64,
    /// The 90th percentile: nine in ten took no longer.
    p90_ms: i64,
}

impl Distribution {
    fn of(mut durations: Vec<i64>) -> Option<Self> {
        durations.sort_unstable();
        let rank = |tenths: usize| durations.get((durations.len() * tenths).div_ceil(10).checked_sub(1)?).copied();
        let median_ms = i64::midpoint(rank(5)?, *durations.get(durations.len() / 2)?);
        Some(Self { count: durations.len(), median_ms, p90_ms: rank(9)? })
    }
}

impl Reader<'_> {
    pub async fn analytics_report(&self, days: u32, zone: &impl TimeZone, now: Millis) -> Result<AnalyticsReport> {
        let local =
            |time: i64| DateTime::from_timestamp_millis(time).unwrap_or_default().with_timezone(zone).naive_local();
        let clock = local(now.0);
        let first_day = clock.date() - chrono::Days::new(days.saturating_sub(1).into());
        let day_of = |time| usize::try_from((local(time).date() - first_day).num_days()).ok();
        let first_hour = now.0 - now.0.rem_euclid(60_000) - i64::from(clock.minute()) * 60_000 - 23 * HOUR_MS;
        // Look back a little further, because a day on which the clocks change is longer than the others.
        let since = now.0 - i64::from(days) * DAY_MS - 3 * HOUR_MS;

        let mut report = AnalyticsReport {
            days: first_day.iter_days().take(days as usize).map(|date| (date, ActivityTotals::default())).collect(),
            hours: (0..24).map(|hour| (Millis(first_hour + hour * HOUR_MS), ActivityTotals::default())).collect(),
            period: ActivityTotals::default(),
            approval_wait: self.distribution::<ApprovalRow>("requested_at", "wait_ms", since, &day_of).await?,
            cycle_time: self.distribution::<TaskRow>("done_at", "cycle_ms", since, &day_of).await?,
            active_sessions: self.active_sessions(now.0 - DAY_MS).await?,
        };
        let quarters = Sql::new("SELECT doc FROM activity WHERE start >= $1 ORDER BY start").bind(since);
        for row in self.query::<QuarterRow>(&quarters).await? {
            let QuarterRow { start, tally, .. } = serde_json::from_str(row.get(0)?)?;
            let hour = usize::try_from((start.0 - first_hour).div_euclid(HOUR_MS)).ok();
            if let Some((_, sum)) = day_of(start.0).and_then(|day| report.days.get_mut(day)) {
                sum.add(&tally);
            }
            if let Some((_, sum)) = hour.and_then(|hour| report.hours.get_mut(hour)) {
                sum.add(&tally);
            }
            tokio::task::coop::consume_budget().await;
        }
        for (_, day) in &report.days {
            report.period.add(day);
        }
        Ok(report)
    }

    /// The distribution of a column of durations, over the rows whose time is on one of the report's days.
    async fn distribution<P: Projection>(
        &self,
        time_column: &str,
        duration_column: &str,
        since: i64,
        day_of: &impl Fn(i64) -> Option<usize>,
    ) -> Result<Option<Distribution>> {
        let select = format!(
            "SELECT {time_column}, {duration_column} FROM {} \
             WHERE {time_column} >= $1 AND {duration_column} IS NOT NULL",
            P::NAME
        );
        let mut durations = Vec::new();
        for row in self.query::<P>(&Sql::new(select).bind(since)).await? {
            let day = day_of(row.get(0)?);
            let duration = row.get::<i64>(1)?;
            if day.is_some() {
                durations.push(duration);
            }
        }
        Ok(Distribution::of(durations))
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
        let median =
            |durations: &[i64]| Distribution::of(durations.to_vec()).map(|distribution| distribution.median_ms);
        assert_eq!(median(&[188_000, 1900, 23_400, 2600]), Some(13_000));
        assert_eq!((median(&[1, 2, 9]), median(&[7]), median(&[])), (Some(2), Some(7), None));
    }
}
