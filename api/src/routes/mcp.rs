//! The MCP servers in Hermes's config.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use studio_runtime::disk::{config, mcp, secrets, yaml};
use studio_runtime::host::{GatewayState, Home};
use studio_store::Origin;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Command, Done};
use crate::error::{ApiError, Result};
use crate::home::{InHome, InProfile};
use crate::wire::mcp::{McpServer, McpStatus, checked, section};

const SECTION: &str = "mcp_servers";

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_servers, replace_servers, save_server))
        .routes(routes!(get_statuses))
        .routes(routes!(preview_servers))
        .routes(routes!(reload_servers))
}

async fn masked_section(home: &Home) -> Result<Value> {
    Ok(secrets::masked(home.look(|home| config::read(&home.folder)).await?)[SECTION].take())
}

#[derive(Serialize, ToSchema)]
struct McpServers {
    ok: bool,
    servers: Vec<McpServer>,
    #[serde(serialize_with = "crate::language::optional_error")]
    message: Option<String>,
}

/// List the MCP servers
///
/// A config that cannot be read gives 200 with `ok: false`.
#[utoipa::path(get, path = "/api/mcp/servers", tag = "Hermes", params(InProfile), responses((status = OK, body = McpServers)))]
async fn list_servers(home: Result<InHome>) -> Json<McpServers> {
    Json(match async { masked_section(&home?.0).await }.await {
        Ok(section) => {
            let servers = section
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, written)| McpServer::read(name, written))
                .collect();
            McpServers { ok: true, servers, message: None }
        }
        Err(error) => McpServers { ok: false, servers: Vec::new(), message: Some(error.to_string()) },
    })
}

#[derive(Serialize, ToSchema)]
struct McpStatuses {
    ok: bool,
    /// By name.
    servers: BTreeMap<String, McpStatus>,
}

/// The state and the tools of each MCP server, as the running gateway has them
#[utoipa::path(get, path = "/api/mcp/status", tag = "Hermes", params(InProfile), responses((status = OK, body = McpStatuses)))]
async fn get_statuses(State(app): State<App>, InHome(home): InHome) -> Result<Json<McpStatuses>> {
    let states = app.studio.mcp_states(&home).await?.into_iter();
    Ok(Json(McpStatuses { ok: true, servers: states.map(|(name, state)| (name, state.into())).collect() }))
}

async fn save(
    app: &App,
    origin: &Origin,
    home: Home,
    servers: Vec<McpServer>,
    replaces: Option<Vec<String>>,
) -> Result<Done<McpServers>> {
    let servers = checked(servers)?;
    let edit = move |config: &mut config::Config| {
        let old = secrets::masked(json!({ SECTION: config.get(&[SECTION]) }));
        config.replace(SECTION, &section(&servers, &old[SECTION], replaces.as_deref())?)
    };
    let commit = app.studio.configure(origin, &home, BTreeMap::new(), edit).await?;
    let message = Some("Saved. The gateway connects to them when it restarts.".into());
    Ok(Done(commit.position, McpServers { message, ..list_servers(Ok(InHome(home))).await.0 }))
}

#[derive(Deserialize, ToSchema)]
struct NewMcpServers {
    servers: Vec<McpServer>,
    /// The names in the list as it was read. Servers that have been added since are then kept.
    replaces: Option<Vec<String>>,
}

/// Replace the list of MCP servers
#[utoipa::path(put, path = "/api/mcp/servers", tag = "Hermes", params(InProfile), request_body = NewMcpServers, responses((status = OK, body = McpServers)))]
async fn replace_servers(
    State(app): State<App>,
    InHome(home): InHome,
    command: Command<NewMcpServers>,
) -> Result<Done<McpServers>> {
    save(&app, &command.origin, home, command.body.servers, command.body.replaces).await
}

/// Add or change one MCP server
#[utoipa::path(post, path = "/api/mcp/servers", tag = "Hermes", params(InProfile), request_body = McpServer, responses((status = OK, body = McpServers)))]
async fn save_server(
    State(app): State<App>,
    InHome(home): InHome,
    command: Command<McpServer>,
) -> Result<Done<McpServers>> {
    if command.body.name.trim().is_empty() {
        return Err(ApiError::invalid("name is required"));
    }
    save(&app, &command.origin, home, vec![command.body], Some(Vec::new())).await
}

#[derive(Serialize, ToSchema)]
struct McpYaml {
    ok: bool,
    yaml: String,
}

/// The YAML that these servers would make, without saving it
#[utoipa::path(post, path = "/api/mcp/preview", tag = "Hermes", params(InProfile), request_body = NewMcpServers, responses((status = OK, body = McpYaml)))]
async fn preview_servers(InHome(home): InHome, command: Command<NewMcpServers>) -> Result<Json<McpYaml>> {
    let NewMcpServers { servers, replaces } = command.body;
    let section = section(&checked(servers)?, &masked_section(&home).await?, replaces.as_deref());
    let section = section.map_err(studio_runtime::Error::from)?;
    Ok(Json(McpYaml { ok: true, yaml: yaml::edited("", &[SECTION], Some(&section)).unwrap_or_default() }))
}

#[derive(Serialize, ToSchema)]
struct McpReloaded {
    /// The gateway has restarted, and none of this profile's servers has failed.
    ok: bool,
    restarted: bool,
    message: String,
}

/// Make the gateway connect to its MCP servers anew
///
/// Only a restart does that, so it is done only to a gateway that Studio started.
#[utoipa::path(post, path = "/api/mcp/reload", tag = "Hermes", params(InProfile), responses((status = OK, body = McpReloaded)))]
async fn reload_servers(State(app): State<App>, home: Result<InHome>, command: Command) -> Result<Done<McpReloaded>> {
    if !app.studio.keeps_gateway().await? {
        let message = "This gateway cannot reload its MCP servers. Restart it.".into();
        return Ok(Done(app.studio.store.head().await?, McpReloaded { ok: false, restarted: false, message }));
    }
    let InHome(home) = home?;
    let (commit, _, gateway) = app.studio.start_gateway(&command.origin, true).await?;
    let failure = |(name, state)| match state {
        mcp::State::Failed(why) => Some(format!("{name} did not connect: {why}.")),
        _ => None,
    };
    let failures: Vec<_> = app.studio.mcp_states(&home).await?.into_iter().filter_map(failure).collect();
    let (ok, message) = match gateway {
        GatewayState::Stopped => (false, "The gateway did not start again.".into()),
        GatewayState::Starting => (false, "The gateway is still starting.".into()),
        GatewayState::Running if failures.is_empty() => (true, "The gateway has been restarted.".into()),
        GatewayState::Running => (false, format!("The gateway has been restarted. {}", failures.join(" "))),
    };
    Ok(Done(commit.position, McpReloaded { ok, restarted: gateway != GatewayState::Stopped, message }))
}
