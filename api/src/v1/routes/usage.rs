//! Activity and usage in 1.20's shapes.

use std::collections::BTreeMap;

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::{ContextUse, Millis, SessionKey, Usage};
use studio_projections::Page;
use studio_projections::spending::analytics::ActivityTotals;
use studio_runtime::Context;
use studio_runtime::chat::model_input::window::{self, ContextWindowUse};
use studio_runtime::spending::analytics::{self, ProviderTotals};
use studio_runtime::v1::event_names::legacy_name;
use utoipa::{IntoParams, ToSchema};

use crate::http::error::Result;
use crate::http::extract::query::Query;
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::spending::analytics::TimeZoneQuery;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_state_analytics => Read))
        .routes(routes!(get_context_usage => Read))
        .routes(routes!(get_provider_usage => Read))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct StateAnalytics {
    ok: bool,
    total_events: u64,
    total_sessions: u64,
    /// By 1.20's name for a type, where it has one.
    event_type_counts: BTreeMap<String, i64>,
    tool_frequency: Vec<ToolFrequency>,
    daily_volume: Vec<DailyVolume>,
    #[schema(required)]
    time_range: Option<TimeRange>,
}

#[derive(Serialize, ToSchema)]
struct ToolFrequency {
    tool: String,
    /// Without the errors.
    count: u64,
    errors: u64,
}

#[derive(Serialize, ToSchema)]
struct DailyVolume {
    date: String,
    tool: u64,
    user_message: u64,
    approval: u64,
    error: u64,
}

#[derive(Serialize, ToSchema)]
struct TimeRange {
    oldest: Millis,
    newest: Millis,
}

/// Totals, the most used tools, and 14 days of activity
#[utoipa::path(
    get, path = "/api/state-analytics", tag = "Analytics",
    params(TimeZoneQuery),
    responses((status = OK, body = StateAnalytics)),
)]
async fn get_state_analytics(ctx: Context, Query(zone): Query<TimeZoneQuery>) -> Result<Json<StateAnalytics>> {
    let reader = ctx.read().await?;
    let totals = reader.totals().await?;
    let mut event_type_counts = BTreeMap::new();
    for row in reader.event_counts().await? {
        *event_type_counts.entry(legacy_name(&row.event_type).map_or(row.event_type, str::to_owned)).or_default() +=
            row.count;
    }
    let top_tools = analytics::top_tools(totals.totals.tools, |calls| calls.succeeded).into_iter();
    let tool_frequency =
        top_tools.map(|(tool, calls)| ToolFrequency { tool, count: calls.succeeded, errors: calls.failed }).collect();
    let report = analytics::report(&reader, analytics::DayRange::Latest(14), zone.name().as_deref()).await?;
    let days = report.days.into_iter().map(|(date, _, ActivityTotals { counts, .. })| DailyVolume {
        date: date.to_string(),
        tool: counts.tool_calls,
        user_message: counts.user_messages,
        approval: counts.approvals,
        error: counts.errors,
    });
    Ok(Json(StateAnalytics {
        ok: true,
        total_events: totals.totals.counts.events,
        total_sessions: totals.totals.counts.sessions,
        event_type_counts,
        tool_frequency,
        daily_volume: days.collect(),
        time_range: totals.span.map(|(oldest, newest)| TimeRange { oldest, newest }),
    }))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct ContextUsageQuery {
    /// The latest used by default.
    #[serde(alias = "sessionKey")]
    session_id: Option<SessionKey>,
}

#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ContextUsage {
    ok: bool,
    context_percent: f64,
    max_tokens: u64,
    used_tokens: u64,
    /// `usedTokens` is what the last model call was counted to use, and not an estimate.
    is_exact: bool,
    model: String,
    /// What is not the conversation's text: instructions, and tools with their results.
    static_tokens: u64,
    conversation_tokens: u64,
    /// The input tokens of the whole session, including cached ones.
    input_tokens: u64,
    output_tokens: u64,
    /// Each turn that reported its usage, oldest first.
    series: Vec<ContextPoint>,
}

