//! The figures behind the dashboard and the analytics screen.

use std::cmp::Reverse;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::{Millis, Usage};
use studio_projections::Reader;
use studio_projections::analytics::{Counts, ModelTally, Report, Spread, Tally, ToolTally};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::Query;
use crate::error::{ApiError, Result};

const MAX_DAYS: u32 = 366;
pub const TOP_TOOLS: usize = 15;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_analytics))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Zone {
    /// Whose days are meant, such as `Asia/Kathmandu`. The server's by default.
    timezone: Option<String>,
}

impl Zone {
    pub async fn report(&self, reader: &Reader<'_>, days: u32) -> Result<Report> {
        let Some(name) = &self.timezone else {
            return Ok(reader.report(days, &chrono::Local, studio_store::now()).await?);
        };
        // In a query string, a `+` that was not escaped arrives as a space.
        let zone = studio_domain::job::zone(&name.trim().replace(' ', "+"))?;
        Ok(reader.report(days, &zone, studio_store::now()).await?)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Period {
    /// How many, up to today: 14 by default, and 366 at most.
    days: Option<u32>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Figures {
    #[serde(flatten)]
    counts: Counts,
    usage: Usage,
    /// Null if there were runs and the cost of none is known.
    #[schema(required)]
    cost_usd: Option<f64>,
    /// The share of what models read that came from a cache, from 0 to 1.
    #[schema(required)]
    cache_hit_rate: Option<f64>,
    /// How full the window was in the mean turn.
    #[schema(required)]
    context_percent: Option<f64>,
    #[schema(required)]
    context_peak_percent: Option<f64>,
    /// The costliest first.
    models: Vec<ModelTally>,
}

impl From<Tally> for Figures {
    fn from(mut tally: Tally) -> Self {
        let (usage, (context_percent, context_peak_percent)) = (tally.usage(), tally.context().unzip());
        tally.models.sort_by(|a, b| b.cost_usd.total_cmp(&a.cost_usd));
        let read = Some(usage.prompt_tokens()).filter(|read| *read > 0);
        Self {
            counts: tally.counts,
            usage,
            cost_usd: tally.cost_usd(),
            cache_hit_rate: read.map(|read| usage.cache_read_tokens as f64 / read as f64),
            context_percent,
            context_peak_percent,
            models: tally.models,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct DayFigures {
    date: String,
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
    calls: ToolTally,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Analytics {
    ok: bool,
    /// Of all time.
    totals: Figures,
    /// Of these days together, as are the tools and the two spreads.
    period: Figures,
    /// Oldest first, with the empty ones.
    days: Vec<DayFigures>,
    /// The last 24.
    hours: Vec<HourFigures>,
    /// The 15 most used.
    tools: Vec<ToolFigures>,
    /// From a request until a person's answer, or its expiry.
    #[schema(required)]
    approval_wait: Option<Spread>,
    /// From a card's start until Done.
    #[schema(required)]
    cycle_time: Option<Spread>,
    /// Used in the last 24 hours.
    active_sessions: i64,
    open_runs: usize,
}

/// Activity, tokens and cost by day
#[utoipa::path(get, path = "/api/analytics", tag = "Analytics", params(Period, Zone), responses((status = OK, body = Analytics)))]
async fn get_analytics(
    State(app): State<App>,
    Query(period): Query<Period>,
    Query(zone): Query<Zone>,
) -> Result<Json<Analytics>> {
    let days = Some(period.days.unwrap_or(14)).filter(|days| (1..=MAX_DAYS).contains(days));
    let days = days.ok_or_else(|| ApiError::invalid(format!("days must be from 1 to {MAX_DAYS}")))?;
    let reader = app.studio.projections.read().await?;
    let Report { days, hours, mut period, approval_wait, cycle_time, active_sessions } =
        zone.report(&reader, days).await?;
    let mut tools: Vec<_> =
        std::mem::take(&mut period.tools).into_iter().map(|(tool, calls)| ToolFigures { tool, calls }).collect();
    tools.sort_by_key(|tool| Reverse(tool.calls.succeeded + tool.calls.failed));
    tools.truncate(TOP_TOOLS);
    Ok(Json(Analytics {
        ok: true,
        totals: reader.totals().await?.tally.into(),
        period: period.into(),
        days: days
            .into_iter()
            .map(|(date, tally)| DayFigures { date: date.to_string(), figures: tally.into() })
            .collect(),
        hours: hours.into_iter().map(|(start, tally)| HourFigures { start, figures: tally.into() }).collect(),
        tools,
        approval_wait,
        cycle_time,
        active_sessions,
        open_runs: reader.open_runs(None).await?.len(),
    }))
}
