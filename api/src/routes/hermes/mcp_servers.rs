//! The MCP servers in Hermes's config.

use std::collections::BTreeMap;

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::problem;
use studio_runtime::Context;
use studio_runtime::hermes::gateway::{self, GatewayState};
use studio_runtime::hermes::homes::Home;
use studio_runtime::hermes::mcp;
use studio_runtime::hermes::mcp::{McpServer, Reloaded};
use studio_runtime::hermes::mcp_snippet::{self, McpSnippet};
use studio_runtime::log::Commit;
use utoipa::ToSchema;

use super::dto::mcp::McpStatus;
use crate::http::error::{ApiError, Result};
use crate::http::extract::body::{Command, RawBody};
use crate::http::extract::profile::{ProfileHome, ProfileParam};
use crate::http::middleware::PrivateNetworkOnly;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_servers => Admin, replace_servers => Admin, save_server => Admin))
        .routes(routes!(get_statuses => Admin))
        .routes(routes!(preview_servers => Admin))
        .routes(routes!(read_snippet => Admin))
        .routes(routes!(test_server => Admin))
        .routes(routes!(reload_servers => Admin))
}

#[derive(Serialize, ToSchema)]
struct McpServers {
    ok: bool,
    servers: Vec<McpServer>,
    #[serde(serialize_with = "crate::http::language::optional_error")]
    message: Option<String>,
}

/// List the MCP servers
///
/// A config that cannot be read gives 200 with `ok: false`.
#[utoipa::path(
    get, path = "/api/mcp/servers", tag = "Hermes",
    params(ProfileParam),
    responses((status = OK, body = McpServers)),
)]
async fn list_servers(home: Result<ProfileHome>) -> Json<McpServers> {
    let listed = match home {
        Ok(ProfileHome(home)) => mcp::list(&home).await.map_err(ApiError::from),
        Err(error) => Err(error),
    };
    Json(match listed {
        Ok(servers) => McpServers { ok: true, servers, message: None },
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
#[utoipa::path(
    get, path = "/api/mcp/status", tag = "Hermes",
    params(ProfileParam),
    responses((status = OK, body = McpStatuses)),
)]
async fn get_statuses(ctx: Context, ProfileHome(home): ProfileHome) -> Result<Json<McpStatuses>> {
    let states = mcp::server_states(&ctx, &home).await?.into_iter();
    Ok(Json(McpStatuses { ok: true, servers: states.map(|(name, state)| (name, state.into())).collect() }))
}

async fn saved_reply(home: Home, commit: Commit) -> Committed<McpServers> {
    let Json(listed) = list_servers(Ok(ProfileHome(home))).await;
    let message = Some("Saved. The gateway connects to them when it restarts.".into());
    Committed(commit.position, McpServers { message, ..listed })
}

#[derive(Deserialize, ToSchema)]
struct NewMcpServers {
    servers: Vec<McpServer>,
    /// The names in the list as it was read. Servers that have been added since are then kept.
    replaces: Option<Vec<String>>,
}

/// Replace the list of MCP servers
#[utoipa::path(
    put, path = "/api/mcp/servers", tag = "Hermes",
    params(ProfileParam),
    request_body = NewMcpServers,
    responses((status = OK, body = McpServers)),
)]
async fn replace_servers(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    command: Command<NewMcpServers>,
) -> Result<Committed<McpServers>> {
    let commit = mcp::replace(&ctx, &command.origin, &home, command.body.servers, command.body.replaces).await?;
    Ok(saved_reply(home, commit).await)
}

/// Add or change one MCP server
#[utoipa::path(
    post, path = "/api/mcp/servers", tag = "Hermes",
    params(ProfileParam),
    request_body = McpServer,
    responses((status = OK, body = McpServers)),
)]
async fn save_server(
    ctx: Context,
    ProfileHome(home): ProfileHome,
    command: Command<McpServer>,
) -> Result<Committed<McpServers>> {
    let commit = mcp::save(&ctx, &command.origin, &home, command.body).await?;
    Ok(saved_reply(home, commit).await)
}

#[derive(Serialize, ToSchema)]
struct McpYaml {
    ok: bool,
    yaml: String,
}

