//! Activity and cost over time.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use chrono::{Datelike, NaiveDate};
use studio_domain::jobs::job;
use studio_domain::spending::budget::BudgetUsage;
use studio_domain::{CommandError, Usage, UserId, problem};
use studio_projections::Reader;
use studio_projections::access::users::UserRow;
use studio_projections::chat::runs::RunRow;
use studio_projections::spending::analytics::{ActivityTotals, AnalyticsReport, ModelTotals, ToolTotals};
use studio_projections::spending::breakdown::{Span, WorkTotals};
use studio_projections::teams::work::Work;
use studio_store::now;

use crate::{Context, Result};

const MAX_LATEST_DAYS: u32 = 366;
const MAX_DAYS: u32 = 3660;
const YEARS: RangeInclusive<i32> = 1..=9999;
const MAX_LISTED: usize = 100;
const TOP_TOOLS: usize = 15;

/// The figures behind the dashboard.
pub struct Overview {
    pub report: AnalyticsReport,
    pub all_time: ActivityTotals,
    /// The tools that were called most in the report's period.
    pub top_tools: Vec<(String, ToolTotals)>,
    pub open_runs: usize,
}

/// The days that a report covers.
pub enum DayRange {
    /// This many, up to and including today.
    Latest(u32),
    /// The first and the last day.
    Between(NaiveDate, NaiveDate),
}

pub async fn overview(
    ctx: &Context,
    range: DayRange,
    timezone: Option<&str>,
    user: Option<&UserId>,
) -> Result<Overview> {
    let reader = ctx.read().await?.counting_work_of(user);
    let mut report = report(&reader, range, timezone).await?;
    let mut all_time = reader.totals().await?.totals;
    all_time.add(&reader.running_totals().await?);
    Ok(Overview {
        top_tools: top_tools(std::mem::take(&mut report.period.tools), |calls| calls.succeeded + calls.failed),
        report,
        all_time,
        open_runs: reader.open_runs(None).await?.len(),
    })
}

/// The days are counted in the named time zone, or else in the server's.
pub async fn report(reader: &Reader<'_>, range: DayRange, timezone: Option<&str>) -> Result<AnalyticsReport> {
    let (first_day, days) = match range {
        DayRange::Latest(days @ 1..=MAX_LATEST_DAYS) => (None, days),
        DayRange::Latest(_) => {
            return Err(CommandError::Invalid(problem::not_from_to("days", 1, MAX_LATEST_DAYS)).into());
        }
        DayRange::Between(first, last) => {
            let days = u32::try_from((last - first).num_days() + 1).ok().filter(|days| (1..=MAX_DAYS).contains(days));
            let days = days.filter(|_| [first, last].iter().all(|day| YEARS.contains(&day.year())));
            (Some(first), days.ok_or(CommandError::Invalid(problem::bad_range(MAX_DAYS)))?)
        }
    };
    Ok(match timezone {
        Some(name) => reader.analytics_report(first_day, days, &job::parse_timezone(name)?, now()).await?,
        None => reader.analytics_report(first_day, days, &chrono::Local, now()).await?,
    })
}

/// What a span of time was spent on, beside the span before it.
pub struct Breakdown {
    /// The costliest first, each with what it used in the previous span.
    pub work: Vec<(Work, WorkTotals, BudgetUsage)>,
    pub others: WorkTotals,
    pub previous_span: Span,
    pub previous: ActivityTotals,
}

fn check_span(span: Span) -> Result<(), CommandError> {
    // A day on which the clocks go back is longer than the others.
    let longest = Duration::from_hours(24 * u64::from(MAX_DAYS + 1));
    let is_valid = span.since < span.until && span.since.until(span.until) <= longest;
    if is_valid { Ok(()) } else { Err(CommandError::Invalid(problem::bad_range(MAX_DAYS))) }
}

pub async fn breakdown(ctx: &Context, span: Span, user: Option<&UserId>) -> Result<Breakdown> {
    check_span(span)?;
    let reader = ctx.read().await?.counting_work_of(user);
    let (costliest, others) = reader.costliest_work(span, MAX_LISTED).await?;
    let previous_span = span.previous(now());
    let earlier = reader.totals_by_work(previous_span).await?;
    let with_earlier = |(work, totals): (Work, WorkTotals)| {
        let earlier = earlier.get(&work.id).map(|totals| totals.spent).unwrap_or_default();
        (work, totals, earlier)
    };
    Ok(Breakdown {
        work: costliest.into_iter().map(with_earlier).collect(),
        others,
        previous_span,
        previous: reader.activity_between(previous_span.since, previous_span.until).await?,
    })
}

/// The costliest turns of one piece of work, each with the start of its prompt.
pub async fn turns_of_work(ctx: &Context, span: Span, work: &str) -> Result<Vec<(RunRow, String)>> {
    check_span(span)?;
    Ok(ctx.read().await?.costliest_turns(span, work, MAX_LISTED).await?)
}

/// What each person has used, the costliest first. Someone who is no admin gets only their own.
pub async fn by_person(ctx: &Context, span: Span) -> Result<Vec<(UserRow, ActivityTotals)>> {
    check_span(span)?;
    let reader = ctx.read().await?;
    let mut totals = reader.activity_by_user(span).await?;
    let mut people: Vec<_> = reader
        .users()
        .await?
        .into_iter()
        .filter_map(|row| Some((totals.remove(&row.id)?, row)))
        .map(|(totals, row)| (row, totals))
        .collect();
    people.sort_by(|(_, one), (_, other)| other.cost_usd().unwrap_or(0.0).total_cmp(&one.cost_usd().unwrap_or(0.0)));
    Ok(people)
}

/// The tools with the highest `count`, highest first.
pub fn top_tools(
    tools: impl IntoIterator<Item = (String, ToolTotals)>,
    count: fn(&ToolTotals) -> u64,
) -> Vec<(String, ToolTotals)> {
    let mut tools = Vec::from_iter(tools);
    tools.sort_by_key(|(_, totals)| Reverse(count(totals)));
    tools.truncate(TOP_TOOLS);
    tools
}

pub fn costliest_first(mut models: Vec<ModelTotals>) -> Vec<ModelTotals> {
    models.sort_by(|a, b| b.cost_usd.total_cmp(&a.cost_usd));
    models
}

/// The share of the prompt tokens that came from a cache. `None` if there were no prompt tokens.
pub fn cache_hit_rate(usage: Usage) -> Option<f64> {
    let prompt_tokens = usage.prompt_tokens();
    (prompt_tokens > 0).then(|| usage.cache_read_tokens as f64 / prompt_tokens as f64)
}

#[derive(Default)]
pub struct ProviderTotals {
    pub usage: Usage,
    /// The cost of the runs that had a price.
    pub cost_usd: f64,
    pub unpriced_runs: u64,
}

/// The usage of all time, by provider.
pub async fn by_provider(reader: &Reader<'_>) -> Result<BTreeMap<String, ProviderTotals>> {
    let mut providers = BTreeMap::<String, ProviderTotals>::new();
    for model in reader.totals().await?.totals.models {
        let totals = providers.entry(model.provider.unwrap_or_else(|| "unknown".into())).or_default();
        totals.usage = totals.usage.plus(model.usage);
        totals.cost_usd += model.cost_usd;
        totals.unpriced_runs += model.unpriced_runs;
    }
    Ok(providers)
}
