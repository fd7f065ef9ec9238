//! Activity and usage in 1.20's shapes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::{ContextUse, Millis, SessionKey, Usage};
use studio_projections::Page;
use studio_projections::analytics::Tally;
use studio_runtime::SessionContext;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::analytics::{TOP_TOOLS, Zone};
use crate::app::App;
use crate::command::Query;
use crate::error::Result;
use crate::wire::event_types::old_name;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_state_analytics))
        .routes(routes!(get_context_usage))
        .routes(routes!(get_provider_usage))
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
#[utoipa::path(get, path = "/api/state-analytics", tag = "Analytics", params(Zone), responses((status = OK, body = StateAnalytics)))]
async fn get_state_analytics(State(app): State<App>, Query(zone): Query<Zone>) -> Result<Json<StateAnalytics>> {
    let reader = app.studio.projections.read().await?;
    let (totals, mut event_type_counts) = (reader.totals().await?, BTreeMap::new());
    for row in reader.counts().await? {
        *event_type_counts.entry(old_name(&row.event_type).map_or(row.event_type, str::to_owned)).or_default() +=
            row.count;
    }
    let tools = totals.tally.tools.into_iter();
    let mut tool_frequency: Vec<_> =
        tools.map(|(tool, calls)| ToolFrequency { tool, count: calls.succeeded, errors: calls.failed }).collect();
    tool_frequency.sort_by_key(|tool| Reverse(tool.count));
    tool_frequency.truncate(TOP_TOOLS);
    let days = zone.report(&reader, 14).await?.days.into_iter().map(|(date, Tally { counts, .. })| DailyVolume {
        date: date.to_string(),
        tool: counts.tool_calls,
        user_message: counts.user_messages,
        approval: counts.approvals,
        error: counts.errors,
    });
    Ok(Json(StateAnalytics {
        ok: true,
        total_events: totals.tally.counts.events,
        total_sessions: totals.tally.counts.sessions,
        event_type_counts,
        tool_frequency,
        daily_volume: days.collect(),
        time_range: totals.span.map(|(oldest, newest)| TimeRange { oldest, newest }),
    }))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct Whose {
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
    model: String,
    /// What is not the conversation's text: instructions, and tools with their results.
    static_tokens: u64,
    conversation_tokens: u64,
    /// Of the whole session, cached ones too.
    input_tokens: u64,
    output_tokens: u64,
    /// Each turn that told its usage, oldest first.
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
#[utoipa::path(get, path = "/api/context-usage", tag = "Analytics", params(Whose), responses((status = OK, body = ContextUsage)))]
async fn get_context_usage(State(app): State<App>, Query(whose): Query<Whose>) -> Result<Json<ContextUsage>> {
    let reader = app.studio.projections.read().await?;
    let session = match whose.session_id.filter(|key| !SessionKey::PLACEHOLDERS.contains(&key.as_str())) {
        Some(key) => reader.session(&key).await?,
        None => reader.sessions(Page::last(1)).await?.pop(),
    };
    let Some(session) = session else { return Ok(Json(ContextUsage { ok: true, ..ContextUsage::default() })) };
    let SessionContext { model, context, conversation_tokens, series } = app.studio.context_of(&session).await?;
    Ok(Json(ContextUsage {
        ok: true,
        context_percent: (context.percent() * 10.0).round() / 10.0,
        max_tokens: context.window,
        used_tokens: context.used,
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
    /// Of the runs that had a price.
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
async fn get_provider_usage(State(app): State<App>) -> Result<Json<ProviderUsage>> {
    let mut sums = BTreeMap::<String, (Usage, f64, u64)>::new();
    for model in app.studio.projections.read().await?.totals().await?.tally.models {
        let (usage, cost, unpriced) = sums.entry(model.provider.unwrap_or_else(|| "unknown".into())).or_default();
        (*usage, *cost) = (usage.plus(model.usage), *cost + model.cost_usd);
        *unpriced += model.unpriced_runs;
    }
    let tokens = |label, count: u64| UsageLine {
        kind: "text",
        label,
        format: "tokens",
        used: count as f64,
        value: count.to_string(),
    };
    let providers = sums.into_iter().map(|(provider, (usage, cost_usd, unpriced_runs))| Provider {
        display_name: provider.clone(),
        provider,
        status: "ok",
        updated_at: studio_store::now(),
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
