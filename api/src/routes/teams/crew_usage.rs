//! What a crew has used.

use std::collections::BTreeMap;

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::teams::crew::UsageReport;
use studio_domain::{CrewId, MemberId, Millis, Usage};
use studio_projections::Reader;
use studio_projections::teams::crews;
use studio_runtime::Context;
use studio_runtime::teams::crew_usage;
use utoipa::ToSchema;

use super::dto::appearance::display_name;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

/// Far beyond any real count, and small enough to add up.
const MAX_TOKENS: f64 = 1e12;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_crew_usage => Read, report_crew_usage => Tasks, clear_crew_usage => Tasks))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MemberUsage {
    session_key: String,
    /// Null for a member who has left the crew.
    #[schema(required)]
    member_id: Option<MemberId>,
    display_name: String,
    #[schema(required)]
    model: Option<String>,
    #[serde(flatten)]
    usage: Usage,
    estimated_cost_usd: f64,
    /// The tokens that had no price, and are not in the cost.
    unpriced_tokens: u64,
    /// How many turns have an unknown cost. The cost here leaves them out.
    uncosted_runs: u64,
    last_updated_at: Millis,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CrewUsage {
    crew_id: CrewId,
    /// By each member's present session key. Its earlier sessions count too.
    members: BTreeMap<String, MemberUsage>,
    total_input_tokens: u64,
    total_output_tokens: u64,
    total_cache_read_tokens: u64,
    total_cache_write_tokens: u64,
    total_estimated_cost_usd: f64,
    last_updated_at: Millis,
}

#[derive(Serialize, ToSchema)]
struct OneCrewUsage {
    ok: bool,
    /// Null until a run has reported some.
    #[schema(required)]
    usage: Option<CrewUsage>,
}

fn rounded(dollars: f64) -> f64 {
    (dollars * 1e6).round() / 1e6
}

async fn usage_reply(reader: Reader<'_>, id: &CrewId) -> Result<OneCrewUsage> {
    let Some(totals) = crew_usage::totals(&reader, id).await? else {
        return Ok(OneCrewUsage { ok: true, usage: None });
    };
    let catalog = reader.agent_catalog().await?;
    let member = |(key, used): (String, crews::MemberUsage)| {
        let agent = used.agent.and_then(|agent| catalog.get(&agent)).map(|(_, persona)| display_name(persona));
        let usage = MemberUsage {
            session_key: key.clone(),
            member_id: used.member,
            display_name: used.display_name.or(agent).unwrap_or_else(|| key.clone()),
            model: used.model,
            usage: used.usage,
            estimated_cost_usd: rounded(used.cost_usd),
            unpriced_tokens: used.unpriced_tokens,
            uncosted_runs: used.uncosted_runs,
            last_updated_at: used.updated_at,
        };
        (key, usage)
    };
    let usage = CrewUsage {
        crew_id: id.clone(),
        members: totals.members.into_iter().map(member).collect(),
        total_input_tokens: totals.usage.input_tokens,
        total_output_tokens: totals.usage.output_tokens,
        total_cache_read_tokens: totals.usage.cache_read_tokens,
        total_cache_write_tokens: totals.usage.cache_write_tokens,
        total_estimated_cost_usd: rounded(totals.cost_usd),
        last_updated_at: totals.updated_at,
    };
    Ok(OneCrewUsage { ok: true, usage: Some(usage) })
}

/// Get what a crew has used since that was last cleared
#[utoipa::path(
    get, path = "/api/crews/{id}/usage", tag = "Crews",
    params(("id" = String, Path), AsOfQuery),
    responses((status = OK, body = OneCrewUsage)),
)]
async fn get_crew_usage(ctx: Context, as_of: AsOf, Path(id): Path<CrewId>) -> Result<Json<OneCrewUsage>> {
    Ok(Json(usage_reply(as_of.reader(&ctx).await?, &id).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ReportedUsage {
    session_key: Option<String>,
    display_name: Option<String>,
    model: Option<String>,
    input_tokens: Option<f64>,
    output_tokens: Option<f64>,
    cache_read_tokens: Option<f64>,
    cache_write_tokens: Option<f64>,
}

/// Replace a session's totals in a crew's usage
///
/// Studio counts by itself, so only old scripts need this. Budgets and analytics do not change.
#[utoipa::path(
    post, path = "/api/crews/{id}/usage", tag = "Crews",
    params(("id" = String, Path)), request_body = ReportedUsage, responses((status = OK, body = OneCrewUsage)),
)]
async fn report_crew_usage(
    ctx: Context,
    Path(id): Path<CrewId>,
    command: Command<ReportedUsage>,
) -> Result<Committed<OneCrewUsage>> {
    let body = command.body;
    let count = |tokens: Option<f64>| tokens.unwrap_or(0.0).clamp(0.0, MAX_TOKENS) as u64;
    let session_key = body.session_key.unwrap_or_default();
    let report = UsageReport {
        display_name: body.display_name.unwrap_or_else(|| session_key.clone()),
        session_key,
        model: body.model,
        usage: Usage {
            input_tokens: count(body.input_tokens),
            output_tokens: count(body.output_tokens),
            cache_read_tokens: count(body.cache_read_tokens),
            cache_write_tokens: count(body.cache_write_tokens),
        },
        price: None,
    };
    let position = crew_usage::report(&ctx, &command.origin, &id, report).await?.position;
    Ok(Committed(position, usage_reply(ctx.read_at(position).without_timeout(), &id).await?))
}

/// Count a crew's usage from nothing again
///
/// Budgets and analytics do not change.
#[utoipa::path(
    delete, path = "/api/crews/{id}/usage", tag = "Crews",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn clear_crew_usage(ctx: Context, Path(id): Path<CrewId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(crew_usage::clear(&ctx, &command.origin, &id).await?.position, OK))
}
