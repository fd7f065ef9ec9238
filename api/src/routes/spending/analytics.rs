//! The figures behind the dashboard and the analytics screen.

use axum::Json;
use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use studio_domain::UserId;
use studio_domain::{Millis, Usage, problem};
use studio_projections::spending::analytics::{
    ActivityTotals, AnalyticsReport, Counts, Distribution, ModelTotals, ToolTotals,
};
use studio_runtime::Context;
use studio_runtime::spending::analytics::{self, DayRange, Overview};
use utoipa::{IntoParams, ToSchema};

use crate::http::error::{ApiError, Result};
use crate::http::extract::query::Query;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_analytics => Read))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TimeZoneQuery {
    /// The time zone in which days are counted, such as `Asia/Kathmandu`. The server's by default.
    timezone: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct WhoseWorkQuery {
    /// Counts only this person's work. Someone who is no admin always gets their own.
    pub user_id: Option<UserId>,
}

impl TimeZoneQuery {
    /// In a query string, a `+` that was not escaped arrives as a space.
    pub fn name(&self) -> Option<String> {
        self.timezone.as_ref().map(|name| name.trim().replace(' ', "+"))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PeriodQuery {
    /// How many days, up to and including today: 14 by default, and 366 at most.
    days: Option<u32>,
    /// In place of `days`: the first day and the last, such as `2027-01-31`. With only one of them, it is that day.
    from: Option<String>,

    to: Option<String>,
}

impl PeriodQuery {
    fn range(self) -> Result<DayRange> {
        let date = |field, text: Option<String>| {
            let parsed = |text: String| {
                text.parse::<NaiveDate>().map_err(|_| problem::bad_date(format!("{text:.40}")).about(field))
            };
            text.map(parsed).transpose().map_err(ApiError::invalid)
        };
        let (from, to) = (date("from", self.from)?, date("to", self.to)?);
        let between = from.or(to).zip(to.or(from));
        Ok(between.map_or(DayRange::Latest(self.days.unwrap_or(14)), |(first, last)| DayRange::Between(first, last)))
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Figures {
    #[serde(flatten)]
    counts: Counts,
    usage: Usage,
    /// Null if there were runs and the cost of none is known.
    #[schema(required)]
    cost_usd: Option<f64>,
    /// The share of what models read that came from a cache, from 0 to 1.
    #[schema(required)]
    cache_hit_rate: Option<f64>,
    /// How full the context window was, on average over the turns.
    #[schema(required)]
    context_percent: Option<f64>,
    #[schema(required)]
    context_peak_percent: Option<f64>,
    /// The costliest first.
    models: Vec<ModelTotals>,
}

impl From<ActivityTotals> for Figures {
    fn from(totals: ActivityTotals) -> Self {
        let usage = totals.usage();
        let (context_percent, context_peak_percent) = totals.context().unzip();

        Self {
            counts: totals.counts,
            usage,
            cost_usd: totals.cost_usd(),
            cache_hit_rate: analytics::cache_hit_rate(usage),
            context_percent,
            context_peak_percent,
            models: analytics::costliest_first(totals.models),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct DayFigures {
    date: String,
    start: Millis,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Serialize, ToSchema)]
struct HourFigures {
    start: Millis,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Serialize, ToSchema)]
struct ToolFigures {
    tool: String,
    #[serde(flatten)]
    calls: ToolTotals,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Analytics {
    ok: bool,
    /// When the first day begins, and when the last one ends.
    since: Millis,
    until: Millis,
    /// The figures for all time.
    totals: Figures,
    /// The figures for the requested days together. `tools`, `approvalWait` and `cycleTime` cover the same days.
    period: Figures,
    /// Oldest first, with the empty ones.
    days: Vec<DayFigures>,
    /// The last 24 hours.
    hours: Vec<HourFigures>,
    /// The hours of the requested days, if those are one or two.
    period_hours: Vec<HourFigures>,
    /// The 15 most used.
    tools: Vec<ToolFigures>,
    /// From a request until a person's answer, or its expiry.
    #[schema(required)]
    approval_wait: Option<Distribution>,
    /// From a card's start until Done.
    #[schema(required)]
    cycle_time: Option<Distribution>,
    /// How many sessions were used in the last 24 hours.
    active_sessions: i64,
    open_runs: usize,
}

/// Activity, tokens and cost by day
///
/// The figures include the model calls of the turns that are running.
#[utoipa::path(
    get, path = "/api/analytics", tag = "Analytics",
    params(PeriodQuery, TimeZoneQuery, WhoseWorkQuery),
    responses((status = OK, body = Analytics)),
)]
async fn get_analytics(
    ctx: Context,
    Query(period): Query<PeriodQuery>,
    Query(zone): Query<TimeZoneQuery>,
    Query(whose): Query<WhoseWorkQuery>,
) -> Result<Json<Analytics>> {
    let Overview { report, all_time, top_tools, open_runs } =
        analytics::overview(&ctx, period.range()?, zone.name().as_deref(), whose.user_id.as_ref()).await?;
    let AnalyticsReport { since, until, days, hours, period_hours, period, approval_wait, cycle_time, active_sessions } =
        report;
    let hour = |(start, totals): (Millis, ActivityTotals)| HourFigures { start, figures: totals.into() };
    let tools = top_tools.into_iter().map(|(tool, calls)| ToolFigures { tool, calls }).collect();
    Ok(Json(Analytics {
        ok: true,
        since,
        until,
        totals: all_time.into(),
        period: period.into(),
        days: days
            .into_iter()
            .map(|(date, start, totals)| DayFigures { date: date.to_string(), start, figures: totals.into() })
            .collect(),
        hours: hours.into_iter().map(hour).collect(),
        period_hours: period_hours.into_iter().map(hour).collect(),
        tools,
        approval_wait,
        cycle_time,
        active_sessions,
        open_runs,
    }))
}