#[derive(Serialize, ToSchema)]
struct ContextPoint {
    at: Millis,
    #[serde(flatten)]
    context: ContextUse,
}

/// How full a session's context window is
///
/// All zeros if there is no such session.
#[utoipa::path(
    get, path = "/api/context-usage", tag = "Analytics",
    params(ContextUsageQuery),
    responses((status = OK, body = ContextUsage)),
)]
async fn get_context_usage(ctx: Context, Query(request): Query<ContextUsageQuery>) -> Result<Json<ContextUsage>> {
    let reader = ctx.read().await?;
    let session = match request.session_id.filter(|key| !SessionKey::PLACEHOLDERS.contains(&key.as_str())) {
        Some(key) => reader.session(&key).await?,
        None => reader.sessions(Page::last(1)).await?.pop(),
    };
    let Some(session) = session else { return Ok(Json(ContextUsage { ok: true, ..ContextUsage::default() })) };
    let ContextWindowUse { model, context, is_exact, conversation_tokens, series } =
        window::window_use(&ctx, &session).await?;
    Ok(Json(ContextUsage {
        ok: true,
        context_percent: (context.percent() * 10.0).round() / 10.0,
        max_tokens: context.window,
        used_tokens: context.used,
        is_exact,
        model: model.unwrap_or_default(),
        static_tokens: context.used - conversation_tokens,
        conversation_tokens,
        input_tokens: session.usage.prompt_tokens(),
        output_tokens: session.usage.output_tokens,
        series: series.into_iter().map(|(at, context)| ContextPoint { at, context }).collect(),
    }))
}

#[derive(Serialize, ToSchema)]
struct ProviderUsage {
    ok: bool,
    providers: Vec<Provider>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Provider {
    provider: String,
    display_name: String,
    status: &'static str,
    updated_at: Millis,
    lines: Vec<UsageLine>,
    usage: Usage,
    /// The cost of the runs that had a price.
    cost_usd: f64,
    unpriced_runs: u64,
}

#[derive(Serialize, ToSchema)]
struct UsageLine {
    #[serde(rename = "type")]
    kind: &'static str,
    label: &'static str,
    format: &'static str,
    used: f64,
    value: String,
}

/// Tokens and cost of all time, by provider
///
/// These are the log's own figures, and always current. No provider is asked.
#[utoipa::path(get, path = "/api/provider-usage", tag = "Analytics", responses((status = OK, body = ProviderUsage)))]
async fn get_provider_usage(ctx: Context) -> Result<Json<ProviderUsage>> {
    let by_provider = analytics::by_provider(&ctx.read().await?).await?;
    let tokens = |label, count: u64| UsageLine {
        kind: "text",
        label,
        format: "tokens",
        used: count as f64,
        value: count.to_string(),
    };
    let providers =
        by_provider.into_iter().map(|(provider, ProviderTotals { usage, cost_usd, unpriced_runs })| Provider {
            display_name: provider.clone(),
            provider,
            status: "ok",
            updated_at: studio_runtime::log::now(),
            lines: vec![
                tokens("Input", usage.input_tokens),
                tokens("Output", usage.output_tokens),
                tokens("Cache read", usage.cache_read_tokens),
                tokens("Cache write", usage.cache_write_tokens),
                UsageLine {
                    kind: "text",
                    label: "Cost",
                    format: "dollars",
                    used: cost_usd,
                    value: match unpriced_runs {
                        0 => format!("${cost_usd:.4}"),
                        _ if cost_usd == 0.0 => "unknown".into(),
                        _ => format!("at least ${cost_usd:.4}"),
                    },
                },
            ],
            usage,
            cost_usd,
            unpriced_runs,
        });
    Ok(Json(ProviderUsage { ok: true, providers: providers.collect() }))
}