/// The YAML that these servers would make, without saving it
#[utoipa::path(
    post, path = "/api/mcp/preview", tag = "Hermes",
    params(ProfileParam),
    request_body = NewMcpServers,
    responses((status = OK, body = McpYaml)),
)]
async fn preview_servers(ProfileHome(home): ProfileHome, command: Command<NewMcpServers>) -> Result<Json<McpYaml>> {
    let NewMcpServers { servers, replaces } = command.body;
    Ok(Json(McpYaml { ok: true, yaml: mcp::preview(&home, servers, replaces.as_deref()).await? }))
}

#[derive(Serialize, ToSchema)]
struct McpSnippetReply {
    ok: bool,
    #[serde(flatten)]
    snippet: McpSnippet,
}

/// The servers in a README's JSON snippet, without saving them
///
/// The body is the snippet as it was copied, of up to 1 MB.
#[utoipa::path(
    post, path = "/api/mcp/snippet", tag = "Hermes",
    request_body(content = String, content_type = "text/plain"),
    responses((status = OK, body = McpSnippetReply)),
)]
async fn read_snippet(body: RawBody<{ 1 << 20 }>) -> Result<Json<McpSnippetReply>> {
    Ok(Json(McpSnippetReply { ok: true, snippet: mcp_snippet::read(&body.bytes)? }))
}

#[derive(Serialize, ToSchema)]
struct McpTool {
    name: String,
    /// Its start.
    description: String,
}

#[derive(Serialize, ToSchema)]
struct McpTested {
    /// It connected, and listed its tools.
    ok: bool,
    tools: Vec<McpTool>,
    #[serde(serialize_with = "crate::http::language::optional_error")]
    error: Option<String>,
    /// The end of what a program that failed wrote to its standard error.
    log: Option<String>,
}

/// Connect to an MCP server with Hermes's own client, and list its tools
///
/// The server need not be saved. If it is a program, that is run on Studio's machine. A failure gives 200 with `ok: false`.
#[utoipa::path(
    post, path = "/api/mcp/test", tag = "Hermes",
    params(ProfileParam),
    request_body = McpServer,
    responses((status = OK, body = McpTested)),
)]
async fn test_server(
    ctx: Context,
    _: PrivateNetworkOnly,
    ProfileHome(home): ProfileHome,
    command: Command<McpServer>,
) -> Result<Json<McpTested>> {
    let probed = mcp::test(&ctx, &home, command.body).await?;
    let tools = probed.tools.into_iter().map(|tool| McpTool { name: tool.name, description: tool.description });
    Ok(Json(McpTested { ok: probed.error.is_none(), tools: tools.collect(), error: probed.error, log: probed.log }))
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
/// This takes a restart, so it works only for a gateway that Studio started.
#[utoipa::path(
    post, path = "/api/mcp/reload", tag = "Hermes",
    params(ProfileParam),
    responses((status = OK, body = McpReloaded)),
)]
async fn reload_servers(ctx: Context, home: Result<ProfileHome>, command: Command) -> Result<Committed<McpReloaded>> {
    if !gateway::is_supervised(&ctx).await? {
        let message = "This gateway cannot reload its MCP servers. Restart it.".into();
        return Ok(Committed(ctx.log().head().await?, McpReloaded { ok: false, restarted: false, message }));
    }
    let ProfileHome(home) = home?;
    let Reloaded { gateway, failures } = mcp::reload(&ctx, &command.origin, &home).await?;
    let failures: Vec<_> = failures.iter().map(|(name, why)| format!("{name} did not connect: {why}.")).collect();
    let (ok, message) = match gateway.state {
        GatewayState::Stopped => (false, problem::gateway_not_restarted().to_string()),
        GatewayState::Starting => (false, "The gateway is still starting.".into()),
        GatewayState::Running if failures.is_empty() => (true, "The gateway has been restarted.".into()),
        GatewayState::Running => (false, format!("The gateway has been restarted. {}", failures.join(" "))),
    };
    Ok(Committed(
        gateway.commit.position,
        McpReloaded { ok, restarted: gateway.state != GatewayState::Stopped, message },
    ))
}
