//! A range of days, as someone in a given time zone counts them.

use chrono::{DateTime, NaiveDate, NaiveTime, TimeDelta, TimeZone, Timelike};
use serde::Serialize;
use studio_domain::{Millis, UserId};
use studio_store::sql::Sql;
use utoipa::ToSchema;

use super::totals::ActivityTotals;
use crate::access::sight::VisibleRows;
use crate::approvals::requests::ApprovalRow;
use crate::chat::runs::RunRow;
use crate::chat::sessions::SessionRow;
use crate::teams::tasks::TaskRow;
use crate::{Projection, Reader, Result};

const HOUR_MS: i64 = 3_600_000;
const DAY_MS: i64 = 24 * HOUR_MS;
const MAX_DAYS_BY_HOUR: u32 = 2;

pub struct AnalyticsReport {
    /// When the first day begins, and when the last one ends.
    pub since: Millis,
    pub until: Millis,
    /// Each day with its start, oldest first, including days without activity.
    pub days: Vec<(NaiveDate, Millis, ActivityTotals)>,
    /// The same for the last 24 hours.
    pub hours: Vec<(Millis, ActivityTotals)>,
    /// The same for the hours of the report's days, if those are few.
    pub period_hours: Vec<(Millis, ActivityTotals)>,
    /// All the days together.
    pub period: ActivityTotals,
    pub approval_wait: Option<Distribution>,
    pub cycle_time: Option<Distribution>,
    /// The number of sessions that were used in the last 24 hours.
    pub active_sessions: i64,
}

impl AnalyticsReport {
    fn add(&mut self, at: Millis, totals: &ActivityTotals) {
        let begun = self.days.partition_point(|(_, start, _)| *start <= at);
        if let Some((.., day)) = self.days[..begun].last_mut().filter(|_| at < self.until) {
            day.add(totals);
        }
        let hours = self.hours.iter_mut().chain(&mut self.period_hours);
        for (_, hour) in hours.filter(|(start, _)| (start.0..start.0 + HOUR_MS).contains(&at.0)) {
            hour.add(totals);
        }
    }
}

/// Where the clocks go forward at midnight, the day begins later. One that the calendar skipped begins with the next.
fn start_of(date: NaiveDate, zone: &impl TimeZone) -> Millis {
    let mut times = (0..=24).map(|hours| date.and_time(NaiveTime::MIN) + TimeDelta::hours(hours));
    Millis(
        times.find_map(|time| zone.from_local_datetime(&time).earliest()).map_or(0, |start| start.timestamp_millis()),
    )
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
    /// The report on `days` days. They begin with `first_day`, or else end with today. The figures include the model
    /// calls of the turns that are running.
    pub async fn analytics_report(
        &self,
        first_day: Option<NaiveDate>,
        days: u32,
        zone: &impl TimeZone,
        now: Millis,
    ) -> Result<AnalyticsReport> {
        let clock = DateTime::from_timestamp_millis(now.0).unwrap_or_default().with_timezone(zone).naive_local();
        let dates = first_day.unwrap_or(clock.date() - chrono::Days::new(days.saturating_sub(1).into())).iter_days();
        let starts: Vec<_> = dates.take(days as usize + 1).map(|date| start_of(date, zone)).collect();
        let (since, until) = (starts[0], starts[starts.len() - 1]);
        let first_hour = Millis(now.0 - now.0.rem_euclid(60_000) - i64::from(clock.minute()) * 60_000 - 23 * HOUR_MS);
        let spans = |since: Millis, count: i64| {
            (0..count).map(|hour| (Millis(since.0 + hour * HOUR_MS), ActivityTotals::default())).collect()
        };
        let mut report = AnalyticsReport {
            since,
            until,
            days: dates
                .zip(&starts)
                .take(days as usize)
                .map(|(date, start)| (date, *start, ActivityTotals::default()))
                .collect(),
            hours: spans(first_hour, 24),
            period_hours: spans(
                since,
                if days <= MAX_DAYS_BY_HOUR { (until.0 - since.0 + HOUR_MS - 1) / HOUR_MS } else { 0 },
            ),
            period: ActivityTotals::default(),
            approval_wait: self.distribution::<ApprovalRow>("requested_at", "wait_ms", since, until).await?,
            cycle_time: self.distribution::<TaskRow>("done_at", "cycle_ms", since, until).await?,
            active_sessions: self.active_sessions(now.0 - DAY_MS).await?,
        };
        for quarter in
            self.quarters("start >= $1 AND start < $2 OR start >= $3", &[since.0, until.0, first_hour.0]).await?
        {
            report.add(quarter.start, &quarter.tally);
        }
        report.add(now, &self.running_totals().await?);
        for (.., day) in &report.days {
            report.period.add(day);
        }
        Ok(report)
    }

    /// What the turns that are running have used so far. Their endings will count it in the tables.
    pub async fn running_totals(&self) -> Result<ActivityTotals> {
        let mut totals = ActivityTotals::default();
        for spend in self.counted_open_runs().await?.iter().filter_map(|run| run.spend.as_ref()) {
            totals.add_spend(spend);
        }
        Ok(totals)
    }

    /// The open runs that the analytics count. Some may be in chats that the reader cannot see.
    pub(crate) async fn counted_open_runs(&self) -> Result<Vec<RunRow>> {
        let mut runs = self.unrestricted().open_runs(None).await?;
        runs.retain(|run| self.figures_of.is_none_or(|user| *user == run.user));
        Ok(runs)
    }

    pub async fn activity_between(&self, since: Millis, until: Millis) -> Result<ActivityTotals> {
        let mut totals = ActivityTotals::default();
        for quarter in self.quarters("start >= $1 AND start < $2", &[since.0, until.0]).await? {
            totals.add(&quarter.tally);
        }
        Ok(totals)
    }

    /// The distribution of a column of durations, over the rows whose time is in the span.
    async fn distribution<P: Projection>(
        &self,
        time_column: &str,
        duration_column: &str,
        since: Millis,
        until: Millis,
    ) -> Result<Option<Distribution>> {
        let select = format!(
            "SELECT {duration_column} FROM {} \
             WHERE {time_column} >= $1 AND {time_column} < $2 AND {duration_column} IS NOT NULL",
            P::NAME
        );
        let mut sql = Sql::new(select).bind(since.0).bind(until.0);
        if P::NAME == ApprovalRow::NAME {
            sql = self.push_whose_work(sql);
        } else if let VisibleRows::Checked(sight) = self.visible_rows(None).await? {
            sql = sight.push_check(sql.push("AND"), &format!("{}.resource", P::NAME));
        }
        let rows = self.query::<P>(&sql).await?;
        Ok(Distribution::of(rows.iter().map(|row| row.get(0)).collect::<Result<_, _>>()?))
    }

    async fn active_sessions(&self, since: i64) -> Result<i64> {
        let count = Sql::new("SELECT count(*) FROM sessions WHERE deleted = 0 AND updated_at >= $1")
            .bind(since)
            .push_bound("AND owner =", self.figures_of.map(UserId::as_str));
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
