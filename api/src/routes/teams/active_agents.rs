//! Every agent that is at work, or was lately.

use axum::Json;
use serde::Serialize;
use studio_domain::spending::budget::BudgetHold;
use studio_domain::teams::agent::AgentCatalog;
use studio_domain::teams::crew::MemberStatus;
use studio_domain::{CrewId, DispatchId, Millis, SessionKey};
use studio_projections::chat::runs::RunRow;
use studio_projections::chat::runs::RunStatus;
use studio_projections::chat::turns::Turn;
use studio_projections::teams::active_agents::{ActiveAgent, Assignment};
use studio_projections::teams::waiting::WaitReason;
use studio_runtime::Context;
use utoipa::ToSchema;

use super::dto::appearance::colour_class;
use super::dto::crew;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::route::routes;
use crate::routes::Routes;
use crate::routes::chat::dto::session::title;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_operations => Read))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Presence {
    Online,
    Offline,
    Error,
    /// Its last turn was cut off, and how far it got is not known.
    Unknown,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ActiveAgentSource {
    Crew,
    Conductor,
    Standalone,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct OperatingAgent {
    /// A member's id, or else the session's key.
    id: String,
    /// The name of its agent, or else the session's title.
    name: String,
    emoji: String,
    color: String,
    /// The session's title.
    title: Option<String>,
    model: Option<String>,
    profile_name: Option<String>,
    session_key: SessionKey,
    status: Presence,
    run_status: Option<RunStatus>,
    /// What it is waiting for, if it is open and not making progress.
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting_for: Option<WaitReason>,
    held_by: Option<BudgetHold>,
    /// The end of its last reply, or the reason why it failed.
    last_activity: Option<String>,
    last_active_at: Option<Millis>,
    total_tokens: u64,
    /// `costUsd`, with 0 for unknown.
    total_cost_usd: f64,
    cost_usd: Option<f64>,
    /// How many turns have an unknown cost. The cost here leaves them out.
    uncosted_runs: u64,
    /// How many turns it has had.
    task_count: u64,
    crew_id: Option<CrewId>,
    crew_name: Option<String>,
    mission_id: Option<DispatchId>,
    mission_goal: Option<String>,
    source: ActiveAgentSource,
}

fn describe(ActiveAgent { assignment, activity }: ActiveAgent, catalog: &AgentCatalog) -> Option<OperatingAgent> {
    let session = activity.session.as_ref();
    let run = activity.turn.as_ref().map(|turn| &turn.run);
    let (source, crew, member, mission) = match assignment {
        Assignment::Crew { id, name, member } => (ActiveAgentSource::Crew, Some((id, name)), Some(member), None),
        Assignment::Mission(mission) => (ActiveAgentSource::Conductor, None, None, Some(mission)),
        Assignment::Chat => (ActiveAgentSource::Standalone, None, None, None),
    };
    let agent = member
        .as_ref()
        .and_then(|member| member.resolve_agent(catalog))
        .or_else(|| catalog.get(session?.agent.as_ref()?));
    let persona = agent.map(|(_, persona)| persona);
    let (crew_id, crew_name) = crew.unzip();
    let session_key = session.map(|row| &row.key).or(member.as_ref().map(|member| &member.session_key))?.clone();
    Some(OperatingAgent {
        id: member.as_ref().map_or_else(|| session_key.to_string(), |member| member.id.to_string()),
        name: persona.map(|persona| persona.name.clone()).or_else(|| session.map(title))?,
        emoji: persona.map_or("🤖", |persona| &persona.emoji).to_owned(),
        color: colour_class(persona.map(|persona| persona.colour).unwrap_or_default()),
        title: session.map(title),
        model: (member.as_ref().and_then(|member| member.model(catalog)))
            .or_else(|| Some(session?.latest_model()?.to_owned())),
        profile_name: member.and_then(|member| member.spec.profile),
        session_key,
        status: match activity.status {
            MemberStatus::Running => Presence::Online,
            MemberStatus::Idle | MemberStatus::Done => Presence::Offline,
            MemberStatus::Error if run.is_some_and(|run| run.status == RunStatus::Interrupted) => Presence::Unknown,
            MemberStatus::Error => Presence::Error,
        },
        run_status: run.map(|run| run.status),
        waiting_for: run.and_then(RunRow::wait_reason),
        held_by: run.and_then(|run| run.hold.clone()),
        last_active_at: activity.turn.as_ref().map(Turn::last_active),
        total_tokens: activity.tokens,
        total_cost_usd: activity.cost_usd.unwrap_or(0.0),
        cost_usd: activity.cost_usd,
        uncosted_runs: activity.uncosted_runs,
        task_count: activity.runs,
        crew_id,
        crew_name,
        mission_id: mission.as_ref().map(|mission| mission.id.clone()),
        mission_goal: mission.map(|mission| mission.spec.goal),
        source,
        last_activity: crew::last_activity(&activity),
    })
}

#[derive(Serialize, ToSchema)]
struct Operations {
    ok: bool,
    agents: Vec<OperatingAgent>,
}

/// List every crew's members, and then the other sessions of the last 24 hours
#[utoipa::path(
    get, path = "/api/operations", tag = "Crews",
    params(AsOfQuery),
    responses((status = OK, body = Operations)),
)]
async fn list_operations(ctx: Context, as_of: AsOf) -> Result<Json<Operations>> {
    let reader = as_of.reader(&ctx).await?;
    let active_agents = reader.active_agents().await?;
    let catalog = reader.agent_catalog().await?;
    Ok(Json(Operations {
        ok: true,
        agents: active_agents.into_iter().filter_map(|agent| describe(agent, &catalog)).collect(),
    }))
}
