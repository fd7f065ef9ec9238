//! The agent library.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::agent::{self, AgentCommand, Persona, PersonaEdit};
use studio_domain::{AgentId, Millis, Position};
use studio_projections::agents::AgentRow;
use studio_runtime::version_of;
use studio_store::new_id;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path};
use crate::error::Result;
use crate::moment::{At, Moment};
use crate::wire::looks::{colour_class, colour_of};
use crate::wire::null_as_empty;

const BUILT_IN_TAGS: usize = 5;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_agents, create_agent)).routes(routes!(
        get_agent,
        change_agent,
        put_agent,
        delete_agent
    ))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Agent {
    id: AgentId,
    /// To send with a change.
    version: String,
    name: String,
    emoji: String,
    /// Such as `text-blue-400`.
    color: String,
    role_label: String,
    system_prompt: String,
    #[schema(required)]
    model: Option<String>,
    /// Of a built-in agent, its first five specialties.
    tags: Vec<String>,
    specialties: Vec<String>,
    is_built_in: bool,
    created_at: Millis,
    updated_at: Millis,
}

impl From<AgentRow> for Agent {
    fn from(row: AgentRow) -> Self {
        let (is_built_in, version) = (row.is_built_in(), version_of(&row.persona));
        let Persona { name, emoji, colour, role, prompt, model, tags } = row.persona;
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
    /// As it was read. If there has been a change since, the reply is 409.
    version: Option<String>,
}

impl From<AgentFields> for PersonaEdit {
    fn from(AgentFields { name, emoji, color, role_label, system_prompt, model, tags, .. }: AgentFields) -> Self {
        let colour = color.map(|class| colour_of(&class).unwrap_or_default());
        Self { name, emoji, colour, role: role_label, prompt: system_prompt, model, tags }
    }
}

#[derive(Serialize, ToSchema)]
struct AgentList {
    ok: bool,
    agents: Vec<Agent>,
}

/// List the built-in agents, and then the others with the newest first
#[utoipa::path(get, path = "/api/agents", tag = "Agents", params(At), responses((status = OK, body = AgentList)))]
async fn list_agents(State(app): State<App>, moment: Moment) -> Result<Json<AgentList>> {
    let rows = moment.reader(&app).await?.agents().await?;
    Ok(Json(AgentList { ok: true, agents: rows.into_iter().map(Agent::from).collect() }))
}

#[derive(Serialize, ToSchema)]
struct OneAgent {
    ok: bool,
    agent: Agent,
}

fn one(row: Option<AgentRow>) -> Result<OneAgent> {
    Ok(OneAgent { ok: true, agent: row.filter(|row| !row.deleted).ok_or_else(agent::Agent::not_found)?.into() })
}

async fn saved(app: &App, id: &str, position: Position) -> Result<Done<OneAgent>> {
    Ok(Done(position, one(app.studio.projections.row_at(id, position).await?)?))
}

/// Get an agent
#[utoipa::path(get, path = "/api/agents/{id}", tag = "Agents", params(("id" = String, Path), At), responses((status = OK, body = OneAgent)))]
async fn get_agent(State(app): State<App>, moment: Moment, Path(id): Path<AgentId>) -> Result<Json<OneAgent>> {
    Ok(Json(one(moment.reader(&app).await?.agent(&id).await?)?))
}

/// Create an agent
#[utoipa::path(post, path = "/api/agents", tag = "Agents", request_body = AgentFields, responses((status = CREATED, body = OneAgent)))]
async fn create_agent(State(app): State<App>, command: Command<AgentFields>) -> Result<(StatusCode, Done<OneAgent>)> {
    let create = AgentCommand::Create(command.body.into());
    let commit = app.studio.change_agent(&command.origin, &AgentId::new(new_id()), create, None).await?;
    let created = commit.find("agent.created").ok_or_else(agent::Agent::not_found)?;
    Ok((StatusCode::CREATED, saved(&app, &created.stream_id, commit.position).await?))
}

/// Change an agent
///
/// A field that is left out stays as it is. A built-in agent is a 403.
#[utoipa::path(
    patch, path = "/api/agents/{id}", tag = "Agents",
    params(("id" = String, Path)), request_body = AgentFields, responses((status = OK, body = OneAgent)),
)]
async fn change_agent(
    State(app): State<App>,
    Path(id): Path<AgentId>,
    command: Command<AgentFields>,
) -> Result<Done<OneAgent>> {
    let (version, edit) = (command.body.version.clone(), AgentCommand::Edit(command.body.into()));
    let commit = app.studio.change_agent(&command.origin, &id, edit, version.as_deref()).await?;
    saved(&app, id.as_str(), commit.position).await
}

/// Change an agent, as `PATCH` does
#[utoipa::path(
    put, path = "/api/agents/{id}", tag = "Agents",
    params(("id" = String, Path)), request_body = AgentFields, responses((status = OK, body = OneAgent)),
)]
async fn put_agent(app: State<App>, id: Path<AgentId>, command: Command<AgentFields>) -> Result<Done<OneAgent>> {
    change_agent(app, id, command).await
}

/// Delete an agent
///
/// Its sessions go on without a persona. A built-in agent is a 403, and one that a job, a crew or a running mission uses a 409.
#[utoipa::path(delete, path = "/api/agents/{id}", tag = "Agents", params(("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
async fn delete_agent(State(app): State<App>, Path(id): Path<AgentId>, command: Command) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.change_agent(&command.origin, &id, AgentCommand::Delete, None).await?.position, OK))
}
