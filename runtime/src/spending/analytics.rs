//! Activity and cost over time.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use studio_domain::jobs::job;
use studio_domain::{CommandError, Usage, problem};
use studio_projections::Reader;
use studio_projections::spending::analytics::{ActivityTotals, AnalyticsReport, ModelTotals, ToolTotals};
use studio_store::now;

use crate::{Context, Result};

const MAX_DAYS: u32 = 366;
const TOP_TOOLS: usize = 15;

/// The figures behind the dashboard.
pub struct Overview {
    pub report: AnalyticsReport,
    pub all_time: ActivityTotals,
    /// The tools that were called most in the report's period.
    pub top_tools: Vec<(String, ToolTotals)>,
    pub open_runs: usize,
}

pub async fn overview(ctx: &Context, days: u32, timezone: Option<&str>) -> Result<Overview> {
    if !(1..=MAX_DAYS).contains(&days) {
        return Err(CommandError::Invalid(problem::not_from_to("days", 1, MAX_DAYS)).into());
    }
    let reader = ctx.read().await?;
    let mut report = report(&reader, days, timezone).await?;
    Ok(Overview {
        top_tools: top_tools(std::mem::take(&mut report.period.tools), |calls| calls.succeeded + calls.failed),
        report,
        all_time: reader.totals().await?.totals,
        open_runs: reader.open_runs(None).await?.len(),
    })
}

/// The last `days` days, counted in the named time zone or else in the server's.
pub async fn report(reader: &Reader<'_>, days: u32, timezone: Option<&str>) -> Result<AnalyticsReport> {
    Ok(match timezone {
        Some(name) => reader.analytics_report(days, &job::parse_timezone(name)?, now()).await?,
        None => reader.analytics_report(days, &chrono::Local, now()).await?,
    })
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
