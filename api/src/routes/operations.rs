//! Every agent that is at work, or was lately.

use axum::Json;
use axum::extract::State;
use serde::Serialize;
use studio_domain::agent::Library;
use studio_domain::budget::Hold;
use studio_domain::crew::MemberStatus;
use studio_domain::{CrewId, DispatchId, Millis, SessionKey};
use studio_projections::operations::{Employer, Operator};
use studio_projections::runs::RunStatus;
use studio_projections::turns::Turn;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::error::Result;
use crate::moment::{At, Moment};
use crate::wire::looks::colour_class;
use crate::wire::session::title;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_operations))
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
enum OperatorSource {
    Crew,
    Conductor,
    Standalone,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct OperatingAgent {
    /// A member's id, or else the session's key.
    id: String,
    /// Its agent's, or else the session's title.
    name: String,
    emoji: String,
    color: String,
    /// The session's.
    title: Option<String>,
    model: Option<String>,
    profile_name: Option<String>,
    session_key: SessionKey,
    status: Presence,
    run_status: Option<RunStatus>,
    held_by: Option<Hold>,
    /// The end of what it said last, or why it failed.
    last_activity: Option<String>,
    last_active_at: Option<Millis>,
    total_tokens: u64,
    /// `costUsd`, with 0 for unknown.
    total_cost_usd: f64,
    cost_usd: Option<f64>,
    /// Turns whose cost is not known, and that the cost here leaves out.
    uncosted_runs: u64,
    /// Its turns.
    task_count: u64,
    crew_id: Option<CrewId>,
    crew_name: Option<String>,
    mission_id: Option<DispatchId>,
    mission_goal: Option<String>,
    source: OperatorSource,
}

fn describe(Operator { employer, activity }: Operator, library: &Library) -> Option<OperatingAgent> {
    let (session, run) = (activity.session.as_ref(), activity.turn.as_ref().map(|turn| &turn.run));
    let (source, crew, member, mission) = match employer {
        Employer::Crew { id, name, member } => (OperatorSource::Crew, Some((id, name)), Some(member), None),
        Employer::Mission(mission) => (OperatorSource::Conductor, None, None, Some(mission)),
        Employer::Nobody => (OperatorSource::Standalone, None, None, None),
    };
    let cast =
        member.as_ref().and_then(|member| member.cast(library)).or_else(|| library.get(session?.agent.as_ref()?));
    let (persona, (crew_id, crew_name)) = (cast.map(|(_, persona)| persona), crew.unzip());
    let session_key = session.map(|row| &row.key).or(member.as_ref().map(|member| &member.session_key))?.clone();
    Some(OperatingAgent {
        id: member.as_ref().map_or_else(|| session_key.to_string(), |member| member.id.to_string()),
        name: persona.map(|persona| persona.name.clone()).or_else(|| session.map(title))?,
        emoji: persona.map_or("🤖", |persona| &persona.emoji).to_owned(),
        color: colour_class(persona.map(|persona| persona.colour).unwrap_or_default()),
        title: session.map(title),
        model: (member.as_ref().and_then(|member| member.model(library)))
            .or_else(|| Some(session?.latest_model()?.to_owned())),
        profile_name: member.and_then(|member| member.post.profile),
        session_key,
        status: match activity.status {
            MemberStatus::Running => Presence::Online,
            MemberStatus::Idle | MemberStatus::Done => Presence::Offline,
            MemberStatus::Error if run.is_some_and(|run| run.status == RunStatus::Interrupted) => Presence::Unknown,
            MemberStatus::Error => Presence::Error,
        },
        run_status: run.map(|run| run.status),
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
        mission_goal: mission.map(|mission| mission.order.goal),
        source,
        last_activity: crate::wire::crew::last_activity(&activity),
    })
}

#[derive(Serialize, ToSchema)]
struct Operations {
    ok: bool,
    agents: Vec<OperatingAgent>,
}

/// List every crew's members, and then the other sessions of the last 24 hours
#[utoipa::path(get, path = "/api/operations", tag = "Crews", params(At), responses((status = OK, body = Operations)))]
async fn list_operations(State(app): State<App>, moment: Moment) -> Result<Json<Operations>> {
    let reader = moment.reader(&app).await?;
    let (operators, library) = (reader.operators().await?, reader.library().await?);
    Ok(Json(Operations {
        ok: true,
        agents: operators.into_iter().filter_map(|operator| describe(operator, &library)).collect(),
    }))
}
