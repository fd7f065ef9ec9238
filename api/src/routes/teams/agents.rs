//! The agent library.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::gate::mode::Mode;
use studio_domain::teams::agent::{self, AgentEventType, Persona, PersonaEdit};
use studio_domain::{AgentId, Millis, Position};
use studio_projections::teams::agents::AgentRow;
use studio_runtime::Context;
use studio_runtime::teams::agents;
use studio_runtime::version::version_of;
use utoipa::ToSchema;

use super::dto::appearance::{colour_class, colour_of};
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::format::null_as_empty;
use crate::http::format::present;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

const BUILT_IN_TAGS: usize = 5;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_agents => Read, create_agent => Admin))
        .routes(routes!(get_agent => Read, change_agent => Admin, put_agent => Admin, delete_agent => Admin))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Agent {
    id: AgentId,
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    name: String,
    emoji: String,
    /// Such as `text-blue-400`.
    color: String,
    role_label: String,
    system_prompt: String,
    #[schema(required)]
    model: Option<String>,
    /// For a built-in agent, its first five specialties.
    tags: Vec<String>,
    specialties: Vec<String>,
    /// Null for the default.
    #[schema(required)]
    mode: Option<Mode>,
    is_built_in: bool,
    created_at: Millis,
    updated_at: Millis,
}

impl From<AgentRow> for Agent {
    fn from(row: AgentRow) -> Self {
        let is_built_in = row.is_built_in();
        let version = version_of(&row.persona);
        let Persona { name, emoji, colour, role, prompt, model, tags, mode } = row.persona;
        Self {
            id: row.id,
            version,
            name,
            emoji,
            color: colour_class(colour),
            role_label: role,
            system_prompt: prompt,
            model,
            tags: tags.iter().take(if is_built_in { BUILT_IN_TAGS } else { usize::MAX }).cloned().collect(),
            specialties: tags,
            mode,
            is_built_in,
            created_at: row.created_at,
            updated_at: row.updated_at,
        }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AgentFields {
    name: Option<String>,
    emoji: Option<String>,
    /// `text-<c>-400`, with one of blue, purple, orange, emerald, amber, cyan, yellow, red, pink, indigo, teal, lime,
    /// rose, violet, sky and green. Anything else is blue.
    color: Option<String>,
    role_label: Option<String>,
    system_prompt: Option<String>,
    /// In place of the backend's default. Null or empty clears it.
    #[serde(default, deserialize_with = "null_as_empty")]
    #[schema(required = false)]
    model: Option<String>,
    /// Ten at most.
    tags: Option<Vec<String>>,
    /// Null for the default.
    #[serde(default, deserialize_with = "present")]
    mode: Option<Option<Mode>>,
    /// The `version` that was last read. If it has changed since, the reply is 409.
    version: Option<String>,
}

impl From<AgentFields> for PersonaEdit {
    fn from(AgentFields { name, emoji, color, role_label, system_prompt, model, tags, mode, .. }: AgentFields) -> Self {
        let colour = color.map(|class| colour_of(&class).unwrap_or_default());
        Self { name, emoji, colour, role: role_label, prompt: system_prompt, model, tags, mode }
    }
}

#[derive(Serialize, ToSchema)]
struct AgentList {
    ok: bool,
    agents: Vec<Agent>,
}

/// List the built-in agents, and then the others with the newest first
#[utoipa::path(
    get, path = "/api/agents", tag = "Agents",
    params(AsOfQuery),
    responses((status = OK, body = AgentList)),
)]
async fn list_agents(ctx: Context, as_of: AsOf) -> Result<Json<AgentList>> {
    let rows = as_of.reader(&ctx).await?.agents().await?;
    Ok(Json(AgentList { ok: true, agents: rows.into_iter().map(Agent::from).collect() }))
}

#[derive(Serialize, ToSchema)]
struct OneAgent {
    ok: bool,
    agent: Agent,
}

async fn saved_reply(ctx: &Context, id: &str, position: Position) -> Result<Committed<OneAgent>> {
    let row: Option<AgentRow> = ctx.row_at(id, position).await?;
    Ok(Committed(position, OneAgent { ok: true, agent: row.ok_or_else(agent::Agent::not_found)?.into() }))
}

/// Get an agent
#[utoipa::path(
    get, path = "/api/agents/{id}", tag = "Agents",
    params(("id" = String, Path), AsOfQuery),
    responses((status = OK, body = OneAgent)),
)]
async fn get_agent(ctx: Context, as_of: AsOf, Path(id): Path<AgentId>) -> Result<Json<OneAgent>> {
    Ok(Json(OneAgent { ok: true, agent: agents::find(&as_of.reader(&ctx).await?, &id).await?.into() }))
}

/// Create an agent
#[utoipa::path(
    post, path = "/api/agents", tag = "Agents",
    request_body = AgentFields,
    responses((status = CREATED, body = OneAgent)),
)]
async fn create_agent(ctx: Context, command: Command<AgentFields>) -> Result<(StatusCode, Committed<OneAgent>)> {
    let commit = agents::create(&ctx, &command.origin, command.body.into()).await?;
    let created = commit.find(AgentEventType::Created).ok_or_else(agent::Agent::not_found)?;
    Ok((StatusCode::CREATED, saved_reply(&ctx, &created.stream_id, commit.position).await?))
}

/// Change an agent
///
/// A field that is left out stays as it is. A built-in agent is a 403.
#[utoipa::path(
    patch, path = "/api/agents/{id}", tag = "Agents",
    params(("id" = String, Path)), request_body = AgentFields, responses((status = OK, body = OneAgent)),
)]
async fn change_agent(
    ctx: Context,
    Path(id): Path<AgentId>,
    command: Command<AgentFields>,
) -> Result<Committed<OneAgent>> {
    let version = command.body.version.clone();

    let commit = agents::change(&ctx, &command.origin, &id, command.body.into(), version.as_deref()).await?;
    saved_reply(&ctx, id.as_str(), commit.position).await
}

/// Change an agent, as `PATCH` does
#[utoipa::path(
    put, path = "/api/agents/{id}", tag = "Agents",
    params(("id" = String, Path)), request_body = AgentFields, responses((status = OK, body = OneAgent)),
)]
async fn put_agent(ctx: Context, id: Path<AgentId>, command: Command<AgentFields>) -> Result<Committed<OneAgent>> {
    change_agent(ctx, id, command).await
}

/// Delete an agent
///
/// Its sessions continue without a persona. The reply is 403 for a built-in agent, and 409 for one that a job, a crew
/// or a running mission uses.
#[utoipa::path(
    delete, path = "/api/agents/{id}", tag = "Agents",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn delete_agent(ctx: Context, Path(id): Path<AgentId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(agents::delete(&ctx, &command.origin, &id).await?.position, OK))
}
