//! What a crew has used.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::crew::{Crew, Tally};
use studio_domain::{CrewId, MemberId, Millis, Usage};
use studio_projections::Reader;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path};
use crate::error::Result;
use crate::moment::{At, Moment};
use crate::wire::looks::display_name;

/// Far beyond any real count, and small enough to add up.
const MAX_TOKENS: f64 = 1e12;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_crew_usage, report_crew_usage, clear_crew_usage))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MemberUsage {
    session_key: String,
    /// Null for one who has left.
    #[schema(required)]
    member_id: Option<MemberId>,
    display_name: String,
    #[schema(required)]
    model: Option<String>,
    #[serde(flatten)]
    usage: Usage,
    estimated_cost_usd: f64,
    /// Those that had no price, and are not in the cost.
    unpriced_tokens: u64,
    /// Turns whose cost is not known, and that the cost here leaves out.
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

async fn read(reader: Reader<'_>, id: &CrewId) -> Result<OneCrewUsage> {
    let (crew, library) = (reader.crew(id).await?.ok_or_else(Crew::not_found)?, reader.library().await?);
    let used = reader.crew_usage(&crew).await?;
    let total = used.values().fold(Usage::default(), |total, member| total.plus(member.usage));
    let cost = used.values().map(|member| member.cost_usd).sum();
    let last_updated_at = used.values().map(|member| member.updated_at).max();
    let member = |(key, used): (String, studio_projections::crews::MemberUsage)| {
        let agent = used.agent.and_then(|agent| library.get(&agent)).map(|(_, persona)| display_name(persona));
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
    let usage = last_updated_at.map(|last_updated_at| CrewUsage {
        crew_id: crew.id,
        members: used.into_iter().map(member).collect(),
        total_input_tokens: total.input_tokens,
        total_output_tokens: total.output_tokens,
        total_cache_read_tokens: total.cache_read_tokens,
        total_cache_write_tokens: total.cache_write_tokens,
        total_estimated_cost_usd: rounded(cost),
        last_updated_at,
    });
    Ok(OneCrewUsage { ok: true, usage })
}

/// Get what a crew has used since that was last cleared
#[utoipa::path(get, path = "/api/crews/{id}/usage", tag = "Crews", params(("id" = String, Path), At), responses((status = OK, body = OneCrewUsage)))]
async fn get_crew_usage(State(app): State<App>, moment: Moment, Path(id): Path<CrewId>) -> Result<Json<OneCrewUsage>> {
    Ok(Json(read(moment.reader(&app).await?, &id).await?))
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
    State(app): State<App>,
    Path(id): Path<CrewId>,
    command: Command<ReportedUsage>,
) -> Result<Done<OneCrewUsage>> {
    let (said, count) = (command.body, |tokens: Option<f64>| tokens.unwrap_or(0.0).clamp(0.0, MAX_TOKENS) as u64);
    let session_key = said.session_key.unwrap_or_default();
    let tally = Tally {
        display_name: said.display_name.unwrap_or_else(|| session_key.clone()),
        session_key,
        model: said.model,
        usage: Usage {
            input_tokens: count(said.input_tokens),
            output_tokens: count(said.output_tokens),
            cache_read_tokens: count(said.cache_read_tokens),
            cache_write_tokens: count(said.cache_write_tokens),
        },
        price: None,
    };
    let position = app.studio.report_usage(&command.origin, &id, tally).await?.position;
    Ok(Done(position, read(app.studio.projections.read_at(position).patiently(), &id).await?))
}

/// Count a crew's usage from nothing again
///
/// Budgets and analytics do not change.
#[utoipa::path(delete, path = "/api/crews/{id}/usage", tag = "Crews", params(("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
async fn clear_crew_usage(
    State(app): State<App>,
    Path(id): Path<CrewId>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.clear_usage(&command.origin, &id).await?.position, OK))
}
